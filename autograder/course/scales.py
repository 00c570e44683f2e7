"""The scale of a written question: a list of items under the model answer, in the master's own cell.

=== BEGIN MARK SCHEME ===
- 0,5 `total` : the number of distances
- 1,5 `reason` : why k changes nothing
=== END MARK SCHEME ===
"""

import math
import re
from dataclasses import dataclass

from autograder.course.assignment import Assignment, Slot
from autograder.model import CannotGrade

# nbgrader's own markers, which it also removes from a task.
SCALE = re.compile(r"^[^\n]*BEGIN MARK SCHEME[^\n]*\n(.*?)^[^\n]*END MARK SCHEME[^\n]*", re.M | re.S)
ITEM = re.compile(r"[-*] +(?P<points>\d+(?:[.,]\d+)?) +`(?P<id>\w+)`\s*:\s*(?P<text>.+)")


@dataclass(frozen=True)
class Item:
    """A closed item is answered in a code cell, by the variable `id`, and the grader ticks it."""

    id: str
    text: str
    points: float
    is_closed: bool


def items_of(assignment: Assignment, question_id: str) -> list[Item]:
    """Empty if the master lists none."""
    slot = _slot(assignment, question_id)
    scale = SCALE.search(slot.master.source)
    items = []
    # An item may go on over indented lines.
    for line in filter(str.strip, re.split(r"\n(?![ \t]+\S)", scale[1] if scale else "")):
        found = ITEM.fullmatch(" ".join(line.split()))
        if not found:
            raise CannotGrade(f"{assignment.place(slot)}: write “{line}” as “- 0.5 `id`: text”.")
        items.append(Item(found["id"], found["text"], float(found["points"].replace(",", ".")), False))
    total, maximum = sum(item.points for item in items), assignment.question(question_id).maximum
    if items and not math.isclose(total, maximum):
        raise CannotGrade(f"{assignment.place(slot)}: the items add up to {total:g}, not {maximum:g}.")
    return items


def model_answer(assignment: Assignment, question_id: str) -> str:
    """Markdown, without the scale."""
    return SCALE.sub("", _slot(assignment, question_id).master.source).strip()


def _slot(assignment: Assignment, question_id: str) -> Slot:
    return next(slot for slot in assignment.slots if slot.name == question_id)
