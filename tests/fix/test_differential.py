"""Random graphs of the motifs that the rewrites look for, run before and after they are mended.

The other tests give a rewrite what it expects. Here a motif may be only nearly right, any value may
have a second reader, and the ops may be in a nested block or have an unknown batch.
"""

import re

import numpy as np
import pytest
from fix.harness import KINDS, SEEDS, is_as_near, literal, mend, program, tensor, values
from fix.numbers_cases import CONVERTED, MEAN_SQUARES, Kernel, linear, rms_norm

SHAPE = (2, 8, 1, 8)
seeded = pytest.mark.parametrize("seed", range(SEEDS))


def pick(rng, items):
    return items[rng.integers(len(items))]


def mend_for_good(milgate, text, *flags):
    after = mend(milgate, text, *flags)
    assert after != text
    assert mend(milgate, after, *flags) == after
    return after


def results(evaluate, k, text):
    return evaluate(text, k.inputs, *(y.name for y in k.outputs))


# Norms


def adjust(k, v):
    """Up to two ops of the kinds that may stand between the parts of a norm."""
    small, gain = pick(k.rng, [1e-6, 1e-3, 0.5]), pick(k.rng, [0.125, 0.7, 3.0, 16.0])
    steps = [
        lambda v: k.add(v, small),
        lambda v: k.maximum(small, v),
        lambda v: k.clip(v, alpha=small, beta=pick(k.rng, [np.inf, 65504.0])),
        lambda v: k.mul(gain, v),
        lambda v: k.real_div(v, gain),
        lambda v: k.transpose(v, perm=[0, 3, 2, 1]),
        lambda v: k.reshape(k.reshape(v, shape=[-1]), shape=list(v.shape)),
    ]
    for _ in range(k.rng.integers(3)):
        v = pick(k.rng, steps)(v)
    return v


def near_norm(k, x):
    """Gives the result, and the root."""
    mean = adjust(k, pick(k.rng, [*MEAN_SQUARES.values()])(k, x))
    scaled = pick(k.rng, [x, x, x, k.mul(x, 0.5), k.transpose(x, perm=[0, 3, 2, 1])])
    if k.rng.random() < 0.5:
        root = k.rsqrt(mean, epsilon=pick(k.rng, [CONVERTED, 1e-5]))
        return k.mul(scaled, adjust(k, root)), root
    root = k.sqrt(mean)
    return k.real_div(scaled, adjust(k, root)), root


def in_a_block(k):
    """The same outputs, from both branches of a `cond`."""
    head, _ = k.text().split(k.lines[0])
    names = ", ".join(y.name for y in k.outputs)
    block = "{\n" + "\n".join(k.lines) + f"\n}} -> ({names})"
    first, second = (re.sub(r"\bv(\d+)", rf"{prefix}\1", block) for prefix in "ab")
    declared = ", ".join(f"{tensor(y.shape)} {y.name}" for y in k.outputs)
    return f"{head}{declared} = cond(pred = bool(true)) {first} {second};\n}} -> ({names});\n}}\n"


def of_unknown_batch(k):
    return k.text().replace(tensor(SHAPE), tensor(SHAPE).replace("2", "?"))


def in_two_functions(k):
    function = k.text().removeprefix("program(1.3)\n{\n").removesuffix("}\n")
    return program(function.replace("main", "other"), function)


@seeded
@pytest.mark.parametrize("write", [Kernel.text, of_unknown_batch, in_a_block, in_two_functions])
def test_what_is_nearly_a_norm_keeps_its_result(milgate, evaluate, write, seed):
    k = Kernel(np.random.default_rng(seed))
    for kind in [*KINDS.values(), lambda rng, shape: np.zeros(shape, np.float16)] * 8:
        y, root = near_norm(k, k.input(kind(k.rng, SHAPE)))
        k.outputs += [y, root] if k.rng.random() < 0.5 else [y]
    before = write(k)
    after = mend_for_good(milgate, before, "--route=coreml", "--ignore=ane/,perf/")
    for y, was, result in zip(
        k.outputs, results(evaluate, k, before), results(evaluate, k, after), strict=True
    ):
        wrong = ~is_as_near(result, was, y.exact) & np.isfinite(y.exact) & ~np.isnan(was)
        assert not wrong.any(), (y.name, y.exact[wrong][:4], was[wrong][:4], result[wrong][:4])


# Islands

NUMBERS = [0, 1, -1, 3, 2047, 2048, 2049, -2049, 65504, 65520, 1 << 24, -(1 << 31), (1 << 31) - 1]
FRACTIONS = [0.5, -0.25, 1e-8, 1e9, -1e4]
TYPES = {"int32": np.int32, "int16": np.int16, "fp32": np.float32, "fp16": np.float16, "bool": bool}
BINARY = ["add", "sub", "mul", "maximum", "minimum"]
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]


class MixedGraph:
    """Ops on square tensors of several types, in which any value may feed any later op."""

    def __init__(self, rng):
        self.rng, self.inputs, self.lines, self.outputs, self.types = rng, {}, [], [], {}

    def define(self, dtype, call):
        name = f"v{len(self.lines)}"
        self.lines.append(f"{tensor((8, 8), dtype)} {name} = {call};")
        self.types[name] = dtype
        return name

    def input(self, dtype):
        name = f"x{len(self.inputs)}"
        numbers = self.rng.choice(NUMBERS + FRACTIONS * (dtype != "int32"), (8, 8))
        limit = 65504 if dtype == "fp16" else np.inf
        self.inputs[name] = np.clip(numbers, -limit, limit).astype(TYPES[dtype])
        self.types[name] = dtype
        return name

    def partner(self, group, dtype):
        if self.rng.random() < 0.4:
            return pick(self.rng, [name for name in group if self.types[name] == dtype])
        numbers = NUMBERS[: pick(self.rng, [4, len(NUMBERS)])] + FRACTIONS[:2] * (dtype == "fp32")
        return f"{dtype}({pick(self.rng, numbers)})"

    def step(self, group):
        x = pick(self.rng, group[-3:])
        dtype, choice = self.types[x], self.rng.integers(8)
        if dtype not in ("int32", "fp32") or choice == 0:
            to = pick(self.rng, ["int32", "fp32"] if dtype in ("fp16", "bool") else [*TYPES])
            if dtype == "fp16" and x not in self.inputs:
                to = "fp32"  # it may be infinite, and then has no integer
            return self.define(to, f'cast(dtype = string("{to}"), x = {x})')
        y = self.partner(group, dtype)
        if choice <= 2:
            a, b = self.rng.permutation([x, y])
            return self.define(dtype, f"{pick(self.rng, BINARY)}(x = {a}, y = {b})")
        if choice <= 4:
            truth = self.define("bool", f"{pick(self.rng, COMPARISONS)}(x = {x}, y = {y})")
            call = f"select(a = {x}, b = {self.partner(group, dtype)}, cond = {truth})"
            return truth if choice == 3 else self.define(dtype, call)
        calls = [
            f"abs(x = {x})",
            f"transpose(perm = {literal([1, 0])}, x = {x})",
            f"cumsum(axis = int32(1), exclusive = bool(false), reverse = bool(true), x = {x})",
            f"{'floor_div' if dtype == 'int32' else 'real_div'}(x = {x}, y = {dtype}(4))",
        ]
        return self.define(dtype, pick(self.rng, calls))

    def add_island(self):
        group = [self.input(pick(self.rng, ["int32", "fp16", "fp32"])) for _ in range(2)]
        for _ in range(self.rng.integers(2, 9)):
            group.append(self.step(group))
        for name in sorted({group[-1], pick(self.rng, group[2:])}):
            if self.types[name] != "fp16" and self.rng.random() < 0.8:
                name = self.define("fp16", f'cast(dtype = string("fp16"), x = {name})')
            self.outputs.append(name)

    def text(self):
        ports = ", ".join(f"{tensor((8, 8), self.types[name])} {name}" for name in self.inputs)
        body, outputs = "\n".join(self.lines), ", ".join(self.outputs)
        return program(f"func main<ios18>({ports}) {{\n{body}\n}} -> ({outputs});\n")


@seeded
@pytest.mark.parametrize("route", ["direct", "coreml"])
def test_safe_fixes_of_islands_keep_every_number(milgate, evaluate, route, seed):
    graph = MixedGraph(np.random.default_rng(seed))
    for _ in range(100):
        graph.add_island()
    before = graph.text()
    after = mend_for_good(milgate, before, f"--route={route}", "--target=m4", "--ignore=numeric/")
    runs = (evaluate(text, graph.inputs, *graph.outputs) for text in (before, after))
    for name, was, result in zip(graph.outputs, *runs, strict=True):
        assert result.dtype == was.dtype
        np.testing.assert_allclose(result, was, 2.0**-10 * (was.dtype == np.float16), err_msg=name)


# Scaling


def large_graph(k, x):
    """Starts with a result past fp16. Every branch of it ends in a norm or a small factor."""
    group = [linear(k, x, 1e5)]
    steps = [
        lambda v: k.add(v, pick(k.rng, group)),
        lambda v: k.sub(x, v),
        lambda v: k.add(v, values(k.rng, 8, -3e4, 3e4)),
        lambda v: k.maximum(v, 2e4),
        lambda v: k.mul(v, x),
        lambda v: k.real_div(v, k.add(k.abs(x), 1.0)),
        lambda v: k.relu(v),
        lambda v: k.select(cond=k.greater(x, 0.0), a=v, b=-5e4),
        lambda v: k.transpose(v, perm=[0, 3, 2, 1]),
        lambda v: k.product(values(k.rng, (2, 8, 1, 1), -1, 1), v),
        lambda v: k.add(v, k.mean(v)),
        lambda v: k.add(v, linear(k, rms_norm(k, v), 1e5)),
    ]
    for _ in range(k.rng.integers(1, 6)):
        group.append(pick(k.rng, steps)(pick(k.rng, group[-2:])))
    ends = [
        lambda v: rms_norm(k, v),
        lambda v: k.layer_norm(v, axes=[1, 3], epsilon=1e-3),
        lambda v: k.mul(v, 2.0**-10),
    ]
    return [pick(k.rng, ends)(v) for v in group]


@seeded
def test_scaling_keeps_what_every_branch_gives(milgate, evaluate, tmp_path, seed):
    k = Kernel(np.random.default_rng(seed))
    for _ in range(10):
        k.outputs += large_graph(k, k.input(values(k.rng, SHAPE)))
    path = tmp_path / "large.mil"
    path.write_text(k.text())
    for name, array in k.inputs.items():
        np.save(tmp_path / f"{name}.npy", array)
    flags = ["--fix", "--unsafe-fixes", "--target=m4", *(f"--input={x}={x}.npy" for x in k.inputs)]
    done = milgate("check", *flags, path, cwd=tmp_path)
    assert "[numeric/measured-overflow]" not in done.stdout
    after = path.read_text()
    milgate("check", *flags, path, cwd=tmp_path)
    assert path.read_text() == after
    for y, result in zip(k.outputs, results(evaluate, k, after), strict=True):
        assert np.linalg.norm(result - y.exact) < 0.01 * np.linalg.norm(y.exact), y.name
