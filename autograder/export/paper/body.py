"""Lay out the cells of one assignment for paper: as a subject to fill in, or with its answers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from markupsafe import Markup

from autograder.authoring.release import released_cells
from autograder.course.assignment import Assignment
from autograder.course.preparation import HIDDEN_TESTS, MARK_SCHEME, cleared
from autograder.course.scales import closed_cell, items_of
from autograder.course.slots import BLANK_LINE, SECRET_REGION, Role, Slot, solution_of
from autograder.export.paper import figures, room
from autograder.export.paper.keys import printed_keys
from autograder.export.paper.listings import listing
from autograder.export.paper.prose import prose
from autograder.export.paper.rendering import block
from autograder.messages import say
from autograder.name_line import NAME_CELL_ID
from autograder.notebook import Cell

# The lines around the solution of a text cell, which may be written with `===` or with `###`.
SOLUTION_MARKERS = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


def body_of(assignment: Assignment, *, with_answers: bool, is_large: bool) -> Markup:
    """The HTML of all an assignment's cells, in the wording for paper."""
    layouts = (_Layout(replace(part, is_on_paper=True), with_answers, is_large) for part in assignment.parts)
    return Markup("\n").join(each for layout in layouts for each in layout.blocks() if each)


class _Layout:
    """The cells of one notebook. A subject shows text from the release alone, which holds no solution."""

    def __init__(self, assignment: Assignment, with_answers: bool, is_large: bool) -> None:
        self.assignment, self.with_answers, self.is_large = assignment, with_answers, is_large
        cells = released_cells(assignment, with_scales=not with_answers)
        # On paper, the header asks for the name.
        is_added = all(cell.id != NAME_CELL_ID for cell in assignment.master.cells)
        self.released = [cell for cell in cells if not (is_added and cell.id == NAME_CELL_ID)]
        self.cell_results = figures.results_of_cells(assignment, self.released)
        self.block_results = figures.results_of_blocks(assignment)

    def blocks(self) -> Iterator[Markup]:
        for slot, cell in zip(self.assignment.slots, self.released, strict=True):
            if slot.role is Role.TEXT and cell.id != NAME_CELL_ID:
                yield self._prose(slot, cell.source)
                # A task is marked by the teacher, and has no answer cell.
                if cell.is_graded and not self.with_answers:
                    yield room.lines_for_prose("", self.is_large)
            elif slot.role is Role.GIVEN:
                yield self._given(slot, cell)
            elif slot.role in (Role.CODE, Role.PROGRAM):
                yield self._code(slot, cell)
            elif slot.role is Role.CLOSED:
                yield self._closed(slot)
            elif slot.role is Role.WRITTEN:
                yield self._written(slot, cell)
            yield self.cell_results.get(slot, Markup())

    def _prose(self, slot: Slot, text: str) -> Markup:
        cell, results = replace(slot.master, source=text), self.block_results.get(slot)
        return prose(cell, self.assignment.folder, is_large=self.is_large, results=results)

    def _given(self, slot: Slot, cell: Cell) -> Markup:
        if cell.written_file:
            return listing(cell.body, _language_of(cell), say("paper.given-file", name=cell.written_file))
        code = figures.given_code(self.assignment, cell.source)
        return listing(code, "python", say("paper.given")) if code.strip() else Markup()

    def _code(self, slot: Slot, cell: Cell) -> Markup:
        if self.with_answers:
            solved = replace(slot.master, source=self._without_secrets(slot))
            return block("answer", listing(solution_of(solved), _language_of(cell)))
        return room.stub_with_room(slot, cell.body, _language_of(cell), self.is_large)

    def _closed(self, slot: Slot) -> Markup:
        """The blanks of a closed cell, under any data that it gives. What follows them checks their form."""
        assignment, source = self.assignment, slot.master.source
        questions = (each.id for each in assignment.questions if closed_cell(assignment, each.id) == slot)
        names = [item.id for each in questions for item in items_of(assignment, each) if item.is_closed]
        stub = "\n".join(BLANK_LINE.sub("", line) for line in source.split("\n") if BLANK_LINE.match(line))
        region = SECRET_REGION.search(source)
        data = figures.given_code(assignment, source[: region.start()]) if region else ""
        rows = room.blanks(stub, names, printed_keys(assignment, slot) if self.with_answers else {})
        return listing(data, "python") + rows if data.strip() else rows

    def _written(self, slot: Slot, cell: Cell) -> Markup:
        solved = self._without_secrets(slot)
        model = SOLUTION_MARKERS.sub("", solved).strip()
        if self.with_answers:
            return block("answer", self._prose(slot, model))
        lines = room.lines_for_prose(model, self.is_large)
        if not SOLUTION_MARKERS.search(solved):
            return lines
        # The cell holds a part of the statement around its solution. The other released lines are the stub.
        own = set(solved.split("\n"))
        return self._prose(slot, "\n".join(line for line in cell.source.split("\n") if line in own)) + lines

    def _without_secrets(self, slot: Slot) -> str:
        """A solved cell's text, without its mark scheme and its hidden tests."""
        return cleared(slot.master, self.assignment.settings, MARK_SCHEME, HIDDEN_TESTS)


def _language_of(cell: Cell) -> str:
    """The name by which Pygments knows the language of a code cell."""
    return Path(cell.written_file).suffix.removeprefix(".") or "python"
