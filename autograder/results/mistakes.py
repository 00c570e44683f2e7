"""The mistakes seen in a copy, in a form by which students who made the same one can be grouped."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from textwrap import shorten
from typing import Any

from autograder.casebook import digest
from autograder.course.assignment import Assignment
from autograder.diagnosis import EARLIER
from autograder.diagnosis.common_slips import CRASH, ENDLESS, NO_OUTPUT
from autograder.diagnosis.patterns import PATTERN
from autograder.diagnosis.tracing import STEP
from autograder.evidence.outputs import expected_of, lines_of
from autograder.gradebook.final import FinalCopy
from autograder.messages import Message, identity, listed, say
from autograder.model import CannotGrade, CaseResult, Fault, Finding, ProgramCase, Report
from autograder.results.listing import kind_in_words
from autograder.show.difference import first_difference

# What teachers call a case that they do not bother to name.
BARE_TITLE = re.compile(r"(cas[eo]?)?[\d()_ ]*", re.IGNORECASE)
# The key of a fault that is no listed mistake is this, then its kind.
FAULT = "fault:"
# How the ids of the findings begin that tell what goes wrong in an answer, and not why.
SYMPTOMS = (STEP, "format:", CRASH, PATTERN)
LONGEST_EXAMPLE = 200


@dataclass(frozen=True)
class SeenMistake:
    """A mistake in one answer. `topic` is the step to teach again, and `key` is shared by equal mistakes.

    `step` is that step's id, if it has one, and `rules` are the titles of its failed rules. `is_explained` is
    false where no cause was found. A fault that is no listed mistake has the student's line as an `example`.
    """

    question: str
    topic: str
    key: str
    hint: str
    rules: tuple[str, ...] = ()
    is_explained: bool = True
    step: str = ""
    example: str = ""

    @property
    def topic_id(self) -> str:
        """What the mistakes of one topic share, in whichever language each was stored."""
        return self.step or identity(self.topic)


def mistakes_of(final: FinalCopy, assignment: Assignment) -> list[SeenMistake]:
    """The mistakes that the grader's reports show in a copy, whatever the teacher then gave."""
    assignment = assignment.in_variant(final.copy.variant)
    mistakes = []
    for question, mark in final.marks.items():
        if (report := mark.report) is None:
            continue
        # Code that does not end is grouped by its verdict, like any failure of no known cause.
        diagnosis = [finding for finding in report.diagnosis if finding.id != ENDLESS]
        # A failure that comes from an earlier answer is counted there.
        findings = [finding for finding in diagnosis if not finding.id.startswith(EARLIER)]
        if report.faults:
            mistakes += _by_faults(question, report, findings, assignment)
        elif diagnosis:
            mistakes += [_of_finding(question, report, finding) for finding in findings]
        else:
            mistakes += _by_failures(question, report)
    return mistakes


def _by_faults(
    question: str, report: Report, findings: Sequence[Finding], assignment: Assignment
) -> list[SeenMistake]:
    """The mistakes of an answer whose faults were found: each listed one, then the other faults by kind."""
    by_id = {finding.id: finding for finding in findings}
    unlisted = []
    for fault in report.faults:
        if finding := by_id.get(fault.mistake) or _listed_finding(fault, question, assignment):
            by_id[finding.id] = finding
        else:
            unlisted.append(fault)
    causes = [finding for finding in by_id.values() if not finding.id.startswith(SYMPTOMS)]
    if unlisted:
        # A fault says more than a symptom does, and one bug must not count twice.
        by_id = {finding.id: finding for finding in causes}
    # A cause that was told from the whole answer's results is one of its faults, under a better name.
    of_faults = {fault.mistake for fault in report.faults}
    if len(unlisted) <= sum(finding.id not in of_faults for finding in causes):
        unlisted = []
    mistakes = [_of_finding(question, report, finding) for finding in by_id.values()]
    return mistakes + [_of_fault(question, report, fault) for fault in unlisted]


def _listed_finding(fault: Fault, question: str, assignment: Assignment) -> Finding | None:
    """The step and the hint of the listed mistake that a fault behaves as, if the exercise still lists it."""
    if not fault.mistake:
        return None
    # The results must be drawn even while the master's test cells or its cases are faulty.
    with suppress(CannotGrade):
        suites = [test.suite for test in assignment.tests if test.id == question and test.suite]
        for mistake in (mistake for suite in suites for mistake in suite.casebook.guide.mistakes):
            if mistake.id == fault.mistake:
                return Finding(mistake.id, mistake.step, mistake.hint)
    return None


def _of_finding(question: str, report: Report, finding: Finding) -> SeenMistake:
    """Describe a mistake by its hint. One student's hint then stands for all who share its id."""
    # A program that prints nothing has no wrong format.
    step = "" if finding.id == NO_OUTPUT else finding.step
    topic, hint = _topic(report, step), finding.hint
    if finding.id.startswith(PATTERN):
        topic = say("scale.result")
    elif finding.id.startswith(CRASH):
        # The student's own hint names a line and a number of cases, which are not those of the others.
        hint = say("topic.crash.hint", kind=finding.id.removeprefix(CRASH)[:60])
        topic = topic if step else say("topic.crash")
    return SeenMistake(question, topic, finding.id, hint, _rules(report, step), step=step)


def _of_fault(question: str, report: Report, fault: Fault) -> SeenMistake:
    """Describe a fault that is no listed mistake by its kind, and by its first line."""
    kind, line = kind_in_words(fault.kind), fault.lines[0]
    example = "".join(report.code.split("\n")[line - 1 : line]).strip()[:LONGEST_EXAMPLE]
    hint = say("topic.fault.hint", line=line, kind=kind)
    return SeenMistake(question, say("topic.fault", kind=kind), FAULT + fault.kind, hint, example=example)


def _by_failures(question: str, report: Report) -> list[SeenMistake]:
    """The mistake of an answer with no hint and no faulty line, told from how its cases fail."""
    failures = [case for case in report.cases if case.verdict not in ("passed", "not-attempted")]
    if not failures:
        return []
    verdict = Counter(case.verdict for case in failures).most_common(1)[0][0]
    outcome = next(case.outcome for case in failures if case.verdict == verdict)
    if outcome.status == "refused":
        return [SeenMistake(question, say("topic.forbidden"), identity(outcome.detail), outcome.detail)]
    if verdict == "crashed":
        kind = outcome.crash.kind[:60] if outcome.crash else say("topic.killed")
        return [SeenMistake(question, say("topic.crash"), kind, say("topic.crash.hint", kind=kind))]
    is_explained = verdict != "wrong"
    if not (is_explained or report.step_titles) and isinstance(failures[0].case, ProgramCase):
        return [_by_outputs(question, report, failures)]
    topic = say("topic.loop" if is_explained else "topic.unexplained")
    return [SeenMistake(question, topic, verdict, say(f"topic.hint.{verdict}"), is_explained=is_explained)]


def _by_outputs(question: str, report: Report, failures: Sequence[CaseResult]) -> SeenMistake:
    """Describe an unknown mistake by the cases that it fails (the topic) and by what it prints (the key)."""
    first = failures[0]
    assert isinstance(first.case, ProgramCase)
    ranks = [rank for rank, case in enumerate(report.cases, 1) if case.verdict != "passed"]
    topic = say("topic.cases", count=len(ranks), total=report.total, cases=_in_runs(ranks))
    names: tuple[str, ...] = (listed(case.name for case in failures if not _is_default_title(case.name)),)
    if len(failures) == report.total:
        topic, names = say("topic.every-case"), ("",)
    outputs = digest(repr([(identity(case.name), case.outcome.stdout.split()) for case in failures]))
    obtained, expected = _first_difference(first.outcome.stdout, first.case)
    hint = say("topic.prints", case=first.name, obtained=obtained, expected=expected)
    return SeenMistake(question, topic, outputs, hint, names)


def _in_runs(ranks: Sequence[int]) -> str:
    """Write rising numbers with their runs shortened, as in `2, 5–9, 12`."""
    starts = [rank for rank in ranks if rank - 1 not in ranks]
    ends = [rank for rank in ranks if rank + 1 not in ranks]
    return ", ".join(f"{a}–{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True))


def _is_default_title(title: str) -> bool:
    """Whether a case's title, such as "case 3" or "a small example (2)", says no more than its number."""
    if not isinstance(title, Message):
        return bool(BARE_TITLE.fullmatch(title))
    # A title that several cases share is followed by its rank.
    parts: Any = title.values["parts"] if title.id == "concatenated" else [title]
    return isinstance(parts[0], Message) and parts[0].id.startswith("case.")


def _first_difference(printed: str, case: ProgramCase) -> list[str]:
    """The first line that is wrong, as it was printed and as it was expected."""

    def differ(obtained: list[str], expected: list[str]) -> bool:
        return bool(
            first_difference(" ".join(expected), " ".join(obtained), exact=False, tolerance=case.tolerance)
        )

    outputs = (printed, expected_of(case))
    pairs = zip_longest(*map(lines_of, outputs), fillvalue=[])
    lines = next((pair for pair in pairs if differ(*pair)), map(str.split, outputs))
    return [shorten(" ".join(words), 60, placeholder="…") for words in lines]


def _topic(report: Report, step: str) -> str:
    return report.step_titles.get(step) or say("topic.form" if step else "topic.python")


def _rules(report: Report, step: str) -> tuple[str, ...]:
    failed = [case for case in report.cases if step and case.step == step and case.verdict != "passed"]
    return tuple(dict.fromkeys(case.rule or case.name for case in failed))
