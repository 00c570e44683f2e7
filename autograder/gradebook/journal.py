"""The journal of what the teacher did. Any action can be undone, and then redone.

An entry holds each row as it was before and after the action. Undoing puts the earlier rows back, provided
that they are still as the action left them and that nothing has come to depend on them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import func, select

from autograder.gradebook.record import Record
from autograder.gradebook.tables import TABLES, JournalEntry, ManualMark, Settlement, Student, Version
from autograder.messages import Message, from_data, say, to_data
from autograder.model import Refusal

ROW_CLASSES: dict[str, Any] = {table.name: row_class for row_class, table in TABLES.items()}
JOURNAL = TABLES[JournalEntry]
# A row's table and id.
Key = tuple[str, str]
# What the `place` of an entry holds if students made it, by handing in on the class link.
BY_STUDENTS = {"by": "students"}
IS_TEACHERS = JOURNAL.c.place["by"].as_string().is_(None)


def log(
    record: Record, description: Message, move: dict[str, Any] | None = None, **place: str
) -> JournalEntry | None:
    """Close an action: enter what it changed in the journal. One that changed nothing gets no entry."""
    entry_id, changes = record.now, record.take_changes()
    if not changes:
        return None
    entry = JournalEntry(entry_id, current_date(), to_data(description), changes, place, move=move)
    record.put(entry)
    return entry


def current_date() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def described(entry: JournalEntry) -> Message:
    """What an action was, in today's language."""
    description: Message = from_data(entry.description)
    return description


def entry_of(record: Record, entry_id: int) -> JournalEntry:
    if entry := record.get(JournalEntry, entry_id):
        return entry
    raise Refusal(say("refusal.cannot-undo"))


def latest_entries(record: Record, count: int, before: int | None = None) -> list[JournalEntry]:
    """A page of the journal, newest first."""
    query = select(JOURNAL).where(JOURNAL.c.id < (before or record.now)).order_by(JOURNAL.c.id.desc())
    return [JournalEntry(*values) for values in record.connection.execute(query.limit(count))]


def other_half(record: Record, token: str) -> JournalEntry | None:
    """This class's entry for the move that bears this token, if it has one."""
    query = select(JOURNAL.c.id).where(JOURNAL.c.move["token"].as_string() == token)
    return record.get(JournalEntry, record.connection.scalar(query))


def take_back(record: Record, entry_id: int | None, place: Mapping[str, str]) -> bool:
    """Undo an action and erase its entry, if it is the last of the journal and concerns this `place`."""
    last = next(iter(latest_entries(record, 1)), None)
    if last is None or last.id != entry_id or last.undo_rank or last.place != place:
        return False
    set_undone(record, last, is_undone=True)
    record.delete(last)
    return True


def next_to_undo(record: Record) -> int | None:
    """The id of the teacher's last action that still stands. Ctrl+Z must never take back a student's copy."""
    last: int | None = record.connection.scalar(
        select(func.max(JOURNAL.c.id)).where(JOURNAL.c.undo_rank == 0, IS_TEACHERS)
    )
    return last


def next_to_redo(record: Record) -> int | None:
    """The id of the action that was undone last, unless the teacher has done something else since."""
    teachers_last = record.connection.scalar(select(func.max(JOURNAL.c.id)).where(IS_TEACHERS)) or 0
    undone = select(JOURNAL.c.id).where(JOURNAL.c.undone_at.between(teachers_last + 1, record.now))
    last: int | None = record.connection.scalar(undone.order_by(JOURNAL.c.undo_rank.desc()).limit(1))
    return last


def set_undone(record: Record, entry: JournalEntry, is_undone: bool) -> None:
    """Undo an action, or redo it. A refusal names the entry that stands in the way."""
    if bool(entry.undo_rank) == is_undone:
        return
    expected, wanted = ("after", "before") if is_undone else ("before", "after")
    for change in entry.changes:
        row_class = ROW_CLASSES[change["table"]]
        current = record.get(row_class, change["id"])
        if current != (change[expected] and row_class(**change[expected])):
            raise _obstacle(record, entry, {(change["table"], change["id"])})
        if change[wanted]:
            record.put(row_class(**change[wanted]))
        else:
            record.delete(current)
    if broken := set(_broken_links(record)):
        raise _obstacle(record, entry, broken)
    record.take_changes()
    last_rank = record.connection.scalar(select(func.max(JOURNAL.c.undo_rank)))
    undo_rank, undone_at = (last_rank + 1, record.now) if is_undone else (0, 0)
    record.put(replace(entry, undo_rank=undo_rank, undone_at=undone_at))


def _broken_links(record: Record) -> Iterator[Key]:
    """Both ends of each link to a row that is absent, and the students who are merged in a circle."""
    links = [
        (Version, "student_id", Student),
        (Student, "merged_into", Student),
        (ManualMark, "version_id", Version),
        (Settlement, "version_id", Version),
    ]
    for row_class, name, target_class in links:
        table, target = TABLES[row_class], TABLES[target_class]
        link = table.c[name]
        dangling = select(table.c.id, link).where(link != "", link.not_in(select(target.c.id)))
        for row_id, target_id in record.connection.execute(dangling):
            yield table.name, row_id
            yield target.name, target_id
    merged_into = {student.id: student.merged_into for student in record.rows(Student)}
    for student_id in merged_into:
        if _leads_back(student_id, merged_into):
            yield TABLES[Student].name, student_id


def _leads_back(student_id: str, merged_into: Mapping[str, str]) -> bool:
    reached = merged_into[student_id]
    for _ in merged_into:
        if reached in ("", student_id):
            break
        reached = merged_into.get(reached, "")
    return reached == student_id


def _obstacle(record: Record, entry: JournalEntry, keys: set[Key]) -> Refusal:
    """The refusal that names the other action which changed one of these rows."""
    others = [
        other
        for other in reversed(record.rows(JournalEntry))
        if other.id != entry.id and any((change["table"], change["id"]) in keys for change in other.changes)
    ]
    later = [other for other in others if other.id > entry.id and not other.undo_rank]
    needed = [other for other in others if other.id < entry.id and other.undo_rank]
    if not later and needed:
        return Refusal(say("refusal.redo-first", action=described(needed[0])))
    if standing := later or [other for other in others if not other.undo_rank]:
        return Refusal(say("refusal.undo-first", action=described(standing[0])))
    return Refusal(say("refusal.cannot-undo"))
