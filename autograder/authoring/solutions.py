"""Try a master's own solutions on the cases of its tests, the way a student's answers are."""

import contextlib
from pathlib import Path

from autograder.course.assignment import Assignment, NotBuilt
from autograder.course.slots import Role
from autograder.course.suites import Suite, Test
from autograder.judge import Judged, case_results, judge
from autograder.model import CannotGrade
from autograder.run.kernel import Kernel, calls_of
from autograder.run.languages import CODE_SUFFIXES
from autograder.run.plan import CollectFiles, RunCell, Runner
from autograder.run.programs import Program
from autograder.run.runners import local_runner


def check_solutions(*assignments: Assignment, with_generated_cases: bool = False) -> None:
    """Raise an error if a master's solution fails a case that was written by hand.

    `with_generated_cases`, the others are tried too: they fail if the master has changed since the build.
    """
    if faults := solution_faults(*assignments, with_generated_cases=with_generated_cases):
        raise CannotGrade("\n".join(faults))


def solution_faults(*assignments: Assignment, with_generated_cases: bool = False) -> list[str]:
    """A sentence for each test whose master's solution fails a case that `check_solutions` tries."""
    faults = []
    with local_runner() as runner:
        for assignment in assignments:
            for slot in assignment.having(Role.TEST):
                # One exercise may be worked on before its neighbours are built.
                with contextlib.suppress(NotBuilt):
                    faults.append(
                        solution_fault(assignment, assignment.test(slot), runner, with_generated_cases)
                    )
    return list(filter(None, faults))


def solution_fault(
    assignment: Assignment, test: Test, runner: Runner, with_generated_cases: bool = False
) -> str:
    """Say which cases of a test the master's solution fails. Empty if it passes them all.

    Generated cases are not tried by default: their expected results come from the solution.
    """
    if not (test.answer and test.suite and (with_generated_cases or _has_hand_written_cases(test.suite))):
        return ""
    judged = _run_solution(assignment, test, test.suite, runner)
    if judged is None:
        return ""
    # A master may hold a stub and no solution.
    failed = [case for case in case_results(judged) if case.verdict not in ("passed", "not-attempted")]
    if not failed:
        return ""
    crash = failed[0].outcome.crash
    cause = f"{crash.kind}: {crash.message}" if crash else failed[0].outcome.detail or failed[0].verdict
    names = ", ".join(f"“{case.name}”" for case in failed[:5])
    advice = (
        "Mend the solution or the cases."
        if _has_hand_written_cases(test.suite)
        else "Run `autograder build`."
    )
    return (
        f"{assignment.place(test.answer)}: the solution fails {len(failed)} of the {len(judged.cases)} "
        f"cases of {Path(judged.casebook.origin).name}: {names} ({cause}). {advice}"
    )


def _has_hand_written_cases(suite: Suite) -> bool:
    casebook = suite.casebook
    return not (suite.is_generated and all(casebook.guide.note(at).id for at in range(len(casebook.cases))))


def _run_solution(assignment: Assignment, test: Test, suite: Suite, runner: Runner) -> Judged | None:
    """Run the master's cells down to a test, then the test's cases. None if its program was not written."""
    casebook = suite.casebook
    slots = [x for x in assignment.having(Role.GIVEN, Role.CODE, Role.PROGRAM) if x.index < test.slot.index]
    beside = assignment.folder.glob("*.*")
    files = {path.name: path.read_bytes() for path in beside if path.is_file() and path.suffix != ".ipynb"}
    files = {**assignment.files, **files}
    last = (
        CollectFiles(CODE_SUFFIXES) if casebook.is_program else calls_of(suite.target, casebook, suite.limits)
    )
    result = Kernel(runner, files, ()).run([*(RunCell(x.master.source) for x in slots), last])[-1]
    if not casebook.is_program:
        return judge(casebook, result.outcomes)
    assert test.answer
    name, files = test.answer.master.written_file, {**files, **(result.files or {})}
    if name not in files:
        return None
    files[name] = test.answer.solution.encode()
    program = Program.under(casebook, runner, files, name)
    return judge(casebook, program.run_each(casebook.program_cases, suite.limits))
