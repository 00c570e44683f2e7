"""What the gradebook holds of a student, of their copy and of its marks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from autograder.model import CannotGrade, Report, Score

# Where the marks and comments of a question go when it leaves the master.
REMOVED_FILE = "gradebook.removed.jsonl"


class Refusal(CannotGrade):
    """What a teacher can run into at the desk too, and so a sentence of the catalogue.

    Where the terminal has more to say, such as an option to add, the desk gets its own `sentence`.
    """

    def __init__(self, message: str, sentence: str = "") -> None:
        super().__init__(message)
        self.sentence = sentence or message


class Status(StrEnum):
    GRADED = "graded"
    REPAIRED = "repaired"
    UNREADABLE = "unreadable"
    WRONG_ASSIGNMENT = "wrong-assignment"
    MISSING = "missing"

    @property
    def gradable(self) -> bool:
        return self in (Status.GRADED, Status.REPAIRED)


@dataclass(frozen=True)
class Student:
    """`id` is the gradebook's key, the same at each stage. `name` is unique within a class.

    `participant` is Moodle's number for a stage, and `moodle_prefix` how a feedback file's name must begin.
    """

    id: str
    name: str
    participant: str = ""
    moodle_prefix: str = ""


@dataclass(frozen=True)
class Copy:
    """How a student's copy was read. `look` holds the `remarks` for which the teacher should open it.

    `answers` is the text of each answer cell, by its id. A blank written answer has none.
    `pictures` are those pasted in a written answer, as `data:` addresses. `version` is a digest of the files.
    """

    student: Student
    status: Status
    remarks: tuple[str, ...] = ()
    look: tuple[str, ...] = ()
    answers: Mapping[str, str] = field(default_factory=dict)
    timestamp: str = ""
    pictures: Mapping[str, list[str]] = field(default_factory=dict)
    version: str = ""
    is_untouched: bool = False


@dataclass(frozen=True)
class Mark:
    """What one graded cell of the master earned. `question` is its `grade_id`.

    `points` is None while it waits for the teacher, and `manual` says that the teacher gave it.
    `report` covers the visible cases alone. `notes` are sentences on any other lost point;
    they never show a hidden case. `flag` is a sentence for the teacher alone.
    Code that behaviour cannot judge waits too: `proposed` is then what its tests prove, and `flag` says why.
    `ticked` says whether each closed item of a written question is right. The teacher decides an absent one.
    """

    question: str
    points: float | None
    maximum: float
    report: Report | None = None
    notes: tuple[str, ...] = ()
    manual: bool = False
    comment: str = ""
    flag: str = ""
    ticked: Mapping[str, bool] = field(default_factory=dict)
    proposed: float | None = None

    @property
    def shown_report(self) -> Report | None:
        """The report, less what would contradict a mark that does not come from its checklist."""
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
    """A copy and its marks, in the master's order. A copy that nobody has marked has none.

    `penalty` is what nbgrader takes off for lateness. `settled` are the reasons for a look that were seen to.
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


@dataclass(frozen=True)
class Change:
    """An automatic mark that grading again has moved. None is no mark."""

    student: Student
    question: str
    before: float | None
    after: float | None
