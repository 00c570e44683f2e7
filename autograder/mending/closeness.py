"""Measure how close a wrong result is to the expected one, from 0 to 1, so that a search can see progress."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from autograder import values
from autograder.evidence.outputs import lines_of, words_and_numbers

# Of a long list or output, only the start is compared.
MOST_ITEMS = 60


def value_closeness(expected: Any, obtained: Any) -> float:
    """How close two values are, once encoded and made canonical. The right type counts, then the items."""
    if isinstance(expected, list) and isinstance(obtained, list):
        longest = max(len(expected), len(obtained))
        if not longest:
            return 1.0
        length = min(len(expected), len(obtained)) / longest
        expected, obtained = expected[:MOST_ITEMS], obtained[:MOST_ITEMS]
        compared = min(longest, MOST_ITEMS)
        in_place = sum(map(value_closeness, expected, obtained)) / compared
        wanted, own = Counter(_leaves(expected)), Counter(_leaves(obtained))
        anywhere = (wanted & own).total() / max(1, wanted.total(), own.total())
        return 0.2 + 0.2 * length + 0.4 * in_place + 0.2 * max(anywhere, in_place)
    if values.same(expected, obtained):
        return 1.0
    if _is_one_edit_away(expected, obtained):
        return 0.7
    if _type_of(expected) is _type_of(obtained):
        return 0.3
    return 0.0 if obtained is None else 0.1


def output_closeness(expected: str, obtained: str) -> float:
    """How close two outputs are: in their values, in the layout of their lines, and in their exact lines."""
    wanted, own = lines_of(expected), lines_of(obtained)
    return (
        0.5 * _likeness(words_and_numbers(expected), words_and_numbers(obtained))
        + 0.25 * _likeness(list(map(_layout, wanted)), list(map(_layout, own)))
        + 0.25 * _likeness(list(map(tuple, wanted)), list(map(tuple, own)))
    )


def _leaves(value: Any) -> list[str]:
    """The numbers and texts in a list, at any depth, so that a table with its axes exchanged is close."""
    if isinstance(value, list):
        return [leaf for item in value[:MOST_ITEMS] for leaf in _leaves(item)]
    return [repr(value)]


def _is_one_edit_away(expected: Any, obtained: Any) -> bool:
    """Whether one last step would give the expected value: a root, a square, a sign, or an item taken.

    The other faults of an answer can then be mended first, and be seen to be.
    """
    if isinstance(obtained, list):
        return len(obtained) == 2 and expected in obtained
    if _type_of(expected) is not float or _type_of(obtained) is not float:
        return False
    # Small whole numbers are related to one another by mere chance.
    if expected in (0, 1, 2) or not 1e-9 < abs(obtained) < 1e15:
        return False
    steps = (abs(obtained) ** 0.5, obtained**2, -obtained, 1 / obtained, obtained / 100)
    return any(math.isclose(expected, step) for step in steps)


def _type_of(value: Any) -> type:
    return float if type(value) is int else type(value)


def _layout(words: Sequence[str]) -> str:
    """A line with its digits masked. A line that has no digit has its words masked too."""
    line = " ".join(words)
    masked = re.sub(r"\d", "0", re.sub(r"(?<![.\d])\d+", "0", line))
    return masked if "0" in masked else re.sub(r"\w+", "a", masked)


def _likeness(expected: Sequence[object], obtained: Sequence[object]) -> float:
    return SequenceMatcher(None, expected[:MOST_ITEMS], obtained[: 2 * MOST_ITEMS], autojunk=False).ratio()
