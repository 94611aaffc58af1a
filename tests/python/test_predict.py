"""milgate.MLModel, in the place of coremltools' own."""

import copy
import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import coremltools as ct
import milgate
import numpy as np
import pytest
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import get_new_symbol, types
from coremltools.proto import Model_pb2
from milgate.runtime import Model
from model.protobuf_models import save
from PIL import Image
from prediction.described import layer
from python.converted import PETS, WEIGHT, convert, counter, dense, half, pets

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:milgate")

X = np.arange(64).reshape(1, 64) % 3


@pytest.fixture(scope="module")
def converted():
    return dense()


@pytest.fixture(scope="module")
def model(converted):
    return milgate.MLModel(converted)


def test_a_model_is_a_path_an_object_or_a_spec(converted, tmp_path):
    converted.save(tmp_path / "m.mlpackage")
    for model in (
        milgate.MLModel(tmp_path / "m.mlpackage", compute_units=ct.ComputeUnit.CPU_ONLY),
        milgate.MLModel(converted),
        milgate.MLModel(converted.get_spec(), weights_dir=converted.weights_dir),
        milgate.MLModel(milgate.fix(converted)),
        Model(converted, "cpu"),
    ):
        gc.collect()
        np.testing.assert_array_equal(model.predict({"x": X})["y"], X @ WEIGHT.T)
        assert model.device == "cpu"
        assert milgate.check(model)


class Tensor:
    """As PyTorch's, which NumPy cannot read while it has a gradient."""

    def detach(self):
        return self

    def cpu(self):
        return X


@pytest.mark.parametrize(
    "x",
    [
        *(X.astype(dtype) for dtype in ("f2", "f4", "f8", ">f4", "i4", "i8", "u1")),
        X.tolist(),
        np.repeat(X, 2, axis=1)[:, ::2],
        Tensor(),
    ],
)
def test_numbers_come_in_any_form(model, x):
    data = {"x": x}
    (y,) = model.predict(data).values()
    assert y.dtype == np.float32
    np.testing.assert_array_equal(y, X @ WEIGHT.T)
    assert data["x"] is x


def test_a_list_gives_a_list(model):
    first, second = model.predict([{"x": X}, {"x": 2 * X}])
    np.testing.assert_array_equal(2 * first["y"], second["y"])
    assert first["y"].any()
    assert model.predict([]) == []


def test_threads_may_share_a_model(model):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: model.predict({"x": X * n})["y"], range(40)))
    np.testing.assert_array_equal(results, [n * X @ WEIGHT.T for n in range(40)])


@pytest.mark.parametrize(
    ("data", "error", "reason"),
    [
        ({"z": X}, KeyError, "'z' does not match any of the model input name.*`x`"),
        ({}, RuntimeError, "input `x` is required"),
        ({"x": X[0]}, RuntimeError, r"`x` has the shape \[64\], but must be \[1, 64\]"),
        ({"x": 1}, RuntimeError, r"`x` has the shape \[\]"),
        ({"x": "one"}, TypeError, "`x` must hold numbers"),
        ({"x": None}, TypeError, "`x` must hold numbers"),
        ({"x": [[1], [1, 2]]}, ValueError, "`x` is no array"),
        ({"x": Image.new("L", (64, 1))}, TypeError, "takes no image"),
        (X, TypeError, "must be a dict"),
        ([X], TypeError, "list of such dicts"),
    ],
)
def test_a_mistake_is_named_though_an_earlier_call_was_right(model, data, error, reason):
    model.predict({"x": X})
    with pytest.raises(error, match=reason):
        model.predict(data)


def test_types_and_scalars():
    def body(x, n):
        return mb.relu(x=x, name="y"), mb.reduce_sum(x=n, name="total")

    model = milgate.MLModel(convert(body, half(1), mb.TensorSpec((2,), types.int32)))
    found = model.predict({"x": 3, "n": np.float32([4, 5])})
    assert {name: (a.dtype.name, a.tolist()) for name, a in found.items()} == {
        "y": ("float32", [3]),
        "total": ("int32", [9]),
    }
    with pytest.warns(RuntimeWarning, match="`x` is float16, so 1000000000.0 becomes inf"):
        assert model.predict({"x": 1e9, "n": [0, 0]})["y"] == np.inf
    with pytest.warns(RuntimeWarning, match="`n` is int32, so -1.5 becomes -1"):
        assert model.predict({"x": 0, "n": [-1.5, 4.9]})["total"] == 3
    for number in 2**32, 1e12, np.nan:
        with pytest.raises(RuntimeError, match="`n` is int32, which has no"):
            model.predict({"x": 0, "n": [0, number]})


def test_an_optional_input_has_its_default_each_time():
    inputs = [
        ct.TensorType("x", (2,)),
        ct.TensorType("b", (2,), default_value=np.full(2, 1.5, np.float32)),
    ]
    source = convert(lambda x, b: mb.add(x=x, y=b, name="y"), (2,), (2,), inputs=inputs)
    model = milgate.MLModel(source)
    assert model.predict({"x": [1, 2], "b": [5, 5]})["y"].tolist() == [6, 7]
    assert model.predict({"x": [1, 2]})["y"].tolist() == [2.5, 3.5]
    assert {name: port.default for name, port in model.ports().inputs.items()} == {
        "x": None,
        "b": 1.5,
    }


@pytest.mark.parametrize(
    "shape", [(1, ct.RangeDim(2, 5, default=3)), ct.EnumeratedShapes([(1, 3), (1, 2), (1, 5)])]
)
def test_flexible_shapes(shape):
    source = convert(
        lambda x: mb.concat(values=[x, x], axis=1, name="y"),
        (1, get_new_symbol()),
        inputs=[ct.TensorType("x", shape)],
    )
    model = milgate.MLModel(source)
    for size in 5, 2, 3:
        assert model.predict({"x": np.ones((1, size))})["y"].shape == (1, 2 * size)
        assert model.ports(shapes={"x": (1, size)}).outputs["y"].shape == (1, 2 * size)
    with pytest.raises(RuntimeError, match="6"):
        model.predict({"x": np.ones((1, 6))})


def image_model(given, returned, channels=3, scale=1.0):
    shape = (1, channels, 2, 4)
    inputs = [ct.ImageType("x", shape, color_layout=given)]
    source = convert(lambda x: mb.mul(x=x, y=scale, name="y"), shape, inputs=inputs)
    spec = source.get_spec()
    if returned:  # coremltools does this only for a model from PyTorch or TensorFlow
        image = spec.description.output[0].type.imageType
        image.height, image.width = shape[2:]
        image.colorSpace = image.ColorSpace.Value(returned.name)
    return milgate.MLModel(spec, weights_dir=source.weights_dir)


PIXELS = np.arange(24, dtype=np.uint8).reshape(2, 4, 3) * 10
RGB, BGR = ct.colorlayout.RGB, ct.colorlayout.BGR


@pytest.mark.parametrize(("layout", "order"), [(RGB, [0, 1, 2]), (BGR, [2, 1, 0])])
def test_a_colour_image_in_and_out(layout, order):
    data = {"x": Image.fromarray(PIXELS)}
    seen = image_model(layout, None).predict(data)["y"]
    np.testing.assert_array_equal(seen[0], PIXELS.transpose(2, 0, 1)[order])
    image = image_model(RGB, layout, scale=2.0).predict(data)["y"]
    assert (image.mode, image.size) == ("RGBA", (4, 2))
    doubled = np.minimum(2.0 * PIXELS[..., order], 255)
    np.testing.assert_array_equal(image, np.dstack([doubled, np.full((2, 4), 255)]))


@pytest.mark.parametrize(
    ("layout", "mode", "levels"),
    [
        (ct.colorlayout.GRAYSCALE, "L", PIXELS[..., 0]),
        (ct.colorlayout.GRAYSCALE_FLOAT16, "F", PIXELS[..., 0] * np.float32(-0.25)),
    ],
)
def test_a_grey_image_in_and_out(layout, mode, levels):
    image = image_model(layout, layout, 1, 0.5).predict({"x": Image.fromarray(levels)})["y"]
    assert image.mode == mode
    np.testing.assert_array_equal(image, levels / 2)


def test_an_image_must_be_one_of_the_right_mode_and_size():
    model = image_model(RGB, None)
    for data in {}, {"x": np.zeros((1, 3, 2, 4))}, {"x": Image.new("RGBA", (4, 2))}:
        with pytest.raises(TypeError, match="must be of type PIL.Image.Image with mode=='RGB'"):
            model.predict(data)
    with pytest.raises(RuntimeError, match=r"must be \[1, 3, 2, 4\]"):
        model.predict({"x": Image.new("RGB", (2, 4))})


@pytest.mark.parametrize("classes", [PETS, [7, -1, 0]])
def test_a_classifier_gives_a_label_and_probabilities(classes):
    source = pets(classes, size=4)
    model = milgate.MLModel(source)
    names = {output.name for output in source.get_spec().description.output}
    for best, color in enumerate(["#f00", "#0f0", "#00f"]):
        found = model.predict({"image": Image.new("RGB", (4, 4), color)})
        assert set(found) == set(model.ports().outputs) == names
        assert found["classLabel"] == classes[best]
        odds = np.roll([np.e, 1, 1], best) / (np.e + 2)
        expected = dict(zip(classes, odds, strict=True))
        assert found["classLabel_probs"] == pytest.approx(expected, abs=2e-3)
    assert model.ports().outputs["classLabel"].classes == tuple(classes)
    assert [port.shape for port in model.program.ports(stage=0).outputs.values()] == [(1, 3)]


def test_states_are_independent_and_can_be_read_and_written():
    model = milgate.MLModel(counter())
    first, second = model.make_state(), model.make_state()

    def add(x, state):
        found = model.predict({"x": [x]}, state=state)
        assert list(found) == ["y"]
        return found["y"].item()

    assert [add(1, first), add(10, second), add(1, first), add(10, second)] == [1, 10, 2, 20]
    branch, read = copy.copy(first), first.read_state(name="total")
    assert (read.dtype, read.tolist()) == (np.float32, [2])
    written = np.float16([5])
    first.write_state(name="total", value=written)
    read[:] = written[:] = 99
    assert [add(1, first), add(1, branch), add(1, model.make_state())] == [6, 3, 1]


def test_mistakes_with_states(model):
    stateful = milgate.MLModel(counter())
    state = stateful.make_state()
    state.write_state("total", [4])
    for error, reason, call in [
        (RuntimeError, "pass `state=`", lambda: stateful.predict({"x": [1]})),
        (RuntimeError, "must be", lambda: stateful.predict({"x": [1, 2]}, state)),
        (
            RuntimeError,
            "no state `total`",
            lambda: stateful.predict({"x": [1]}, model.make_state()),
        ),
        (RuntimeError, "no state `t`; this one has `total`", lambda: state.read_state("t")),
        (RuntimeError, r"\[1\], not \[2\]", lambda: state.write_state("total", [1, 2])),
        (KeyError, "'total'", lambda: stateful.predict({"x": [1], "total": [1]}, state)),
        (TypeError, "make_state", lambda: stateful.predict({"x": [1]}, {})),
        (ValueError, "one prediction", lambda: stateful.predict([{"x": [1]}], state)),
    ]:
        with pytest.raises(error, match=reason):
            call()
    assert state.read_state("total") == 4


def test_functions_are_chosen_by_name_and_share_a_state(tmp_path):
    descriptor = ct.utils.MultiFunctionDescriptor()
    for name, step in ("up", mb.add), ("down", mb.sub):
        counter(step).save(part := str(tmp_path / f"{name}.mlpackage"))
        descriptor.add_function(part, "main", name)
    descriptor.default_function_name = "up"
    ct.utils.save_multifunction(descriptor, path := str(tmp_path / "both.mlpackage"))
    models = (
        milgate.MLModel(path),
        milgate.MLModel(path, function_name="down"),
        milgate.MLModel(ct.models.MLModel(path, function_name="down", skip_model_load=True)),
    )
    state = models[0].make_state()
    assert [each.predict({"x": 2}, state)["y"].item() for each in models] == [2, 0, -2]
    with pytest.raises(ValueError, match="no function `left`; the program has"):
        milgate.MLModel(path, function_name="left")


def test_a_pipeline_passes_values_by_name():
    second = convert(lambda y, b: mb.add(x=y, y=b, name="h"), (1, 64), (1, 64))
    third = convert(
        lambda h: mb.linear(x=h, weight=np.eye(64)[:20].astype("f4"), name="z"), (1, 64)
    )
    model = milgate.MLModel(ct.utils.make_pipeline(dense(), second, third))
    expected = (X @ WEIGHT.T + X)[:, :20]
    for call in model.predict, model.run:
        ((name, z),) = call({"x": X, "b": X}).items()
        assert (name, z.tolist()) == ("z", expected.tolist())
    ports = model.ports()
    assert (set(ports.inputs), ports.outputs["z"].shape) == ({"x", "b"}, (1, 20))
    assert list(ports.outputs) == ["z"]
    assert set(model.program.ports(stage=1).inputs) == {"y", "b"}
    assert {"y", "h", "z"} <= {value.name for value in model.trace()}
    with pytest.raises(KeyError, match="'h'"):
        model.predict({"x": X, "b": X, "h": X})
    with pytest.raises(RuntimeError, match="in stage `model1`, input `b` is required"):
        model.predict({"x": X})


def test_a_pipeline_may_end_in_a_classifier():
    first = convert(lambda x: mb.mul(x=x, y=-1.0, name="h"), (1, 3))
    config = ct.ClassifierConfig(PETS)
    last = convert(lambda h: mb.softmax(x=h), (1, 3), classifier_config=config)
    found = milgate.MLModel(ct.utils.make_pipeline(first, last)).predict({"x": [[3, 1, 2]]})
    assert (found.pop("classLabel"), list(found.pop("classLabel_probs")), found) == (
        "dog",
        PETS,
        {},
    )


def test_a_pipeline_keeps_a_state_unless_a_later_stage_fails():
    last = convert(lambda y, b: mb.add(x=y, y=b, name="z"), half(1), half(1))
    model = milgate.MLModel(ct.utils.make_pipeline(counter(), last))
    state = model.make_state()
    assert [model.predict({"x": 1, "b": 10}, state)["z"].item() for _ in "12"] == [11, 12]
    with pytest.raises(RuntimeError, match="in stage `model1`"):
        model.predict({"x": 1, "b": [1, 2]}, state)
    assert state.read_state("total") == 2


def test_what_cannot_run_is_refused_when_it_is_loaded(tmp_path):
    stages = [layer("relu", "y", x="x"), Model_pb2.Model(nonMaximumSuppression={})]
    with pytest.raises(ValueError, match="stage `model1` of this pipeline is no ML Program"):
        milgate.MLModel(save(tmp_path, Model_pb2.Model(pipeline={"models": stages})))
    with pytest.raises(milgate.CheckError, match="input/unreadable"):
        milgate.MLModel(tmp_path / "absent.mlpackage")


def test_a_target_chooses_the_simulated_chip():
    source = convert(
        lambda x: mb.linear(x=x, weight=np.ones((64, 64), "f2"), name="y"), half(1, 64)
    )
    data = {"x": np.full((1, 64), 1000)}
    simulated = milgate.MLModel(source, target="m1", route="direct")
    assert simulated.device == "sim"
    assert milgate.MLModel(source).predict(data)["y"].max() == 64000
    assert simulated.predict(data)["y"].max() == np.inf


def test_coremltools_can_be_patched_and_restored():
    original = ct.models.MLModel.predict
    with milgate.patch_coremltools():
        model = counter()
        state = model.make_state()
        assert [model.predict({"x": [1]}, state=state)["y"].item() for _ in "12"] == [1, 2]
        alive = weakref.ref(model)
        del model
        gc.collect()
        assert alive() is None
    assert ct.models.MLModel.predict is original


def test_real_packages_have_the_ports_that_they_describe(shared_data):
    paths = sorted(shared_data.rglob("*.mlpackage"))
    assert paths
    for path in paths:
        (file,) = path.rglob("*.mlmodel")
        described = Model_pb2.Model.FromString(file.read_bytes()).description
        if described.input:
            ports = milgate.load(path).ports()
            assert set(ports.inputs) == {f.name for f in (*described.input, *described.state)}
            assert set(ports.outputs) == {f.name for f in described.output}, path
