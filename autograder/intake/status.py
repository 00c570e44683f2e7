"""The status of a copy: whether it could be graded and, if not, why."""

from enum import StrEnum


class Status(StrEnum):
    """What reading made of a copy. Only one that is `graded` or `repaired` gets a score."""

    GRADED = "graded"
    REPAIRED = "repaired"
    UNREADABLE = "unreadable"
    WRONG_ASSIGNMENT = "wrong-assignment"
    MISSING = "missing"

    @property
    def gradable(self) -> bool:
        return self in (Status.GRADED, Status.REPAIRED)
