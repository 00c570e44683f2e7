"""Score an answer by three rules, in order. docs/marking.md explains them, with examples.

1. An answer that behaves as a listed mistake pays its price (`outputs.py`).
2. One that can be mended pays for each fault, once (`faults.py`).
3. Any other keeps what its outputs prove (`outputs.py`), or waits for the teacher with a guess.

Worths, costs and losses are shares of the question, from 0 to 1.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import TypeGuard

from autograder.evidence.mistakes import exact_mistakes
from autograder.judge import Judged
from autograder.mending.answer import defines_a_helper, ignores_an_argument, own_words
from autograder.mending.mend import Mending
from autograder.messages import say
from autograder.model import UNFINISHED, Casebook, Score
from autograder.run.inspection import READS_INPUT
from autograder.score.checklist import step_worths
from autograder.score.faults import mended_score
from autograder.score.outputs import (
    STEPLESS_BEST,
    AnswerKind,
    doubt_about_results,
    is_stepless,
    keeps_vpl_grade,
    kind_of,
    proven_score,
)

# Code that gives no result and has no more words than `return None` only holds the place of an answer.
PLACEHOLDER_WORDS = 2
# With this many names and keywords of its own, an answer is more than a guess, however little it earns.
REAL_WORK_WORDS = 7
# Code that earns nothing gets 0 unread only up to this many. `max(a, key=b.count)` may be one slip from
# right.
PLAIN_GUESS_WORDS = 4
# The share that teachers give on average to work that neither its outputs nor mending can mark, and the
# number of words from which it is proposed in full. A shorter answer gets a proportion of it.
# A program gets more than a function, because one bug leaves most of its many steps right.
FUNCTION_GUESS, FUNCTION_WORDS = 0.4, 14
PROGRAM_GUESS, PROGRAM_WORDS_PER_STEP = 0.65, 20


def needs_mending(judged: Judged) -> bool:
    """Whether the mark of an answer depends on a search for its faults."""
    kind = kind_of(judged)
    if kind in (AnswerKind.PASSES, AnswerKind.GRADED_AS_IN_VPL) or judged.has("refused"):
        return False
    has_a_price = kind in (AnswerKind.LISTED_MISTAKE, AnswerKind.RIGHT_MAIN_RESULTS)
    # A crash hides all that comes after it: the rest of a program, or of a function that never gets past it.
    is_hidden = judged.has("crashed") and (judged.casebook.is_program or not any(judged.passed))
    has_stopped = judged.has("timeout") or is_hidden
    return has_stopped or not (has_a_price and exact_mistakes(judged))


def is_marked_by_its_faults(mending: Mending | None, own: Judged) -> TypeGuard[Mending]:
    """Whether an answer's mark comes from the faults that mending found, by the second rule.

    An answer that behaves as a listed mistake may be searched too, but only to show its faulty line.
    """
    return mending is not None and bool(mending.faults) and needs_mending(own)


def score(own: Judged, code: str | None = None, mending: Mending | None = None) -> Score:
    """The score of an answer on the visible cases. `code` is all that the student wrote for it, if known."""
    if is_marked_by_its_faults(mending, own):
        judged, proven = mending.judged, mended_score(mending)
    else:
        judged, proven = own, proven_score(own)
    doubt = doubt_about(judged, code, proven.share)
    guess = _guess(judged.casebook, code or "")
    return replace(proven, doubt=doubt, guess=max(proven.share, guess) if doubt else 0.0)


def mean_score(scores: Sequence[Score]) -> Score:
    """The score of a program that is written in several languages: the mean of its versions' shares."""
    doubt = next((each.doubt for each in scores if each.doubt), "")
    return Score(fmean(each.share for each in scores), doubt=doubt)


def _guess(casebook: Casebook, code: str) -> float:
    """The share to propose for an answer, from how many words of its own it has. It is never given unread."""
    words = own_words(code, casebook.guide.stub)
    if casebook.is_program:
        if not (READS_INPUT.search(code) or "def " in code):
            # However long it is, code that works on neither the input nor an argument is worth one step.
            words = min(words, PROGRAM_WORDS_PER_STEP)
        return PROGRAM_GUESS * min(1, words / (PROGRAM_WORDS_PER_STEP * len(step_worths(casebook.guide))))
    return FUNCTION_GUESS * min(1, words / FUNCTION_WORDS)


def doubt_about(judged: Judged, code: str | None, share: float) -> str:
    """Say why the teacher must mark an answer whose outcomes prove this `share`, or return "".

    A zero goes to the teacher when the code may hold real work. Points go to the teacher when the code is so
    short that it may be a guess, and nothing else can tell.
    """
    if code is None:
        return doubt_about_results(judged)
    if all(judged.passed) or judged.has("refused") or keeps_vpl_grade(judged.casebook):
        return ""
    words = own_words(code, judged.guide.stub)
    # A `...` is left, the code reaches the stub's `raise NotImplementedError`, or only a helper is written.
    is_unfinished = any(outcome.detail == UNFINISHED or outcome.crash for outcome in judged.outcomes)
    is_unfinished |= judged.is_blank and defines_a_helper(code, judged.guide.stub)
    if not share and is_unfinished and judged.has("not-attempted"):
        # With no stub to compare it with, an untouched cell cannot be told from a begun one.
        return say("doubt.unfinished") if words and judged.guide.stub else ""
    always_finishes = all(outcome.status == "finished" for outcome in judged.outcomes)
    if words <= PLACEHOLDER_WORDS and always_finishes and kind_of(judged) is AnswerKind.NO_RESULT:
        return ""
    if doubt := doubt_about_results(judged):
        return doubt
    if not share:
        return say("doubt.no-work") if words > PLAIN_GUESS_WORDS and judged.has("finished") else ""
    # As a test for primes, `n % 2 == 1` is often right. With no listed mistakes, nothing recognises it.
    may_be_a_guess = words < REAL_WORK_WORDS and is_stepless(judged.guide) and share < STEPLESS_BEST
    if may_be_a_guess:
        return say("doubt.short")
    # A function that never reads one of its arguments may be a guess too, as a chain of `if` on examples is.
    is_unlisted = kind_of(judged) is AnswerKind.UNLISTED_MISTAKE
    return say("doubt.no-work") if is_unlisted and ignores_an_argument(code, judged.casebook.name) else ""
