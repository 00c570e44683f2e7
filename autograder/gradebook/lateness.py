"""The points that nbgrader takes off a late copy, by its own due dates, extensions and settings."""

from datetime import datetime, timedelta
from typing import Any

from nbgrader import api, utils
from sqlalchemy import select

from autograder.gradebook.final import FinalCopy
from autograder.gradebook.record import Record


def parse_timestamp(timestamp: str) -> datetime | None:
    """The moment at which nbgrader's exchange received a copy, or None if the text names none."""
    try:
        moment: datetime | None = utils.parse_utc(timestamp or None)
    except (ValueError, OverflowError):
        return None
    return moment


def late_penalty(record: Record, final: FinalCopy, config: Any) -> float:
    """What nbgrader's `AssignLatePenalties` would take off this copy.

    `config` is nbgrader's configuration.
    """
    handed_in = parse_timestamp(final.version.timestamp) if final.version else None
    if handed_in is None or final.version is None:
        return 0.0
    assignments, submissions = api.Assignment.__table__, api.SubmittedAssignment.__table__
    assignment = record.connection.execute(select(assignments).filter_by(name=final.version.stage)).first()
    if assignment is None or assignment.duedate is None:
        return 0.0
    own = select(submissions.c.extension).filter_by(assignment_id=assignment.id, student_id=final.student.id)
    extension = record.connection.scalar(own) or timedelta()
    seconds_late = (handed_in - assignment.duedate - extension).total_seconds()
    if seconds_late <= 0:
        return 0.0
    # It takes a second to import, and most copies are not late.
    from nbgrader.preprocessors import AssignLatePenalties

    preprocessor = AssignLatePenalties(config=config)
    preprocessor.init_plugin()
    score = sum(mark.points or 0 for mark in final.marks.values())
    penalty = preprocessor.plugin_inst.late_submission_penalty(final.student.id, score, seconds_late)
    return float(min(max(penalty or 0, 0), score))
