"""The part of a report that says where to look: the faulty lines and the kind of each slip, never an edit.

The search for a listed mistake runs only on request. In JupyterLab, `where.js` asks the kernel for it when
the student opens this part. Anywhere else, the part shows the line of code to run.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from autograder.messages import joined, say
from autograder.model import FaultKind, Report
from autograder.show.callees import Helper
from autograder.show.difference import excerpt, visible
from autograder.show.html import CODE, fold


@dataclass(frozen=True)
class SearchState:
    """What a student is told about the search for an answer's faults, besides the report's own `faults`.

    `is_asked` is true if the student asked where to look, and `command` is the code that asks it.
    That is "" on the command line, which has an option for it.
    `is_complete` is true if the answer passes every case once the faults that were found are mended.
    `file` names the version that was searched, for a program that is written in several languages.
    `helpers` are the functions from other cells whose definitions end the report's `code`.
    """

    is_asked: bool = False
    command: str = ""
    is_complete: bool = False
    file: str = ""
    helpers: Sequence[Helper] = ()


@dataclass(frozen=True)
class _Spot:
    """A fault's lines in one cell, by their number there. `place` names a helper, or one of several files."""

    kind: str
    place: str
    lines: dict[int, str]


def where_text(report: Report, search: SearchState) -> list[str]:
    """The lines of text that show the faults, or that say how to ask for them."""
    title = say("where.title")
    if not search.is_asked:
        how_to_ask = f"{say('where.run')} {search.command}" if search.command else say("where.option")
        return [visible(f"{title} {how_to_ask}")] if report.faults or report.may_find_faults else []
    lines: list[str] = [title]
    for spot in _spots(report, search):
        lines.append(f"  {visible(_heading(spot))}")
        lines += [f"    {line}" for line in _quoted_lines(spot)]
    return [*lines, f"  {_conclusion(report, search)}"]


def where_html(report: Report, search: SearchState, request: str = "") -> str:
    """The section that shows the faults. It is closed unless the student asked for it.

    If the search has yet to run, `request` is the Python code with which the page can ask the kernel for it.
    """
    title = f"<strong>{escape(say('where.title'))}</strong>"
    if not report.may_find_faults:
        content, on_toggle = faults_html(report, search), ""
    else:
        content = f'{escape(say("where.run"))}<pre style="{CODE}">{escape(visible(search.command))}</pre>'
        on_toggle = _toggle_handler(request) if request else ""
    announced = f'<div class="autograder-where" aria-live="polite">{content}</div>'
    return fold(title, announced, is_open=search.is_asked, on_toggle=on_toggle)


def faults_html(report: Report, search: SearchState) -> str:
    """Each fault with the student's own lines, then a sentence that says how far the search got."""
    blocks = []
    for spot in _spots(report, search):
        quoted = escape("\n".join(_quoted_lines(spot)))
        blocks.append(f"<div>{escape(visible(_heading(spot)))}</div>")
        blocks.append(f'<pre style="{CODE};margin-bottom:6px">{quoted}</pre>')
    return f"{''.join(blocks)}<div>{escape(_conclusion(report, search))}</div>"


def _toggle_handler(request: str) -> str:
    """The JavaScript that has the kernel run `request` when the section is opened."""
    script = Path(__file__).with_suffix(".js").read_text("utf-8")
    return f"{script}askWhere(this, {json.dumps(request)}, {json.dumps(say('where.searching'))});"


def _spots(report: Report, search: SearchState) -> list[_Spot]:
    """Where the faults are. A helper's lines are numbered as in its own cell."""
    texts = dict(enumerate(report.code.split("\n"), 1))
    in_helpers = {}
    for helper in search.helpers:
        first = 1 + report.code.count("\n", 0, report.code.rindex(helper.definition))
        for rank in range(helper.definition.count("\n") + 1):
            in_helpers[first + rank] = helper.name, helper.line + rank
    spots = []
    for fault in report.faults:
        by_place: dict[str, dict[int, str]] = {}
        for line in fault.lines:
            place, number = in_helpers.get(line, (search.file, line))
            by_place.setdefault(place, {})[number] = texts.get(line, "")
        spots += [_Spot(fault.kind, place, lines) for place, lines in by_place.items()]
    return spots


def _heading(spot: _Spot) -> str:
    # A missing line has no place of its own, so its neighbour is named.
    message_id = "where.near" if spot.kind == FaultKind.MISSING_CASE else "where.at"
    numbers = joined(map(str, spot.lines))
    heading = say(message_id, count=len(spot.lines), lines=numbers, kind=say(f"fault.{spot.kind}"))
    return f"{spot.place} · {heading}" if spot.place else heading


def _quoted_lines(spot: _Spot) -> list[str]:
    """The student's own text of some faulty lines, each after its number."""
    width = len(str(max(spot.lines)))
    quoted = []
    for number, text in spot.lines.items():
        shown = "".join(before for before, _, _ in excerpt(text.rstrip(" ")))
        quoted.append(f"{number:>{width}} | {shown}")
    return quoted


def _conclusion(report: Report, search: SearchState) -> str:
    if not report.faults:
        return say("where.none")
    if search.is_complete:
        return say("where.complete", count=sum(len(fault.lines) for fault in report.faults))
    return say("where.partial")
