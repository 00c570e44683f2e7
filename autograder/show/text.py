"""Render a report as plain text, for a terminal or for Moodle VPL."""

import sys
import textwrap

from autograder.messages import say
from autograder.model import CaseResult, Report
from autograder.show import wording
from autograder.show.difference import excerpt, visible


def render_text(report: Report) -> str:
    """The report as text: its headline, the hints, the failed cases (the first in detail), the points."""
    _, headline, list_cases = wording.summary(report)
    lines = [*map(visible, report.header), *map(visible, headline.split("\n"))]
    for finding in report.diagnosis:
        lines.append(
            visible(say("labelled", label=f"💡 {wording.hint_label(report, finding)}", text=finding.hint))
        )
    failures = wording.failures(report) if list_cases else []
    for number, case in enumerate(failures):
        if number < 2:
            lines.append("")
        lines.append(visible(say("labelled", label=wording.verdict(case), text=case.name)))
        if number == 0:
            lines.append(textwrap.indent("\n".join(_details(case, report.name)), "  "))
    total, rows = wording.checklist(report)
    if sentence := wording.for_teacher(report):
        lines += ["", sentence]
    elif rows and report.share == 1:
        lines.append(total)
    elif rows:
        lines += ["", total, *map(_checklist_line, rows)]
    return "\n".join(lines)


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


def print_report(report: Report) -> None:
    """Print a report. Characters that the terminal's encoding lacks, such as emoji on Windows, become `?`."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(render_text(report).encode(encoding, "replace").decode(encoding))
