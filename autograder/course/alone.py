"""Grade a lone exercise, which is a cases file outside any course, as a course of one assignment."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.casebook import canonical_name
from autograder.course import Course
from autograder.course.assignment import Assignment, Role, Suite, Test
from autograder.messages import unaccented
from autograder.model import Casebook, Limits
from autograder.notebook import Cell, Notebook

# What a lone exercise is worth. It is VPL's default, so a case's `grade reduction` keeps its meaning.
POINTS = 10
VPL_STEM = "vpl_evaluate"


def exercise_name(cases: Path, chosen: str = "") -> str:
    """Name an exercise `chosen`, or else after its cases file, in characters that are safe in a file name.

    VPL calls every cases file `vpl_evaluate.cases`, so for that one the folder's name is used.
    """
    name = chosen or (cases.absolute().parent.name if cases.stem == VPL_STEM else cases.stem)
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", unaccented(name))[:60].strip("_-")
    return canonical_name(plain) or "exercise"


@dataclass(frozen=True, eq=False)
class LoneAssignment(Assignment):
    """An assignment of one program, tested on `casebook`.

    It has no notebook on disk, so `master` makes one up: an empty answer cell, and its test cell.
    """

    casebook: Casebook
    limits: Limits
    is_alone = True

    @cached_property
    def master(self) -> Notebook:
        answer = {"grade_id": self.stage, "solution": True, "grade": False, "locked": False}
        test = {"grade_id": f"test_{self.stage}", "solution": False, "grade": True, "locked": True}
        cells = [
            (f"%%writefile {self.stage}.py\n", answer),
            (f'TestSuite("{self.stage}.py").run()', {**test, "points": POINTS}),
        ]
        return Notebook(
            [
                Cell("code", source, f"cell-{rank}", {"nbgrader": {**roles, "schema_version": 3}})
                for rank, (source, roles) in enumerate(cells)
            ]
        )

    @cached_property
    def tests(self) -> list[Test]:
        answer, test = self.having(Role.PROGRAM, Role.TEST)
        suite = Suite(f"{self.stage}.py", self.casebook, self.limits, False, False)
        return [Test(test, answer, POINTS, suite, "", "")]

    @cached_property
    def helpers(self) -> dict[str, bytes]:
        return dict(self.casebook.helpers)


class LoneCourse(Course):
    """A course made of one LoneAssignment. Its `root` folder holds only the exercise's gradebook."""

    def __init__(self, root: Path, casebook: Casebook, limits: Limits) -> None:
        super().__init__(root)
        self.assignments = {casebook.name: LoneAssignment(root, casebook.name, casebook, limits)}
        self.private = (root, Path(casebook.origin))
