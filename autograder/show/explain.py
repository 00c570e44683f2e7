"""A short explanation of a beginner's error, to go under Python's own message."""

import ast
import builtins
import keyword
import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from autograder.messages import knows, say
from autograder.notebook import as_python
from autograder.run.inspection import names_bound

# Each pattern leads to the id of an explanation. It is searched in two lines of text: "ErrorType: message",
# then the faulty line of code. The first that matches wins, and its named groups fill the sentence's blanks.
CAUSES = {
    r"^SyntaxError.*\n\s*%%writefile": "explain.second-writefile",
    r"^SyntaxError.*\n.*\d\s*%\s*([,\])#]|$)": "explain.percent",
    r"invalid character '(?P<character>[²³])'": "explain.power",
    r"invalid character '(?P<character>.)'": "explain.character",
    r"invalid non-printable character": "explain.invisible",
    r"'(?P<bracket>.)' was never closed": "explain.never-closed",
    r"^SyntaxError: (unmatched|closing parenthesis)": "explain.unmatched",
    r"expected ':'": "explain.colon",
    r"^SyntaxError: unterminated": "explain.quote",
    r"Maybe you meant '=='": "explain.equals",
    r"forgot a comma": "explain.comma",
    r"invalid decimal literal": "explain.product",
    r"^SyntaxError.*\n.*\|.+\|": "explain.bars",
    r"expected an indented block": "explain.missing-indent",
    r"unexpected indent": "explain.extra-indent",
    r"unindent does not match": "explain.uneven-indent",
    r"'return' outside function": "explain.return-outside",
    r"^TypeError.* for \^:": "explain.caret",
    r"^TypeError.*positional arguments?\b": "explain.arguments",
    r"^\w+Error.*'NoneType'": "explain.none",
    r"^ValueError: (invalid literal|could not convert string)": "explain.not-a-number",
    r"^ValueError.*values to unpack": "explain.unpack",
    r"^ValueError.*not in list": "explain.not-in-list",
    r"arrays can be converted to Python scalars": "explain.one-number",
    r"could not be broadcast|boolean index did not|too many indices|out of bounds for axis": "explain.shapes",
    r"'list' object has no attribute '(mean|std|sum|min|max|shape)'|for (unary ~|%): '(list|range)'": (
        "explain.not-an-array"
    ),
}


def advice(kind: str, message: str, source: str = "", line: int | None = None) -> str:
    """Explain what an error of this `kind` and `message` usually means, or return "".

    `source` is the faulty line of code, and `line` its number.
    """
    for pattern, message_id in CAUSES.items():
        if found := re.search(pattern, f"{kind}: {message}\n{source}"):
            return say(message_id, line=line, **found.groupdict())
    return say(f"advice.{kind}") if knows(f"advice.{kind}") else ""


def explanation(
    error: BaseException, cell: str, known: Collection[str], code_cells: Sequence[str], failed: Sequence[str]
) -> str:
    """Explain an error that a notebook's `cell` just raised, or return "" if there is nothing useful to add.

    `known` are the names defined in the kernel. `code_cells` are the notebook's cells as last saved, and
    `failed` are the cells whose last run ended on an error, the latest first.
    """
    if re.search(r"^[ \t]*%%writefile", cell, re.MULTILINE) and not cell.lstrip().startswith("%%writefile"):
        return say("explain.writefile")
    if isinstance(error, KeyboardInterrupt):
        return say("explain.interrupted")
    if isinstance(error, SyntaxError):
        precise = _precise(error, cell)
        return advice(type(precise).__name__, precise.msg, precise.text or "", precise.lineno)
    if type(error) is NameError and error.name:
        return _unknown_name(error.name, cell, known, code_cells, failed)
    if isinstance(error, NotImplementedError) or "ellipsis" in str(error):
        return say("explain.blank")
    usual = advice(type(error).__name__, str(error))
    if isinstance(error, AttributeError) and error.name and not usual:
        close = get_close_matches(error.name, [name for name in dir(error.obj) if name[0] != "_"], n=1)
        return say("explain.misspelt", name=error.name, close=close[0]) if close else ""
    return usual


def _precise(error: SyntaxError, cell: str) -> SyntaxError:
    """Get Python's own syntax error for a cell of which IPython says only "incomplete input"."""
    try:
        if error.msg == "incomplete input":
            ast.parse(as_python(cell))
    except SyntaxError as precise:
        return precise
    return error


def _unknown_name(
    name: str, cell: str, known: Collection[str], code_cells: Sequence[str], failed: Sequence[str]
) -> str:
    """Explain a NameError: a cell failed or was not run, a word lacks its quotes, or a name is misspelt."""
    definition = re.compile(rf"^((def|class) +{re.escape(name)}\b|{re.escape(name)} *=[^=])", re.MULTILINE)
    if any(definition.search(text) for text in failed if text != cell):
        return say("explain.its-cell-failed", name=name)
    first_names = names_bound(as_python(code_cells[0])) if code_cells else {"TestSuite"}
    if name in first_names:
        return say("explain.first-cell", name=name)
    if "check_form(" in cell and re.search(rf"[=,\[(] *{re.escape(name)} *([,\])#]|$)", cell, re.MULTILINE):
        return say("explain.unquoted", name=name)
    defining_cells = [text for text in code_cells if definition.search(text) and text.strip() != cell.strip()]
    own = [each for each in known if not each.startswith("_")]
    close = get_close_matches(name, [*own, *dir(builtins), *keyword.kwlist], n=1, cutoff=0.8)
    if not close or len(name) < 3:
        return say("explain.not-run", name=name) if defining_cells else say("advice.NameError")
    # A similar name exists. If it is the answer to another question, the likeness is chance, and the cell
    # that defines `name` was not run. If our own test cell asked for `name`, the student misspelt the
    # definition.
    is_another_answer = any(f"TestSuite({close[0]})" in text for text in code_cells)
    if is_another_answer and defining_cells:
        return say("explain.not-run", name=name)
    if f"TestSuite({name})" in cell and cell.strip() in map(str.strip, code_cells):
        return say("explain.misspelt-definition", name=name, close=close[0])
    return say("explain.misspelt", name=name, close=close[0])
