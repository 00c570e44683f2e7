"""What the grader gives a copy: a mark for each question."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from autograder.model import Report, Score
from autograder.recovery.copy import Copy


@dataclass(frozen=True)
class Mark:
    """What one graded cell of the master earned. `question` is its `grade_id`.

    `points` is None while the answer waits for the teacher. If that answer is code, `proposed` holds the
    points that its tests prove. `manual` is true if the teacher gave the points.
    `report` and `notes` are for the student. The report covers the visible cases, and the notes explain any
    other lost point without showing a hidden case. `concerns` say why the teacher should look at the answer.
    `ticked` says whether each closed item of a written question is right, and leaves out the unjudged ones.
    """

    question: str
    points: float | None
    maximum: float
    report: Report | None = None
    notes: tuple[str, ...] = ()
    manual: bool = False
    comment: str = ""
    concerns: tuple[str, ...] = ()
    ticked: Mapping[str, bool] = field(default_factory=dict)
    proposed: float | None = None

    @property
    def shown_report(self) -> Report | None:
        """The report to show the student. If the points do not come from its checklist, that is left out."""
        report = self.report
        if report is None or not report.cases:
            return None
        if self.points is not None and not self.manual:
            is_by_checklist = (
                report.share is not None and abs(self.points - report.share * self.maximum) < 0.01
            )
            if is_by_checklist:
                return report
        if report.all_passed and self.notes:
            return None
        return replace(report, score=Score(report.score.share))


@dataclass(frozen=True)
class MarkedCopy:
    """A copy and its marks, in the master's order. A copy that nobody has marked has no marks.

    `penalty` is what nbgrader takes off for lateness. `settled` are the concerns that the teacher dismissed.
    """

    copy: Copy
    marks: tuple[Mark, ...] = ()
    penalty: float = 0
    settled: tuple[str, ...] = ()

    @property
    def score(self) -> float | None:
        """The points so far, or None for a copy that was not graded."""
        if not (self.copy.status.gradable or self.marks):
            return None
        return max(0, sum(mark.points or 0 for mark in self.marks) - self.penalty)

    @property
    def waiting(self) -> float:
        """The points that the teacher has yet to give or refuse."""
        return sum(mark.maximum for mark in self.marks if mark.points is None)
