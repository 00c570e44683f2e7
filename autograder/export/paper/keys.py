"""Get the keys of closed items as text. They come from running the master, so a child process finds them."""

import json
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.slots import Role
from autograder.export.paper.outputs import outputs_of
from autograder.model import CannotGrade

_PROGRAM = Path(__file__).with_name("keys_process.py")


@dataclass(frozen=True)
class PrintedKey:
    """A closed item's right answer. It `is_an_example` if the master accepts others."""

    text: str
    is_an_example: bool


def printed_keys(assignment: Assignment) -> dict[str, dict[str, PrintedKey]]:
    """The keys of one notebook, by the `grade_id` of their closed cell and then by variable name."""
    if not assignment.having(Role.CLOSED):
        return {}
    names = (str(assignment.root.absolute()), assignment.stage, assignment.notebook, assignment.variant)
    # The program is run by its path: importing this package would take the child seconds, for nbgrader.
    code = f"import runpy\nrunpy.run_path({str(_PROGRAM)!r})['print_keys'](*{names!r})"
    (output,) = outputs_of(Course(assignment.root), assignment.stage, [code], assignment.masters_files)
    if output.error:
        raise CannotGrade(f"{assignment.stage}: the keys cannot be computed: {output.error}")
    found = json.loads(output.text.splitlines()[-1])
    if isinstance(found, str):
        raise CannotGrade(found)
    return {cell: {name: PrintedKey(*key) for name, key in keys.items()} for cell, keys in found.items()}
