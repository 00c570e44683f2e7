"""Read the names of a class from a list that the teacher pasted, or saved from the school's software.

No official format is assumed. The columns of names are found by their headers or, where there are none, by
what they hold. A name is split into surname and given name only where the list tells which is which.
"""

import re
import unicodedata
from dataclasses import dataclass

from autograder.intake.tables import Table, TableRow, header_key, read_table
from autograder.messages import say, unaccented
from autograder.model import Refusal

MOST_STUDENTS = 2000
LONGEST_NAME = 100

# Headers are matched as `header_key` writes them, with "student" and its article taken away.
# Where a list has several headers of one kind, the first of these is used.
SURNAME_HEADERS = (
    "nomdefamille",
    "nomfamille",
    "surname",
    "lastname",
    "familyname",
    "sobrenome",
    "ultimonome",
    "apelido",
    "nomdenaissance",
    "nompatronymique",
)
GIVEN_NAME_HEADERS = (
    "prenom",
    "prenom1",
    "1erprenom",
    "premierprenom",
    "firstname",
    "givenname",
    "forename",
    "primeironome",
    "nomeproprio",
    "prenome",
    "prenomusuel",
    "prenomdusage",
)
# "Name" is the surname beside a given name, the given name beside a surname, and else the whole name.
NAME_HEADERS = ("nom", "name", "nome", "nomdusage", "nomusuel")
WHOLE_NAME_HEADERS = (
    "nomcomplet",
    "fullname",
    "nomecompleto",
    "nomprenom",
    "prenomnom",
    "prenomnomdefamille",
    "nomdefamilleprenom",
    "firstnamelastname",
    "lastnamefirstname",
    "firstnamesurname",
    "surnamefirstname",
    "nomesobrenome",
    "sobrenomenome",
    "identite",
)
# Stands for a header that is only the word for a student, in any language.
STUDENT_HEADER = "student"
ALL_HEADERS = (*SURNAME_HEADERS, *GIVEN_NAME_HEADERS, *NAME_HEADERS, *WHOLE_NAME_HEADERS, STUDENT_HEADER)
STUDENT_WORD = re.compile(
    r"(del|des|de|d[oa]s?|of)?(eleve|etudiante?|apprenante?|student|pupil|alun[oa]|estudante|discente)s?"
)

# Words that mark a title or a total, and that nobody is called. They are matched without accents or case.
CAPTION = re.compile(
    r"\b(eleves|etudiante?s|students|pupils|alun[oa]s|estudantes|participante?s|(sous-|sub)?total|totaux"
    r"|effectifs?|moyenne|average|nombre d|liste|(class|student) (list|of)|lista d[eoa]s?|roster|turma"
    r"|(edite|exporte|imprime|genere)e? (le|par)|(exported|printed|generated) (on|by)|(gerado|emitido) em)"
    r"\b|\beleve\(s\)|^(classe|class|groupe|group|grupo) (de |\w*\d|\w{1,3}\b)"
    r"|^(seconde|premiere|terminale|\d(re|ere|nde|de|e|eme))\b|^media$|:|\b\d{4}\b"
)
# Soft hyphens, zero-width spaces, marks of direction and byte order marks, which pasting brings along.
INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]")
# What shows that a cell holds something else too: another column, a control code or an e-mail address.
NEVER_IN_A_NAME = re.compile(r"[;|\x00-\x1f]|@\w+\.")
NUMBERING = re.compile(r"^(\d{1,4}\s*[.)°º–-]\s*|\d{1,4}\s+|[-–•*]\s+)")
# Up to eight words of letters. A word may also be a small number, as in "Student 12".
NAME_WORD = r"\(?[^\W\d_](?:[^\W\d_]|['’.-])*\)?"
NAME_SHAPE = re.compile(rf"{NAME_WORD}(?:(?:, ?| )(?:{NAME_WORD}|\d{{1,3}})){{0,7}}")
# What a column of sex or of civil title holds.
SEXES = {"m", "f", "g", "h", "x", "mr", "ms", "mme", "mlle", "masculin", "feminin", "garcon", "fille"}
SEXES |= {"homme", "femme", "male", "female", "boy", "girl", "masculino", "feminino"}


@dataclass(frozen=True)
class ListedName:
    """One student of a class list. A name that could not be split is whole in `surname`."""

    surname: str
    given_name: str


@dataclass(frozen=True)
class NameColumns:
    """Where the names are: in `first` alone, or with the given name in `second`.

    Where nothing says which of two columns is the surname, `is_ordered` is false and they are joined.
    """

    first: int
    second: int | None = None
    is_ordered: bool = True


def read_class_list(data: bytes, file_name: str) -> list[ListedName]:
    """The students of a list, in its order and with their namesakes. Raises a Refusal that names the cause.

    >>> read_class_list(b"Surname;First name\\nDupont;Jean", "1G2.csv")
    [ListedName(surname='Dupont', given_name='Jean')]
    """
    table = read_table(data, file_name, _count_headers)
    if table.header and not _is_title(table.header, table.rows):
        header_keys = _header_keys(table.header.cells)
        # A list of several pages repeats its header.
        rows = [row for row in table.rows if _header_keys(row.cells) != header_keys]
        columns = _columns_by_header(header_keys, table.header, file_name)
        _refuse_shifted_cells(table, file_name)
    else:
        rows = table.rows
        columns = _columns_by_content(rows, file_name)
    names = _names(rows, columns, file_name)
    if not names:
        raise Refusal(say("class-list.no-names", file=file_name))
    if len(names) > MOST_STUDENTS:
        raise Refusal(say("class-list.too-long", file=file_name, most=MOST_STUDENTS))
    return names


# Finding the columns by their headers


def _header_keys(cells: list[str]) -> list[str]:
    """Each cell as the lists of headers spell it: `Nom(s) de l'eleve` gives `nom`."""
    keys = []
    for cell in cells:
        key = header_key(re.sub(r"(?i)\b(et|and|e)\b|\([aes]+\)", "", cell))
        without_student = STUDENT_WORD.sub("", key)
        if key and not without_student:
            keys.append(STUDENT_HEADER)
        else:
            keys.append(re.sub(r"(nom|name|nome)s", r"\1", without_student))
    return keys


def _count_headers(cells: list[str]) -> int:
    return len(set(_header_keys(cells)).intersection(ALL_HEADERS))


def _is_title(header: TableRow, rows: list[TableRow]) -> bool:
    """Whether a lone word such as `Students` stands above rows that fill several columns."""
    wide_rows = [row for row in rows if len(row.filled_cells) > 1]
    return len(header.filled_cells) == 1 and 2 * len(wide_rows) > len(rows)


def _columns_by_header(keys: list[str], header: TableRow, file_name: str) -> NameColumns:
    def column_of(wanted: tuple[str, ...]) -> int | None:
        for key in wanted:
            if keys.count(key) > 1:
                column = header.cells[keys.index(key)].strip()
                raise Refusal(say("class-list.repeated-column", file=file_name, column=column))
            if key in keys:
                return keys.index(key)
        return None

    surname = column_of(SURNAME_HEADERS)
    given_name = column_of(GIVEN_NAME_HEADERS)
    if surname is not None and given_name is not None:
        return NameColumns(surname, given_name)
    name = column_of(NAME_HEADERS)
    if name is not None and given_name is not None:
        return NameColumns(name, given_name)
    if name is not None and surname is not None:
        return NameColumns(surname, name)
    candidates = (column_of(WHOLE_NAME_HEADERS), name, column_of((STUDENT_HEADER,)), surname, given_name)
    return NameColumns(next(column for column in candidates if column is not None))


def _refuse_shifted_cells(table: Table, file_name: str) -> None:
    """Refuse a row that is longer than the header: a comma in a name may have shifted its cells."""
    width = len(table.header.cells) if table.header else 0
    for row in table.rows:
        if any(cell.strip() for cell in row.cells[width:]) and not _is_caption(row.filled_cells[0]):
            raise Refusal(say("class-list.extra-cells", file=file_name, line=row.line))


# Finding the columns by what they hold


def _columns_by_content(rows: list[TableRow], file_name: str) -> NameColumns:
    """Find the one or two columns of names in a list that has no header."""
    rows = [row for row in rows if not _is_caption_row(row)]
    width = max((len(row.cells) for row in rows), default=0)
    columns = {}
    for position in range(width):
        cells = [_tidied(row.cell(position)) for row in rows]
        if _holds_names(cells):
            columns[position] = cells
    # A column that repeats a few values is a class or an option, as long as another one can be the names.
    varied = {position: cells for position, cells in columns.items() if not _repeats_itself(cells)}
    columns = varied or columns
    if not columns:
        raise Refusal(say("class-list.no-names", file=file_name))
    if len(columns) == 1:
        return NameColumns(min(columns))

    whole_names = [position for position, cells in columns.items() if _mostly_whole_names(cells)]
    if whole_names == [min(columns)]:
        return NameColumns(whole_names[0])
    if len(columns) == 2 and not whole_names:
        left, right = columns
        in_capitals = [position for position, cells in columns.items() if _mostly_capitals(cells)]
        if len(in_capitals) == 1:
            return NameColumns(left, right) if in_capitals == [left] else NameColumns(right, left)
        if all(_mostly_single_words(cells) for cells in columns.values()):
            return NameColumns(left, right, is_ordered=False)
    raise Refusal(say("class-list.which-columns", file=file_name))


def _is_caption_row(row: TableRow) -> bool:
    """Whether a row starts with a title or a total. A number or a date before a name is neither."""
    with_words = [cell for cell in row.cells if any(map(str.isalpha, cell))]
    return not with_words or (len(with_words) == 1 and _is_caption(with_words[0]))


def _holds_names(cells: list[str]) -> bool:
    """Whether two thirds of a column have the shape of a name, and the column is not that of sex."""
    if all(header_key(cell) in SEXES for cell in cells if cell):
        return False
    names = [cell for cell in cells if NAME_SHAPE.fullmatch(cell)]
    return 3 * len(names) >= 2 * len(cells)


def _repeats_itself(cells: list[str]) -> bool:
    return len(cells) >= 3 * len(set(cells))


def _mostly_whole_names(cells: list[str]) -> bool:
    return 2 * sum(bool(_split_name(cell).given_name) for cell in cells) > len(cells)


def _mostly_capitals(cells: list[str]) -> bool:
    return 2 * sum(cell.isupper() for cell in cells) > len(cells)


def _mostly_single_words(cells: list[str]) -> bool:
    return 2 * sum(" " not in cell for cell in cells) >= len(cells)


# Reading the names


def _names(rows: list[TableRow], columns: NameColumns, file_name: str) -> list[ListedName]:
    """Read each student's row. Titles may stand above the students and totals below, but not among them."""
    names: list[ListedName] = []
    skipped: TableRow | None = None
    for row in rows:
        name = _name_in(row, columns)
        if name is None:
            if names and not skipped:
                skipped = row
            continue
        if skipped:
            raise _not_a_name(skipped, file_name)
        whole_name = name.surname + name.given_name
        if len(whole_name) > LONGEST_NAME or NEVER_IN_A_NAME.search(whole_name):
            raise _not_a_name(row, file_name)
        names.append(name)
    return names


def _name_in(row: TableRow, columns: NameColumns) -> ListedName | None:
    """The student of a row, or None for a row that is a title or a total."""
    first = _tidied(row.cell(columns.first))
    second = "" if columns.second is None else _tidied(row.cell(columns.second))
    parts = [part for part in (first, second) if any(map(str.isalpha, part))]
    if not parts or _is_caption(" ".join(parts)):
        return None
    # A class of made-up names may number them, as in « Élève » and « 01 ».
    if len(parts) == 1 and not (columns.is_ordered and parts == [first] and second.isdecimal()):
        return _split_name(parts[0])
    return ListedName(first, second) if columns.is_ordered else ListedName(f"{first} {second}", "")


def _not_a_name(row: TableRow, file_name: str) -> Refusal:
    value = " ".join(" ".join(row.cells).split())[:LONGEST_NAME]
    return Refusal(say("class-list.not-a-name", file=file_name, line=row.line, value=value))


def _is_caption(text: str) -> bool:
    """Whether a text is a title or a total, such as `Class list` or `28 students`."""
    return bool(CAPTION.search(unaccented(text).casefold().strip()))


def _tidied(cell: str) -> str:
    """A cell with composed accents and single spaces, and without invisible characters or numbering."""
    visible = INVISIBLE.sub("", cell)
    text = " ".join(unicodedata.normalize("NFC", visible).split())
    return text if _is_caption(text) else NUMBERING.sub("", text).strip(", ")


def _split_name(name: str) -> ListedName:
    """Split `Dupont, Jean`, `DUPONT Jean` or `Jean DUPONT`. Any other name is kept whole."""
    if name.count(",") == 1:
        before, after = (part.strip() for part in name.split(","))
        if after.isupper() and not before.isupper():
            return ListedName(after, before)
        if not name.replace(", ", "").count(",") or (before.isupper() and not after.isupper()):
            return ListedName(before, after)
        # With no space, the comma separates two columns, whose order nothing tells.
        return ListedName(f"{before} {after}", "")
    words = name.split()
    cases = "".join(_case_of(word) for word in words)
    # A particle in lower case goes with the capitals that follow it: `Marie de LA TOUR`.
    surname, given_name = r"(?P<surname>[aA]*A)", r"(?P<given>T(?:[aT]*T)?)"
    found = re.fullmatch(surname + given_name, cases) or re.fullmatch(given_name + surname, cases)
    if not found:
        return ListedName(name, "")
    surname_words, given_words = words[slice(*found.span("surname"))], words[slice(*found.span("given"))]
    return ListedName(" ".join(surname_words), " ".join(given_words))


def _case_of(word: str) -> str:
    """`A` for a word in capitals, `T` for a capitalised one, `a` for lower case, `?` for any other word."""
    is_initial_or_suffix = word.endswith(".") or len(word) < 2 or word in ("II", "III", "IV", "JR")
    if is_initial_or_suffix or not re.fullmatch(r"[^\W\d_]+(['’-]+[^\W\d_]+)*", word):
        return "?"
    # Only the end is looked at, for the sake of `McDONALD` and `d'ARC`.
    if word[-2:].isupper() and word[-2:].isalpha():
        return "A"
    return "a" if word.islower() else "T"
