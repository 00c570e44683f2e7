"""Read Moodle's grading worksheet, even after a spreadsheet has saved it again."""

import re
from dataclasses import astuple, dataclass

from autograder.intake.participants import Participant
from autograder.intake.tables import TableRow, header_key, read_table
from autograder.messages import say
from autograder.model import Refusal

IDENTIFIER = re.compile(r"participante?\s*(\d+)", re.IGNORECASE)
NUMBER = re.compile(r"\d+([.,]\d+)?")


@dataclass(frozen=True)
class Headers:
    """The headers of the columns that we read or fill, as Moodle spells them in one language."""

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
class Worksheet:
    """Moodle's grading worksheet for one assignment.

    `columns` are all its headers, in order. `records` has one row for each participant, with one cell for
    each column. `headers` says how the worksheet's language names the columns that we use.
    """

    headers: Headers
    columns: list[str]
    records: list[list[str]]

    @classmethod
    def read(cls, data: bytes, file_name: str) -> "Worksheet":
        """Read a worksheet, or raise a Refusal that says why Moodle would not take it back."""
        table = read_table(data, file_name, _count_headers)
        if table.header is None:
            raise Refusal(say("moodle-worksheet.not-one", file=file_name))
        header_cells = table.header.cells
        headers = max((ENGLISH, FRENCH, PORTUGUESE), key=lambda each: _count_among(each, header_cells))
        columns = _spelled_for_moodle(header_cells, headers, file_name)
        # A spreadsheet may add columns with no header, on either side.
        positions = [position for position, column in enumerate(columns) if column]
        worksheet = cls(headers, [columns[position] for position in positions], [])
        for row in table.rows:
            worksheet._add(row, positions, file_name)
        if not worksheet.records:
            raise Refusal(say("moodle-worksheet.empty", file=file_name))
        return worksheet

    @property
    def participants(self) -> list[Participant]:
        """The participants in the worksheet's order, each of them once."""
        by_number = {}
        for record in self.records:
            participant = self.participant(record)
            by_number[participant.participant] = participant
        return list(by_number.values())

    def participant(self, record: list[str]) -> Participant:
        """The participant of one record. Under anonymous marking, the identifier serves as their name."""
        identifier = self.cell(record, self.headers.identifier)
        number = re.sub(r"\D", "", identifier)
        name = " ".join(self.cell(record, self.headers.name).split())
        return Participant(number, name or identifier, self.cell(record, self.headers.group))

    def cell(self, record: list[str], column: str) -> str:
        """The text of a record under a header, or "" where the worksheet has no such column."""
        return record[self.columns.index(column)].strip() if column in self.columns else ""

    def _add(self, row: TableRow, positions: list[int], file_name: str) -> None:
        """Add a participant's row to `records`. A row that the teacher added, such as a mean, is left out."""
        record = [row.cell(position) for position in positions]
        identifier = self.cell(record, self.headers.identifier)
        maximum = self.cell(record, self.headers.maximum)
        place = {"file": file_name, "line": row.line}
        if not IDENTIFIER.fullmatch(identifier):
            if NUMBER.fullmatch(maximum) and self.cell(record, self.headers.name):
                raise Refusal(say("moodle-worksheet.identifier", **place, value=identifier))
            return
        if any(cell.strip() for cell in row.cells[positions[-1] + 1 :]):
            raise Refusal(say("moodle-worksheet.extra-cells", **place))
        if not NUMBER.fullmatch(maximum):
            raise Refusal(
                say("moodle-worksheet.maximum", **place, column=self.headers.maximum, value=maximum)
            )
        record[self.columns.index(self.headers.identifier)] = identifier
        self.records.append(record)


def _count_headers(cells: list[str]) -> int:
    return max(_count_among(headers, cells) for headers in (ENGLISH, FRENCH, PORTUGUESE))


def _count_among(headers: Headers, cells: list[str]) -> int:
    """How many of one language's headers a row has. A row without the identifier and another has none."""
    keys = {header_key(cell) for cell in cells}
    if header_key(headers.identifier) not in keys:
        return 0
    count = sum(header_key(header) in keys for header in astuple(headers))
    return count if count > 1 else 0


def _spelled_for_moodle(cells: list[str], headers: Headers, file_name: str) -> list[str]:
    """The header row with Moodle's exact spelling put back, since Moodle accepts no other."""
    spelling = {header_key(header): header for header in astuple(headers)}
    columns = [spelling.get(header_key(cell), cell.strip()) for cell in cells]
    for header in (headers.identifier, headers.mark, headers.date, headers.maximum):
        found = columns.count(header)
        if header == headers.maximum and not found:
            raise Refusal(say("moodle-worksheet.scale", file=file_name, column=header))
        if found != 1:
            raise Refusal(say("moodle-worksheet.column", file=file_name, column=header, found=found))
    return columns
