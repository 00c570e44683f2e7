"""`marks.xlsx`: names as text and marks as numbers, with a row for each student of the class."""

import io
from collections.abc import Mapping, Sequence
from datetime import datetime

from autograder.course.assignment import Assignment
from autograder.gradebook.final import FinalCopy
from autograder.gradebook.scaling import Scaling
from autograder.gradebook.students import Roster
from autograder.messages import number, say

Cell = str | float | None
# The file bears this date rather than today's, so that the same marks give the same bytes.
CREATED = datetime(2000, 1, 1)


def stage_sheet(
    roster: Roster, copies: Sequence[FinalCopy], assignment: Assignment, scaling: Scaling
) -> bytes:
    """One stage's marks. Absent students have their row too, or a column pasted in a mark book would slip."""
    factor = scaling.factor(assignment)
    questions = [question for question in assignment.questions if question.maximum]
    header: list[str] = [say("sheet.mark", maximum=number(assignment.maximum * factor))]
    header += [say("sheet.state"), say("sheet.exact")]
    header += [f"{question.label} / {number(question.maximum * factor)}" for question in questions]
    rows: dict[str, list[Cell]] = {student.id: [None, say("status.missing")] for student in roster.present}
    for final in copies:
        points = [final.score, *(mark.points for mark in final.shown_marks if mark.maximum)]
        scaled = [None if each is None else round(each * factor, 2) for each in points]
        rows[final.student.id] = [_final_mark(final, assignment, scaling), _state(final), *scaled]
    return _workbook(roster, header, rows)


def term_sheet(roster: Roster, stages: Mapping[Assignment, tuple[Sequence[FinalCopy], Scaling]]) -> bytes:
    """The term's marks, with a column for each stage."""
    header = []
    rows: dict[str, list[Cell]] = {student.id: [] for student in roster.present}
    for assignment, (copies, scaling) in stages.items():
        header.append(f"{assignment.stage} / {number(assignment.maximum * scaling.factor(assignment))}")
        marks = {final.student.id: _final_mark(final, assignment, scaling) for final in copies}
        for student_id, row in rows.items():
            row.append(marks.get(student_id))
    return _workbook(roster, header, rows)


def _final_mark(final: FinalCopy, assignment: Assignment, scaling: Scaling) -> float | None:
    """The mark to write down. There is none while an answer waits, lest a provisional one be pasted."""
    return None if final.score is None or final.waiting else scaling.rounded(final.score, assignment)


def _state(final: FinalCopy) -> str:
    if final.score is None:
        return say(f"status.{final.copy.status}")
    if final.waiting:
        return say("progress.waiting")
    return say("class.to-check") if final.concerns else ""


def _table(roster: Roster, header: Sequence[str], rows: Mapping[str, list[Cell]]) -> list[list[Cell]]:
    """The header and the rows, after the students' names, and with a note on their order where one is due."""
    if not roster.has_list:
        table: list[list[Cell]] = [[say("class.student"), *header, say("sheet.sorted-by-name")]]
        return table + [[roster.shown_name(student), *rows[student.id]] for student in roster.present]
    table = [[say("sheet.surname"), say("sheet.given-name"), *header]]
    for student in roster.present:
        row: list[Cell] = [student.surname, student.given_name, *rows[student.id]]
        if student.place is None:
            row += [*[None] * (len(table[0]) - len(row)), say("sheet.not-listed")]
        table.append(row)
    return table


def _workbook(roster: Roster, header: Sequence[str], rows: Mapping[str, list[Cell]]) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": CREATED})
        sheet, bold = workbook.add_worksheet(say("sheet.name")), workbook.add_format({"bold": True})
        for place, row in enumerate(_table(roster, header, rows)):
            for column, cell in enumerate(row):
                # `write` would make a formula of some texts.
                if isinstance(cell, str) and cell:
                    sheet.write_string(place, column, cell, None if place else bold)
                elif isinstance(cell, int | float):
                    sheet.write_number(place, column, cell)
        sheet.freeze_panes(1, 2 if roster.has_list else 1)
        sheet.autofit()
    return content.getvalue()
