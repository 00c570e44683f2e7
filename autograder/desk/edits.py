"""The edits that mend an answer, as the lines that they remove and add. Only the teacher sees them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from os.path import commonprefix

# Lines are compared word by word. Letter by letter, two unrelated names would seem to share scraps.
WORD_OR_SIGN = re.compile(r"\w+|\W")

# A stretch of text, and whether the edit changes it.
Piece = tuple[str, bool]


@dataclass(frozen=True)
class EditedLine:
    """A line that an edit removes, with its `number` in the student's cell, or adds, with none."""

    number: int | None
    pieces: Sequence[Piece]


@dataclass(frozen=True)
class ShownEdit:
    """Some neighbouring `lines` that are removed and added. `above` lines of the cell come before them."""

    above: int
    lines: Sequence[EditedLine]


def edits_between(cell: str, mended: str) -> list[ShownEdit]:
    """What differs between a student's cell and its mended text, from top to bottom."""
    old_lines, new_lines = cell.rstrip().split("\n"), mended.rstrip().split("\n")
    edits = []
    for old, new in _differences(old_lines, new_lines):
        removed, added = _marked_texts("\n".join(old_lines[old]), "\n".join(new_lines[new]))
        lines = []
        if old_lines[old]:
            lines += [EditedLine(number, line) for number, line in enumerate(_lines(removed), old.start + 1)]
        if new_lines[new]:
            lines += [EditedLine(None, line) for line in _lines(added)]
        edits.append(ShownEdit(old.start, lines))
    return edits


def _differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    """Each stretch of `old` that is changed, with the stretch of `new` that takes its place."""
    # A common start is set aside. The matcher would say that `range(int(k))` adds "(int" to `range(k)`.
    start = 0
    while start < min(len(old), len(new)) and old[start] == new[start]:
        start += 1
    matcher = SequenceMatcher(None, old[start:], new[start:], autojunk=False)
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if action != "equal":
            yield slice(start + old_start, start + old_end), slice(start + new_start, start + new_end)


def _marked_texts(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    """Cut two texts into the pieces that they share and those that differ."""
    old_words, new_words = WORD_OR_SIGN.findall(old), WORD_OR_SIGN.findall(new)
    old_pieces: list[Piece] = []
    new_pieces: list[Piece] = []
    done = 0
    for old_span, new_span in _differences(old_words, new_words):
        removed, added = "".join(old_words[old_span]), "".join(new_words[new_span])
        # Of a misspelt word, only the wrong letters are marked.
        start = commonprefix([removed, added])
        removed, added = removed.removeprefix(start), added.removeprefix(start)
        end = commonprefix([removed[::-1], added[::-1]])[::-1]
        shared = "".join(old_words[done : old_span.start]) + start
        old_pieces += [(shared, False), (removed.removesuffix(end), True), (end, False)]
        new_pieces += [(shared, False), (added.removesuffix(end), True), (end, False)]
        done = old_span.stop
    rest = "".join(old_words[done:]), False
    return [*old_pieces, rest], [*new_pieces, rest]


def _lines(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Cut some pieces of text at the ends of their lines, and drop the empty ones."""
    lines: list[list[Piece]] = [[]]
    for text, is_changed in pieces:
        for rank, part in enumerate(text.split("\n")):
            if rank:
                lines.append([])
            if part:
                lines[-1].append((part, is_changed))
    return lines
