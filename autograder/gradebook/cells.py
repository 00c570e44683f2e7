"""Keep nbgrader's list of a master's cells in step with the master.

nbgrader refuses to add or remove a cell once a copy has been graded. A question must be mendable then too.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from nbformat import from_dict
from nbgrader import api, utils
from sqlalchemy import select
from sqlalchemy.orm import Session

from autograder.course.assignment import Assignment
from autograder.gradebook.autograded import KERNELSPEC
from autograder.gradebook.record import Record
from autograder.model import CannotGrade


def master_cells(record: Record, part: Assignment) -> list[Any]:
    """The cells of a notebook as nbgrader records them: answers are blank, and tests keep their hidden part.

    Where nbgrader alone makes the releases, the text that it recorded stays, for its own commands to use.
    """
    recorded = {} if part.settings.is_ours else _recorded_sources(record, part)
    cells = []
    for slot in part.slots:
        source = recorded.get(slot.name, slot.released)
        if slot.name and slot.name not in recorded and not slot.is_answer:
            # Grading refuses a master whose tests cannot be made. Its marks must stay readable meanwhile.
            with suppress(CannotGrade):
                source = part.restored(slot)
        cells.append(
            from_dict({"cell_type": slot.master.kind, "source": source, "metadata": slot.master.metadata})
        )
    return cells


def _recorded_sources(record: Record, part: Assignment) -> dict[str, str]:
    cells = (
        select(api.SourceCell.name, api.SourceCell.source)
        .join(api.SourceCell.notebook)
        .join(api.Notebook.assignment)
    )
    own = cells.where(api.Notebook.name == part.notebook, api.Assignment.name == part.stage)
    return {row.name: row.source for row in record.connection.execute(own)}


def register_cells(
    record: Record, course_id: str, stage: str, name: str, cells: Sequence[Any], kernelspec: Any = None
) -> tuple[str, str]:
    """Record the cells of the notebook `name`. Returns nbgrader's ids for the assignment and the notebook."""
    # nbgrader's own methods would each commit, in the middle of our transaction.
    with Session(record.connection) as session:
        course = _found_or_added(session, api.Course, id=course_id)
        assignment = _found_or_added(session, api.Assignment, {"course_id": course.id}, name=stage)
        notebook = _found_or_added(session, api.Notebook, name=name, assignment_id=assignment.id)
        notebook.kernelspec = (
            json.dumps(kernelspec) if kernelspec else notebook.kernelspec or json.dumps(KERNELSPEC)
        )
        named = {cell.metadata.nbgrader.grade_id: cell for cell in cells if _is_recorded(cell)}
        for table, belongs, fields_of in (
            (api.GradeCell, utils.is_grade, _graded_fields),
            (api.TaskCell, utils.is_task, _graded_fields),
            (api.SolutionCell, utils.is_solution, lambda cell: {}),
            (api.SourceCell, _is_recorded, _source_fields),
        ):
            known = {row.name: row for row in session.query(table).filter_by(notebook_id=notebook.id)}
            for cell_name, cell in named.items():
                if belongs(cell):
                    row = known.pop(cell_name, None) or table(name=cell_name, notebook_id=notebook.id)
                    for field, value in fields_of(cell).items():
                        setattr(row, field, value)
                    session.add(row)
            for row in known.values():
                # The teacher's marks for this cell stay in the record, and return if the cell does.
                session.query(api.Grade).filter_by(cell_id=row.id).delete()
                session.query(api.Comment).filter_by(cell_id=row.id).delete()
                session.delete(row)
        session.flush()
        return assignment.id, notebook.id


def _found_or_added(session: Session, table: Any, defaults: Any = None, **keys: str) -> Any:
    row = session.query(table).filter_by(**keys).one_or_none()
    if row is None:
        session.add(row := table(**keys, **(defaults or {})))
        session.flush()
    return row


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
