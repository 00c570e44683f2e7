"""Turns a stage into two notebooks and the one module that they need."""

import ast
import contextlib
import importlib
import json
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from inspect import isfunction
from pathlib import Path
from typing import Any

from autograder.casebook import FOLDER, case_files
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.capytale import MODULE, WRITER, exported
from autograder.export import bundle, in_browser
from autograder.messages import say
from autograder.model import CannotGrade
from autograder.notebook import Cell
from autograder.run.execute import replaced, run_trusted

ATTACHED = f"{MODULE}.py"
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

_home = tempfile.mkdtemp(prefix="cours-")
zipfile.ZipFile(io.BytesIO(base64.b64decode(_ARCHIVE))).extractall(_home)
sys.path.insert(0, _home)
ecrire_fichier = importlib.import_module("{helpers}").ecrire_fichier
'''


def stage_files(course: Course, assignment: Assignment) -> dict[str, str]:
    """The lesson, if the stage has one, the assignment and the file to attach to each."""
    # nbgrader takes seconds to import, and a mistyped name should be refused at once.
    from autograder.authoring.release import released_cells

    root, stage = course.root, assignment.stage
    originals = {f"{stage}_cours.ipynb": course.lesson(stage).cells} if stage in course.lessons else {}
    originals[f"{stage}_devoir.ipynb"] = released_cells(root, stage)
    notebooks = {
        name: [replace(cell, source=exported(cell)) for cell in cells] for name, cells in originals.items()
    }
    code = {name: _code_to_run(cells) for name, cells in notebooks.items()}
    imported = {module for name in code for cell in code[name] for module in _imports(name, cell)}
    drawing = _drawing_modules(root, imported)
    _check_packages(root, stage, imported, drawing)
    files = bundle.library(root, [in_browser.__name__, "autograder.suite", *imported])
    files = _with_figures(files, drawing, code)
    for name in assignment.answers:
        files |= {f"autograder/{FOLDER}/{file.name}": file.read_bytes() for file in case_files(root, name)}
    loader = _LOADER.format(
        purpose=say("capytale.module", stage=stage), archive=bundle.packed(files), helpers=in_browser.__name__
    )
    return {**{name: _notebook(cells) for name, cells in notebooks.items()}, ATTACHED: loader}


def _code_to_run(cells: list[Cell]) -> list[str]:
    return [cell.source for cell in cells if cell.kind == "code" and not cell.nbgrader.get("grade")]


def _imports(notebook: str, code: str) -> list[str]:
    try:
        return list(bundle.imported_by(ast.walk(ast.parse(code))))
    except SyntaxError as error:
        raise CannotGrade(f"{notebook}: Capytale runs plain Python only, not {error.text!r}") from None


def _check_packages(root: Path, stage: str, imported: set[str], drawing: list[str]) -> None:
    """Capytale downloads a package when a cell imports it. It does not look inside the attached archive."""
    in_cells = {name for name in imported if name.partition(".")[0] in _PACKAGES}
    others = [name for name in imported - in_cells if not name.startswith(tuple(drawing))]
    needed = bundle.closure(root, others, lazy=False)
    outside = {name for name, file in needed.items() if "." not in name and not file}
    if missing := sorted(outside - sys.stdlib_module_names):
        raise CannotGrade(f"{stage} cannot be exported: its library code needs {', '.join(missing)}")


def _notebook(cells: list[Cell]) -> str:
    """nbformat 4.2, as Capytale saves it. The first code cell loads the attached file."""
    writes = any(cell.source.startswith(f"{WRITER}(") for cell in cells)
    loading = f"from {MODULE} import {WRITER}" if writes else f"import {MODULE}"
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


def _drawing_modules(root: Path, modules: Iterable[str]) -> list[str]:
    """Those of the course's modules that cannot be imported without matplotlib."""
    own = [name for name, file in bundle.closure(root, modules, lazy=False).items() if file]
    return sorted(name for name in own if "matplotlib" in bundle.closure(root, [name], lazy=False))


def _with_figures(
    files: Mapping[str, bytes], modules: Sequence[str], notebooks: Mapping[str, Sequence[str]]
) -> dict[str, bytes]:
    """`files`, where each of `modules` replays what it drew for the code cells of `notebooks`.

    Capytale's matplotlib is old, and slow to download.
    """
    changed = dict(files)

    def recording(module: str, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def draw(*arguments: Any, **options: Any) -> Any:
            file = in_browser.figure_file(module, name, arguments, options)
            result = function(*arguments, **options)
            if hasattr(result, "_repr_html_"):
                changed[file] = result._repr_html_().encode()
            return result

        return draw

    with contextlib.ExitStack() as stack:
        for module in modules:
            namespace = vars(importlib.import_module(module))
            functions = {
                name: recording(module, name, value)
                for name, value in namespace.items()
                if isfunction(value) and value.__module__ == module and not name.startswith("_")
            }
            stack.enter_context(replaced(namespace, **functions))
            path = module.replace(".", "/")
            changed[f"{path}{in_browser.ORIGINAL}.py"] = files[f"{path}.py"]
            changed[f"{path}.py"] = (
                f"from {in_browser.__name__} import stand_in\n\n"
                f"__getattr__ = stand_in(__name__, {list(functions)})\n"
            ).encode()
        for name, cells in notebooks.items() if modules else ():
            _run(name, cells)
    return changed


def _run(notebook: str, cells: Sequence[str]) -> None:
    namespace = {"__name__": "__main__", WRITER: in_browser.ecrire_fichier}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for code in cells:
            try:
                run_trusted(code, f"<{notebook}>", namespace)
            except Exception as error:
                raise CannotGrade(f"{notebook}: this cell raises {error!r}:\n{code}") from None
