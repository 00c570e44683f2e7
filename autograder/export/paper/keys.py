"""Write the keys of closed items as a student would by hand."""

from dataclasses import dataclass
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.scales import keys_of
from autograder.course.slots import Slot

DECIMALS = 4


@dataclass(frozen=True)
class PrintedKey:
    """A closed item's right answer. It `is_an_example` if the master accepts others."""

    text: str
    is_an_example: bool


def printed_keys(assignment: Assignment, cell: Slot) -> dict[str, PrintedKey]:
    """The keys of one closed cell, by variable name."""
    keys = keys_of(assignment)[cell]
    return {name: PrintedKey(_as_text(key.value), bool(key.accept)) for name, key in keys.items()}


def _as_text(value: Any) -> str:
    """A key as text: a word has no quotes, and a whole number no decimals."""
    if isinstance(value, set):
        value = sorted(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_as_text, value))}]"
    if isinstance(value, float):
        # A small number keeps its first digits, which rounding would lose.
        return f"{value:.{DECIMALS}g}" if abs(value) < 1 else str(round(value, DECIMALS)).removesuffix(".0")
    return str(value)
