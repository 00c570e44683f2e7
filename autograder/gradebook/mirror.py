"""Copy the record into nbgrader's own tables, so that Formgrader and nbgrader's commands see the same marks.

Each row's id is made from the version that it shows. So a Formgrader page that was opened on an older version
can no longer save, rather than mark an answer that it does not show.
"""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from nbgrader import api
from sqlalchemy import Table, bindparam, select

from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.gradebook.answers import answer_cells
from autograder.gradebook.autograded import inert
from autograder.gradebook.cells import master_cells, register_cells
from autograder.gradebook.final import FinalCopy, FinalMark
from autograder.gradebook.lateness import parse_timestamp
from autograder.gradebook.record import Record
from autograder.gradebook.stage import StageRecord, begun_stages
from autograder.gradebook.students import Roster
from autograder.gradebook.tables import MirrorNote, short_digest

STUDENTS, SUBMISSIONS = api.Student.__table__, api.SubmittedAssignment.__table__
NOTEBOOKS, CELLS = api.SubmittedNotebook.__table__, api.BaseCell.__table__
ASSIGNMENTS = api.Assignment.__table__
GRADES, COMMENTS = api.Grade.__table__, api.Comment.__table__
# The kinds of `MirrorNote`. A student's holds their names. A stage's holds the master that its cells come
# from, and a notebook's the version that it shows, with the teacher's marks.
STUDENT_NOTE, STAGE_NOTE, NOTEBOOK_NOTE = "student", "stage", "notebook"

Rows = dict[str, dict[str, Any]]


def update(record: Record, course: Course, course_id: str) -> list[str]:
    """Write what has changed. Returns the stages at which `autograded/` has other copies to show."""
    touched, outdated = record.touched_stages, outdated_stages(record, course)
    if "" in touched:
        _write_students(record)
    redrawn = []
    for stage in sorted(
        begun_stages(record) | {note.key for note in record.rows(MirrorNote, kind=STAGE_NOTE)}
    ):
        is_whole = stage in outdated or bool(touched & {stage, ""})
        if not (is_whole or stage in record.marked_versions):
            continue
        assignment = course.assignments.get(stage)
        if assignment is None or assignment.fault:
            forget_master(record, stage)
            continue
        view = StageRecord(record, assignment)
        # Marking is the commonest action, and must not wait for the rows of the whole class.
        students = None if is_whole else view.owners(record.marked_versions[stage])
        if _write_stage(view, course_id, students) or stage in outdated:
            redrawn.append(stage)
    if "" in touched:
        _drop_students(record)
    return redrawn


def outdated_stages(record: Record, course: Course) -> set[str]:
    """The stages whose master has changed since their rows were written."""
    written = {note.key: note.value["master"] for note in record.rows(MirrorNote, kind=STAGE_NOTE)}
    return {
        stage
        for stage in (begun_stages(record) | written.keys()) & course.assignments.keys()
        if not course.assignment(stage).fault and written.get(stage) != _digest_of(course.assignment(stage))
    }


def forget_master(record: Record, stage: str) -> None:
    """Have a stage's rows written anew, as soon as its master can be read."""
    for note in record.rows(MirrorNote, kind=STAGE_NOTE, key=stage):
        record.put(MirrorNote(STAGE_NOTE, stage, stage, {**note.value, "master": ""}))


@cache
def _digest_of(assignment: Assignment) -> str:
    cells = [(slot.master.source, slot.master.nbgrader) for slot in assignment.slots]
    return short_digest(json.dumps([[part.notebook for part in assignment.parts], cells]))


# Students


def _write_students(record: Record) -> None:
    present = {row.id: row for row in record.connection.execute(select(STUDENTS))}
    for student in Roster(record).present:
        # Formgrader shows a name's HTML as HTML.
        names = {"last_name": inert(student.surname), "first_name": inert(student.given_name)}
        if student.id not in present:
            record.connection.execute(STUDENTS.insert(), {"id": student.id, **names})
        elif any(getattr(present[student.id], column) != name for column, name in names.items()):
            record.connection.execute(STUDENTS.update().where(STUDENTS.c.id == student.id), names)
        record.put(MirrorNote(STUDENT_NOTE, student.id, "", list(names.values())))


def _drop_students(record: Record) -> None:
    """Drop the students who have left the class, unless nbgrader holds something of theirs that we do not."""
    present = {student.id for student in Roster(record).present}
    with_a_submission = set(record.connection.scalars(select(SUBMISSIONS.c.student_id)))
    for row in record.connection.execute(select(STUDENTS)).all():
        if not (row.id in present or row.id in with_a_submission or row.email or row.lms_user_id):
            record.connection.execute(STUDENTS.delete().where(STUDENTS.c.id == row.id))
            record.delete(MirrorNote(STUDENT_NOTE, row.id, "", None))


# Marks


def _write_stage(stage: StageRecord, course_id: str, students: Collection[str] | None) -> bool:
    """Write a stage's submissions, grades and comments, for these student ids or for all.

    Returns whether the copies that Formgrader shows have changed.
    """
    record, layout = stage.record, layout_of(stage, course_id)
    copies = {
        _notebook_id(final, notebook["name"]): (final, notebook)
        for final in stage.copies(students)
        for notebook in layout["notebooks"]
        if final.is_handed_in
    }
    notes = {note.key: note for note in record.rows(MirrorNote, kind=NOTEBOOK_NOTE, stage=stage.stage)}
    is_submission = SUBMISSIONS.c.assignment_id == layout["assignment"]
    is_notebook = NOTEBOOKS.c.notebook_id.in_([notebook["id"] for notebook in layout["notebooks"]])
    # What nbgrader alone has graded stays as it is, until that student has a copy here.
    is_notebook &= NOTEBOOKS.c.id.not_in(_left_to_nbgrader(stage))
    of_other_notebooks = select(NOTEBOOKS.c.assignment_id).where(~is_notebook)
    if students is not None:
        is_submission &= SUBMISSIONS.c.student_id.in_(students)
        is_notebook &= NOTEBOOKS.c.assignment_id.in_(select(SUBMISSIONS.c.id).where(is_submission))
        notes = {key: note for key, note in notes.items() if note.value["student"] in students}
    submissions, notebooks = _read(record, SUBMISSIONS, is_submission), _read(record, NOTEBOOKS, is_notebook)
    of_this_stage = select(NOTEBOOKS.c.id).where(is_notebook)
    grades = _read(record, GRADES, GRADES.c.notebook_id.in_(of_this_stage))
    comments = _read(record, COMMENTS, COMMENTS.c.notebook_id.in_(of_this_stage))

    # A submission's row outlives its copy if it holds what the record lacks: an extension, or another
    # notebook.
    in_use = set(record.connection.scalars(of_other_notebooks))
    new_submissions = {key: row for key, row in submissions.items() if row["extension"] or key in in_use}
    submission_ids = {row["student_id"]: key for key, row in submissions.items()}
    new_notebooks: Rows = {}
    new_grades: Rows = {}
    new_comments: Rows = {}
    has_changed = copies.keys() != notes.keys()
    for notebook_id, (final, notebook) in copies.items():
        student_id, note = final.student.id, _note_of(notebook_id, final, notebook, stage.stage)
        earlier = notes[notebook_id].value if notebook_id in notes else {}
        has_changed |= earlier.get("shown") != note.value["shown"]
        submission_id = submission_ids.get(student_id) or short_digest(student_id, layout["assignment"])
        new_submissions[submission_id] = {
            "assignment_id": layout["assignment"],
            "student_id": student_id,
            "timestamp": parse_timestamp(final.timestamp),
        }
        # The teacher may flag a copy in Formgrader too, so the flag is ours only when our concerns change.
        is_their_flag = notebook_id in notebooks and earlier.get("flagged") == note.value["flagged"]
        new_notebooks[notebook_id] = {
            "assignment_id": submission_id,
            "notebook_id": notebook["id"],
            "flagged": notebooks[notebook_id]["flagged"] if is_their_flag else note.value["flagged"],
            # nbgrader adds up the penalties of a submission's notebooks.
            "late_submission_penalty": (notebook == layout["notebooks"][0] and final.penalty) or None,
        }
        new_grades |= _grade_rows(notebook_id, final, _of_notebook(layout["grades"], notebook))
        new_comments |= _comment_rows(notebook_id, final, _of_notebook(layout["comments"], notebook))
        if notes.get(notebook_id) != note:
            record.put(note)
    for notebook_id in notes.keys() - copies.keys():
        record.delete(notes[notebook_id])
    _replace_rows(
        record,
        [
            (SUBMISSIONS, submissions, new_submissions),
            (NOTEBOOKS, notebooks, new_notebooks),
            (GRADES, grades, new_grades),
            (COMMENTS, comments, new_comments),
        ],
    )
    return has_changed


def nbgraders_own_notebooks(record: Record, stage: str) -> dict[str, str]:
    """The rows of a stage's submitted notebooks that we did not write: the student's id, by the row's."""
    ours = {note.key for note in record.rows(MirrorNote, kind=NOTEBOOK_NOTE, stage=stage)}
    rows = select(NOTEBOOKS.c.id, SUBMISSIONS.c.student_id).select_from(
        NOTEBOOKS.join(SUBMISSIONS).join(ASSIGNMENTS)
    )
    found = record.connection.execute(rows.where(ASSIGNMENTS.c.name == stage))
    return {row.id: row.student_id for row in found if row.id not in ours}


def _left_to_nbgrader(stage: StageRecord) -> list[str]:
    """Those of nbgrader's own rows whose student is in the class, and has no copy in the record."""
    students, rows = stage.roster.students, nbgraders_own_notebooks(stage.record, stage.stage)
    return [
        row_id
        for row_id, student_id in rows.items()
        if student_id in students and not stage.copy(students[student_id]).is_handed_in
    ]


def layout_of(stage: StageRecord, course_id: str) -> dict[str, Any]:
    """The ids that nbgrader gives to a stage and to its cells, after recording the master if it has changed.

    "grades" maps the id of each graded cell to its question. "comments" does so for the cells under which
    Formgrader takes a comment, in the master's order. Each of "notebooks" has its "id" and its "questions",
    and a "name" unless it is the stage's.
    """
    record, assignment = stage.record, stage.assignment
    for note in record.rows(MirrorNote, kind=STAGE_NOTE, key=stage.stage):
        if note.value["master"] == _digest_of(assignment):
            is_its_own = CELLS.c.notebook_id.in_([notebook["id"] for notebook in note.value["notebooks"]])
            if record.connection.scalar(select(CELLS.c.id).where(is_its_own)):
                return dict(note.value)
    layout: dict[str, Any] = {"master": _digest_of(assignment), "notebooks": [], "grades": {}, "comments": {}}
    layout["maxima"] = {question.id: question.maximum for question in assignment.questions}
    for part in assignment.parts:
        cells, name_of = master_cells(record, part), partial(assignment.name_of, part)
        layout["assignment"], notebook_id = register_cells(
            record, course_id, stage.stage, part.notebook, cells
        )
        rows = record.connection.execute(select(CELLS).filter_by(notebook_id=notebook_id)).all()
        commented = {row.name: row.id for row in rows if row.type != "GradeCell"}
        layout["grades"] |= {row.id: name_of(row.name) for row in rows if row.type != "SolutionCell"}
        layout["comments"] |= {
            commented[cell]: name_of(question)
            for cell, question in _owners(part).items()
            if cell in commented
        }
        layout["notebooks"].append(
            {
                "id": notebook_id,
                "name": "" if part.notebook == stage.stage else part.notebook,
                "questions": [name_of(question.id) for question in part.questions],
            }
        )
    record.put(MirrorNote(STAGE_NOTE, stage.stage, stage.stage, layout))
    return layout


def _owners(part: Assignment) -> dict[str, str]:
    """The question that each cell of a notebook belongs to, in order. Those below the last belong to it."""
    if not part.questions:
        return {}
    owners = {slot.name: question for question, slots in answer_cells(part).items() for slot in slots}
    owners |= {question.id: question.id for question in part.questions}
    return {slot.name: owners.get(slot.name, part.questions[-1].id) for slot in part.slots}


def _of_notebook(questions_by_cell: Mapping[str, str], notebook: Mapping[str, Any]) -> dict[str, str]:
    return {
        cell: question for cell, question in questions_by_cell.items() if question in notebook["questions"]
    }


def _notebook_id(final: FinalCopy, name: str) -> str:
    assert final.version
    return short_digest(final.student.id, final.version.id + name)


def _note_of(notebook_id: str, final: FinalCopy, notebook: Mapping[str, Any], stage: str) -> MirrorNote:
    assert final.version
    marks = {
        question: {
            "points": mark.manual_points,
            "extra_credit": mark.extra_credit,
            "comment": mark.comment,
            "items": mark.items,
            "needs_a_new_look": mark.needs_a_new_look,
        }
        for question, mark in final.marks.items()
        if mark.manual and question in notebook["questions"]
    }
    value = {
        "version": final.version.id,
        "student": final.student.id,
        "name": final.name,
        "shown": [final.version.result_id, final.timestamp],
        "flagged": bool(final.concerns),
        "marks": marks,
    }
    return MirrorNote(NOTEBOOK_NOTE, notebook_id, stage, value)


def _grade_rows(notebook_id: str, final: FinalCopy, questions_by_cell: Mapping[str, str]) -> Rows:
    rows = {}
    for cell_id, question in questions_by_cell.items():
        mark: FinalMark = final.marks[question]
        rows[short_digest(notebook_id, cell_id)] = {
            "notebook_id": notebook_id,
            "cell_id": cell_id,
            "auto_score": mark.automatic_points,
            "manual_score": mark.manual_points,
            "extra_credit": mark.extra_credit,
            "needs_manual_grade": mark.points is None or mark.needs_a_new_look,
        }
    return rows


def _comment_rows(notebook_id: str, final: FinalCopy, questions_by_cell: Mapping[str, str]) -> Rows:
    """A question's comment goes under the last of its cells."""
    last_cells = {question: cell_id for cell_id, question in questions_by_cell.items()}
    rows = {}
    for cell_id, question in questions_by_cell.items():
        comment = final.marks[question].comment if last_cells[question] == cell_id else ""
        row = {"notebook_id": notebook_id, "cell_id": cell_id, "manual_comment": comment or None}
        rows[short_digest(notebook_id, cell_id)] = row
    return rows


def _read(record: Record, table: Table, condition: Any) -> Rows:
    return {
        row["id"]: dict(row) for row in record.connection.execute(select(table).where(condition)).mappings()
    }


def _replace_rows(record: Record, tables: Sequence[tuple[Table, Rows, Rows]]) -> None:
    """Turn each table's present rows into the wanted ones. A table may refer to those before it."""
    for table, present, wanted in reversed(tables):
        _delete(record, table, present.keys() - wanted.keys())
    for table, present, wanted in tables:
        if added := [{"id": key, **row} for key, row in wanted.items() if key not in present]:
            record.connection.execute(table.insert(), added)
        for key in wanted.keys() & present.keys():
            if not wanted[key].items() <= present[key].items():
                record.connection.execute(table.update().where(table.c.id == key), wanted[key])


def _delete(record: Record, table: Table, row_ids: Iterable[str]) -> None:
    if rows := [{"row_id": row_id} for row_id in row_ids]:
        record.connection.execute(table.delete().where(table.c.id == bindparam("row_id")), rows)
