"""Compute the points that the evidence on a question proves, with the rules of `score/`."""

from dataclasses import dataclass, replace

from autograder.marking.closed_items import ClosedItems
from autograder.marking.records import QuestionEvidence, SuiteEvidence
from autograder.messages import say
from autograder.model import Score
from autograder.score import doubt_about, is_marked_by_its_faults, score
from autograder.score.outputs import proven_score
from autograder.score.points import check_points, points, scale_points


@dataclass(frozen=True)
class SuiteScores:
    """An answer's score on the `visible` cases, and the one that `counts` after the hidden ones."""

    visible: Score
    counts: Score

    @property
    def is_lowered_by_hidden_cases(self) -> bool:
        return self.counts.share < self.visible.share


@dataclass(frozen=True)
class Earned:
    """The `points` that a question proves. They are None for a written answer that is not judged yet.

    For a test cell, they are the fewest that any of its parts allows: its suite, its other code, and its
    hidden tests. A part that the cell does not have allows all the points.
    """

    points: float | None
    by_suite: float = 0.0
    by_check: float = 0.0
    by_hidden_check: float = 0.0
    scores: SuiteScores | None = None

    @property
    def before_hidden_check(self) -> float:
        return min(self.by_suite, self.by_check)


def earned_by(evidence: QuestionEvidence) -> Earned:
    """The points that the evidence on a question proves."""
    if evidence.closed_items:
        return Earned(_closed_item_points(evidence.closed_items))
    if evidence.question.manual:
        return Earned(None if evidence.is_attempted else 0.0)
    maximum = evidence.question.maximum
    by_suite, scores = maximum, None
    if suite := evidence.suite:
        visible = score(suite.visible, suite.own_code if suite.answer else None, suite.mending)
        scores = SuiteScores(visible, _after_hidden_cases(visible, suite))
        by_suite = points(maximum, scores.counts.share, all_or_nothing=suite.all_or_nothing)
    by_check = check_points(maximum, evidence.check) if evidence.check else maximum
    by_hidden_check = check_points(maximum, evidence.hidden_check) if evidence.hidden_check else maximum
    return Earned(min(by_suite, by_check, by_hidden_check), by_suite, by_check, by_hidden_check, scores)


def _after_hidden_cases(visible: Score, suite: SuiteEvidence) -> Score:
    """The score that counts: the visible one, unless the hidden cases prove less."""
    if suite.hidden is None:
        return visible
    hidden = proven_score(suite.hidden, is_on_hidden_cases=True)
    if is_marked_by_its_faults(suite.mending, suite.visible):
        # It is the mended code that ran on the hidden cases, so its faults are still to be paid for.
        mended_share = proven_score(suite.mending.judged).share
        hidden = Score(hidden.share * visible.share / mended_share if mended_share else 0.0)
    if hidden.share >= visible.share:
        return visible
    # Code that fails the hidden cases alone may recite the visible ones, so its length earns no guess.
    doubt = doubt_about(suite.hidden, suite.own_code or None, hidden.share)
    return replace(hidden, doubt=doubt and say("doubt.on-hidden", doubt=doubt), guess=hidden.share)


def _closed_item_points(closed: ClosedItems) -> float | None:
    """The points of a written question that has closed items, or None if some item is not judged yet."""
    verdicts = dict(closed.ticked)
    if not closed.has_prose:
        # The open items are answered in prose, so with no prose they are all missed.
        verdicts |= {item.id: False for item in closed.items if not item.is_closed}
    return scale_points({item.id: item.points for item in closed.items}, verdicts)
