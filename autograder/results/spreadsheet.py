"""`marks.xlsx`: names as text and marks as numbers, a row for each student of the class."""

import io
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from autograder.course.assignment import Assignment
from autograder.intake.names import alphabetical
from autograder.messages import number, say
from autograder.results.rows import Row

Cell = str | float | None


@dataclass(frozen=True)
class Scaling:
    """How marks leave the gradebook: `out_of` another maximum and, in a spreadsheet, rounded to `step`."""

    out_of: float | None = None
    step: float = 0.01
    rounds_up: bool = False

    def factor(self, assignment: Assignment) -> float:
        return self.out_of / assignment.maximum if self.out_of and assignment.maximum else 1

    def final_mark(self, row: Row | None, assignment: Assignment) -> float | None:
        """None until nothing waits, so that no provisional mark is pasted into a mark book."""
        if row is None or row.score is None or row.waiting:
            return None
        exact, maximum = (points * self.factor(assignment) for points in (row.score, assignment.maximum))
        steps = round(exact / self.step, 6)
        rounded = self.step * (math.ceil(steps) if self.rounds_up else math.floor(steps + 0.5))
        return round(min(rounded, max(exact, maximum)), 2)


def stage_sheet(
    rows: Sequence[Row], absent: Iterable[str], assignment: Assignment, scaling: Scaling
) -> bytes:
    """`absent` are the rest of the class: without their rows, a pasted column would slip."""
    factor = scaling.factor(assignment)
    questions = [question for question in assignment.questions if question.maximum]
    header: list[str] = [say("class.student"), say("sheet.mark", maximum=number(assignment.maximum * factor))]
    header += [say("sheet.state"), say("sheet.exact")]
    header += [f"{question.name} / {number(question.maximum * factor)}" for question in questions]
    lines: list[list[Cell]] = [[name, None, say("status.missing")] for name in absent]
    for row in rows:
        points = [row.score, *(row.marks[each.id].points for each in questions if each.id in row.marks)]
        scaled = [None if each is None else round(each * factor, 2) for each in points]
        lines.append([row.student.name, scaling.final_mark(row, assignment), _state(row), *scaled])
    return _workbook(header, lines)


def term_sheet(
    names: Mapping[str, str], stages: Mapping[Assignment, Mapping[str, Row]], scaling: Scaling
) -> bytes:
    """`names` and each stage's rows are by student id."""
    header = [f"{each.stage} / {number(each.maximum * scaling.factor(each))}" for each in stages]
    lines: list[list[Cell]] = [
        [name, *(scaling.final_mark(rows.get(student_id), each) for each, rows in stages.items())]
        for student_id, name in names.items()
    ]
    return _workbook([say("class.student"), *header], lines)


def _state(row: Row) -> str:
    if row.score is None:
        return say(f"status.{row.status}")
    if row.waiting:
        return say("progress.waiting")
    return say("class.to-check") if row.look else ""


def _workbook(header: list[str], lines: list[list[Cell]]) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet(say("sheet.name")), workbook.add_format({"bold": True})
        for column, title in enumerate(header):
            sheet.write_string(0, column, title, bold)
        for place, line in enumerate(sorted(lines, key=lambda line: alphabetical(str(line[0]))), 1):
            for column, cell in enumerate(line):
                # `write` would make a formula of some texts.
                if isinstance(cell, str) and cell:
                    sheet.write_string(place, column, cell)
                elif isinstance(cell, int | float):
                    sheet.write_number(place, column, cell)
        sheet.freeze_panes(1, 1)
        sheet.autofit()
    return content.getvalue()
