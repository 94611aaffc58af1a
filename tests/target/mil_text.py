"""Short ways to write the programs that these tests check."""


def tensor(*dims, dtype="fp16"):
    return f"tensor<{dtype}, [{', '.join(map(str, dims))}]>"


def ints(*numbers):
    return f"{tensor(len(numbers), dtype='int32')}({list(numbers)})"


ROW = tensor(1, 32)


def function(inputs, statements, outputs="y", name="main", attributes=""):
    body = "".join(f"    {statement};\n" for statement in statements)
    return f"func {name}<ios18>({', '.join(inputs)}){attributes} {{\n{body}}} -> ({outputs});\n"


def program(*functions):
    return f"program(1.3)\n{{\n{''.join(functions)}}}\n"


def main(*parts, **named):
    return program(function(*parts, **named))


def unary(call, *dims, dtype="fp16"):
    kind = tensor(*(dims or (1, 32)), dtype=dtype)
    return main([f"{kind} x"], [f"{kind} y = {call}"])


def weight(name, *dims, file="weight", dtype="fp16"):
    kind = tensor(*dims, dtype=dtype)
    blob = f'BLOBFILE(path = string("@model_path/{file}.bin"), offset = uint64(64))'
    return f"{kind} {name} = const()[val = {kind}({blob})]"


def cast(x, dtype):
    return f'cast(dtype = string("{dtype}"), x = {x})'


def conv(x, w):
    return (
        f"conv(dilations = {ints(1, 1)}, groups = int32(1), pad = {ints(0, 0, 0, 0)}, "
        f'pad_type = string("valid"), strides = {ints(1, 1)}, weight = {w}, x = {x})'
    )


def matmul(x, y):
    return f"matmul(transpose_x = bool(false), transpose_y = bool(true), x = {x}, y = {y})"


def gather(x, indices):
    return (
        f"gather(axis = int32(0), batch_dims = int32(0), indices = {indices}, "
        f"validate_indices = bool(false), x = {x})"
    )


def slice_update(x):
    mask = "tensor<bool, [2]>([false, false])"
    return (
        f"slice_update(begin = {ints(0, 0)}, begin_mask = {mask}, end = {ints(1, 32)}, "
        f"end_mask = {mask}, squeeze_mask = {mask}, stride = {ints(1, 1)}, update = x, x = {x})"
    )


def flexible(default, label, kind, entries):
    """The attribute for one input, `x`."""
    return (
        " [FlexibleShapeInformation = tuple<tuple<string, dict<string, tensor<int32, [?]>>>, "
        f'tuple<string, dict<string, {kind}>>>((("DefaultShapes", {{{{"x", {default}}}}}), '
        f'("{label}", {entries})))]'
    )


RANGE = flexible(
    [8, 32], "RangeDims", "list<tensor<int32, [2]>, ?>", '{{"x", [[1, 64], [32, 32]]}}'
)
ENUMERATED = flexible(
    [8, 32],
    "EnumeratedShapes",
    "dict<string, tensor<int32, [?]>>",
    '{{"a", {{"x", [8, 32]}}}, {"b", {{"x", [16, 32]}}}}',
)
