"""Check that the points announced in an assignment's text are those that its cells really carry."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.course.assignment import Assignment
from autograder.course.slots import Role, Slot
from autograder.model import CannotGrade

NUMBER = r"(\d+(?:[.,]\d+)?)"
UNIT = r"(?:points?|pts?\.?|pontos?|marks?)"
WORTH = r"(?:vaut|valent|rapporte|sur|worth|out\s+of|vale|valem|valendo)"
TITLE = re.compile(r"^(#{1,6})[ \t]+(.*)$", re.MULTILINE)
# "3 points" alone may be about geometry or percentages. So the patterns below also require brackets, a place
# at the end of a title, or words such as "question is worth".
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


@dataclass(frozen=True)
class _Mismatch:
    """The `text` of this cell announces other points than the `total` that the cells below it carry."""

    slot: Slot
    text: str
    total: float


def check_stated_points(assignment: Assignment) -> None:
    """Check the points that titles and sentences announce. Raise CannotGrade with all that are wrong."""
    texts = [CODE.sub("", slot.master.source) if slot.role is Role.TEXT else "" for slot in assignment.slots]
    section_totals, mismatches = _check_titles(assignment.slots, texts)
    mismatches += _check_sentences(assignment, texts, section_totals)
    lines = []
    for mismatch in mismatches:
        place, text = assignment.place(mismatch.slot), mismatch.text.strip(" .*")
        lines.append(f'{place}: the text says "{text}", but its cells give {mismatch.total:g}.')
    if lines:
        raise CannotGrade("\n".join([*lines, "Change the statement, or the points of those cells."]))


def _check_titles(
    slots: Sequence[Slot], texts: Sequence[str]
) -> tuple[dict[Slot, list[float]], list[_Mismatch]]:
    """Compare each title with the points of its section, which ends at the next title of its level or above.

    Returns the totals of the sections that start in each cell, and the titles that are wrong.
    """
    titles = []
    for slot, text in zip(slots, texts, strict=True):
        titles += [(slot, len(hashes), title) for hashes, title in TITLE.findall(text)]
    section_totals: dict[Slot, list[float]] = {}
    mismatches = []
    for rank, (slot, level, title) in enumerate(titles):
        ends = (other.index for other, other_level, _ in titles[rank + 1 :] if other_level <= level)
        points = _points(slots[slot.index : next(ends, len(slots))])
        section_totals.setdefault(slot, []).append(sum(points))
        stated = IN_A_TITLE.search(title)
        if points and stated and not _is_among(_value(stated), [sum(points)]):
            mismatches.append(_Mismatch(slot, title, sum(points)))
    return section_totals, mismatches


def _check_sentences(
    assignment: Assignment, texts: Sequence[str], section_totals: Mapping[Slot, Sequence[float]]
) -> list[_Mismatch]:
    """Find the sentences, such as "This question is worth 2 points", that fit nothing they could mean."""
    slots = assignment.slots
    sentences = [list(IN_A_SENTENCE.finditer(TITLE.sub("", text))) for text in texts]
    mismatches = []
    for slot, stated in zip(slots, sentences, strict=True):
        later = slots[slot.index + 1 :]
        ends = (other.index for other in later if other in section_totals or sentences[other.index])
        points = _points(slots[slot.index : next(ends, len(slots))])
        # A sentence may mean the next graded cell, its whole section, or all cells up to the next statement.
        possible = [*points[:1], *section_totals.get(slot, ())]
        if points:
            possible.append(sum(points))
        # In the assignment's introduction, a sentence may also give the grand total.
        is_above_all_points = not any(other.master.points for other in slots[: slot.index])
        if is_above_all_points and (slot.index == 0 or not points):
            possible.append(assignment.maximum)
        if not possible or _is_among(sum(map(_value, stated)), possible):
            continue
        for sentence in stated:
            if not _is_among(_value(sentence), possible + points):
                mismatches.append(_Mismatch(slot, sentence[0], possible[-1]))
    return mismatches


def _points(slots: Sequence[Slot]) -> list[float]:
    return [slot.master.points for slot in slots if slot.master.is_graded]


def _value(stated: re.Match[str]) -> float:
    """The number of points that a title or a sentence announces."""
    return float(next(filter(None, stated.groups())).replace(",", "."))


def _is_among(value: float, totals: Sequence[float]) -> bool:
    return any(math.isclose(value, total, abs_tol=0.006) for total in totals)
