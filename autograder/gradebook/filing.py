"""File graded copies in the record, each as a version under its student."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.course.assignment import Assignment
from autograder.gradebook.answers import answer_key, answer_of
from autograder.gradebook.journal import current_date
from autograder.gradebook.lateness import late_penalty
from autograder.gradebook.matching import Matcher
from autograder.gradebook.migration.regrading import follow_old_decisions
from autograder.gradebook.record import Record
from autograder.gradebook.stage import StageRecord, recency, tests_digest, with_result, with_sender
from autograder.gradebook.tables import ManualMark, Setting, Student, Version
from autograder.intake.files import UnreadFile
from autograder.intake.status import Status
from autograder.intake.submission import Submission
from autograder.marking.mark import MarkedCopy
from autograder.messages import to_data
from autograder.recovery.copy import Copy

# How the origin of a folder that was collected into submitted/ begins.
COLLECTED = "submitted/"
# The name of a stage's setting that holds the digest and the timestamp of what an origin last delivered.
LAST_DELIVERY = "delivered/{origin}"


@dataclass(frozen=True)
class Delivery:
    """A graded submission whose files are in `versions/`, ready to be filed.

    `origin` is the file or folder that it came from, if it may come again from there.
    `version_id` is set for a version of the record that was graded again.
    `earlier` are the digests of the student's older submissions in the same archive, oldest first.
    `amends` is the digest of the version that we had laid in `submitted/`, if these files are an edit of it.
    """

    submission: Submission
    marked: MarkedCopy
    digest: str = ""
    timestamp: str = ""
    secret: str = ""
    origin: str = ""
    version_id: str = ""
    earlier: Sequence[str] = ()
    unread: Sequence[UnreadFile] = ()
    amends: str = ""


@dataclass
class Filed:
    """What filing did. `versions` pairs the id of each version with how its files were read this time.

    `graded_again` are those that came from the record itself.
    `new_students` are the ids of those who joined the class. `strays` are the names on another stage's
    copies.
    """

    versions: dict[str, Status] = field(default_factory=dict)
    graded_again: set[str] = field(default_factory=set)
    new_students: list[str] = field(default_factory=list)
    may_be_another_class: bool = False
    strays: list[str] = field(default_factory=list)


def last_delivery(record: Record, stage: str, origin: str) -> list[str] | None:
    """The digest and the timestamp of the files that last came from an origin, or None if none has."""
    delivered: list[str] | None = record.setting(LAST_DELIVERY.format(origin=origin), stage)
    return delivered


def file_deliveries(
    record: Record,
    assignment: Assignment,
    deliveries: Sequence[Delivery],
    config: Any,
    present: Collection[str] = (),
) -> Filed:
    """File what was graded in one run. `config` is nbgrader's, which says what lateness costs.

    `present` are the ids of other students who are already recognised as part of this deposit.
    """
    before, filed = StageRecord(record, assignment), Filed()
    for delivery in deliveries:
        # The teacher may have undone a version while it was being graded again.
        if delivery.version_id and (version := record.get(Version, delivery.version_id)):
            record.put(_graded_again(before, version, delivery.marked))
            filed.versions[version.id] = delivery.marked.copy.status
            filed.graded_again.add(version.id)
    new = [delivery for delivery in deliveries if not delivery.version_id]
    matcher = Matcher(record, assignment.stage, [delivery.submission for delivery in new], present)
    filed.may_be_another_class = matcher.newcomers.suggest_another_class
    for delivery in new:
        submission, status = delivery.submission, delivery.marked.copy.status
        student = matcher.find(submission, delivery.digest)
        if student:
            matcher.update(student, submission, delivery.digest)
        elif (
            status is Status.WRONG_ASSIGNMENT
            and submission.sender.participant
            and matcher.bears_a_known_name(submission)
        ):
            # Another stage's archive gives the same students other numbers, and must not double the class.
            filed.strays.append(submission.sender.name)
            continue
        else:
            student = matcher.enrol(submission)
            filed.new_students.append(student.id)
        filed.versions[_file(before, student, delivery, matcher).id] = status
    follow_old_decisions(before, StageRecord(record, assignment), filed.versions)
    _charge_lateness(StageRecord(record, assignment), filed, config)
    return filed


def _file(stage: StageRecord, student: Student, delivery: Delivery, matcher: Matcher) -> Version:
    record, submission = stage.record, delivery.submission
    for digest in delivery.earlier:
        if digest != delivery.digest and not _known_version(stage, student, digest):
            record.put(Version(student.id, stage.stage, digest, date=current_date(), handed_in_at=record.now))
    version = _known_version(stage, student, delivery.digest)
    if version is None:
        version = Version(
            student.id, stage.stage, delivery.digest, date=current_date(), handed_in_at=record.now
        )
        version = _as_an_amendment(stage, student, version, delivery.amends)
    elif _is_handed_in_again(stage, version, delivery, matcher.is_lone):
        version = replace(version, handed_in_at=record.now, is_withdrawn=False)
    sender = matcher.sender_to_record(submission, delivery.digest)
    # Files that come again by mail, or in another stage's archive, do not erase their number in Moodle.
    has_a_better_number = sender.participant and delivery.marked.copy.status is not Status.WRONG_ASSIGNMENT
    if not (version.sender_id or version.participant) or (has_a_better_number and not version.moodle_prefix):
        version = with_sender(version, sender)
    if delivery.timestamp:
        version = replace(version, timestamp=delivery.timestamp, secret=delivery.secret)
    unread = to_data([vars(file) for file in delivery.unread])
    version = replace(
        _graded_again(stage, version, delivery.marked), notes=to_data(submission.notes), unread=unread
    )
    record.put(version)
    if delivery.origin and (delivery.digest or delivery.origin.startswith(COLLECTED)):
        name = LAST_DELIVERY.format(origin=delivery.origin)
        record.put(Setting(stage.stage, name, [delivery.digest, delivery.timestamp]))
    return version


def _as_an_amendment(stage: StageRecord, student: Student, version: Version, amends: str) -> Version:
    """Give an edit of an earlier version that version's rank, so that it replaces no later copy."""
    original = _known_version(stage, student, amends) if amends else None
    if original is None or original == stage.counting(stage.roster.owner(student.id)):
        return version
    return replace(version, handed_in_at=recency(original), is_withdrawn=original.is_withdrawn)


def _known_version(stage: StageRecord, student: Student, digest: str) -> Version | None:
    """The version of these very files that the student, or one merged with them, already has."""
    merged = (
        stage.roster.with_merged(stage.roster.owner(student.id)) if student.id in stage.roster.rows else []
    )
    # A version with no file says nothing of its owner, so it is not shared with a merged student.
    for each in (student, *(merged if digest else ())):
        if version := stage.record.get(Version, Version(each.id, stage.stage, digest).id):
            return version
    return None


def _is_handed_in_again(stage: StageRecord, version: Version, delivery: Delivery, is_lone: bool) -> bool:
    """Whether known files are now the student's latest. An archive that is dropped twice changes nothing."""
    if not version.digest or version.student_id not in stage.roster.rows:
        return False
    if version == stage.counting(stage.roster.owner(version.student_id)):
        return False
    delivered = last_delivery(stage.record, stage.stage, delivery.origin)
    if delivered is None:
        return is_lone or delivery.origin.startswith(COLLECTED)
    return is_lone or delivered != [delivery.digest, delivery.timestamp]


def _graded_again(stage: StageRecord, version: Version, marked: MarkedCopy) -> Version:
    """The version with its new result, unless that would be a step back."""
    updated = replace(version, graded_with=tests_digest(stage.assignment))
    if not version.result_id:
        return with_result(stage.record, updated, marked)
    # Files that were graded once and fail now show a fault of the grader's, and no fault of the student's.
    fails_now = Status(version.status).gradable and not marked.copy.status.gradable
    if fails_now or (marked.copy.status is Status.MISSING and not version.digest):
        return version
    before = stage.result(version).copy
    graded = with_result(stage.record, updated, _with_cut_answers(marked, before, stage.assignment))
    if stage.assignment.declares_variants and before.variant not in ("", marked.copy.variant):
        _set_marks_aside(stage, version, before)
    elif marked.copy.answers != before.answers and version.student_id in stage.roster.rows:
        # The same files are now read otherwise, and may no longer equal the version on which a mark was
        # given.
        for mark in stage.manual_marks(version):
            stage.record.put(mark)
    return graded


def _set_marks_aside(stage: StageRecord, version: Version, before: Copy) -> None:
    """Tie the teacher's marks to the variant on which they were given, now that the copy has another."""
    for mark in stage.record.rows(ManualMark, version_id=version.id, answer_key=""):
        if any(question.id == mark.question for question in stage.assignment.questions):
            key = answer_key(before, mark.question, stage.assignment) or ""
            text = "\n\n".join(text for _, text in answer_of(before, mark.question, stage.assignment))
            stage.record.delete(mark)
            stage.record.put(replace(mark, answer_key=key, answer=text))


def _with_cut_answers(marked: MarkedCopy, before: Copy, assignment: Assignment) -> MarkedCopy:
    """Add to a result its earlier answers to questions that left the master. Their marks return with them."""
    cells = {slot.name for slot in assignment.slots}
    answers = {cell: text for cell, text in before.answers.items() if cell not in cells}
    pictures = {cell: each for cell, each in before.pictures.items() if cell not in cells}
    copy = marked.copy
    copy = replace(copy, answers={**copy.answers, **answers}, pictures={**copy.pictures, **pictures})
    return MarkedCopy(copy, marked.marks)


def _charge_lateness(stage: StageRecord, filed: Filed, config: Any) -> None:
    """Set the penalty of each late copy that was just graded, as `nbgrader autograde` does."""
    for student in stage.roster.students.values():
        version = stage.counting(student)
        if version and version.timestamp and version.id in filed.versions:
            stage.record.put(
                replace(version, penalty=late_penalty(stage.record, stage.copy(student), config))
            )
