"""Find the other variants of a test for which a wrong answer is right, as one copied from a neighbour is."""

from dataclasses import replace

from autograder.course.assignment import Assignment
from autograder.course.suites import Test
from autograder.marking.runs import AnswerRun, CopyRunner, RunRequest
from autograder.model import Casebook

# Most answers are wrong for every variant, and a few cases are enough to show it.
CASES_TRIED_FIRST = 4


def variants_passed(test: Test, run: AnswerRun, others: list[Assignment], runner: CopyRunner) -> list[str]:
    """The names of the `others` all of whose cases pass, for an answer that fails some of its own."""
    judged = run.judged
    if not (others and test.points and judged) or all(judged.passed):
        return []
    if judged.is_blank or judged.has("timeout") or judged.has("refused"):
        return []

    def passes(cases: Casebook) -> bool:
        tried = runner.run(run.scenario, {test: RunRequest(cases)})[test].judged
        return tried is not None and all(tried.passed)

    passed = []
    for other in others:
        suite = next(each.suite for each in other.tests if each.id == test.id)
        assert suite
        first = replace(suite.casebook, cases=suite.casebook.cases[:CASES_TRIED_FIRST])
        if passes(first) and passes(suite.casebook):
            passed.append(other.variant)
    return passed
