"""What a Jupyter kernel has run, and the notebook that it runs for."""

import contextlib
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.notebook import Cell, NotANotebook, read_notebook


@dataclass(frozen=True)
class Run:
    """One run of a cell. JupyterLab tells its `cell_id`, and some other editors do not."""

    cell_id: str | None
    text: str
    has_failed: bool


runs: list[Run] = []


def kernel() -> Any:
    """The IPython shell of a running Jupyter kernel, or None."""
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    return shell if hasattr(shell, "kernel") else None


def typed_and_run() -> list[tuple[str, str]]:
    """The cells that this kernel ran, as typed and as plain Python, the latest first."""
    shell = kernel()
    if shell is None or shell.history_manager is None:
        return []
    history = shell.history_manager
    return list(zip(history.input_hist_raw, history.input_hist_parsed, strict=False))[::-1]


def running_cell() -> str:
    return next((typed.strip() for typed, _ in typed_and_run()), "")


def still_failing() -> list[str]:
    """The cells whose last run stopped on an error, the latest first."""
    last = {run.cell_id or run.text: run for run in runs}
    return [run.text for run in reversed(last.values()) if run.has_failed]


def session_cells() -> list[Cell]:
    """The notebook that this kernel was started for, as it was last saved."""
    return saved_cells(Path(_own_notebook()))


def _own_notebook() -> str:
    return Path(os.environ.get("JPY_SESSION_NAME", "")).name


def notebooks_with(code: str) -> Iterator[tuple[Path, list[Cell]]]:
    """The folder's notebooks that hold this cell, the kernel's own first. A kernel is told no metadata.

    Colab and some editors do not name its notebook: then it is the one that has most of the cells it ran.
    """
    own = Path(_own_notebook())
    if code in _code_of(cells := saved_cells(own)):
        yield own, cells
    others = [(path, saved_cells(path)) for path in sorted(Path().glob("*.ipynb")) if path != own]
    ran = {typed.strip() for typed, _ in typed_and_run()}
    holders = [(path, cells) for path, cells in others if code in _code_of(cells)]
    yield from sorted(holders, key=lambda holder: -len(ran & _code_of(holder[1])))


def _code_of(cells: list[Cell]) -> set[str]:
    return {cell.source.strip() for cell in cells if cell.kind == "code"}


def saved_cells(path: Path) -> list[Cell]:
    with contextlib.suppress(OSError, NotANotebook):
        return read_notebook(path.read_bytes(), path.name).cells
    return []
