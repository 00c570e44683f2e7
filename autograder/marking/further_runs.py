"""The runs that follow an answer's best run: with the master's earlier functions, mended, on hidden cases."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto

from autograder.course.slots import Role, Slot
from autograder.course.suites import Test
from autograder.evidence.results import results_of
from autograder.judge import Judged
from autograder.marking.hard_coding import HardCoding, look_for_hard_coding
from autograder.marking.hidden_cases import HiddenCases
from autograder.marking.mending import FileWorkbench, FunctionWorkbench, helpers_for, tested_answer
from autograder.marking.records import SuiteEvidence
from autograder.marking.runs import AnswerRun, CopyRunner, RunRequest
from autograder.marking.scenarios import Scenario, with_solutions
from autograder.mending.answer import Answer, recites_cases, without_own_tests
from autograder.mending.mend import Mending, mend
from autograder.model import Outcome
from autograder.notebook import as_python
from autograder.recovery.answers import Answers
from autograder.run.inspection import global_names, names_read
from autograder.score import is_marked_by_its_faults, needs_mending
from autograder.score.outputs import proven_score

# No seed lowers the share of right results by this much, unless the visible ones were not computed.
TELLING_DROP = 0.4


class WhenToMend(Enum):
    """For which failing answers to search for the edits that make them pass. A search can take seconds."""

    # The run tells what passes and the likely mistakes, but a failing answer's points are no mark.
    NEVER = auto()
    # For those whose mark depends on it.
    FOR_THE_MARK = auto()
    # For all, so that their faulty lines are known. The marks are the same as above.
    ALWAYS = auto()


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
        if test.id in hidden_cases and _has_points_to_confirm(run.judged):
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

    def __init__(
        self,
        answers: Answers,
        hidden_cases: Mapping[str, HiddenCases],
        runner: CopyRunner,
        when_to_mend: WhenToMend,
    ) -> None:
        self._answers, self._hidden_cases, self._runner = answers, hidden_cases, runner
        self._when_to_mend = when_to_mend
        self.suites: dict[Test, SuiteEvidence] = {}

    def add(self, test: Test, run: AnswerRun, hidden_run: AnswerRun | None, answer_text: str) -> None:
        """Record how an answer did on its cases. A test cell with no suite has nothing to record."""
        if not (test.suite and run.judged):
            return
        answer = tested_answer(test, run, self._answers)
        own_code = self._own_code(test, answer, answer_text) if answer else ""
        counting, hidden = run, hidden_run.judged if hidden_run else None
        has_failed = not _passes_all(run.judged, hidden)
        callees = self._wrong_callees(run, own_code) if answer and has_failed else []
        if callees:
            # Student code can read the master's functions in these runs, so feedback never quotes them.
            scenario = with_solutions(run.scenario, test, callees)
            counting = self._runner.run(scenario, {test: RunRequest(test.suite.casebook)})[test]
            hidden = (
                self._on_hidden_cases(test, scenario) if _has_points_to_confirm(counting.judged) else None
            )
        assert counting.judged
        visible = confirmed = counting.judged
        replaced = [name for slot in callees for name in slot.functions]
        mending = None
        if answer and self._should_mend(answer, visible):
            mending, scenario = self._mend(test, counting, answer, replaced)
            if is_marked_by_its_faults(mending, visible):
                confirmed = mending.judged
                hidden = self._on_hidden_cases(test, scenario) if _has_points_to_confirm(confirmed) else None
        self.suites[test] = SuiteEvidence(
            own=run.judged,
            visible=visible,
            answer=answer,
            mending=mending,
            own_code=own_code,
            hidden=self._hidden_run_to_score(test, hidden, confirmed, answer),
            replaced_functions=replaced,
            all_or_nothing=test.suite.all_or_nothing,
            cell_failure=_unreported_cell_failure(run),
            hard_coding=self._hard_coding(test, run),
        )

    def _own_code(self, test: Test, answer: Answer, answer_text: str) -> str:
        """All that the student wrote for a test: the `answer_text`, and any helper that stands elsewhere."""
        if test.is_on_a_program:
            return answer.code
        elsewhere = [helper for helper in helpers_for(test, self._answers) if helper not in answer_text]
        return "\n\n".join([answer_text, *elsewhere])

    def _should_mend(self, answer: Answer, visible: Judged) -> bool:
        if not answer.is_python or all(visible.passed) or self._when_to_mend is WhenToMend.NEVER:
            return False
        return self._when_to_mend is WhenToMend.ALWAYS or needs_mending(visible)

    def _mend(
        self, test: Test, run: AnswerRun, answer: Answer, replaced: Sequence[str]
    ) -> tuple[Mending, Scenario]:
        """Mend an answer. The scenario runs the mended code, or the student's if no edit was found."""
        assert run.judged
        if not global_names(answer.code).isdisjoint(replaced):
            # This cell would put the wrong version of a replaced function back, and pay for it again.
            return Mending(answer.code, run.judged), run.scenario
        workbench = (
            FileWorkbench(test, run, self._runner)
            if run.file
            else FunctionWorkbench(test, run.scenario, self._runner)
        )
        mending = mend(answer, run.judged, workbench)
        if not mending.faults:
            return mending, run.scenario
        return mending, workbench.scenario_with(without_own_tests(mending.code, run.judged.casebook))

    def _on_hidden_cases(self, test: Test, scenario: Scenario) -> Judged | None:
        if test.id not in self._hidden_cases:
            return None
        return self._runner.run(scenario, {test: RunRequest(self._hidden_cases[test.id].casebook)})[
            test
        ].judged

    def _hidden_run_to_score(
        self, test: Test, hidden: Judged | None, visible: Judged, answer: Answer | None
    ) -> Judged | None:
        """The hidden run, ready to be scored, or None if it must not lower the mark.

        How many hidden cases a wrong answer gets right depends on their seed, which must not move its mark.
        So the hidden cases count only against code that passes the visible cases, that writes their values
        out, or that does far worse than any seed explains.
        """
        if hidden is None or all(hidden.passed):
            return None
        has_lost_results = all(results_of(visible).right) and not all(results_of(hidden).right)
        is_right = all(visible.passed) or has_lost_results
        does_far_worse = results_of(hidden).agreement < results_of(visible).agreement - TELLING_DROP
        if is_right or does_far_worse or (answer and recites_cases(answer.code, visible.casebook)):
            return self._hidden_cases[test.id].with_mistakes(hidden, visible)
        return None

    def _wrong_callees(self, run: AnswerRun, code: str) -> list[Slot]:
        """The earlier answers that this function calls, and that are wrong in themselves."""
        if run.uses is None:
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

    def _hard_coding(self, test: Test, run: AnswerRun) -> HardCoding | None:
        """In a lone exercise, which has no hidden cases, look for expected outputs in the program."""
        code = run.program_code
        if not self._answers.assignment.is_alone or run.judged is None or code is None:
            return None
        return look_for_hard_coding(run.judged, code, lambda inputs: self._runner.outcomes(run, test, inputs))


def _has_points_to_confirm(judged: Judged | None) -> bool:
    """Whether a run is worth repeating on the hidden cases. Code that loops goes to the teacher anyway."""
    return judged is not None and not judged.has("timeout") and proven_score(judged).share > 0


def _passes_all(visible: Judged, hidden: Judged | None) -> bool:
    return all(visible.passed) and (hidden is None or all(hidden.passed))


def _unreported_cell_failure(run: AnswerRun) -> Outcome | None:
    """How a function's cell stopped, unless it is a mere stub, or the cases already show that failure."""
    failure = run.failure
    if failure is None or failure.status == "not-attempted" or run.file:
        return None
    return None if run.judged and failure in run.judged.outcomes else failure
