"""Writes the weight files and the package that the benchmark's programs need."""

import math
import re
import struct
from pathlib import Path

ELEMENT_TYPES = {"fp16": (1, 2), "fp32": (2, 4), "uint8": (3, 1), "int8": (4, 1)}
BLOB = re.compile(r"tensor<(\w+), \[([\d, ]*)\]>\(BLOBFILE\(.*?offset = [^(]+\((\d+)\)")
RECORD_BYTES = 64


def write_weights(path: Path, text: str) -> None:
    """A sparse file with a record for each BLOBFILE of the text, so that its weights check out."""
    blobs = {int(offset): (dtype, dims) for dtype, dims, offset in BLOB.findall(text)}
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(struct.pack("<II", len(blobs), 2))
        for offset, (dtype, dims) in sorted(blobs.items()):
            code, width = ELEMENT_TYPES[dtype]
            size = width * math.prod(int(dim) for dim in dims.split(",") if dim)
            file.seek(offset)
            file.write(struct.pack("<IIQQ", 0xDEADBEEF, code, size, offset + RECORD_BYTES))
            file.truncate(offset + RECORD_BYTES + size)


def write_package(path: Path, layers: int = 300) -> Path:
    import coremltools as ct
    import numpy as np
    from coremltools.converters.mil import Builder as mb
    from coremltools.converters.mil.mil import types

    def network(x: object) -> object:
        weight = np.ones((16, 16, 3, 3), np.float16)
        for _ in range(layers):
            x = mb.add(
                x=x,
                y=mb.gelu(
                    x=mb.layer_norm(x=mb.conv(x=x, weight=weight, pad_type="same"), axes=[1])
                ),
            )
        return x

    target = ct.target.iOS18
    specs = [mb.TensorSpec((1, 16, 32, 32), types.fp16)]
    program = mb.program(input_specs=specs, opset_version=target)(network)
    model = ct.convert(
        program,
        minimum_deployment_target=target,
        pass_pipeline=ct.PassPipeline.EMPTY,
        skip_model_load=True,
    )
    model.save(str(path))
    return path
