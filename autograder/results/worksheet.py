"""Fill a copy of Moodle's grading worksheet with a class's marks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape

from autograder.intake.participants import match_roster
from autograder.intake.worksheet import ENGLISH, NUMBER, Worksheet
from autograder.messages import in_every_language, number, say
from autograder.results.rows import Row, as_csv


@dataclass(frozen=True)
class Filled:
    """The sheet in UTF-8 with commas, as Moodle imports it by default. `notes` are names, by reason."""

    content: bytes
    done: int
    total: int
    notes: dict[str, list[str]]


def fill_worksheet(sheet: Worksheet, rows: Sequence[Row], maximum: float) -> Filled:
    by_student = {row.student: row for row in rows}
    handed_in = [row.student for row in rows if row.page or row.student.moodle_prefix]
    matches = match_roster(sheet.participants, handed_in)
    records = [list(record) for record in sheet.records]
    left: dict[str, list[str]] = defaultdict(list)
    done = 0
    for record in records:
        enrolled = sheet.participant(record)
        found = matches[enrolled.participant]
        if len(found) != 1:
            left["namesakes" if found else "no-copy"].append(enrolled.name)
            continue
        row = by_student[found[0]]
        if row.score is None:
            left["not-graded"].append(enrolled.name)
            _comment(sheet, record, say("worksheet.not-graded", cause=" ".join(row.remarks)))
        elif row.waiting:
            left["waiting"].append(enrolled.name)
            _comment(sheet, record, say("worksheet.waiting"))
        else:
            done += 1
            if _set_mark(sheet, record, row.score / (maximum or 1)):
                left["replaced"].append(enrolled.name)
            if row.look:
                left["to-check"].append(enrolled.name)
            _comment(sheet, record, say("worksheet.mark", score=number(row.score), maximum=number(maximum)))
    used = {student for found in matches.values() for student in found}
    if unused := [student.name for student in handed_in if student not in used]:
        left["no-row"] = unused
    return Filled(as_csv([sheet.columns, *records]), done, len(records), dict(left))


def _set_mark(sheet: Worksheet, record: list[str], share: float) -> bool:
    """Say whether this replaces a different mark."""
    mark = round(share * float(sheet.cell(record, sheet.headers.maximum).replace(",", ".")), 2)
    before = sheet.cell(record, sheet.headers.mark).replace(",", ".")
    text = f"{mark:.2f}"
    record[sheet.columns.index(sheet.headers.mark)] = (
        text if sheet.headers is ENGLISH else text.replace(".", ",")
    )
    # Moodle skips a student whose record is newer than this date, and reads no French or Portuguese one.
    # So the mark passes over our own earlier uploads, and yields to what is typed in Moodle from now on.
    record[sheet.columns.index(sheet.headers.date)] = datetime.now(UTC).isoformat(timespec="seconds")
    return bool(NUMBER.fullmatch(before)) and float(before) != mark


def _comment(sheet: Worksheet, record: list[str], text: str) -> None:
    """Keep what the teacher wrote, and replace what an earlier run did. Moodle reads this as HTML."""
    if sheet.headers.comment in sheet.columns:
        earlier = sheet.cell(record, sheet.headers.comment)
        signature = say("worksheet.signature")
        signed = "|".join(map(re.escape, in_every_language("worksheet.signature")))
        own = re.sub(rf"\s*\[(?:{signed})[^\]]*\]", "", earlier)
        ours = f"[{signature} {escape(text, quote=False).replace(']', ')')}]"
        record[sheet.columns.index(sheet.headers.comment)] = f"{own} {ours}".strip()
