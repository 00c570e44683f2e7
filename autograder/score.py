"""Compute the points of an answer from its outcomes. docs/marking.md gives the rules, with examples.

An answer is first sorted into an `AnswerKind`. From that kind follow what it earns (`proven_score`) and
whether only a teacher can judge it (`doubt_about_results`). Worths, costs and losses are shares of the
question, from 0 to 1.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from statistics import fmean

from autograder.evidence.mistakes import behaves_like
from autograder.evidence.results import FirstPartResults, MainResults, always_returns_one_value, results_of
from autograder.judge import Judged
from autograder.messages import joined, say
from autograder.model import (
    FORMAT,
    SYNTAX_ERRORS,
    Casebook,
    Guide,
    Line,
    ListedMistake,
    Outcome,
    ProgramCase,
    Score,
)

# What the format of a program's output is worth, unless the exercise's scale says otherwise.
FORMAT_WORTH = 0.1
# What a function loses if its right result is printed, wrapped, or comes with a changed argument.
FORM_COST = 0.3
# The most that one mistake costs, unless it skips steps.
MAX_MISTAKE_COST = 0.5
# In an exercise with no steps, what a wrong answer keeps: if it barely beats luck, and if one case fails.
STEPLESS_WORST, STEPLESS_BEST = 0.25, 0.75

# The least skill that shows real work, on a scale from 0 (guessing) to 1 (always right).
LEAST_SKILL = 0.15
# An answer that crashes on some cases must be right on this share of all the cases to prove any skill.
LEAST_ANSWERED = 0.2
# An answer is suspected of a listed mistake until it is right on this share of the cases that expose it.
LEAST_AVOIDED = 0.25

# The share of the question that each step is worth, by step id, in the order of the steps.
StepWorths = Mapping[str, float]


class AnswerKind(Enum):
    """What the outcomes of an answer make of it. Each kind is priced by a rule of its own."""

    BLANK_OR_REFUSED = auto()
    # The cases have no scale, so the answer gets the grade that VPL would give.
    GRADED_AS_IN_VPL = auto()
    PASSES = auto()
    NO_RESULT = auto()
    CONSTANT = auto()
    # The results need none of the work asked for: they copy the input, for instance.
    NO_WORK = auto()
    # The main results are right. What fails is their form, or a later part of the output.
    RIGHT_MAIN_RESULTS = auto()
    LISTED_MISTAKE = auto()
    # The main results are wrong in a way that the exercise does not list, and clearly better than guesses.
    UNLISTED_MISTAKE = auto()
    # The main results are no better than guesses. Any later part of the output follows from them.
    NEAR_LUCK = auto()
    # The main results are no better than guesses, and a later part does not even follow from them.
    NEAR_LUCK_AND_UNSOUND = auto()


@dataclass(frozen=True)
class Loss:
    """Points that an answer loses, and `why`.

    The `cost` is taken from these `steps` of the checklist together, or from the total if none is named.
    """

    steps: tuple[str, ...]
    cost: float
    why: str


def score(judged: Judged) -> Score:
    """The score that a student sees: what the outcomes prove, and why a teacher must decide, if one must."""
    proven = proven_score(judged)
    return Score(proven.share, proven.lines, doubt_about_results(judged))


def proven_score(judged: Judged) -> Score:
    """The share and the checklist that the outcomes prove. With no teacher to ask, this is the mark."""
    match kind := kind_of(judged):
        case AnswerKind.GRADED_AS_IN_VPL:
            return Score(0.0 if always_returns_one_value(judged) else _vpl_share(judged))
        case AnswerKind.PASSES:
            return _score_after(judged.guide, [])
        case AnswerKind.CONSTANT:
            return _zero(say("why.constant"))
        case AnswerKind.NO_WORK:
            return Score() if judged.casebook.is_program else _zero(say("why.no-work"))
        case AnswerKind.BLANK_OR_REFUSED | AnswerKind.NO_RESULT | AnswerKind.NEAR_LUCK_AND_UNSOUND:
            return Score()
        case _:
            return _score_after(judged.guide, _losses(results_of(judged), kind))


def doubt_about_results(judged: Judged) -> str:
    """Say why the outcomes alone cannot mark an answer, or return "" if they can.

    This is the part of the rule that a notebook can apply. `marking/referral.py` calls it, and adds what
    is known only when a class is graded.
    """
    match kind_of(judged):
        case AnswerKind.NO_RESULT:
            if any(outcome.crash and outcome.crash.kind in SYNTAX_ERRORS for outcome in judged.outcomes):
                return say("doubt.syntax")
            if judged.has("timeout"):
                return say("doubt.loops")
            return say("doubt.no-result" if judged.has("finished") else "doubt.stops")
        case AnswerKind.NO_WORK if judged.casebook.is_program:
            # To echo its input a program must at least read it rightly, and one bug may hide the rest.
            return say("doubt.no-work")
        case AnswerKind.NEAR_LUCK_AND_UNSOUND:
            return say("doubt.chance")
        case AnswerKind.NEAR_LUCK:
            return say("doubt.loops" if judged.has("timeout") else "doubt.chance")
        case AnswerKind.RIGHT_MAIN_RESULTS | AnswerKind.LISTED_MISTAKE | AnswerKind.UNLISTED_MISTAKE:
            return say("doubt.loops") if judged.has("timeout") else ""
        case _:
            return ""


def mean_score(scores: Sequence[Score]) -> Score:
    """The score of a program that is written in several languages: the mean of its versions' shares."""
    doubt = next((each.doubt for each in scores if each.doubt), "")
    return Score(fmean(each.share for each in scores), doubt=doubt)


def checklist(guide: Guide) -> Sequence[Line]:
    """The lines of an exercise's checklist with nothing lost, as its statement prints them."""
    return _score_after(guide, []).lines


# Sorting answers into kinds


# Cached, because the points and the doubt of an answer both start from its kind.
@lru_cache(maxsize=4)
def kind_of(judged: Judged) -> AnswerKind:
    """Sort an answer into the first kind that fits its outcomes."""
    if judged.has("refused"):
        return AnswerKind.BLANK_OR_REFUSED
    if keeps_vpl_grade(judged.casebook):
        return AnswerKind.GRADED_AS_IN_VPL
    if all(judged.passed):
        return AnswerKind.PASSES
    if judged.is_blank:
        return AnswerKind.BLANK_OR_REFUSED
    results = results_of(judged)
    if all(results.right):
        return AnswerKind.RIGHT_MAIN_RESULTS
    if results.is_empty and not _crashes_like_a_listed_mistake(results):
        return AnswerKind.NO_RESULT
    if results.is_constant:
        return AnswerKind.CONSTANT
    if results.is_echo or any(mistake.is_no_attempt for mistake in results.mistakes):
        return AnswerKind.NO_WORK
    if results.mistakes:
        return AnswerKind.LISTED_MISTAKE
    may_do_no_work = any(mistake.is_no_attempt for mistake in _suspected_mistakes(results))
    if _skill(results) >= LEAST_SKILL and not may_do_no_work:
        return AnswerKind.UNLISTED_MISTAKE
    worths = _step_worths(judged.guide)
    if _later_part_losses(results, worths, [_luck_loss(results, worths)]):
        return AnswerKind.NEAR_LUCK_AND_UNSOUND
    return AnswerKind.NEAR_LUCK


def keeps_vpl_grade(casebook: Casebook) -> bool:
    """Whether these cases are graded as VPL grades them, and not on an exercise's scale.

    That is so if at least half were written by hand, or if the teacher set reductions or `compare="vpl"`.
    """
    has_reductions = any(case.reduction for case in casebook.program_cases)
    is_generated = 2 * sum(bool(note.id) for note in casebook.guide.notes) > len(casebook.cases)
    return not is_generated or casebook.compare == "vpl" or has_reductions


def is_stepless(guide: Guide) -> bool:
    """Whether an exercise lists neither steps nor mistakes."""
    return not (guide.steps or guide.mistakes)


def _crashes_like_a_listed_mistake(results: MainResults) -> bool:
    judged = results.judged
    return not judged.casebook.is_program and judged.has("crashed") and bool(results.mistakes)


def _suspected_mistakes(results: MainResults) -> list[ListedMistake]:
    """The listed mistakes that skip work, and that the answer has not shown that it avoids."""
    suspected = []
    for mistake in results.judged.guide.mistakes:
        if mistake.skips_work:
            exposing = results.cases_exposing(mistake)
            if sum(results.right[case] for case in exposing) < LEAST_AVOIDED * len(exposing):
                suspected.append(mistake)
    return suspected


def _skill(results: MainResults) -> float:
    """How much better than a guess the main results are, from 0 (no better) to 1 (always right)."""
    outcomes = zip(results.judged.outcomes, results.right, strict=True)
    is_right_unless_stopped = all(is_right or outcome.status != "finished" for outcome, is_right in outcomes)
    # An answer that is right whenever it does not crash has one mistake, however many cases it spoils.
    if is_right_unless_stopped and fmean(results.right) >= LEAST_ANSWERED:
        return 1.0
    luck = results.luck
    return (results.agreement - luck) / (1 - luck) if luck < 1 else 0.0


# What an answer loses


def _losses(results: MainResults, kind: AnswerKind) -> list[Loss]:
    """All that a failing answer loses: for its main results, for the later parts, and for its form."""
    guide = results.judged.guide
    worths = _step_worths(guide)
    losses = []
    if kind is AnswerKind.LISTED_MISTAKE:
        losses = max((_price(mistake, guide, worths) for mistake in results.mistakes), key=_total_cost)
    elif kind is AnswerKind.UNLISTED_MISTAKE:
        losses = [_unlisted_mistake_loss(results, worths)]
    elif kind is AnswerKind.NEAR_LUCK:
        losses = [_luck_loss(results, worths)]
    losses += _later_part_losses(results, worths, losses)
    # A failing answer must lose something. If nothing else is wrong, its form is.
    if not losses or _has_wrong_form(results):
        losses.append(_form_loss(results.judged, worths))
    return losses


def _price(mistake: ListedMistake, guide: Guide, worths: StepWorths) -> list[Loss]:
    """What a listed mistake costs."""
    if mistake.is_no_attempt:
        return [Loss(tuple(worths), 1.0, say("why.no-work"))]
    if mistake.skips:
        return [Loss((step,), worths[step], say("why.skipped")) for step in mistake.skips]
    if mistake.errors:
        # A crash on every case may hide any other mistake, so it costs as much as the worst of them.
        return [Loss(tuple(worths), MAX_MISTAKE_COST, say("why.stops"))]
    rule = guide.rules.get(mistake.rule)
    why = say("why.rule", rule=rule) if rule else say("why.listed")
    cost = min(MAX_MISTAKE_COST, worths[mistake.step])
    return [Loss((mistake.step,), cost / 2 if mistake.is_slip else cost, why)]


def _unlisted_mistake_loss(results: MainResults, worths: StepWorths) -> Loss:
    """What an answer loses when no listed mistake explains its wrong results.

    It loses the most valuable of the steps behind them. The closer its results are to guessing, the more it
    also loses of the other steps, up to half.
    """
    guide, steps = results.judged.guide, _main_steps(results, worths)
    worth = sum(worths[step] for step in steps)
    skill = _skill(results)
    if is_stepless(guide):
        # With no step to lose, the share of right results tells a forgotten edge case from a missing half.
        most_kept = STEPLESS_BEST
        kept = STEPLESS_WORST + (STEPLESS_BEST - STEPLESS_WORST) * min(skill, results.agreement)
    else:
        least_cost = min(MAX_MISTAKE_COST, max(worths[step] for step in steps))
        # The answer pays at least for any listed mistake that it may hold among others. Otherwise a student
        # who corrects the others would lose points.
        for mistake in _suspected_mistakes(results):
            least_cost = max(least_cost, _total_cost(_price(mistake, guide, worths)))
        most_kept = max(0.0, worth - least_cost)
        kept = most_kept * (1 + skill) / 2
    # This is an estimate, so it is rounded to a quarter of a point.
    quarters = 4 * (results.judged.casebook.points or 10)
    kept = min(most_kept, round(kept * quarters) / quarters)
    why = say("why.unlisted", wrong=results.right.count(False), total=len(results.right))
    return Loss(steps, worth - kept, why)


def _luck_loss(results: MainResults, worths: StepWorths) -> Loss:
    """What an answer loses when its main results are no better than guesses: all the steps behind them."""
    steps = _main_steps(results, worths)
    return Loss(steps, sum(worths[step] for step in steps), say("why.chance"))


def _main_steps(results: MainResults, worths: StepWorths) -> tuple[str, ...]:
    """The steps of the scale that compute the main results, or all of them if the exercise does not say."""
    return tuple(step for step in worths if step in results.steps) or tuple(worths)


def _later_part_losses(results: MainResults, worths: StepWorths, earlier: Sequence[Loss]) -> list[Loss]:
    """What the later parts of an output lose. A part that follows from the ones before loses nothing."""
    if not isinstance(results, FirstPartResults):
        return []
    losses: list[Loss] = []
    for index, part in enumerate(results.output.parts[1:], 1):
        if results.output.is_sound(index):
            continue
        # One listed mistake may spoil several parts. It is paid for once, at the first of them.
        paid_steps = {step for loss in [*earlier, *losses] for step in loss.steps}
        paid_mistakes = [mistake for mistake in results.judged.guide.mistakes if mistake.step in paid_steps]
        if any(behaves_like(mistake, results.behaviour, up_to_part=index) for mistake in paid_mistakes):
            continue
        why = say("why.part-wrong" if any(results.output.own[index]) else "why.part-absent")
        losses += [Loss((step,), worths[step], why) for step in part.steps]
    return losses


def _has_wrong_form(results: MainResults) -> bool:
    """Whether an answer shows its results in the wrong form, whatever else is wrong with them."""
    if isinstance(results, FirstPartResults):
        return not results.output.has_right_format
    # The price of a listed mistake covers all that it does, its form included.
    if results.mistakes and not all(results.right):
        return False
    verdicts = zip(results.right, results.judged.passed, strict=True)
    return any(is_right and not has_passed for is_right, has_passed in verdicts)


def _form_loss(judged: Judged, worths: StepWorths) -> Loss:
    """What an answer loses for showing its results in the wrong form."""
    if judged.casebook.is_program:
        if FORMAT in worths:
            return Loss((FORMAT,), worths[FORMAT], say("why.format"))
        return Loss((), FORMAT_WORTH, say("why.format"))
    if any(outcome.changed for outcome in judged.outcomes):
        return Loss((), FORM_COST, say("why.changes-data"))
    return Loss((), FORM_COST, say("why.not-in-place" if len(judged.casebook.in_place) == 1 else "why.form"))


def _total_cost(losses: Sequence[Loss]) -> float:
    return sum(loss.cost for loss in losses)


# From losses to a checklist


def _step_worths(guide: Guide) -> dict[str, float]:
    """The worth of each step. With no scale, the format gets FORMAT_WORTH and the other steps are equal."""
    steps = [step.id for step in guide.steps]
    weights = {step: guide.scale[step] for step in steps if step in guide.scale}
    if not weights:
        # An exercise with no steps gets a single one, whose id is "".
        computing_steps = [step for step in steps if step != FORMAT] or [""]
        weights = dict.fromkeys(computing_steps, (1 - FORMAT_WORTH) / len(computing_steps))
        if FORMAT in steps:
            weights[FORMAT] = FORMAT_WORTH
    return {step: weight / sum(weights.values()) for step, weight in weights.items()}


def _score_after(guide: Guide, losses: Sequence[Loss]) -> Score:
    """The share that these losses leave, with its checklist.

    Steps that share a loss share one line. A step with several losses takes only the largest.
    """
    worths = _step_worths(guide)
    titles = {"": say("scale.result")} | {step.id: step.title for step in guide.steps}
    lines = []
    remaining = list(worths)
    while remaining:
        of_this_step = [loss for loss in losses if remaining[0] in loss.steps]
        loss = max(of_this_step, key=lambda each: each.cost, default=Loss((remaining[0],), 0.0, ""))
        worth = sum(worths[step] for step in loss.steps)
        lines.append(Line(joined(titles[step] for step in loss.steps), worth, loss.cost, loss.why))
        remaining = [step for step in remaining if step not in loss.steps]
    kept = 1 - sum(line.lost for line in lines)
    for loss in losses:
        if not loss.steps and kept > 0:
            lines.append(Line(say("scale.form"), 0.0, min(kept, loss.cost), loss.why))
    return Score(max(0.0, round(1 - sum(line.lost for line in lines), 12)), lines)


def _zero(why: str) -> Score:
    """A score of 0 whose checklist has a single line, which says why."""
    return Score(0.0, [Line(say("scale.result"), 1.0, 1.0, why)])


# From shares to points


def points(maximum: float, share: float, *, all_or_nothing: bool = False) -> float:
    """Turn a share into points, rounded down to the hundredth so that only a full share gives them all."""
    if share >= 1:
        return maximum
    return 0.0 if all_or_nothing else math.floor(round(maximum * share * 100, 6)) / 100


def check_points(maximum: float, outcome: Outcome) -> float:
    """The points that a teacher's own test code gives.

    By nbgrader's rule, code that runs to its end gives them all, unless its last line gives a number.
    """
    if outcome.status != "finished":
        return 0.0
    if type(outcome.value) not in (int, float):
        return maximum
    return min(float(outcome.value), maximum) if outcome.value > 0 else 0.0


def scale_points(worth: Mapping[str, float], ticked: Mapping[str, bool]) -> float | None:
    """The points of a written question: the worth of its right items. None until every item is judged."""
    if any(item not in ticked for item in worth):
        return None
    return round(math.fsum(points for item, points in worth.items() if ticked[item]), 6)


def grade_between(judged: Judged, minimum: float, maximum: float) -> float:
    """The grade of an answer in a Moodle VPL activity with this range. No teacher can be asked there."""
    if keeps_vpl_grade(judged.casebook):
        return vpl_grade(judged.casebook.program_cases, judged.passed, minimum, maximum)
    return minimum + points(maximum - minimum, proven_score(judged).share)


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


def _vpl_share(judged: Judged) -> float:
    cases = judged.casebook.program_cases
    if any(case.reduction for case in cases):
        return min(1.0, vpl_grade(cases, judged.passed) / 10)
    return fmean(judged.passed)
