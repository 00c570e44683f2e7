"""Candidate edits of names: one that is misspelt, not imported or not yet set, or one in place of another."""

import ast
import math
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache
from itertools import combinations, pairwise, product

from autograder.mending.candidates.editor import Candidate, Editor, Rarity
from autograder.mending.edit import Edit, Splice
from autograder.mending.parsed import first_step
from autograder.model import FaultKind

SPELLING, NAME = FaultKind.SPELLING, FaultKind.NAME
# How alike two names must be, from 0 to 1, for one to be taken for a misspelling of the other.
ALIKE_NAMES = 0.6
# How alike they must be for one function of the notebook to be taken for another.
SIBLING_NAMES = 0.65
# A variable is a likelier stand-in for another if the code uses it within this many lines.
NEAR_LINES = 4
# Variables are exchanged only in a formula, or a pair of lines, that has at most this many.
MOST_EXCHANGED = 5

# These are listed, and not read from Python, so that every version of Python gives the same edits.
CONSTANTS = ("True", "False", "None")
BUILT_INS = [
    *("abs", "enumerate", "float", "input", "int", "len", "list", "map", "max"),
    *("min", "print", "range", "round", "sorted", "str", "sum", "tuple", "zip"),
]
METHODS = [
    *("append", "extend", "insert", "remove", "pop", "index", "count", "sort", "reverse", "copy", "split"),
    *("strip", "join", "format", "keys", "values", "items", "get", "sqrt", "mean", "std", "sum", "shape"),
]
IMPORTS = {
    "np": "import numpy as np",
    **{module: f"import {module}" for module in ("math", "sys", "numpy", "collections", "heapq", "copy")},
    **{name: f"from math import {name}" for name in ("sqrt", "floor", "ceil", "inf", "pi", "dist", "hypot")},
    **{name: f"from collections import {name}" for name in ("Counter", "defaultdict", "OrderedDict")},
}


class NameEdits:
    """Offers the edits of the names in one version of the code."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self._code = editor, editor.code
        self._lines: dict[str, set[int]] = {}
        self._uses: dict[str, list[ast.Name]] = {}
        for node in self._code.parents:
            if isinstance(node, ast.Name):
                self._uses.setdefault(node.id, []).append(node)
                self._lines.setdefault(node.id, set()).update(
                    range(node.lineno - NEAR_LINES, node.lineno + NEAR_LINES + 1)
                )

    def offer(self, node: ast.AST) -> None:
        """Offer the edits of one name or attribute."""
        match node:
            case ast.Name(_, ast.Load()) if not self._editor.is_defined(node):
                self._define(node)
            case ast.Name():
                self._substitute(node)
                self._rename_if_it_hides_a_function(node)
                self._rename_if_it_hides_a_parameter(node)
            case ast.Attribute(holder, name) if name not in METHODS:
                end = self._code.end(node)
                meant = ["append"] if name in ("add", "push") else get_close_matches(name.lower(), METHODS, 2)
                for method in meant:
                    self._editor.offer(Rarity.USUAL, SPELLING, node, Splice(end - len(name), end, method))
                if hasattr(math, name) and isinstance(holder, ast.Name) and holder.id == "math":
                    self._editor.replace(Rarity.COMMON, SPELLING, node, name)
            case ast.AugAssign(ast.Name(name) as target) | ast.Assign([ast.Name(name) as target]):
                self._start_if_unset(node, target)
            case ast.Assign([ast.Tuple(names)]):
                self._exchange_with_the_next_line(node, names)
            case ast.Dict(_, meanings):
                for first, second in pairwise(meanings):
                    self._editor.swap(Rarity.COMMON, NAME, first, second)
        match node:
            case ast.Return(ast.expr() as value) | ast.Assign(_, value) | ast.AugAssign(_, _, value):
                self._exchange_within(value)

    def _define(self, node: ast.Name) -> None:
        """Offer what an undefined name may stand for."""
        editor, name = self._editor, node.id
        variables = editor.variables(node)
        known = {*editor.outer_names, *variables, *editor.global_variables, *CONSTANTS}
        if editor.is_called(node) or isinstance(self._code.parents[node], ast.keyword):
            known.update(BUILT_INS)
        else:
            known -= editor.called_names
        by_spelling = {each.lower(): each for each in sorted(known)}
        meant = [by_spelling[close] for close in get_close_matches(name.lower(), by_spelling, 3, ALIKE_NAMES)]
        for other in meant:
            editor.replace(Rarity.OBVIOUS, SPELLING, node, other)
        for variable in [] if editor.is_called(node) else variables:
            # To offer a misspelt variable again, as the wrong one, would price a slip as a fault of logic.
            is_unread = variable in editor.unread_variables(node) and variable not in meant
            editor.replace(Rarity.OBVIOUS if is_unread else Rarity.USUAL, NAME, node, variable)
        if name in IMPORTS:
            editor.insert_line(Rarity.OBVIOUS, SPELLING, node, 0, IMPORTS[name])
        if name in editor.vocabulary.words:
            editor.replace(Rarity.OBVIOUS, SPELLING, node, repr(name))
        if isinstance(self._code.parents[node], ast.Attribute | ast.Subscript | ast.Compare):
            self._start(node)
        self._unpack_the_parameters(node)

    def _unpack_the_parameters(self, node: ast.Name) -> None:
        """Offer `x1, y1 = point1` to a function that reads `x1` and `y1`, and never sets them."""
        editor, function = self._editor, self._code.scope(node)
        if not isinstance(function, ast.FunctionDef):
            return
        undefined = sorted({name.id for name in editor.undefined_names})
        indentation, lines = self._code.indentation(function.body[-1]), []
        for parameter in _parameters(function):
            names = [name for name in undefined if name[-1] == parameter[-1]]
            if len(names) > 1:
                lines.append(f"{indentation}{', '.join(names)} = {parameter}")
        if lines:
            position = self._code.before(first_step(function))
            editor.insert_line(Rarity.USUAL, FaultKind.MISSING_CASE, node, position, "\n".join(lines))

    def _exchange_with_the_next_line(self, statement: ast.Assign, names: list[ast.expr]) -> None:
        """Mend `x1, x2 = first` above `y1, y2 = second`, where a name of each line belongs to the other."""
        match self._editor.following(statement):
            case [ast.Assign([ast.Tuple(others)]), *_] if len(names) + len(others) <= MOST_EXCHANGED:
                for name, other in product(names, others):
                    self._editor.swap(Rarity.COMMON, NAME, name, other)

    def _exchange_within(self, value: ast.expr) -> None:
        """Offer to exchange two variables of a formula."""
        variables = self._editor.variables(value)
        names = [each for each in ast.walk(value) if isinstance(each, ast.Name) and each.id in variables]
        if isinstance(value, ast.BinOp | ast.Call) and len(names) <= MOST_EXCHANGED:
            for first, second in combinations(names, 2):
                if first in self._code.parents and second in self._code.parents:
                    self._editor.swap(Rarity.RARE, NAME, first, second)

    def _start_if_unset(self, statement: ast.AugAssign | ast.Assign, target: ast.Name) -> None:
        """Offer a first value for a variable that is updated on the first line that names it."""
        scope = self._code.scope(target)
        uses = [use for use in self._uses[target.id] if self._code.scope(use) is scope]
        is_updated = isinstance(statement, ast.AugAssign) or any(
            use is not target and use.lineno == target.lineno for use in uses
        )
        is_parameter = isinstance(scope, ast.FunctionDef) and target.id in _parameters(scope)
        if is_updated and not is_parameter and min(use.lineno for use in uses) == target.lineno:
            self._start(target)
            if isinstance(scope, ast.FunctionDef) and target.id in self._editor.global_variables:
                line = f"{self._code.indentation(scope.body[0])}global {target.id}"
                self._editor.insert_line(Rarity.USUAL, NAME, target, self._code.before(scope.body[0]), line)

    def _start(self, node: ast.Name) -> None:
        """Offer to give a variable its first value, above each of the loops around its use."""
        code = self._code
        statements = [each for each in code.ancestors(node) if isinstance(each, ast.stmt)]
        for statement in statements:
            if isinstance(statement, ast.FunctionDef):
                break
            if isinstance(statement, ast.For | ast.While) and code.has_own_lines(statement):
                for value in ("0", "[]", "{}"):
                    line = f"{code.indentation(statement)}{node.id} = {value}"
                    self._editor.insert_line(
                        Rarity.USUAL, FaultKind.VALUE, node, code.before(statement), line
                    )

    def _rename_if_it_hides_a_function(self, node: ast.Name) -> None:
        """Offer another name for a variable that takes a function's, as in `vote = vote(labels)`."""
        code, uses = self._code, self._uses[node.id]
        is_a_function = node.id in self._editor.outer_names or node.id in BUILT_INS
        if not (is_a_function and isinstance(node.ctx, ast.Store)):
            return
        uses = [use for use in uses if code.scope(use) is code.scope(node)]
        calls = [use for use in uses if self._editor.is_called(use)]
        # At the top of a program, a call that comes before the variable is set still finds the function.
        is_at_the_top = isinstance(code.parents[code.parents[node]], ast.Module)
        if any(call.lineno > node.lineno or not is_at_the_top for call in calls):
            ends = [code.end(use) for use in uses if use not in calls]
            self._editor.offer(Rarity.OBVIOUS, NAME, node, *(Splice(end, end, "_value") for end in ends))

    def _rename_if_it_hides_a_parameter(self, node: ast.Name) -> None:
        """Offer another name for a loop's variable that overwrites a parameter before anything reads it."""
        code, function = self._code, self._code.scope(node)
        if not (isinstance(function, ast.FunctionDef) and node.id in _parameters(function)):
            return
        loop = next(each for each in code.ancestors(node) if isinstance(each, ast.stmt))
        if isinstance(loop, ast.For) and isinstance(node.ctx, ast.Store):
            uses = [use for use in self._uses[node.id] if code.scope(use) is function]
            if all(use is node or use.lineno > loop.lineno for use in uses):
                self._editor.wrap(Rarity.OBVIOUS, NAME, node, "", "_item")

    def _substitute(self, node: ast.Name) -> None:
        """Offer the other variables, or the other functions, in place of one that exists."""
        editor, name = self._editor, node.id
        variables = editor.variables(node)
        if name in editor.vocabulary.words and isinstance(node.ctx, ast.Load):
            # A key such as `type` may also name a built-in or a variable, so its missing quotes go unseen.
            editor.replace(Rarity.USUAL, FaultKind.TYPE, node, repr(name))
        if name not in variables:
            if name in editor.outer_names:
                for other in get_close_matches(name, sorted(editor.outer_names), 4, SIBLING_NAMES):
                    editor.replace(Rarity.COMMON, NAME, node, other)
            is_used_as_function = isinstance(self._code.parents[node], ast.Attribute) or editor.is_called(
                node
            )
            if is_used_as_function and name not in ("list", "tuple"):
                return
            if name in editor.global_variables:
                variables += editor.global_variables
        start, end, loop_variables = self._code.start(node), self._code.end(node), editor.loop_variables(node)
        for other in variables:
            if other != name and (rarity := self._rarity(node, other, loop_variables)) <= Rarity.FAR_FETCHED:
                editor.candidates.append(Candidate(rarity, Edit(NAME, start, (Splice(start, end, other),))))

    def _rarity(self, node: ast.Name, other: str, loop_variables: list[str]) -> int:
        """How seldom a student writes this name for the `other` variable."""
        editor = self._editor
        if isinstance(node.ctx, ast.Load) and other in editor.unread_variables(node):
            # A variable that is never read was surely meant to be. Of two equal lines, the second was pasted.
            return Rarity.COMMON if self._is_assigned_again_below(node) else Rarity.USUAL
        if node.id in editor.unread_variables(node) and _are_alike(node.id, other):
            return Rarity.USUAL
        is_near = node.lineno in self._lines.get(other, ())
        signs = [
            is_near or _are_alike(node.id, other),
            (node.id in editor.containers) == (other in editor.containers),
            (node.id in loop_variables) == (other in loop_variables),
            isinstance(node.ctx, ast.Load),
        ]
        return Rarity.COMMON + signs.count(False)

    def _is_assigned_again_below(self, node: ast.Name) -> bool:
        """Whether this name is in the value of an assignment, and a later one has the very same value."""
        uses = [use for use in self._uses[node.id] if use is node or use.lineno > node.lineno]
        values = {
            use: ast.dump(statement.value)
            for use in uses
            for statement in self._code.ancestors(use)
            if isinstance(statement, ast.Assign)
        }
        return node in values and list(values.values()).count(values[node]) > 1


@lru_cache(maxsize=4096)
def _are_alike(name: str, other: str) -> bool:
    return SequenceMatcher(None, name, other).quick_ratio() >= ALIKE_NAMES


def _parameters(function: ast.FunctionDef) -> list[str]:
    return [parameter.arg for parameter in function.args.args]
