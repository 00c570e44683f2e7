"""Where two outputs first differ, and text made safe to look at."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import zip_longest

from autograder import values
from autograder.messages import say

MAX_LINES = 20
MAX_WIDTH = 200
SYMBOLS = {"\t": "→", "\r": "␍", "\xa0": "⍽", "\u202f": "⍽"}


@dataclass(frozen=True)
class Span:
    """Part of one line. An empty span marks where something is missing."""

    line: int
    start: int
    end: int


@dataclass(frozen=True)
class Difference:
    expected: Span
    obtained: Span
    sentence: str


def first_difference(expected: str, obtained: str, *, exact: bool) -> Difference | None:
    """Word by word, or character by character if spacing counts."""
    ours, theirs = _pieces(expected, exact), _pieces(obtained, exact)
    for wanted, got in zip_longest(ours, theirs):
        if wanted and got and _same_piece(wanted[0], got[0]):
            continue
        ours_mark = wanted[1] if wanted else _end(ours)
        theirs_mark = got[1] if got else _end(theirs)
        if not theirs:
            sentence: str = say("difference.nothing")
        elif not got:
            sentence = say("difference.too-short")
        elif not wanted:
            sentence = say("difference.too-long")
        else:
            sentence = _instead(got[0], wanted[0], theirs_mark.line + 1)
        return Difference(ours_mark, theirs_mark, sentence)
    return None


def _instead(obtained: str, expected: str, line: int) -> str:
    message_id = "difference.word"
    if "\n" in (obtained, expected):
        message_id = "difference.early-line-end" if obtained == "\n" else "difference.late-line-end"
    obtained, expected = (visible(word[:40], spaces=True) for word in (obtained, expected))
    return say(message_id, line=line, obtained=obtained, expected=expected)


def values_difference(expected: str, obtained: str) -> tuple[Span | None, Span | None]:
    """The first item that differs between two values as Python writes them. Brackets do not count."""
    ours, theirs = (
        [
            (found[0], Span(number, *found.span()))
            for number, line in enumerate(text[:100_000].split("\n"))
            for found in re.finditer(r"'[^']*'|(?!array)\b[\w.]+|-[\w.]+", line)
        ]
        for text in (expected, obtained)
    )
    for wanted, got in zip_longest(ours, theirs):
        if not (wanted and got and _same_item(wanted[0], got[0])):
            return wanted and wanted[1], got and got[1]
    return None, None


def _same_item(a: str, b: str) -> bool:
    try:
        return values.same(float(a), float(b))
    except ValueError:
        return a == b


def _pieces(text: str, exact: bool) -> list[tuple[str, Span]]:
    pieces = []
    for number, line in enumerate(text[:100_000].split("\n")):
        for found in re.finditer(r"[^\r]" if exact else r"[^ \t\r\v\f]+", line):
            pieces.append((found[0], Span(number, *found.span())))
        if exact or pieces:
            pieces.append(("\n", Span(number, len(line), len(line))))
    while pieces and pieces[-1][0] == "\n":
        pieces.pop()
        if exact:
            break
    return pieces


def _same_piece(a: str, b: str) -> bool:
    return unicodedata.normalize("NFC", a) == unicodedata.normalize("NFC", b)


def _end(pieces: list[tuple[str, Span]]) -> Span:
    last = pieces[-1][1] if pieces else Span(0, 0, 0)
    return Span(last.line, last.end, last.end)


def visible(text: str, *, spaces: bool = False) -> str:
    """Spell out what cannot be seen, and what a terminal or a page would obey instead of showing."""
    shown = text if text.isprintable() else "".join(map(_spelt_out, text))
    return shown.replace(" ", "·") if spaces else shown


def _spelt_out(character: str) -> str:
    if character.isprintable():
        return character
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) & 0xFF:02x}"
    return SYMBOLS.get(character) or ascii(character)[1:-1]


def excerpt(text: str, mark: Span | None = None) -> list[tuple[str, str | None, str]]:
    """The lines to show, around the mark. Each is (before, marked or None, after), made visible."""
    lines = text.removesuffix("\n").split("\n")
    if mark:
        lines += [""] * (mark.line + 1 - len(lines))
    first = max(0, mark.line - MAX_LINES // 2) if mark and mark.line >= MAX_LINES else 0
    shown: list[tuple[str, str | None, str]] = []
    if first:
        shown.append((say("excerpt.before", count=first), None, ""))
    for number, line in enumerate(lines[first : first + MAX_LINES], first):
        if mark and number == mark.line:
            before = line[: mark.start]
            before = before if len(before) <= MAX_WIDTH else "…" + before[-MAX_WIDTH:]
            marked = visible(line[mark.start : mark.end][:MAX_WIDTH], spaces=True)
            shown.append((visible(before), marked, _tail(line[mark.end :])))
        else:
            shown.append((_tail(line), None, ""))
    if (left := len(lines) - first - MAX_LINES) > 0:
        shown.append((say("excerpt.after", count=left), None, ""))
    return shown


def _tail(line: str) -> str:
    if len(line) > MAX_WIDTH:
        return visible(line[:MAX_WIDTH]) + "…"
    body = line.removesuffix("\r").rstrip(" ")
    return visible(body) + "·" * (len(line.removesuffix("\r")) - len(body))
