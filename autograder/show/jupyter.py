"""Display a report in a Jupyter notebook, and give its points to nbgrader.

nbgrader reads a test cell's score from the plain-text form of its last value, and gives full marks if that is
not a number. So a report's plain text is its points, and its HTML is what people see.
"""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from autograder.closed_cell import translate_in_kernel
from autograder.messages import say, speaking
from autograder.model import Report
from autograder.score.points import points
from autograder.show import history
from autograder.show.difference import visible
from autograder.show.explain import explanation
from autograder.show.html import CODE, banner, render_html
from autograder.show.sources import Source, outdated, outdated_notice, with_stale_notice
from autograder.show.text import render_text

SHOWN_WARNING = 600


@dataclass(frozen=True, eq=False, repr=False)
class ShownReport(Report):
    """A Report that Jupyter can display, in the language `lang`.

    `sources` is the student's code as it was when tested, and `find_sources` returns it as it is now. When
    they differ, the report is out of date.
    """

    sources: Sequence[Source] = ()
    find_sources: Callable[[], Sequence[Source]] = list
    lang: str | None = None

    def __str__(self) -> str:
        with speaking(self.lang):
            return render_text(self)

    def _repr_html_(self) -> str:
        if self in _unshown:
            _unshown.remove(self)
        with speaking(self.lang):
            if notice := outdated_notice(self.sources):
                return notice
            return with_stale_notice(render_html(self) + _warning(self), self.sources)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(_score_text(self) if history.kernel() else repr(self))


class Interrupted(KeyboardInterrupt):
    """Raised when the student presses ■ during a test.

    IPython shows one line, and no traceback of the grader.
    """

    def _render_traceback_(self) -> list[str]:
        return ["KeyboardInterrupt"]


# The reports that the running cell has made, and that have not been displayed yet.
_unshown: list[ShownReport] = []
# The last report of each test cell, by the cell's text.
_reports: dict[str, ShownReport] = {}


def follow_kernel() -> None:
    """From now on, record each cell that this kernel runs, explain its errors, and read its closed answers.

    Does nothing outside Jupyter.
    """
    if shell := history.kernel():
        shell.events.register("post_run_cell", _after_cell)
        shell.input_transformers_cleanup.append(lambda lines: translate_in_kernel(lines, shell.user_ns))


def show_by_end_of_cell(report: ShownReport) -> None:
    """Make sure that this report is displayed exactly once.

    Jupyter displays only the last value of a cell. If the report is not that value, it is displayed when the
    next report is made or when the cell ends.
    """
    _show_unshown()
    _unshown.append(report)
    _reports[history.running_cell()] = report
    # nbgrader's Validate button shows only what a cell writes to stderr. Without this, the student would read
    # "Partial credit" and no reason.
    if os.environ.get("NBGRADER_VALIDATING") and report.points and not report.all_passed:
        print(report, file=sys.stderr)


def current_report(test_cell: str) -> ShownReport | None:
    """The report that the test cell with this text last gave.

    None if it has not run, or the answer changed since.
    """
    report = _reports.get(test_cell.strip())
    if report is None or report.find_sources() != report.sources or outdated(report.sources):
        return None
    return report


def earned(report: Report, maximum: float) -> float:
    """The points that a report earns on a question worth `maximum`."""
    return float(points(maximum, report.score.share))


def _after_cell(result: Any) -> None:
    """IPython calls this after each cell: display pending reports, record the run, and explain any error."""
    _show_unshown()
    if result is None:
        return
    error, text = result.error_before_exec or result.error_in_exec, result.info.raw_cell
    history.runs.append(history.CellRun(getattr(result.info, "cell_id", None), text, error is not None))
    if error is None:
        return
    code_cells = [cell.source for cell in history.session_cells() if cell.kind == "code"]
    if advice := explanation(error, text, history.kernel().user_ns, code_cells, history.still_failing()):
        html = f'<div class="autograder-advice tex2jax_ignore">{banner("hint", f"💡 {escape(advice)}")}</div>'
        sys.modules["IPython.display"].display({"text/html": html, "text/plain": advice}, raw=True)


def _show_unshown() -> None:
    while _unshown:
        sys.modules["IPython.display"].display(_unshown.pop(0))


def _warning(report: Report) -> str:
    """A banner with what the first passed case wrote to stderr, if any did.

    Failed cases show theirs already.
    """
    for case in report.cases:
        if case.verdict == "passed" and (text := case.outcome.stderr.strip()):
            lines = "\n".join(map(visible, text[:SHOWN_WARNING].split("\n")))
            return banner("neutral", f'{say("report.warning")}<pre style="{CODE}">{escape(lines)}</pre>')
    return ""


def _score_text(report: Report) -> str:
    """The report's plain-text form, which nbgrader reads as the points of the running test cell."""
    running = history.running_cell()
    in_notebooks = []
    for _, cells in history.notebooks_with(running):
        for cell in cells:
            if cell.nbgrader.get("grade") and cell.source.strip() == running:
                in_notebooks.append(cell.points)
    maximum = min(in_notebooks, default=report.points)
    if maximum is None:
        # The cell's points are unknown. nbgrader gives them all for text that is no number, and none for "0".
        return repr(report) if report.all_passed else "0"
    return repr(earned(report, maximum))
