"""A copy may need what its sandbox lacks. What it loses then is for the teacher to decide."""

import re
from collections.abc import Mapping
from dataclasses import replace

from autograder.course.assignment import Test
from autograder.marking.mark import Mark
from autograder.messages import joined, number, say
from autograder.model import Report, Score
from autograder.recovery.answers import Answers
from autograder.run.plan import Event, Files, Plan, Runner

NUMPY = re.compile(r"\b(?:np|numpy)\b")
WHOLE_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")
# Its square is the last to fit in 32 bits.
LARGE = 46_340


class NotingLacks(Runner):
    """A runner for one copy, which keeps what its plans lacked."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.lacks: dict[str, None] = {}

    def run(self, files: Files, plan: Plan) -> list[Event]:
        events = self._runner.run(files, plan)
        self.lacks |= dict.fromkeys(name for each in events if each.kind == "lacks" for name in each.names)
        return events

    def handed_over(
        self, marks: Mapping[str, Mark], answers: Answers, texts: Mapping[str, str]
    ) -> dict[str, Mark]:
        """A failed import ends its cell, so any answer that loses points may have suffered from it."""
        waiting = {}
        for test in answers.assignment.tests:
            mark, lacks = marks[test.id], dict(self.lacks)
            text = texts.get(test.answer.name, "") if test.answer else ""
            if self._runner.has_narrow_integers and _may_have_wrapped_round(mark, text):
                lacks[say("lack.integers")] = None
            if lacks and (mark.points or 0) < mark.maximum and not _is_blank(mark, test, answers):
                doubt = say("doubt.lacks", needs=joined(lacks))
                waiting[test.id] = _waiting(mark, answers.assignment.question(test.id).name, doubt)
        return waiting


def _may_have_wrapped_round(mark: Mark, code: str) -> bool:
    """That raises no error. It shows as code with NumPy that fails on large numbers alone."""
    cases = mark.report.cases if mark.report is not None else ()
    failed = [repr(each.case).replace("\\n", " ") for each in cases if each.verdict != "passed"]
    has_large = [any(float(number) > LARGE for number in WHOLE_NUMBER.findall(case)) for case in failed]
    return bool(failed) and all(has_large) and NUMPY.search(code) is not None


def _is_blank(mark: Mark, test: Test, answers: Answers) -> bool:
    is_attempted = test.answer is None or answers.is_attempted(test.answer)
    return not is_attempted and (mark.report is None or mark.report.is_blank)


def _waiting(mark: Mark, name: str, doubt: str) -> Mark:
    proposed = mark.points or mark.proposed or 0.0
    maximum = number(mark.maximum)
    flag = say("look.handed-over", name=name, doubt=doubt, proposed=number(proposed), maximum=maximum)
    # Where nothing ran, the cases would blame the student for it.
    report = mark.report if mark.report is not None and mark.report.passed else Report(mark.question)
    report = replace(report, score=Score(proposed / mark.maximum, doubt=doubt))
    return replace(mark, points=None, proposed=proposed, concerns=(flag,), report=report, notes=())
