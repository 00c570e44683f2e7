"""Show a report in two steps: the verdict at once, and the points when the search for faults has ended.

Each place where students work has its own way to complete an output, and so its own `Screen`.
"""

import os
import re
import sys
from dataclasses import replace
from html import escape
from typing import Any

from autograder.messages import say
from autograder.model import Report
from autograder.show import history, jupyter, wording
from autograder.show.html import render_html
from autograder.show.jupyter import ShownReport
from autograder.show.text import conclusion_text, print_text, render_text

# Matches a cell whose only code is one call to TestSuite. The report is then all that the cell shows.
LONE_TEST = re.compile(r"(from autograder import TestSuite\s+)?TestSuite\([^()]*\)\.(run|where)\(\)")


class Screen:
    """A place where a report is shown. This base class shows nothing."""

    # False for the `autograder test` command, where an option asks where to look.
    is_asked_in_python = True

    def show_verdict(self, report: ShownReport) -> None:
        """Show a report that has no points yet. This is called only if a search is about to run."""

    def show_interruption(self) -> None:
        """Say that the student stopped the search, so that no points are coming."""

    def show_report(self, report: ShownReport) -> ShownReport:
        """Show the final report, and return it."""
        return report


class Terminal(Screen):
    """Prints the cases first, then the hints and the points. A file or a pipe gets the report in one go."""

    def __init__(self, is_asked_in_python: bool = True) -> None:
        self.is_asked_in_python = is_asked_in_python
        self._waiting_line = ""

    def show_verdict(self, report: ShownReport) -> None:
        if sys.stdout and sys.stdout.isatty():
            self._waiting_line = _waiting_sentence(report)
            print_text(f"{render_text(_cases_alone(report))}\n\n{self._waiting_line}", end="")

    def show_interruption(self) -> None:
        if self._waiting_line:
            print_text(f"\n{say('report.interrupted')}")

    def show_report(self, report: ShownReport) -> ShownReport:
        if self._waiting_line:
            # Spaces erase the line, since some terminals know no escape codes. Its emoji takes two columns.
            print_text(f"\r{' ' * (len(self._waiting_line) + 1)}\r", end="")
        if self._waiting_line and not report.error:
            print_text(conclusion_text(report, report.where_lines()))
        else:
            print_text(str(report))
        return report


class JupyterCell(Screen):
    """Displays the verdict, then puts the final report in its place.

    nbgrader reads the points from a cell's value, and no update can turn a display into a value. So a cell
    that holds one test is cleared as its value arrives. Any other cell may have outputs to keep, and there
    the verdict's display is updated.
    """

    def __init__(self) -> None:
        self._display: Any = None

    def show_verdict(self, report: ShownReport) -> None:
        self._verdict = report
        jupyter.show_unshown()
        output = self._output(_waiting_sentence(report))
        self._display = sys.modules["IPython.display"].display(output, raw=True, display_id=True)

    def show_interruption(self) -> None:
        if self._display:
            self._display.update(self._output(say("report.interrupted")), raw=True)
            raise jupyter.SearchInterrupted from None

    def show_report(self, report: ShownReport) -> ShownReport:
        if self._display and _is_lone_test(history.running_cell()):
            sys.modules["IPython.display"].clear_output(wait=True)
            self._display = None
        jupyter.show_by_end_of_cell(report, self._display)
        return report

    def _output(self, sentence: str) -> dict[str, str]:
        """The verdict, with this sentence where the faults will be. Its plain text is no number of points."""
        html = self._verdict.html_with(_status(sentence))
        return {"text/html": html, "text/plain": sentence}


class CapytaleCell(Screen):
    """Displays the verdict, which the final report then hides when it comes as the cell's value.

    Capytale's notebook can neither update a display nor clear a cell.
    """

    def __init__(self, cell: str) -> None:
        self._cell = cell
        self._verdict_id = ""

    def show_verdict(self, report: ShownReport) -> None:
        basthon = sys.modules.get("basthon")
        # In any other cell, the report may not be the value, and the points would never follow.
        if basthon and _is_lone_test(self._cell):
            self._verdict_id = f"autograder-{os.urandom(8).hex()}"
            verdict = render_html(report, _status(_waiting_sentence(report)))
            basthon.display(_Html(f'<div id="{self._verdict_id}">{verdict}</div>'))

    def show_report(self, report: ShownReport) -> ShownReport:
        return replace(report, verdict_id=self._verdict_id)


class _Html:
    """Some HTML, as an object that a notebook can display."""

    def __init__(self, html: str) -> None:
        self._html = html

    def _repr_html_(self) -> str:
        return self._html


def current_screen(calling_code: str) -> Screen:
    """The screen of the place where this code runs. `calling_code` is the text of the cell or the file."""
    if history.kernel():
        return JupyterCell()
    return CapytaleCell(calling_code) if sys.platform == "emscripten" else Terminal()


def _is_lone_test(cell: str) -> bool:
    return bool(LONE_TEST.fullmatch(re.sub(r"#.*", "", cell).strip()))


def _waiting_sentence(report: ShownReport) -> str:
    return say("where.searching" if report.search and report.search.is_asked else "report.counting")


def _status(sentence: str) -> str:
    return f'<div class="autograder-waiting" role="status" style="margin:4px 0">{escape(sentence)}</div>'


def _cases_alone(report: Report) -> Report:
    """A report without its hints, which the search may change. Its failed cases keep their order."""
    passed = [case for case in report.cases if case.verdict == "passed"]
    return replace(report, cases=[*wording.failures(report), *passed], diagnosis=())
