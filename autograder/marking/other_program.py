"""Recognise a bare program that answers another exercise of the course, by running it on that one's cases.

Two exercises may print the same words, and a file may bear any name. What a program does tells them apart.
"""

from dataclasses import replace

from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.slots import Role
from autograder.course.suites import Suite
from autograder.evidence.outputs import expected_of, lines_of
from autograder.intake.handouts import Handouts
from autograder.intake.status import Status
from autograder.judge import Judged, judge
from autograder.marking.mark import MarkedCopy
from autograder.messages import say
from autograder.recovery.answers import Answers, Script
from autograder.run.plan import Runner
from autograder.run.programs import Program

CASES_TRIED = 5


def unless_misplaced(
    marked: MarkedCopy, answers: Answers, course: Course, handouts: Handouts, runner: Runner
) -> MarkedCopy:
    """The marked copy or, if all that it holds is another stage's program, that copy with no mark."""
    assignment = answers.assignment
    passes_a_case = any(mark.report.passed for mark in marked.marks if mark.report is not None)
    if passes_a_case or answers.work.has_notebook or answers.function_files:
        return marked
    programs = [
        (slot, file) for slot in assignment.having(Role.PROGRAM) for file in answers.program_files(slot)
    ]
    if len(programs) != 1:
        return marked
    [(slot, script)] = programs
    own_suite = _suite_of(assignment, slot.name)
    for name in sorted(handouts.closest_programs(script.text) - assignment.answers.keys()):
        for other in course.assignments_with(name):
            suite = _suite_of(other, name)
            if (
                suite
                and own_suite
                and _fits_better(_tried(script, suite, runner), _tried(script, own_suite, runner))
            ):
                what = f"{other.stage} ({name})"
                cause = say(
                    "copy.other-assignment", file=script.entry.label, other=what, stage=assignment.stage
                )
                copy = replace(marked.copy, status=Status.WRONG_ASSIGNMENT, remarks=(cause,))
                return MarkedCopy(replace(copy, concerns=(), answers={}))
    return marked


def _suite_of(assignment: Assignment, program: str) -> Suite | None:
    return next(
        (test.suite for test in assignment.tests if test.answer and test.answer.name == program), None
    )


def _tried(script: Script, suite: Suite, runner: Runner) -> Judged:
    """Run a program on the first few cases of a suite."""
    casebook = replace(suite.casebook, cases=suite.casebook.cases[:CASES_TRIED])
    file = casebook.name + script.entry.suffix
    program = Program.under(casebook, runner, {file: script.data}, file)
    return judge(casebook, program.run_each(casebook.program_cases, suite.limits, hurried=True))


def _fits_better(there: Judged, here: Judged) -> bool:
    """Whether a program passes cases only there, or stops on ours and there prints as many lines as asked."""
    if any(there.passed):
        return not any(here.passed)
    runs_there = all(
        outcome.status == "finished" and len(lines_of(outcome.stdout)) == len(lines_of(expected_of(case)))
        for case, outcome in zip(there.casebook.program_cases, there.outcomes, strict=True)
    )
    return runs_there and not here.has("finished")
