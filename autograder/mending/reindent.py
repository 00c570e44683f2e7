"""Find the ways to indent a program so that its blocks are well formed.

The search looks at the outline of the program alone, and compiles nothing.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

MOST_SHIFTS = 6
# How many unfinished searches go on after each shift.
BEAM_WIDTH = 6
# The budget: how many lines may be read, in all the outlines that are tried.
MOST_LINES_READ = 120_000
# The headers that each keyword may follow, at its own level.
_FOLLOWS = {
    "elif": ("if", "elif"),
    "else": ("if", "elif", "for", "while", "except"),
    "except": ("try", "except"),
    "finally": ("try", "except", "else"),
}
_JUMPS = ("return", "break", "continue", "raise")


class Line(NamedTuple):
    """What indentation needs to know of a statement. `filled` marks an empty block that gets a `pass`."""

    indent: str
    first_word: str
    opens_block: bool
    filled: bool = False


Outline = tuple[Line, ...]


class Layout(NamedTuple):
    """A new indentation. Each of `steps` is the outline after one more shift."""

    cost: float
    steps: tuple[Outline, ...]


class _Reading(NamedTuple):
    """What reading an outline gives, up to its first misplaced line.

    `depths` has the depth of each line that was read, and `headers` the indexes of the headers still open.
    `oddness` grows with what Python allows but few would write: uneven indents, and unreachable lines.
    """

    is_valid: bool
    depths: tuple[int, ...]
    headers: tuple[int, ...]
    oddness: float


def layouts(outline: Outline) -> list[Layout]:
    """The valid indentations that are a few shifts away, likeliest first. A valid outline needs no shift."""
    unit = _indent_unit(outline)
    start = _read(outline, unit)
    if start.is_valid:
        return [Layout(0, ())]
    best: dict[tuple[object, ...], Layout] = {}
    beam = [(Layout(0, ()), outline, start)]
    lines_read = 0
    for _ in range(MOST_SHIFTS):
        unfinished = []
        for layout, current, reading in beam:
            if lines_read > MOST_LINES_READ:
                break
            for shifted, cost in _shifts(current, reading, unit).items():
                lines_read += len(shifted)
                after = _read(shifted, unit)
                longer = Layout(layout.cost + cost, (*layout.steps, shifted))
                if after.is_valid:
                    # Indentations that give the same blocks are the same program.
                    blocks = (after.depths, tuple(line.filled for line in shifted))
                    finished = longer._replace(cost=longer.cost + after.oddness)
                    if blocks not in best or finished.cost < best[blocks].cost:
                        best[blocks] = finished
                elif len(after.depths) > len(reading.depths):
                    unfinished.append((longer, shifted, after))
        if best:
            break
        unfinished.sort(key=lambda state: state[0].cost + state[2].oddness - len(state[2].depths) / 2)
        beam = unfinished[:BEAM_WIDTH]
    ranked = sorted(best.values(), key=lambda layout: layout.cost)
    return [layout._replace(cost=layout.cost - ranked[0].cost + 2 * len(layout.steps)) for layout in ranked]


def _indent_unit(outline: Outline) -> str:
    """The indent that the student most often adds after a header."""
    units: Counter[str] = Counter()
    for header, line in zip(outline, outline[1:], strict=False):
        if header.opens_block and _is_deeper(line.indent, header.indent):
            units[line.indent.removeprefix(header.indent)] += 1
    return max(units, key=lambda unit: (units[unit], unit == "    "), default="    ")


def _is_deeper(indent: str, other: str) -> bool:
    return indent != other and indent.startswith(other)


def _read(outline: Outline, unit: str) -> _Reading:
    """Follow the blocks of an outline as Python does, until a line is misplaced."""
    headers: list[int] = []
    depths: list[int] = []
    oddness = 0.0
    before = Line("", "", False)
    for index, line in enumerate(outline):
        open_before = tuple(headers)
        if before.opens_block and not before.filled:
            fits = _is_deeper(line.indent, before.indent) and line.first_word not in _FOLLOWS
            oddness += line.indent != before.indent + unit
            headers.append(index - 1)
        else:
            # The sibling is the last statement at this line's level.
            sibling = before
            while headers and line.indent != sibling.indent and sibling.first_word != "try":
                sibling = outline[headers.pop()]
            fits = line.indent == sibling.indent
            if line.first_word in _FOLLOWS:
                fits = fits and sibling.first_word in _FOLLOWS[line.first_word]
            elif sibling.first_word == "try":
                fits = False
            oddness += 1.5 * (sibling.first_word in _JUMPS)
        if fits and line.first_word in ("return", "yield", "break", "continue"):
            around = [outline[header].first_word for header in headers]
            if line.first_word in ("return", "yield"):
                fits = "def" in around or "async" in around
            else:
                scopes = [word for word in around if word in ("for", "while", "async", "def")]
                fits = bool(scopes) and scopes[-1] != "def"
        if not fits:
            return _Reading(False, tuple(depths), open_before, oddness)
        depths.append(len(headers))
        before = line
    return _Reading(before.filled or not before.opens_block, tuple(depths), tuple(headers), oddness)


def _shifts(outline: Outline, reading: _Reading, unit: str) -> dict[Outline, float]:
    """The outlines that one shift near the first misplaced line gives, with the cost of each."""
    misplaced = len(reading.depths)
    found: dict[Outline, float] = {}

    indents = "".join(line.indent for line in outline)
    if "\t" in indents and " " in indents:
        for tab_size, cost in ((4, 1.5), (8, 1.7), (2, 2.5)):
            found[tuple(line._replace(indent=line.indent.expandtabs(tab_size)) for line in outline)] = cost
    if misplaced and outline[misplaced - 1].opens_block:
        filled = outline[misplaced - 1]._replace(filled=True)
        is_next_function = misplaced < len(outline) and outline[misplaced].first_word == "def"
        found[(*outline[: misplaced - 1], filled, *outline[misplaced:])] = 1.5 if is_next_function else 3.5

    for first in _suspect_lines(outline, reading):
        old = outline[first].indent
        for end, extent_cost in _extents(outline, first, misplaced):
            for new in _levels(outline, first, end, unit):
                moved = [
                    line._replace(indent=new + line.indent.removeprefix(old)) for line in outline[first:end]
                ]
                distance = abs(len(new.expandtabs(4)) - len(old.expandtabs(4))) / len(unit.expandtabs(4))
                cost = 1.5 + extent_cost + 0.3 * distance + 0.3 * (first != misplaced)
                found.setdefault((*outline[:first], *moved, *outline[end:]), cost)
    return found


def _suspect_lines(outline: Outline, reading: _Reading) -> list[int]:
    """The lines that may be at fault: the misplaced one, those just above, and those that end a block."""
    misplaced = len(reading.depths)
    suspects = [misplaced, misplaced - 1, *reversed(reading.headers)]
    suspects += [header + 1 for header in reversed(reading.headers)]
    block_ends = [index for index in range(1, misplaced) if reading.depths[index] < reading.depths[index - 1]]
    suspects += reversed(block_ends[-3:])
    return [index for index in dict.fromkeys(suspects) if 0 <= index < len(outline)][:12]


def _extents(outline: Outline, first: int, misplaced: int) -> Iterator[tuple[int, float]]:
    """List the runs of lines, from line `first`, to indent anew: where each ends, and how unlikely it is.

    A run is the line alone, or whole statements with their blocks, up to the end of the line's block.
    """
    yield first + 1, 0
    indent = outline[first].indent
    ends = []
    for end in range(first + 1, len(outline) + 1):
        if end == len(outline) or not outline[end].indent.startswith(indent):
            ends.append(end)
            break
        if outline[end].indent == indent:
            ends.append(end)
            if outline[end].first_word == "def":
                break
    for rank, end in enumerate(ends):
        if rank == 0 or end == ends[-1]:
            yield end, 0.5
        elif rank < 6 or end in (misplaced, misplaced + 1):
            yield end, 0.8 + 0.05 * rank


def _levels(outline: Outline, first: int, end: int, unit: str) -> list[str]:
    """The other indents that a line may take: that of a block above it, or one that suits the line below."""
    levels = []
    if first and outline[first - 1].opens_block:
        levels.append(outline[first - 1].indent + unit)
        levels += [line.indent for line in outline[end : end + 1]]
    else:
        for line in reversed(outline[:first]):
            if not levels or len(line.indent) < len(levels[-1]):
                levels.append(line.indent)
        levels.append("")
    return [level for level in dict.fromkeys(levels) if level != outline[first].indent]
