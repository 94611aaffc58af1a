"""Applying the fix that a finding offers mends the program."""

import pytest

BYTES = "tensor<int8, [2]>([1, 2])"
IMAGE = "tensor<fp16, [1, 2, 4, 4]>"
WEIGHT = "tensor<fp16, [2, 2, 1, 1]>([[[[1]], [[0]]], [[[0]], [[1]]]])"

# The statement, whether its fixes are safe, and what the mended statement holds.
CASES = [
    (f"{IMAGE} y = log(x = x)", True, "log(x = x, epsilon = fp16(0x0p+0))"),
    (f"{IMAGE} y = conv(weight = {WEIGHT}, x = x)", True, "pad = tensor<int32, [4]>([0, 0, 0, 0])"),
    (f"{IMAGE} y = layer_norm(x = x)", True, "axes = tensor<int32, [4]>([0, 1, 2, 3])"),
    (
        "tensor<fp16, [1, 2, 4, 1]> y = linear(x = x, weight = w)",
        True,
        "tensor<fp16, [1]>([0x0p+0])",
    ),
    (
        "tensor<int32, [1, 2]> y = fill(shape = tensor<int32, [2]>([1, 2]))",
        True,
        "value = int32(0)",
    ),
    (
        "tensor<fp16, [2]> y = constexpr_affine_dequantize(axis = int32(0), quantized_data = q, "
        'scale = fp16(1), zero_point = int8(0))[name = string("y")]',
        True,
        f'()[name = string("y"), quantized_data = {BYTES}, ',
    ),
    (
        f'{IMAGE} y = gelu(x = x)[mode = string("EXACT")]',
        True,
        'gelu(x = x, mode = string("EXACT"));',
    ),
    (f"{IMAGE} y = rellu(x = x)", False, " relu(x = x)"),
    (f"{IMAGE} y = softmax(axes = int32(1), x = x)", False, "axis = int32(1)"),
    (f'{IMAGE} y = gelu(mode = string("exact"), x = x)', False, 'string("EXACT")'),
    ("fp16 y = less(x = x, y = x)", False, "tensor<bool, [1, 2, 4, 4]> y"),
    ("tensor<fp16, [7, 9]> y = relu(x = open)", False, "tensor<fp16, [7, 8]> y"),
]


def program(line):
    return f"""program(1.3) {{ func main<ios18>({IMAGE} x, tensor<fp16, [?, 8]> open) {{
tensor<int8, [2]> q = const()[val = {BYTES}];
tensor<fp16, [1, 4]> w = const()[val = tensor<fp16, [1, 4]>([[1, 2, 3, 4]])];
{line}
}} -> (y); }}"""


@pytest.mark.parametrize(("statement", "safe", "expected"), CASES)
def test_the_fix_mends_the_statement(milgate, statement, safe, expected):
    line, flags = statement + ";", ("--route", "none")
    fixes = [found["fix"] for found in milgate.findings(program(line), *flags)]
    assert {fix["safe"] for fix in fixes} == {safe}
    for edit in sorted((e for fix in fixes for e in fix["edits"]), key=lambda e: -e["column"]):
        line = line[: edit["column"] - 1] + edit["replacement"] + line[edit["end_column"] - 1 :]
    assert expected in line
    assert milgate.findings(program(line), *flags) == []
