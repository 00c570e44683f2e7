"""Make the mutants of a solution: variants with one small change each, most of which are wrong."""

import ast
import copy
import difflib
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from autograder.messages import say

OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list", "float": "int"}
DROPPABLE = (
    *(ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Assert),
    *(ast.If, ast.For, ast.Break, ast.Continue),
)
# Functions, methods and options that people take for one another.
LOOKALIKES = (
    ("round", "int"),
    ("floor", "ceil", "trunc"),
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("min", "max"),
    ("mean", "median"),
    ("index", "rindex"),
    ("find", "rfind"),
    ("edge", "constant", "reflect", "wrap"),
)
ROUNDINGS = ("round", "int", "floor", "ceil", "rint", "around", "trunc")


@dataclass(frozen=True)
class Mutant:
    """A solution's whole `code` with one change, which lies on `line` of the solution."""

    description: str
    code: str
    line: int = 0

    def __str__(self) -> str:
        return f"line {self.line}: {self.description}"

    def changed_lines(self, solution: str) -> list[str]:
        """The change as a diff: removed lines start with `-`, and added lines with `+`."""
        before = ast.unparse(ast.parse(solution)).splitlines()
        lines = list(difflib.unified_diff(before, self.code.splitlines(), n=1))[3:]
        changed = [line for line in lines if line[0] in "+-" and line[1:].strip()]
        if lines[0][0] == " " and all(line[0] == "+" for line in changed):
            # An added line means little without the one above it.
            changed.insert(0, lines[0])
        margin = min((len(line[1:]) - len(line[1:].lstrip()) for line in changed), default=0)
        return [f"{line[0]} {line[1 + margin :]}" for line in changed]


def shown_changes(
    mutants: Iterable[Mutant], solution: str, remarks: Mapping[Mutant, str], heading_prefix: str = ""
) -> Iterator[str]:
    """The lines that show each mutant as a diff. Mutants that replace the same lines share a heading."""
    before: object = None
    for mutant in mutants:
        lines = mutant.changed_lines(solution)
        removed = [line for line in lines if not line.startswith("+")]
        added = [line for line in lines if line.startswith("+")] or [f"+ {say('audit.nothing')}"]
        if before != (mutant.line, removed):
            yield f"  {heading_prefix}{say('audit.line', line=mutant.line)}"
            yield from (f"    {line}" for line in removed)
        before = mutant.line, removed
        if mutant in remarks:
            added[-1] += f"    # {remarks[mutant]}"
        yield from (f"    {line}" for line in added)


def mutants_of(code: str, *, slips: bool = False) -> list[Mutant]:
    """The distinct mutants of some code: a changed operator, bound or indentation, a dropped statement.

    With `slips`, also the mistakes that people make, such as a forgotten term or one variable for another.
    """
    tree = ast.parse(code)
    variables = _Variables(tree)
    # The unchanged code comes first, so that an edit which changes nothing is dropped as a duplicate.
    mutants = {ast.unparse(tree): Mutant("", "")}
    for parent in list(ast.walk(tree)):
        for field, content in list(ast.iter_fields(parent)):
            nodes = content if isinstance(content, list) else [content]
            edits = [*_classic_edits(field, nodes), *(_human_slips(nodes, variables) if slips else ())]
            for line, change, changed in edits:
                setattr(parent, field, changed if isinstance(content, list) else changed[0])
                mutated = ast.unparse(tree)
                mutants.setdefault(mutated, Mutant(change, mutated, line))
                setattr(parent, field, content)
    return list(mutants.values())[1:]


def _classic_edits(field: str, nodes: list[Any]) -> Iterator[tuple[int, str, list[Any]]]:
    """The usual mutations of one field of a syntax node: each line, description and new list of nodes."""
    for at, node in enumerate(nodes):
        before, after = nodes[:at], nodes[at + 1 :]
        for other in _replacements(node, is_index=field == "slice"):
            yield node.lineno, f"{_first_line(node)} -> {_first_line(other)}", [*before, other, *after]
        if not isinstance(node, ast.For | ast.While | ast.If) or node.orelse:
            continue
        *kept, last = node.body
        if kept:
            yield (
                last.lineno,
                f"{_first_line(last)} indented less",
                [*before, _copy_with(node, body=kept), last, *after],
            )
        if after:
            longer = _copy_with(node, body=[*node.body, after[0]])
            yield after[0].lineno, f"{_first_line(after[0])} indented more", [*before, longer, *after[1:]]


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0][:60]


def _copy_with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _off_by_one(node: ast.expr) -> list[ast.expr]:
    return [ast.BinOp(node, operator(), ast.Constant(1)) for operator in (ast.Add, ast.Sub)]


def _replacements(node: object, *, is_index: bool) -> Iterator[ast.AST]:
    """The nodes that may replace this one in a classic mutation. `is_index` if it is a subscript's."""
    match node:
        case ast.Expr(ast.Constant()):
            return
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator) | ast.BoolOp(op=operator):
            yield from (_copy_with(node, op=other()) for other in OPERATORS.get(type(operator), ()))
        case ast.Compare(ops=operators):
            for at, comparison in enumerate(operators):
                for other in OPERATORS.get(type(comparison), ()):
                    yield _copy_with(node, ops=[*operators[:at], other(), *operators[at + 1 :]])
        case ast.UnaryOp(operand=operand) | ast.Call(ast.Name("abs"), [operand]):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1) if value >= 1 else ast.UnaryOp(ast.USub(), ast.Constant(1 - value))
        case ast.Call(ast.Name("range"), [*first, last]):
            yield from (_copy_with(node, args=[*first, bound]) for bound in _off_by_one(last))
            if not first:
                yield _copy_with(node, args=[ast.Constant(1), last])
        case ast.Name(name, ast.Load()) if name in OPPOSITES:
            yield ast.Name(OPPOSITES[name], ast.Load())
        case ast.Name() if is_index:
            yield from _off_by_one(node)
        case ast.Slice(lower, upper):
            for side, bound in (("lower", lower), ("upper", upper)):
                if bound:
                    yield from (_copy_with(node, **{side: other}) for other in [None, *_off_by_one(bound)])
    if isinstance(node, DROPPABLE):
        yield ast.Pass()


class _Variables:
    """Which variables of a program a person might confuse, and which are `containers` that get indexed."""

    def __init__(self, tree: ast.AST) -> None:
        # Variables are confusable if they are unpacked together, are parameters of one function, count
        # nested loops, or are set by two consecutive statements of the same form.
        self._groups: list[list[str]] = []
        self.containers: set[str] = set()
        for node in ast.walk(tree):
            match node:
                case ast.Tuple(ctx=ast.Store()):
                    self._groups.append(_assigned_names(node))
                case ast.arguments(args=parameters):
                    self._groups.append([parameter.arg for parameter in parameters])
                case ast.For() | ast.ListComp() | ast.GeneratorExp():
                    loops = [x for x in ast.walk(node) if isinstance(x, ast.For | ast.comprehension)]
                    self._groups += [
                        _assigned_names(loops[0].target) + _assigned_names(x.target) for x in loops[1:]
                    ]
                case ast.Subscript(ast.Name(name)):
                    self.containers.add(name)
            body = getattr(node, "body", None)
            for first, second in itertools.pairwise(body if isinstance(body, list) else ()):
                if isinstance(first, ast.Assign) and _node_types(first) == _node_types(second):
                    self._groups.append(
                        _assigned_names(first.targets[0]) + _assigned_names(second.targets[0])
                    )

    def confusable_with(self, name: str) -> list[str]:
        groups = [group for group in self._groups if name in group]
        return sorted({other for group in groups for other in group} - {name, "_"})


def _assigned_names(target: ast.AST) -> list[str]:
    return [x.id for x in ast.walk(target) if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)]


def _node_types(node: ast.AST) -> list[type]:
    return [type(part) for part in ast.walk(node)]


def _expressions(*forms: str, **parts: ast.AST) -> list[ast.AST]:
    """Parse templates such as `"{b} - {a}"`, with each blank filled in by a syntax node."""
    texts = {name: f"({ast.unparse(part)})" for name, part in parts.items()}
    return [ast.parse(form.format_map(texts), mode="eval").body for form in forms]


def _human_slips(nodes: list[Any], variables: _Variables) -> Iterator[tuple[int, str, list[Any]]]:
    """The slips that people make in a list of nodes: each line, description and new list of nodes."""
    for at, node in enumerate(nodes):
        before, after = nodes[:at], nodes[at + 1 :]
        if isinstance(node, ast.expr):
            others = [[other] for other in (*_omissions(node), *_confusions(node, variables))]
        else:
            others = list(_statement_slips(node, variables))
        for other in others:
            yield (
                node.lineno,
                f"{_first_line(node)} -> {'; '.join(map(_first_line, other))}",
                [*before, *other, *after],
            )


def _omissions(node: ast.expr) -> Iterator[ast.AST]:
    """Versions of an expression in which a term, a condition, a call or an option is left out."""
    match node:
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            yield from (left, right)
        case ast.BoolOp(values=parts) | ast.Tuple(parts, ast.Load()) if len(parts) > 1:
            field = "values" if isinstance(node, ast.BoolOp) else "elts"
            yield from (_copy_with(node, **{field: rest}) for rest in _all_but_one(parts))
        case ast.Compare(left, [first, second], [middle, right]):
            yield from (ast.Compare(left, [first], [middle]), ast.Compare(middle, [second], [right]))
        case ast.Call(function, arguments, options) if _called_name(node) not in ("print", "range", "input"):
            yield from (argument for argument in arguments if not isinstance(argument, ast.Starred))
            yield from (_copy_with(node, keywords=rest) for rest in _all_but_one(options))
            if len(arguments) > 2:
                yield from (_copy_with(node, args=rest) for rest in _all_but_one(arguments))
            if isinstance(function, ast.Attribute):
                yield function.value
        case ast.Subscript(whole, ast.Slice(), ast.Load()) | ast.Attribute(whole, "T"):
            yield whole
        case ast.ListComp(_, [loop]) | ast.GeneratorExp(_, [loop]):
            yield _copy_with(node, generators=[_copy_with(loop, ifs=[])])


def _all_but_one(items: list[Any]) -> list[list[Any]]:
    return [items[:at] + items[at + 1 :] for at in range(len(items))]


def _called_name(node: ast.Call) -> str:
    return str(getattr(node.func, "id", None) or getattr(node.func, "attr", ""))


def _lookalikes(word: str) -> list[str]:
    return [other for group in LOOKALIKES if word in group for other in group if other != word]


def _confusions(node: ast.expr, variables: _Variables) -> Iterator[ast.AST]:
    """Versions of an expression with the wrong variable, order of operands, constant or rounding."""
    match node:
        case ast.Name(name, ast.Load()):
            yield from (
                ast.Name(other, ast.Load()) for other in variables.confusable_with(name) + _lookalikes(name)
            )
        case ast.Attribute(attr=word):
            yield from (_copy_with(node, attr=other) for other in _lookalikes(word))
        case ast.Constant(str(word)):
            yield from map(ast.Constant, _lookalikes(word))
        case ast.Constant(float(value)):
            yield from map(
                ast.Constant,
                (round(value, 1), round(value, 2), *(round(value * k, 4) for k in (0.85, 0.98, 1.02, 1.15))),
            )
        case ast.Tuple([first, second], context):
            yield ast.Tuple([second, first], context)
        case ast.Subscript(ast.Subscript(table, row), column, context):
            yield ast.Subscript(ast.Subscript(table, column, ast.Load()), row, context)
        case ast.BinOp(a, ast.Sub(), b):
            yield from _expressions("{b} - {a}", "abs({a} - {b})", "max(0, {a} - {b})", a=a, b=b)
        case ast.BinOp(a, ast.Div(), b):
            yield from _expressions("{b} / {a}", "round({a} / {b}, 2)", a=a, b=b)
        case ast.BinOp(a, ast.FloorDiv(), b):
            yield from _expressions("round({a} / {b})", "int({a} / {b})", "-(-{a} // {b})", a=a, b=b)
        case ast.Call(args=[x, *_]) if not any(isinstance(each, ast.Starred) for each in node.args):
            yield from _call_confusions(node, _called_name(node), x)


def _call_confusions(node: ast.Call, name: str, x: ast.expr) -> Iterator[ast.AST]:
    """Wrong ways to round, to take an extreme or to clamp, for a call to `name` whose first argument is x."""
    if name in ROUNDINGS and len(node.args) == 1 and not isinstance(x, ast.Call):
        yield from _expressions("int({x} + 0.5)", "round({x})", "int({x})", "int({x} // 1)", x=x)
        if isinstance(x, ast.BinOp) and ast.unparse(x.right) == "0.5":
            yield from _expressions("round({x})", x=x.left)
    if name in ("min", "max", "sorted") and len(node.args) == 1:
        # In order: ties go the other way, duplicates are lost, the first or the last item is missed, and
        # the search starts from 0.
        forms = ("list({x})[::-1]", "set({x})", "list({x})[1:]", "list({x})[:-1]", "[0, *{x}]")
        yield from (_copy_with(node, args=[other]) for other in _expressions(*forms, x=x))
    if name == "clip" or (name in ("min", "max") and len(node.args) == 2):
        # A value that goes out of bounds wraps round, or loses its sign, where it should stop at the bound.
        bounds = [each.value for each in node.args if isinstance(each, ast.Constant)]
        wraps = [f"{{x}} % {bound + 1}" for bound in bounds if type(bound) is int and bound > 0]
        for value in node.args:
            yield from _expressions(*wraps, "abs({x})", x=value)
    if name == "astype":
        yield _copy_with(node, args=[ast.Constant("uint8")])
    if name == "abs":
        yield from _expressions("max(0, {x})", "-{x}", x=x)


def _statement_slips(node: object, variables: _Variables) -> Iterator[list[Any]]:
    """Lists of statements that a person might write by mistake in place of this one."""
    match node:
        case ast.If(_, body, otherwise):
            yield body
            if otherwise:
                yield otherwise
                yield [_copy_with(node, orelse=[])]
                yield [_copy_with(node, orelse=[]), *otherwise]
        case ast.Break():
            yield [ast.Continue()]
        case ast.Continue():
            yield [ast.Break()]
        case ast.AugAssign(target, _, value):
            yield [ast.Assign([target], value, lineno=node.lineno)]
        case ast.Assign([ast.Name(name)], value):
            # The variable is overwritten just after it is set: by a constant, as if its value were ignored,
            # or by another container, as if that one had not been copied.
            others: list[ast.AST] = [ast.Constant(0), ast.Constant(1)]
            if name in variables.containers:
                others = [ast.Name(each) for each in sorted(variables.containers - {name})]
            elif isinstance(value, ast.Call) and _called_name(value) in ("int", "float"):
                others += _expressions("int({x})", x=ast.Name(name))
            yield from ([node, _copy_with(node, value=other)] for other in others)
        case ast.For(body=[ast.Assign() as first, *rest]) if rest:
            yield [first, _copy_with(node, body=rest)]
