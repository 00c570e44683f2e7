"""Withdraw a version, make one count, or move it to another student or class. No file moves for it."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from autograder.gradebook import journal
from autograder.gradebook.book import Gradebook
from autograder.gradebook.matching import Matcher
from autograder.gradebook.record import Record
from autograder.gradebook.stage import StageRecord, sender_of, with_result, with_sender
from autograder.gradebook.students import Roster, restored
from autograder.gradebook.tables import ManualMark, Settlement, Student, Version
from autograder.intake.names import may_be_one_person, named
from autograder.intake.submission import Sender, Submission
from autograder.messages import Message, listed, say
from autograder.model import Refusal

NOBODY = Sender("", "")


def withdraw(stage: StageRecord, versions: Sequence[Version], is_withdrawn: bool) -> None:
    """Take versions out of the running, or put them back. They stay on their student's page."""
    for version in versions:
        stage.record.put(replace(version, is_withdrawn=is_withdrawn))
    message_id = "history.withdrawn" if is_withdrawn else "history.reinstated"
    told = say(message_id, count=len(versions), names=_owners(stage, versions), stage=stage.stage)
    journal.log(stage.record, told, stage=stage.stage)


def choose(record: Record, version: Version) -> None:
    """Make a version count, whatever it is worth, until the student hands in more work."""
    record.put(replace(version, chosen_at=record.now, is_withdrawn=False))


def move_to_student(stage: StageRecord, versions: Sequence[Version], student: Student) -> None:
    """Give versions to another student of the same class, with their marks."""
    if any(stage.roster.owner(version.student_id) == student for version in versions):
        raise Refusal(say("refusal.same-student"))
    for version in versions:
        _transfer(stage, version, stage.record, student)
    names, other = _owners(stage, versions), stage.roster.shown_name(student)
    told = say("history.moved", count=len(versions), names=names, other=other, stage=stage.stage)
    journal.log(stage.record, told, stage=stage.stage, student=student.id)


def move_to_class(
    source: Gradebook, stage: StageRecord, versions: Sequence[Version], target: Gradebook, student_id: str
) -> None:
    """Give versions to a student of another class or, with no `student_id`, to the students of their names.

    Each class has its own file, so this takes two transactions. The target's is committed first: a crash
    between them leaves the copies in both classes, and the move can be made again.
    """
    for version in versions:
        if version.digest:
            target.classroom.keep(source.classroom.kept_files(version.digest))
    token = uuid4().hex
    with target.writing() as record:
        new_owners = _new_owners(stage, versions, record, student_id)
        for version in versions:
            _transfer(stage, version, record, new_owners[version.id])
        values = {"count": len(versions), "names": _owners(stage, versions), "stage": stage.stage}
        told = say("history.moved-in", **values, other=class_label(source.classroom.name))
        journal.log(record, told, {"token": token, "is_arrival": True}, stage=stage.stage)
    told = say("history.moved-out", **values, other=class_label(target.classroom.name))
    _drop_strangers(stage, versions)
    journal.log(stage.record, told, {"token": token, "is_arrival": False}, stage=stage.stage)


def class_label(name: str) -> str:
    return name or say("history.unnamed-class")


def _new_owners(
    stage: StageRecord, versions: Sequence[Version], record: Record, student_id: str
) -> dict[str, Student]:
    """By version id, the student of the other class who receives it.

    Those who are unknown there are added.
    """
    if student_id:
        if (student := Roster(record).students.get(student_id)) is None:
            raise Refusal(say("desk.error.no-student"))
        return dict.fromkeys((version.id for version in versions), student)
    owners = {version.id: stage.roster.owner(version.student_id) for version in versions}
    submissions = {owner.id: Submission(named(owner.name)) for owner in owners.values()}
    for version in versions:
        if version.sender_name:
            submissions[owners[version.id].id] = Submission(sender_of(version))
    matcher = Matcher(record, stage.stage, list(submissions.values()))
    found = {key: matcher.find(each, "") or matcher.enrol(each) for key, each in submissions.items()}
    return {version_id: found[owner.id] for version_id, owner in owners.items()}


def _transfer(stage: StageRecord, version: Version, record: Record, student: Student) -> None:
    """Withdraw a version from its student, and file the same files under another, in `record`."""
    # A number in Moodle belongs to the person: it stays with one who handed in a classmate's file.
    names = [student.name, *student.former_names]
    is_theirs = not version.sender_name or any(may_be_one_person(version.sender_name, each) for each in names)
    left = replace(version, is_withdrawn=True)
    stage.record.put(with_sender(left, NOBODY) if is_theirs else left)

    moved = replace(version, student_id=student.id, timestamp="", secret="", penalty=0.0)
    known = record.get(Version, moved.id)
    if known and known.result_id:
        # The receiver has these very files already, with their own dates and their own number.
        moved = known
    else:
        moved = with_sender(moved, NOBODY)
        if version.result_id:
            moved = with_result(record, moved, stage.result(version))
    if is_theirs and not (moved.sender_id or moved.participant):
        moved = with_sender(moved, sender_of(version))
    chosen_at = record.now if version.chosen_at else 0
    record.put(moved := replace(moved, handed_in_at=record.now, chosen_at=chosen_at, is_withdrawn=False))
    record.put(restored(Roster(record).owner(student.id)))
    _transfer_decisions(stage, version, StageRecord(record, stage.assignment), moved)


def _transfer_decisions(source: StageRecord, version: Version, target: StageRecord, moved: Version) -> None:
    """Move the marks that were given on a version.

    The receiver keeps any that they have for the same answer.
    """
    already_marked = {mark.question for mark in target.manual_marks(moved)}
    for mark in source.manual_marks(version):
        if mark.question not in already_marked:
            target.record.put(replace(mark, version_id=moved.id, given_at=target.record.now))
    # They were meant for the copy's true author, and must not pass to an equal answer of this student's.
    for mark in source.record.rows(ManualMark, version_id=version.id, answer_key=""):
        source.record.delete(mark)
    if settlement := source.record.get(Settlement, version.id):
        target.record.put(replace(settlement, version_id=moved.id))


def _drop_strangers(stage: StageRecord, versions: Sequence[Version]) -> None:
    """Remove from the class the students who came with these copies alone, and are not on its list."""
    remaining = [version for version in stage.record.rows(Version) if not version.is_withdrawn]
    with_a_version = {stage.roster.owner(version.student_id).id for version in remaining}
    for version in versions:
        owner = stage.roster.owner(version.student_id)
        if owner.place is None and not owner.is_removed and owner.id not in with_a_version:
            stage.record.put(replace(owner, is_removed=True, left_with_copies=True))


def _owners(stage: StageRecord, versions: Sequence[Version]) -> Message:
    return listed(stage.roster.shown_name(stage.roster.owner(version.student_id)) for version in versions)
