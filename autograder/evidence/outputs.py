"""Read the lines, words and numbers out of what a program printed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from autograder.model import Outcome, Part, ProgramCase
from autograder.vpl.matching import expected_text

# How many characters of an output are read. No exercise prints more, so the rest would only cost time.
MAX_READ = 20_000
# The largest gap between a number and the same number rounded to four decimals.
FOUR_DECIMALS_GAP = 0.000051
WORDS_AND_NUMBERS = Part("", r"-?\d+(?:\.\d+)?|[a-z]\w*", ())

# The words and numbers of one part of one output.
Values = tuple[str | float, ...]


def expected_of(case: ProgramCase) -> str:
    """The first output that a case accepts, without VPL's quotes or slashes."""
    return expected_text(case.outputs[0])[1] if case.outputs else ""


def lines_of(output: str) -> list[list[str]]:
    """The lines of an output, each split into words."""
    return [line.split() for line in output[:MAX_READ].strip().splitlines()]


def values_of(part: Part, output: str) -> Values:
    """The values of one part of an output, whatever their layout, letter case, accents or decimal mark."""
    return _values(part.pattern, output[:MAX_READ])


def words_and_numbers(output: str) -> Values:
    """All the words and numbers of an output, without its punctuation."""
    return values_of(WORDS_AND_NUMBERS, output)


# Cached, because the copies of a class print the same few outputs, and hints and points both read them.
@lru_cache(maxsize=2048)
def _values(pattern: str, output: str) -> Values:
    # Unlike `unaccented`, this drops all that is not ASCII. The fingerprints in casos/ depend on that.
    plain = unicodedata.normalize("NFD", output).encode("ascii", "ignore").decode()
    return tuple(value_of(text) for text in re.findall(pattern, plain, re.IGNORECASE | re.MULTILINE) if text)


def value_of(text: str) -> str | float:
    """Read one printed word: as a number if it is one, and otherwise in lower case."""
    is_number = re.fullmatch(r"-?\d+([.,]\d*)?", text)
    return float(text.replace(",", ".")) if is_number else text.lower()


def without_prompts(outcome: Outcome) -> Outcome:
    """The outcome that the program would have had if its calls to `input()` had printed no prompt."""
    stdout = outcome.stdout
    for prompt in sorted(filter(str.strip, outcome.prompts), key=len, reverse=True):
        stdout = stdout.replace(prompt, "")
    return replace(outcome, stdout=stdout)


def is_among(wanted: Sequence[object], obtained: Sequence[object]) -> bool:
    """Whether the wanted values or lines were all obtained, in order, and others with them."""
    remaining = iter(obtained)
    return len(wanted) < len(obtained) and all(item in remaining for item in wanted)


def is_near(wanted: Sequence[object], obtained: Sequence[object]) -> bool:
    """Whether the obtained numbers are the wanted ones, printed with more or fewer decimals."""
    if len(wanted) != len(obtained):
        return False
    for exact, shown in zip(wanted, obtained, strict=True):
        if not (isinstance(exact, float) and isinstance(shown, float)):
            return False
        if not (abs(exact - shown) < FOUR_DECIMALS_GAP or _is_rounding(exact, shown)):
            return False
    return True


def _is_rounding(exact: float, shown: float) -> bool:
    """Whether `shown` is `exact` rounded to one, two or three decimals."""
    return any(shown == round(shown, n) and abs(exact - shown) < 0.51 * 10**-n for n in (1, 2, 3))
