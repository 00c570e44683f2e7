"""The only place where points are computed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.diagnosis.fingerprint import Evidence
from autograder.diagnosis.habits import is_constant
from autograder.judge import Judged
from autograder.model import Outcome, ProgramCase

# Fewer unconfirmed cases than this are not worth the teacher's time.
ODD_GAP = 4


@dataclass(frozen=True)
class Score:
    """`share` of the points, from 0 to 1. `confirmed` counts the hidden cases passed, where that is odd.

    `unconfirmed` visible cases do not count, since their hidden twins fail.
    """

    share: float
    confirmed: int | None = None
    unconfirmed: int = 0


def score(visible: Judged, hidden: Judged | None = None, calls_a_wrong_one: bool = False) -> Score:
    """What an answer earns. Hidden case i is the twin of visible case i."""
    shown = Score(_share(visible))
    if hidden is None:
        return shown
    passed, confirmed = sum(_counted(visible)), sum(_counted(hidden))
    if confirmed >= passed:
        return shown
    is_far_lower = 2 * (passed - confirmed) > len(visible.cases)
    if calls_a_wrong_one:
        return replace(shown, confirmed=confirmed) if is_far_lower else shown
    if all(visible.passed) or is_far_lower or (2 * confirmed <= passed and _only_recites(visible, hidden)):
        both = [a and b for a, b in zip(visible.passed, _counted(hidden), strict=True)]
        return Score(min(shown.share, _share(replace(visible, passed=both))), confirmed, passed - sum(both))
    is_odd = 3 * confirmed <= passed and passed - confirmed >= ODD_GAP
    return replace(shown, confirmed=confirmed) if is_odd else shown


def needs_hidden_cases(visible: Judged) -> bool:
    """Not where nothing is earned, nor for an answer that behaves exactly like a listed mistake."""
    evidence = Evidence.of(visible)
    return _share(visible) > 0 and not any(map(evidence.behaves_like, visible.guide.mistakes))


def points(maximum: float, share: float, *, all_or_nothing: bool = False) -> float:
    """Rounded down to the hundredth, so that only a full share gives all the points."""
    if share >= 1:
        return maximum
    return 0.0 if all_or_nothing else math.floor(round(maximum * share * 100, 6)) / 100


def check_points(maximum: float, outcome: Outcome) -> float:
    """What a teacher's own test code gives, by nbgrader's rule: all, or the number on its last line."""
    if outcome.status != "finished":
        return 0.0
    if type(outcome.value) not in (int, float):
        return maximum
    return min(float(outcome.value), maximum) if outcome.value > 0 else 0.0


def scale_points(worth: Mapping[str, float], ticked: Mapping[str, bool]) -> float | None:
    """What the items of a written question give, by their ids. None while one of them is not judged."""
    if any(item not in ticked for item in worth):
        return None
    return round(math.fsum(points for item, points in worth.items() if ticked[item]), 6)


def grade_between(judged: Judged, minimum: float, maximum: float) -> float:
    """The grade of a Moodle VPL activity, whose reductions are in its own points."""
    return vpl_grade(judged.casebook.program_cases, judged.passed, minimum, maximum)


def vpl_grade(
    cases: Sequence[ProgramCase], passed: Sequence[bool], minimum: float = 0.0, maximum: float = 10.0
) -> float:
    """The maximum, less what each failed case takes off. As in VPL, a negative reduction raises it."""
    if not cases:
        return minimum
    span = maximum - minimum
    mark = maximum
    for case, right in zip(cases, passed, strict=True):
        if right:
            continue
        if case.reduction is None:
            penalty = span / len(cases)
        elif case.reduction.percent:
            penalty = span * case.reduction.amount / 100
        else:
            penalty = case.reduction.amount
        mark = max(minimum, mark - penalty)
    # Without rounding, three thirds would leave a crumb above the minimum.
    return round(mark, 9)


def _share(judged: Judged) -> float:
    if is_constant(judged):
        return 0.0
    cases = judged.casebook.program_cases
    if any(case.reduction for case in cases):
        return min(1.0, vpl_grade(cases, judged.passed) / 10)
    return sum(judged.passed) / len(judged.passed)


def _counted(judged: Judged) -> Sequence[bool]:
    """What a constant answer passes by luck gives no share, and confirms nothing."""
    return judged.passed if _share(judged) > 0 else [False] * len(judged.passed)


def _only_recites(visible: Judged, hidden: Judged) -> bool:
    """On inputs that it does not list, a table of answers has nothing new to say but one default.

    So has code that always crashes, which may pass one small case by luck.
    """
    if sum(visible.passed) - sum(hidden.passed) == 1 and hidden.has("crashed"):
        return False
    return len(_results(hidden) - _results(visible)) <= 1


def _results(judged: Judged) -> set[str]:
    finished = (outcome for outcome in judged.outcomes if outcome.status == "finished")
    return {repr((outcome.value, outcome.stdout if outcome.value is None else "")) for outcome in finished}
