"""Candidate edits of indices, slices and ranges."""

import ast

from autograder.mending.candidates.editor import Editor, Rarity
from autograder.mending.edit import Splice
from autograder.model import FaultKind

POSITION = FaultKind.POSITION


def offer_position_edits(editor: Editor, node: ast.AST) -> None:
    """Offer the edits of one index, slice or range, and those that add one to an expression."""
    code = editor.code
    match node:
        case ast.Subscript(_, ast.Slice() as bounds):
            _edit_slice(editor, node, bounds)
        case ast.Subscript():
            _edit_index(editor, node)
        case ast.Call(ast.Name("range"), [_, *_]):
            _edit_range(editor, node)
        case ast.Compare(left, _, comparators):
            for operand in (left, *comparators):
                _shift_by_one(editor, Rarity.RARE, FaultKind.CONDITION, operand)
        case ast.Call(ast.Attribute(_, "index" | "argmax" | "argmin")):
            # The student took a position for the item at that position.
            for variable in editor.list_variables(node):
                editor.wrap(Rarity.COMMON, POSITION, node, f"{variable}[", "]")
        case ast.Assign([ast.Subscript(items, ast.Name())], value):
            # An item is set in a list that has no such position yet.
            editor.replace(
                Rarity.COMMON, POSITION, node, f"{code.source(items)}.append({code.source(value)})"
            )
        case ast.Return(ast.expr() as value) | ast.Assign(_, value):
            _shift_by_one(editor, Rarity.RARE, FaultKind.CALCULATION, value)
        case ast.BinOp(left, ast.Mod() | ast.Mult() | ast.Div() | ast.Pow(), right):
            for operand in (left, right):
                _shift_by_one(editor, Rarity.RARE, FaultKind.CALCULATION, operand)
    if isinstance(node, ast.Name | ast.Subscript | ast.Call) and _is_a_whole_value(editor, node):
        _take_items(editor, node, code.source(node))


def _is_a_whole_value(editor: Editor, node: ast.Name | ast.Subscript | ast.Call) -> bool:
    """Whether an expression is read for its value, and is neither called nor about to be indexed."""
    match editor.code.parents[node]:
        case ast.Call(user) | ast.Attribute(user) | ast.Expr(user) | ast.Subscript(user) if user is node:
            return False
    return not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _take_items(editor: Editor, node: ast.expr, text: str) -> None:
    """Offer to take an item or a slice of a value that the student used whole."""
    end = editor.code.end(node)

    def add(rarity: int, subscript: str) -> None:
        editor.offer(rarity, POSITION, node, Splice(end, end, f"[{subscript}]"))

    is_list = editor.holds_items(node) or text in editor.containers or text.endswith("split()")
    if isinstance(node, ast.Call) and not is_list and not text.startswith(("sorted", "min", "max", "list")):
        return
    loop_variables = editor.loop_variables(node)
    for index in ("0", "1"):
        add(Rarity.COMMON if text in loop_variables else Rarity.RARE, index)
    # In `for i in range(len(items))`, the student wrote `i` or `items` for `items[i]`.
    for position, items in _lists_by_position(editor, node):
        if text in (position, items) and not editor.holds_items(node):
            editor.replace(Rarity.USUAL, POSITION, node, f"{items}[{position}]")
    if text in loop_variables or isinstance(editor.code.parents[node], ast.Compare | ast.Return):
        # The student took a position for the item at that position.
        for container in editor.variables(node):
            if container in editor.containers and container not in loop_variables:
                editor.wrap(Rarity.RARE, POSITION, node, f"{container}[", "]")
                editor.wrap(Rarity.FAR_FETCHED, POSITION, node, f"{container}.index(", ")")
    if is_list or isinstance(editor.code.parents[node], ast.Return):
        add(Rarity.USUAL if text.endswith("split()") else Rarity.RARE, "1:")
        add(Rarity.RARE, "::-1")
        add(Rarity.FAR_FETCHED, ":-1")
        for variable in loop_variables[:2]:
            add(Rarity.RARE, variable)
        for variable in editor.unread_variables(node):
            add(Rarity.USUAL, f":{variable}")


def _lists_by_position(editor: Editor, node: ast.expr) -> list[tuple[str, str]]:
    """The variable and the list of each `for i in range(len(items))` around a node."""
    pairs = []
    for loop in editor.code.ancestors(node):
        match loop:
            case ast.For(ast.Name(position), ast.Call(_, [ast.Call(ast.Name("len"), [ast.Name(items)])])):
                pairs.append((position, items))
    return pairs


def _edit_index(editor: Editor, node: ast.Subscript) -> None:
    code, index = editor.code, node.slice
    editor.keep_only(Rarity.COMMON, POSITION, node, node.value)
    _shift_by_one(editor, Rarity.COMMON, POSITION, index)
    if isinstance(node.value, ast.Subscript):
        editor.swap(Rarity.USUAL, POSITION, node.value.slice, index)
    if isinstance(index, ast.Tuple):
        # Only NumPy reads `rows[i, j]`.
        editor.replace(Rarity.USUAL, POSITION, index, "][".join(map(code.source, index.elts)))
        return
    if isinstance(node.value, ast.Subscript) and all(map(_may_be_a_label, (node.value.slice, index))):
        # The student took two labels for their row and their column.
        for labels in editor.possible_lists(node):
            splices = [editor.around(each, f"{labels}.index(", ")") for each in (node.value.slice, index)]
            editor.offer(Rarity.USUAL, POSITION, node, *splices[0], *splices[1])
    if isinstance(node.ctx, ast.Load) and not isinstance(index, ast.Constant):
        lookup = f"{code.source(node.value)}.get({code.source(index)}, 0)"
        editor.replace(Rarity.RARE, FaultKind.MISSING_CASE, node, lookup)
    editor.replace(Rarity.RARE, POSITION, index, f"{code.source(index)}:")
    editor.replace(Rarity.RARE, POSITION, index, f":{code.source(index)}")
    if isinstance(index, ast.Constant):
        for variable in editor.loop_variables(node)[:2]:
            editor.replace(Rarity.RARE, POSITION, index, variable)
        return
    # The student took an item for its position.
    editor.keep_only(Rarity.COMMON, POSITION, node, index)
    for container in editor.variables(node):
        if container in editor.containers:
            editor.wrap(Rarity.RARE, POSITION, index, f"{container}.index(", ")")
    for number in ("0", "1", "-1"):
        editor.replace(Rarity.RARE, POSITION, index, number)


def _may_be_a_label(index: ast.expr) -> bool:
    return isinstance(index, ast.Name | ast.Subscript)


def _edit_slice(editor: Editor, node: ast.Subscript, bounds: ast.Slice) -> None:
    editor.keep_only(Rarity.COMMON, POSITION, node, node.value)
    written = [bound for bound in (bounds.lower, bounds.upper) if bound]
    for bound in written:
        _shift_by_one(editor, Rarity.USUAL, POSITION, bound)
        editor.replace(Rarity.USUAL, POSITION, bound, "")
        text = editor.code.source(bound)
        for other in (f":{text}", f"{text}:", text):
            editor.replace(Rarity.COMMON, POSITION, bounds, other)
    if not bounds.lower:
        editor.wrap(Rarity.RARE, POSITION, bounds, "1", "")


def _edit_range(editor: Editor, node: ast.Call) -> None:
    code, first = editor.code, node.args[0]
    for bound in node.args[:2]:
        _shift_by_one(editor, Rarity.USUAL, POSITION, bound)
    stop = node.args[min(1, len(node.args) - 1)]
    if isinstance(stop, ast.Constant):
        # A size that suits the statement's example alone.
        for variable in editor.variables(node):
            size = f"len({variable})" if variable in editor.containers else variable
            editor.replace(Rarity.COMMON, POSITION, stop, size)
    elif isinstance(stop, ast.Name):
        editor.wrap(Rarity.COMMON, POSITION, stop, "len(", ")")
    if len(node.args) > 1:
        editor.offer(Rarity.USUAL, POSITION, node, Splice(code.start(first), code.start(node.args[1]), ""))
        return
    editor.wrap(Rarity.COMMON, POSITION, first, "1, ", "")
    match first:
        case ast.Call(ast.Name("len"), [items]):
            editor.keep_only(Rarity.COMMON, POSITION, node, items)


def _shift_by_one(editor: Editor, rarity: int, kind: FaultKind, node: ast.expr) -> None:
    """Offer one more and one less. Numbers that are written out have edits of their own."""
    if isinstance(node, ast.Name | ast.BinOp | ast.Call | ast.Subscript):
        opening, closing = ("(", ")") if editor.is_operand(node) else ("", "")
        for shift in (" + 1", " - 1"):
            editor.wrap(rarity, kind, node, opening, shift + closing)
