"""Small models in protobuf, written field by field, for what coremltools would never save."""

import json

from coremltools.proto import MIL_pb2 as mil
from coremltools.proto import Model_pb2


def dimension(size):
    return {"unknown": {}} if size is None else {"constant": {"size": size}}


def tensor_type(dtype=mil.FLOAT16, shape=(2,)):
    dimensions = [dimension(size) for size in shape]
    return {"tensorType": {"dataType": dtype, "rank": len(shape), "dimensions": dimensions}}


def tensor(dtype, shape, **storage):
    elements = {name: {"values": values} for name, values in storage.items()}
    return {"type": tensor_type(dtype, shape), "immediateValue": {"tensor": elements}}


def string(text):
    return tensor(mil.STRING, (), strings=[text])


def const(name, value):
    outputs = [{"name": name, "type": value["type"]}]
    return {"type": "const", "outputs": outputs, "attributes": {"val": value}}


def op(kind, result, result_type=None, **arguments):
    return {
        "type": kind,
        "inputs": {key: {"arguments": [{"name": name}]} for key, name in arguments.items()},
        "outputs": [{"name": result, "type": result_type or tensor_type()}],
    }


def model(ops=None, inputs=None, opset="CoreML8", function="main", **fields):
    """One function, which returns the result of its last op."""
    ops = ops or [op("relu", "y", x="x")]
    block = {"operations": ops, "outputs": [ops[-1]["outputs"][0]["name"]]}
    inputs = inputs or {"x": tensor_type()}
    body = {
        "inputs": [{"name": name, "type": kind} for name, kind in inputs.items()],
        "opset": opset,
        "block_specializations": {opset: block},
    }
    program = {"version": 1, "functions": {function: body}}
    return Model_pb2.Model(specificationVersion=9, mlProgram=program, **fields)


def save(folder, spec, name="model.mlmodel"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(spec if isinstance(spec, bytes) else spec.SerializeToString())
    return path


def manifest(path="com.apple.CoreML/model.mlmodel"):
    items = {"A": ("weights", "com.apple.CoreML/weights"), "B": ("model.mlmodel", path)}
    entries = {
        key: {"author": "com.apple.CoreML", "description": "", "name": name, "path": place}
        for key, (name, place) in items.items()
    }
    content = {"fileFormatVersion": "1.0.0", "itemInfoEntries": entries, "rootModelIdentifier": "B"}
    return json.dumps(content, indent=2)


def package(folder, spec, name="m.mlpackage"):
    save(folder / name, spec, "Data/com.apple.CoreML/model.mlmodel")
    (folder / name / "Manifest.json").write_text(manifest())
    return folder / name


def field(number, content):
    """One length-delimited field, for nesting deeper than protobuf's own library will go."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)

    return varint(number << 3 | 2) + varint(len(content)) + content


def shown(milgate, path):
    """The text of a model, which the printer must give back unchanged."""
    done = milgate("show", path)
    assert done.returncode == 0, done.stderr
    assert milgate("show", "-", stdin=done.stdout).stdout == done.stdout
    return done.stdout


def findings(milgate, path):
    return [d for file in milgate.check("--route", "none", path) for d in file["diagnostics"]]


def only_finding(milgate, path):
    (finding,) = findings(milgate, path)
    return finding
