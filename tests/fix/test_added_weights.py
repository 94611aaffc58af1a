"""A rewrite that makes a weight gives edits only where the weight has somewhere to go."""

import json

import numpy as np
import pytest
from milgate import Builder, load
from milgate.runtime import Model

FIX = ["check", "--target=m4", "--fix", "--unsafe-fixes"]
RULE = "numeric/infinite-mask"


@pytest.fixture
def masked(tmp_path):
    b = Builder(tmp_path)
    mask = b.weight(np.where(np.tri(32), 0, -np.inf))
    b.output(y=b.softmax(b.input("x", (32, 32)) + b.input("keep", (32, 32)) * mask))
    b.finish()
    return tmp_path / "model.mil"


def test_a_report_describes_it_without_edits(milgate, masked):
    report = json.loads(milgate("check", "--target=m4", "--format=json", masked).stdout)
    (finding,) = (each for each in report["files"][0]["diagnostics"] if each["rule"] == RULE)
    assert "`--fix --unsafe-fixes`" in finding["help"]
    assert "fix" not in finding


def test_stdin_has_nowhere_to_put_it(milgate, masked):
    done = milgate(*FIX, "-", stdin=masked.read_text(), cwd=masked.parent)
    assert done.stdout == masked.read_text()


def test_a_patch_has_nowhere_to_put_it(milgate, masked):
    assert not milgate("check", "--target=m4", "--diff", "--unsafe-fixes", masked).stdout


def test_a_program_that_shares_the_file_keeps_its_numbers(milgate, masked):
    other = masked.with_name("other.mil")
    other.write_text(masked.read_text())
    assert milgate(*FIX, masked).returncode == 0
    assert RULE not in [each.rule for each in load(masked).check(target="m4").diagnostics]
    assert [path.name for path in (masked.parent / "weights").iterdir()] == ["weight.bin"]
    ones = {"x": np.ones((32, 32)), "keep": np.ones((32, 32))}
    before, after = (Model(path, "cpu").run(ones) for path in (other, masked))
    np.testing.assert_array_equal(after["y"], before["y"])
    ones["keep"][0] = 0  # 0 times -inf
    assert np.isnan(Model(other, "cpu").run(ones)["y"]).any()
    assert np.isfinite(Model(masked, "cpu").run(ones)["y"]).all()
