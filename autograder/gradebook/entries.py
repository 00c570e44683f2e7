"""One student's rows in the gradebook, and the answer that each question's mark belongs to."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from nbgrader import api

from autograder.course.assignment import Assignment, Role, Slot
from autograder.gradebook.tables import Aside, Ticks
from autograder.recovery.copy import Copy


@cache
def answer_cells(assignment: Assignment) -> dict[str, list[Slot]]:
    """By question: the answer cells since the question before it, down to its own."""
    questions = {question.id for question in assignment.questions}
    cells: dict[str, list[Slot]] = {}
    since: list[Slot] = []
    for slot in assignment.slots:
        if slot.is_answer:
            since.append(slot)
        if slot.name in questions:
            cells[slot.name], since = since, []
    return cells


def answer_of(copy: Copy, question: str, assignment: Assignment) -> list[tuple[Slot, str]]:
    """The cells that the student filled in for this question. A second test is about the code above it."""
    # A written answer's text already starts with its closed answers.
    slots = [slot for slot in answer_cells(assignment)[question] if slot.role is not Role.CLOSED]
    own = next(slot for slot in assignment.slots if slot.name == question)
    if not slots and own.role is Role.TEST:
        slots = [slot for slot in assignment.answers.values() if slot.index < own.index][-1:]
    texts = [(slot, copy.answers.get(slot.name, "")) for slot in slots]
    return [(slot, text) for slot, text in texts if text.strip() and text.strip() not in slot.texts]


def answer_key(copy: Copy, question: str, assignment: Assignment) -> str:
    """Equal for answers that differ in spacing alone, and so deserve one mark.

    Where there is no text to compare, as in an unreadable copy or for a task, the files stand for it.
    """
    is_task = assignment.question(question).manual and not answer_cells(assignment)[question]
    content: object = copy.version or copy.student.id
    if copy.status.gradable and not is_task:
        texts = [_spaced_alike(slot, text) for slot, text in answer_of(copy, question, assignment)]
        content = texts, copy.pictures.get(question, [])
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]


def _spaced_alike(slot: Slot, text: str) -> list[object]:
    lines = [line for line in text.split("\n") if line.strip()]
    return [line.split() if slot.role is Role.WRITTEN else line.rstrip() for line in lines]


@dataclass(frozen=True)
class Given:
    """What the teacher gave for an answer. `items` are those that they ticked or unticked, if any."""

    points: float | None = None
    extra_credit: float | None = None
    comment: str = ""
    items: dict[str, bool] | None = None

    @property
    def is_empty(self) -> bool:
        return self.points is None and not self.extra_credit and not self.comment


@dataclass
class Entry:
    """A submitted notebook, and its rows by the name of their cell."""

    db: Any
    assignment: Assignment
    notebook: Any
    grades: dict[str, Any] = field(default_factory=dict)
    comments: dict[str, Any] = field(default_factory=dict)
    ticks: dict[str, Ticks] = field(default_factory=dict)
    asides: dict[str, list[Aside]] = field(default_factory=dict)

    def given(self, question: str) -> Given:
        grade, ticks = self.grades[question], self.ticks.get(question)
        comment = "\n\n".join(row.manual_comment for row in self._comments(question) if row.manual_comment)
        items = ticks.items if ticks and ticks.points == grade.manual_score else None
        return Given(grade.manual_score, grade.extra_credit, comment, items)

    def give(self, question: str, given: Given) -> None:
        grade = self.grades[question]
        if given.comment != self.given(question).comment:
            self._comment(question, given.comment)
        grade.manual_score, grade.extra_credit = given.points, given.extra_credit
        grade.needs_manual_grade = given.points is None and grade.auto_score is None
        if given.items is not None and given.points is not None:
            ticks = Ticks(grade_id=grade.id, items=given.items, points=given.points)
            self.ticks[question] = self.db.merge(ticks)
        elif question in self.ticks:
            self.db.delete(self.ticks.pop(question))

    def _comments(self, question: str) -> list[Any]:
        """Formgrader takes comments under answers, so a test's comments are those of the answers above it."""
        names = dict.fromkeys([*(slot.name for slot in answer_cells(self.assignment)[question]), question])
        return [self.comments[name] for name in names if name in self.comments]

    def _comment(self, question: str, text: str) -> None:
        if not self._comments(question):
            row = api.Comment(cell_id=self.grades[question].cell_id, notebook_id=self.notebook.id)
            self.comments[question] = row
            self.db.add(row)
        *others, last = self._comments(question)
        for row in others:
            row.manual_comment = None
        last.manual_comment = text or None


def aside_of(given: Given, copy: Copy, question: str, entry: Entry) -> Aside:
    """What was given for this copy's answer, to keep with `entry` now that it has another."""
    return Aside(
        grade_id=entry.grades[question].id,
        answer_key=answer_key(copy, question, entry.assignment),
        answer="\n\n".join(text for _, text in answer_of(copy, question, entry.assignment)),
        **vars(given),
    )
