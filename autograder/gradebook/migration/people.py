"""Bring over the students, and the renames, removals and merges that could still be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograder.gradebook import journal
from autograder.gradebook.autograded import WORD_JOINER
from autograder.gradebook.matching import bare_name
from autograder.gradebook.migration.old_tables import OldCopy, OldRow, OldTables
from autograder.gradebook.record import Record
from autograder.gradebook.tables import ManualMark, Student
from autograder.intake.submission import Sender
from autograder.messages import Message, say

# The setting in which format 2 listed the changes to its students, oldest first.
OLD_JOURNAL = "people/journal"


@dataclass
class OldAction:
    """A change to a student, who was left as `after`.

    A merge also copied marks to the copy that counted. `carried` pairs each such copy with the old journal's
    note of what it received, and `marks` are the rows that undoing the merge must take back.
    """

    description: Message
    after: Student
    carried: list[tuple[OldCopy, OldRow]] = field(default_factory=list)
    marks: list[ManualMark] = field(default_factory=list)


def students_of(old: OldTables) -> dict[str, Student]:
    """The students as the earlier release left them, by id."""
    students = {}
    for student_id, row in old.students.items():
        student = _named_as_in(row, Student(student_id, ""))
        person = old.people.get(student_id) or {"names": [bare_name(Sender(student_id, student.name))]}
        students[student_id] = replace(
            student,
            former_names=sorted(set(person["names"]) - {student.name}),
            merged_into=person["merged_into"] if person.get("merged_into") in old.students else "",
            is_removed=bool(person.get("is_removed")),
            doubted_stage=person.get("doubted", ""),
        )
    return students


def rewind(old: OldTables, students: Mapping[str, Student]) -> tuple[list[Student], list[OldAction]]:
    """The students as they were before the old journal's actions, and those actions, oldest first.

    Going back through the merges also tells who had each copy at first, which is noted as its `author_id`.
    """
    students, copies = dict(students), dict(old.copies)
    actions = []
    for change in reversed(old.settings.get(OLD_JOURNAL, [])):
        if change["id"] not in students or change.get("into", change["id"]) not in students:
            continue
        action = OldAction(_description(change), students[change["id"]])
        if change["action"] == "merge":
            for note in change["carried"]:
                if receiver := copies.get((note["stage"], change["into"])):
                    action.carried.append((receiver, note))
            for stage in change["stages"]:
                _exchange(copies, stage, change["id"], change["into"])
        students[change["id"]] = _before(change, action.after)
        actions.append(action)
    return list(students.values()), actions[::-1]


def replay(record: Record, actions: Sequence[OldAction]) -> None:
    """Do the old actions again, each as an entry of today's journal, where it can be undone."""
    for action in actions:
        record.put(action.after)
        for mark in action.marks:
            record.put(mark)
        journal.log(record, action.description)


def _named_as_in(row: OldRow, student: Student) -> Student:
    """The student under the name that a row of nbgrader's `student` table gives."""
    names = [row[column].replace(WORD_JOINER, "") for column in ("last_name", "first_name") if row[column]]
    surname, *given_name = names or [student.id]
    return replace(student, surname=surname, given_name="".join(given_name))


def _before(change: OldRow, after: Student) -> Student:
    if change["action"] == "merge":
        return replace(after, merged_into="")
    if change["action"] == "rename":
        before = _named_as_in(change["before"], after)
        names = set(after.former_names) if change["is_new"] else {*after.former_names, after.name}
        return replace(before, former_names=sorted(names - {before.name}))
    return replace(after, is_removed=change["action"] == "restore")


def _exchange(copies: dict[tuple[str, str], OldCopy], stage: str, first_id: str, second_id: str) -> None:
    """Give each of two students back the copy that a merge put under the other."""
    returned = {
        first_id: copies.pop((stage, second_id), None),
        second_id: copies.pop((stage, first_id), None),
    }
    for student_id, copy in returned.items():
        if copy:
            copy.author_id, copy.was_exchanged = student_id, True
            copies[stage, student_id] = copy


def _description(change: OldRow) -> Message:
    name, other = change["name"], change["other"]
    match change["action"]:
        case "merge":
            return say("desk.done.merge", name=name, other=other)
        case "rename":
            return say("desk.done.rename", name=name, other=other)
        case "remove":
            return say("desk.done.remove", name=name)
    return say("desk.done.restore", name=name)
