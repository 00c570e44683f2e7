"""Run a copy, and gather all the evidence on each of its questions.

The copy first runs as its student ran it. An answer that fails there is tried in repaired scenarios, and its
best run is kept. That run is repeated on the hidden cases. Last, a failing answer that calls an earlier wrong
one runs again with the master's version of it, and one that still fails is mended.

A plain assignment has no cases, and its copies run as `plain_runs.py` says.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.course.assignment import Question
from autograder.course.slots import Role, Slot, differ_in_code
from autograder.course.suites import Test
from autograder.marking.best_runs import best_runs
from autograder.marking.closed_items import read_closed_items
from autograder.marking.further_runs import SuiteGatherer, WhenToMend, run_hidden
from autograder.marking.hidden_cases import HiddenCases
from autograder.marking.missing_features import MissingFeatureRecorder
from autograder.marking.other_variants import variants_passed
from autograder.marking.pasted_library import pasted_module
from autograder.marking.plain_runs import MasterRun, is_attempted, plain_runs
from autograder.marking.records import QuestionEvidence
from autograder.marking.runs import AnswerRun, CopyRunner
from autograder.marking.scenarios import Scenario, as_run, starting_files
from autograder.marking.shown import Shown, typed_for_the_teacher
from autograder.recovery.answers import Answers
from autograder.run.plan import Runner


@dataclass(frozen=True)
class CopyEvidence:
    """The evidence on each question of a copy, in the master's order.

    `runs` holds the run that counts for each test. `answer_texts` is what the teacher reads, by cell id.
    """

    questions: Sequence[QuestionEvidence]
    runs: Mapping[Test, AnswerRun]
    answer_texts: Mapping[str, str]
    shown: Shown


def gather_evidence(
    answers: Answers,
    hidden_cases: Mapping[str, HiddenCases],
    master: MasterRun,
    sandbox: Runner,
    when_to_mend: WhenToMend,
) -> CopyEvidence:
    """Run a copy in every way that its marks need, and record what each question showed."""
    assignment = answers.assignment
    recorder = MissingFeatureRecorder(sandbox)
    scenario = as_run(answers)
    runner = CopyRunner(recorder, assignment, starting_files(answers), scenario)
    if assignment.is_plain:
        runs, evidence = _on_plain_tests(answers, scenario, runner, recorder, master)
    else:
        runs = best_runs(answers, scenario, runner)
        evidence = _on_tests(answers, runs, hidden_cases, runner, recorder, when_to_mend)

    typed = typed_for_the_teacher(answers)
    texts = {**_answer_texts(answers, runs), **answers.work.written, **typed}
    for question in assignment.questions:
        if question.manual:
            closed = read_closed_items(question.id, answers, runner)
            evidence[question.id] = QuestionEvidence(
                question,
                question.id in typed or _is_answered(question, answers),
                closed_items=closed,
                right_for_variants=closed.right_for_variants if closed else (),
            )
            texts |= closed.texts if closed else {}
    assert runner.shown
    return CopyEvidence(
        [evidence[question.id] for question in assignment.questions], runs, texts, runner.shown
    )


def _on_plain_tests(
    answers: Answers,
    scenario: Scenario,
    runner: CopyRunner,
    recorder: MissingFeatureRecorder,
    master: MasterRun,
) -> tuple[dict[Test, AnswerRun], dict[str, QuestionEvidence]]:
    runs, results = plain_runs(answers, scenario, runner, master)
    return runs, {
        test.id: QuestionEvidence(
            answers.assignment.question(test.id),
            is_attempted=is_attempted(test, answers),
            check=result.visible,
            hidden_check=result.full,
            masters_obstacle=result.obstacle,
            doubts=result.doubts,
            missing_features=recorder.missing_for(None, [result.full], ""),
        )
        for test, result in results.items()
    }


def _on_tests(
    answers: Answers,
    runs: Mapping[Test, AnswerRun],
    hidden_cases: Mapping[str, HiddenCases],
    runner: CopyRunner,
    recorder: MissingFeatureRecorder,
    when_to_mend: WhenToMend,
) -> dict[str, QuestionEvidence]:
    """The evidence on each test, by its id, from its best run and from those that follow."""
    assignment = answers.assignment
    hidden_runs = run_hidden(runs, hidden_cases, runner)
    texts = _answer_texts(answers, runs)
    code = {test: texts[test.answer.name] if test.answer else "" for test in runs}
    gatherer = SuiteGatherer(answers, hidden_cases, runner, when_to_mend)
    for test, run in runs.items():
        gatherer.add(test, run, hidden_runs.get(test), code[test])

    # All the tests have run by now, so the recorder knows every feature that the copy missed.
    evidence: dict[str, QuestionEvidence] = {}
    for test, run in runs.items():
        hidden_check = hidden_runs[test].check if test in hidden_runs else None
        evidence[test.id] = QuestionEvidence(
            assignment.question(test.id),
            is_attempted=test.answer is None or answers.is_attempted(test.answer),
            suite=gatherer.suites.get(test),
            check=run.check,
            hidden_check=hidden_check,
            missing_features=recorder.missing_for(run.judged, [run.check, hidden_check], code[test]),
            saved_outputs=_saved_outputs(test, answers),
            has_several_versions=test.answer is not None and _has_several_versions(test.answer, answers),
            may_be_in_pieces=bool(run.file) and _has_loose_code(test, answers),
            pasted_module=pasted_module(test, run, code[test], answers),
            right_for_variants=variants_passed(test, run, assignment.other_variants, runner),
        )
    return evidence


# What the copy's cells show without being run


def _is_answered(question: Question, answers: Answers) -> bool:
    """Whether a question that the teacher marks has anything to mark."""
    slot = next(slot for slot in answers.assignment.slots if slot.name == question.id)
    if slot.role is Role.WRITTEN:
        return question.id in answers.work.written
    # An nbgrader task has no answer cell, so the grader cannot tell that it was left undone.
    return not slot.is_answer or answers.is_attempted(slot)


def _saved_outputs(test: Test, answers: Answers) -> list[str]:
    return [text for item in answers.work.placed if item.slot == test.slot for text in item.cell.shown]


def _has_several_versions(slot: Slot, answers: Answers) -> bool:
    """Whether the copy writes this program, or one of these functions, in more than one way."""
    if slot.role is Role.PROGRAM:
        return differ_in_code(block.source for block in answers.programs(slot))
    for name in slot.functions:
        if differ_in_code(definition.source for definition in answers.definitions(name, slot)):
            return True
    return False


def _has_loose_code(test: Test, answers: Answers) -> bool:
    """Whether code that writes no file stands in a cell that the student added, or in the answer's own."""
    return any(block.slot in (None, test.answer) for block in answers.kernel_blocks)


def _answer_texts(answers: Answers, runs: Mapping[Test, AnswerRun]) -> dict[str, str]:
    return {name: _answer_text(slot, answers, runs) for name, slot in answers.assignment.answers.items()}


def _answer_text(slot: Slot, answers: Answers, runs: Mapping[Test, AnswerRun]) -> str:
    """What the teacher reads for an answer cell: the graded program, or the code written for the question."""
    if slot.role is Role.PROGRAM:
        for test, run in runs.items():
            code = run.program_code
            if test.answer == slot and code is not None and not slot.is_stub(code):
                return f"%%writefile {run.file}\n{code}"
        return "".join(block.source for block in answers.programs(slot)[:1])
    # A cell that the student added belongs here if it lies between the previous question's test and ours.
    end = answers.test_place(slot)
    start = -1
    for other in answers.assignment.answers.values():
        if other.index < slot.index and answers.test_place(other) < end:
            start = max(start, answers.test_place(other))
    texts = []
    for block in answers.kernel_blocks:
        if block.slot == slot or (block.slot is None and start < block.place <= end):
            texts.append(block.source)
    for name in slot.functions:
        texts += [definition.block.source for definition in answers.definitions(name, slot)[:1]]
    return "\n\n".join(dict.fromkeys(texts))
