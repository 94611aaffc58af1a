"""Every rewrite keeps the numbers, or says what it assumes; and its result passes the gate."""

import re
import struct
from functools import partial

import numpy as np
import pytest
from fix.harness import (
    ROUNDING,
    SEEDS,
    Case,
    fixable,
    hold_to_exact,
    is_as_near,
    literal,
    mend,
    program,
    program_of,
    results_of,
    rows_of,
    tensor,
    values,
)
from fix.rewrite_cases import MAKERS, cases_of, log_softmax, reduce_log_sum_exp

ROW, PAIR = tensor((1, 32)), tensor((2,))
# h15 takes `logical_and`, and a `slice_update` under one release.
FLAGS = {"logical_and": ("--target", "m1")}
DEFAULT_FLAGS = ("--target", "m3", "--os", "26", "--ignore", "ane/extent")
# The only ops that may have an unsafe rewrite.
SOMETIMES_UNSAFE = {"cumsum", "reduce_prod", "scaled_dot_product_attention", "softplus_parametric"}
ALWAYS_UNSAFE = {"matmul", "linear", "mul", "cast"}


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("op", MAKERS)
def test_a_rewrite_is_as_near_the_exact_result_as_the_op_was(optimised, evaluate, op, seed):
    safe = hold_to_exact(optimised, evaluate, cases_of(op, seed), *FLAGS.get(op, DEFAULT_FLAGS))
    assert all(safe) or op in SOMETIMES_UNSAFE | ALWAYS_UNSAFE
    assert not any(safe) or op not in ALWAYS_UNSAFE


def test_every_rewrite_has_a_case():
    for name, ops in rows_of("ops"):
        assert f"test_the_rewrite_of_{name}" in globals() or set(ops or [name]) <= set(MAKERS)


@pytest.mark.parametrize("op", MAKERS)
def test_the_result_passes_the_gate(milgate, op):
    flags = FLAGS.get(op, DEFAULT_FLAGS)
    cases = [case for case in cases_of(op)[:10] if case.exact.size < 1 << 16]
    before = program_of(*cases)
    (rule,) = {d["rule"] for d in fixable(milgate, before, *flags)}
    after = mend(milgate, before, "--unsafe-fixes", *flags)
    left = milgate.findings(after, *flags)
    assert not [d for d in left if d["rule"] == rule or d["severity"] == "error"]
    assert mend(milgate, after, "--unsafe-fixes", *flags) == after
    assert not re.search(r"\((begin|shape|axes) = tensor<", after)


@pytest.mark.parametrize("op", MAKERS)
def test_a_plain_check_promises_what_the_fix_does(optimised, op):
    """It builds no rewrite, so this holds the conditions of each to what can be built."""
    flags = FLAGS.get(op, DEFAULT_FLAGS)
    for case in cases_of(op)[:4]:
        fixed = program_of(case)
        for text in (fixed, with_unknown_sizes(fixed)):
            shown = optimised("check", *flags, "-", stdin=text).stdout
            promised = re.findall(r"`--fix.*", shown)
            helps = (d["help"] for d in fixable(optimised, text, *flags))
            assert promised == [found for h in helps for found in re.findall(r"`--fix.*", h)]


def test_a_plain_check_promises_no_fix_for_what_is_invalid(milgate):
    returned = f"func main<os18>({ROW} x) {{ {ROW} y = abs(x = x); }} -> (x, y);"
    misread = f"func main<ios18>(state<{ROW}> s) {{ {PAIR} y = read_state(input = s); }} -> (y);"
    for function, rule in ((returned, "ane/input-is-output"), (misread, "ane/state")):
        shown = milgate("check", "-", stdin=program(function)).stdout
        assert rule in shown
        assert "`--fix" not in shown


def test_bounds_that_are_computed_from_constants_will_do(milgate):
    text = program(f"""func main<ios18>({ROW} x, {tensor((1, 2))} row) {{
        tensor<int32, [2]> end = add(x = {literal([0, 1])}, y = int32(1));
        {ROW} y = slice_update(begin = {literal([0, 0])}, end = end, update = row, x = x);
    }} -> (y);""")
    assert "`--fix` writes it as slices" in milgate("check", "-", stdin=text).stdout
    assert "slice_update" not in mend(milgate, text)


@pytest.mark.parametrize(("users", "has_fix"), [(2, True), (300, False)])
def test_a_long_list_of_indices_is_read_unless_too_many_share_it(milgate, users, has_fix):
    kind, indices = tensor((4096,)), literal(np.arange(4096))
    call = "gather(axis = int32(0), batch_dims = int32(0), indices = i, x = x, "
    call += "validate_indices = bool(false))"
    body = "".join(f"{kind} y{i} = {call};" for i in range(users))
    constant = f"tensor<int32, [4096]> i = const()[val = {indices}];"
    text = program(f"func main<ios18>({kind} x) {{ {constant} {body} }} -> (y0);")
    assert ("`--fix`" in milgate("check", "--target=m3", "-", stdin=text).stdout) == has_fix
    assert bool(fixable(milgate, text, "--target=m3")) == has_fix


def with_unknown_sizes(text):
    """The first axis of every value that is no constant."""
    return re.sub(r"(tensor<\w+, \[)\d+([\d, ]*\]> (?!c_))", r"\1?\2", text)


def with_ane_log_sum_exp(text):
    """The ANE does not subtract the maximum, and its sum is in fp16."""
    types = dict(pair[::-1] for pair in re.findall(r"(tensor<[^>]*>) (\w+) =", text))

    def in_steps(match):
        result, name, arguments, x = match.groups()
        return (
            f"{types[x]} {name}_terms = exp(x = {x});\n"
            f"{result} {name}_sum = reduce_sum({arguments}x = {name}_terms);\n"
            f"{result} {name} = log(epsilon = fp16(0), x = {name}_sum);"
        )

    text, count = re.subn(
        r"(tensor<[^>]*>) (\w+) = reduce_log_sum_exp\((.*)x = (\w+)\);", in_steps, text
    )
    assert count
    return text


@pytest.mark.parametrize("is_known", [True, False], ids=["fixed", "unknown length"])
@pytest.mark.parametrize("make", [log_softmax, reduce_log_sum_exp])
def test_a_long_sum_of_exponentials_does_not_overflow(optimised, evaluate, make, is_known):
    for seed, level in enumerate([0, 100, -60, 0, 3, -0.5]):
        rng = np.random.default_rng(seed)
        case = make(rng, partial(values, rng, low=level, high=level + seed // 3), (1, 151936))
        text = program_of(case) if is_known else program_of(case).replace("151936", "?")
        rewritten = mend(optimised, text)
        (before,), (after,), (on_ane,) = (
            results_of(evaluate, version, [case])
            for version in (text, rewritten, with_ane_log_sum_exp(rewritten))
        )
        assert is_as_near(after, before, case.exact).all()
        np.testing.assert_allclose(on_ane, case.exact, rtol=ROUNDING, atol=0.01)


@pytest.mark.parametrize("op", ["band_part", "cumsum"])
def test_a_mask_is_not_written_out(milgate, op):
    x = np.zeros((1, 2048) if op == "cumsum" else (2048, 2048), np.float16)
    constants = {"lower": 5, "upper": 0}
    if op == "cumsum":
        constants = {"axis": 1, "exclusive": False, "reverse": False}
    after = mend(milgate, program_of(Case(op, {"x": x}, x, constants)))
    assert f"{op}(" not in after
    assert len(after) < 6000


def rows(indices, inputs=None):
    constants = {"axis": 0, "validate_indices": False} | ({} if inputs else {"indices": indices})
    x = np.zeros((1000, 32), np.float16)
    return Case("gather", {"x": x, **(inputs or {})}, np.zeros((len(indices), 32)), constants)


@pytest.mark.parametrize(
    ("case", "target"),
    [
        (rows([0] * 3000, {"indices": np.zeros(3000, np.int32)}), "m3"),
        (rows([1000]), "m3"),
        (rows(list(range(0, 1000, 2))), "m3"),
        (cases_of("tan")[0], "m1"),
    ],
    ids=["many run-time indices", "out of range", "too many pieces", "no sine on the chip"],
)
def test_nothing_is_offered_without_a_good_equivalent(milgate, case, target):
    findings = milgate.findings(program_of(case), "--target", target)
    assert any(d["rule"] in ("ane/index-op", "ane/op") for d in findings)
    assert not any("fix" in d for d in findings)


@pytest.mark.parametrize(
    ("op", "argument"),
    [("scatter", "mode"), ("scatter_nd", "mode"), ("cumsum", "axis"), ("log", "axis")],
)
def test_no_rewrite_settles_an_argument_that_is_missing(milgate, op, argument):
    case = cases_of(op)[0]
    case.constants.pop(argument, None)
    case.first = case.first and "softmax(x = {})"
    text = program_of(case)
    assert "`--fix`" not in milgate("check", "-", stdin=text).stdout
    assert mend(milgate, text) == text
    assert f"out0 = {op}(" not in mend(milgate, text, "--unsafe-fixes")


def test_one_check_gives_every_finding_its_rewrite(milgate):
    chain = "".join(f"{ROW} v{i + 1} = sinh(x = v{i});\n" for i in range(900))
    text = program(f"func main<ios18>({ROW} v0) {{\n{chain}}} -> (v900);\n")
    assert len(fixable(milgate, text)) == 900
    assert "sinh(" not in mend(milgate, text)


def test_repeats_that_a_report_folds_away_are_mended_in_one_round(optimised):
    """A few in each round would use up the checks that a mending may take."""
    chain = "".join(f"{ROW} v{i + 1} = sinh(x = v{i});\n" for i in range(4000))
    text = program(f"func main<ios18>({ROW} v0) {{\n{chain}}} -> (v4000);\n")
    assert "sinh(" not in optimised("check", "--fix", "-", stdin=text).stdout


@pytest.mark.parametrize("seed", range(3))
def test_the_rewrite_of_returned_input(milgate, evaluate, seed):
    rng = np.random.default_rng(seed)
    x = values(rng, rng.integers(1, 6, 3))
    kind = tensor(x.shape)
    before = program(f"func main<ios18>({kind} x) {{ {kind} x_out = abs(x = x); }} -> (x, x_out);")
    assert mend(milgate, before) == before
    done = milgate("check", "--fix", "--unsafe-fixes", "--route=coreml", "-", stdin=before)
    assert done.returncode == 0
    assert "the caller reads the output under the name `x_out_0`" in done.stderr
    expected = evaluate(before, {"x": x}, "x", "x_out")
    np.testing.assert_array_equal(evaluate(done.stdout, {"x": x}, "x_out_0", "x_out"), expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_rewrite_of_states(milgate, evaluate, seed):
    rng = np.random.default_rng(seed)
    length, width = int(rng.integers(3, 9)), int(rng.integers(1, 40))
    at, cache, row = int(rng.integers(length)), tensor((length, width)), tensor((1, width))
    before = program(f"""func main<ios18>(state<{cache}> kv, state<{row}> bias, {row} x) {{
        {cache} old = read_state(input = kv);
        {cache} new = slice_update(begin = {literal([at, 0])}, end = {literal([at + 1, width])},
            update = x, x = old);
        write_state(data = new, input = kv);
        {cache} stored = read_state(input = kv);
        {cache} twice = add(x = stored, y = stored);
        write_state(data = twice, input = kv);
        {cache} last = read_state(input = kv);
        {row} b = read_state(input = bias);
        {cache} y = add(x = last, y = b);
    }} -> (y);""")
    assert milgate("check", "--fix", "-", stdin=before).stdout == before
    done = milgate("check", "--fix", "--unsafe-fixes", "-", stdin=before)
    assert done.returncode == 0, done.stderr
    (output,) = re.findall(r"and then the last `(\w+)` as `kv`\n", done.stderr)

    x = values(rng, (1, width))
    zeros = {"kv": np.zeros((length, width), np.float16), "bias": np.zeros_like(x)}
    y, kv = evaluate(done.stdout, {"x": x, **zeros}, "y", output)
    np.testing.assert_array_equal(y, evaluate(before, {"x": x}, "y")[0])
    (second,) = evaluate(done.stdout, {"x": x, "kv": kv + 1, "bias": x}, output)
    expected = kv + 1
    expected[at] = x
    np.testing.assert_array_equal(second, expected * 2)


def test_the_rewrite_of_state_write(milgate, evaluate):
    before = program(f"""func main<ios18>(state<{ROW}> s, {ROW} x) {{
        write_state(data = x, input = s);
        {ROW} y = read_state(input = s);
    }} -> (y);""")
    done = milgate("check", "--fix", "--target=m4", "--os=26", "-", stdin=before)
    assert done.returncode == 0, done.stderr
    x = values(np.random.default_rng(0), (1, 32))
    np.testing.assert_array_equal(evaluate(done.stdout, {"x": x}, "y")[0], x)


def test_the_rewrite_of_fp32_ports(milgate, evaluate):
    wide_row = tensor((1, 32), "fp32")
    before = program(f"""func main<ios18>({wide_row} x) {{
        {ROW} a = cast(dtype = string("fp16"), x = x);
        {ROW} b = relu(x = a);
        {wide_row} y = cast(dtype = string("fp32"), x = b);
    }} -> (y);""")
    for flags in (("--target=m4",), ("--target=m1", "--route=coreml")):
        assert mend(milgate, before, "--unsafe-fixes", *flags) == before
    done = milgate("check", "--fix", "--unsafe-fixes", "--target=m1", "-", stdin=before)
    assert done.returncode == 0, done.stderr
    x = values(np.random.default_rng(0), (1, 32))
    np.testing.assert_array_equal(evaluate(done.stdout, {"x": x}, "y")[0], x.clip(0), strict=True)


def ranged(low, usual, high, statement, leading=()):
    shapes = "dict<string, tensor<int32, [?]>>"
    kind = f"tensor<fp16, [{''.join(f'{size}, ' for size in leading)}?]>"
    ranges = [*([size, size] for size in leading), [low, high]]
    return program(
        f"func main<ios18>({kind} input) "
        f"[FlexibleShapeInformation = tuple<tuple<string, {shapes}>, "
        "tuple<string, dict<string, list<tensor<int32, [2]>, ?>>>>((("
        f'"DefaultShapes", {{{{"input", {[*leading, usual]}}}}}), '
        f'("RangeDims", {{{{"input", {ranges}}}}})))] '
        f"{{ {statement} }} -> (y);"
    )


@pytest.mark.parametrize(
    ("low", "high", "sizes"), [(1, 64, [1, 4, 64]), (0, -1, [4]), (4, 9, [4, 9])]
)
def test_the_rewrite_of_ranges(milgate, evaluate, low, high, sizes):
    before = ranged(low, 4, high, "tensor<fp16, [?]> y = tanh(x = input);")
    assert milgate("check", "--fix", "-", stdin=before).stdout == before
    done = milgate("check", "--fix", "--unsafe-fixes", "-", stdin=before)
    assert done.returncode == 0, done.stderr
    assert "the caller pads" in done.stderr
    listed = dict(re.findall(r'\{"(\w{8})", \{\{"input", \[(\d+)\]', done.stdout))
    assert sorted(int(size) for size in listed.values()) == sizes
    assert listed["9e38c1a4"] == "4"  # the key that Apple's compiler gives this shape
    for size in sizes:
        inputs = {"input": values(np.random.default_rng(size), size)}
        expected = evaluate(before, inputs, "y")
        np.testing.assert_array_equal(evaluate(done.stdout, inputs, "y"), expected)


WIDE_RELU = "tensor<fp16, [1, 1, 1, ?]> y = relu(x = input);"
PAIRS = f"tensor<fp16, [?, 2]> y = reshape(shape = {literal([-1, 2])}, x = input);"


@pytest.mark.parametrize(
    ("statement", "high", "flags", "sizes", "left_out"),
    [
        (WIDE_RELU, 131072, (), [1, 64], 131072),
        (WIDE_RELU, 32768, ("--target=m1",), [1, 64], 32768),
        (WIDE_RELU, 32768, ("--target=m1", "--route=coreml"), [1, 64], 32768),
        (PAIRS, 128, (), [64, 128], 1),
    ],
    ids=["no chip", "the named chip", "through Core ML", "invalid"],
)
def test_no_shape_is_enumerated_that_is_refused(milgate, statement, high, flags, sizes, left_out):
    before = ranged(1, 64, high, statement, (1, 1, 1))
    done = milgate("check", "--fix", "--unsafe-fixes", *flags, "-", stdin=before)
    assert done.returncode == 0, done.stderr
    listed = re.findall(r'\{"\w{8}", \{\{"input", \[1, 1, 1, (\d+)\]', done.stdout)
    assert sorted(map(int, listed)) == sizes
    assert f"(input = [1, 1, 1, {left_out}]), which is left out" in done.stderr


def test_a_range_whose_default_is_refused_has_no_fix(milgate):
    assert not fixable(milgate, ranged(1, 131072, 131072, WIDE_RELU, (1, 1, 1)))


def test_a_rewrite_keeps_comments_layout_and_line_ends(milgate):
    def text(*lines):
        body = "".join(f"  {line}\n" for line in lines)
        return program(f"func main<ios18>({ROW} x) {{\n{body}}} -> (y);\n").replace("\n", "\r\n")

    before = text(
        "// before",
        f"{ROW} y_1 = relu(x = x);",
        f'{ROW}  y = tan(x = /* within */ y_1)[name = string("n")]; // after',
    )
    done = milgate("check", "--fix", "--target", "m3", "-", stdin=before, binary=True)
    assert done.stdout.decode() == text(
        "// before",
        f"{ROW} y_1 = relu(x = x);",
        f'{ROW} y_0 = sin(x = y_1)[name = string("y_0")];',
        f'{ROW} y_2 = cos(x = y_1)[name = string("y_2")];',
        f'{ROW}  y = /* within */ real_div(x = y_0, y = y_2)[name = string("n")]; // after',
    )


def test_a_mask_is_mended_where_it_stands_unless_others_use_it(milgate):
    def text(mask, *statements):
        lines = [f"{PAIR} m = const()[val = {PAIR}({mask})];", *statements]
        return program(f"func main<ios18>({PAIR} x) {{ {' '.join(lines)} }} -> (y);")

    product = f"{PAIR} y = mul(x = x, y = m);"
    after = mend(milgate, text("[0.5,  -inf]", product), "--unsafe-fixes")
    assert after == text("[0.5,  -10000.0]", product)

    other = f"{PAIR} z = add(x = x, y = m);"
    after = mend(
        milgate, text("[0.5, -inf]", other, product), "--unsafe-fixes", "--ignore=ane/dead-op"
    )
    assert f"([0.5, -inf])]; {other}" in after
    assert not fixable(milgate, after, "--ignore=ane/dead-op")


def test_a_rewrite_within_a_block_stays_there(milgate, evaluate):
    before = program(f"""func main<ios18>(bool p, {ROW} x) {{
        {ROW} y = cond(pred = p) {{ {ROW} a = softplus(x = x); }} -> (a) {{ }} -> (x);
    }} -> (y);""")
    after = mend(milgate, before, "--ignore=ane/op")
    inputs = {"p": np.array(True), "x": values(np.random.default_rng(0), (1, 32))}
    assert after.index("cond(") < after.index("relu(")
    np.testing.assert_allclose(*(evaluate(text, inputs, "y") for text in (after, before)), ROUNDING)


def gather(name, indices, x="x", axis="int32(1)"):
    arguments = f"axis = {axis}, indices = {indices}, validate_indices = bool(false), x = {x}"
    return f"{tensor((1, 2))} {name} = gather({arguments});"


INDICES = "tensor<int32, [2]>"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_what_rewrites_leave_unused_is_deleted(milgate, line_end):
    kept = [
        f"{INDICES} never_read = const()[val = {literal([0, 1])}];",
        "int32 axis = const()[val = int32(1)];",
        f"{ROW} p = softmax(axis = axis, x = x);",
        f"{INDICES} noted = const()[val = /* why */ {literal([0, 1])}];",
        "// milgate: ignore perf/",
        f"{INDICES} silenced = const()[val = {literal([0, 1])}];",
    ]
    lines = [
        f"{INDICES} gone_first = const()[val = {literal([0, 3])}];",
        *kept,
        f"{INDICES} gone_shared = add(x = gone_first, y = int32(1));",
        f"{ROW} gone_softmax = softmax(axis = axis, x = x);",
        f"{ROW} y = log(epsilon = fp16(0), x = gone_softmax);",
        gather("a", "gone_shared", axis="axis"),
        gather("b", "gone_shared", "p"),
        gather("c", "noted"),
        gather("d", "silenced"),
    ]
    body = "".join(f"  {line}\n" for line in lines)
    functions = (f"func {name}<ios18>({ROW} x) {{\n{body}}} -> (y, a, b, c, d);\n" for name in "fg")
    before = program(*functions).replace("\n", line_end)
    done = milgate("check", "--fix", "--target=m3", "-", stdin=before, binary=True)
    after = done.stdout.decode()
    assert done.returncode == 0, done.stderr
    assert "gone" not in after
    assert after.count("{" + "".join(f"{line_end}  {line}" for line in kept)) == 2
    assert all(line.strip() for line in after.splitlines())
    assert after.count("\n") == after.count(line_end)


def test_a_rewrite_leaves_no_dead_op_that_the_compiler_refuses(milgate):
    before = program(f"""func main<ios18>({ROW} x, {ROW} row) {{
        {ROW} old = mul(x = x, y = fp16(2));
        {ROW} new = scatter(axis = int32(0), data = old, indices = {literal([0])},
            mode = string("update"), updates = row, validate_indices = bool(false));
        {ROW} y = add(x = x, y = new);
    }} -> (y);""")
    done = milgate("check", "--fix", "--strict", "-", stdin=before)
    assert done.returncode == 0, done.stderr
    assert "old" not in done.stdout


def test_an_unused_op_that_has_a_rewrite_is_deleted(milgate):
    def text(*unused):
        lines = "\n".join([*unused, f"{ROW} y = relu(x = x);"])
        return program(f"func main<ios18>({ROW} x) {{\n{lines}\n}} -> (y);")

    harmless = f"{ROW} c = abs(x = x);"
    before = text(f"{ROW} a = sinh(x = x);", f"{ROW} b = softplus(x = x);", harmless)
    assert mend(milgate, before) == text(harmless)


@pytest.fixture
def stored_indices(tmp_path):
    record = struct.pack("<IIQQ40x2i", 0xDEADBEEF, 14, 8, 128, 7, -1)
    (tmp_path / "w.bin").write_bytes(struct.pack("<II56x", 1, 2) + record)
    blob = 'BLOBFILE(path = string("@model_path/w.bin"), offset = uint64(64))'
    lines = f"{INDICES} i = const()[val = {INDICES}({blob})]; {gather('y', 'i')}"
    (tmp_path / "k.mil").write_text(program(f"func main<ios18>({ROW} x) {{ {lines} }} -> (y);"))
    return tmp_path / "k.mil"


def test_indices_are_read_from_a_weight_file(milgate, evaluate, stored_indices):
    assert "`--fix` writes" in milgate("check", "--target=m3", stored_indices).stdout
    assert milgate("check", "--fix", "--target=m3", stored_indices).returncode == 0
    after = stored_indices.read_text()
    assert "BLOBFILE" not in after
    x = np.arange(32, dtype=np.float16)[None]
    assert evaluate(after, {"x": x}, "y")[0].tolist() == [[7, 31]]


def test_no_fix_is_promised_from_weights_that_are_missing(milgate, stored_indices):
    stored_indices.with_name("w.bin").unlink()
    shown = milgate("check", "--target=m3", stored_indices).stdout
    assert "ane/index-op" in shown
    assert "`--fix" not in shown


def test_no_weights_keeps_a_rewrite_from_reading_them(milgate, stored_indices):
    before = stored_indices.read_text()
    done = milgate("check", "--fix", "--no-weights", "--target=m3", stored_indices)
    assert "`--fix" not in done.stdout
    assert stored_indices.read_text() == before


@pytest.mark.parametrize("flags", [(), ("--target=m1",)], ids=["any chip", "m1"])
@pytest.mark.parametrize("op", ["gather_along_axis", "scatter", "slice_update", "sliding_windows"])
def test_no_rewrite_makes_a_slice_that_saturates(optimised, evaluate, op, flags):
    cases = cases_of(op)
    before = program_of(*cases)
    after = mend(optimised, before, *flags)
    assert after != before
    findings = optimised.findings(after, "--target=m1")
    assert "numeric/slice-saturation" not in {d["rule"] for d in findings}
    np.testing.assert_equal(*(results_of(evaluate, text, cases) for text in (after, before)))


@pytest.mark.parametrize("op", ["asin", "acos", "sinh"])
def test_no_rewrite_uses_a_coarse_table(milgate, op):
    after = mend(milgate, program_of(*cases_of(op)), *DEFAULT_FLAGS)
    assert not re.search(rf"= ({op}|atan|tanh)\(", after)


ACCESSES = f"{ROW} y = read_state(input = s); write_state(data = x, input = s);"


@pytest.mark.parametrize(
    ("body", "outputs", "has_fix"),
    [
        (ACCESSES, "y", True),
        (f"{ACCESSES} {ROW} s_out = abs(x = y);", "s_out", True),
        (ACCESSES, "y, x", True),
        (f"{ROW} z = cond(pred = p) {{ {ACCESSES} }} -> (y) {{ }} -> (x);", "z", False),
    ],
    ids=["plain", "name taken", "returned input", "nested"],
)
def test_a_plain_check_promises_the_same_change_of_interface(milgate, body, outputs, has_fix):
    ports = f"bool p, state<{ROW}> s, {ROW} x"
    text = program(f"func main<ios18>({ports}) {{ {body} }} -> ({outputs});")
    promised = re.findall(r"`--fix.*", milgate("check", "-", stdin=text).stdout)
    helps = "\n".join(d["help"] for d in fixable(milgate, text))
    assert promised == re.findall(r"`--fix.*", helps)
    assert bool(promised) == has_fix
