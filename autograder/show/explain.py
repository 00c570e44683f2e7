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

# By a part of Python's own message, likeliest first.
SYNTAX_CAUSES = {
    "unmatched": "explain.unmatched",
    "does not match opening": "explain.unmatched",
    "expected ':'": "explain.colon",
    "unterminated": "explain.quote",
    "Maybe you meant '=='": "explain.equals",
    "forgot a comma": "explain.comma",
    "invalid decimal literal": "explain.product",
    "expected an indented block": "explain.missing-indent",
    "unexpected indent": "explain.extra-indent",
    "unindent does not match": "explain.uneven-indent",
    "outside function": "explain.return-outside",
}


def explanation(
    error: BaseException, cell: str, known: Collection[str], code_cells: Sequence[str], failed: Sequence[str]
) -> str:
    """What to tell the student, or "".

    `cell` raised the error, and `known` are the kernel's names. `code_cells` are those of the notebook as it
    was last saved, and `failed` those whose last run stopped on an error, the latest first.
    """
    if re.search(r"^\s*%%writefile", cell, re.MULTILINE) and not cell.lstrip().startswith("%%writefile"):
        return say("explain.writefile")
    if isinstance(error, KeyboardInterrupt):
        return say("explain.interrupted")
    if isinstance(error, SyntaxError) and (cause := _syntax_cause(_precise(error, cell))):
        return cause
    if type(error) is NameError and error.name:
        return _unknown_name(error.name, cell, known, code_cells, failed)
    if isinstance(error, NotImplementedError) or "ellipsis" in str(error):
        return say("explain.blank")
    if isinstance(error, AttributeError) and error.name:
        close = get_close_matches(error.name, [name for name in dir(error.obj) if name[0] != "_"], n=1)
        return say("explain.misspelt", name=error.name, close=close[0]) if close else ""
    if isinstance(error, TypeError) and "for ^:" in str(error):
        return say("explain.caret")
    return say(f"advice.{type(error).__name__}") if knows(f"advice.{type(error).__name__}") else ""


def _precise(error: SyntaxError, cell: str) -> SyntaxError:
    """IPython says only « incomplete input » of a cell that ends too soon. Python's parser says why."""
    try:
        if error.msg == "incomplete input":
            ast.parse(as_python(cell))
    except SyntaxError as precise:
        return precise
    return error


def _syntax_cause(error: SyntaxError) -> str:
    if bracket := re.match(r"'(.)' was never closed", error.msg):
        return say("explain.never-closed", bracket=bracket[1], line=error.lineno)
    if character := re.match(r"invalid (?:non-printable )?character (?:'(.)' )?", error.msg):
        if character[1] in ("²", "³"):
            return say("explain.power", character=character[1], power=2 if character[1] == "²" else 3)
        return say("explain.character", character=character[1]) if character[1] else say("explain.invisible")
    return next((say(cause) for words, cause in SYNTAX_CAUSES.items() if words in error.msg), "")


def _unknown_name(
    name: str, cell: str, known: Collection[str], code_cells: Sequence[str], failed: Sequence[str]
) -> str:
    definition = re.compile(rf"^(def +{re.escape(name)}\b|{re.escape(name)} *=[^=])", re.MULTILINE)
    if any(definition.search(text) for text in failed if text != cell):
        return say("explain.its-cell-failed", name=name)
    first_names = names_bound(as_python(code_cells[0])) if code_cells else {"TestSuite"}
    if name in first_names:
        return say("explain.first-cell", name=name)
    homes = [text for text in code_cells if definition.search(text) and text.strip() != cell.strip()]
    own = [each for each in known if not each.startswith("_")]
    close = get_close_matches(name, [*own, *dir(builtins), *keyword.kwlist], n=1, cutoff=0.8)
    if not close or len(name) < 3:
        return say("explain.not-run", name=name) if homes else say("advice.NameError")
    # A test asks for the right name, so it is the definition that is misspelt. A name that the notebook
    # defines too is another question's, which only looks alike.
    is_another_answer = any(f"TestSuite({close[0]})" in text for text in code_cells)
    if is_another_answer and homes:
        return say("explain.not-run", name=name)
    if f"TestSuite({name})" in cell and cell.strip() in map(str.strip, code_cells):
        return say("explain.misspelt-definition", name=name, close=close[0])
    return say("explain.misspelt", name=name, close=close[0])
