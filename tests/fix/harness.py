"""What the tests of every family of rewrites share: cases, and the property that they are held to.

A maker takes a generator and `draw`, which gives an fp16 array of one kind for a shape.
"""

import os
import re
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np

REWRITES = Path(__file__).resolve().parents[2] / "src" / "rewrite"
SEEDS = int(os.environ.get("MILGATE_REWRITE_SEEDS", "1"))
# What a few roundings to fp16 come to: a share of the result, or steps between subnormals.
ROUNDING, SUBNORMAL_STEP, OVERFLOW = 2.0**-8, 2.0**-24, 65520
DTYPES = {"float16": "fp16", "float32": "fp32", "int32": "int32", "int64": "int32", "bool": "bool"}
LARGEST, LEAST_NORMAL = 65504, 2.0**-14
EVERY_FP16 = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
EVERY_FP16 = EVERY_FP16[np.isfinite(EVERY_FP16)].reshape(1, 1, -1, 256)


def tensor(shape, dtype="fp16"):
    return f"tensor<{dtype}, {[int(size) for size in shape]}>"


def literal(value):
    if isinstance(value, str):
        return f'string("{value}")'
    array = np.asarray(value)
    return f"{tensor(array.shape, DTYPES[array.dtype.name])}({str(array.tolist()).lower()})"


@dataclass
class Case:
    op: str
    inputs: dict
    exact: np.ndarray
    constants: dict = field(default_factory=dict)
    # Calls, with `{}` for their operand, that come between the op and its input or its output.
    first: str = ""
    last: str = ""
    is_bitwise: bool = False  # the rewrite must give the very bits that the op gave
    # Should the rewrite be unsafe: where what it assumes is true, and the error that it owns to.
    assumed: np.ndarray | None = None
    slack: np.ndarray | float = 0

    def ports(self, tag=""):
        return [f"{type_of(array)} {name}{tag}" for name, array in self.inputs.items()]

    def statements(self, tag=""):
        result = tensor(self.exact.shape, "bool" if self.exact.dtype == bool else "fp16")
        lines, operands = [], {name: name + tag for name in self.inputs}
        if self.first:
            lines.append(f"{result} first{tag} = {self.first.format(operands['x'])};")
            operands["x"] = f"first{tag}"
        for index, (name, value) in enumerate(self.constants.items()):
            operands[name] = text = literal(value)
            if index % 2 == 0:
                lines.append(f"{text[: text.index('(')]} c_{name}{tag} = const()[val = {text}];")
                operands[name] = f"c_{name}{tag}"
        call = f"{self.op}({', '.join(f'{name} = {text}' for name, text in operands.items())})"
        if self.last:
            lines.append(f"{result} last{tag} = {call};")
            call = self.last.format(f"last{tag}")
        return [*lines, f"{result} out{tag} = {call};"]


def type_of(array):
    return tensor(array.shape, DTYPES[array.dtype.name])


def wide(array):
    return np.asarray(array, np.float64)


def values(rng, shape, low=-4.0, high=4.0):
    return rng.uniform(low, high, shape).astype(np.float16)


def magnitudes(low, high):
    def draw(rng, shape):
        sizes = np.minimum(np.exp2(rng.uniform(low, high, shape)), LARGEST)
        return (sizes * rng.choice([-1, 1], shape)).astype(np.float16)

    return draw


def cancelling(rng, shape):
    """Large numbers and their opposites, with a few small ones among them."""
    large = rng.choice([40000, -40000, 300, -300, 0], shape)
    return np.where(rng.random(shape) < 0.2, values(rng, shape, -1e-3, 1e-3), large.astype("f2"))


KINDS = {
    "ordinary": values,
    "positive": lambda rng, shape: values(rng, shape, 0, 0.25),
    "near one": lambda rng, shape: values(rng, shape, 0.8, 1.2),
    "spread": lambda rng, shape: values(rng, shape, -30, 5),
    "equal": lambda rng, shape: np.full(shape, rng.choice([0, -20, 100]), np.float16),
    "subnormal": magnitudes(-24, -14),
    "tiny": magnitudes(-14, -7),
    "huge": magnitudes(12, 17),
    "mixed": magnitudes(-25, 17),
    "cancelling": cancelling,
}


def some_shape(rng, least=1, most=4):
    return tuple(int(size) for size in rng.integers(1, 6, rng.integers(least, most + 1)))


def some_axis(rng, shape):
    return int(rng.integers(-len(shape), len(shape)))


def make_cases(makers, name, seed=0):
    """`makers` has the number of cases that each makes. They take the kinds in turn."""
    rng = np.random.default_rng([seed, *name.encode()])
    with np.errstate(all="ignore"):
        return [
            make(rng, partial(kind, rng))
            for make, count in makers.items()
            for kind in islice(cycle(KINDS.values()), count)
        ]


def program(*functions):
    return "program(1.3)\n{\n" + "".join(functions) + "}\n"


def program_of(*cases):
    """One function, in which the names of each case end in its number."""
    ports = ", ".join(port for i, case in enumerate(cases) for port in case.ports(str(i)))
    lines = "\n".join(line for i, case in enumerate(cases) for line in case.statements(str(i)))
    outputs = ", ".join(f"out{i}" for i in range(len(cases)))
    return program(f"func main<ios18>({ports}) {{\n{lines}\n}} -> ({outputs});\n")


def results_of(evaluate, text, cases):
    inputs = {f"{name}{i}": x for i, case in enumerate(cases) for name, x in case.inputs.items()}
    return evaluate(text, inputs, *(f"out{i}" for i in range(len(cases))))


def mend(milgate, text, *flags):
    done = milgate("check", "--fix", "--format=concise", *flags, "-", stdin=text)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def fixable(milgate, text, *flags):
    return [d for d in milgate.findings(text, *flags) if "fix" in d]


def error_of(result, exact):
    """An infinity counts as the least number that rounds to it, and a NaN as infinitely far."""
    error = abs(np.clip(wide(result), -OVERFLOW, OVERFLOW) - np.clip(exact, -OVERFLOW, OVERFLOW))
    return np.where(np.isnan(error), np.where(np.isnan(result) & np.isnan(exact), 0, np.inf), error)


def is_as_near(after, before, exact):
    rounding = np.nan_to_num(ROUNDING * np.minimum(abs(exact), OVERFLOW)) + 2 * SUBNORMAL_STEP
    has_collapsed = (after == 0) & (before != 0) & (abs(exact) >= SUBNORMAL_STEP)
    return (error_of(after, exact) <= error_of(before, exact) + rounding) & ~has_collapsed


def hold_to_exact(optimised, evaluate, cases, *flags):
    """Each case has one fix, and it is as exact as the op was. Returns which are safe."""
    text = program_of(*cases)
    findings = fixable(optimised, text, *flags)
    rewritten = mend(optimised, text, "--unsafe-fixes", *flags)
    assert not fixable(optimised, rewritten, *flags)
    results = (results_of(evaluate, version, cases) for version in (text, rewritten))
    held = agreed = 0
    for case, finding, before, after in zip(cases, findings, *results, strict=True):
        exact = wide(case.exact)
        is_right = is_as_near(after, before, exact)
        agreed += (error_of(before, exact) <= ROUNDING * abs(exact)).mean()
        if case.is_bitwise:
            np.testing.assert_array_equal(after, before, strict=True)
        if finding["fix"]["safe"]:
            where = np.ones(exact.shape, bool)
        else:
            assert "assumes that" in finding["help"]
            where = np.broadcast_to(case.assumed, exact.shape)
            is_right |= error_of(after, exact) <= case.slack
        wrong = where & ~is_right
        assert not wrong.any(), (exact[wrong][:5], before[wrong][:5], after[wrong][:5], case)
        held += where.sum()
    assert held
    assert agreed > 0, "the reference is of another function than the op"
    return [finding["fix"]["safe"] for finding in findings]


def rows_of(family):
    """Each row of a family's table: its function, less the prefix, and the ops that it names."""
    table = (REWRITES / family / "table.def").read_text()
    rows = re.findall(r"^REWRITE\(\w+, mil_rewrite_(\w+),(.*)", table, re.MULTILINE)
    assert len(rows) == table.count("REWRITE(")
    return [(name, re.findall(r"OP\((\w+)\)", rest.split("}")[0])) for name, rest in rows]
