"""The layers' numbers, against NumPy in fp64, and their passage through the gate."""

import subprocess

import milgate
import numpy as np
import pytest
from milgate import BuildError, nn
from milgate.runtime import Model

CHIPS = ["m1", "m2", "m3", "m4", "m5"]


@pytest.fixture
def normal():
    """Numbers that fp16 holds exactly."""
    random = np.random.default_rng(1)
    return lambda *shape, by=1: (random.normal(size=shape) * by).astype(np.float16).astype(float)


def assert_computes(b, y, expected, **inputs):
    b.output(y=y)
    found = Model(b.finish(), "cpu").run(inputs)["y"]
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=4e-3, atol=2e-3 * np.abs(expected).std())


def rms_norm(x, axis):
    return x / np.sqrt((x * x).mean(axis, keepdims=True) + 1e-6)


def linear(x, weight):
    return np.einsum("kc,nchs->nkhs", weight, x)


def test_rms_norm_holds_from_zero_to_the_top_of_fp16(b, normal):
    x = np.concatenate([normal(1, 1024, 1, 1, by=by) for by in (0, 1e-4, 1e-3, 1, 1, 1e4)], -1)
    x[0, 7, 0, 4] = -65504
    gain = normal(1024)
    y = nn.rms_norm(b.input("x", x.shape), gain)
    assert_computes(b, y, rms_norm(x, 1) * gain[:, None, None], x=x)


def test_rms_norm_of_each_head(b, normal):
    x, gain = normal(1, 32, 1, 3, by=300), normal(8)
    heads = nn.split_heads(b.input("x", x.shape), 4)
    y = nn.merge_heads(nn.rms_norm(heads, b.input("gain", [8]), axis=-2))
    expected = rms_norm(x.reshape(1, 4, 8, 3), 2) * gain[:, None]
    assert_computes(b, y, expected.reshape(x.shape), x=x, gain=gain)


@pytest.mark.parametrize("form", ["weight", "literal", "input"])
def test_linear(b, normal, form):
    x, weight, bias = normal(2, 6, 1, 3), normal(5, 6), normal(5)
    given = {"weight": b.weight, "literal": b.constant, "input": lambda w: b.input("w", w.shape)}
    y = nn.linear(b.input("x", x.shape), given[form](weight), bias)
    inputs = {"w": weight} if form == "input" else {}
    assert_computes(b, y, linear(x, weight) + bias[:, None, None], x=x, **inputs)


def test_swiglu_where_its_exponential_overflows(b, normal):
    x, gate, up, down = normal(1, 16, 1, 4), normal(48, 16, by=3), normal(48, 16), np.eye(40, 48)
    g = linear(x, gate)
    assert g.min() < -12
    y = nn.swiglu(b.input("x", x.shape), gate, up, down)
    assert_computes(b, y, linear(g / (1 + np.exp(-g)) * linear(x, up), down), x=x)


def test_rotary_is_a_product_of_complex_numbers(b, normal):
    x, angles = normal(1, 3, 8, 5), normal(1, 1, 4, 5)
    turned = (x[:, :, :4] + 1j * x[:, :, 4:]) * np.exp(1j * angles)
    both = np.concatenate([angles, angles], 2)
    y = nn.rotary(b.input("x", x.shape), b.input("cos", both.shape), np.sin(both))
    assert_computes(b, y, np.concatenate([turned.real, turned.imag], 2), x=x, cos=np.cos(both))


@pytest.mark.parametrize("flexible", [False, True])
@pytest.mark.parametrize("groups", [1, 2, 6])
def test_attention_with_groups_and_a_mask(b, normal, groups, flexible):
    inputs = {"q": normal(2, 6, 8, 3), "k": normal(2, groups, 8, 7), "v": normal(2, groups, 4, 7)}
    inputs["mask"] = np.triu(np.full((1, 1, 3, 7), -1e4), 3)
    q, k, v, mask = inputs.values()
    scores = np.einsum("nhds,nhdl->nhsl", q, k.repeat(6 // groups, 1)) / np.sqrt(8) + mask
    shares = np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)
    expected = np.einsum("nhsl,nhdl->nhds", shares, v.repeat(6 // groups, 1))

    def declared(shape):
        return [None if flexible and size in (3, 7) else size for size in shape]

    y = nn.attention(*(b.input(name, declared(each.shape)) for name, each in inputs.items()))
    if flexible:
        b.enumerate_shapes({name: each.shape for name, each in inputs.items()})
    b.output(y=y)
    np.testing.assert_allclose(Model(b.finish(), "cpu").run(inputs)["y"], expected, atol=4e-3)


def test_a_cache_update_is_exact_and_drops_padding(b, normal):
    inputs = {"cache": normal(1, 2, 4, 8, by=1e4), "new": normal(1, 2, 4, 3)}
    inputs["slots"] = np.eye(9, 8)[None, None, [5, 2, 8]]
    b.output(y=nn.cache_update(*(b.input(name, each.shape) for name, each in inputs.items())))
    expected = inputs["cache"].copy()
    expected[..., [5, 2]] = inputs["new"][..., :2]
    assert (Model(b.finish(), "cpu").run(inputs)["y"] == expected).all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: nn.linear(x, np.ones((4, 5))), "takes 5 channels, but `x` has 6"),
        (lambda x: nn.linear(x[0], np.ones((4, 6))), "must be [N, C, 1, S], but has rank 3"),
        (lambda x: nn.linear(x, None), "the weight of a linear layer must be a tensor"),
        (lambda x: nn.rms_norm(x, axis=4), "has rank 4, and so no axis 4"),
        (
            lambda x: nn.rms_norm(x, np.ones(6), axis=2),
            "gain of an RMS norm must fit the shape [1]",
        ),
        (lambda x: nn.rms_norm(x, np.ones((6, 32))), "[1, 6, 1, 32], not [6, 32]"),
        (lambda x: nn.linear(x, np.ones((1, 6)), np.ones(5)), "must fit the shape [1], not [5]"),
        (lambda x: nn.swiglu(x, np.eye(8, 6), np.eye(1, 6), np.eye(8)), "`up` of SwiGLU must fit"),
        (lambda x: nn.swiglu(x, *[np.eye(8, 6)] * 3), "`down` of SwiGLU must fit the shape [?, 8]"),
        (lambda x: nn.rotary(x, x, x), "with an even D, not 1"),
        (lambda x: nn.rotary((h := nn.split_heads(x, 1))[..., :1], h, h), "[1, 1, 6, 1], not"),
        (
            lambda x: nn.attention(x, x, x, x > 0),
            "mask of attention must be fp16 or fp32, not bool",
        ),
        (lambda x: nn.rms_norm(x.astype("int32")), "`x` of an RMS norm must be fp16 or fp32"),
        (lambda x: nn.rms_norm(x, x.astype("fp32")), "gain of an RMS norm must be fp16, like"),
        (lambda x: nn.linear(x, x[0, :, 0].T.astype("fp32")), "linear layer must be fp16, like"),
        (
            lambda x: nn.swiglu(x, np.eye(6), x[0, :, 0].astype("fp32"), np.eye(6)),
            "`up` of SwiGLU must be fp16",
        ),
        (lambda x: nn.rotary(x, x, x.astype("fp32")), "sines of a rotary embedding must be fp16"),
        (lambda x: nn.attention(x, x.astype("fp32"), x), "keys of attention must be fp16, like"),
        (lambda x: nn.cache_update(x, x.astype("fp32"), x), "of a cache must be fp16, like"),
        (lambda x: nn.attention(x[..., :1], x, x, np.eye(32)), "[1, 6, 1, 32], not [32, 32]"),
        (lambda x: nn.attention(x, x, x[..., :1]), "the values of attention must fit"),
        (lambda x: nn.attention(x, x, x, scale=np.nan), "must be finite"),
        (lambda x: nn.cache_update(x, x[..., :1], np.ones((1, 1, 32, 1))), "[1, 1, 1, 32], not"),
        (lambda x: nn.rms_norm(x, epsilon=0), "from 1e-12 to 1"),
        (lambda x: nn.attention(x, x[:, :4], x[:, :4]), "share 4 key heads among 6"),
        (lambda x: nn.cache_update(x, x[:, :3], x), "has 6 heads of 1, but its update has 3"),
    ],
)
def test_mistakes_are_named(b, call, words):
    with pytest.raises(BuildError) as caught:
        call(b.input("x", (1, 6, 1, 32)))
    assert words in str(caught.value)


@pytest.mark.parametrize("heads", [0, 4])
def test_heads_must_divide_the_channels(b, heads):
    with pytest.raises(ValueError, match=f"with {heads} heads"):
        nn.split_heads(b.input("x", (1, 6, 1, 32)), heads)


def assert_suits_every_chip(program):
    for target in [*CHIPS, None]:
        result = program.check(target=target, strict=True)
        assert result and not any(d.rule.startswith("ane/") for d in result.diagnostics), result


@pytest.mark.parametrize("weights", ["constant", "inputs"])
@pytest.mark.parametrize("lengths", [[1], [32], [32, 128]])
def test_a_layer_of_qwen3_passes_the_gate(b, weights, lengths):
    width, hidden, heads, groups, size, context = 1024, 3072, 16, 8, 128, 1024
    new = lengths[0] if len(lengths) == 1 else None
    shapes = {"x": (1, width, 1, new), "cos": (1, 1, size, new), "sin": (1, 1, size, new)}
    shapes |= {"mask": (1, 1, new, context), "slots": (1, 1, new, context)}
    x, cos, sin, mask, slots = (b.input(name, shape) for name, shape in shapes.items())
    for length in lengths * (new is None):
        b.enumerate_shapes({name: [n or length for n in shape] for name, shape in shapes.items()})

    def w(name, *shape):
        return b.input(name, shape) if weights == "inputs" else np.zeros(shape, np.float16)

    def project(name, count):
        return nn.split_heads(nn.linear(normal, w(name, count * size, width)), count)

    def position(name, count):
        return nn.rotary(
            nn.rms_norm(project(name, count), w(f"{name}_gain", size), axis=2), cos, sin
        )

    normal = nn.rms_norm(x, w("first_gain", width))
    keys, values = (
        nn.cache_update(b.input(name, (1, groups, size, context)), update, slots)
        for name, update in {"keys": position("k", groups), "values": project("v", groups)}.items()
    )
    mixed = nn.merge_heads(nn.attention(position("q", heads), keys, values, mask))
    x += nn.linear(mixed, w("o", width, heads * size))
    mlp = w("gate", hidden, width), w("up", hidden, width), w("down", width, hidden)
    b.output(y=x + nn.swiglu(nn.rms_norm(x, w("second_gain", width)), *mlp))
    b.output(new_keys=keys, new_values=values)
    assert_suits_every_chip(b.finish())


def test_the_example_in_c_passes_the_gate(optimised, tmp_path):
    subprocess.run(optimised.build / "tests/builder/final_layer", cwd=tmp_path, check=True)
    program = milgate.load(tmp_path / "final_layer.mil")
    assert_suits_every_chip(program)
    assert program.tree.functions["main"].outputs[0].type.shape == (1, 16, 9496, 32)
