"""The text of the student's code that a report or a simulator is about, and whether it still stands.

The kernel knows which cells failed. Edits show in the page alone, where `sources.js` compares the texts.
"""

import ast
import dis
import inspect
import json
import linecache
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from autograder.messages import say
from autograder.notebook import WRITEFILE
from autograder.show import history
from autograder.show.html import banner

Source = dict[str, Any]

REASONS = ("changed", "file-changed", "failed", "gone", "not-written")


def function_sources(*functions: object, alias: str = "") -> list[Source]:
    """{"name", "cell"} for the cell of each function, and of each helper or variable that it reads.

    `alias` is a name that the notebook gave to one of them with `=`.
    """
    typed_and_run = history.typed_and_run()
    cells: dict[str, str | None] = {}
    if alias:
        cells[alias] = next((typed for typed, python in typed_and_run if _assigns(python, alias)), None)
    waiting, seen = list(functions), set()
    while waiting:
        function = waiting.pop(0)
        function = inspect.unwrap(function) if callable(function) else function
        if not isinstance(function, FunctionType) or function in seen:
            continue
        seen.add(function)
        compiled = "".join(linecache.getlines(function.__code__.co_filename)).strip()
        cell = next((typed for typed, python in typed_and_run if python.strip() == compiled), None)
        if not cell:
            continue
        if function.__name__.isidentifier():
            cells[function.__name__] = cell
        for name in _globals_read(function.__code__):
            value = function.__globals__.get(name)
            if callable(value):
                waiting.append(value)
            elif value is not None and not inspect.ismodule(value):
                cells[name] = next((typed for typed, python in typed_and_run if _assigns(python, name)), None)
    first_names: dict[str | None, str] = {}
    for name, cell in cells.items():
        first_names.setdefault(cell, name)
    return [{"name": name, "cell": cell} for cell, name in first_names.items() if cell]


def program_sources(path: Path) -> list[Source]:
    """{"name", "file", "fromCell"}. A program that no cell ever wrote need not be on screen."""
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        text = None
    headers = ((typed, WRITEFILE.match(typed)) for typed, _ in history.typed_and_run())
    written = (typed[found.end() :] for typed, found in headers if found and path.name in found["arguments"])
    from_cell = any((text or "").strip().endswith(body.strip()) for body in written)
    return [{"name": path.name, "file": text, "fromCell": from_cell}]


def outdated(sources: Sequence[Source]) -> list[str]:
    """A sentence for each source whose cell has since failed, or was run and no longer makes it."""
    reasons = (
        (source["name"], _function_fate(source) if "cell" in source else _file_fate(source))
        for source in sources
    )
    return [f"{name} {say(f'stale.{reason}')}" for name, reason in reasons if reason]


def _function_fate(source: Source) -> str:
    made = [place for place, run in enumerate(history.runs) if run.text.strip() == source["cell"].strip()]
    if not made:
        return ""
    cell_id, mention = history.runs[made[-1]].cell_id, rf"(?m)^def +{re.escape(source['name'])}\b"
    for run in reversed(history.runs[made[-1] + 1 :]):
        is_same_cell = cell_id is not None and run.cell_id == cell_id
        # Where cells have no id, a failed one that defines the same name is taken for it.
        is_lookalike = cell_id is None and run.has_failed and re.search(mention, run.text)
        if is_same_cell or is_lookalike:
            return "failed" if run.has_failed else "gone"
    return ""


def _file_fate(source: Source) -> str:
    mention = re.compile(rf"%%writefile\b.*{re.escape(source['name'])}")
    writer = next((run for run in reversed(history.runs) if mention.search(run.text)), None)
    if writer is None:
        return ""
    last = next(
        run
        for run in reversed(history.runs)
        if run is writer or (run.cell_id and run.cell_id == writer.cell_id)
    )
    if not mention.match(last.text.lstrip()):
        return "not-written"
    return "failed" if last.has_failed else ""


def sources_script() -> str:
    """`sources.js`, with its sentences."""
    sentences = json.dumps({reason: say(f"stale.{reason}") for reason in REASONS})
    return f"const STALE = {sentences};\n" + Path(__file__).with_suffix(".js").read_text("utf-8")


def following(html: str, sources: Sequence[Source], written: Mapping[str, Any] | None = None) -> str:
    """This output, which JupyterLab replaces with a notice while its sources differ from the screen."""
    if not history.kernel() or not (sources or written):
        return html
    follower = Path(__file__).with_name("following.js").read_text("utf-8")
    # No text of the student's can close the script.
    data = json.dumps({"sources": sources, "written": written}).replace("<", "\\u003c")
    start = f"follow(document.currentScript.parentElement, {data});"
    code = sources_script().replace("export ", "") + follower + start
    return (
        '<div><div hidden class="autograder-stale" role="status" style="white-space:pre-line">'
        f"{banner('neutral', '')}</div><div>{html}</div><script>(() => {{{code}}})()</script></div>"
    )


def _globals_read(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)


def _assigns(python: str, name: str) -> bool:
    if name not in python:
        return False
    try:
        statements = ast.parse(python).body
    except (SyntaxError, ValueError):
        return False
    assignments = [one for one in statements if isinstance(one, ast.Assign | ast.AnnAssign)]
    nodes = (node for assignment in assignments for node in ast.walk(assignment))
    return any(isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Store) for n in nodes)
