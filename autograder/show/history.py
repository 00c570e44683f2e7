"""Find out which cells the current Jupyter kernel has run, and which notebook they belong to."""

import contextlib
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.notebook import Cell, NotANotebook, read_notebook


@dataclass(frozen=True)
class CellRun:
    """One execution of a cell. `cell_id` is None in editors that, unlike JupyterLab, do not send it."""

    cell_id: str | None
    text: str
    has_failed: bool


# Every execution since the grader was imported, the oldest first. `jupyter.py` fills this list.
runs: list[CellRun] = []
# Where a function stands in for `%%writefile`, the last text that it wrote to each file, by the file's name.
# That text starts on the cell's first line, so its lines are numbered as the cell's are.
written_texts: dict[str, str] = {}


def kernel() -> Any:
    """The IPython shell if this code runs in a Jupyter kernel, and None anywhere else."""
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    return shell if hasattr(shell, "kernel") else None


def executed_cells() -> list[tuple[str, str]]:
    """The cells that this kernel has run, the latest first. Each is a pair: as typed, and as plain Python."""
    shell = kernel()
    if shell is None or shell.history_manager is None:
        return []
    history = shell.history_manager
    return list(zip(history.input_hist_raw, history.input_hist_parsed, strict=False))[::-1]


def running_cell() -> str:
    """The text of the cell that is running now, or "" outside a kernel."""
    return next((typed.strip() for typed, _ in executed_cells()), "")


def still_failing() -> list[str]:
    """The text of each cell whose last run ended on an error, the latest first."""
    last = {run.cell_id or run.text: run for run in runs}
    return [run.text for run in reversed(last.values()) if run.has_failed]


def session_cells() -> list[Cell]:
    """The cells of the notebook that this kernel was started for, as it was last saved."""
    return saved_cells(Path(_own_notebook()))


def _own_notebook() -> str:
    return Path(os.environ.get("JPY_SESSION_NAME", "")).name


def notebooks_with(code: str) -> Iterator[tuple[Path, list[Cell]]]:
    """Yield the path and cells of this folder's notebooks that have a cell with this code.

    A kernel receives a cell's code but not its metadata, such as its points, so those must be read from the
    file. The kernel's own notebook comes first. Colab and some editors do not say which that is, so the
    others are sorted by how many of their cells this kernel has run.
    """
    own = Path(_own_notebook())
    if code in _code_of(cells := saved_cells(own)):
        yield own, cells
    others = [(path, saved_cells(path)) for path in sorted(Path().glob("*.ipynb")) if path != own]
    ran = {typed.strip() for typed, _ in executed_cells()}
    holders = [(path, cells) for path, cells in others if code in _code_of(cells)]
    yield from sorted(holders, key=lambda holder: -len(ran & _code_of(holder[1])))


def _code_of(cells: list[Cell]) -> set[str]:
    return {cell.source.strip() for cell in cells if cell.kind == "code"}


def saved_cells(path: Path) -> list[Cell]:
    """The cells of a notebook file, or an empty list if it cannot be read."""
    with contextlib.suppress(OSError, NotANotebook):
        return read_notebook(path.read_bytes(), path.name).cells
    return []
