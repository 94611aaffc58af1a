"""Quantisation and compressed constants."""

import math

import numpy as np
from oracle.draw import Const, Input, case, ones


@case("quantize dequantize constexpr_affine_dequantize")
def quantize(d):
    shape, stored = d.shape(), d.choice(["int8", "uint8"])
    axis = d.axis(len(shape))
    along = [shape[axis]] if d.flag() else []
    arguments = dict(scale=ones(*along), zero_point=ones(*along, dtype=stored), axis=axis)
    if d.op == "constexpr_affine_dequantize":
        return dict(arguments, quantized_data=ones(*shape, dtype=stored))
    arguments["axis"] = axis if along else None
    if d.op == "quantize":
        return dict(arguments, input=Input(shape), output_dtype=stored)
    return dict(arguments, input=Input(shape, stored))


@case("constexpr_cast")
def constexpr_cast(d):
    return dict(source_val=ones(*d.shape()), output_dtype="fp32")


def sparse(shape, mask, data, dtype=None):
    return {mask: ones(*shape, dtype="uint1"), data: ones(math.prod(shape), dtype=dtype)}


def block_counts(d, shape):
    return [d.choice([n for n in range(1, size + 1) if size % n == 0]) for size in shape]


@case("constexpr_lut_to_dense constexpr_lut_to_sparse")
def lut(d):
    shape, bits, width = d.shape(1, 3), d.choice([1, 2, 4, 6, 8]), d.size(1, 2)
    if d.opset < 18:
        packed = ones(math.ceil(math.prod(shape) * bits / 8))
        return dict(indices=packed, lut=ones(2**bits), shape=Const(shape))
    table = ones(*block_counts(d, shape), 2**bits, width)
    arguments = dict(lut=table, vector_axis=d.axis(len(shape)) if width > 1 else None)
    if d.op == "constexpr_lut_to_dense":
        return dict(arguments, indices=ones(*shape, dtype=f"uint{bits}"))
    return arguments | sparse(shape, "indices_mask", "indices_nonzero_data", f"uint{bits}")


@case("constexpr_sparse_to_dense")
def sparse_to_dense(d):
    shape = d.shape(1, 3)
    if d.opset >= 18:
        return sparse(shape, "mask", "nonzero_data")
    mask = np.packbits(np.ones(math.prod(shape), np.uint8), bitorder="little")
    return dict(nonzero_data=ones(math.prod(shape)), mask=mask, shape=Const(shape))


@case("constexpr_blockwise_shift_scale constexpr_sparse_blockwise_shift_scale")
def shift_scale(d):
    shape, stored = d.shape(1, 3), d.choice(["int4", "uint4", "int8", "uint8", "fp16"])
    counts = block_counts(d, shape)
    arguments = dict(scale=ones(*counts), offset=d.maybe(ones(*counts, dtype=stored)))
    if "sparse" in d.op:
        return arguments | sparse(shape, "data_mask", "nonzero_data", stored)
    return dict(arguments, data=ones(*shape, dtype=stored))
