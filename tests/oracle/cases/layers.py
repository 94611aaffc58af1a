"""Convolutions, pools, products and reductions."""

from oracle.cases.elementwise import along_axis
from oracle.draw import Const, Input, case, ones


def window(d, spatial, same_lower=True):
    modes = ["valid", "same", "custom", "custom"] + ["same_lower"] * (same_lower and d.opset > 15)
    mode = d.choice(modes)
    pad = d.sizes(2 * spatial, 0, 2) if mode == "custom" else None
    return dict(strides=d.maybe(d.sizes(spatial)), pad_type=mode, pad=pad)


@case("conv conv_quantized conv_transpose")
def conv(d):
    spatial, groups, inputs, outputs = d.sizes(4)
    is_transposed = d.op == "conv_transpose"
    channels = [inputs * groups, outputs] if is_transposed else [outputs * groups, inputs]
    shape = [d.size(), inputs * groups, *d.sizes(spatial, 7, 14)]
    arguments = dict(
        window(d, spatial, not is_transposed),
        x=Input(shape),
        weight=ones(*channels, *d.sizes(spatial)),
        bias=d.maybe(ones(outputs * groups)),
        dilations=d.maybe(d.sizes(spatial)),
        groups=groups,
    )
    if is_transposed and d.random() < 0.3:
        sizes = [n * s for n, s in zip(shape[2:], arguments["strides"] or [1] * 3, strict=False)]
        arguments.update(pad_type="same", output_shape=[shape[0], outputs * groups, *sizes])
    if d.op == "conv_quantized":
        arguments.update(quantization_type="linear", quant_scale=Const(1), quant_bias=Const(0))
    return arguments


@case("avg_pool l2_pool max_pool")
def pool(d):
    spatial = d.size(1, 2 if d.op == "l2_pool" else 3)
    x = Input(d.sizes(2) + d.sizes(spatial, 4, 12))
    arguments = dict(window(d, spatial), x=x, kernel_sizes=d.sizes(spatial, 1, 4))
    if spatial < 3 and arguments["pad_type"] != "same" and d.flag():
        pad = arguments["pad"]
        arguments.update(ceil_mode=True, pad=pad and [n for n in pad[::2] for _ in range(2)])
    return arguments


@case("linear")
def linear(d):
    shape, outputs = d.shape(1, 3), d.size()
    return dict(x=Input(shape), weight=ones(outputs, shape[-1]), bias=d.maybe(ones(outputs)))


@case("matmul")
def matmul(d):
    batch, (m, k, n), flip_x, flip_y = d.shape(0, 3), d.sizes(3, 1, 6), d.flag(), d.flag()
    x = d.narrowed(batch) + ([k, m] if flip_x else [m, k])
    y = d.narrowed(batch) + ([n, k] if flip_y else [k, n])
    if d.random() < 0.2:
        x, y, flip_x = [k], y[-2:], False
    x, y = d.choice(
        [(Input(x, "fp16"), Input(y, "fp16")), (Input(x), ones(*y)), (ones(*x), Input(y))]
    )
    return dict(x=x, y=y, transpose_x=flip_x, transpose_y=flip_y)


@case("einsum")
def einsum(d):
    n, c, h, w, u = d.sizes(5, 1, 6)
    x, y, skip = [n, c, h, w], [d.choice([1, n]), w, d.choice([1, h]), u], d.flag()
    equation = "abc,cbd->abd" if skip else "nchw,nwhu->nchu"
    return dict(values=(Input(x[skip:]), Input(y[skip:])), equation=equation)


@case("scaled_dot_product_attention")
def attention(d):
    batch, (length, keys, e, v) = d.shape(1, 3), d.sizes(4, 1, 6)
    return dict(
        query=Input([*batch, length, e]),
        key=Input([*batch, keys, e]),
        value=Input([*batch, keys, v]),
        attn_mask=d.maybe(Input([*d.narrowed([*batch, length]), keys])),
    )


@case("""reduce_l1_norm reduce_l2_norm reduce_log_sum reduce_log_sum_exp reduce_max reduce_mean
      reduce_min reduce_prod reduce_sum reduce_sum_square""")
def reduce(d):
    return dict(along_axes(d), keep_dims=d.flag())


@case("reverse squeeze")
def along_axes(d):
    shape = [d.choice([1, n]) for n in d.shape()]
    return dict(x=Input(shape), axes=d.maybe(d.axes(len(shape))))


@case("reduce_argmax reduce_argmin")
def reduce_arg(d):
    dtype = d.since(17, d.choice(["int32", "uint16"]))
    return dict(along_axis(d), keep_dims=d.flag(), output_dtype=dtype)


@case("topk")
def topk(d):
    shape = d.shape()
    axis, indices = d.axis(len(shape)), d.since(16, d.flag())
    return dict(
        x=Input(shape),
        axis=axis,
        k=Const(d.size(1, shape[axis])),
        return_indices=indices,
        output_indices_dtype=d.since(17, d.choice(["int32", "uint16"])) if indices else None,
    )


@case("non_maximum_suppression")
def suppression(d):
    n, boxes, classes = d.sizes(3, 1, 6)
    order = -1 if d.opset >= 17 else 1
    return dict(
        boxes=Input([n, *[boxes, 4][::order]]),
        scores=Input([n, *[boxes, classes][::order]]),
        iou_threshold=Const(0.5),
        score_threshold=Const(0.1) if d.opset < 17 else None,
        max_boxes=d.size(),
    )
