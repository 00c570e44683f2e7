"""An assignment of several notebooks. Each is graded by itself, and their questions make one list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.course.assignment import Assignment
from autograder.course.slots import Slot
from autograder.course.suites import Test
from autograder.notebook import Notebook


@dataclass(frozen=True, eq=False)
class SeveralNotebooks(Assignment):
    """The cells of `notebooks`, end to end. Copies are read and run one notebook at a time: see `parts`."""

    notebooks: Sequence[Assignment]

    @property
    def parts(self) -> Sequence[Assignment]:
        return self.notebooks

    def name_of(self, part: Assignment, grade_id: str) -> str:
        """A cell keeps its `grade_id`, unless an earlier notebook has it too, as nbgrader allows."""
        earlier = self.parts[: self.parts.index(part)]
        is_taken = any(cell.grade_id == grade_id for each in earlier for cell in each.master.cells)
        return f"{part.notebook}.{grade_id}" if grade_id and is_taken else grade_id

    @cached_property
    def written(self) -> Notebook:
        # No file holds the whole, and only each part is expanded.
        return Notebook([])

    @cached_property
    def master(self) -> Notebook:
        cells = [
            cell.named(self.name_of(part, cell.grade_id)) for part in self.parts for cell in part.master.cells
        ]
        return replace(self.parts[0].master, cells=cells)

    @cached_property
    def slots(self) -> list[Slot]:
        slots: list[Slot] = []
        for part in self.parts:
            for slot in part.slots:
                # Two notebooks may both have an "Exercise 1".
                has_a_heading = slot.heading not in (self.stage, part.notebook)
                heading = f"{part.notebook} / {slot.heading}" if has_a_heading else part.notebook
                index = len(slots)
                slots.append(replace(slot, index=index, master=self.master.cells[index], heading=heading))
        return slots

    @property
    def title(self) -> str:
        return self.stage

    @cached_property
    def tests(self) -> list[Test]:
        """The tests of all the parts. Their slots are those of their own notebook."""
        return [test for part in self.parts for test in part.tests]
