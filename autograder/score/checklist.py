"""Take an answer's losses off the exercise's scale, and write the result as a checklist."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.messages import joined, say
from autograder.model import FORMAT, Finding, Guide, Line, Score

# What the format of a program's output is worth, unless the exercise's scale says otherwise.
FORMAT_WORTH = 0.1

# The share of the question that each step is worth, by step id, in the order of the steps.
StepWorths = Mapping[str, float]


@dataclass(frozen=True)
class Loss:
    """Points that an answer loses, and `why`.

    The `cost` is taken from these `steps` of the checklist together, or from the total if none is named.
    """

    steps: tuple[str, ...]
    cost: float
    why: str


def checklist(guide: Guide) -> Sequence[Line]:
    """The lines of an exercise's checklist with nothing lost, as its statement prints them."""
    return score_after(guide, []).lines


def total_cost(losses: Sequence[Loss]) -> float:
    return sum(loss.cost for loss in losses)


def step_worths(guide: Guide) -> dict[str, float]:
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


def score_after(guide: Guide, losses: Sequence[Loss]) -> Score:
    """The share that these losses leave, with its checklist.

    Steps that share a loss share one line. A step with several losses takes only the largest.
    """
    worths = step_worths(guide)
    titles = {"": say("scale.result")} | {step.id: step.title for step in guide.steps}
    lines = []
    remaining = list(worths)
    while remaining:
        of_this_step = [loss for loss in losses if remaining[0] in loss.steps]
        loss = max(of_this_step, key=lambda each: each.cost, default=Loss((remaining[0],), 0.0, ""))
        worth = sum(worths[step] for step in loss.steps)
        lines.append(
            Line(joined(titles[step] for step in loss.steps), worth, loss.cost, loss.why, loss.steps)
        )
        remaining = [step for step in remaining if step not in loss.steps]
    kept = 1 - sum(line.lost for line in lines)
    of_form = max((loss for loss in losses if not loss.steps), key=lambda loss: loss.cost, default=None)
    if of_form and kept > 0:
        lines.append(Line(say("scale.form"), 0.0, min(kept, of_form.cost), of_form.why))
    return Score(max(0.0, round(1 - sum(line.lost for line in lines), 12)), lines)


def in_agreement(score: Score, diagnosis: Sequence[Finding]) -> Score:
    """A score whose checklist ticks no step that a hint blames.

    If it did, the outputs do not tell in which step the fault lies. One line then stands for all the steps,
    or for those that are not blamed if the fault has a line of its own.
    """
    ticked = {step for line in score.lines if not line.lost for step in line.steps}
    if ticked.isdisjoint(finding.step for finding in diagnosis if finding.step):
        return score
    if any(line.lost > line.worth for line in score.lines):
        return replace(score, lines=without_ticks(score.lines))
    return replace(score, lines=[Line(say("scale.result"), 1.0, 1 - score.share, say("why.listed"))])


def without_ticks(lines: Sequence[Line]) -> list[Line]:
    """A checklist in which one line, which vouches for no step by name, replaces those that lose nothing."""
    rest = sum(line.worth for line in lines if not line.lost)
    others = [line for line in lines if line.lost]
    return [Line(say("scale.rest"), rest, why=say("why.rest")), *others] if rest else others


def zero(why: str) -> Score:
    """A score of 0 whose checklist has a single line, which says why."""
    return Score(0.0, [Line(say("scale.result"), 1.0, 1.0, why)])
