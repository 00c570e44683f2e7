"""The little that is kept of each marked copy, and the tables made of it: `grades.csv`, `results.json`."""

import csv
import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from textwrap import shorten

from autograder.casebook import digest
from autograder.course.assignment import Assignment
from autograder.diagnosis import EARLIER
from autograder.diagnosis.patterns import PATTERN
from autograder.evidence.outputs import expected_of, lines_of
from autograder.intake.status import Status
from autograder.intake.submission import Sender
from autograder.marking.mark import Mark, MarkedCopy
from autograder.messages import in_every_language, listed, plain_number, say
from autograder.model import CaseResult, ProgramCase, Report
from autograder.results.alike import Pair

# A French spreadsheet cuts at semicolons, even inside a quoted cell of a file with commas.
FORMULA_START = re.compile(r"""(?:^|(?<=[;\t]))(?=[\s"]*[=+@-])""")
HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?")


@dataclass(frozen=True)
class Slip:
    """A mistake in one answer. `topic` is the step to teach again, and `key` is shared by equal mistakes.

    `rules` are the titles of that step's failed rules. `is_explained` is false where no cause was found.
    """

    question: str
    topic: str
    key: str
    hint: str
    rules: tuple[str, ...] = ()
    is_explained: bool = True


@dataclass(frozen=True)
class Row:
    """`marks` have lost their reports. `progress` says, for each question, how far the answer got.

    `look` says why the teacher should open the copy, and `page` is its feedback's path.
    `failing` are the questions on which the grader found a fault, whatever the teacher then gave.
    """

    student: Sender
    status: Status
    score: float | None
    waiting: float
    remarks: tuple[str, ...]
    look: tuple[str, ...]
    marks: dict[str, Mark]
    progress: dict[str, str]
    slips: tuple[Slip, ...]
    page: str
    answers: Mapping[str, str]
    failing: frozenset[str]

    @classmethod
    def of(cls, marked: MarkedCopy, assignment: Assignment, page: str = "") -> "Row":
        copy = marked.copy
        flags = [each for mark in marked.marks for each in mark.concerns]
        late = [say("copy.late", count=marked.penalty)] if marked.penalty else []
        states = {mark.question: progress(mark, assignment) for mark in marked.marks}
        look = [*copy.concerns, *flags]
        if marked.score is None:
            look = [*copy.remarks, *look]
        if not look and copy.remarks and marked.score == 0 and "failed" in states.values():
            look.append(say("look.maybe-misread"))
        # A question that was handed to the teacher is settled by its mark alone.
        undecided = {
            each
            for mark in marked.marks
            if mark.points is None and mark.proposed is not None
            for each in mark.concerns
        }
        look = [reason for reason in look if reason in undecided or reason not in marked.settled]
        return cls(
            copy.student,
            copy.status,
            marked.score,
            marked.waiting,
            (*copy.remarks, *flags, *late),
            tuple(look),
            {mark.question: replace(mark, report=None, notes=()) for mark in marked.marks},
            states,
            tuple(
                slip for mark in marked.marks if mark.report is not None for slip in _slips(mark, mark.report)
            ),
            page,
            copy.answers,
            frozenset(mark.question for mark in marked.marks if _fails(mark)),
        )


def progress(mark: Mark, assignment: Assignment) -> str:
    """One of waiting, full, partial, failed and blank. An optional question is judged by its cases."""
    if mark.points is None:
        return "waiting"
    if mark.maximum:
        share = mark.points / mark.maximum
    else:
        share = mark.report.score.share if mark.report is not None else 0
    if share > 0:
        return "full" if share >= 1 - 1e-9 else "partial"
    if mark.report is not None:
        return "blank" if mark.report.is_blank else "failed"
    is_unanswered = assignment.question(mark.question).manual and not (mark.manual or mark.notes)
    return "blank" if is_unanswered else "failed"


def grades_csv(rows: Sequence[Row], assignment: Assignment, scale: float) -> bytes:
    questions = assignment.questions
    table = [
        ["student", "status", "score", "max_score", "remarks", *(question.name for question in questions)]
    ]
    for row in rows:
        provisional = [say("copy.provisional", count=row.waiting * scale)] if row.waiting else []
        table.append(
            [
                row.student.name,
                row.status,
                "" if row.score is None else plain_number(row.score * scale),
                plain_number(assignment.maximum * scale),
                " ".join(" ".join([*row.remarks, *provisional]).split()),
                *(_cell(row.marks.get(question.id), scale) for question in questions),
            ]
        )
    return as_csv(table)


def results_json(rows: Sequence[Row], assignment: Assignment, scale: float, pairs: Sequence[Pair]) -> bytes:
    names = {row.student.id: row.student.name for row in rows}
    similar = defaultdict(list)
    for first, second in (pair.students for pair in pairs):
        similar[first].append(names[second])
        similar[second].append(names[first])

    def scaled(points: float | None) -> float | None:
        return None if points is None else round(points * scale, 2)

    students: list[dict[str, object]] = [
        {
            "student": row.student.name,
            "id": row.student.id,
            "status": row.status,
            "score": scaled(row.score),
            "max_score": scaled(assignment.maximum),
            "waiting": scaled(row.waiting),
            "look": row.look,
            "similar": sorted(similar[row.student.id]),
            "mistakes": sorted({slip.key for slip in row.slips}),
            "remarks": row.remarks,
            "questions": {
                assignment.question(key).name: scaled(mark.points) for key, mark in row.marks.items()
            },
        }
        for row in rows
    ]
    content = {"stage": assignment.stage, "students": students}
    return json.dumps(content, ensure_ascii=False, indent=1).encode(errors="replace")


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """No cell can become a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def _as_text(cell: str) -> str:
    return cell if HARMLESS.fullmatch(cell) else FORMULA_START.sub("'", cell)


def _fails(mark: Mark) -> bool:
    return bool(mark.notes) or (mark.report is not None and not mark.report.all_passed)


def _cell(mark: Mark | None, scale: float) -> str:
    if mark is None:
        return ""
    return say("progress.waiting") if mark.points is None else plain_number(mark.points * scale)


def _slips(mark: Mark, report: Report) -> list[Slip]:
    if report.diagnosis:
        return [
            Slip(
                mark.question,
                say("scale.result") if finding.id.startswith(PATTERN) else _topic(report, finding.step),
                finding.id,
                finding.hint,
                _rules(report, finding.step),
            )
            for finding in report.diagnosis
            # A failure that comes from an earlier answer is counted there.
            if not finding.id.startswith(EARLIER)
        ]
    failures = [case for case in report.cases if case.verdict not in ("passed", "not-attempted")]
    if not failures:
        return []
    verdict = Counter(case.verdict for case in failures).most_common(1)[0][0]
    outcome = next(case.outcome for case in failures if case.verdict == verdict)
    if outcome.status == "refused":
        return [Slip(mark.question, say("topic.forbidden"), outcome.detail, outcome.detail)]
    if verdict == "crashed":
        kind = outcome.crash.kind[:60] if outcome.crash else say("topic.killed")
        return [Slip(mark.question, say("topic.crash"), kind, say("topic.crash.hint", kind=kind))]
    is_explained = verdict != "wrong"
    if not (is_explained or report.step_titles) and isinstance(failures[0].case, ProgramCase):
        return [_by_outputs(mark, report, failures)]
    topic = say("topic.loop" if is_explained else "topic.unexplained")
    return [Slip(mark.question, topic, verdict, say(f"topic.hint.{verdict}"), is_explained=is_explained)]


def _by_outputs(mark: Mark, report: Report, failures: Sequence[CaseResult]) -> Slip:
    """Where no mistake is known, students go together who fail the same cases, then who print the same."""
    first = failures[0]
    assert isinstance(first.case, ProgramCase)
    ranks = [rank for rank, case in enumerate(report.cases, 1) if case.verdict != "passed"]
    topic = say("topic.cases", count=len(ranks), total=report.total, cases=_in_runs(ranks))
    names: tuple[str, ...] = (listed(case.name for case in failures if not _is_default_title(case.name)),)
    if len(failures) == report.total:
        topic, names = say("topic.every-case"), ("",)
    outputs = digest(repr([(case.name, case.outcome.stdout.split()) for case in failures]))
    obtained, expected = _first_difference(first.outcome.stdout, expected_of(first.case))
    hint = say("topic.prints", case=first.name, obtained=obtained, expected=expected)
    return Slip(mark.question, topic, outputs, hint, names)


def _in_runs(ranks: Sequence[int]) -> str:
    """`2, 5–9, 12`."""
    starts = [rank for rank in ranks if rank - 1 not in ranks]
    ends = [rank for rank in ranks if rank + 1 not in ranks]
    return ", ".join(f"{a}–{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True))


def _is_default_title(title: str) -> bool:
    """Such as "case 3" or "a small example (2)", which say no more than the case's number."""
    kinds = ("unnamed", "small", "medium", "large", "other", "special")
    defaults = (
        text.format(number="").strip() for kind in kinds for text in in_every_language(f"case.{kind}")
    )
    return title.lower().rstrip("0123456789()_ ") in ("", *defaults)


def _first_difference(*outputs: str) -> list[str]:
    pairs = zip_longest(*map(lines_of, outputs), fillvalue=[])
    lines = next((pair for pair in pairs if pair[0] != pair[1]), map(str.split, outputs))
    return [shorten(" ".join(words), 60, placeholder="…") for words in lines]


def _topic(report: Report, step: str) -> str:
    return report.step_titles.get(step) or say("topic.form" if step else "topic.python")


def _rules(report: Report, step: str) -> tuple[str, ...]:
    failed = [case for case in report.cases if step and case.step == step and case.verdict != "passed"]
    return tuple(dict.fromkeys(case.rule or case.name for case in failed))
