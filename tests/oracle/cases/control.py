"""Control flow, lists, states and labels."""

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import mil_list
from oracle.draw import Input, case, computed


@case("cond")
def cond(d):
    shapes = [d.shape() for _ in range(d.size(1, 3))]

    def branch(value):
        return lambda: [mb.fill(shape=shape, value=value) for shape in shapes]

    return dict(pred=Input([]), _true_fn=branch(1.0), _false_fn=branch(2.0))


@case("while_loop")
def while_loop(d):
    grows = d.flag()

    def body(count, x):
        return mb.add(x=count, y=1), mb.concat(values=[x, x], axis=0) if grows else mb.abs(x=x)

    values = (Input([], "int32"), Input(d.shape()))
    return dict(loop_vars=values, _cond=lambda count, x: mb.less(x=count, y=3), _body=body)


@case("make_list list_length list_read list_write list_gather list_scatter")
def lists(d):
    shape, count, dtype = d.shape(1, 3), d.size(), d.choice(["fp16", "fp32", "int32"])
    made = dict(elem_shape=tuple(shape), dtype=dtype, init_length=count, dynamic_length=d.flag())
    if d.op == "make_list":
        return made
    return (
        dict(ls=computed(lambda _: mb.make_list(**made)))
        | {
            "list_length": {},
            "list_read": dict(index=0),
            "list_write": dict(index=0, value=Input(shape, dtype)),
            "list_gather": dict(indices=Input([count])),
            "list_scatter": dict(indices=Input([count]), value=Input([count, *shape], dtype)),
        }[d.op]
    )


@case("read_state")
def read_state(d):
    shape = d.shape()

    @computed
    def written(inputs):
        state = inputs["in0"]
        mb.coreml_update_state(state=state, value=mb.relu(x=mb.read_state(input=state)))
        return state

    return dict(input=Input(shape, "fp16", state=True), _first=written)


@case("classify")
def classify(d):
    count = d.size(2)
    labels = [f"c{i}" for i in range(count)] if d.flag() else list(np.arange(count, dtype=np.int64))
    classes = computed(lambda _: mb.const(val=mil_list(labels)))
    return dict(probabilities=Input([1, count]), classes=classes)
