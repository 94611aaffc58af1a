"""A package whose text has been revised: what did not change is kept, and the rest follows."""

import json
import random

import numpy as np
import pytest
from coremltools.proto import MIL_pb2 as mil
from coremltools.proto import Model_pb2
from model.packages import (
    WEIGHTS,
    blob,
    constants,
    files_of,
    load_errors,
    main_block,
    names,
    pack,
    revise,
    spec_of,
    try_revising,
    weight_file,
)
from model.protobuf_models import const, field, model, op, package, save, tensor, tensor_type

T = "tensor<fp16, [2]>"
PAIR = np.array([1, 2], np.float16)
FLOAT16 = 0x10010


def feature(name, shape=(2,), **fields):
    array = {"shape": shape, "dataType": FLOAT16}
    return {"name": name, "type": {"multiArrayType": array}, **fields}


def ports(inputs="x", outputs="y"):
    return {"input": [*map(feature, inputs)], "output": [*map(feature, outputs)]}


def stored(offset, path="weight.bin"):
    place = {"fileName": f"@model_path/weights/{path}", "offset": offset}
    return {"type": tensor_type(), "blobFileValue": place}


def weighted(folder, spec, count):
    original = package(folder, spec)
    weight_file(original / WEIGHTS / "weight.bin", *[PAIR * (n + 1) for n in range(count)])
    return original


def messages_in(message):
    yield message
    for descriptor, value in message.ListFields():
        if descriptor.message_type and descriptor.message_type.GetOptions().map_entry:
            children = [item for item in value.values() if not isinstance(item, str)]
        elif descriptor.message_type:
            children = [value] if hasattr(value, "ListFields") else value
        else:
            children = []
        for child in children:
            yield from messages_in(child)


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.mlpackage"


def test_unknown_fields_are_kept_at_every_level(milgate, tmp_path, output):
    ops = [
        const("unused", stored(64)),
        const("w", stored(192)),
        const("wide", tensor(mil.FLOAT16, (2,), floats=[1, 2]) | {"docString": "as floats"}),
        op("add", "a", x="x", y="w"),
        op("mul", "y", x="a", y="wide"),
    ]
    ops[3]["inputs"]["unbound"] = {}
    spec = model(ops, description=ports() | {"metadata": {"author": "me"}})
    for number, message in enumerate([*messages_in(spec)]):
        message.MergeFromString(field(19000, str(number).encode()))
    original = weighted(tmp_path, spec, 2)
    (original / "README").write_text("kept")
    revise(milgate, original, output, (r".* unused = .*\n", ""), ("x = a,", "x = x,"))
    block = main_block(spec)
    del block.operations[0]
    block.operations[0].attributes["val"].blobFileValue.offset = 64
    block.operations[3].inputs["x"].arguments[0].name = "x"
    assert spec_of(output) == spec
    assert (output / "README").read_text() == "kept"


def test_dead_blobs_go_and_shared_ones_stay_shared(milgate, tmp_path, output):
    ops = [
        const(name, stored(offset))
        for name, offset in zip("abcd", (320, 64, 192, 320), strict=True)
    ]
    ops += [const("e", stored(64, "other.bin")), op("relu", "y", x="x")]
    original = weighted(tmp_path, model(ops, description=ports()), 3)
    weight_file(original / WEIGHTS / "other.bin", PAIR)
    revise(milgate, original, output, (r".* [be] = .*\n", ""))
    weight_file(tmp_path / "wanted/weight.bin", PAIR * 2, PAIR * 3)
    assert files_of(output / WEIGHTS) == files_of(tmp_path / "wanted")
    assert {name: value[0] for name, value in constants(output).items()} == {"a": 3, "c": 2, "d": 3}


def test_a_block_for_another_opset_keeps_its_weights(milgate, tmp_path, output):
    spec = model([const("w", stored(64)), op("relu", "y", x="x")], description=ports())
    other = mil.Block(operations=[const("y", stored(192))], outputs=["y"])
    spec.mlProgram.functions["main"].block_specializations["CoreML7"].CopyFrom(other)
    original = weighted(tmp_path, spec, 2)
    revise(milgate, original, output, (r".* w = .*\n", ""))
    other.operations[0].attributes["val"].blobFileValue.offset = 64
    assert spec_of(output).mlProgram.functions["main"].block_specializations["CoreML7"] == other
    assert (output / WEIGHTS / "weight.bin").read_bytes()[128:] == (PAIR * 2).tobytes()
    done = try_revising(milgate, original, output, (r"\by\b", "z"))
    assert "blocks for other opsets" in done.stderr


def test_first_weights_are_listed_in_the_manifest(milgate, tmp_path, output):
    (tmp_path / "in").mkdir()
    original = pack(
        milgate, save(tmp_path / "in", model(description=ports())), tmp_path / "m.mlpackage"
    )
    manifest = json.loads((original / "Manifest.json").read_text())
    root = manifest["rootModelIdentifier"]
    manifest["itemInfoEntries"] = {root: manifest["itemInfoEntries"][root]}
    (original / "Manifest.json").write_text(json.dumps(manifest))
    weight_file(tmp_path / "new.bin", PAIR)
    added = f"add(x = x, y = {T}({blob('../../../new.bin')}))"
    revise(milgate, original, output, (r"relu\(x = x\)", added))
    assert constants(output)["weight_0"].tolist() == [1, 2]
    assert all("name" in each.attributes for each in main_block(spec_of(output)).operations)


def test_a_constant_of_a_constexpr_is_named_while_it_is_there(milgate, tmp_path, output):
    ops = [
        const("data", tensor(mil.INT8, (2,), bytes=b"\1\2")),
        const("scale", tensor(mil.FLOAT16, (1,), bytes=b"\0\x3c")),
        op("constexpr_blockwise_shift_scale", "y", data="data", scale="scale"),
    ]
    original = package(tmp_path, model(ops, description=ports()))
    revise(milgate, original, output, (r".* scale = const.*\n", ""))
    inputs = main_block(spec_of(output)).operations[-1].inputs
    assert inputs["data"].arguments[0].name == "data"
    assert inputs["scale"].arguments[0].value == mil.Value(**ops[1]["attributes"]["val"])


@pytest.mark.parametrize(("used", "inner"), [("v_1", "v"), ("v_0", "v_1")])
def test_a_name_keeps_its_number_only_to_stay_apart(milgate, tmp_path, output, used, inner):
    branches = [
        {"operations": [op("abs", "v", x="x"), op("exp", "r", x="v")], "outputs": ["r"]},
        {"operations": [op("sin", "s", x="v")], "outputs": ["s"]},
    ]
    ops = [
        const("p", tensor(mil.BOOL, (), bools=[True])),
        op("relu", "v", x="x"),
        op("cond", "y", pred="p") | {"blocks": branches},
    ]
    original = package(tmp_path, model(ops, description=ports()))
    revise(milgate, original, output, (r"exp\(x = v_1\)", f"exp(x = {used})"))
    _, outer, cond = main_block(spec_of(output)).operations
    first, second = cond.blocks[0].operations
    assert (names(outer.outputs), names(first.outputs)) == (["v"], [inner])
    assert names(second.inputs["x"].arguments) == ["v"]


SPLIT = (
    r"tensor<fp16, \[2\]> y = .*\n.*",
    "tensor<fp16, [1]> y_0, tensor<fp16, [1]> y_1 = "
    "split(x = x, axis = int32(0), num_splits = int32(2));} -> (y_0, y_1);",
)


def test_an_output_is_split(milgate, tmp_path, output):
    original = package(tmp_path, model(description=ports()))
    halves = [feature("y_0", (1,)), feature("y_1", (1,))]
    wanted = Model_pb2.ModelDescription(input=[feature("x")], output=halves)
    assert spec_of(revise(milgate, original, output, SPLIT)).description == wanted


def test_a_port_changes_its_type_and_keeps_its_words(milgate, tmp_path, output):
    wide = tensor_type(mil.FLOAT32)
    description = {"input": [feature("x", shortDescription="in")], "output": [feature("y")]}
    wanted = Model_pb2.ModelDescription(**description)
    spec = model([op("relu", "y", wide, x="x")], {"x": wide}, "CoreML5", description=description)
    spec.specificationVersion = 6
    for port in (*spec.description.input, *spec.description.output):
        port.type.multiArrayType.dataType = 0x10020
    written = spec_of(revise(milgate, package(tmp_path, spec), output, ("fp32", "fp16")))
    assert (written.description, written.specificationVersion) == (wanted, 7)


def test_a_state_becomes_an_input_and_an_output(milgate, tmp_path, output):
    state = {"name": "s", "type": {"stateType": {"arrayType": {"shape": [2], "dataType": FLOAT16}}}}
    inputs = {"x": tensor_type(), "s": {"stateType": {"wrappedType": tensor_type()}}}
    spec = model(
        [op("read_state", "y", input="s")], inputs, description=ports() | {"state": [state]}
    )
    edits = [
        (r"state<(.*?>)>", r"\1"),
        (r"read_state\(input = s\);", f"relu(x = s); {T} n = add(x = s, y = x);"),
        (r"\(y\)", "(y, n)"),
    ]
    revise(milgate, package(tmp_path, spec), output, *edits)
    assert spec_of(output).description == Model_pb2.ModelDescription(**ports("xs", "yn"))
    assert names(spec_of(output).mlProgram.functions["main"].inputs) == ["x", "s"]
    assert load_errors(milgate, output) == []


def stage(takes, gives, offset):
    ops = [const("w", stored(offset)), op("add", gives, x=takes, y="w")]
    return model(ops, {takes: tensor_type()}, description=ports(takes, gives))


@pytest.fixture(params=["pipeline", "pipelineRegressor"])
def pipeline(request, tmp_path):
    """`x` becomes `m` in a nested pipeline; a stage of another kind follows; then comes `y`."""
    inner = {"models": [stage("x", "m", 64)]}
    stages = [
        {"specificationVersion": 9, "description": ports("x", "m"), "pipeline": inner},
        {"specificationVersion": 1, "description": ports("m", "m"), "identity": {}},
        stage("m", "y", 192),
    ]
    content = {"models": stages, "names": ["a", "b", "c"]}
    kind = {request.param: content if request.param == "pipeline" else {"pipeline": content}}
    return weighted(
        tmp_path, Model_pb2.Model(specificationVersion=9, description=ports(), **kind), 2
    )


def test_a_pipeline_is_written_back_as_it_was(milgate, pipeline, output):
    assert spec_of(revise(milgate, pipeline, output)) == spec_of(pipeline)


def test_a_pipeline_follows_the_ports_of_its_stages(milgate, pipeline, output):
    edits = [
        (SPLIT[0], SPLIT[1].replace("x = x", "x = m")),
        (r"\]> x\)", f"]> x, {T} k)"),
        (r".*uint64\(64\).*\n", ""),
        ("y = w", "y = k"),
    ]
    description = spec_of(revise(milgate, pipeline, output, *edits)).description
    assert (names(description.input), names(description.output)) == (["x", "k"], ["y_0", "y_1"])
    assert load_errors(milgate, output) == []
    assert (output / WEIGHTS / "weight.bin").read_bytes()[128:] == (PAIR * 2).tobytes()


def test_stages_that_no_longer_fit_are_refused(milgate, pipeline, output):
    done = try_revising(milgate, pipeline, output, (r"m( = add.*\n.*)\(m\)", r"n\1(n)"))
    assert "would not agree on `m`" in done.stderr
    assert not output.exists()


@pytest.mark.parametrize("seed", range(8))
def test_any_constants_may_go_and_the_rest_keep_their_values(optimised, tmp_path, output, seed):
    chance = random.Random(seed)
    records = {f"c{n}": chance.randrange(6) for n in range(12)}
    ops = [const(name, stored(64 + 128 * record)) for name, record in records.items()]
    spec = model([*ops, op("relu", "y", x="x")], description=ports())
    gone = chance.sample(sorted(records), chance.randrange(1, 12))
    revise(optimised, weighted(tmp_path, spec, 6), output, (rf".* ({'|'.join(gone)}) = .*\n", ""))
    kept = {name: record + 1 for name, record in records.items() if name not in gone}
    assert {name: value[0] for name, value in constants(output).items()} == kept
