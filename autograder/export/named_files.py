"""Choose, among the files that lie beside a notebook, those that it needs. The others may be private."""

import re
from collections.abc import Callable, Iterable, Sequence

from autograder.notebook import Cell, as_text


def named_files(
    cells: Sequence[Cell], paths: Iterable[str], read: Callable[[str], bytes]
) -> dict[str, bytes]:
    """The files that these cells name or import, and those that these modules do in turn, by path.

    `read` gives the content of one of `paths`. To name a folder is to name all that it holds.
    """
    text = "\n".join(cell.source for cell in cells)
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    found: dict[str, bytes] = {}
    left = list(paths)
    while new := {path: read(path) for path in left if _is_named(path, text) or _is_imported(path, code)}:
        found |= new
        left = [path for path in left if path not in new]
        text = code = "\n".join(as_text(content) for path, content in new.items() if path.endswith(".py"))
    return found


def _is_named(path: str, text: str) -> bool:
    """Whether the text has the file's name or a folder's, and not merely as a piece of a longer name."""
    parts = (re.escape(part) for part in path.split("/") if part in text)
    return any(re.search(rf"(?<![\w.-]){part}(?![\w-]|\.\w)", text) for part in parts)


def _is_imported(path: str, code: str) -> bool:
    """Whether a line of the code loads this module, or its package. The code need not compile."""
    top = path.removesuffix(".py").split("/")[0]
    loading_lines = (line for line in code.split("\n") if re.search(r"import|^\s*%run\b", line))
    return path.endswith(".py") and any(top in re.findall(r"[\w-]+", line) for line in loading_lines)
