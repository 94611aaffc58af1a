"""Weights of 4 and 8 bits, with scales."""

import milgate
import numpy as np
import pytest
from milgate import BuildError, nn
from milgate.runtime import Model

random = np.random.default_rng(1)


def dense(b, weight):
    b.output(y=weight)
    return Model(b.finish(), "cpu").run()["y"].astype(float)


@pytest.mark.parametrize(("dtype", "largest"), [("int4", 7), ("int8", 127)])
@pytest.mark.parametrize(
    ("shape", "block_size"), [((5, 21), None), ((5, 21), 3), ((4, 6, 3, 3), None), ((4, 6, 3), 2)]
)
def test_the_error_is_at_most_half_a_step(b, dtype, largest, shape, block_size):
    weight = random.normal(size=shape) * np.logspace(-2, 2, np.prod(shape)).reshape(shape)
    found = dense(b, b.quantized(weight, dtype, block_size=block_size))
    blocks = shape[0] * (shape[1] // (block_size or shape[1]))
    peaks = np.abs(weight).reshape(blocks, -1).max(1, keepdims=True)
    errors = np.abs(found - weight).reshape(blocks, -1)
    assert (errors <= peaks * (0.5 / largest + 2e-3)).all()


@pytest.mark.parametrize("dtype", ["int4", "int8"])
def test_zeros_and_the_ends_of_fp16_survive(b, dtype):
    weight = np.array([[0, 0], [65504, -65504], [2**-24, 0]])
    np.testing.assert_allclose(dense(b, b.quantized(weight, dtype)), weight, rtol=1e-3)


def test_int4_takes_half_a_byte(b, tmp_path):
    dense(b, b.quantized(random.normal(size=(64, 512))))
    assert (tmp_path / "weights/weight.bin").stat().st_size == 3 * 64 + 64 * 512 // 2 + 64 * 2


@pytest.mark.parametrize(("dtype", "low"), [("int4", -8), ("uint4", 0), ("int8", -8)])
@pytest.mark.parametrize("scales_shape", [(), (40,), (40, 1), (40, 3)])
def test_codes_that_are_given_are_kept(b, dtype, low, scales_shape):
    codes = random.integers(low, low + 16, (40, 9))
    scales = 2.0 ** random.integers(-3, 3, scales_shape)
    offsets = random.integers(0, 7, scales_shape)

    def spread(array):
        array = np.reshape(array, np.shape(array) + (1,) * (2 - np.ndim(array)))
        return np.repeat(array, 9 // array.shape[1], 1)

    found = dense(b, b.dequantized(b.weight(codes, dtype), scales, offsets))
    np.testing.assert_array_equal(found, (codes - spread(offsets)) * spread(scales))


def test_one_weight_serves_a_layer_in_each_function(b):
    weight = random.integers(-7, 8, (32, 64)).astype(float)
    weight[:, 0] = 7
    x = random.integers(-2, 3, (1, 64, 1, 32))
    stored = b.quantized(weight)
    for name in "prefill", "decode":
        b.function(name)
        b.output(y=nn.linear(b.input("x", x.shape), stored))
    program = b.finish()
    milgate.assert_passes(program, target="m1,m4")
    assert "reshape" not in program.text()
    found = Model(program, "cpu").run({"x": x}, "decode")["y"]
    np.testing.assert_array_equal(found, np.einsum("kc,nchs->nkhs", weight, x))


def test_the_check_judges_scales_for_each_block(b):
    weight = b.quantized(random.normal(size=(32, 64)), block_size=32)
    b.output(y=nn.linear(b.input("x", (1, 64, 1, 32)), weight))
    assert "ane/quant-blocks" in [d.rule for d in b.finish().check(target="m5").diagnostics]


ONES = np.ones((4, 6))
CODES = np.ones((4, 6), int)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b: b.quantized(ONES, "int16"), "to int4 or int8, not int16"),
        (lambda b: b.quantized(CODES), "from floats, not int64"),
        (lambda b: b.quantized(ONES[0]), r"shape \[6\] cannot be quantized"),
        (lambda b: b.quantized(ONES[:0]), "cannot be quantized"),
        (lambda b: b.quantized(ONES, block_size=4), "blocks of 4 do not divide the weight's 6"),
        (lambda b: b.quantized(ONES, block_size=0), "cannot have 0 channels"),
        (lambda b: b.quantized(ONES * np.nan), "NaN"),
        (lambda b: b.quantized(ONES * 1e5, name="w"), "`w` has a value that"),
        (lambda b: b.weight(CODES * 8, "int4"), "24 values beyond the range of int4"),
        (lambda b: b.weight(CODES * 257, "uint4"), "beyond the range of uint4"),
        (lambda b: b.dequantized(b.weight(ONES), 1.0), "must be a tensor of int4"),
        (lambda b: b.dequantized(b.weight(CODES, "int4"), [1.0] * 3), "do not divide"),
        (lambda b: b.dequantized(b.weight(CODES, "int4"), 1.0, [1] * 4), "shape of its scales"),
        (lambda b: b.dequantized(b.weight(CODES, "int4"), 1.0, 8), "8 cannot be written as int4"),
        (lambda b: b.dequantized(b.weight(CODES, "int4"), 1e-9), "becomes 0 as fp16"),
        (lambda b: b.dequantized(b.input("c", (4, 6), "int8"), 1.0), "a weight or a literal"),
    ],
)
def test_mistakes(b, call, message):
    with pytest.raises(BuildError, match=message):
        call(b)
