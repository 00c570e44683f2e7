"""Grade a lone exercise, which is cases files outside any course, as a course of one assignment."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.casebook import canonical_name
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.slots import Role
from autograder.course.suites import Suite, Test
from autograder.messages import unaccented
from autograder.model import Casebook, Limits
from autograder.notebook import Cell, Notebook

# What each program is worth. It is VPL's default, so a case's `grade reduction` keeps its meaning.
POINTS = 10
VPL_STEM = "vpl_evaluate"
LONGEST_NAME = 60


def exercise_name(cases: Path, chosen: str = "") -> str:
    """Name an exercise `chosen`, or else after its cases file, in characters that are safe in a file name.

    VPL calls every cases file `vpl_evaluate.cases`, so for that one the folder's name is used.
    """
    name = chosen or (cases.absolute().parent.name if cases.stem == VPL_STEM else cases.stem)
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", unaccented(name))[:LONGEST_NAME].strip("_-")
    return canonical_name(plain) or "exercise"


@dataclass(frozen=True, eq=False)
class LoneAssignment(Assignment):
    """An assignment with one program, and one question, for each of `casebooks`.

    It has no notebook on disk, so `written` makes one up: an empty answer cell and a test for each program.
    `variations` holds the same assignment with the cases of each of VPL's variations, which are its variants.
    """

    casebooks: Sequence[Casebook]
    limits: Limits
    variations: Mapping[str, "LoneAssignment"]
    is_alone = True

    @cached_property
    def written(self) -> Notebook:
        cells: list[tuple[str, dict[str, object]]] = []
        for name in (casebook.name for casebook in self.casebooks):
            answer = {"grade_id": name, "solution": True, "grade": False, "locked": False}
            test = {"grade_id": f"test_{name}", "solution": False, "grade": True, "locked": True}
            cells.append((f"%%writefile {name}.py\n", {**answer}))
            cells.append((f'TestSuite("{name}.py").run()', {**test, "points": POINTS}))
        return Notebook(
            [
                Cell("code", source, f"cell-{rank}", {"nbgrader": {**roles, "schema_version": 3}})
                for rank, (source, roles) in enumerate(cells)
            ]
        )

    def _as_released(self, cell: Cell) -> str:
        return cell.source

    @cached_property
    def tests(self) -> list[Test]:
        questions = zip(self.having(Role.TEST), self.having(Role.PROGRAM), self.casebooks, strict=True)
        return [
            Test(test, answer, POINTS, Suite(f"{answer.name}.py", cases, self.limits, False, False), "", "")
            for test, answer, cases in questions
        ]

    @cached_property
    def helpers(self) -> dict[str, bytes]:
        return dict(self.casebooks[0].helpers)

    @cached_property
    def variants(self) -> Mapping[str, Assignment]:
        return {name: each for name, each in self.variations.items() if name}


class LoneCourse(Course):
    """A course made of one LoneAssignment. Its `root` folder holds only the exercise's gradebook.

    `casebooks` gives the cases of each program, for each variation. With no variations, its one key is "".
    """

    def __init__(
        self, root: Path, name: str, casebooks: Mapping[str, Sequence[Casebook]], limits: Limits
    ) -> None:
        super().__init__(root)
        variations = {
            key: LoneAssignment(self.settings, name, name, each, limits, {})
            for key, each in casebooks.items()
        }
        first = next(iter(casebooks.values()))
        self.assignments = {name: LoneAssignment(self.settings, name, name, first, limits, variations)}
        self.private = (root, *(Path(casebook.origin) for casebook in first))
