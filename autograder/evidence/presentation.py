"""Tell a right result in the wrong form from a wrong result."""

import re
from typing import Any

from autograder import values
from autograder.evidence.outputs import (
    MAX_READ,
    expected_of,
    is_among,
    lines_of,
    without_prompts,
    words_and_numbers,
)
from autograder.model import Case, FunctionCase, Outcome, ProgramCase


def has_right_content(case: Case, outcome: Outcome) -> bool:
    """Whether an outcome holds the right result in some form.

    A program may add prompts or a few lines, or lay its values out differently. A function may print its
    result, wrap it in a list, or return what it should have left in its argument.
    """
    if outcome.status != "finished":
        return False
    if isinstance(case, ProgramCase):
        return _prints_right_content(expected_of(case), without_prompts(outcome).stdout)
    if case.in_place:
        return _leaves_or_returns_right_content(case, outcome)
    if outcome.value is None and outcome.stdout.strip():
        return any(_is_printed_last(answer, outcome.stdout) for answer in case.answers)
    return any(has_same_items(answer, outcome.value) for answer in case.answers)


def has_same_words(expected: str, obtained: str) -> bool:
    """Whether two outputs hold the same words and numbers, and at least one."""
    wanted = words_and_numbers(expected)
    return bool(wanted) and wanted == words_and_numbers(obtained)


def has_extra_lines(expected: str, obtained: str) -> bool:
    """Whether an output holds all the expected lines, in order, among others."""
    wanted = lines_of(expected)
    return bool(wanted) and is_among(wanted, lines_of(obtained))


def has_same_items(expected: Any, obtained: Any) -> bool:
    """Whether a value holds the expected items, even if they are nested differently or written as text."""
    wanted, got = _flattened(values.canonical(expected)), _flattened(values.canonical(obtained))
    return bool(wanted) and (values.same(wanted, got) or list(map(str, wanted)) == got)


def in_place_values(case: FunctionCase, value: Any) -> list[Any]:
    """Split the value of an in-place function: one item for each changed argument, then its result if any."""
    items = values.canonical(value)
    return items if len(case.in_place) > 1 and isinstance(items, list) else [items]


def _prints_right_content(expected: str, output: str) -> bool:
    if has_same_words(expected, output):
        return True
    # Extra lines are limited, or a program could print every possible answer and always hold the right one.
    return has_extra_lines(expected, output) and len(lines_of(output)) <= 2 * len(lines_of(expected)) + 1


def _leaves_or_returns_right_content(case: FunctionCase, outcome: Outcome) -> bool:
    if values.same(case.answers[0], outcome.value):
        return True
    # Where one value must be both left in place and returned, finding it in either place is enough.
    for answer in case.answers:
        wanted = in_place_values(case, answer)
        for own in [*in_place_values(case, outcome.value), outcome.returned]:
            if all(values.same(item, own) for item in wanted):
                return True
    return False


def _is_printed_last(expected: Any, output: str) -> bool:
    """Whether an output ends with the words and numbers of the expected value."""
    # NumPy prints its scalars as `np.float64(1.5)`.
    output = re.sub(r"np\.\w+\(|array\(", "(", output[-MAX_READ:])
    wanted = words_and_numbers(repr(_flattened(values.canonical(expected))))
    printed = words_and_numbers(output)[-len(wanted) :]
    return bool(wanted) and values.same(list(wanted), list(printed))


def _flattened(data: Any) -> list[Any]:
    return [leaf for item in data for leaf in _flattened(item)] if isinstance(data, list) else [data]
