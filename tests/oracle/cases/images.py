"""Ops on images."""

import math

import numpy as np
from oracle.draw import Const, Input, case

SAMPLING = ["DEFAULT", "STRICT_ALIGN_CORNERS", "ALIGN_CORNERS", "OFFSET_CORNERS", "UNALIGN_CORNERS"]


@case("depth_to_space pixel_shuffle space_to_depth pixel_unshuffle")
def blocks(d):
    (n, c, h, w), side = d.sizes(4), d.size(1, 3)
    name = {"pixel_shuffle": "upscale_factor", "pixel_unshuffle": "downscale_factor"}
    grows = d.op in ("depth_to_space", "pixel_shuffle")
    shape = [n, c * side * side, h, w] if grows else [n, c, h * side, w * side]
    return {"x": Input(shape), name.get(d.op, "block_size"): Const(side)}


@case("space_to_batch batch_to_space")
def batches(d):
    (n, c), (h, w), block = d.sizes(2), d.sizes(2, 3, 5), d.sizes(2)
    ends = np.array([d.sizes(2, 0, 1), d.sizes(2, 0, 1)])
    if d.op == "batch_to_space":
        return dict(x=Input([n * math.prod(block), c, h, w]), block_shape=block, crops=ends)
    planes = (np.array([h, w]) * block - ends.sum(axis=1)).tolist()
    return dict(x=Input([n, c, *planes]), block_shape=block, paddings=ends)


@case("upsample_bilinear upsample_nearest_neighbor")
def upsample(d):
    height, width = d.sizes(2) if d.flag() else (d.uniform(1, 3), d.choice([1.1, 1.5, 7 / 3]))
    return dict(x=Input(d.shape(3)), scale_factor_height=height, scale_factor_width=width)


@case("resize_bilinear resize_nearest_neighbor")
def resize_planes(d):
    mode = d.choice(SAMPLING) if d.op == "resize_bilinear" else None
    sizes = dict(target_size_height=d.size(), target_size_width=d.size())
    return dict(sizes, x=Input(d.shape(3)), sampling_mode=mode)


@case("resize")
def resize(d):
    shape = d.shape()
    sizes = d.sizes(d.size(1, len(shape)), 0, 9)
    return dict(
        x=Input(shape),
        shape=Const(sizes),
        resized_dims=Const(d.size(1, len(sizes))),
        interpolation_mode=d.choice(["LINEAR", "NEAREST_NEIGHBOR"]),
    )


@case("crop")
def crop(d):
    x = Input(d.sizes(d.size(3, 5), 5, 9))
    return dict(x=x, crop_height=d.sizes(2, 0, 2), crop_width=d.sizes(2, 0, 2))


@case("crop_resize")
def crop_resize(d):
    count = d.size()
    boxes = dict(roi=Input([count, 1, d.size(4, 5), 1, 1]))
    if d.opset >= 17:
        boxes = dict(boxes=Input([count, 4]), box_indices=Input([count]))
    sizes = dict(target_height=d.size(), target_width=d.size())
    corners = d.choice(["CORNERS", "CENTER_SIZE"]) + d.choice(["_HEIGHT_FIRST", "_WIDTH_FIRST"])
    return dict(
        boxes | sizes,
        x=Input(d.shape(4, 4)),
        box_coordinate_mode=corners,
        pad_value=d.since(16, Const(0)),
    )


@case("affine resample")
def resample(d):
    shape = d.shape(4, 4)
    arguments = dict(
        x=Input(shape),
        sampling_mode="bilinear",
        padding_mode="constant",
        padding_value=Const(0),
        coordinates_mode="normalized_minus_one_to_one",
        align_corners=True,
    )
    if d.op == "resample":
        return dict(arguments, coordinates=Input([shape[0], d.size(), d.size(), 2]))
    matrix = Input([d.choice([1, shape[0]]), 6])
    return dict(arguments, transform_matrix=matrix, output_height=d.size(), output_width=d.size())
