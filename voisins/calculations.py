"""The small calculations that the course's k-NN is made of. Standard library only.

Students can print any function of this package. So a function that does the work of an exercise leaves part
of it to this module, or to `arrays.py`, and every exercise bans both: pasted as an answer, it is refused.
Keep these calculations too general to answer an exercise themselves.
"""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any


def fields(record: Mapping[str, Any], names: Iterable[str]) -> tuple[Any, ...]:
    """The values that a record has under these names."""
    return tuple(record[name] for name in names)


def norm(vector: Iterable[float], order: int) -> float:
    """The Minkowski norm of this order."""
    length: float = sum([abs(value) ** order for value in vector]) ** (1 / order)
    return length


def places_of_smallest(values: Sequence[float], count: int) -> list[int]:
    """Where the `count` smallest values are, from the smallest up. Equal values keep their order."""
    return heapq.nsmallest(count, range(len(values)), key=values.__getitem__)


def tally(items: Iterable[Hashable], kinds: Iterable[Hashable]) -> list[int]:
    """How many of the items are of each kind."""
    counts = Counter(items)
    return [counts[kind] for kind in kinds]


def in_rows(cells: list[int], width: int) -> list[list[int]]:
    """Cut a flat list into rows of `width` cells."""
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def share_of_true(flags: Sequence[bool]) -> float | None:
    """The share of the flags that are true, or None if there is no flag."""
    return sum(flags) / len(flags) if flags else None
