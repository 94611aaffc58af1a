"""Idioms that fail in fp16, in each of their spellings, with their exact results.

A `Kernel` writes statements as it computes them in float64. A maker takes one, and `x`, which is
an input of the shape [2, C, 1, C]; it returns the result.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from fix.harness import DTYPES, literal, tensor, values, wide

HALF, LOWEST = np.float16, np.float16(-65504)


def softmax(x, axis=-1):
    terms = np.exp(x - x.max(axis, keepdims=True))
    return terms / terms.sum(axis, keepdims=True)


def reduction(function):
    return lambda x, axes, keep_dims: function(x, tuple(axes), keepdims=keep_dims)


def layer_norm(x, axes, epsilon):
    centred = x - x.mean(tuple(axes), keepdims=True)
    return centred / np.sqrt((centred**2).mean(tuple(axes), keepdims=True) + epsilon)


def attention(query, key, value, attn_mask):
    return softmax(query @ key.swapaxes(-1, -2) / np.sqrt(key.shape[-1]) + attn_mask) @ value


def slice_update(x, update, begin, end, **_):
    x = x.copy()
    x[tuple(map(slice, begin, end))] = update
    return x


FUNCTIONS = {
    "abs": lambda x: abs(x),
    "add": lambda x, y: x + y,
    "avg_pool": lambda x, **_: x.mean(-1, keepdims=True),
    "cast": lambda x, dtype: x,
    "clip": lambda x, alpha, beta: np.clip(x, alpha, beta),
    "concat": lambda values, axis, interleave: np.concatenate(values, axis),
    "conv": lambda x, weight, bias=0, **_: (
        np.einsum("nchw,kc->nkhw", x, weight[..., 0, 0]) + np.reshape(bias, (-1, 1, 1))
    ),
    "conv_transpose": lambda x, weight, **_: np.einsum("nchw,ck->nkhw", x, weight[..., 0, 0]),
    "exp": lambda x: np.exp(x),
    "expand_dims": lambda x, axes: np.expand_dims(x, tuple(axes)),
    "fill": lambda shape, value: np.full(shape, value),
    "greater": lambda x, y: x > y,
    "instance_norm": lambda x, epsilon: layer_norm(x, [2, 3], epsilon),
    "inverse": lambda x, epsilon: 1 / (x + epsilon),
    "l2_norm": lambda x, epsilon: x / np.sqrt((x**2).sum((1, 2, 3), keepdims=True) + epsilon),
    "layer_norm": layer_norm,
    "linear": lambda x, weight, bias: x @ weight.T + bias,
    "log": lambda x, epsilon: np.log(x + epsilon),
    "matmul": lambda x, y, **_: x @ y,
    "maximum": lambda x, y: np.maximum(x, y),
    # A converter made the infinity of a finite number, whose product with 0 is 0.
    "mul": lambda x, y: np.where((x == 0) | (y == 0), 0, x * y),
    "pow": lambda x, y: x**y,
    "real_div": lambda x, y: x / y,
    "reduce_mean": reduction(np.mean),
    "reduce_sum": reduction(np.sum),
    "reduce_sum_square": lambda x, **rest: reduction(np.sum)(x * x, **rest),
    "relu": lambda x: np.maximum(x, 0),
    "reshape": lambda x, shape: x.reshape(shape),
    "rsqrt": lambda x, epsilon: (x + epsilon) ** -0.5,
    "scaled_dot_product_attention": attention,
    "select": lambda cond, a, b: np.where(cond, a, b),
    "slice_by_index": lambda x, begin, end, stride, **_: x[tuple(map(slice, begin, end, stride))],
    "slice_by_size": lambda x, begin, size: x[tuple(map(slice, begin, np.add(begin, size)))],
    "slice_update": slice_update,
    "softmax": softmax,
    "sqrt": lambda x: np.sqrt(x),
    "square": lambda x: x * x,
    "sub": lambda x, y: x - y,
    "tanh": lambda x: np.tanh(x),
    "tile": lambda x, reps: np.tile(x, reps),
    "transpose": lambda x, perm: x.transpose(perm),
}


@dataclass
class Value:
    name: str
    exact: np.ndarray
    dtype: str

    @property
    def shape(self):
        return self.exact.shape


def exact_of(operand):
    if isinstance(operand, tuple):
        return [exact_of(each) for each in operand]
    if isinstance(operand, Value):
        return operand.exact
    return wide(operand) if np.asarray(operand).dtype.kind == "f" else operand


class Kernel:
    """`k.add(x, 1.0)` writes an op. A Python float is an fp16, and a tuple a list of operands."""

    def __init__(self, rng):
        self.rng, self.inputs, self.lines, self.outputs = rng, {}, [], []

    def input(self, array):
        value = Value(f"x{len(self.inputs)}", wide(array), "fp16")
        self.inputs[value.name] = array
        return value

    def define(self, exact, dtype, call):
        value = Value(f"v{len(self.lines)}", np.asarray(exact), dtype)
        self.lines.append(f"{tensor(value.shape, dtype)} {value.name} = {call};")
        return value

    def const(self, array, text=None):
        call = f"const()[val = {text or literal(array)}]"
        return self.define(wide(array), DTYPES[array.dtype.name], call)

    def spell(self, operand):
        if isinstance(operand, tuple):
            return f"({', '.join(map(self.spell, operand))})"
        return operand.name if isinstance(operand, Value) else literal(operand)

    def op(self, op, *operands, **named):
        named = dict(zip("xy", operands, strict=False)) | named
        named = {name: HALF(x) if type(x) is float else x for name, x in named.items()}
        with np.errstate(all="ignore"):
            exact = FUNCTIONS[op](**{name: exact_of(x) for name, x in named.items()})
        kinds = [x.dtype for x in named.values() if isinstance(x, Value) and x.dtype != "bool"]
        dtype = "bool" if exact.dtype == bool else named.get("dtype", (*kinds, "fp16")[0])
        arguments = ", ".join(f"{name} = {self.spell(x)}" for name, x in named.items())
        return self.define(exact, dtype, f"{op}({arguments})")

    def __getattr__(self, op):
        return partial(self.op, op)

    def text(self):
        ports = ", ".join(f"{tensor(x.shape)} {name}" for name, x in self.inputs.items())
        body, outputs = "\n".join(self.lines), ", ".join(y.name for y in self.outputs)
        return f"program(1.3)\n{{\nfunc main<ios18>({ports}) {{\n{body}\n}} -> ({outputs});\n}}\n"

    def mean(self, x, axis=-1, keep_dims=True):
        return self.reduce_mean(x, axes=[axis], keep_dims=keep_dims)

    def product(self, x, y):
        return self.matmul(x, y, transpose_x=False, transpose_y=False)

    def convolve(self, op, x, weight, **rest):
        usual = {"strides": [1, 1], "dilations": [1, 1], "pad": [0] * 4, "pad_type": "valid"}
        return self.op(op, x, weight=weight, groups=1, **usual, **rest)


# Norms: each way to take the mean square goes with each way to end.


def weights(x, *shape):
    return np.full(shape, 1 / x.shape[-1], HALF)


def by_pool(k, x):
    window = {"kernel_sizes": [1, x.shape[-1]], "strides": [1, 1], "pad": [0] * 4}
    flags = {"pad_type": "valid", "ceil_mode": False, "exclude_padding_from_average": False}
    return k.avg_pool(k.square(x), **window, **flags)


def by_rows_product(k, x):
    return k.product(weights(x, 1, 1, 1, x.shape[2]), k.square(x))


def in_groups(k, x):
    squares = k.reshape(k.square(x), shape=[1, 2, 1, x.shape[1] ** 2])
    return k.reshape(k.mean(squares), shape=[2, 1, 1, 1])


MEAN_SQUARES = {
    "pow": lambda k, x: k.mean(k.pow(x, 2.0)),
    "mul": lambda k, x: k.mean(k.mul(x, x), 1),
    "square": lambda k, x: k.reduce_mean(k.square(x), axes=[1, 3], keep_dims=True),
    "sum": lambda k, x: k.reduce_sum(k.square(x), axes=[-1], keep_dims=True),
    "sum times": lambda k, x: k.mul(
        k.reduce_sum(k.mul(x, x), axes=[1], keep_dims=True), 1 / x.shape[1]
    ),
    "sum_square over": lambda k, x: k.real_div(
        k.reduce_sum_square(x, axes=[3], keep_dims=True), float(x.shape[3])
    ),
    "axis put back": lambda k, x: k.expand_dims(k.mean(k.square(x), 1, False), axes=[1]),
    "wide mean": lambda k, x: k.cast(k.mean(k.cast(k.square(x), dtype="fp32")), dtype="fp16"),
    "wide square": lambda k, x: k.cast(k.mean(k.square(k.cast(x, dtype="fp32"))), dtype="fp16"),
    "shrunk": lambda k, x: k.mul(k.mean(k.square(k.mul(x, 0.25))), 16.0),
    "linear": lambda k, x: k.linear(
        k.square(x), weight=weights(x, 1, x.shape[-1]), bias=np.zeros(1, HALF)
    ),
    "matmul": lambda k, x: k.product(k.square(x), weights(x, x.shape[-1], 1)),
    "matmul from the left": by_rows_product,
    "conv": lambda k, x: k.convolve("conv", k.square(x), weights(x, 1, x.shape[1], 1, 1)),
    "pool": by_pool,
}
CONVERTED = np.float32(1e-12)  # the `epsilon` that coremltools gives


def inverse_root(k, v, epsilon):
    return k.rsqrt(k.add(v, epsilon), epsilon=CONVERTED)


def tiled(k, x, v, e):
    return k.mul(x, k.tile(inverse_root(k, v, e), reps=np.floor_divide(x.shape, v.shape)))


ENDINGS = {
    "rsqrt": lambda k, x, v, e: k.mul(x, k.rsqrt(v, epsilon=e)),
    "add": lambda k, x, v, e: k.mul(inverse_root(k, v, e), x),
    "pow": lambda k, x, v, e: k.mul(x, k.pow(k.add(e, v), -0.5)),
    "divide": lambda k, x, v, e: k.real_div(x, k.sqrt(k.add(v, e))),
    "floor": lambda k, x, v, e: k.mul(x, k.rsqrt(k.maximum(v, e), epsilon=CONVERTED)),
    "epsilon last": lambda k, x, v, e: k.real_div(x, k.add(k.sqrt(v), e)),
    "clip last": lambda k, x, v, e: k.real_div(x, k.clip(k.pow(v, 0.5), alpha=e, beta=np.inf)),
    "reciprocal": lambda k, x, v, e: k.mul(x, k.real_div(3.0, k.sqrt(k.add(v, e)))),
    "inverse": lambda k, x, v, e: k.mul(x, k.inverse(k.sqrt(v), epsilon=e)),
    "gain first": lambda k, x, v, e: k.mul(x, k.mul(inverse_root(k, v, e), 0.125)),
    "tile": tiled,
}


def norm(mean_square, ending):
    def make(k, x):
        return ending(k, x, mean_square(k, x), float(k.rng.choice([1e-3, 1e-5, 1e-6, 6e-8])))

    return make


def rms_norm(k, x):
    return k.mul(x, inverse_root(k, k.mean(k.pow(x, 2.0)), 1e-6))


def written_layer_norm(k, x):
    centred = k.sub(x, k.mean(x))
    return k.mul(centred, inverse_root(k, k.mean(k.mul(centred, centred)), 1e-5))


def unbiased(k, x):
    variance = k.mul(k.mean(k.square(k.sub(x, k.mean(x)))), x.shape[-1] / (x.shape[-1] - 1))
    return k.real_div(x, k.add(k.sqrt(variance), 1e-3))


def from_moments(k, x):
    variance = k.sub(k.mean(k.square(x)), k.square(k.mean(x)))
    return k.mul(x, inverse_root(k, k.maximum(variance, 0.0), 1e-3))


def gain(k, x):
    return values(k.rng, x.shape[-1], 0.5, 1)


def turned(k, x):
    mean = k.transpose(k.mean(k.square(x)), perm=[0, 3, 2, 1])
    return k.mul(x, inverse_root(k, mean, 1e-5))


def wide_norm(k, x):
    x = k.cast(x, dtype="fp32")
    epsilon = np.float32(k.rng.choice([1e-5, 1e-6, 1e-11]))
    return k.cast(k.mul(x, inverse_root(k, k.mean(k.pow(x, np.float32(2))), epsilon)), dtype="fp16")


# These are replaced whole, and so are right for every finite input.
WHOLE_NORMS = {
    **{name: norm(start, ENDINGS["add"]) for name, start in MEAN_SQUARES.items()},
    **{f"then {name}": norm(MEAN_SQUARES["pow"], end) for name, end in ENDINGS.items()},
    **{f"sum, then {name}": norm(MEAN_SQUARES["sum"], end) for name, end in ENDINGS.items()},
    "no epsilon": lambda k, x: k.real_div(x, k.sqrt(k.mean(k.square(x)))),
}
# In these, some other value must fit fp16 too: a difference from the mean, or the root.
OTHER_NORMS = {
    "layer norm": written_layer_norm,
    "unbiased": unbiased,
    "moments": from_moments,
    "groups": norm(in_groups, ENDINGS["divide"]),
    "transposed": turned,
    "gain on x": lambda k, x: k.mul(
        k.mul(x, gain(k, x)), inverse_root(k, k.mean(k.square(x)), 1e-5)
    ),
    "gain on the root": lambda k, x: k.mul(
        x, k.mul(inverse_root(k, k.mean(k.square(x)), 1e-5), gain(k, x))
    ),
    "mean in every channel": lambda k, x: k.mul(
        x, inverse_root(k, k.product(k.square(x), weights(x, x.shape[1], x.shape[1])), 1e-5)
    ),
}


# Epsilons. Each is 0 in fp16, and so is the first sample of `x`.

LOST = np.float32(1e-12)


def lost(k):
    return k.const(np.array(1e-12, HALF), "fp16(1e-12)")


def guarded(k, x):
    return k.add(k.abs(x), lost(k))


EPSILONS = {
    "real_div": lambda k, x: k.real_div(x, guarded(k, x)),
    "real_div of a root": lambda k, x: k.real_div(x, k.sqrt(guarded(k, x))),
    "real_div, cast": lambda k, x: k.real_div(x, k.add(k.cast(LOST, dtype="fp16"), k.abs(x))),
    "real_div, maximum": lambda k, x: k.real_div(x, k.maximum(k.abs(x), lost(k))),
    "real_div, clip": lambda k, x: k.real_div(x, k.clip(k.abs(x), alpha=lost(k), beta=np.inf)),
    "inverse": lambda k, x: k.mul(x, k.inverse(k.abs(x), epsilon=lost(k))),
    "rsqrt": lambda k, x: k.mul(x, k.rsqrt(k.abs(x), epsilon=lost(k))),
    "pow": lambda k, x: k.mul(x, k.pow(guarded(k, x), -1.0)),
    "log": lambda k, x: k.mul(x, k.log(guarded(k, x), epsilon=np.float32(0))),
    "layer_norm": lambda k, x: k.layer_norm(x, axes=[-1], epsilon=lost(k)),
    "instance_norm": lambda k, x: k.instance_norm(x, epsilon=lost(k)),
    "l2_norm": lambda k, x: k.l2_norm(x, epsilon=lost(k)),
}


# Masks. A maker takes scores and `keep`, an input of ones and zeros, and gives masked scores.


def kept(k, keep):
    return k.greater(keep, 0.5)


def inverted(k, keep):
    return k.sub(1.0, keep)


def narrowed(k, scores, keep):
    mask = k.mul(k.cast(inverted(k, keep), dtype="fp32"), np.float32(-1e9))
    return k.add(scores, k.cast(mask, dtype="fp16"))


def twice(k, scores, keep):
    lowest = k.const(np.array(LOWEST))
    first = k.add(scores, k.mul(inverted(k, keep), lowest))
    return k.add(first, k.select(cond=kept(k, keep), a=0.0, b=lowest))


def written_in(k, scores, keep):
    rank = len(keep.shape)
    flags = {name: [False] * rank for name in ("begin_mask", "end_mask", "squeeze_mask")}
    bounds = {"begin": [0] * rank, "end": list(keep.shape), "stride": [1] * rank}
    padding = k.select(cond=kept(k, keep), a=0.0, b=-np.inf)
    return k.add(scores, k.slice_update(k.tanh(keep), update=padding, **bounds, **flags))


def joined(k, scores, keep):
    mask = k.select(cond=kept(k, keep), a=scores, b=-np.inf)
    return k.concat(values=(mask, mask), axis=0, interleave=False)


MASKS = {
    "masked_fill": lambda k, s, keep: k.select(cond=kept(k, keep), a=s, b=-np.inf),
    "select": lambda k, s, keep: k.add(s, k.select(cond=kept(k, keep), a=0.0, b=-np.inf)),
    "select of a fill": lambda k, s, keep: k.select(
        cond=kept(k, keep), a=s, b=k.fill(shape=list(s.shape), value=-np.inf)
    ),
    "select of a tensor": lambda k, s, keep: k.select(
        cond=kept(k, keep), a=s, b=k.const(np.full(s.shape, -np.inf, HALF))
    ),
    "select of a cast": lambda k, s, keep: k.select(
        cond=kept(k, keep), a=s, b=k.cast(np.finfo("f").min, dtype="fp16")
    ),
    "product": lambda k, s, keep: k.add(s, k.mul(inverted(k, keep), -np.inf)),
    "product with +inf": lambda k, s, keep: k.add(k.mul(k.sub(keep, 1.0), np.inf), s),
    "subtracted": lambda k, s, keep: k.sub(s, k.mul(inverted(k, keep), np.inf)),
    "narrowed": narrowed,
    "lowest fp16": lambda k, s, keep: k.add(s, k.mul(inverted(k, keep), LOWEST)),
    "two masks": twice,
    "slice_update": written_in,
    "concat": joined,
    "constant": lambda k, s, keep: k.add(s, k.const(np.where(keep.exact, 0, -np.inf).astype(HALF))),
    "constant cast": lambda k, s, keep: k.add(
        s, k.cast(k.const(np.where(keep.exact, 0, -1e9).astype("f")), dtype="fp16")
    ),
}


# Results that are too large. `x` is within ±4.


def matrix(k, x, peak, *trailing):
    """Its products with numbers within ±4 reach about `peak`."""
    width = x.shape[-1]
    weight = k.rng.uniform(-1, 1, (width, width))
    sums = x.exact @ weight.T if not trailing else np.einsum("nchw,kc->nkhw", x.exact, weight)
    return (weight * peak / abs(sums).max()).astype(HALF).reshape(width, width, *trailing)


def linear(k, x, peak):
    return k.linear(x, weight=matrix(k, x, peak), bias=values(k.rng, x.shape[-1], -500, 500))


def stream(norm, peak):
    def make(k, x):
        for _ in range(3):
            x = k.add(x, linear(k, k.relu(norm(k, x)), peak))
        return norm(k, x)

    return make


def gated(k, x):
    return rms_norm(k, linear(k, k.mul(linear(k, x, 1000), linear(k, x, 1000)), 1e5))


def scores(k, x):
    large = k.product(k.mul(x, 100.0), matrix(k, x, 2000).T)
    return k.tanh(k.mul(large, 2.0**-16))


def convolution(k, x):
    bias = values(k.rng, x.shape[1], -500, 500)
    return k.real_div(k.convolve("conv", x, matrix(k, x, 1e5, 1, 1), bias=bias), 10.0)


def transposed_convolution(k, x):
    return k.convolve("conv_transpose", x, matrix(k, x, 5e4, 1, 1).swapaxes(0, 1))


def difference(k, x):
    large = k.sub(k.mul(x, 16000.0), k.mul(x, -15000.0))
    return k.mul(k.maximum(k.transpose(large, perm=[1, 0, 2, 3]), -6e4), 0.25)


def fused_norm(k, x):
    return k.layer_norm(x, axes=[-1], epsilon=1e-3)


# By the op that overflows first.
LARGE_RESULTS = {
    "linear, returned": lambda k, x: linear(k, x, 5e4),
    "linear, in a stream": stream(rms_norm, 1e5),
    "linear, in a stream of a million": lambda k, x: stream(rms_norm, 1e5)(
        k, k.mul(linear(k, x, 1e5), 12.0)
    ),
    "linear, before layer_norm": stream(fused_norm, 1e5),
    "linear, before a written layer norm": stream(written_layer_norm, 6e4),
    "add": lambda k, x: rms_norm(k, k.add(k.mul(x, 16000.0), linear(k, x, 3e4))),
    "sub": difference,
    "mul": gated,
    "matmul": scores,
    "conv": convolution,
    "conv_transpose": transposed_convolution,
}


def indexed(k, x, begin, stride):
    flags = {name: [False] * 4 for name in ("begin_mask", "end_mask", "squeeze_mask")}
    return k.slice_by_index(x, begin=begin, end=list(x.shape), stride=stride, **flags)


SLICES = {
    "slice_by_size": lambda k, x: k.slice_by_size(x, begin=[0, 1, 0, 2], size=[2, 2, 1, 3]),
    "slice_by_index": lambda k, x: indexed(k, x, [1, 0, 0, 4], [1] * 4),
    "slice_by_index, strided": lambda k, x: indexed(k, x, [0, 0, 0, 1], [1, 1, 1, 2]),
}
