"""Mending a model, as `milgate check --fix` does.

mending = milgate.fix(mlmodel, target="m4", unsafe_fixes=True)
print(mending)  # the before and after
mending.save("Fast.mlpackage")
"""

from __future__ import annotations

import json
import tempfile
from collections.abc import Mapping
from ctypes import (
    POINTER,
    Structure,
    addressof,
    byref,
    c_bool,
    c_char_p,
    c_int,
    c_size_t,
    c_uint,
    c_void_p,
    string_at,
)
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _html
from ._arrays import NativeArrays
from ._native import INVALID, NO_RESOURCE, Handle, StrPath, declare, decode, encode, take_string
from .options import Options, native_options
from .program import Model, Program, Source, load
from .result import CheckError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack


class _Request(Structure):
    _fields_ = (
        ("options", c_void_p),
        ("unsafe_fixes", c_bool),
        ("without_running", c_bool),
        ("inputs", c_void_p),
        ("input_count", c_size_t),
        ("threads", c_uint),
    )


class _Text(Structure):
    _fields_ = (
        ("text", c_char_p),
        ("weights_path", c_char_p),
        ("weights", c_void_p),
        ("weights_size", c_size_t),
    )


_mend = declare("mend", c_int, c_void_p, POINTER(_Request), POINTER(c_void_p))
_error = declare("mending_error", c_char_p, c_void_p)
_program = declare("mending_program", c_void_p, c_void_p)
_write = declare("mending_write", c_bool, c_void_p, c_char_p)
_text = declare("mending_text", c_bool, c_void_p, POINTER(_Text))
_render = declare("mending_render", c_void_p, c_void_p, c_char_p)
_free = declare("mending_free", None, c_void_p)


@dataclass(frozen=True)
class Figures:
    """What a model is judged by. A figure that is not known is None."""

    eligible_percent: float | None
    doubted_percent: float | None
    crossings: int | None
    weight_bytes: int
    error: float | None


@dataclass(frozen=True)
class MendingEntry:
    """Some findings of one rule. `note` is what their fix assumes, or why they are left."""

    rule: str
    count: int
    note: str | None


def _figures(found: Any) -> Figures:
    # JSON spells an infinite error as a string.
    error = found["error"]
    return Figures(**{**found, "error": error and float(error)})


def _figure_texts(figures: Figures) -> dict[str, str | None]:
    share, doubt = figures.eligible_percent, figures.doubted_percent or 0
    doubted = f" ({doubt:.1f}% in doubt)" if doubt >= 0.05 else ""
    return {
        "eligible share": None if share is None else _html.share_of_work(share) + doubted,
        "crossings": None if figures.crossings is None else f"{figures.crossings:,}",
        "size of weights": _html.counted(figures.weight_bytes, "byte"),
        "error": None if figures.error is None else _html.percent(figures.error),
    }


def _by_rule(entries: tuple[MendingEntry, ...]) -> list[MendingEntry]:
    """One entry for each rule, with the first of its notes."""
    merged = []
    for rule in dict.fromkeys(entry.rule for entry in entries):
        alike = [entry for entry in entries if entry.rule == rule]
        note, *more = [entry.note for entry in alike if entry.note] or [""]
        note += f" (and {_html.counted(len(more), 'more assumption')})" if more else ""
        merged.append(MendingEntry(rule, sum(entry.count for entry in alike), note))
    return merged


def _entry_text(entry: MendingEntry, before_note: str) -> str:
    return f"{entry.count:,} `{entry.rule}`" + (before_note + entry.note if entry.note else "")


class Mending:
    """A mended model, with its before and after. True if the model passes the check."""

    def __init__(self, handle: Handle, source: Source) -> None:
        self._handle, self._source = handle, source
        report = json.loads(self.render("json"))
        self._path: str = report["path"]
        self.ok: bool = report["ok"]
        self.before, self.after = _figures(report["before"]), _figures(report["after"])
        self.fixed = tuple(
            MendingEntry(e["rule"], e["count"], e["assumes"]) for e in report["fixed"]
        )
        self.left = tuple(MendingEntry(e["rule"], e["count"], e["why"]) for e in report["left"])
        self.interface_changes: tuple[str, ...] = tuple(report["interface_changes"])
        self.notes: tuple[str, ...] = tuple(report["notes"])

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        changes = (f"{name} {was} → {now}" for name, was, now in self._figure_rows())
        return f"<Mending {self._path!r}: {', '.join([self._counts(), *changes])}>"

    def _repr_html_(self) -> str:
        verdict = _html.badge("pass", "good") if self.ok else _html.badge("fail", "bad")
        fixed = [_entry_text(entry, ", assuming that ") for entry in _by_rule(self.fixed)]
        return _html.panel(
            _html.line(verdict, " ", _html.strong(self._path), _html.aside(self._counts())),
            _html.table(("", "before", "after"), self._figure_rows()),
            _html.section("Fixed", fixed),
            _html.section("The caller must change", self.interface_changes),
            _html.section("Not mended", [_entry_text(entry, ": ") for entry in self.left]),
            _html.section("Notes", self.notes),
            _html.full_report(self.render()),
        )

    def _counts(self) -> str:
        fixed, left = (sum(entry.count for entry in each) for each in (self.fixed, self.left))
        return f"{_html.counted(fixed, 'finding')} fixed, {left:,} left"

    def _figure_rows(self) -> list[tuple[str, str, str]]:
        before, after = _figure_texts(self.before), _figure_texts(self.after)
        rows = ((name, before[name], after[name]) for name in before)
        return [(name, was or "unknown", now or "unknown") for name, was, now in rows if was or now]

    @cached_property
    def program(self) -> Program:
        """To check, verify or run, with nothing written."""
        return Program(Handle(_program(self._handle), lambda _: None, self._handle))

    @cached_property
    def model(self) -> Any:
        """An MLModel if `fix` was given one, and otherwise `program`."""
        source: Any = self._source
        if not isinstance(source, Model):
            return self.program
        # coremltools deletes a temporary package when the process ends.
        package = tempfile.mkdtemp(prefix="milgate-", suffix=".mlpackage")
        try:
            self.save(package)
        except OSError:
            Path(package).rmdir()
            raise
        return _model_like(source, package)

    def save(self, path: StrPath) -> None:
        """The extension decides the form: .mlpackage, .mlmodelc or .mil. Raises OSError."""
        if not _write(self._handle, encode(path)):
            raise OSError(decode(_error(self._handle)))

    def text(self) -> tuple[str, dict[str, bytes]]:
        """The mended text, and by its path any weight file that the fixes have added to."""
        found = _Text()
        if not _text(self._handle, byref(found)):
            raise OSError(decode(_error(self._handle)))
        text = found.text.decode(errors="surrogateescape")
        if not found.weights:
            return text, {}
        return text, {decode(found.weights_path): string_at(found.weights, found.weights_size)}

    def render(self, format: Literal["text", "json", "diff"] = "text") -> str:
        if format not in ("text", "json", "diff"):
            raise ValueError(f"there is no format {format!r}; there are 'text', 'json' and 'diff'")
        if not (pointer := _render(self._handle, encode(format))):
            raise MemoryError("milgate ran out of memory")
        return take_string(pointer)


def _model_like(model: Any, package: str) -> Any:
    """Core ML loads it only if it had loaded `model`."""
    return type(model)(
        package,
        is_temp_package=True,
        skip_model_load=model.__proxy__ is None,
        compute_units=model.compute_unit,
        function_name=model.function_name,
    )


def fix(
    source: Source,
    inputs: Mapping[str, ArrayLike] | None = None,
    *,
    unsafe_fixes: bool = False,
    run: bool = True,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Mending:
    """Mends whatever `load` reads, and changes no file. With `run=False` no error is measured.

    Raises CheckError for a model that cannot be read, and ValueError for inputs that it refuses.
    """
    if threads is not None and threads < 1:
        raise ValueError(f"threads takes a positive number, not {threads}")
    program, native = load(source), native_options(options)
    request = _Request(native._as_parameter_, unsafe_fixes, not run, threads=threads or 0)
    if inputs is not None:
        given = NativeArrays(inputs)
        request.inputs, request.input_count = addressof(given.native), len(given.native)
    pointer = c_void_p()
    status = _mend(program._handle, request, byref(pointer))
    handle = Handle(pointer.value, _free, program._handle)
    if not status:
        return Mending(handle, source)
    if status == INVALID:
        raise CheckError(program.check(route="none"))
    raise (MemoryError if status == NO_RESOURCE else ValueError)(decode(_error(handle)))
