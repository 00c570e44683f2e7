"""A report in a Jupyter kernel: shown once, and worth the right points to nbgrader.

nbgrader reads a test cell's score from the plain-text form of its last value, and gives full marks if
that is not a number. So a report's plain text is its points, and its HTML is what people see.
"""

import contextlib
import json
import sys
from pathlib import Path
from typing import Any

from autograder.model import Report
from autograder.score import points
from autograder.show.html import render_html
from autograder.show.text import render_text

_unshown: list[Report] = []


class ShownReport(Report):
    """A report that knows how to show itself."""

    def __str__(self) -> str:
        return render_text(self)

    def _repr_html_(self) -> str:
        if self in _unshown:
            _unshown.remove(self)
        return render_html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(_score_text(self) if kernel() else repr(self))


def kernel() -> Any:
    """The IPython shell of a running Jupyter kernel, or None."""
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    return shell if hasattr(shell, "kernel") else None


def show_by_end_of_cell(report: Report) -> None:
    """Jupyter draws a cell's last value only. Draw the report ourselves if it turns out not to be that."""
    _show_unshown()
    _unshown.append(report)
    kernel().events.register("post_run_cell", _show_unshown)


def _show_unshown(*_: object) -> None:
    while _unshown:
        sys.modules["IPython.display"].display(_unshown.pop(0))


def _score_text(report: Report) -> str:
    maximum = _points_of_running_cell()
    if maximum is None:
        maximum = report.points
    if maximum is None:
        # Whatever the cell is worth, nbgrader reads these as all of it and as none.
        return repr(report) if report.all_passed else "0"
    return repr(float(points(maximum, report.score.share)))


def _points_of_running_cell() -> float | None:
    """A kernel is not told a cell's metadata, so find the cell in the notebooks of this folder."""
    running = kernel().history_manager.input_hist_raw[-1].strip()
    found = []
    for path in Path().glob("*.ipynb"):
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            content = path.read_bytes()
            for cell in json.loads(content)["cells"] if b'"points"' in content else ():
                marks = cell["metadata"].get("nbgrader", {})
                if marks.get("grade") and "".join(cell["source"]).strip() == running:
                    found.append(float(marks["points"]))
    return min(found, default=None)
