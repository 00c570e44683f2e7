"""Cut a master into its introduction and its questions, which other assignments may take."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.course.slots import Role, role_of
from autograder.notebook import Cell

FENCED_CODE = re.compile(r"```.*?```", re.DOTALL)
TITLE = re.compile(r"^##[ \t]+(?P<title>.*\S)", re.MULTILINE)
# How a question's title starts, as in "Question 3 · ", and how it ends, as in " (2 points)".
NUMBERING = re.compile(r"^(?P<word>[^\W\d]+) (?P<number>\d+)(?: ?[·:.—–-] ?|$)")
STATED_POINTS = re.compile(r"\s*\(\d+([.,]\d+)?\s(points?|pontos?)\)")
# "Comptez 55 minutes", "**Durée :** 2 heures", "allow 1 h 30".
STATED_TIME = re.compile(
    r"\b(?:comptez|dur.e|allow|duration|time|conte|dura..o)\W+"
    r"(?:(?P<hours>\d+)\s?h(?:eures?|ours?|oras?)?\b\s?(?P<past>\d\d)?|(?P<minutes>\d+)\s?min)",
    re.IGNORECASE,
)
# The time that a point takes, in a master that states none.
MINUTES_FOR_A_POINT = 3


@dataclass(frozen=True)
class Section:
    """A question of a master: the cells from its `##` title down to the next one.

    `minutes` is the time that it states, or else its share of the master's.
    """

    title: str
    cells: Sequence[Cell]
    minutes: float = 0

    @property
    def graded(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_graded]

    @property
    def ids(self) -> list[str]:
        """The ids by which it can be taken: those of its graded cells, without `test_` and with it."""
        names = [cell.grade_id for cell in self.graded]
        return [*(name.removeprefix("test_") for name in names), *names]

    @property
    def points(self) -> float:
        return sum(cell.points for cell in self.cells)

    @property
    def number(self) -> int | None:
        found = NUMBERING.match(self.title)
        return int(found["number"]) if found else None

    @property
    def name(self) -> str:
        """Its title without its number and its points. It is empty for a mere "Question 3"."""
        return NUMBERING.sub("", STATED_POINTS.sub("", self.title))

    @property
    def label(self) -> str:
        """What messages call it."""
        return self.name or self.ids[0]


def split(cells: Sequence[Cell]) -> tuple[list[Cell], list[Section]]:
    """The cells above a master's first question, and its questions. A section with no points is neither."""
    titled: list[tuple[str, list[Cell]]] = [("", [])]
    for cell in cells:
        if title := title_in(cell):
            titled.append((title, []))
        titled[-1][1].append(cell)
    sections = [Section(title, own) for title, own in titled if title and any(cell.is_graded for cell in own)]
    first = next((section.cells[0] for section in sections), None)
    introduction = list(cells[: cells.index(first)] if first else cells)

    total = sum(cell.points for cell in cells)
    for_a_point = (_stated_minutes(introduction) / total if total else 0) or MINUTES_FOR_A_POINT
    return introduction, [
        replace(each, minutes=_stated_minutes(each.cells) or each.points * for_a_point) for each in sections
    ]


def title_in(cell: Cell) -> str:
    """The last `##` title of a statement's cell, or ""."""
    titles = TITLE.findall(FENCED_CODE.sub("", cell.source)) if role_of(cell) is Role.TEXT else []
    return str(titles[-1]) if titles else ""


def _stated_minutes(cells: Sequence[Cell]) -> int:
    found = STATED_TIME.search("\n".join(cell.source for cell in cells if role_of(cell) is Role.TEXT))
    if not found:
        return 0
    return 60 * int(found["hours"] or 0) + int(found["past"] or found["minutes"] or 0)
