"""Inputs that last from run to run."""

import milgate
import numpy as np
import pytest
from milgate import BuildError
from milgate.runtime import Model


def test_a_state_lasts_from_run_to_run(b):
    total = b.state("total", (1, 32))
    before = b.read_state(total)
    b.write_state(total, before + b.input("x", (1, 32)))
    b.output(before=before, after=b.read_state(total))
    program = b.finish()
    milgate.assert_passes(program, route="coreml")
    model = Model(program, "cpu")
    for run in range(3):
        found = model.run({"x": np.full((1, 32), 2)})
        assert (found["before"] == 2 * run).all()
        assert (found["after"] == 2 * run + 2).all()


def test_a_write_is_kept_though_no_output_needs_it(b):
    b.write_state(b.state("last", [2], "fp32"), [3, 4])
    b.output(y=b.input("x", [2]))
    assert Model(b.finish(), "cpu").run({"x": [0, 0]})["last"].tolist() == [3, 4]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b: b.state("s", [None]), "cannot have the size -1"),
        (lambda b: b.output(y=b.state("s", [2])), "`read_state` gives its tensor"),
        (lambda b: b.state("s", [2]) + 1, "state"),
        (lambda b: b.write_state(b.state("s", [2]), [1.0, 2.0, 3.0]), r"\[3\]"),
        (lambda b: (b.state("s", [2]), b.enumerate_shapes({"s": [2]})), "no input `s` with"),
        (lambda b: (b.function("old", "ios17"), b.state("s", [2])), "needs the opset ios18"),
    ],
)
def test_mistakes(b, call, message):
    with pytest.raises(BuildError, match=message):
        call(b)
