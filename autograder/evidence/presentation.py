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

# NumPy writes a scalar as `np.float64(1.5)`, and an array as `array([1, 2])`.
NUMPY_WRAPPERS = re.compile(r"np\.\w+\(|array\(")
TUPLES_AS_LISTS = str.maketrans("()", "[]")


def has_right_content(case: Case, outcome: Outcome) -> bool:
    """Whether an outcome holds the right result in some form.

    A program may add prompts or a few lines, or lay its values out differently. A function may print its
    result, wrap it in a list, or return what it should have left in its argument.
    """
    if outcome.status != "finished":
        return False
    if isinstance(case, ProgramCase):
        # A case that checks the exit code alone expects no output, and so has no content to get right.
        output = without_prompts(outcome).stdout
        return bool(case.outputs) and _prints_right_content(expected_of(case), output)
    if values.raised(case.answers[0]):
        # To print the name of an error is not to raise it.
        return values.same(case.answers[0], outcome.value)
    if case.in_place:
        return _leaves_or_returns_right_content(case, outcome)
    if any(has_same_items(answer, outcome.value) for answer in case.answers):
        return True
    return outcome.value is None and any(_is_printed_last(answer, outcome.stdout) for answer in case.answers)


def has_same_words(expected: str, obtained: str) -> bool:
    """Whether two outputs hold the same words and numbers or, if none is expected, the same signs."""
    if wanted := words_and_numbers(expected):
        return wanted == words_and_numbers(obtained)
    return lines_of(expected) == lines_of(obtained)


def has_extra_lines(expected: str, obtained: str) -> bool:
    """Whether an output holds all the expected lines, in order, among others.

    Where nothing is expected, a line too many cannot be told from a wrong answer, and this is false.
    """
    wanted = lines_of(expected)
    return bool(wanted) and is_among(wanted, lines_of(obtained))


def has_same_items(expected: Any, obtained: Any) -> bool:
    """Whether a value holds the expected items, even if they are nested differently or written as text."""
    wanted, got = _flattened(values.canonical(expected)), _flattened(values.canonical(obtained))
    if not wanted:
        # With no item to compare, the nesting is all there is: `[]` is not the right `[[], []]`.
        return values.same(expected, obtained) or values.same([expected], obtained)
    return values.same(wanted, got) or list(map(str, wanted)) == got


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
    shown, output = (NUMPY_WRAPPERS.sub("(", text) for text in (values.show(expected), output[-MAX_READ:]))
    wanted = words_and_numbers(shown)
    if not wanted:
        # A value such as `[]` or `""` has no word, so the last line must be just what `print` writes for it.
        written = expected if isinstance(expected, str) else values.show(values.canonical(expected))
        return output.translate(TUPLES_AS_LISTS).splitlines()[-1:] == [written.translate(TUPLES_AS_LISTS)]
    printed = words_and_numbers(output)[-len(wanted) :]
    return values.same(list(wanted), list(printed))


def _flattened(data: Any) -> list[Any]:
    return [leaf for item in data for leaf in _flattened(item)] if isinstance(data, list) else [data]
