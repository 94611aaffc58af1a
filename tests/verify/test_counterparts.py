"""`--against` and `--expect` follow the changes that mending makes to an interface."""

import numpy as np
import pytest
from eval.harness import program
from verify.programs import CALM, V, fp16, verified, verify


def split(axis, sizes, names):
    """`relu(x)`, in parts."""
    types = [fp16(*((size, 4) if axis == 0 else (2, size))) for size in sizes]
    results = ", ".join(f"{type} {name}" for type, name in zip(types, names, strict=True))
    given = f"axis = int32({axis}), split_sizes = tensor<int32, [{len(sizes)}]>({sizes})"
    statements = [f"{V} r = relu(x = x)", f"{results} = split(x = r, {given})"]
    return program(statements, f"{V} x", ", ".join(reversed(names)))


WHOLE = program([f"{V} y = relu(x = x)"], f"{V} x")
SPLITS = [
    split(0, [1, 1], ["y_0", "y_1"]),
    split(1, [3, 1], ["y_0", "y_1"]),
    split(1, [1, 1, 2], ["y_0_0", "y_0_1", "y_1"]),
]
SUM = f"{V} y = add(x = old, y = x)"
STATEFUL = program(
    [f"{V} old = read_state(input = s)", SUM, "write_state(input = s, data = y)"],
    f"state<{V}> s, {V} x",
)
PORTED = program(
    [f"{V} old = identity(x = s)", SUM, f"{V} s_out = identity(x = y)"], f"{V} s, {V} x", "y, s_out"
)


def errors(milgate, folder, text, other, *flags, inputs=None):
    """Against each reference but the widened run."""
    (folder / "other.mil").write_text(other)
    report = verified(milgate, folder, text, inputs, "--against", "other.mil", *flags)
    return {
        (out["name"], out["reference"]): out["relative_error"]
        for out in report["runs"][0]["outputs"]
        if out["reference"] != "widened"
    }


@pytest.mark.parametrize("parts", SPLITS)
def test_parts_are_joined(milgate, tmp_path, parts):
    np.save(tmp_path / "y.npy", np.maximum(CALM, 0)[None])
    found = errors(milgate, tmp_path, parts, WHOLE, "--expect=y=y.npy", inputs={"x": CALM})
    assert found == {("y", "expected"): 0, ("y", "other"): 0}
    assert errors(milgate, tmp_path, WHOLE, parts) == {("y", "other"): 0}


def test_parts_out_of_order_fail(milgate, tmp_path):
    assert errors(milgate, tmp_path, split(1, [2, 2], ["y_1", "y_0"]), WHOLE)["y", "other"] > 0.5


def test_parts_that_do_not_add_up_are_refused(milgate, tmp_path):
    np.save(tmp_path / "y.npy", np.ones((2, 5)))
    done = verify(milgate, tmp_path, SPLITS[1], {"x": CALM}, "--expect=y=y.npy")
    assert done.returncode == 2 and "do not join" in done.stderr


def test_an_output_of_both_is_no_part(milgate, tmp_path):
    both = program([f"{V} y = relu(x = x)", f"{V} y_0 = abs(x = x)"], f"{V} x", "y, y_0")
    found = errors(milgate, tmp_path, both.replace("(y, y_0)", "(y_0)"), both)
    assert found == {("y_0", "other"): 0}


@pytest.mark.parametrize(("text", "other"), [(PORTED, STATEFUL), (STATEFUL, PORTED)])
def test_ports_carry_a_state_from_step_to_step(milgate, tmp_path, text, other):
    np.save(tmp_path / "s.npy", 3 * CALM)
    flags = ["--steps=3", "--expect=s=s.npy"]
    found = errors(milgate, tmp_path, text, other, *flags, inputs={"x": CALM})
    assert found == {("y", "other"): 0, ("s", "other"): 0, ("s", "expected"): 0}


def test_a_state_that_is_carried_wrongly_fails(milgate, tmp_path):
    wrong = PORTED.replace("s_out = identity(x = y)", "s_out = identity(x = x)")
    assert errors(milgate, tmp_path, wrong, STATEFUL, inputs={"x": CALM})["s", "other"] == 0.5


def test_a_returned_input_is_found_under_its_new_name(milgate, tmp_path):
    renamed = program(
        [f"{V} y = relu(x = x)", f"{V} x_out = identity(x = x)"], f"{V} x", "y, x_out"
    )
    found = errors(milgate, tmp_path, renamed, WHOLE.replace("(y)", "(y, x)"))
    assert found == {("y", "other"): 0, ("x", "other"): 0}


def test_an_output_that_only_the_other_has_is_named(milgate, tmp_path):
    statements = [f"{V} {name} = relu(x = x)" for name in "yzw"]
    (tmp_path / "other.mil").write_text(program(statements, f"{V} x", "y, z, w"))
    text = program(statements[:2], f"{V} x", "y, z")
    report = verified(milgate, tmp_path, text, None, "--against", "other.mil")
    assert report["not_verified"] == [
        "The other model's output `w` has no counterpart, and was not compared."
    ]
