"""Match an answer with the mistakes that an exercise lists. Hints, points and hidden cases all do it here.

An answer matches a mistake by what it does, never by its text: their fingerprints are compared case by case.
"""

from collections.abc import Iterable, Sequence

from autograder.evidence.fingerprints import (
    PASSED,
    STOPPED,
    Behaviour,
    Fingerprint,
    behaviour_of,
    stored_part_digest,
)
from autograder.judge import Judged
from autograder.model import ListedMistake


def matching_mistakes(
    mistakes: Iterable[ListedMistake],
    behaviour: Behaviour,
    *,
    up_to_part: int | None = None,
    cases: Sequence[int] | None = None,
    same_errors: bool = False,
) -> list[ListedMistake]:
    """The listed mistakes that explain an answer: they behave as it does, and fail at least one case.

    With `up_to_part`, only the parts of the output up to that one are compared, and the mistake must get that
    part wrong. With `cases`, only the cases at these positions are compared. With `same_errors`, an answer
    that crashes on every case must have the mistake's error messages word for word.
    """
    matching = []
    for mistake in mistakes:
        if same_errors and mistake.errors != behaviour.errors:
            continue
        is_exposed = bool(exposing_cases(mistake, up_to_part, cases))
        if is_exposed and behaves_like(mistake, behaviour, up_to_part, cases):
            matching.append(mistake)
    return matching


def exact_mistakes(judged: Judged) -> list[ListedMistake]:
    """The listed mistakes that give all of an answer's results, and its errors word for word."""
    # A hint can be offered on errors of the same kind, but a price needs the very same errors.
    return matching_mistakes(judged.guide.mistakes, behaviour_of(judged), same_errors=True)


def behaves_like(
    mistake: ListedMistake,
    behaviour: Behaviour,
    up_to_part: int | None = None,
    cases: Sequence[int] | None = None,
) -> bool:
    """Whether an answer has a mistake's fingerprints. The options are those of `matching_mistakes`."""
    for case, stored in _stored_fingerprints(mistake, cases).items():
        if not _is_same_result(stored, behaviour.fingerprints[case], up_to_part):
            return False
    return True


def exposing_cases(
    mistake: ListedMistake, part: int | None = None, cases: Sequence[int] | None = None
) -> list[int]:
    """The positions of the cases that a mistake fails or, with `part`, on which it gets that part wrong."""
    exposing = []
    for case, stored in _stored_fingerprints(mistake, cases).items():
        result = stored if part is None else stored_part_digest(stored, part)
        if result != PASSED:
            exposing.append(case)
    return exposing


def _stored_fingerprints(mistake: ListedMistake, cases: Sequence[int] | None) -> dict[int, str]:
    """A mistake's fingerprints by case. A case that the teacher added after the build has none."""
    positions = range(len(mistake.prints)) if cases is None else cases
    return {case: stored for case in positions if (stored := mistake.prints[case]) is not None}


def _is_same_result(stored: str, own: Fingerprint, up_to_part: int | None) -> bool:
    if up_to_part is None:
        return stored == own.text
    if stored.startswith(STOPPED):
        return bool(own.stop) and stored.startswith(own.stop)
    return all(stored_part_digest(stored, part) == own.parts[part] for part in range(up_to_part + 1))
