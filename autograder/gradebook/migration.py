"""Bring a gradebook of an earlier release to today's format."""

from typing import Any

from autograder.course import Course
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.record import Record


def migrate(record: Record, course: Course, classroom: Classroom, settings: Any) -> None:
    """Fill the record's empty tables from the old ones and the old folders, within the open transaction."""
    raise NotImplementedError
