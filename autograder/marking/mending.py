"""Mend an answer of a copy, with the search and every candidate in the sandbox."""

from collections.abc import Collection, Sequence

from autograder.course.suites import Test
from autograder.judge import Judged
from autograder.marking.runs import AnswerRun, CopyRunner, RunRequest
from autograder.marking.scenarios import CodeCell, Scenario
from autograder.mending import entry
from autograder.mending.answer import Answer
from autograder.mending.task import Task
from autograder.mending.workbenches import SEARCH_LIMITS, ProgramWorkbench, limits_of_a_function
from autograder.notebook import as_python
from autograder.recovery.answers import Answers
from autograder.recovery.blocks import Statement
from autograder.run.inspection import global_names
from autograder.run.languages import PYTHON, language_of

SEARCH_CELL = f"""
def _search(task):
    import {entry.__name__} as entry
    return entry.search(task, globals())
"""


def tested_answer(test: Test, run: AnswerRun, answers: Answers) -> Answer | None:
    """The text that the student wrote for a test, in its cell, with its helpers. None if there is none."""
    if not (test.suite and test.answer and answers.is_attempted(test.answer)):
        return None
    cells = [item.cell.source for item in answers.work.placed]
    if test.is_on_a_program:
        code = run.program_code
        code_cells = [item.cell.source for item in answers.work.placed if item.cell.kind == "code"]
        return None if code is None else Answer.among(code, code_cells, language_of(run.file) is PYTHON)
    if not (definition := _definition(test, answers)):
        return None
    block = definition.block
    own_cell = cells[block.place : block.place + 1]
    return Answer.among(as_python(block.source), own_cell).with_helpers(helpers_for(test, answers))


def helpers_for(test: Test, answers: Answers) -> list[str]:
    """The definitions of the helpers that a tested function calls, and that stand in other cells."""
    assert test.answer
    definition = _definition(test, answers)
    return [helper.source for helper in answers.helpers_of(definition, test.answer)] if definition else []


def _definition(test: Test, answers: Answers) -> Statement | None:
    """The definition of the tested function that counts, if the copy has one."""
    assert test.suite
    return next(iter(answers.definitions(test.suite.target, test.answer)), None)


class FunctionWorkbench:
    """The workbench of a function, within the scenario that counts for its test."""

    def __init__(self, test: Test, scenario: Scenario, runner: CopyRunner) -> None:
        self._test, self._runner = test, runner
        steps = scenario.steps[: scenario.steps.index(test)]
        self._cells = [step for step in steps if isinstance(step, CodeCell)]
        self.known_names: Collection[str] = {
            name for cell in self._cells for name in global_names(as_python(cell.code))
        }

    def search(self, task: Task) -> str:
        cells = [*self._cells, CodeCell(SEARCH_CELL)]
        [outcome] = self._runner.call(cells, "_search", [[task.to_json()]], SEARCH_LIMITS)
        return str(outcome.value)

    def test(self, code: str, is_hurried: bool = False) -> Judged:
        assert self._test.suite
        suite = self._test.suite
        request = RunRequest(suite.casebook, limits=limits_of_a_function(suite.limits, is_hurried))
        judged = self._runner.run(self.scenario_with(code), {self._test: request})[self._test].judged
        assert judged
        return judged

    def scenario_with(self, code: str) -> Scenario:
        """The scenario that runs this code in place of the student's."""
        steps: Sequence[CodeCell | Test] = [*self._cells, CodeCell(code), self._test]
        return Scenario(steps)


class FileWorkbench(ProgramWorkbench):
    """The workbench of a program of a copy."""

    def __init__(self, test: Test, run: AnswerRun, runner: CopyRunner) -> None:
        assert test.suite and run.files
        super().__init__(runner.sandbox, run.files, run.file, test.suite.casebook, test.suite.limits)

    def scenario_with(self, code: str) -> Scenario:
        """The scenario that runs this code in place of the student's."""
        return Scenario(file=self._file, files=self.files_with(code))
