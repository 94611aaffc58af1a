"""Where Core ML is expected to run each op."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from ctypes import c_char_p, c_void_p
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from . import _html
from ._native import Handle, declare, encode, take_string
from .options import Options
from .program import Source, load
from .result import Result, findings_html

if TYPE_CHECKING:
    from typing_extensions import Unpack

Device = Literal["cpu", "ane"]

_MOST_PLANS, _MOST_SEGMENTS = 6, 60
_COLORS = {
    "ane": "background-color: #2563c9; color: #fff",
    "cpu": "background-color: #f2b24e; color: #1f2328",
}

_render = declare("result_render_plan", c_void_p, c_void_p, c_char_p)


@dataclass(frozen=True)
class PlannedOp:
    """`rule` and `reason` are None if it is eligible, and `segment` if it does not run."""

    result: str
    op: str
    line: int
    module: str | None
    eligible: Literal["yes", "no", "doubt"]
    rule: str | None
    reason: str | None
    device: Device
    segment: int | None
    estimated_ms: float
    time_percent: float


@dataclass(frozen=True)
class Segment:
    """A run of ops on one device. The first has no cut before it."""

    device: Device
    operations: int
    estimated_ms: float
    time_percent: float
    cut_at: str | None
    cut_op: int | None


@dataclass(frozen=True)
class Plan:
    """One function on one chip. The eligible share of the work includes the share in doubt."""

    function: str
    target: str
    target_name: str
    summary: str
    eligible_percent: float
    doubted_percent: float
    expected_percent: float
    crossings: int
    estimated_ms: float
    segments: tuple[Segment, ...] = field(repr=False)
    operations: tuple[PlannedOp, ...] = field(repr=False)
    stage: str | None = None
    shapes: Mapping[str, tuple[int, ...]] | None = field(default=None, hash=False)

    def __str__(self) -> str:
        return f"{self.function} on {self.target_name}: {self.summary}"

    def _repr_html_(self) -> str:
        return _html.panel(self._markup())

    def _markup(self) -> _html.Markup:
        stage = f"{self.stage}, " if self.stage else ""
        doubt = f" ({self.doubted_percent:.1f}% in doubt)" if self.doubted_percent >= 0.05 else ""
        return _html.line(
            _html.strong(f"{stage}{self.function} on {self.target_name}: "),
            _html.sentence(self.summary),
            _segments_html(self.segments),
            _html.aside(
                f"{_html.share_of_work(self.eligible_percent)} of the work is eligible for the ANE"
                f"{doubt}, and {_html.share_of_work(self.expected_percent)} is expected there; "
                f"{_html.counted(self.crossings, 'crossing')}; about {self.estimated_ms:,.2f} ms"
            ),
            _obstacles_html(self.operations),
        )


def _segments_html(segments: tuple[Segment, ...]) -> _html.Markup:
    """A bar in which a segment's width is its share of the estimated time."""

    def part(share: float, colors: str, name: str, title: str) -> _html.Markup:
        style = f"flex: {share:.3f} 0 3px; overflow: hidden; text-align: center; {colors}"
        return _html.element("div", style, name if share >= 6 else "", title=title)

    parts = [
        part(
            each.time_percent,
            _COLORS[each.device],
            each.device.upper(),
            f"{each.device.upper()}: {_html.counted(each.operations, 'op')}, "
            f"{each.time_percent:.1f}% of the time",
        )
        for each in segments[:_MOST_SEGMENTS]
    ]
    if rest := segments[_MOST_SEGMENTS:]:
        share, name = sum(each.time_percent for each in rest), f"{len(rest):,} more segments"
        parts.append(part(share, "background-color: #6e7781; color: #fff", name, name))
    style = "display: flex; margin: 4px 0; line-height: 24px; white-space: nowrap"
    return _html.element("div", style, *parts)


def _obstacles_html(operations: tuple[PlannedOp, ...]) -> _html.Markup:
    """The ops that are not plainly eligible, by kind, with the most frequent first."""
    held = [op for op in operations if op.eligible != "yes" and op.segment is not None]
    counts = Counter((op.op, op.eligible, op.rule) for op in held)
    reasons = {(op.op, op.eligible, op.rule): op.reason or "" for op in reversed(held)}
    rows = [
        (_html.code(op), f"{count:,}", eligible, _html.sentence(reasons[op, eligible, rule]))
        for (op, eligible, rule), count in counts.most_common()
    ]
    return _html.table(("op", "count", "eligible", "why, for the first"), rows, most=6)


class PlanResult(Result):
    """A check on the coreml route, with its plans."""

    @cached_property
    def plans(self) -> tuple[Plan, ...]:
        """One for each function and target; none if the program is invalid or unreadable."""
        reports = (json.loads(_rendered(handle, "json"))["files"][0] for handle in self._handles)
        return tuple(_plan(each, report) for report in reports for each in report["plans"])

    def render(self, format: str = "text") -> str:
        """The report in a format of `milgate plan`; for a pipeline, each stage's in turn."""
        return "".join(_rendered(handle, format) for handle in self._handles)

    def __repr__(self) -> str:
        return "\n  ".join([super().__repr__(), *map(str, self.plans)])

    def _repr_html_(self) -> str:
        return _html.panel(
            self._headline(),
            findings_html(self.errors),
            _html.first([each._markup() for each in self.plans], _MOST_PLANS),
            _html.aside("Devices and times are estimates; nothing was run.") if self.plans else "",
            _html.full_report(self.render()),
        )


def plan(source: Source, **options: Unpack[Options]) -> PlanResult:
    """Plans whatever `load` reads."""
    if options.get("route") not in (None, "coreml"):
        raise ValueError("route: can only be coreml, since it is Core ML that chooses the devices")
    options["route"] = "coreml"
    return PlanResult(load(source).check(**options)._handles)


_Record = TypeVar("_Record", Plan, Segment, PlannedOp)


def _record(kind: type[_Record], found: Any) -> _Record:
    return kind(**{member.name: found.get(member.name) for member in fields(kind)})


def _plan(found: Any, report: Any) -> Plan:
    found["segments"] = tuple(_record(Segment, each) for each in found["segments"])
    found["operations"] = tuple(_record(PlannedOp, each) for each in found["operations"])
    found["stage"] = report.get("stage")
    if "shapes" in found:
        found["shapes"] = {name: tuple(sizes) for name, sizes in found["shapes"].items()}
    return _record(Plan, found)


def _rendered(handle: Handle, format: str) -> str:
    text = _render(handle, encode(format))
    if not text:
        raise ValueError(f"there is no format {format!r}; see `milgate plan --help`")
    return take_string(text)
