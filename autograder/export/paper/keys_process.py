"""The program that `keys.py` runs in a child process, to compute the keys of a master's closed items."""

import json
from pathlib import Path
from typing import Any

from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.scales import keys_of
from autograder.model import CannotGrade

DECIMALS = 4


def print_keys(root: str, stage: str, notebook: str, variant: str) -> None:
    """Print one last line of JSON, which holds the keys or else the master's fault."""
    assignment = Assignment(Course(Path(root)).settings, stage, notebook, variant=variant)
    found: object
    try:
        found = {
            slot.name: {name: (_as_text(key.value), bool(key.accept)) for name, key in keys.items()}
            for slot, keys in keys_of(assignment).items()
        }
    except CannotGrade as error:
        found = error.message
    print("\n" + json.dumps(found))


def _as_text(value: Any) -> str:
    """A key as a student would write it by hand: a word has no quotes, and a whole number no decimals."""
    if isinstance(value, set):
        value = sorted(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_as_text, value))}]"
    if isinstance(value, float):
        # A small number keeps its first digits, which rounding would lose.
        return f"{value:.{DECIMALS}g}" if abs(value) < 1 else str(round(value, DECIMALS)).removesuffix(".0")
    return str(value)
