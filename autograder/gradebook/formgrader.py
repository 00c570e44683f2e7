"""Take into the record what the teacher typed in Formgrader, which writes to nbgrader's tables alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import or_, select

from autograder.gradebook import journal
from autograder.gradebook.autograded import WORD_JOINER
from autograder.gradebook.mirror import (
    COMMENTS,
    GRADES,
    NOTEBOOK_NOTE,
    NOTEBOOKS,
    STAGE_NOTE,
    STUDENT_NOTE,
    STUDENTS,
)
from autograder.gradebook.record import Record
from autograder.gradebook.students import with_name
from autograder.gradebook.tables import ManualMark, MirrorNote, Student, Version
from autograder.messages import listed, say

UNMARKED = {"points": None, "extra_credit": None, "comment": "", "items": None, "needs_a_new_look": False}


def has_edits(record: Record) -> bool:
    return any(_edited_students(record)) or any(_edited_marks(record))


def take_in_edits(record: Record) -> None:
    """Record the edits as actions of the teacher's, which can be undone like any other."""
    students = list(_edited_students(record))
    for student in students:
        record.put(student)
        record.touched_stages.add("")
    journal.log(record, say("history.nbgrader-students", names=listed(each.name for each in students)))
    marks = list(_edited_marks(record))
    for _, mark in marks:
        record.put(replace(mark, given_at=record.now))
    journal.log(record, say("history.formgrader", names=listed(name for name, _ in marks)))


def _edited_students(record: Record) -> Iterator[Student]:
    """The students who were added, renamed or removed through nbgrader."""
    written = {note.key: note.value for note in record.rows(MirrorNote, kind=STUDENT_NOTE)}
    known = {student.id: student for student in record.rows(Student)}
    rows = record.connection.execute(select(STUDENTS)).all()
    for student_id in (written.keys() & known.keys()) - {row.id for row in rows}:
        if not (known[student_id].is_removed or known[student_id].merged_into):
            yield replace(known[student_id], is_removed=True)
    for row in rows:
        names = [row.last_name or "", row.first_name or ""]
        if row.id in written and written[row.id] == names:
            continue
        surname, given_name = (name.replace(WORD_JOINER, "") for name in names)
        if not surname:
            surname, given_name = given_name or row.id, ""
        student = with_name(known.get(row.id, Student(row.id, "")), surname, given_name)
        if row.id not in known or (row.id in written and student != known[row.id]):
            yield student


def _edited_marks(record: Record) -> Iterator[tuple[str, ManualMark]]:
    """The marks that differ from what was last written for them, each with its student's name."""
    layouts = {note.key: note.value for note in record.rows(MirrorNote, kind=STAGE_NOTE)}
    grades, comments = typed_in(record)
    existing = set(record.connection.scalars(select(NOTEBOOKS.c.id)))
    for note in record.rows(MirrorNote, kind=NOTEBOOK_NOTE):
        written = note.value["marks"]
        if note.key not in existing or not (written or note.key in grades or note.key in comments):
            continue
        layout = layouts[note.stage]
        for cell_id, question in layout["grades"].items():
            before = written.get(question, UNMARKED)
            points, extra_credit, is_flagged = grades[note.key].get(cell_id, (None, None, False))
            takes_comments = question in layout["comments"].values()
            comment = (
                comment_on(question, comments[note.key], layout) if takes_comments else before["comment"]
            )
            is_same = (points, extra_credit, comment) == (
                before["points"],
                before["extra_credit"],
                before["comment"],
            )
            # Formgrader takes its flag off a mark when the teacher saves it again.
            is_confirmed = before["needs_a_new_look"] and not is_flagged
            if (is_confirmed or not is_same) and record.get(Version, note.value["version"]):
                items = before["items"] if points == before["points"] else None
                mark = ManualMark(note.value["version"], note.stage, question, layout["maxima"][question])
                edited = replace(mark, points=points, extra_credit=extra_credit, comment=comment, items=items)
                yield note.value["name"], edited


def comment_on(question: str, by_cell: Mapping[str, str], layout: Mapping[str, Any]) -> str:
    """A question's comment: all that was typed under its cells, in one notebook."""
    cells = [cell for cell, owner in layout["comments"].items() if owner == question]
    return "\n\n".join(by_cell[cell] for cell in cells if cell in by_cell)


def typed_in(record: Record) -> tuple[dict[str, dict[str, Any]], dict[str, dict[str, str]]]:
    """The grades and the comments that hold something of the teacher's, by notebook and then by cell."""
    grades: dict[str, dict[str, Any]] = defaultdict(dict)
    is_given = or_(GRADES.c.manual_score.is_not(None), GRADES.c.extra_credit.is_not(None))
    for row in record.connection.execute(select(GRADES).where(is_given)):
        grades[row.notebook_id][row.cell_id] = row.manual_score, row.extra_credit, row.needs_manual_grade
    comments: dict[str, dict[str, str]] = defaultdict(dict)
    for row in record.connection.execute(select(COMMENTS).where(COMMENTS.c.manual_comment != "")):
        comments[row.notebook_id][row.cell_id] = row.manual_comment
    return grades, comments
