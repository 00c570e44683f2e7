"""What the teacher needs in order to mark a question by hand: outputs, figures, the work on a task."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from autograder.course.assignment import Assignment
from autograder.course.slots import Role, Slot
from autograder.notebook import as_text
from autograder.recovery.alignment import Placed, filled_lines, line_owners
from autograder.recovery.answers import Answers
from autograder.run.plan import PRINTED, Files

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
MOST_FIGURES = 12
MOST_CHARACTERS = 8000


@dataclass(frozen=True)
class Shown:
    """What the cells of each question printed, and their figures as `data:` addresses, by question."""

    outputs: Mapping[str, str]
    figures: Mapping[str, list[str]]


def cells_to_show(answers: Answers) -> dict[str, list[Placed]]:
    """For each question that the teacher marks, the cells of the copy whose outputs may bear on it."""
    assignment, placed = answers.assignment, answers.work.placed
    cells: dict[str, list[Placed]] = {}
    taken: list[Placed] = []
    for place, item in enumerate(placed):
        if item.slot and _has_outputs_to_show(item.slot, assignment):
            around = _cells_around(place, item.slot, placed, taken)
            cells[item.slot.name] = [*cells.get(item.slot.name, ()), *around]
            taken = around
    return cells


def typed_for_the_teacher(answers: Answers) -> dict[str, str]:
    """What the student typed for each task, and for each question of code that the teacher marks.

    A task has no answer cell, and students often put a plot in a new cell below the one that is meant for it.
    """
    roles = {slot.name: slot.role for slot in answers.assignment.slots}
    released, texts = line_owners(answers.assignment).keys(), {}
    for question, cells in cells_to_show(answers).items():
        is_a_task = roles[question] in (Role.TEXT, Role.GIVEN, Role.ILLUSTRATION)
        # A given cell that has no id may be matched with none of the master's, and is still not the
        # student's.
        added = [
            item for item in cells if item.slot is None and set(filled_lines(item.cell.source)) - released
        ]
        own = [
            item
            for item in cells
            if item in added or (item.slot and (is_a_task or item.slot.name == question))
        ]
        text = "\n\n".join(item.cell.source.strip("\n") for item in own if not item.is_untouched)
        if text.strip() and (is_a_task or roles[question] is Role.CODE):
            texts[question] = text
    return texts


def shown_by(cells: Iterable[tuple[Sequence[str], Files]]) -> Shown:
    """Gather by question the files that shown cells sent back. Each cell comes with its questions."""
    outputs: dict[str, str] = {}
    figures: dict[str, list[str]] = {}
    for questions, files in cells:
        printed = as_text(files.get(PRINTED, b"")).strip("\n")
        # The student's process sent these bytes.
        pictures = [
            base64.b64encode(data).decode() for data in files.values() if data.startswith(PNG_SIGNATURE)
        ]
        for question in questions:
            if printed:
                outputs[question] = f"{outputs.get(question, '')}{printed}\n"[:MOST_CHARACTERS]
            if pictures:
                addresses = (f"data:image/png;base64,{picture}" for picture in pictures)
                figures[question] = [*figures.get(question, ()), *addresses][:MOST_FIGURES]
    return Shown(outputs, figures)


def _has_outputs_to_show(slot: Slot, assignment: Assignment) -> bool:
    """Whether the teacher marks this cell, and needs the outputs around it to do so.

    Prose needs them in a plain assignment, where it may comment on a plot. In one that uses `TestSuite`, the
    code above it is a question of its own.
    """
    is_manual = slot.master.is_graded and slot.role is not Role.TEST
    return is_manual and (slot.role is not Role.WRITTEN or assignment.is_plain)


def _cells_around(place: int, slot: Slot, placed: Sequence[Placed], taken: Sequence[Placed]) -> list[Placed]:
    """A task's cells go down to the next question. An answer's begin with the student's own above it.

    Those that are `taken` go with the question before.
    """
    below = list(takewhile(_is_ungraded, placed[place + 1 :]))
    if not slot.is_answer:
        return [placed[place], *below]
    above = [item for item in takewhile(_is_ungraded, reversed(placed[:place])) if item not in taken][::-1]
    # The code that follows an answer at once often draws its result.
    following = takewhile(
        lambda item: item.cell.kind == "code" and not (item.slot and item.slot.is_answer), below
    )
    return [*dropwhile(lambda item: item.is_untouched, above), placed[place], *following]


def _is_ungraded(item: Placed) -> bool:
    return item.slot is None or not item.slot.master.is_graded
