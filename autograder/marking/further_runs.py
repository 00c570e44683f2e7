"""The runs that follow an answer's best run: on the hidden cases, and with the master's earlier functions."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.course.assignment import Role, Slot, Test, code_lines
from autograder.judge import Judged
from autograder.marking.hard_coding import HardCoding, look_for_hard_coding
from autograder.marking.hidden_cases import HiddenCases
from autograder.marking.records import SuiteEvidence
from autograder.marking.runs import AnswerRun, CopyRunner, RunRequest
from autograder.marking.scenarios import Scenario, with_solutions
from autograder.model import Outcome
from autograder.notebook import as_python
from autograder.recovery.answers import Answers
from autograder.run.inspection import names_read
from autograder.score import proven_score

DOCSTRING = re.compile(r'(?s)""".*?"""')


def run_hidden(
    runs: Mapping[Test, AnswerRun], hidden_cases: Mapping[str, HiddenCases], runner: CopyRunner
) -> dict[Test, AnswerRun]:
    """Run the hidden cases and the teacher's hidden tests, each in the scenario that counts for its test.

    They get runs of their own, so that student code cannot leak them into a run that feedback quotes.
    """
    by_scenario: dict[Scenario, dict[Test, RunRequest]] = defaultdict(dict)
    has_hidden_checks = any(test.full_check != test.check for test in runs)
    for test, run in runs.items():
        cases = None
        if test.id in hidden_cases and _has_points_to_confirm(run):
            cases = hidden_cases[test.id].casebook
        if cases and run.files:
            # A program runs from the files that the cells left, so the cells need not run again.
            by_scenario[Scenario(file=run.file, files=run.files)][test] = RunRequest(cases)
            cases = None
        check = test.full_check if has_hidden_checks else ""
        if cases or check:
            by_scenario[run.scenario][test] = RunRequest(cases, check)
    hidden_runs: dict[Test, AnswerRun] = {}
    for scenario, requests in by_scenario.items():
        for test, run in runner.run(scenario, requests).items():
            # A test on a program may have had two runs: one for its cases, and one for its check.
            other = hidden_runs.get(test, run)
            hidden_runs[test] = replace(
                run, judged=run.judged or other.judged, check=run.check or other.check
            )
    return hidden_runs


class SuiteGatherer:
    """Gathers the `SuiteEvidence` of one copy's tests, which must be added in the master's order.

    The order matters because a failing answer that calls an earlier wrong one is run again, with the
    master's version of that earlier answer. One mistake then costs points only once.
    """

    def __init__(self, answers: Answers, hidden_cases: Mapping[str, HiddenCases], runner: CopyRunner) -> None:
        self._answers, self._hidden_cases, self._runner = answers, hidden_cases, runner
        self.suites: dict[Test, SuiteEvidence] = {}

    def add(self, test: Test, run: AnswerRun, hidden_run: AnswerRun | None, answer_text: str) -> None:
        """Record how an answer did on its cases. A test cell with no suite has nothing to record."""
        if not (test.suite and run.judged):
            return
        code = answer_text if test.answer and self._answers.is_attempted(test.answer) else ""
        visible, hidden = run.judged, self._hidden_results(test, run.judged, hidden_run)
        callees = [] if _passes_all(visible, hidden) else self._wrong_callees(run, code)
        if callees:
            visible, hidden = self._run_with_solutions(test, run, callees)
        added_lines = None
        if test.answer and code:
            # Docstrings are left out, because the copy may have the stub's docstring of an earlier release.
            added_lines = code_lines(DOCSTRING.sub("", code)) - code_lines(test.answer.released)
        self.suites[test] = SuiteEvidence(
            own=run.judged,
            visible=visible,
            hidden=hidden,
            replaced_functions=[name for slot in callees for name in slot.functions],
            all_or_nothing=test.suite.all_or_nothing,
            added_lines=added_lines,
            cell_failure=_unreported_cell_failure(run),
            hard_coding=self._hard_coding(test, run),
        )

    def _hidden_results(self, test: Test, visible: Judged, hidden_run: AnswerRun | None) -> Judged | None:
        """The answer's results on the hidden cases, ready to be scored, or None if there are none."""
        if hidden_run is None or hidden_run.judged is None:
            return None
        return self._hidden_cases[test.id].with_mistakes(hidden_run.judged, visible)

    def _wrong_callees(self, run: AnswerRun, code: str) -> list[Slot]:
        """The earlier answers that this function calls, and that are wrong in themselves."""
        if not code or run.uses is None:
            return []
        # `uses` lists only functions that exist. One whose cell failed is found by its name in the code.
        called = {*run.uses, *names_read(as_python(code))}
        callees = []
        for test, suite in self.suites.items():
            if test.answer is None or test.answer.role is not Role.CODE:
                continue
            if called & set(test.answer.functions) and not _passes_all(suite.visible, suite.hidden):
                callees.append(test.answer)
        return callees

    def _run_with_solutions(
        self, test: Test, run: AnswerRun, callees: Sequence[Slot]
    ) -> tuple[Judged, Judged | None]:
        """Run an answer on the visible and the hidden cases, with the master's version of these callees.

        Student code can read the master's functions during these runs, so feedback must never quote them.
        """
        assert test.suite
        scenario = with_solutions(run.scenario, test, callees)
        visible = self._runner.run(scenario, {test: RunRequest(test.suite.casebook)})[test]
        hidden_run = None
        if test.id in self._hidden_cases and _has_points_to_confirm(visible):
            hidden_run = self._runner.run(scenario, {test: RunRequest(self._hidden_cases[test.id].casebook)})[
                test
            ]
        assert visible.judged
        return visible.judged, self._hidden_results(test, visible.judged, hidden_run)

    def _hard_coding(self, test: Test, run: AnswerRun) -> HardCoding | None:
        """In a lone exercise, which has no hidden cases, look for expected outputs in the program."""
        code = run.program_code
        if not self._answers.assignment.is_alone or run.judged is None or code is None:
            return None
        return look_for_hard_coding(run.judged, code, lambda inputs: self._runner.outcomes(run, test, inputs))


def _has_points_to_confirm(run: AnswerRun) -> bool:
    """Whether a run is worth repeating on the hidden cases. Code that loops goes to the teacher anyway."""
    judged = run.judged
    return judged is not None and not judged.has("timeout") and proven_score(judged).share > 0


def _passes_all(visible: Judged, hidden: Judged | None) -> bool:
    return all(visible.passed) and (hidden is None or all(hidden.passed))


def _unreported_cell_failure(run: AnswerRun) -> Outcome | None:
    """How a function's cell stopped, unless it is a mere stub, or the cases already show that failure."""
    failure = run.failure
    if failure is None or failure.status == "not-attempted" or run.file:
        return None
    return None if run.judged and failure in run.judged.outcomes else failure
