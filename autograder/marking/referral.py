"""Decide whether an answer waits for the teacher. `refer_to_teacher` is the only function that does."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from autograder.marking.earned import Earned, SuiteScores
from autograder.marking.records import QuestionEvidence, SuiteEvidence
from autograder.messages import joined, say
from autograder.model import UNFINISHED
from autograder.score import STEPLESS_BEST, doubt_about_results, is_stepless, keeps_vpl_grade

# With this many names and keywords of its own, an answer is more than a guess, however little it earns.
REAL_WORK_WORDS = 7
STRING_OR_COMMENT = re.compile(r"'[^'\n]*'|\"[^\"\n]*\"|#.*")
WORD = re.compile(r"[^\W\d]\w*")


class Ground(Enum):
    """The grounds on which an answer can be referred to the teacher."""

    # There is prose to read, or a short answer that the grader cannot judge.
    WRITTEN = auto()
    # The outcomes, or the code beside them, do not show what the answer is worth.
    DOUBT = auto()
    # The program seems to print the expected outputs without computing them.
    HARD_CODED = auto()
    # The answer may have lost points because the sandbox lacks something that the copy needs.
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
        if has_partial_marks and (doubt := _doubt(suite, earned.scores)):
            referral = Referral(Ground.DOUBT, doubt, earned.before_hidden_check)
        elif suite.hard_coding and suite.hard_coding.is_likely:
            referral = Referral(Ground.HARD_CODED, say("doubt.hard-coded"), 0.0)

    # A failed import ends its whole cell, so any answer that loses points may have suffered from it.
    loses_points = (0 if referral else earned.points) < maximum
    is_blank = not evidence.is_attempted and (suite is None or suite.own.is_blank)
    if evidence.missing_features and loses_points and not is_blank:
        doubt = say("doubt.missing-feature", needs=joined(evidence.missing_features))
        return Referral(Ground.MISSING_FEATURE, doubt, referral.proposed if referral else earned.points)
    return referral


def has_unproven_zero(suite: SuiteEvidence, scores: SuiteScores) -> bool:
    """Whether the outcomes give a sure zero, and yet the code looks like real work."""
    if scores.lower.share > 0 or _doubt_about_outcomes(suite, scores):
        return False
    return bool(_doubt_about_code(suite, 0))


def _doubt(suite: SuiteEvidence, scores: SuiteScores) -> str:
    return _doubt_about_outcomes(suite, scores) or _doubt_about_code(suite, scores.lower.share)


def _doubt_about_outcomes(suite: SuiteEvidence, scores: SuiteScores) -> str:
    """Apply the rule of the student's notebook to the visible cases, then to the hidden ones."""
    # Where the hidden cases set the mark, a doubt about the visible ones no longer matters.
    if not scores.is_lowered_by_hidden_cases and (doubt := doubt_about_results(suite.visible)):
        return doubt
    if suite.hidden and (doubt := doubt_about_results(suite.hidden)):
        return say("doubt.on-hidden", doubt=doubt)
    return ""


def _doubt_about_code(suite: SuiteEvidence, share: float) -> str:
    """Say why the length of the code does not fit the `share` that its outcomes give, or return "".

    A zero goes to the teacher when the answer is unfinished, or long enough to hold real work. Points go to
    the teacher when the answer is so short that it may be a guess, and nothing else can tell.
    """
    judged = suite.visible
    if suite.added_lines is None or judged.has("refused") or keeps_vpl_grade(judged.casebook):
        return ""
    body = "\n".join(line for line in suite.added_lines if not line.startswith("def "))
    is_short = len(WORD.findall(STRING_OR_COMMENT.sub("", body))) < REAL_WORK_WORDS
    if share > 0:
        # As a test for primes, `n % 2 == 1` is often right. With no listed mistakes, nothing recognises it.
        may_be_a_guess = is_short and is_stepless(judged.guide) and share < STEPLESS_BEST
        return say("doubt.short") if may_be_a_guess else ""
    # Either a `...` is left in the code, or the code reaches the stub's `raise NotImplementedError`.
    is_unfinished = any(outcome.detail == UNFINISHED or outcome.crash for outcome in judged.outcomes)
    if suite.added_lines and is_unfinished and judged.has("not-attempted"):
        return say("doubt.unfinished")
    if not is_short and judged.has("finished"):
        return say("doubt.no-work")
    return ""
