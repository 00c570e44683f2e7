"""Price the faults of a mended answer. Each is priced as if it were the only one, and is paid once."""

import math
from collections.abc import Sequence

from autograder.evidence.mistakes import exact_mistakes
from autograder.evidence.results import results_of
from autograder.mending.edit import SLIPS
from autograder.mending.mend import FoundFault, Mending
from autograder.messages import say
from autograder.model import FORMAT, FaultKind, Guide, Line, ListedMistake, Score
from autograder.score.checklist import Loss, score_after, step_worths, total_cost, without_ticks
from autograder.score.outputs import AnswerKind, kind_of, losses_of, quarter_points

# What a fault of logic costs, unless the exercise's steps are on average worth less. A slip costs half.
FAULT_COST = 0.3
# A fault that spoils at most this share of the cases concerns a rare input, and costs as a slip does.
RARE_INPUT = 0.2


def mended_score(mending: Mending) -> Score:
    """The score of a mended answer: that of the mended code, less the price of each fault."""
    guide, losses = mending.judged.guide, losses_of(mending.judged)
    if losses is None:
        return Score()
    own_lines, prices = [], [total_cost(losses)]
    blamed: set[str] = set()
    for fault in mending.faults:
        of_steps = _losses_of_known_steps(fault)
        # Outputs cannot tell a second fault of one step from a fault of another step that has the same
        # effect.
        is_second = any(step in blamed for loss in of_steps for step in loss.steps)
        if of_steps and not is_second:
            losses += of_steps
            prices.append(total_cost(of_steps))
            blamed |= {step for loss in of_steps for step in loss.steps} - {FORMAT}
        else:
            prices.append(logic_cost(guide) / 2 if is_second else _cost(fault, guide))
            own_lines.append(
                Line(say("scale.slip" if fault.kind in SLIPS else "scale.fault"), 0.0, prices[-1])
            )
    lines = list(score_after(guide, losses).lines)
    if own_lines:
        # Any step may hold a fault whose step is not known, so no step is ticked by itself.
        lines = [*without_ticks(lines), *own_lines]
    share = 1 - sum(line.lost for line in lines)
    # Teachers take off less than the sum of several prices. So the prices are compounded: two faults of 30 %
    # leave 0.7 * 0.7 = 49 %, and not 40 %. The difference is given back, in whole quarters of a point.
    quarters = quarter_points(mending.judged.casebook)
    compounded = math.prod(1 - price for price in prices)
    if (allowance := math.floor(round((compounded - share) * quarters, 6)) / quarters) > 0:
        lines.append(Line(say("scale.several"), 0.0, -allowance, say("why.several")))
        share += allowance
    return Score(max(0.0, round(share, 12)), lines)


def listed_mistakes(fault: FoundFault) -> Sequence[ListedMistake]:
    """The listed mistakes that a fault behaves as, when it is the only one."""
    if fault.alone is None:
        return []
    # One fault, such as a `return` inside a loop, can make real work behave as a listed non-attempt. Mending
    # has shown that it is an attempt, so that mistake does not apply.
    return [mistake for mistake in exact_mistakes(fault.alone) if not mistake.is_no_attempt]


def _losses_of_known_steps(fault: FoundFault) -> list[Loss]:
    """What a fault loses on the steps of the scale, or nothing if no evidence shows its step."""
    alone = fault.alone
    if alone is None or fault.kind is FaultKind.SYNTAX:
        return []
    worths = step_worths(alone.guide)
    if fault.kind is FaultKind.OUTPUT and FORMAT in worths:
        return [Loss((FORMAT,), worths[FORMAT], say("why.format"))]
    losses = losses_of(alone) or []
    always_finishes = all(outcome.status == "finished" for outcome in alone.outcomes)
    if crashing := [mistake for mistake in listed_mistakes(fault) if mistake.errors]:
        # Such a crash is dear because it may hide other mistakes. Mending has shown what it hides.
        step = crashing[0].step
        cost = _cost(fault, alone.guide)
        return [Loss((step,), cost, say("why.stops"))] if cost <= worths.get(step, 0) else []
    if listed_mistakes(fault) and (always_finishes or kind_of(alone) is AnswerKind.LISTED_MISTAKE):
        return losses
    # The main results are right, so the outputs show which later part, or which form, is wrong.
    is_shown = always_finishes and kind_of(alone) is AnswerKind.RIGHT_MAIN_RESULTS
    return losses if is_shown and total_cost(losses) <= logic_cost(alone.guide) + 1e-9 else []


def _cost(fault: FoundFault, guide: Guide) -> float:
    """The share that a fault of no known step takes."""
    right = results_of(fault.alone).right if fault.alone else [False]
    is_rare = 0 < right.count(False) <= RARE_INPUT * len(right)
    return logic_cost(guide) / (2 if fault.kind in SLIPS or is_rare else 1)


def logic_cost(guide: Guide) -> float:
    """What a fault of logic costs when its step is not known."""
    return min(FAULT_COST, 1 / len(step_worths(guide)))
