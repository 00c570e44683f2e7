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
from autograder.model import CannotGrade, Report
from autograder.score.points import points
from autograder.show import history
from autograder.show.difference import visible
from autograder.show.explain import explanation
from autograder.show.html import CODE, banner, render_html
from autograder.show.sources import Source, outdated, outdated_notice, with_stale_notice
from autograder.show.text import render_text
from autograder.show.where import SearchState, faults_html, where_html, where_text

SHOWN_WARNING = 600
# How many of its latest reports a kernel keeps, in case the student asks one of them where to look.
KEPT_REQUESTS = 100


@dataclass(frozen=True, eq=False, repr=False)
class ShownReport(Report):
    """A Report that Jupyter can display, in the language `lang`.

    `sources` is the student's code as it was when tested, and `find_sources` returns it as it is now. When
    they differ, the report is out of date.
    `search` is None if the answer has no faults to look for. `find_faults` runs a search that was left until
    the student asks, and returns the report that comes of it.
    `verdict_id` is the HTML id of an earlier display that cannot be removed, and that this one hides.
    """

    sources: Sequence[Source] = ()
    find_sources: Callable[[], Sequence[Source]] = list
    lang: str | None = None
    search: SearchState | None = None
    find_faults: "Callable[[], ShownReport] | None" = None
    verdict_id: str = ""

    def __str__(self) -> str:
        with speaking(self.lang):
            return render_text(self, self.where_lines())

    def where_lines(self) -> list[str]:
        """The lines of text that say where to look, or how to ask."""
        return where_text(self, self.search) if self.search else []

    def html_with(self, under_hints: str) -> str:
        """The report as HTML, with more HTML under its hints. It gives way to a notice once out of date."""
        if notice := outdated_notice(self.sources):
            return notice
        return with_stale_notice(render_html(self, under_hints) + _warning(self), self.sources)

    def _repr_html_(self) -> str:
        if self in _unshown:
            _unshown.remove(self)
        if earlier := _completed_displays.pop(self, None):
            # The report turns out to be the cell's value too, so its first display must go.
            earlier.update({}, raw=True)
        with speaking(self.lang):
            where = where_html(self, self.search, _request_for(self)) if self.search else ""
            hiding = f"<style>#{self.verdict_id} {{display:none}}</style>" if self.verdict_id else ""
            return hiding + self.html_with(where)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(_score_text(self) if history.kernel() else repr(self))


class Interrupted(KeyboardInterrupt):
    """Raised when the student presses ■ during a test.

    IPython shows one line, and no traceback of the grader.
    """

    def _render_traceback_(self) -> list[str]:
        return ["KeyboardInterrupt"]


class SearchInterrupted(Interrupted):
    """Raised when the student presses ■ during the search. The verdict's display says what that means."""


# The reports that the running cell has made, and that have not been displayed yet.
_unshown: list[ShownReport] = []
# The last report of each test cell, by the cell's text.
_reports: dict[str, ShownReport] = {}
# The reports of the running cell that have taken the place of their verdict, each with IPython's display.
_completed_displays: dict[ShownReport, Any] = {}
# The reports whose faults the page may ask for, by the key that it sends. The oldest come first.
_requests: dict[str, ShownReport] = {}


def follow_kernel() -> None:
    """From now on, record each cell that this kernel runs, explain its errors, and read its closed answers.

    Does nothing outside Jupyter.
    """
    if shell := history.kernel():
        shell.events.register("post_run_cell", _after_cell)
        shell.input_transformers_cleanup.append(lambda lines: translate_in_kernel(lines, shell.user_ns))


def show_by_end_of_cell(report: ShownReport, verdict_display: Any = None) -> None:
    """Make sure that this report is displayed exactly once.

    Jupyter displays only the last value of a cell. If the report is not that value, it is displayed when the
    next report is made or when the cell ends. If its verdict is on display, it takes that place at once.
    """
    show_unshown()
    if verdict_display:
        verdict_display.update(report)
        _completed_displays[report] = verdict_display
    else:
        _unshown.append(report)
    _reports[history.running_cell()] = report
    # nbgrader's Validate button shows only what a cell writes to stderr. Without this, the student would read
    # "Partial credit" and no reason.
    if os.environ.get("NBGRADER_VALIDATING") and report.points and not report.all_passed:
        print(report, file=sys.stderr)


def display_faults(key: str) -> None:
    """Search for the faults of the report with this key, and display them. `where.js` calls this."""
    report = _requests.get(key)
    with speaking(None if report is None else report.lang):
        html = escape(say("where.test-again"))
        if report is not None and report.find_faults and _is_current(report):
            try:
                found = report.find_faults()
                html = faults_html(found, found.search or SearchState())
            except CannotGrade as error:
                html = escape(visible(error.message))
    sys.modules["IPython.display"].display({"text/html": html}, raw=True)


def _request_for(report: ShownReport) -> str:
    """The code that makes this kernel display a report's faults, or "" if there is no need or no kernel."""
    if not (report.may_find_faults and history.kernel()):
        return ""
    # A random key, because a saved report must not reach another one after the kernel restarts.
    key = os.urandom(8).hex()
    _requests[key] = report
    if len(_requests) > KEPT_REQUESTS:
        del _requests[next(iter(_requests))]
    return f"__import__('importlib').import_module('{__name__}').display_faults('{key}')"


def _is_current(report: ShownReport) -> bool:
    return report.find_sources() == report.sources and not outdated(report.sources)


def current_report(test_cell: str) -> ShownReport | None:
    """The report that the test cell with this text last gave.

    None if it has not run, or the answer changed since.
    """
    report = _reports.get(test_cell.strip())
    return report if report is not None and _is_current(report) else None


def earned(report: Report, maximum: float) -> float:
    """The points that a report earns on a question worth `maximum`."""
    return float(points(maximum, report.score.share))


def _after_cell(result: Any) -> None:
    """IPython calls this after each cell: display pending reports, record the run, and explain any error."""
    show_unshown()
    _completed_displays.clear()
    if result is None:
        return
    error, text = result.error_before_exec or result.error_in_exec, result.info.raw_cell
    history.runs.append(history.CellRun(getattr(result.info, "cell_id", None), text, error is not None))
    if error is None or isinstance(error, SearchInterrupted):
        return
    code_cells = [cell.source for cell in history.session_cells() if cell.kind == "code"]
    if advice := explanation(error, text, history.kernel().user_ns, code_cells, history.still_failing()):
        html = f'<div class="autograder-advice tex2jax_ignore">{banner("hint", f"💡 {escape(advice)}")}</div>'
        sys.modules["IPython.display"].display({"text/html": html, "text/plain": advice}, raw=True)


def show_unshown() -> None:
    """Display the reports that the running cell has made, and that are not on display yet."""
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
