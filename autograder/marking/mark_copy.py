"""Mark one copy, from its recovered answers to its marks."""

from collections.abc import Mapping
from dataclasses import replace

from autograder.intake.status import Status
from autograder.marking.concerns import copy_concerns
from autograder.marking.decision import make_mark
from autograder.marking.further_runs import WhenToMend
from autograder.marking.gathering import gather_evidence
from autograder.marking.hidden_cases import HiddenCases
from autograder.marking.mark import MarkedCopy
from autograder.marking.plain_runs import MasterRun
from autograder.recovery.alignment import Remarks
from autograder.recovery.answers import Answers
from autograder.recovery.copy import Copy
from autograder.run.plan import Runner


def mark_copy(
    copy: Copy,
    answers: Answers,
    hidden_cases: Mapping[str, HiddenCases],
    master: MasterRun,
    runner: Runner,
    when_to_mend: WhenToMend,
) -> MarkedCopy:
    """Run a copy and mark each of its questions. `hidden_cases` maps a test's id to its hidden cases."""
    evidence = gather_evidence(answers, hidden_cases, master, runner, when_to_mend)
    marks = tuple(make_mark(question) for question in evidence.questions)

    remarks = Remarks()
    remarks.include(answers.work.remarks)
    for run in evidence.runs.values():
        remarks.include(run.scenario.remarks)
    for concern in copy_concerns(answers, evidence.runs, marks):
        remarks.note(concern, is_concern=True)
    graded = replace(
        copy,
        status=Status.REPAIRED if remarks.is_repaired else Status.GRADED,
        remarks=(*copy.remarks, *remarks.lines),
        concerns=tuple(remarks.concerns),
        answers=evidence.answer_texts,
        outputs=evidence.shown.outputs,
        figures=evidence.shown.figures,
    )
    return MarkedCopy(graded, marks)
