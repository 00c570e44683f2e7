"""How a cell reads once exported to Capytale. Grading needs it too, to know an untouched cell."""

import re

from autograder.messages import in_every_language, say
from autograder.notebook import Cell

MODULE = "voisins_capytale"
MODULE_IMPORT = re.compile(rf"^(from|import) {MODULE}\b.*", re.MULTILINE)
# Capytale has no `%%writefile`: this function of the attached module stands for it.
WRITERS = in_every_language("capytale.writer")
ANY_WRITER = f"(?:{'|'.join(WRITERS)})"


def exported(cell: Cell) -> str:
    return _exported(cell, say("capytale.writer"), say("capytale.keep-line"))


def every_export(cell: Cell) -> list[str]:
    """A copy may be graded in another language than it was exported in."""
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
    """An activity stands alone, so a link to another notebook would lead nowhere."""
    return re.sub(r"\[([^\]]*)\]\([^):]*\.ipynb[^)]*\)", r"\1", markdown)
