"""One program on one device: ane.h and eval.h."""

from __future__ import annotations

import json
import warnings
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    byref,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint,
    c_void_p,
)
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._native import BAD_REQUEST, declare, decode, encode
from .options import Options, native_options
from .ports import Shape
from .program import Program
from .result import CheckError, Result, check_stage

Device = Literal["ane", "cpu", "sim"]

_FLOATS = {"fp16": "float16", "fp32": "float32", "fp64": "float64"}

_target_host = declare("ane_target_host", c_bool, c_void_p)
_ane_compile = declare("ane_compile", c_int, c_void_p, POINTER(c_void_p))
_ane_load = declare("ane_load", c_int, c_void_p)
_eval_prepare = declare("eval_prepare", c_int, c_void_p, POINTER(c_void_p))
_eval_use_threads = declare("eval_use_threads", None, c_void_p, c_uint)
_eval_simulate = declare("eval_simulate", c_int, c_void_p, c_void_p)
_result_pass = declare("result_pass", c_void_p, c_void_p)


class RunError(RuntimeError):
    """The device is absent, or cannot run the program on these inputs."""


@dataclass(frozen=True)
class TracedValue:
    """A value of a run. `op` is None for an input. `lowest` > `highest` if none is finite."""

    name: str
    op: str | None
    type: str
    line: int
    lowest: float
    highest: float
    infinities: int
    nans: int


class _TracedValue(Structure):
    _fields_ = (
        *((name, c_char_p) for name in ("name", "op", "type")),
        ("line", c_uint),
        *((name, c_double) for name in ("lowest", "highest")),
        *((name, c_int64) for name in ("infinities", "nans")),
    )


_Tracer = CFUNCTYPE(None, c_void_p, POINTER(_TracedValue))
_eval_trace = declare("eval_trace", None, c_void_p, _Tracer, c_void_p)


class _Calls:
    """The functions that ane.h and eval.h have alike."""

    def __init__(self, prefix: str) -> None:
        transfer = (c_int, c_void_p, c_char_p, c_char_p, c_void_p, c_size_t)
        self.error = declare(f"{prefix}_error", c_char_p, c_void_p)
        self.free = declare(f"{prefix}_free", None, c_void_p)
        self.select = declare(f"{prefix}_select", c_int, c_void_p, c_char_p, c_void_p, c_size_t)
        self.set = declare(f"{prefix}_set", *transfer)
        self.run = declare(f"{prefix}_run", c_int, c_void_p)
        self.get = declare(f"{prefix}_get", *transfer)
        self.input = declare(f"{prefix}_input", c_void_p, c_void_p, c_size_t)
        self.output = declare(f"{prefix}_output", c_void_p, c_void_p, c_size_t)
        self.name = declare(f"{prefix}_port_name", c_char_p, c_void_p)
        self.type = declare(f"{prefix}_port_type", c_char_p, c_void_p)
        self.rank = declare(f"{prefix}_port_rank", c_size_t, c_void_p)
        self.dims = declare(f"{prefix}_port_dims", POINTER(c_int64), c_void_p)


_CALLS: dict[Device, _Calls] = {"ane": _Calls("ane"), "cpu": _Calls("eval"), "sim": _Calls("eval")}


def numpy_type(name: str) -> np.dtype[Any]:
    """Of an element type as MIL spells it."""
    return np.dtype(_FLOATS.get(name, name))


@dataclass(frozen=True)
class DevicePort:
    name: str
    type: bytes
    shape: tuple[int, ...]

    @property
    def dtype(self) -> np.dtype[Any]:
        return numpy_type(decode(self.type))

    def convert(self, given: NDArray[Any]) -> NDArray[Any]:
        """Floats are rounded to the port's type. Any other change of a number is refused."""
        if given.dtype.kind not in "biuf":
            raise TypeError(f"input `{self.name}` must hold numbers, not {given.dtype}")
        with np.errstate(all="ignore"):
            array = np.asarray(given, self.dtype, order="C")
        if given.dtype != array.dtype:
            rounds = array.dtype.kind == "f"
            lost = np.isinf(array) & ~np.isinf(given) if rounds else array != given
            if lost.any():
                raise ValueError(
                    f"input `{self.name}` is {decode(self.type)}, which has no {given[lost][0]}"
                )
        return array


def has_ane() -> bool:
    """Whether this machine has a Neural Engine."""
    return bool(_target_host(native_options({})))


class LoadedProgram:
    """A program, or one stage of a pipeline, that has passed its device's check."""

    def __init__(
        self, program: Program, device: Device, threads: int | None, options: Options
    ) -> None:
        self._calls = _CALLS[device]
        self._shapes: dict[str | None, dict[str, tuple[int, ...]]] = {}
        self._pointer = c_void_p()
        self.close = weakref.finalize(self, _free, self._calls, self._pointer, program)
        if device == "ane":
            self._compile(program)
        elif status := _eval_prepare(program._handle, byref(self._pointer)):
            if not (result := program.check(route="none")):
                raise CheckError(result)
            self._succeed(status)
        elif threads:
            _eval_use_threads(self._pointer, min(threads, 2**31))
        if device == "sim":
            self._succeed(_eval_simulate(self._pointer, native_options(options)))

    def _compile(self, program: Program) -> None:
        options = native_options({"route": "direct"})
        _target_host(options)
        checked = check_stage(program._handle, options)
        if not (result := Result([checked])):
            raise CheckError(result)
        silenced = json.loads(result.render("json"))["files"][0]["silenced_rules"]
        if not (passed := _result_pass(checked)):
            raise RunError(f"the program is invalid, though comments silence {', '.join(silenced)}")
        if obstacles := [rule for rule in silenced if rule.startswith("ane/")]:
            message = f"{result.path} is compiled with {', '.join(obstacles)} silenced"
            warnings.warn(message, stacklevel=4)
        self._succeed(_ane_compile(passed, byref(self._pointer)))
        self._succeed(_ane_load(self._pointer))

    def select(self, function: str | None, shapes: dict[str, tuple[int, ...]]) -> list[DevicePort]:
        """Gives the inputs. Those that `shapes` leaves out get their default shapes."""
        native = (Shape * len(shapes))(
            *(
                Shape(encode(name), (c_int64 * len(dims))(*dims), len(dims))
                for name, dims in shapes.items()
            )
        )
        name = None if function is None else encode(function)
        self._succeed(self._calls.select(self._pointer, name, native, len(shapes)))
        self._shapes[function] = shapes
        return list(self._ports(self._calls.input))

    def run(
        self, function: str | None, arrays: Mapping[str, NDArray[Any]]
    ) -> dict[str, NDArray[Any]]:
        """An input that is left out keeps its last shape and value."""
        shapes = {name: array.shape for name, array in arrays.items()}
        for port in self.select(function, {**self._shapes.get(function, {}), **shapes}):
            if port.name in arrays:
                self._transfer(self._calls.set, port, port.convert(arrays[port.name]))
        self._succeed(self._calls.run(self._pointer))
        return {
            port.name: self._transfer(self._calls.get, port, np.empty(port.shape, port.dtype))
            for port in self._ports(self._calls.output)
        }

    @contextmanager
    def tracing(self, values: list[TracedValue]) -> Iterator[None]:
        """Meanwhile, a run on the CPU appends each value that it computes."""

        def note(_: int | None, pointer: Any) -> None:
            v = pointer.contents
            names = decode(v.name), v.op and decode(v.op), decode(v.type)
            values.append(TracedValue(*names, v.line, v.lowest, v.highest, v.infinities, v.nans))

        tracer = _Tracer(note)
        _eval_trace(self._pointer, tracer, None)
        try:
            yield
        finally:
            _eval_trace(self._pointer, _Tracer(), None)

    def _ports(self, port_at: Any) -> Iterator[DevicePort]:
        calls = self._calls
        for index in count():
            if not (port := port_at(self._pointer, index)):
                return
            shape = tuple(calls.dims(port)[: calls.rank(port)])
            yield DevicePort(decode(calls.name(port)), calls.type(port), shape)

    def _transfer(self, call: Any, port: DevicePort, array: NDArray[Any]) -> NDArray[Any]:
        name = encode(port.name)
        self._succeed(call(self._pointer, name, port.type, array.ctypes.data, array.nbytes))
        return array

    def _succeed(self, status: int) -> None:
        if status:
            message = decode(self._calls.error(self._pointer))
            raise ValueError(message) if status == BAD_REQUEST else RunError(message)


def _free(calls: _Calls, pointer: c_void_p, _program: Program) -> None:
    calls.free(pointer)
