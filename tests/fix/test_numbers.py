"""The rewrites that make a computation survive fp16, held to float64 on the CPU and on chips."""

import re
import struct

import numpy as np
import pytest
from fix.harness import (
    KINDS,
    ROUNDING,
    SEEDS,
    SUBNORMAL_STEP,
    error_of,
    fixable,
    is_as_near,
    literal,
    mend,
    rows_of,
    values,
)
from fix.numbers_cases import (
    CONVERTED,
    ENDINGS,
    EPSILONS,
    HALF,
    LARGE_RESULTS,
    MASKS,
    OTHER_NORMS,
    SLICES,
    WHOLE_NORMS,
    Kernel,
    guarded,
    linear,
    rms_norm,
    wide_norm,
)
from fix.rewrite_cases import MAKERS

SHAPE = (2, 8, 1, 8)
CHIPS = ("m1", "m4")
seeded = pytest.mark.parametrize("seed", range(SEEDS))


def kernel_of(make, seed, *arrays):
    k = Kernel(np.random.default_rng(seed))
    k.outputs = [make(k, k.input(x)) for x in arrays]
    return k


def rules(milgate, text, *flags):
    return {d["rule"] for d in milgate.findings(text, *flags) if "host/" not in d["rule"]}


@pytest.fixture
def inputs_of(tmp_path):
    def save(k):
        for name, array in k.inputs.items():
            np.save(tmp_path / f"{name}.npy", array)
        return [f"--input={name}={tmp_path / name}.npy" for name in k.inputs]

    return save


@pytest.fixture
def run(optimised, inputs_of, tmp_path):
    """A kernel's outputs, end to end, by a text of it: on the CPU, or on a simulated chip."""

    def run(k, text, chip=None):
        (tmp_path / "k.mil").write_text(text)
        device = ("--device=sim", f"--target={chip}") if chip else ("--device=cpu",)
        done = optimised("run", "k.mil", *device, "--output=out", *inputs_of(k), cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        return np.concatenate([np.load(tmp_path / f"out/{y.name}.npy").ravel() for y in k.outputs])

    return run


def exact_of(k):
    return np.concatenate([y.exact.ravel() for y in k.outputs])


def distance(result, exact):
    return np.linalg.norm(error_of(result, exact)) / np.linalg.norm(exact)


def assert_mends(milgate, before, after, rule, *flags):
    """The rule's finding is gone, and no chip has a new one."""
    for chip in CHIPS:
        found = rules(milgate, after, f"--target={chip}", *flags)
        assert found <= rules(milgate, before, f"--target={chip}", *flags) - {rule}


def rows_of_every_kind(seed):
    rng = np.random.default_rng(seed)
    spike = values(rng, SHAPE, -1e-4, 1e-4)
    spike[:, 0, 0, 0] = 200, 65504
    return [*(kind(rng, SHAPE) for kind in KINDS.values()), spike, np.zeros(SHAPE, HALF)]


@seeded
@pytest.mark.parametrize("name", WHOLE_NORMS)
def test_a_norm_is_right_for_every_finite_input(optimised, run, name, seed):
    k = kernel_of(WHOLE_NORMS[name], seed, *rows_of_every_kind(seed))
    before, exact = k.text(), exact_of(k)
    after = mend(optimised, before)
    assert_mends(optimised, before, after, "numeric/rms-overflow")
    was, result = run(k, before), run(k, after)
    assert (is_as_near(result, was, exact) | np.isnan(exact)).all()
    assert np.isfinite(result).all()
    # With next to no epsilon, a row of subnormals is beyond any fp16 arithmetic.
    is_normal = np.concatenate([np.full(x.size, abs(x).max() > 1e-4) for x in k.inputs.values()])
    for found in (result, *(run(k, after, chip) for chip in CHIPS)):
        np.testing.assert_allclose(found[is_normal], exact[is_normal], ROUNDING, 2 * SUBNORMAL_STEP)


@seeded
@pytest.mark.parametrize("name", OTHER_NORMS)
def test_a_norm_with_other_parts_no_longer_overflows(optimised, run, name, seed):
    rng = np.random.default_rng(seed)
    k = kernel_of(OTHER_NORMS[name], seed, *rows_of_every_kind(seed))
    before, exact = k.text(), exact_of(k)
    after = mend(optimised, before)
    assert_mends(optimised, before, after, "numeric/rms-overflow")
    result, was = run(k, after), run(k, before)
    wrong = ~is_as_near(result, was, exact)
    assert not wrong.any(), (np.flatnonzero(wrong), exact[wrong], was[wrong], result[wrong])

    sizes = (1e-3, 1, 300, 20000)
    k = kernel_of(OTHER_NORMS[name], seed, *(values(rng, SHAPE, -size, size) for size in sizes))
    assert distance(run(k, k.text()), exact_of(k)) > 0.5
    for chip in CHIPS:
        assert distance(run(k, mend(optimised, k.text()), chip), exact_of(k)) < ROUNDING


@seeded
def test_a_norm_in_fp32_is_as_exact_in_fp16(optimised, run, seed):
    k = kernel_of(wide_norm, seed, *rows_of_every_kind(seed) * 3)
    after = mend(optimised, k.text())
    assert "fp32" not in after
    assert is_as_near(run(k, after), run(k, k.text()), exact_of(k)).all()


@pytest.mark.parametrize("name", ["add", "pow"])
def test_a_norm_that_cannot_overflow_loses_its_small_epsilon(optimised, run, name):
    def make(k, x):
        x = k.clip(x, alpha=-9.0, beta=9.0)
        return ENDINGS[name](k, x, k.mean(k.square(x)), 1e-6)

    k = kernel_of(make, 0, *rows_of_every_kind(0))
    after = mend(optimised, k.text(), "--route=coreml")
    assert_mends(optimised, k.text(), after, "numeric/rsqrt-epsilon", "--route=coreml")
    assert "numeric/rsqrt-epsilon" in rules(optimised, k.text(), "--route=coreml")
    np.testing.assert_allclose(run(k, after), exact_of(k), ROUNDING, 2 * SUBNORMAL_STEP)


def test_a_long_row_keeps_its_small_elements(optimised, run):
    x = values(np.random.default_rng(0), (3, 16384), -1e-4, 1e-4)
    x[:, 0] = 1, 250, 60000
    k = kernel_of(rms_norm, 0, x)
    result = run(k, mend(optimised, k.text()))
    np.testing.assert_allclose(result, exact_of(k), ROUNDING, 2 * SUBNORMAL_STEP)


@pytest.mark.parametrize("name", ["pow", "sum", "axis put back"])
def test_a_norm_of_unknown_batch(optimised, run, name):
    k = kernel_of(WHOLE_NORMS[name], 0, values(np.random.default_rng(0), SHAPE, -900, 900))
    after = mend(optimised, k.text().replace("fp16, [2, ", "fp16, [?, "), "--route=coreml")
    assert distance(run(k, after), exact_of(k)) < ROUNDING


def test_the_root_of_zeros_stays_zero(optimised, run):
    k = Kernel(np.random.default_rng(0))
    x = k.input(np.zeros(SHAPE, HALF))
    k.outputs = [k.sqrt(k.reduce_sum_square(x, axes=[1, 3], keep_dims=True))]
    k.outputs.append(k.real_div(k.add(x, 1.0), k.add(k.outputs[0], 0.5)))
    after = mend(optimised, k.text())
    assert "reduce_sum_square" not in after
    np.testing.assert_array_equal(run(k, after), exact_of(k))


def weighted(k, x):
    mean = k.product(k.square(x), values(k.rng, (8, 1), 0, 1))
    return k.mul(x, k.rsqrt(mean, epsilon=1e-3))


def run_time_epsilon(k, x):
    return k.real_div(x, k.sqrt(k.add(k.mean(k.square(x)), k.mean(x))))


def capped(k, x):
    return k.real_div(x, k.sqrt(k.clip(k.mean(k.square(x)), alpha=1e-3, beta=9.0)))


def crossed(k, x):
    products = k.mul(x, k.transpose(x, perm=[0, 3, 2, 1]))
    return k.mul(x, k.rsqrt(k.mean(products), epsilon=1e-3))


def capped_at_largest(k, x):
    return k.real_div(x, k.sqrt(k.clip(k.mean(k.square(x)), alpha=1e-3, beta=65504.0)))


def crossed_means(k, x):
    squares, mean = k.mean(k.square(x), 2), k.mean(x, 2)
    variance = k.sub(squares, k.mul(mean, k.transpose(mean, perm=[0, 3, 2, 1])))
    return k.mul(x, k.rsqrt(variance, epsilon=1e-3))


def local_response(k, x):
    """It has as many weights as a mean over the channels would."""
    weight, pair = literal(np.full((8, 4, 1, 2), 0.125, HALF)), literal([1, 1])
    call = (
        f"conv(dilations = {pair}, groups = int32(2), pad = {literal([0] * 4)}, "
        f'pad_type = string("same"), strides = {pair}, weight = {weight}, x = {k.square(x).name})'
    )
    return k.mul(x, k.rsqrt(k.define(x.exact, "fp16", call), epsilon=1e-3))


@pytest.mark.parametrize(
    "make",
    [weighted, run_time_epsilon, capped, capped_at_largest, crossed, crossed_means, local_response],
)
def test_what_only_looks_like_a_norm_is_left_alone(milgate, make):
    text = kernel_of(make, 0, np.ones(SHAPE, HALF)).text()
    assert "numeric/rms-overflow" in rules(milgate, text)
    assert not fixable(milgate, text)


@pytest.mark.parametrize("name", ["wide square", "moments", "groups", "conv"])
def test_a_norm_with_a_missing_operand_is_only_reported(milgate, name):
    text = kernel_of((WHOLE_NORMS | OTHER_NORMS)[name], 0, np.ones(SHAPE, HALF)).text()
    for operand in re.finditer(r"x = \w+, ", text):
        broken = text[: operand.start()] + text[operand.end() :]
        assert milgate.check("--route=coreml", "-", stdin=broken)[0]["verdict"] == "invalid"


@seeded
@pytest.mark.parametrize("name", EPSILONS)
def test_an_epsilon_keeps_zeros_finite(optimised, run, name, seed):
    rng = np.random.default_rng(seed)
    x = values(rng, SHAPE, 0.1, 4) * rng.choice([-1, 1], SHAPE).astype(HALF)
    x[0] = 0
    k = kernel_of(EPSILONS[name], seed, x)
    before = k.text()
    assert mend(optimised, before) == before
    after = mend(optimised, before, "--unsafe-fixes")
    assert_mends(optimised, before, after, "numeric/epsilon-zero")
    assert np.isnan(run(k, before)).any()
    for chip in (None, *CHIPS):
        result = run(k, after, chip).reshape(SHAPE)
        assert not result[0].any()
        np.testing.assert_allclose(result[1], k.outputs[0].exact[1], ROUNDING, 1e-3)


def test_through_core_ml_an_inverse_root_gets_a_normal_epsilon(milgate):
    k = kernel_of(lambda k, x: k.rsqrt(guarded(k, x), epsilon=CONVERTED), 0, np.ones(SHAPE, HALF))
    assert "numeric/rsqrt-epsilon" in rules(milgate, k.text(), "--route=coreml")
    after = mend(milgate, k.text(), "--unsafe-fixes", "--route=coreml")
    assert after == k.text().replace("fp16(1e-12)", "fp16(6.103515625e-05)")


def attending(make, seed, is_fused=False):
    """The second sample is all masked, and its scores are low."""
    k = Kernel(np.random.default_rng(seed))
    keep = k.rng.integers(0, 2, (2, 1, 16, 16))
    keep[0, ..., 0], keep[1] = 1, 0
    scores = k.input(values(k.rng, keep.shape) - HALF(30))
    masked = make(k, scores, k.input(keep.astype(HALF)))
    if is_fused:
        x = k.input(values(k.rng, masked.shape, -1, 1))
        y = k.scaled_dot_product_attention(query=x, key=x, value=x, attn_mask=masked)
    else:
        y = k.softmax(masked, axis=-1)
    k.outputs = [y]
    return k


def assert_masks(k, result):
    (y,) = k.outputs
    assert np.isfinite(result).all()
    np.testing.assert_allclose(result.reshape(y.shape)[0], y.exact[0], ROUNDING, 2e-3)


@seeded
@pytest.mark.parametrize("is_fused", [False, True], ids=["softmax", "attention"])
@pytest.mark.parametrize("name", MASKS)
def test_a_mask_stays_finite(optimised, run, name, is_fused, seed):
    k = attending(MASKS[name], seed, is_fused)
    before, flags = k.text(), ("--ignore=ane/,perf/",)
    assert mend(optimised, before, *flags) == before
    after = mend(optimised, before, "--unsafe-fixes", *flags)
    assert_mends(optimised, before, after, "numeric/infinite-mask", *flags)
    assert np.isnan(run(k, before)).any()
    for chip in (None, *CHIPS):
        assert_masks(k, run(k, after, chip))


def test_layers_that_share_a_mask_share_its_fix(milgate):
    def make(k, x):
        mask = k.select(cond=k.greater(x, 0.0), a=0.0, b=-np.inf)
        for _ in range(5):
            x = k.softmax(k.add(x, mask), axis=-1)
        return x

    before = kernel_of(make, 0, np.ones(SHAPE, HALF)).text()
    done = milgate("check", "--fix", "--unsafe-fixes", "-", stdin=before)
    assert done.stdout == before.replace("-inf", "-10000.0")
    assert "fixed 1 finding" in done.stderr


@pytest.mark.parametrize(
    ("op", "number", "is_mended"),
    [("mul", 0.125, True), ("mul", 1e-4, False), ("real_div", 4096.0, False), ("mul", 8.0, False)],
)
def test_a_finite_mask_must_survive_its_scaling(milgate, op, number, is_mended):
    k = attending(lambda k, s, keep: k.op(op, MASKS["masked_fill"](k, s, keep), number), 0)
    (found,) = (d for d in milgate.findings(k.text()) if d["rule"] == "numeric/infinite-mask")
    assert ("fix" in found) == is_mended


@pytest.mark.parametrize("name", ["constant", "constant cast", "select of a tensor"])
def test_a_mask_in_a_weight_file(optimised, run, tmp_path, name):
    k = attending(MASKS[name], 0)
    match = re.search(r"val = tensor<(\w+), [^>]*>\((.*)\)\]", k.text())
    dtype, code = {"fp16": ("f2", 1), "fp32": ("f4", 2)}[match[1]]
    data = np.array(re.findall(r"[^][, ]+", match[2]), float).astype(dtype).tobytes()
    header = struct.pack("<II56xIIQQ40x", 1, 2, 0xDEADBEEF, code, len(data), 128)
    (tmp_path / "w.bin").write_bytes(header + data)
    blob = 'BLOBFILE(path = string("@model_path/w.bin"), offset = uint64(64))'
    path = tmp_path / "k.mil"
    path.write_text(k.text().replace(match[2], blob))
    assert "infinite-mask" in optimised("check", path).stdout
    assert "infinite-mask" not in optimised("check", "--no-weights", path).stdout
    optimised("check", "--fix", "--unsafe-fixes", "--ignore=ane/", path)
    assert "infinite-mask" not in optimised("check", path).stdout
    assert_masks(k, run(k, path.read_text()))


@pytest.fixture
def measure(optimised, inputs_of, tmp_path):
    """Checks a text on a kernel's inputs. Gives the findings about numbers, and the text after."""

    def measure(k, text, *flags):
        path = tmp_path / "measured.mil"
        path.write_text(text)
        (file,) = optimised.check(*inputs_of(k), *flags, path)
        return [d for d in file["diagnostics"] if "numeric/" in d["rule"]], path.read_text()

    return measure


@seeded
@pytest.mark.parametrize("name", LARGE_RESULTS)
def test_a_large_result_is_scaled(optimised, run, measure, name, seed):
    k = kernel_of(LARGE_RESULTS[name], seed, values(np.random.default_rng(seed), SHAPE))
    before, exact = mend(optimised, k.text()), exact_of(k)
    (finding,), _ = measure(k, before)
    assert finding["message"].startswith(f"this `{name.split(',')[0]}` reaches")
    assert not finding["fix"]["safe"]
    left, after = measure(k, k.text(), "--fix", "--unsafe-fixes")
    assert not left
    assert_mends(optimised, before, after, finding["rule"])
    for chip in CHIPS:
        assert distance(run(k, before, chip), exact) > 0.02
        assert distance(run(k, after, chip), exact) < ROUNDING


@pytest.mark.parametrize("last", [lambda k, x: x, lambda k, x: k.tanh(x)], ids=["output", "tanh"])
def test_no_scaling_is_offered_that_nothing_undoes(measure, last):
    x = values(np.random.default_rng(0), SHAPE)
    k = kernel_of(lambda k, x: last(k, linear(k, x, 1e5)), 0, x)
    (finding,), _ = measure(k, k.text())
    assert finding["rule"] == "numeric/measured-overflow"
    assert "fix" not in finding


@pytest.mark.parametrize(("epsilon", "is_blurred"), [(1e-5, True), (0.5, False)])
def test_scaling_owns_to_what_it_makes_of_an_epsilon(measure, epsilon, is_blurred):
    def make(k, x):
        return k.layer_norm(linear(k, x, 1e5), axes=[-1], epsilon=epsilon)

    k = kernel_of(make, 0, values(np.random.default_rng(0), SHAPE))
    (finding,), _ = measure(k, k.text())
    assert ("rows of a norm that vary by less than 0.031" in finding["help"]) == is_blurred


def test_a_result_within_its_limit_is_left_alone(measure):
    k = kernel_of(lambda k, x: linear(k, x, 3e4), 0, values(np.random.default_rng(0), SHAPE))
    assert measure(k, k.text(), "--fix", "--unsafe-fixes") == ([], k.text())


@pytest.mark.parametrize("name", SLICES)
def test_a_slice_of_large_numbers_is_exact(run, measure, name):
    k = kernel_of(SLICES[name], 0, values(np.random.default_rng(0), SHAPE, -6e4, 6e4))
    before = k.text()
    assert measure(k, before, "--fix", "--target=m4") == ([], before)
    left, after = measure(k, before, "--fix", "--target=m1")
    assert not left
    assert np.isinf(run(k, before, "m1")).any()
    np.testing.assert_array_equal(run(k, after, "m1"), exact_of(k))


def test_every_rewrite_has_a_case():
    def first_words(cases):
        return {re.match(r"\w+", name)[0] for name in cases}

    def last_ops(cases):
        kernels = (kernel_of(make, 0, np.ones(SHAPE, HALF)) for make in cases.values())
        return {re.search(r"= (\w+)\(", k.lines[-1])[1] for k in kernels}

    covered = {
        "norm": last_ops(WHOLE_NORMS),
        "norm_root": {"rsqrt", "pow"},
        "wide_norm": last_ops({"": wide_norm}),
        "epsilon": first_words(EPSILONS),
        "infinite_constant": set(MAKERS),
        "infinite_mask": {"softmax", "scaled_dot_product_attention"},
        "large_result": first_words(LARGE_RESULTS),
        "large_slice": first_words(SLICES),
    }
    for name, ops in rows_of("numbers"):
        assert set(ops) <= covered[name]
