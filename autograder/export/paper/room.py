"""Turn an answer cell into room to write: a stub on ruled lines, labelled blanks, or lines for prose."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from markupsafe import Markup

from autograder.course.slots import Slot
from autograder.export.paper.keys import PrintedKey
from autograder.export.paper.listings import GAP, Line, lines_of
from autograder.export.paper.rendering import block
from autograder.messages import in_every_language

# How many characters fit on a line, written by hand.
HANDWRITTEN_CODE = 60
HANDWRITTEN_PROSE = 70
# A student writes more than the teacher, and crosses things out. The large layout allows for larger letters.
SPARE = 0.3
LARGE_SPARE = 0.6
MOST_SPARE_LINES = 8
FEWEST_LINES = 4
NBGRADERS_STUB = "YOUR CODE HERE"
NOT_WRITTEN = re.compile(r"\s*raise NotImplementedError\b")
BLANK = re.compile(r"(?P<name>\w+) *= *(?P<shape>[^#]*?) *(?:#+ *(?P<comment>.*))?")


@dataclass(frozen=True)
class Blank:
    """A row of closed answers: the variable `name` and the teacher's `comment`, or that comment alone.

    `shape` is the text that stands around its gaps, such as `["[", ", ", "]"]` for a list of two values.
    """

    name: str
    shape: list[str]
    comment: str
    key: PrintedKey | None = None


def stub_with_room(slot: Slot, stub: str, language: str, is_large: bool) -> Markup:
    """A `stub` with its `...` as gaps to fill, and as many ruled lines as the solution calls for."""
    stubs = {f"# {text}" for text in [*in_every_language("stub.code"), NBGRADERS_STUB]}
    given = set(slot.given_code.expandtabs(4).split("\n"))
    lines = lines_of(stub, language, with_gaps=set(stub.expandtabs(4).split("\n")) - given)
    has_gaps = any(line.has_a_gap for line in lines)
    kept: list[Line] = []
    openings: list[Line] = []
    for line in lines:
        text = line.text.strip()
        # The release writes lines such as "# Your code here" in place of a solution.
        is_placeholder = text in stubs or (line.text not in given and NOT_WRITTEN.match(text))
        # Beside gaps, a placeholder only keeps an unfinished program from running.
        if (text == GAP and line.has_a_gap) or (is_placeholder and not has_gaps):
            if not (openings and kept[-1] is openings[-1]):
                openings.append(Line(line.text))
                kept.append(openings[-1])
        elif text and not is_placeholder:
            kept.append(line)

    solution = [line for line in slot.solution.split("\n") if line.strip()]
    wanted = sum(math.ceil(len(line) / HANDWRITTEN_CODE) for line in solution if line not in given)
    started = sum(line.text not in given and _holds_code(line) for line in kept)
    missing = _with_spare(max(wanted - started, 0), is_large)
    for opening in openings:
        opening.room = max(math.ceil(missing / len(openings)) + 1, 2 if has_gaps else FEWEST_LINES)
    if not openings:
        kept.append(Line(room=missing if has_gaps else max(missing, FEWEST_LINES)))
    return block("stub", kept)


def _with_spare(lines: float, is_large: bool) -> int:
    """How many lines to rule for an answer that takes the teacher this many."""
    return math.ceil(lines + min(lines * (LARGE_SPARE if is_large else SPARE), MOST_SPARE_LINES))


def _holds_code(line: Line) -> bool:
    return any(kind != "comment" for kind, _ in line.pieces)


def lines_for_prose(model: str, is_large: bool) -> Markup:
    """Ruled lines for a written answer, in proportion to the `model` answer."""
    return block("ruled", max(_with_spare(len(model) / HANDWRITTEN_PROSE, is_large), FEWEST_LINES))


def blanks(stub: str, names: Collection[str], keys: Mapping[str, PrintedKey]) -> Markup:
    """A labelled blank for each closed item of these `names`, filled in if it is among the `keys`.

    `stub` is what students get in place of the solution: lines such as `total = ...  # How many?`.
    """
    rows = []
    for line in map(str.strip, stub.split("\n")):
        if (found := BLANK.fullmatch(line)) and found["name"] in names:
            shape = found["shape"].split(GAP) if GAP in found["shape"] else ["", ""]
            rows.append(Blank(found["name"], shape, found["comment"] or "", keys.get(found["name"])))
        elif line.startswith("#"):
            rows.append(Blank("", [], line.lstrip("# ")))
    listed = {row.name for row in rows}
    rows += [Blank(name, ["", ""], "", keys.get(name)) for name in names if name not in listed]
    return block("blanks", rows)
