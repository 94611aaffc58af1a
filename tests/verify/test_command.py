"""What `verify` runs, what it compares with, and what it says."""

import numpy as np
import pytest
from eval.harness import literal, program
from verify.programs import CALM, LOUD, NORM, V, fp16, rms_norm, verified, verify

EXACT = 1.5 * CALM / np.sqrt(np.mean(CALM.astype(float) ** 2, -1, keepdims=True))


def functions(**bodies):
    parts = [program(body, f"{V} x").split("{\n", 1)[1][:-2] for body in bodies.values()]
    named = [part.replace("main", name) for name, part in zip(bodies, parts, strict=True)]
    return f"program(1.3)\n{{\n{''.join(named)}}}\n"


def test_the_report_is_one_screen(milgate, tmp_path):
    done = verify(milgate, tmp_path, NORM, {"x": LOUD}, "--target", "m4")
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (1, "")
    assert lines[0] == "fail: the numbers of model.mil do not survive (tolerance 2%)"
    assert lines[3].split() == ["y", "fp32", "70.7%", "0.707107", "1", "of", "2", "fails"]
    assert len(lines) <= 24


def test_the_tolerance_decides(milgate, tmp_path):
    assert verify(milgate, tmp_path, NORM, {"x": LOUD}, "--tolerance", "0.8").returncode == 0
    assert verify(milgate, tmp_path, NORM, {"x": CALM}, "--tolerance", "1e-6").returncode == 1


@pytest.mark.parametrize(("factor", "verdict"), [(1, "pass"), (1.1, "fail")])
def test_expected_arrays_are_a_reference_too(milgate, tmp_path, factor, verdict):
    np.save(tmp_path / "want.npy", EXACT * factor)
    report = verified(milgate, tmp_path, NORM, {"x": CALM}, "--expect", "y=want.npy")
    widened, expected = report["runs"][0]["outputs"]
    assert (widened["verdict"], expected["verdict"], report["verdict"]) == (
        "pass",
        verdict,
        verdict,
    )
    assert expected["relative_error"] == pytest.approx(1 - 1 / factor, abs=1e-3)


def test_a_broken_model_is_a_sound_reference_when_widened(milgate, tmp_path):
    (tmp_path / "broken.mil").write_text(NORM)
    mended = program([f"{V} s = mul(x = x, y = fp16(0.125))", *rms_norm("s", "y")], f"{V} x")
    for text, status in ((mended, 0), (mended.replace("1.5", "2"), 1)):
        done = verify(milgate, tmp_path, text, {"x": LOUD}, "--against", "broken.mil")
        assert done.returncode == status, done.stdout
    assert "survives fp16, but is not within 2% of broken.mil" in done.stdout


def test_states_are_followed_over_steps(milgate, tmp_path):
    statements = [
        f"{V} old = read_state(input = s)",
        f"{V} new = add(x = old, y = x)",
        "write_state(input = s, data = new)",
        f"{V} y = relu(x = x)",
    ]
    text, given = program(statements, f"state<{V}> s, {V} x"), {"x": np.full((2, 4), 3e4)}
    assert verified(milgate, tmp_path, text, given, "--steps", "2")["verdict"] == "pass"
    report = verified(milgate, tmp_path, text, given)
    assert (report["blamed"], report["runs"][0]["steps"]) == ([(5, "numeric/overflow")], 3)


def test_every_function_is_run(milgate, tmp_path):
    loud = [f"{V} s = mul(x = x, y = fp16(900))", *rms_norm("s", "y")]
    text = functions(first=rms_norm("x", "y"), second=loud)
    for given in (None, {"x": CALM}):
        runs = verified(milgate, tmp_path, text, given)["runs"]
        assert [(run["function"], run["verdict"]) for run in runs] == [
            ("first", "pass"),
            ("second", "fail"),
        ]
    assert verify(milgate, tmp_path, text, None, "--function", "first").returncode == 0


SHAPES = "dict<string, tensor<int32, [?]>>"
FLEXIBLE = program(
    [
        f"{fp16('?')} big = clip(x = x, alpha = fp16(100), beta = fp16(101))",
        "fp16 y = reduce_sum(x = big, axes = tensor<int32, [1]>([0]), keep_dims = bool(false))",
    ],
    f"{fp16('?')} x",
).replace(
    " x) {",
    f" x) [FlexibleShapeInformation = tuple<tuple<string, {SHAPES}>, tuple<string, dict<string, "
    f'{SHAPES}>>>((("DefaultShapes", {{{{"x", [4]}}}}), ("EnumeratedShapes", '
    '{{"a", {{"x", [4]}}}, {"b", {{"x", [8]}}}, {"c", {{"x", [1024]}}}})))] {',
)


def test_every_enumerated_shape_is_run(milgate, tmp_path):
    report = verified(milgate, tmp_path, FLEXIBLE)
    assert [run["shapes"]["x"] for run in report["runs"]] == [[4], [8], [1024]]
    assert report["diagnostics"][0]["shapes"] == {"x": [1024]}


def test_what_is_left_out_is_said(milgate, tmp_path):
    report = verified(milgate, tmp_path, FLEXIBLE, None, "--budget", "1e-9")
    assert report["not_verified"][0].startswith("2 of 3 shapes were not run")
    done = verify(milgate, tmp_path, FLEXIBLE, {"x": np.ones(8)})
    assert "run at 1 of its 3 shapes" in done.stdout


def test_made_up_inputs_suit_their_ports(milgate, tmp_path):
    table = literal(np.arange(20, dtype=np.float16).reshape(5, 4))
    table = f"x = {table}, validate_indices = bool(false)"
    statements = [
        'tensor<int16, [2]> narrow = cast(x = tokens, dtype = string("int16"))',
        f"{V} rows = gather({table}, indices = narrow, axis = int32(0))",
        f"{V} places = gather({table}, indices = position_ids, axis = int32(0))",
        f'{V} kept = cast(x = valid, dtype = string("fp16"))',
        f"{V} dropped = sub(x = fp16(1), y = kept)",
        f"{V} masked = add(x = rows, y = causal_mask)",
        f"{V} y = softmax(x = masked, axis = int32(-1))",
        f"{fp16(1, 3, 8, 8)} unit = mul(x = picture, y = fp16(0.0039))",
    ]
    ports = "tensor<int32, [2]> tokens, tensor<int32, [2]> position_ids, "
    ports += f"tensor<int32, [2, 4]> valid, {V} causal_mask, {fp16(1, 3, 8, 8)} picture"
    text = program(statements, ports, "y, places, dropped, unit")
    report = verified(milgate, tmp_path, text)
    assert report["runs"][0]["seeded"].split(", ") == [
        "`tokens` as indices below 5",
        "`position_ids` as positions",
        "`valid` as a mask of 1 and 0",
        "`causal_mask` as a mask of 0 and -1e4",
        "`picture` as pixels",
    ]
    assert report == verified(milgate, tmp_path, text, None, "-j", "1")
    assert "Real ones are better" in " ".join(verify(milgate, tmp_path, text).stdout.split())


def test_made_up_inputs_outside_a_domain_are_no_failure(milgate, tmp_path):
    report = verified(milgate, tmp_path, program([f"{V} y = sqrt(x = x)"], f"{V} x"))
    assert (report["verdict"], report["runs"][0]["seeded"]) == ("pass", "`x` as positive noise")


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--tolerance 0", "--tolerance takes a positive number"),
        ("--steps 1.5", "--steps takes a whole number"),
        ("--format xml", "text"),
        ("--function other", "there is no function `other`"),
        ("--input z=x.npy", "has no input `z`"),
        ("--expect y", "NAME=FILE.npy"),
        ("--expect z=x.npy", "has no output `z`"),
        ("--expect y=short.npy", "what is expected has [3]"),
        ("--against absent.mil", "absent.mil"),
        ("--against other.mil", "`other.mil`: it takes an input `w`"),
        ("--strict", "is for `check`"),
    ],
)
def test_a_wrong_request_gets_no_verdict(milgate, tmp_path, flags, complaint):
    np.save(tmp_path / "short.npy", np.ones(3))
    (tmp_path / "other.mil").write_text(program([f"{V} y = relu(x = w)"], f"{V} w"))
    done = verify(milgate, tmp_path, NORM, {"x": CALM}, *flags.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_an_invalid_program_is_shown_its_errors(milgate, tmp_path):
    done = verify(milgate, tmp_path, NORM.replace("rsqrt", "rsqt"))
    assert (done.returncode, done.stdout) == (1, "")
    assert "error[mil/" in done.stderr


def test_the_help_lists_no_flag_that_is_always_refused(milgate):
    shown = milgate("verify", "--help").stdout
    assert "--evidence" in shown
    assert "--min-ane" not in shown


@pytest.mark.parametrize("token", [0, 1, 2, 29999])
def test_made_up_indices_have_the_special_tokens(milgate, tmp_path, token):
    """Only that token makes the product overflow."""
    row = fp16(16)
    statements = [
        f"{row} rows = gather(x = table, indices = ids, axis = int32(0), "
        "validate_indices = bool(false))",
        f"tensor<bool, [16]> is_special = equal(x = ids, y = int32({token}))",
        f"{row} size = select(cond = is_special, a = fp16(1000), b = rows)",
        f"{row} y = mul(x = size, y = size)",
    ]
    text = program(statements, f"{fp16(30000)} table, tensor<int32, [16]> ids")
    assert verified(milgate, tmp_path, text)["blamed"] == [(7, "numeric/overflow")]
