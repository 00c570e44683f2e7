"""Rewrite a solution so that it reveals whether an input depends on rounding, and which bounds it meets."""

import ast
import re

# Applied to the result of each arithmetic operation. It moves an inexact float by the relative `shift`, as
# another order of operations might. With a shift of 0, it rounds the float's error away.
PERTURBING_PRELUDE = """\
def _perturbed(x, is_quotient):
    is_float = isinstance(x, float) or getattr(getattr(x, "dtype", None), "kind", "") == "f"
    if not is_float or is_quotient and {shift}:
        return x
    if not {shift}:
        return round(x, 11) if isinstance(x, float) else x.round(11)
    return x + x * {shift} * (x * 1024 % 1 != 0)
"""
SHIFTS = (1e-12, -1e-12, 0)

# Applied to the two operands of each comparison. It prints, once, each way in which they compare:
# -2 (well below), -1 (one below), 0 (equal), 1 (one above) or 2 (well above).
TRACING_PRELUDE = """\
_firsts, _told = {}, set()
def _first(place, x):
    _firsts[place] = x
    return x
def _second(place, x):
    try:
        gap = (_firsts[place[0]] + 0.0) - x
        gaps = {each for each in (gap.ravel().tolist() if hasattr(gap, "ravel") else [gap])}
        for side in {each if each in (-1, 0, 1) else 2 if each > 0 else -2 for each in gaps}:
            if (place, side) not in _told:
                _told.add((place, side))
                print("\\0%s.%s %d\\0" % (*place, side))
    except Exception:
        pass
    return x
"""
COMPARING_FUNCTIONS = ("min", "max", "clip", "minimum", "maximum")


def with_perturbed_floats(code: str) -> list[str]:
    """Versions of a program with other rounding errors. Where their outputs differ, right programs' may."""
    return [
        _with_prelude(PERTURBING_PRELUDE.format(shift=shift), _FloatPerturber().visit(ast.parse(code)))
        for shift in SHIFTS
    ]


def with_traced_comparisons(code: str) -> str:
    """A version of a program that also prints how each of its comparisons comes out."""
    return _with_prelude(TRACING_PRELUDE, _ComparisonTracer().visit(ast.parse(code)))


def comparisons_in(output: str) -> set[tuple[str, int]]:
    """Read the output of a traced program: the place of each comparison, and how it came out."""
    return {(place, int(side)) for place, side in re.findall(r"\0([\d.]+) (-?\d)\0", output)}


def _with_prelude(prelude: str, tree: ast.Module) -> str:
    """A program's code with the prelude at its top, after its docstring and its `__future__` imports."""
    start = sum(isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in tree.body)
    start += bool(ast.get_docstring(tree))
    tree.body[start:start] = ast.parse(prelude).body
    return ast.unparse(tree)


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments), [])


class _FloatPerturber(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return _call("_perturbed", node, ast.Constant(isinstance(node.op, ast.Div)))


class _ComparisonTracer(ast.NodeTransformer):
    def __init__(self) -> None:
        self._places = 0

    def _traced(self, first: ast.expr, *others: ast.expr) -> list[ast.expr]:
        """Wrap operands in the prelude's calls, which compare the first one with each of the others."""
        self._places += 1
        places = [ast.parse(f"{self._places}, {rank}", mode="eval").body for rank in range(len(others))]
        seconds = [_call("_second", place, other) for place, other in zip(places, others, strict=True)]
        return [_call("_first", ast.Constant(self._places), first), *seconds]

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        parts = [node.left, *node.comparators]
        for at in range(len(node.ops)):
            parts[at : at + 2] = self._traced(*parts[at : at + 2])
        node.left, *node.comparators = parts
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        is_plain = len(node.args) > 1 and not any(isinstance(each, ast.Starred) for each in node.args)
        if is_plain and ast.unparse(node.func).rpartition(".")[2] in COMPARING_FUNCTIONS:
            node.args = self._traced(*node.args)
        return node
