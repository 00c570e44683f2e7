"""Candidate edits of what a program prints, and of how it asks for its input."""

import ast
import re

from autograder.mending.candidates.editor import Editor, Rarity
from autograder.mending.edit import Splice
from autograder.model import FaultKind

OUTPUT = FaultKind.OUTPUT
# A field of an f-string, with its format if it has one: `{total}` or `{share:.2f}`.
FIELD = re.compile(r"\{[^{}:]+(?P<format>(?::[^{}]*)?)\}")
DECIMALS = re.compile(r"(?<=[%:]\.)\d+(?=f)")


def offer_output_edits(editor: Editor, node: ast.AST) -> None:
    """Offer the edits of one call to `print` or `input`, or of one text that is printed."""
    code, decimals = editor.code, editor.vocabulary.decimals
    match node:
        case ast.Call(ast.Name("input"), [prompt]):
            editor.offer(Rarity.OBVIOUS, OUTPUT, node, Splice(code.start(prompt), code.end(prompt), ""))
        case ast.Expr(ast.Call(ast.Name("print")) as call):
            editor.replace(Rarity.USUAL, OUTPUT, node, "pass")
            _edit_print(editor, node, call)
        case ast.Call(ast.Name("round" | "str"), [number, *_]) if decimals:
            editor.replace(Rarity.USUAL, OUTPUT, node, f'format({code.source(number)}, ".{decimals}f")')
        case ast.JoinedStr() | ast.Constant(str()):
            _edit_printed_text(editor, node)


def _edit_print(editor: Editor, statement: ast.Expr, call: ast.Call) -> None:
    code, vocabulary = editor.code, editor.vocabulary
    for keyword in call.keywords:
        before: list[ast.expr | ast.keyword] = [*call.args, *call.keywords[: call.keywords.index(keyword)]]
        start = code.end(before[-1]) if before else code.start(keyword)
        editor.offer(Rarity.USUAL, OUTPUT, call, Splice(start, code.end(keyword), ""))
    if not call.args:
        return
    first, last = call.args[0], call.args[-1]
    for keyword_text in ('end=" "', 'sep=""', r'sep="\n"'):
        editor.wrap(Rarity.COMMON, OUTPUT, last, "", f", {keyword_text}")
    if isinstance(first, ast.Constant) and len(call.args) > 1:
        editor.offer(Rarity.USUAL, OUTPUT, call, Splice(code.start(first), code.start(call.args[1]), ""))
    if len(call.args) > 1:
        editor.offer(Rarity.COMMON, OUTPUT, call, Splice(code.start(first), code.start(last), ""))
    if isinstance(last, ast.Constant | ast.JoinedStr | ast.Starred):
        return
    if vocabulary.decimals:
        editor.wrap(Rarity.USUAL, OUTPUT, last, "format(", f', ".{vocabulary.decimals}f")')
    if len(call.args) == 1:
        for label in vocabulary.labels:
            editor.wrap(Rarity.USUAL, OUTPUT, last, f"{label.strip()!r}, ", "")
    # A list that is printed with its brackets: on one line, an item a line, or a row a line.
    items = code.operand(last)
    editor.replace(Rarity.USUAL, OUTPUT, last, f"*{items}")
    editor.replace(Rarity.USUAL, OUTPUT, statement, rf'print(*{items}, sep="\n")')
    editor.replace(Rarity.USUAL, OUTPUT, statement, f"for _row in {items}: print(*_row)")


def _edit_printed_text(editor: Editor, node: ast.expr) -> None:
    code, vocabulary = editor.code, editor.vocabulary
    text, start = code.source(node), code.start(node)

    def retype(found: re.Match[str], group: int | str, new: str) -> None:
        editor.offer(
            Rarity.USUAL, OUTPUT, node, Splice(start + found.start(group), start + found.end(group), new)
        )

    if vocabulary.decimals:
        for digits in DECIMALS.finditer(text):
            retype(digits, 0, str(vocabulary.decimals))
        for field in FIELD.finditer(text):
            retype(field, "format", f":.{vocabulary.decimals}f")
    if isinstance(node, ast.Constant) and FIELD.search(text):
        editor.wrap(Rarity.USUAL, OUTPUT, node, "f", "")
    # The words before the first value are a label, which may be worded otherwise than the cases want.
    if label := re.match(r"""f?["']([^"'{%]*[^\W\d][^"'{%]*)""", text):
        retype(label, 1, "")
        for wanted in vocabulary.labels:
            retype(label, 1, wanted)
            retype(label, 1, wanted.strip())
    if text[1:-1] in (",", ", ", ";", "\\t", "", "  "):
        editor.replace(Rarity.USUAL, OUTPUT, node, '" "')
