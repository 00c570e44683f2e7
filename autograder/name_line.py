"""The line on which a student gives their name: its text in a release, and how to read it in a copy.

A released notebook starts with a cell for that line. Students also write it where they are used to: in a cell
of their own, under the title, or in a comment above a program. A wrong name could file a copy under a
classmate, so whatever may be something else is not read.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from autograder.messages import in_every_language, say
from autograder.notebook import Cell

NAME_CELL_ID = "student-name"
# The top of a copy is this many cells, and this many lines of each.
TOP_CELLS = 5
TOP_LINES = 40
# A longer line is a paragraph, and a longer name a sentence.
LONGEST_LINE = 300
LONGEST_NAME = 80
MOST_WORDS = 10

# A label is what stands before the colon: « Nom », « NOM Prénom », « Nom de l'élève », "Your full name".
_NAME_WORD = r"(?:(?:pr[eé])?noms?|(?:sur|first ?|last ?|given |family |full )?names?|(?:sobre)?nomes?)"
_LABEL_WORD = rf"(?:{_NAME_WORD}|[eé]l[eè]ve|alun[oa]|student)(?:\([sa]\))?"
_LINK_WORD = r"(?:et|and|e|de famille|complet|completo|de l|d[oa](?:\(a\))?)"
_LABEL = rf"(?:(?:votre|mon|your|my|seu) )?{_LABEL_WORD}(?:[ ,/&'\u2019-]+(?:{_LABEL_WORD}|{_LINK_WORD}))*"
# What students write beside their name.
_OTHER_LABEL = r"classe?|groupe?|turma|grupo|date"
FIELD = re.compile(rf"(?<!\w)(?:(?P<label>{_LABEL})|{_OTHER_LABEL}) ?:", re.IGNORECASE)
LABEL_WITHOUT_COLON = re.compile(rf"^{_NAME_WORD}(?: (?:{_NAME_WORD}|{_LINK_WORD}))*(?!\w)", re.IGNORECASE)

# A name's words, then the number that tells namesakes apart, as in "DUPONT Jean (2)".
NAME = re.compile(r"(?P<words>[^\W\d](?:[\w ,.'\u2019-]|[\u0300-\u036f])*)(?P<number>(?<= )\(\d{1,9}\))?")
# A class, such as "1G3", and all that follows it.
CLASS_SUFFIX = re.compile(r" (?=\w*\d)(?=\w*[^\W\d])\w+.*")
# What a statement leaves for the student to replace.
PLACEHOLDER = re.compile(r"[x ]+|todo|[aà] (?:compl[eé]ter|remplir|preencher)|ici|here|aqui", re.IGNORECASE)
# A word that shows that the text describes a name, as a parameter's documentation does, and gives none.
DESCRIPTION = re.compile(
    rf"^(?:une?|the|an?|uma?|o) |(?<![\w-])(?i:{_NAME_WORD}|str|string|cha[iî]ne|int|float)(?![\w-])"
)

MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|<!--|-->|[*_`]|\"{3}|'{3}|\.{2,}")
COMMENT_START = ("#", "//")
# The marks that open a comment of several lines, each with the mark that closes it.
BLOCK_COMMENTS = {'"""': '"""', "'''": "'''", "/*": "*/"}
BLOCK_COMMENT_MARK = re.compile(r"\"{3}|'{3}|/\*|\*/")
# Code that may stand above the comment with the name.
PREAMBLE = re.compile(r"%|(?:import|from|package|using) ")


def name_line(name: str = "") -> str:
    """The text of the name cell in the current language: its label, then `name`."""
    return f"{say('name.label')} {name}"


def typed_name(cells: Sequence[Cell]) -> str:
    """The name that a student typed at the top of a notebook, or "". A program is given as one cell of code.

        typed_name([Cell("markdown", "**Name**: Ada Lovelace")])  # "Ada Lovelace"

    The name cell counts before any other, wherever it has been moved.
    """
    for cell in cells:
        if cell.id == NAME_CELL_ID and (name := _name_in_name_cell(cell)):
            return name
    top = islice((cell for cell in cells if cell.source.strip()), TOP_CELLS)
    # No name is looked for in a cell that the student left unchanged, nor in the answer to a question.
    students_cells = [cell for cell in top if not (cell.is_as_released or cell.is_graded)]
    return _name_in_fields(line for cell in students_cells for _, line in _labelled_lines(cell))


def is_name_cell(cell: Cell) -> bool:
    """Whether a cell is the one that the release added. Some editors drop its id, and leave its label."""
    return cell.id == NAME_CELL_ID or cell.source.lstrip().startswith(tuple(in_every_language("name.label")))


def with_name_commented(script: str) -> str:
    """A notebook's export to a script, in which the name cell's line has become a comment of its own.

    Jupyter writes a raw cell as it is, right above the next one. The two would be read as one cell of code.
    """
    labels = "|".join(map(re.escape, in_every_language("name.label")))
    return re.sub(rf"(?m)^(?:{labels}).*", r"# \g<0>\n", script, count=1)


def without_name(cell: Cell) -> Cell:
    """A cell less the lines that give a name or a class, or that ask for them."""
    lines = cell.source.split("\n")
    dropped = {index for index, _ in _labelled_lines(cell)}
    if cell.id == NAME_CELL_ID and not _name_in_fields(line for _, line in _labelled_lines(cell)):
        dropped.update(index for index, _ in islice(_unlabelled_names(cell), 1))
    kept = []
    for index, line in enumerate(lines):
        marks = BLOCK_COMMENT_MARK.findall(line)
        if index not in dropped:
            kept.append(line)
        elif len(marks) == 1:
            # The line also opens or closes a comment, and the code around it must still compile.
            kept.append(marks[0])
    return replace(cell, source="\n".join(kept).strip("\n")) if dropped else cell


def _name_in_name_cell(cell: Cell) -> str:
    labelled = _name_in_fields(line for _, line in _labelled_lines(cell))
    return labelled or next((name for _, name in _unlabelled_names(cell)), "")


def _unlabelled_names(name_cell: Cell) -> Iterator[tuple[int, str]]:
    """The lines of the name cell that are a name by themselves, each with its index.

    The student may have erased the label or its colon, or typed before it or below it.
    """
    labels = [_plain(label).rstrip(" :") for label in in_every_language("name.label")]
    for index, line in _top_lines(name_cell):
        text = _plain(line)
        for label in labels:
            text = re.sub(f"{re.escape(label)} ?:?", " ", text)
        name = _as_name(LABEL_WITHOUT_COLON.sub("", text.strip()).lstrip(" :"))
        if name and not any(label.startswith(text) for label in labels) and not PREAMBLE.match(name):
            yield index, name


def _name_in_fields(lines: Iterable[str]) -> str:
    """The name that these labelled lines give. A surname and a given name may each have their own label."""
    names_by_label: dict[str, str] = {}
    for line in lines:
        _, *pieces = FIELD.split(line)
        for label, value in zip(pieces[::2], pieces[1::2], strict=True):
            if label and (name := _as_name(value)):
                names_by_label.setdefault(label.casefold(), name)
    first, second, *_ = [*names_by_label.values(), "", ""]
    first_words, second_words = set(first.casefold().split()), set(second.casefold().split())
    if first_words <= second_words or second_words <= first_words:
        return max(first, second, key=len)
    return _as_name(f"{first} {second}")


def _as_name(value: str) -> str:
    """The name with which a field's value starts, or "" if it is a placeholder, a description or code."""
    value = value.lstrip(' .-"«“')
    found = NAME.match(value)
    if not found:
        return ""
    words, rest = found["words"], value[found.end() :]
    is_call_or_index = rest.startswith(("(", "[")) and not words.endswith(" ")
    # In a file that is not UTF-8, an accented letter is lost, and would cut the name short.
    if is_call_or_index or "=" in rest or rest.startswith("\ufffd"):
        return ""
    if rest.startswith(":") and not found["number"]:
        # In "Ada Lovelace Age: 16", the word before the colon is not part of the name.
        words = words.rstrip().rpartition(" ")[0]
    words = " ".join(re.sub(r",| -(?= |$)", " ", words).split())
    words = CLASS_SUFFIX.sub("", words).rstrip(" .-")
    name = f"{words} {found['number'] or ''}".strip()
    if not words or PLACEHOLDER.fullmatch(words) or DESCRIPTION.search(words):
        return ""
    return name if len(name) <= LONGEST_NAME and len(words.split()) <= MOST_WORDS else ""


def _labelled_lines(cell: Cell) -> Iterator[tuple[int, str]]:
    """The lines at the top of a cell that start with a label, as plain text, each with its index."""
    for index, line in _lines_above_code(cell) if cell.kind == "code" else _lines_of_prose(cell):
        if FIELD.match(text := _plain(line)):
            yield index, text


def _lines_of_prose(cell: Cell) -> Iterator[tuple[int, str]]:
    """The top lines of a text cell, less its examples, which lie between fences."""
    is_fenced = False
    for index, line in _top_lines(cell):
        if line.lstrip().startswith(("```", "~~~")):
            is_fenced = not is_fenced
        elif not is_fenced:
            yield index, line


def _lines_above_code(cell: Cell) -> Iterator[tuple[int, str]]:
    """The comments and the docstring with which some code opens. Lower down, they describe that code."""
    closing_mark = ""
    for index, line in _top_lines(cell):
        text = line.strip().lstrip("\ufeff")
        opening_mark = next((mark for mark in BLOCK_COMMENTS if text.startswith(mark)), "")
        if closing_mark:
            closing_mark = "" if closing_mark in text else closing_mark
        elif opening_mark:
            is_closed = BLOCK_COMMENTS[opening_mark] in text.removeprefix(opening_mark)
            closing_mark = "" if is_closed else BLOCK_COMMENTS[opening_mark]
        elif not text or PREAMBLE.match(text):
            continue
        elif not (text.startswith(COMMENT_START) or _is_prose_in_code(text)):
            return
        yield index, line


def _is_prose_in_code(line: str) -> bool:
    """Whether a line of code is a name line, typed there because a new cell is one of code.

    `name: Player` is Python, so the label must have a capital, or the name several words.
    """
    field = FIELD.match(text := _plain(line))
    if not field or "=" in text:
        return False
    return text[0].isupper() or " " in _as_name(text[field.end() :])


def _top_lines(cell: Cell) -> Iterator[tuple[int, str]]:
    """A cell's first lines with their index. A long one is cut to its margin, so that it is never a name."""
    for index, line in enumerate(cell.source.split("\n", TOP_LINES)[:TOP_LINES]):
        yield index, line if len(line) <= LONGEST_LINE else line[:1]


def _plain(line: str) -> str:
    """A line with no markup, comment sign or invisible character, and with ordinary spaces and accents."""
    # NFKC also turns no-break spaces, a full-width colon and an ellipsis into their plain forms.
    text = unicodedata.normalize("NFKC", html.unescape(line))
    visible = "".join(
        each for each in text if each.isspace() or not unicodedata.category(each).startswith("C")
    )
    return " ".join(MARKUP.sub(" ", visible).split()).lstrip("#/>- ")
