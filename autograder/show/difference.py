"""Find where an output first differs from the expected one, and prepare text for display."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import zip_longest

from autograder import values
from autograder.messages import say
from autograder.vpl.matching import same_word_within, to_bytes

MAX_LINES = 20
MAX_WIDTH = 200
SYMBOLS = {"\t": "→", "\r": "␍"}
NO_BREAK_SPACES = "\xa0\u202f"
NO_BREAK_SYMBOLS = str.maketrans(dict.fromkeys(NO_BREAK_SPACES, "⍽"))


@dataclass(frozen=True)
class Span:
    """A range of characters in one line of a text, all counted from 0.

    An empty one marks something missing.
    """

    line: int
    start: int
    end: int


@dataclass(frozen=True)
class Difference:
    """The first difference between two outputs: where it is in each, and a sentence that describes it."""

    expected: Span
    obtained: Span
    sentence: str


def first_difference(
    expected: str, obtained: str, *, exact: bool, tolerance: float | None = None
) -> Difference | None:
    """Find where two outputs first differ, or return None.

    They are compared word by word or, if `exact`, character by character. Within words, a number that is
    off by no more than `tolerance` is no difference.
    """
    expected_pieces, obtained_pieces = _pieces(expected, exact), _pieces(obtained, exact)
    for wanted, got in zip_longest(expected_pieces, obtained_pieces):
        if wanted and got and _same_piece(wanted[0], got[0], None if exact else tolerance):
            continue
        expected_span = wanted[1] if wanted else _end(expected_pieces)
        obtained_span = got[1] if got else _end(obtained_pieces)
        if not obtained_pieces:
            sentence: str = say("difference.nothing")
        elif not got:
            sentence = say("difference.too-short")
        elif not wanted:
            sentence = say("difference.too-long")
        else:
            sentence = _instead(got[0], wanted[0], obtained_span.line + 1)
        return Difference(expected_span, obtained_span, sentence)
    return None


def _instead(obtained: str, expected: str, line: int) -> str:
    """The sentence that says what was printed on this line in place of what was expected."""
    message_id = "difference.word"
    if "\n" in (obtained, expected):
        message_id = "difference.early-line-end" if obtained == "\n" else "difference.late-line-end"
    obtained, expected = (verbatim(word[:40], spaces=True) for word in (obtained, expected))
    return say(message_id, line=line, obtained=obtained, expected=expected)


def values_difference(expected: str, obtained: str) -> tuple[Span | None, Span | None]:
    """Locate, in each of two values as Python writes them, the first item that differs.

    Brackets are ignored.
    """
    for wanted, got in zip_longest(_items(expected), _items(obtained)):
        if not (wanted and got and _same_item(wanted[0], got[0])):
            return wanted and wanted[1], got and got[1]
    return None, None


def _items(text: str) -> list[tuple[str, Span]]:
    """The strings, numbers and names in a value as Python writes it, each with its position."""
    items = []
    for number, line in enumerate(text[:100_000].split("\n")):
        for found in re.finditer(r"'[^']*'|(?!array)\b[\w.]+|-[\w.]+", line):
            items.append((found[0], Span(number, *found.span())))
    return items


def _same_item(a: str, b: str) -> bool:
    try:
        return values.same(float(a), float(b))
    except ValueError:
        return a == b


def _pieces(text: str, exact: bool) -> list[tuple[str, Span]]:
    """Split an output into words, or characters if `exact`, and line ends. Each comes with its position."""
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


def _same_piece(a: str, b: str, tolerance: float | None) -> bool:
    if tolerance is not None and same_word_within(tolerance, to_bytes(a), to_bytes(b)):
        return True
    return unicodedata.normalize("NFC", a) == unicodedata.normalize("NFC", b)


def _end(pieces: list[tuple[str, Span]]) -> Span:
    """The empty span just after the last piece."""
    last = pieces[-1][1] if pieces else Span(0, 0, 0)
    return Span(last.line, last.end, last.end)


def visible(text: str) -> str:
    """Replace the invisible and control characters of a sentence with visible symbols or escapes.

    This keeps a student's text from sending commands to a terminal. No-break spaces stay: French needs them.
    """
    return text if text.isprintable() else "".join(map(_spelt_out, text))


def verbatim(text: str, *, spaces: bool = False) -> str:
    """Show each character of code or output: no-break spaces get a sign, and plain ones too if `spaces`."""
    shown = visible(text).translate(NO_BREAK_SYMBOLS)
    return shown.replace(" ", "·") if spaces else shown


def _spelt_out(character: str) -> str:
    if character.isprintable() or character in NO_BREAK_SPACES:
        return character
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) & 0xFF:02x}"
    return SYMBOLS.get(character) or ascii(character)[1:-1]


def excerpt(text: str, mark: Span | None = None) -> list[tuple[str, str | None, str]]:
    """Select the lines of a long text to display, so that they include the `mark` to highlight.

    Each line is a triple: the text before the mark, the marked text, and the text after. On other lines than
    the mark's, the first holds the whole line and the second is None.
    """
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
            marked = verbatim(line[mark.start : mark.end][:MAX_WIDTH], spaces=True)
            shown.append((verbatim(before), marked, _tail(line[mark.end :])))
        else:
            shown.append((_tail(line), None, ""))
    if (left := len(lines) - first - MAX_LINES) > 0:
        shown.append((say("excerpt.after", count=left), None, ""))
    return shown


def _tail(line: str) -> str:
    """Prepare the end of a line for display: cut it if it is too long, and show trailing spaces as dots."""
    if len(line) > MAX_WIDTH:
        return verbatim(line[:MAX_WIDTH]) + "…"
    body = line.removesuffix("\r").rstrip(" ")
    return verbatim(body) + "·" * (len(line.removesuffix("\r")) - len(body))
