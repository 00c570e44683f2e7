"""What was read in a student's files."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.intake.status import Status
from autograder.intake.submission import Sender


@dataclass(frozen=True)
class Copy:
    """How a student's copy was read. `concerns` are the `remarks` for which the teacher should open it.

    `answers` is the text of each answer cell, by its id. A blank written answer has none.
    `pictures` are those pasted in a written answer, as `data:` addresses. `version` is a digest of the files.
    """

    student: Sender
    status: Status
    remarks: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()
    answers: Mapping[str, str] = field(default_factory=dict)
    timestamp: str = ""
    pictures: Mapping[str, list[str]] = field(default_factory=dict)
    version: str = ""
    is_untouched: bool = False
