"""A copy may need what its sandbox lacks. What it loses then is for the teacher to decide."""

from dataclasses import replace

from autograder.course.assignment import Test
from autograder.grade.answers import Answers
from autograder.gradebook.records import Mark, MarkedCopy
from autograder.messages import joined, number, say
from autograder.run.plan import Event, Files, Plan, Runner


class NotingLacks(Runner):
    """A runner for one copy, which keeps what its plans lacked."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.lacks: dict[str, None] = {}

    def run(self, files: Files, plan: Plan) -> list[Event]:
        events = self._runner.run(files, plan)
        self.lacks |= dict.fromkeys(name for each in events if each.kind == "lacks" for name in each.names)
        return events

    def handed_over(self, marked: MarkedCopy, answers: Answers) -> MarkedCopy:
        """A failed import ends its cell, so any answer that loses points may have suffered from it."""
        if not self.lacks:
            return marked
        doubt = say("doubt.lacks", needs=joined(self.lacks))
        assignment = answers.assignment
        tests = {test.id: test for test in assignment.tests}
        marks = []
        for mark in marked.marks:
            test = tests.get(mark.question)
            if test and (mark.points or 0) < mark.maximum and not _is_blank(mark, test, answers):
                mark = _waiting(mark, assignment.question(mark.question).name, doubt)
            marks.append(mark)
        return replace(marked, marks=tuple(marks))


def _is_blank(mark: Mark, test: Test, answers: Answers) -> bool:
    is_attempted = test.answer is None or answers.is_attempted(test.answer)
    return not is_attempted and (mark.report is None or mark.report.is_blank)


def _waiting(mark: Mark, name: str, doubt: str) -> Mark:
    proposed = mark.points or mark.proposed or 0.0
    maximum = number(mark.maximum)
    flag = say("look.handed-over", name=name, doubt=doubt, proposed=number(proposed), maximum=maximum)
    # Where nothing ran, a report would blame the student for it.
    report = mark.report if mark.report is not None and mark.report.passed else None
    return replace(mark, points=None, proposed=proposed, flag=flag, report=report, notes=())
