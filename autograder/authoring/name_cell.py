"""The step of the release that asks for the student's name."""

from typing import Any

from nbformat.v4 import new_raw_cell
from nbgrader.preprocessors import NbGraderPreprocessor

from autograder.name_line import NAME_CELL_ID, name_line

# Cells have ids from version 4.5 of the notebook format.
FIRST_MINOR_WITH_IDS = 5


class AddNameCell(NbGraderPreprocessor):  # type: ignore[misc]
    """Put a cell for the student's name at the top of a notebook.

    It is a raw cell, in which one click is enough to type: a Markdown cell takes a double click. The step
    comes after nbgrader's own, which may put a header above the master's cells.
    """

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        if nb.nbformat_minor < FIRST_MINOR_WITH_IDS:
            nb.nbformat_minor = FIRST_MINOR_WITH_IDS
            for index, cell in enumerate(nb.cells):
                # The site gives the same ids to cells that have none, and carries answers over by them.
                cell.setdefault("id", f"cell-{index}")
        if all(cell.get("id") != NAME_CELL_ID for cell in nb.cells):
            nb.cells.insert(0, new_raw_cell(name_line(), id=NAME_CELL_ID, metadata={"deletable": False}))
        return nb, resources
