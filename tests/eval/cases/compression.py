"""Quantisation and compressed constants, against NumPy."""

import numpy as np
from eval.harness import Case, Narrow, cases, normal, rounded


def spread(per_block, shape):
    """Repeats each item of the leading axes over its block."""
    for axis, size in enumerate(shape):
        per_block = per_block.repeat(size // per_block.shape[axis], axis)
    return per_block


def packed(numbers, bits):
    planes = np.unpackbits(numbers.reshape(-1, 1), axis=1, count=bits, bitorder="little")
    return np.packbits(planes, bitorder="little")


@cases
def quantisation(rng):
    x = normal(rng, (3, 40), np.float16, 30)
    scale = np.array([0.1, 0.5, 2], np.float16)
    for dtype in (np.int8, np.uint8):
        zero, limits = np.array([0, 5, 100], dtype), np.iinfo(dtype)
        steps = np.rint(x.astype(float) / scale[:, None]) + zero[:, None]
        q = np.clip(steps, limits.min, limits.max).astype(dtype)
        named = {"scale": scale, "zero_point": zero, "axis": 0}
        yield Case("quantize", q, {"input": x}, output_dtype=limits.dtype.name, **named)
        y = rounded((q.astype(float) - zero[:, None]) * scale[:, None], np.float16)
        yield Case("dequantize", y, {"input": q}, **named)
        yield Case("constexpr_affine_dequantize", y, opset="ios16", quantized_data=q, **named)
        yield Case("dequantize", q * np.float32(0.25), {"input": q}, scale=0.25)
    yield Case(
        "constexpr_cast", x.astype(np.float32), None, 0, "ios16", source_val=x, output_dtype="fp32"
    )


@cases
def blockwise(rng):
    data, offset = (rng.integers(-8, 8, shape, np.int8) for shape in [(4, 6), (2, 3)])
    scale, mask = normal(rng, (2, 3), np.float16), rng.integers(0, 2, (4, 6), np.uint8)
    wide = spread(scale, data.shape).astype(float)
    op = "constexpr_blockwise_shift_scale"
    yield Case(op, rounded(data * wide, scale.dtype), data=data, scale=scale)
    y = rounded((data - spread(offset, data.shape)) * wide, scale.dtype)
    named = {"scale": scale, "offset": Narrow("int4", offset)}
    yield Case(op, y, data=Narrow("int4", data), **named)
    bits, kept = Narrow("uint1", mask), mask != 0
    op = "constexpr_sparse_blockwise_shift_scale"
    yield Case(
        op, [bits, y[kept]], data_mask=bits, nonzero_data=Narrow("int4", data[kept]), **named
    )
    op = "constexpr_sparse_to_dense"
    yield Case(op, y * mask, nonzero_data=y[kept], mask=bits)
    shape = np.array(y.shape, np.uint32)
    yield Case(op, y * mask, opset="ios16", nonzero_data=y[kept], mask=packed(mask, 1), shape=shape)


@cases
def palettes(rng):
    op, shape = "constexpr_lut_to_dense", (4, 6)
    for bits in (1, 2, 4, 6, 8):
        indices, lut = rng.integers(0, 2**bits, shape, np.uint8), normal(rng, 2**bits)
        named = {"indices": packed(indices, bits), "shape": np.array(shape, np.uint32)}
        yield Case(op, lut[indices], opset="ios16", lut=lut, **named)
    for bits, width, axis in [(3, 1, None), (2, 3, 0), (1, 2, -1)]:
        indices = rng.integers(0, 2**bits, shape, np.uint8)
        lut = normal(rng, (2, 3, 2**bits, width), np.float16)
        vectors = spread(lut, shape)[(*np.indices(shape), indices)]
        y = vectors.swapaxes(1, 2).reshape(-1, 6) if axis == 0 else vectors.reshape(4, -1)
        named = {"lut": lut} if axis is None else {"lut": lut, "vector_axis": axis}
        yield Case(op, y, indices=Narrow(f"uint{bits}", indices), **named)
        mask = rng.integers(0, 2, shape, np.uint8)
        wide_mask = mask.repeat(width, axis or 0)
        yield Case(
            "constexpr_lut_to_sparse",
            [Narrow("uint1", wide_mask), y[wide_mask != 0]],
            indices_mask=Narrow("uint1", mask),
            indices_nonzero_data=Narrow(f"uint{bits}", indices[mask != 0]),
            **named,
        )
