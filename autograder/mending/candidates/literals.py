"""Candidate edits of the values that are written out: numbers, texts, empty lists and tuples."""

import ast
import re
from difflib import get_close_matches

from autograder.mending.answer import WORD
from autograder.mending.candidates.editor import Editor, Rarity
from autograder.mending.edit import Splice
from autograder.model import FaultKind

VALUE = FaultKind.VALUE
# How alike a text must be to a word of the cases, from 0 to 1, to be taken for a misspelling of it.
ALIKE_WORDS = 0.6


def offer_literal_edits(editor: Editor, node: ast.AST) -> None:
    """Offer the edits of one literal value."""
    match node:
        case ast.Constant(bool(truth)):
            editor.replace(Rarity.USUAL, VALUE, node, str(not truth))
            for variable in editor.variables(node):
                editor.replace(Rarity.RARE, VALUE, node, variable)
        case ast.Constant(None):
            for other in ("0", "[]", "False"):
                editor.replace(Rarity.COMMON, VALUE, node, other)
        case ast.Constant(int(number) | float(number)):
            _edit_number(editor, node, number)
        case ast.Constant(str(text)) if not isinstance(editor.code.parents[node], ast.Expr):
            _edit_text(editor, node, text)
        case ast.List([]) | ast.Tuple([]) | ast.Dict([]):
            for other in ("[]", "()", "{}", "0"):
                editor.replace(Rarity.COMMON, FaultKind.TYPE, node, other)
        case ast.List(items) | ast.Tuple(items):
            _edit_sequence(editor, node, items)
    match node:
        case ast.Assign([ast.Name(name)], ast.List() | ast.Dict([]) as value):
            _give_a_size(editor, name, value)
        # All the rows of `[row] * n` are one list.
        case ast.BinOp(ast.List([row]), ast.Mult(), count) if not isinstance(row, ast.Constant):
            code = editor.code
            copy = f"list({code.source(row)})" if isinstance(row, ast.Name) else code.source(row)
            editor.replace(Rarity.USUAL, VALUE, node, f"[{copy} for _ in range({code.source(count)})]")


def _edit_number(editor: Editor, node: ast.Constant, number: float) -> None:
    parent = editor.code.parents[node]
    is_position = isinstance(parent, ast.Subscript | ast.Slice)
    kind = FaultKind.POSITION if is_position else VALUE
    for other in (number + 1, number - 1):
        if other >= 0:
            editor.replace(Rarity.USUAL, kind, node, str(other))
        else:
            editor.replace_loosely(Rarity.COMMON, kind, node, str(other))
    for other in (0, 1, 2):
        if abs(other - number) > 1:
            editor.replace(Rarity.COMMON, kind, node, str(other))
    match parent:
        case ast.Assign():
            # The first value of a minimum or of a maximum, and of what should have been a list.
            for text in ('float("inf")', '-float("inf")', "[]"):
                editor.replace(Rarity.RARE, VALUE, node, text)
        case ast.Return() | ast.Call():
            editor.replace(Rarity.COMMON, VALUE, node, "None")
    if number > 1:
        _use_an_unread_variable(editor, node, number)
    if number == 1 and isinstance(parent, ast.AugAssign | ast.BinOp):
        _add_up_the_items(editor, node)
    if number > 1 or isinstance(parent, ast.Return | ast.Assign):
        # A value that suits the statement's example alone.
        for variable in editor.variables(node):
            text = f"len({variable})" if variable in editor.containers else variable
            editor.replace(Rarity.RARE if number > 1 else Rarity.FAR_FETCHED, VALUE, node, text)


def _use_an_unread_variable(editor: Editor, node: ast.Constant, number: float) -> None:
    """Mend `i % 3 == 2`, where the numbers of the statement's example stand for `step` and `step - 1`."""
    code = editor.code
    one_less = []
    match code.parents.get(code.parents[node]):
        case ast.Compare(_, _, [ast.Constant(compared) as other]) if compared == number - 1:
            one_less.append(other)
    for variable in editor.unread_variables(node):
        own = Splice(code.start(node), code.end(node), variable)
        editor.offer(Rarity.USUAL, VALUE, node, own)
        for other in one_less:
            editor.offer(
                Rarity.USUAL,
                VALUE,
                node,
                own,
                Splice(code.start(other), code.end(other), f"({variable} - 1)"),
            )


def _add_up_the_items(editor: Editor, one: ast.Constant) -> None:
    """Mend a loop that counts its turns, where it was to add up the items that it goes through."""
    code = editor.code
    loop = next((each for each in code.ancestors(one) if isinstance(each, ast.For)), None)
    if loop:
        items = [each for each in ast.walk(loop) if isinstance(each, ast.Subscript) and each in code.parents]
        for item in [loop.target, *items]:
            editor.replace(Rarity.RARE, VALUE, one, code.source(item))


def _give_a_size(editor: Editor, name: str, value: ast.List | ast.Dict) -> None:
    """Mend a list or a table that starts empty or with the example's size, and whose items are then set."""
    code = editor.code
    if not re.search(rf"\b{name}\[.*\] *\+?=", code.text):
        return
    grows = re.search(rf"\b{name}(\.(append|extend|insert)| *\+)", code.text)
    is_empty_for_good = isinstance(value, ast.List) and not value.elts and not grows
    rarity = Rarity.OBVIOUS if is_empty_for_good and code.text.count(f"{name} =") == 1 else Rarity.USUAL
    for items in editor.possible_lists(value):
        sized = f"[0] * len({items})"
        by_key = f"dict.fromkeys({items}, 0)"
        if name in editor.tables:
            sized, by_key = f"[{sized} for _ in {items}]", f"{{key: {by_key} for key in {items}}}"
        editor.replace(rarity, VALUE, value, sized if isinstance(value, ast.List) else by_key)


def _edit_text(editor: Editor, node: ast.Constant, text: str) -> None:
    words = editor.vocabulary.words
    if text in ("True", "False", "None") or text in editor.variables(node) or re.fullmatch(r"-?\d+", text):
        editor.replace(Rarity.USUAL, FaultKind.TYPE, node, text)
    if text in words:
        for other in words[:8]:
            editor.replace(Rarity.RARE, VALUE, node, repr(other))
        return
    by_spelling = {word.lower(): word for word in words}
    for word in WORD.finditer(editor.code.source(node)):
        start = editor.code.start(node)
        for close in (
            [] if word[0] in words else get_close_matches(word[0].lower(), by_spelling, 2, ALIKE_WORDS)
        ):
            splice = Splice(start + word.start(), start + word.end(), by_spelling[close])
            editor.offer(Rarity.USUAL, FaultKind.SPELLING, node, splice)


def _edit_sequence(editor: Editor, node: ast.List | ast.Tuple, items: list[ast.expr]) -> None:
    for first, second in zip(items, items[1:], strict=False):
        editor.swap(Rarity.COMMON, FaultKind.POSITION, first, second)
    if not isinstance(node.ctx, ast.Load):
        # The last variable was to take all the items that are left.
        editor.wrap(Rarity.COMMON, FaultKind.POSITION, items[-1], "*", "")
        return
    if len(items) == 1:
        editor.keep_only(Rarity.COMMON, FaultKind.TYPE, node, items[0])
        # `["speed"]` for `animal["speed"]`.
        for variable in editor.list_variables(node) if isinstance(node, ast.List) else []:
            editor.wrap(Rarity.COMMON, FaultKind.POSITION, node, variable, "")
    if isinstance(node, ast.Tuple):
        listed = ", ".join(map(editor.code.source, items))
        editor.replace(Rarity.RARE, FaultKind.TYPE, node, f"[{listed}]")
