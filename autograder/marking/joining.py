"""Make one marked copy from those of an assignment's notebooks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from autograder.course.assignment import Assignment
from autograder.intake.status import Status
from autograder.marking.mark import Mark, MarkedCopy
from autograder.messages import say
from autograder.recovery.copy import Copy


def joined_copy(assignment: Assignment, marked: Sequence[MarkedCopy]) -> MarkedCopy:
    """Join the copies of `assignment.parts`. If none could be graded, give the first that was handed in."""
    graded = [each.copy for each in marked if each.copy.status.gradable]
    if len(marked) == 1 or not graded:
        return min(marked, key=lambda each: each.copy.status is Status.MISSING)
    is_whole = all(each.copy.status is Status.GRADED for each in marked)
    copy = Copy(
        Status.GRADED if is_whole else Status.REPAIRED, is_untouched=all(each.is_untouched for each in graded)
    )
    marks: list[Mark] = []
    for part, each in zip(assignment.parts, marked, strict=True):
        own = each if each.copy.status.gradable else _without_its_notebook(part, each.copy)
        copy = _with_part(copy, own.copy, part, assignment)
        marks += [replace(mark, question=assignment.name_of(part, mark.question)) for mark in own.marks]
    return MarkedCopy(copy, tuple(marks))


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
        return [say("labelled", label=f"{part.notebook}.ipynb", text=remark) for remark in remarks]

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
