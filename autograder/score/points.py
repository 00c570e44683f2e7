"""Turn shares and verdicts into points: ours, nbgrader's and VPL's."""

import math
from collections.abc import Mapping, Sequence

from autograder.model import Outcome, ProgramCase, Score


def points(maximum: float, share: float, *, all_or_nothing: bool = False) -> float:
    """Turn a share into points, rounded down to the hundredth so that only a full share gives them all."""
    if share >= 1:
        return maximum
    return 0.0 if all_or_nothing else math.floor(round(maximum * share * 100, 6)) / 100


def points_by_line(maximum: float, score: Score) -> list[tuple[float, float]]:
    """The points that each line of a checklist keeps, and is worth. Both columns add up to their totals."""
    lines = score.lines
    kept = rounded_to_sum(
        [maximum * (line.worth - line.lost) for line in lines], points(maximum, score.share)
    )
    # A line that loses nothing is worth what it keeps.
    worths = [maximum * line.worth if line.lost else own for line, own in zip(lines, kept, strict=True)]
    return list(zip(kept, rounded_to_sum(worths, maximum), strict=True))


def rounded_to_sum(amounts: Sequence[float], total: float) -> list[float]:
    """Round amounts to the hundredth. Those nearest the next hundredth go up, until they make the `total`."""
    exact = [round(100 * amount, 6) for amount in amounts]
    hundredths = [math.floor(amount) for amount in exact]
    missing = max(0, round(100 * total) - sum(hundredths))
    inexact = [index for index, amount in enumerate(exact) if amount % 1]
    for index in sorted(inexact, key=lambda index: -(exact[index] % 1))[:missing]:
        hundredths[index] += 1
    return [each / 100 for each in hundredths]


def check_points(maximum: float, outcome: Outcome) -> float:
    """The points that a teacher's own test code gives.

    Code that runs to its end gives them all, unless it reports a failure on standard error, as unittest does,
    or its last line gives a number.
    """
    if outcome.status != "finished" or outcome.stderr:
        return 0.0
    if type(outcome.value) not in (int, float):
        return maximum
    return min(float(outcome.value), maximum) if outcome.value > 0 else 0.0


def nbgraders_points(maximum: float, outcome: Outcome) -> float:
    """The points that nbgrader would give for that code. They differ from ours where its rule is a trap.

    A mere warning costs all the points. The last value counts only if it prints as a number that is not
    negative, so `np.float64(0.0)` earns them all.
    """
    if outcome.status != "finished" or outcome.stderr or outcome.warning:
        return 0.0
    try:
        shown = float(outcome.stdout)
    except ValueError:
        return maximum
    return min(shown, maximum) if shown >= 0 else maximum


def scale_points(worth: Mapping[str, float], ticked: Mapping[str, bool]) -> float | None:
    """The points of a written question: the worth of its right items. None until every item is judged."""
    if any(item not in ticked for item in worth):
        return None
    return round(math.fsum(points for item, points in worth.items() if ticked[item]), 6)


def vpl_grade(
    cases: Sequence[ProgramCase], passed: Sequence[bool], minimum: float = 0.0, maximum: float = 10.0
) -> float:
    """The grade that VPL gives: the maximum, less each failed case's reduction, which may be negative."""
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
    # Without rounding, taking off three thirds would leave a tiny amount above the minimum.
    return round(mark, 9)
