"""What the teacher changes at the desk. Each change is one transaction, and one entry of the journal."""

import base64
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from textwrap import shorten
from uuid import uuid4

from autograder.classroom.filing import is_filing
from autograder.classroom.status import is_running
from autograder.classroom.store import Store
from autograder.course.scales import Item
from autograder.desk import composing, link, subjects
from autograder.desk.cards import Data, seen, seen_concerns
from autograder.desk.courses import OpenCourse
from autograder.desk.requests import Stale, typed_number
from autograder.desk.views import student_of
from autograder.gradebook import classes, journal, moving
from autograder.gradebook.book import Gradebook
from autograder.gradebook.class_list import match_class_list, set_class_list
from autograder.gradebook.classroom import Classroom, checked_name
from autograder.gradebook.scale import ADDED_ITEM, Scale, change_scale
from autograder.gradebook.scaling import Scaling, set_scaling
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.students import Roster, restored
from autograder.gradebook.tables import Student, Version
from autograder.intake.class_list import read_class_list
from autograder.messages import Message, concatenated, listed, number, say
from autograder.model import Refusal
from autograder.results.pages import spaced

LARGEST_MAXIMUM = 10_000
# How much of a comment the history shows.
LONGEST_EXCERPT = 60
Change = Callable[[OpenCourse, Data], Data]
CHANGES: dict[str, Change] = {}


def change(function: Change) -> Change:
    """Serve a function at the address of its name."""

    def with_valid_text(desk: OpenCourse, asked: Data) -> Data:
        # A browser can send half of an emoji, which no file or database accepts.
        return function(desk, json.loads(json.dumps(asked, ensure_ascii=False).encode(errors="replace")))

    CHANGES[function.__name__] = with_valid_text
    return with_valid_text


# Subjects and the link. No journal holds these: composing writes a master, and students have seen the rest.

change(composing.preview)
change(composing.compose)
change(subjects.hand_out)
for link_change in link.CHANGES:
    change(link_change)


# Marks


@change
def mark(desk: OpenCourse, asked: Data) -> Data:
    """Give the same `items`, or `points`, and `comment` to each of `students`.

    A comment is saved at each pause in its typing. Each save names the `entry` of the one before as
    `replaces`, so that the journal holds the whole comment as one action.
    """
    with desk.writing(asked) as view:
        scale, assignment = _scale_of(view, asked["question"]), view.assignment
        copies = [view.copy(each) for each in _students(view.roster, asked["students"])]
        if any(seen(final, final.marks[scale.question]) != asked["seen"] for final in copies):
            raise Stale
        place = {"stage": view.stage, "student": copies[0].student.id, "question": scale.question}
        if journal.take_back(view.record, asked.get("replaces"), place):
            view = StageRecord(view.record, assignment)
            copies = [view.copy(final.student) for final in copies]
        items = None if asked["items"] is None else {each: bool(on) for each, on in asked["items"].items()}
        points = None if asked["points"] is None else typed_number(asked["points"], 0, scale.maximum)
        for final in copies:
            view.give(final.student, scale.question, points, asked["comment"].strip(), items)
        first = StageRecord(view.record, assignment).copy(copies[0].student)
        given = first.marks[scale.question]
        values = {"names": listed(final.name for final in copies), "question": given.question.label}
        earlier = copies[0].marks[scale.question]
        if given.manual_points == earlier.manual_points and given.comment != earlier.comment:
            excerpt = shorten(given.comment, LONGEST_EXCERPT, placeholder="…")
            told = say("history.comment", **values, stage=view.stage, text=excerpt)
        elif given.manual_points == earlier.manual_points:
            told = say("history.mark", **values, stage=view.stage)
        elif given.manual_points is None:
            told = say("history.mark-removed", **values, stage=view.stage)
        else:
            told = say("history.points", **values, stage=view.stage, points=number(given.manual_points))
        entry = journal.log(view.record, told, None, **place)
    return {"seen": seen(first, given), "entry": entry.id if entry else None}


@change
def scale(desk: OpenCourse, asked: Data) -> Data:
    """Replace a question's items, whose points were `before`, by `items`. One with no id is new."""
    with desk.writing(asked) as view:
        current = _scale_of(view, asked["question"])
        if {item.id: item.points for item in current.items} != asked["before"]:
            raise Stale
        items = [
            Item(
                item.get("id") or f"{ADDED_ITEM}{uuid4().hex[:8]}",
                item["text"].strip(),
                typed_number(item["points"], -current.maximum, current.maximum),
                is_closed=False,
            )
            for item in asked["items"]
            if item["text"].strip()
        ]
        change_scale(view.record, view.assignment, current.question, items)
        told = say(
            "history.scale", question=view.assignment.question(current.question).label, stage=view.stage
        )
        journal.log(view.record, told, stage=view.stage, question=current.question)
    return {}


@change
def settle(desk: OpenCourse, asked: Data) -> Data:
    """Note that the teacher has dealt with the concerns about a `student`'s copy, or take that back."""
    with desk.writing(asked) as view:
        student = student_of(view, asked["student"])
        if "seen" in asked and asked["seen"] != seen_concerns(view.copy(student)):
            raise Stale
        view.settle(student, asked["is_settled"])
        message_id = "history.settled" if asked["is_settled"] else "history.unsettled"
        told = say(message_id, name=view.roster.shown_name(student), stage=view.stage)
        journal.log(view.record, told, stage=view.stage, student=student.id)
    return {}


@change
def scaling(desk: OpenCourse, asked: Data) -> Data:
    """Choose the maximum and the rounding of the class's marks."""
    out_of = typed_number(asked["out_of"], 1, LARGEST_MAXIMUM) if asked["out_of"] else None
    chosen = Scaling(out_of, typed_number(asked["step"], 0.01, 1), bool(asked["rounds_up"]))
    with desk.gradebook(asked["class"]).writing() as record:
        set_scaling(record, chosen)
        journal.log(record, say("history.scaling"))
    desk.publish_soon(asked["class"])
    return {}


# Versions


@change
def choose(desk: OpenCourse, asked: Data) -> Data:
    """Make a `version` count. One that was not graded on today's master goes through a deposit instead."""
    with desk.writing(asked) as view:
        [version] = _versions(view, [asked["version"]])
        if version.digest and not view.is_up_to_date(version):
            raise Stale
        moving.choose(view.record, version)
        owner = view.roster.owner(version.student_id)
        told = say("history.chosen", name=view.roster.shown_name(owner), stage=view.stage)
        journal.log(view.record, told, stage=view.stage, student=owner.id)
    return {}


@change
def withdraw(desk: OpenCourse, asked: Data) -> Data:
    """Withdraw `versions`, or put them back."""
    with desk.writing(asked) as view:
        moving.withdraw(view, _versions(view, asked["versions"]), bool(asked["is_withdrawn"]))
    return {}


@change
def move(desk: OpenCourse, asked: Data) -> Data:
    """Move `versions` to the student `to_student` of the class `to_class`."""
    source, target = desk.gradebook(asked["class"]), desk.gradebook(asked["to_class"])
    with desk.writing(asked) as view:
        versions = [version for version in _versions(view, asked["versions"]) if not version.is_withdrawn]
        if not versions:
            raise Stale
        if target.classroom == source.classroom:
            moving.move_to_student(view, versions, student_of(view, asked["to_student"]))
        else:
            moving.move_to_class(source, view, versions, target, asked["to_student"])
    desk.publish_soon(asked["to_class"], asked["stage"])
    return {}


# Students


@change
def student(desk: OpenCourse, asked: Data) -> Data:
    """Change the class's students. `action` is add, rename, merge, remove or restore."""
    with desk.gradebook(asked["class"]).writing() as record:
        journal.log(record, _change_students(Roster(record), asked))
    desk.publish_soon(asked["class"])
    return {}


def _change_students(roster: Roster, asked: Data) -> Message:
    """Carry out a request of `student`, and say what it did."""
    if asked["action"] == "add":
        return say("desk.done.add", name=roster.add(asked["surname"], asked["given_name"]).name)
    if asked["action"] == "merge":
        told = []
        for into_id, *other_ids in asked["groups"]:
            for other_id in other_ids:
                into, other = _students(roster, [into_id, other_id])
                kept = roster.merge(other, into)
                gone = into if kept == other else other
                into_id = kept.id
                told.append(say("desk.done.merge", name=gone.name, other=kept.name))
        return concatenated(told)
    [chosen] = _students(roster, [asked["student"]])
    if asked["action"] == "rename":
        renamed = roster.rename(chosen, asked["surname"], asked["given_name"])
        return say("desk.done.rename", name=chosen.name, other=renamed.name)
    if asked["action"] not in ("remove", "restore"):
        raise Stale
    roster.update(replace(chosen, is_removed=True) if asked["action"] == "remove" else restored(chosen))
    return say("desk.done." + asked["action"], name=chosen.name)


@change
def class_list(desk: OpenCourse, asked: Data) -> Data:
    """Show how a class list would be read and matched. It replaces the class's only if it `is_confirmed`."""
    names = read_class_list(base64.b64decode(asked["content"]), asked["name"] or say("history.pasted-list"))
    with desk.gradebook(asked["class"]).writing() as record:
        roster, found = Roster(record), match_class_list(record, names)
        if asked["is_confirmed"]:
            set_class_list(record, names)
            desk.publish_soon(asked["class"])
    return {
        "students": [
            {**vars(name), "known_as": known.name if known else ""}
            for name, known in zip(names, found, strict=True)
        ],
        "unlisted": [roster.shown_name(each) for each in roster.present if each not in found],
    }


# Classes


@change
def new_class(desk: OpenCourse, asked: Data) -> Data:
    classroom = Classroom.named(desk.root, asked["name"])
    classroom.folder.mkdir(parents=True, exist_ok=True)
    return {"name": classroom.name}


@change
def rename_class(desk: OpenCourse, asked: Data) -> Data:
    with _folder_at_rest(desk, asked["class"]) as gradebook:
        name = classes.rename_class(gradebook, asked["name"]).name
    desk.publish_soon(name)
    return {"name": name}


@change
def delete_class(desk: OpenCourse, asked: Data) -> Data:
    with _folder_at_rest(desk, asked["class"]) as gradebook:
        return {"name": classes.delete_class(gradebook.classroom)}


@change
def restore_class(desk: OpenCourse, asked: Data) -> Data:
    return {"name": classes.restore_class(Classroom(desk.root, checked_name(asked["name"]))).name}


# The journal


@change
def undo(desk: OpenCourse, asked: Data) -> Data:
    """Undo the action of an `entry`; by default, the class's last.

    That must be the `expected` one, if the page names one: another tab may have done something since.
    """
    return _set_undone(desk, asked, is_undone=True)


@change
def redo(desk: OpenCourse, asked: Data) -> Data:
    """Redo the action of an `entry`; by default, the last that was undone."""
    return _set_undone(desk, asked, is_undone=False)


def _set_undone(desk: OpenCourse, asked: Data, is_undone: bool) -> Data:
    gradebook = desk.gradebook(asked["class"])
    with gradebook.reading() as record:
        default = journal.next_to_undo(record) if is_undone else journal.next_to_redo(record)
        if (entry_id := asked.get("entry") or default) is None:
            raise Refusal(say("refusal.nothing-to-undo" if is_undone else "refusal.nothing-to-redo"))
        entry = journal.entry_of(record, entry_id)
    if is_undone and asked.get("expected") not in (None, entry.id):
        raise Refusal(say("refusal.not-the-last", action=journal.described(entry)))
    with _folder_at_rest(desk, asked["class"]) if classes.OLD_NAME in entry.place else nullcontext():
        classroom = classes.set_undone(gradebook, entry, is_undone)
    place = {key: entry.place.get(key, "") for key in ("stage", "student", "question")}
    desk.publish_soon(classroom.name, "")
    for other in Classroom.all_with_unnamed(desk.root) if entry.move else ():
        desk.publish_soon(other.name, place["stage"])
    return {"entry": entry.id, "text": spaced(journal.described(entry)), "class": classroom.name, **place}


@contextmanager
def _folder_at_rest(desk: OpenCourse, class_name: str) -> Iterator[Gradebook]:
    """The gradebook of a class whose folder may be renamed: no results or copies are being written in it."""
    with desk.publishing:
        gradebook = desk.gradebook(class_name)
        if desk.grading == gradebook.classroom:
            raise Refusal(say("refusal.busy"))
        store = Store(gradebook.classroom)
        if desk.links.is_alive(store.classroom) or is_running(store):
            raise Refusal(say("desk.link.error.close-first"))
        if is_filing(store):
            raise Refusal(say("refusal.busy"))
        yield gradebook


def _students(roster: Roster, student_ids: list[str]) -> list[Student]:
    """The students of these ids, which must all differ and still be in use."""
    if not student_ids or len(roster.students.keys() & student_ids) != len(student_ids):
        raise Stale
    return [roster.students[student_id] for student_id in student_ids]


def _versions(view: StageRecord, version_ids: list[str]) -> list[Version]:
    """The versions of these ids, oldest first."""
    versions = [version for each in view.roster.students.values() for version in view.versions(each)]
    wanted = [version for version in versions if version.id in version_ids]
    if not wanted or len(wanted) != len(set(version_ids)):
        raise Stale
    return wanted


def _scale_of(view: StageRecord, question_id: str) -> Scale:
    if question_id not in (question.id for question in view.assignment.questions):
        raise Stale
    return Scale.of(view.record, view.assignment, question_id)
