"""Make one marked copy from those of an assignment's notebooks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from autograder.course.assignment import Assignment
from autograder.intake.status import Status
from autograder.marking.mark import Mark, MarkedCopy
from autograder.messages import Message, say
from autograder.recovery.copy import Copy


def joined_copy(assignment: Assignment, marked: Sequence[MarkedCopy]) -> MarkedCopy:
    """Join the copies of `assignment.parts`. If none could be graded, give the first that was handed in."""
    graded = [each.copy for each in marked if each.copy.status.gradable]
    if len(marked) == 1 or not graded:
        return min(marked, key=lambda each: each.copy.status is Status.MISSING)
    statuses = {part.notebook: each.copy.status for part, each in zip(assignment.parts, marked, strict=True)}
    copy = Copy(
        Status.REPAIRED if Status.REPAIRED in statuses.values() else Status.GRADED,
        is_untouched=all(each.is_untouched for each in graded),
        missing_notebooks=[name for name, status in statuses.items() if status is Status.MISSING],
        typed_name=next((each.typed_name for each in graded if each.typed_name), ""),
    )
    marks: list[Mark] = []
    for part, each in zip(assignment.parts, marked, strict=True):
        own = each if each.copy.status.gradable else _without_its_notebook(part, each.copy)
        copy = _with_part(copy, own.copy, part, assignment)
        marks += [replace(mark, question=assignment.name_of(part, mark.question)) for mark in own.marks]
    return MarkedCopy(copy, tuple(marks))


def with_earlier_notebooks(marked: MarkedCopy, earlier: MarkedCopy, assignment: Assignment) -> MarkedCopy:
    """Complete a copy with those of its missing notebooks that the same student handed in `earlier`."""
    copy, marks = marked.copy, {mark.question: mark for mark in marked.marks}
    for part in assignment.parts:
        name = part.notebook
        if name not in copy.missing_notebooks or name in earlier.copy.missing_notebooks:
            continue
        cells = {assignment.name_of(part, slot.name) for slot in part.slots}
        marks |= {mark.question: mark for mark in earlier.marks if mark.question in cells}
        changes: dict[str, Any] = {}
        for field in ("answers", "pictures", "outputs", "figures"):
            borrowed = {cell: value for cell, value in getattr(earlier.copy, field).items() if cell in cells}
            changes[field] = {**getattr(copy, field), **borrowed}
        for field in ("remarks", "concerns"):
            others = [each for each in getattr(copy, field) if not _is_about(each, part)]
            borrowed_remarks = [each for each in getattr(earlier.copy, field) if _is_about(each, part)]
            changes[field] = (*others, _located(say("copy.notebook-earlier"), part), *borrowed_remarks)
        missing = [each for each in copy.missing_notebooks if each != name]
        copy = replace(copy, missing_notebooks=missing, **changes)
    return MarkedCopy(copy, tuple(marks.values()))


def _located(remark: str, part: Assignment) -> str:
    return say("labelled", label=f"{part.notebook}.ipynb", text=remark)


def _is_about(remark: str, part: Assignment) -> bool:
    return isinstance(remark, Message) and remark.values.get("label") == f"{part.notebook}.ipynb"


def _without_its_notebook(part: Assignment, copy: Copy) -> MarkedCopy:
    """A notebook that was not handed in earns 0, as in nbgrader. One that cannot be read waits."""
    is_missing = copy.status is Status.MISSING
    remarks = (say("copy.notebook-missing"),) if is_missing else copy.remarks
    marks = tuple(
        Mark(each.id, 0.0, each.maximum, notes=(say("note.no-answer"),))
        if is_missing
        else Mark(each.id, None, each.maximum)
        for each in part.questions
    )
    return MarkedCopy(Copy(copy.status, remarks, concerns=remarks), marks)


def _with_part(whole: Copy, own: Copy, part: Assignment, assignment: Assignment) -> Copy:
    def located(remarks: Iterable[str]) -> list[str]:
        return [_located(remark, part) for remark in remarks]

    def renamed(by_cell: Mapping[str, Any]) -> dict[str, Any]:
        return {assignment.name_of(part, name): value for name, value in by_cell.items()}

    return replace(
        whole,
        remarks=(*whole.remarks, *located(own.remarks)),
        concerns=(*whole.concerns, *located(own.concerns)),
        answers={**whole.answers, **renamed(own.answers)},
        pictures={**whole.pictures, **renamed(own.pictures)},
        outputs={**whole.outputs, **renamed(own.outputs)},
        figures={**whole.figures, **renamed(own.figures)},
    )
