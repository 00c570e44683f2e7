"""The results that programs read: `grades.csv` and `results.json`."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from autograder.course.assignment import Assignment
from autograder.gradebook.final import FinalCopy, FinalMark
from autograder.messages import plain_number, say
from autograder.results.alike import Group
from autograder.results.listing import faults_by_line
from autograder.results.mistakes import mistakes_of

# A French spreadsheet cuts at semicolons, even inside a quoted cell of a file with commas.
FORMULA_START = re.compile(r"""(?:^|(?<=[;\t]))(?=[\s"]*[=+@-])""")
HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?")


def grades_csv(copies: Sequence[FinalCopy], assignment: Assignment, factor: float) -> bytes:
    """A row for each student, with every mark multiplied by `factor`."""
    names = [question.name for question in assignment.questions]
    table = [["student", "status", "score", "max_score", "remarks", *names]]
    for final in copies:
        provisional = [say("copy.provisional", count=final.waiting * factor)] if final.waiting else []
        row = [
            final.name,
            final.copy.status,
            "" if final.score is None else plain_number(final.score * factor),
            plain_number(assignment.maximum * factor),
            " ".join(" ".join([*final.remarks, *provisional]).split()),
            *(_points(mark, factor) if final.is_marked else "" for mark in final.marks.values()),
        ]
        table.append(row)
    return csv_bytes([as_text_cell(cell) for cell in row] for row in table)


def results_json(
    copies: Sequence[FinalCopy], assignment: Assignment, factor: float, groups: Sequence[Group]
) -> bytes:
    """An object for each student, with every mark multiplied by `factor`."""
    names = {final.student.id: final.name for final in copies}
    similar: dict[str, list[str]] = defaultdict(list)
    for group in groups:
        for student in group.students:
            similar[student] = [names[other] for other in group.students if other != student]
            if student in group.like_master:
                similar[student].append(say("alike.master"))

    def scaled(points: float | None) -> float | None:
        return None if points is None else round(points * factor, 2)

    students: list[dict[str, object]] = [
        {
            "student": final.name,
            "id": final.student.id,
            "status": final.copy.status,
            "score": scaled(final.score),
            "max_score": scaled(assignment.maximum),
            "waiting": scaled(final.waiting),
            "look": final.concerns,
            "similar": sorted(similar[final.student.id]),
            "mistakes": sorted({mistake.key for mistake in mistakes_of(final, assignment)}),
            "remarks": final.remarks,
            "questions": {mark.question.name: scaled(mark.points) for mark in final.shown_marks},
            "proposed": {
                mark.question.name: scaled(mark.proposed)
                for mark in final.shown_marks
                if mark.points is None and mark.proposed is not None
            },
            "faults": _faulty_lines(final),
            **({"variant": final.copy.variant} if assignment.variants else {}),
        }
        for final in copies
    ]
    content = {"stage": assignment.stage, "students": students}
    return json.dumps(content, ensure_ascii=False, indent=1).encode(errors="replace")


def _faulty_lines(final: FinalCopy) -> list[dict[str, object]]:
    """An entry for each faulty line of a copy. A line that holds two faults is listed once, for the first."""
    entries: list[dict[str, object]] = []
    for mark in final.shown_marks:
        for line, [fault, *_] in faults_by_line(mark.faults).items():
            entries.append(
                {"question": mark.question.name, "line": line, "kind": fault.kind, "mistake": fault.mistake}
            )
    return entries


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="replace")


def as_text_cell(cell: str) -> str:
    """A cell of a CSV file, with an apostrophe wherever a spreadsheet would start a formula."""
    return cell if HARMLESS.fullmatch(cell) else FORMULA_START.sub("'", cell)


def _points(mark: FinalMark, factor: float) -> str:
    return say("progress.waiting") if mark.points is None else plain_number(mark.points * factor)
