"""Hints for an exercise that lists no step: what all the wrong results share, and what their inputs do."""

from collections import Counter
from collections.abc import Iterator
from math import comb
from typing import Any

from autograder import values
from autograder.diagnosis.fingerprint import MAX_READ, expected_of, value_of
from autograder.judge import Judged
from autograder.messages import say
from autograder.model import Case, Finding, FunctionCase, Outcome

# How the id of these findings begins.
PATTERN = "pattern:"
# Fewer failures than this may look alike by chance.
FEWEST_ALIKE = 3
# A common trait is named if as many cases, picked at random, would all have it no more often than this.
MOST_LUCK = 0.1


def findings(judged: Judged) -> list[Finding]:
    """Cases written by hand get none: their outputs may be patterns, and their inputs have no traits."""
    notes = judged.guide.notes
    if not any(note.id for note in notes) or judged.has("not-attempted"):
        return []
    failed = [index for index, has_passed in enumerate(judged.passed) if not has_passed]
    hints = {}
    if judged.has("timeout"):
        hints["endless"] = say("pattern.endless")
    elif len(failed) >= FEWEST_ALIKE:
        flaws = [list(_flaws(judged.cases[index], judged.outcomes[index])) for index in failed]
        if flaw := next((flaw for flaw in flaws[0] if all(flaw in each for each in flaws)), None):
            # To answer -1 for 0, and for nothing else, is not to count one too few.
            wanted = {repr(_wanted(judged.cases[index])) for index in failed}
            if len(wanted) > 1 or not flaw.startswith("one-"):
                hints[flaw] = say("pattern." + flaw)
    # The trait that the fewest cases have is the one that tells most.
    counts = Counter(trait for note in notes for trait in note.traits)
    shared = [trait for trait in counts if all(trait in notes[index].traits for index in failed)]
    trait = min(shared, key=counts.__getitem__, default="")
    if trait and not judged.has("timeout"):
        having = counts[trait]
        luck = comb(having, len(failed)) / comb(len(notes), len(failed))
        if having <= 2 * len(failed) and having <= len(notes) / 2 or luck <= MOST_LUCK:
            wording = "pattern.trait" if having == len(failed) else "pattern.trait-in-part"
            hints[trait] = say(wording, count=len(failed), trait=trait)
    return [Finding(PATTERN + key, "", hint) for key, hint in hints.items()]


def _flaws(case: Case, outcome: Outcome) -> Iterator[str]:
    """The ways in which a result differs from the right one, the most telling first."""
    if outcome.status != "finished":
        return
    wanted = _wanted(case)
    if isinstance(case, FunctionCase):
        got = values.canonical(outcome.value)
        if isinstance(got, list | str) and got in values.canonical(list(case.arguments)):
            yield "untouched" if case.in_place else "unchanged"
    else:
        got = _read(outcome.stdout)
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
    return values.canonical(case.answers[0]) if isinstance(case, FunctionCase) else _read(expected_of(case))


def _read(output: str) -> Any:
    """An output's words and numbers, or the only one."""
    words = [value_of(word) for word in output[:MAX_READ].split()]
    return words[0] if len(words) == 1 and isinstance(words[0], float) else words
