"""Which cells of a copy answer a question, and whether two answers are the same."""

import json
from functools import cache

from autograder.course.assignment import Assignment
from autograder.course.slots import Role, Slot
from autograder.gradebook.tables import ANSWER_KEY_LENGTH, short_digest
from autograder.recovery.copy import Copy


@cache
def answer_cells(assignment: Assignment) -> dict[str, list[Slot]]:
    """For each question, the answer cells that follow the question before it, down to its own cell."""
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
    """The cells that the student filled in for a question, each with its text."""
    assignment = assignment.in_variant(copy.variant)
    # A written answer's text already starts with its closed answers.
    slots = [slot for slot in answer_cells(assignment)[question] if slot.role is not Role.CLOSED]
    own = next(slot for slot in assignment.slots if slot.name == question)
    if not slots and own.role is Role.TEST:
        # A second test in a row is about the same code as the first.
        slots = [slot for slot in assignment.answers.values() if slot.index < own.index][-1:]
    if not (own.is_answer or own.role is Role.TEST):
        # What was typed under a task is kept under the task's own id.
        slots.append(own)
    texts = [(slot, copy.answers.get(slot.name, "")) for slot in slots]
    return [(slot, text) for slot, text in texts if text.strip() and text.strip() not in slot.texts]


def answer_key(copy: Copy, question: str, assignment: Assignment) -> str | None:
    """A digest that is equal for answers that differ in spacing alone, and so deserve one mark.

    It is None where there is no text to compare: for a task, in a copy that could not be read, and in one
    whose answers were lost before an upgrade.
    """
    is_task = assignment.question(question).manual and not answer_cells(assignment)[question]
    if is_task or not (copy.status.gradable and copy.answers):
        return None
    texts = [_without_spacing(slot, text) for slot, text in answer_of(copy, question, assignment)]
    # The same words answer another question in another variant.
    variant = [copy.variant] if assignment.declares_variants else []
    # Marks that format 2 set aside hold keys that were made in this very way.
    return short_digest(json.dumps([texts, copy.pictures.get(question, []), *variant]))[:ANSWER_KEY_LENGTH]


def _without_spacing(slot: Slot, text: str) -> list[object]:
    """The lines of an answer that are not blank. Code keeps its indentation, which has a meaning."""
    lines = [line for line in text.split("\n") if line.strip()]
    return [line.split() if slot.role is Role.WRITTEN else line.rstrip() for line in lines]
