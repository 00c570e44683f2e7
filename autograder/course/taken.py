"""Fit one question into the assignment that takes it: its points, its ids, and what it needs from others."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.casebook import digest
from autograder.course.sections import Section
from autograder.course.slots import SECRET_REGION, SOLUTION_MARKER, Role, role_of, solution_of
from autograder.messages import number, plain_number, say
from autograder.model import Refusal
from autograder.notebook import Cell, as_python
from autograder.run.inspection import global_names, names_read
from autograder.score.points import rounded_to_sum

CITED_QUESTION = re.compile(
    r"\b(?P<word>question|exercice|exercise|quest.o|exerc.cio) (?P<number>\d+)\b", re.I
)
# The points of an item of a scale, as in "- 0,5 `id`: text".
ITEM_POINTS = re.compile(r"^([-*] +)(\d+(?:[.,]\d+)?)(?= +`\w+`\s*:)", re.MULTILINE)
SUITE_CALL = re.compile(
    r"^(?P<call>(?:assert )?TestSuite\(.*?)(?:, points=[\d.]+)?(?P<end>\)\.run\(\))", re.M
)


@dataclass(frozen=True, eq=False)
class Taken:
    """The question `section` of the stage `origin`, as the assignment `stage` takes it for these `points`.

    `introduction` and `siblings` are the first cells and all the questions of its own master.
    """

    stage: str
    origin: str
    section: Section
    points: float
    introduction: Sequence[Cell]
    siblings: Sequence[Section]

    @cached_property
    def repriced(self) -> list[Cell]:
        """Its cells with their new points. Several graded cells keep their shares."""
        graded = self.section.graded
        if self.points == self.section.points:
            return list(self.section.cells)
        shares = zip(graded, _shared_out(self.points, [cell.points for cell in graded]), strict=True)
        points = {cell.grade_id: share for cell, share in shares}
        return [
            _worth(cell, points[cell.grade_id]) if cell.is_graded else cell for cell in self.section.cells
        ]

    def cells(self, defined: Collection[str], numbers: Mapping[str, int]) -> list[Cell]:
        """Its cells, to follow those that have `defined` some names. `numbers` are the questions', by id.

        What follows its last graded cell, such as a simulator, is left out if it could not run.
        """
        last = self.repriced.index(next(cell for cell in reversed(self.repriced) if cell.is_graded))
        cells, extras = self.repriced[: last + 1], self.repriced[last + 1 :]
        missing = self._names_from_elsewhere.keys() - defined
        for cell in cells:
            if lacking := _names_used(_what_students_run(cell)) & missing:
                raise Refusal(say("compose.needs", question=self.section.label, name=min(lacking)))
        # A summary of the points belongs at the end of an assignment.
        if any(_names_used(_what_students_run(cell)) & (missing | {"Summary"}) for cell in extras):
            extras = []
        cells = [self._with_functions_for_keys(cell, missing) for cell in cells]
        return [self._with_new_id(self._with_citations(cell, numbers)) for cell in [*cells, *extras]]

    @property
    def relies_on(self) -> list[Section]:
        """The other questions of its master that it cites, or whose functions it uses."""
        texts = "\n".join(cell.source for cell in self.section.cells[:1])
        cited = {int(found["number"]) for found in CITED_QUESTION.finditer(texts)}
        code = (cell.source for cell in self.section.cells if role_of(cell) in (Role.CODE, Role.CLOSED))
        used = {name for source in code for name in _names_used(source)} & self._names_from_elsewhere.keys()
        cells = [self._names_from_elsewhere[name] for name in used]
        return [
            each
            for each in self.siblings
            if each is not self.section
            and (each.number in cited or any(cell in each.cells for cell in cells))
        ]

    @cached_property
    def _names_from_elsewhere(self) -> dict[str, Cell]:
        """The names that its master defines above it, each with its cell."""
        above = [*self.introduction]
        for section in self.siblings[: self.siblings.index(self.section)]:
            above += section.cells
        own = {name for cell in self.section.cells for name in names_defined(cell)}
        return {name: cell for cell in above for name in names_defined(cell) - own}

    def _with_functions_for_keys(self, cell: Cell, missing: set[str]) -> Cell:
        """Give a closed cell, inside its solution region, the missing functions that compute its keys."""
        if role_of(cell) is not Role.CLOSED:
            return cell
        needed: list[Cell] = []
        names = sorted(_names_used(cell.source) & missing)
        for name in names:
            if (defining := self._names_from_elsewhere[name]) not in needed:
                needed.insert(0, defining)
                names += sorted(_names_used(defining.source) & missing)
        lines = cell.source.split("\n")
        start = next((at for at, line in enumerate(lines, 1) if SOLUTION_MARKER.match(line)), 0)
        return replace(cell, source="\n".join([*lines[:start], *map(solution_of, needed), *lines[start:]]))

    def _with_citations(self, cell: Cell, numbers: Mapping[str, int]) -> Cell:
        """Give each question that a text cites its new number or, if it was not taken, its title."""

        def cite(found: re.Match[str]) -> str:
            cited = next((each for each in self.siblings if each.number == int(found["number"])), None)
            if cited is None:
                return found[0]
            if cited.ids[0] in numbers:
                return f"{found['word']} {numbers[cited.ids[0]]}"
            return f"{found['word']} {say('quoted', text=cited.label)}"

        return cell if cell.kind == "code" else replace(cell, source=CITED_QUESTION.sub(cite, cell.source))

    def _with_new_id(self, cell: Cell) -> Cell:
        """Rename a cell on which no mark depends, since masters share ids such as `statement`.

        The new ids also tell a copy of this assignment from a copy of the question's own.
        """
        suffix = digest(f"{self.stage}/{self.origin}")[:4]
        cell = replace(cell, id=cell.id and f"{cell.id[:58]}-{suffix}")
        keeps_its_name = cell.is_graded or cell.nbgrader.get("solution") or not cell.grade_id
        return cell if keeps_its_name else cell.named(f"{cell.grade_id}-{suffix}")


def names_defined(cell: Cell) -> set[str]:
    """The names that a cell of a master gives to those below it."""
    return global_names(as_python(cell.source)) if role_of(cell) in (Role.GIVEN, Role.CODE) else set()


def _names_used(source: str) -> set[str]:
    return names_read(as_python(source))


def _what_students_run(cell: Cell) -> str:
    """The code of a cell that must work in a student's notebook. That leaves out a closed cell's keys."""
    if cell.kind != "code":
        return ""
    return SECRET_REGION.sub("", cell.source) if role_of(cell) is Role.CLOSED else cell.source


def _worth(cell: Cell, points: float) -> Cell:
    """A graded cell with other points. Its scale's items, or the report of its test, follow."""
    if cell.kind == "code":
        source = SUITE_CALL.sub(rf"\g<call>, points={plain_number(points)}\g<end>", cell.source)
    else:
        before, marker, scale = cell.source.partition("BEGIN MARK SCHEME")
        items = [float(text.replace(",", ".")) for _, text in ITEM_POINTS.findall(scale)]
        shares = iter(_shared_out(points, items))
        source = before + marker + ITEM_POINTS.sub(lambda item: item[1] + number(next(shares)), scale)
    marks = {**cell.nbgrader, "points": int(points) if points.is_integer() else points}
    return replace(cell, source=source, metadata={**cell.metadata, "nbgrader": marks})


def _shared_out(total: float, weights: Sequence[float]) -> list[float]:
    """Share points out in hundredths, by these weights or else equally. The shares add up to the total."""
    weights = weights if any(weights) else [1.0] * len(weights)
    return rounded_to_sum([total * weight / sum(weights) for weight in weights], total)
