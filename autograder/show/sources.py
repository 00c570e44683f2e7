"""Detect that a report or a simulator is out of date, because the student's code has changed since.

A "source" records the text of a cell or a file at the time it was tested. The kernel can tell when that cell
is run again, but only the browser sees it being edited, so `sources.js` does the same check in the page.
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
    """Find the cells that define these functions, and the functions and variables that they use.

    Each source is `{"name": ..., "cell": the cell's text}`. If the notebook gave a function a second name
    with `=`, pass it as `alias` to include that cell too.
    """
    executed = history.executed_cells()
    cells: dict[str, str | None] = {}
    if alias:
        cells[alias] = next((typed for typed, python in executed if _assigns(python, alias)), None)
    waiting, seen = list(functions), set()
    while waiting:
        function = waiting.pop(0)
        function = inspect.unwrap(function) if callable(function) else function
        if not isinstance(function, FunctionType) or function in seen:
            continue
        seen.add(function)
        compiled = "".join(linecache.getlines(function.__code__.co_filename)).strip()
        cell = next((typed for typed, python in executed if python.strip() == compiled), None)
        if not cell:
            continue
        if function.__name__.isidentifier():
            cells[function.__name__] = cell
        for name in _globals_read(function.__code__):
            value = function.__globals__.get(name)
            if callable(value):
                waiting.append(value)
            elif value is not None and not inspect.ismodule(value):
                cells[name] = next((typed for typed, python in executed if _assigns(python, name)), None)
    first_names: dict[str | None, str] = {}
    for name, cell in cells.items():
        first_names.setdefault(cell, name)
    return [{"name": name, "cell": cell} for cell, name in first_names.items() if cell]


def program_sources(path: Path) -> list[Source]:
    """The one source of a program: `{"name": ..., "file": its text, "fromCell": ...}`.

    `fromCell` tells whether a `%%writefile` cell wrote that text. If not, the student uses an editor, and the
    notebook is not expected to hold the program.
    """
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        text = None
    from_cell = False
    for typed, _ in history.executed_cells():
        magic = WRITEFILE.match(typed)
        if magic and path.name in magic["arguments"]:
            body = typed[magic.end() :]
            from_cell |= (text or "").strip().endswith(body.strip())
    return [{"name": path.name, "file": text, "fromCell": from_cell}]


def outdated(sources: Sequence[Source]) -> list[str]:
    """A sentence for each source that is out of date: its cell was run again, and failed or changed."""
    sentences = []
    for source in sources:
        reason = _why_function_is_stale(source) if "cell" in source else _why_file_is_stale(source)
        if reason:
            sentences.append(f"{source['name']} {say(f'stale.{reason}')}")
    return sentences


def _why_function_is_stale(source: Source) -> str:
    """One of REASONS if the cell that defined a function was since run with other text. Else ""."""
    made = [place for place, run in enumerate(history.runs) if run.text.strip() == source["cell"].strip()]
    if not made:
        return ""
    cell_id, mention = history.runs[made[-1]].cell_id, rf"(?m)^def +{re.escape(source['name'])}\b"
    for run in reversed(history.runs[made[-1] + 1 :]):
        is_same_cell = cell_id is not None and run.cell_id == cell_id
        # Some editors send no cell ids. A failed cell that defines the same name is then taken as the same.
        is_lookalike = cell_id is None and run.has_failed and re.search(mention, run.text)
        if is_same_cell or is_lookalike:
            return "failed" if run.has_failed else "gone"
    return ""


def _why_file_is_stale(source: Source) -> str:
    """One of REASONS if the last run of the cell that writes a program did not write it, and else ""."""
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
    """The JavaScript of `sources.js`, preceded by the sentences that it needs in the current language."""
    sentences = json.dumps({reason: say(f"stale.{reason}") for reason in REASONS})
    return f"const STALE = {sentences};\n" + Path(__file__).with_suffix(".js").read_text("utf-8")


def with_stale_notice(html: str, sources: Sequence[Source], written: Mapping[str, Any] | None = None) -> str:
    """Wrap some HTML in a script that swaps it for a notice when one of its `sources` is edited.

    `written` is for the Summary: with it, the script also keeps the state of the written questions up to
    date.
    """
    if not history.kernel() or not (sources or written):
        return html
    notice_script = Path(__file__).with_name("stale_notice.js").read_text("utf-8")
    # Escape `<`, so that a `</script>` in the student's code cannot end the script.
    data = json.dumps({"sources": sources, "written": written}).replace("<", "\\u003c")
    start = f"watchSources(document.currentScript.parentElement, {data});"
    code = sources_script().replace("export ", "") + notice_script + start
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
    """Whether this code assigns the variable `name` in one of its top-level statements."""
    if name not in python:
        return False
    try:
        statements = ast.parse(python).body
    except (SyntaxError, ValueError):
        return False
    for statement in statements:
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store):
                    return True
    return False
