"""Elementwise ops, activations and normalisation."""

from oracle.draw import Const, Input, case, ones


@case("""abs acos asin atan atanh ceil cos cosh erf exp exp2 floor round sign sin sinh sqrt square
      tan tanh logical_not inverse log rsqrt identity relu relu6 sigmoid silu softplus softsign
      shape non_zero band_part""")
def unary(d):
    return dict(x=Input(d.shape(0)))


@case("elu leaky_relu thresholded_relu threshold")
def with_alpha(d):
    return dict(x=Input(d.shape()), alpha=Const(1))


@case("clamped_relu linear_activation scaled_tanh sigmoid_hard clip")
def with_alpha_and_beta(d):
    return dict(with_alpha(d), beta=Const(2))


@case("gelu")
def gelu(d):
    return dict(unary(d), mode=d.choice(["EXACT", "TANH_APPROXIMATION", "SIGMOID_APPROXIMATION"]))


@case("cast")
def cast(d):
    narrow = d.since(17, ["int8", "uint8", "int16", "uint16"]) or []
    return dict(unary(d), dtype=d.choice(["fp16", "fp32", "int32", "bool", *narrow]))


@case("""add floor_div maximum minimum mod mul pow real_div sub equal greater greater_equal less
      less_equal not_equal logical_and logical_or logical_xor""")
def binary(d):
    shape = d.shape()
    return dict(x=Input(d.narrowed(shape)), y=Input(d.narrowed(shape)))


@case("select")
def select(d):
    shape = d.shape()
    return dict(cond=Input(d.narrowed(shape)), a=Input(shape), b=Input(d.narrowed(shape)))


@case("softmax argsort cumsum flatten2d")
def along_axis(d):
    shape = d.shape()
    return dict(x=Input(shape), axis=d.maybe(d.axis(len(shape))) if len(shape) > 1 else 0)


@case("prelu softplus_parametric batch_norm instance_norm")
def per_channel(d):
    shape = d.shape(3)
    names = {
        "prelu": ["alpha"],
        "softplus_parametric": ["alpha", "beta"],
        "batch_norm": ["mean", "variance", d.choice(["gamma", "beta"])],
        "instance_norm": d.sample(["gamma", "beta"], d.size(0, 2)),
    }[d.op]
    return dict(x=Input(shape), epsilon=Const(0.5) if "norm" in d.op else None) | {
        name: ones(shape[1]) for name in names
    }


@case("l2_norm local_response_norm")
def norm(d):
    if d.op == "l2_norm":
        return dict(x=Input(d.shape(3)), epsilon=Const(0.5))
    return dict(x=Input(d.shape(3)), size=d.size(), alpha=Const(1), beta=Const(1), k=Const(1))


@case("layer_norm")
def layer_norm(d):
    shape = d.shape()
    axes = d.axes(len(shape))
    gamma = d.maybe(ones(*(shape[a] for a in sorted(a % len(shape) for a in axes))))
    return dict(x=Input(shape), axes=axes, gamma=gamma, beta=d.maybe(gamma), epsilon=Const(0.5))
