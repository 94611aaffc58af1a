"""The layers of a transformer, in forms that the Neural Engine accepts.

N is the batch, C channels, S new positions, L cached positions, H heads, and D their size. Any
operand but the first may be an array.
"""

from __future__ import annotations

from collections.abc import Callable
from ctypes import c_double, c_int, c_int64, c_void_p
from typing import Any

from ._native import declare
from .value import Operand, Value

_rms_norm = declare("build_rms_norm", c_void_p, *[c_void_p] * 3, c_int, c_double)
_linear = declare("build_linear", c_void_p, *[c_void_p] * 4)
_swiglu = declare("build_swiglu", c_void_p, *[c_void_p] * 5)
_split_heads = declare("build_split_heads", c_void_p, c_void_p, c_void_p, c_int64)
_merge_heads = declare("build_merge_heads", c_void_p, c_void_p, c_void_p)
_rotary = declare("build_rotary", c_void_p, *[c_void_p] * 4)
_attention = declare("build_attention", c_void_p, *[c_void_p] * 5, c_double)
_cache_update = declare("build_cache_update", c_void_p, *[c_void_p] * 4)


def _layer(
    function: Callable[..., Any], x: Value, others: list[Operand | None], *numbers: float
) -> Value:
    if not isinstance(x, Value):
        raise TypeError(f"a layer's first operand is a Value, not {type(x).__name__}")
    return x.builder._value(function, *x.builder._pointers(x, *others), *numbers)


def rms_norm(
    x: Value, gain: Operand | None = None, *, axis: int = 1, epsilon: float = 1e-6
) -> Value:
    """x / sqrt(mean(x * x) + epsilon) * gain, for any finite x. Axis 2 gives a norm per head."""
    if c_int(axis).value != axis:
        raise ValueError(f"there is no axis {axis}")
    return _layer(_rms_norm, x, [gain], axis, epsilon)


def linear(x: Value, weight: Operand, bias: Operand | None = None) -> Value:
    """From [N, C, 1, S] to [N, K, 1, S]. The weight, [K, C] as in PyTorch, may be an input."""
    return _layer(_linear, x, [weight, bias])


def swiglu(x: Value, gate: Operand, up: Operand, down: Operand) -> Value:
    """down(silu(gate(x)) * up(x)), each a linear layer with that weight."""
    return _layer(_swiglu, x, [gate, up, down])


def rotary(x: Value, cos: Operand, sin: Operand) -> Value:
    """Rotates the pairs (i, i + D/2) of [N, H, D, S]. The tables are [1, 1, D, S], halves alike."""
    return _layer(_rotary, x, [cos, sin])


def attention(
    query: Value,
    keys: Operand,
    values: Operand,
    mask: Operand | None = None,
    *,
    scale: float | None = None,
) -> Value:
    """The query and the result are [N, H, D, S]; keys and values are [N, G, D, L], G dividing H.

    The mask, [1, 1, S, L], is added to the scores: 0 to attend, -10000 not to. The scale is
    1 / sqrt(D) unless given.
    """
    if scale == 0:
        raise ValueError("the scale of attention cannot be 0")
    return _layer(_attention, query, [keys, values, mask], scale or 0)


def cache_update(cache: Value, update: Operand, slots: Operand) -> Value:
    """Writes [N, G, D, S] into a cache of [N, G, D, L], and gives the new cache.

    Each row of `slots`, [1, 1, S, L], has a 1 where that position goes, or is all 0 to drop it.
    """
    return _layer(_cache_update, cache, [update, slots])


def split_heads(x: Value, heads: int) -> Value:
    """From [N, H * D, 1, S] to [N, H, D, S]."""
    if c_int64(heads).value != heads:
        raise ValueError(f"there cannot be {heads} heads")
    return _layer(_split_heads, x, [], heads)


def merge_heads(x: Value) -> Value:
    """From [N, H, D, S] to [N, H * D, 1, S]."""
    return _layer(_merge_heads, x, [])
