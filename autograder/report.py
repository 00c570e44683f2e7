"""Make the report on an answer. A notebook, an export and the grading of a class all use `report_of`."""

from collections.abc import Sequence

from autograder.diagnosis import diagnose
from autograder.diagnosis.line_numbers import numbered_in_cell
from autograder.diagnosis.tracing import STEP, mistake_finding
from autograder.judge import Judged, case_results
from autograder.mending.answer import Answer
from autograder.mending.mend import Mending
from autograder.model import Fault, Finding, Report, Score
from autograder.score import score
from autograder.score.checklist import in_agreement
from autograder.score.faults import listed_mistakes
from autograder.score.outputs import proven_score


def report_of(
    judged: Judged,
    name: str = "",
    header: Sequence[str] = (),
    *,
    answer: Answer | None = None,
    mending: Mending | None = None,
    wrong_callee: str = "",
    retried: Judged | None = None,
    earned: Score | None = None,
    points: float | None = None,
    with_hints: bool = True,
) -> Report:
    """Make the report on an answer, from its own run and from its `mending`, if that was tried.

    `wrong_callee` names a function that the answer calls, and that fails its own test. When a class is
    graded, `retried` is how the answer does with the master's version of it.
    A caller who knows more than these cases tell gives the score as `earned`, and the question's `points`.
    """
    if earned is None and wrong_callee:
        # The answer will be marked with a right callee, so this run tells neither its mark nor its checklist.
        earned = Score(proven_score(judged).share)
    elif earned is None:
        earned = score(judged, answer.code if answer else None, mending)
    if answer:
        judged = numbered_in_cell(judged, answer)
    diagnosis = []
    if with_hints and wrong_callee:
        diagnosis = diagnose(judged, wrong_callee) + (_teachers_hints(retried, mending) if retried else [])
    elif with_hints:
        diagnosis = _diagnosis(judged, mending)
    marked = retried or judged
    has_failed = not (all(marked.passed) or marked.is_blank or marked.has("refused"))
    waits_for = "" if retried else wrong_callee
    return Report(
        name=name or judged.casebook.name,
        cases=case_results(judged),
        diagnosis=diagnosis,
        score=in_agreement(earned, diagnosis),
        header=header,
        step_titles={step.id: step.title for step in judged.guide.steps},
        points=judged.casebook.points if points is None else points,
        faults=_faults(mending) if mending else (),
        code=answer.cell if answer and not all(judged.passed) else "",
        may_find_faults=bool(answer and answer.is_python) and has_failed and not (mending or waits_for),
        waits_for=waits_for,
    )


def _teachers_hints(retried: Judged, mending: Mending | None) -> list[Finding]:
    """The hints for a run with the master's functions: only those that the teacher wrote.

    Any other may quote a text of the student's making, and so carry the master's code out of that run.
    """
    listed = {mistake.id for mistake in retried.guide.mistakes}
    return [each for each in _diagnosis(retried, mending) if each.id in listed or each.id.startswith(STEP)]


def _diagnosis(judged: Judged, mending: Mending | None) -> list[Finding]:
    """The hints for an answer. A fault that behaves as a listed mistake gets that mistake's own hint."""
    if not (mending and mending.faults):
        return diagnose(judged)
    of_faults = [mistake_finding(listed_mistakes(fault)) for fault in mending.faults]
    findings = [finding for finding in of_faults if finding]
    if len(findings) < len(of_faults) or not all(mending.judged.passed):
        explained = {finding.step for finding in findings}
        own = [each for each in diagnose(judged) if not (each.step and each.step in explained)]
        # What stops every case comes first: the student cannot yet see the effect of any other fault.
        findings = [*findings, *own] if judged.has("finished") else [*own, *findings]
    return list({finding.id: finding for finding in findings}.values())


def _faults(mending: Mending) -> list[Fault]:
    faults = []
    for found in sorted([*mending.faults, *mending.unmended], key=lambda fault: fault.lines[0]):
        mistakes = listed_mistakes(found)
        faults.append(Fault(list(found.lines), found.kind.value, mistakes[0].id if mistakes else ""))
    return faults
