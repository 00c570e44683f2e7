"""How a cell reads once exported to Capytale. Grading needs it too, to know an untouched cell."""

import re

from autograder.messages import say
from autograder.notebook import Cell

MODULE = "voisins_capytale"
MODULE_IMPORT = re.compile(rf"^(from|import) {MODULE}\b.*", re.MULTILINE)
# Capytale has no `%%writefile`: this function of the attached module stands for it.
WRITER = "ecrire_fichier"


def exported(cell: Cell) -> str:
    if cell.kind != "code":
        return re.sub(r"%%writefile(?: [\w.]+(?=`))?", WRITER, without_links(cell.source))
    if cell.written_file:
        call = f"{WRITER}(\"{cell.written_file}\", r'''\n{cell.body.rstrip()}\n''')"
        return f"{call}  # {say('capytale.keep-line')}"
    return cell.source


def without_links(markdown: str) -> str:
    """An activity stands alone, so a link to another notebook would lead nowhere."""
    return re.sub(r"\[([^\]]*)\]\([^):]*\.ipynb[^)]*\)", r"\1", markdown)
