"""Short digests of a wrong result: enough to recognise a mistake, useless for rebuilding its code.

A fingerprint is PASSED, or `!` and a digest for a run that did not end well, or digests joined by `:`.
Those are the whole result's, then one for each part of the output, PASSED where the part is right. A part
that several steps make has a letter for each wrong value and PASSED for each right one: it tells more.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice, zip_longest
from string import ascii_letters
from typing import Any

from autograder import values
from autograder.casebook import digest
from autograder.judge import Judged
from autograder.model import Case, FunctionCase, KnownMistake, Outcome, Part, ProgramCase
from autograder.vpl.matching import expected_text

PASSED = "."
BROKE = "!"
# No exercise prints more, so what lies beyond says nothing new, and would only cost time.
MAX_READ = 20_000

Values = tuple[str | float, ...]


class Evidence(Judged):
    """An answer's results, as the diagnosis reads them."""

    @classmethod
    def of(cls, judged: Judged) -> "Evidence":
        return cls(judged.casebook, judged.outcomes, judged.passed)

    @cached_property
    def prints(self) -> list[str]:
        results = zip(self.cases, self.outcomes, self.passed, strict=True)
        prints = [_fingerprint(case, outcome, passed, self.guide.parts) for case, outcome, passed in results]
        if all(print_.startswith(BROKE) for print_ in prints):
            return [print_ + _crash_print(run) for print_, run in zip(prints, self.outcomes, strict=True)]
        return prints

    @cached_property
    def errors(self) -> str:
        """For code that crashes on every case, a digest of its errors, word for word."""
        crashes = [outcome.crash for outcome in self.outcomes if outcome.crash]
        if len(crashes) < len(self.outcomes):
            return ""
        return digest(repr([(crash.kind, crash.message) for crash in crashes]))

    @cached_property
    def failed(self) -> list[int]:
        return [index for index, print_ in enumerate(self.prints) if print_ != PASSED]

    @cached_property
    def finished(self) -> list[int]:
        return [index for index, outcome in enumerate(self.outcomes) if outcome.status == "finished"]

    def behaves_like(self, mistake: KnownMistake) -> bool:
        known = [(a, b) for a, b in zip(mistake.prints, self.prints, strict=True) if a is not None]
        return all(a == b for a, b in known) and any(a != PASSED for a, _ in known)


def _fingerprint(case: Case, outcome: Outcome, passed: bool, parts: Sequence[Part]) -> str:
    if passed:
        return PASSED
    if outcome.status != "finished":
        return broken_print(outcome)
    if isinstance(case, FunctionCase):
        return _short(repr([_as_floats(values.canonical(outcome.value)), bool(outcome.changed)]))
    digests = [_short(repr(lines_of(outcome.stdout)))]
    for part in parts:
        digests.append(part_digest(part, values_of(part, expected_of(case)), values_of(part, outcome.stdout)))
    return ":".join(digests)


def part_digest(part: Part, wanted: Values, obtained: Values) -> str:
    if wanted == obtained:
        return PASSED
    if len(part.steps) == 1:
        return _short(repr(list(obtained)))
    pairs = islice(zip_longest(wanted, obtained), len(wanted) + 1)
    return "".join(PASSED if a == b else _letter(b) for a, b in pairs)


def broken_print(outcome: Outcome) -> str:
    return BROKE + _short(outcome.crash.kind if outcome.crash else outcome.status)


def _crash_print(outcome: Outcome) -> str:
    """Code that crashes on every case shows nothing else, so the wording of its error must agree too."""
    message = outcome.crash.message if outcome.crash else ""
    return _short(re.sub(r"'[^']*'|\d+|\w+\(\)", "", message))


def part_print(print_: str, index: int) -> str:
    return print_ if print_ == PASSED or print_.startswith(BROKE) else print_.split(":")[index + 1]


def expected_of(case: ProgramCase) -> str:
    return expected_text(case.outputs[0])[1] if case.outputs else ""


def lines_of(output: str) -> list[list[str]]:
    return [line.split() for line in output[:MAX_READ].strip().splitlines()]


def values_of(part: Part, output: str) -> Values:
    """A part's values, whatever their layout, letter case, accents or way of writing a number."""
    return _values(part.pattern, output[:MAX_READ])


# A class's copies print the same few outputs, and each is read for its hints and for its mark.
@lru_cache(maxsize=2048)
def _values(pattern: str, output: str) -> Values:
    plain = unicodedata.normalize("NFD", output).encode("ascii", "ignore").decode()
    return tuple(value_of(text) for text in re.findall(pattern, plain, re.IGNORECASE | re.MULTILINE) if text)


def value_of(text: str) -> str | float:
    is_number = re.fullmatch(r"-?\d+([.,]\d*)?", text)
    return float(text.replace(",", ".")) if is_number else text.lower()


def _as_floats(data: Any) -> Any:
    if isinstance(data, list):
        return [_as_floats(item) for item in data]
    if isinstance(data, dict):
        return {tag: _as_floats(item) for tag, item in data.items()}
    return values.rounded(float(data), 6) if isinstance(data, int | float) else data


def _letter(value: object) -> str:
    return ascii_letters[int(digest(repr(value)), 16) % len(ascii_letters)]


def _short(text: str) -> str:
    return digest(text)[:4]
