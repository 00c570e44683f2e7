"""Fill a copy of Moodle's grading worksheet with a class's marks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape

from autograder.gradebook.final import FinalCopy
from autograder.intake.participants import match_participants
from autograder.intake.worksheet import ENGLISH, NUMBER, Worksheet
from autograder.messages import in_every_language, number, say
from autograder.results.data_files import as_text_cell, csv_bytes

# The date that we give to a row with a mark. Moodle writes none in this form.
FILLED_DATE = re.compile(r"\d{4}-\d\d-\d\dT[\d:]{8}\+00:00")
# How our part of a comment begins, for a mark that is all the grader's and for one that is not.
SIGNATURES = ("worksheet.signature", "worksheet.signature-by-hand")


@dataclass(frozen=True)
class FilledWorksheet:
    """The worksheet in UTF-8 with commas, as Moodle imports it by default, with `done` marks of `total`.

    `notes` gives the names of the students whose row is special, by the reason.
    """

    content: bytes
    done: int
    total: int
    notes: dict[str, list[str]]


def fill_worksheet(sheet: Worksheet, copies: Sequence[FinalCopy], maximum: float) -> FilledWorksheet:
    """Enter each final mark, out of `maximum`, in its student's row.

    Any other row gets a comment or a note.
    """
    handed_in = {each.sender: each for each in copies if each.is_handed_in or each.sender.moodle_prefix}
    other_names = {final.student.id: final.other_names for final in copies}
    matches = match_participants(sheet.participants, handed_in, other_names)
    notes: dict[str, list[str]] = defaultdict(list)
    rows, done = [list(map(as_text_cell, sheet.columns))], 0
    for record in sheet.records:
        participant, cells = sheet.participant(record), dict[str, str]()
        found = [handed_in[sender] for sender in matches[participant.participant]]
        if len(found) != 1:
            reasons, text = ["namesakes" if found else "no-copy"], ""
        elif (final := found[0]).score is None:
            reasons, text = ["not-graded"], say("worksheet.not-graded", cause=" ".join(final.remarks))
        elif final.waiting:
            reasons, text = ["waiting"], say("worksheet.waiting")
        else:
            done += 1
            cells = _mark_cells(sheet, record, final.score / (maximum or 1))
            text = say("worksheet.mark", score=number(final.score), maximum=number(maximum))
            reasons = ["to-check"] if final.concerns else []
            if _is_another_mark(sheet.cell(record, sheet.headers.mark), cells[sheet.headers.mark]):
                reasons.append("replaced")
        for reason in reasons:
            notes[reason].append(participant.name)
        row = [
            as_text_cell(cells.get(column, cell)) for column, cell in zip(sheet.columns, record, strict=True)
        ]
        if sheet.headers.comment in sheet.columns:
            place = sheet.columns.index(sheet.headers.comment)
            row[place] = _with_comment(record[place], text, found[0]) if text else record[place]
        rows.append(row)
    used = {sender for found_senders in matches.values() for sender in found_senders}
    if unused := [sender.name for sender in handed_in if sender not in used]:
        notes["no-row"] = unused
    return FilledWorksheet(csv_bytes(rows), done, len(sheet.records), dict(notes))


def _mark_cells(sheet: Worksheet, record: list[str], share: float) -> dict[str, str]:
    """The new cells of a row that earns this share of the worksheet's maximum, by header."""
    mark = f"{share * _as_number(sheet.cell(record, sheet.headers.maximum)):.2f}"
    return {
        sheet.headers.mark: mark if sheet.headers is ENGLISH else mark.replace(".", ","),
        # Moodle skips a student whose record is newer than this date, and reads no French or Portuguese one.
        # So the mark passes over our own earlier uploads, and yields to what is typed in Moodle from now on.
        sheet.headers.date: datetime.now(UTC).isoformat(timespec="seconds"),
    }


def _is_another_mark(before: str, after: str) -> bool:
    return bool(NUMBER.fullmatch(before)) and _as_number(before) != _as_number(after)


def _as_number(text: str) -> float:
    return float(text.replace(",", "."))


def _with_comment(earlier: str, text: str, final: FinalCopy) -> str:
    """The teacher's own comment, as they wrote it, then ours in brackets in place of an earlier run's."""
    signed = "|".join(re.escape(words) for each in SIGNATURES for words in in_every_language(each))
    own = re.sub(rf"\s*\[(?:{signed})[^\]]*\]", "", earlier)
    is_by_hand = any(mark.is_manual for mark in final.marks.values())
    # Moodle reads the comment as HTML.
    ours = f"[{say(SIGNATURES[is_by_hand])} {escape(text, quote=False).replace(']', ')')}]"
    return f"{own} {as_text_cell(ours)}".strip()
