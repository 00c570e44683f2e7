"""What the grader gives a copy: a mark for each question."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.model import Report
from autograder.recovery.copy import Copy


@dataclass(frozen=True)
class Mark:
    """What one graded cell of the master earned. `question` is its `grade_id`.

    `points` is None while the answer waits for the teacher. If that answer is code, `proposed` holds a
    fair guess at its points.
    `report` and `notes` are for the student. The report covers the visible cases, and the notes explain any
    other lost point without showing a hidden case. `concerns` say why the teacher should look at the answer.
    `ticked` says whether each closed item of a written question is right, and leaves out the unjudged ones.
    `mended` is the answer's text with the edits that make it pass, if any were found. It is for the teacher
    alone: the student gets the report's `faults`.
    """

    question: str
    points: float | None
    maximum: float
    report: Report | None = None
    notes: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()
    ticked: Mapping[str, bool] = field(default_factory=dict)
    proposed: float | None = None
    mended: str = ""


@dataclass(frozen=True)
class MarkedCopy:
    """A copy and its marks, in the master's order. A copy that could not be graded has none."""

    copy: Copy
    marks: tuple[Mark, ...] = ()
