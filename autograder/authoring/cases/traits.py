"""Name what makes an input an edge case, whatever the subject: an empty list, equal values, a zero…"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, permutations
from typing import Any

from autograder import values
from autograder.evidence.class_results import class_lines, members_in
from autograder.evidence.outputs import expected_of, value_of
from autograder.messages import Message, say
from autograder.model import Case, FunctionCase, ProgramCase

# A program's input is described line by line only if it always has the same number of lines, up to this many.
MOST_NAMED_LINES = 4
# The longest expected answer that a title quotes.
LONGEST_QUOTED_ANSWER = 20
# The kinds of trait that may explain a failure, and so are shown to students.
EXPLANATORY_KINDS = (
    *("raises", "uses"),
    *("empty", "single", "zero", "one", "pair", "first", "last", "absent", "often", "equal", "all-equal"),
    *("repeats", "ascending", "descending", "negative", "all-negative", "has-negative", "has-zero"),
    *("one-column", "wide", "tall", "capitals", "signs", "even", "odd"),
)
# Short inputs have zeros and ones by accident. A title that names one also names a structural trait.
ACCIDENTAL_KINDS = ("zero", "one", "has-zero", "length")
STRUCTURAL_KINDS = ("single", "pair", "first", "last", "often")
# Every kind, the most important first. The kinds added here only serve to vary the cases.
KINDS = (
    *EXPLANATORY_KINDS,
    *("below", "above", "length", "palindrome", "least-last", "greatest-first", "least-first"),
    *("greatest-last", "square", "multiple", "less", "more", "shorter", "longer"),
)


@dataclass(frozen=True)
class InputPlace:
    """A place in a program's input: a line, or one `column` of it. With no `line`, the remaining lines."""

    line: int = 0
    column: int = 0

    def message(self) -> Message:
        if self.column:
            return say("trait.value", a=self.column, b=self.line)
        return say("trait.line", a=self.line) if self.line else say("trait.following-lines")


# What a trait is about: the name of a function's parameter, or a place in a program's input.
Subject = str | InputPlace
# The values that make up one input.
InputValues = Mapping[Subject, Any]
# Splits a case's input into its values.
InputReader = Callable[[Any], InputValues]


@dataclass(frozen=True)
class Trait:
    """A fact about an input. `Trait("last", "x", "items")` says that x is at the end of items."""

    kind: str
    subject: Subject
    other: Subject = ""

    def message(self) -> Message:
        blanks = {}
        for blank, subject in (("a", self.subject), ("b", self.other)):
            if subject:
                blanks[blank] = subject.message() if isinstance(subject, InputPlace) else subject
        return say("trait." + self.kind, **blanks)


def traits_of(input_values: InputValues, kinds: Sequence[str]) -> list[Trait]:
    """The traits of these kinds that an input has, the most important first."""
    traits = []
    for subject, value in input_values.items():
        traits += [Trait(kind, subject) for kind in _kinds_of_value(_items(value))]
    for a, b in permutations(input_values, 2):
        traits += [Trait(kind, a, b) for kind in _kinds_of_position(input_values[a], _items(input_values[b]))]
    for a, b in combinations(input_values, 2):
        traits += [Trait(kind, a, b) for kind in _kinds_of_comparison(input_values[a], input_values[b])]
    if not all(map(_is_number, input_values.values())):
        # A number that comes with a list is an index or a target: whether it is a square is of no interest.
        traits = [trait for trait in traits if trait.kind not in ("square", "multiple")]
    traits.sort(key=lambda trait: KINDS.index(trait.kind))
    return [trait for trait in traits if trait.kind in kinds]


def call_traits(case: Case, kinds: Sequence[str]) -> list[Trait]:
    """The traits that are not about values: the errors that a case expects, the methods that it uses."""
    if not isinstance(case, FunctionCase):
        return []
    traits = [Trait("raises", values.raised(error)) for error in values.tagged(list(case.answers), "raises")]
    if lines := class_lines(case):
        traits += [Trait("uses", member) for line in lines.lines for member in members_in(line)]
    return [trait for trait in dict.fromkeys(traits) if trait.kind in kinds]


def loose_traits(input_values: InputValues) -> list[Trait]:
    """The traits that `traits_of` leaves out for very short lists: `[4]` ends with 4, `[4, 4]` has repeats.

    They make poor titles, but a hint needs them to see what all the failed cases have in common.
    """
    lists = {}
    for subject, value in input_values.items():
        if isinstance(_items(value), list):
            lists[subject] = _items(value)
    traits = []
    for subject, items in lists.items():
        if len(set(map(repr, items))) < len(items):
            traits.append(Trait("repeats", subject))
    for container, items in lists.items():
        for subject, value in input_values.items():
            if subject != container and value in items:
                tests = {"present": True, "first": value == items[0], "last": value == items[-1]}
                traits += [Trait(kind, subject, container) for kind in _true(tests)]
    return traits


def answer_trait(case: Case) -> Trait | None:
    """The trait "the expected answer is X". None if the answer is too long to quote in a title."""
    if class_lines(case):
        return None
    if isinstance(case, FunctionCase) and (error := values.raised(case.answers[0])):
        return Trait("raises", error)
    answer = values.show(case.answers[0]) if isinstance(case, FunctionCase) else expected_of(case).strip()
    if 0 < len(answer) <= LONGEST_QUOTED_ANSWER and "\n" not in answer:
        return Trait("answer", answer)
    return None


def function_reader(parameters: Sequence[str]) -> InputReader:
    """A reader that gives a function's arguments by the names of its parameters."""
    return lambda case: dict(zip(parameters, values.canonical(list(case.arguments)), strict=False))


def program_reader(examples: Sequence[str]) -> InputReader:
    """A reader for a program's inputs. The examples show which lines are always there, and what they hold."""
    tables = [[line.split() for line in text.splitlines()] for text in examples]
    line_counts = {len(table) for table in tables}
    has_fixed_length = len(line_counts) == 1 and len(tables[0]) <= MOST_NAMED_LINES
    named_lines = len(tables[0]) if has_fixed_length else min([1, *line_counts])
    # One group of rows for each named line, then one for all the remaining lines.
    groups = [[table[rank] for table in tables] for rank in range(named_lines)]
    groups.append([row for table in tables for row in table[named_lines:]])
    widths = [{len(row) for row in rows} for rows in groups]
    is_text = [_has_text(rows) for rows in groups]
    # A first line that only counts what follows has no trait of its own.
    skips_first_line = named_lines > 0 and all(map(_starts_with_count, tables))

    def value_of_line(line: str, group: int) -> Any:
        if is_text[group]:
            return line
        numbers = list(map(value_of, line.split()))
        return numbers[0] if widths[group] == {1} and numbers else numbers

    def read(case: ProgramCase) -> InputValues:
        input_values: dict[Subject, Any] = {}
        lines = case.input.splitlines()
        for rank, line in enumerate(lines[:named_lines]):
            if widths[rank] in ({2}, {3}) and not is_text[rank]:
                # Two or three numbers on a line are separate settings, not a list.
                for column, number in enumerate(value_of_line(line, rank), 1):
                    input_values[InputPlace(rank + 1, column)] = number
            elif rank or not skips_first_line:
                input_values[InputPlace(rank + 1)] = value_of_line(line, rank)
        if not has_fixed_length:
            input_values[InputPlace()] = [value_of_line(line, named_lines) for line in lines[named_lines:]]
        return input_values

    return read


def _has_text(rows: Sequence[Sequence[str]]) -> bool:
    return not all(_is_number(value_of(word)) for row in rows for word in row)


def _starts_with_count(table: Sequence[list[str]]) -> bool:
    """Whether an input's first line is the number of lines that follow, or of words on the last line."""
    if len(table) == 1:
        return table[0] == ["0"]
    return table[0] in ([str(len(table) - 1)], [str(len(table[-1]))])


def _items(value: Any) -> Any:
    """An encoded dictionary's values, or an encoded set's members. Any other value is returned as it is."""
    match value:
        case {"dict": pairs}:
            return [item for _, item in pairs]
        case {"set": members}:
            return members
    return value


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _can_be_sorted(items: Sequence[Any]) -> bool:
    return all(map(_is_number, items)) or all(isinstance(item, str) for item in items)


def _true(tests: Mapping[str, object]) -> Iterator[str]:
    """The names of the tests that hold."""
    return (kind for kind, holds in tests.items() if holds)


def _kinds_of_value(value: Any) -> Iterator[str]:
    """The kinds of trait that one number, text, list or table has."""
    if _is_number(value):
        yield from _true({"zero": value == 0, "one": value == 1, "negative": value < 0})
        yield from _true({"square": 4 < value < 1e15 and value**0.5 % 1 == 0})
    if not isinstance(value, list | str):
        return
    count, distinct = len(value), len(set(map(repr, value)))
    yield from _true({"empty": count == 0, "single": count == 1, "pair": count == 2})
    if isinstance(value, str):
        yield from _true({"capitals": value != value.lower(), "signs": value and not value.isalnum()})
    cells: list[Any] = list(value)
    is_table = value and all(isinstance(row, list) and len(row) == len(value[0]) for row in value)
    if is_table:
        width, cells = len(value[0]), [cell for row in value for cell in row]
        yield from _true({"one-column": width == 1, "wide": width > count, "tall": width < count})
    if cells and all(map(_is_number, cells)):
        yield from _true({"has-negative": min(cells) < 0, "has-zero": 0 in cells})
        yield from _true({"all-negative": len(cells) > 1 and max(cells) < 0})
    if count < 3:
        return
    yield from _true({"all-equal": distinct == 1, "repeats": 1 < distinct < count})
    yield from _true({"palindrome": distinct > 1 and value == value[::-1]})
    yield "odd" if count % 2 else "even"
    if distinct > 1 and isinstance(value, list) and _can_be_sorted(value):
        yield from _kinds_of_order(value)


def _kinds_of_order(items: list[Any]) -> Iterator[str]:
    """Whether a list is sorted or, failing that, has its minimum or its maximum at one end."""
    if all(a <= b for a, b in pairwise(items)):
        yield "ascending"
    elif all(a >= b for a, b in pairwise(items)):
        yield "descending"
    else:
        first, last = items[0], items[-1]
        yield from _true({"least-first": first < min(items[1:]), "least-last": last < min(items[:-1])})
        yield from _true({"greatest-first": first > max(items[1:]), "greatest-last": last > max(items[:-1])})


def _kinds_of_position(value: Any, items: Any) -> Iterator[str]:
    """Name how one argument relates to another: it is its multiple, its length, or one of its items."""
    if _is_number(value) and _is_number(items) and 1 < items < value and value % items == 0:
        yield "multiple"
    if not (isinstance(items, list | str) and items):
        return
    if _is_number(value) and value == len(items):
        yield "length"
    is_letter = isinstance(items, str) and isinstance(value, str) and len(value) == 1
    if not (is_letter or (isinstance(items, list) and _can_be_sorted([value, *items]))):
        return
    count = items.count(value)
    is_below = _is_number(value) and value < min(items)
    is_above = _is_number(value) and value > max(items)
    yield from _true({"below": is_below, "above": is_above, "absent": not (count or is_below or is_above)})
    if len(items) > 1:
        yield from _true({"first": value == items[0], "last": value == items[-1], "often": count > 1})


def _kinds_of_comparison(a: Any, b: Any) -> Iterator[str]:
    """How two numbers, two lists or two texts compare."""
    if _is_number(a) and _is_number(b):
        yield from _true({"equal": a == b, "less": a < b, "more": a > b})
    elif isinstance(a, list | str) and type(a) is type(b) and a and b:
        yield from _true({"equal": a == b, "shorter": len(a) < len(b), "longer": len(a) > len(b)})
