"""Run a copy on the visible cases, and choose the run that counts for each test."""

from collections.abc import Iterable
from dataclasses import replace

from autograder.course.slots import code_lines
from autograder.course.suites import Test
from autograder.judge import judge
from autograder.marking.repairs import function_repair, program_repairs
from autograder.marking.runs import AnswerRun, CopyRunner, RunRequest
from autograder.marking.scenarios import Scenario
from autograder.model import Outcome
from autograder.notebook import as_text
from autograder.recovery.answers import Answers
from autograder.score.outputs import proven_score
from autograder.score.points import check_points


def best_runs(answers: Answers, scenario: Scenario, runner: CopyRunner) -> dict[Test, AnswerRun]:
    """Run the copy's own scenario, then try repairs for each answer that fails there."""
    first_runs = runner.run(scenario, {test: _visible_request(test) for test in answers.assignment.tests})
    return {test: _best_run(test, run, answers, runner) for test, run in first_runs.items()}


def _visible_request(test: Test) -> RunRequest:
    return RunRequest(test.suite.casebook if test.suite else None, test.check)


def _best_run(test: Test, first: AnswerRun, answers: Answers, runner: CopyRunner) -> AnswerRun:
    """The run of the copy as it stands, unless a repair does better. So no repair can lower a mark."""
    best = first
    for scenario in _repairs(test, first, answers):
        if _passes(test, best):
            break
        run = runner.run(scenario, {test: _visible_request(test)})[test]
        if _merit(test, run) > _merit(test, best):
            best = run
        if run.judged and run.judged.has("timeout"):
            break
    return _with_cause_if_undefined(test, best, answers)


def _repairs(test: Test, first: AnswerRun, answers: Answers) -> Iterable[Scenario]:
    """The scenarios that are worth trying after a first run."""
    judged = first.judged
    if _passes(test, first) or (judged and (judged.has("timeout") or judged.has("refused"))):
        return []
    if judged and test.is_on_a_program:
        already_run = code_lines(first.program_code or "")
        repairs = program_repairs(test, answers, first.files or {}, passes_none=not any(judged.passed))
        return (repair for repair in repairs if code_lines(as_text(repair.files[repair.file])) != already_run)
    repair = function_repair(test, answers, was_broken=_is_broken(first))
    return [repair] if repair else []


def _is_broken(run: AnswerRun) -> bool:
    """Whether the test found no working answer, as opposed to an answer with wrong results."""
    if check := run.check:
        is_a_wrong_value = check.crash is not None and check.crash.kind == "AssertionError"
        if check.status in ("crashed", "not-attempted") and not is_a_wrong_value:
            return True
    if run.judged is None:
        return False
    misses_a_name = any(
        outcome.crash and outcome.crash.kind == "NameError" for outcome in run.judged.outcomes
    )
    return misses_a_name or not run.judged.has("finished")


def _passes(test: Test, run: AnswerRun) -> bool:
    """Whether a run passes both the teacher's own test code and all the cases."""
    passes_check = run.check is None or (
        run.check.status == "finished" and check_points(test.points, run.check) == test.points
    )
    return passes_check and (run.judged is None or all(run.judged.passed))


def _merit(test: Test, run: AnswerRun) -> tuple[float, ...]:
    """A key to rank runs: by points, then by whether the answer exists, then by whether it finishes.

    Where points are equal, an answer that runs makes better feedback than a blank or a crash.
    """
    checked = check_points(test.points or 1, run.check) if run.check else 0.0
    if not (judged := run.judged):
        return (checked,)
    exists = not judged.has("not-attempted") and (test.is_on_a_program or run.uses is not None)
    return checked, proven_score(judged).share, exists, judged.has("finished")


def _with_cause_if_undefined(test: Test, run: AnswerRun, answers: Answers) -> AnswerRun:
    """If the tested function is not defined, give each case the true cause: a blank, or its cell's error."""
    if not (test.suite and run.judged) or test.is_on_a_program or run.uses is not None:
        return run
    if not answers.definitions(test.suite.target, test.answer):
        cause = Outcome("not-attempted")
    elif run.failure:
        cause = run.failure
    else:
        return run
    return replace(run, judged=judge(test.suite.casebook, [cause] * len(run.judged.cases)))
