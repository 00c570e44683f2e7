"""Keeps the gradebook's list of cells in step with the master.

nbgrader refuses to add or remove a cell once a copy has been graded. A question must be mendable then too.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader import api, utils

from autograder.course.assignment import Assignment
from autograder.gradebook.records import REMOVED_FILE
from autograder.gradebook.tables import Aside, Ticks
from autograder.score import points


def master_cells(assignment: Assignment) -> list[Any]:
    """The cells as nbgrader records them: answers are blank, and tests keep their hidden part."""
    return [
        from_dict(
            {
                "cell_type": slot.master.kind,
                "source": slot.released if slot.is_answer else slot.master.source,
                "metadata": slot.master.metadata,
            }
        )
        for slot in assignment.slots
    ]


def register(
    book: Any, folder: Path, stage: str, name: str, cells: Sequence[Any], kernelspec: Any
) -> list[str]:
    """Record the cells of the notebook `name`. Return those that are gone, and had marks or comments."""
    assignment = book.update_or_create_assignment(stage)
    notebook = book.update_or_create_notebook(name, assignment.name, kernelspec=json.dumps(kernelspec))
    named = {cell.metadata.nbgrader.grade_id: cell for cell in cells if _is_recorded(cell)}
    removed: list[dict[str, Any]] = []
    for table, rows, belongs, fields in (
        (api.GradeCell, notebook.grade_cells, utils.is_grade, _graded_fields),
        (api.TaskCell, notebook.task_cells, utils.is_task, _graded_fields),
        (api.SolutionCell, notebook.solution_cells, utils.is_solution, lambda cell: {}),
        (api.SourceCell, notebook.source_cells, _is_recorded, _source_fields),
    ):
        known = {row.name: row for row in rows}
        for key, cell in named.items():
            if belongs(cell):
                row = known.pop(key, None) or table(name=key, notebook_id=notebook.id)
                _update(book, row, fields(cell))
        for row in known.values():
            removed += _remove(book, row)
    if removed:
        with (folder / REMOVED_FILE).open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(entry, ensure_ascii=False) + "\n" for entry in removed)
    book.db.commit()
    # The notebook's lists of cells were read before they changed.
    book.db.expire_all()
    return sorted({entry["name"] for entry in removed})


def _is_recorded(cell: Any) -> bool:
    return any(test(cell) for test in (utils.is_grade, utils.is_solution, utils.is_locked, utils.is_task))


def _graded_fields(cell: Any) -> dict[str, Any]:
    return {"max_score": float(cell.metadata.nbgrader.get("points", 0)), "cell_type": cell.cell_type}


def _source_fields(cell: Any) -> dict[str, Any]:
    return {
        "cell_type": cell.cell_type,
        "locked": utils.is_locked(cell),
        "source": cell.source,
        "checksum": utils.compute_checksum(cell),
    }


def _update(book: Any, row: Any, fields: dict[str, Any]) -> None:
    """A new cell gets its empty grade and comment in each graded copy, or Formgrader could not mark it."""
    is_new = row.id is None
    if not is_new and fields.get("max_score") != getattr(row, "max_score", None):
        for grade in row.grades:
            _fit(book, grade, row.max_score, fields["max_score"])
    for key, value in fields.items():
        setattr(row, key, value)
    book.db.add(row)
    book.db.flush()
    for submission in row.notebook.submissions if is_new else ():
        book.db.add_all(empty_rows(row, submission.id))


def _fit(book: Any, grade: Any, before: float, maximum: float) -> None:
    """A question's points have changed. The grader's share holds, and the teacher's mark needs a look."""
    if grade.auto_score and before:
        grade.auto_score = points(maximum, grade.auto_score / before)
    if grade.manual_score is not None:
        grade.needs_manual_grade = True
        if grade.manual_score > maximum:
            ticks = book.db.get(Ticks, grade.id)
            if ticks and ticks.points == grade.manual_score:
                ticks.points = maximum
            else:
                book.db.add(Aside(grade_id=grade.id, points=grade.manual_score))
            grade.manual_score = maximum


def empty_rows(cell: Any, submission_id: str) -> list[Any]:
    keys = {"cell_id": cell.id, "notebook_id": submission_id}
    is_graded = isinstance(cell, api.GradeCell | api.TaskCell)
    is_commented = isinstance(cell, api.SolutionCell | api.TaskCell)
    return [*([api.Grade(**keys)] if is_graded else []), *([api.Comment(**keys)] if is_commented else [])]


def _remove(book: Any, row: Any) -> list[dict[str, Any]]:
    """Delete a cell, and return what the teacher had typed for it."""
    typed = []
    for grade in book.db.query(api.Grade).filter_by(cell_id=row.id).all():
        typed += [grade.to_dict()] if grade.manual_score is not None or grade.extra_credit else []
        book.db.delete(grade)
    for comment in book.db.query(api.Comment).filter_by(cell_id=row.id).all():
        typed += [comment.to_dict()] if comment.manual_comment else []
        book.db.delete(comment)
    book.db.delete(row)
    return typed
