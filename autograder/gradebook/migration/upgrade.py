"""Bring a gradebook of an earlier release to today's format.

The upgrade runs no student's code, and changes or deletes no file. Outside the transaction it only adds
files, and always the same ones: a backup, each version's zip under its new name, and markers in `submitted/`.
So after a crash or a full disk, the next opening starts again from the same state.
"""

import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.gradebook.autograded import is_our_notebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.migration.marks import manual_marks
from autograder.gradebook.migration.old_files import back_up
from autograder.gradebook.migration.old_notebooks import questions_by_cell
from autograder.gradebook.migration.old_tables import OldTables
from autograder.gradebook.migration.people import replay, rewind, students_of
from autograder.gradebook.migration.versions import MigratedCopy, VersionMigration, notebook_path
from autograder.gradebook.record import Record
from autograder.gradebook.scaling import SCALING
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.tables import Setting, Settlement
from autograder.gradebook.worksheets import keep_worksheet
from autograder.messages import Message, to_data

# What happened before the upgrade is dated from this moment on, far before the journal's first entry.
FIRST_MOMENT = -(10**9)


def migrate(record: Record, course: Course, classroom: Classroom, settings: Any) -> None:
    """Fill the record's empty tables from the old ones and the old folders, within the open transaction."""
    old = OldTables(record.connection, classroom.folder)
    if old.copies or old.has_marks:
        notebooks = [notebook_path(settings, copy) for copy in old.copies.values()]
        back_up(classroom.folder, _database_file(record), notebooks)
    if not course.settings.is_ours:
        _leave_to_nbgrader(old, settings)
    students = students_of(old)
    first_students, actions = rewind(old, students)
    for student in first_students:
        record.put(student)

    clock = itertools.count(FIRST_MOMENT)
    copies: dict[str, list[MigratedCopy]] = {}
    for stage in old.stages:
        copies[stage] = VersionMigration(record, old, students, stage, settings, clock).run()
        assignment = course.readable_assignments.get(stage)
        questions = questions_by_cell(slot.master.nbgrader for slot in assignment.slots) if assignment else {}
        for copy in copies[stage]:
            for mark in manual_marks(copy, questions, actions, clock):
                record.put(mark)
    for setting in _settings(old, classroom):
        record.put(setting)
    for path in sorted(classroom.folder.glob("versions/*.worksheet.csv")):
        keep_worksheet(record, classroom, path.name.removesuffix(".worksheet.csv"), path.read_bytes())
    # The upgrade itself is no action of the teacher's, and stays out of the journal.
    record.take_changes()

    replay(record, actions)
    for stage in old.stages:
        _settle(record, course.readable_assignments.get(stage), copies[stage])
    record.take_changes()


def _leave_to_nbgrader(old: OldTables, settings: Any) -> None:
    """Forget the stages that nbgrader alone has graded. They stay as they are until they are graded here."""
    ours = {row["stage"] for row in old.versions}
    for copy in old.copies.values():
        if copy.hand_in or is_our_notebook(notebook_path(settings, copy)):
            ours.add(copy.stage)
    old.copies = {key: copy for key, copy in old.copies.items() if copy.stage in ours}


def _database_file(record: Record) -> Path | None:
    engine = record.connection.engine
    return Path(engine.url.database) if engine.name == "sqlite" and engine.url.database else None


def _settings(old: OldTables, classroom: Classroom) -> Iterator[Setting]:
    """The class's scaling, its own scales, and what a lone exercise remembered of its last run."""
    for key, value in old.settings.items():
        match key.split("/", 2):
            case ["scaling"]:
                yield Setting("", SCALING, value)
            case ["scale", stage, question] if value["points"] or value["added"]:
                # This other setting starts with the maximum for which the scale was last added up.
                maximum, *_ = old.settings.get(f"applied/{stage}/{question}", [0])
                yield Setting(stage, f"scale/{question}", {**value, "maximum": maximum})
    last_run = classroom.folder / "exercise.json"
    if last_run.is_file():
        with suppress(ValueError, TypeError):
            yield Setting(classroom.root.name, "exercise", dict(json.loads(last_run.read_bytes())))


def _settle(record: Record, assignment: Assignment | None, copies: Sequence[MigratedCopy]) -> None:
    """Record the concerns that the teacher had dealt with, which the earlier release kept as sentences."""
    settled = [copy for copy in copies if copy.old.hand_in.get("settled")]
    stage = StageRecord(record, assignment) if assignment and settled else None
    for copy in settled:
        concerns: Sequence[str] = copy.old.hand_in["settled"]
        if stage and copy.old.holder_id in stage.roster.students:
            final = stage.copy(stage.roster.students[copy.old.holder_id])
            concerns = [*concerns, *_settled_messages(concerns, final.all_concerns)]
        record.put(Settlement(copy.version.id, copy.old.stage, to_data(concerns)))


def _settled_messages(sentences: Sequence[str], concerns: Sequence[str]) -> list[str]:
    """Those of a copy's concerns that the record words anew, if the teacher had dealt with them.

    The teacher settled all of a copy's concerns at once. So these are settled, unless there are more of them
    than there were on that day.
    """
    messages = [concern for concern in concerns if isinstance(concern, Message)]
    stored_texts = [concern for concern in concerns if not isinstance(concern, Message)]
    settled_count = sum(sentence not in stored_texts for sentence in sentences)
    return list(messages) if len(messages) <= settled_count else []
