"""Make the mark of a question from its evidence. No student code runs here, and the mark is final."""

from dataclasses import replace

from autograder.marking.closed_items import ClosedItems
from autograder.marking.concerns import question_concerns
from autograder.marking.earned import Earned, earned_by
from autograder.marking.mark import Mark
from autograder.marking.records import QuestionEvidence, SuiteEvidence
from autograder.marking.referral import Ground, Referral, refer_to_teacher
from autograder.messages import concatenated, joined, say
from autograder.model import Outcome, Report, Score
from autograder.report import report_of
from autograder.show.wording import crash_line, error_text, what_stopped


def make_mark(evidence: QuestionEvidence) -> Mark:
    """Make a question's mark: its points or a proposal, the student's feedback and the teacher's concerns."""
    earned = earned_by(evidence)
    referral = refer_to_teacher(evidence, earned)
    report = _report(evidence, earned, referral)
    return Mark(
        question=evidence.question.id,
        points=None if referral else earned.points,
        maximum=evidence.question.maximum,
        proposed=referral.proposed if referral else None,
        report=report,
        notes=tuple(_notes(evidence, earned, referral)),
        concerns=tuple(question_concerns(evidence, earned, referral, report)),
        ticked=evidence.closed_items.ticked if evidence.closed_items else {},
        mended=_mended_cell(evidence.suite),
    )


# The report


def _report(evidence: QuestionEvidence, earned: Earned, referral: Referral | None) -> Report | None:
    """The report on the student's own run of the visible cases, with the score that counts."""
    suite, question = evidence.suite, evidence.question
    score = _score(evidence, earned, referral)
    if referral and referral.ground is Ground.MISSING_FEATURE and not (suite and any(suite.own.passed)):
        # The sandbox may have stopped every case. Listing them as failed would blame the student for it.
        return Report(question.id, score=score)
    if suite is None:
        return None
    wrong_callee = suite.replaced_functions[0] if suite.replaced_functions else ""
    return report_of(
        suite.own,
        answer=suite.answer,
        mending=suite.mending,
        wrong_callee=wrong_callee,
        retried=suite.visible if wrong_callee else None,
        earned=score,
        points=question.maximum,
    )


def _mended_cell(suite: SuiteEvidence | None) -> str:
    """The text of the answer's cell with the edits that mend it, or "" if there are none."""
    if not (suite and suite.answer and suite.mending and suite.mending.faults):
        return ""
    return suite.answer.cell.replace(suite.answer.code.rstrip(), suite.mending.code.rstrip(), 1)


def _score(evidence: QuestionEvidence, earned: Earned, referral: Referral | None) -> Score:
    """The score that the report shows."""
    if referral and referral.ground in (Ground.HARD_CODED, Ground.PASTED, Ground.MISSING_FEATURE):
        share = referral.proposed / evidence.question.maximum if referral.proposed else 0.0
        return Score(share, doubt=referral.doubt)
    if not (evidence.suite and earned.scores):
        return Score()
    return replace(earned.scores.counts, doubt=referral.doubt if referral else "")


# The notes, which tell the student about the points that the report does not explain


def _notes(evidence: QuestionEvidence, earned: Earned, referral: Referral | None) -> list[str]:
    if evidence.closed_items:
        return _closed_item_notes(evidence.closed_items)
    if referral and referral.ground is Ground.MISSING_FEATURE:
        return []
    notes = _suite_notes(evidence, earned)
    if evidence.check and earned.by_check < evidence.question.maximum:
        notes.append(_check_note(evidence.check, earned.by_check))
    if evidence.hidden_check and not referral and earned.by_hidden_check < earned.before_hidden_check:
        is_blank = evidence.hidden_check.status == "not-attempted" or not evidence.is_attempted
        notes.append(say("note.no-answer" if is_blank else "note.hidden-test"))
    return notes


def _suite_notes(evidence: QuestionEvidence, earned: Earned) -> list[str]:
    suite, scores = evidence.suite, earned.scores
    if not (suite and scores):
        return []
    notes: list[str] = []
    if suite.replaced_functions and evidence.question.maximum:
        names = suite.replaced_functions
        notes.append(say("note.retried", names=joined(names), count=len(names)))
    if suite.all_or_nothing and 0 < scores.counts.share < 1:
        notes.append(say("note.all-or-nothing"))
    if scores.is_lowered_by_hidden_cases:
        notes.append(say("note.hidden-lower"))
    if suite.cell_failure and not all(suite.own.passed):
        notes.append(say("note.cell-stopped", cause=_cause(suite.cell_failure)))
    return notes


def _check_note(check: Outcome, allowed: float) -> str:
    """Say why the teacher's own test code gave only the `allowed` points."""
    if check.status == "finished" and check.stderr:
        return say("note.failed-check", check=check.stderr)
    if check.status == "finished":
        return say("note.partial-check", count=allowed)
    if check.status == "not-attempted":
        return say("note.no-answer")
    if check.crash and check.crash.kind == "AssertionError":
        assertion, explanation = check.crash.source, check.crash.message
        return say("note.failed-check", check=f"{assertion} ({explanation})" if explanation else assertion)
    return say("note.check-stopped", cause=_cause(check))


def _cause(failure: Outcome) -> str:
    """Say what stopped some code: its error and its line, or the limit that it hit."""
    if failure.crash:
        return concatenated(filter(None, [error_text(failure.crash), crash_line(failure.crash)]), " · ")
    return what_stopped(failure)[0]


def _closed_item_notes(closed: ClosedItems) -> list[str]:
    """Say which short answers are right, wrong or blank."""
    if not closed.typed_lines:
        return []
    # The notes name only the variables, because an item's text may give its answer away.
    right = [name for name, is_right in closed.ticked.items() if is_right]
    wrong = [name for name in closed.ticked if name not in right and name not in closed.blank]
    notes: list[str] = []
    for message_id, names in [
        ("closed.right", right),
        ("closed.wrong", wrong),
        ("closed.blank", closed.blank),
    ]:
        if names:
            notes.append(say(message_id, count=len(names), names=joined(names)))
    if not closed.has_prose and not all(item.is_closed for item in closed.items):
        notes.append(say("closed.no-prose"))
    return notes
