"""Writes graded copies into the gradebook and `autograded/`, many to a transaction."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nbformat.v4 import new_notebook
from nbgrader import utils

from autograder.course.assignment import Role, code_lines
from autograder.disk import write_atomically
from autograder.gradebook import autograded
from autograder.gradebook.entries import Entry, Given, answer_key, answer_of, aside_of
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import Change
from autograder.gradebook.scale import Scale
from autograder.marking.mark import MarkedCopy
from autograder.recovery.copy import Copy

PICTURE_LINK = re.compile(r"!\[[^\]]*\]\([^)]*\)")


class Recorder:
    """It gathers the automatic marks that moved, and the students whose manual marks were `set_aside`."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._assignment, self._db = ledger, ledger.assignment, ledger.book.db
        self._scales = [Scale.of(ledger, question.id) for question in self._assignment.questions]
        self.changes: list[Change] = []
        self.set_aside: dict[str, list[str]] = {}

    def record(self, batch: Sequence[MarkedCopy], known: dict[str, Entry]) -> None:
        """Make these the copies that count, all or none. `known` are the entries that they already have."""
        ids = [marked.copy.student.id for marked in batch]
        entries = known | self._ledger.new_entries([each for each in ids if each not in known])
        for student_id, marked in zip(ids, batch, strict=True):
            before = self._ledger.as_graded(student_id) if student_id in known else None
            self._update(entries[student_id], marked, before)
        self._db.commit()
        for student_id, marked in zip(ids, batch, strict=True):
            self._write(marked)
            self._penalise_if_late(entries[student_id].notebook)
        self._db.commit()

    def _update(self, entry: Entry, marked: MarkedCopy, before: MarkedCopy | None) -> None:
        copy, marks = marked.copy, {mark.question: mark for mark in marked.marks}
        entry.notebook.assignment.timestamp = _timestamp(copy)
        for scale in self._scales:
            question, grade, mark = scale.question, entry.grades[scale.question], marks.get(scale.question)
            earlier, points = grade.auto_score, mark.points if mark else None
            if before and not self._is_same_answer(before.copy, copy, question, earlier == points):
                self._exchange(entry, scale, before.copy, copy)
            grade.auto_score = points
            scale.apply(entry, mark)
            if grade.manual_score is not None:
                continue
            grade.needs_manual_grade = grade.auto_score is None
            entry.notebook.flagged = bool(entry.notebook.flagged or copy.concerns or (mark and mark.concerns))
            is_a_new_blank = earlier is None and points == 0
            if before and before.marks and earlier != grade.auto_score and not is_a_new_blank:
                self.changes.append(Change(copy.student, question, earlier, grade.auto_score))

    def _is_same_answer(self, before: Copy, copy: Copy, question: str, earns_the_same: bool) -> bool:
        assignment = self._assignment
        if before.version and before.version == copy.version:
            return True
        if answer_key(before, question, assignment) == answer_key(copy, question, assignment):
            return True
        if before.version:
            return False
        # Release 0.1.0 kept no digest of the files, no picture, and fewer of the cells around some code.
        now = dict(answer_of(copy, question, assignment))
        was = dict(answer_of(before, question, assignment))
        for slot in {*now, *was}:
            old, new = was.get(slot, ""), now.get(slot, "")
            if slot.role is Role.WRITTEN:
                if PICTURE_LINK.sub("", old).split() != PICTURE_LINK.sub("", new).split():
                    return False
            elif code_lines(old) != code_lines(new) and not (
                earns_the_same and code_lines(old) < code_lines(new)
            ):
                return False
        return True

    def _exchange(self, entry: Entry, scale: Scale, before: Copy, copy: Copy) -> None:
        """Set aside what was given for the old answer, and bring back what was once given for the new one."""
        assignment, question = self._assignment, scale.question
        if not (given := entry.given(question)).is_empty:
            self._db.add(aside_of(given, before, question, entry))
            self.set_aside.setdefault(copy.student.name, []).append(question)
        key, returned = answer_key(copy, question, assignment), Given()
        for aside in entry.asides.get(question, ()):
            if aside.answer_key == key:
                returned = Given(aside.points, aside.extra_credit, aside.comment, aside.items)
                self._db.delete(aside)
        if returned.points is not None:
            returned = replace(returned, points=min(returned.points, scale.maximum))
        entry.give(question, returned)

    def _penalise_if_late(self, notebook: Any) -> None:
        if not self._ledger.notebook.assignment.duedate and notebook.late_submission_penalty is None:
            return
        # It takes a second to import, and most assignments have no due date.
        from nbgrader.preprocessors import AssignLatePenalties

        stage, student, settings = (
            self._ledger.stage,
            notebook.assignment.student_id,
            self._ledger.book.settings,
        )
        keys = {"notebook": stage, "assignment": stage, "student": student, "db_url": settings.db_url}
        AssignLatePenalties(config=settings.config).preprocess(new_notebook(), {"nbgrader": keys})
        self._db.refresh(notebook, ["late_submission_penalty"])

    def _write(self, marked: MarkedCopy) -> None:
        student_id = marked.copy.student.id
        path = self._ledger.path(student_id)
        notebook = autograded.notebook_of(marked, self._assignment)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(notebook, ensure_ascii=False).encode(errors="replace"))
        if _timestamp(marked.copy):
            write_atomically(path.with_name("timestamp.txt"), marked.copy.timestamp.encode())
            # With this, `nbgrader release_feedback` addresses a page to its student alone.
            submitted = self._ledger.book.place("submitted", student_id, self._ledger.stage)
            secret = submitted / "submission_secret.txt"
            if secret.is_file() and not secret.is_symlink():
                write_atomically(path.with_name(secret.name), secret.read_bytes())


def _timestamp(copy: Copy) -> Any:
    try:
        return utils.parse_utc(copy.timestamp or None)
    except (ValueError, OverflowError):
        return None
