"""Run a copy of an assignment that was written for nbgrader alone, so that it gets nbgrader's marks.

The marks come from one run, with the hidden tests in place. Nothing is repaired. The other runs only serve
to word the feedback, and to tell the teacher which zeros may not be the student's doing.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.course.assignment import Assignment
from autograder.course.slots import Role
from autograder.course.suites import Test
from autograder.marking.repairs import function_repair
from autograder.marking.runs import AnswerRun, CopyRunner, RunRequest
from autograder.marking.scenarios import Scenario, as_master
from autograder.messages import number, say
from autograder.model import Outcome
from autograder.recovery.answers import Answers
from autograder.run.plan import Runner
from autograder.score.points import check_points, nbgraders_points
from autograder.show.wording import what_stopped

# A shell line that does more than install a library. The grader skips shell lines.
SHELL_LINE = re.compile(r"^[ \t]*(?:\w+ *= *)?!(?!=|.*\binstall\b).+", re.MULTILINE)


@dataclass(frozen=True)
class PlainResult:
    """What one test cell gave. `full` is with its hidden tests, and makes the mark.

    `visible` is without them, where feedback may quote that. `obstacle` says what stops the master's own
    solution in the sandbox: no answer can be failed on that test. `doubts` are for the teacher.
    """

    full: Outcome
    visible: Outcome | None = None
    obstacle: str = ""
    doubts: tuple[str, ...] = ()


class MasterRun:
    """The master's own solutions on its own tests. They are run once, when a copy first loses a point."""

    def __init__(self, assignment: Assignment, sandbox: Runner) -> None:
        self._assignment, self._sandbox = assignment, sandbox

    def check(self, test: Test) -> Outcome:
        return self._runs[test].check or Outcome()

    def passes(self, test: Test) -> bool:
        return check_points(test.points, self.check(test)) == test.points

    def obstacle(self, test: Test) -> str:
        """What the master lacks in the sandbox, if it fails this test for that. Else ""."""
        return "" if self.passes(test) else _obstacle(test, self._runs[test])

    @cached_property
    def _runs(self) -> dict[Test, AnswerRun]:
        assignment, scenario = self._assignment, as_master(self._assignment)
        runner = CopyRunner(self._sandbox, assignment, assignment.masters_files, scenario)
        return runner.run(scenario, _with_hidden_tests(assignment))


def plain_runs(
    answers: Answers, scenario: Scenario, runner: CopyRunner, master: MasterRun
) -> tuple[dict[Test, AnswerRun], dict[Test, PlainResult]]:
    """For each test, the run that counts and its result."""
    runs = runner.run(scenario, _with_hidden_tests(answers.assignment))
    results, failed = {}, []
    for test, run in runs.items():
        results[test] = _as_read(test, run.check or Outcome(), master)
        earned = check_points(test.points, results[test].full)
        if earned and (command := _shell_line(test.full_check)):
            doubt = say("doubt.passes-without-command", command=command)
            results[test] = replace(results[test], doubts=(*results[test].doubts, doubt))
        if earned < test.points and is_attempted(test, answers):
            failed.append(test)
    visible = _visible_checks(failed, runs, scenario, runner)
    for test in failed:
        result = results[test]
        earned = check_points(test.points, result.full)
        doubts = [*result.doubts, _masters_doubt(test, master), _sandbox_doubt(test, runs[test])]
        doubts.append(_misplaced_answer_doubt(test, earned, answers, runner))
        # Without its hidden part a cell may earn less, and is then no true account of the mark.
        is_quotable = test in visible and check_points(test.points, visible[test]) >= earned
        results[test] = replace(
            result,
            visible=visible[test] if is_quotable else None,
            obstacle=master.obstacle(test),
            doubts=tuple(filter(None, doubts)),
        )
    return runs, results


def is_attempted(test: Test, answers: Answers) -> bool:
    """Whether the student wrote any of the answers that a test may be about.

    A plain test does not name its answer. Where several answers have no test between them, it may be any.
    """
    if test.answer is None:
        return True
    assignment, last = answers.assignment, test.answer.index
    start = max((slot.index for slot in assignment.having(Role.TEST) if slot.index < last), default=-1)
    return any(
        answers.is_attempted(slot) for slot in assignment.answers.values() if start < slot.index <= last
    )


def _with_hidden_tests(assignment: Assignment) -> dict[Test, RunRequest]:
    return {test: RunRequest(check=test.full_check) for test in assignment.tests}


def _as_read(test: Test, outcome: Outcome, master: MasterRun) -> PlainResult:
    """A test's last value is a score only if the master's is. Otherwise it is read as nbgrader reads it."""
    quiet = replace(outcome, warning="")
    theirs = nbgraders_points(test.points, quiet)
    ours = check_points(test.points, quiet)
    if theirs == ours or master.passes(test):
        return PlainResult(outcome)
    # A master that does not reach the test's last line, such as a stub, cannot tell whether that is a score.
    is_unsure = master.check(test).status != "finished"
    doubts = (say("doubt.may-be-a-score", points=number(ours)),) if is_unsure else ()
    return PlainResult(replace(outcome, value=theirs), doubts=doubts)


def _visible_checks(
    failed: list[Test], runs: Mapping[Test, AnswerRun], scenario: Scenario, runner: CopyRunner
) -> dict[Test, Outcome]:
    """What the failed tests give without the hidden ones, which code could leak into its error messages."""
    outcomes = {test: run.check or Outcome() for test, run in runs.items()}
    if all(test.check == test.full_check for test in runs):
        return outcomes
    # A time-out quotes nothing, and is not waited for twice.
    timed_out = {test: outcome for test, outcome in outcomes.items() if outcome.status == "timeout"}
    last = max((scenario.steps.index(test) for test in failed if test not in timed_out), default=-1)
    steps = scenario.steps[: last + 1]
    requests = {
        test: RunRequest(check=test.check) for test in runs if test in steps and test not in timed_out
    }
    visible = runner.run(Scenario(steps), requests)
    return timed_out | {test: run.check for test, run in visible.items() if run.check}


def _obstacle(test: Test, run: AnswerRun) -> str:
    """The first thing above a test that may have failed for want of time, a library, a file or a shell."""
    for outcome in (*run.failures_above, *filter(None, [run.check])):
        kinds = {outcome.crash.kind, *outcome.crash.bases.split()} if outcome.crash else set()
        is_killed = outcome.status == "crashed" and not outcome.crash
        if outcome.status in ("timeout", "limit") or is_killed or kinds & {"ImportError", "OSError"}:
            return what_stopped(outcome)[0]
    steps = run.scenario.steps[: run.scenario.steps.index(test) + 1]
    for code in (step.full_check if isinstance(step, Test) else step.code for step in steps):
        if command := _shell_line(code):
            return say("stopped.shell", command=command)
    return ""


def _shell_line(code: str) -> str:
    """The start of the first line of some code that the grader skips as a shell command, or ""."""
    found = SHELL_LINE.search(code)
    return found[0].strip()[:80] if found else ""


def _masters_doubt(test: Test, master: MasterRun) -> str:
    """A master may hold a stub and no solution. If it has one that fails, the test itself may be wrong."""
    answer, check = test.answer, master.check(test)
    has_no_solution = check.status == "not-attempted" or (answer and answer.is_stub(answer.solution))
    return "" if master.passes(test) or has_no_solution else say("doubt.master-fails")


def _sandbox_doubt(test: Test, run: AnswerRun) -> str:
    cause = _obstacle(test, run)
    return cause and say("doubt.stopped-here", cause=cause)


def _misplaced_answer_doubt(test: Test, earned: float, answers: Answers, runner: CopyRunner) -> str:
    """Say what an answer would earn if it were taken from where it is, such as below its test."""
    if not (test.answer and test.answer.role is Role.CODE):
        return ""
    repair = function_repair(test, answers, was_broken=False)
    check = runner.run(repair, {test: RunRequest(check=test.full_check)})[test].check if repair else None
    if check is None or check_points(test.points, check) <= earned:
        return ""
    return say("doubt.better-repaired", points=number(check_points(test.points, check)))
