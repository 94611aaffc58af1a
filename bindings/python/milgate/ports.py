"""A function's inputs and outputs, as `milgate ports` lists them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from ctypes import POINTER, Structure, byref, c_bool, c_char_p, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

from ._native import Handle, declare, decode, encode

_new = declare("function_ports_new", c_void_p, c_void_p, c_char_p, c_void_p, c_size_t)
_error = declare("function_ports_error", c_char_p, c_void_p)
_free = declare("function_ports_free", None, c_void_p)
_input = declare("function_ports_input", c_void_p, c_void_p, c_size_t)
_output = declare("function_ports_output", c_void_p, c_void_p, c_size_t)
_name = declare("port_name", c_char_p, c_void_p)
_type = declare("port_type", c_char_p, c_void_p)
_dtype = declare("port_dtype", c_char_p, c_void_p)
_dims = declare("port_dims", POINTER(c_int64), c_void_p, POINTER(c_size_t))
_is_state = declare("port_is_state", c_bool, c_void_p)
_is_used = declare("port_is_used", c_bool, c_void_p)
_row_bytes = declare("port_row_bytes", c_int64, c_void_p)
_row_stride = declare("port_row_stride", c_int64, c_void_p)
_bytes = declare("port_bytes", c_int64, c_void_p)


class Shape(Structure):
    """A mil_ane_shape."""

    _fields_ = (("input", c_char_p), ("dims", POINTER(c_int64)), ("rank", c_size_t))


@dataclass(frozen=True)
class Port:
    """An input or output. None stands for what is not known, or does not apply.

    The last three are the layout that a host is expected to need on the direct route. A row is the
    last axis; `row_stride` and `bytes` include the padding of rows.
    """

    name: str
    type: str
    dtype: str | None
    shape: tuple[int | None, ...]
    is_state: bool
    is_used: bool
    row_bytes: int | None
    row_stride: int | None
    bytes: int | None


@dataclass(frozen=True)
class Ports:
    """By name, in the order that Apple's compiler is expected to number them."""

    inputs: Mapping[str, Port]
    outputs: Mapping[str, Port]


def read_ports(program: Handle, function: str | None, shapes: Mapping[str, Iterable[int]]) -> Ports:
    given = (Shape * len(shapes))(*(_shape(name, sizes) for name, sizes in shapes.items()))
    name = None if function is None else encode(function)
    handle = Handle(_new(program, name, given, len(given)), _free, program)
    if error := _error(handle):
        raise ValueError(decode(error))
    return Ports(_listed(_input, handle), _listed(_output, handle))


def _shape(name: str, sizes: Iterable[int]) -> Shape:
    dims = [operator.index(size) for size in sizes]
    if not all(0 <= size < 2**63 for size in dims):
        raise ValueError(f"`{name}` cannot have the shape {dims}")
    return Shape(encode(name), (c_int64 * len(dims))(*dims), len(dims))


def _listed(port_at: Callable[..., Any], handle: Handle) -> dict[str, Port]:
    pointers = takewhile(bool, (port_at(handle, index) for index in count()))
    return {port.name: port for port in map(_port, pointers)}


def _port(pointer: int) -> Port:
    rank, dtype = c_size_t(), _dtype(pointer)
    dims = _dims(pointer, byref(rank))
    return Port(
        decode(_name(pointer)),
        decode(_type(pointer)),
        dtype and decode(dtype),
        tuple(map(_known, dims[: rank.value])),
        _is_state(pointer),
        _is_used(pointer),
        _known(_row_bytes(pointer)),
        _known(_row_stride(pointer)),
        _known(_bytes(pointer)),
    )


def _known(size: int) -> int | None:
    return None if size < 0 else size
