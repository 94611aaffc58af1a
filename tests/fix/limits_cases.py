"""Random programs that are past a limit of the target, with their exact results.

A maker takes a generator and `draw`, which gives an fp16 array of one kind for a shape.
"""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
from fix.harness import literal, make_cases, tensor, type_of, wide

LONG = [16385, 20000, 32771, 50257]  # for M1; the third is prime
OUTPUTS = 17415  # just too many for a `linear`; longer weights take too long to write


@dataclass
class Value:
    name: str  # with `@` for the number of the case
    exact: np.ndarray

    @property
    def shape(self):
        return self.exact.shape


def typed(array, dtype):
    return f"{tensor(array.shape, dtype)}({array.tolist()})"


class Net:
    """A case of several ops, of which the last gives the result."""

    def __init__(self, is_bitwise=False):
        self.inputs, self.lines = {}, []
        self.is_bitwise, self.assumed, self.slack, self.exact = is_bitwise, None, 0, None

    def __repr__(self):
        return "\n".join([*self.ports(), *(line[:300] for line in self.statements())])

    def input(self, array):
        name = f"in{len(self.inputs)}_"
        self.inputs[name] = array
        return Value(name + "@", wide(array))

    def add(self, exact, call, dtype="fp16"):
        name = f"v{len(self.lines)}_@"
        self.lines.append(f"{tensor(exact.shape, dtype)} {name} = {call};")
        self.exact = exact
        return Value(name, exact)

    def const(self, array, dtype="fp16"):
        return self.add(wide(array), f"const()[val = {typed(array, dtype)}]", dtype)

    def op(self, kind, exact, dtype="fp16", **arguments):
        listed = ", ".join(f"{k} = {spelt(v)}" for k, v in arguments.items() if v is not None)
        return self.add(exact, f"{kind}({listed})", dtype)

    def ports(self, tag=""):
        return [f"{type_of(array)} {name}{tag}" for name, array in self.inputs.items()]

    def statements(self, tag=""):
        last = self.lines[-1].replace(f" v{len(self.lines) - 1}_@ =", " out@ =")
        return [line.replace("@", tag) for line in (*self.lines[:-1], last)]

    def sums_in_parts(self, magnitudes):
        """Given the sum of the terms' magnitudes."""
        self.assumed, self.slack = magnitudes < 32752, magnitudes * 2.0**-9 + 2.0**-21


def spelt(argument):
    if isinstance(argument, Value):
        return argument.name
    if isinstance(argument, tuple):
        return f"({', '.join(map(spelt, argument))})"
    return f"fp16({argument})" if isinstance(argument, float) else literal(argument)


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def eighths(rng, shape):
    """Short to write, and exact in sums."""
    return rng.integers(-8, 9, shape) / 8


# Weights. Each gives a constant of a shape; `blocks` is how many scales or palettes each axis has.
def spread(grid, shape):
    for axis, size in enumerate(shape):
        grid = np.repeat(grid, size // grid.shape[axis], axis)
    return grid


def per_row(shape):
    return (shape[0],) + (1,) * (len(shape) - 1)


def plain(net, rng, shape):
    return net.const(eighths(rng, shape))


def scales(rng, shape):
    return rng.integers(1, 16, shape) / 64


def blockwise(net, rng, shape, blocks=None):
    blocks = blocks or per_row(shape)
    dtype = pick(rng, "uint4", "int8")
    data = net.const(rng.integers(0, 16, shape), dtype)
    scale = net.const(scales(rng, blocks))
    offset = pick(rng, False, True) and net.const(rng.integers(0, 16, blocks), dtype)
    exact = (data.exact - (spread(offset.exact, shape) if offset else 0)) * spread(
        scale.exact, shape
    )
    kind = "constexpr_blockwise_shift_scale"
    return net.op(kind, exact, data=data, scale=scale, offset=offset or None)


def affine(net, rng, shape, axis=0, is_scalar=False):
    items = () if is_scalar else (shape[axis],)
    data, zero = rng.integers(0, 16, shape), np.array(rng.integers(0, 16, items))
    scale = np.array(scales(rng, items))
    along = [-1 if i == axis else 1 for i in range(len(shape))]
    return net.add(
        (data - zero.reshape(along)) * scale.reshape(along),
        f"constexpr_affine_dequantize()[axis = int32({axis}), scale = {typed(scale, 'fp16')}, "
        f"quantized_data = {typed(data, 'uint8')}, zero_point = {typed(zero, 'uint8')}]",
    )


def looked_up(indices, lut):
    palettes = spread(lut[..., 0], indices.shape)
    return np.take_along_axis(palettes, indices.astype(int)[..., None], -1)[..., 0]


def some_groups(shape):
    count = next(n for n in (5, 3, 2, 1) if shape[0] % n == 0)
    return (count,) + (1,) * (len(shape) - 1)


def palette(net, rng, shape, blocks=None):
    indices = net.const(rng.integers(0, 8, shape), "uint3")
    lut = net.const(eighths(rng, (*(blocks or some_groups(shape)), 8, 1)))
    exact = looked_up(indices.exact, lut.exact)
    return net.op("constexpr_lut_to_dense", exact, indices=indices, lut=lut)


def scaled_palette(net, rng, shape, blocks=None):
    data, scale = palette(net, rng, shape), net.const(scales(rng, blocks or per_row(shape)))
    exact = data.exact * spread(scale.exact, shape)
    return net.op("constexpr_blockwise_shift_scale", exact, data=data, scale=scale)


def some_mask(rng, shape):
    mask = rng.random(shape) < 0.7
    mask.flat[0] = True
    return mask


def sparse(net, rng, shape):
    mask, dense = some_mask(rng, shape), eighths(rng, shape)
    arguments = {"mask": net.const(mask * 1, "uint1"), "nonzero_data": net.const(dense[mask])}
    return net.op("constexpr_sparse_to_dense", dense * mask, **arguments)


def sparse_blockwise(net, rng, shape):
    mask, data = some_mask(rng, shape), rng.integers(-8, 8, shape)
    bits, kept = net.const(mask * 1, "uint1"), net.const(data[mask], "int8")
    scale, name = net.const(scales(rng, per_row(shape))), f"s{len(net.lines)}_@"
    net.lines.append(
        f"{tensor(shape, 'uint1')} {name}_mask, {tensor(kept.shape)} {name} = "
        "constexpr_sparse_blockwise_shift_scale("
        f"data_mask = {bits.name}, nonzero_data = {kept.name}, scale = {scale.name});"
    )
    call = f"constexpr_sparse_to_dense(mask = {name}_mask, nonzero_data = {name})"
    return net.add(data * mask * scale.exact, call)


def packed(numbers, bits):
    spelt_out = numbers.reshape(-1, 1) >> np.arange(bits) & 1
    return typed(np.packbits(spelt_out.astype(np.uint8), bitorder="little"), "uint8")


def packed_palette(net, rng, shape):
    """As before ios18, which the next is too."""
    bits = pick(rng, 1, 2, 4, 6, 8)
    indices, lut = rng.integers(0, 1 << bits, shape), eighths(rng, 1 << bits)
    return net.add(
        lut[indices],
        f"constexpr_lut_to_dense()[indices = {packed(indices, bits)}, "
        f"lut = {typed(lut, 'fp16')}, shape = {typed(np.array(shape), 'uint32')}]",
    )


def packed_sparse(net, rng, shape):
    mask, dense = some_mask(rng, shape), eighths(rng, shape)
    return net.add(
        dense * mask,
        f"constexpr_sparse_to_dense()[mask = {packed(mask * 1, 1)}, shape = "
        f"{typed(np.array(shape), 'uint32')}, nonzero_data = {typed(dense[mask], 'fp16')}]",
    )


def run_time(net, rng, shape):
    return net.input(eighths(rng, shape).astype(np.float16))


CONSTANTS = [plain, blockwise, affine, palette, scaled_palette, sparse, sparse_blockwise]


# Windows
def taps(x, kernel, strides, dilations, pad, fill=0.0):
    """Each place in the kernel, with the input that it meets."""
    x = np.pad(x, [(0, 0), (0, 0), *np.reshape(pad, (-1, 2))], constant_values=fill)
    for tap in np.ndindex(*kernel):
        axes = zip(tap, kernel, strides, dilations, x.shape[2:], strict=True)
        yield tap, x[(..., *(slice(t * d, n - (k - 1 - t) * d, s) for t, k, s, d, n in axes))]


def convolved(x, w, strides, dilations, pad, groups):
    total = 0
    for tap, met in taps(x, w.shape[2:], strides, dilations, pad):
        grouped = met.reshape(len(x), groups, w.shape[1], *met.shape[2:])
        factors = w[(..., *tap)].reshape(groups, -1, w.shape[1])
        total = total + np.einsum("ngc...,goc->ngo...", grouped, factors)
    return total.reshape(len(x), len(w), *total.shape[3:])


def per_channel(bias, rank):
    return bias.exact.reshape(-1, *[1] * (rank - 2)) if bias else 0


def conv(net, x, w, strides=None, dilations=None, pad=None, groups=1, bias=None, mode="custom"):
    count = len(x.shape) - 2
    strides, dilations, pad = (
        strides or [1] * count,
        dilations or [1] * count,
        pad or [0, 0] * count,
    )
    exact = convolved(x.exact, w.exact, strides, dilations, pad, groups)
    window = {"strides": strides, "dilations": dilations, "pad": pad, "pad_type": mode}
    exact = exact + per_channel(bias, count + 2)
    return net.op("conv", exact, x=x, weight=w, bias=bias, groups=groups, **window)


def conv_transpose(net, x, w, strides, dilations, pad, groups=1, bias=None, extra=0):
    axes = list(zip(x.shape[2:], w.shape[2:], strides, dilations, strict=True))
    sizes = [(n - 1) * s + (k - 1) * d + 1 + extra for n, k, s, d in axes]
    full = np.zeros((x.shape[0], groups, w.shape[1], *sizes))
    grouped = x.exact.reshape(x.shape[0], groups, -1, *x.shape[2:])
    for tap in np.ndindex(*w.shape[2:]):
        placed = zip(tap, axes, strict=True)
        at = (slice(t * d, t * d + n * s - s + 1, s) for t, (n, _, s, d) in placed)
        factors = w.exact[(..., *tap)].reshape(groups, -1, w.shape[1])
        full[(..., *at)] += np.einsum("ngc...,gco->ngo...", grouped, factors)
    kept = (slice(pad[2 * i], size - pad[2 * i + 1]) for i, size in enumerate(sizes))
    exact = full.reshape(x.shape[0], -1, *sizes)[(..., *kept)] + per_channel(bias, len(x.shape))
    window = {"strides": strides, "dilations": dilations, "pad": pad, "pad_type": "custom"}
    window["output_shape"] = list(exact.shape) if extra else None
    return net.op("conv_transpose", exact, x=x, weight=w, bias=bias, groups=groups, **window)


def max_pool(net, x, kernel, strides, pad):
    met = [it for _, it in taps(x.exact, kernel, strides, [1] * len(kernel), pad, -np.inf)]
    window = {"kernel_sizes": kernel, "strides": strides, "pad": pad, "pad_type": "custom"}
    return net.op("max_pool", np.max(met, 0), x=x, ceil_mode=False, **window)


def same_padding(size, span, stride):
    total = max((-(-size // stride) - 1) * stride + span - size, 0)
    return [total // 2, total - total // 2]


def kernel_case(rng, draw, kernels, strides=(1,), dilations=(1,), weights=(*CONSTANTS, run_time)):
    net, kernel, weight = Net(), pick(rng, *kernels), pick(rng, *weights)
    steps = [pick(rng, *strides) or side for side in kernel]  # 0 for patches
    gaps = [1 if weight is run_time else pick(rng, *dilations) for _ in kernel]
    spans = [(k - 1) * d + 1 for k, d in zip(kernel, gaps, strict=True)]
    sizes = [int(span + rng.integers(0, 2 * s + 3)) for span, s in zip(spans, steps, strict=True)]
    mode = pick(rng, "valid", "same", "custom")
    pad = [int(p) * (mode == "custom") for p in rng.integers(0, 4, 2 * len(kernel))]
    if mode == "same":
        pad = [p for axis in zip(sizes, spans, steps, strict=True) for p in same_padding(*axis)]
    groups, inputs, batch = pick(rng, 1, 1, 3), pick(rng, 1, 2), pick(rng, 1, 2)
    x = net.input(draw((1 if weight is run_time else batch, groups * inputs, *sizes)))
    w = weight(net, rng, (groups * 2, inputs, *kernel))
    bias = pick(rng, False, True) and plain(net, rng, (groups * 2,))
    conv(net, x, w, steps, gaps, pad, groups, bias or None, mode)
    return net


def kernels(*shapes, **choices):
    return partial(kernel_case, kernels=shapes, **choices)


def transposed_case(rng, draw):
    net, weight = Net(), pick(rng, plain, pick(rng, *CONSTANTS))
    kernel = pick(rng, (20,), (32,), (60,), (4, 24), (36, 20))
    is_plain = weight is plain
    strides = [pick(rng, 1, 2, 4, *[3, 7] * is_plain) for _ in kernel]
    dilations = [pick(rng, 1, 1 + is_plain) for _ in kernel]
    groups, inputs = pick(rng, 1, 3), pick(rng, 1, 2)
    x = net.input(draw((pick(rng, 1, 2), groups * inputs, *rng.integers(3, 6, len(kernel)))))
    w = weight(net, rng, (groups * inputs, 2, *kernel))
    bias = pick(rng, False, True) and plain(net, rng, (groups * 2,))
    pad = [int(rng.integers(0, side // 2)) for side in kernel for _ in range(2)]
    extra = int(rng.integers(min(strides)))
    conv_transpose(net, x, w, strides, dilations, pad, groups, bias or None, extra)
    return net


def deep_conv(rng, draw):
    net, depth = Net(), pick(rng, 32513, 32768)
    x, w = net.input(draw((1, depth, 1, 32))), pick(rng, plain, affine)(net, rng, (2, depth, 1, 1))
    bias = plain(net, rng, (2,))
    conv(net, x, w, bias=bias)
    net.sums_in_parts(convolved(abs(x.exact), abs(w.exact), [1, 1], [1, 1], [0] * 4, 1) + 1)
    return net


def batched_conv(rng, draw):
    net = Net(is_bitwise=True)
    x = net.input(draw((pick(rng, 2, 5), 4, 5, 6)))
    conv(net, x, run_time(net, rng, (2, 2, 3, 3)), pad=[1, 0, 1, 1], groups=2)
    return net


def wide_pool(rng, draw):
    net = Net(is_bitwise=True)
    kernel = [*pick(rng, [], [1], [3], [9], [2, 2]), pick(rng, 9, 13, 16, 23, 48, 100)]
    strides = [pick(rng, 1, 2, 4, side) for side in kernel]
    pad = [int(rng.integers(0, side)) for side in kernel for _ in range(2)]
    pad = pick(rng, pad, [0] * len(pad))
    sizes = [side + int(rng.integers(1, 2 * side + 1)) for side in kernel]
    if pad[-1] + pad[-2] > 1:
        sizes[-1] = pick(rng, sizes[-1], max(kernel[-1] - pad[-1] - pad[-2], 1))
    max_pool(net, net.input(draw((1, 2, *sizes))), kernel, strides, pad)
    return net


def rounded_up_pool(rng, draw):
    net, x = Net(is_bitwise=True), draw((1, 2, 8, 31))
    met = [it for _, it in taps(wide(x), (3, 12), (2, 5), (1, 1), (0, 1, 0, 1), -np.inf)]
    window = {"kernel_sizes": [3, 12], "strides": [2, 5], "pad": [0] * 4, "pad_type": "valid"}
    net.op("max_pool", np.max(met, 0), x=net.input(x), ceil_mode=True, **window)
    return net


# Products and ranks
def linear(net, x, w, bias=None):
    exact = x.exact @ w.exact.T + (bias.exact if bias else 0)
    return net.op("linear", exact, x=x, weight=w, bias=bias)


def matmul(net, x, y, transpose_x=False, transpose_y=False):
    left, right = (v.exact.mT if t else v.exact for v, t in ((x, transpose_x), (y, transpose_y)))
    flags = {"transpose_x": transpose_x, "transpose_y": transpose_y}
    return net.op("matmul", left @ right, x=x, y=y, **flags)


def reshape(net, x, *shape):
    return net.op("reshape", x.exact.reshape(shape), x=x, shape=list(shape))


def transpose(net, x, *perm):
    return net.op("transpose", x.exact.transpose(perm), x=x, perm=list(perm))


def relu(net, x):
    return net.op("relu", np.maximum(x.exact, 0), x=x)


def batched_matmul(rng, draw):
    net = Net()
    left, right = pick(
        rng, ((2, 3, 2), (2, 3, 2)), ((2, 3, 2), (2, 1, 1)), ((2, 3, 2), (2,)), ((), (2, 3, 2))
    )
    matmul(net, net.input(draw((*left, 3, 4))), run_time(net, rng, (*right, 4, 2)))
    return net


def batched_linear(rng, draw):
    net = Net()
    linear(net, net.input(draw((2, 3, 2, 3, 4))), plain(net, rng, (5, 4)), plain(net, rng, (5,)))
    return net


def permutation(rng, draw):
    net, shape = Net(is_bitwise=True), rng.integers(1, 4, rng.integers(6, 9)).tolist()
    x = reshape(net, net.input(draw((shape[0], int(np.prod(shape[1:]))))), *shape)
    x = transpose(net, x, *rng.permutation(len(shape)).tolist())
    reshape(net, x, x.shape[0], x.exact.size // x.shape[0])
    return net


# Compressed weights
def compressed(*weights, product=linear):
    def make(rng, draw):
        net = Net(is_bitwise=True)
        w = pick(rng, *weights)(net, rng, (6, 12))
        if product is linear:
            linear(net, net.input(draw((3, 12))), w, plain(net, rng, (6,)))
        elif pick(rng, False, True):
            matmul(net, net.input(draw((3, 12))), w, transpose_y=True)
        else:
            matmul(net, w, net.input(draw((12, 3))))
        return net

    return make


def fp8(net, rng, shape):
    data, scale = net.const(eighths(rng, shape), "fp8e4m3fn"), net.const(scales(rng, (6, 1)))
    return net.op(
        "constexpr_blockwise_shift_scale", data.exact * scale.exact, data=data, scale=scale
    )


IN_BLOCKS = [
    partial(weight, blocks=blocks)
    for weight, blocks in product((blockwise, scaled_palette), ((6, 3), (2, 4), (1, 12)))
]


# Long axes. A start gives a tensor of [2, length], and an end takes one.
def from_linear(net, rng, draw, length, weights=CONSTANTS):
    w = pick(rng, *weights)(net, rng, (length, 2))
    return linear(net, net.input(draw((2, 2))), w, plain(net, rng, (length,)))


def from_matmul(net, rng, draw, length):
    x, is_transposed = net.input(draw((2, 2))), pick(rng, False, True)
    y = pick(rng, plain, sparse)(net, rng, (length, 2) if is_transposed else (2, length))
    return matmul(net, x, y, pick(rng, False, True), is_transposed)


def from_rows(net, rng, draw, length):
    return transpose(net, matmul(net, plain(net, rng, (length, 2)), net.input(draw((2, 2)))), 1, 0)


def from_input(net, rng, draw, length):
    return relu(net, net.input(draw((2, length))))


def from_concat(net, rng, draw, length):
    sizes = [16000] * (length // 16000) + [length % 16000]
    parts = tuple(net.input(draw((2, size))) for size in sizes)
    exact = np.concatenate([part.exact for part in parts], 1)
    return net.op("concat", exact, values=parts, axis=-1, interleave=False)


def elementwise(net, rng, x):
    x = net.op(
        "maximum", np.maximum(x.exact, (y := run_time(net, rng, x.shape[1:])).exact), x=x, y=y
    )
    is_large = net.op("greater", x.exact > 0.5, "bool", x=x, y=0.5)
    net.op("select", np.where(is_large.exact, x.exact, -1.0), cond=is_large, a=x, b=-1.0)


def rearranged(net, rng, x):
    x = transpose(net, reshape(net, x, 1, 2, x.shape[1]), 2, 0, 1)
    relu(net, net.op("squeeze", x.exact[:, 0], x=x, axes=[1]))


def sliced(net, rng, x):
    first, step = int(rng.integers(0, 9000)), pick(rng, 1, 1, 3)
    bounds = {"begin": [1, first], "end": [2, x.shape[1]], "stride": [1, step]}
    net.op("slice_by_index", x.exact[1, first::step], x=x, squeeze_mask=[True, False], **bounds)


def padded(net, rng, x):
    mode = pick(rng, "constant", "reflect")
    exact = np.pad(x.exact, [(0, 0), (3, 5)], mode)
    net.op("pad", exact, x=x, pad=[3, 5], mode=mode, constant_val=0.0)


def pooled(net, rng, x):
    max_pool(net, reshape(net, x, 1, 2, x.shape[1]), [5], [pick(rng, 1, 2, 5)], [2, 1])


def extreme(net, rng, x):
    kind, keeps = pick(rng, "max", "min"), pick(rng, False, True)
    axes = pick(rng, [1], [0], [-1, 0] if keeps else [-1])
    exact = getattr(x.exact, kind)(tuple(axes), keepdims=keeps)
    net.op(f"reduce_{kind}", exact, x=x, axes=axes, keep_dims=keeps)


def through(starts, ends, lengths=LONG):
    def make(rng, draw):
        net = Net(is_bitwise=True)
        pick(rng, *ends)(net, rng, pick(rng, *starts)(net, rng, draw, pick(rng, *lengths)))
        return net

    return make


def returned_linear(rng, draw, weights=CONSTANTS):
    net = Net()
    from_linear(net, rng, draw, OUTPUTS, weights)
    return net


def long_signal(rng, draw):
    net = Net()
    x, w = net.input(draw((1, 2, pick(rng, *LONG)))), plain(net, rng, (2, 1, pick(rng, 1, 3, 10)))
    conv(net, x, w, [pick(rng, 1, 2, 5)], [pick(rng, 1, 3)], [pick(rng, 0, 4), 2], 2)
    return net


def upsampled(rng, draw):
    net, stride = Net(), pick(rng, 2, 4, 5)
    x, w = net.input(draw((1, 2, 10000))), plain(net, rng, (2, 1, pick(rng, stride, 2 * stride)))
    conv_transpose(net, x, w, [stride], [1], [pick(rng, 0, 1), 1], bias=plain(net, rng, (1,)))
    return net


def many_channels(rng, draw):
    net = Net()
    x = conv(net, net.input(draw((1, 1, 2, 2))), affine(net, rng, (70000, 1, 1, 1), is_scalar=True))
    net.op("reduce_max", x.exact.max(1), x=x, axes=[1], keep_dims=False)
    return net


def reduced(rng, draw):
    net, kind = Net(), pick(rng, "sum", "mean", "l1_norm", "sum_square", "l2_norm")
    x = net.input(draw((2, pick(rng, *LONG))))
    terms = {"mean": x.exact / x.shape[1], "l1_norm": abs(x.exact), "sum": x.exact}.get(
        kind, x.exact**2
    )
    finish = np.sqrt if kind == "l2_norm" else wide
    net.op(f"reduce_{kind}", finish(terms.sum(1)), x=x, axes=[1], keep_dims=False)
    net.sums_in_parts(finish(abs(terms).sum(1)))
    return net


def flattened(rng, draw):
    net = Net()
    x = reshape(net, net.input(draw((2, 512, 7, 7))), 2, 25088)
    w = pick(rng, plain, affine, palette)(net, rng, (2, 25088))
    linear(net, x, w, plain(net, rng, (2,)))
    net.sums_in_parts(abs(x.exact) @ abs(w.exact).T + 1)
    return net


def deep_linear(rng, draw):
    net = Net()
    x, w = net.input(draw((2, 32769))), pick(rng, plain, blockwise)(net, rng, (1, 32769))
    linear(net, x, w, plain(net, rng, (1,)))
    net.sums_in_parts(abs(x.exact) @ abs(w.exact).T + 1)
    return net


def softmax(rng, draw):
    net = Net()
    x = net.input(draw((2, pick(rng, 20000, 65536))))
    terms = np.exp(x.exact - x.exact.max(1, keepdims=True))
    net.op("softmax", terms / terms.sum(1, keepdims=True), x=x, axis=-1)
    net.assumed, net.slack = True, net.exact / 100 + 2.0**-23
    return net


def tied_embedding(rng, length, weight=plain):
    net = Net()
    edges = np.arange(1, 4) * length // 4
    ids = np.array([[0, -1, length - 1, *edges, *(edges - 1), *rng.integers(0, length, 8)]], "i4")
    table = weight(net, rng, (length, 2))
    lookup = {"axis": 0, "batch_dims": 0, "validate_indices": False}
    x = net.op("gather", table.exact[ids], x=table, indices=net.input(ids), **lookup)
    y = linear(net, x, table, plain(net, rng, (length,)))
    net.op("reduce_max", y.exact.max(2), x=y, axes=[2], keep_dims=False)
    return net


ENDS = [elementwise, rearranged, sliced, padded, pooled, extreme]
M1, M3, M4 = ("--target=m1",), ("--target=m3",), ("--target=m4",)
COREML = ("--route=coreml",)
DEPTH = ("--ignore=ane/matmul-depth",)

# By name: the row of the table, the flags, and each maker with the number of cases that it makes.
GROUPS = {
    "width": ("kernel_width large_kernel", M1, {kernels((1, 14), (3, 17), (2, 40), (18, 18)): 40}),
    "height": ("kernel_height large_kernel", M3, {kernels((32, 1), (37, 3)): 20}),
    "patches": (
        "kernel_large large_kernel",
        M4,
        {kernels((16, 16), (14, 14), (16, 8 * 4), (2, 16, 16), strides=(0,)): 20},
    ),
    "strides": (
        "kernel_large large_kernel",
        M1,
        {
            kernels((128,), (31,), (400,), strides=(1, 2, 5, 16, 160), dilations=(1, 1, 2)): 50,
            kernels((16, 16), (33, 5), (3, 20), strides=(2, 3, 8), dilations=(1, 1, 2)): 30,
        },
    ),
    "dilation": (
        "dilation large_kernel",
        ("--target=m2", *COREML),
        {kernels((7,), (11,), (3, 9), strides=(1, 2), dilations=(5, 9), weights=CONSTANTS): 20},
    ),
    "3-D": (
        "conv_3d large_kernel",
        (*M1, *COREML),
        {
            kernels(
                (3, 3, 3),
                (1, 2, 2),
                (4, 1, 14),
                strides=(1, 2, 3),
                dilations=(1, 2),
                weights=CONSTANTS,
            ): 30
        },
    ),
    "transposed": ("kernel_large large_transposed_kernel", (*M1, *COREML), {transposed_case: 60}),
    "channels": ("in_channels deep_conv", M3, {deep_conv: 2}),
    "depth": ("matmul_depth deep_product", M4, {deep_linear: 2}),
    "batch": ("runtime_weight batched_conv", M1, {batched_conv: 10}),
    "pools": ("pool_width wide_pool", M4, {wide_pool: 60, rounded_up_pool: 2}),
    "products": ("matmul_rank product_rank", M4, {batched_matmul: 20, batched_linear: 5}),
    "permutations": ("rank permutation", M4, {permutation: 30}),
    "permutations in Core ML": ("tensor_rank permutation", (*M4, *COREML), {permutation: 2}),
    "blocks": ("quant_blocks compressed_weight", M4, {compressed(*IN_BLOCKS): 30}),
    "factors": ("quant_blocks blocked_factor", M4, {compressed(*IN_BLOCKS, product=matmul): 10}),
    "quantized axis": (
        "quant_axis quantized_axis",
        M3,
        {compressed(partial(affine, axis=1), partial(affine, axis=1, is_scalar=True)): 10},
    ),
    "palettes": (
        "palette_groups compressed_weight",
        M1,
        {compressed(partial(palette, blocks=(1, 3)), partial(palette, blocks=(2, 2))): 10},
    ),
    "vocabulary": ("extent linear_as_conv", M1, {returned_linear: 3}),
    "long axes": (
        "extent long_axis",
        M1,
        {through([from_input, from_concat], [end]): 5 for end in ENDS},
    ),
    "long products": (
        "extent long_axis",
        M1,
        {through([start], ENDS, [OUTPUTS]): 2 for start in (from_matmul, from_rows)},
    ),
    "long weights": (
        "extent long_axis",
        M1,
        {
            through([partial(from_linear, weights=[weight])], [extreme], [OUTPUTS]): 1
            for weight in CONSTANTS
        },
    ),
    "long windows": (
        "extent long_axis",
        (*M1, *COREML),
        {long_signal: 10, upsampled: 6, many_channels: 1},
    ),
    "long sums": ("extent long_axis", (*M1, *DEPTH), {reduced: 20, flattened: 2}),
    "softmax": ("extent long_axis", M1, {softmax: 10}),
}


def cases_of(group, seed=0):
    return make_cases(GROUPS[group][2], group, seed)
