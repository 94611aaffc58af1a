"""Habits of Python that generators carry into MIL text."""

import pytest
from fix.harness import mend, tensor

ROW, ROWS = tensor((1, 32)), tensor((2, 32))
ANY = ("--unsafe-fixes", "--route=none")


def text(*statements, ending="} -> (y);"):
    body = "".join(f"        {statement}\n" for statement in statements)
    return f"program(1.3)\n{{\n    func main<ios18>({ROW} x) {{\n{body}    {ending}\n}}\n"


@pytest.mark.parametrize(
    ("statement", "brace", "outputs"),
    [
        ("return y;", "}", "y"),
        ("return y", "}", "y"),
        ("return y, z;", "};", "y, z"),
        ("return (y, z);", "}", "y, z"),
        ("return(y,)", "}", "y"),
        ("return [y, z]", "}", "y, z"),
    ],
)
def test_returned_values_become_outputs(milgate, statement, brace, outputs):
    body = (f"{ROW} y = relu(x = x);", f"{ROW} z = abs(x = x);")
    before = text(*body, statement, ending=brace)
    assert len(milgate.findings(before)) == 1
    after = mend(milgate, before)
    assert after == text(*body, ending=f"}} -> ({outputs});")


@pytest.mark.parametrize(
    ("kind", "call", "named", "is_safe"),
    [
        (ROW, "relu(x)", "relu(x = x)", True),
        (ROW, "add(x, fp16(1))", "add(x = x, y = fp16(1))", False),
        (ROW, "sub(x, y = x)", "sub(x = x, y = x)", False),
        (ROW, "softmax(x, -1)", "softmax(x = x, axis = int32(-1))", False),
        (
            ROW,
            "reshape(x, tensor<int32, [2]>([1, 32]))",
            "reshape(x = x, shape = tensor<int32, [2]>([1, 32]))",
            False,
        ),
        (
            ROWS,
            "concat(x, x, axis = int32(0), interleave = bool(false))",
            "concat(values = (x, x), axis = int32(0), interleave = bool(false))",
            False,
        ),
        (ROW, "relu(x, x)", "relu(x, x)", False),
    ],
)
def test_arguments_get_the_names_of_their_positions(milgate, kind, call, named, is_safe):
    before, after = (text(f"{kind} y = {it};") for it in (call, named))
    assert mend(milgate, before, *ANY) == after
    assert not is_safe or mend(milgate, before) == after


def test_a_name_that_is_assigned_again_is_renamed(milgate):
    def lines(a, b, c, d):
        return (
            f"{ROW} {a} = relu(x = x);",
            f"{ROW} {b} = abs(x = {a});",
            f"{tensor((32,))} {c} = squeeze(x = {b});",
            f"{ROW} y_1 = add(x = {c}, y = x);",
            f"{ROW} {d} = exp(x = y_1);",
        )

    before = text(*lines(*"ssss"), ending="} -> (y_1);")
    after = text(*lines("s", "s_1", "s_2", "s_3"), ending="} -> (y_1);")
    assert mend(milgate, before, *ANY).replace("s_3", "s_2") == after.replace("s_3", "s_2")
    assert mend(milgate, before, "--route=none") == before


def test_the_value_that_is_returned_keeps_its_name(milgate):
    before = text(f"{ROW} y = relu(x = x);", f"{ROW} y = abs(x = y);")
    after = text(f"{ROW} y_1 = relu(x = x);", f"{ROW} y = abs(x = y_1);")
    assert mend(milgate, before, *ANY) == after


def test_nothing_is_renamed_while_a_use_is_hidden(milgate):
    before = text(f"{ROW} s = relu(x = x);", f"{ROW} s = abs(x = s);", f"{ROW} y = relu(s, s);")
    assert mend(milgate, before, *ANY) == before


@pytest.mark.parametrize(
    ("call", "mended"),
    [
        ("mul(x = x, y = fp32(0.125))", "mul(x = x, y = fp16(0.125))"),
        ("sub(x = int32(1), y = x)", "sub(x = fp16(1), y = x)"),
        ("add(x = x, y = fp32(-1e9))", "add(x = x, y = fp16(-10000))"),
        ("add(x = x, y = tensor<fp32, [1]>([2]))", "add(x = x, y = tensor<fp16, [1]>([2]))"),
        ("softmax(axis = int64(1), x = x)", "softmax(axis = int32(1), x = x)"),
        ("add(x = x, y = fp32(1e-12))", None),
        ("real_div(x = x, y = fp32(1e9))", None),
    ],
)
def test_a_constant_takes_the_type_that_its_op_needs(milgate, call, mended):
    before = text(f"{ROW} y = {call};")
    assert mend(milgate, before, *ANY) == text(f"{ROW} y = {mended or call};")


def test_a_named_constant_is_retyped_where_it_stands(milgate):
    def lines(dtype):
        return text(f"{dtype} c = const()[val = {dtype}(3)];", f"{ROW} y = mul(x = x, y = c);")

    assert mend(milgate, lines("fp32"), *ANY) == lines("fp16")


def test_a_decoding_step_with_every_habit_passes(milgate):
    cache, row, scores = tensor((1, 8, 256, 64)), tensor((1, 8, 1, 64)), tensor((1, 8, 1, 256))
    before = f"""program(1.3)
[buildInfo = dict<string, string>({{"name", "decode"}})]
{{
    func decode<ios18>({row} q, {row} k, {cache} kc, {cache} vc, tensor<int32, [1]> pos) {{
        {cache} kn = scatter(data = kc, indices = pos, updates = k, axis = 2)
        {scores} s = matmul(x = q, y = kn, transpose_y = true);
        {scores} s = mul(x = s, y = 0.125);
        {scores} m = add(x = s, y = fp32(-1e9));
        tensor<f16, [1, 8, 1, 256]> p = softmax(x = m, dim = -1);
        {row} o = matmul(p, vc);
        return o, kn;
    }}
}}
"""
    done = milgate("check", "--fix", "--unsafe-fixes", "-", stdin=before)
    assert done.returncode == 0, done.stderr
    assert "m = add(x = s_1," in done.stdout
