"""Rewrite a cell for Capytale, the French schools' notebook platform, which has no `%%writefile`.

This lies outside `export/` because grading needs it too, to recognise a cell that a student left untouched.
"""

import re

from autograder.messages import in_every_language, say
from autograder.notebook import Cell

# The module that the teacher attaches to a Capytale activity. It holds the grader and the cases.
MODULE = "voisins_capytale"
MODULE_IMPORT = re.compile(rf"^(from|import) {MODULE}\b.*", re.MULTILINE)
# The name, in each language, of that module's function which replaces `%%writefile`.
WRITERS = in_every_language("capytale.writer")
ANY_WRITER = f"(?:{'|'.join(WRITERS)})"


def exported(cell: Cell) -> str:
    """The text of this cell in a notebook exported to Capytale, in the current language."""
    return _exported(cell, say("capytale.writer"), say("capytale.keep-line"))


def every_export(cell: Cell) -> list[str]:
    """The exported text of this cell in each language, since a copy may be graded in another one."""
    words = zip(WRITERS, in_every_language("capytale.keep-line"), strict=True)
    return [_exported(cell, writer, remark) for writer, remark in words]


def _exported(cell: Cell, writer: str, remark: str) -> str:
    if cell.kind != "code":
        return re.sub(r"%%writefile(?: [\w.]+(?=`))?", writer, without_links(cell.source))
    if cell.written_file:
        call = f"{writer}(\"{cell.written_file}\", r'''\n{cell.body.rstrip()}\n''')"
        return f"{call}  # {remark}"
    return cell.source


def without_links(markdown: str) -> str:
    """Replace each link to another notebook with its text: an exported activity has no other notebook."""
    return re.sub(r"\[([^\]]*)\]\([^):]*\.ipynb[^)]*\)", r"\1", markdown)
