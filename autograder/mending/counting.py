"""Compile candidate code so that a count stops its endless loops, and not a clock.

A count gives the same result on every machine. It cannot stop one long operation, so the code is also kept
from building huge numbers and lists.
"""

import ast
import copy
import re
from collections.abc import Sequence
from types import CodeType
from typing import Any

from autograder.run.repeatable.sets import with_ordered_sets

# The file name that tracebacks give to candidate code.
FILE = "<candidate>"
# A candidate is stopped once it builds a larger whole number, or a longer list or text.
MOST_BITS, MOST_ITEMS = 4096, 100_000
# A power whose exponent is not a small number that is written out.
OPEN_POWER = re.compile(r"\*\*(?!\s*\d(?:\.\d+)?\s*(?![\d\s*]))")
# The methods that lengthen a list, and a line on which one may be called by a comprehension, or on one.
GROWING_METHODS = ("append", "extend", "insert")
MAY_GROW_BY_COMPREHENSION = re.compile(r"\.(?:append|extend|insert)\(.*\bfor\b")
# A brace opens a set, or a dictionary, after a sign or a keyword. Most fields of an f-string come after none.
BUILDS_A_SET = re.compile(r"set\(|(?:[-=(\[,|&^*]|\b(?:in|return|else))\s*\{(?!\})")


class Runaway(BaseException):
    """Raised inside code that has used up its turns, or that builds a huge value."""


class Turns:
    """Counts the turns of loops and the calls of functions. Each run starts by setting `left`."""

    def __init__(self) -> None:
        self.left = 0

    def take(self) -> None:
        self.left -= 1
        if self.left < 0:
            raise Runaway

    @property
    def helpers(self) -> dict[str, Any]:
        """The global variables that the code of `compile_counted` needs."""
        return {"__turn__": self.take, "__small__": _small, "pow": _power, "__power__": _power}


def compile_counted(statements: list[ast.stmt], text: str) -> CodeType:
    """Add a count to each loop and function of these statements, whose source is `text`, and compile them."""
    _add_counts(statements, is_in_loop=False)
    module = ast.Module(statements, [])
    if OPEN_POWER.search(text):
        module = _CheckedPowers().visit(module)
    if MAY_GROW_BY_COMPREHENSION.search(text):
        _count_growing_comprehensions(module)
    if BUILDS_A_SET.search(text):
        module = with_ordered_sets(module)
    return compile(module, FILE, "exec", dont_inherit=True)


def _add_counts(block: list[ast.stmt], is_in_loop: bool) -> None:
    for index, statement in enumerate(block):
        if hasattr(statement, "body") or isinstance(statement, ast.Match):
            is_loop = isinstance(statement, (ast.For, ast.While))
            for inner in filter(None, _blocks(statement)):
                _add_counts(inner, is_in_loop or is_loop)
            if is_loop or isinstance(statement, ast.FunctionDef):
                statement.body.insert(0, ast.Expr(_call("__turn__", [], statement), **_place(statement)))
        elif isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.Pow):
            block[index] = _as_checked_power(statement)
        elif is_in_loop:
            _check_growth(statement)


def _count_growing_comprehensions(module: ast.Module) -> None:
    """Count the turns of `[items.append(x) for x in others]` and of `items.extend(x for x in others)`.

    They never end once an edit makes the two lists one. Other comprehensions end, and are left uncounted.
    """
    for node in ast.walk(module):
        match node:
            case ast.ListComp(ast.Call(ast.Attribute(_, method)), loops) if method in GROWING_METHODS:
                _count_turns_of(loops[-1])
            case ast.Call(ast.Attribute(_, "extend") | ast.Name("__small__"), [ast.GeneratorExp(_, loops)]):
                _count_turns_of(loops[-1])


def _count_turns_of(loop: ast.comprehension) -> None:
    """Add the condition `if not __turn__()`, which is always true, to a loop of a comprehension."""
    loop.ifs.insert(0, ast.UnaryOp(ast.Not(), _call("__turn__", [], loop.iter), **_place(loop.iter)))


def _blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    blocks = [getattr(statement, field, []) for field in ("body", "orelse", "finalbody")]
    branches = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    return blocks + [branch.body for branch in branches]


def _as_checked_power(statement: ast.AugAssign) -> ast.stmt:
    """Rewrite `x **= y` as an assignment that refuses a huge result."""
    current = copy.copy(statement.target)
    current.ctx = ast.Load()
    return ast.Assign(
        [statement.target], _call("__power__", [current, statement.value], statement), **_place(statement)
    )


def _check_growth(statement: ast.stmt) -> None:
    """Check the size of what a statement stores, if it may double a value at each turn of its loop."""
    match statement:
        case ast.AugAssign(value=ast.Constant()):
            pass
        case ast.AugAssign() | ast.Assign(value=ast.BinOp() | ast.Call(args=[ast.BinOp()])):
            statement.value = _call("__small__", [statement.value], statement)
        case ast.Expr(ast.Call(ast.Attribute(_, "extend"), [items]) as call):
            call.args = [_call("__small__", [items], statement)]


class _CheckedPowers(ast.NodeTransformer):
    """Turns each `a ** b` into a call that refuses a huge result."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return _call("__power__", [node.left, node.right], node) if isinstance(node.op, ast.Pow) else node


def _call(function: str, arguments: Sequence[ast.expr], at: ast.stmt | ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function, ast.Load(), **_place(at)), list(arguments), [], **_place(at))


def _place(node: ast.stmt | ast.expr) -> dict[str, Any]:
    return {"lineno": node.lineno, "col_offset": 0}


def _small(value: object) -> object:
    """Give a value back, unless it is huge."""
    if type(value) is int and value.bit_length() > MOST_BITS:
        raise Runaway
    if isinstance(value, list | tuple | str) and len(value) > MOST_ITEMS:
        raise Runaway
    return value


def _power(base: Any, exponent: Any, modulus: Any = None) -> Any:
    if (
        modulus is None
        and type(base) is type(exponent) is int
        and (base.bit_length() - 1) * exponent > MOST_BITS
    ):
        raise Runaway
    return pow(base, exponent, modulus)
