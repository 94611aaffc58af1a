"""Whether a program's numbers survive fp16 and the Neural Engine. It needs NumPy, and no Mac.

verification = verify("model.mlpackage", {"x": x}, target="m4")
assert verification, verification.render()
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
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
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _html
from ._arrays import NativeArray, NativeArrays
from ._device import RunError
from ._native import BAD_REQUEST, INVALID, Handle, declare, decode, encode, take_string
from .options import Options, native_options
from .program import Source, load
from .result import CheckError, Diagnostic, diagnostic_from, findings_html

if TYPE_CHECKING:
    from typing_extensions import Unpack

_REFERENCES = {
    "widened": "itself in fp32",
    "expected": "what is expected",
    "other": "the other model",
}


@dataclass(frozen=True)
class Difference:
    """How far an array is from its reference. `milgate/verify.h` says what each number counts."""

    count: int
    unequal: int
    not_finite: int
    relative_error: float
    cosine: float
    largest: float
    largest_at: int
    rows: int
    agreeing_rows: int


@dataclass(frozen=True)
class Output:
    """One output or state, of one function at one shape, against one reference."""

    name: str
    function: str
    shapes: Mapping[str, tuple[int, ...]]
    reference: Literal["widened", "expected", "other"]
    difference: Difference
    ok: bool


@dataclass(frozen=True)
class Headroom:
    """The greatest magnitude of an fp16 tensor in the widened run, and the most that it holds."""

    name: str
    op: str
    line: int
    peak: float
    limit: float


class _Difference(Structure):
    _fields_ = tuple(
        (field.name, c_double if field.type == "float" else c_int64) for field in fields(Difference)
    )


class _Progress(Structure):
    _fields_ = (
        ("function", c_char_p),
        *((name, c_size_t) for name in ("run", "runs", "step", "steps", "op", "ops")),
    )


_ProgressCall = CFUNCTYPE(None, c_void_p, POINTER(_Progress))


class _Request(Structure):
    _fields_ = (
        ("options", c_void_p),
        ("function", c_char_p),
        ("inputs", POINTER(NativeArray)),
        ("input_count", c_size_t),
        ("expected", POINTER(NativeArray)),
        ("expected_count", c_size_t),
        ("against", c_void_p),
        ("tolerance", c_double),
        ("steps", c_size_t),
        ("budget", c_double),
        ("threads", c_uint),
        ("progress", _ProgressCall),
        ("context", c_void_p),
    )


_compare = declare(
    "compare", c_bool, POINTER(NativeArray), POINTER(NativeArray), POINTER(_Difference)
)
_verify = declare("verify", c_int, c_void_p, POINTER(_Request), POINTER(c_void_p))
_error = declare("verification_error", c_char_p, c_void_p)
_ok = declare("verification_ok", c_bool, c_void_p)
_render = declare("verification_render", c_void_p, c_void_p, c_char_p)
_free = declare("verification_free", None, c_void_p)


def compare(tested: ArrayLike, reference: ArrayLike) -> Difference:
    """The types may differ. Raises ValueError unless the shapes agree, but for axes of 1."""
    arrays, found = NativeArrays({"tested": tested, "reference": reference}), _Difference()
    if not _compare(arrays.native[0], arrays.native[1], found):
        raise ValueError(f"the shapes {np.shape(tested)} and {np.shape(reference)} differ")
    return Difference(*(getattr(found, field.name) for field in fields(Difference)))


def _output(run: Any, found: Any) -> Output:
    numbers: dict[str, Any] = {
        field.name: float(found[field.name]) if field.type == "float" else found[field.name]
        for field in fields(Difference)
    }
    shapes = {name: tuple(sizes) for name, sizes in run["shapes"].items()}
    is_ok = found["verdict"] == "pass"
    return Output(
        found["name"], run["function"], shapes, found["reference"], Difference(**numbers), is_ok
    )


class Verification:
    """The outcome of `verify`. True if it is `ok`."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @cached_property
    def _report(self) -> Any:
        return json.loads(self.render("json"))

    @property
    def ok(self) -> bool:
        return bool(_ok(self._handle))

    def __bool__(self) -> bool:
        return self.ok

    @property
    def outputs(self) -> tuple[Output, ...]:
        runs = (run for stage in self._report["files"] for run in stage["runs"])
        return tuple(_output(run, found) for run in runs for found in run["outputs"])

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Where the two runs part, and why."""
        return tuple(
            diagnostic_from(found, stage.get("stage"))
            for stage in self._report["files"]
            for found in stage["diagnostics"]
        )

    @property
    def headroom(self) -> tuple[Headroom, ...]:
        """For each stage, the tensors with the least."""
        return tuple(
            Headroom(**found) for stage in self._report["files"] for found in stage["headroom"]
        )

    @property
    def not_verified(self) -> tuple[str, ...]:
        """The functions and shapes that were left out, in sentences."""
        return tuple(self._report["not_verified"])

    def render(self, format: Literal["text", "json", "html"] = "text") -> str:
        if format not in ("text", "json", "html"):
            raise ValueError(f"there is no format {format!r}; there are 'text', 'json' and 'html'")
        if not (pointer := _render(self._handle, encode(format))):
            raise MemoryError("milgate ran out of memory")
        return take_string(pointer)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        path, verdict = self._report["files"][0]["path"], self._report["verdict"]
        return f"<Verification {path!r}: {verdict}, {self._worst()}>"

    def _repr_html_(self) -> str:
        runs = [run for stage in self._report["files"] for run in stage["runs"]]
        made_up = dict.fromkeys(run["seeded"] for run in runs if run["seeded"])
        failures_first = sorted(self.outputs, key=lambda output: output.ok)
        headings = ("output", "function", "compared with", "error", "cosine", "not finite", "")
        return _html.panel(
            _html.line(
                _verdict_html(self.ok),
                " ",
                _html.strong(self._report["files"][0]["path"]),
                _html.aside(self._worst()),
            ),
            _html.table(headings, [_output_row(output) for output in failures_first]),
            findings_html(self.diagnostics),
            _html.section("Inputs that were made up", list(made_up)),
            _html.section("Not verified", self.not_verified),
            _html.full_report(self.render()),
        )

    def _worst(self) -> str:
        error = max((_whole_error(output.difference) for output in self.outputs), default=0)
        tolerance = _html.percent(self._report["tolerance"])
        return f"largest error {_html.percent(error)}, tolerance {tolerance}"


def _whole_error(found: Difference) -> float:
    """`relative_error` leaves out the elements that are not finite."""
    return math.inf if found.not_finite else found.relative_error


def _verdict_html(ok: bool) -> _html.Markup:
    return _html.badge("pass", "good") if ok else _html.badge("fail", "bad")


def _output_row(output: Output) -> tuple[str, ...]:
    found = output.difference
    shapes = ", ".join(f"{name} {list(sizes)}" for name, sizes in output.shapes.items())
    return (
        _html.code(output.name),
        _html.join(output.function, " ", _html.aside(shapes, tag="span")),
        _REFERENCES[output.reference],
        _html.percent(_whole_error(found)),
        "" if found.not_finite else f"{found.cosine:.6f}",
        f"{found.not_finite:,}",
        _verdict_html(output.ok),
    )


def _reporting_to(progress: Callable[[float], object]) -> Any:
    def report(_: int | None, pointer: Any) -> None:
        at = pointer.contents
        progress((at.run + (at.step + at.op / at.ops) / at.steps) / at.runs)

    return _ProgressCall(report)


def verify(
    source: Source,
    inputs: Mapping[str, ArrayLike] | None = None,
    *,
    expect: Mapping[str, ArrayLike] | None = None,
    against: Source | None = None,
    function: str | None = None,
    tolerance: float | None = None,
    steps: int | None = None,
    budget: float | None = None,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
    **options: Unpack[Options],
) -> Verification:
    """`milgate verify`, whose flags these are. `progress` is given the share that is done.

    Raises CheckError for an invalid program, ValueError for a wrong name, shape or number, and
    RunError for what the evaluator cannot run.
    """
    numbers = {"tolerance": tolerance, "steps": steps, "budget": budget, "threads": threads}
    for name, number in numbers.items():
        if number is not None and not number > 0:
            raise ValueError(f"{name} takes a positive number, not {number}")
    programs = [load(each) for each in (source, against) if each is not None]
    native, given, expected = native_options(options), NativeArrays(inputs), NativeArrays(expect)
    request = _Request(
        options=native._as_parameter_,
        function=None if function is None else encode(function),
        inputs=given.native,
        input_count=len(given.native),
        expected=expected.native,
        expected_count=len(expected.native),
        against=None if against is None else programs[1]._handle._as_parameter_,
        progress=_reporting_to(progress) if progress else _ProgressCall(),
        **{name: number or 0 for name, number in numbers.items()},
    )
    pointer = c_void_p()
    status = _verify(programs[0]._handle, request, byref(pointer))
    handle = Handle(pointer.value, _free, programs[0]._handle)
    if not status:
        return Verification(handle)
    for program in programs if status == INVALID else ():
        if not (result := program.check(route="none")):
            raise CheckError(result)
    raise (ValueError if status == BAD_REQUEST else RunError)(decode(_error(handle)))
