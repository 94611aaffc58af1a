"""Writing packages with milgate, and reading them back with coremltools."""

import re
import struct
import subprocess

import coremltools as ct
from coremltools.converters.mil.frontend.milproto import load as milproto
from coremltools.proto import Model_pb2

MODEL = "Data/com.apple.CoreML/model.mlmodel"
WEIGHTS = "Data/com.apple.CoreML/weights"


def spec_of(package):
    return Model_pb2.Model.FromString((package / MODEL).read_bytes())


def files_of(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def main_block(spec):
    function = spec.mlProgram.functions["main"]
    return function.block_specializations[function.opset]


def names(items):
    return [item.name for item in items]


def rebuilt(package):
    """The programs that coremltools makes of a package, one for each stage."""
    model = ct.models.MLModel(str(package), skip_model_load=True)
    spec = model.get_spec()
    stages = spec.pipeline.models or [spec]
    return [milproto.load(s, s.specificationVersion, model.weights_dir) for s in stages]


def constants(package):
    """The values of the first program's constants, by name."""
    operations = rebuilt(package)[0].functions["main"].operations
    return {op.outputs[0].name: op.outputs[0].val for op in operations if op.op_type == "const"}


def pack(milgate, source, output, *flags):
    done = milgate("pack", source, "--output", output, *flags)
    assert done.returncode == 0, done.stderr
    return output


def stage_texts(milgate, path):
    return re.split(r"^// stage .*\n", milgate("show", path).stdout, flags=re.MULTILINE)


def try_revising(milgate, original, output, *edits):
    """Each edit is a pattern and its replacement, and must match the text of some stage."""
    texts = [text for text in stage_texts(milgate, original) if text]
    for pattern, replacement in edits:
        assert any(re.search(pattern, text) for text in texts), (pattern, texts)
        texts = [re.sub(pattern, replacement, text) for text in texts]
    paths = [output.with_suffix(f".{i}.mil") for i in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    command = [milgate.build / "tests/model/revise_package", original, output, *paths]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def revise(milgate, original, output, *edits):
    done = try_revising(milgate, original, output, *edits)
    assert done.returncode == 0, done.stderr
    return output


def load_errors(milgate, package):
    """What milgate itself holds against a package's program, weights and description."""
    found = [d for file in milgate.check(package) for d in file["diagnostics"]]
    return [d["message"] for d in found if re.match("mil|weights|coreml|input|syntax", d["rule"])]


def blob(path="weights/weight.bin", offset=64):
    return f'BLOBFILE(path = string("@model_path/{path}"), offset = uint64({offset}))'


def weight_file(path, *arrays):
    """Arrays of up to 64 bytes get the offsets 64, 192, 320 and so on."""
    content = struct.pack("<II56x", len(arrays), 2)
    for array in arrays:
        content += bytes(-len(content) % 64)
        code = {"float16": 1, "int32": 14}[array.dtype.name]
        content += struct.pack("<IIQQ40x", 0xDEADBEEF, code, array.nbytes, len(content) + 64)
        content += array.tobytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
