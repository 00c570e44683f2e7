"""Decide whether a program's output is the expected one.

There are two comparisons. "vpl" imitates VPL's default evaluator, which ignores case, punctuation and
anything printed before the answer. "strict" wants the same words on the same lines. With either, a teacher's
tolerance changes how numbers are compared, and nothing else.
"""

import re
import sys
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Literal

from autograder.messages import say
from autograder.model import CannotGrade, ProgramCase
from autograder.vpl.patterns import SlowPattern, read_pattern

COMPARISONS = ("strict", "vpl")
Kind = Literal["exact", "suffix", "regex", "numbers", "text"]

MAX_OUTPUT_BYTES = 256 * 1024
TOLERANCE = 0.0001
SPACES = " \t\n\r\v\f"

_MANTISSA = rb"[+-]?(?:\d+(?:\.\d*)?|\.\d+)"
_INTEGER = re.compile(rb"[+-]?\d+")
_NUMBER = re.compile(_MANTISSA + rb"(?:[eE][+-]?\d+)?")
_UNFINISHED = re.compile(rb"[+-]\.|" + _MANTISSA + rb"[eE][+-]?")
_NUMBER_LIKE = re.compile(rb"[0-9+.-][0-9+.eE-]*")
_WORD = re.compile(rb"[a-z0-9\x80-\xff]+")
# A number within text, as in `(0.5,` or `x=3`. Digits that go on a name, as in `classe2`, are none.
_NUMBER_IN_TEXT = re.compile(rb"((?<![A-Za-z0-9_.])[+-]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d{1,4})?)")


def case_passes(case: ProgramCase, *, stdout: str, exit_code: int, compare: str) -> bool:
    """Whether a program that ended with this output and exit code passes the case.

    A negative `exit_code` means that a signal killed it. When `compare` is "vpl", the runner has merged
    standard error into `stdout`, as VPL's terminal does.
    """
    if exit_code < 0:
        return False
    matches = _any_output_matches(case, stdout, compare)
    if compare == "vpl":
        return matches or exit_code == case.exit_code
    if not case.outputs:
        return exit_code == case.exit_code
    # A case may write its exit code as a negative number: VPL's newer evaluator then wants the output too.
    return matches and exit_code == abs(case.exit_code or 0)


def _any_output_matches(case: ProgramCase, stdout: str, compare: str) -> bool:
    """Whether one of a case's outputs matches. A pattern that is too slow matters only if no other does."""
    too_slow = None
    for expected in case.outputs:
        try:
            if output_matches(expected, stdout, compare, case.tolerance):
                return True
        except SlowPattern:
            too_slow = expected.strip(SPACES)
    if too_slow:
        raise CannotGrade(say("pattern.too-slow", pattern=too_slow[:200], name=case.name))
    return False


def output_matches(expected: str, obtained: str, compare: str, tolerance: float | None = None) -> bool:
    """Whether an output matches `expected`, which is written as in a cases file.

    `compare` is "strict" or "vpl". A `tolerance` applies to all outputs but quoted ones and patterns.
    """
    if len(to_bytes(obtained)) > MAX_OUTPUT_BYTES:
        return False
    obtained = unify_line_ends(obtained)
    kind, text = expected_text(expected)
    if kind == "regex":
        return read_pattern(text).search(to_bytes(obtained))
    if kind in ("exact", "suffix"):
        return _same_characters(to_bytes(text), to_bytes(obtained), suffix=kind == "suffix")
    if compare == "strict" and not (kind == "numbers" and _has_wildcard(text)):
        if tolerance is not None:
            return _same_lines(text, obtained, partial(same_word_within, tolerance))
        return _same_lines(text, obtained, _same_number if kind == "numbers" else bytes.__eq__)
    if kind == "numbers":
        return _same_numbers(to_bytes(text), to_bytes(obtained), tolerance)
    if _ends_with_words(to_bytes(text), to_bytes(obtained)):
        return True
    return tolerance is not None and _ends_with_words_within(tolerance, to_bytes(text), to_bytes(obtained))


def expected_text(expected: str) -> tuple[Kind, str]:
    """Classify an expected output from a cases file, and return its kind with its text.

    "text"     exact    every character counts; the quotes are removed
    *"text"    suffix   the output must end with this text; the star and the quotes are removed
    /text/     regex    the slashes and the flags are kept
    1 2.5      numbers  only numbers, perhaps with a star
    other      text     compared word by word
    """
    value = expected.strip(SPACES)
    if len(value) > 1 and value[0] == value[-1] == '"':
        return "exact", value[1:-1]
    if len(value) > 3 and value.startswith('*"') and value.endswith('"'):
        return "suffix", value[2:-1]
    if len(value) > 2 and value.startswith("/") and "/" in value[1:]:
        return "regex", value
    pieces = to_bytes(value).replace(b"*", b" ").split()
    return "numbers" if all(_read_number(piece) is not None for piece in pieces) else "text", value


def as_expected(output: str) -> str:
    """Write a program's output as an expected output, quoted if it would be read as a pattern."""
    is_plain = expected_text(output)[0] in ("text", "numbers") and not output.lstrip().startswith("*")
    return output if is_plain else f'"{output}"'


def to_bytes(text: str) -> bytes:
    """The bytes of an output, including any invalid UTF-8 that it had. VPL compares bytes."""
    return text.encode("utf-8", "surrogateescape")


def unify_line_ends(text: str) -> str:
    """Convert line ends as VPL does: drop every CR if the text has an LF, else turn each into an LF."""
    return text.replace("\r", "" if "\n" in text else "\n")


def _has_wildcard(numbers: str) -> bool:
    """Whether expected numbers start with `*`, which lets the program print other numbers before them."""
    # An output made only of stars is a drawing. VPL would take it for a wildcard, and accept anything.
    is_drawing = numbers.count("*") > 1 and not numbers.strip(SPACES + "*")
    return numbers.startswith("*") and not is_drawing


def _same_characters(expected: bytes, obtained: bytes, *, suffix: bool) -> bool:
    if expected and not expected.endswith(b"\n"):
        obtained = obtained.removesuffix(b"\n")
    return obtained.endswith(expected) if suffix else obtained == expected


def _ends_with_words(expected: bytes, obtained: bytes) -> bool:
    """VPL's comparison of text: the output ends with the expected words, ignoring case and punctuation."""
    words = _WORD.findall(expected.lower())
    return not words or _WORD.findall(obtained.lower())[-len(words) :] == words


def _ends_with_words_within(tolerance: float, expected: bytes, obtained: bytes) -> bool:
    """VPL's comparison of text, except that each number is one word, and may be off by the tolerance."""

    def words_of(text: bytes) -> list[bytes]:
        words: list[bytes] = []
        for place, piece in enumerate(_NUMBER_IN_TEXT.split(text.lower())):
            words += [piece] if place % 2 else _WORD.findall(piece)
        return words

    wanted = words_of(expected)
    found = words_of(obtained)[-len(wanted) :]
    return len(wanted) == len(found) and all(map(partial(same_word_within, tolerance), wanted, found))


def same_word_within(tolerance: float, expected: bytes, obtained: bytes) -> bool:
    """Whether two words are the same, but for their numbers, which may be off by the tolerance."""
    # A split gives text and numbers in turn.
    wanted, found = _NUMBER_IN_TEXT.split(expected), _NUMBER_IN_TEXT.split(obtained)
    if wanted[::2] != found[::2]:
        return False
    pairs = zip(wanted[1::2], found[1::2], strict=True)
    return all(_is_within(tolerance, left.decode(), right.decode()) for left, right in pairs)


def _is_within(tolerance: float, expected: str, obtained: str) -> bool:
    # In decimal, so that 0.31 is within 0.01 of 0.30, which it is not in floating point.
    return abs(Decimal(expected) - Decimal(obtained)) <= Decimal(str(tolerance))


def _same_numbers(expected: bytes, obtained: bytes, tolerance: float | None) -> bool:
    wanted, found = _numbers_in(expected), _numbers_in(obtained)
    if expected.startswith(b"*"):
        found = found[max(0, len(found) - len(wanted)) :]
    if len(wanted) != len(found):
        return False
    if tolerance is None:
        return all(map(_agree, wanted, found))
    return all(map(partial(_is_within, tolerance), map(str, wanted), map(str, found)))


def _numbers_in(text: bytes) -> list[int | float]:
    numbers = map(_read_number, _NUMBER_LIKE.findall(text))
    return [number for number in numbers if number is not None]


def _read_number(run: bytes) -> int | float | None:
    """Read some characters as a number the way VPL's C++ code does, or return None.

    A number that is too large becomes the largest possible one, and an unfinished one such as "-" or "1e" is
    0.
    """
    if _INTEGER.fullmatch(run):
        # Go through Decimal, because int() refuses a string of more than 4,300 digits.
        return int(max(Decimal(-(2**63)), min(Decimal(2**63 - 1), Decimal(run.decode()))))
    if _NUMBER.fullmatch(run):
        return max(-sys.float_info.max, min(sys.float_info.max, float(run)))
    if run in (b"+", b"-"):
        return 0
    return 0.0 if _UNFINISHED.fullmatch(run) else None


def _agree(expected: int | float | None, obtained: int | float | None) -> bool:
    """VPL's comparison of two numbers: integers must be equal, and floats within a relative tolerance."""
    if expected is None or obtained is None:
        return False
    if isinstance(expected, int):
        return isinstance(obtained, int) and obtained == expected
    return abs((expected - obtained) / (expected or 1)) < TOLERANCE


def _same_number(expected: bytes, obtained: bytes) -> bool:
    """Compare two numbers strictly: with VPL's tolerance, but "-" is not 0 and long integers are exact."""
    if _INTEGER.fullmatch(expected) and _INTEGER.fullmatch(obtained):
        return Decimal(expected.decode()) == Decimal(obtained.decode())
    if _NUMBER.fullmatch(expected) and _NUMBER.fullmatch(obtained):
        return _agree(_read_number(expected), _read_number(obtained))
    return expected == obtained


def _same_lines(expected: str, obtained: str, same_word: Callable[[bytes, bytes], bool]) -> bool:
    wanted, found = _words_by_line(expected), _words_by_line(obtained)
    return len(wanted) == len(found) and all(
        len(left) == len(right) and all(map(same_word, left, right))
        for left, right in zip(wanted, found, strict=True)
    )


def _words_by_line(text: str) -> list[list[bytes]]:
    return [line.split() for line in to_bytes(unicodedata.normalize("NFC", text)).strip().split(b"\n")]
