"""Ops that make tensors, and recurrent layers."""

import numpy as np
from oracle.draw import Const, Input, case, ones


@case("const")
def const(d):
    return dict(val=np.ones(d.shape(0, 3), d.choice([np.float16, np.float32, np.int32, bool])))


@case("fill random_bernoulli random_normal random_uniform")
def fill(d):
    names = {"fill": ["value"], "random_bernoulli": ["prob"], "random_normal": ["mean", "stddev"]}
    values = {name: Const(1) for name in names.get(d.op, ["low", "high"])}
    return dict(values, shape=d.choice([d.shape(), d.shape(), Input([d.size(1, 5)])]))


@case("fill_like")
def fill_like(d):
    return dict(ref_tensor=Input(d.shape()), value=d.maybe(Const(1)))


@case("range_1d")
def range_1d(d):
    step = d.choice([1, 2, 3, -1, -2])
    end = Const(step * d.size(2, 9) + 1) if d.random() < 0.8 else Input([])
    return dict(start=Const(d.size(0, 1)), end=end, step=Const(step))


@case("one_hot")
def one_hot(d):
    shape = d.shape(1, 4)
    values = dict(on_value=Const(1), off_value=Const(0))
    return dict(
        values, indices=Input(shape), one_hot_vector_size=d.size(), axis=d.axis(len(shape) + 1)
    )


@case("random_categorical")
def categorical(d):
    return dict(x=Input(d.shape()), mode=d.choice(["logits", "probs"]), size=d.size())


@case("rnn gru lstm")
def recurrent(d):
    steps, batch, inputs, hidden = d.sizes(4, 1, 5)
    rows = hidden * {"rnn": 1, "gru": 3, "lstm": 4}[d.op]
    direction = d.choice(["forward", "reverse"] + ["bidirectional"] * (d.op == "lstm"))
    ways = ["", "_back"] if direction == "bidirectional" else [""]
    arguments = dict(x=Input([steps, batch, inputs]), direction=direction, output_sequence=d.flag())
    for name in ["initial_h"] + ["initial_c"] * (d.op == "lstm"):
        arguments[name] = Input([batch, hidden * len(ways)])
    for way in ways:
        arguments["weight_ih" + way] = ones(rows, inputs)
        arguments["weight_hh" + way] = ones(rows, hidden)
        arguments["bias" + way] = d.maybe(ones(rows))
        arguments["peephole" + way] = d.maybe(ones(3 * hidden)) if d.op == "lstm" else None
    return arguments
