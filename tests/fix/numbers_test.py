"""The rewrites that make a computation survive fp16, held to float64 on the CPU and on each chip."""

import re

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
    mend,
    rows_of,
    values,
)
from fix.numbers_cases import (
    EPSILONS,
    HALF,
    LARGE_RESULTS,
    MASKS,
    OTHER_NORMS,
    SLICES,
    WHOLE_NORMS,
    Kernel,
    rms_norm,
)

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


@pytest.mark.parametrize("make", [weighted, run_time_epsilon, capped, crossed])
def test_what_only_looks_like_a_norm_is_left_alone(milgate, make):
    text = kernel_of(make, 0, np.ones(SHAPE, HALF)).text()
    assert "numeric/rms-overflow" in rules(milgate, text)
    assert not fixable(milgate, text)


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


def test_every_rewrite_has_a_case():
    def first_words(cases):
        return {re.match(r"\w+", name)[0] for name in cases}

    def last_ops(cases):
        kernels = (kernel_of(make, 0, np.ones(SHAPE, HALF)) for make in cases.values())
        return {re.search(r"= (\w+)\(", k.lines[-1])[1] for k in kernels}

    assert {name: set(ops) for name, ops in rows_of("numbers") if name != "infinite_constant"} == {
        "norm": last_ops(WHOLE_NORMS),
        "epsilon": first_words(EPSILONS),
        "infinite_mask": {"softmax", "scaled_dot_product_attention"},
        "large_result": first_words(LARGE_RESULTS),
        "large_slice": first_words(SLICES),
    }
