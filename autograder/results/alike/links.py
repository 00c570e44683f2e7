"""What each search for alike answers is given, and what it finds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.course.scales import SCALE
from autograder.course.slots import Role, Slot
from autograder.name_line import without_name
from autograder.notebook import Cell

# Stands for the teacher among the authors of answers. No student has an empty id.
MASTER = ""
# Only this much of an answer is compared, since the time grows with the square of its length.
MOST_CHARACTERS = 20_000
# A written answer starts with its closed answers, indented. Few are possible, so honest ones are often equal.
CLOSED_LINES = re.compile(r"\A(?: {4}.*(?:\n|\Z))+")


@dataclass(frozen=True)
class CellAnswers:
    """The answers in one cell: their `texts` by student, and the students whose answer fails its test."""

    slot: Slot
    texts: Mapping[str, str]
    failing: set[str]

    @property
    def is_prose(self) -> bool:
        return self.slot.role is Role.WRITTEN


@dataclass(frozen=True)
class Link:
    """Two or more authors whose answers in one cell are alike."""

    cell: str
    authors: Sequence[str]
    shares_a_fault: bool = False


def text_to_compare(slot: Slot, text: str) -> str:
    """An answer without its closed answers or its author's name, or "" for a stub that was not filled in."""
    text = text[:MOST_CHARACTERS]
    if slot.role is Role.WRITTEN:
        return CLOSED_LINES.sub("", text).strip()
    return "" if slot.is_stub(text) else without_name(Cell("code", text)).source


def master_text(slot: Slot) -> str:
    """The teacher's own answer in a cell, without its markers and without the scale of a written one."""
    return SCALE.sub("", slot.solution).strip()
