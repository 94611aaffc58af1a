"""Reshaping, joining, slicing and indexing."""

import math

from coremltools.converters.mil import Builder as mb
from oracle.draw import Const, Input, case, computed


@case("reshape")
def reshape(d):
    shape = d.shape(2, 4)
    cut = d.size(1, len(shape) - 1)
    new = d.choice([[math.prod(shape[:cut]), *shape[cut:]], d.sample(shape, len(shape)), shape[:]])
    if new[-1] == shape[-1] and (d.opset >= 17 or len(new) == len(shape)) and d.flag():
        new[-1] = 0
    if d.flag():
        new[0] = -1

    @computed
    def from_shape(inputs):
        sizes = mb.shape(x=mb.cast(x=inputs["in0"], dtype="fp32"))
        rest = mb.slice_by_index(x=sizes, begin=[2], end=[0], end_mask=[True])
        first = mb.mul(
            x=mb.gather(x=sizes, indices=[0]), y=mb.slice_by_size(x=sizes, begin=[1], size=[1])
        )
        return mb.concat(values=[rest, first] if len(shape) > 2 else [first], axis=0)

    return dict(x=Input(shape), shape=d.choice([new, new, from_shape]))


@case("reshape_like")
def reshape_like(d):
    a, b = d.shape(2, 3), d.shape(1, 2)
    return dict(
        x=Input([math.prod(a[1:] + b[:1])]),
        ref_tensors=(Input(a), Input(b)),
        begins=(d.choice([1, 1 - len(a)]), 0),
        ends=(0, 1),
        end_masks=(True, False),
    )


@case("expand_dims")
def expand_dims(d):
    shape, count = d.shape(0, 3), d.size(1, 2)
    return dict(x=Input(shape), axes=d.axes(len(shape) + count, count))


@case("transpose")
def transpose(d):
    shape = d.shape()
    return dict(x=Input(shape), perm=d.axes(len(shape), len(shape)))


@case("reverse_sequence")
def reverse_sequence(d):
    shape = d.shape(2)
    batch, sequence = d.axes(len(shape), 2)
    return dict(x=Input(shape), lengths=Input([shape[batch]]), batch_axis=batch, seq_axis=sequence)


@case("concat stack")
def join(d):
    shape = d.shape(1, 4)
    axis, interleave = d.axis(len(shape) + (d.op == "stack")), d.op == "stack" or d.flag()
    shapes = [shape[:] for _ in range(d.size(1, 4))]
    for part in [] if interleave else shapes:
        part[axis] = d.size()
    interleave = interleave if d.op == "concat" else None
    return dict(values=tuple(map(Input, shapes)), axis=axis, interleave=interleave)


@case("split")
def split(d):
    shape, sizes, even = d.shape(), d.sizes(d.size(1, 4)), d.flag()
    axis = d.axis(len(shape))
    shape[axis] = sizes[0] * len(sizes) if even else sum(sizes)
    count = len(sizes) if even or d.flag() else None
    return dict(x=Input(shape), axis=axis, num_splits=count, split_sizes=None if even else sizes)


@case("tile")
def tile(d):
    shape = d.shape()
    return dict(x=Input(shape), reps=d.choice([d.sizes(len(shape))] * 3 + [Input([len(shape)])]))


@case("pad")
def pad(d):
    shape, mode = d.sizes(d.size(1, 5), 3, 6), d.choice(["constant", "reflect", "replicate"])
    axes = d.size(1, len(shape) if mode == "constant" else min(2, len(shape)))
    return dict(x=Input(shape), pad=d.sizes(2 * axes, 0, 2), mode=mode, constant_val=Const(0))


@case("slice_by_index slice_update")
def slice_by_index(d):
    shape = d.sizes(d.size(1, 4), 2, 9)
    begin, end, stride, sizes = [], [], [], []
    open_begin, open_end, squeeze = (d.flags(len(shape)) for _ in range(3))
    squeeze[0] = False
    for axis, size in enumerate(shape):
        first, stop = sorted(d.sample(range(size), 2))
        step = d.choice([1, 1, 2, 3, -1, -2])
        first, stop = (first, d.choice([stop, size + 3])) if step > 0 else (stop, first)
        begin.append(first - size * d.flag())
        end.append(stop - size * (stop < size and d.flag()))
        stride.append(step)
        bounds = None if open_begin[axis] else first, None if open_end[axis] else stop
        sizes += [] if squeeze[axis] else [len(range(size)[slice(*bounds, step)])]
    return dict(
        x=Input(shape),
        update=Input(sizes) if d.op == "slice_update" else None,
        begin=Const(begin),
        end=Const(end),
        stride=Const(stride),
        begin_mask=open_begin,
        end_mask=open_end,
        squeeze_mask=squeeze,
    )


@case("slice_by_size")
def slice_by_size(d):
    shape = d.shape()
    begin = [d.randrange(n) for n in shape]
    size = [d.choice([-1, d.size(1, n - b)]) for n, b in zip(shape, begin, strict=True)]
    return dict(x=Input(shape), begin=Const(begin), size=Const(size))


@case("sliding_windows")
def sliding_windows(d):
    shape = d.shape(1, 4)
    axis = d.axis(len(shape))
    return dict(x=Input(shape), axis=axis, size=d.size(1, shape[axis]), stride=d.size(1, 3))


def indexed(d, shape, indices, picked, **rest):
    if d.op.startswith("gather"):
        return dict(rest, x=Input(shape), indices=Input(indices))
    mode = d.choice(["update", "add", "sub", "mul", "div", "max", "min"])
    return dict(rest, data=Input(shape), indices=Input(indices), updates=Input(picked), mode=mode)


@case("gather scatter")
def gather(d):
    shape, indices = d.shape(1, 3), d.shape(0, 2)
    axis = d.axis(len(shape))
    front = axis % len(shape)
    batch = d.since(16, d.size(0, front)) if d.op == "gather" else None
    picked = shape[:front] + indices + shape[front + 1 :]
    return indexed(d, shape, shape[: batch or 0] + indices, picked, axis=axis, batch_dims=batch)


@case("gather_along_axis scatter_along_axis")
def gather_along_axis(d):
    shape = d.shape()
    axis, indices = d.axis(len(shape)), shape[:]
    indices[axis] = d.size()
    return indexed(d, shape, indices, indices, axis=axis)


@case("gather_nd scatter_nd")
def gather_nd(d):
    shape, outer = d.shape(2, 4), d.shape(1, 2)
    batch = d.since(16, d.size(0, 1)) if d.op == "gather_nd" else None
    depth = d.size(1, len(shape) - (batch or 0))
    indices = [*shape[: batch or 0], *outer, depth]
    return indexed(d, shape, indices, outer + shape[depth:], batch_dims=batch)
