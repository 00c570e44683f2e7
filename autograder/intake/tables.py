"""Read a table as people save it: text with any usual separator, or a spreadsheet's own file.

The class list and Moodle's worksheet are both read here. Each says only how to recognise its header.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from zipfile import ZipFile

from autograder.intake.archives import MEGABYTE, ZIP_ERRORS
from autograder.messages import listed, say, unaccented
from autograder.model import Refusal

LARGEST_TABLE = 20 * MEGABYTE
MOST_CELLS = 1_000_000
# Where two separators do equally well, the first is taken. The comma is last, since names hold commas.
SEPARATORS = "\t;|,"
# What spreadsheets write. Mac Roman is left out: short Portuguese lists in cp1252 would be taken for it.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"

# Given the cells of a row, says how many of them are headers that the caller knows.
HeaderCounter = Callable[[list[str]], int]


@dataclass(frozen=True)
class TableRow:
    """A row that is not empty. `line` is its number as an editor or a spreadsheet shows it."""

    line: int
    cells: list[str]

    def cell(self, index: int) -> str:
        """The text in a column, or "" where the row ends before that column."""
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled_cells(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


@dataclass(frozen=True)
class Table:
    """A header and the rows below it. Where no header was recognised, `rows` holds every row."""

    header: TableRow | None
    rows: list[TableRow]


def read_table(data: bytes, file_name: str, count_headers: HeaderCounter) -> Table:
    """Read the one table of a file, whatever the file's suffix, or raise a Refusal that names the cause.

    The header is the first of the rows in which `count_headers` finds the most headers.
    """
    if len(data) > LARGEST_TABLE:
        raise _too_large(file_name)
    if data.startswith((ZIP_SIGNATURE, XLS_SIGNATURE)):
        return _workbook_table(data, file_name, count_headers)
    return _text_table(_decoded(data, file_name), file_name, count_headers)


def header_key(header: str) -> str:
    """A header without its case, accents, spaces and punctuation: `Last name:` gives `lastname`."""
    return re.sub(r"[\W_]", "", unaccented(header).casefold())


def _with_header(rows: list[TableRow], count_headers: HeaderCounter) -> Table:
    """Find the header among the rows, and leave out the titles above it."""
    best_index, best_rank = None, (0, 0)
    for index, row in enumerate(rows):
        known = count_headers(row.cells)
        rank = (known, len(row.filled_cells))
        if known and rank > best_rank:
            best_index, best_rank = index, rank
    if best_index is None:
        return Table(None, rows)
    return Table(rows[best_index], rows[best_index + 1 :])


# Text


def _decoded(data: bytes, file_name: str) -> str:
    """The text of a file. Files that are often dropped by mistake are refused for what they are."""
    from charset_normalizer import from_bytes  # Slow to import, and most runs read no table.

    if data.startswith(b"%PDF"):
        raise Refusal(say("table.pdf", file=file_name))
    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
    if match is None or "\0" in str(match):
        raise Refusal(say("table.not-a-table", file=file_name))
    text = str(match)
    if re.match(r'\s*\{\s*"', text):
        raise Refusal(say("table.notebook", file=file_name))
    if re.match(r"\s*<(!doctype|\?xml|html|head|meta|table)", text, re.IGNORECASE):
        raise Refusal(say("table.web-page", file=file_name))
    return text


def _text_table(text: str, file_name: str, count_headers: HeaderCounter) -> Table:
    """Split the text with each separator, and keep the table that has the best header or shape."""
    if sum(map(text.count, SEPARATORS + "\r\n")) > MOST_CELLS:
        raise Refusal(say("table.too-many-cells", file=file_name, most=MOST_CELLS))
    tables = {}
    for separator in SEPARATORS:
        try:
            tables[separator] = _with_header(list(_split(text, separator)), count_headers)
        except csv.Error as error:
            raise Refusal(say("table.not-a-table", file=file_name)) from error

    def rank(separator: str) -> tuple[int, int, bool]:
        table = tables[separator]
        header = table.header.filled_cells if table.header else []
        return count_headers(header), len(header), _splits_most_rows(table.rows, separator)

    best = max(SEPARATORS, key=rank)
    if line := _line_of_unclosed_quote(text, best):
        raise Refusal(say("table.unclosed-quote", file=file_name, line=line))
    return tables[best]


def _split(text: str, separator: str) -> Iterator[TableRow]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if separator == "," and len(cells) == 1:
            # A French spreadsheet opens a file with commas as a single column, and saves it so.
            cells = next(csv.reader([" ".join(cells[0].splitlines())]))
        row = TableRow(reader.line_num, cells)
        # Excel reads a first line such as `sep=;` as a setting.
        is_setting = row.line == 1 and row.cell(0).startswith("sep=")
        if row.filled_cells and not is_setting:
            yield row


def _splits_most_rows(rows: list[TableRow], separator: str) -> bool:
    """Whether a separator makes columns. One comma in a line is taken for that of `Dupont, Jean`."""
    fewest_cells = 3 if separator == "," else 2
    split_rows = [row for row in rows if len(row.cells) >= fewest_cells]
    return bool(split_rows) and 2 * len(split_rows) >= len(rows)


def _line_of_unclosed_quote(text: str, separator: str) -> int | None:
    """The line of a row in which a quote is never closed, and so swallows all the rows below."""
    reader = csv.reader(io.StringIO(text + "\n\n", newline=""), delimiter=separator, skipinitialspace=True)
    next_line, last_row = 1, TableRow(1, [])
    for cells in reader:
        last_row = TableRow(next_line, cells)
        next_line = reader.line_num + 1
    # The empty line that was added comes back as an empty row, unless a quote is still open.
    return last_row.line if last_row.cells else None


# Spreadsheets


def _workbook_table(data: bytes, file_name: str, count_headers: HeaderCounter) -> Table:
    """The table of the only sheet that has a header or, where none has, of the only sheet in use."""
    tables = {}
    for name, rows in _visible_sheets(data, file_name).items():
        if rows and all(len(row.cells) == 1 for row in rows):
            # A single column may hold whole lines of a CSV file that the spreadsheet did not split.
            tables[name] = _text_table(_as_lines(rows), file_name, count_headers)
        elif rows:
            tables[name] = _with_header(rows, count_headers)
    names = [name for name, table in tables.items() if table.header] or list(tables)
    if len(names) > 1:
        raise Refusal(say("table.several-sheets", file=file_name, sheets=listed(names)))
    return tables[names[0]] if names else Table(None, [])


def _visible_sheets(data: bytes, file_name: str) -> dict[str, list[TableRow]]:
    """The rows of each visible sheet of an .xlsx, .xls or .ods file, by the sheet's name."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

    sheets = {}
    try:
        if _unpacked_size(data) > LARGEST_TABLE:
            raise _too_large(file_name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.height * sheet.width > MOST_CELLS:
                raise Refusal(say("table.too-many-cells", file=file_name, most=MOST_CELLS))
            first_line = sheet.start[0] + 1 if sheet.start else 1
            rows = []
            for line, values in enumerate(sheet.to_python(), first_line):
                rows.append(TableRow(line, [_cell_text(value) for value in values]))
            sheets[about.name] = [row for row in rows if row.filled_cells]
    except PasswordError as error:
        raise Refusal(say("table.password", file=file_name)) from error
    except (CalamineError, *ZIP_ERRORS) as error:
        raise Refusal(say("table.not-a-workbook", file=file_name)) from error
    return sheets


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(ZIP_SIGNATURE):
        return len(data)
    with ZipFile(io.BytesIO(data)) as archive:
        return sum(member.file_size for member in archive.infolist())


def _cell_text(value: object) -> str:
    """A cell as it would be typed. Spreadsheets store the whole number 3 as 3.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _as_lines(rows: list[TableRow]) -> str:
    """A single column as text, with each cell on the line that has its row's number."""
    lines = [""] * rows[-1].line
    for row in rows:
        lines[row.line - 1] = " ".join(row.cells[0].splitlines())
    return "\n".join(lines)


def _too_large(file_name: str) -> Refusal:
    return Refusal(say("table.too-large", file=file_name, megabytes=LARGEST_TABLE // MEGABYTE))
