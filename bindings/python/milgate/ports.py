"""The inputs and outputs of a function, and of a whole model."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from ctypes import POINTER, Structure, byref, c_bool, c_char_p, c_int64, c_size_t, c_void_p
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from typing import Any

from . import _html
from ._interface import ColorLayout, Feature, Kind, read_interface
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

    `row_bytes`, `row_stride` and `bytes` are the layout that a host is expected to need on the
    direct route. A row is the last axis; the last two include the padding of rows.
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
    kind: Kind = "array"
    color_layout: ColorLayout | None = None
    default: float | None = None  # fills an optional input that is left out
    classes: tuple[str | int, ...] | None = field(default=None, repr=False)

    def _summary(self) -> str:
        if self.classes:
            return f"{self.kind} of {len(self.classes)} classes"
        sizes = ", ".join("?" if size is None else str(size) for size in self.shape)
        words = [
            self.color_layout,
            self.kind,
            f"{self.dtype} [{sizes}]" if self.dtype else self.type,
        ]
        optional = "" if self.default is None else f", {self.default:g} by default"
        return " ".join(filter(None, words)) + optional


@dataclass(frozen=True, repr=False)
class Ports:
    """By name, in the order that Apple's compiler is expected to number them."""

    inputs: Mapping[str, Port]
    outputs: Mapping[str, Port]

    def _rows(self) -> list[tuple[str, str, str]]:
        sides = {"input": self.inputs, "output": self.outputs}
        return [(side, p.name, p._summary()) for side in sides for p in sides[side].values()]

    def __repr__(self) -> str:
        return "\n".join(f"{side:6} {name}: {summary}" for side, name, summary in self._rows())

    def _repr_html_(self) -> str:
        rows = [(side, _html.code(name), summary) for side, name, summary in self._rows()]
        return _html.panel(_html.table(("", "name", "type"), rows, most=100))


Shapes = Mapping[str, Iterable[int]]


def ports_of_model(programs: Sequence[Handle], function: str | None, shapes: Shapes) -> Ports:
    """As a caller of Core ML sees them. `programs` are the model's stages."""
    interface = read_interface(programs[0], function)
    interface.require_inputs(shapes)
    known = dict(shapes)
    inputs: dict[str, Port] = {}
    outputs: dict[str, Port] = {}
    for index, stage in enumerate(interface.stages):
        given = {name: known[name] for name in stage.inputs if name in known}
        own = ports_of_program(programs[stage.position], stage.function, given)
        for port in own.inputs.values():
            if (feature := interface.inputs.get(port.name)) and feature.stage == index:
                default = stage.defaults.get(port.name)
                inputs[port.name] = replace(_as_feature(port, feature), default=default)
        for port in own.outputs.values():
            for feature in interface.outputs.values():
                if (feature.stage, feature.value) == (index, port.name):
                    outputs[feature.name] = _as_feature(port, feature)
            if None not in port.shape:
                known[port.name] = [size or 0 for size in port.shape]
    return Ports(inputs, outputs)


def _as_feature(port: Port, feature: Feature) -> Port:
    if not (classes := feature.classes):
        return replace(port, kind=feature.kind, color_layout=feature.color_layout)
    key = "string" if isinstance(classes[0], str) else "int64"
    port = replace(port, name=feature.name, kind=feature.kind, classes=classes)
    port = replace(port, row_bytes=None, row_stride=None, bytes=None)
    if feature.kind == "label":
        return replace(port, type=key, dtype=key, shape=())
    return replace(port, type=f"dict<{key}, fp64>", dtype="fp64", shape=(len(classes),))


def ports_of_program(program: Handle, function: str | None, shapes: Shapes) -> Ports:
    """As `milgate ports` lists them."""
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
        "state" if _is_state(pointer) else "array",
    )


def _known(size: int) -> int | None:
    return None if size < 0 else size
