"""The tools with which each family of candidate edits is written."""

import ast
import builtins
import re
from collections import defaultdict
from enum import IntEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from autograder.mending.candidates.vocabulary import Vocabulary
from autograder.mending.edit import Edit, Splice
from autograder.mending.parsed import Node, ParsedCode, Scope, names_read_in
from autograder.model import FaultKind

# Edits draw on this many variables of a function at most, and span this many statements. No beginner's
# answer has more, and the number of edits then grows no faster than the code.
MOST_VARIABLES, MOST_STATEMENTS = 50, 6


class Rarity(IntEnum):
    """How seldom an edit is the right one. The search tries the likelier ones first."""

    # The line is wrong whatever the student meant, so it is named even if the answer cannot be mended.
    OBVIOUS = 0
    USUAL = 1
    COMMON = 2
    RARE = 3
    FAR_FETCHED = 4


class Candidate(NamedTuple):
    """An edit that is worth a try."""

    rarity: float
    edit: Edit


class Editor:
    """Gathers the `candidates` that the families of edits offer for one version of the code."""

    def __init__(self, code: ParsedCode, vocabulary: Vocabulary) -> None:
        self.code, self.vocabulary = code, vocabulary
        self.candidates: list[Candidate] = []

    def offer(self, rarity: int, kind: FaultKind, at: Node, *splices: Splice) -> None:
        """Offer an edit whose faulty line is the first line of `at`."""
        self.candidates.append(Candidate(rarity, Edit(kind, self.code.start(at), tuple(sorted(splices)))))

    def replace(self, rarity: int, kind: FaultKind, node: Node, text: str) -> None:
        """Offer to write `text` in place of a node."""
        self.offer(rarity, kind, node, Splice(self.code.start(node), self.code.end(node), text))

    def replace_loosely(self, rarity: int, kind: FaultKind, node: ast.expr, text: str) -> None:
        """Offer to write an operation, such as `n + 1`, in place of an expression. Add brackets if needed."""
        self.replace(rarity, kind, node, f"({text})" if self.is_operand(node) else text)

    def is_operand(self, node: ast.expr) -> bool:
        """Whether an operation would need brackets in the place of this expression."""
        parent = self.code.parents[node]
        is_indexed = isinstance(parent, ast.Subscript) and parent.value is node
        return is_indexed or isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Starred)

    def wrap(self, rarity: int, kind: FaultKind, node: ast.expr, opening: str, closing: str) -> None:
        """Offer to write some text on both sides of an expression, which itself stays open to other edits."""
        self.offer(rarity, kind, node, *self.around(node, opening, closing))

    def around(self, node: ast.expr, opening: str, closing: str) -> tuple[Splice, Splice]:
        """The splices that write some text on both sides of an expression."""
        start, end = self.code.start(node), self.code.end(node)
        return Splice(start, start, opening), Splice(end, end, closing)

    def keep_only(self, rarity: int, kind: FaultKind, node: ast.expr, part: ast.expr) -> None:
        """Offer to keep one part of an expression, and to drop the rest."""
        self.replace(rarity, kind, node, self.code.operand(part))

    def swap(self, rarity: int, kind: FaultKind, first: ast.expr, second: ast.expr) -> None:
        """Offer to exchange two expressions."""
        code = self.code
        one = Splice(code.start(first), code.end(first), code.operand(second))
        other = Splice(code.start(second), code.end(second), code.operand(first))
        self.offer(rarity, kind, first, one, other)

    def replace_between(self, rarity: int, kind: FaultKind, left: Node, right: Node, operator: str) -> None:
        """Offer another operator between two operands."""
        gap = _OPERATOR.search(self.code.text, self.code.end(left), self.code.start(right))
        if gap:
            self.offer(rarity, kind, left, Splice(gap.start(), gap.end(), operator))

    def insert_line(self, rarity: int, kind: FaultKind, at: Node, position: int, line: str) -> None:
        """Offer to insert an indented line at `position`, which is the start of a line."""
        self.offer(rarity, kind, at, Splice(position, position, line + "\n"))

    # The student's variables

    def variables(self, node: ast.AST) -> list[str]:
        """The parameters and variables of the function, or of the module, in which a node stands."""
        return list(islice(self._variables[self.code.scope(node)], MOST_VARIABLES))

    @property
    def global_variables(self) -> list[str]:
        return list(islice(self._variables[self.code.tree], MOST_VARIABLES))

    def unread_variables(self, node: ast.AST) -> list[str]:
        """Those of the `variables` around a node that nothing reads, unless in an `assert`."""
        return self._unread[self.code.scope(node)]

    def list_variables(self, node: ast.AST) -> list[str]:
        """Those of the `variables` around a node that may be lists: they are used so, or not at all."""
        unread = self.unread_variables(node)
        return [name for name in self.variables(node) if name in self.containers or name in unread]

    def possible_lists(self, node: ast.AST) -> list[str]:
        """The `list_variables` around a node, then those of the module."""
        return list(
            dict.fromkeys([*self.list_variables(node), *self.list_variables(self.code.statements[0])])
        )

    def loop_variables(self, node: ast.AST) -> list[str]:
        """The variables of the loops and comprehensions around a node, the innermost first."""
        targets = []
        for ancestor in self.code.ancestors(node):
            if isinstance(ancestor, ast.For):
                targets.append(ancestor.target)
            targets += [generator.target for generator in getattr(ancestor, "generators", ())]
        return [name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)]

    @cached_property
    def _variables(self) -> dict[Scope, dict[str, None]]:
        variables: dict[Scope, dict[str, None]] = defaultdict(dict)
        for node in self.code.parents:
            match node:
                case ast.Name(name, ast.Store()) | ast.arg(name):
                    variables[self.code.scope(node)][name] = None
        return variables

    @cached_property
    def _unread(self) -> dict[Scope, list[str]]:
        unread: dict[Scope, list[str]] = defaultdict(list)
        for scope, variables in list(self._variables.items()):
            steps = [step for step in scope.body if not isinstance(step, ast.Assert)]
            read = {"_"}.union(*map(names_read_in, steps))
            unread[scope] = [name for name in islice(variables, MOST_VARIABLES) if name not in read]
        return unread

    @cached_property
    def functions(self) -> dict[str, ast.FunctionDef]:
        """The functions that the code defines, by name."""
        return {node.name: node for node in self.code.parents if isinstance(node, ast.FunctionDef)}

    @cached_property
    def functions_of_one_value(self) -> list[str]:
        """The notebook's and the student's functions that the code calls with one argument."""
        known = {*self.functions, *self.vocabulary.task.known_names} - {self.vocabulary.task.function}
        calls = (node for node in self.code.parents if isinstance(node, ast.Call) and len(node.args) == 1)
        return sorted({call.func.id for call in calls if isinstance(call.func, ast.Name)} & known)

    def following(self, statement: ast.stmt) -> list[ast.stmt]:
        """The next few statements of this one's block."""
        block = self.code.block(statement)
        return block[block.index(statement) + 1 :][:MOST_STATEMENTS]

    @cached_property
    def read_names(self) -> set[str]:
        """The names that the code reads somewhere."""
        return set[str]().union(*map(names_read_in, self.code.statements))

    @cached_property
    def called_names(self) -> set[str]:
        """The names that the code calls as functions, or defines so."""
        calls = (node for node in self.code.parents if isinstance(node, ast.Call))
        return {*self.functions, *(call.func.id for call in calls if isinstance(call.func, ast.Name))}

    def is_defined(self, name: ast.Name) -> bool:
        """Whether Python would find this name, if the line that sets it had run."""
        functions = [each for each in self.code.ancestors(name) if isinstance(each, ast.FunctionDef)]
        is_variable = any(name.id in self._variables[self.code.scope(each)] for each in (name, *functions))
        return is_variable or name.id in self.outer_names or hasattr(builtins, name.id)

    @cached_property
    def undefined_names(self) -> list[ast.Name]:
        """The places where the code reads a name that nothing defines."""
        return [
            node for node in self.code.parents if isinstance(node, ast.Name) and not self.is_defined(node)
        ]

    @cached_property
    def outer_names(self) -> set[str]:
        """The names that exist besides the code's variables: the notebook's, and the code's definitions."""
        task = self.vocabulary.task
        names = {*task.known_names, *task.given, *self.functions}
        for node in self.code.parents:
            match node:
                case ast.alias(name, alias):
                    names.add(alias or name.partition(".")[0])
                case ast.ClassDef(name) | ast.ExceptHandler(_, str(name)):
                    names.add(name)
        return names

    @cached_property
    def tables(self) -> set[str]:
        """The variables that the code indexes twice, as `rows[i][j]` or `rows[i, j]`."""
        names = set()
        for node in self.code.parents:
            match node:
                case ast.Subscript(ast.Subscript(ast.Name(name))) | ast.Subscript(
                    ast.Name(name), ast.Tuple()
                ):
                    names.add(name)
        return names

    @cached_property
    def containers(self) -> set[str]:
        """The variables that the code uses somewhere as a list, a text or a dictionary."""
        return {
            node.id for node in self.code.parents if isinstance(node, ast.Name) and self.holds_items(node)
        }

    def is_called(self, node: ast.expr) -> bool:
        parent = self.code.parents[node]
        return isinstance(parent, ast.Call) and parent.func is node

    def holds_items(self, node: ast.expr) -> bool:
        """Whether the place of an expression shows that it is a list, a text or a dictionary."""
        match self.code.parents[node]:
            case ast.Subscript(holder) | ast.Attribute(holder) | ast.For(iter=holder):
                return holder is node
            case ast.comprehension(iter=holder) | ast.Compare(_, [ast.In() | ast.NotIn()], [holder]):
                return holder is node
            case ast.Call(ast.Name("len" | "sum" | "sorted" | "zip" | "enumerate" | "set"), arguments):
                return node in arguments
            case ast.Call(ast.Name("max" | "min"), [items]):
                return items is node
            case ast.Assign(_, ast.List() | ast.ListComp() | ast.Dict() | ast.DictComp() as value):
                return value is not node
        return False


_OPERATOR = re.compile(r"[-+*/%^&|<>=!]+|\b(?:not\s+in|is\s+not|in|is|and|or)\b")
