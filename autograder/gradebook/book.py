"""Writes marks into nbgrader's gradebook, many copies to a transaction, and reads the teacher's back."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbformat.v4 import new_notebook
from nbgrader import api, dbutil, utils
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import NullPool, create_engine, inspect
from sqlalchemy.exc import SQLAlchemyError
from traitlets.config.loader import Config, PyFileConfigLoader

from autograder.course.assignment import Assignment, Role
from autograder.gradebook import autograded
from autograder.gradebook.cells import empty_rows, master_cells, register
from autograder.gradebook.records import Change, Copy, Mark, MarkedCopy, Student
from autograder.messages import say
from autograder.model import CannotGrade


def course_directory(root: Path) -> Any:
    """nbgrader's settings, read as it reads them, for the places of the gradebook and of `autograded/`."""
    config = Config()
    if (root / "nbgrader_config.py").is_file():
        try:
            config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
        except Exception as error:
            raise CannotGrade(f"{root / 'nbgrader_config.py'}: {error!r}") from None
    config.CourseDirectory.root = str(root)
    return CourseDirectory(config=config)


@contextmanager
def open_gradebook(course: Any) -> Iterator[Any]:
    """nbgrader's own `Gradebook`, for its `CourseDirectory`."""
    try:
        _stamp_if_new(course.db_url)
        with api.Gradebook(course.db_url, course.course_id) as book:
            yield book
    except SQLAlchemyError as error:
        raise CannotGrade(
            f"Cannot use the gradebook {course.db_url}: {getattr(error, 'orig', error)}."
        ) from None


def _stamp_if_new(url: str) -> None:
    """nbgrader starts another Python, for three seconds, to learn the version of a new gradebook."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            from alembic.migration import MigrationContext
            from alembic.script import ScriptDirectory

            MigrationContext.configure(connection).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")


class Entry:
    """One student's rows: the submitted notebook, and its grades and comments by the name of their cell."""

    def __init__(self, notebook: Any, rows: Sequence[Any], names: Mapping[str, str]) -> None:
        self.notebook = notebook
        self.grades = {names[row.cell_id]: row for row in rows if isinstance(row, api.Grade)}
        self.comments = {names[row.cell_id]: row for row in rows if isinstance(row, api.Comment)}

    def with_teachers_marks(self, marked: MarkedCopy, assignment: Assignment) -> MarkedCopy:
        """Formgrader takes comments under answers, so a test's comments are those of the answers above it."""
        comments: dict[str, str] = {}
        above: list[str] = []
        on_closed: list[str] = []
        for slot in assignment.slots:
            row = self.comments.get(slot.name)
            own = [row.manual_comment] if row and row.manual_comment else []
            if slot.role is Role.CLOSED:
                on_closed = own
            elif slot.name not in self.grades:
                above += own
            elif row:
                comments[slot.name], on_closed = "\n\n".join([*on_closed, *own]), []
            else:
                comments[slot.name], above = "\n\n".join(above), []
        marks = tuple(
            replace(self._overridden(mark), comment=comments[mark.question])
            for mark in marked.marks
            if mark.question in comments
        )
        return replace(marked, marks=marks, penalty=self.notebook.late_submission_penalty or 0)

    def _overridden(self, mark: Mark) -> Mark:
        grade = self.grades[mark.question]
        if grade.manual_score is not None:
            flag = say("look.changed-since-marked", name=mark.question) if grade.needs_manual_grade else ""
            mark = replace(mark, points=grade.manual_score, manual=True, flag=flag)
        if grade.extra_credit and mark.points is not None:
            mark = replace(mark, points=mark.points + grade.extra_credit, manual=True)
        return mark


def read_entries(book: Any, stage: str, students: Sequence[str]) -> dict[str, Entry]:
    notebook = book.find_notebook(stage, stage)
    submitted = (
        book.db.query(api.SubmittedAssignment.student_id, api.SubmittedNotebook)
        .join(api.SubmittedNotebook.assignment)
        .filter(api.SubmittedNotebook.notebook_id == notebook.id)
        .filter(api.SubmittedAssignment.student_id.in_(students))
        .all()
    )
    rows = defaultdict(list)
    for table in (api.Grade, api.Comment):
        for row in book.db.query(table).filter(table.notebook_id.in_([own.id for _, own in submitted])):
            rows[row.notebook_id].append(row)
    names = {cell.id: cell.name for cell in _cells(notebook)}
    return {student: Entry(own, rows[own.id], names) for student, own in submitted}


def _cells(notebook: Any) -> list[Any]:
    return [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]


class Recorder:
    """It gathers what the teacher should know.

    `changes` are the automatic marks that moved, `removed` the marked questions that left the master, and
    `kept` the students who could not be graded this time, and keep their earlier marks.
    """

    def __init__(self, book: Any, course: Any, assignment: Assignment) -> None:
        self._book, self._course, self._assignment = book, course, assignment
        root, stage = Path(course.root), assignment.stage
        self.changes: list[Change] = []
        self.kept: list[Student] = []
        self.removed = register(book, root, stage, stage, master_cells(assignment), autograded.KERNELSPEC)
        self._notebook = book.find_notebook(stage, stage)
        # Reading a row back after each commit would cost a query each.
        book.db().expire_on_commit = False

    def record(self, batch: Sequence[MarkedCopy]) -> list[MarkedCopy]:
        """Save these copies, all or none, and return them with the teacher's marks and comments."""
        stage = self._assignment.stage
        entries = read_entries(self._book, stage, [marked.copy.student.id for marked in batch])
        graded = [marked for marked in batch if marked.marks]
        others = [marked for marked in batch if not marked.marks]
        self.kept += [marked.copy.student for marked in others if marked.copy.student.id in entries]
        known = set(entries)
        entries |= self._create([marked.copy for marked in graded if marked.copy.student.id not in entries])
        for marked in graded:
            self._update(entries[marked.copy.student.id], marked, is_new=marked.copy.student.id not in known)
        self._book.db.commit()
        for marked in graded:
            self._penalise_if_late(entries[marked.copy.student.id].notebook)
            self._write(marked)
        merged = [
            entries[each.copy.student.id].with_teachers_marks(each, self._assignment) for each in graded
        ]
        self._book.db.commit()
        return [*merged, *others]

    def _create(self, copies: Sequence[Copy]) -> dict[str, Entry]:
        db, ids = self._book.db, [copy.student.id for copy in copies]
        known = {student.id for student in db.query(api.Student.id).filter(api.Student.id.in_(ids))}
        submissions = db.query(api.SubmittedAssignment).filter(
            api.SubmittedAssignment.assignment_id == self._notebook.assignment_id,
            api.SubmittedAssignment.student_id.in_(ids),
        )
        begun = {submission.student_id: submission for submission in submissions}
        cells = _cells(self._notebook)
        names = {cell.id: cell.name for cell in cells}
        entries = {}
        for student in (copy.student for copy in copies):
            if student.id not in known:
                db.add(api.Student(id=student.id, last_name=autograded.inert(student.name)))
            submission = begun.get(student.id) or api.SubmittedAssignment(
                assignment_id=self._notebook.assignment_id, student_id=student.id
            )
            notebook = api.SubmittedNotebook(id=api.new_uuid(), notebook_id=self._notebook.id)
            notebook.assignment = submission
            rows = [row for cell in cells for row in empty_rows(cell, notebook.id)]
            db.add_all([notebook, *rows])
            entries[student.id] = Entry(notebook, rows, names)
        return entries

    def _update(self, entry: Entry, marked: MarkedCopy, is_new: bool) -> None:
        copy = marked.copy
        entry.notebook.assignment.timestamp = _timestamp(copy)
        rewritten = self._rewritten(entry, copy)
        for mark in marked.marks:
            grade = entry.grades[mark.question]
            if grade.manual_score is not None:
                grade.needs_manual_grade |= mark.question in rewritten
            else:
                is_a_new_blank = grade.auto_score is None and mark.points == 0
                if grade.auto_score != mark.points and not (is_new or is_a_new_blank):
                    self.changes.append(Change(copy.student, mark.question, grade.auto_score, mark.points))
                grade.needs_manual_grade = mark.points is None
                entry.notebook.flagged = bool(entry.notebook.flagged or mark.flag or copy.look)
            grade.auto_score = mark.points

    def _rewritten(self, entry: Entry, copy: Copy) -> set[str]:
        """The questions whose answer is not the one that the teacher read."""
        if all(grade.manual_score is None for grade in entry.grades.values()):
            return set()
        before = autograded.read_kept(self._path(copy)).get("answers", {})
        now = autograded.answer_digests(copy, self._assignment)
        return {question for question, digest in now.items() if before.get(question, digest) != digest}

    def _penalise_if_late(self, notebook: Any) -> None:
        if not self._notebook.assignment.duedate and notebook.late_submission_penalty is None:
            return
        # It takes a second to import, and most assignments have no due date.
        from nbgrader.preprocessors import AssignLatePenalties

        stage, student = self._assignment.stage, notebook.assignment.student_id
        keys = {"notebook": stage, "assignment": stage, "student": student, "db_url": self._course.db_url}
        AssignLatePenalties(config=self._course.config).preprocess(new_notebook(), {"nbgrader": keys})
        self._book.db.refresh(notebook, ["late_submission_penalty"])

    def _folder(self, step: str, copy: Copy) -> Path:
        return Path(self._course.format_path(step, copy.student.id, self._assignment.stage))

    def _path(self, copy: Copy) -> Path:
        return self._folder(self._course.autograded_directory, copy) / f"{self._assignment.stage}.ipynb"

    def _write(self, marked: MarkedCopy) -> None:
        path = self._path(marked.copy)
        notebook = autograded.notebook_of(marked, self._assignment)
        path.parent.mkdir(parents=True, exist_ok=True)
        _replace(path, json.dumps(notebook, ensure_ascii=False).encode(errors="replace"))
        if _timestamp(marked.copy):
            _replace(path.with_name("timestamp.txt"), marked.copy.timestamp.encode())
            # With this, `nbgrader release_feedback` addresses a page to its student alone.
            secret = self._folder(self._course.submitted_directory, marked.copy) / "submission_secret.txt"
            if secret.is_file() and not secret.is_symlink():
                _replace(path.with_name(secret.name), secret.read_bytes())


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content)
    draft.replace(path)


def _timestamp(copy: Copy) -> Any:
    try:
        return utils.parse_utc(copy.timestamp or None)
    except (ValueError, OverflowError):
        return None
