"""Random indexing at run time, and random arithmetic on integers and fp32, with exact results."""

import numpy as np
from fix.harness import Case, literal, some_shape, tensor, wide
from fix.rewrite_cases import MODES, numbered

DTYPES = {"int32": np.int32, "int16": np.int16, "uint16": np.uint16, "bool": bool}
DTYPES |= {"fp16": np.float16, "fp32": np.float32}
NAMES = {np.dtype(dtype): name for name, dtype in DTYPES.items()}


class Chain(Case):
    """Several statements, in which `@` stands for the case's tag. The last one gives `out@`."""

    def __init__(self, **inputs):
        super().__init__("", inputs, np.zeros(0), is_bitwise=True, assumed=True)
        self.lines, self.values = [], {f"{name}@": array for name, array in inputs.items()}

    def add(self, op, result, **arguments):
        name = f"v{len(self.lines)}_@"
        self.values[name] = self.exact = result = np.asarray(result)
        written = ", ".join(f"{key} = {self.operand(it)}" for key, it in arguments.items())
        self.lines.append(f"{tensor(result.shape, NAMES[result.dtype])} {name} = {op}({written});")
        return name

    def operand(self, value):
        if isinstance(value, tuple):
            return f"({', '.join(map(self.operand, value))})"
        return value if isinstance(value, str) and value in self.values else literal(value)

    def cast(self, x, dtype):
        return self.add("cast", self.values[x].astype(DTYPES[dtype]), x=x, dtype=dtype)

    def statements(self, tag=""):
        *lines, last = self.lines
        last = last.replace(f" v{len(lines)}_@ =", " out@ =")
        return [line.replace("@", tag) for line in (*lines, last)]

    def __repr__(self):
        return "\n".join([*self.ports(), *self.statements()])


def cache_of(rng, draw, length, rows):
    """Data with an axis of that length. A few rows are selected, so it may hold infinities."""
    shape = list(some_shape(rng, 1, 4) if length is None else some_shape(rng, 1, 2))
    axis = int(rng.integers(len(shape)))
    shape[axis] = length or int(rng.integers(max(rows, 2), 100))
    data = draw(shape)
    if rows <= 8:
        data[rng.random(shape) < 0.1] = -np.inf
    return data, axis


def some_rows(rng):
    return int(rng.choice([1, 1, 2, 8, 9, 30]))


def positions(rng, length, shape):
    """From either end, with the ends and the neighbours of 2048 among them."""
    chosen = rng.integers(-length, length, shape)
    edges = rng.choice([0, -1, -length, length - 1, 2047, 2049, -2049, 1024], shape)
    return np.int32(
        np.where((rng.random(shape) < 0.4) & (-length <= edges) & (edges < length), edges, chosen)
    )


def pick_rows(rng, data, axis, rows):
    indices = positions(rng, data.shape[axis], rows)
    return indices, {"axis": axis}, np.take(numbered(data.shape), indices, axis)


def pick_elements(rng, data, axis, rows):
    shape = [rows if i == axis else size for i, size in enumerate(data.shape)]
    indices = positions(rng, data.shape[axis], shape)
    return indices, {"axis": axis}, np.take_along_axis(numbered(data.shape), indices, axis)


def pick_coordinates(rng, data, axis, rows):
    sizes = data.shape[: min(axis + 1, 3)]
    coordinates = tuple(positions(rng, size, rows) for size in sizes)
    return np.stack(coordinates, -1), {}, numbered(data.shape)[coordinates]


def gather(op, pick, length=None):
    def make(rng, draw):
        rows = some_rows(rng) if length is None else 2
        data, axis = cache_of(rng, draw, length, rows)
        indices, constants, places = pick(rng, data, axis, rows)
        constants |= {} if op == "gather_along_axis" else {"batch_dims": 0}
        case = Chain(x=data, at=indices)
        case.add(
            op, data.ravel()[places], x="x@", indices="at@", validate_indices=False, **constants
        )
        return case

    return make


def scatter(op, pick, length=None):
    def make(rng, draw):
        rows = some_rows(rng)
        data, axis = cache_of(rng, draw, length, rows)
        indices, constants, places = pick(rng, data, axis, rows)
        mode, updates = str(rng.choice(["update"] * 6 + [*MODES])), draw(places.shape)
        result = data.flatten()
        if mode == "update":
            result[places.ravel()] = updates.ravel()
        else:
            MODES[mode].at(result, places.ravel(), updates.ravel())
        case = Chain(data=data, at=indices, new=updates)
        constants |= {"data": "data@", "indices": "at@", "updates": "new@", "mode": mode}
        case.add(op, result.reshape(data.shape), validate_indices=False, **constants)
        return case

    return make


def bounds(case, fixed, axis, position):
    """As coremltools joins them."""
    parts = tuple(position if i == axis else [int(bound)] for i, bound in enumerate(fixed))
    joined = [case.values[position][0] if i == axis else bound for i, bound in enumerate(fixed)]
    return case.add("concat", np.int32(joined), values=parts, axis=0, interleave=False)


def sliced(op, length=None):
    def make(rng, draw):
        rows = some_rows(rng)
        data, axis = cache_of(rng, draw, length, rows)
        size = data.shape[axis]
        rows = min(rows, size - 1)
        first = [int(rng.integers(n)) * int(rng.random() < 0.3) for n in data.shape]
        first[axis] = int(rng.integers(size - rows + 1))
        last = [first[axis] + rows if i == axis else n for i, n in enumerate(data.shape)]
        region = tuple(map(slice, first, last))
        at = first[axis] - size * int(last[axis] < size and rng.random() < 0.3)
        new = {"new": draw(data[region].shape)} if op == "slice_update" else {}
        case = Chain(x=data, at=np.int32([at]), **new)
        arguments = {"x": "x@", "begin": bounds(case, first, axis, "at@")}
        if op == "slice_by_size":
            arguments["size"] = list(data[region].shape)
        else:
            end = case.add("add", np.int32([at + rows]), x="at@", y=rows)
            flags = [False] * data.ndim
            arguments |= {"end": bounds(case, last, axis, end), "stride": [1] * data.ndim}
            arguments |= {"begin_mask": flags, "end_mask": flags, "squeeze_mask": flags}
        result = data[region]
        if new:
            result, arguments["update"] = data.copy(), "new@"
            result[region] = new["new"]
        case.add(op, result, **arguments)
        return case

    return make


def and_long(maker, *arguments):
    return {maker(*arguments): 20, maker(*arguments, 2048): 2, maker(*arguments, 5000): 4}


ACCESSES = {
    "gather": and_long(gather, "gather", pick_rows),
    "gather_along_axis": and_long(gather, "gather_along_axis", pick_elements),
    "gather_nd": and_long(gather, "gather_nd", pick_coordinates),
    "scatter": and_long(scatter, "scatter", pick_rows),
    "scatter_along_axis": and_long(scatter, "scatter_along_axis", pick_elements),
    "scatter_nd": and_long(scatter, "scatter_nd", pick_coordinates),
    "slice_by_index": and_long(sliced, "slice_by_index"),
    "slice_by_size": and_long(sliced, "slice_by_size"),
    "slice_update": and_long(sliced, "slice_update"),
}

ARITHMETIC = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
ARITHMETIC |= {"maximum": np.maximum, "minimum": np.minimum}
COMPARISONS = {"equal": np.equal, "not_equal": np.not_equal, "less": np.less}
COMPARISONS |= {"less_equal": np.less_equal, "greater": np.greater}
COMPARISONS |= {"greater_equal": np.greater_equal}
NUMBERS = [0, 1, -1, 2, 7, 100, 2047, 2048, 2049, -2048, 4097, 70000]


def other_operand(rng, case, x):
    """An earlier value of the same type, or a constant."""
    like = case.values[x]
    peers = [n for n, v in case.values.items() if (v.dtype, v.shape) == (like.dtype, like.shape)]
    if rng.random() < 0.3:
        name = str(rng.choice(peers))
        return name, case.values[name]
    number = like.dtype.type(rng.choice(NUMBERS[: int(rng.choice([5, 5, len(NUMBERS)]))]))
    return number, number


def compare(rng, case, x):
    op, (y, other) = str(rng.choice([*COMPARISONS])), other_operand(rng, case, x)
    return case.add(op, COMPARISONS[op](case.values[x], other), x=x, y=y)


def integer_step(rng, case, x):
    """Adds an op that reads the int32 `x`, and gives an int32."""
    value = case.values[x]
    axis, (y, other) = int(rng.integers(value.ndim)), other_operand(rng, case, x)
    op = str(
        rng.choice(
            [
                *ARITHMETIC,
                "select",
                "compare",
                "cumsum",
                "reduce_sum",
                "reduce_max",
                "tile",
                "expand_dims",
                "transpose",
                "concat",
                "abs",
                "int16",
                "slice_by_size",
                "one_hot",
            ]
        )
    )
    if op in ARITHMETIC:
        return case.add(op, ARITHMETIC[op](value, other), x=x, y=y)
    if op == "select":
        condition = compare(rng, case, x)
        return case.add(
            op, np.where(case.values[condition], value, other), cond=condition, a=x, b=y
        )
    if op in ("compare", "int16"):
        return case.cast(compare(rng, case, x) if op == "compare" else case.cast(x, op), "int32")
    if op == "cumsum":
        sums = np.cumsum(value, axis, np.int32)
        return case.add(op, sums, x=x, axis=axis, exclusive=False, reverse=False)
    if op.startswith("reduce"):
        reduced = np.int32((np.sum if op == "reduce_sum" else np.max)(value, axis, keepdims=True))
        return case.add(op, reduced, x=x, axes=[axis], keep_dims=True)
    if op == "tile":
        reps = [1 + (i == axis) for i in range(value.ndim)]
        return case.add(op, np.tile(value, reps), x=x, reps=reps)
    if op == "expand_dims" and value.ndim < 4:
        return case.add(op, np.expand_dims(value, axis), x=x, axes=[axis])
    if op == "one_hot" and value.ndim < 4:
        hot = np.int32(np.moveaxis(value[..., None] == np.arange(3), -1, axis))
        return case.add(
            op, hot, indices=x, one_hot_vector_size=3, axis=axis, on_value=1, off_value=0
        )
    if op == "transpose":
        return case.add(op, value.T, x=x, perm=list(range(value.ndim))[::-1])
    if op == "concat":
        joined = np.concatenate([value, value], axis)
        return case.add(op, joined, values=(x, x), axis=axis, interleave=False)
    if op == "slice_by_size":
        part = value[..., value.shape[-1] // 2 :]
        begin = [0] * (value.ndim - 1) + [value.shape[-1] // 2]
        return case.add(op, part, x=x, begin=begin, size=list(part.shape))
    return case.add("abs", abs(value), x=x)


def integer_island(seed, bound):
    """The same ops for each bound on the input, which reaches it. With none, they are constant."""
    rng, numbers = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    shape = some_shape(rng, 2, 3)
    sizes = np.round(np.exp2(numbers.uniform(-1, np.log2(bound or 9) + 1, shape)))
    x = np.int32(np.minimum(sizes, bound or 9) * numbers.choice([-1, 0, 1, 1], shape))
    case = Chain(x=x) if bound else Chain()
    last = "x@" if bound else case.add("identity", x, x=x)
    for _ in range(rng.integers(1, 6)):
        last = integer_step(rng, case, last)
    ending = rng.integers(4)
    if ending == 0:
        compare(rng, case, last)
    else:
        case.cast(
            case.cast(last, "fp32") if ending == 1 else last, "bool" if ending == 2 else "fp16"
        )
    return case


def scaled_image(rng, draw):
    image = np.float32(rng.integers(0, 256, (1, 3, 4, 5)))
    scale, bias = (
        np.float32(rng.choice([1 / 255, 1 / 57.6, 2])),
        np.float32(rng.uniform(-3, 0, (1, 3, 1, 1))),
    )
    case = Chain(image=image)
    scaled = case.add("mul", image * scale, x="image@", y=scale)
    case.cast(case.add("add", case.values[scaled] + bias, x=scaled, y=bias), "fp16")
    case.exact, case.is_bitwise = wide(image) * scale + bias, False
    case.slack = 2.0**-9 * (image * scale + abs(bias))
    return case


def widened(rng, draw):
    """At most one op between a cast to fp32 and a cast back."""
    x = draw(some_shape(rng))
    case = Chain(x=x)
    last = case.cast("x@", "fp32")
    op, y = (
        str(rng.choice(["none", "add", "mul", "real_div"])),
        np.float32(rng.choice([0.5, -10000])),
    )
    if op in ("mul", "real_div") and rng.random() < 0.5:
        y = np.float32(0.37)
    function = {"none": lambda x, y: x, "real_div": np.divide, **ARITHMETIC}[op]
    if op != "none":
        last = case.add(op, function(case.values[last], y), x=last, y=y)
    case.cast(
        case.add("transpose", case.values[last].T, x=last, perm=list(range(x.ndim))[::-1]), "fp16"
    )
    case.exact, case.is_bitwise = function(wide(x), wide(y)).T, False
    return case
