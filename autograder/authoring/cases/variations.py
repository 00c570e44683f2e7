"""Draw inputs like those of some cases: with the same shape, ranges and relations."""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from autograder.authoring.cases.shapes import (
    NUMBER,
    ONE,
    Block,
    Field,
    Line,
    Shape,
    cut,
    lines_of,
    whole_numbers,
)
from autograder.model import ProgramCase

# The columns that stand for all the numbers of a block, and for the words of lines that vary in width.
CELLS, WORDS = -1, -2
WHITE = 255
# Sizes grow by this much past those of the cases, so long as a person can still read the input.
GROWTH, READABLE = 2, 8
LONG_LINE = 5
TRIES = 40
# A setting with up to so many values is wanted with each of these traits.
FEW_SETTINGS, WITH_SETTINGS = 4, ("tall", "wide", "ties")
STYLES = ("any", "any", "any", "few", "bounds", "near", "seen", "same", "echo", "band")

Values = Mapping[Field, Sequence[str]]
Relation = tuple[Field, Callable[[float, float], bool], Field]


@dataclass(frozen=True)
class Range:
    """What a field of numbers may hold. With `choices`, nothing else."""

    low: float
    high: float
    decimals: int = 0
    choices: tuple[float, ...] = ()

    def holds(self, value: float) -> bool:
        if self.choices:
            return value in self.choices
        return self.low <= value <= self.high and round(value, self.decimals) == value

    def any(self, chance: Random) -> float:
        if self.choices:
            return chance.choice(self.choices)
        steps = 10 ** chance.choice([min(self.decimals, 2), self.decimals])
        low, high = math.ceil(self.low * steps), math.floor(self.high * steps)
        return chance.randint(low, high) / steps if low <= high else self.low

    def text(self, value: float) -> str:
        shortest = repr(float(value + 0))
        return f"{value:.{self.decimals}f}" if "e" in shortest or not self.decimals else shortest


class Variations:
    """`landmarks` are numbers near which the answer may change, such as a solution's constants."""

    def __init__(self, shape: Shape, cases: Sequence[ProgramCase], landmarks: Sequence[float] = ()) -> None:
        self.shape, self.landmarks = shape, landmarks
        cuts = [(case, cut(shape, lines_of(case.input))) for case in cases]
        self.sizes = {field for block in shape for field in block.sizes}
        self._lists = {
            rank
            for rank in range(len(shape))
            if self._is_list(
                rank, [word for _, blocks in cuts if blocks for line in blocks[rank] for word in line]
            )
        }
        self.examples = [(case, blocks, self.values(blocks)) for case, blocks in cuts if blocks]
        self.seen: dict[Field, list[str]] = defaultdict(list)
        for _, _, values in self.examples:
            for field, words in values.items():
                self.seen[field] += words
        self.scalars = [field for field in self.seen if shape[field[0]].rows == ONE and field[1] >= 0]
        self.ranges = {field: self._range(field) for field in self.seen if self._is_numeric(field)}
        self.relations = list(self._relations())
        self.row_relations = list(self._row_relations())
        self.spans = list(self._spans())
        self.sorted = [field for field in self.ranges if self._is_sorted(field)]

    def draws(self, seed: str, *, beyond: bool = False) -> Iterator[ProgramCase]:
        """Cases with new inputs and no output. Each one drawn `beyond` leaves the range of one field."""
        chance, misses = Random(seed), 0
        given = {"\n", *(_text(blocks) for _, blocks, _ in self.examples)}
        while self.examples and misses < 5 * TRIES:
            misses += 1
            draft = _Draft(self, chance, beyond)
            if (blocks := draft.blocks()) and (text := _text(blocks)) not in given:
                given.add(text)
                misses = 0
                yield replace(draft.case, input=text, outputs=(), fail_message="")

    def fields(self, rank: int, line: Line) -> list[Field]:
        """The field of each word of a line."""
        width = self.shape[rank].width
        if width is None or rank in self._lists:
            return [(rank, CELLS if NUMBER.fullmatch(word) else WORDS) for word in line]
        # The columns that are apart from a row of cells come first, unless a label ends the line.
        apart = range(width.plus if width.fields else len(line))
        if width.fields and line and NUMBER.fullmatch(line[0]) and not NUMBER.fullmatch(line[-1]):
            apart = apart if width.fields[0][0] == rank else range(len(line) - width.plus, len(line))
        return [(rank, apart.index(at) if at in apart else CELLS) for at in range(len(line))]

    def values(self, blocks: Sequence[Sequence[Line]]) -> dict[Field, list[str]]:
        values = defaultdict(list)
        for rank, lines in enumerate(blocks):
            for line in lines:
                for field, word in zip(self.fields(rank, line), line, strict=True):
                    values[field].append(word)
        return dict(values)

    def always(self, holds: Callable[..., bool], *fields: Field) -> bool:
        """Whether something is true of these fields' words, in all the cases that have them."""
        having = (values for _, _, values in self.examples if all(field in values for field in fields))
        return all(holds(*(values[field] for field in fields)) for values in having)

    def traits(self, case: ProgramCase) -> set[tuple[str, Field]]:
        """What an input has, and where, that careless programs get wrong."""
        if not (blocks := cut(self.shape, lines_of(case.input))):
            return set()
        values = self.values(blocks)
        numbers = {
            field: [float(word) for word in values[field] if NUMBER.fullmatch(word)]
            for field in self.ranges
            if field in values and field not in self.sizes
        }
        found = set()
        for rank, (block, lines) in enumerate(zip(self.shape, blocks, strict=True)):
            if len(set(block.sizes)) == 2 and lines and 1 < len(lines) != len(lines[0]) > 1:
                found.add(("tall" if len(lines) > len(lines[0]) else "wide", (rank, CELLS)))
        for field, own in numbers.items():
            bounds, others = self.ranges[field], [numbers.get(each, []) for each in self.scalars]
            has = {
                "negative": any(value < 0 for value in own),
                "positive": any(value > 0 for value in own),
                "lowest": field not in self.scalars and bounds.low in own,
                "highest": field not in self.scalars and bounds.high in own,
                "ties": len(set(own)) < len(own),
                "equal": field not in self.scalars and any({*own} & {*other} for other in others),
            }
            if len({*own}) > 2:
                middle = (bounds.low + bounds.high) / 2
                has |= {"all low": max(own) < middle, "all high": min(own) > (middle + bounds.high) / 2}
                for name, value in (("least", min(own)), ("most", max(own))):
                    if own.count(value) == 1:
                        place = {0: "first", len(own) - 1: "last"}.get(own.index(value), "inside")
                        has[f"{name} {place}"] = True
            found |= {(trait, field) for trait, is_there in has.items() if is_there}
        return found | self._setting_traits(values, found)

    def _setting_traits(self, values: Values, found: set[tuple[str, Field]]) -> set[tuple[str, Field]]:
        """How a setting stands to the sizes. With few values, each is a program of its own."""
        traits = set()
        sizes = {size: float(values[size][0]) for size in self.sizes if size in values}
        for field in (field for field in self.scalars if field in values and field not in self.sizes):
            [word], bounds = values[field], self.ranges.get(field)
            if not bounds or (not bounds.decimals and bounds.high - bounds.low < FEW_SETTINGS):
                traits |= {(f"{trait} with {word}", field) for trait, _ in found if trait in WITH_SETTINGS}
            if bounds and not bounds.decimals and (step := abs(float(word))) > 1:
                for size, side in sizes.items():
                    if side % step:
                        fit = "leaves a remainder of" if side > step else "exceeds"
                        traits.add((f"{'minus' if word[0] == '-' else 'plus'} {fit} {size}", field))
        return traits

    def _is_list(self, rank: int, words: Sequence[str]) -> bool:
        """Whether a block of fixed width holds numbers of one kind, and not a setting in each column."""
        rows, width = self.shape[rank].rows, self.shape[rank].width
        if not (rows and width) or width.fields or any(size[0] == rank for size in self.sizes):
            return False
        is_square = rows == width != ONE
        is_long = width.times >= LONG_LINE and len({"." in word for word in words}) == 1
        return (is_square or is_long) and all(map(NUMBER.fullmatch, words))

    def _is_numeric(self, field: Field) -> bool:
        words = self.seen[field]
        are_bits = all(len(word) > 3 and {*word} <= {*"01"} for word in words)
        return not are_bits and all(map(NUMBER.fullmatch, words))

    def _range(self, field: Field) -> Range:
        seen = sorted({float(word) for word in self.seen[field]})
        low, high = seen[0], seen[-1]
        decimals = min(4, max(len(word.partition(".")[2]) for word in self.seen[field]))
        if field in self.sizes:
            # A size that the cases reach for the rows is fit for the columns.
            sides = [each for block in self.shape if field in block.sizes for each in block.sizes]
            sides = sides if self.shape[field[0]].width and _is_table(self.shape, field) else [field]
            low = min(float(word) for side in sides for word in self.seen[side])
            high = max(low + GROWTH, min(READABLE, max(high, 3) + GROWTH))
        elif field not in self.scalars:
            if len(seen) <= 2 and len(self.seen[field]) >= 6:
                return Range(low, high, decimals, tuple(seen))
            if not decimals and low >= 0 and 100 < high <= WHITE:
                low, high = 0, WHITE
            return Range(low, high, decimals)
        elif low <= 0 <= high:
            # Of two offsets on one line, one may have been tried upwards alone, and the other downwards.
            for other in self.scalars:
                beside = (
                    [*map(float, self.seen[other])]
                    if other[0] == field[0] and self._is_numeric(other)
                    else [1]
                )
                if min(beside) <= 0 <= max(beside) and min(low, *beside) < 0:
                    low, high = min(low, *beside), max(high, *beside)
        elif low == high > 0:
            low, high = (low, low + GROWTH) if low < 10 and not decimals else (low / 2, low)
        if decimals or high > 1000 or (low <= 0 and high < 90):
            return Range(low, high, decimals)
        # A setting that is always a power of two, a right angle, odd or even may have to be.
        whole = range(math.ceil(low), int(high) + 1)
        kinds: list[tuple[bool, Callable[[int], bool]]] = [
            (len(seen) > 1 and seen[-1] >= 8, lambda n: n > 0 and n & (n - 1) == 0),
            (True, lambda n: n % 90 == 0),
            (len(seen) > 1, lambda n: n % 45 == 0),
            (3 <= seen[-1] < 20, lambda n: n % 2 == 1),
            (4 <= seen[-1] < 20, lambda n: n % 2 == 0),
        ]
        for is_telling, is_of_kind in kinds:
            if is_telling and all(is_of_kind(int(value)) for value in seen):
                # A window that is only ever 1 or 3 wide hides most slips about its radius.
                return Range(
                    low, high, 0, tuple(n for n in (whole if high != 3 else (*whole, 5)) if is_of_kind(n))
                )
        return Range(math.ceil(low), high)

    def _relations(self) -> Iterator[Relation]:
        """Such as an index below a size, a lower bound below an upper one, or a side that a step divides."""
        limits = [field for field in self.scalars if field in self.ranges]
        for field, limit in itertools.product(self.ranges, limits):
            are_sides = any({field, limit} <= {*block.sizes} for block in self.shape)
            if field == limit or are_sides or (field in self.sizes and limit not in self.sizes):
                continue
            tests: list[Callable[[float, float], bool]] = [operator.lt, operator.le]
            if field in self.sizes:
                tests = [operator.le] if field > limit else []
            elif self.always(operator.eq, field, limit):
                tests = []
            if limit in self.sizes and field in self.scalars and max(map(float, self.seen[field])) > 1:
                tests.append(_divides)
            for test in tests:
                if all(_is_kept((field, test, limit), values) for _, _, values in self.examples):
                    yield field, test, limit

    def _row_relations(self) -> Iterator[Relation]:
        """Columns of which one is always below the other, as the corners of a box are."""
        columns = [field for field in self.ranges if field[1] >= 0 and field not in self.scalars]
        for low, high in itertools.permutations(columns, 2):
            pairs = zip(self.seen[low], self.seen[high], strict=False)
            if low[0] == high[0] and all(float(a) < float(b) for a, b in pairs):
                yield low, operator.lt, high

    def _spans(self) -> Iterator[tuple[Field, Field, Field]]:
        """A start and a length that together stay within a size."""
        for size in sorted(self.sizes):
            below = {field for field, _, limit in self.relations if limit == size and field in self.scalars}
            for start, length in itertools.combinations(sorted(below - self.sizes), 2):
                if self.always(_is_within, start, length, size):
                    yield start, length, size

    def _is_sorted(self, field: Field) -> bool:
        """A list that is always in order may have to be. A table is so because it was easy to type."""
        block = self.shape[field[0]]
        is_list = len(block.sizes) < 2 and block.rows != block.width and field not in self.scalars
        is_telling = len(self.seen[field]) - len(self.examples) >= 6 and len(set(self.seen[field])) > 2
        return is_list and is_telling and self.always(lambda words: words == sorted(words, key=float), field)


class _Draft:
    """One input in the making, after one of the cases. Each field is filled in a style of its own."""

    def __init__(self, model: Variations, chance: Random, beyond: bool) -> None:
        self._model, self._chance = model, chance
        self.case, self._lines, self._example = chance.choice(model.examples)
        self._ranges, self._relations, self._spans = dict(model.ranges), model.relations, model.spans
        self._values: dict[Field, list[str]] = defaultdict(list)
        self._numbers: dict[Field, int] = {}
        self._palettes: dict[Field, list[float]] = {}
        style = chance.choice([*STYLES, *[""] * len(STYLES)])
        self._styles = {field: style or chance.choice(STYLES) for field in model.seen}
        self._styles |= dict.fromkeys(model.sizes, "same" if style == "same" else "any")
        self._repeats = chance.choice([0, 0, 0, 0.3])
        if beyond and model.ranges:
            freed = chance.choice(list(model.ranges))
            self._ranges[freed] = self._widened(freed)
            self._relations = [each for each in model.relations if freed not in each]
            self._spans = [span for span in model.spans if freed not in span]
            self._styles[freed] = chance.choice(["any", "few", "bounds", "near"])

    def _widened(self, field: Field) -> Range:
        usual = self._ranges[field]
        if field in self._model.sizes:
            return Range(1, usual.high)
        reach = max(abs(usual.low), abs(usual.high), 2)
        options = [
            (min(0, usual.low), usual.high),
            (usual.low, 2 * reach),
            (-reach, usual.high),
            (-reach, -1),
        ]
        return Range(*self._chance.choice(options), usual.decimals)

    def blocks(self) -> list[list[Line]] | None:
        """None if it came out against the relations."""
        blocks = [self._block(rank, block) for rank, block in enumerate(self._model.shape)]
        for field in self._model.sorted:
            ordered = iter(sorted(self._values[field], key=float))
            for line in blocks[field[0]]:
                fields = self._model.fields(field[0], line)
                line[:] = [
                    next(ordered) if f == field else word for f, word in zip(fields, line, strict=True)
                ]
        if any(len({*words}) < len(words) and self._are_names(each) for each, words in self._values.items()):
            return None
        if not all(_is_within(*(self._values[field] for field in span)) for span in self._spans):
            return None
        if not cut(self._model.shape, [line for lines in blocks for line in lines]):
            return None
        return blocks if all(_is_kept(relation, self._values) for relation in self._relations) else None

    def _block(self, rank: int, block: Block) -> list[Line]:
        known = [line for _, blocks, _ in self._model.examples for line in blocks[rank]]
        count = len(self._chance.choice(self._model.examples)[1][rank])
        lines: list[Line] = []
        for _ in range(block.rows.of(self._numbers) if block.rows else count):
            if lines and self._chance.random() < self._repeats and not self._has_names(rank):
                lines.append(line := list(self._chance.choice(lines)))
                for field, word in zip(self._model.fields(rank, line), line, strict=True):
                    self._values[field].append(word)
            else:
                lines.append(self._line(rank, block, self._chance.choice(known)))
        return lines

    def _has_names(self, rank: int) -> bool:
        return any(field[0] == rank and self._are_names(field) for field in self._model.seen)

    def _are_names(self, field: Field) -> bool:
        """Words that never come twice in a case."""
        model = self._model
        is_word = field not in self._ranges and field not in model.scalars and field[1] != WORDS
        return is_word and model.always(lambda words: len({*words}) == len(words), field)

    def _line(self, rank: int, block: Block, like: Line) -> Line:
        fields = self._model.fields(rank, like)
        line: Line = []
        if block.width and block.width.fields:
            if block.width.fields[0][0] == rank:
                line.append(self._word(fields.pop(0)))
                self._numbers |= whole_numbers(rank, block, line)
            at = fields.index((rank, CELLS)) if (rank, CELLS) in fields else len(fields)
            fields = [field for field in fields if field[1] != CELLS]
            fields[at:at] = [(rank, CELLS)] * (block.width.of(self._numbers) - block.width.plus)
        for at, field in enumerate(fields):
            line.append(like[at] if field[1] == WORDS else self._word(field))
        self._numbers |= whole_numbers(rank, block, line)
        return line

    def _word(self, field: Field) -> str:
        if field not in self._ranges:
            word = self._label(field)
        else:
            for attempt in range(TRIES):
                value = self._number(field, self._styles[field] if attempt < TRIES / 4 else "any")
                if self._ranges[field].holds(value) and self._fits(field, value):
                    break
            word = self._ranges[field].text(value)
        self._values[field].append(word)
        return word

    def _fits(self, field: Field, value: float) -> bool:
        """Whether a value keeps the relations with those drawn so far."""
        for low, test, high in (*self._relations, *self._model.row_relations):
            other = high if field == low else low
            words = self._values.get(other, [])
            if other not in self._model.scalars and (low, test, high) in self._model.row_relations:
                words = words[len(self._values[field]) :]
            if field in (low, high) and not all(
                test(value, float(word)) if field == low else test(float(word), value) for word in words
            ):
                return False
        return True

    def _number(self, field: Field, style: str) -> float:
        chance, bounds = self._chance, self._ranges[field]
        at, step = len(self._values[field]), 10**-bounds.decimals
        drawn = [each for each, words in self._values.items() if words and each in self._ranges]
        if style == "few":
            if field not in self._palettes:
                self._palettes[field] = [
                    self._number(field, chance.choice(STYLES[:1] + STYLES[4:7])) for _ in "abc"
                ]
            return chance.choice(self._palettes[field])
        if style == "band":
            if field not in self._palettes:
                self._palettes[field] = [chance.choice([bounds.low, bounds.high, bounds.any(chance)])]
            return round(0.8 * self._palettes[field][0] + 0.2 * bounds.any(chance), bounds.decimals)
        if style == "bounds" and chance.random() < 0.7:
            return chance.choice([bounds.low, bounds.high] * 2 + [0, bounds.low + step, bounds.high - step])
        if style == "near" and chance.random() < 0.8:
            settings = [
                each for each in drawn if each in self._model.scalars and each not in self._model.sizes
            ]
            marks = [float(self._values[each][0]) for each in settings]
            marks += [*marks, *(bounds.high - mark for mark in marks), *(-mark for mark in marks)]
            marks += [*self._model.landmarks, *map(float, self._values[field][-1:])]
            if marks := [mark for mark in marks if bounds.low <= mark <= bounds.high]:
                return round(chance.choice(marks) + chance.choice([0, 0, step, -step]), bounds.decimals)
        if style == "seen":
            return float(chance.choice(self._model.seen[field]))
        if style == "same" and at < len(self._example.get(field, ())) and chance.random() < 0.8:
            return float(self._example[field][at])
        if style == "echo" and chance.random() < 0.85:
            # A second table or list that is nearly the first.
            twins = [
                each
                for each in drawn
                if each[1] == field[1] and each < field and each not in self._model.sizes
            ]
            if twins and at < len(self._values[twins[-1]]):
                return float(self._values[twins[-1]][at])
        return bounds.any(chance)

    def _label(self, field: Field) -> str:
        model, chance = self._model, self._chance
        words = list(dict.fromkeys(model.seen[field] or ["0"]))
        letters = sorted({*"".join(words)})
        if len(letters) <= 4 < len(words) and model.always(lambda own: len({*map(len, own)}) == 1, field):
            # A string of bits, or a row of a grid.
            length = len(self._example.get(field, words)[0])
            for size, number in self._numbers.items():
                if model.always(lambda own, given: str(len(own[0])) == given[0], field, size):
                    length = number
            others = [word for each in self._values.values() for word in each if len(word) == length]
            start = chance.choice([*(word for word in others if {*word} <= {*letters}), " " * length])
            return "".join(c if c != " " and chance.random() < 0.7 else chance.choice(letters) for c in start)
        for other in self._values:
            # Labels are among those that the input has declared.
            if (
                other < field
                and self._values[other]
                and model.always(lambda a, b: {*a} <= {*b}, field, other)
            ):
                words = self._values[other]
                break
        if self._are_names(field):
            words = [word for word in words if word not in self._values[field]] or words
        return chance.choice(words)


def _is_table(shape: Shape, size: Field) -> bool:
    return any(size in block.sizes and block.width and not block.width.plus for block in shape)


def _is_within(start: Line, length: Line, size: Line) -> bool:
    return float(start[0]) + float(length[0]) <= float(size[0])


def _divides(step: float, side: float) -> bool:
    return step > 0 and step % 1 == 0 and side % step == 0


def _is_kept(relation: Relation, values: Values) -> bool:
    field, test, limit = relation
    return all(test(float(a), float(b)) for a in values.get(field, ()) for b in values.get(limit, ()))


def _text(blocks: Sequence[Sequence[Line]]) -> str:
    return "".join(" ".join(line) + "\n" for lines in blocks for line in lines).rstrip() + "\n"
