"""Read a notebook into plain cells, whichever editor saved or exported it.

`.ipynb` files are read as plain JSON and not with nbformat: students' files often break its schema, and it is
slow to import.
"""

import ast
import hashlib
import json
import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from autograder.messages import say
from autograder.run.inspection import parse

MOST_CELLS = 2000
MOST_CODE = 500_000
# Magics are not translated in a cell of more characters than this: IPython reads the whole cell again for
# each one, which would take too long.
MOST_FOR_IPYTHON = 20_000

WRITEFILE = re.compile(r"\s*%%(?:writefile|file)[ \t]+(?P<arguments>[^\n]*)\n?")
# Cell magics that just run the rest of their cell, so that their line can be dropped.
WRAPPING_MAGIC = re.compile(r"\s*%%(?:time|capture|prun)\b.*")
# A Markdown title of level 1 or 2. The group leaves out a final parenthesis, such as "(2 points)".
HEADING = re.compile(r"^##? ++(.*?\S)(?:[^\S\n]+\([^()\n]*\))?[^\S\n]*$", re.MULTILINE)
# A line that git writes into a file whose two versions it could not merge.
CONFLICT_MARKER = re.compile(rb"^(<{7}|\|{7}|={7}|>{7})( |\r?$)", re.MULTILINE)
# Signs that a `.py` file is an exported notebook: a cell separator such as `# %%` or `# In[1]:`, or a
# Markdown title inside a comment or a string.
CELL_MARKER = re.compile(r'^(# ?%%(?![a-z])|# ?In\[[ \d]*\]:|# \+( |$)|(# |""")#+ \w)', re.MULTILINE)


class NotANotebook(Exception):
    """A file cannot be read as a notebook. The message names the file and the cause."""


@dataclass(frozen=True)
class Cell:
    """One cell of a notebook, with the little that the grader needs of its saved outputs.

    `kind` is "code", "markdown" or "raw". `count` is the execution count, which tells in what order the
    student ran the cells. `shown` holds the text of the values that the cell displayed, `printed` the end of
    its last printed output, and `has_failed` whether it ended on an error. `reports` is the HTML that a
    graded cell displayed.
    """

    kind: str
    source: str
    id: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    count: int | None = None
    shown: tuple[str, ...] = ()
    attachments: Mapping[str, Any] = field(default_factory=dict)
    printed: str = ""
    has_failed: bool = False
    reports: tuple[str, ...] = ()

    @property
    def nbgrader(self) -> dict[str, Any]:
        """The cell's nbgrader metadata, such as `solution`, `grade` and `points`. Empty if it has none."""
        return _mapping(self.metadata.get("nbgrader"))

    @cached_property
    def grade_id(self) -> str:
        """The name that nbgrader knows this cell by, or ""."""
        return _text(self.nbgrader.get("grade_id"))

    @property
    def is_graded(self) -> bool:
        """Whether nbgrader gives this cell a mark: it is a test, a manually graded answer or a task."""
        return bool(self.nbgrader.get("grade") or self.nbgrader.get("task"))

    @property
    def is_locked(self) -> bool:
        """Whether nbgrader puts the master's text back in this cell before it runs a copy."""
        marks = self.nbgrader
        return not marks.get("solution") and bool(marks.get("grade") or marks.get("locked"))

    def named(self, grade_id: str) -> "Cell":
        """This cell under another `grade_id`."""
        if grade_id == self.grade_id:
            return self
        return replace(self, metadata={**self.metadata, "nbgrader": {**self.nbgrader, "grade_id": grade_id}})

    @property
    def points(self) -> float:
        points = self.nbgrader.get("points") if self.is_graded else 0
        return float(points) if isinstance(points, int | float) else 0.0

    @property
    def written_file(self) -> str:
        """The name of the file that the cell writes with `%%writefile`, or ""."""
        magic = WRITEFILE.match(self.source) if self.kind == "code" else None
        return magic["arguments"].strip() if magic else ""

    @property
    def body(self) -> str:
        """The cell without its `%%writefile` line."""
        return WRITEFILE.sub("", self.source, count=1) if self.written_file else self.source

    @cached_property
    def is_as_released(self) -> bool:
        """Whether the student left this cell as it was handed out.

        This recomputes the checksum that nbgrader stored in the cell, so it also works for a notebook from an
        earlier version of the course.
        """
        marks = self.nbgrader
        is_graded, is_solution = marks.get("grade", False), marks.get("solution", False)
        parts = [self.source, self.kind, is_graded, is_solution, self.is_locked, self.grade_id]
        if is_graded and isinstance(marks.get("points"), int | float):
            parts.append(float(marks["points"]))
        text = "".join(map(str, parts)).encode(errors="replace")
        return marks.get("checksum") == hashlib.md5(text, usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class Notebook:
    """A notebook's cells, and the name and the language of its kernel.

    `is_foreign` is true if Jupyter did not save it: it comes from Colab, a text export or nbformat 3.
    """

    cells: list[Cell]
    kernel: str = ""
    is_foreign: bool = True
    language: str = ""


def cell_to_json(cell: Cell, rank: int) -> dict[str, Any]:
    """A cell as nbformat 4.5 saves it, with no output. One that has no id gets one from its `rank`."""
    saved: dict[str, Any] = {"cell_type": cell.kind, "metadata": dict(cell.metadata)}
    if cell.kind == "code":
        saved |= {"execution_count": None, "outputs": []}
    elif cell.attachments:
        saved["attachments"] = dict(cell.attachments)
    return saved | {"id": cell.id or f"cell-{rank}", "source": cell.source}


def headings(cells: Sequence[Cell]) -> list[str]:
    """For each cell, the title of the section that it is in, or "" above the first title."""
    found, heading = [], ""
    for cell in cells:
        if cell.kind != "code" and not cell.nbgrader.get("solution"):
            without_code = re.sub(r"(?s)```.*?```", "", cell.source)
            if titles := HEADING.findall(without_code):
                heading = titles[-1]
        found.append(heading)
    return found


def as_text(data: bytes) -> str:
    """Decode a student's file as UTF-8, with Unix line ends. Invalid bytes are replaced, and never raise."""
    return _text(data.decode("utf-8-sig", errors="replace"))


def read_notebook(data: bytes, label: str) -> Notebook:
    """Read an `.ipynb` file of nbformat 3 or 4, or raise NotANotebook. `label` names it in messages.

    A field of the wrong type is treated as absent, so that a slightly damaged file still opens.
    """
    if not data.strip():
        raise NotANotebook(say("notebook.empty-file", file=label))
    try:
        content = _mapping(json.loads(data, strict=False))
    except (ValueError, RecursionError) as error:
        raise NotANotebook(_why_not_json(data, label)) from error
    sheets = _items(content.get("worksheets")) or [content]
    if not any(isinstance(sheet.get("cells"), list) for sheet in sheets):
        raise NotANotebook(say("notebook.no-cells", file=label))
    metadata = _mapping(content.get("metadata"))
    cells = [_cell(cell) for sheet in sheets for cell in _items(sheet.get("cells"))]
    kernel, language = (_text(_mapping(metadata.get("kernelspec")).get(key)) for key in ("name", "language"))
    is_foreign = "colab" in metadata or content.get("nbformat") != 4
    return _within_limits(Notebook(cells, kernel, is_foreign, language), label)


def _why_not_json(data: bytes, label: str) -> str:
    """The message that explains why a file named like a notebook is not valid JSON."""
    if marker := CONFLICT_MARKER.search(data):
        return say("notebook.conflict", file=label, line=data.count(b"\n", 0, marker.start()) + 1)
    if data.lstrip().startswith(b"<"):
        return say("notebook.web-page", file=label)
    return say("notebook.truncated", file=label)


def read_text_notebook(text: str, suffix: str, label: str) -> Notebook:
    """Read a notebook that Jupytext, Jupyter, VS Code or Colab exported as `.py` or `.md`.

    A `.py` file with no sign of cells becomes a notebook of one cell.
    """
    whole = _within_limits(Notebook([Cell("code", text)]), label)
    if suffix == ".py" and (WRITEFILE.match(text) or not CELL_MARKER.search(text)):
        return whole
    import jupytext

    try:
        with warnings.catch_warnings(action="ignore"):
            found = jupytext.reads(text, fmt=suffix)["cells"]
    except Exception as error:  # Jupytext may raise any kind of error on a damaged file.
        raise NotANotebook(say("notebook.truncated", file=label)) from error
    cells = [_cell(json.loads(json.dumps(cell, default=str))) for cell in found]
    # Drop the cells' ids: Jupytext invents them, so they match nothing in the master.
    restored = [part for cell in cells for part in _restored(replace(cell, id=""), suffix)]
    return _within_limits(Notebook([cell for cell in restored if cell.source.strip()]), label)


def _restored(cell: Cell, suffix: str) -> Iterator[Cell]:
    """Undo what an export did to one cell, and yield the cell or cells that it was before.

    Colab exports Markdown as strings and Jupyter as comments, and Jupytext reads both back as code.
    """
    if cell.kind != "code" or cell.grade_id:
        yield cell
    elif suffix == ".md":
        # In Markdown, a `>>>` example is fenced like a code cell, but it belongs to the statement.
        yield replace(cell, kind="markdown") if cell.source.startswith(">>>") else cell
    elif text := re.fullmatch(r'"""((?s:(?!""").)*)"""', cell.source):
        yield Cell("markdown", text[1].strip("\n"))
    elif cell.written_file and "(" in cell.body and not re.search(r"^[^#\n]", cell.body, re.MULTILINE):
        # Colab's export comments out the whole body of a `%%writefile` cell. The test for "(" tells that from
        # a cell left blank, whose comments hold no call.
        yield replace(cell, source=_uncommented(cell.source))
    else:
        # Comments that make up the whole cell, or follow its code after two blank lines, were Markdown.
        lines = cell.source.strip("\n").split("\n")
        end = max((n + 1 for n, line in enumerate(lines) if line and not line.startswith("#")), default=0)
        is_prose = not cell.written_file and (end == 0 or lines[end : end + 2] == ["", ""])
        yield replace(cell, source="\n".join(lines[:end] if is_prose else lines))
        if is_prose:
            yield Cell("markdown", _uncommented("\n".join(lines[end:])).strip("\n"))


def _uncommented(text: str) -> str:
    return re.sub(r"^# ?", "", text, flags=re.MULTILINE)


@lru_cache(maxsize=256)
def as_python(source: str) -> str:
    """Translate a cell into plain Python: its magics and `!` lines become calls on `get_ipython()`."""
    if magic := WRITEFILE.match(source):
        # Write IPython's translation ourselves, which saves the half second that importing it takes.
        body = source[magic.end() :].removesuffix("\n") + "\n"
        return f"get_ipython().run_cell_magic('writefile', {magic['arguments']!r}, {body!r})"
    while magic := WRAPPING_MAGIC.match(source):
        source = source[magic.end() :]
    if len(source) > MOST_FOR_IPYTHON or isinstance(parse(source), ast.Module):
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        with warnings.catch_warnings(action="ignore"):
            return str(TransformerManager().transform_cell(source))
    except Exception:  # IPython may raise any kind of error. Running the cell then shows a syntax error.
        return source


def statements_in(source: str) -> list[str]:
    """Split a cell's text into its top-level statements. A cell that has a magic is kept in one piece."""
    tree = parse(source)
    if not isinstance(tree, ast.Module):
        return [source]
    lines = source.split("\n")
    # Statements that share a line stay together.
    pairs = zip(tree.body, tree.body[1:], strict=False)
    cuts = [one.end_lineno for one, following in pairs if one.end_lineno != following.lineno]
    bounds = zip([0, *cuts], [*cuts, None], strict=True)
    return ["\n".join(lines[start:end]) for start, end in bounds] if tree.body else []


def _within_limits(notebook: Notebook, label: str) -> Notebook:
    if len(notebook.cells) > MOST_CELLS:
        raise NotANotebook(say("notebook.too-many-cells", file=label, most=MOST_CELLS))
    if sum(len(cell.source) for cell in notebook.cells if cell.kind == "code") > MOST_CODE:
        raise NotANotebook(say("notebook.too-much-code", file=label, most=MOST_CODE))
    return notebook


def _cell(cell: dict[str, Any]) -> Cell:
    count = cell.get("execution_count")
    outputs = _items(cell.get("outputs"))
    values = (_text(_mapping(output.get("data")).get("text/plain")) for output in outputs)
    as_saved = Cell(
        _text(cell.get("cell_type", "code")),
        _text(cell.get("source", cell.get("input"))),
        _text(cell.get("id")),
        _mapping(cell.get("metadata")),
        count if isinstance(count, int) else None,
        tuple(value[:200] for value in values if value),
        _mapping(cell.get("attachments")),
        "".join(_text(output.get("text"))[-500:] for output in outputs[-1:]),
        any(output.get("output_type") == "error" for output in outputs),
    )
    plain = _with_composed_accents(as_saved)
    if not plain.is_graded:
        return plain
    pages = (_text(_mapping(output.get("data")).get("text/html")) for output in outputs)
    return replace(plain, reports=tuple(filter(None, pages)))


def _with_composed_accents(cell: Cell) -> Cell:
    """Undo the splitting of each accented letter into a letter and an accent, which some editors do.

    The cell would otherwise differ from the one that was handed out. Code that the student changed is left
    alone, since its strings must run as they were typed.
    """
    if unicodedata.is_normalized("NFC", cell.source) or cell.is_as_released:
        return cell
    composed = replace(cell, source=unicodedata.normalize("NFC", cell.source))
    return composed if cell.kind != "code" or composed.is_as_released else cell


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(value: Any) -> str:
    """A JSON field as text with Unix line ends. nbformat stores text as a string or as a list of lines."""
    if isinstance(value, list):
        value = "".join(line for line in value if isinstance(line, str))
    if not isinstance(value, str):
        return ""
    # JSON can hold a lone surrogate, which cannot be written to a file or a database: replace it.
    return value.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n")
