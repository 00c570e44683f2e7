"""Have nbgrader's own preprocessors make a master's stubs and tests.

nbgrader takes a second to import, so it is called only for a cell that holds one of its markers.
"""

import json
import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograder.course.settings import Settings
from autograder.model import CannotGrade
from autograder.notebook import Cell

# The steps that take out of a cell what students must not get, each with the setting of its first marker.
SOLUTIONS = ("ClearSolutions", "begin_solution_delimeter")
HIDDEN_TESTS = ("ClearHiddenTests", "begin_test_delimeter")
MARK_SCHEME = ("ClearMarkScheme", "begin_mark_scheme_delimeter")


def cleared(cell: Cell, settings: Settings, *steps: tuple[str, str]) -> str:
    """A cell's text after these steps. A region that is not closed raises CannotGrade."""
    source = cell.source
    for step in steps:
        name, marker = step
        if settings.config[name][marker] not in source and not (
            step == SOLUTIONS and cell.nbgrader.get("solution")
        ):
            continue
        from nbformat import from_dict
        from nbgrader import preprocessors

        # A region in a cell of the wrong kind stops a release, and is no reason not to grade one.
        preprocessor = getattr(preprocessors, name)(config=settings.config, enforce_metadata=False)
        metadata = {"nbgrader": cell.nbgrader}
        node = from_dict({"cell_type": cell.kind, "source": source, "metadata": metadata})
        try:
            source = preprocessor.preprocess_cell(node, {"language": "python"}, 0)[0].source
        except RuntimeError as error:
            raise CannotGrade(str(error)) from None
    return source


def with_autotests(cells: Sequence[Cell], kernel: str, folder: Path, settings: Settings) -> list[str]:
    """The text of each cell of a master, with the tests that its `### AUTOTEST` lines stand for.

    nbgrader runs the master in a kernel to make them. It must start in the course's folder, and outside any
    server's event loop, so it gets a process of its own.
    """
    marker = settings.config.InstantiateTests.autotest_delimiter
    if not any(cell.kind == "code" and marker in cell.source for cell in cells):
        return [cell.source for cell in cells]
    notebook = {
        "cells": [
            {"cell_type": each.kind, "source": each.source, "metadata": each.metadata} for each in cells
        ],
        "metadata": {"kernelspec": {"name": kernel or "python3"}},
    }
    done = subprocess.run(
        # With -P, a module of the course's folder, such as an `autograder.py`, cannot hide a library.
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((notebook, str(folder.absolute()), settings.config)),
        capture_output=True,
        cwd=settings.root,
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CannotGrade(f"nbgrader cannot make the {marker} tests: {cause}")
    return list(json.loads(done.stdout.splitlines()[-1]))


def _instantiated(notebook: Any, folder: str, config: Any) -> list[str]:
    from nbformat import from_dict
    from nbgrader.preprocessors import InstantiateTests

    node = from_dict(notebook)
    node, _ = InstantiateTests(config=config).preprocess(node, {"metadata": {"path": folder}})
    return [cell.source for cell in node.cells]


if __name__ == "__main__":
    print("\n" + json.dumps(_instantiated(*pickle.load(sys.stdin.buffer))))
