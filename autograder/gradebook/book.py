"""Open a class's gradebook. Each action of the teacher's is one transaction, and one entry of its journal."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbgrader import api, dbutil
from sqlalchemy import Connection, NullPool, create_engine, inspect, select
from sqlalchemy.exc import SQLAlchemyError

from autograder.course import Course
from autograder.disk import explain_os_error
from autograder.gradebook import formgrader, journal, mirror
from autograder.gradebook.adoption import adopt_marks
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.folders import draw_folders
from autograder.gradebook.migration.upgrade import migrate
from autograder.gradebook.nbgrader_settings import settings_of
from autograder.gradebook.record import Record
from autograder.gradebook.stage import StageRecord, begun_stages
from autograder.gradebook.tables import FORMAT, FORMAT_TABLE, METADATA
from autograder.messages import say
from autograder.model import CannotGrade, Refusal

# How long a transaction waits for another one to end. No student's code runs during any.
PATIENCE_SECONDS = 60


class Gradebook:
    """A class's `gradebook.db`, which holds its record beside nbgrader's tables. Any thread may use it.

    with gradebook.writing() as record:
        record.put(row)
        journal.log(record, say("history.something"))

    `settings` is nbgrader's `CourseDirectory`; by default, that of the course's `nbgrader_config.py`.
    """

    def __init__(self, course: Course, classroom: Classroom, settings: Any = None) -> None:
        self.course, self.classroom = course, classroom
        self.settings = settings or settings_of(classroom)
        # With no pool the file is open during a transaction only, so it can be backed up or restored.
        is_sqlite = self.settings.db_url.startswith("sqlite")
        patience = {"timeout": PATIENCE_SECONDS} if is_sqlite else {}
        self._engine = create_engine(self.settings.db_url, poolclass=NullPool, connect_args=patience)

    @property
    def exists(self) -> bool:
        """Whether the gradebook has been made. The first transaction makes it."""
        return self._engine.name != "sqlite" or Path(self._engine.url.database or "").exists()

    @contextmanager
    def reading(self) -> Iterator[Record]:
        """The record as it stands, with whatever was typed in Formgrader meanwhile."""
        self.catch_up()
        with self.as_stored() as record:
            yield record

    @contextmanager
    def as_stored(self) -> Iterator[Record]:
        """The record, to read. Unlike `reading`, it never writes anything, so call `catch_up` before it."""
        with self._transaction("BEGIN") as connection:
            yield Record(connection)

    def catch_up(self) -> None:
        """Bring the record up to date after an upgrade, an edit of a master, or marks typed in Formgrader."""
        with self.as_stored() as record:
            is_up_to_date = self._is_up_to_date(record)
        if not is_up_to_date:
            with self.writing():
                pass

    @contextmanager
    def writing(self) -> Iterator[Record]:
        """The record, to change. If the block raises, or the process is killed, nothing has changed.

        nbgrader's tables are brought into line within the same transaction.
        """
        with self._transaction("BEGIN IMMEDIATE") as connection:
            record = Record(connection)
            self._set_up(record)
            formgrader.take_in_edits(record)
            yield record
            if unlogged := record.take_changes():
                raise RuntimeError(f"These changes are not in the journal: {unlogged}")
            adopt_marks(record, self.course, self.settings.course_id)
            redrawn = mirror.update(record, self.course, self.settings.course_id)
        # The action is safe by now. If a folder cannot be drawn, the next results say so.
        self.draw(redrawn)

    def stages(self, record: Record) -> Iterator[StageRecord]:
        """The stages that this class has begun, but for those whose master is gone or cannot be read."""
        begun = begun_stages(record)
        for name, assignment in self.course.assignments.items():
            if name in begun and not assignment.fault:
                yield StageRecord(record, assignment)

    def draw(self, stages: Iterable[str]) -> list[str]:
        """Bring `autograded/` and `submitted/` into line with the record. Returns what could not be done."""
        faults: list[str] = []
        for stage in stages:
            try:
                with self.classroom.drawing():
                    with self.as_stored() as record:
                        copies = StageRecord(record, self.course.assignment(stage)).copies()
                    faults += draw_folders(copies, self.course.assignment(stage), self.settings)
            except OSError as error:
                faults.append(explain_os_error(error))
            except Refusal as refusal:
                faults.append(refusal.sentence)
        return faults

    def set_undone(self, entry_id: int, is_undone: bool) -> None:
        """Undo an action or redo it, with its other half if it moved copies between two classes."""
        with self.reading() as record:
            entry = journal.entry_of(record, entry_id)
        halves = [(self, entry_id)]
        if entry.move:
            gives_the_copies = entry.move["is_arrival"] != is_undone
            halves += self._other_half(entry.move["token"])
            if len(halves) == 1 and not gives_the_copies:
                raise Refusal(say("refusal.other-class-gone"))
            # The inner transaction is committed first. It must be the one that gives its class the copies,
            # so that a crash between the two leaves them in both classes rather than in neither.
            if gives_the_copies:
                halves.reverse()
        self._set_all_undone(halves, is_undone)

    def _set_all_undone(self, halves: list[tuple["Gradebook", int]], is_undone: bool) -> None:
        if halves:
            (gradebook, entry_id), *inner = halves
            with gradebook.writing() as record:
                journal.set_undone(record, journal.entry_of(record, entry_id), is_undone)
                self._set_all_undone(inner, is_undone)

    def _other_half(self, token: str) -> list[tuple["Gradebook", int]]:
        """Find the other class of a move, which may have been renamed since, and its entry for that move."""
        for classroom in Classroom.all_with_unnamed(self.classroom.root):
            if classroom != self.classroom and (other := Gradebook(self.course, classroom)).exists:
                with other.reading() as record:
                    if entry := journal.other_half(record, token):
                        return [(other, entry.id)]
        return []

    def _is_up_to_date(self, record: Record) -> bool:
        if self._format(record.connection) != FORMAT:
            return False
        return not (formgrader.has_edits(record) or mirror.outdated_stages(record, self.course))

    def _format(self, connection: Connection) -> int | None:
        """The record's format, or None for a gradebook that is new or older than numbered formats."""
        if not inspect(connection).has_table(FORMAT_TABLE.name):
            return None
        number: int = connection.scalar(select(FORMAT_TABLE.c.number))
        if number > FORMAT:
            raise Refusal(say("refusal.newer-format", file=self._engine.url.database))
        return number

    def _set_up(self, record: Record) -> None:
        """Make the tables of a new gradebook, or bring an earlier release's to today's format."""
        connection = record.connection
        if self._format(connection) == FORMAT:
            return
        is_new = not inspect(connection).get_table_names()
        api.Base.metadata.create_all(connection)
        METADATA.create_all(connection)
        connection.execute(FORMAT_TABLE.insert(), {"number": FORMAT})
        if is_new:
            _stamp_nbgraders_version(connection)
        else:
            migrate(record, self.course, self.classroom, self.settings)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        self.classroom.folder.mkdir(parents=True, exist_ok=True)
        try:
            with self._engine.begin() as connection:
                if self._engine.name == "sqlite":
                    # Python's driver would begin at the first write, and leave the reads before it outside.
                    connection.exec_driver_sql(begin)
                yield connection
        except SQLAlchemyError as error:
            raise self._explained(getattr(error, "orig", error)) from error

    def _explained(self, error: Exception) -> CannotGrade:
        file, code = self._engine.url.database, getattr(error, "sqlite_errorcode", None)
        if code == sqlite3.SQLITE_FULL:
            return Refusal(say("disk.full", file=file))
        if code == sqlite3.SQLITE_BUSY:
            return Refusal(say("refusal.busy"))
        return Refusal(say("refusal.gradebook", file=file, cause=error))


def _stamp_nbgraders_version(connection: Connection) -> None:
    """Note which version of nbgrader's tables these are. nbgrader would start another Python to do so."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    MigrationContext.configure(connection).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")
