"""Programs that Apple wrote or compiled must evaluate, to the shapes that they declare."""

import math
import struct

import milgate
import numpy as np
import pytest
from milgate.runtime import Model
from milgate.tree import Blob, Constant

CODES = {"fp16": 1, "fp32": 2, "uint8": 3, "int8": 4, "int16": 6, "uint16": 7, "int4": 8}
CODES |= {"uint1": 9, "uint2": 10, "uint4": 11, "uint3": 12, "uint6": 13, "int32": 14}
# Larger models take seconds each.
MOST_WEIGHT_BYTES = 3 << 20


def blobs_of(tree):
    for operation in tree.walk():
        operands = [operand for group in operation.arguments.values() for operand in group]
        for each in (*operands, *operation.attributes.values()):
            if isinstance(each, Constant) and isinstance(each.value, Blob):
                yield each


def write_zeros(folder, blob):
    """The programs come without their weights."""
    bits = math.prod(blob.type.shape) * int(blob.type.dtype.lstrip("fpuint"))
    path, offset = folder / blob.value.path.removeprefix("@model_path/"), blob.value.offset
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    with open(path, "r+b") as file:
        file.write(struct.pack("<II", 1, 2))
        file.seek(offset)
        size = -(-bits // 8)
        code = CODES[blob.type.dtype]
        file.write(struct.pack("<IIQQQ", 0xDEADBEEF, code, size, offset + 64, -bits % 8))
        file.truncate(max(path.stat().st_size, offset + 64 + size))


def evaluate(program):
    for function in program.tree.functions.values():
        shapes = {
            each.name: each.type.shape for each in function.inputs if each.type.shape is not None
        }
        shapes |= next(iter(function.enumerated_shapes), {})
        if any(None in shape for shape in shapes.values()):
            continue
        inputs = {name: np.zeros(shape, bool) for name, shape in shapes.items()}
        outputs = Model(program, "cpu").run(inputs, function.name)
        for each in function.outputs:
            pairs = zip(outputs[each.name].shape, each.type.shape, strict=True)
            assert all(declared in (None, size) for size, declared in pairs)
        yield function


def test_apples_programs_evaluate(shared_data, tmp_path):
    evaluated = 0
    for index, path in enumerate(sorted((shared_data / "apple").rglob("*.mil"))):
        folder = tmp_path / str(index)
        program = milgate.parse(path.read_bytes(), folder / "model.mil")
        blobs = list(blobs_of(program.tree))
        # A sparse weight's mask cannot be all zeros.
        is_dense = not any("sparse" in operation.op for operation in program.tree.walk())
        if is_dense and max((blob.value.offset for blob in blobs), default=0) <= MOST_WEIGHT_BYTES:
            for blob in blobs:
                write_zeros(folder, blob)
            evaluated += len(list(evaluate(program)))
    assert evaluated >= 20


@pytest.mark.parametrize(
    "name",
    ["silero-vad-unified-v6.0.0", "unified_int8", "unified_palette_6bit", "unified_pruned_int8"],
)
def test_a_real_model_hears_a_vowel_however_its_weights_are_compressed(shared_data, name):
    """Silero's voice detector, on a tenth of a second of silence and then a sung vowel."""
    time = np.arange(512 * 12) / 16000
    phase = 2 * np.pi * np.cumsum(120 + 30 * np.sin(6 * np.pi * time)) / 16000
    k = np.arange(1, 30)
    formants = (
        np.exp(-(((125 * k - 700) / 200) ** 2)) + np.exp(-(((125 * k - 1200) / 200) ** 2)) / 2
    )
    audio = np.pad(np.sin(np.outer(phase, k)) @ (formants + 0.2 / k) * 0.1 * (time > 0.1), (64, 0))
    model = Model(next(shared_data.glob(f"pairs/*/{name}/*.mlmodelc")), "cpu")
    states, heard = dict.fromkeys(("hidden_state", "cell_state"), np.zeros((1, 128))), []
    for first in range(0, len(time), 512):
        out = model.run({"audio_input": audio[None, first : first + 576], **states})
        states = {name: out[f"new_{name}"] for name in states}
        heard.append(out["vad_output"].item())
    # From the PyTorch model in silero-vad 6.0.0.
    expected = [0.024, 0.012, 0.007, 0.913, 0.968, 0.958, 0.936, 0.943, 0.943, 0.943, 0.95, 0.95]
    assert heard == pytest.approx(expected, abs=0.05)
