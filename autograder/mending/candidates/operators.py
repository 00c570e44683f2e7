"""Candidate edits of conditions and calculations."""

import ast

from autograder.mending.candidates.editor import Editor, Rarity
from autograder.mending.edit import Splice
from autograder.mending.parsed import names_read_in
from autograder.model import FaultKind

CONDITION, CALCULATION = FaultKind.CONDITION, FaultKind.CALCULATION

# What the student may have meant by each operator: first the usual slips, then the rarer ones.
MEANT: dict[type, tuple[list[str], list[str]]] = {
    ast.Lt: (["<=", ">"], [">=", "!=", "=="]),
    ast.LtE: (["<", ">="], [">", "==", "!="]),
    ast.Gt: ([">=", "<"], ["<=", "!=", "=="]),
    ast.GtE: ([">", "<="], ["<", "==", "!="]),
    ast.Eq: (["!="], ["<=", ">=", "<", ">", "in"]),
    ast.NotEq: (["=="], ["<", ">", "not in"]),
    ast.In: (["not in"], ["=="]),
    ast.NotIn: (["in"], ["!="]),
    ast.Is: (["=="], ["is not"]),
    ast.IsNot: (["!="], ["is"]),
    ast.Add: (["-"], ["*"]),
    ast.Sub: (["+"], []),
    ast.Mult: (["**"], ["+", "/"]),
    ast.Div: (["//"], ["*", "%"]),
    ast.FloorDiv: (["/"], ["%"]),
    ast.Mod: ([], ["//", "/"]),
    ast.Pow: ([], ["*"]),
    ast.BitXor: (["**"], []),
    ast.BitAnd: (["and"], ["|"]),
    ast.BitOr: (["or"], ["&"]),
    ast.And: (["or"], []),
    ast.Or: (["and"], []),
}


def offer_operator_edits(editor: Editor, node: ast.AST) -> None:
    """Offer the edits of one comparison, calculation or assignment."""
    match node:
        case ast.Compare():
            _edit_comparison(editor, node)
        case ast.BoolOp(operator, operands):
            for left, right in zip(operands, operands[1:], strict=False):
                _other_operators(editor, CONDITION, left, operator, right)
                _drop_either(editor, CONDITION, node, left, right)
                editor.swap(Rarity.RARE, CONDITION, left, right)
        case ast.BinOp():
            _edit_calculation(editor, node)
        case ast.UnaryOp(operator, operand):
            kind = CONDITION if isinstance(operator, ast.Not) else CALCULATION
            editor.keep_only(Rarity.COMMON, kind, node, operand)
            if isinstance(editor.code.parents[node], ast.Subscript | ast.Assign):
                editor.replace(Rarity.USUAL, kind, node, f"~{editor.code.operand(operand)}")
        case ast.If(test) | ast.While(test) | ast.IfExp(test) if not isinstance(test, ast.Compare):
            editor.replace(Rarity.COMMON, CONDITION, test, f"not {editor.code.operand(test)}")
        case ast.AugAssign(target, operator, value):
            editor.replace_between(Rarity.COMMON, CALCULATION, target, value, "=")
            _other_operators(editor, CALCULATION, target, operator, value, suffix="=")
            editor.replace(Rarity.RARE, FaultKind.VALUE, value, "1")
            if isinstance(target, ast.Subscript) and isinstance(operator, ast.Add):
                # A count in a dictionary that lacks the key the first time.
                start = f"= {editor.code.source(target.value)}.get({editor.code.source(target.slice)}, 0) +"
                editor.replace_between(Rarity.COMMON, FaultKind.MISSING_CASE, target, value, start)
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            _accumulate(editor, node, target, value)
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            # A call on the right may do what was meant all the same.
            rarity = Rarity.USUAL if isinstance(right, ast.Call) else Rarity.OBVIOUS
            editor.replace_between(rarity, FaultKind.SYNTAX, left, right, "=")
        case ast.Expr(
            ast.BinOp(ast.Name() | ast.Subscript() as left, ast.Add() | ast.Sub() as operator, right)
        ):
            assignment = "+=" if isinstance(operator, ast.Add) else "-="
            editor.replace_between(Rarity.OBVIOUS, FaultKind.NO_EFFECT, left, right, assignment)


def _accumulate(editor: Editor, statement: ast.Assign, target: ast.expr, value: ast.expr) -> None:
    """Mend a loop that overwrites a variable at each turn, where it was to add to it."""
    code = editor.code
    loop = next((each for each in code.ancestors(statement) if isinstance(each, ast.For | ast.While)), None)
    if not loop:
        return
    if code.text.startswith(("=+", "=-"), sign := code.start(value) - 1):
        rarity = Rarity.OBVIOUS if code.text[sign + 1] == "+" else Rarity.USUAL
        editor.offer(rarity, CALCULATION, statement, Splice(sign, sign + 2, f"{code.text[sign + 1]}="))
        return
    editor.replace_between(Rarity.USUAL, CALCULATION, target, value, "+=")
    if isinstance(target, ast.Name) and target.id not in names_read_in(loop) and code.has_own_lines(loop):
        start = Splice(code.before(loop), code.before(loop), f"{code.indentation(loop)}{target.id} = 0\n")
        editor.offer(
            Rarity.USUAL, CALCULATION, statement, start, *editor.around(value, f"{target.id} + (", ")")
        )


def _edit_comparison(editor: Editor, node: ast.Compare) -> None:
    code, operands = editor.code, [node.left, *node.comparators]
    for left, operator, right in zip(operands, node.ops, operands[1:], strict=False):
        _other_operators(editor, CONDITION, left, operator, right)
        if len(operands) > 2:
            _drop_either(editor, CONDITION, node, left, right)
    match node:
        # `seq == []` is false for an empty tuple, and `seq == None` for anything empty.
        case ast.Compare(left, [ast.Eq() | ast.Is() | ast.NotEq() as operator], [right]) if _is_nothing(
            right
        ):
            test = "!=" if isinstance(operator, ast.NotEq) else "=="
            editor.replace(Rarity.USUAL, CONDITION, node, f"len({code.source(left)}) {test} 0")
        # `count >= 2` for `count != 1`.
        case ast.Compare(left, [_], [ast.Constant(int(number))]):
            for test in (f"{sign} {other}" for sign in ("==", "!=") for other in (number - 1, number + 1)):
                editor.replace(Rarity.COMMON, CONDITION, node, f"{code.source(left)} {test}")
        case ast.Compare(left, [ast.In() | ast.NotIn()], [right]):
            editor.swap(Rarity.RARE, CONDITION, left, right)
    # `seq == [] or ()` does not compare `seq` with `()`.
    parent = code.parents[node]
    if isinstance(parent, ast.BoolOp) and isinstance(node.ops[0], ast.Eq):
        for other in parent.values:
            if isinstance(other, ast.Constant | ast.Name | ast.List | ast.Tuple):
                editor.replace(
                    Rarity.USUAL, CONDITION, other, f"{code.operand(node.left)} == {code.source(other)}"
                )


def _is_nothing(node: ast.expr) -> bool:
    match node:
        case ast.List([]) | ast.Tuple([]) | ast.Constant(None | False | ""):
            return True
    return False


def _edit_calculation(editor: Editor, node: ast.BinOp) -> None:
    code, left, right = editor.code, node.left, node.right
    _other_operators(editor, CALCULATION, left, node.op, right)
    for kept, dropped in ((left, right), (right, left)):
        editor.keep_only(
            Rarity.USUAL if isinstance(dropped, ast.Constant) else Rarity.RARE, CALCULATION, node, kept
        )
    if not isinstance(node.op, ast.Mult):
        editor.swap(Rarity.RARE if isinstance(node.op, ast.Add) else Rarity.COMMON, CALCULATION, left, right)
    # Brackets that are missing: `a - b ** 2`, `x ** 1 / 2`, `i + 1 % step`.
    if isinstance(right, ast.BinOp):
        _bracket(editor, code.start(node), code.end(right.left), node)
    if isinstance(left, ast.BinOp):
        _bracket(editor, code.start(left.right), code.end(node), node)
    if isinstance(node.op, ast.Div):
        for result in ("None", "0"):
            guard = f" if {code.source(right)} else {result})"
            editor.wrap(Rarity.RARE, FaultKind.MISSING_CASE, node, "(", guard)
    match node:
        # `sum(gaps) ** 2` for `sum(gaps ** 2)`.
        case ast.BinOp(ast.Call(_, [inner, *_]), ast.Pow(), power) if code.start(left) == code.start(node):
            removal = Splice(code.end(left), code.end(node), "")
            moved = editor.around(inner, "(", f") ** {code.operand(power)}")
            editor.offer(Rarity.USUAL, CALCULATION, node, removal, *moved)
        # Only NumPy divides each item of a list.
        case ast.BinOp(ast.Name(items), ast.Div()) if items in editor.containers:
            editor.replace(
                Rarity.COMMON, FaultKind.TYPE, node, f"[item / {code.operand(right)} for item in {items}]"
            )
    if isinstance(node.op, ast.Sub):
        _subtract_first(editor, node)
        editor.wrap(Rarity.COMMON, CALCULATION, node, "abs(", ")")
        editor.replace_loosely(Rarity.COMMON, CALCULATION, node, f"({code.source(node)}) ** 2")


def _subtract_first(editor: Editor, node: ast.BinOp) -> None:
    """Mend `a ** 2 - b ** 2` for `(a - b) ** 2`, and `abs(a) - abs(b)` for `abs(a - b)`."""
    code, left = editor.code, node.left
    # In `total + a - b`, Python adds first.
    term = left.right if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add) else left
    match term, node.right:
        case ast.BinOp(first, ast.Pow()), ast.BinOp(second, ast.Pow()):
            opening, _ = editor.around(first, "(", "")
            _, closing = editor.around(second, "", ")")
            removal = Splice(code.end(first), code.end(term), "")
            editor.offer(Rarity.USUAL, CALCULATION, node, opening, removal, closing)
        case ast.Call(_, [first]), ast.Call(_, [second]):
            editor.offer(Rarity.USUAL, CALCULATION, node, Splice(code.end(first), code.start(second), " - "))


def _bracket(editor: Editor, start: int, end: int, at: ast.expr) -> None:
    """Offer brackets around some text, with those that its first or last operand already has."""
    text = editor.code.text
    while text.count("(", start, end) > text.count(")", start, end) and ")" in text[end:]:
        end = text.index(")", end) + 1
    while text.count("(", start, end) < text.count(")", start, end) and "(" in text[:start]:
        start = text.rindex("(", 0, start)
    editor.offer(Rarity.COMMON, CALCULATION, at, Splice(start, start, "("), Splice(end, end, ")"))


def _other_operators(
    editor: Editor, kind: FaultKind, left: ast.expr, operator: ast.AST, right: ast.expr, suffix: str = ""
) -> None:
    usual, rarer = MEANT.get(type(operator), ([], []))
    for other in usual:
        editor.replace_between(Rarity.USUAL, kind, left, right, other + suffix)
    for other in rarer:
        editor.replace_between(Rarity.COMMON, kind, left, right, other + suffix)


def _drop_either(editor: Editor, kind: FaultKind, node: ast.expr, left: ast.expr, right: ast.expr) -> None:
    """Offer to drop one of two neighbouring operands, with the operator between them."""
    code = editor.code
    editor.offer(Rarity.COMMON, kind, node, Splice(code.start(left), code.start(right), ""))
    editor.offer(Rarity.COMMON, kind, node, Splice(code.end(left), code.end(right), ""))
