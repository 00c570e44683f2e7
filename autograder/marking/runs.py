"""Run the scenarios of one copy. Only inputs go to its code, and only outcomes come back to be judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.slots import Role, Slot
from autograder.course.suites import Suite, Test
from autograder.judge import Judged, judge
from autograder.marking.scenarios import CodeCell, Scenario
from autograder.marking.shown import Shown, shown_by
from autograder.messages import say
from autograder.model import EMPTY, Casebook, Limits, Outcome, ProgramCase
from autograder.notebook import as_text
from autograder.program_files import programs_named
from autograder.run.inspection import imported_modules
from autograder.run.kernel import ActionResult, Kernel, calls_of
from autograder.run.lacking import lacking_library
from autograder.run.languages import CODE_SUFFIXES
from autograder.run.plan import Action, CallFunction, CollectFiles, Files, RunCell, RunCheck, Runner
from autograder.run.programs import Program, preloadable
from autograder.show.wording import what_stopped


@dataclass(frozen=True)
class RunRequest:
    """What to run when a scenario reaches a test: these `cases`, and this `check` code of the teacher's.

    A function gets these `limits`, if any are given, in place of its test's.
    """

    cases: Casebook | None = None
    check: str = ""
    limits: Limits | None = None


RunRequests = Mapping[Test, RunRequest]


@dataclass(frozen=True)
class AnswerRun:
    """What one scenario gave at one test: the `judged` cases, and the outcome of the teacher's `check` code.

    `failure` is how the answer's own cell stopped, if it did, and `failures_above` how any cell did.
    For a function, `uses` names the copy's other functions that it calls, and is None if it is not defined.
    A program is the `file` among `files`.
    """

    scenario: Scenario
    judged: Judged | None = None
    check: Outcome | None = None
    failure: Outcome | None = None
    uses: Sequence[str] | None = None
    file: str = ""
    files: Files | None = None
    failures_above: Sequence[Outcome] = ()

    @property
    def program_code(self) -> str | None:
        """The text of the program that was run, or None if no program was."""
        return as_text(self.files[self.file]) if self.files and self.file else None


class CopyRunner:
    """Runs the scenarios of one copy in a sandbox.

    The modules that the `first` scenario imports are loaded in advance, once for all the scenarios.
    `shown` is what the cells showed in the first run.
    """

    def __init__(self, runner: Runner, assignment: Assignment, files: Files, first: Scenario) -> None:
        self.sandbox, self._assignment = runner, assignment
        self._kernel = Kernel(runner, files, _to_preload(first, assignment, files))
        self.shown: Shown | None = None

    def run(self, scenario: Scenario, requests: RunRequests) -> dict[Test, AnswerRun]:
        """Run a scenario in new processes and new folders, and return what each requested test gave."""
        if scenario.file:
            program = AnswerRun(scenario, file=scenario.file, files=scenario.files)
            return {
                test: self._with_program_run(program, test, asked.cases) for test, asked in requests.items()
            }
        planned = [(step, action) for step in scenario.steps for action in self._actions(step, requests)]
        actions = [action for _, action in planned]
        shows_cells = any(isinstance(action, RunCell) and action.is_shown for action in actions)
        # A kernel runs cells only as far as its last action that gives a result.
        results = self._kernel.run([*actions, CollectFiles(())] if shows_cells else actions)
        runs = dict.fromkeys(requests, AnswerRun(scenario))
        failures: list[tuple[Slot | None, Outcome]] = []
        shown = []
        for (step, action), result in zip(planned, results, strict=False):
            if isinstance(step, Test):
                own = dict(failures).get(step.answer) if step.answer else None
                run = replace(runs[step], failure=own, failures_above=[outcome for _, outcome in failures])
                runs[step] = self._with_result(run, step, action, result, requests[step].cases)
            else:
                failures += [(step.slot, outcome) for outcome in result.outcomes[:1]]
                shown.append((step.shown_for, result.files or {}))
        self.shown = self.shown or shown_by(shown)
        return runs

    def variables(self, cells: Sequence[CodeCell], names: Sequence[str]) -> dict[str, Any]:
        """Run these cells, and return the encoded value of each of these variables that they define."""
        reader = CodeCell("def _variable(name): return globals()[name]")
        outcomes = zip(
            names, self.call([*cells, reader], "_variable", [[name] for name in names], Limits()), strict=True
        )
        return {name: outcome.value for name, outcome in outcomes if outcome.status == "finished"}

    def call(
        self, cells: Sequence[CodeCell], name: str, calls: Sequence[Sequence[Any]], limits: Limits
    ) -> list[Outcome]:
        """Run these cells, then call our function, which the last defines, on each list of arguments."""
        actions = [action for cell in cells for action in self._actions(cell, {})]
        call = CallFunction(name, calls, {}, {}, may_be_hurried=False, limits=limits)
        return self._kernel.run([*actions, call])[-1].outcomes

    def outcomes(self, run: AnswerRun, test: Test, inputs: Sequence[ProgramCase]) -> list[Outcome]:
        """Run the program of `run` on other inputs."""
        assert test.suite and run.files
        program = Program.under(test.suite.casebook, self.sandbox, run.files, run.file)
        limits = test.suite.limits
        return program.run_together(inputs, limits) or program.run_each(inputs, limits, hurried=True)

    def _actions(self, step: CodeCell | Test, requests: RunRequests) -> list[Action]:
        """What the sandbox must do for one step of a scenario."""
        assignment = self._assignment
        limits = assignment.cell_limits
        # nbgrader gives each cell all its time, and so does a teacher who sets that time.
        may_be_hurried = not (assignment.is_plain or assignment.settings.timeout)
        if isinstance(step, CodeCell):
            is_shown = bool(step.shown_for) and self.shown is None
            cell = RunCell(
                step.code, step.keeps_going, (), is_shown, limits=limits, may_be_hurried=may_be_hurried
            )
            return [cell]
        request = requests.get(step, RunRequest())
        cases, actions = request.cases, list[Action]()
        if request.check:
            actions.append(RunCheck(request.check, limits=limits, may_be_hurried=may_be_hurried))
        if step.suite and cases and cases.is_program:
            actions.append(CollectFiles(CODE_SUFFIXES))
        elif step.suite and cases:
            actions.append(calls_of(step.suite.target, cases, request.limits or step.suite.limits))
        return actions

    def _with_result(
        self, run: AnswerRun, test: Test, action: Action, result: ActionResult, cases: Casebook | None
    ) -> AnswerRun:
        """Add the result of one action of a test to its run."""
        if isinstance(action, RunCheck):
            return replace(run, check=result.outcomes[0])
        assert test.suite and cases
        if isinstance(action, CallFunction):
            return replace(run, judged=judge(cases, result.outcomes), uses=result.uses)
        files = {**self._assignment.files, **(result.files or {})}
        return self._with_program_run(
            replace(run, file=_tested_file(test.suite, files), files=files), test, cases
        )

    def _with_program_run(self, run: AnswerRun, test: Test, cases: Casebook | None) -> AnswerRun:
        """Run the program of `run` on these cases, and add the verdicts. A missing program is a blank."""
        assert test.suite and cases
        if not (run.file and run.files):
            blank = Outcome("not-attempted", detail=EMPTY)
            return replace(run, judged=judge(cases, [blank] * len(cases.cases)))
        program = Program.under(cases, self.sandbox, run.files, run.file)
        judged = run_quickly(program, test.suite, cases)
        if judged is None:
            outcomes = program.run_each(cases.program_cases, test.suite.limits, self._kernel.has_looped)
            judged = judge(cases, outcomes)
        self._kernel.has_looped = self._kernel.has_looped or judged.has("timeout")
        return replace(run, judged=judged)


def given_cells_fault(runner: Runner, assignment: Assignment) -> str:
    """Run the master's given cells above the first answer, and say why they fail, or return "".

    If they fail, every copy would, and no student must get a zero for that. Two faults are left out, since
    they hold back only the questions that they harm: a library that WebAssembly lacks, and any fault in a
    plain assignment.
    """
    if assignment.is_plain:
        return ""
    first_answer = min((slot.index for slot in assignment.answers.values()), default=len(assignment.slots))
    slots = [slot for slot in assignment.having(Role.GIVEN) if slot.index < first_answer]
    cells = [RunCell(slot.master.source, limits=assignment.cell_limits) for slot in slots]
    results = Kernel(runner, assignment.files, course_modules(slots)).run([*cells, CollectFiles(())])
    for slot, result in zip(slots, results, strict=False):
        if result.outcomes and not (runner.has_few_libraries and lacking_library(result.outcomes[0])):
            cause = what_stopped(result.outcomes[0])[0]
            return say("copy.given-cell-fails", cell=slot.name or slot.index + 1, cause=cause)
    return ""


def run_quickly(program: Program, suite: Suite, cases: Casebook) -> Judged | None:
    """Run all the cases of a program in one process. Return None if sharing it may have changed an outcome.

    To find out, one failure of each kind is run again in a process of its own. It is the last of its kind,
    because that is the one which earlier cases are most likely to have disturbed.
    """
    outcomes = program.run_together(cases.program_cases, suite.limits)
    if outcomes is None:
        return None
    judged = judge(cases, outcomes)
    last_failures = {}
    for case, outcome, has_passed in zip(cases.program_cases, outcomes, judged.passed, strict=True):
        if not has_passed:
            kind = (outcome.status, outcome.exit_code, outcome.crash and outcome.crash.kind)
            last_failures[kind] = (case, outcome)
    for case, outcome in last_failures.values():
        [alone] = program.run_each([case], suite.limits, hurried=True)
        if replace(alone, stderr="", seconds=0) != replace(outcome, stderr="", seconds=0):
            return None
    return judged


def _tested_file(suite: Suite, files: Files) -> str:
    """The name of the program that `TestSuite` would find among these files, or ""."""
    if suite.target in files:
        return suite.target
    return next(iter(programs_named(Path(suite.target), files)), "")


def course_modules(slots: Sequence[Slot]) -> list[str]:
    """The modules that these cells of the master import, except `exercises`, which holds the solutions."""
    modules = {module for slot in slots for module in imported_modules(slot.master.source)}
    return sorted(module for module in modules if module.partition(".")[0] != "exercises")


def _to_preload(scenario: Scenario, assignment: Assignment, files: Files) -> list[str]:
    """The modules that the sandbox should import once, before it runs any scenario of this copy."""
    cells = [step for step in scenario.steps if isinstance(step, CodeCell)]
    from_master = [cell.slot for cell in cells if cell.slot and not cell.slot.is_answer]
    own = preloadable({module for cell in cells for module in imported_modules(cell.code)})
    if not assignment.is_plain:
        return sorted({*course_modules(from_master), *own})
    # As in a kernel, a module that lies beside the notebook comes before a library of the same name.
    beside = [*files, *assignment.masters_files, *(slot.master.written_file for slot in assignment.slots)]
    local = {name.partition("/")[0].removesuffix(".py") for name in beside}
    modules = {*course_modules([slot for slot in assignment.slots if slot.master.kind == "code"]), *own}
    return sorted(module for module in modules if module.partition(".")[0] not in local)
