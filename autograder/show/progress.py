"""Show a student's progress in an assignment, from the running kernel or from a saved notebook."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Literal

from autograder.forms import WARNING
from autograder.messages import concatenated, number, say
from autograder.name_line import NAME_CELL_ID, typed_name
from autograder.notebook import Cell, headings
from autograder.show import history, jupyter, sources
from autograder.show.html import NO_POINTS, banner
from autograder.subject import Shows, current_subject

State = Literal[
    "right",
    "wrong",
    "blank",
    "teacher",
    "earlier",
    "pending",
    "untested",
    "changed",
    "written",
    "unwritten",
    "examples-pass",
    "not-shown",
]

# By the kind of site that runs this Python, the sentence that names its button.
HOW_TO_HAND_IN = {"static": "site.hand-in", "link": "site.link-hand-in"}
CELL = "padding:4px 10px;text-align:left"


@dataclass(frozen=True)
class QuestionStatus:
    """Where a student stands on one question.

    `points` is None if the "teacher" gives them, if they depend on an "earlier" function, if the test has not
    been run, or if the code has changed since. A saved notebook says "pending" for either of the first two.
    For a written question, `blanks` pairs the id of each answer cell with its placeholder text, so
    that the page can tell when the student types.
    """

    title: str
    maximum: float
    state: State
    points: float | None = None
    blanks: Sequence[tuple[str, str]] = ()

    @property
    def is_written(self) -> bool:
        return self.state in ("written", "unwritten")


def saved_progress(path: Path) -> list[QuestionStatus]:
    """The status of each question, from the outputs saved in a notebook. Empty if the file cannot be read."""
    cells = history.saved_cells(path)
    statuses = []
    for index, title, maximum in _questions(cells):
        saved = [float(text) for text in cells[index].shown if re.fullmatch(r"\d{1,6}\.\d+", text)]
        if cells[index].kind != "code":
            statuses.append(_written(cells, index, title, maximum))
        elif any(sources.is_saved_report_stale(html, cells, path.parent) for html in cells[index].reports):
            statuses.append(QuestionStatus(title, maximum, "changed"))
        elif any(NO_POINTS in html for html in cells[index].reports):
            statuses.append(QuestionStatus(title, maximum, "pending"))
        elif saved:
            points = min(saved[-1], maximum)
            statuses.append(QuestionStatus(title, maximum, "right" if points == maximum else "wrong", points))
        else:
            statuses.append(QuestionStatus(title, maximum, "untested"))
    return statuses


class Summary:
    """What an assignment's last cell displays: the points by question, what is blank, and what to hand in.

    It runs no test. It gathers the reports of the tests that this kernel has run, if their code has not
    changed.
    """

    def __init__(self) -> None:
        path, cells = next(history.notebooks_with(history.running_cell()), (Path(), list[Cell]()))
        self._file = path.name
        name_cell = next((cell for cell in cells if cell.id == NAME_CELL_ID), None)
        self._blank_name_cell = None if typed_name(cells) else name_cell
        self._statuses: list[QuestionStatus] = []
        for index, title, maximum in _questions(cells):
            if cells[index].kind == "code":
                self._statuses.append(_tested(cells[index], title, maximum))
            else:
                self._statuses.append(_written(cells, index, title, maximum))
        self._sources: list[sources.Source] = []
        self._counted: list[str] = []
        for cell in cells:
            if cell.kind == "code" and (report := jupyter.current_report(cell.source)) is not None:
                self._sources += report.sources
                self._counted.append(sources.digest_of(report.sources))

    def __repr__(self) -> str:
        return "<Summary>"

    def _repr_html_(self) -> str:
        if not self._file:
            return banner("neutral", escape(say("summary.no-notebook")))
        coded = [each for each in self._statuses if not each.is_written]
        written_points = sum(each.maximum for each in self._statuses if each.is_written)
        total = say(
            "summary.total" if written_points else "summary.total-code",
            points=number(sum(each.points or 0 for each in coded)),
            maximum=number(sum(each.maximum for each in coded)),
            count=written_points,
        )
        if any(each.state in ("teacher", "earlier") for each in coded):
            total = concatenated([total, say("summary.pending")])
        if _hides_marks():
            total = say("summary.no-marks")
        header = "".join(
            f'<th style="{CELL}">{say(f"feedback.{key}")}</th>' for key in ("question", "state", "points")
        )
        rows = "".join(map(_row, self._statuses))
        table = f'<table style="margin:6px 0;font-size:inherit"><tr>{header}</tr>{rows}</table>'
        hand_in = HOW_TO_HAND_IN.get(os.environ.get("AUTOGRADER_SITE", ""), "summary.hand-in")
        as_saved = say("summary.as-saved") if written_points else ""
        reminder, blank_name = "", None
        if cell := self._blank_name_cell:
            reminder = f"<div data-name-reminder><strong>{escape(say('summary.no-name'))}</strong></div>"
            blank_name = (cell.id, cell.source)
        page = (
            f'<div class="autograder-summary tex2jax_ignore" lang="{say("language")}">'
            f"{banner('hint', f'<strong>{escape(total)}</strong>')}{table}{reminder}"
            f"<div data-saved-state>{escape(as_saved)}</div>"
            f"<div>{escape(say(hand_in, file=self._file))}</div></div>"
        )
        written = [each.blanks for each in self._statuses if each.is_written]
        states = {"written": say("summary.written"), "unwritten": say("summary.unwritten")}
        followed = {"blanks": written, "blankName": blank_name, "warning": WARNING, "counted": self._counted}
        return sources.with_stale_notice(page, self._sources, {**followed, **states})


def _hides_marks() -> bool:
    """Whether this notebook is the subject of a test whose reports give no points."""
    subject = current_subject()
    return subject is not None and subject.shows is not Shows.ALL


def _questions(cells: Sequence[Cell]) -> list[tuple[int, str, float]]:
    """The index, the title and the points of each cell that carries points."""
    return [
        (index, title.replace("`", "") or cell.grade_id, cell.points)
        for index, (cell, title) in enumerate(zip(cells, headings(cells), strict=True))
        if cell.points
    ]


def _tested(test: Cell, title: str, maximum: float) -> QuestionStatus:
    """The status of an automatically tested question, from the last report of its test cell."""
    report = jupyter.current_report(test.source)
    if report is None or report.error:
        return QuestionStatus(title, maximum, "untested")
    if _hides_marks():
        shown: State = "blank" if report.is_blank else "examples-pass" if report.all_passed else "wrong"
        return QuestionStatus(title, maximum, shown if report.cases else "not-shown")
    if report.share is None:
        return QuestionStatus(title, maximum, "earlier" if report.waits_for else "teacher")
    state: State = "right" if report.all_passed else "wrong"
    return QuestionStatus(
        title, maximum, "blank" if report.is_blank else state, jupyter.earned(report, maximum)
    )


def _written(cells: Sequence[Cell], index: int, title: str, maximum: float) -> QuestionStatus:
    """The status of the written question at `index`.

    Its closed answers, in the cell above, must be filled too.
    """
    own = [cell for cell in cells[max(0, index - 1) : index + 1] if cell.nbgrader.get("solution")]
    own = [cell for cell in own if cell is cells[index] or cell.kind == "code"]
    is_blank = any(
        cell.is_as_released or not cell.source.strip() or cell.has_failed or WARNING in cell.printed
        for cell in own
    )
    blanks = [(cell.id, cell.source if cell.is_as_released else "") for cell in own]
    return QuestionStatus(title, maximum, "unwritten" if is_blank else "written", blanks=blanks)


def _row(status: QuestionStatus) -> str:
    points = "…" if status.points is None else number(status.points)
    live = " data-written" if status.is_written else ""
    return (
        f'<tr><td style="{CELL}">{escape(status.title)}</td>'
        f'<td style="{CELL}"{live}>{escape(say(f"summary.{status.state}"))}</td>'
        f'<td style="{CELL};white-space:nowrap">{points} / {number(status.maximum)}</td></tr>'
    )
