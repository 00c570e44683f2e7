"""Python code with its syntax tree, and the place of each node in the text."""

import ast
import warnings
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from autograder.mending.edit import Splice

# A node that has a place in the text.
Node = ast.expr | ast.stmt | ast.keyword
Scope = ast.FunctionDef | ast.Module
# Expressions that need no brackets around them, wherever they are put.
ATOMS = (
    *(ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.JoinedStr),
    *(ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp),
)
_DEFINING = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class ParsedCode:
    """Code that compiles. Positions count the characters of `text` from 0, and lines count from 1.

    If the code must define a `function`, its `statements` are only those that this function needs: the
    calls with which the student tries it out, in the same cell, are neither run nor edited.
    """

    def __init__(self, text: str, function: str = "") -> None:
        self.text = text
        # Parsing can emit a SyntaxWarning, and nbgrader gives 0 to a test cell that shows any warning.
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(text)
        self.lines = text.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.statements = _needed_by(function, self.tree.body) if function else self.tree.body

    @property
    def needed_text(self) -> str:
        """The code with spaces in place of all but its `statements`, so that these keep their positions."""
        lines = list(self.lines)
        for statement in self.tree.body:
            if statement not in self.statements and self.has_own_lines(statement):
                for line in range(statement.lineno, self.line_at(self.after(statement))):
                    lines[line - 1] = " " * len(lines[line - 1])
        return "\n".join(lines)

    # Places in the text

    def start(self, node: Node) -> int:
        return self._position(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self._position(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def source(self, node: Node) -> str:
        """The text of a node, without any brackets that the student put around it."""
        return self.text[self.start(node) : self.end(node)]

    def operand(self, node: ast.expr) -> str:
        """The text of an expression, in brackets if an operator beside it could split it."""
        return self.source(node) if isinstance(node, ATOMS) else f"({self.source(node)})"

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def line_start(self, line: int) -> int:
        return min(self._line_starts[line - 1], len(self.text))

    def _position(self, line: int, column: int) -> int:
        # Python counts columns in bytes of UTF-8.
        text = self.lines[line - 1]
        characters = column if text.isascii() else len(text.encode()[:column].decode(errors="ignore"))
        return self._line_starts[line - 1] + characters

    # Statements as whole lines

    def indentation(self, statement: ast.stmt) -> str:
        line = self.lines[statement.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def has_own_lines(self, statement: ast.stmt) -> bool:
        """Whether a statement is alone on its lines. In `if x: y` and in `x; y`, `y` is not."""
        rest = self.text[self.end(statement) : self.after(statement)].strip()
        return statement.col_offset == len(self.indentation(statement)) and rest[:1] in ("", "#")

    def before(self, statement: ast.stmt) -> int:
        """The position at which a statement's first line starts."""
        return self.line_start(statement.lineno)

    def after(self, statement: ast.stmt) -> int:
        """The position at which the line below a statement starts."""
        return self.line_start((statement.end_lineno or statement.lineno) + 1)

    def removal(self, statement: ast.stmt) -> Splice:
        """The splice that deletes a statement's lines. It leaves `pass` in a block that would be empty."""
        left = f"{self.indentation(statement)}pass\n" if len(self.block(statement)) == 1 else ""
        return Splice(self.before(statement), self.after(statement), left)

    def reindented(self, statements: Sequence[ast.stmt], indentation: str) -> list[Splice]:
        """The splices that give neighbouring statements another indentation."""
        old = self.indentation(statements[0])
        splices = []
        for line in range(statements[0].lineno, self.line_at(self.after(statements[-1]))):
            text, start = self.lines[line - 1], self.line_start(line)
            if text.strip() and text.startswith(old):
                splices.append(Splice(start, start + len(old), indentation))
        return splices

    def copied(self, statement: ast.stmt, indentation: str) -> str:
        """The lines of a statement, with another indentation."""
        old = self.indentation(statement)
        lines = self.text[self.before(statement) : self.after(statement)].splitlines(keepends=True)
        return "".join(indentation + line.removeprefix(old) for line in lines)

    # The tree

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        """The parent of each node of `statements`. Parents come before their children."""
        parents: dict[ast.AST, ast.AST] = dict.fromkeys(self.statements, self.tree)
        pending: list[ast.AST] = list(self.statements)
        for node in pending:
            for child in self._children(node):
                parents[child] = node
                pending.append(child)
        return parents

    def _children(self, node: ast.AST) -> Iterator[ast.AST]:
        if not isinstance(node, ast.JoinedStr):
            yield from ast.iter_child_nodes(node)
        elif node.lineno == node.end_lineno:
            # Within an f-string, Python 3.11 gives a true place only to expressions, and only on one line.
            for piece in node.values:
                if isinstance(piece, ast.FormattedValue) and not isinstance(piece.value, ast.Tuple):
                    yield piece.value

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nodes that hold this one, from its parent up to the module."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def scope(self, node: ast.AST) -> Scope:
        """The function in which a node stands, or else the module."""
        return next(each for each in self.ancestors(node) if isinstance(each, Scope))

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        """The list of statements that this one belongs to."""
        parent = self.parents[statement]
        blocks = (getattr(parent, field, []) for field in ("body", "orelse", "finalbody"))
        return next(block for block in blocks if statement in block)


def names_in(node: ast.AST) -> set[str]:
    """The names that are read or assigned anywhere in a node."""
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def names_read_in(node: ast.AST) -> set[str]:
    """The names whose value is read anywhere in a node."""
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def first_step(function: ast.FunctionDef) -> ast.stmt:
    """A function's first statement after its docstring."""
    has_docstring = ast.get_docstring(function) is not None and len(function.body) > 1
    return function.body[1 if has_docstring else 0]


def _needed_by(function: str, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
    """The imports and the functions among these statements, and those that make the variables they read."""
    definitions = [each for each in statements if isinstance(each, ast.FunctionDef | ast.ClassDef)]
    read = {function}.union(*map(names_in, definitions))
    # A variable of another cell is not made afresh, so to fill it again would fill it twice.
    made_here = set[str]().union(*(_names_assigned(each) for each in statements if each not in definitions))
    needed: list[ast.stmt] = []
    for statement in reversed(statements):
        made = _names_assigned(statement) | (_names_filled(statement) & made_here)
        if any(isinstance(node, _DEFINING) for node in ast.walk(statement)):
            needed.append(statement)
        # `result = function(...)` only tries it out, even if it has a variable of that name.
        elif made & read and function not in names_in(statement):
            read |= names_in(statement)
            needed.append(statement)
    return needed[::-1]


def _names_assigned(statement: ast.stmt) -> set[str]:
    names = (each for each in ast.walk(statement) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _names_filled(statement: ast.stmt) -> set[str]:
    """The variables that a statement changes in place, as `table[key] = 0` and `rows.append(row)` do."""
    filled = set()
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(holder, _, ast.Store()) | ast.Expr(ast.Call(ast.Attribute(holder))):
                while isinstance(holder, ast.Subscript):
                    holder = holder.value
                if isinstance(holder, ast.Name):
                    filled.add(holder.id)
    return filled
