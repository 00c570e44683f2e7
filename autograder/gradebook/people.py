"""A class's students, and the teacher's changes to the list. None deletes anything, so each can be undone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbgrader import api

from autograder.gradebook.autograded import WORD_JOINER, inert
from autograder.gradebook.book import STEPS, Book
from autograder.gradebook.tables import HandIn, Person
from autograder.messages import say
from autograder.model import Refusal

PLATFORM_ID = re.compile(r"(moodle|vpl)-(\d+)")
JOURNAL = "people/journal"
LONGEST_NAME = 128


@dataclass
class Member:
    """A student, with the `ids`, `names` and `keys` of all the records that were merged into theirs."""

    id: str
    name: str
    ids: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)
    doubted: str = ""
    is_removed: bool = False


def bare_name(student_id: str, name: str) -> str:
    """Without the platform's number, which tells namesakes apart."""
    found = PLATFORM_ID.fullmatch(student_id)
    return name.removesuffix(f" ({found[2]})") if found else name


def key_of(student_id: str, stage: str) -> str:
    """What a platform's id is worth. VPL's follows a user; Moodle's, or a file's name, holds for a stage."""
    return student_id if student_id.startswith("vpl-") else f"{stage}/{student_id}"


def members(book: Book) -> dict[str, Member]:
    """By id. A student whom nbgrader or an earlier release entered is known by their id and their name."""
    people = {person.student_id: person for person in book.db.query(Person)}
    stages = defaultdict(list)
    submitted = book.db.query(api.SubmittedAssignment.student_id, api.Assignment.name)
    for student_id, stage in submitted.join(api.SubmittedAssignment.assignment):
        stages[student_id].append(stage)
    rows = book.db.query(api.Student.id, api.Student.last_name, api.Student.first_name)
    names = {row.id: _name_of(row) for row in rows}
    found: dict[str, Member] = {}
    for student_id, name in names.items():
        owner = student_id
        while owner in people and people[owner].merged_into in names:
            owner = people[owner].merged_into
        member = found.setdefault(owner, Member(owner, names[owner]))
        member.ids.append(student_id)
        if person := people.get(student_id):
            member.names.update(person.names)
            member.keys.update(person.keys)
        else:
            member.names.add(bare_name(student_id, name))
            member.keys.update(key_of(student_id, stage) for stage in stages[student_id])
    for member in found.values():
        if person := people.get(member.id):
            member.is_removed = person.is_removed
            member.doubted = person.doubted if len(member.ids) == 1 else ""
    return found


def add(book: Book, member: Member) -> None:
    # Formgrader shows a first name that is absent as "None".
    book.db.add(api.Student(id=member.id, last_name=inert(member.name), first_name=""))
    book.db.merge(Person(student_id=member.id, names=[], keys=[], doubted=member.doubted))


def remember(book: Book, member: Member, name: str, key: str) -> None:
    """The student came under this name and this key."""
    if name not in member.names or key not in member.keys:
        person = _person(book, member)
        person.names, person.keys = sorted({*person.names, name}), sorted({*person.keys, key})
        member.names.add(name)
        member.keys.add(key)


def set_name(book: Book, student_id: str, name: str) -> None:
    book.db.query(api.Student).filter_by(id=student_id).update({"last_name": inert(name), "first_name": ""})


def rename(book: Book, member: Member, name: str) -> None:
    name = " ".join(name.split())
    others = (other for other in members(book).values() if other.id != member.id)
    if not 0 < len(name) <= LONGEST_NAME or any(other.name.casefold() == name.casefold() for other in others):
        raise Refusal(say("refusal.student-name"))
    row, person = book.nbgrader.find_student(member.id), _person(book, member)
    before = {"last_name": row.last_name, "first_name": row.first_name}
    _log(book, "rename", member, other=name, before=before, is_new=name not in person.names)
    person.names = sorted({*person.names, name})
    set_name(book, member.id, name)
    book.db.commit()


def remove(book: Book, member: Member) -> None:
    """They leave the desk and the results. Their copies and marks stay in the gradebook."""
    _person(book, member).is_removed = True
    _log(book, "remove", member)
    book.db.commit()


def restore(book: Book, member: Member) -> None:
    _person(book, member).is_removed = False
    _log(book, "restore", member)
    book.db.commit()


def merge(book: Book, member: Member, into: Member, stages: list[str], carried: list[Any]) -> None:
    """At `stages`, `member`'s copy is the one that counts. The other stays under their hidden id."""
    _person(book, into)
    _person(book, member).merged_into = into.id
    _log(book, "merge", member, other=into.name, into=into.id, stages=stages, carried=carried)
    _swap_and_commit(book, member.id, into.id, stages)


def last_change(book: Book) -> dict[str, Any] | None:
    """With its `rank`, by which a page says which change it means to undo."""
    journal = book.setting(JOURNAL, [])
    return {**journal[-1], "rank": len(journal)} if journal else None


def undo(book: Book) -> None:
    *earlier, change = book.setting(JOURNAL)
    book.change_setting(JOURNAL, earlier)
    person = book.db.get(Person, change["id"])
    if change["action"] == "merge":
        person.merged_into = ""
        _swap_and_commit(book, change["id"], change["into"], change["stages"])
        return
    if change["action"] == "rename":
        book.db.query(api.Student).filter_by(id=change["id"]).update(change["before"])
        if change["is_new"]:
            person.names = [name for name in person.names if name != change["other"]]
    else:
        person.is_removed = change["action"] == "restore"
    book.db.commit()


def _name_of(row: Any) -> str:
    return " ".join(filter(None, [row.last_name, row.first_name])).replace(WORD_JOINER, "") or str(row.id)


def _person(book: Book, member: Member) -> Any:
    person = book.db.get(Person, member.id)
    if person is None:
        person = Person(student_id=member.id, names=sorted(member.names), keys=sorted(member.keys))
        book.db.add(person)
    return person


def _log(book: Book, action: str, member: Member, other: str = "", **details: object) -> None:
    change = {"action": action, "id": member.id, "name": member.name, "other": other, **details}
    book.change_setting(JOURNAL, [*book.setting(JOURNAL, []), change])


def _swap_and_commit(book: Book, first: str, second: str, stages: list[str]) -> None:
    """Exchange two records' work. Doing it again undoes it."""
    other = {first: second, second: first}
    for stage in stages:
        submissions = book.db.query(api.SubmittedAssignment).filter_by(name=stage)
        rows = [
            *submissions.filter(api.SubmittedAssignment.student_id.in_(other)),
            *book.db.query(HandIn).filter(HandIn.stage == stage, HandIn.student_id.in_(other)),
        ]
        owners = [other[row.student_id] for row in rows]
        # No student may have two submissions, even for a moment.
        for row in rows:
            if isinstance(row, api.SubmittedAssignment):
                row.student_id = None
        book.db.flush()
        for row, owner in zip(rows, owners, strict=True):
            row.student_id = owner
    book.db.flush()
    with ExitStack() as on_failure:
        for source, target in _moves(book, first, second, stages):
            if source.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                source.rename(target)
                on_failure.callback(target.rename, source)
        book.db.commit()
        on_failure.pop_all()


def _moves(book: Book, first: str, second: str, stages: list[str]) -> Iterator[tuple[Path, Path]]:
    for stage in stages:
        for step in STEPS:
            one, other = book.place(step, first, stage), book.place(step, second, stage)
            spare = one.with_name(f".{one.name}.moving")
            yield from ((one, spare), (other, one), (spare, other))
