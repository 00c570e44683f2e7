"""Short digests of wrong results: enough to recognise a mistake, and useless for rebuilding its code.

`casos/` stores one fingerprint for each listed mistake and each case. Its text has one of three forms:

    .               PASSED: the case passes
    !3fa2           STOPPED and a digest of the error: the run did not finish
    9c01:.:77be     a digest of the whole result, then one for each part of a program's output

A part that is right has PASSED for its digest. A part that several steps produce gets one character for each
of its values instead, a letter if the value is wrong and PASSED if it is right, which tells more.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, zip_longest
from string import ascii_letters
from typing import Any

from autograder import values
from autograder.casebook import digest
from autograder.evidence.outputs import Values, expected_of, lines_of, values_of
from autograder.judge import Judged
from autograder.model import Case, FunctionCase, Outcome, Part

PASSED = "."
STOPPED = "!"


@dataclass(frozen=True)
class Fingerprint:
    """The digests of an answer's result on one case.

    `text` is the form that `casos/` stores, and `parts` has the digest of each part of the output.
    `stop` is STOPPED and a digest of the kind of error, or "" if the run finished.
    """

    text: str
    parts: Sequence[str]
    stop: str


@dataclass(frozen=True)
class Behaviour:
    """The fingerprints of an answer, one for each case.

    If the answer crashes on every case, `errors` is a digest of its exact error messages. Otherwise it is "".
    `depends_on` is set if its results vary, as in `Outcome`.
    """

    fingerprints: Sequence[Fingerprint]
    errors: str
    depends_on: str | None = None

    @property
    def prints(self) -> list[str]:
        """The fingerprints as `casos/` stores them."""
        return [fingerprint.text for fingerprint in self.fingerprints]


# Cached, because hints and points both ask about the same few runs.
@lru_cache(maxsize=4)
def behaviour_of(judged: Judged) -> Behaviour:
    """Compute the fingerprints of an answer."""
    parts = judged.guide.parts
    texts = []
    for case, outcome, has_passed in zip(judged.cases, judged.outcomes, judged.passed, strict=True):
        texts.append(PASSED if has_passed else _failure_text(case, outcome, parts))
    # The kind of error alone says too little of code that never finishes, so its message is added.
    never_finishes = all(text.startswith(STOPPED) for text in texts)
    fingerprints = []
    for text, outcome in zip(texts, judged.outcomes, strict=True):
        if never_finishes:
            text += _message_digest(outcome)
        digests = [stored_part_digest(text, index) for index in range(len(parts))]
        fingerprints.append(Fingerprint(text, digests, _stop_digest(outcome)))
    return Behaviour(fingerprints, _errors_digest(judged.outcomes), judged.depends_on)


def part_digest(part: Part, wanted: Values, obtained: Values) -> str:
    """The digest of the values that a program printed for one part of its output."""
    if wanted == obtained:
        return PASSED
    if len(part.steps) == 1:
        return _short_digest(repr(list(obtained)))
    pairs = islice(zip_longest(wanted, obtained), len(wanted) + 1)
    return "".join(PASSED if right == own else _letter(own) for right, own in pairs)


def stored_part_digest(text: str, index: int) -> str:
    """Take the digest of one part out of a fingerprint's text. PASSED and STOPPED hold for every part."""
    return text if text == PASSED or text.startswith(STOPPED) else text.split(":")[index + 1]


def _failure_text(case: Case, outcome: Outcome, parts: Sequence[Part]) -> str:
    if outcome.status != "finished":
        return _stop_digest(outcome)
    if isinstance(case, FunctionCase):
        return _short_digest(repr([_as_floats(values.canonical(outcome.value)), bool(outcome.changed)]))
    digests = [_short_digest(repr(lines_of(outcome.stdout)))]
    for part in parts:
        digests.append(part_digest(part, values_of(part, expected_of(case)), values_of(part, outcome.stdout)))
    return ":".join(digests)


def _stop_digest(outcome: Outcome) -> str:
    if outcome.status == "finished":
        return ""
    return STOPPED + _short_digest(outcome.crash.kind if outcome.crash else outcome.status)


def _message_digest(outcome: Outcome) -> str:
    """A digest of an error's message, without the names and numbers that differ from student to student."""
    message = outcome.crash.message if outcome.crash else ""
    return _short_digest(re.sub(r"'[^']*'|\d+|\w+\(\)", "", message))


def _errors_digest(outcomes: Sequence[Outcome]) -> str:
    crashes = [outcome.crash for outcome in outcomes if outcome.crash]
    if len(crashes) < len(outcomes):
        return ""
    return digest(repr([(crash.kind, crash.message) for crash in crashes]))


def _as_floats(data: Any) -> Any:
    """Turn every number into a rounded float, so that `2` and `2.0000001` get the same digest."""
    if isinstance(data, list):
        return [_as_floats(item) for item in data]
    if isinstance(data, dict):
        return {tag: _as_floats(item) for tag, item in data.items()}
    return values.rounded(float(data), 6) if isinstance(data, int | float) else data


def _letter(value: object) -> str:
    return ascii_letters[int(digest(repr(value)), 16) % len(ascii_letters)]


def _short_digest(text: str) -> str:
    return digest(text)[:4]
