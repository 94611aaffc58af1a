"""Every op against NumPy or PyTorch."""

import ast
import functools
import json
import os
import re

import numpy as np
import pytest
from eval.harness import TESTS, Case, Narrow, array_of, assemble, assert_agrees, run

GROUPS = [
    pytest.param(name, marks=[pytest.mark.heavy] if file.stem == "layers" else [])
    for file in sorted((TESTS / "eval" / "cases").glob("*.py"))
    for name in re.findall(r"@cases\ndef (\w+)", file.read_text())
]
KERNELS = (TESTS.parent / "src" / "eval" / "kernels" / "table.def").read_text()
EVALUATED = set(re.findall(r"^KERNEL\((\w+),", KERNELS, re.MULTILINE)) | {"cond", "while_loop"}


@pytest.mark.parametrize("is_sized", [True, False], ids=["fixed", "flexible"])
@pytest.mark.parametrize("group", GROUPS, indirect=True)
def test_results_agree_with_the_oracle(milgate, group, tmp_path, is_sized):
    done = run(milgate, tmp_path, *assemble(group, is_sized))
    assert done.returncode == 0, done.stderr
    for i, case in enumerate(group):
        assert_agrees(case, [done.arrays[f"c{i}_{j}"] for j in range(len(case.expected))])


def calls_in_tests(groups):
    """Each op that a case or a written program calls, with the names of its arguments."""
    for group in groups.values():
        yield from ((case.op, case.inputs | case.constants) for case in group)
    for node in ast.walk(ast.parse((TESTS / "eval" / "test_programs.py").read_text())):
        if isinstance(node, ast.Constant | ast.JoinedStr):
            for op, rest in re.findall(r"(\w+)(?:<\w+>)?\((?=([^;]*))", ast.unparse(node)):
                yield op, re.findall(r"(\w+) = ", rest)


@pytest.mark.heavy
def test_every_kernel_has_a_test(groups):
    assert not EVALUATED - {op for op, _ in calls_in_tests(groups)}


def test_what_an_ane_takes_or_a_rule_replaces_is_covered(optimised):
    wanted = {
        op["name"]
        for op in json.loads(optimised("ops", "--format", "json").stdout)["ops"]
        if op["replacement"]
        or any(chip["support"] in ("accepted", "conditional") for chip in op["targets"].values())
    }
    assert {"conv", "gather", "scatter", "classify"} <= wanted
    assert wanted - EVALUATED == {"pixel_buffer_to_tensor"}  # its input is no array


@pytest.mark.heavy
def test_every_argument_has_a_test(optimised, groups):
    """So that none can be ignored unseen."""
    tested = {(op, name) for op, names in calls_in_tests(groups) for name in names}
    untested = {
        f"{op['name']}.{name}"
        for op in json.loads(optimised("ops", "--format", "json").stdout)["ops"]
        if op["name"] in EVALUATED
        for signature in op["signatures"].values()
        for name in re.findall(r"\w+", signature)[1:]
        if (op["name"], name) not in tested
    }
    assert not untested


def disturbed(rng, array):
    """Other sizes on some axes, or extreme elements."""
    array = array_of(array)
    if array.ndim and rng.random() < 0.4:
        shape = [rng.integers(0, 6) if rng.random() < 0.4 else size for size in array.shape]
        return np.resize(array, shape)
    if rng.random() < 0.5:
        return array
    extremes = (
        [np.nan, np.inf, -6e4, 0]
        if array.dtype.kind == "f"
        else [-(2**31), -9, -1, 0, 9, 2**31 - 1]
    )
    chosen = rng.choice(extremes, array.shape).astype(array.dtype)
    return np.where(rng.random(array.shape) < 0.4, chosen, array)


def disturbed_case(rng, case):
    inputs = {
        name: tuple(disturbed(rng, part) for part in given)
        if isinstance(given, tuple)
        else disturbed(rng, given)
        for name, given in case.inputs.items()
    }
    constants = dict(case.constants)
    numeric = [name for name, value in constants.items() if not isinstance(value, str | Narrow)]
    if numeric and rng.random() < 0.5:
        name = rng.choice(numeric)
        constants[name] = disturbed(rng, constants[name])
        inputs = case.inputs if rng.random() < 0.5 else inputs
    return Case(case.op, case.expected, inputs, opset=case.opset, **constants)


@pytest.mark.parametrize("milgate", ["asan"], indirect=True)
@pytest.mark.parametrize("group", GROUPS, indirect=True)
def test_any_shapes_and_numbers_give_a_result_or_a_reason(milgate, group, tmp_path):
    """The sanitizers are the judge. MILGATE_ROUNDS asks for a longer search."""
    options = "exitcode=99:allocator_may_return_null=1:max_allocation_size_mb=64"
    frugal = functools.partial(milgate, env={"ASAN_OPTIONS": options})
    reasons = ("error[mil/", "error[syntax/", "on line 4: ", "out of memory")
    rng = np.random.default_rng(1)
    for turn in range(int(os.environ.get("MILGATE_ROUNDS", "6"))):
        case = disturbed_case(rng, rng.choice(group))
        done = run(frugal, tmp_path / str(turn), *assemble([case], is_sized=False))
        assert done.returncode == 0 or any(reason in done.stderr for reason in reasons), case
