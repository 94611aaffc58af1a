import gc

import milgate


def test_an_mlmodel_is_checked_directly():
    import coremltools as ct
    import numpy as np
    from coremltools.converters.mil import Builder as mb
    from coremltools.models import datatypes, neural_network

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
