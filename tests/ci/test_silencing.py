"""Silencing hides only what it names, and a pass says what it leaves out."""

import re
from pathlib import Path

import pytest
from ci.samples import (
    ABSENT,
    BLOCKED,
    INVALID,
    LACKS_WEIGHTS,
    PASSING,
    TENSOR,
    function,
    program,
    relu,
    scatter,
    write,
)

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "rules"
SILENCE = "// milgate: ignore ane/scatter"


def lines_of(milgate, text, rule="ane/scatter"):
    return [found["line"] for found in milgate.findings(text) if found["rule"] == rule]


@pytest.mark.parametrize(
    ("comment", "is_silenced", "is_faulted"),
    [
        ("ignore ane/scatter", True, False),
        ("ignore perf/,ane/scatter -- why", True, False),
        ("ignore perf/ ane/scatter", True, False),
        ("ignore ane/scatter since it is mended later", True, True),
        ("ignore perf/ -- the ane/scatter must go", False, False),
        ("ignore perf/ - the ane/scatter must go", False, True),
        ("ignore perf/ ane/scatter must go", False, True),
        ("ignore perf/, but not ane/scatter", False, True),
        ("ignore nothing, ane/scatter included", False, True),
        ("ignored ane/scatter", False, True),
        ("never ignore ane/scatter", False, True),
    ],
)
def test_prose_is_not_read_as_rules(milgate, comment, is_silenced, is_faulted):
    text = program(function(f"{scatter('y')} // milgate: {comment}"))
    assert lines_of(milgate, text) == ([] if is_silenced else [4])
    assert lines_of(milgate, text, "mil/bad-directive") == ([4] if is_faulted else [])


@pytest.mark.parametrize(
    ("statements", "left"),
    [
        ([scatter("a"), scatter("y"), SILENCE], [4, 5]),
        ([f"{scatter('a')} /* old */ {SILENCE}", scatter("y")], [5]),
        ([scatter("a"), f"/* old */ {SILENCE}", scatter("y")], [4]),
        ([SILENCE, "// more", scatter("a"), scatter("y")], [7]),
        ([SILENCE, *["// milgate: ignore perf/"] * 100, scatter("y")], []),
    ],
)
def test_a_comment_covers_one_statement(milgate, statements, left):
    assert lines_of(milgate, program(function(*statements))) == left


def test_a_comment_on_the_outputs_covers_no_statement(milgate):
    assert lines_of(milgate, BLOCKED.replace("(y);", f"(y); {SILENCE}")) == [4]


def test_a_comment_does_not_reach_into_blocks(milgate):
    branches = [f"{{\n{scatter(f'v{i}')}\n}} -> (v{i})" for i in range(2)]
    choice = f"{TENSOR} y = cond(pred = bool(true)) {' '.join(branches)};"
    assert len(lines_of(milgate, program(function(SILENCE, choice)))) == 2


def test_a_pass_says_what_was_silenced(milgate):
    text = program(function(scatter("a"), scatter("b"), relu("y", "nowhere")))
    flags = ("--ignore", "ane/,mil/,host/", "-")
    assert milgate("check", *flags, stdin=text).stdout.endswith(
        "pass; 3 silenced (2 ane/scatter, 1 mil/undefined-name)\n"
    )
    (file,) = milgate.check(*flags, stdin=text)
    assert file["silenced_rules"] == {"ane/scatter": 2, "mil/undefined-name": 1}


def test_a_pass_says_what_was_not_checked(milgate):
    text = LACKS_WEIGHTS.replace("add(", "apples_own(").replace("ios18", "ios20")
    done = milgate("check", "--no-weights", "-", stdin=text)
    assert done.returncode == 0
    assert done.stdout.endswith("; not checked: 1 unknown op, 1 weight (--no-weights)\n")
    (file,) = milgate.check("--no-weights", "-", stdin=text)
    assert file["not_checked"] == {"ops": 1, "weights": 1}
    assert "not checked" not in milgate("check", "--no-weights", "-", stdin=PASSING).stdout


@pytest.mark.parametrize(
    ("flags", "listed"),
    [
        ("", "a"),
        ("--route coreml", "a"),
        ("--route none", "a"),
        ("--ignore mil/,weights/", "a"),
        ("--no-weights", "a"),
        ("--write-baseline known.json", "a"),
        ("--ignore ane/scatter", "ab"),
    ],
)
def test_only_what_compile_takes_is_listed_as_passed(milgate, tmp_path, flags, listed):
    files = {"a.mil": PASSING, "b.mil": BLOCKED, "c.mil": INVALID, "d.mil": LACKS_WEIGHTS}
    done = milgate("check", "--format=passed", *flags.split(), *files, cwd=write(tmp_path, files))
    assert done.stdout.split() == [f"{name}.mil" for name in listed]


def test_a_bundle_is_not_listed_as_passed_for_one_of_its_programs(milgate, tmp_path):
    write(tmp_path, {"m.mlmodelc/model.mil": PASSING, "m.mlmodelc/other.mil": BLOCKED})
    done = milgate("check", "--format=passed", "m.mlmodelc", cwd=tmp_path)
    assert done.stdout == "m.mlmodelc/model.mil\n"
    assert milgate("check", done.stdout.strip(), cwd=tmp_path).returncode == 0


def test_many_silenced_rules_are_summed_up_by_family(milgate):
    summary = milgate("check", "--ignore", "ane/,numeric/", EXAMPLES).stdout.splitlines()[-1]
    assert re.search(r"silenced \(\d+ ane/, (\d+ \w+/, )*\d+ numeric/\)", summary)


@pytest.mark.parametrize(
    ("statement", "names", "flags", "unused"),
    [
        (relu("y"), "ane/scatter", [], ["ane/scatter"]),
        (scatter("y"), "ane/scatter, perf/", [], ["perf/"]),
        (scatter("y"), "ane/scatter, ane/", [], []),
        (scatter("y"), "ane/scatter", ["--ignore", "ane/scatter"], []),
        (scatter("y"), "ane/int32", [], []),  # the scatter may hide it
        (relu("y"), "ane/scatter, coreml/", ["--route", "none"], []),
        (relu("y"), "ane/state, host/, coreml/", ["--route", "coreml"], ["coreml/"]),
        (f"{TENSOR} y = add(x = x, y = {ABSENT});", "weights/, numeric/", ["--no-weights"], []),
        (relu("y"), "weights/, coreml/", ["--no-weights"], ["weights/"]),
        (relu("y").replace("relu", "rellu"), "ane/scatter", [], []),
    ],
)
def test_a_comment_that_silences_nothing_is_noted(milgate, statement, names, flags, unused):
    text = program(function(f"{statement} // milgate: ignore {names}"))
    found = [f for f in milgate.findings(text, *flags) if f["rule"] == "mil/unused-directive"]
    assert [f["message"].split("`")[1] for f in found] == unused
    assert all(f["severity"] == "note" for f in found)
