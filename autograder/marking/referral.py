"""Decide whether an answer waits for the teacher. `refer_to_teacher` is the only function that does."""

from dataclasses import dataclass
from enum import Enum, auto

from autograder.marking.earned import Earned
from autograder.marking.records import QuestionEvidence
from autograder.messages import joined, say
from autograder.score.points import points


class Ground(Enum):
    """The grounds on which an answer can be referred to the teacher."""

    # There is prose to read, or a short answer that the grader cannot judge.
    WRITTEN = auto()
    # The outcomes, or the code beside them, do not show what the answer is worth.
    DOUBT = auto()
    # The program seems to print the expected outputs without computing them.
    HARD_CODED = auto()
    # The answer earns points with code that seems to be pasted from a banned library.
    PASTED = auto()
    # The answer may have lost points because the sandbox lacks something that the copy or the master needs.
    MISSING_FEATURE = auto()


@dataclass(frozen=True)
class Referral:
    """Why an answer waits for the teacher. Code also has a `doubt` for its student, and `proposed` points."""

    ground: Ground
    doubt: str = ""
    proposed: float | None = None


def refer_to_teacher(evidence: QuestionEvidence, earned: Earned) -> Referral | None:
    """Say why the teacher must mark this question, or return None if the grader's points stand."""
    if earned.points is None:
        return Referral(Ground.WRITTEN)

    maximum, suite = evidence.question.maximum, evidence.suite
    referral = None
    if suite and earned.scores:
        # With no points, or with all or nothing, the teacher would have no partial mark to choose.
        has_partial_marks = maximum > 0 and not suite.all_or_nothing
        score = earned.scores.counts
        if has_partial_marks and score.doubt:
            # A guess is no finer than a quarter of a point. The teacher's own test code may allow less.
            guess = max(earned.by_suite, points(maximum, round(4 * maximum * score.guess) / (4 * maximum)))
            referral = Referral(Ground.DOUBT, score.doubt, min(guess, earned.by_check))
        elif suite.hard_coding and suite.hard_coding.is_likely:
            referral = Referral(Ground.HARD_CODED, say("doubt.hard-coded"), 0.0)

    if evidence.pasted_module and (earned.points > 0 or referral):
        return Referral(Ground.PASTED, say("doubt.pasted-library"), 0.0)

    # A failed import ends its whole cell, so any answer that loses points may have suffered from it.
    loses_points = (0 if referral else earned.points) < maximum
    is_blank = not evidence.is_attempted and (suite is None or suite.own.is_blank)
    if evidence.missing_features and loses_points and not is_blank:
        doubt = say("doubt.missing-feature", needs=joined(evidence.missing_features))
        return Referral(Ground.MISSING_FEATURE, doubt, referral.proposed if referral else earned.points)
    if evidence.masters_obstacle:
        doubt = say("doubt.master-stopped", cause=evidence.masters_obstacle)
        return Referral(Ground.MISSING_FEATURE, doubt, earned.points)
    return referral
