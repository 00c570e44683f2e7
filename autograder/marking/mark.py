"""What the grader gives a copy: a mark for each question."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.model import Report
from autograder.recovery.copy import Copy


@dataclass(frozen=True)
class Mark:
    """What one graded cell of the master earned. `question` is its `grade_id`.

    `points` is None while it waits for the teacher.
    `report` covers the visible cases alone. `notes` are sentences on any other lost point;
    they never show a hidden case. `concerns` say why the teacher should look at the answer.
    Code that behaviour cannot judge waits too: `proposed` is then what its tests prove, and a concern
    says why.
    `ticked` says whether each closed item of a written question is right. The teacher decides an absent one.
    """

    question: str
    points: float | None
    maximum: float
    report: Report | None = None
    notes: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()
    ticked: Mapping[str, bool] = field(default_factory=dict)
    proposed: float | None = None


@dataclass(frozen=True)
class MarkedCopy:
    """A copy and its marks, in the master's order. A copy that could not be graded has none."""

    copy: Copy
    marks: tuple[Mark, ...] = ()
