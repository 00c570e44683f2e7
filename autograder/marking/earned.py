"""Compute the points that the evidence on a question proves, with the rules of `score.py`."""

from dataclasses import dataclass

from autograder.marking.closed_items import ClosedItems
from autograder.marking.records import QuestionEvidence
from autograder.model import Score
from autograder.score import check_points, points, proven_score, scale_points


@dataclass(frozen=True)
class SuiteScores:
    """The scores of an answer on the visible cases and, if they were run, on the hidden ones."""

    visible: Score
    hidden: Score | None

    @property
    def lower(self) -> Score:
        """The score that counts."""
        if self.hidden is not None and self.hidden.share < self.visible.share:
            return self.hidden
        return self.visible

    @property
    def is_lowered_by_hidden_cases(self) -> bool:
        return self.lower.share < self.visible.share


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
        scores = SuiteScores(
            proven_score(suite.visible), proven_score(suite.hidden) if suite.hidden else None
        )
        by_suite = points(maximum, scores.lower.share, all_or_nothing=suite.all_or_nothing)
    by_check = check_points(maximum, evidence.check) if evidence.check else maximum
    by_hidden_check = check_points(maximum, evidence.hidden_check) if evidence.hidden_check else maximum
    return Earned(min(by_suite, by_check, by_hidden_check), by_suite, by_check, by_hidden_check, scores)


def _closed_item_points(closed: ClosedItems) -> float | None:
    """The points of a written question that has closed items, or None if some item is not judged yet."""
    verdicts = dict(closed.ticked)
    if not closed.has_prose:
        # The open items are answered in prose, so with no prose they are all missed.
        verdicts |= {item.id: False for item in closed.items if not item.is_closed}
    return scale_points({item.id: item.points for item in closed.items}, verdicts)
