"""milgate.fix."""

import gc

import coremltools as ct
import milgate
import numpy as np
import pytest
from mend.programs import LOUD_INPUT, MASKED, write_loud_product, write_masked
from milgate.numerics import verify
from model.packages import pack
from verify.programs import LOUD, NORM


def test_an_mlmodel_comes_back_as_one(optimised, tmp_path):
    package = pack(optimised, write_loud_product(tmp_path), tmp_path / "m.mlpackage")
    original = ct.models.MLModel(str(package), skip_model_load=True)
    mending = milgate.fix(original, {"x": LOUD_INPUT}, target="m4", unsafe_fixes=True)
    assert mending and mending.after.error < 2e-3 < 0.5 < mending.before.error
    assert "numeric/measured-overflow" in {entry.rule for entry in mending.fixed}
    assert str(mending).startswith("mended ") and "+++" in mending.render("diff")
    model = mending.model
    del mending
    gc.collect()
    model.save(str(tmp_path / "saved.mlpackage"))
    assert isinstance(model, ct.models.MLModel)
    assert model.get_spec().description == original.get_spec().description
    assert verify(tmp_path / "saved.mlpackage", {"x": LOUD_INPUT}, against=original)


def test_text_and_weights_in_memory_come_back_so(tmp_path):
    write_masked(tmp_path)
    weights = {"@model_path/weights/weight.bin": (tmp_path / "weights/weight.bin").read_bytes()}
    original = milgate.parse(MASKED, weights=weights)
    mending = milgate.fix(original, unsafe_fixes=True)
    text, grown = mending.text()
    assert grown.keys() == weights.keys()
    mending.save(tmp_path / "out.mil")
    for mended in mending.model, milgate.parse(text, weights=grown), tmp_path / "out.mil":
        assert verify(mended, against=original)


def test_without_a_run_no_error_is_known():
    mending = milgate.fix(milgate.parse(NORM), run=False)
    assert (mending.before.error, mending.after.error, mending.after.crossings) == (None,) * 3
    assert mending.text()[1] == {} and verify(mending.program, {"x": LOUD})


def test_faults_are_raised(tmp_path):
    norm = milgate.parse(NORM)
    with pytest.raises(milgate.CheckError):
        milgate.fix(tmp_path / "absent.mlpackage")
    with pytest.raises(ValueError, match="no input `z`"):
        milgate.fix(norm, {"z": LOUD})
    with pytest.raises(ValueError, match="not to be run"):
        milgate.fix(norm, {"x": np.ones((2, 4))}, run=False)
    with pytest.raises(OSError, match="must end in"):
        milgate.fix(norm).save(tmp_path / "out.txt")
