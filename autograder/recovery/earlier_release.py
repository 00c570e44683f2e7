"""Bring the cells of a copy that was made from an earlier release up to today's wording.

Grading tells what a student typed by comparing a cell with today's release. If the teacher has reworded a
comment or a statement since, the old wording would pass for the student's. The earlier release is not kept,
but nbgrader left its checksum in each cell, and so a guess at its text can be checked.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import combinations, islice

from autograder.course.slots import Role, Slot
from autograder.notebook import Cell

# The search gives up after this many guesses, and is not tried on longer cells.
MOST_GUESSES = 2000
MOST_LINES = 200
MOST_CHARACTERS = 20_000
# A line of code, and the comment that ends it.
CODE_AND_COMMENT = re.compile(r"(\n[ \t]*[^#\s](?:[^#]*[^#\s])?)([ \t]*#.*)?")


@dataclass(frozen=True)
class Piece:
    """A line of text or of code, which starts with its line break, or the comment that ends a line."""

    text: str
    is_code: bool = False

    @property
    def key(self) -> str:
        """What stays the same when a student fills in a blank: `k = ...` and `k = 3` have one key."""
        return self.text.partition("=")[0].rstrip() if self.is_code else self.text


# A piece as today's release has it and as the copy has it. One of the two may lack it.
AlignedPieces = tuple[Piece | None, Piece | None]


def with_todays_wording(cell: Cell, slot: Slot) -> Cell:
    """The cell as the student would have left it, had they been given today's release.

    The cell is returned as it is, unless its checksum proves what the earlier release held.
    """
    if (
        cell.grade_id != slot.name
        or not cell.nbgrader.get("checksum")
        or was_released_as(cell, slot.released)
    ):
        return cell
    if slot.role in (Role.CODE, Role.PROGRAM):
        # Code is graded and shown as the student wrote it. Only a stub that was never filled in is replaced.
        is_unfilled = cell.is_as_released or was_released_as(cell, cell.source.strip())
        return replace(cell, source=slot.released) if is_unfilled and slot.is_stub(cell.source) else cell
    if slot.role not in (Role.TEXT, Role.WRITTEN, Role.CLOSED):
        return cell
    if cell.is_as_released:
        return replace(cell, source=slot.released)
    if len(cell.source) > MOST_CHARACTERS or cell.source.count("\n") > MOST_LINES:
        return cell
    has_code = slot.role is Role.CLOSED
    aligned = _aligned(_pieces(slot.released, has_code), _pieces(cell.source, has_code))
    for reworded in islice(_guesses(aligned), MOST_GUESSES):
        if was_released_as(cell, _earlier_release(aligned, reworded)):
            return replace(cell, source=_updated_copy(aligned, reworded))
    return cell


def was_released_as(cell: Cell, text: str) -> bool:
    """Whether the checksum that nbgrader gave this cell is that of `text`."""
    return replace(cell, source=text).is_as_released


def _pieces(source: str, has_code: bool) -> list[Piece]:
    pieces = []
    for line in source.split("\n"):
        found = CODE_AND_COMMENT.fullmatch("\n" + line.rstrip()) if has_code else None
        if not found:
            pieces.append(Piece("\n" + line))
            continue
        pieces.append(Piece(found[1], is_code=True))
        if found[2]:
            pieces.append(Piece(found[2]))
    return pieces


def _aligned(released: list[Piece], copied: list[Piece]) -> list[AlignedPieces]:
    """Pair the pieces that the release and the copy share, and leave the others single, all in order."""
    keys = [piece.key for piece in released], [piece.key for piece in copied]
    aligned: list[AlignedPieces] = []
    for kind, start, end, copy_start, copy_end in SequenceMatcher(None, *keys, autojunk=False).get_opcodes():
        if kind == "equal":
            aligned += zip(released[start:end], copied[copy_start:copy_end], strict=True)
        else:
            aligned += [(piece, None) for piece in released[start:end]]
            aligned += [(None, piece) for piece in copied[copy_start:copy_end]]
    return aligned


def _guesses(aligned: list[AlignedPieces]) -> Iterator[set[int]]:
    """Each guess at which differences are the teacher's rewording, as positions in `aligned`.

    Usually the teacher made few of the differences, or nearly all, so those guesses come first.
    """
    differences = set()
    for position, (released, copied) in enumerate(aligned):
        single = released or copied
        if single and not (released and copied) and not single.is_code:
            differences.add(position)
    for size in range(len(differences) // 2 + 1):
        for positions in combinations(sorted(differences), size):
            yield set(positions)
            yield differences.difference(positions)


def _earlier_release(aligned: list[AlignedPieces], reworded: set[int]) -> str:
    """Today's release, with the rewording undone."""
    pieces = [copied if at in reworded else released for at, (released, copied) in enumerate(aligned)]
    return _text_of(pieces)


def _updated_copy(aligned: list[AlignedPieces], reworded: set[int]) -> str:
    """The student's cell, with the rewording applied."""
    pieces = [released if at in reworded else copied for at, (released, copied) in enumerate(aligned)]
    return _text_of(pieces)


def _text_of(pieces: list[Piece | None]) -> str:
    return "".join(piece.text for piece in pieces if piece).removeprefix("\n")
