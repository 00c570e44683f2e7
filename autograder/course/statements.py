"""The points that a statement announces, against those that its cells carry."""

import math
import re
from collections.abc import Sequence

from autograder.course.assignment import Assignment, Role, Slot
from autograder.model import CannotGrade

NUMBER = r"(\d+(?:[.,]\d+)?)"
UNIT = r"(?:points?|pts?\.?|pontos?|marks?)"
WORTH = r"(?:vaut|valent|rapporte|sur|worth|out\s+of|vale|valem|valendo)"
TITLE = re.compile(r"^(#{1,6})[ \t]+(.*)$", re.MULTILINE)
# A course also has geometric points and percentage points, so a number alone before the word proves nothing.
BRACKETED = rf"[(\[](?:{WORTH}\s+|/\s*)?{NUMBER}\s*{UNIT}[)\]]"
IN_A_TITLE = re.compile(rf"{BRACKETED}|(?:[-–—·:,|/]|\b{WORTH})\s*{NUMBER}\s*{UNIT}\W*$", re.IGNORECASE)
TASK = r"(?:question|quest.o|exerc.c[ei]o?|exercise|devoir|assignment|tarefa)"
IN_A_SENTENCE = re.compile(
    "|".join([
        rf"^\W*(?:{TASK}\s*\w*\W*)?{BRACKETED}",
        rf"[.?!*]\s*\**{BRACKETED}\W*$",
        rf"\b{TASK}\s+(?:\w+\s+)?(?:vaut|rapporte|est\s+sur|is\s+worth|vale)\s+{NUMBER}\s*{UNIT}(?!\w)",
        rf"\b{TASK}\s+(?:\w+\s+)?(?:est\s+not.e?\s+sur|is\s+(?:marked|graded)\s+out\s+of)\s+{NUMBER}",
        rf"^\W*(?:bar.me|total|valor|pontua..o|worth)\W+{NUMBER}\s*{UNIT}\W*$",
    ]),
    re.IGNORECASE | re.MULTILINE,
)  # fmt: skip
CODE = re.compile(r"```.*?```|BEGIN MARK SCHEME.*?END MARK SCHEME", re.DOTALL)


def check_stated_points(assignment: Assignment) -> None:
    """Raise CannotGrade, with every place where they differ."""
    slots = assignment.slots
    texts = [CODE.sub("", slot.master.source) if slot.role is Role.TEXT else "" for slot in slots]
    titles = [(slot, len(x[1]), x[2]) for slot in slots for x in TITLE.finditer(texts[slot.index])]
    sentences = [list(IN_A_SENTENCE.finditer(TITLE.sub("", text))) for text in texts]
    faults: list[tuple[Slot, str, float]] = []
    sections: dict[Slot, list[float]] = {}
    for rank, (slot, level, title) in enumerate(titles):
        end = next((each.index for each, other, _ in titles[rank + 1 :] if other <= level), len(slots))
        below = _points(slots[slot.index : end])
        sections.setdefault(slot, []).append(sum(below))
        if below and (said := IN_A_TITLE.search(title)) and not _is_among(_value(said), [sum(below)]):
            faults.append((slot, title, sum(below)))
    for slot, stated in zip(slots, sentences, strict=True):
        later = (each.index for each in slots[slot.index + 1 :] if each in sections or sentences[each.index])
        below = _points(slots[slot.index : next(later, len(slots))])
        # It may speak of the next cell, of all those down to the next statement, or of its whole section.
        meant = [*below[:1], *sections.get(slot, ()), *([sum(below)] if below else [])]
        if not any(each.master.points for each in slots[: slot.index]):
            meant += [] if below and slot.index else [assignment.maximum]
        if meant and not _is_among(sum(map(_value, stated)), meant):
            wrong = (each for each in stated if not _is_among(_value(each), meant + below))
            faults += [(slot, each[0], meant[-1]) for each in wrong]
    if faults:
        lines = [
            f'{assignment.place(slot)}: the text says "{text.strip(" .*")}", but its cells give {total:g}.'
            for slot, text, total in faults
        ]
        raise CannotGrade("\n".join([*lines, "Change the statement, or the points of those cells."]))


def _points(slots: Sequence[Slot]) -> list[float]:
    return [
        slot.master.points
        for slot in slots
        if {"grade", "task"} & {k for k, v in slot.master.nbgrader.items() if v}
    ]


def _value(stated: re.Match[str]) -> float:
    return float(next(filter(None, stated.groups())).replace(",", "."))


def _is_among(value: float, totals: Sequence[float]) -> bool:
    return any(math.isclose(value, total, abs_tol=0.006) for total in totals)
