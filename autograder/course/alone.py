"""An exercise with no course around it: a cases file that stands for a course of one assignment."""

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

# VPL's default, in which a `grade reduction` is counted.
POINTS = 10
VPL_STEM = "vpl_evaluate"


def exercise_name(cases: Path, chosen: str = "") -> str:
    """A name that any file may bear. VPL names all cases files alike, so there the folder's serves."""
    name = chosen or (cases.absolute().parent.name if cases.stem == VPL_STEM else cases.stem)
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", unaccented(name))[:60].strip("_-")
    return canonical_name(plain) or "exercise"


@dataclass(frozen=True, eq=False)
class LoneAssignment(Assignment):
    """One program, tested on `casebook`. Its master is made up, and holds no solution."""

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
    """`root` holds the exercise's gradebook, and nothing else."""

    def __init__(self, root: Path, casebook: Casebook, limits: Limits) -> None:
        super().__init__(root)
        self.assignments = {casebook.name: LoneAssignment(root, casebook.name, casebook, limits)}
        self.private = (root, Path(casebook.origin))
