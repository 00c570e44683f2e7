"""Draw new inputs that resemble a teacher's cases: they have the same shape, ranges and relations.

A *field* is a place in the input, as in `shapes`. A *scalar* is a field with one value in each input.
It is a *size* if it gives the height or the width of later lines, and else a *setting*, such as a threshold.
"""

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
    Field,
    Line,
    LineGroup,
    Shape,
    input_lines,
    possible_sizes,
    split_into_groups,
)
from autograder.model import ProgramCase

# Two special columns of a field. CELLS stands for all the numbers of a list or a table, and WORDS for the
# other words of lines that vary in width.
CELLS, WORDS = -1, -2
# A size may exceed the largest in the cases by this much, as long as a person can still read the input.
SIZE_GROWTH, LARGEST_READABLE_SIZE = 2, 8
# A line with a fixed number of numbers is a list if it has at least this many, and else a row of settings.
LONG_LINE = 5
TRIES = 40
# A setting with up to this many values is a mode of the program. Each mode should meet these features.
FEW_SETTINGS, FEATURES_PER_SETTING = 4, ("tall", "wide", "ties")
# The ways to fill a field. "any" is listed three times to be picked more often.
#   any     uniformly within its range          seen  a value that the cases have
#   few     among three values, to make ties    same  mostly as in one of the cases
#   bounds  at an end of its range, or 0        echo  mostly as in an earlier table of this input
#   near    next to a setting or a landmark     band  within a narrow part of its range
STYLES = ("any", "any", "any", "few", "bounds", "near", "seen", "same", "echo", "band")

# The words of one input, by field.
Values = Mapping[Field, Sequence[str]]
# Two fields, and a comparison that holds between their values in every case.
Relation = tuple[Field, Callable[[float, float], bool], Field]


@dataclass(frozen=True)
class ValueRange:
    """The numbers that a field may hold: one of `choices` if there are any, else any from `low` to `high`."""

    low: float
    high: float
    decimals: int = 0
    choices: tuple[float, ...] = ()

    def holds(self, value: float) -> bool:
        if self.choices:
            return value in self.choices
        return self.low <= value <= self.high and round(value, self.decimals) == value

    def draw(self, chance: Random) -> float:
        if self.choices:
            return chance.choice(self.choices)
        steps = 10 ** chance.choice([min(self.decimals, 2), self.decimals])
        low, high = math.ceil(self.low * steps), math.floor(self.high * steps)
        return chance.randint(low, high) / steps if low <= high else self.low

    def text(self, value: float) -> str:
        """A value as an input writes it, never in scientific notation."""
        shortest = repr(float(value + 0))
        return f"{value:.{self.decimals}f}" if "e" in shortest or not self.decimals else shortest


class Variations:
    """What some cases show of a program's valid inputs, learnt in order to draw more of them.

    `landmarks` are numbers near which the answer may change, such as a solution's constants.
    """

    def __init__(self, shape: Shape, cases: Sequence[ProgramCase], landmarks: Sequence[float] = ()) -> None:
        self.shape, self.landmarks = shape, landmarks
        splits = [(case, split_into_groups(shape, input_lines(case.input))) for case in cases]
        self.sizes = {field for group in shape for field in group.sizes}
        self._lists: set[int] = set()
        for rank in range(len(shape)):
            lines = [line for _, groups in splits if groups for line in groups[rank]]
            if self._is_list(rank, list(itertools.chain(*lines))):
                self._lists.add(rank)
        self.examples = [(case, groups, self.values(groups)) for case, groups in splits if groups]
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
        """Yield cases with new inputs and no output, until no new input comes up.

        With `beyond`, each input may have one field outside the range that the cases show.
        """
        return self.draws_from(Random(seed), beyond=beyond)

    def draws_from(self, chance: Random, *, beyond: bool = False) -> Iterator[ProgramCase]:
        """Yield cases as `draws` does, with the random choices of `chance`."""
        misses = 0
        given = {"\n", *(_text(groups) for _, groups, _ in self.examples)}
        while self.examples and misses < 5 * TRIES:
            misses += 1
            draft = _InputDraft(self, chance, beyond)
            if (groups := draft.groups()) and (text := _text(groups)) not in given:
                given.add(text)
                misses = 0
                yield replace(draft.case, input=text, outputs=(), fail_message="")

    def fields(self, rank: int, line: Line) -> list[Field]:
        """The field of each word of a line."""
        width = self.shape[rank].width
        if width is None or rank in self._lists:
            return [(rank, CELLS if NUMBER.fullmatch(word) else WORDS) for word in line]
        # A row of cells may have extra columns, such as its length or a label. They come first, unless the
        # line ends with a word that is not a number.
        extra = range(width.plus if width.fields else len(line))
        if width.fields and line and NUMBER.fullmatch(line[0]) and not NUMBER.fullmatch(line[-1]):
            extra = extra if width.fields[0][0] == rank else range(len(line) - width.plus, len(line))
        return [(rank, extra.index(at) if at in extra else CELLS) for at in range(len(line))]

    def values(self, groups: Sequence[Sequence[Line]]) -> dict[Field, list[str]]:
        """The words of an input that has been split into groups, by field."""
        values = defaultdict(list)
        for rank, lines in enumerate(groups):
            for line in lines:
                for field, word in zip(self.fields(rank, line), line, strict=True):
                    values[field].append(word)
        return dict(values)

    def always(self, holds: Callable[..., bool], *fields: Field) -> bool:
        """Whether something is true of these fields' words, in all the cases that have them."""
        having = (values for _, _, values in self.examples if all(field in values for field in fields))
        return all(holds(*(values[field] for field in fields)) for values in having)

    def features(self, case: ProgramCase) -> set[tuple[str, Field]]:
        """The features of an input that careless programs get wrong, such as ties, each with its field."""
        if not (groups := split_into_groups(self.shape, input_lines(case.input))):
            return set()
        values = self.values(groups)
        numbers = {
            field: [float(word) for word in values[field] if NUMBER.fullmatch(word)]
            for field in self.ranges
            if field in values and field not in self.sizes
        }
        found = set()
        for rank, (group, lines) in enumerate(zip(self.shape, groups, strict=True)):
            if len(set(group.sizes)) == 2 and lines and 1 < len(lines) != len(lines[0]) > 1:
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
            found |= {(feature, field) for feature, is_there in has.items() if is_there}
        return found | self._setting_features(values, found)

    def _setting_features(self, values: Values, found: set[tuple[str, Field]]) -> set[tuple[str, Field]]:
        """The features that involve a setting, such as a step that does not divide a size."""
        features = set()
        # The shape is only a guess, so a field that held numbers in the cases may hold a word in a new input.
        numbers = {field: float(words[0]) for field, words in values.items() if NUMBER.fullmatch(words[0])}
        sizes = {size: numbers[size] for size in self.sizes if size in numbers}
        for field in (field for field in self.scalars if field in values and field not in self.sizes):
            [word], bounds = values[field], self.ranges.get(field)
            if not bounds or (not bounds.decimals and bounds.high - bounds.low < FEW_SETTINGS):
                features |= {
                    (f"{feature} with {word}", field)
                    for feature, _ in found
                    if feature in FEATURES_PER_SETTING
                }
            if bounds and not bounds.decimals and (step := abs(numbers.get(field, 0))) > 1:
                for size, side in sizes.items():
                    if side % step:
                        fit = "leaves a remainder of" if side > step else "exceeds"
                        features.add((f"{'minus' if word[0] == '-' else 'plus'} {fit} {size}", field))
        return features

    def _is_list(self, rank: int, words: Sequence[str]) -> bool:
        """Whether a group of fixed width holds numbers of one kind, and not a setting in each column."""
        rows, width = self.shape[rank].rows, self.shape[rank].width
        if not (rows and width) or width.fields or any(size[0] == rank for size in self.sizes):
            return False
        is_square = rows == width != ONE
        is_long = width.times >= LONG_LINE and len({"." in word for word in words}) == 1
        return (is_square or is_long) and all(map(NUMBER.fullmatch, words))

    def _is_numeric(self, field: Field) -> bool:
        """Whether a field holds numbers. A word such as 101101 is a string of bits."""
        words = self.seen[field]
        are_bits = all(len(word) > 3 and {*word} <= {*"01"} for word in words)
        return not are_bits and all(map(NUMBER.fullmatch, words))

    def _range(self, field: Field) -> ValueRange:
        """Guess which numbers a field may hold from those that it has in the cases."""
        seen = sorted({float(word) for word in self.seen[field]})
        low, high = seen[0], seen[-1]
        decimals = min(4, max(len(word.partition(".")[2]) for word in self.seen[field]))
        if field in self.sizes:
            low, high = self._size_bounds(field, high)
        elif field not in self.scalars:
            if len(seen) <= 2 and len(self.seen[field]) >= 6:
                # Many cells with two values between them are flags: nothing lies between the two.
                return ValueRange(low, high, decimals, tuple(seen))
            return ValueRange(low, high, decimals)
        elif low <= 0 <= high:
            low, high = self._offset_bounds(field, low, high)
        elif low == high > 0:
            low, high = (low, low + SIZE_GROWTH) if low < 10 and not decimals else (low / 2, low)
        if decimals or high > 1000 or low <= 0:
            return ValueRange(low, high, decimals)
        return _whole_number_range(seen, low, high)

    def _size_bounds(self, size: Field, largest_seen: float) -> tuple[float, float]:
        """The bounds of a size. A table may have as few columns as the cases have rows, and the reverse."""
        sides = [size]
        if self.shape[size[0]].width and _is_table(self.shape, size):
            sides = [side for group in self.shape if size in group.sizes for side in group.sizes]
        low = min(float(word) for side in sides for word in self.seen[side])
        high = min(LARGEST_READABLE_SIZE, max(largest_seen, 3) + SIZE_GROWTH)
        return low, max(low + SIZE_GROWTH, high)

    def _offset_bounds(self, setting: Field, low: float, high: float) -> tuple[float, float]:
        """Widen the bounds of a setting around 0 to those of the similar settings on its line.

        With offsets dx and dy, the cases may have tried only dx below 0, although both may be.
        """
        for other in self.scalars:
            if other[0] == setting[0] and self._is_numeric(other):
                values = [float(word) for word in self.seen[other]]
                if min(values) <= 0 <= max(values) and min(low, *values) < 0:
                    low, high = min(low, *values), max(high, *values)
        return low, high

    def _relations(self) -> Iterator[Relation]:
        """Find the rules between two input numbers that all the cases obey, such as index < size."""
        limits = [field for field in self.scalars if field in self.ranges]
        for field, limit in itertools.product(self.ranges, limits):
            are_sides = any({field, limit} <= {*group.sizes} for group in self.shape)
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
                if all(_relation_holds((field, test, limit), values) for _, _, values in self.examples):
                    yield field, test, limit

    def _row_relations(self) -> Iterator[Relation]:
        """The pairs of columns in which one is below the other on every row, as the corners of a box are."""
        columns = [field for field in self.ranges if field[1] >= 0 and field not in self.scalars]
        for low, high in itertools.permutations(columns, 2):
            pairs = zip(self.seen[low], self.seen[high], strict=False)
            if low[0] == high[0] and all(float(a) < float(b) for a, b in pairs):
                yield low, operator.lt, high

    def _spans(self) -> Iterator[tuple[Field, Field, Field]]:
        """Each start, length and size for which start + length stays within the size in every case."""
        for size in sorted(self.sizes):
            below = {field for field, _, limit in self.relations if limit == size and field in self.scalars}
            for start, length in itertools.combinations(sorted(below - self.sizes), 2):
                if self.always(_is_within, start, length, size):
                    yield start, length, size

    def _is_sorted(self, field: Field) -> bool:
        """Whether a field is a list that every case has in order, so that new inputs must too.

        Tables do not count: teachers type them in order because that is easy.
        """
        group = self.shape[field[0]]
        is_list = len(group.sizes) < 2 and group.rows != group.width and field not in self.scalars
        is_telling = len(self.seen[field]) - len(self.examples) >= 6 and len(set(self.seen[field])) > 2
        return is_list and is_telling and self.always(lambda words: words == sorted(words, key=float), field)


class _InputDraft:
    """One new input, modelled on one of the cases. Each of its fields is filled in one of the `STYLES`."""

    def __init__(self, variations: Variations, chance: Random, beyond: bool) -> None:
        self._variations, self._chance = variations, chance
        self.case, self._lines, self._example = chance.choice(variations.examples)
        self._ranges, self._relations, self._spans = (
            dict(variations.ranges),
            variations.relations,
            variations.spans,
        )
        self._values: dict[Field, list[str]] = defaultdict(list)
        self._numbers: dict[Field, int] = {}
        self._palettes: dict[Field, list[float]] = {}
        # Half of the drafts use one style throughout. In the others, each field picks its own.
        style = chance.choice([*STYLES, *[""] * len(STYLES)])
        self._styles = {field: style or chance.choice(STYLES) for field in variations.seen}
        self._styles |= dict.fromkeys(variations.sizes, "same" if style == "same" else "any")
        self._row_repeat_chance = chance.choice([0, 0, 0, 0.3])
        if beyond and variations.ranges:
            freed = chance.choice(list(variations.ranges))
            self._ranges[freed] = self._widened(freed)
            self._relations = [each for each in variations.relations if freed not in each]
            self._spans = [span for span in variations.spans if freed not in span]
            self._styles[freed] = chance.choice(["any", "few", "bounds", "near"])

    def _widened(self, field: Field) -> ValueRange:
        """A range that goes beyond a field's usual one: down to 0, twice as high, or into the negatives."""
        usual = self._ranges[field]
        if field in self._variations.sizes:
            return ValueRange(1, usual.high)
        reach = max(abs(usual.low), abs(usual.high), 2)
        options = [
            (min(0, usual.low), usual.high),
            (usual.low, 2 * reach),
            (-reach, usual.high),
            (-reach, -1),
        ]
        return ValueRange(*self._chance.choice(options), usual.decimals)

    def groups(self) -> list[list[Line]] | None:
        """Draw the lines of each group. None if the input breaks a relation or a rule that the cases keep."""
        groups = [self._group_lines(rank, group) for rank, group in enumerate(self._variations.shape)]
        for field in self._variations.sorted:
            ordered = iter(sorted(self._values[field], key=float))
            for line in groups[field[0]]:
                fields = self._variations.fields(field[0], line)
                line[:] = [
                    next(ordered) if f == field else word for f, word in zip(fields, line, strict=True)
                ]
        if any(
            len({*words}) < len(words) and self._are_unique_words(each)
            for each, words in self._values.items()
        ):
            return None
        if not all(_is_within(*(self._values[field] for field in span)) for span in self._spans):
            return None
        if not split_into_groups(self._variations.shape, [line for lines in groups for line in lines]):
            return None
        return (
            groups if all(_relation_holds(relation, self._values) for relation in self._relations) else None
        )

    def _group_lines(self, rank: int, group: LineGroup) -> list[Line]:
        """Draw the lines of one group, sometimes repeating a line."""
        known = [line for _, groups, _ in self._variations.examples for line in groups[rank]]
        count = len(self._chance.choice(self._variations.examples)[1][rank])
        lines: list[Line] = []
        for _ in range(group.rows.of(self._numbers) if group.rows else count):
            if lines and self._chance.random() < self._row_repeat_chance and not self._has_unique_words(rank):
                lines.append(line := list(self._chance.choice(lines)))
                for field, word in zip(self._variations.fields(rank, line), line, strict=True):
                    self._values[field].append(word)
            else:
                lines.append(self._line(rank, group, self._chance.choice(known)))
        return lines

    def _has_unique_words(self, rank: int) -> bool:
        return any(field[0] == rank and self._are_unique_words(field) for field in self._variations.seen)

    def _are_unique_words(self, field: Field) -> bool:
        """Whether a field holds words, such as names, that never come twice in one case."""
        variations = self._variations
        is_word = field not in self._ranges and field not in variations.scalars and field[1] != WORDS
        return is_word and variations.always(lambda words: len({*words}) == len(words), field)

    def _line(self, rank: int, group: LineGroup, like: Line) -> Line:
        """Draw one line of a group. `like` is a line of the same group in one of the cases."""
        fields = self._variations.fields(rank, like)
        line: Line = []
        if group.width and group.width.fields:
            if group.width.fields[0][0] == rank:
                line.append(self._word(fields.pop(0)))
                self._numbers |= possible_sizes(rank, group, line)
            at = fields.index((rank, CELLS)) if (rank, CELLS) in fields else len(fields)
            fields = [field for field in fields if field[1] != CELLS]
            fields[at:at] = [(rank, CELLS)] * (group.width.of(self._numbers) - group.width.plus)
        for at, field in enumerate(fields):
            line.append(like[at] if field[1] == WORDS else self._word(field))
        self._numbers |= possible_sizes(rank, group, line)
        return line

    def _word(self, field: Field) -> str:
        """Draw and record a field's next word. A number that breaks its range or a relation is redrawn."""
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
        """Whether a value for a field keeps its relations with the values drawn so far."""
        for low, test, high in (*self._relations, *self._variations.row_relations):
            other = high if field == low else low
            words = self._values.get(other, [])
            if other not in self._variations.scalars and (low, test, high) in self._variations.row_relations:
                words = words[len(self._values[field]) :]
            if field in (low, high) and not all(
                test(value, float(word)) if field == low else test(float(word), value) for word in words
            ):
                return False
        return True

    def _number(self, field: Field, style: str) -> float:
        """Draw a number for a field in one of the `STYLES`. The caller checks that it fits."""
        chance, bounds = self._chance, self._ranges[field]
        at, step = len(self._values[field]), 10**-bounds.decimals
        drawn = [each for each, words in self._values.items() if words and each in self._ranges]
        if style == "few":
            if field not in self._palettes:
                styles = ("any", "bounds", "near", "seen")
                self._palettes[field] = [self._number(field, chance.choice(styles)) for _ in range(3)]
            return chance.choice(self._palettes[field])
        if style == "band":
            if field not in self._palettes:
                self._palettes[field] = [chance.choice([bounds.low, bounds.high, bounds.draw(chance)])]
            return round(0.8 * self._palettes[field][0] + 0.2 * bounds.draw(chance), bounds.decimals)
        if style == "bounds" and chance.random() < 0.7:
            return chance.choice([bounds.low, bounds.high] * 2 + [0, bounds.low + step, bounds.high - step])
        if style == "near" and chance.random() < 0.8:
            settings = [
                each
                for each in drawn
                if each in self._variations.scalars and each not in self._variations.sizes
            ]
            marks = [float(self._values[each][0]) for each in settings]
            marks += [*marks, *(bounds.high - mark for mark in marks), *(-mark for mark in marks)]
            marks += [*self._variations.landmarks, *map(float, self._values[field][-1:])]
            if marks := [mark for mark in marks if bounds.low <= mark <= bounds.high]:
                return round(chance.choice(marks) + chance.choice([0, 0, step, -step]), bounds.decimals)
        if style == "seen":
            return float(chance.choice(self._variations.seen[field]))
        if style == "same" and at < len(self._example.get(field, ())) and chance.random() < 0.8:
            return float(self._example[field][at])
        if style == "echo" and chance.random() < 0.85:
            # Programs that compare two tables or lists are best tested on nearly equal ones.
            earlier_tables = [
                each
                for each in drawn
                if each[1] == field[1] and each < field and each not in self._variations.sizes
            ]
            if earlier_tables and at < len(self._values[earlier_tables[-1]]):
                return float(self._values[earlier_tables[-1]][at])
        return bounds.draw(chance)

    def _label(self, field: Field) -> str:
        """Draw a word for a field that does not hold numbers: a label, a name, or a string of bits."""
        variations, chance = self._variations, self._chance
        words = list(dict.fromkeys(variations.seen[field] or ["0"]))
        letters = sorted({*"".join(words)})
        if len(letters) <= 4 < len(words) and variations.always(
            lambda own: len({*map(len, own)}) == 1, field
        ):
            # Many words of one length and few letters are strings of bits, or the rows of a grid.
            length = len(self._example.get(field, words)[0])
            for size, number in self._numbers.items():
                if variations.always(lambda own, given: str(len(own[0])) == given[0], field, size):
                    length = number
            others = [word for each in self._values.values() for word in each if len(word) == length]
            start = chance.choice([*(word for word in others if {*word} <= {*letters}), " " * length])
            return "".join(c if c != " " and chance.random() < 0.7 else chance.choice(letters) for c in start)
        for other in self._values:
            # If the cases always take these words from an earlier field, such as a list of classes, do too.
            if (
                other < field
                and self._values[other]
                and variations.always(lambda a, b: {*a} <= {*b}, field, other)
            ):
                words = self._values[other]
                break
        if self._are_unique_words(field):
            words = [word for word in words if word not in self._values[field]] or words
        return chance.choice(words)


def _whole_number_range(seen: Sequence[float], low: float, high: float) -> ValueRange:
    """The range of a whole scalar. One that is always a power of two, odd or even stays so."""
    # Each pair says whether the values seen are enough to suspect a pattern, and tests that pattern.
    patterns: list[tuple[bool, Callable[[int], bool]]] = [
        (len(seen) > 1 and seen[-1] >= 8, lambda n: n > 0 and n & (n - 1) == 0),
        (3 <= seen[-1] < 20, lambda n: n % 2 == 1),
        (4 <= seen[-1] < 20, lambda n: n % 2 == 0),
    ]
    numbers = list(range(math.ceil(low), int(high) + 1))
    for is_suspected, has_pattern in patterns:
        if is_suspected and all(has_pattern(int(value)) for value in seen):
            return ValueRange(low, high, 0, tuple(number for number in numbers if has_pattern(number)))
    return ValueRange(math.ceil(low), high)


def _is_table(shape: Shape, size: Field) -> bool:
    """Whether a size is the height or the width of a table whose rows have no extra column."""
    return any(size in group.sizes and group.width and not group.width.plus for group in shape)


def _is_within(start: Line, length: Line, size: Line) -> bool:
    return float(start[0]) + float(length[0]) <= float(size[0])


def _divides(step: float, side: float) -> bool:
    return step > 0 and step % 1 == 0 and side % step == 0


def _relation_holds(relation: Relation, values: Values) -> bool:
    field, test, limit = relation
    return all(test(float(a), float(b)) for a in values.get(field, ()) for b in values.get(limit, ()))


def _text(groups: Sequence[Sequence[Line]]) -> str:
    return "".join(" ".join(line) + "\n" for lines in groups for line in lines).rstrip() + "\n"
