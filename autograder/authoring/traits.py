"""What makes an input an edge case, whatever the subject: an empty list, equal values, a zero…"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise, permutations
from typing import Any

from autograder import values
from autograder.evidence.outputs import expected_of, value_of
from autograder.messages import say
from autograder.model import Case, FunctionCase, ProgramCase

# The most lines of an input that are looked at one by one, and the longest answer that a title quotes.
FIRST_LINES = 4
SHORT_ANSWER = 20
# The kinds of trait that may explain a failure, and then those that only make for variety.
TELLING = (
    *("empty", "single", "zero", "one", "pair", "first", "last", "absent", "often", "equal", "all-equal"),
    *("repeats", "ascending", "descending", "negative", "all-negative", "has-negative", "has-zero"),
    *("one-column", "wide", "tall", "capitals", "signs", "even", "odd"),
)
# Short inputs are full of zeros and ones, so a title that names one also gives the input's shape.
CHANCE = ("zero", "one", "has-zero", "length")
SHAPES = ("single", "pair", "first", "last", "often")
KINDS = (
    *TELLING,
    *("below", "above", "length", "palindrome", "least-last", "greatest-first", "least-first"),
    *("greatest-last", "square", "multiple", "less", "more", "shorter", "longer"),
)

# Gives the parts of a case's input, by their names.
Reader = Callable[[Any], dict[str, Any]]


def traits_of(parts: Mapping[str, Any], kinds: Sequence[str]) -> list[str]:
    """Sentences that are true of an input."""
    found = [(kind, name, "") for name, value in parts.items() for kind in _alone(_items(value))]
    for a, b in permutations(parts, 2):
        found += [(kind, a, b) for kind in _within(parts[a], _items(parts[b]))]
    for a, b in combinations(parts, 2):
        found += [(kind, a, b) for kind in _compared(parts[a], parts[b])]
    if not all(map(_is_number, parts.values())):
        # Beside a list, a number is rarely there for its arithmetic.
        found = [trait for trait in found if trait[0] not in ("square", "multiple")]
    found.sort(key=lambda trait: KINDS.index(trait[0]))
    return [say("trait." + kind, a=a, b=b) for kind, a, b in found if kind in kinds]


def wider_traits(parts: Mapping[str, Any]) -> list[str]:
    """What failures may share across several edges: `[4]` ends with 4, and `[4, 4]` has equal items."""
    lists = {name: items for name, value in parts.items() if isinstance(items := _items(value), list)}
    found = [
        ("repeats", name, "") for name, items in lists.items() if len(set(map(repr, items))) < len(items)
    ]
    for b, items in lists.items():
        for a, value in parts.items():
            if a != b and value in items:
                tests: dict[str, object] = {"first": value == items[0], "last": value == items[-1]}
                found += [(kind, a, b) for kind in ("present", *_true(tests))]
    return [say("trait." + kind, a=a, b=b) for kind, a, b in found]


def answer_trait(case: Case) -> str:
    """Empty for an answer that is too long for a title."""
    answer = values.show(case.answers[0]) if isinstance(case, FunctionCase) else expected_of(case).strip()
    return say("trait.answer", a=answer) if 0 < len(answer) <= SHORT_ANSWER and "\n" not in answer else ""


def function_reader(parameters: Sequence[str]) -> Reader:
    return lambda case: dict(zip(parameters, values.canonical(list(case.arguments)), strict=False))


def program_reader(inputs: Sequence[str]) -> Reader:
    """The layout is learnt from these inputs: which lines are always there, and what each holds."""
    tables = [[line.split() for line in text.splitlines()] for text in inputs]
    is_fixed = len(set(map(len, tables))) == 1 and len(tables[0]) <= FIRST_LINES
    heads = len(tables[0]) if is_fixed else min([1, *map(len, tables)])
    # Each of the first lines and, last, all the others.
    lines = [[table[rank] for table in tables] for rank in range(heads)]
    lines.append([row for table in tables for row in table[heads:]])
    widths = [{len(row) for row in rows} for rows in lines]
    is_text = [not all(_is_number(value_of(word)) for row in rows for word in row) for rows in lines]
    # A first line that only counts what follows has nothing of its own to show.
    counts = ([[str(len(table) - 1)], [str(len(table[-1]))]] for table in tables)
    is_counted = heads > 0 and all(
        table[1:] and table[0] in each or table == [["0"]] for table, each in zip(tables, counts, strict=True)
    )

    def value(line: str, rank: int) -> Any:
        numbers = list(map(value_of, line.split()))
        return line if is_text[rank] else numbers[0] if widths[rank] == {1} and numbers else numbers

    def read(case: ProgramCase) -> dict[str, Any]:
        parts: dict[str, Any] = {}
        given = case.input.splitlines()
        for rank, line in enumerate(given[:heads]):
            if widths[rank] in ({2}, {3}) and not is_text[rank]:
                fields = enumerate(value(line, rank), 1)
                parts |= {say("trait.value", a=at, b=rank + 1): field for at, field in fields}
            elif rank or not is_counted:
                parts[say("trait.line", a=rank + 1)] = value(line, rank)
        if not is_fixed:
            parts[say("trait.following-lines")] = [value(line, heads) for line in given[heads:]]
        return parts

    return read


def _items(value: Any) -> Any:
    """A dictionary counts for its values, and a set for its members."""
    if isinstance(value, dict):
        return [item for _, item in value.get("dict", ())] or value.get("set", [])
    return value


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _is_ordered(items: Sequence[Any]) -> bool:
    return all(map(_is_number, items)) or all(isinstance(item, str) for item in items)


def _true(tests: dict[str, object]) -> Iterator[str]:
    return (kind for kind, holds in tests.items() if holds)


def _alone(value: Any) -> Iterator[str]:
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
    if value and all(isinstance(row, list) and len(row) == len(value[0]) for row in value):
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
    if distinct > 1 and isinstance(value, list) and _is_ordered(value):
        is_up, is_down = all(a <= b for a, b in pairwise(value)), all(a >= b for a, b in pairwise(value))
        yield from _true({"ascending": is_up, "descending": is_down})
        if not (is_up or is_down):
            yield from _true(
                {"least-first": value[0] < min(value[1:]), "least-last": value[-1] < min(value[:-1])}
            )
            yield from _true(
                {"greatest-first": value[0] > max(value[1:]), "greatest-last": value[-1] > max(value[:-1])}
            )


def _within(value: Any, items: Any) -> Iterator[str]:
    """Where a value lies in a list or a text, or among the multiples of a number."""
    if _is_number(value) and _is_number(items) and 1 < items < value and value % items == 0:
        yield "multiple"
    is_letter = isinstance(items, str) and isinstance(value, str) and len(value) == 1
    if not (isinstance(items, list | str) and items):
        return
    if _is_number(value) and value == len(items):
        yield "length"
    if not (is_letter or (isinstance(items, list) and _is_ordered([value, *items]))):
        return
    count = items.count(value)
    is_below, is_above = _is_number(value) and value < min(items), _is_number(value) and value > max(items)
    yield from _true({"below": is_below, "above": is_above, "absent": not (count or is_below or is_above)})
    if len(items) > 1:
        yield from _true({"first": value == items[0], "last": value == items[-1], "often": count > 1})


def _compared(a: Any, b: Any) -> Iterator[str]:
    if _is_number(a) and _is_number(b):
        yield from _true({"equal": a == b, "less": a < b, "more": a > b})
    elif isinstance(a, list | str) and type(a) is type(b) and a and b:
        yield from _true({"equal": a == b, "shorter": len(a) < len(b), "longer": len(a) > len(b)})
