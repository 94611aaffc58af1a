import gc

import coremltools as ct
import milgate
import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.models import datatypes, neural_network
from python.converted import WEIGHT, convert, dense


def test_an_mlmodel_is_checked_directly():
    @mb.program(input_specs=[mb.TensorSpec((4, 64))], opset_version=ct.target.iOS18)
    def source(x):
        y = mb.linear(x=x, weight=np.ones((64, 64), np.float32))
        return mb.scatter(data=y, indices=np.array([0, 1, 2, 3]), updates=x, axis=0)

    model = ct.convert(source, minimum_deployment_target=ct.target.iOS18, skip_model_load=True)
    assert "ane/scatter" in {found.rule for found in milgate.check(model).warnings}
    program = milgate.load(model)
    del model
    gc.collect()
    assert program.check(route="direct").verdict == "blocked"  # its weights are still there
    assert "linear" in {op.op for op in program.tree.walk()}

    layers = neural_network.NeuralNetworkBuilder([("x", datatypes.Array(4))], [("y", None)])
    layers.add_activation("relu", "RELU", "x", "y")
    result = milgate.check(ct.models.MLModel(layers.spec, skip_model_load=True))
    assert result.verdict == "unreadable"
    assert "neural" in result.errors[0].message.lower()


def test_what_was_set_on_an_mlmodel_survives_mending(tmp_path):
    model = convert(lambda x: mb.cumsum(x=mb.linear(x=x, weight=WEIGHT), axis=1, name="y"), (1, 64))
    model.author = "me"
    model.user_defined_metadata["labels"] = "cat,dog"
    model.input_description["x"] = "levels"
    wanted = model.get_spec().description
    mending = milgate.fix(model)
    del model
    gc.collect()
    assert mending.fixed
    mending.save(tmp_path / "m.mlpackage")
    x = np.ones((1, 64))
    for mended in mending.model, ct.models.MLModel(str(tmp_path / "m.mlpackage")):
        assert mended.get_spec().description == wanted
        y = milgate.MLModel(mended).predict({"x": x})["y"]
        np.testing.assert_array_equal(y, (x @ WEIGHT.T).cumsum(1))


def test_an_mlmodel_that_is_unchanged_is_named_by_its_package(tmp_path):
    dense().save(path := str(tmp_path / "m.mlpackage"))
    assert milgate.check(ct.models.MLModel(path)).path == path
