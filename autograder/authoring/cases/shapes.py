"""Guess the shape of a program's inputs from its cases: which numbers are sizes, and of what.

A shape is a sequence of groups of lines. An image given as "2 3" and then two rows of three numbers has
two groups: one line of two words, then as many lines as the first word says, each as wide as the second.

Many shapes fit the same cases. Each group has a cost, higher for rarer layouts, and the cheapest shapes
are taken to be the likeliest.
"""

import heapq
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

Line = list[str]
# A place in an input: the rank of a group of lines, and a column within that group.
Field = tuple[int, int]

NUMBER = re.compile(r"[+-]?(?:0|[1-9]\d{0,14})(?:\.\d+)?")
# The search stops once it has found MOST_COMPARED shapes, and the best MOST_SHAPES of them are returned.
MOST_SHAPES, MOST_COMPARED = 6, 24
# To keep the search short: how many inputs it reads, numbers it tries as sizes, and steps it takes.
MOST_EXAMPLES = 12
MOST_SIZES = 8
MOST_STEPS = 2000
# The cost of a height or a width that no number of the input explains. A plain group costs 1.
UNEXPLAINED_COST = 50


@dataclass(frozen=True)
class SizeFormula:
    """A height or a width: `times` × the product of the input's numbers at `fields` + `plus`."""

    fields: tuple[Field, ...] = ()
    times: int = 1
    plus: int = 0

    def of(self, numbers: Mapping[Field, int]) -> int:
        """The size for an input with these numbers, or -1 if it lacks one of the fields."""
        if not all(field in numbers for field in self.fields):
            return -1
        return self.times * math.prod(numbers[field] for field in self.fields) + self.plus


ONE = SizeFormula()


@dataclass(frozen=True)
class LineGroup:
    """Consecutive lines of one kind: `rows` lines of `width` words each.

    With no `rows`, the group takes all the input but its last `lines_after` lines.
    With no `width`, its lines may have any number of words.
    """

    rows: SizeFormula | None
    width: SizeFormula | None
    lines_after: int = 0

    @property
    def sizes(self) -> tuple[Field, ...]:
        """The fields whose numbers give this group's height and width."""
        return tuple(field for size in (self.rows, self.width) if size for field in size.fields)


Shape = tuple[LineGroup, ...]


def input_lines(text: str) -> list[Line]:
    """An input's lines, each as a list of words."""
    return [line.split() for line in text.rstrip().split("\n")] if text.strip() else []


def possible_sizes(rank: int, group: LineGroup, line: Line) -> dict[Field, int]:
    """The small whole numbers in a group of one line, by field. A later group may have one as a size."""
    if group.rows != ONE or group.width is None:
        return {}
    words = line[: group.width.plus] if group.width.fields else line
    return {(rank, at): int(word) for at, word in enumerate(words) if re.fullmatch("0|[1-9][0-9]{0,3}", word)}


@dataclass(frozen=True)
class _PartialSplit:
    """An input that has been split into `groups` as far as line `at`, with the possible sizes read so far."""

    lines: Sequence[Line]
    groups: tuple[Sequence[Line], ...]
    numbers: Mapping[Field, int]
    at: int = 0

    def next_lines(self, group: LineGroup) -> Sequence[Line] | None:
        """The lines that a group would take next, or None if the input has too few left."""
        left = len(self.lines) - self.at
        count = group.rows.of(self.numbers) if group.rows else left - group.lines_after
        return self.lines[self.at : self.at + count] if 0 <= count <= left else None

    def followed_by(self, group: LineGroup) -> "_PartialSplit | None":
        """This split with one more group, or None if the next lines do not fit it."""
        if (lines := self.next_lines(group)) is None:
            return None
        numbers = {**self.numbers, **possible_sizes(len(self.groups), group, lines[0] if lines else [])}
        if group.width and {len(line) for line in lines} - {group.width.of(numbers)}:
            return None
        return _PartialSplit(self.lines, (*self.groups, lines), numbers, self.at + len(lines))


def split_into_groups(shape: Shape, lines: Sequence[Line]) -> Sequence[Sequence[Line]] | None:
    """The lines of each group, or None if the input has another shape."""
    split: _PartialSplit | None = _PartialSplit(lines, (), {})
    for group in shape:
        split = split and split.followed_by(group)
    return split.groups if split and split.at == len(lines) else None


def shapes_of(inputs: Sequence[Sequence[Line]]) -> list[Shape]:
    """The shapes that fit these inputs, the likeliest first.

    Up to a quarter of the inputs, two at most, are ignored if that lets a shape explain all the others.
    """
    examples = sorted(filter(None, inputs), key=len)
    examples = examples[:: math.ceil(len(examples) / MOST_EXAMPLES) or 1]
    if not examples:
        return []
    for left_out in range(min(2, len(examples) // 4) + 1):
        for kept in itertools.combinations(examples, len(examples) - left_out):
            if shapes := _likeliest(kept, UNEXPLAINED_COST):
                return shapes
    return _likeliest(examples, math.inf)


def _likeliest(inputs: Sequence[Sequence[Line]], ceiling: float) -> list[Shape]:
    """The best shapes that cost less than the ceiling. Between about equal costs, the least spread wins."""
    found = itertools.islice(_search(inputs, ceiling), MOST_COMPARED)
    ranked = sorted(found, key=lambda each: (round(each[0]), each[1]))
    return [shape for _, _, shape in ranked[:MOST_SHAPES]]


def _spread(splits: Sequence[_PartialSplit]) -> float:
    """How much the numbers within each group differ in magnitude.

    A shape that keeps a setting apart from the list beside it has less spread than one that mixes them.
    """
    total = 0.0
    for same in zip(*(split.groups for split in splits), strict=True):
        words = [word for lines in same for line in lines for word in line]
        digits = [math.log10(1 + abs(float(word))) if NUMBER.fullmatch(word) else len(word) for word in words]
        total += sum(each**2 for each in digits) - sum(digits) ** 2 / (len(digits) or 1)
    return round(total, 6)


def _search(inputs: Sequence[Sequence[Line]], ceiling: float) -> Iterator[tuple[float, float, Shape]]:
    """Yield each shape that fits all the inputs, after its cost and its spread. The cheapest come first."""
    order = itertools.count()
    start = [_PartialSplit(lines, (), {}) for lines in inputs]
    heap: list[tuple[float, int, Shape, list[_PartialSplit]]] = [(0, next(order), (), start)]
    visits: Counter[tuple[int, ...]] = Counter()
    while heap and visits.total() < MOST_STEPS:
        cost, _, shape, splits = heapq.heappop(heap)
        if visits[places := tuple(split.at for split in splits)] == MOST_COMPARED:
            continue
        visits[places] += 1
        if all(split.at == len(split.lines) for split in splits):
            yield cost, _spread(splits), shape
            continue
        for group, group_cost in _next_groups(shape, splits):
            if cost + group_cost < ceiling and (longer := _all_followed_by(splits, group)):
                heapq.heappush(heap, (cost + group_cost, next(order), (*shape, group), longer))


def _all_followed_by(splits: Sequence[_PartialSplit], group: LineGroup) -> list[_PartialSplit] | None:
    """Every split with one more group, or None if one of the inputs does not fit it."""
    longer = []
    for split in splits:
        if (following := split.followed_by(group)) is None:
            return None
        longer.append(following)
    return longer


def _next_groups(shape: Shape, splits: Sequence[_PartialSplit]) -> Iterator[tuple[LineGroup, float]]:
    """The groups that may come next in a shape, each with its cost."""
    size_fields = _size_fields(splits)
    used = {field for group in shape for field in group.sizes}
    for partial, height_cost in _heights(shape, splits, size_fields):
        taken = [split.next_lines(partial) for split in splits]
        if None in taken or not (lines := next(filter(None, taken), None)):
            continue
        # A single line may start with its own length.
        own_length = [(len(shape), 0)] if partial.rows == ONE else []
        # A width is only worth trying on all the inputs if it fits the first line of one of them.
        line = lines[0]
        numbers = {
            **splits[taken.index(lines)].numbers,
            **possible_sizes(len(shape), LineGroup(ONE, ONE), line),
        }
        widths = _widths(len(line), size_fields, own_length)
        fitting = [(width, cost) for width, cost in widths if width.of(numbers) == len(line)]
        for width, width_cost in [*fitting, (None, UNEXPLAINED_COST)]:
            group = LineGroup(partial.rows, width, partial.lines_after)
            # Where all the cases are square, several groups fit. Prefer the usual layout: the number of rows
            # comes before that of columns, and each size is used once.
            is_unusual = list(group.sizes) != sorted(set(group.sizes))
            reused = len(used & set(group.sizes))
            yield group, 1 + height_cost + width_cost + 0.1 * is_unusual + 0.01 * reused


def _size_fields(splits: Sequence[_PartialSplit]) -> list[Field]:
    """The fields read so far that may be sizes: sometimes above 1, and never more than an input can hold."""
    longest = max(max(len(split.lines), *map(len, split.lines)) for split in splits)
    fields = []
    for field in splits[0].numbers:
        if 1 < max(split.numbers.get(field, math.inf) for split in splits) <= longest + 1:
            fields.append(field)
    return fields[:MOST_SIZES]


def _simple_formulas(fields: Sequence[Field]) -> list[tuple[SizeFormula, float]]:
    """Each of these fields, and each product of two, with its cost."""
    formulas = [(SizeFormula((field,)), 0.0) for field in fields]
    return formulas + [
        (SizeFormula(pair), 1.2) for pair in itertools.combinations_with_replacement(fields, 2)
    ]


def _heights(
    shape: Shape, splits: Sequence[_PartialSplit], size_fields: Sequence[Field]
) -> list[tuple[LineGroup, float]]:
    """The heights that the next group may have, as groups with no width yet, each with its cost."""
    formulas = [(ONE, 0.0), *_simple_formulas(size_fields)]
    formulas += [(SizeFormula((field,), plus=-1), 1.5) for field in size_fields]
    widest = max(len(split.lines[split.at]) for split in splits if split.at < len(split.lines))
    if widest > 2:
        # A square table, whose size is in the statement and not in the input.
        formulas.append((SizeFormula(times=widest), 0.9))
    heights = [(LineGroup(rows, None), cost) for rows, cost in formulas]
    # Only one group of a shape may take "all the other lines".
    if all(group.rows for group in shape):
        heights += [(LineGroup(None, None, lines_after), UNEXPLAINED_COST) for lines_after in range(3)]
    return heights


def _widths(
    constant: int, size_fields: list[Field], own_length: list[Field]
) -> list[tuple[SizeFormula, float]]:
    """The widths that the next group may have, each with its cost."""
    widths = [(SizeFormula(times=constant), 0.3), *_simple_formulas(size_fields)]
    # A row may have one or two more words, such as a label.
    for plus in (1, 2):
        widths += [(SizeFormula((field,), plus=plus), 0.6) for field in size_fields + own_length]
    # An item may take several words, as a pixel's three colours do.
    for times in (2, 3, 4):
        widths += [(SizeFormula((field,), times), 0.6) for field in size_fields]
    return widths
