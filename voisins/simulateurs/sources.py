"""The text of the student's code that a simulator runs. `web/notebook.js` compares it with the screen."""

import ast
import dis
import inspect
import linecache
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType

from voisins.simulateurs.simulator import Json


def function_sources(*functions: object) -> list[Json]:
    """{"name", "cell"} for the cell of each function, and of each helper or variable that it reads."""
    history = _history()
    cells: dict[str, str | None] = {}
    waiting, seen = list(functions), set()
    while waiting:
        function = waiting.pop(0)
        function = inspect.unwrap(function) if callable(function) else function
        if not isinstance(function, FunctionType) or function in seen:
            continue
        seen.add(function)
        compiled = "".join(linecache.getlines(function.__code__.co_filename)).strip()
        cell = next((typed for typed, python in history if python.strip() == compiled), None)
        if not cell:
            continue
        if function.__name__.isidentifier():
            cells[function.__name__] = cell
        for name in _globals_read(function.__code__):
            value = function.__globals__.get(name)
            if callable(value):
                waiting.append(value)
            elif value is not None and not inspect.ismodule(value):
                cells[name] = next((typed for typed, python in history if _assigns(python, name)), None)
    first_names: dict[str | None, str] = {}
    for name, cell in cells.items():
        first_names.setdefault(cell, name)
    return [{"name": name, "cell": cell} for cell, name in first_names.items() if cell]


def program_sources(path: Path) -> list[Json]:
    """{"name", "file", "fromCell"}. A program that no cell ever wrote need not be on screen."""
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        text = None
    header = re.compile(rf"\s*%%writefile\b.*{re.escape(path.name)}")
    from_cell = any(header.match(typed) for typed, _ in _history())
    return [{"name": path.name, "file": text, "fromCell": from_cell}]


def _history() -> list[tuple[str, str]]:
    """The cells that this kernel ran, as typed and as plain Python, the latest first."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None or shell.history_manager is None:
        return []
    history = shell.history_manager
    return list(zip(history.input_hist_raw, history.input_hist_parsed, strict=False))[::-1]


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
