"""An edit of a student's code. Edits change the text, so that the mended code keeps the student's layout."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from autograder.model import FaultKind

# A slip is a fault that stops Python itself, and whose edit adds nothing to what the student meant. An edit
# of any other kind is an edit of logic.
SLIPS = (FaultKind.SYNTAX, FaultKind.INDENTATION, FaultKind.SPELLING)


class Splice(NamedTuple):
    """Put `text` in place of the characters from `start` up to `end`. The two are equal for an insertion."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Edit:
    """One small change to some code, such as another operator, or a block indented once more.

    `splices` are in the order of the text, and do not overlap. `at` is the position of a character on the
    faulty line, and `also_at` gives the other places of a slip that is made several times. All refer to the
    code just before this edit, whose lines end with a bare line feed.
    """

    kind: FaultKind
    at: int
    splices: tuple[Splice, ...]
    also_at: tuple[int, ...] = ()

    @property
    def changes_what_is_computed(self) -> bool:
        """Whether this is an edit of logic, other than one that only lays the output out in another way."""
        return self.kind not in (*SLIPS, FaultKind.OUTPUT)

    def apply(self, code: str) -> str:
        """The code after this edit."""
        for start, end, text in reversed(self.splices):
            code = code[:start] + text + code[end:]
        return code


def after_edits(code: str, edits: Iterable[Edit]) -> str:
    """The code after all these edits, applied in order."""
    for edit in edits:
        code = edit.apply(code)
    return code
