"""Render a report as plain text, for a terminal or for Moodle VPL."""

import sys
import textwrap
from collections.abc import Sequence

from autograder.messages import say
from autograder.model import CaseResult, Report
from autograder.show import wording
from autograder.show.difference import excerpt, visible


def render_text(report: Report, where: Sequence[str] = ()) -> str:
    """The report as text: its headline, the hints, the failed cases (the first in detail), the points.

    `where` are the lines that say where to look, which come last.
    """
    _, headline, list_cases = wording.summary(report)
    lines = [*map(visible, report.header), *map(visible, headline.split("\n")), *_hints(report)]
    failures = wording.failures(report) if list_cases else []
    for number, case in enumerate(failures):
        if number < 2:
            lines.append("")
        lines.append(visible(say("labelled", label=wording.verdict(case), text=case.name)))
        if number == 0:
            lines.append(textwrap.indent("\n".join(_details(case, report.name)), "  "))
    return "\n".join([*lines, *_ending(report, where)])


def conclusion_text(report: Report, where: Sequence[str]) -> str:
    """What the search adds to a report whose cases are already printed: the hints, the points, `where`."""
    return "\n".join([*_hints(report), *_ending(report, where)]).lstrip("\n")


def _hints(report: Report) -> list[str]:
    lines = []
    for finding in report.diagnosis:
        label = f"💡 {wording.hint_label(report, finding)}"
        lines.append(visible(say("labelled", label=label, text=finding.hint)))
    return lines


def _ending(report: Report, where: Sequence[str]) -> list[str]:
    """The last lines of a report: its points, or why it gives none, then where to look."""
    lines = []
    total, rows = wording.checklist(report)
    if sentence := wording.why_no_points(report):
        lines = ["", sentence]
    elif rows and report.share == 1:
        lines = [total]
    elif rows:
        lines = ["", total, *map(_checklist_line, rows)]
    return [*lines, "", *where] if where else lines


def _checklist_line(row: wording.ChecklistRow) -> str:
    line = say("labelled", label=f"  {row.sign} {row.title}", text=row.points)
    return visible(f"{line} ({row.why})" if row.why else line)


def _details(case: CaseResult, name: str) -> list[str]:
    details = wording.details(case, name)
    lines = [*details.sentences, *filter(None, [details.code])]
    for panel in [*details.panels, *details.extra]:
        lines.append(say("labelled", label=panel.title, text="").rstrip())
        for before, marked, after in excerpt(panel.text, panel.mark):
            lines.append(f"  | {before}{marked or ''}{after}")
            if marked is not None:
                lines.append(f"    {' ' * len(before)}{'^' * max(1, len(marked))}")
    return lines


def print_text(text: str, end: str = "\n") -> None:
    """Print at once. Characters that the terminal's encoding lacks, such as emoji on Windows, become `?`."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), end=end, flush=True)
