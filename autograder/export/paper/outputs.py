"""Run a teacher's cells in a child process, and turn what they show into HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from autograder.course import Course
from autograder.export.computed import StatementResult, run_lesson
from autograder.export.paper.listings import printed_text
from autograder.export.paper.rendering import block
from autograder.model import CannotGrade
from autograder.notebook import as_python, statements_in


@dataclass(frozen=True)
class Output:
    """What a cell shows: its `items`, each `{"text": ...}` or `{"html": ...}`, then its `error`, if any."""

    items: Sequence[Mapping[str, str]]
    error: str

    @property
    def text(self) -> str:
        """All that the cell printed."""
        return "".join(item.get("text", "") for item in self.items)

    @property
    def html(self) -> Markup:
        parts = []
        for is_text, items in groupby(self.items, key=lambda item: "text" in item):
            if not is_text:
                parts += [Markup(item["html"]) for item in items]
            elif (text := "".join(item["text"] for item in items)).strip():
                parts.append(printed_text(text))
        if self.error:
            parts.append(printed_text(self.error))
        return block("output", parts) if parts else Markup()


def outputs_of(course: Course, place: str, cells: Sequence[str], files: Mapping[str, bytes]) -> list[Output]:
    """Run these cells in order, beside these `files`. `place` names their notebook in an error."""
    if not cells:
        return []
    code = [[as_python(statement) for statement in statements_in(cell)] for cell in cells]
    try:
        return [_output(results) for results in run_lesson(course, {"cells": code}, files)]
    except CannotGrade as error:
        raise CannotGrade(f"{place}: {error}") from None


def _output(results: Sequence[StatementResult]) -> Output:
    """Join the results of a cell's statements. As in Jupyter, the first error is the last thing shown."""
    items = []
    for result in results:
        items += result["outputs"]
        if result["error"]:
            return Output(items, result["error"])
    return Output(items, "")
