"""Random uses of each op that has an equivalent, with their exact results."""

import numpy as np
from fix.harness import (
    EVERY_FP16,
    LARGEST,
    LEAST_NORMAL,
    Case,
    literal,
    make_cases,
    some_axis,
    some_shape,
    values,
    wide,
)


def numbered(shape):
    return np.arange(np.prod(shape, dtype=int)).reshape(shape)


# Each of these gives an op's constants, and the flat places in the tensor that they name.
def pick_slices(rng, shape, least_rank=0, most_rank=2):
    axis = some_axis(rng, shape)
    indices = rng.integers(0, shape[axis], some_shape(rng, least_rank, most_rank))
    return {"axis": axis, "indices": indices}, np.take(numbered(shape), indices, axis)


def pick_rows(rng, shape):
    return pick_slices(rng, shape, 1, 1)


def pick_elements(rng, shape):
    axis = some_axis(rng, shape)
    picked, along = list(shape), [1] * len(shape)
    picked[axis] = along[axis] = int(rng.integers(1, 4))
    indices = rng.integers(0, shape[axis], along if rng.random() < 0.5 else picked)
    indices = np.broadcast_to(indices, picked)
    return {"axis": axis, "indices": indices}, np.take_along_axis(numbered(shape), indices, axis)


def pick_coordinates(rng, shape):
    depth, batch = rng.integers(1, len(shape) + 1), some_shape(rng, 1, 2)
    coordinates = tuple(rng.integers(0, size, batch) for size in shape[:depth])
    return {"indices": np.stack(coordinates, -1)}, numbered(shape)[coordinates]


def gather(op, pick):
    def make(rng, draw):
        x = draw(some_shape(rng, 1, 3))
        constants, places = pick(rng, x.shape)
        if op == "gather" and rng.random() < 0.5:
            constants["indices"] = constants["indices"] - x.shape[constants["axis"]]
        batch = {} if op == "gather_along_axis" else {"batch_dims": 0}
        constants |= {"validate_indices": False, **batch}
        return Case(op, {"x": x}, wide(x.ravel()[places]), constants, is_bitwise=True)

    return make


MODES = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.maximum,
    "min": np.minimum,
}


def scatter(op, pick):
    def make(rng, draw):
        data = draw(some_shape(rng, 1, 3))
        constants, places = pick(rng, data.shape)
        mode, updates = str(rng.choice(["update", *MODES])), draw(places.shape)
        exact = wide(data).ravel()
        if mode == "update":
            exact[places.ravel()] = updates.ravel()
        else:
            MODES[mode].at(exact, places.ravel(), wide(updates).ravel())
        constants |= {"mode": mode, "validate_indices": False}
        inputs = {"data": data, "updates": updates}
        return Case(op, inputs, exact.reshape(data.shape), constants, is_bitwise=True)

    return make


def slice_update(rng, draw):
    x = draw(some_shape(rng))
    keys = ("begin", "end", "stride", "begin_mask", "end_mask", "squeeze_mask")
    axes, region = [], []
    for size in x.shape:
        while True:
            begin, end = int(rng.integers(-size, size)), int(rng.integers(-size, size + 2))
            stride = int(rng.choice([1, 1, 1, 2, 3, -1, -2]))
            open_begin, open_end = (bool(flag) for flag in rng.random(2) < 0.3)
            part = slice(None if open_begin else begin, None if open_end else end, stride)
            if count := len(range(size)[part]):
                break
        squeezed = bool(region and count == 1 and stride == 1 and not open_begin and begin % 2)
        axes.append((begin, end, stride, open_begin, open_end, squeezed))
        region.append(begin if squeezed else part)
    constants = dict(zip(keys, map(list, zip(*axes, strict=True)), strict=True))
    exact = wide(x)
    exact[tuple(region)] = update = draw(exact[tuple(region)].shape)
    return Case("slice_update", {"x": x, "update": update}, exact, constants, is_bitwise=True)


def sliding_windows(rng, draw):
    x = draw(some_shape(rng, 1, 3))
    axis = int(rng.integers(x.ndim))
    size, stride = int(rng.integers(1, x.shape[axis] + 1)), int(rng.integers(1, 3))
    starts = np.arange(0, x.shape[axis] - size + 1, stride)
    exact = wide(np.take(x, starts[:, None] + np.arange(size), axis))
    constants = {"axis": axis, "size": size, "stride": stride}
    return Case("sliding_windows", {"x": x}, exact, constants, is_bitwise=True)


def reverse_sequence(rng, draw):
    x = draw(some_shape(rng, 2))
    batch, sequence = (int(axis) for axis in rng.permutation(x.ndim)[:2])
    lengths = rng.integers(0, x.shape[sequence] + 1, x.shape[batch])
    exact = wide(x)
    for row, length in zip(np.moveaxis(exact, (batch, sequence), (0, 1)), lengths, strict=True):
        row[:length] = row[:length][::-1].copy()
    constants = {"lengths": lengths, "batch_axis": batch, "seq_axis": sequence}
    return Case("reverse_sequence", {"x": x}, exact, constants, is_bitwise=True)


def band_part(rng, draw, shape=None):
    x = draw(shape or some_shape(rng, 2))
    x[rng.random(x.shape) < 0.2] = -np.inf
    lower, upper = (int(rng.choice([-1, 0, 1, 2, size - 2, 70000])) for size in x.shape[-2:])
    rows, columns = np.indices(x.shape[-2:])
    is_kept = ((lower < 0) | (rows - columns <= lower)) & ((upper < 0) | (columns - rows <= upper))
    exact = np.where(is_kept, wide(x), 0)
    return Case("band_part", {"x": x}, exact, {"lower": lower, "upper": upper}, is_bitwise=True)


def of_every_number(op, function):
    return lambda rng, draw: Case(op, {"x": EVERY_FP16}, function(wide(EVERY_FP16)))


def softplus_parametric(rng, draw):
    channels = int(rng.integers(1, 4))
    x = np.repeat(EVERY_FP16[:, :, :, rng.integers(8) :: 8], channels, 1)
    alpha, beta = (
        (np.full(channels, 0.1, np.float16), np.full(channels, 10, np.float16)),
        (values(rng, channels, -0.125, 0.125), values(rng, channels, -30, 30)),
        (values(rng, channels, -2, 2), np.exp2(rng.integers(-3, 4, channels)).astype(np.float16)),
        (draw(channels), draw(channels)),
    )[rng.integers(4)]
    a, b = wide(alpha)[:, None, None], wide(beta)[:, None, None]
    assumed = (b * x >= -4) & (abs(a * b) >= LEAST_NORMAL) & (abs(a * b) <= LARGEST)
    exact, constants = a * np.logaddexp(0, b * x), {"alpha": alpha, "beta": beta}
    return Case("softplus_parametric", {"x": x}, exact, constants, assumed=assumed)


def logical(op, function):
    def make(rng, draw):
        shape = some_shape(rng)
        x, y = rng.random(shape[-1:]) < 0.5, rng.random(shape) < 0.5
        return Case(op, {"x": x, "y": y}, function(x, y), is_bitwise=True)

    return make


def does_not_cancel(exact, sum_of_magnitudes):
    return sum_of_magnitudes <= np.minimum(1.5 * abs(exact), 0.99 * LARGEST)


def cumsum(rng, draw, shape=None):
    x = draw(shape or (*some_shape(rng, 0, 2), int(rng.integers(1, 100))))
    axis = int(np.argmax(shape)) if shape else some_axis(rng, x.shape)
    exclusive, reverse = (bool(flag) for flag in rng.random(2) < 0.5)

    def sums(terms):
        terms = np.flip(terms, axis) if reverse else terms
        totals = np.cumsum(terms, axis) - exclusive * terms
        return np.flip(totals, axis) if reverse else totals

    exact, constants = sums(wide(x)), {"axis": axis, "exclusive": exclusive, "reverse": reverse}
    assumed = does_not_cancel(exact, sums(abs(wide(x))))
    return Case("cumsum", {"x": x}, exact, constants, assumed=assumed)


def some_axes(rng, rank):
    axes = tuple(int(axis) for axis in rng.permutation(rank)[: rng.integers(1, rank + 1)])
    return tuple(axis - rank * (axis % 2) for axis in axes)


def reduce_prod(rng, draw):
    x = draw(some_shape(rng, 1, 3))
    axes, keep = some_axes(rng, x.ndim), bool(rng.random() < 0.5)
    exact, most, least = (
        wide(np.prod(factors, axes, keepdims=keep))
        for factors in (wide(x), np.maximum(abs(wide(x)), 1), np.minimum(abs(wide(x)), 1))
    )
    assumed = (most < 0.9 * LARGEST) & (least > 1.1 * LEAST_NORMAL)
    slack = abs(exact) * (x.size // exact.size) * 2.0**-11
    constants = {"axes": axes, "keep_dims": keep}
    return Case("reduce_prod", {"x": x}, exact, constants, assumed=assumed, slack=slack)


def log_of_summed_exp(x, axes):
    """Less the maximum, which comes second. Small results keep their precision."""
    top = x.max(axes, keepdims=True)
    others = np.where(x == top, 0, np.exp(x - top)).sum(axes, keepdims=True)
    return np.log1p(others + ((x == top).sum(axes, keepdims=True) - 1)), top


def reduce_log_sum_exp(rng, draw, shape=None):
    x = draw(shape or some_shape(rng, 1, 3))
    axes, keep = (-2, -1) if shape else some_axes(rng, x.ndim), bool(rng.random() < 0.5)
    if rng.random() < 0.4:  # log-probabilities, whose result cancels to nearly 0
        x = np.maximum(x - sum(log_of_summed_exp(wide(x), axes)), -LARGEST).astype(np.float16)
    if not shape and x.ndim > 1:
        x[0] = -np.inf
    exact = sum(log_of_summed_exp(wide(x), axes))
    exact = exact if keep else exact.squeeze(axes)
    return Case("reduce_log_sum_exp", {"x": x}, exact, {"axes": axes, "keep_dims": keep})


def log_softmax(rng, draw, shape=None):
    x = draw(shape or some_shape(rng))
    axis = -1 if shape else some_axis(rng, x.shape)
    epsilon = (np.float16(0), np.float32(1e-45), np.float32(1e-9))[rng.integers(3)]
    rest, top = log_of_summed_exp(wide(x), axis)
    exact = np.logaddexp(x - top - rest, np.log(float(epsilon)) if epsilon else -np.inf)
    first = f"softmax(axis = {literal(axis)}, x = {{}})"
    return Case("log", {"x": x}, exact, {"epsilon": epsilon}, first=first)


def attention(rng, draw):
    batch, (rows, columns, width, out) = some_shape(rng, 1, 2), some_shape(rng, 4, 4)
    query, key = draw((*batch, rows, width)), draw((*batch, columns, width))
    value = draw((*batch, columns, out))
    mask = (
        np.tri(rows, columns, dtype=bool),
        values(rng, (rows, columns), -1, 1),
        np.zeros((rows, columns), np.float16),
    )[rng.integers(3)]
    keys = wide(key).swapaxes(-1, -2) / np.sqrt(width)
    scores = query @ keys + (np.where(mask, 0, -np.inf) if mask.dtype == bool else mask)
    rest, top = log_of_summed_exp(scores, -1)
    exact = np.exp(scores - top - rest) @ value
    assumed = (abs(query) @ abs(keys)).max(-1, keepdims=True) <= 8
    slack = 0.01 * abs(wide(value)).max(-2, keepdims=True)
    inputs, constants = {"query": query, "key": key, "value": value}, {"attn_mask": mask}
    op = "scaled_dot_product_attention"
    return Case(op, inputs, exact, constants, assumed=assumed, slack=slack)


def matmul(rng, draw):
    depth, (batch, rows, columns) = int(rng.integers(16385, 70000)), rng.integers(1, 3, 3)
    x, y = draw((batch, rows, depth)), draw((depth, columns))
    exact = wide(x) @ wide(y)
    assumed = does_not_cancel(exact, abs(wide(x)) @ abs(wide(y)))
    flip_x, flip_y = (bool(flag) for flag in rng.random(2) < 0.5)
    inputs = {"x": x.swapaxes(1, 2) if flip_x else x, "y": y.T if flip_y else y}
    constants = {"transpose_x": flip_x, "transpose_y": flip_y}
    return Case("matmul", inputs, exact, constants, assumed=assumed)


def linear(rng, draw):
    x, bias = draw((int(rng.integers(1, 4)), int(rng.integers(16385, 17000)))), draw(1)
    weight = rng.integers(0, 3, (1, x.shape[1])).astype(np.float16)
    exact = wide(x) @ weight.T + bias
    assumed = does_not_cancel(exact, abs(wide(x)) @ weight.T + abs(bias))
    return Case("linear", {"x": x}, exact, {"weight": weight, "bias": bias}, assumed=assumed)


# A mask does its work through an `exp`, as in a softmax.
def infinite_factor(rng, draw):
    x = abs(draw(some_shape(rng)))
    exact, constants = np.exp(wide(x) * -np.inf), {"y": np.float16(-np.inf)}
    return Case("mul", {"x": x}, exact, constants, last="exp(x = {})", assumed=x >= 0.5)


def overflowing_cast(rng, draw):
    mask = np.array([-3.4e38, *values(rng, 3)], np.float32)
    constants, assumed = {"x": mask, "dtype": "fp16"}, np.ones(4, bool)
    return Case("cast", {}, np.exp(wide(mask)), constants, last="exp(x = {})", assumed=assumed)


def shaped(make, *shape):
    return lambda rng, draw: make(rng, draw, shape)


# By op: each maker, and the number of cases that it makes.
MAKERS = {
    "gather": {gather("gather", pick_slices): 20},
    "gather_along_axis": {gather("gather_along_axis", pick_elements): 20},
    "gather_nd": {gather("gather_nd", pick_coordinates): 20},
    "scatter": {scatter("scatter", pick_rows): 50},
    "scatter_along_axis": {scatter("scatter_along_axis", pick_elements): 50},
    "scatter_nd": {scatter("scatter_nd", pick_coordinates): 50},
    "slice_update": {slice_update: 30},
    "sliding_windows": {sliding_windows: 20},
    "reverse_sequence": {reverse_sequence: 20},
    "band_part": {band_part: 30, shaped(band_part, 70, 2048): 3},
    "sinh": {of_every_number("sinh", np.sinh): 1},
    "cosh": {of_every_number("cosh", np.cosh): 1},
    "asin": {of_every_number("asin", np.arcsin): 1},
    "acos": {of_every_number("acos", np.arccos): 1},
    "atanh": {of_every_number("atanh", np.arctanh): 1},
    "tan": {of_every_number("tan", np.tan): 1},
    "softplus": {of_every_number("softplus", lambda x: np.logaddexp(0, x)): 1},
    "softplus_parametric": {softplus_parametric: 30},
    "logical_and": {logical("logical_and", np.logical_and): 5},
    "logical_or": {logical("logical_or", np.logical_or): 5},
    "logical_xor": {logical("logical_xor", np.logical_xor): 5},
    "cumsum": {
        cumsum: 40,
        shaped(cumsum, 1, 65536, 1, 1): 3,
        shaped(cumsum, 1, 1, 1, 2, 9): 10,
        shaped(cumsum, 1, 1, 1, 1, 1): 6,
    },
    "reduce_prod": {reduce_prod: 50},
    "reduce_log_sum_exp": {reduce_log_sum_exp: 80, shaped(reduce_log_sum_exp, 1, 1, 300, 256): 20},
    "log": {log_softmax: 80, shaped(log_softmax, 1, 151936): 10},
    "scaled_dot_product_attention": {attention: 40},
    "matmul": {matmul: 10},
    "linear": {linear: 10},
    "mul": {infinite_factor: 10},
    "cast": {overflowing_cast: 2},
}


def cases_of(op, seed=0):
    return make_cases(MAKERS[op], op, seed)
