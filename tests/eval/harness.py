"""Turns cases, each an op with what an oracle says that it yields, into programs."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parent.parent
FLOATS = (np.float16, np.float32)
GENERATORS = {}


def cases(generator):
    """Registers a function that takes a random generator and yields cases."""
    GENERATORS[generator.__name__] = generator
    return generator


def run_oracle(*arguments):
    """Runs the Python that heavy.sh installs, which has PyTorch, and gives its output."""
    done = subprocess.run(
        [Path(sys.prefix, "torch", "bin", "python"), *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": str(TESTS), "OMP_NUM_THREADS": "1"},
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def copy_module_with_standin(build, folder):
    """Imported from `folder`, the Python module finds a Neural Engine."""
    package = shutil.copytree(TESTS.parent / "bindings" / "python" / "milgate", folder / "milgate")
    shutil.copy(build.build / "tests" / "eval" / "libmilgate.so", package)


@dataclass
class Narrow:
    """An array of a type that NumPy lacks, such as uint4."""

    type: str
    array: np.ndarray


class Case:
    """`inputs` are given at run time, and `constants` are written in the text.

    Floats may be off by `ulps` units in the last place. Above 1, that is of a number of size 1 too,
    since sums cancel.
    """

    def __init__(self, op, expected, inputs=None, ulps=0, opset="ios18", **constants):
        self.op, self.ulps, self.opset, self.constants = op, ulps, opset, constants
        self.inputs = inputs or {}
        self.expected = expected if isinstance(expected, list) else [expected]

    def __repr__(self):
        given = {
            name: np.shape(x[0] if isinstance(x, tuple) else x) for name, x in self.inputs.items()
        }
        written = {name: literal(value)[:60] for name, value in self.constants.items()}
        return f"{self.op}<{self.opset}> {given} {written}"


def normal(rng, shape, dtype=np.float32, scale=1):
    return np.asarray(rng.standard_normal(shape) * scale).astype(dtype)


def rounded(array, dtype):
    with np.errstate(over="ignore"):
        return np.asarray(array).astype(dtype)


def array_of(value):
    if isinstance(value, Narrow):
        return value.array
    array = np.asarray(value)
    if isinstance(value, np.ndarray | np.generic):
        return array
    return array.astype({"i": np.int32, "f": np.float32}.get(array.dtype.kind, array.dtype))


def type_of(value, is_sized=True):
    array = array_of(value)
    name = value.type if isinstance(value, Narrow) else array.dtype.name.replace("float", "fp")
    dims = ", ".join(str(size) if is_sized else "?" for size in array.shape)
    return f"tensor<{name}, [{dims}]>"


def elements(item):
    if isinstance(item, list):
        return f"[{', '.join(map(elements, item))}]"
    return item.hex() if isinstance(item, float) else str(item).lower()


def literal(value):
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))})"
    if isinstance(value, str):
        return f'string("{value}")'
    return f"{type_of(value)}({elements(array_of(value).tolist())})"


def program(statements, inputs="", outputs="y", opset="ios18"):
    """The first statement is on line 4."""
    body = "".join(f"        {statement};\n" for statement in statements)
    return (
        f"program(1.3)\n{{\n    func main<{opset}>({inputs}) {{\n{body}    }} -> ({outputs});\n}}\n"
    )


def statement(case, prefix, inputs, is_sized):
    """Adds the case's inputs to `inputs`."""
    arguments = []
    for parameter, given in case.inputs.items():
        parts = given if isinstance(given, tuple) else (given,)
        names = [f"{prefix}_{parameter}{i}" for i in range(len(parts))]
        inputs.update(zip(names, map(array_of, parts), strict=True))
        arguments.append(f"{parameter} = ({', '.join(names)})")
    written = [f"{name} = {literal(value)}" for name, value in case.constants.items()]
    in_brackets = case.op == "const" or (case.op.startswith("constexpr") and case.opset < "ios18")
    results = ", ".join(
        f"{type_of(value, is_sized)} {prefix}_{i}" for i, value in enumerate(case.expected)
    )
    if in_brackets:
        return f"{results} = {case.op}<{case.opset}>()[{', '.join(written)}]"
    return f"{results} = {case.op}<{case.opset}>({', '.join(arguments + written)})"


def assemble(group, is_sized=True):
    """One program for all the cases, and its inputs. Result j of case i is called ci_j."""
    inputs = {}
    statements = [statement(case, f"c{i}", inputs, is_sized) for i, case in enumerate(group)]
    declared = ", ".join(f"{type_of(array, is_sized)} {name}" for name, array in inputs.items())
    outputs = [f"c{i}_{j}" for i, case in enumerate(group) for j in range(len(case.expected))]
    return program(statements, declared, ", ".join(outputs)), inputs


def run(milgate, folder, text, inputs=None, flags=("--device", "cpu")):
    """Gives the finished process, with the outputs by name as its `arrays`."""
    folder.mkdir(exist_ok=True)
    (folder / "model.mil").write_text(text)
    given = []
    for name, array in (inputs or {}).items():
        np.save(folder / f"{name}.npy", array)
        given += ["--input", f"{name}={name}.npy"]
    done = milgate("run", "model.mil", "--output", "out", *flags, *given, cwd=folder)
    done.arrays = {file.stem: np.load(file) for file in folder.glob("out/*.npy")}
    return done


def assert_agrees(case, results):
    for actual, expected in zip(results, map(array_of, case.expected), strict=True):
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), case
        if case.ulps and expected.dtype.kind == "f":
            limits = np.finfo(expected.dtype)
            step = case.ulps * float(limits.eps)
            np.testing.assert_allclose(
                actual.astype(float),
                expected.astype(float),
                rtol=step,
                atol=step if case.ulps > 1 else float(limits.smallest_subnormal),
                err_msg=repr(case),
            )
        else:
            np.testing.assert_array_equal(actual, expected, err_msg=repr(case))
