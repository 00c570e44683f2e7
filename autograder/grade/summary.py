"""What a run changed, found by comparing the record before and after it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.gradebook.filing import Filed
from autograder.gradebook.final import FinalCopy
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.tables import JournalEntry, Version
from autograder.intake.status import Status


@dataclass(frozen=True)
class MarkChange:
    """An automatic mark that a run has moved, for a student's name and a question's label.

    None is no mark.
    """

    name: str
    question: str
    before: float | None
    after: float | None


@dataclass
class RunSummary:
    """What the teacher should know of a run, and that no file of the results says. Students go by name."""

    # The run's entry in the journal. It has none if it changed nothing.
    entry_id: int | None
    # How the files of this run were read, by student id, and the copies that count for those students.
    statuses: dict[str, Status] = field(default_factory=dict)
    copies: dict[str, FinalCopy] = field(default_factory=dict)
    changes: list[MarkChange] = field(default_factory=list)
    # The students who joined the class, and those who have a new version that counts.
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    # Those with a manual mark that no longer counts, because the answer has changed.
    set_aside: list[str] = field(default_factory=list)
    # Those whose files are not worth their earlier copy, and those whose files a later copy had replaced.
    earlier_copy_kept: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    # Those whose files the teacher had withdrawn, and those who were removed from the class.
    withdrawn: list[str] = field(default_factory=list)
    removed_students: list[str] = field(default_factory=list)
    # The files that are nobody's, and the questions with manual marks that have left the master.
    ignored: Sequence[str] = ()
    removed_questions: set[str] = field(default_factory=set)
    may_be_another_class: bool = False
    # The notebooks beside the master that were not graded, since they were never released.
    unreleased: Sequence[str] = ()
    # Why Linux's sandbox could not be used, if it could not.
    sandbox_fault: str = ""
    # In a search for faulty lines: a sentence for each copy that could not be run again.
    not_searched: list[str] = field(default_factory=list)

    @property
    def by_notice(self) -> dict[str, list[str]]:
        """The students and files that the teacher is told about, by the id of the sentence."""
        concerned = {
            "desk.told.replaced": self.replaced,
            "desk.told.set-aside": self.set_aside,
            "desk.told.kept": self.earlier_copy_kept,
            "desk.told.outdated": self.outdated,
            "desk.told.withdrawn": self.withdrawn,
            "desk.told.hidden": self.removed_students,
            "desk.told.ignored": self.ignored,
            "desk.told.unreleased": self.unreleased,
        }
        return {message_id: sorted(set(names)) for message_id, names in concerned.items() if names}


def summarise(
    before: StageRecord, after: StageRecord, filed: Filed, entry: JournalEntry | None
) -> RunSummary:
    summary = RunSummary(entry.id if entry else None, ignored=filed.strays)
    summary.new = [after.roster.rows[student_id].name for student_id in filed.new_students]
    summary.may_be_another_class = filed.may_be_another_class
    for version_id, status in filed.versions.items():
        [version] = after.record.rows(Version, id=version_id)
        student = after.roster.owner(version.student_id)
        is_first_seen = student.id not in summary.copies
        summary.statuses[student.id], summary.copies[student.id] = status, after.copy(student)
        # A version that was graded again only to be replaced in the same run calls for no notice.
        if version_id not in filed.graded_again or version.status != status:
            _note_version(summary, after, version, status)
        if is_first_seen and student.id in before.roster.students:
            _note_changes(summary, before.copy(student), summary.copies[student.id])
            summary.removed_questions |= _questions_just_removed(before, after, version)
    return summary


def _note_version(summary: RunSummary, after: StageRecord, version: Version, status: Status) -> None:
    """Say why files of this run are not in the results, if they are not."""
    student = after.roster.owner(version.student_id)
    name = summary.copies[student.id].name
    if status is Status.MISSING:
        return
    if student.is_removed and not student.left_with_copies:
        summary.removed_students.append(name)
    elif version.is_withdrawn:
        summary.withdrawn.append(name)
    elif version.status != status or version in after.passed_over(student):
        summary.earlier_copy_kept.append(name)
    elif version != after.counting(student):
        summary.outdated.append(name)


def _note_changes(summary: RunSummary, before: FinalCopy, after: FinalCopy) -> None:
    if before.version and after.version and before.version.id != after.version.id and before.is_marked:
        summary.replaced.append(after.name)
    for question, mark in after.marks.items():
        earlier = before.marks[question]
        if earlier.manual and not mark.manual:
            summary.set_aside.append(after.name)
        points = earlier.automatic_points, mark.automatic_points
        is_a_new_blank = points == (None, 0)
        if before.is_marked and points[0] != points[1] and mark.manual_points is None and not is_a_new_blank:
            summary.changes.append(MarkChange(after.name, mark.question.label, *points))


def _questions_just_removed(before: StageRecord, after: StageRecord, version: Version) -> set[str]:
    """The questions that have left the master since this version was graded, and had a manual mark."""
    earlier = before.counting(before.roster.owner(version.student_id))
    if earlier is None:
        return set()
    graded = {mark.question for mark in before.result(earlier).marks}
    by_hand = {mark.question for mark in before.manual_marks(earlier)}
    return (graded & by_hand) - {question.id for question in after.assignment.questions}
