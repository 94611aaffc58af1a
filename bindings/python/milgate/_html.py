"""Pieces of HTML for a notebook's output cell.

Every style is inline, so that none reaches the rest of the page. Text takes the page's colour and
backgrounds are translucent, which suits any theme. Whatever is not `Markup` is escaped.
"""

from __future__ import annotations

import html
import math
import re
from collections.abc import Iterable, Sequence
from typing import Literal

Tone = Literal["good", "caution", "bad", "neutral"]

MOST_CHARACTERS = 400
MOST_ROWS = 12

_TINT = "rgba(128, 128, 128, 0.16)"
_RULE = "1px solid rgba(128, 128, 128, 0.35)"
_MONOSPACE = "font-family: ui-monospace, monospace; font-size: 0.92em"
_BADGES = {"good": "#1a7f37", "caution": "#9a6700", "bad": "#cf222e", "neutral": "#6e7781"}


class Markup(str):
    """HTML, which needs no escaping."""


def _escaped(text: str, most: int = MOST_CHARACTERS) -> Markup:
    if isinstance(text, Markup):
        return text
    return Markup(html.escape(text if len(text) <= most else text[:most] + "…"))


def join(*parts: str) -> Markup:
    return Markup("".join(map(_escaped, parts)))


def element(tag: str, style: str, *parts: str, title: str = "") -> Markup:
    attributes = f' style="{style}"' * bool(style) + f' title="{_escaped(title)}"' * bool(title)
    return Markup(f"<{tag}{attributes}>{join(*parts)}</{tag}>")


def panel(*parts: str) -> str:
    """A whole display. Its classes keep MathJax from reading `$` as mathematics."""
    style = "max-width: 64em; font-size: 14px; line-height: 1.45; overflow-wrap: anywhere"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{join(*parts)}</div>'


def code(text: str) -> Markup:
    return element("span", _MONOSPACE, text)


def strong(text: str) -> Markup:
    return element("b", "", text)


def sentence(text: str) -> Markup:
    """A message, which has names in backticks."""
    return Markup(re.sub("`([^`]+)`", lambda name: code(Markup(name[1])), _escaped(text)))


def badge(text: str, tone: Tone) -> Markup:
    style = "padding: 1px 7px; border-radius: 4px; white-space: nowrap; font-weight: 600"
    return element("span", f"{style}; color: #fff; background-color: {_BADGES[tone]}", text)


def line(*parts: str) -> Markup:
    return element("div", "margin: 6px 0", *parts)


def aside(*parts: str, tag: str = "div") -> Markup:
    return element(tag, "opacity: 0.75", *parts)


def _more(count: int) -> Markup:
    return aside(f"and {count:,} more") if count > 0 else Markup()


def first(parts: Sequence[str], most: int = MOST_ROWS) -> Markup:
    """The first few, and how many more there are."""
    return join(*parts[:most], _more(len(parts) - most))


def section(heading: str, sentences: Sequence[str]) -> Markup:
    """A list of the first few; nothing if there are none."""
    items = [element("li", "", sentence(each)) for each in sentences]
    bullets = element("ul", "margin: 0; padding-left: 1.5em", first(items))
    return line(strong(heading), bullets) if items else Markup()


def table(headings: Iterable[str], rows: Sequence[Iterable[str]], most: int = MOST_ROWS) -> Markup:
    """The first few rows; nothing if there are none."""
    cell = "padding: 3px 14px 3px 0; text-align: left; vertical-align: top; border: 0"

    def row(tag: str, cells: Iterable[str]) -> Markup:
        style = f"background-color: transparent; border-bottom: {_RULE}"
        return element("tr", style, *(element(tag, cell, each) for each in cells))

    if not rows:
        return Markup()
    style = (
        "margin: 6px 0; border-collapse: collapse; table-layout: auto; color: inherit; "
        "font-size: 13px; overflow-wrap: break-word"
    )
    body = [row("th", headings), *(row("td", each) for each in rows[:most])]
    return join(element("table", style, *body), _more(len(rows) - most))


def full_report(text: str) -> Markup:
    """Folded away, and cut if it is long."""
    most = 12_000
    style = (
        f"{_MONOSPACE}; margin: 4px 0; padding: 8px; max-height: 30em; overflow: auto; "
        f"white-space: pre; color: inherit; background-color: {_TINT}"
    )
    cut = aside("print() shows the rest.") if len(text) > most else ""
    summary = element("summary", "cursor: pointer; opacity: 0.75", "Full report")
    return element("details", "", summary, element("pre", style, _escaped(text, most)), cut)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share_of_work(percent: float) -> str:
    """It is 100% only if nothing is missing."""
    return "100%" if percent >= 100 else f"{min(percent, 99.9):.1f}%"


def percent(share: float) -> str:
    """Of a share, where 1 is the whole."""
    if not math.isfinite(share):
        return "infinite"
    return f"{100 * share:.3g}%" if share < 9.99 else f"{100 * share:,.0f}%"
