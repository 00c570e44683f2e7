"""What the gradebook holds of a student, of their copy and of its marks."""

from dataclasses import dataclass

from autograder.intake.submission import Sender

# Where the marks and comments of a question go when it leaves the master.
REMOVED_FILE = "gradebook.removed.jsonl"


@dataclass(frozen=True)
class Change:
    """An automatic mark that grading again has moved. None is no mark."""

    student: Sender
    question: str
    before: float | None
    after: float | None
