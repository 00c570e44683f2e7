"""The teacher's choice of a maximum and a rounding for the marks that leave the gradebook."""

import math
from dataclasses import dataclass

from autograder.course.assignment import Assignment
from autograder.gradebook.record import Record
from autograder.gradebook.tables import Setting

SCALING = "scaling"


@dataclass(frozen=True)
class Scaling:
    """Marks are given `out_of` this maximum, if any. In a spreadsheet they are also rounded to `step`."""

    out_of: float | None = None
    step: float = 0.01
    rounds_up: bool = False

    def factor(self, assignment: Assignment) -> float:
        return self.out_of / assignment.maximum if self.out_of and assignment.maximum else 1

    def rounded(self, score: float, assignment: Assignment) -> float:
        """A score, rescaled and rounded. Rounding up never takes it past the maximum."""
        exact, maximum = (points * self.factor(assignment) for points in (score, assignment.maximum))
        steps = round(exact / self.step, 6)
        rounded = self.step * (math.ceil(steps) if self.rounds_up else math.floor(steps + 0.5))
        return round(min(rounded, max(exact, maximum)), 2)


def scaling_of(record: Record, stage: str) -> Scaling:
    """A stage's own scaling, else the class's."""
    return Scaling(**(record.setting(SCALING, stage) or record.setting(SCALING) or {}))


def set_scaling(record: Record, scaling: Scaling, stage: str = "") -> None:
    """Choose the scaling of one stage or, with no stage, of all."""
    for setting in () if stage else record.rows(Setting, name=SCALING):
        record.delete(setting)
    record.put(Setting(stage, SCALING, dict(vars(scaling))))
