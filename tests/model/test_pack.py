"""`milgate pack`: text and bundles become packages, whole or not at all."""

import json
import os
import resource
import signal
import struct
import subprocess
import time

import numpy as np
import pytest
from coremltools.proto import FeatureTypes_pb2
from model.packages import (
    WEIGHTS,
    blob,
    constants,
    files_of,
    load_errors,
    main_block,
    names,
    pack,
    rebuilt,
    spec_of,
    weight_file,
)

ARRAY = FeatureTypes_pb2.ArrayFeatureType
T = "tensor<fp16, [4]>"
RELU = f"{T} y = relu(x = x);"
NUMBERS = np.arange(4, dtype=np.float16)


def function(body=RELU, inputs=f"{T} x", outputs="y", name="main", opset="ios18", attributes=""):
    return f"func {name}<{opset}>({inputs}) {attributes} {{\n{body}\n}} -> ({outputs});\n"


def source(folder, *functions, version="1.3"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.mil").write_text(f"program({version})\n{{\n{''.join(functions)}}}\n")
    return folder / "model.mil"


def adding(path="weights/weight.bin", offset=64):
    return function(f"{T} y = add(x = x, y = {T}({blob(path, offset)}));")


def bundle(folder, metadata, *functions):
    source(folder / "m.mlmodelc", *functions)
    (folder / "m.mlmodelc/metadata.json").write_text(json.dumps([metadata]))
    return folder / "m.mlmodelc"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.mlpackage"


@pytest.mark.parametrize(
    ("dtype", "values", "storage"),
    [
        ("bool", [True, False, True], "bools"),
        ("fp16", [0.5, -65504.0, 2.0**-24], "bytes"),
        ("fp32", [0.5, float("-inf"), 2.0**-149], "floats"),
        ("int8", [-128, 0, 127], "bytes"),
        ("uint8", [0, 1, 255], "bytes"),
        ("int16", [-32768, 0, 32767], "ints"),
        ("uint16", [0, 1, 65535], "ints"),
        ("int32", [-(2**31), 0, 2**31 - 1], "ints"),
        ("uint32", [0, 1, 2**31 - 1], "bytes"),
        ("int4", [-8, 7, -1], "bytes"),
        ("uint1", [1, 0, 1], "bytes"),
        ("uint3", [7, 0, 5], "bytes"),
        ("uint6", [63, 1, 33], "bytes"),
        ("int32", [], "ints"),
    ],
)
def test_a_constant_is_stored_as_coremltools_stores_it(
    milgate, tmp_path, output, dtype, values, storage
):
    kind = f"tensor<{dtype}, [{len(values)}]>"
    text = f"{kind} c = const()[val = {kind}({str(values).lower()})]; {RELU}"
    pack(milgate, source(tmp_path, function(text)), output)
    stored = main_block(spec_of(output)).operations[0].attributes["val"].immediateValue.tensor
    assert stored.WhichOneof("value") == storage
    assert constants(output)["c"].tolist() == values


@pytest.mark.parametrize(
    "value",
    [
        "tensor<uint64, [2]>([18446744073709551615, 0])",
        "int64(-9223372036854775808)",
        "tensor<fp64, [2]>([0x1.0000000000001p+0, -0x0p+0])",
        "tensor<bf16, [2]>([0x1.02p+0, nan])",
        r'tensor<string, [2]>(["a\"b\\c\x0a", ""])',
        'dict<string, list<int32, 2>>({{"a", [1, 2]}, {"b", [3, 4]}})',
        'tuple<string, tensor<fp16, [1, 2]>>(("a", [[0x1p+0, 0x1p+1]]))',
    ],
)
def test_other_values_read_back_the_same(milgate, tmp_path, output, value):
    pack(milgate, source(tmp_path, function(f"{T} y = relu(x = x)[note = {value}];")), output)
    assert f"[note = {value}]" in milgate("show", output).stdout


def test_weights_from_anywhere_come_to_where_coremltools_reads_them(milgate, tmp_path, output):
    weight_file(tmp_path / "a.bin", NUMBERS + 10, NUMBERS)
    weight_file(tmp_path / "weights/own.bin", NUMBERS + 1)
    weight_file(tmp_path / "weights/deep/own.bin", NUMBERS + 2)
    places = [("a.bin", 192), ("weights/own.bin", 64), ("weights/deep/own.bin", 64), ("a.bin", 192)]
    operands = ", ".join(f"{T}({blob(*place)})" for place in places)
    options = "axis = int32(0), interleave = bool(false)"
    body = f"tensor<fp16, [20]> y = concat({options}, values = ({operands}, x));"
    pack(milgate, source(tmp_path, function(body)), output)
    assert load_errors(milgate, output) == []
    found = [constants(output)[f"weight_{i}"] - NUMBERS for i in range(4)]
    assert np.array(found).tolist() == [[n] * 4 for n in (0, 1, 2, 0)]
    files = files_of(output / WEIGHTS)
    assert files.keys() == {"own.bin", "weight.bin"}
    assert files["weight.bin"][0] == 2


def test_integers_leave_the_weight_file_before_ios18(milgate, tmp_path, output):
    weight_file(tmp_path / "weights/weight.bin", np.array([-1, 2], np.int32))
    kind = "tensor<int32, [2]>"
    body = f"{kind} c = const()[val = {kind}({blob()})]; {RELU}"
    pack(milgate, source(tmp_path, function(body, opset="ios16")), output)
    assert constants(output)["c"].tolist() == [-1, 2]
    assert files_of(output / WEIGHTS) == {}


@pytest.mark.parametrize(
    ("version", "opset", "dtype", "specification"),
    [
        ("1.0", "ios15", "fp32", 6),
        ("1.0", "ios15", "fp16", 7),
        ("1.0", "ios17", "fp16", 8),
        ("1.3", "ios17", "fp16", 9),
        ("1.3", "ios18", "int8", 10),
    ],
)
def test_the_specification_is_the_oldest_that_fits(
    milgate, tmp_path, output, version, opset, dtype, specification
):
    kind = f"tensor<{dtype}, [4]>"
    body = f"{kind} y = reshape(x = x, shape = tensor<int32, [1]>([4]));"
    pack(
        milgate, source(tmp_path, function(body, f"{kind} x", opset=opset), version=version), output
    )
    assert spec_of(output).specificationVersion == specification
    assert load_errors(milgate, output) == []


def test_functions_states_and_defaults_are_described(milgate, tmp_path, output):
    step = function(f"{T} y = read_state(input = s);", f"{T} x, state<{T}> s", name="step")
    defaults = '[CoreML_InputDefaultValues = dict<string, fp32>({{"n", 3}, {"z", 0.5}})]'
    start = function(
        inputs=f"tensor<int32, [1]> n, {T} x, {T} z", name="start", attributes=defaults
    )
    pack(milgate, source(tmp_path, step, start), output)
    description = spec_of(output).description
    assert description.defaultFunctionName == "step"
    step, start = description.functions
    assert (names(step.input), names(step.state), names(step.output)) == (["x"], ["s"], ["y"])
    assert step.state[0].type.stateType.arrayType == ARRAY(shape=[4], dataType=ARRAY.FLOAT16)
    n, x, z = (port.type for port in start.input)
    assert (n.isOptional, x.isOptional, z.isOptional) == (True, False, True)
    assert (n.multiArrayType.intDefaultValue, z.multiArrayType.floatDefaultValue) == (3, 0.5)
    assert load_errors(milgate, output) == []
    assert rebuilt(output)[0].functions.keys() == {"step", "start"}


@pytest.mark.parametrize("classes", [["cat", 'a "dog"'], [7, 3]])
def test_a_bundle_gives_its_image_and_its_classes(milgate, tmp_path, output, classes):
    metadata = {
        "inputSchema": [{"name": "x", "type": "Image", "colorspace": "BGR"}],
        "outputSchema": [
            {"name": "label", "type": "String" if "cat" in classes else "Int64"},
            {"name": "odds", "type": "Dictionary", "shortDescription": "by class"},
        ],
        "classLabels": classes,
    }
    body = (
        "tensor<fp32, [2]> y = reduce_mean("
        "x = x, axes = tensor<int32, [3]>([0, 1, 3]), keep_dims = bool(false));"
    )
    original = bundle(tmp_path, metadata, function(body, "tensor<fp32, [1, 3, 2, 8]> x"))
    description = spec_of(pack(milgate, original, output)).description
    image = description.input[0].type.imageType
    assert (image.height, image.width, image.colorSpace) == (2, 8, image.BGR)
    assert names(description.output) == ["label", "odds"]
    assert description.output[1].shortDescription == "by class"
    assert description.predictedFeatureName == "label"
    assert description.predictedProbabilitiesName == "odds"
    classify = rebuilt(output)[0].functions["main"].operations[-1]
    assert list(classify.classes.val) == classes
    assert (
        milgate("show", output).stdout.split("func")[1]
        == milgate("show", original).stdout.split("func")[1]
    )
    assert load_errors(milgate, output) == []


def test_the_stages_of_a_bundle_become_a_pipeline(milgate, tmp_path, output):
    original = tmp_path / "m.mlmodelc"
    for stage, (takes, gives) in enumerate(["xy", "yz"]):
        body = f"{T} w = const()[val = {T}({blob()})]; {T} {gives} = add(x = {takes}, y = w);"
        source(original / f"model{stage}", function(body, f"{T} {takes}", gives))
        weight_file(original / f"model{stage}/weights/weight.bin", NUMBERS + stage)
    description = spec_of(pack(milgate, original, output)).description
    assert (names(description.input), names(description.output)) == (["x"], ["z"])
    weights = [p.functions["main"].operations[0].outputs[0].val for p in rebuilt(output)]
    assert np.array_equal(weights, [NUMBERS, NUMBERS + 1])
    assert load_errors(milgate, output) == []


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [
        (function(f"{T} y = relu(x = z);"), 1, "`z`"),
        (function(f"{T} y = relu(x = x"), 1, "syntax/"),
        (adding(), 1, "weights/missing"),
        (function(inputs=f"{T} x, fp16 n"), 2, "input `n` of `main` is a scalar"),
        (function(inputs=f"{T} x, tensor<fp16, [?]> n"), 2, "has an unknown size"),
        (function(inputs=f"{T} x, list<{T}, 2> n"), 2, "is a `list`"),
        (function(inputs=f"{T} x, state<tensor<fp32, [4]>> n"), 2, "as a state must be"),
        (function("tensor<bool, [4]> y = less(x = x, y = x);"), 2, "output `y` of `main` is bool"),
        (function(outputs="y, y"), 2, "returned twice"),
        (function(f"{T} y = relu<ios15>(x = x);"), 2, "one opset for a function"),
        (function(RELU[:-1] + r'[name = string("\xff")];'), 2, "UTF-8"),
    ],
)
def test_a_refusal_gives_the_cause_and_leaves_nothing(
    milgate, tmp_path, output, text, status, cause
):
    done = milgate("pack", source(tmp_path, text), "--output", output)
    assert (done.returncode, done.stdout) == (status, "")
    assert cause in done.stderr
    assert os.listdir(tmp_path) == ["model.mil"]


def test_a_name_that_the_newer_text_reserves_is_refused(milgate, tmp_path, output):
    text = source(tmp_path, function(inputs=f"{T} state, {T} x"), version="1.0")
    done = milgate("pack", text, "--output", output)
    assert done.returncode == 2
    assert "`state` is a reserved word" in done.stderr


@pytest.mark.parametrize("path", ["weights/weight.bin", "weight.bin"])
def test_no_weights_packs_without_them(milgate, tmp_path, output, path):
    pack(milgate, source(tmp_path, adding(path)), output, "--no-weights")
    assert blob() in milgate("show", output).stdout
    done = milgate("pack", output, "--output", tmp_path / "copy.mlpackage")
    assert done.returncode == 0
    assert "lacks a weight file" in done.stderr


def test_no_input_is_written_over(milgate, tmp_path, output):
    weight_file(tmp_path / "weights/weight.bin", NUMBERS)
    pack(milgate, source(tmp_path, adding()), output)
    (tmp_path / "link.mlpackage").symlink_to(output)
    borrowing = source(tmp_path / "other", adding(f"../out.mlpackage/{WEIGHTS}/weight.bin"))
    (tmp_path / "notes.mlpackage").mkdir()
    (tmp_path / "notes.mlpackage/notes.txt").write_text("mine")
    (tmp_path / "file.mlpackage").write_text("mine")
    before = files_of(tmp_path)
    for original, place, cause in [
        (output, output, "it is the input"),
        (output, tmp_path / "link.mlpackage", "it is the input"),
        (output, output / "Data/inner.mlpackage", "it lies in the input"),
        (next(output.rglob("*.mlmodel")), output, "which is an input"),
        (borrowing, output, "which is an input"),
        (output, tmp_path / "notes.mlpackage", "other than a package"),
        (output, tmp_path / "file.mlpackage", "other than a package"),
        (output, tmp_path / "absent/m.mlpackage", "no such file"),
        (output, tmp_path / "m.mil", "`.mlpackage`"),
    ]:
        done = milgate("pack", original, "--output", place)
        assert done.returncode == 2
        assert cause in done.stderr
        assert files_of(tmp_path) == before


def test_an_older_package_is_replaced_whole(milgate, tmp_path, output):
    text = source(tmp_path, function())
    fresh = files_of(pack(milgate, text, output))
    (output / "stale").write_text("")
    (output / "link").symlink_to(tmp_path)
    output.chmod(0o750)
    pack(milgate, text, f"{output}/")
    assert files_of(output) == fresh
    assert output.stat().st_mode & 0o777 == 0o750
    assert sorted(os.listdir(tmp_path)) == ["model.mil", "out.mlpackage"]


def test_links_become_files(milgate, tmp_path, output):
    weight_file(tmp_path / "weights/weight.bin", NUMBERS)
    real = pack(milgate, source(tmp_path, adding()), tmp_path / "real.mlpackage")
    cached = tmp_path / "cached.mlpackage"
    for name in files_of(real):
        (cached / name).parent.mkdir(parents=True, exist_ok=True)
        (cached / name).symlink_to(real / name)
    assert files_of(pack(milgate, cached, output)) == files_of(real)
    assert not any(path.is_symlink() for path in output.rglob("*"))
    (cached / "loop").symlink_to(cached)
    assert milgate("pack", cached, "--output", output).returncode == 2
    assert files_of(output) == files_of(real)


def large_model(folder, size):
    """Its weights are a hole in a file, and must move."""
    kind = f"tensor<fp16, [{size // 2}]>"
    with (folder / "large.bin").open("wb") as file:
        file.write(struct.pack("<II56xIIQQ", 1, 2, 0xDEADBEEF, 1, size, 128))
        file.truncate(128 + size)
    return source(
        folder, function(f"{kind} w = const()[val = {kind}({blob('large.bin')})]; {RELU}")
    )


def test_weights_are_streamed(optimised, tmp_path, output):
    size = 128 << 20

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (size // 4, size // 4))

    command = [optimised.path, "pack", large_model(tmp_path, size), "--output", output]
    subprocess.run(command, preexec_fn=limit if os.uname().sysname == "Linux" else None, check=True)
    written = output / WEIGHTS / "weight.bin"
    assert written.stat().st_size == 128 + size
    written.unlink()


def test_ctrl_c_leaves_the_older_package(optimised, tmp_path, output):
    before = files_of(pack(optimised, source(tmp_path, function()), output))
    command = [optimised.path, "pack", large_model(tmp_path, 2 << 30), "--output", output]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not any(tmp_path.glob(".milgate-*")):
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT
    assert files_of(output) == before
    assert sorted(os.listdir(tmp_path)) == ["large.bin", "model.mil", "out.mlpackage"]


def test_a_full_disk_leaves_the_older_package(optimised, tmp_path, output):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16))

    before = files_of(pack(optimised, source(tmp_path, function()), output))
    command = [optimised.path, "pack", large_model(tmp_path, 1 << 20), "--output", output]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "cannot write" in done.stderr
    assert files_of(output) == before
    assert sorted(os.listdir(tmp_path)) == ["large.bin", "model.mil", "out.mlpackage"]


def test_a_package_nested_in_its_own_name_is_copied_flat(milgate, tmp_path, output):
    weight_file(tmp_path / "weights/weight.bin", NUMBERS)
    wrapper = tmp_path / "m.mlpackage"
    wrapper.mkdir()
    inner = pack(milgate, source(tmp_path, adding()), wrapper / wrapper.name)
    assert files_of(pack(milgate, wrapper, output)) == files_of(inner)


def test_a_nested_pipeline_keeps_its_metadata(milgate, tmp_path, output):
    inner = tmp_path / "p.mlmodelc/p.mlmodelc"
    source(inner / "model0", function())
    source(inner / "model1", function(f"{T} z = relu(x = y);", f"{T} y", "z"))
    (inner / "metadata.json").write_text(json.dumps([{"author": "Ada"}]))
    assert spec_of(pack(milgate, inner.parent, output)).description.metadata.author == "Ada"
