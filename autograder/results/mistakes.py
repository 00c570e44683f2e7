"""The mistakes seen in a copy, in a form by which students who made the same one can be grouped."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from textwrap import shorten
from typing import Any

from autograder.casebook import digest
from autograder.diagnosis import EARLIER
from autograder.diagnosis.common_slips import ENDLESS
from autograder.diagnosis.patterns import PATTERN
from autograder.evidence.outputs import expected_of, lines_of
from autograder.gradebook.final import FinalCopy
from autograder.messages import Message, identity, listed, say
from autograder.model import CaseResult, ProgramCase, Report

# What teachers call a case that they do not bother to name.
BARE_TITLE = re.compile(r"(cas[eo]?)?[\d()_ ]*", re.IGNORECASE)


@dataclass(frozen=True)
class SeenMistake:
    """A mistake in one answer. `topic` is the step to teach again, and `key` is shared by equal mistakes.

    `rules` are the titles of that step's failed rules. `is_explained` is false where no cause was found.
    """

    question: str
    topic: str
    key: str
    hint: str
    rules: tuple[str, ...] = ()
    is_explained: bool = True


def mistakes_of(final: FinalCopy) -> list[SeenMistake]:
    """The mistakes that the grader's reports show in a copy, whatever the teacher then gave."""
    reports = {question: mark.report for question, mark in final.marks.items() if mark.report is not None}
    return [mistake for question, report in reports.items() for mistake in _mistakes_in(question, report)]


def _mistakes_in(question: str, report: Report) -> list[SeenMistake]:
    # Code that does not end is grouped by its verdict below, like any failure of no known cause.
    findings = [finding for finding in report.diagnosis if finding.id != ENDLESS]
    if findings:
        return [
            SeenMistake(
                question,
                say("scale.result") if finding.id.startswith(PATTERN) else _topic(report, finding.step),
                finding.id,
                finding.hint,
                _rules(report, finding.step),
            )
            for finding in findings
            # A failure that comes from an earlier answer is counted there.
            if not finding.id.startswith(EARLIER)
        ]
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
    obtained, expected = _first_difference(first.outcome.stdout, expected_of(first.case))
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


def _first_difference(*outputs: str) -> list[str]:
    pairs = zip_longest(*map(lines_of, outputs), fillvalue=[])
    lines = next((pair for pair in pairs if pair[0] != pair[1]), map(str.split, outputs))
    return [shorten(" ".join(words), 60, placeholder="…") for words in lines]


def _topic(report: Report, step: str) -> str:
    return report.step_titles.get(step) or say("topic.form" if step else "topic.python")


def _rules(report: Report, step: str) -> tuple[str, ...]:
    failed = [case for case in report.cases if step and case.step == step and case.verdict != "passed"]
    return tuple(dict.fromkeys(case.rule or case.name for case in failed))
