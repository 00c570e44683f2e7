"""The part of a report that says where to look: the faulty lines and the kind of each slip, never an edit.

The search for a listed mistake runs only on request. In JupyterLab, `where.js` asks the kernel for it when
the student opens this part. Anywhere else, the part shows the line of code to run.
"""

import json
from dataclasses import dataclass
from html import escape
from pathlib import Path

from autograder.messages import joined, say
from autograder.model import Fault, FaultKind, Report
from autograder.show.difference import excerpt, visible
from autograder.show.html import CODE, fold


@dataclass(frozen=True)
class SearchState:
    """What a student is told about the search for an answer's faults, besides the report's own `faults`.

    `is_asked` is true if the student asked where to look, and `command` is the code that asks it.
    That is "" on the command line, which has an option for it.
    `is_complete` is true if the answer passes every case once the faults that were found are mended.
    `file` names the version that was searched, for a program that is written in several languages.
    """

    is_asked: bool = False
    command: str = ""
    is_complete: bool = False
    file: str = ""


def where_text(report: Report, search: SearchState) -> list[str]:
    """The lines of text that show the faults, or that say how to ask for them."""
    title = say("where.title")
    if not search.is_asked:
        how_to_ask = f"{say('where.run')} {search.command}" if search.command else say("where.option")
        return [visible(f"{title} {how_to_ask}")] if report.faults or report.may_find_faults else []
    lines: list[str] = [title]
    for fault in report.faults:
        lines.append(f"  {visible(_heading(fault, search))}")
        lines += [f"    {line}" for line in _quoted_lines(fault, report.code)]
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
    for fault in report.faults:
        quoted = escape("\n".join(_quoted_lines(fault, report.code)))
        blocks.append(f"<div>{escape(visible(_heading(fault, search)))}</div>")
        blocks.append(f'<pre style="{CODE};margin-bottom:6px">{quoted}</pre>')
    return f"{''.join(blocks)}<div>{escape(_conclusion(report, search))}</div>"


def _toggle_handler(request: str) -> str:
    """The JavaScript that has the kernel run `request` when the section is opened."""
    script = Path(__file__).with_suffix(".js").read_text("utf-8")
    return f"{script}askWhere(this, {json.dumps(request)}, {json.dumps(say('where.searching'))});"


def _heading(fault: Fault, search: SearchState) -> str:
    # A missing line has no place of its own, so its neighbour is named.
    message_id = "where.near" if fault.kind == FaultKind.MISSING_CASE else "where.at"
    numbers = joined(map(str, fault.lines))
    heading = say(message_id, count=len(fault.lines), lines=numbers, kind=say(f"fault.{fault.kind}"))
    return f"{search.file} · {heading}" if search.file else heading


def _quoted_lines(fault: Fault, cell: str) -> list[str]:
    """The student's own text of a fault's lines, each after its number."""
    texts = dict(enumerate(cell.split("\n"), 1))
    width = len(str(max(fault.lines)))
    quoted = []
    for number in fault.lines:
        shown = "".join(before for before, _, _ in excerpt(texts.get(number, "").rstrip(" ")))
        quoted.append(f"{number:>{width}} | {shown}")
    return quoted


def _conclusion(report: Report, search: SearchState) -> str:
    if not report.faults:
        return say("where.none")
    if search.is_complete:
        return say("where.complete", count=sum(len(fault.lines) for fault in report.faults))
    return say("where.partial")
