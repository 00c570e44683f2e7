"""Prepare a lesson for a platform that lacks some libraries, by computing their results at export time."""

import json
import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.course import Course
from autograder.course.media import folded
from autograder.messages import say
from autograder.model import CannotGrade
from autograder.notebook import Cell, Notebook, as_python, statements_in

MOST_SECONDS = 600
_PROGRAM = Path(__file__).with_name("lesson_process.py")

# What `lesson_process.py` reports about one statement: its `outputs`, and the missing library that it
# `needs`.
StatementResult = dict[str, Any]


def with_computed_cells(course: Course, notebook: Notebook, available: Collection[str]) -> Notebook:
    """Rewrite a lesson so that it runs on a Python that has only the `available` libraries.

    `available` holds top-level import names. The lesson is run twice: with every library, then with those
    alone. A statement that fails only the second time is moved to a Markdown cell, which shows its code and
    its result from the first run. Running the notebook can then neither fail on it nor erase its result.

    An assignment is never run, and is returned unchanged.
    """
    is_assignment = any(
        cell.nbgrader.get("solution") or cell.nbgrader.get("grade") for cell in notebook.cells
    )
    statements = [statements_in(cell.source) if cell.kind == "code" else [] for cell in notebook.cells]
    if is_assignment or not any(statements):
        return notebook
    code = [[as_python(statement) for statement in cell] for cell in statements]
    results = run_lesson(course, {"cells": code})
    results = run_lesson(course, {"cells": code, "available": list(available), "results": results})
    cells: list[Cell] = []
    for cell, cell_statements, cell_results in zip(notebook.cells, statements, results, strict=True):
        cells += _split(cell, cell_statements, cell_results)
    return replace(notebook, cells=cells)


def run_lesson(
    course: Course, job: dict[str, Any], files: Mapping[str, bytes] | None = None
) -> list[list[StatementResult]]:
    """Run `lesson_process.py` on a job, and return its results, by cell and then by statement.

    It gets its own process and folder, since a lesson imports modules and writes files. That folder starts
    with these `files`, by their path in it.
    """
    with tempfile.TemporaryDirectory() as scratch:
        file, folder = Path(scratch, "job.json"), Path(scratch, "lesson")
        folder.mkdir()
        for name, content in (files or {}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        file.write_text(json.dumps(job | {"root": str(course.root.absolute())}))
        command = [sys.executable, "-P", str(_PROGRAM), str(file)]
        try:
            subprocess.run(
                command, cwd=folder, input=b"", capture_output=True, check=True, timeout=MOST_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise CannotGrade(f"a lesson is still running after {MOST_SECONDS} s") from None
        except subprocess.CalledProcessError as error:
            cause = error.stderr.decode(errors="replace").strip()[-2000:]
            raise CannotGrade(f"a lesson cannot be exported: {cause or 'it ends its Python'}") from None
        results: list[list[StatementResult]] = json.loads(file.read_text())
        return results


def _split(cell: Cell, statements: Sequence[str], results: Sequence[StatementResult]) -> Iterator[Cell]:
    """Yield the cells that replace one cell: its code that still runs, then its precomputed part as Markdown.

    The result is folded. A lesson is written for results that appear when the student asks for them, and
    often has them predict one first. If the statements that cannot run show nothing, they are only
    commented out.
    """
    pairs = list(zip(statements, results, strict=True))
    computed = [(code, result) for code, result in pairs if result["needs"]]
    outputs = [output for _, result in computed for output in result["outputs"]]
    libraries = ", ".join(sorted({result["needs"] for _, result in computed}))
    if not computed:
        yield cell
    elif not outputs:
        lines = [_commented(code, result["needs"]) if result["needs"] else code for code, result in pairs]
        yield replace(cell, source="\n".join(lines))
    else:
        live = "\n".join(code for code, result in pairs if not result["needs"]).strip("\n")
        if live:
            yield replace(cell, source=live)
        code = _fenced("\n".join(code for code, _ in computed), "python")
        notice = f"*{say('computed.notice', libraries=libraries)}*"
        name = f"{cell.id[:55]}-computed" if live and cell.id else cell.id
        result = folded(say("computed.show"), "\n\n".join([notice, *_shown(outputs)]))
        yield Cell("markdown", f"{code}\n\n{result}", name)


def _commented(code: str, library: str) -> str:
    return f"{textwrap.indent(code, '# ')}  # {say('computed.left-out', libraries=library)}"


def _shown(outputs: Sequence[dict[str, str]]) -> Iterator[str]:
    """Turn a statement's outputs into Markdown blocks: fenced text, and HTML."""
    text = ""
    for output in outputs:
        text += output.get("text", "")
        if "html" in output:
            if text.strip():
                yield _fenced(text, "text")
            text = ""
            # Remove blank lines: in Markdown, one would end the block of HTML.
            yield "<div>" + re.sub(r"\n\s*\n", "\n", output["html"].strip()) + "</div>"
    if text.strip():
        yield _fenced(text, "text")


def _fenced(text: str, language: str) -> str:
    """A Markdown code block, with a fence longer than any run of backticks in the text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence + language, text.strip("\n"), fence])
