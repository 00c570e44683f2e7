"""Which known mistakes a student's wrong answers resemble, when they match none exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from autograder.model import KnownMistake

# Where an answer is wrong (the case, and the value's place in it), and a digest of what it is there.
Errors = Mapping[tuple[int, int], str]

# Scores, from 0 to 1, from which a likeness is trusted.
SAME = 0.95
CLOSE = 0.7
RELATED = 0.3
CLOSE_FOR_TWO = 0.85
# How much likelier than any other step's mistake the best must be.
MARGIN = 0.12


@dataclass(frozen=True)
class Likeness:
    score: float
    mistakes: tuple[KnownMistake, ...]


def rank_singles(errors: Errors, known: Sequence[tuple[KnownMistake, Errors]]) -> list[Likeness]:
    """Best first. The score is the share of their wrong answers that the two have in common."""
    ranked = [Likeness(_overlap(errors, theirs), (mistake,)) for mistake, theirs in known]
    return sorted(ranked, key=lambda each: -each.score)


def rank_pairs(errors: Errors, known: Sequence[tuple[KnownMistake, Errors]]) -> list[Likeness]:
    """The same for two mistakes at once, which are listed in the order of `known`."""
    present = [pair for pair in known if 2 * len(pair[1].items() & errors.items()) > len(pair[1])]
    ranked = []
    for (first, a), (second, b) in combinations(present, 2):
        # Where both go wrong, anything may come out.
        both = a.keys() & b.keys()
        ours, only_a, only_b = (
            {at: it for at, it in side.items() if at not in both} for side in (errors, a, b)
        )
        if all(2 * len(side.items() & ours.items()) > len(side) for side in (only_a, only_b)):
            ranked.append(Likeness(_overlap(ours, only_a | only_b), (first, second)))
    return sorted(ranked, key=lambda each: -each.score)


def clear_winner(ranked: Sequence[Likeness], threshold: float) -> Likeness | None:
    """The best explanation, if it is good and none nearly as good starts at another step."""
    if not ranked or ranked[0].score < threshold:
        return None
    best = ranked[0]
    rivals = (each for each in ranked if each.mistakes[0].step != best.mistakes[0].step)
    rival = next(rivals, None)
    return best if rival is None or rival.score <= best.score - MARGIN else None


def _overlap(a: Errors, b: Errors) -> float:
    return len(a.items() & b.items()) / (len(a.keys() | b.keys()) or 1)
