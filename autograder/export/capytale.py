"""Export a stage for Capytale: its lesson, its assignment, and one module to attach to both."""

import ast
import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.casebook import FOLDER, case_files
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.capytale import MODULE, exported
from autograder.export import bundle, in_browser
from autograder.export.computed import with_computed_cells
from autograder.messages import language, say
from autograder.model import CannotGrade
from autograder.name_line import NAME_CELL_ID
from autograder.notebook import Cell

ATTACHED = f"{MODULE}.py"
# The libraries that Capytale provides. It downloads one when a cell imports it, but does not see the imports
# inside our attached module.
_PACKAGES = {"matplotlib", "numpy", "scipy", "sklearn"}
_LOADER = '''\
"""{purpose}"""

import base64
import importlib
import io
import sys
import tempfile
import zipfile

_ARCHIVE = """
{archive}"""

_home = tempfile.mkdtemp(prefix="course-")
zipfile.ZipFile(io.BytesIO(base64.b64decode(_ARCHIVE))).extractall(_home)
sys.path.insert(0, _home)
importlib.import_module("autograder").use_language("{language}")
{writer} = importlib.import_module("{helpers}").write_file
'''


def stage_files(course: Course, assignment: Assignment) -> dict[str, str]:
    """The text of each file to upload, by name: the lesson if any, the assignment, and the module."""
    # Imported late: this loads nbgrader, which takes seconds, and a mistyped name should be refused at once.
    from autograder.authoring.release import released_cells

    root, stage = course.root, assignment.stage
    # Capytale knows who the student is, and names their file after them.
    cells = [cell for cell in released_cells(assignment) if cell.id != NAME_CELL_ID]
    originals: dict[str, list[Cell]] = {say("site.assignment-file", name=stage): cells}
    _check_packages(root, stage, _imports(originals))
    if stage in course.lessons:
        lesson_file, lesson = say("site.lesson-file", name=stage), course.lesson(stage)
        downloaded = _PACKAGES & {
            module.partition(".")[0] for module in _imports({lesson_file: lesson.cells})
        }
        originals = {lesson_file: with_computed_cells(course, lesson, downloaded).cells, **originals}
    files = bundle.library(
        root, [in_browser.__name__, "autograder.suite", "autograder.trying", *_imports(originals)]
    )
    for name in assignment.answers:
        files |= {f"autograder/{FOLDER}/{file.name}": file.read_bytes() for file in case_files(root, name)}
    loader = _LOADER.format(
        purpose=say("capytale.module", stage=stage),
        archive=bundle.packed(files),
        helpers=in_browser.__name__,
        language=language(),
        writer=say("capytale.writer"),
    )
    return {**{name: _notebook(cells) for name, cells in originals.items()}, ATTACHED: loader}


def _imports(notebooks: Mapping[str, Sequence[Cell]]) -> set[str]:
    modules: set[str] = set()
    for name, cells in notebooks.items():
        for cell in cells:
            if cell.kind == "code" and not cell.nbgrader.get("grade"):
                try:
                    modules.update(bundle.imported_by(ast.walk(ast.parse(exported(cell)))))
                except SyntaxError as error:
                    raise CannotGrade(
                        f"{name}: Capytale runs plain Python only, not {error.text!r}"
                    ) from None
    return modules


def _check_packages(root: Path, stage: str, imported: set[str]) -> None:
    """Raise CannotGrade if the notebook needs a library that Capytale would not load for it."""
    others = [name for name in imported if name.partition(".")[0] not in _PACKAGES]
    needed = bundle.closure(root, others, lazy=False)
    outside = {name for name, file in needed.items() if "." not in name and not file}
    if missing := sorted(outside - sys.stdlib_module_names):
        raise CannotGrade(f"{stage} cannot be exported: its library code needs {', '.join(missing)}")


def _notebook(cells: list[Cell]) -> str:
    """The JSON of a notebook in nbformat 4.2, as Capytale saves it.

    Its first code cell imports our module.
    """
    cells = [replace(cell, source=exported(cell)) for cell in cells]
    writer = say("capytale.writer")
    writes = any(cell.source.startswith(f"{writer}(") for cell in cells)
    loading = f"from {MODULE} import {writer}" if writes else f"import {MODULE}"
    first = next((cell for cell in cells if cell.kind == "code"), None)
    saved: list[dict[str, Any]] = []
    for cell in cells:
        source = f"{loading}  # {say('capytale.attached')}\n{cell.source}" if cell is first else cell.source
        fields = {
            "cell_type": cell.kind,
            "metadata": cell.metadata,
            "source": source.splitlines(keepends=True),
        }
        saved.append(fields | {"execution_count": None, "outputs": []} if cell.kind == "code" else fields)
    notebook = {
        "cells": saved,
        "metadata": {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}},
        "nbformat": 4,
        "nbformat_minor": 2,
    }
    return json.dumps(notebook, ensure_ascii=False, indent=1) + "\n"
