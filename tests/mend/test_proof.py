"""The before and after, and the rewrites that it leaves out."""

import json
from pathlib import Path

import numpy as np
import pytest
from eval.harness import program
from mend.programs import (
    FIX,
    LOUD_INPUT,
    agrees,
    counts,
    input_flags,
    mend,
    mend_text,
    write_loud_product,
)
from verify.programs import LOUD, NORM, V, fp16, halves, rms_norm

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
AXIS = "axes = tensor<int32, [1]>([0]), keep_dims = bool(true)"
# The rewrite multiplies the two halves, and one of those products underflows.
LOPSIDED = halves(2**-13, 128, 2**-13, 128)


def products(count):
    return program(
        [f"{fp16(1)} y{i} = reduce_prod(x = x{i}, {AXIS})" for i in range(count)],
        ", ".join(f"{fp16(4)} x{i}" for i in range(count)),
        ", ".join(f"y{i}" for i in range(count)),
    )


def test_a_wrong_model_is_made_right(milgate, tmp_path):
    account = mend_text(milgate, tmp_path, NORM, x=LOUD)
    assert account["before"]["error"] == pytest.approx(0.5**0.5, abs=1e-3)
    assert account["after"]["error"] < 1e-3
    assert counts(account["fixed"])["numeric/rms-overflow"] == 1
    assert (account["made_up_inputs"], account["interface_changes"]) == (None, [])
    assert agrees(milgate, tmp_path / "mended.mil", tmp_path / "model.mil", x=LOUD)


def test_the_report_ends_with_the_before_and_after(milgate, tmp_path):
    done = milgate("check", EXAMPLES / "kv_cache.mil", *FIX, "-o", "out.mil", cwd=tmp_path)
    report, account = done.stdout.split("\nmended ")
    assert (done.returncode, done.stderr) == (0, "")
    assert "pass" in report.splitlines()[-1]
    rows = [line.split() for line in account.splitlines()]
    assert ["eligible", "share", "0%", "100%"] in rows and ["error", "0%", "0%"] in rows
    assert "the caller must change:\n  input `position` is now `tensor<fp16, [1]>`" in account
    assert "on made-up inputs" in account


def test_formats_for_machines_stay_clean(milgate, tmp_path):
    flags = [*FIX, "-o", "out.mil", "--format", "sarif"]
    done = milgate("check", EXAMPLES / "kv_cache.mil", *flags, cwd=tmp_path)
    assert json.loads(done.stdout)["runs"] and done.stderr.startswith("mended ")


@pytest.mark.parametrize("culprits", [{0}, {5}, {2, 7}, set(range(8))])
def test_only_the_harmful_rewrites_are_left_out(milgate, tmp_path, culprits):
    inputs = {f"x{i}": LOPSIDED if i in culprits else halves(1, 2, 3, 4) for i in range(8)}
    account = mend_text(milgate, tmp_path, products(8), **inputs)
    kept = (tmp_path / "mended.mil").read_text()
    assert {i for i in range(8) if f"y{i} = reduce_prod" in kept} == culprits
    assert [(left["count"], left["why"]) for left in account["left"]] == [
        (len(culprits), "the fix would raise the error from 0% to 100%")
    ]
    assert account["after"]["error"] == 0 and not account["ok"]


def test_a_wrong_model_does_not_hide_a_wrong_fix(milgate, tmp_path):
    """The mask is no mask here, and the norm makes the error 100% before and less after."""
    text = program(
        [
            f"{V} low = mul(x = m, y = fp16(-inf))",
            f"{V} sum = add(x = x, y = low)",
            f"{V} z = relu(x = sum)",
            *rms_norm("x", "y"),
        ],
        f"{V} x, {V} m",
        "y, z",
    )
    x, m = np.full((2, 4), 12000, np.float16), np.eye(2, 4, dtype=np.float16)
    account = mend_text(milgate, tmp_path, text, x=x, m=m)
    assert "numeric/rms-overflow" in counts(account["fixed"])
    (left,) = (each for each in account["left"] if each["rule"] == "numeric/mul-inf")
    assert "change the result even in fp32" in left["why"]


PRODUCT = f"{fp16(1)} p = reduce_prod(x = q, {AXIS})"
EVEN = np.full((2, 4), 600, np.float16)
RANGED = program([f"{fp16('?')} y = relu(x = x)"], f"{fp16('?')} x").replace(
    "x) {",
    "x) [FlexibleShapeInformation = tuple<tuple<string, dict<string, tensor<int32, [?]>>>, "
    'tuple<string, dict<string, list<tensor<int32, [2]>, ?>>>>((("DefaultShapes", {{"x", [8]}}), '
    '("RangeDims", {{"x", [[2, 64]]}})))] {',
)
OVERFLOW = [
    f"{V} e = mul(x = x, y = fp16(1000))",
    f"{V} y = real_div(x = e, y = e)",
]  # no fix is known


def reasons(account):
    return {left["rule"]: left["why"] for left in account["left"]}


@pytest.mark.parametrize(
    ("statements", "outputs", "loss"),
    [
        # The norm's gain and the product's loss are in two outputs, and then in one.
        (rms_norm("x", "y"), "y, p", "the error"),
        ([*rms_norm("x", "n"), f"{V} y = mul(x = n, y = p)"], "y", "the error"),
        (OVERFLOW, "y, p", "the error of `p`"),
        (["tensor<bool, [1]> b = greater(x = p, y = fp16(0))"], "b", "the error of `b`"),
    ],
)
def test_nothing_hides_a_harmful_rewrite(milgate, tmp_path, statements, outputs, loss):
    text = program([PRODUCT, *statements], f"{V} x, {fp16(4)} q", outputs)
    account = mend_text(milgate, tmp_path, text, x=EVEN, q=LOPSIDED)
    assert reasons(account)["ane/op"].startswith(f"the fix would raise {loss} from 0")
    assert "p = reduce_prod" in (tmp_path / "mended.mil").read_text()
    assert statements is OVERFLOW or account["after"]["error"] < 1e-3


def test_infinities_of_the_reference_excuse_no_others(milgate, tmp_path):
    """One product of halves overflows, beside a mask's own -inf."""
    joined = f"{fp16(5)} y = concat(values = (p, m), axis = int32(0), interleave = bool(false))"
    text = program([PRODUCT, joined], f"{fp16(4)} q, {fp16(4)} m")
    q, m = halves(512, 2**-9, 512, 2**-9), halves(-np.inf, -np.inf, 1, 1)
    account = mend_text(milgate, tmp_path, text, "--ignore=numeric/", q=q, m=m)
    assert "to infinite" in reasons(account)["ane/op"]


def test_the_mended_model_takes_the_inputs_given(milgate, tmp_path):
    statements = [f'{V} h = cast(x = x, dtype = string("fp16"))', f"{V} y = tanh(x = h)"]
    text = program(statements, "tensor<fp32, [2, 4]> x")
    account = mend_text(milgate, tmp_path, text, x=np.full((2, 4), 1e6, np.float32))
    assert "stop the model from running on these inputs" in reasons(account)["ane/fp32-port"]
    assert account["interface_changes"] == []


def test_a_slow_crossing_is_made_only_to_meet_a_bound(milgate, tmp_path):
    options = "axis = int32(0), batch_dims = int32(0), validate_indices = bool(false)"
    text = program(
        [f"{fp16(256, 512)} y = gather(x = table, indices = rows, {options})"],
        f"{fp16(4096, 512)} table, tensor<int32, [256]> rows",
    )

    def mended(*flags):
        (tmp_path / "model.mil").write_text(text)
        return mend(milgate, tmp_path / "model.mil", None, "--route=coreml", "--target=m4", *flags)

    cost = "raise the crossings from 0 to 1, and the estimated time"
    assert cost in reasons(mended())["ane/index-op"]
    account = mended("--min-ane=99")
    assert account["ok"] and cost in account["notes"][-1]


def test_wrong_numbers_are_called_so(milgate, tmp_path):
    (tmp_path / "k.mil").write_text(program([PRODUCT, *OVERFLOW], f"{V} x, {fp16(4)} q", "y, p"))
    given = input_flags(tmp_path, {"x": EVEN, "q": halves(1, 2, 3, 4)})
    done = milgate("check", "k.mil", *FIX, "-o", "out.mil", *given, cwd=tmp_path)
    assert "\nmended k.mil into out.mil; its numbers are still wrong\n" in done.stdout
    assert "the error of `y` is 100%, and the tolerance is 2%" in done.stdout


def test_a_reference_of_nan_proves_nothing(milgate, tmp_path):
    text = program([f"{fp16(4)} y = sqrt(x = x)"], f"{fp16(4)} x")
    account = mend_text(milgate, tmp_path, text, x=halves(-1, -1, -1, -1))
    assert account["after"]["error"] is None and "no finite result" in account["notes"][0]
    account = mend_text(milgate, tmp_path, text, x=halves(-1, 1, 1, 1))
    assert account["after"]["error"] == 0 and "gives NaN in `y`" in account["notes"][-1]


def test_it_names_what_was_not_run(milgate, tmp_path):
    other = products(1).split("{\n", 1)[1].replace("main", "other")
    account = mend_text(milgate, tmp_path, NORM.removesuffix("}\n") + other, x=LOUD)
    assert account["notes"][-1] == "`other` was not run, so its error is not known."
    account = mend_text(milgate, tmp_path, RANGED)
    assert account["notes"][-1] == "The model takes several shapes, and was run at one."


def test_an_assumption_is_said_of_the_fixes_that_make_it(milgate, tmp_path):
    pair = f"{fp16(1)} y = reduce_prod(x = x, {AXIS})"
    (tmp_path / "k.mil").write_text(program([pair, PRODUCT], f"{fp16(2)} x, {fp16(4)} q", "y, p"))
    done = milgate("check", "k.mil", *FIX, "-o", "out.mil", cwd=tmp_path)
    assert "\n  2 ane/op, 1 of them assuming that " in done.stdout


def test_without_inputs_the_unsafe_fix_is_named(milgate, tmp_path):
    (tmp_path / "k.mil").write_text(products(1))
    done = milgate("check", "k.mil", "--fix", "-o", "out.mil", cwd=tmp_path)
    assert done.returncode == 1
    assert "not mended:\n  1 ane/op: the fix is unsafe" in done.stdout
    assert (tmp_path / "out.mil").read_text() == products(1)


def test_ranges_are_measured_on_the_inputs(milgate, tmp_path):
    model = write_loud_product(tmp_path)
    flags = input_flags(tmp_path, {"x": LOUD_INPUT})

    def rules(*more):
        return {found["rule"] for found in milgate.check(model, *more)[0]["diagnostics"]}

    assert rules(*flags) - rules() == {"numeric/measured-overflow"}
    assert "numeric/measured-overflow" not in counts(
        mend(milgate, model, tmp_path / "a.mil")["fixed"]
    )
    account = mend(milgate, model, tmp_path / "b.mil", x=LOUD_INPUT)
    assert counts(account["fixed"])["numeric/measured-overflow"] == 1
    assert account["after"]["error"] < 2e-3 < 0.5 < account["before"]["error"]


def test_a_state_is_followed_over_several_steps(milgate, tmp_path):
    text = program(
        [
            f"{V} old = read_state(input = s)",
            f"{V} y = add(x = old, y = x)",
            "write_state(input = s, data = y)",
        ],
        f"state<{V}> s, {V} x",
    )
    account = mend_text(milgate, tmp_path, text)
    assert account["interface_changes"] == [
        "state `s` is now an input: pass zeros at first, and then the last output `s_out`"
    ]
    assert 0 < account["after"]["error"] == account["before"]["error"]


def test_a_far_position_is_followed_in_its_digits(milgate, tmp_path):
    text = (EXAMPLES / "kv_cache.mil").read_text().replace("8, 256, 64", "1, 4096, 4")
    text = text.replace("8, 1, 64", "1, 1, 4")
    position = np.array([3001], np.int32)
    account = mend_text(milgate, tmp_path, text, position=position)
    assert (account["ok"], account["after"]["error"]) == (True, 0)
    assert "quotients by 1024" in account["interface_changes"][0]
    files = tmp_path / "mended.mil", tmp_path / "model.mil"
    assert agrees(milgate, *files, "--tolerance=1e-9", position=position)
    assert agrees(milgate, *files, "--tolerance=1e-9")


def test_a_port_between_stages_stays(milgate, tmp_path):
    stages = [
        program([f"{V} h = sinh(x = x)"], f"{V} x", "h, x"),
        program([f"{V} y = add(x = h, y = x)"], f"{V} h, {V} x"),
    ]
    for i, text in enumerate(stages):
        (tmp_path / f"p.mlmodelc/model{i}").mkdir(parents=True)
        (tmp_path / f"p.mlmodelc/model{i}/model.mil").write_text(text)
    account = mend(milgate, tmp_path / "p.mlmodelc", tmp_path / "q.mlmodelc")
    assert counts(account["fixed"]) == {"ane/op": 1}
    (left,) = account["left"]
    assert left["rule"] == "ane/input-is-output" and "another stage needs" in left["why"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (program([f"{V} y = rms_norm(x = x)"], f"{V} x"), "the program is invalid"),
        (program(["tensor<bf16, [2]> y = identity(x = x)"], "tensor<bf16, [2]> x"), "bf16"),
    ],
)
def test_it_says_why_no_error_was_measured(milgate, tmp_path, text, why):
    account = mend_text(milgate, tmp_path, text)
    assert account["after"]["error"] is None
    assert any(
        note.startswith("The error was not measured") and why in note for note in account["notes"]
    )


@pytest.mark.parametrize("flags", [(), (*FIX, "-o", "out.mil"), FIX])
def test_inputs_that_do_not_fit_are_refused(milgate, tmp_path, flags):
    (tmp_path / "k.mil").write_text(NORM)
    given = input_flags(tmp_path, {"x": np.ones((3, 4), np.float16)})
    done = milgate("check", "k.mil", *given, *flags, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and "[3, 4]" in done.stderr
    assert (tmp_path / "k.mil").read_text() == NORM and not (tmp_path / "out.mil").exists()


def test_a_bound_on_the_plan_holds_no_fix_back(milgate, tmp_path):
    text = program([f"{V} a = sinh(x = x)", f"{V} y = mod(x = a, y = x)"], f"{V} x")
    account = mend_text(milgate, tmp_path, text, "--route=coreml", "--min-ane=100")
    assert counts(account["fixed"]) == {"ane/op": 1} and "ane/min-share" in counts(account["left"])


def test_a_fix_in_place_runs_nothing_and_is_brief(milgate, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.mil").write_text(products(1))
    done = milgate("check", ".", *FIX, "--format", "json", cwd=tmp_path)
    assert "a.mil: eligible share 0% → 100%, error not measured\n" in done.stderr
    assert [each["after"]["error"] for each in json.loads(done.stdout)["mended"]] == [None, None]
