"""Put into a master the questions that it takes from others. See docs/subjects.md.

A text cell of the master names them, one on each line, with their points if those are to change:

    === TAKE 03_vote/vote, 4 points ===

They are read from their own masters each time, so they are written once.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.course.given_code import merged_code
from autograder.course.media import folded
from autograder.course.sections import FENCED_CODE, NUMBERING, Section, split, title_in
from autograder.course.slots import Role, role_of
from autograder.course.taken import Taken, names_defined
from autograder.messages import number, plain_number, say
from autograder.model import CannotGrade, Refusal
from autograder.notebook import Cell, as_python
from autograder.run.inspection import global_names, parse

TAKE_MARKER = re.compile(r"^\W*=+ *TAKE\b.*$", re.MULTILINE | re.IGNORECASE)
TAKE = re.compile(
    r"\s*=+ *TAKE +(?P<stage>[^/]+?) */ *(?P<id>[\w-]+)"
    r"(?:[ ,]+(?P<points>\d+(?:[.,]\d+)?)(?: *\w+)?)? *=*\s*",
    re.IGNORECASE,
)
# The id of the cell that holds the given code of all the masters.
PREPARATION = "preparation"
# A row of a table that describes a given name, such as "| `table` | the known examples |".
GIVEN_ROW = re.compile(r"^\| *`(?P<name>\w+)[^`]*` *\|[^|\n]*\| *$", re.MULTILINE)
# Given code of more lines than this is shown folded, or it would push the first question off the screen.
MOST_LINES_IN_SIGHT = 10


@dataclass(frozen=True)
class Take:
    """A question that a master takes from another `stage`. With no `points`, it keeps its own."""

    stage: str
    id: str
    points: float | None = None

    def __str__(self) -> str:
        points = "" if self.points is None else f", {plain_number(self.points)} points"
        return f"=== TAKE {self.stage}/{self.id}{points} ==="


@dataclass(frozen=True)
class Composed:
    """A master's cells, with the questions that it takes. `totals` are the values of its placeholders."""

    cells: list[Cell]
    taken: Sequence[Taken]
    totals: Mapping[str, str]


def takes_in(cell: Cell) -> list[Take]:
    """The questions that a cell of a master takes. Such a cell holds nothing else."""
    if role_of(cell) is not Role.TEXT or not TAKE_MARKER.search(FENCED_CODE.sub("", cell.source)):
        return []
    takes = []
    for line in filter(str.strip, cell.source.split("\n")):
        if not (found := TAKE.fullmatch(line)):
            raise CannotGrade(f'write "{line}" as "{Take("STAGE", "ID", 4)}", or move it to another cell.')
        points = float(found["points"].replace(",", ".")) if found["points"] else None
        takes.append(Take(found["stage"], found["id"], points))
    return takes


def compose(
    stage: str, own: Sequence[Cell], cells_of: Callable[[str], Sequence[Cell]], is_on_paper: bool
) -> Composed:
    """Put the taken questions among a master's `own` cells. `cells_of` gives another stage's master."""
    pieces: list[Cell | Taken] = []
    for cell in own:
        pieces += [_taken(stage, take, cells_of) for take in takes_in(cell)] or [cell]
    taken = [piece for piece in pieces if isinstance(piece, Taken)]
    if not taken:
        return Composed(list(own), [], _totals(own, []))
    _refuse_repeated_ids(pieces)
    pieces = _with_preparation(pieces, taken, is_on_paper)
    numbers = _numbers(pieces)
    cells: list[Cell] = []
    for piece in pieces:
        if isinstance(piece, Taken):
            defined = {name for cell in cells for name in names_defined(cell)}
            cells += piece.cells(defined, numbers)
        else:
            cells.append(piece)
    return Composed(_renumbered(cells), taken, _totals(cells, taken))


def _taken(stage: str, take: Take, cells_of: Callable[[str], Sequence[Cell]]) -> Taken:
    introduction, sections = split(cells_of(take.stage))
    section = next((each for each in sections if take.id in each.ids), None)
    if section is None:
        known = ", ".join(each.ids[0] for each in sections) or "none has a `##` title of its own"
        raise CannotGrade(f"{take.stage} has no question {take.id}. Its questions: {known}.")
    points = section.points if take.points is None else take.points
    return Taken(stage, take.stage, section, points, introduction, sections)


def _cells_in(piece: Cell | Taken) -> Sequence[Cell]:
    return piece.section.cells if isinstance(piece, Taken) else [piece]


def _refuse_repeated_ids(pieces: Sequence[Cell | Taken]) -> None:
    """Refuse a question that is taken twice, and two that share an id: marks and cases go by id."""
    seen: set[str] = set()
    for piece in pieces:
        ids = {cell.grade_id for cell in _cells_in(piece) if cell.is_graded or cell.nbgrader.get("solution")}
        if repeated := ids & seen:
            raise Refusal(say("compose.same-id", name=min(repeated)))
        seen |= ids


def _with_preparation(
    pieces: Sequence[Cell | Taken], taken: Sequence[Taken], is_on_paper: bool
) -> list[Cell | Taken]:
    """Add the given code of the taken questions to the master's cell `preparation`, made if need be."""
    first = pieces.index(taken[0])
    own = next(
        (each for each in pieces[:first] if isinstance(each, Cell) and each.grade_id == PREPARATION), None
    )
    answers = (cell for piece in pieces for cell in _cells_in(piece) if role_of(cell) is Role.CODE)
    answered = {name for cell in answers for name in names_defined(cell)}
    introductions = {each.origin: each.introduction for each in taken}.values()
    given, apart = [], []
    for rank, cells in enumerate(introductions):
        sources = [cell.source for cell in cells if role_of(cell) is Role.GIVEN]
        given.append("\n".join(filter(parse, sources)))
        # A cell that has a magic cannot be cut into statements, nor joined to others.
        for place, source in enumerate(each for each in sources if not parse(each)):
            if names := global_names(as_python(source)) & answered:
                raise Refusal(say("compose.given-twice", name=min(names)))
            apart.append(locked_cell("code", source, f"{PREPARATION}-{rank}-{place}"))
    if own and not parse(own.source):
        raise CannotGrade(f"the cell {PREPARATION} must be plain Python: move its magics to another.")
    code = merged_code(own.source if own else f'print("{say("compose.ready")}")', given, answered)

    preparation = replace(own, source=code) if own else locked_cell("code", code, PREPARATION)
    added = [_folded_if_long(preparation), *apart]
    texts = "\n".join(cell.source for cells in introductions for cell in cells if role_of(cell) is Role.TEXT)
    rows = {row["name"]: row[0] for row in GIVEN_ROW.finditer(texts) if row["name"] in global_names(code)}
    # A master that has its own preparation also has its own words for what is given.
    if rows and not own:
        table = "\n".join([say("compose.given"), *rows.values()])
        text = table if is_on_paper else folded(say("compose.given-title"), table)
        added.insert(0, locked_cell("markdown", text, "given"))
    place = pieces.index(own) if own else first
    return [*pieces[:place], *added, *pieces[place + 1 if own else place :]]


def _folded_if_long(cell: Cell) -> Cell:
    """A code cell, of which JupyterLab shows only the first line if it is long. It runs all the same."""
    if len(cell.source.splitlines()) <= MOST_LINES_IN_SIGHT:
        return cell
    return replace(cell, metadata={"jupyter": {"source_hidden": True}, **cell.metadata})


def locked_cell(kind: str, source: str, grade_id: str) -> Cell:
    """A cell of nbgrader's type *Read-only*."""
    marks = {"grade": False, "grade_id": grade_id, "locked": True, "schema_version": 3, "solution": False}
    return Cell(kind, source, grade_id, {"nbgrader": marks | {"task": False}})


def _is_numbered(section: Section) -> bool:
    """Whether a question gets a number. An optional one keeps a title such as "Going further"."""
    return section.number is not None or section.points > 0


def _numbers(pieces: Sequence[Cell | Taken]) -> dict[str, int]:
    """The number that each question has in the composed assignment, by its id."""
    cells = [cell for piece in pieces for cell in (piece.repriced if isinstance(piece, Taken) else [piece])]
    numbered = filter(_is_numbered, split(cells)[1])
    return {section.ids[0]: rank for rank, section in enumerate(numbered, 1)}


def _renumbered(cells: Sequence[Cell]) -> list[Cell]:
    """The cells, with each question's title giving its rank and its points."""
    titles = {}
    for rank, section in enumerate(filter(_is_numbered, split(cells)[1]), 1):
        numbering = NUMBERING.match(section.title)
        word = numbering["word"] if numbering else say("compose.question")
        points = f" ({say('stub.points', count=section.points)})" if section.points else ""
        titles[id(section.cells[0])] = " · ".join(filter(None, [f"{word} {rank}", section.name])) + points
    return [
        replace(cell, source=cell.source.replace(title_in(cell), titles[id(cell)], 1))
        if id(cell) in titles
        else cell
        for cell in cells
    ]


def _totals(cells: Sequence[Cell], taken: Sequence[Taken]) -> dict[str, str]:
    """The points of all the questions, those of code and the others, and the time to allow."""
    total = sum(cell.points for cell in cells)
    code = sum(cell.points for cell in cells if role_of(cell) is Role.TEST)
    # New points do not change how long a question takes.
    taken_minutes = {each.section.ids[0]: each.section.minutes for each in taken if each.section.minutes}
    minutes = sum(taken_minutes.get(section.ids[0], section.minutes) for section in split(cells)[1])
    return {
        "TOTAL": number(total),
        "CODE_POINTS": number(code),
        "WRITTEN_POINTS": number(total - code),
        "DURATION": duration(minutes),
    }


def duration(minutes: float) -> str:
    """A time to allow, to the nearest five minutes: "45 minutes", "2 h" or "1 h 15"."""
    hours, past = divmod(5 * max(1, round(minutes / 5)), 60)
    if not hours:
        return say("compose.minutes", minutes=past)
    return f"{hours} h {past:02}" if past else f"{hours} h"
