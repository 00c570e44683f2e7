"""Tell from its text which variant of a test a notebook is, and choose the one to mark it on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from autograder.course.assignment import Assignment
from autograder.notebook import Notebook
from autograder.recovery.alignment import filled_lines
from autograder.subject import MAKE_UP, SUBJECT_LINE


def without_packed_cases(notebook: Notebook) -> Notebook:
    """A copy without the line that holds its subject's cases. No expected value may enter its run."""
    cells = [
        replace(cell, source=SUBJECT_LINE.sub("", cell.source).rstrip())
        if "use_subject(" in cell.source
        else cell
        for cell in notebook.cells
    ]
    return replace(notebook, cells=cells)


def stated_variant(notebook: Notebook, assignment: Assignment) -> str:
    """The variant whose statement a notebook holds, or "" if none stands out. Metadata plays no part."""
    lines = {line for cell in notebook.cells for line in filled_lines(cell.source)}
    shares = {name: len(own & lines) / len(own) for name, own in _varying_lines(assignment).items() if own}
    best = [name for name, share in shares.items() if share == max(shares.values()) and share >= 0.5]
    return best[0] if len(best) == 1 else ""


def variant_to_mark(notebook: Notebook, stated: str, given: Sequence[str]) -> str:
    """The variant that the student was `given`. The `stated` one only tells a make-up from the first subject.

    Where the record has none for this student, the statement is all that there is to go by.
    """
    lines = (SUBJECT_LINE.search(cell.source) for cell in notebook.cells if "use_subject(" in cell.source)
    # A student's make-up is also some classmates' first subject, and must not let their files through.
    if any(line and MAKE_UP not in line["arguments"] for line in lines):
        given = given[:1]
    return stated if stated in given or not given else given[0]


@cache
def _varying_lines(assignment: Assignment) -> dict[str, set[str]]:
    """For each variant, the lines of its students' notebook that some other variant lacks."""
    lines = {
        name: {line for slot in variant.slots for line in filled_lines(slot.released)}
        for name, variant in assignment.variants.items()
    }
    common = set.intersection(*lines.values()) if lines else set()
    return {name: own - common for name, own in lines.items()}
