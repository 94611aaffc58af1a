"""The formats of `plan`."""

import json
import re

import pytest
from ci.samples import INVALID, WORSE_NAME, write
from classify.browser import OUTSIDE_REFERENCE, visit
from plan.models import FLAGS, WIDE, planned, transformer
from target.mil_text import main, unary, weight

FORMATS = ["text", "json", "markdown", "html"]
MARKUP = "::error::<img src=x onerror=document.title=1>`|[l](u) @all\x1b[2J/op"
# Of the oldest chips, nothing is on record.
PER_BLOCK = main(
    [f"{WIDE} x"],
    [
        weight("data", 1024, 1024, dtype="int4"),
        weight("scale", 1024, 32),
        f"{WIDE} w = constexpr_blockwise_shift_scale(data = data, scale = scale)",
        f"{WIDE} y = linear(weight = w, x = x)",
    ],
)


def test_the_answer_comes_first_on_one_screen(milgate):
    flags = ("--no-weights", "--target", "m1,iphone15pro")
    lines = milgate("plan", *flags, "-", stdin=transformer(200)).stdout.splitlines()
    assert (
        lines[1]
        == "  h13/M1 and h16/iphone15pro: ANE → CPU → ANE, cut at `layers.3.self_attn` (tan)"
    )
    assert len(lines) <= 30 and max(map(len, lines)) <= 100
    rows = [line.split() for line in lines]
    assert ["h13/M1", "h16/iphone15pro"] in rows
    assert ["crossings", "between", "CPU", "and", "ANE", "2", "2"] in rows
    assert any(row[:1] == ["layers.*.self_attn"] and row[-1] == "mix" for row in rows)
    assert any("estimates" in line for line in lines)


def test_check_has_the_same_plan(milgate):
    plan = planned(milgate, transformer())
    (file,) = milgate.check("--route=coreml", *FLAGS, "-", stdin=transformer())
    figures = file["eligibility"][0]["targets"]["h16"]
    for key in "eligible_percent", "expected_percent", "crossings":
        assert figures[key] == plan[key]
    shown = milgate("check", "--route=coreml", *FLAGS, "-", stdin=transformer()).stdout
    assert plan["summary"] in shown


@pytest.mark.parametrize(
    "command",
    [
        *(f"plan --format {name}" for name in ("text", "markdown", "html")),
        *(f"classify --route coreml --format {name}" for name in ("table", "markdown", "html")),
        "check --route coreml",
    ],
)
def test_a_share_in_doubt_is_a_range(milgate, tmp_path, command):
    write(tmp_path, {"m.mil": PER_BLOCK})
    shown = milgate(*command.split(), "--no-weights", "--target", "a12", tmp_path / "m.mil").stdout
    assert "0% to 100%" in shown


@pytest.mark.parametrize("name", FORMATS)
def test_an_invalid_program_gets_its_errors_and_no_plan(milgate, name):
    done = milgate("plan", "--format", name, "-", stdin=INVALID)
    assert (done.returncode, "mil/undefined" in done.stdout) == (1, True)
    assert "eligible" not in done.stdout.split("<script>")[0]


def test_there_is_one_route(milgate):
    done = milgate("plan", "--route=direct", "-", stdin=transformer())
    assert (done.returncode, "can only be coreml" in done.stderr) == (2, True)


@pytest.mark.parametrize("name", FORMATS)
def test_users_text_stays_text(milgate, tmp_path, name):
    write(tmp_path, {WORSE_NAME: transformer(name=MARKUP)})
    shown = milgate("plan", *FLAGS, "--format", name, WORSE_NAME, cwd=tmp_path).stdout
    assert not re.search(r"^\s*::|[\x00-\x09\x0b-\x1f]", shown, re.MULTILINE)
    if name == "json":
        (file,) = json.loads(shown)["files"]
        assert file["path"] == WORSE_NAME
        assert file["plans"][0]["segments"][1]["cut_at"] == MARKUP.removesuffix("/op")
    elif name != "text":
        assert "<img" not in shown and "&lt;img" in shown
    if name == "markdown":
        assert not re.search(r"(?<!\\)(@|\[l|`)", shown)
        rows = [line for line in shown.splitlines() if line.startswith("|")]
        assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {3}


VISIT = """<script>{
const all = selector => [...document.querySelectorAll(selector)];
const results = () => all('.ops tbody tr').filter(row => row.checkVisibility())
  .map(row => row.cells[1].innerText);
const click = element => (element.click(), results());
const type = text => {
  all('input')[0].value = text;
  all('input')[0].dispatchEvent(new Event('input'));
  return results();
};
const segments = all('.picture button');
document.body.dataset.seen = JSON.stringify({
  title: document.title, images: document.images.length, first: results(),
  widths: segments.map(segment => segment.getBoundingClientRect().width),
  chosen: click(segments[1]), counter: all('output')[0].value, again: click(segments[1]),
  typed: type('LAYERS.1.self_attn linear'), refused: type('ineligible'), cleared: type(''),
  byTime: click(all('.ops th button')[4]),
});
}</script>"""


@pytest.mark.heavy
def test_the_page_in_chromium(optimised, tmp_path):
    text = transformer(name=MARKUP)
    page = optimised("plan", *FLAGS, "--format=html", "-", stdin=text).stdout
    plain = optimised("plan", *FLAGS, "--format=html", "-", stdin=transformer()).stdout
    assert not OUTSIDE_REFERENCE.search(plain)
    plan, seen = planned(optimised, text), visit(page, VISIT, tmp_path)
    results = [op["result"] for op in plan["operations"]]
    assert (seen["title"], seen["images"]) == ("milgate plan", 0)
    assert seen["first"] == seen["again"] == seen["cleared"] == results
    times = [segment["estimated_ms"] for segment in plan["segments"]]
    drawn = [width / sum(seen["widths"]) for width in seen["widths"]]
    assert drawn == pytest.approx([time / sum(times) for time in times], abs=0.01)
    assert (seen["chosen"], seen["counter"]) == (["a3"], "1 of 25 ops")
    assert (seen["typed"], seen["refused"]) == (["q1", "o1"], ["a3"])
    assert [name[0] for name in seen["byTime"][-4:]] == ["a"] * 4


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_a_model_that_will_not_load_is_told_so_first(milgate, name):
    done = milgate("plan", "--format", name, "-", stdin=unary("relu(x = x)", 1, 1, 1, 1, 1, 8))
    assert done.returncode == 1
    order = [done.stdout.index(words) for words in ("error[coreml/", "will not load", "wholly")]
    assert order == sorted(order)


def test_the_answer_says_what_a_doubt_could_cost(milgate):
    plan = planned(milgate, PER_BLOCK, "--no-weights", "--target", "a12")
    assert (
        plan["summary"] == "wholly on the ANE; if the ops in doubt are refused, wholly on the CPU"
    )


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_warnings_of_wrong_numbers_are_named(milgate, name):
    call = "cumsum(axis = int32(0), exclusive = bool(false), reverse = bool(false), x = x)"
    for length, is_named in ((4096, True), (32, False)):
        done = milgate("plan", "--format", name, "-", stdin=unary(call, length))
        assert ("long-cumsum" in done.stdout.replace("\\", "")) == is_named
