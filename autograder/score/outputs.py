"""Score an answer from its outcomes alone.

An answer is first sorted into an `AnswerKind`. From that kind follow what it earns (`proven_score`) and
whether only a teacher can judge it (`doubt_about_results`).
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from statistics import fmean

from autograder.evidence.mistakes import behaves_like, exact_mistakes
from autograder.evidence.results import FirstPartResults, MainResults, always_returns_one_value, results_of
from autograder.judge import Judged
from autograder.messages import say
from autograder.model import FORMAT, SYNTAX_ERRORS, Casebook, Guide, ListedMistake, Score
from autograder.score.checklist import (
    FORMAT_WORTH,
    Loss,
    StepWorths,
    score_after,
    step_worths,
    total_cost,
    zero,
)
from autograder.score.points import vpl_grade

# What a function loses if its right result is printed, wrapped, or comes with a changed argument.
FORM_COST = 0.3
# The most that one mistake costs, unless it skips steps.
MAX_MISTAKE_COST = 0.5
# In an exercise with no steps, what a wrong answer keeps: if it barely beats luck, and if one case fails.
STEPLESS_WORST, STEPLESS_BEST = 0.25, 0.75

# The least skill that shows real work, on a scale from 0 (guessing) to 1 (always right).
LEAST_SKILL = 0.15
# The skill from which most results count as right.
MOST_RIGHT = 0.5
# An answer that crashes on some cases must be right on this share of all the cases to prove any skill.
LEAST_ANSWERED = 0.2
# An answer is suspected of a listed mistake until it is right on this share of the cases that expose it.
LEAST_AVOIDED = 0.25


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


# The kinds of failing answers whose outcomes prove some points.
PROVING_KINDS = (
    AnswerKind.RIGHT_MAIN_RESULTS,
    AnswerKind.LISTED_MISTAKE,
    AnswerKind.UNLISTED_MISTAKE,
    AnswerKind.NEAR_LUCK,
)


def proven_score(judged: Judged, is_on_hidden_cases: bool = False) -> Score:
    """The share and the checklist that the outcomes prove. `losses_of` explains `is_on_hidden_cases`."""
    match kind_of(judged):
        case AnswerKind.GRADED_AS_IN_VPL:
            return Score(0.0 if always_returns_one_value(judged) else _vpl_share(judged))
        case AnswerKind.CONSTANT:
            return zero(say("why.constant"))
        case AnswerKind.NO_WORK if not judged.casebook.is_program:
            return zero(say("why.no-work"))
    losses = losses_of(judged, is_on_hidden_cases)
    return Score() if losses is None else score_after(judged.guide, losses)


def doubt_about_results(judged: Judged) -> str:
    """Say why the outcomes alone cannot mark an answer, or return "" if they can."""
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
    worths = step_worths(judged.guide)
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


def quarter_points(casebook: Casebook) -> float:
    """How many quarters of a point a question is worth. One with no points counts as out of 10."""
    return 4 * (casebook.points or 10)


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
    # A draw excuses the cases that it spoils only if most are right: else the whole answer may be a draw.
    excused = ("sort", "set", "chance") if results.agreement >= MOST_RIGHT else ("sort", "set")
    is_right_unless_stopped = all(
        is_right or outcome.status != "finished" or outcome.depends_on in excused
        for outcome, is_right in outcomes
    )
    # An answer that is right whenever it neither crashes nor leaves a tie to an arbitrary order has one
    # mistake, however many cases that spoils.
    if is_right_unless_stopped and fmean(results.right) >= LEAST_ANSWERED:
        return 1.0
    luck = results.luck
    return (results.agreement - luck) / (1 - luck) if luck < 1 else 0.0


# What an answer loses


def losses_of(judged: Judged, is_on_hidden_cases: bool = False) -> list[Loss] | None:
    """What an answer loses for its main results, its later parts and its form. None if nothing is proven.

    With `is_on_hidden_cases`, a mistake that leaves most results right has one price, however many cases it
    spoils, since that number depends on the hidden seed.
    """
    kind, guide = kind_of(judged), judged.guide
    if kind is AnswerKind.PASSES:
        return []
    if kind not in PROVING_KINDS:
        return None
    results, worths = results_of(judged), step_worths(guide)
    losses = []
    if kind is AnswerKind.LISTED_MISTAKE:
        losses = max((_price(mistake, guide, worths) for mistake in results.mistakes), key=total_cost)
    elif kind is AnswerKind.UNLISTED_MISTAKE:
        losses = [_unlisted_mistake_loss(results, worths, is_on_hidden_cases)]
    elif kind is AnswerKind.NEAR_LUCK:
        losses = [_luck_loss(results, worths)]
    losses += _later_part_losses(results, worths, losses)
    # A failing answer must lose something. If nothing else is wrong, its form is.
    if not losses or _has_wrong_form(results):
        form = _form_loss(judged, worths)
        if not form.steps and kind is not AnswerKind.LISTED_MISTAKE:
            # An estimate has taken its part already, so the form costs its share of what is left.
            form = replace(form, cost=form.cost * (1 - total_cost(losses)))
        losses.append(form)
    if judged.casebook.is_program and (exact := exact_mistakes(judged)):
        # A mistake of one step may show only in a later part, as a misread label does in a table's size.
        blamed = {step for loss in losses for step in loss.steps}
        if blamed.isdisjoint(mistake.step for mistake in exact):
            # Its step is blamed, and never for more than the outputs lose.
            price = max((_price(mistake, guide, worths) for mistake in exact), key=total_cost)
            return [replace(loss, cost=min(loss.cost, total_cost(losses))) for loss in price]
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


def _unlisted_mistake_loss(results: MainResults, worths: StepWorths, is_on_hidden_cases: bool) -> Loss:
    """What an answer loses when no listed mistake explains its wrong results.

    It loses the most valuable of the steps behind them. The closer its results are to guessing, the more it
    also loses of the other steps, up to half.
    """
    guide, steps = results.judged.guide, _main_steps(results, worths)
    worth = sum(worths[step] for step in steps)
    skill, agreement = _skill(results), results.agreement
    if is_on_hidden_cases and skill >= MOST_RIGHT:
        skill = agreement = 1.0
    if is_stepless(guide):
        # With no step to lose, the share of right results tells a forgotten edge case from a missing half.
        most_kept = STEPLESS_BEST
        kept = STEPLESS_WORST + (STEPLESS_BEST - STEPLESS_WORST) * min(skill, agreement)
    else:
        least_cost = min(MAX_MISTAKE_COST, max(worths[step] for step in steps))
        # The answer pays at least for any listed mistake that it may hold among others. Otherwise a student
        # who corrects the others would lose points.
        for mistake in _suspected_mistakes(results):
            least_cost = max(least_cost, total_cost(_price(mistake, guide, worths)))
        most_kept = max(0.0, worth - least_cost)
        kept = most_kept * (1 + skill) / 2
    # This is an estimate, so it is rounded to a quarter of a point.
    quarters = quarter_points(results.judged.casebook)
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


def _vpl_share(judged: Judged) -> float:
    cases = judged.casebook.program_cases
    if any(case.reduction for case in cases):
        return min(1.0, vpl_grade(cases, judged.passed) / 10)
    return fmean(judged.passed)
