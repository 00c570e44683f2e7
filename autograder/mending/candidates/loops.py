"""Candidate edits of loops: one that is missing, one too many, or one that goes through the wrong items."""

import ast
import re

from autograder.mending.candidates.editor import Editor, Rarity
from autograder.mending.edit import Splice
from autograder.mending.parsed import names_in
from autograder.model import FaultKind

POSITION = FaultKind.POSITION
# The methods that shift the items of their list, so that a loop over that list skips or repeats some.
SHIFTING_METHODS = ("insert", "pop", "remove")


def offer_loop_edits(editor: Editor, node: ast.AST) -> None:
    """Offer the edits of one loop, or of a sum that should have been a loop."""
    match node:
        case ast.For(target, items, body):
            _edit_items(editor, items)
            _walk_a_copy(editor, node)
            match target, body:
                case _, [ast.For() as inner]:
                    _walk_side_by_side(editor, node, inner)
                case ast.Name(item), [ast.Assign([ast.Name(assigned)], value)] if assigned == item:
                    _store_the_items(editor, node, item, value)
        case ast.comprehension(iter=items):
            _edit_items(editor, items)
        case ast.Subscript(ast.Name(row), ast.Constant(int()) as index):
            _count_the_turns(editor, node, row, index)
        case ast.BinOp(first, ast.Add(), second) if type(first) is type(second):
            _sum_every_term(editor, node, first, second)


def _edit_items(editor: Editor, items: ast.expr) -> None:
    """Offer other things for a loop to go through: positions for items, pairs for keys, another list."""
    if editor.code.source(items).startswith("range"):
        return
    editor.wrap(Rarity.USUAL, POSITION, items, "range(", ")")
    editor.wrap(Rarity.USUAL, POSITION, items, "range(len(", "))")
    for opening in ("enumerate(", "list(", "reversed("):
        editor.wrap(Rarity.COMMON, FaultKind.CALL, items, opening, ")")
    editor.wrap(Rarity.COMMON, FaultKind.CALL, items, "", ".items()")
    for other in editor.possible_lists(items):
        editor.replace(Rarity.COMMON, FaultKind.NAME, items, other)
    if isinstance(items, ast.Tuple):
        editor.wrap(Rarity.USUAL, FaultKind.CALL, items, "zip(", ")")


def _walk_a_copy(editor: Editor, loop: ast.For) -> None:
    """Mend `for item in items: items.remove(item)`, which skips the item after each one that it removes."""
    if not isinstance(loop.iter, ast.Name):
        return
    nodes = list(ast.walk(loop))
    if any(isinstance(node, ast.Break | ast.Return) for node in nodes):
        return
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name(name), method) if name == loop.iter.id and method in SHIFTING_METHODS:
                editor.wrap(Rarity.OBVIOUS, FaultKind.CHANGED_WHILE_READ, loop.iter, "list(", ")")


def _walk_side_by_side(editor: Editor, outer: ast.For, inner: ast.For) -> None:
    """Mend two nested loops, which meet every pair of items, where items were to be paired by position."""
    code = editor.code
    paired = f"({code.source(outer.target)}), ({code.source(inner.target)})"
    zipped = f"{paired} in zip({code.source(outer.iter)}, {code.source(inner.iter)})"
    editor.offer(
        Rarity.COMMON,
        POSITION,
        inner,
        Splice(code.start(outer.target), code.end(outer.iter), zipped),
        Splice(code.start(inner), code.end(inner.iter), "if True"),
    )


def _store_the_items(editor: Editor, loop: ast.For, item: str, value: ast.expr) -> None:
    """Mend `for item in items: item = item / 2`, which leaves the list as it was."""
    code = editor.code
    if isinstance(loop.iter, ast.Name):
        items = loop.iter.id
        stored = Splice(
            code.start(loop), code.end(loop), f"{items} = [{code.source(value)} for {item} in {items}]"
        )
        editor.offer(Rarity.OBVIOUS, FaultKind.NO_EFFECT, loop.body[0], stored)


def _count_the_turns(editor: Editor, node: ast.Subscript, row: str, index: ast.Constant) -> None:
    """Mend `for row in rows: row[0]`, where each turn was to read the next position."""
    code = editor.code
    for loop in code.ancestors(node):
        if isinstance(loop, ast.For) and code.source(loop.target) == row:
            header = f"_turn, {row} in enumerate({code.source(loop.iter)})"
            editor.offer(
                Rarity.COMMON,
                POSITION,
                index,
                Splice(code.start(loop.target), code.end(loop.iter), header),
                Splice(code.start(index), code.end(index), "_turn"),
            )


def _sum_every_term(editor: Editor, node: ast.BinOp, first: ast.expr, second: ast.expr) -> None:
    """Mend `f(a[0]) + f(a[1])`, which suits lists of two items alone, as the statement's example has."""
    code = editor.code
    unpacked = _unpacked_items(editor, node)

    def with_positions(term: ast.expr) -> str:
        return re.sub(r"\w+", lambda word: unpacked.get(word[0], (word[0],))[0], ast.unparse(term))

    term = with_positions(first)
    indexed = re.search(r"(\w+)\[0\]", term)
    if not indexed or term.replace("[0]", "[1]") != with_positions(second):
        return
    total = f"sum({term.replace('[0]', '[_index]')} for _index in range(len({indexed[1]})))"
    # `x, y = point` would stop on a longer list.
    assignments = {unpacked[name][1] for name in names_in(node) if name in unpacked}
    dropped = [Splice(code.start(each), code.end(each), "pass") for each in assignments]
    editor.offer(Rarity.USUAL, POSITION, node, Splice(code.start(node), code.end(node), total), *dropped)


def _unpacked_items(editor: Editor, node: ast.expr) -> dict[str, tuple[str, ast.Assign]]:
    """The item that each variable stands for, such as `point[0]` after `x, y = point`, and that line."""
    code = editor.code
    items = {}
    for statement in code.scope(node).body:
        match statement:
            case ast.Assign([ast.Tuple(names)], value) if statement.lineno < node.lineno:
                parts = [f"{code.source(value)}[{position}]" for position in range(len(names))]
                if isinstance(value, ast.Tuple):
                    parts = [code.source(part) for part in value.elts]
                for name, part in zip(names, parts, strict=False):
                    items[code.source(name)] = (part, statement)
    return items
