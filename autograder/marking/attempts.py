"""Run one copy on cases. Only inputs go to its code, and only outcomes come back to be judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.authoring.exercises import Exercises
from autograder.casebook import canonical_name
from autograder.course.assignment import Assignment, Role, Slot, Suite, Test
from autograder.diagnosis.fingerprint import Evidence
from autograder.diagnosis.results import results_of
from autograder.judge import Judged, judge
from autograder.marking.readings import Code, Reading, as_masters_variant
from autograder.messages import say
from autograder.model import EMPTY, CannotGrade, Casebook, KnownMistake, Outcome, ProgramCase
from autograder.notebook import as_python
from autograder.run.inspection import imported_modules
from autograder.run.kernel import Kernel, Result, calls_of
from autograder.run.languages import CODE_SUFFIXES, PROGRAM_SUFFIXES
from autograder.run.plan import Action, CallFunction, CollectFiles, Files, RunCell, RunCheck, Runner
from autograder.run.programs import Program, preloadable
from autograder.show.wording import what_stopped

# For each test: the cases to try, and the teacher's own test code to run.
Wanted = Mapping[Test, tuple[Casebook | None, str]]


@dataclass(frozen=True)
class Attempt:
    """What one reading of a copy gave at one test.

    `failure` is how the answer's own cell stopped, if it did. `uses` names the copy's other functions that
    the answer calls, and is None if it is not defined. A program is the `file` among `files`.
    """

    reading: Reading
    judged: Judged | None = None
    check: Outcome | None = None
    failure: Outcome | None = None
    uses: Sequence[str] | None = None
    file: str = ""
    files: Files | None = None


class CopyRunner:
    def __init__(self, runner: Runner, assignment: Assignment, files: Files, first: Reading) -> None:
        self._runner, self._assignment = runner, assignment
        self._kernel = Kernel(runner, files, _to_preload(first))

    def run(self, reading: Reading, wanted: Wanted) -> dict[Test, Attempt]:
        """Each call has new processes and new folders."""
        if reading.file:
            return {
                test: self._try_program(Attempt(reading, file=reading.file, files=reading.files), test, cases)
                for test, (cases, _) in wanted.items()
            }
        planned = [(step, action) for step in reading.steps for action in _actions(step, wanted)]
        results = self._kernel.run([action for _, action in planned])
        attempts = dict.fromkeys(wanted, Attempt(reading))
        failures: dict[Slot | None, Outcome] = {}
        for (step, action), result in zip(planned, results, strict=True):
            if isinstance(step, Test):
                attempt = replace(attempts[step], failure=failures.get(step.answer) if step.answer else None)
                attempts[step] = self._with_result(attempt, step, action, result, wanted[step][0])
            elif result.outcomes:
                failures[step.slot] = result.outcomes[0]
        return attempts

    def variables(self, cells: Sequence[Code], names: Sequence[str]) -> dict[str, Any]:
        """The encoded values that these cells leave in these variables, for those that have one."""
        actions = [RunCell(cell.python, cell.keeps_going) for cell in cells]
        reader = RunCell("def _variable(name): return globals()[name]")
        call = CallFunction("_variable", [[name] for name in names], {}, {})
        outcomes = zip(names, self._kernel.run([*actions, reader, call])[-1].outcomes, strict=True)
        return {name: outcome.value for name, outcome in outcomes if outcome.status == "finished"}

    def outcomes(self, attempt: Attempt, test: Test, inputs: Sequence[ProgramCase]) -> list[Outcome]:
        """What the program of this attempt does on other inputs."""
        assert test.suite and attempt.files
        program = Program.under(test.suite.casebook, self._runner, attempt.files, attempt.file)
        limits = test.suite.limits
        return program.run_together(inputs, limits) or program.run_each(inputs, limits, hurried=True)

    def _with_result(
        self, attempt: Attempt, test: Test, action: Action, result: Result, cases: Casebook | None
    ) -> Attempt:
        if isinstance(action, RunCheck):
            return replace(attempt, check=result.outcomes[0])
        assert test.suite and cases
        if isinstance(action, CallFunction):
            return replace(attempt, judged=judge(cases, result.outcomes), uses=result.uses)
        files = {**self._assignment.files, **(result.files or {})}
        return self._try_program(
            replace(attempt, file=_tested_file(test.suite, files), files=files), test, cases
        )

    def _try_program(self, attempt: Attempt, test: Test, cases: Casebook | None) -> Attempt:
        assert test.suite and cases
        if not (attempt.file and attempt.files):
            blank = Outcome("not-attempted", detail=EMPTY)
            return replace(attempt, judged=judge(cases, [blank] * len(cases.cases)))
        program = Program.under(cases, self._runner, attempt.files, attempt.file)
        judged = run_quickly(program, test.suite, cases)
        if judged is None:
            outcomes = program.run_each(cases.program_cases, test.suite.limits, self._kernel.has_looped)
            judged = judge(cases, outcomes)
        self._kernel.has_looped = self._kernel.has_looped or judged.has("timeout")
        return replace(attempt, judged=judged)


class HiddenCases:
    """A test's hidden cases, and how listed mistakes behave on them.

    A mistake is run when a copy first calls for it, and as a copy is, so that the two can be compared.
    """

    def __init__(
        self, casebook: Casebook, test: Test, assignment: Assignment, exercises: Exercises, runner: Runner
    ) -> None:
        self.casebook, self._test, self._assignment = casebook, test, assignment
        self._exercises, self._runner = exercises, runner
        self._known: dict[str, Evidence] = {}

    def recognised(self, hidden: Judged, visible: Judged) -> Judged | None:
        """The hidden results, with the listed mistakes that bear on their mark. None if they tell nothing.

        That is the one that the visible cases show, if the answer does no worse here, or else the grave ones.
        """
        if all(results_of(hidden).right):
            return hidden
        for mistake in results_of(visible).alike:
            known = self._evidence(mistake.id)
            # There are many ways to write one mistake, and they differ on a few inputs.
            does_no_worse = sum(known.passed) <= sum(hidden.passed)
            if does_no_worse and not visible.guide.parts:
                return None
            judged = _listing(hidden, [(mistake, Evidence.of(hidden) if does_no_worse else known)])
            if results_of(judged).alike:
                return judged
        grave = [mistake for mistake in visible.guide.mistakes if mistake.is_grave]
        return _listing(hidden, [(mistake, self._evidence(mistake.id)) for mistake in grave])

    def _evidence(self, label: str) -> Evidence:
        if label not in self._known:
            self._known[label] = self._run(label)
        return self._known[label]

    def _run(self, label: str) -> Evidence:
        name, test = self.casebook.name, self._test
        exercise = self._exercises.by_name.get(name)
        if exercise is None or label not in exercise.mistakes:
            raise CannotGrade(f"exercises/ no longer lists the mistake {label}. Run `autograder build`.")
        code = self._exercises.code(name, exercise.mistakes[label][1].code, label)
        reading = as_masters_variant(self._assignment, test, code)
        runner = CopyRunner(self._runner, self._assignment, self._assignment.files, reading)
        judged = runner.run(reading, {test: (self.casebook, "")})[test].judged
        assert judged
        return Evidence.of(judged)


def _listing(judged: Judged, mistakes: Sequence[tuple[KnownMistake, Evidence]]) -> Judged:
    listed = [replace(mistake, prints=does.prints, errors=does.errors) for mistake, does in mistakes]
    return replace(judged, casebook=replace(judged.casebook, guide=replace(judged.guide, mistakes=listed)))


def given_cells_fault(runner: Runner, assignment: Assignment) -> str:
    """Why the cells above the first answer fail with no student's code around, or "". It is nobody's 0."""
    first_answer = min((slot.index for slot in assignment.answers.values()), default=len(assignment.slots))
    slots = [slot for slot in assignment.having(Role.GIVEN) if slot.index < first_answer]
    cells = [RunCell(as_python(slot.master.source)) for slot in slots]
    results = Kernel(runner, assignment.files, course_modules(slots)).run([*cells, CollectFiles(())])
    for slot, result in zip(slots, results, strict=False):
        if result.outcomes:
            cause = what_stopped(result.outcomes[0])[0]
            return say("copy.given-cell-fails", cell=slot.name or slot.index + 1, cause=cause)
    return ""


def run_quickly(program: Program, suite: Suite, cases: Casebook) -> Judged | None:
    """All cases in one process, if a process of their own confirms each kind of failure.

    The last failure of a kind is tried, as it is the one on which earlier cases can have weighed most.
    """
    outcomes = program.run_together(cases.program_cases, suite.limits)
    if outcomes is None:
        return None
    judged = judge(cases, outcomes)
    last_failures = {
        (outcome.status, outcome.exit_code, outcome.crash and outcome.crash.kind): (case, outcome)
        for case, outcome, has_passed in zip(cases.program_cases, outcomes, judged.passed, strict=True)
        if not has_passed
    }
    for case, outcome in last_failures.values():
        [alone] = program.run_each([case], suite.limits, hurried=True)
        if replace(alone, stderr="", seconds=0) != replace(outcome, stderr="", seconds=0):
            return None
    return judged


def _actions(step: Code | Test, wanted: Wanted) -> list[Action]:
    if isinstance(step, Code):
        return [RunCell(step.python, step.keeps_going)]
    cases, check = wanted.get(step, (None, ""))
    actions: list[Action] = [RunCheck(check)] if check else []
    if step.suite and cases and cases.is_program:
        actions.append(CollectFiles(CODE_SUFFIXES))
    elif step.suite and cases:
        actions.append(calls_of(step.suite.target, cases, step.suite.limits))
    return actions


def _tested_file(suite: Suite, files: Files) -> str:
    """The file that `TestSuite` would find, or ""."""
    if suite.target in files:
        return suite.target
    target = Path(suite.target)
    suffixes = [target.suffix.lower()] if target.suffix else PROGRAM_SUFFIXES
    namesakes = [file for file in files if canonical_name(Path(file).stem) == canonical_name(target.stem)]
    return next((file for suffix in suffixes for file in namesakes if file.lower().endswith(suffix)), "")


def course_modules(slots: Sequence[Slot]) -> list[str]:
    """What these cells of the master import. `exercises/` holds solutions: importing it must fail."""
    modules = {module for slot in slots for module in imported_modules(slot.master.source)}
    return sorted(module for module in modules if module.partition(".")[0] != "exercises")


def _to_preload(reading: Reading) -> list[str]:
    cells = [step for step in reading.steps if isinstance(step, Code)]
    from_master = [cell.slot for cell in cells if cell.slot and not cell.slot.is_answer]
    own = {module for cell in cells for module in imported_modules(cell.python)}
    return sorted({*course_modules(from_master), *preloadable(own)})
