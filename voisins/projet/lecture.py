"""Read a CSV file as a spreadsheet saves it, into the list of dictionaries that the course calls a table."""

import contextlib
import csv
import io
import os
import re
import unicodedata
from collections import Counter
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from autograder import write_atomically
from voisins.projet.affichage import Refus, quoted, wrapped

Value = int | float | str | None
Row = dict[str, Value]

EXAMPLE = "vins.csv"

_SEPARATORS = ";\t,|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_MISSING = {"", "NA", "N/A", "#N/A"}
# Among words, these could be a class; among numbers, they can only be gaps.
_MISSING_NUMBER = {"na", "n/a", "nan", "null", "none", "nd", "n.d.", "nc", "?", "-", "–", "—"}
_TOTAL = re.compile(r"(total|totaux|somme)\b", re.IGNORECASE)
_YEAR = re.compile(r"(18|19|20)\d\d", re.ASCII)
_NUMERALS = {
    mark: re.compile(
        rf"[+-]?(\d+|[1-9]\d{{0,2}}([ '{other}]\d{{3}})+|(?=[{mark}]\d))([{mark}]\d*)?([eE][+-]?\d{{1,2}})?",
        re.ASCII,
    )
    for mark, other in [(",", "."), (".", ",")]
}


class _Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(cell != "" for cell in self.cells)

    @property
    def numbers(self) -> int:
        return sum(bool(_readings(cell)) for cell in self.cells)


def copier_l_exemple() -> None:
    """Place le fichier `vins.csv` à côté du notebook, s'il n'y est pas déjà."""
    if not Path(EXAMPLE).exists():
        write_atomically(Path(EXAMPLE), (files("voisins.donnees") / EXAMPLE).read_bytes())


def charger(fichier: str | os.PathLike[str], decimale: str | None = None) -> list[Row]:
    """La table d'un fichier CSV : un dictionnaire par ligne. Une case vide vaut None.

    `decimale` vaut "," ou ".". Il ne sert que si le fichier ne permet pas de savoir ce que vaut 1,234.
    """
    if decimale not in (None, *_NUMERALS):
        raise Refus('decimale doit valoir "," ou ".".')
    separator, lines = _split(_text(Path(fichier)))
    heading, body, skipped = _find_table(lines)
    columns = _columns(heading, body)
    marks = _decimal_marks([cell for cells in columns.values() for cell in cells])
    values = [
        _values(cells, body, decimale or _likely_mark(cells, marks, separator)) for cells in columns.values()
    ]
    print(wrapped(f"{len(body)} lignes lues, avec {len(columns)} colonnes : {quoted(columns)}"))
    for line in skipped:
        print(f"Ligne {line.number} laissée de côté : {' '.join(line.cells).strip()[:60]}")
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        nearby = quoted(sorted(Path().glob("*.[cC][sS][vV]"))) or "aucun"
        raise Refus(
            f"Impossible d'ouvrir {path}. Vérifiez son nom, et placez-le dans le dossier de ce notebook. "
            f"Fichiers CSV de ce dossier : {nearby}."
        ) from error
    if data.startswith(_WORKBOOKS):
        raise Refus(
            f"{path} est un classeur ou une archive. Ouvrez-le, puis enregistrez la feuille au format CSV."
        )
    for encoding in ["utf-16"] if data.startswith(_UTF_16_MARKS) else ["utf-8-sig", "cp1252"]:
        with contextlib.suppress(UnicodeDecodeError):
            return unicodedata.normalize("NFC", data.decode(encoding))
    raise Refus(f"{path} n'est pas un texte lisible. Enregistrez-le au format « CSV UTF-8 ».")


def _split(text: str) -> tuple[str, list[_Line]]:
    """The first separator that cuts most lines, and the lines that hold something."""
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            lines = [_Line(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader]
        except csv.Error:
            continue
        lines = [line for line in lines if line.filled]
        if sum(line.filled > 1 for line in lines) > max(1, len(lines) / 2):
            return separator, lines
    raise Refus(
        "Ce fichier ne contient pas de table. Il faut une ligne de titres, puis une ligne par exemple, "
        "avec des colonnes séparées par des points-virgules, des virgules ou des tabulations."
    )


def _find_table(lines: list[_Line]) -> tuple[_Line, list[_Line], list[_Line]]:
    """The heading, the examples, and the rest: titles, units, notes, totals, a repeated heading."""
    usual_width = Counter(line.filled for line in lines if line.filled > 1).most_common(1)[0][0]
    # A column of row numbers often has no name.
    heading = next(
        line for line in lines if line.filled > 1 and line.filled + (not line.cells[0]) >= usual_width
    )
    if heading.numbers >= heading.filled / 2 and not _names_years(heading, lines):
        raise Refus(
            f"La ligne {heading.number} contient déjà des nombres. Au-dessus des exemples, "
            "il faut une ligne qui donne un nom à chaque colonne."
        )
    below = (line for line in lines if line.number > heading.number)
    body = [line for line in below if line.filled > 1 and line.cells != heading.cells]
    if len(body) > 1 and body[0].numbers == 0 and body[1].numbers > 0:
        body.pop(0)  # Units, under the names.
    while body and _TOTAL.match(" ".join(body[-1].cells).strip()):
        body.pop()
    if not body:
        raise Refus(f"Il n'y a aucun exemple sous les titres de la ligne {heading.number}.")
    kept = {line.number for line in [heading, *body]}
    return heading, body, [line for line in lines if line.number not in kept]


def _names_years(heading: _Line, lines: list[_Line]) -> bool:
    """Whether a line's numbers are years that name columns, as in "Région;2019;2020", and not measures."""
    places = [place for place, cell in enumerate(heading.cells) if _readings(cell)]
    below = [line.cells for line in lines if line.number > heading.number and line.cells != heading.cells]
    values = [cells[place] for cells in below for place in places if place < len(cells) and cells[place]]
    # A table of dates, with no heading, has years on its other lines too.
    is_a_table_of_dates = sum(bool(_YEAR.fullmatch(value)) for value in values) >= len(values) / 2
    return all(_YEAR.fullmatch(heading.cells[place]) for place in places) and not is_a_table_of_dates


def _columns(heading: _Line, body: list[_Line]) -> dict[str, list[str]]:
    for line in body:
        if any(line.cells[len(heading.cells) :]):
            raise Refus(
                f"La ligne {line.number} a plus de cases que la ligne des titres. Une case contient-elle "
                "le séparateur des colonnes ? "
                "Corrigez-la, ou enregistrez le fichier avec des points-virgules."
            )
    columns: dict[str, list[str]] = {}
    grid = zip_longest(heading.cells, *(line.cells for line in body), fillvalue="")
    for position, (name, *cells) in enumerate(grid, 1):
        if name in columns:
            raise Refus(f"Deux colonnes s'appellent \"{name}\". Renommez l'une des deux.")
        if name or any(cells):
            columns[name or f"colonne {position}"] = cells
    return columns


def _readings(cell: str) -> dict[str, int | float]:
    """The number that a cell stands for, under each decimal mark that it allows: 1,234 allows both."""
    numeral = cell.replace("−", "-").replace("’", "'").strip("%€$£ ")
    readings: dict[str, int | float] = {}
    for mark, pattern in _NUMERALS.items():
        if pattern.fullmatch(numeral):
            plain = re.sub(rf"[^\d{mark}eE+-]", "", numeral).replace(mark, ".")
            readings[mark] = int(plain) if plain.lstrip("+-").isdigit() else float(plain)
    return readings


def _decimal_marks(cells: list[str]) -> set[str]:
    """The marks that some cell proves to be decimal."""
    return {mark for readings in map(_readings, set(cells)) if len(readings) == 1 for mark in readings}


def _likely_mark(cells: list[str], file_marks: set[str], separator: str) -> str | None:
    """How to read 1,234 or 1.234 in this column: as it proves, else as the file does. None is a doubt."""
    if own := _decimal_marks(cells):
        return own.pop() if len(own) == 1 else None
    if len(file_marks) > 1:
        return None
    mark = next(iter(file_marks), "." if separator == "," else ",")
    if not any(mark in cell for cell in cells):
        # The other mark groups thousands only in a file that shows its decimals.
        return mark if file_marks else None
    # Beside 735, 1,065 may well be a thousand.
    return None if any(re.fullmatch(r"\d{3}", cell) for cell in cells) else mark


def _values(cells: list[str], body: list[_Line], mark: str | None) -> list[Value]:
    """A column as numbers if most of it is, so that one typing slip can be pointed at later."""
    present = [cell for cell in cells if cell not in _MISSING and cell.lower() not in _MISSING_NUMBER]
    if sum(bool(_readings(cell)) for cell in present) <= len(present) / 2:
        return [None if cell in _MISSING else cell for cell in cells]

    def value(cell: str, line: _Line) -> Value:
        readings = _readings(cell)
        if not readings:
            return None if cell in _MISSING or cell.lower() in _MISSING_NUMBER else cell
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if mark:
            return readings[mark]
        raise Refus(
            f"Ligne {line.number} : {cell} peut se lire de deux façons. "
            "Dites quel signe précède les décimales : "
            'charger(fichier, decimale=",") ou charger(fichier, decimale=".").'
        )

    return [value(cell, line) for cell, line in zip(cells, body, strict=True)]
