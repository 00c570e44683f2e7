"""Hints for an exercise that lists no step: what all the wrong results share, and what their inputs share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import comb
from typing import Any

from autograder import values
from autograder.evidence.class_results import class_lines
from autograder.evidence.outputs import MAX_READ, expected_of, value_of
from autograder.judge import Judged
from autograder.messages import identity, say
from autograder.model import Case, CaseNote, Finding, FunctionCase, Outcome

# The id of each finding of this file starts with this.
PATTERN = "pattern:"
# With fewer failures than this, a flaw that they all share may be a coincidence.
FEWEST_ALIKE = 3
# A trait shared by the failing cases is named if cases picked at random would share it at most this often.
MOST_LUCK = 0.1


def findings(judged: Judged) -> list[Finding]:
    """The hints that follow from a pattern in the failures of an answer."""
    notes = judged.guide.notes
    # Cases written by hand get no such hint: they may expect a regular expression, and they have no traits.
    if not any(note.id for note in notes) or judged.has("not-attempted"):
        return []
    failed = [note for note, has_passed in zip(notes, judged.passed, strict=True) if not has_passed]
    found = [_shared_flaw_finding(judged.failures), _shared_trait_finding(notes, failed)]
    return [finding for finding in found if finding]


def _shared_flaw_finding(failures: Sequence[tuple[Case, Outcome]]) -> Finding | None:
    """The hint for results that are all wrong in the same way, such as reversed or one too many."""
    if len(failures) < FEWEST_ALIKE:
        return None
    flaws = [list(_flaws(case, outcome)) for case, outcome in failures]
    shared = [flaw for flaw in flaws[0] if all(flaw in of_case for of_case in flaws)]
    if not shared:
        return None
    flaw = shared[0]
    # An answer that gives -1 where 0 is expected, and fails nowhere else, is not counting one too few.
    wanted = {repr(_wanted(case)) for case, _ in failures}
    if flaw.startswith("one-") and len(wanted) == 1:
        return None
    return Finding(PATTERN + flaw, "", say("pattern." + flaw))


def _shared_trait_finding(notes: Sequence[CaseNote], failed: Sequence[CaseNote]) -> Finding | None:
    """The hint for failing cases whose inputs all have the same trait, such as an empty list."""
    traits = {identity(trait): trait for note in notes for trait in note.traits}
    counts = Counter(identity(trait) for note in notes for trait in note.traits)
    shared = list(counts)
    for note in failed:
        own = set(map(identity, note.traits))
        shared = [trait_id for trait_id in shared if trait_id in own]
    if not shared:
        return None
    # The trait that the fewest cases have is the one that tells most.
    rarest = min(shared, key=counts.__getitem__)
    having = counts[rarest]
    is_specific = having <= 2 * len(failed) and having <= len(notes) / 2
    luck = comb(having, len(failed)) / comb(len(notes), len(failed))
    if not is_specific and luck > MOST_LUCK:
        return None
    message_id = "pattern.trait" if having == len(failed) else "pattern.trait-in-part"
    return Finding(PATTERN + rarest, "", say(message_id, count=len(failed), trait=traits[rarest]))


def _flaws(case: Case, outcome: Outcome) -> Iterator[str]:
    """The ways in which a result differs from the right one, the most telling first."""
    # The results of a class's lines are a list, but not one that the student built.
    if outcome.status != "finished" or class_lines(case):
        return
    wanted = _wanted(case)
    if isinstance(case, FunctionCase):
        got = values.canonical(outcome.value)
        if isinstance(got, list | str) and got in values.canonical(list(case.arguments)):
            yield "untouched" if case.in_place else "unchanged"
    else:
        got = _printed_values(outcome.stdout)
    if isinstance(wanted, bool) and isinstance(got, bool):
        yield "too-often-true" if got else "too-often-false"
    elif isinstance(wanted, int | float) and isinstance(got, int | float):
        if wanted % 1 == 0 and abs(got - wanted) == 1:
            yield "one-more" if got > wanted else "one-less"
        if wanted % 1 and any(got in (round(wanted, digits), wanted // 1) for digits in range(7)):
            yield "rounded"
    elif isinstance(wanted, list | str) and type(got) is type(wanted):
        needed, given = Counter(map(repr, wanted)), Counter(map(repr, got))
        if got == wanted[::-1]:
            yield "reversed"
        if needed == given:
            yield "order"
        elif given < needed or needed < given:
            yield "missing" if given < needed else "extra"
        elif isinstance(case, FunctionCase) and case.in_place and given.keys() <= needed.keys():
            yield "overwritten"


def _wanted(case: Case) -> Any:
    if isinstance(case, FunctionCase):
        return values.canonical(case.answers[0])
    return _printed_values(expected_of(case))


def _printed_values(output: str) -> Any:
    """The list of an output's words and numbers or, if it prints one number only, that number."""
    words = [value_of(word) for word in output[:MAX_READ].split()]
    return words[0] if len(words) == 1 and isinstance(words[0], float) else words
