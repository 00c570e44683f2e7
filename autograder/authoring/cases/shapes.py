"""Guess the shape of an exercise's inputs from its cases: which numbers are sizes, and of what."""

import heapq
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

Line = list[str]
# A block's rank, and a column of it.
Field = tuple[int, int]

NUMBER = re.compile(r"[+-]?(?:0|[1-9]\d{0,14})(?:\.\d+)?")
MOST_SHAPES, COMPARED = 6, 24
MOST_EXAMPLES = 12
MOST_SIZES = 8
MOST_STEPS = 2000
# A block costs 1, and the cheapest shape is the likeliest. This is for a size that nothing explains.
UNEXPLAINED = 50


@dataclass(frozen=True)
class Size:
    """`times` the product of the numbers at `fields`, `plus` some. With no field, it is a constant."""

    fields: tuple[Field, ...] = ()
    times: int = 1
    plus: int = 0

    def of(self, numbers: Mapping[Field, int]) -> int:
        if not all(field in numbers for field in self.fields):
            return -1
        return self.times * math.prod(numbers[field] for field in self.fields) + self.plus


ONE = Size()


@dataclass(frozen=True)
class Block:
    """Lines of one kind. With no `rows`, all but the last `leaves`; with no `width`, of any length."""

    rows: Size | None
    width: Size | None
    leaves: int = 0

    @property
    def sizes(self) -> tuple[Field, ...]:
        return tuple(field for size in (self.rows, self.width) if size for field in size.fields)


Shape = tuple[Block, ...]


def lines_of(text: str) -> list[Line]:
    return [line.split() for line in text.rstrip().split("\n")] if text.strip() else []


def whole_numbers(rank: int, block: Block, line: Line) -> dict[Field, int]:
    """Those that a block gives, and that later ones may have for a size."""
    if block.rows != ONE or block.width is None:
        return {}
    words = line[: block.width.plus] if block.width.fields else line
    return {(rank, at): int(word) for at, word in enumerate(words) if re.fullmatch("0|[1-9][0-9]{0,3}", word)}


@dataclass(frozen=True)
class _Reading:
    """An input that is cut into blocks up to its line `at`."""

    lines: Sequence[Line]
    blocks: tuple[Sequence[Line], ...]
    numbers: Mapping[Field, int]
    at: int = 0

    def next_lines(self, block: Block) -> Sequence[Line] | None:
        left = len(self.lines) - self.at
        count = block.rows.of(self.numbers) if block.rows else left - block.leaves
        return self.lines[self.at : self.at + count] if 0 <= count <= left else None

    def then(self, block: Block) -> "_Reading | None":
        if (lines := self.next_lines(block)) is None:
            return None
        numbers = {**self.numbers, **whole_numbers(len(self.blocks), block, lines[0] if lines else [])}
        if block.width and {len(line) for line in lines} - {block.width.of(numbers)}:
            return None
        return _Reading(self.lines, (*self.blocks, lines), numbers, self.at + len(lines))


def cut(shape: Shape, lines: Sequence[Line]) -> Sequence[Sequence[Line]] | None:
    """The lines of each block, or None if the input has another shape."""
    reading: _Reading | None = _Reading(lines, (), {})
    for block in shape:
        reading = reading and reading.then(block)
    return reading.blocks if reading and reading.at == len(lines) else None


def shapes_of(inputs: Sequence[Sequence[Line]]) -> list[Shape]:
    """The likeliest first. One input in four may be laid out otherwise, if that explains all the others."""
    examples = sorted(filter(None, inputs), key=len)
    examples = examples[:: math.ceil(len(examples) / MOST_EXAMPLES) or 1]
    if not examples:
        return []
    for left_out in range(min(2, len(examples) // 4) + 1):
        for kept in itertools.combinations(examples, len(examples) - left_out):
            if shapes := _likeliest(kept, UNEXPLAINED):
                return shapes
    return _likeliest(examples, math.inf)


def _likeliest(inputs: Sequence[Sequence[Line]], ceiling: float) -> list[Shape]:
    found = itertools.islice(_search(inputs, ceiling), COMPARED)
    return [shape for _, _, shape in sorted(found, key=lambda each: (round(each[0]), each[1]))][:MOST_SHAPES]


def _disorder(readings: Sequence[_Reading]) -> float:
    """It is low where each block holds numbers of one kind, as it tells a setting from the list beside it."""
    total = 0.0
    for same in zip(*(reading.blocks for reading in readings), strict=True):
        words = [word for lines in same for line in lines for word in line]
        digits = [math.log10(1 + abs(float(word))) if NUMBER.fullmatch(word) else len(word) for word in words]
        total += sum(each**2 for each in digits) - sum(digits) ** 2 / (len(digits) or 1)
    return round(total, 6)


def _search(inputs: Sequence[Sequence[Line]], ceiling: float) -> Iterator[tuple[float, float, Shape]]:
    order = itertools.count()
    start = [_Reading(lines, (), {}) for lines in inputs]
    heap: list[tuple[float, int, Shape, list[_Reading]]] = [(0, next(order), (), start)]
    visits: Counter[tuple[int, ...]] = Counter()
    while heap and visits.total() < MOST_STEPS:
        cost, _, shape, readings = heapq.heappop(heap)
        if visits[places := tuple(reading.at for reading in readings)] == COMPARED:
            continue
        visits[places] += 1
        if all(reading.at == len(reading.lines) for reading in readings):
            yield cost, _disorder(readings), shape
            continue
        for block, price in _next_blocks(shape, readings):
            if cost + price >= ceiling:
                continue
            following = list(filter(None, itertools.takewhile(bool, (each.then(block) for each in readings))))
            if len(following) == len(readings):
                heapq.heappush(heap, (cost + price, next(order), (*shape, block), following))


def _next_blocks(shape: Shape, readings: Sequence[_Reading]) -> Iterator[tuple[Block, float]]:
    longest = max(max(len(each.lines), *map(len, each.lines)) for each in readings)
    # A number that is never above 1 explains nothing.
    known = [
        field
        for field in readings[0].numbers
        if 1 < max(each.numbers.get(field, math.inf) for each in readings) <= longest + 1
    ][:MOST_SIZES]
    plain = [(Size((field,)), 0.0) for field in known]
    products = [(Size(pair), 1.2) for pair in itertools.combinations_with_replacement(known, 2)]
    fewer = [(Size((field,), plus=-1), 1.5) for field in known]
    starts = [(Block(rows, None), price) for rows, price in [(ONE, 0.0), *plain, *products, *fewer]]
    if (side := max(len(each.lines[each.at]) for each in readings if each.at < len(each.lines))) > 2:
        # A square table whose size the statement gives.
        starts.append((Block(Size(times=side), None), 0.9))
    if all(block.rows for block in shape):
        starts += [(Block(None, None, leaves), UNEXPLAINED) for leaves in range(3)]
    used = {field for block in shape for field in block.sizes}
    for start, price in starts:
        found = [reading.next_lines(start) for reading in readings]
        if None in found or not (first := next(filter(None, found), None)):
            continue
        widths: list[tuple[Size | None, float]] = [(Size(times=len(first[0])), 0.3), *plain, *products]
        own = [(len(shape), 0)] if start.rows == ONE else []
        for times, plus in ((1, 1), (1, 2), (2, 0), (3, 0), (4, 0)):
            widths += [(Size((field,), times, plus), 0.6) for field in (known + own if plus else known)]
        at = found.index(first)
        numbers = {**readings[at].numbers, **whole_numbers(len(shape), Block(ONE, ONE), first[0])}
        widths = [(width, extra) for width, extra in widths if width and width.of(numbers) == len(first[0])]
        for width, extra in [*widths, (None, UNEXPLAINED)]:
            block = Block(start.rows, width, start.leaves)
            # Where the cases are all square, people give the rows first, and no size in vain.
            is_odd = list(block.sizes) != sorted(set(block.sizes))
            yield block, 1 + price + extra + 0.1 * is_odd + 0.01 * len(used & set(block.sizes))
