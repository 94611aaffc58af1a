"""What a check found."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_void_p
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal, get_args

from . import _html
from ._native import Handle, declare, encode, take_string

Verdict = Literal["pass", "blocked", "invalid", "unreadable"]
Severity = Literal["note", "warning", "error"]

_TONES: dict[Severity, _html.Tone] = {"error": "bad", "warning": "caution", "note": "neutral"}

_check = declare("check", c_void_p, c_void_p, c_void_p)
_result_free = declare("result_free", None, c_void_p)
_ok = declare("result_ok", c_bool, c_void_p)
_reservations = declare("result_reservations", c_size_t, c_void_p, c_int)
_render = declare("result_render", c_void_p, c_void_p, c_char_p)


def check_stage(program: Handle, options: Handle) -> Handle:
    """Gives a mil_result. A Result holds one for each stage."""
    return Handle(_check(program, options), _result_free, program)


@dataclass(frozen=True)
class Edit:
    """Replaces part of a program's `source`. Its place is given as a Diagnostic's is."""

    line: int
    column: int
    end_line: int
    end_column: int
    replacement: str


@dataclass(frozen=True)
class Fix:
    """A safe fix keeps the interface and, within fp16 rounding, the result."""

    edits: tuple[Edit, ...]
    safe: bool
    assumes: str | None

    def apply(self, source: str) -> str:
        """Makes the edits in the `source` of the program that was checked."""
        starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        pieces, done = [], 0
        for edit in sorted(self.edits, key=lambda edit: (edit.line, edit.column)):
            pieces += [source[done : starts[edit.line - 1] + edit.column - 1], edit.replacement]
            done = starts[edit.end_line - 1] + edit.end_column - 1
        return "".join([*pieces, source[done:]])


@dataclass(frozen=True)
class Diagnostic:
    """One finding. Lines and columns count from 1; the end is just past the last character."""

    rule: str
    severity: Severity
    message: str
    help: str | None
    function: str | None
    line: int
    column: int
    end_line: int
    end_column: int
    stage: str | None = None
    # For a finding that holds at only some shapes of a function: the inputs' sizes at the first.
    shapes: Mapping[str, tuple[int, ...]] | None = field(default=None, hash=False)
    fix: Fix | None = None

    def __str__(self) -> str:
        return f"{self.line}:{self.column}: {self.severity}[{self.rule}]: {self.message}"


@dataclass(frozen=True)
class Reservations:
    """What a pass rests on. Ops are counted each time that they occur."""

    inferred_ops: int
    unrecorded_ops: int
    unchecked_ops: int
    unchecked_weights: int
    silenced_findings: int

    def __str__(self) -> str:
        """Those that apply; empty if none does."""
        parts = (
            (self.inferred_ops, "op", "only inferred to be accepted"),
            (self.unrecorded_ops, "op", "with no record"),
            (self.unchecked_ops, "op", "not checked"),
            (self.unchecked_weights, "weight", "not checked"),
            (self.silenced_findings, "finding", "silenced"),
        )
        return ", ".join(f"{_html.counted(n, noun)} {fate}" for n, noun, fate in parts if n)


class Result:
    """The outcome of a check, over all stages of a pipeline. True if it is `ok`."""

    def __init__(self, handles: Sequence[Handle]) -> None:
        self._handles = handles

    @cached_property
    def _reports(self) -> list[Any]:
        return [json.loads(_rendered(handle, "json"))["files"][0] for handle in self._handles]

    @property
    def path(self) -> str:
        return str(self._reports[0]["path"])

    @property
    def verdict(self) -> Verdict:
        """Of the worst stage."""
        worst: Verdict = max((r["verdict"] for r in self._reports), key=get_args(Verdict).index)
        return worst

    @property
    def ok(self) -> bool:
        """Whether `milgate check` would exit 0."""
        return all(map(_ok, self._handles))

    @cached_property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """In the order of the text."""
        return tuple(
            diagnostic_from(found, report.get("stage"))
            for report in self._reports
            for found in report["diagnostics"]
        )

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(found for found in self.diagnostics if found.severity == "error")

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return tuple(found for found in self.diagnostics if found.severity == "warning")

    @property
    def reservations(self) -> Reservations:
        kinds = range(len(fields(Reservations)))
        return Reservations(*(sum(_reservations(h, kind) for h in self._handles) for kind in kinds))

    @property
    def inferred(self) -> tuple[str, ...]:
        """The names of the ops that a pass only infers to be accepted."""
        return tuple(sorted({op["op"] for report in self._reports for op in report["inferred"]}))

    @property
    def needs(self) -> tuple[int, int] | None:
        """The first macOS and iOS that can load it; None if it has no valid opset."""
        needs = (report["needs"] for report in self._reports if "needs" in report)
        return max(((need["macos"], need["ios"]) for need in needs), default=None)

    def render(self, format: str = "full") -> str:
        """The report in a format of `milgate check`; for a pipeline, each stage's in turn."""
        return "".join(_rendered(handle, format) for handle in self._handles)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path!r}: {self.verdict}, {self._counts()}>"

    def _repr_html_(self) -> str:
        return _html.panel(
            self._headline(), findings_html(self.diagnostics), _html.full_report(self.render())
        )

    def _counts(self) -> str:
        errors, warnings = len(self.errors), len(self.warnings)
        return f"{_html.counted(errors, 'error')}, {_html.counted(warnings, 'warning')}"

    def _headline(self) -> _html.Markup:
        # With `strict`, a program may pass and yet not be ok.
        verdict = "fail" if self.verdict == "pass" and not self.ok else self.verdict
        facts = [self._counts(), f"route: {self._reports[0]['route']}", str(self.reservations)]
        return _html.line(
            _html.badge(verdict, "good" if self.ok else "bad"),
            " ",
            _html.strong(self.path),
            _html.aside("; ".join(filter(None, facts))),
        )


class CheckError(AssertionError):
    """A program fell short. The message is the rendered diagnostics."""

    def __init__(self, result: Result) -> None:
        super().__init__(f"{result.path} does not pass\n\n{result.render().rstrip()}")
        self.result = result


def findings_html(diagnostics: Sequence[Diagnostic]) -> _html.Markup:
    """The first finding of each rule, with the errors first."""
    by_rule: dict[tuple[Severity, str], list[Diagnostic]] = {}
    for found in sorted(diagnostics, key=lambda found: list(_TONES).index(found.severity)):
        by_rule.setdefault((found.severity, found.rule), []).append(found)
    return _html.first([_finding_html(alike[0], len(alike) - 1) for alike in by_rule.values()])


def _finding_html(found: Diagnostic, repeats: int) -> _html.Markup:
    place = [
        found.stage and f"stage {found.stage}",
        f"line {found.line}" + (f" in {found.function}" if found.function else ""),
        f"and {repeats:,} more under this rule" if repeats else None,
    ]
    return _html.line(
        _html.badge(found.severity, _TONES[found.severity]),
        " ",
        _html.code(found.rule),
        " ",
        _html.aside(", ".join(filter(None, place)), tag="span"),
        _html.element("div", "", _html.sentence(found.message)),
        _html.aside(_html.sentence(f"help: {found.help}")) if found.help else "",
    )


def diagnostic_from(found: Any, stage: str | None) -> Diagnostic:
    members = {member.name: found.get(member.name) for member in fields(Diagnostic)}
    members["stage"] = stage
    if members["shapes"]:
        members["shapes"] = {name: tuple(sizes) for name, sizes in found["shapes"].items()}
    if fix := members["fix"]:
        edits = tuple(
            Edit(*(edit[member.name] for member in fields(Edit))) for edit in fix["edits"]
        )
        members["fix"] = Fix(edits, fix["safe"], fix.get("assumes"))
    return Diagnostic(**members)


def _rendered(handle: Handle, format: str) -> str:
    text = _render(handle, encode(format))
    if not text:
        raise ValueError(f"there is no format {format!r}; see `milgate check --help`")
    return take_string(text)
