"""Detect that a report or a simulator is out of date, because the student's code has changed since.

A "source" records the text of a cell or a file at the time it was tested. The kernel can tell when that cell
is run again, but only the browser sees it being edited, so `sources.js` does the same check in the page.
A report carries its sources in its HTML, so the check can also be made on a saved notebook.
"""

import ast
import dis
import hashlib
import inspect
import json
import linecache
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from autograder.messages import say
from autograder.notebook import WRITEFILE, Cell
from autograder.objects import functions_of, is_own_class
from autograder.show import history
from autograder.show.html import banner

Source = dict[str, Any]

REASONS = ("changed", "file-changed", "failed", "gone", "not-written", "retested")
# In a report's HTML, the text that comes just before its sources. Every release has saved it.
BEFORE_SOURCES = "(document.currentScript.parentElement, "
# The start of the HTML that stands in for a report whose code was out of date when it was tested.
OUTDATED_REPORT = '<div class="autograder-report" role="status">'
# A line that a program's cell has before the student writes in it.
UNFINISHED_LINE = re.compile(r"^(#|raise NotImplementedError).*", re.MULTILINE)


def function_sources(*functions: object, alias: str = "") -> list[Source]:
    """Find the cells that define these functions, and the functions and variables that they use.

    Each source is `{"name": ..., "cell": the cell's text}`. If the notebook gave a function a second name
    with `=`, pass it as `alias` to include that cell too.
    """
    executed = history.executed_cells()
    cells: dict[str, str | None] = {}
    if alias:
        cells[alias] = next((typed for typed, python in executed if _assigns(python, alias)), None)
    waiting, seen = list(functions), set[object]()
    while waiting:
        function = waiting.pop(0)
        if isinstance(function, type):
            if is_own_class(function) and function not in seen:
                seen.add(function)
                heading = re.compile(rf"(?m)^class +{re.escape(function.__name__)}\b")
                cells[function.__name__] = next(
                    (typed for typed, _ in executed if heading.search(typed)), None
                )
                waiting += functions_of(function)
            continue
        function = inspect.unwrap(function) if callable(function) else function
        if not isinstance(function, FunctionType) or function in seen:
            continue
        seen.add(function)
        compiled = "".join(linecache.getlines(function.__code__.co_filename)).strip()
        cell = next((typed for typed, python in executed if python.strip() == compiled), None)
        if not cell:
            continue
        if function.__name__.isidentifier():
            # A method goes by the name of its class.
            is_method = "." in function.__qualname__ and "<locals>" not in function.__qualname__
            cells[function.__qualname__.partition(".")[0] if is_method else function.__name__] = cell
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


def outdated_notice(sources: Sequence[Source]) -> str:
    """The HTML to show in place of a report whose sources are out of date, or "" if none is."""
    lines = [f"⚠️ {escape(sentence)}" for sentence in outdated(sources)]
    return f"{OUTDATED_REPORT}{banner('neutral', '<br>'.join(lines))}</div>" if lines else ""


def _why_function_is_stale(source: Source) -> str:
    """One of REASONS if the cell that defined a function was since run with other text. Else ""."""
    made = [place for place, run in enumerate(history.runs) if run.text.strip() == source["cell"].strip()]
    if not made:
        return ""
    cell_id, mention = history.runs[made[-1]].cell_id, rf"(?m)^(def|class) +{re.escape(source['name'])}\b"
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


def with_stale_notice(html: str, sources: Sequence[Source], summary: Mapping[str, Any] | None = None) -> str:
    """Wrap a report's HTML in a script that swaps it for a notice when one of its `sources` is edited.

    Jupyter strips scripts and `<style>` from a notebook that it does not trust, such as one that comes from
    another computer. So the report is saved folded, under a sentence that says it may be out of date, and
    unfolds only where scripts run.

    The Summary also passes `summary`, what the script needs to follow the written questions and later tests.
    """
    if not history.kernel() or not (sources or summary):
        return html
    notice_script = Path(__file__).with_name("stale_notice.js").read_text("utf-8")
    # Escape `<`, so that a `</script>` in the student's code cannot end the script.
    data = json.dumps({"sources": sources, "summary": summary}).replace("<", "\\u003c")
    code = sources_script().replace("export ", "") + notice_script + f"watchSources{BEFORE_SOURCES}{data});"
    # A `<script>` cannot find its own output in every editor, but an event handler can.
    unfold = "this.parentElement.open = true; this.previousElementSibling.style.display = 'none'"
    folded = (
        f'<details><summary style="cursor:pointer;display:list-item;padding:8px 0">'
        f'{escape(say("stale.unchecked"))}</summary><style onload="{unfold}"></style>{html}</details>'
    )
    tested = "" if summary else f' data-tested="{digest_of(sources)}"'
    return (
        f'<div data-shown-at="{time.time()}"{tested}>'
        '<div class="autograder-stale" role="status" style="display:none;white-space:pre-line">'
        f"{banner('neutral', '')}</div>{folded}<script>(() => {{{code}}})()</script></div>"
    )


def digest_of(sources: Sequence[Source]) -> str:
    """A short text by which a page tells whether two reports tested the same code."""
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:16]


def is_saved_report_stale(html: str, cells: Sequence[Cell], folder: Path) -> bool:
    """Whether a report that was saved in a notebook tested other code than the notebook's `cells` now hold.

    `folder` is the notebook's, where a program that no cell writes is looked for.
    """
    if html.startswith(OUTDATED_REPORT):
        return True
    _, call, after_call = html.rpartition(BEFORE_SOURCES)
    if not call:
        return False
    code_cells = [cell for cell in cells if cell.kind == "code"]
    try:
        data, _ = json.JSONDecoder().raw_decode(after_call)
        return not all(_is_still_held(source, code_cells, folder) for source in data["sources"])
    except (ValueError, LookupError, TypeError, AttributeError):
        # The saved output is damaged, so nothing shows which code it tested.
        return True


def _is_still_held(source: Source, code_cells: Sequence[Cell], folder: Path) -> bool:
    """Whether the text of a source is still that of its cell, or of its file if no cell wrote it."""
    if "cell" in source:
        return _filled_lines(source["cell"]) in [_filled_lines(cell.source) for cell in code_cells]
    tested = _filled_lines(source["file"] or "")
    writers = [cell for cell in code_cells if source["name"] in cell.written_file]
    appended = [cell.body for cell in writers if {"-a", "--append"} & set(cell.written_file.split())]
    for writer in writers:
        if tested in (_filled_lines(writer.body), _filled_lines("\n".join([writer.body, *appended]))):
            return True
    if source["fromCell"] or any(UNFINISHED_LINE.sub("", cell.body).strip() for cell in writers):
        return False
    # The cell is still blank, so the student writes the program in an editor.
    [on_disk] = program_sources(folder / Path(source["name"]).name)
    return tested == _filled_lines(on_disk["file"] or "")


def _filled_lines(code: str) -> list[str]:
    return [line.rstrip() for line in code.split("\n") if line.strip()]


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
