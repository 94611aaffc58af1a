"""Random programs of one op each, for which there is a rewrite."""

from dataclasses import dataclass, field

import numpy as np

DTYPES = {"float16": "fp16", "int32": "int32", "int64": "int32", "bool": "bool"}


def tensor(shape, dtype="fp16"):
    return f"tensor<{dtype}, {[int(size) for size in shape]}>"


def literal(value):
    if isinstance(value, str):
        return f'string("{value}")'
    array = np.asarray(value)
    return f"{tensor(array.shape, DTYPES[array.dtype.name])}({str(array.tolist()).lower()})"


@dataclass
class Case:
    op: str
    inputs: dict
    shape: tuple
    constants: dict = field(default_factory=dict)
    dtype: str = "fp16"
    # Moving data is exact. Arithmetic rounds to fp16 at every step of the rewrite.
    tolerance: float = 0
    first: str = ""

    def function(self, name):
        kinds = {k: tensor(v.shape, DTYPES[v.dtype.name]) for k, v in self.inputs.items()}
        ports = ", ".join(f"{kind} {port}" for port, kind in kinds.items())
        operands = {key: "t" if self.first else key for key in self.inputs}
        lines = [self.first]
        for index, (key, value) in enumerate(self.constants.items()):
            operands[key] = text = literal(value)
            if index % 2 == 0:
                lines.append(f"{text[: text.index('(')]} c_{key} = const()[val = {text}];")
                operands[key] = f"c_{key}"
        arguments = ", ".join(f"{key} = {operand}" for key, operand in operands.items())
        lines.append(f"{tensor(self.shape, self.dtype)} out = {self.op}({arguments});")
        return f"func {name}<ios18>({ports}) {{\n" + "\n".join(lines) + "\n} -> (out);\n"


def some_shape(rng, least=1, most=4):
    return tuple(int(size) for size in rng.integers(1, 6, rng.integers(least, most + 1)))


def values(rng, shape, low=-4.0, high=4.0):
    return rng.uniform(low, high, shape).astype(np.float16)


def some_axis(rng, shape):
    return int(rng.integers(-len(shape), len(shape)))


def pick_slices(rng, shape):
    axis = some_axis(rng, shape)
    indices = rng.integers(0, shape[axis], some_shape(rng, 0, 2))
    return {"axis": axis, "indices": indices}, np.take(np.zeros(shape), indices, axis).shape


def pick_rows(rng, shape):
    axis = some_axis(rng, shape)
    indices = rng.integers(0, shape[axis], some_shape(rng, 1, 1))
    return {"axis": axis, "indices": indices}, np.take(np.zeros(shape), indices, axis).shape


def pick_elements(rng, shape):
    axis = some_axis(rng, shape)
    picked, along = list(shape), [1] * len(shape)
    picked[axis] = along[axis] = int(rng.integers(1, 4))
    indices = rng.integers(0, shape[axis], along if rng.random() < 0.5 else picked)
    return {"axis": axis, "indices": np.broadcast_to(indices, picked)}, tuple(picked)


def pick_coordinates(rng, shape):
    depth, batch = rng.integers(1, len(shape) + 1), some_shape(rng, 1, 2)
    indices = np.stack([rng.integers(0, size, batch) for size in shape[:depth]], -1)
    return {"indices": indices}, batch + shape[depth:]


def gather(op, pick):
    def make(rng):
        shape = some_shape(rng, 1, 3)
        constants, picked = pick(rng, shape)
        if op == "gather" and rng.random() < 0.5:
            constants["indices"] = constants["indices"] - shape[constants["axis"]]
        batch = {} if op == "gather_along_axis" else {"batch_dims": 0}
        constants |= {"validate_indices": False, **batch}
        return Case(op, {"x": values(rng, shape)}, picked, constants)

    return make


def scatter(op, pick):
    def make(rng):
        shape = some_shape(rng, 1, 3)
        constants, picked = pick(rng, shape)
        mode = str(rng.choice(["update", "update", "add", "sub", "mul", "div", "max", "min"]))
        inputs = {"data": values(rng, shape), "updates": values(rng, picked, 0.75, 1.25)}
        constants |= {"mode": mode, "validate_indices": False}
        tolerance = 0 if mode in ("update", "max", "min") else 6e-3
        return Case(op, inputs, shape, constants, tolerance=tolerance)

    return make


def slice_update(rng):
    shape = some_shape(rng)
    keys = ("begin", "end", "stride", "begin_mask", "end_mask", "squeeze_mask")
    axes, picked = [], []
    for size in shape:
        while True:
            begin, end = int(rng.integers(-size, size)), int(rng.integers(-size, size + 2))
            stride = int(rng.choice([1, 1, 1, 2, 3, -1, -2]))
            open_begin, open_end = (bool(flag) for flag in rng.random(2) < 0.3)
            count = len(
                range(size)[None if open_begin else begin : None if open_end else end : stride]
            )
            if count:
                break
        squeezed = bool(picked and count == 1 and stride == 1 and not open_begin and begin % 2)
        axes.append((begin, end, stride, open_begin, open_end, squeezed))
        picked += [] if squeezed else [count]
    constants = dict(zip(keys, map(list, zip(*axes, strict=True)), strict=True))
    inputs = {"x": values(rng, shape), "update": values(rng, picked)}
    return Case("slice_update", inputs, shape, constants)


def sliding_windows(rng):
    shape = some_shape(rng, 1, 3)
    axis = int(rng.integers(len(shape)))
    size, stride = int(rng.integers(1, shape[axis] + 1)), int(rng.integers(1, 3))
    result = (*shape[:axis], (shape[axis] - size) // stride + 1, size, *shape[axis + 1 :])
    constants = {"axis": axis, "size": size, "stride": stride}
    return Case("sliding_windows", {"x": values(rng, shape)}, result, constants)


def reverse_sequence(rng):
    shape = some_shape(rng, 2)
    batch, sequence = (int(axis) for axis in rng.permutation(len(shape))[:2])
    lengths = rng.integers(0, shape[sequence] + 1, shape[batch])
    constants = {"lengths": lengths, "batch_axis": batch, "seq_axis": sequence}
    return Case("reverse_sequence", {"x": values(rng, shape)}, shape, constants)


def band_part(rng):
    x = values(rng, some_shape(rng, 2))
    x[x < -2] = -np.inf
    lower, upper = (int(bound) for bound in rng.integers(-1, 3, 2))
    return Case("band_part", {"x": x}, x.shape, {"lower": lower, "upper": upper})


def unary(op, bound):
    def make(rng):
        x = values(rng, (*some_shape(rng, 0, 3), 8), -bound, bound)
        x[..., :3] = (-bound, 0, bound)
        return Case(op, {"x": x}, x.shape, tolerance=3e-3)

    return make


def softplus_parametric(rng):
    x = values(rng, some_shape(rng, 3), -20, 20)
    constants = {name: values(rng, x.shape[1], 0.5, 2) for name in ("alpha", "beta")}
    return Case("softplus_parametric", {"x": x}, x.shape, constants, tolerance=3e-3)


def logical(op):
    def make(rng):
        shape = some_shape(rng)
        inputs = {"x": rng.random(shape[-1:]) < 0.5, "y": rng.random(shape) < 0.5}
        return Case(op, inputs, shape, dtype="bool")

    return make


def cumsum(rng):
    shape = (*some_shape(rng, 0, 2), int(rng.integers(1, 40)))
    exclusive, reverse = (bool(flag) for flag in rng.random(2) < 0.5)
    constants = {"axis": some_axis(rng, shape), "exclusive": exclusive, "reverse": reverse}
    return Case("cumsum", {"x": values(rng, shape, 0, 4)}, shape, constants, tolerance=3e-3)


def reduction(op, low, high):
    def make(rng):
        x = values(rng, some_shape(rng, 1, 3), low, high)
        axes = [int(axis) for axis in rng.permutation(x.ndim)[: rng.integers(1, x.ndim + 1)]]
        keep = bool(rng.random() < 0.5)
        if op == "reduce_log_sum_exp" and x.ndim > 1:
            x[0] = -np.inf
        constants = {"axes": [axis - x.ndim * (axis % 2) for axis in axes], "keep_dims": keep}
        shape = x.max(tuple(axes), keepdims=keep).shape
        return Case(op, {"x": x}, shape, constants, tolerance=1e-2)

    return make


def log_softmax(rng):
    x = values(rng, some_shape(rng), -2, 2)
    first = f"{tensor(x.shape)} t = softmax(axis = {literal(some_axis(rng, x.shape))}, x = x);"
    return Case("log", {"x": x}, x.shape, {"epsilon": np.float16(0)}, tolerance=4e-3, first=first)


def attention(rng):
    batch, (rows, columns, width, out) = some_shape(rng, 1, 2), some_shape(rng, 4, 4)
    inputs = {
        "query": values(rng, (*batch, rows, width), -1, 1),
        "key": values(rng, (*batch, columns, width), -1, 1),
        "value": values(rng, (*batch, columns, out), -1, 1),
    }
    mask = np.tri(rows, columns, dtype=bool) if rng.random() < 0.5 else values(rng, (rows, columns))
    shape = (*batch, rows, out)
    return Case("scaled_dot_product_attention", inputs, shape, {"attn_mask": mask}, tolerance=4e-3)


def matmul(rng):
    depth, (batch, rows, columns) = int(rng.integers(16385, 50000)), some_shape(rng, 3, 3)
    flip_x, flip_y = (bool(flag) for flag in rng.random(2) < 0.5)
    x = values(rng, (batch, *(rows, depth)[:: -1 if flip_x else 1]), 0, 0.1)
    y = values(rng, (depth, columns)[:: -1 if flip_y else 1], 0, 0.1)
    constants = {"transpose_x": flip_x, "transpose_y": flip_y}
    return Case("matmul", {"x": x, "y": y}, (batch, rows, columns), constants, tolerance=2e-3)


def linear(rng):
    depth, rows = int(rng.integers(16385, 20000)), int(rng.integers(1, 4))
    weight = rng.integers(0, 3, (2, depth)).astype(np.float16)
    constants = {"weight": weight, "bias": values(rng, 2)}
    inputs = {"x": values(rng, (rows, depth), 0, 0.01)}
    return Case("linear", inputs, (rows, 2), constants, tolerance=2e-3)


MAKERS = {
    "gather": gather("gather", pick_slices),
    "gather_along_axis": gather("gather_along_axis", pick_elements),
    "gather_nd": gather("gather_nd", pick_coordinates),
    "scatter": scatter("scatter", pick_rows),
    "scatter_along_axis": scatter("scatter_along_axis", pick_elements),
    "scatter_nd": scatter("scatter_nd", pick_coordinates),
    "sinh": unary("sinh", 11.75),
    "cosh": unary("cosh", 11.75),
    "asin": unary("asin", 1),
    "acos": unary("acos", 1),
    "atanh": unary("atanh", 0.99),
    "tan": unary("tan", 6),
    "softplus": unary("softplus", 30),
    "logical_and": logical("logical_and"),
    "logical_or": logical("logical_or"),
    "logical_xor": logical("logical_xor"),
    "reduce_prod": reduction("reduce_prod", 0.8, 1.2),
    "reduce_log_sum_exp": reduction("reduce_log_sum_exp", 5, 30),
    **{
        make.__name__: make
        for make in (
            slice_update,
            sliding_windows,
            reverse_sequence,
            band_part,
            softplus_parametric,
            cumsum,
            log_softmax,
            attention,
            matmul,
            linear,
        )
    },
}
