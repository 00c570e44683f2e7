"""Read Moodle's grading worksheet, even after a spreadsheet has saved it again, and fill in a copy."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from html import escape
from pathlib import Path

from autograder.intake.participants import Participant, match_roster
from autograder.messages import in_every_language, number, say, unaccented
from autograder.model import CannotGrade
from autograder.results.rows import Row, as_csv

LARGEST_SHEET = 20 * 2**20
PARTICIPANT = re.compile(r"participante?\s*(\d+)", re.IGNORECASE)
NUMBER = re.compile(r"\d+([.,]\d+)?")


@dataclass(frozen=True)
class Headers:
    identifier: str
    mark: str
    date: str
    maximum: str
    name: str
    group: str
    comment: str


ENGLISH = Headers(
    "Identifier", "Grade", "Last modified (grade)", "Maximum Grade", "Full name", "Group", "Feedback comments"
)
FRENCH = Headers(
    "Identifiant",
    "Note",
    "Dernière modification (note)",
    "Note maximale",
    "Nom complet",
    "Groupe",
    "Feedback par commentaires",
)
PORTUGUESE = Headers(
    "Identificador",
    "Nota",
    "Última modificação (nota)",
    "Nota máxima",
    "Nome completo",
    "Grupo",
    "Comentários de feedback",
)


@dataclass(frozen=True)
class Filled:
    """The sheet in UTF-8 with commas, as Moodle imports it by default. `notes` are names, by reason."""

    content: bytes
    done: int
    total: int
    notes: dict[str, list[str]]


@dataclass(frozen=True)
class Worksheet:
    headers: Headers
    columns: list[str]
    records: list[list[str]]

    @classmethod
    def read(cls, path: Path) -> "Worksheet":
        headers, lines = _table(path)
        (_, top), *below = lines
        columns = _spelled_for_moodle(top, headers, path)
        kept = [index for index, column in enumerate(columns) if column]
        sheet = cls(headers, [columns[index] for index in kept], [])
        for line, cells in below:
            record = [cells[index] if index < len(cells) else "" for index in kept]
            identifier, maximum = sheet._get(record, headers.identifier), sheet._get(record, headers.maximum)
            if not PARTICIPANT.fullmatch(identifier):
                if NUMBER.fullmatch(maximum) and sheet._get(record, headers.name):
                    raise CannotGrade(
                        f"{path}, line {line}: {identifier!r} is not one of Moodle's identifiers."
                    )
                continue
            if any(map(str.strip, cells[kept[-1] + 1 :])):
                raise CannotGrade(
                    f"{path}, line {line}: more cells than headers. Download the worksheet again."
                )
            if not NUMBER.fullmatch(maximum):
                raise CannotGrade(f"{path}, line {line}: {headers.maximum} is {maximum!r}, not a number.")
            record[sheet.columns.index(headers.identifier)] = identifier
            sheet.records.append(record)
        if not sheet.records:
            raise CannotGrade(f"{path} lists no participant.")
        return sheet

    @property
    def roster(self) -> list[Participant]:
        return list({row.participant: row for row in map(self._enrolled, self.records)}.values())

    def filled(self, rows: Sequence[Row], maximum: float) -> Filled:
        by_student = {row.student: row for row in rows}
        handed_in = [row.student for row in rows if row.page or row.student.moodle_prefix]
        matches = match_roster(self.roster, handed_in)
        records = [list(record) for record in self.records]
        left: dict[str, list[str]] = defaultdict(list)
        done = 0
        for record in records:
            enrolled = self._enrolled(record)
            found = matches[enrolled.participant]
            if len(found) != 1:
                left["namesakes" if found else "no-copy"].append(enrolled.name)
                continue
            row = by_student[found[0]]
            if row.score is None:
                left["not-graded"].append(enrolled.name)
                self._comment(record, say("worksheet.not-graded", cause=" ".join(row.remarks)))
            elif row.waiting:
                left["waiting"].append(enrolled.name)
                self._comment(record, say("worksheet.waiting"))
            else:
                done += 1
                if self._set_mark(record, row.score / (maximum or 1)):
                    left["replaced"].append(enrolled.name)
                if row.look:
                    left["to-check"].append(enrolled.name)
                self._comment(record, say("worksheet.mark", score=number(row.score), maximum=number(maximum)))
        used = {student for found in matches.values() for student in found}
        if unused := [student.name for student in handed_in if student not in used]:
            left["no-row"] = unused
        return Filled(as_csv([self.columns, *records]), done, len(records), dict(left))

    def _get(self, record: list[str], column: str) -> str:
        return record[self.columns.index(column)].strip() if column in self.columns else ""

    def _enrolled(self, record: list[str]) -> Participant:
        identifier = self._get(record, self.headers.identifier)
        name = " ".join(self._get(record, self.headers.name).split())
        return Participant(
            re.sub(r"\D", "", identifier), name or identifier, self._get(record, self.headers.group)
        )

    def _set_mark(self, record: list[str], share: float) -> bool:
        """Say whether this replaces a different mark."""
        mark = round(share * float(self._get(record, self.headers.maximum).replace(",", ".")), 2)
        before = self._get(record, self.headers.mark).replace(",", ".")
        text = f"{mark:.2f}"
        record[self.columns.index(self.headers.mark)] = (
            text if self.headers is ENGLISH else text.replace(".", ",")
        )
        # Moodle skips a student whose record is newer than this date, and reads no French or Portuguese one.
        # So the mark passes over our own earlier uploads, and yields to what is typed in Moodle from now on.
        record[self.columns.index(self.headers.date)] = datetime.now(UTC).isoformat(timespec="seconds")
        return bool(NUMBER.fullmatch(before)) and float(before) != mark

    def _comment(self, record: list[str], text: str) -> None:
        """Keep what the teacher wrote, and replace what an earlier run did. Moodle reads this as HTML."""
        if self.headers.comment in self.columns:
            earlier = self._get(record, self.headers.comment)
            signature = say("worksheet.signature")
            signed = "|".join(map(re.escape, in_every_language("worksheet.signature")))
            own = re.sub(rf"\s*\[(?:{signed})[^\]]*\]", "", earlier)
            ours = f"[{signature} {escape(text, quote=False).replace(']', ')')}]"
            record[self.columns.index(self.headers.comment)] = f"{own} {ours}".strip()


def _table(path: Path) -> tuple[Headers, list[tuple[int, list[str]]]]:
    """The numbered rows from the header down, with whichever separator shows a header."""
    text = _text(path)
    try:
        for separator in ",;\t|":
            lines = list(_rows(text, separator))
            for start, (_, cells) in enumerate(lines):
                keys = set(map(_key, cells))
                for headers in (ENGLISH, FRENCH, PORTUGUESE):
                    if _key(headers.identifier) in keys and len(keys & set(map(_key, astuple(headers)))) > 1:
                        return headers, lines[start:]
    except csv.Error as error:
        raise CannotGrade(f"{path} is not CSV: {error}.") from error
    raise CannotGrade(
        f"{path} is not Moodle's grading worksheet in English, French or Portuguese: "
        "no row has a column Identifier, Identifiant or Identificador."
    )


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        # A French spreadsheet opens a file with commas as a single column, and saves it so.
        is_wrapped = separator == "," and len(cells) == 1
        yield reader.line_num, next(csv.reader([" ".join(cells[0].splitlines())])) if is_wrapped else cells


def _text(path: Path) -> str:
    from charset_normalizer import from_bytes  # Slow to import, and most runs have no worksheet.

    try:
        if path.stat().st_size > LARGEST_SHEET:
            raise CannotGrade(f"{path} is larger than {LARGEST_SHEET >> 20} MB, the limit for a worksheet.")
        data = path.read_bytes()
    except OSError as error:
        raise CannotGrade(f"{path}: {error.strerror}.") from error
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CannotGrade(f"{path} is a spreadsheet's own file or an archive. Save the worksheet as CSV.")
    return str(from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best() or "")


def _spelled_for_moodle(cells: list[str], headers: Headers, path: Path) -> list[str]:
    spelling = {_key(header): header for header in astuple(headers)}
    columns = [spelling.get(_key(cell), cell.strip()) for cell in cells]
    for header in (headers.identifier, headers.mark, headers.date, headers.maximum):
        if columns.count(header) != 1:
            scale = (
                " An assignment marked on a scale cannot be filled in." if header == headers.maximum else ""
            )
            raise CannotGrade(
                f"{path} must have one column {header!r}, and has {columns.count(header)}.{scale}"
            )
    return columns


def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", unaccented(header).casefold())
