"""Candidate edits of what a program prints."""

import ast
import re
from collections.abc import Sequence
from itertools import takewhile

from autograder.mending.candidates.editor import Editor, Rarity
from autograder.mending.edit import Splice
from autograder.model import FaultKind

OUTPUT = FaultKind.OUTPUT
# A field of an f-string, with its format if it has one: `{total}` or `{share:.2f}`.
FIELD = re.compile(r"\{[^{}:]+(?P<format>(?::[^{}]*)?)\}")
DECIMALS = re.compile(r"(?<=[%:]\.)\d+(?=f)")


def offer_output_edits(editor: Editor, node: ast.AST) -> None:
    """Offer the edits of one call to `print`, or of one text that is printed."""
    code, decimals = editor.code, editor.vocabulary.decimals
    match node:
        case ast.Expr(ast.Call(ast.Name("print")) as call):
            if code.has_own_lines(node):
                _drop_prints(editor, node, call)
            _edit_print(editor, node, call)
            _print_with_a_label(editor, call)
        case ast.For(body=[ast.Expr(ast.Call(ast.Name("print"), _, [ast.keyword("end")]))]):
            # The values of a row share a line, which nothing ends.
            editor.insert_line(
                Rarity.USUAL, OUTPUT, node, code.after(node), f"{code.indentation(node)}print()"
            )
        case ast.Call(ast.Name("round" | "str"), [number, *_]) if decimals:
            editor.replace(Rarity.USUAL, OUTPUT, node, f'format({code.source(number)}, ".{decimals}f")')
        case ast.JoinedStr() | ast.Constant(str()):
            _edit_printed_text(editor, node)
    match node:
        case ast.BinOp(_, ast.Add(), ast.Call(ast.Name("str")) as value) | ast.AugAssign(
            _, ast.Add(), ast.Call(ast.Name("str")) as value
        ):
            editor.wrap(Rarity.USUAL, OUTPUT, value, "", ' + " "')


def _is_a_print(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"))):
            return True
    return False


def _drop_prints(editor: Editor, statement: ast.Expr, call: ast.Call) -> None:
    """Offer to drop a title that no case expects, and lines that were printed only to check the work."""
    code = editor.code
    texts = [str(each.value).strip() for each in call.args if isinstance(each, ast.Constant)]
    is_a_title = len(texts) == len(call.args) and not all(map(editor.vocabulary.is_expected, texts))
    # A text under a condition may be a warning that no case brings about.
    is_sure = not any(isinstance(each, ast.If | ast.Try) for each in code.ancestors(statement))
    rarity = Rarity.OBVIOUS if is_a_title and is_sure else Rarity.USUAL
    editor.offer(rarity, OUTPUT, statement, code.removal(statement))
    for last in takewhile(_is_a_print, editor.following(statement)):
        editor.offer(Rarity.USUAL, OUTPUT, statement, Splice(code.before(statement), code.after(last), ""))


def _print_with_a_label(editor: Editor, call: ast.Call) -> None:
    """Offer to print one of the values of a line with the label and the decimals that the cases have."""
    code, vocabulary = editor.code, editor.vocabulary
    layout = f".{vocabulary.decimals}f" if vocabulary.decimals else ""
    values = _printed_values(call.args)
    if len(values) != 1 or values[0] not in code.parents or isinstance(values[0], ast.Starred):
        return
    value = code.operand(values[0])
    # A share may have been printed as a percentage.
    for number in [value, f"{value} / 100"] if "100" in value else [value]:
        for label in vocabulary.labels:
            editor.replace(Rarity.USUAL, OUTPUT, call, f"print({label!r} + format({number}, {layout!r}))")


def _printed_values(parts: Sequence[ast.expr]) -> list[ast.expr]:
    """What these arguments of a `print` compute, without the words, the rounding and the conversions."""
    values = []
    for part in parts:
        match part:
            case ast.JoinedStr(pieces):
                values += _printed_values(pieces)
            case ast.FormattedValue(value) | ast.Call(ast.Name("str" | "round"), [value, *_]):
                values += _printed_values([value])
            case ast.BinOp(ast.Constant(str()), _, value) | ast.BinOp(value, _, ast.Constant(str())):
                values += _printed_values([value])
            case _ if not isinstance(part, ast.Constant):
                values.append(part)
    return values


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
    if isinstance(last, ast.Starred):
        editor.wrap(Rarity.COMMON, OUTPUT, last.value, "map(int, ", ")")
    if isinstance(last, ast.Constant | ast.JoinedStr | ast.Starred):
        return
    if vocabulary.decimals:
        editor.wrap(Rarity.USUAL, OUTPUT, last, "format(", f', ".{vocabulary.decimals}f")')
    # A list that is printed with its brackets: on one line, an item a line, or a row a line.
    items = code.operand(last)
    editor.replace(Rarity.USUAL, OUTPUT, last, f"*{items}")
    editor.replace(Rarity.USUAL, OUTPUT, statement, rf'print(*{items}, sep="\n")')
    for row in ("_row", "map(int, _row)"):
        editor.replace(Rarity.USUAL, OUTPUT, statement, f"for _row in {items}: print(*{row})")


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
