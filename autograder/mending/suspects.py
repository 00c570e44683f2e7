"""Rank the lines of some code by how directly they lead to a crash or to a wrong result."""

import ast
from collections import defaultdict

from autograder.mending.parsed import ParsedCode


def distances_to(symptom: int, code: ParsedCode) -> dict[int, int]:
    """For each line that can affect the line `symptom`, through how many other lines it does so.

    A line depends on those that set a name that it reads, and on the loops and conditions around it.
    """
    sources = _sources(code)
    distances = {symptom: 0}
    pending = [symptom]
    for line in pending:
        for source in sorted(sources[line] - distances.keys()):
            distances[source] = distances[line] + 1
            pending.append(source)
    return distances


def _sources(code: ParsedCode) -> dict[int, set[int]]:
    """For each line, the lines on which it depends directly."""
    setters: dict[str, set[int]] = defaultdict(set)
    readers: dict[str, set[int]] = defaultdict(set)
    sources: dict[int, set[int]] = defaultdict(set)
    for node, parent in code.parents.items():
        if isinstance(node, ast.Name):
            readers[node.id].add(node.lineno)
            if _is_set(node, code):
                setters[node.id].add(node.lineno)
        elif isinstance(node, ast.expr) and node.lineno != getattr(parent, "lineno", node.lineno):
            sources[node.lineno].add(parent.lineno)
            sources[parent.lineno].add(node.lineno)
        elif isinstance(node, ast.stmt):
            if isinstance(parent, ast.For | ast.While | ast.If):
                sources[node.lineno].add(parent.lineno)
            if isinstance(node, ast.Break | ast.Continue):
                sources[parent.lineno].add(node.lineno)
            scope = code.scope(node)
            if isinstance(scope, ast.FunctionDef) and (
                isinstance(node, ast.Return) or node is code.block(node)[-1]
            ):
                setters[scope.name].add(node.lineno)
    for function in code.parents:
        if isinstance(function, ast.FunctionDef):
            # A parameter is set by each call of its function.
            for parameter in function.args.args:
                setters[parameter.arg] |= readers[function.name]
    for name, lines in readers.items():
        for line in lines:
            sources[line] |= setters[name]
    return sources


def _is_set(name: ast.Name, code: ParsedCode) -> bool:
    """Whether a variable is assigned here, or changed as in `rows[i][j] += 1` or `rows.append(row)`."""
    node: ast.AST = name
    while isinstance(parent := code.parents[node], ast.Subscript | ast.Attribute) and parent.value is node:
        node = parent
    is_method_call = isinstance(node, ast.Attribute) and isinstance(code.parents.get(parent), ast.Expr)
    return is_method_call or isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
