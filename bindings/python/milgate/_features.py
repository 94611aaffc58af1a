"""Python's values to and from a program's tensors, as coremltools and Core ML convert them."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._device import RunError, numpy_type
from ._interface import Feature

_PIL_MODES = {"RGB": "RGB", "BGR": "RGB", "GRAYSCALE": "L", "GRAYSCALE_FLOAT16": "F"}


def to_array(name: str, given: Any) -> NDArray[Any]:
    """From a number, nested lists, an array, or a tensor of PyTorch or TensorFlow."""
    if hasattr(given, "detach"):
        given = given.detach().cpu()
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise ValueError(f"`{name}` is no array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"`{name}` must hold numbers, and this {type(given).__name__} does not")
    return array


def cast(name: str, given: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Floats are rounded, and lose their fraction as integers."""
    if given.dtype == dtype:
        return given
    with np.errstate(all="ignore"):
        array = given.astype(dtype)
    if dtype.kind == "f":
        changed = np.isinf(array) & ~np.isinf(given)
    else:
        changed = array != given
        if (lost := array[changed] != np.trunc(given[changed])).any():
            raise RunError(f"`{name}` is {dtype}, which has no {given[changed][lost][0]}")
    if changed.any():
        message = f"`{name}` is {dtype}, so {given[changed][0]} becomes {array[changed][0]}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return array


def without_halves(array: NDArray[Any]) -> NDArray[Any]:
    """coremltools gives fp16 as float32."""
    return array.astype(np.float32) if array.dtype == np.float16 else array


def input_tensor(feature: Feature, given: Any) -> NDArray[Any]:
    if not feature.color_layout:
        if hasattr(given, "getbands"):
            raise TypeError(f"input `{feature.name}` is an array, and takes no image")
        return to_array(feature.name, given)
    from PIL import Image  # noqa: PLC0415 - only images need Pillow

    mode = _PIL_MODES[feature.color_layout]
    if not isinstance(given, Image.Image) or given.mode != mode:
        found = (
            f"of mode {given.mode!r}" if isinstance(given, Image.Image) else type(given).__name__
        )
        raise TypeError(
            f"image input `{feature.name}` must be of type PIL.Image.Image with mode=={mode!r}, "
            f"not {found}"
        )
    channels = np.atleast_3d(np.asarray(given)).transpose(2, 0, 1)
    return (channels[::-1] if feature.color_layout == "BGR" else channels)[np.newaxis]


def output_value(feature: Feature, tensor: NDArray[Any]) -> Any:
    if feature.classes:
        return _classified(feature, feature.classes, tensor.ravel())
    if feature.color_layout:
        return _image(feature, tensor)
    described = numpy_type(feature.dtype) if feature.dtype else tensor.dtype
    # Core ML has no arrays of rank 0.
    return without_halves(np.atleast_1d(tensor).astype(described, copy=False))


def _classified(feature: Feature, classes: tuple[str | int, ...], scores: NDArray[Any]) -> Any:
    if len(scores) != len(classes):
        raise RunError(f"the model has {len(classes)} classes, but gives {len(scores)} scores")
    if feature.kind == "label":
        return classes[int(np.where(np.isnan(scores), -np.inf, scores).argmax())]
    return dict(zip(classes, map(float, scores), strict=True))


def _image(feature: Feature, tensor: NDArray[Any]) -> Any:
    from PIL import Image  # noqa: PLC0415 - only images need Pillow

    count = 3 if feature.color_layout in ("RGB", "BGR") else 1
    if tensor.shape[:-2] not in ((count,), (1, count)):
        raise RunError(
            f"output `{feature.name}` has the shape {list(tensor.shape)}, "
            f"which is no {feature.color_layout} image"
        )
    channels = tensor.reshape(tensor.shape[-3:]).astype(np.float32)
    if feature.color_layout == "GRAYSCALE_FLOAT16":
        return Image.fromarray(channels[0])
    levels = np.nan_to_num(channels).clip(0, 255).round().astype(np.uint8)
    if count == 1:
        return Image.fromarray(levels[0])
    colors = levels[::-1] if feature.color_layout == "BGR" else levels
    return Image.fromarray(colors.transpose(1, 2, 0)).convert("RGBA")
