"""Indexing at run time becomes a blend, and integers and fp32 move to fp16."""

import re
from pathlib import Path

import numpy as np
import pytest
from fix.harness import (
    EVERY_FP16,
    SEEDS,
    fixable,
    hold_to_exact,
    literal,
    make_cases,
    mend,
    program,
    program_of,
    results_of,
    rows_of,
    tensor,
    values,
)
from fix.islands_cases import ACCESSES, Chain, integer_island, scaled_image, widened

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
DIRECT, CORE_ML = ("--route=direct", "--target=m4"), ("--route=coreml", "--target=m4")
ROUTES = pytest.mark.parametrize("route", [DIRECT, CORE_ML], ids=["direct", "coreml"])
ROW = tensor((1, 32))


def ports_of(text):
    return re.search(r"func \w+<\w+>\((.*)\)", text)[1]


def as_passed(text, inputs):
    """What the caller of a mended text passes in place of each int32."""
    passed = dict(inputs)
    for shape, name in re.findall(r"tensor<fp16, (\[[\d, ]*\])> (\w+)", ports_of(text)):
        if inputs[name].dtype == np.int32:
            is_split = shape != str(list(inputs[name].shape))
            passed[name] = np.stack(divmod(inputs[name], 1024)) if is_split else inputs[name]
        with np.errstate(over="ignore"):
            passed[name] = passed[name].astype(np.float16)
    return passed


@pytest.fixture
def call(evaluate):
    return lambda text, inputs, *outputs: evaluate(text, as_passed(text, inputs), *outputs)


def refusals(milgate, text, *flags):
    found = milgate.findings(text, *flags)
    return [d for d in found if d["rule"].startswith(("ane/", "mil/")) and d["severity"] != "note"]


def test_every_rewrite_has_a_case():
    for name, ops in rows_of("islands"):
        assert f"test_the_rewrite_of_{name}" in globals()
        if name == "island":
            text = "".join(repr(integer_island(seed, 1)) for seed in range(100))
            assert all(op in ACCESSES or f"= {op}(" in text for op in ops)


# Indexing


@ROUTES
@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("op", ACCESSES)
def test_a_blend_gives_the_very_numbers_of_the_op(optimised, call, op, seed, route):
    cases = make_cases(ACCESSES[op], op, seed)
    safe = hold_to_exact(optimised, call, cases, *route)
    assert any(safe) == (route == CORE_ML)
    before = program_of(*cases)
    after = mend(optimised, before, "--unsafe-fixes", *route)
    left = {re.search(r"`(\w+)`", d["message"])[1] for d in refusals(optimised, after, *route)}
    assert left <= (set() if route == DIRECT else {"cast", "floor_div", "mul", "sub"})
    assert route == DIRECT or ports_of(after) == ports_of(before)


@ROUTES
@pytest.mark.parametrize("position", [0, 17, 255, -1])
def test_the_example_of_a_cache_is_mended(milgate, call, route, position):
    before = (EXAMPLES / "kv_cache.mil").read_text()
    done = milgate("check", "--fix", "--unsafe-fixes", *route, "-", stdin=before)
    assert done.returncode == 0, done.stderr
    assert ("the caller passes `position` as fp16" in done.stderr) == (route == DIRECT)
    rng = np.random.default_rng(0)
    cache, row = values(rng, (1, 8, 256, 64)), values(rng, (1, 8, 1, 64))
    cache[0, 0] = np.nan
    inputs = {"cache": cache, "row": row, "position": np.int32([position])}
    (updated,) = call(done.stdout, inputs, "updated")
    cache[:, :, position] = row[:, :, 0]
    np.testing.assert_array_equal(updated, cache)


@pytest.mark.parametrize("length", [16, 5000])
@pytest.mark.parametrize("rows", [2, 12])
def test_a_slice_that_begins_before_its_axis_begins_at_zero(milgate, call, length, rows):
    data = values(np.random.default_rng(0), (length, 4))
    case = Chain(x=data, begin=np.int32([-length - 3, 0]))
    flags = {name: [False] * 2 for name in ("begin_mask", "end_mask", "squeeze_mask")}
    bounds = {"begin": "begin@", "end": [rows, 4], "stride": [1, 1]}
    case.add("slice_by_index", data[:rows], x="x@", **bounds, **flags)
    before = program_of(case)
    after = mend(milgate, before, "--unsafe-fixes", *DIRECT)
    assert not refusals(milgate, after, *DIRECT)
    for text in (before, after):
        np.testing.assert_array_equal(*results_of(call, text, [case]), data[:rows])


def decoder(layers, length=64):
    """Each layer writes its own part of one state, and a rotary table is read at the position."""
    cache, row = tensor((layers, length, 32)), tensor((1, 1, 32))
    table = literal(np.float16(np.arange(length * 32).reshape(length, 32) % 7))
    flags, one = literal([False] * 3), "tensor<int32, [1]>"
    lines = [
        f"{tensor((length, 32))} table = const()[val = {table}];",
        f"{ROW} cos = gather(axis = int32(0), batch_dims = int32(0), indices = at, "
        "validate_indices = bool(false), x = table);",
        f"{row} x0 = mul(x = x, y = cos);",
    ]
    for i in range(layers):
        join = "concat(axis = int32(0), interleave = bool(false), values = ({}, {}, {}))".format
        lines += [
            f"{one} next{i} = add(x = at, y = int32(1));",
            f"tensor<int32, [3]> begin{i} = {join(literal([i]), 'at', literal([0]))};",
            f"tensor<int32, [3]> end{i} = {join(literal([i + 1]), f'next{i}', literal([32]))};",
            f"{cache} old{i} = read_state(input = kv);",
            f"{cache} new{i} = slice_update(begin = begin{i}, begin_mask = {flags}, end = end{i}, "
            f"end_mask = {flags}, squeeze_mask = {flags}, stride = {literal([1] * 3)}, "
            f"update = x{i}, x = old{i});",
            f"write_state(data = new{i}, input = kv);",
            f"{row} x{i + 1} = add(x = x{i}, y = fp16(1));",
        ]
    body = "\n".join([*lines[:-1], f"{cache} y = read_state(input = kv);"])
    return program(f"func main<ios18>({one} at, state<{cache}> kv, {row} x) {{\n{body}\n}} -> (y);")


@pytest.mark.parametrize("layers", [1, 3])
@pytest.mark.parametrize("target", [("--target=m1",), ("--target=m4", "--os=26")], ids=str)
def test_a_state_is_updated_at_a_position(milgate, call, target, layers):
    before = decoder(layers)
    done = milgate("check", "--fix", "--unsafe-fixes", *target, "-", stdin=before)
    assert done.returncode == 0, done.stderr
    after, keeps_state = done.stdout, len(target) == 2
    assert ("state<" in after) == keeps_state
    assert after.count("= equal(") == 2, "the table has a mask, and the layers share one"
    inputs = {"at": np.int32([40]), "x": values(np.random.default_rng(0), (1, 1, 32))}
    zeros = {} if keeps_state else {"kv": np.zeros((layers, 64, 32), np.float16)}
    np.testing.assert_array_equal(call(after, inputs | zeros, "y"), call(before, inputs, "y"))


def test_core_ml_keeps_the_forms_that_suit_it(milgate):
    assert mend(milgate, decoder(2), "--unsafe-fixes", *CORE_ML) == decoder(2)


def test_an_island_has_one_fix_however_large_it_is(milgate):
    text = decoder(300)
    assert len(fixable(milgate, text, "--target=m4", "--os=26")) == 1
    assert milgate("check", "--target=m4", "--os=26", "-", stdin=text).stdout.count("`--fix") == 1


def test_a_slice_of_open_length_is_as_long_as_its_bounds_say(milgate, call):
    table, case = np.float16(np.arange(40)), Chain(at=np.int32([7]))
    end = case.add("add", np.int32([10]), x="at@", y=3)
    case.add("slice_by_index", table[7:10], x=table, begin="at@", end=end)
    before = program_of(case).replace("[3]> out0", "[?]> out0")
    done = milgate("check", "--fix", "--unsafe-fixes", *CORE_ML, "-", stdin=before)
    assert "no slice runs past the end" in done.stderr
    np.testing.assert_array_equal(results_of(call, done.stdout, [case])[0], case.exact)


def test_a_vocabulary_is_not_blended(milgate):
    table, ids = tensor((50000, 512)), tensor((8,), "int32")
    call = "gather(axis = int32(0), batch_dims = int32(0), indices = ids, "
    call += "validate_indices = bool(false), x = table)"
    body = f"{tensor((8, 512))} y = {call};"
    assert not fixable(
        milgate, program(f"func main<ios18>({ids} ids, {table} table) {{ {body} }} -> (y);")
    )


# Arithmetic


@ROUTES
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_rewrite_of_island(optimised, call, route, seed):
    """Each is run on inputs that reach the bound that it assumes, or else far past fp16."""
    seeds = range(seed * 150, seed * 150 + 150)
    with np.errstate(all="ignore"):
        before = program_of(*(integer_island(i, 1) for i in seeds))
        done = optimised("check", "--fix", "--unsafe-fixes", *route, "-", stdin=before)
        assumed = dict(re.findall(r"`x(\d+)` is within ±(\d+)", done.stderr))
        cases = [integer_island(s, int(assumed.get(str(i), 1 << 20))) for i, s in enumerate(seeds)]
    after = done.stdout
    assert "left out" not in done.stderr
    assert 10 < len(assumed) < len(cases) - 10
    left, found = (len(refusals(optimised, text, *route)) for text in (after, before))
    assert left < found / (4 if route == DIRECT else 2)
    results = (results_of(call, text, cases) for text in (before, after))
    for case, old, new in zip(cases, *results, strict=True):
        np.testing.assert_array_equal(new, old, repr(case), strict=True)
    assert mend(optimised, after, "--unsafe-fixes", *route) == after


def attention_mask():
    case = Chain(mask=np.int32([[1, 1, 1, 0]]))
    row = case.add("expand_dims", case.values["mask@"][None], x="mask@", axes=[0])
    case.cast(case.add("tile", np.tile(case.values[row], (1, 4, 1)), x=row, reps=[1, 4, 1]), "fp16")
    return case


def test_the_cast_that_is_left_at_a_port_is_normal(milgate, tmp_path):
    output = tmp_path / "mask.mil"
    flags = ("--fix", "--strict", *CORE_ML, "--output", output, "-")
    done = milgate("check", *flags, stdin=program_of(attention_mask()))
    assert done.returncode == 0
    assert "the CPU casts `mask0` to fp16" in done.stdout
    assert "not mended" not in done.stdout + done.stderr


def test_a_mask_is_cast_once_at_its_port(milgate):
    before = program_of(attention_mask())
    after = mend(milgate, before, *CORE_ML)
    assert re.findall(r"= (\w+)\(", re.sub(r".*const\(.*", "", after.replace("= string(", ""))) == [
        "cast",
        "expand_dims",
        "tile",
    ]
    assert ports_of(after) == ports_of(before)
    assert mend(milgate, before, *DIRECT) == before


def position_ids(index_type):
    """As RoBERTa counts them, beside a lookup of the tokens."""
    ids, table = np.int32([[0, 70000, 5, 1]]), np.float16(np.arange(8))
    case, lookup = Chain(ids=ids), {"axis": 0, "batch_dims": 0, "validate_indices": False}
    small = case.add("minimum", np.minimum(ids, 7), x="ids@", y=7)
    words = case.add("gather", table[case.values[small]], x=table, indices=small, **lookup)
    mask = case.cast(case.add("not_equal", ids != 1, x="ids@", y=1), "int32")
    counts = np.cumsum(case.values[mask], 1, np.int32)
    last = case.add("cumsum", counts, x=mask, axis=1, exclusive=False, reverse=False)
    last = case.cast(case.add("mul", counts * case.values[mask], x=last, y=mask), index_type)
    places = case.add("gather", table[case.values[last]], x=table, indices=last, **lookup)
    case.add("add", case.values[words] + case.values[places], x=words, y=places)
    return case


def test_positions_are_counted_where_their_lookup_runs(milgate, call):
    case = position_ids("uint16")
    after = mend(milgate, program_of(case), *CORE_ML)
    assert not refusals(milgate, after, *CORE_ML)
    assert "not_equal(x = ids0" in after
    np.testing.assert_array_equal(results_of(call, after, [case])[0], case.exact)
    on_cpu = program_of(position_ids("int16"))
    assert mend(milgate, on_cpu, "--unsafe-fixes", *CORE_ML) == on_cpu


def test_a_detour_through_int32_stays_in_fp16(optimised, evaluate):
    case = Chain(x=EVERY_FP16)
    whole = case.cast("x@", "int32")
    with np.errstate(over="ignore"):
        case.cast(case.add("sub", case.values[whole] - 17, x=whole, y=17), "fp16")
    assert hold_to_exact(optimised, evaluate, [case], *CORE_ML) == [True]


def test_a_length_is_not_assumed_to_be_small(milgate):
    case = Chain(length=np.int32([48000]))
    case.cast(case.add("sub", np.int32([1]), x="length@", y=1), "fp16")
    assert not fixable(milgate, program_of(case), *CORE_ML)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize(("make", "is_safe"), [(widened, True), (scaled_image, False)])
def test_the_rewrite_of_fp32_islands(optimised, evaluate, make, is_safe, seed):
    cases = make_cases({make: 40}, "fp32", seed)
    assert set(hold_to_exact(optimised, evaluate, cases, *DIRECT)) == {is_safe}
    done = optimised("check", "--fix", "--unsafe-fixes", *CORE_ML, "-", stdin=program_of(*cases))
    assert "fixed 1 finding" in done.stderr
    assert not refusals(optimised, done.stdout, *CORE_ML)


@ROUTES
@pytest.mark.parametrize(
    "steps",
    [
        [("mul", "v0_@"), ("mul", np.float32(2**-10))],
        [("mul", np.float32(2**-14)), ("mul", np.float32(2**14))],
        [("add", np.float32(1000)), ("sub", np.float32(1000))],
        [("mul", np.float32(-3e38))],
        [("mul", np.float32(1e-7))],
        [("add", np.float32(0.1))],
    ],
    ids=["square", "small", "cancelling", "huge factor", "tiny factor", "inexact term"],
)
def test_fp32_that_is_needed_stays(milgate, route, steps):
    case = Chain(x=np.zeros((1, 3, 4, 4), np.float16))
    last = case.cast("x@", "fp32")
    for op, y in steps:
        last = case.add(op, case.values[last], x=last, y=y)
    case.cast(last, "fp16")
    assert not [d for d in fixable(milgate, program_of(case), *route) if d["rule"] == "ane/fp32"]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_rewrite_of_constant(optimised, evaluate, seed):
    with np.errstate(all="ignore"):
        cases = [integer_island(seed * 100 + i, None) for i in range(100)]
    before = program_of(*cases)
    after = mend(optimised, before, *DIRECT)
    assert len(refusals(optimised, after, *DIRECT)) < len(refusals(optimised, before, *DIRECT)) / 5
    np.testing.assert_equal(*(results_of(evaluate, text, cases) for text in (after, before)))


def test_shape_arithmetic_is_folded(milgate, evaluate):
    case = Chain(x=values(np.random.default_rng(0), (2, 6, 40)))
    shape = case.add("shape", np.int32([2, 6, 40]), x="x@")
    lookup = {"axis": 0, "batch_dims": 0, "validate_indices": False}
    width = case.add("gather", np.int32(40), x=shape, indices=2, **lookup)
    ramp = case.add("range_1d", np.arange(40, dtype=np.int32), start=0, end=width, step=1)
    ramp = case.cast(case.add("mod", case.values[ramp] % 3, x=ramp, y=3), "fp16")
    sums = case.add("add", case.values["x@"] + case.values[ramp], x="x@", y=ramp)
    count = case.add("reduce_prod", np.int32([480]), x=shape, axes=[0], keep_dims=True)
    case.add("reshape", case.values[sums].ravel(), x=sums, shape=count)
    after = mend(milgate, program_of(case))
    assert re.findall(r"\d = (\w+)\(", after) == ["const", "add", "const", "reshape"]
    np.testing.assert_array_equal(results_of(evaluate, after, [case])[0], case.exact)


@ROUTES
def test_the_rewrite_of_fp32_constants(milgate, evaluate, route):
    cases = [Chain() for _ in range(3)]
    for case, x in zip(cases, np.float32([[0.1, 3], [1e-9, 7], [5, 5]]), strict=True):
        scaled = case.add("mul", x * np.float32(1e30), x=x, y=np.float32(1e30))
        scaled = case.add(
            "real_div", case.values[scaled] / np.float32(1e28), x=scaled, y=np.float32(1e28)
        )
        case.cast(scaled, "fp16")
    after = mend(milgate, program_of(*cases), *route)
    assert "fp32" not in after
    np.testing.assert_equal(results_of(evaluate, after, cases), [case.exact for case in cases])


def test_the_rewrite_of_dead_op(milgate):
    def text(*dead):
        lines = "\n".join([*dead, f"{ROW} y = relu(x = x);"])
        return program(f"func main<ios18>({ROW} x) {{\n{lines}\n}} -> (y);")

    dead = ["fp16 two = const()[val = fp16(2)];", f"{ROW} a = mul(x = x, y = two);"]
    dead += [f"{ROW} b = add(x = a, y = two);", f"{ROW} c = abs(x = b);"]
    assert mend(milgate, text(*dead), "--target=m3") == text()
