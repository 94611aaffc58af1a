"""Modes that PyTorch lacks, against coremltools' documented formulas in NumPy."""

import numpy as np
from eval.cases.arithmetic import sigmoid
from eval.harness import Case, cases, normal, rounded


@cases
def sampling_modes(rng):
    """The documentation gives these grids for two inputs."""
    x = np.array([[[0, 1]]], np.float32)
    grids = [
        ("UNALIGN_CORNERS", [0, 0.1, 0.5, 0.9, 1]),
        ("STRICT_ALIGN_CORNERS", [0, 0.25, 0.5, 0.75, 1]),
        ("STRICT_ALIGN_CORNERS", [0]),
        ("ALIGN_CORNERS", [0.5]),
        ("DEFAULT", [0, 0.4, 0.8, 1, 1]),
        ("OFFSET_CORNERS", [0.1, 0.3, 0.5, 0.7, 0.9]),
    ]
    for mode, grid in grids:
        y = np.array([[grid]], np.float32)
        sizes = {"target_size_height": 1, "target_size_width": len(grid)}
        yield Case("resize_bilinear", y, {"x": x}, 1, sampling_mode=mode, **sizes)
        given = {"x": x, "shape": [len(grid)]}
        yield Case("resize", y, given, 1, sampling_mode=mode, resized_dims=np.uint32(1))
    x = normal(rng, (1, 1, 3))
    y = rounded([[np.interp(np.arange(6) / 2, range(3), x[0, 0])]], x.dtype)
    flags = {"align_corners": False, "half_pixel_centers": False}
    yield Case("upsample_bilinear", y, {"x": x}, 1, scale_factor_width=2, **flags)


@cases
def regions(_):
    """On a ramp, bilinear sampling gives back the coordinates."""

    def ramp(image, rows, columns):
        return rounded(100 * image + 10 * np.asarray(rows)[:, None] + columns, np.float32)[None]

    x = np.stack([ramp(image, range(5), np.arange(9)) for image in range(2)])
    crops = np.stack([ramp(image, [1, 2, 3], np.linspace(2, 7, 4)) for image in range(2)])
    named = {"target_height": 3, "target_width": 4, "sampling_mode": "ALIGN_CORNERS"}
    forms = [
        ([1, 2, 3, 7], {}),
        ([2, 1, 7, 3], {"box_coordinate_mode": "CORNERS_WIDTH_FIRST"}),
        ([2, 4.5, 2, 5], {"box_coordinate_mode": "CENTER_SIZE_HEIGHT_FIRST"}),
        ([4.5, 2, 5, 2], {"box_coordinate_mode": "CENTER_SIZE_WIDTH_FIRST"}),
        ([2, 4, 6, 14], {"spatial_scale": 0.5}),
        ([0.25, 0.25, 0.75, 0.875], {"normalized_coordinates": True}),
    ]
    for box, form in forms:
        given = {"x": x, "boxes": np.array([box], np.float32), "box_indices": [1]}
        yield Case("crop_resize", crops[1:], given, 2, **named, **form)
    given = {"x": x, "roi": np.array([1, 2, 3, 7], np.float32).reshape(1, 1, 4, 1, 1)}
    yield Case("crop_resize", crops[None], given, 2, "ios16", **named)
    given = {"x": x, "roi": np.array([1, 1, 2, 3, 7], np.float32).reshape(1, 1, 5, 1, 1)}
    yield Case("crop_resize", crops[None, 1:], given, 2, "ios16", **named)
    y = ramp(0, [4, 3, 2], [6, 7.25, 8.5, 9.75])[None]
    y[..., 2:] = -5
    given = {"x": x, "boxes": np.array([[4, 6, 2, 9.75]], np.float32)}
    yield Case("crop_resize", y, given, 2, pad_value=-5.0, **named)


@cases
def recurrent_options(rng):
    x, h0 = normal(rng, (4, 2, 3)), normal(rng, (2, 5))
    w, r, b = normal(rng, (3, 5, 3)), normal(rng, (3, 5, 5)), normal(rng, (3, 5))
    h = h0.astype(float)
    for row in x:
        reset, keep = (
            np.clip(0.2 * (row @ w[i].T + h @ r[i].T + b[i]) + 0.5, 0, 1) for i in (0, 2)
        )
        h = (1 - keep) * sigmoid(row @ w[1].T + (reset * h) @ r[1].T + b[1]) + keep * h
    h = rounded(h, x.dtype)
    weights = {"weight_ih": w.reshape(-1, 3), "weight_hh": r.reshape(-1, 5), "bias": b.ravel()}
    given = {"x": x, "initial_h": h0}
    curves = {"recurrent_activation": "sigmoid_hard", "activation": "sigmoid"}
    yield Case("gru", [h[None], h], given, 16, **curves, **weights)

    h = h0.astype(float)
    for row in x:
        h = np.maximum(row @ w[0].T + h @ r[0].T, 0)
    h = rounded(h, x.dtype)
    yield Case("rnn", [h[None], h], given, 16, activation="relu", weight_ih=w[0], weight_hh=r[0])


@cases
def lstm_options(rng):
    x, h0, c0 = normal(rng, (4, 2, 3)), normal(rng, (2, 2, 5)), normal(rng, (2, 2, 5))
    named, ends = {"direction": "bidirectional", "clip": 0.5}, []
    named |= {"recurrent_activation": "tanh", "cell_activation": "linear", "activation": "sigmoid"}
    for suffix, rows, h, c in zip(("", "_back"), (x, x[::-1]), h0.astype(float), c0, strict=True):
        w, r, p = normal(rng, (4, 5, 3)), normal(rng, (4, 5, 5)), normal(rng, (3, 5))
        for row in rows:
            i, f, o, g = (row @ w[gate].T + h @ r[gate].T for gate in range(4))
            c = np.clip(np.tanh(f + c * p[1]) * c + np.tanh(i + c * p[0]) * g, -0.5, 0.5)
            h = np.tanh(o + c * p[2]) * sigmoid(c)
        ends.append((h, c))
        named |= {f"weight_ih{suffix}": w.reshape(-1, 3), f"weight_hh{suffix}": r.reshape(-1, 5)}
        named[f"peephole{suffix}"] = p.ravel()
    h, c = rounded(np.concatenate(ends, -1), x.dtype)
    given = {"x": x, "initial_h": np.hstack(h0), "initial_c": np.hstack(c0)}
    yield Case("lstm", [h[None], h, c], given, 16, **named)
