"""The only place where points are computed. docs/marking.md gives the rules, with examples."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from autograder.diagnosis.habits import FORMAT, is_constant
from autograder.diagnosis.results import FirstPart, Results, results_of
from autograder.judge import Judged
from autograder.messages import joined, say
from autograder.model import (
    SYNTAX_ERRORS,
    UNFINISHED,
    Casebook,
    Guide,
    KnownMistake,
    Line,
    Outcome,
    ProgramCase,
    Score,
)

# Shares of a question. The first is what a program's format is worth where no scale says.
FORMAT_WORTH = 0.1
# What a function loses if its right result is printed, wrapped, or comes with a changed argument.
FORM_COST = 0.3
# The most that one mistake costs, unless it skips steps.
DEAREST_MISTAKE = 0.5

# Where an exercise lists no step, what an answer that beats luck keeps: at worst, and if one case fails.
STEPLESS = (0.25, 0.75)

# On a scale from luck (0) to always right (1), the least that shows real work.
LEAST_SKILL = 0.15
# An answer that crashes must give results for this share of the cases, if they are to prove anything.
LEAST_ANSWERED = 0.2
# An answer has not shown that it avoids a mistake until it passes this share of the cases that expose it.
LEAST_AVOIDED = 0.25
# With this many names and keywords of its own, an answer that earns nothing may be honest, with one bad bug.
REAL_WORK_WORDS = 7


@dataclass(frozen=True)
class Loss:
    """A share of the question, taken from these steps together, or from the total if there are none."""

    steps: tuple[str, ...]
    cost: float
    why: str


def score(judged: Judged) -> Score:
    """What an answer earns on these cases."""
    if judged.has("refused"):
        return Score()
    if _keeps_vpl_grade(judged.casebook):
        return Score(0.0 if is_constant(judged) else _vpl_share(judged))
    scale = scale_of(judged.guide)
    if all(judged.passed):
        return _total(judged.guide, scale, [])
    if all(outcome.status == "not-attempted" for outcome in judged.outcomes):
        return Score()
    results = results_of(judged)
    losses: list[Loss] = []
    doubt = ""
    if not all(results.right):
        # Of code that gives no result, only a function that stops exactly as a listed mistake does is known.
        is_known = not judged.casebook.is_program and judged.has("crashed") and results.alike
        if all(result is None for result in results.own) and not is_known:
            return Score(doubt=_why_no_result(judged))
        if results.is_constant:
            return _nothing(say("why.constant"))
        if results.is_echo or any(mistake.is_no_attempt for mistake in results.alike):
            # A program gets that far by reading its input rightly, and one bug may hide the rest.
            is_program = judged.casebook.is_program
            return Score(doubt=say("doubt.no-work")) if is_program else _nothing(say("why.no-work"))
        losses, doubt = _main_losses(results, scale)
    later = _later_losses(results, scale, losses)
    if doubt and later:
        # What follows from wrong results proves something only if all of it does.
        return Score(doubt=doubt)
    if judged.has("timeout"):
        doubt = say("doubt.loops")
    losses += later
    if not losses or _is_badly_shown(results):
        losses.append(_format_loss(results, scale))
    return replace(_total(judged.guide, scale, losses), doubt=doubt)


def confirmed(visible: Score, hidden: Score) -> Score:
    """The hidden cases are marked by the same method, and the lower of the two marks counts."""
    return hidden if hidden.share < visible.share else replace(visible, doubt=visible.doubt or hidden.doubt)


def with_code_in_view(earned: Score, judged: Judged, own_lines: Collection[str]) -> Score:
    """A 0 is given unread only to an answer that is blank, refused, or too short to hold real work.

    With no steps, points are given unread only to one that is long enough, or misses an edge case at most.

    `own_lines` are those that the student added to the stub.
    """
    if earned.doubt or judged.has("refused") or _keeps_vpl_grade(judged.casebook):
        return earned
    body = "\n".join(line for line in own_lines if not line.startswith("def "))
    words = re.findall(r"[^\W\d]\w*", re.sub(r"'[^'\n]*'|\"[^\"\n]*\"|#.*", "", body))
    is_short = len(words) < REAL_WORK_WORDS
    if earned.share > 0:
        # `n % 2 == 1` knows most primes, and no listed mistake is there to say so.
        may_be_a_guess = is_short and _is_stepless(judged.guide) and earned.share < STEPLESS[1]
        return replace(earned, doubt=say("doubt.short")) if may_be_a_guess else earned
    # A `...` is left, or the code reaches a `raise NotImplementedError`.
    is_unfinished = any(outcome.detail == UNFINISHED or outcome.crash for outcome in judged.outcomes)
    if own_lines and is_unfinished and judged.has("not-attempted"):
        return Score(doubt=say("doubt.unfinished"))
    if not is_short and judged.has("finished"):
        return Score(doubt=say("doubt.no-work"))
    return earned


def mean_score(scores: Sequence[Score]) -> Score:
    """For one program written in several languages."""
    doubt = next((each.doubt for each in scores if each.doubt), "")
    return Score(fmean(each.share for each in scores), doubt=doubt)


def scale_of(guide: Guide) -> dict[str, float]:
    """Each step's share of the question, in order. By default all are equal, but for the format."""
    steps = [step.id for step in guide.steps]
    weights = {step: guide.scale[step] for step in steps if step in guide.scale}
    if not weights:
        work = [step for step in steps if step != FORMAT] or [""]
        weights = dict.fromkeys(work, (1 - FORMAT_WORTH) / len(work))
        if FORMAT in steps:
            weights[FORMAT] = FORMAT_WORTH
    return {step: weight / sum(weights.values()) for step, weight in weights.items()}


def checklist(guide: Guide) -> Sequence[Line]:
    """The scale, as a statement gives it."""
    return _total(guide, scale_of(guide), []).lines


def _keeps_vpl_grade(casebook: Casebook) -> bool:
    """Cases with no exercise behind them have no scale, and a teacher's own reductions prevail over one."""
    has_reductions = any(case.reduction for case in casebook.program_cases)
    is_generated = 2 * sum(bool(note.id) for note in casebook.guide.notes) > len(casebook.cases)
    return not is_generated or casebook.compare == "vpl" or has_reductions


def _is_stepless(guide: Guide) -> bool:
    return not (guide.steps or guide.mistakes)


def _nothing(why: str) -> Score:
    return Score(0.0, [Line(say("scale.result"), 1.0, 1.0, why)])


def _why_no_result(judged: Judged) -> str:
    if any(outcome.crash and outcome.crash.kind in SYNTAX_ERRORS for outcome in judged.outcomes):
        return say("doubt.syntax")
    if judged.has("timeout"):
        return say("doubt.loops")
    return say("doubt.no-result" if judged.has("finished") else "doubt.stops")


# What is lost


def _main_losses(results: Results, scale: Mapping[str, float]) -> tuple[list[Loss], str]:
    """What wrong main results cost, and the doubt that they leave."""
    guide = results.judged.guide
    if results.alike:
        prices = [_price(mistake, guide, scale) for mistake in results.alike]
        return max(prices, key=_cost), ""
    steps = tuple(step for step in scale if step in results.steps) or tuple(scale)
    worth = sum(scale[step] for step in steps)
    unrefuted = [mistake for mistake in guide.mistakes if mistake.is_grave and not _avoids(results, mistake)]
    skill = _skill(results)
    if skill < LEAST_SKILL or any(mistake.is_no_attempt for mistake in unrefuted):
        return [Loss(steps, worth, say("why.chance"))], say("doubt.chance")
    # It costs no less than any one listed mistake that it may hold, so that mending one never costs points.
    dearest = min(DEAREST_MISTAKE, max(scale[step] for step in steps))
    least = max([dearest, *(_cost(_price(mistake, guide, scale)) for mistake in unrefuted)])
    at_best = max(0.0, worth - least)
    # A figure such as 4,37 would claim a precision that it does not have.
    quarters = 4 * (results.judged.casebook.points or 10)
    kept = at_best * (1 + skill) / 2
    if _is_stepless(guide):
        # With no step to lose, a forgotten edge case must not cost what a missing half does.
        at_worst, at_best = STEPLESS
        kept = at_worst + (at_best - at_worst) * min(skill, results.agreement)
    kept = min(at_best, round(kept * quarters) / quarters)
    why = say("why.unlisted", wrong=results.right.count(False), total=len(results.right))
    return [Loss(steps, worth - kept, why)], ""


def _price(mistake: KnownMistake, guide: Guide, scale: Mapping[str, float]) -> list[Loss]:
    if mistake.is_no_attempt:
        return [Loss(tuple(scale), 1.0, say("why.no-work"))]
    rule = guide.rules.get(mistake.rule)
    why = say("why.rule", rule=rule) if rule else say("why.listed")
    if mistake.skips:
        return [Loss((step,), scale[step], say("why.skipped")) for step in mistake.skips]
    if mistake.errors:
        # It may hide any other mistake, so none costs more.
        return [Loss(tuple(scale), DEAREST_MISTAKE, say("why.stops"))]
    cost = min(DEAREST_MISTAKE, scale[mistake.step])
    return [Loss((mistake.step,), cost / 2 if mistake.is_slip else cost, why)]


def _cost(losses: Sequence[Loss]) -> float:
    return sum(loss.cost for loss in losses)


def _avoids(results: Results, mistake: KnownMistake) -> bool:
    exposing = results.failed_by(mistake)
    return sum(results.right[case] for case in exposing) >= LEAST_AVOIDED * len(exposing)


def _skill(results: Results) -> float:
    """Agreement with the right results, corrected for luck. To crash on some cases only is one mistake."""
    outcomes = zip(results.judged.outcomes, results.right, strict=True)
    only_crashes = all(is_right or outcome.status != "finished" for outcome, is_right in outcomes)
    if only_crashes and fmean(results.right) >= LEAST_ANSWERED:
        return 1.0
    luck = results.luck
    return (results.agreement - luck) / (1 - luck) if luck < 1 else 0.0


def _later_losses(results: Results, scale: Mapping[str, float], earlier: Sequence[Loss]) -> list[Loss]:
    """A later part of an output keeps its points if it follows from the student's own earlier parts."""
    if not isinstance(results, FirstPart):
        return []
    losses: list[Loss] = []
    for index, part in enumerate(results.output.parts[1:], 1):
        if results.output.holds(index):
            continue
        # One listed mistake may spoil several parts, and is paid for at the first.
        paid = {step for loss in [*earlier, *losses] for step in loss.steps}
        causes = (mistake for mistake in results.judged.guide.mistakes if mistake.step in paid)
        if any(all(results.prints_like(cause, each) for each in range(index + 1)) for cause in causes):
            continue
        why = say("why.part-wrong" if any(results.output.own[index]) else "why.part-absent")
        losses += [Loss((step,), scale[step], why) for step in part.steps]
    return losses


def _is_badly_shown(results: Results) -> bool:
    if isinstance(results, FirstPart):
        return not results.output.is_well_shown
    if results.alike and not all(results.right):
        return False
    return any(a and not b for a, b in zip(results.right, results.judged.passed, strict=True))


def _format_loss(results: Results, scale: Mapping[str, float]) -> Loss:
    if not results.judged.casebook.is_program:
        has_changed = any(outcome.changed for outcome in results.judged.outcomes)
        why = "why.not-in-place" if len(results.judged.casebook.in_place) == 1 else "why.form"
        return Loss((), FORM_COST, say("why.changes-data" if has_changed else why))
    if FORMAT in scale:
        return Loss((FORMAT,), scale[FORMAT], say("why.format"))
    return Loss((), FORMAT_WORTH, say("why.format"))


def _total(guide: Guide, scale: Mapping[str, float], losses: Sequence[Loss]) -> Score:
    """Steps between which a loss cannot be placed share one line. No line loses twice."""
    titles = {"": say("scale.result")} | {step.id: step.title for step in guide.steps}
    lines = []
    left = list(scale)
    while left:
        own = [loss for loss in losses if left[0] in loss.steps]
        loss = max(own, key=lambda each: each.cost, default=Loss((left[0],), 0.0, ""))
        worth = sum(scale[step] for step in loss.steps)
        lines.append(Line(joined(titles[step] for step in loss.steps), worth, loss.cost, loss.why))
        left = [step for step in left if step not in loss.steps]
    kept = 1 - sum(line.lost for line in lines)
    for loss in losses:
        if not loss.steps and kept > 0:
            lines.append(Line(say("scale.form"), 0.0, min(kept, loss.cost), loss.why))
    return Score(max(0.0, round(1 - sum(line.lost for line in lines), 12)), lines)


# From shares to points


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
    """The grade of a Moodle VPL activity, whose reductions are in its own points. No teacher is asked."""
    if _keeps_vpl_grade(judged.casebook):
        return vpl_grade(judged.casebook.program_cases, judged.passed, minimum, maximum)
    return minimum + points(maximum - minimum, score(judged).share)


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


def _vpl_share(judged: Judged) -> float:
    cases = judged.casebook.program_cases
    if any(case.reduction for case in cases):
        return min(1.0, vpl_grade(cases, judged.passed) / 10)
    return fmean(judged.passed)
