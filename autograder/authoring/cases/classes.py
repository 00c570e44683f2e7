"""What a build must know of an exercise that is a class: which lines count, and what they leave untested."""

import ast
from collections.abc import Iterable

from autograder.evidence.class_results import class_lines, members_in, statement_of
from autograder.model import Case, FunctionCase


def commands_of(solution: str) -> set[str]:
    """The methods that return nothing in the solution. No statement says what a student's must return."""
    commands, queries = set(), set()
    for node in ast.walk(ast.parse(solution)):
        if isinstance(node, ast.FunctionDef):
            if any(map(_gives_a_value, ast.walk(node))):
                queries.add(node.name)
            else:
                commands.add(node.name)
    return commands - queries


def _gives_a_value(node: ast.AST) -> bool:
    return isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) and node.value is not None


def has_a_result(line: str, commands: set[str]) -> bool:
    """Whether the value of a line is judged: it is an expression, and not the call of a command."""
    match statement_of(line):
        case ast.Expr(ast.Call(ast.Attribute(attr=method))):
            return method not in commands
        case ast.Expr():
            return True
    return False


def checks_nothing(case: Case) -> bool:
    """Whether this is a class's case with neither a result nor an error to look at."""
    lines = class_lines(case)
    if lines is None or not isinstance(case, FunctionCase):
        return False
    return len(lines.ignored) == len(lines.lines) and not any(case.answers[0])


def untested_methods(name: str, solution: str, given_code: str, cases: Iterable[Case]) -> list[str]:
    """The public methods that students must write in a class, and that no case nor other method calls."""
    tree = ast.parse(solution)
    named = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for lines in filter(None, map(class_lines, cases)):
        named.update(member for line in lines.lines for member in members_in(line))
    given_lines = {line.strip() for line in given_code.split("\n")}
    untested = []
    for definition in tree.body:
        if not (isinstance(definition, ast.ClassDef) and definition.name == name):
            continue
        for method in definition.body:
            if isinstance(method, ast.FunctionDef) and method.name not in named and method.name[0] != "_":
                text = ast.get_source_segment(solution, method) or ""
                if not all(line.strip() in given_lines for line in text.split("\n") if line.strip()):
                    untested.append(method.name)
    return untested
