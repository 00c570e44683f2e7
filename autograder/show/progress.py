"""Where a student stands in an assignment: the closing summary, and the same from a saved notebook."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Literal

from autograder.forms import WARNING
from autograder.messages import number, say
from autograder.notebook import Cell, headings
from autograder.show import history, jupyter, sources
from autograder.show.html import banner

State = Literal["right", "wrong", "blank", "teacher", "untested", "written", "unwritten"]

CELL = "padding:4px 10px;text-align:left"


@dataclass(frozen=True)
class Standing:
    """One question. `points` is None where the teacher gives them, or where its test has not been run.

    `blanks` are the ids of a written question's cells, each with its text while nothing is typed in it.
    """

    title: str
    maximum: float
    state: State
    points: float | None = None
    blanks: Sequence[tuple[str, str]] = ()

    @property
    def is_written(self) -> bool:
        return self.state in ("written", "unwritten")


def saved_progress(path: Path) -> list[Standing]:
    """The questions that carry points, as the notebook was last saved. Empty if it cannot be read."""
    cells = history.saved_cells(path)
    standings = []
    for index, title, maximum in _questions(cells):
        saved = [float(text) for text in cells[index].shown if re.fullmatch(r"\d{1,6}\.\d+", text)]
        if cells[index].kind != "code":
            standings.append(_written(cells, index, title, maximum))
        elif saved:
            points = min(saved[-1], maximum)
            standings.append(Standing(title, maximum, "right" if points == maximum else "wrong", points))
        else:
            standings.append(Standing(title, maximum, "untested"))
    return standings


class Summary:
    """The last cell of an assignment: the points by question, what is still blank, and what to hand in.

    It runs no test: it gathers those that this kernel has run, as long as their code has not changed.
    """

    def __init__(self) -> None:
        path, cells = next(history.notebooks_with(history.running_cell()), (Path(), list[Cell]()))
        self._file = path.name
        self._standings = [
            _tested(cells[index], title, maximum)
            if cells[index].kind == "code"
            else _written(cells, index, title, maximum)
            for index, title, maximum in _questions(cells)
        ]
        reports = (jupyter.current_report(cell.source) for cell in cells if cell.kind == "code")
        self._sources = [source for report in reports if report is not None for source in report.sources]

    def __repr__(self) -> str:
        return "<Summary>"

    def _repr_html_(self) -> str:
        if not self._file:
            return banner("neutral", escape(say("summary.no-notebook")))
        coded = [each for each in self._standings if not each.is_written]
        written_points = sum(each.maximum for each in self._standings if each.is_written)
        total = say(
            "summary.total" if written_points else "summary.total-code",
            points=number(sum(each.points or 0 for each in coded)),
            maximum=number(sum(each.maximum for each in coded)),
            count=written_points,
        )
        header = "".join(
            f'<th style="{CELL}">{say(f"feedback.{key}")}</th>' for key in ("question", "state", "points")
        )
        rows = "".join(map(_row, self._standings))
        table = f'<table style="margin:6px 0;font-size:inherit"><tr>{header}</tr>{rows}</table>'
        hand_in = "site.hand-in" if os.environ.get("AUTOGRADER_SITE") else "summary.hand-in"
        as_saved = say("summary.as-saved") if written_points else ""
        page = (
            f'<div class="autograder-summary tex2jax_ignore" lang="{say("language")}">'
            f"{banner('hint', f'<strong>{escape(total)}</strong>')}{table}"
            f"<div data-saved-state>{escape(as_saved)}</div>"
            f"<div>{escape(say(hand_in, file=self._file))}</div></div>"
        )
        written = [each.blanks for each in self._standings if each.is_written]
        states = {"written": say("summary.written"), "unwritten": say("summary.unwritten")}
        return sources.following(page, self._sources, {"blanks": written, "warning": WARNING, **states})


def _questions(cells: Sequence[Cell]) -> list[tuple[int, str, float]]:
    """The place, the title and the points of each cell that carries some."""
    return [
        (index, title.replace("`", "") or cell.grade_id, cell.points)
        for index, (cell, title) in enumerate(zip(cells, headings(cells), strict=True))
        if cell.points
    ]


def _tested(test: Cell, title: str, maximum: float) -> Standing:
    report = jupyter.current_report(test.source)
    if report is None or report.error:
        return Standing(title, maximum, "untested")
    if report.share is None:
        return Standing(title, maximum, "teacher")
    state: State = "right" if report.all_passed else "wrong"
    return Standing(title, maximum, "blank" if report.is_blank else state, jupyter.earned(report, maximum))


def _written(cells: Sequence[Cell], index: int, title: str, maximum: float) -> Standing:
    """A written question may have short answers too, in the code cell just above."""
    own = [cell for cell in cells[max(0, index - 1) : index + 1] if cell.nbgrader.get("solution")]
    own = [cell for cell in own if cell is cells[index] or cell.kind == "code"]
    is_blank = any(
        cell.is_as_released or not cell.source.strip() or cell.has_failed or WARNING in cell.printed
        for cell in own
    )
    blanks = [(cell.id, cell.source if cell.is_as_released else "") for cell in own]
    return Standing(title, maximum, "unwritten" if is_blank else "written", blanks=blanks)


def _row(standing: Standing) -> str:
    points = "…" if standing.points is None else number(standing.points)
    live = " data-written" if standing.is_written else ""
    return (
        f'<tr><td style="{CELL}">{escape(standing.title)}</td>'
        f'<td style="{CELL}"{live}>{escape(say(f"summary.{standing.state}"))}</td>'
        f'<td style="{CELL};white-space:nowrap">{points} / {number(standing.maximum)}</td></tr>'
    )
