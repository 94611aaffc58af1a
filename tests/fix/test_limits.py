"""What is too large for the target is split or folded, and keeps its numbers."""

import re
import struct
from functools import partial

import numpy as np
import pytest
from fix.harness import (
    REWRITES,
    ROUNDING,
    SEEDS,
    fixable,
    hold_to_exact,
    is_as_near,
    make_cases,
    mend,
    program,
    program_of,
    results_of,
    tensor,
    type_of,
    values,
    wide,
)
from fix.limits_cases import COREML, GROUPS, M1, M4, OUTPUTS, Net, cases_of

from fix import limits_cases as nets

UNSAFE = {"channels", "depth", "long sums", "softmax"}


def rules_of(milgate, text, *flags):
    return {d["rule"] for d in milgate.findings(text, *flags) if d["severity"] != "note"}


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("group", GROUPS)
def test_a_rewrite_is_as_near_the_exact_result_as_the_op_was(optimised, evaluate, group, seed):
    safe = hold_to_exact(optimised, evaluate, cases_of(group, seed), *GROUPS[group][1])
    assert set(safe) == {group not in UNSAFE}


@pytest.mark.parametrize("group", [group for group in GROUPS if group != "long weights"])
def test_no_finding_is_left_or_added(optimised, group):
    row, flags, _ = GROUPS[group]
    text, flags = program_of(*cases_of(group)), (*flags, "--ignore=ane/ports")
    rule = row.split()[0].removeprefix("tensor_").replace("_", "-")
    assert any(found.endswith(rule) for found in rules_of(optimised, text, *flags))
    assert rules_of(optimised, mend(optimised, text, "--unsafe-fixes", *flags), *flags) == set()


def test_every_rewrite_has_a_case():
    table = (REWRITES / "limits" / "table.def").read_text()
    rows = re.findall(r"^REWRITE\(mil_rule_(\w+), mil_rewrite_(\w+),", table, re.MULTILINE)
    assert len(rows) == table.count("REWRITE(")
    cases = {row for row, _, _ in GROUPS.values()} | {"fp8 compressed_weight"}
    assert {" ".join(row) for row in rows} == cases


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def draw(rng):
    return partial(values, rng)


def assert_same_numbers(evaluate, net, before, after):
    assert after != before
    old, new = (results_of(evaluate, text, [net])[0] for text in (before, after))
    assert is_as_near(new, old, net.exact).all()
    np.testing.assert_allclose(new, net.exact, rtol=ROUNDING, atol=1e-3)


def test_fp8_weights_are_expanded(milgate, evaluate, rng, draw):
    """The evaluator has no fp8, so only the result can be run."""
    net = nets.compressed(nets.fp8)(rng, draw)
    after = mend(milgate, program_of(net), *M4)
    np.testing.assert_allclose(*results_of(evaluate, after, [net]), net.exact, ROUNDING, 1e-3)


def test_an_expansion_states_its_size(milgate, rng, draw):
    net = Net()
    data, scale = net.const(np.ones((50, 64), int), "uint4"), net.const(np.ones((50, 2)))
    w = net.op("constexpr_blockwise_shift_scale", data.exact, data=data, scale=scale)
    nets.linear(net, net.input(draw((1, 64))), w, nets.plain(net, rng, (50,)))
    assert "takes 6.4 kB in place of 1.8 kB" in milgate("check", "-", stdin=program_of(net)).stdout


@pytest.mark.parametrize("weight", [nets.packed_palette, nets.packed_sparse])
def test_weights_packed_before_ios18_stay_packed(optimised, evaluate, weight):
    makers = {
        nets.kernels((2, 40), (16, 16), strides=(1, 2), weights=[weight]): 5,
        nets.through([partial(nets.from_linear, weights=[weight])], [nets.extreme], [OUTPUTS]): 1,
    }
    for net in make_cases(makers, "packed"):
        before = program_of(net).replace("ios18", "ios16")
        after = mend(optimised, before, *M1)
        assert "constexpr_" in after
        old, new = (results_of(evaluate, text, [net])[0] for text in (before, after))
        assert after != before
        assert is_as_near(new, old, net.exact).all()


def test_patches_before_ios16_need_no_pixel_unshuffle(milgate, evaluate, rng, draw):
    net = Net()
    x, w = net.input(draw((1, 3, 28, 42))), nets.plain(net, rng, (4, 3, 14, 14))
    nets.conv(net, x, w, [14, 14])
    assert "pixel_unshuffle" in mend(milgate, program_of(net))
    before = program_of(net).replace("ios18", "ios15")
    assert_same_numbers(evaluate, net, before, mend(milgate, before))


def test_the_batch_may_be_unknown(optimised, evaluate, rng, draw):
    folded, split = Net(), Net()
    w = nets.plain(folded, rng, (4, 1, 64))
    nets.conv(folded, folded.input(draw((7, 2, 99))), w, [2], groups=2)
    nets.extreme(split, np.random.default_rng(1), nets.relu(split, split.input(draw((7, 20000)))))
    for net in folded, split:
        before = re.sub(r"fp16, \[7\b", "fp16, [?", program_of(net))
        assert_same_numbers(evaluate, net, before, mend(optimised, before, *M1))


def reshapes_of_long_axes(text, longest=16384):
    """The shapes that go into and come out of each `reshape` that makes or divides a long axis."""
    shapes = {
        name: [int(size) for size in sizes.split(", ")]
        for sizes, name in re.findall(r"\[([\d, ]+)\]> (\w+)", text)
    }
    pairs = re.findall(r"(\w+) = reshape\(.*\bx = (\w+)", text)
    sizes = [(shapes[x], shapes[y]) for y, x in pairs]
    return [(x, y) for x, y in sizes if max(x + y) > longest and max(x) != max(y)]


@pytest.mark.parametrize("shape", [(1, 2, 49152), (2, 50257), (2, 20000, 3), (1, 2, 1, 2, 32771)])
def test_a_port_is_cut_and_joined_by_transposing_it(optimised, evaluate, draw, shape):
    net = Net()
    nets.relu(net, net.input(draw(shape)))
    before = program_of(net)
    after = mend(optimised, before, *M1)
    assert reshapes_of_long_axes(after) == []
    assert rules_of(optimised, after, *M1) == set()
    assert_same_numbers(evaluate, net, before, after)


@pytest.mark.parametrize("rows", [(2, 3), (2, 1, 3)])
def test_a_vocabulary_is_returned_by_a_transpose(optimised, evaluate, rng, draw, rows):
    net = Net()
    nets.linear(net, net.input(draw((*rows, 2))), nets.plain(net, rng, (OUTPUTS, 2)))
    before = program_of(net)
    after = mend(optimised, before, *M1)
    assert " out0 = transpose(" in after
    assert_same_numbers(evaluate, net, before, after)


def test_an_axis_that_a_reshape_makes_is_not_made(optimised, rng, draw):
    after = mend(optimised, program_of(nets.flattened(rng, draw)), "--unsafe-fixes", *M1)
    assert "25088" not in after


def test_cutting_an_input_longer_than_the_channels_is_an_assumption(optimised, rng, draw):
    net = Net()
    nets.extreme(net, np.random.default_rng(1), nets.relu(net, net.input(draw((2, 70000)))))
    (direct,) = fixable(optimised, program_of(net), *M1)
    assert "the chip reshapes `in0_0` though it is so long" in direct["help"]


@pytest.mark.parametrize(("pad", "is_split"), [(3000, True), (12000, False)])
def test_a_piece_has_all_that_its_padding_mirrors(optimised, evaluate, draw, pad, is_split):
    net = Net()
    x = nets.relu(net, net.input(draw((1, 33000))))
    exact = np.pad(x.exact, [(0, 0), (pad, pad)], "reflect")
    net.op("pad", exact, x=x, pad=[pad, pad], mode="reflect", constant_val=0.0)
    after = mend(optimised, program_of(net), *M1)
    assert (after.count("= pad(") > 1) == is_split
    np.testing.assert_array_equal(*results_of(evaluate, after, [net]), exact)


@pytest.mark.parametrize(
    ("length", "ends_in_cast"), [(151936, True), (151936, False), (65537, False)]
)
def test_an_output_is_split_if_it_cannot_be_joined(optimised, evaluate, draw, length, ends_in_cast):
    net = Net()
    sizes = [65536] * (length // 65536) + [length % 65536]
    parts = tuple(net.input(draw((2, size))) for size in sizes)
    exact = np.concatenate([part.exact for part in parts], 1)
    y = net.op("concat", exact, values=parts, axis=1, interleave=False)
    if ends_in_cast:
        net.add(exact, f'cast(dtype = string("fp32"), x = {y.name})', "fp32")
    before = program_of(net)
    assert mend(optimised, before, *M4) == before
    done = optimised("check", "--fix", "--unsafe-fixes", *M4, "-", stdin=before)
    names = re.search(r"-> \((.*)\);", done.stdout)[1].split(", ")
    assert names == [f"out0_{i}" for i in range(len(names))]
    assert (
        f"`{names[-1]}` in place of `out0`, and joins them in that order along axis 1"
        in done.stderr
    )
    inputs = {f"{name}0": x for name, x in net.inputs.items()}
    np.testing.assert_array_equal(np.concatenate(evaluate(done.stdout, inputs, *names), 1), exact)
    assert "ane/extent" not in rules_of(optimised, done.stdout, *M4)
    assert not fixable(optimised, before.replace("in0_0", "out0_1"), *M4)


def test_lookups_read_the_pieces_of_a_tied_table(optimised, evaluate, rng):
    net = nets.tied_embedding(rng, 20000)
    before = program_of(net)
    after = mend(optimised, before, *M1, *COREML)
    assert "[20000, 2]" not in after
    assert rules_of(optimised, after, *M1, *COREML) == set()
    assert_same_numbers(evaluate, net, before, after)
    shown = optimised("check", *M1, "-", stdin=before).stdout
    assert "stores 80.0 kB of shared weights twice" in " ".join(shown.split())


@pytest.mark.parametrize(("length", "target"), [(50257, "m1"), (151936, "m1"), (151936, "m4")])
def test_a_package_holds_a_tied_table_once(optimised, tmp_path, rng, length, target):
    table = values(rng, (length, 16))
    record = struct.pack("<IIQQ40x", 0xDEADBEEF, 1, table.nbytes, 128)
    (tmp_path / "w.bin").write_bytes(struct.pack("<II56x", 1, 2) + record + table.tobytes())
    blob = 'BLOBFILE(path = string("@model_path/w.bin"), offset = uint64(64))'
    lookup = "axis = int32(0), batch_dims = int32(0), validate_indices = bool(false)"
    (tmp_path / "k.mil").write_text(
        program(f"""func main<ios18>(tensor<int32, [1, 64]> ids) {{
        {type_of(table)} w = const()[val = {type_of(table)}({blob})];
        {tensor((1, 64, 16))} x = gather({lookup}, indices = ids, x = w);
        {tensor((1, 64, length))} out = linear(weight = w, x = x);
    }} -> (out);""")
    )
    ids = np.linspace(0, length - 1, 64, dtype=np.int32)[None]
    np.save(tmp_path / "ids.npy", ids)
    exact = wide(table)[ids] @ wide(table).T
    np.save(tmp_path / "exact.npy", exact.astype(np.float32))
    verify = f"verify m.mlpackage --target={target} --input=ids=ids.npy --tolerance={ROUNDING}"
    for command in (
        f"check k.mil --fix --unsafe-fixes --target={target} --output=m.mlpackage",
        f"check m.mlpackage --target={target} --min-ane=99",
        "run m.mlpackage --device=cpu --input=ids=ids.npy --output=results",
        f"{verify} --against=k.mil",
        f"{verify} --expect=out=exact.npy",
    ):
        done = optimised(*command.split(), cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
    (stored,) = (tmp_path / "m.mlpackage").rglob("*.bin")
    assert stored.stat().st_size < 1.2 * table.nbytes
    outputs = sorted((tmp_path / "results").iterdir(), key=lambda path: (len(path.name), path))
    assert (outputs[0].name == "out.npy") == (length <= 65536)
    joined = np.concatenate([np.load(path) for path in outputs], 2)
    np.testing.assert_allclose(joined, exact, ROUNDING, 1e-3)


def test_a_product_is_split_though_the_next_op_needs_the_whole(optimised, evaluate, rng, draw):
    net = Net()
    x = nets.from_linear(net, rng, draw, OUTPUTS, [nets.plain])
    net.op("reverse", x.exact[:, ::-1], x=x, axes=[1])
    before = program_of(net)
    after = mend(optimised, before, *M1)
    assert after.count("= linear(") == 2
    assert_same_numbers(evaluate, net, before, after)
    assert not fixable(optimised, after, *M1)


def test_nothing_is_split_that_gains_nothing(milgate, draw):
    net = Net()
    x = nets.relu(net, net.input(draw((2, 20000))))
    net.op("reverse", x.exact, x=x, axes=[1])
    assert rules_of(milgate, program_of(net), *M1) == {"ane/extent"}
    assert not fixable(milgate, program_of(net), *M1)


def test_a_tensor_with_two_long_axes_is_left(milgate):
    column, square = tensor((20000, 1)), tensor((20000, 20000))
    flags = "transpose_x = bool(false), transpose_y = bool(true)"
    body = f"{square} y = matmul({flags}, x = x, y = x);"
    text = program(f"func main<ios18>({column} x) {{ {body} }} -> (y);")
    assert mend(milgate, text, "--unsafe-fixes", *M1) == text


def test_a_region_has_one_rewrite_however_many_findings(milgate, draw):
    net = Net()
    x = net.input(draw((1, 20000)))
    for _ in range(20):
        x = nets.relu(net, nets.transpose(net, nets.transpose(net, x, 1, 0), 1, 0))
    text = program_of(net)
    assert len(milgate.findings(text, *M1)) > 10
    assert len(fixable(milgate, text, *M1)) == 1
    assert rules_of(milgate, mend(milgate, text, *M1), *M1) == set()
