"""How far a copy could be read."""

from enum import StrEnum


class Status(StrEnum):
    GRADED = "graded"
    REPAIRED = "repaired"
    UNREADABLE = "unreadable"
    WRONG_ASSIGNMENT = "wrong-assignment"
    MISSING = "missing"

    @property
    def gradable(self) -> bool:
        return self in (Status.GRADED, Status.REPAIRED)
