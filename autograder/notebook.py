"""The one notebook reader: plain cells, whichever editor saved or exported them.

`.ipynb` files are read with no schema, since a student's often break it, and nbformat is slow to import.
"""

import ast
import hashlib
import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from autograder.messages import say
from autograder.run.inspection import parse

CURRENT_FORMATS = [(4, 4), (4, 5)]
MOST_CELLS = 2000
MOST_CODE = 500_000
# IPython reads the whole cell again for each magic.
MOST_FOR_IPYTHON = 20_000

WRITEFILE = re.compile(r"\s*%%(?:writefile|file)[ \t]+(?P<arguments>[^\n]*)\n?")
# These run the rest of their cell as a plain cell would.
WRAPPING_MAGIC = re.compile(r"\s*%%(?:time|capture|prun)\b.*")
# A title, less the brackets that close it and give its points.
HEADING = re.compile(r"^##? +(.+?)(?:\s+\([^()]*\))?\s*$", re.MULTILINE)
# A line that git writes into a file whose two versions it could not merge.
CONFLICT_MARKER = re.compile(rb"^(<{7}|\|{7}|={7}|>{7})( |\r?$)", re.MULTILINE)
# Signs that a script has cells: their markers, or a title in a comment or a string.
CELL_MARKER = re.compile(r'^(# ?%%(?![a-z])|# ?In\[[ \d]*\]:|# \+( |$)|(# |""")#+ \w)', re.MULTILINE)


class NotANotebook(Exception):
    """The message names the file and the cause."""


@dataclass(frozen=True)
class Cell:
    """`count` tells the order in which the student ran the cells.

    Of its saved outputs, `shown` holds the values, as text, and `printed` the end of what it printed last.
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

    @property
    def nbgrader(self) -> dict[str, Any]:
        return _mapping(self.metadata.get("nbgrader"))

    @cached_property
    def grade_id(self) -> str:
        return _text(self.nbgrader.get("grade_id"))

    @property
    def points(self) -> float:
        points = self.nbgrader.get("points") if self.nbgrader.get("grade") or self.nbgrader.get("task") else 0
        return float(points) if isinstance(points, int | float) else 0.0

    @property
    def written_file(self) -> str:
        """The file that the cell writes with `%%writefile`, or ""."""
        magic = WRITEFILE.match(self.source) if self.kind == "code" else None
        return magic["arguments"].strip() if magic else ""

    @property
    def body(self) -> str:
        """The cell without its `%%writefile` line."""
        return WRITEFILE.sub("", self.source, count=1) if self.written_file else self.source

    @cached_property
    def is_as_released(self) -> bool:
        """Whether it still has the checksum that nbgrader gave it, in whichever version of the course."""
        marks = self.nbgrader
        is_graded, is_solution = marks.get("grade", False), marks.get("solution", False)
        is_locked = not is_solution and (is_graded or marks.get("locked", False))
        parts = [self.source, self.kind, is_graded, is_solution, is_locked, self.grade_id]
        if is_graded and isinstance(marks.get("points"), int | float):
            parts.append(float(marks["points"]))
        text = "".join(map(str, parts)).encode(errors="replace")
        return marks.get("checksum") == hashlib.md5(text, usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class Notebook:
    """`is_foreign` is true of a format that JupyterLab does not save."""

    cells: list[Cell]
    kernel: str = ""
    is_foreign: bool = True


def headings(cells: Sequence[Cell]) -> list[str]:
    """For each cell, the last title at or above it, or ""."""
    found, heading = [], ""
    for cell in cells:
        if cell.kind != "code" and not cell.nbgrader.get("solution"):
            heading = [heading, *HEADING.findall(re.sub(r"(?s)```.*?```", "", cell.source))][-1]
        found.append(heading)
    return found


def as_text(data: bytes) -> str:
    return _text(data.decode("utf-8-sig", errors="replace"))


def read_notebook(data: bytes, label: str) -> Notebook:
    """Read nbformat 3 or 4. A field of the wrong type counts as absent."""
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
    kernel = _text(_mapping(metadata.get("kernelspec")).get("name"))
    version = content.get("nbformat"), content.get("nbformat_minor")
    return _within_limits(
        Notebook(cells, kernel, "colab" in metadata or version not in CURRENT_FORMATS), label
    )


def _why_not_json(data: bytes, label: str) -> str:
    if marker := CONFLICT_MARKER.search(data):
        return say("notebook.conflict", file=label, line=data.count(b"\n", 0, marker.start()) + 1)
    if data.lstrip().startswith(b"<"):
        return say("notebook.web-page", file=label)
    return say("notebook.truncated", file=label)


def read_text_notebook(text: str, suffix: str, label: str) -> Notebook:
    """Read a `.py` or `.md` file that Jupytext, Jupyter, VS Code or Colab exported, or pasted cells."""
    whole = _within_limits(Notebook([Cell("code", text)]), label)
    if suffix == ".py" and (WRITEFILE.match(text) or not CELL_MARKER.search(text)):
        return whole
    import jupytext

    try:
        with warnings.catch_warnings(action="ignore"):
            found = jupytext.reads(text, fmt=suffix)["cells"]
    except Exception as error:  # It states no error of its own.
        raise NotANotebook(say("notebook.truncated", file=label)) from error
    cells = [_cell(json.loads(json.dumps(cell, default=str))) for cell in found]
    # Jupytext makes up ids, which say nothing of the master's.
    restored = [part for cell in cells for part in _restored(replace(cell, id=""), suffix)]
    return _within_limits(Notebook([cell for cell in restored if cell.source.strip()]), label)


def _restored(cell: Cell, suffix: str) -> Iterator[Cell]:
    """Jupytext leaves as code what other tools made of text: Colab's strings and Jupyter's comments."""
    if cell.kind != "code" or cell.grade_id:
        yield cell
    elif suffix == ".md":
        # An example in a statement is fenced as a cell is.
        yield replace(cell, kind="markdown") if cell.source.startswith(">>>") else cell
    elif text := re.fullmatch(r'"""((?s:(?!""").)*)"""', cell.source):
        yield Cell("markdown", text[1].strip("\n"))
    elif cell.written_file and "(" in cell.body and not re.search(r"^[^#\n]", cell.body, re.MULTILINE):
        # Colab comments out a whole program. With no call in them, these would be a stub's own comments.
        yield replace(cell, source=_uncommented(cell.source))
    else:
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
    """A cell as the kernel runs it: its magics and shell lines become calls on `get_ipython()`."""
    if magic := WRITEFILE.match(source):
        # What IPython would give, without the half second that it takes to import.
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
    except Exception:  # It states no error of its own, and Jupyter too takes any for a syntax error.
        return source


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
    return Cell(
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


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(value: Any) -> str:
    if isinstance(value, list):
        value = "".join(line for line in value if isinstance(line, str))
    if not isinstance(value, str):
        return ""
    # JSON can hold half a surrogate pair, which no file or database can.
    return value.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n")
