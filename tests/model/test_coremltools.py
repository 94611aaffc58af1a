"""Packages as coremltools saves them."""

import hashlib
import json
import re
import shutil

import coremltools as ct
import numpy as np
import pytest
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import get_new_symbol, types
from model.packages import MODEL, WEIGHTS, files_of, load_errors, pack, rebuilt, revise, spec_of
from model.protobuf_models import findings, shown


def convert(path, body, specs, target=ct.target.iOS18, **options):
    program = mb.program(input_specs=specs, opset_version=target)(body)
    options.setdefault("pass_pipeline", ct.PassPipeline.EMPTY)
    model = ct.convert(program, minimum_deployment_target=target, skip_model_load=True, **options)
    model.save(str(path))
    return model


def flexible(*shape):
    return mb.TensorSpec(tuple(size or get_new_symbol() for size in shape))


def relu(x):
    return mb.relu(x=x, name="y")


def scaled(x):
    return mb.mul(x=x, y=np.arange(16, dtype=np.float32), name="y")


def stateful(x, cache):
    total = mb.add(x=mb.read_state(input=cache), y=x)
    return mb.identity(x=mb.coreml_update_state(state=cache, value=total), name="y")


def looping(x):
    _, doubled = mb.while_loop(
        _cond=lambda i, v: mb.less(x=i, y=3),
        _body=lambda i, v: (mb.add(x=i, y=1), mb.mul(x=v, y=2.0)),
        loop_vars=(0, x),
    )
    positive = mb.greater(x=mb.reduce_sum(x=doubled, axes=[0]), y=0.0)
    return mb.cond(pred=positive, _true_fn=lambda: mb.relu(x=x), _false_fn=lambda: mb.abs(x=x))


def quantized(x):
    data = np.arange(-7, 8, dtype=np.int8).astype(types.nptype_from_builtin(types.int4))
    weight = mb.constexpr_blockwise_shift_scale(data=data, scale=np.ones(1, np.float32))
    return mb.add(x=x, y=weight)


def resampled(x, grid):
    modes = dict(sampling_mode="nearest", padding_mode="border", coordinates_mode="unnormalized")
    return mb.resample(x=x, coordinates=grid, padding_value=0.0, align_corners=True, **modes)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")

    def path(name):
        return folder / f"{name}.mlpackage"

    def shaped(name, shape):
        return ct.TensorType(name=name, shape=shape)

    vector = [mb.TensorSpec((16,))]
    ranged = [shaped("x", (1, ct.RangeDim(2, 64, default=8)))]
    convert(path("range"), relu, [flexible(1, None)], ct.target.iOS16, inputs=ranged)
    choices = [shaped(n, ct.EnumeratedShapes([(1, 4), (1, 8)], default=(1, 8))) for n in "ba"]
    specs = [flexible(1, None), flexible(1, None)]
    convert(path("choices"), lambda b, a: mb.add(x=a, y=b), specs, inputs=choices)
    beside = [choices[0], shaped("a", (1, 1))]
    specs = [flexible(1, None), mb.TensorSpec((1, 1))]
    convert(path("beside"), lambda b, a: mb.add(x=a, y=b), specs, ct.target.iOS17, inputs=beside)
    planes = [mb.TensorSpec((1, 1, 4, 4)), mb.TensorSpec((1, 2, 2, 2))]
    convert(path("resample"), resampled, planes, ct.target.iOS16)
    for name, shape in {
        "image_range": (1, 3, ct.RangeDim(8, 32), ct.RangeDim(16, 64)),
        "image_choices": ct.EnumeratedShapes([(1, 3, 8, 16), (1, 3, 32, 64)]),
    }.items():
        image = [ct.ImageType(name="x", shape=shape)]
        convert(path(name), relu, [flexible(1, 3, None, None)], inputs=image)
    halves = [mb.TensorSpec((4,), types.fp16), mb.StateTensorSpec((4,), types.fp16)]
    convert(path("state"), stateful, halves)
    convert(path("loop"), looping, [mb.TensorSpec((4,))])
    convert(path("int4"), quantized, [mb.TensorSpec((15,))])
    labels = ct.ClassifierConfig([f"class {n}" for n in range(16)])
    convert(path("classifier"), relu, vector, classifier_config=labels)

    first = convert(path("weights"), scaled, vector)
    second = convert(path("second"), lambda y: mb.add(x=y, y=np.ones(16, np.float32)), vector)
    ct.utils.make_pipeline(first, second).save(str(path("pipeline")))

    convert(path("range18"), relu, [flexible(1, None)], inputs=ranged)
    functions = ct.utils.MultiFunctionDescriptor()
    functions.add_function(str(path("weights")), "main", "fixed")
    functions.add_function(str(path("range18")), "main", "ranged")
    functions.default_function_name = "fixed"
    ct.utils.save_multifunction(functions, str(path("functions")))
    return folder


def key(signature):
    return hashlib.sha256(signature.encode()).hexdigest()[:8]


EXPECTED = {
    "range": ["program(1.0)", '{{"x", [1, 8]}}), ("RangeDims", {{"x", [[1, 1], [2, 64]]}})'],
    "choices": [
        '("DefaultShapes", {{"a", [1, 8]}, {"b", [1, 8]}})',
        '{"' + key("a_1_1_1_1_4_b_1_1_1_1_4_") + '", {{"a", [1, 4]}, {"b", [1, 4]}}}',
        '{"' + key("a_1_1_1_1_8_b_1_1_1_1_8_") + '", {{"a", [1, 8]}, {"b", [1, 8]}}}',
    ],
    "beside": [
        '("DefaultShapes", {{"b", [1, 8]}})',
        '{"a_1_1_1_1_1_b_1_1_1_1_4_", {{"a", [1, 1]}, {"b", [1, 4]}}}',
    ],
    "resample": [
        'coordinates_format = tensor<string, []>("xy"), coordinates_mode = ',
        'coordinates_type = tensor<string, []>("absolute"), padding_mode = ',
    ],
    "image_range": ['("RangeDims", {{"x", [[1, 1], [3, 3], [8, 32], [16, 64]]}})'],
    "image_choices": ['{"' + key("x_1_1_3_32_64_") + '", {{"x", [1, 3, 32, 64]}}}'],
    "state": ["program(1.3)", "(state<tensor<fp16, [4]>> cache, ", " write_state(data = "],
    "loop": [
        " = while_loop(",
        " = cond(",
        "\n                (int32 ",
        "> x_x0_0) {",
        "mul(x = x_x0_1, ",
    ],
    "int4": ["(data = tensor<int4, [15]>(BLOBFILE("],
    "classifier": ['[name = string("y")];\n        } -> (y);'],
    "functions": [
        "func fixed<ios18>(tensor<fp32, [16]> x) {",
        "func ranged<ios18>(tensor<fp32, [1, ?]> x) [FlexibleShapeInformation",
    ],
}


def test_saved_packages(milgate, packages):
    assert findings(milgate, packages) == []
    for name, parts in EXPECTED.items():
        text = shown(milgate, packages / f"{name}.mlpackage")
        assert [part for part in parts if part not in text] == [], text

    pipeline = packages / "pipeline.mlpackage"
    assert [file["stage"] for file in milgate.check(pipeline)] == ["model0", "model1"]
    listed = json.loads(milgate("weights", "list", "--format", "json", pipeline).stdout)
    assert len({tensor["file"] for tensor in listed["tensors"]}) == 2


WRITTEN = [
    *("range", "choices", "beside", "resample", "image_range", "image_choices", "state", "loop"),
    *("int4", "classifier", "weights", "pipeline", "functions"),
]


@pytest.mark.parametrize("name", WRITTEN)
def test_it_is_written_back_as_it_was(milgate, packages, tmp_path, name):
    package = packages / f"{name}.mlpackage"
    assert files_of(pack(milgate, package, tmp_path / "copy.mlpackage")) == files_of(package)
    encoded = revise(milgate, package, tmp_path / "encoded.mlpackage")
    assert spec_of(encoded) == spec_of(package)
    assert files_of(encoded) | {MODEL: b""} == files_of(package) | {MODEL: b""}


@pytest.mark.parametrize("name", [name for name in WRITTEN if name != "pipeline"])
def test_its_text_packs_to_the_same_text(milgate, packages, tmp_path, name):
    text = shown(milgate, packages / f"{name}.mlpackage")
    (tmp_path / "model.mil").write_text(text)
    shutil.copytree(packages / f"{name}.mlpackage" / WEIGHTS, tmp_path / "weights")
    output = pack(milgate, tmp_path / "model.mil", tmp_path / "m.mlpackage")
    assert shown(milgate, output) == text
    assert load_errors(milgate, output) == []
    assert rebuilt(output)


def test_a_classifier_keeps_its_labels_when_its_ops_change(milgate, packages, tmp_path):
    original = packages / "classifier.mlpackage"
    output = revise(milgate, original, tmp_path / "m.mlpackage", (r"= relu\(", "= sigmoid("))
    assert spec_of(output).description == spec_of(original).description
    ops = [op.op_type for op in rebuilt(output)[0].functions["main"].operations]
    assert ops[-1] == "classify"
    assert "sigmoid" in ops
    assert "relu" not in ops


def test_an_image_stays_one_when_its_ranges_become_a_list(milgate, packages, tmp_path):
    listed = re.search(r"\[Flexible.*\]", shown(milgate, packages / "image_choices.mlpackage"))
    edit = (r"\[Flexible.*\]", listed.group())
    output = revise(milgate, packages / "image_range.mlpackage", tmp_path / "m.mlpackage", edit)
    wanted = spec_of(packages / "image_choices.mlpackage").description.input
    assert spec_of(output).description.input == wanted
    assert rebuilt(output)


def test_one_function_changes_and_the_other_does_not(milgate, packages, tmp_path):
    original = packages / "functions.mlpackage"
    output = revise(milgate, original, tmp_path / "m.mlpackage", (r"\[2, 64\]", "[2, 32]"))
    wanted = spec_of(original)
    (ranged,) = [f for f in wanted.description.functions if f.name == "ranged"]
    ranged.input[0].type.multiArrayType.shapeRange.sizeRanges[1].upperBound = 32
    assert spec_of(output) == wanted
