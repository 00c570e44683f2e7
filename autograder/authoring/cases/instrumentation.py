"""Variants of a solution that tell whether an input is fragile, and which limits it meets."""

import ast
import re

# The solution's arithmetic, with its rounding errors moved a little up or down, or else taken away.
SHAKE = """\
def _shaken(x, is_quotient):
    is_float = isinstance(x, float) or getattr(getattr(x, "dtype", None), "kind", "") == "f"
    if not is_float or is_quotient and {shift}:
        return x
    if not {shift}:
        return round(x, 11) if isinstance(x, float) else x.round(11)
    return x + x * {shift} * (x * 1024 % 1 != 0)
"""
SHIFTS = (1e-12, -1e-12, 0)

# It prints once how each comparison came out: far below, just below, equal, just above or far above.
WATCH = """\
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
LIMITERS = ("min", "max", "clip", "minimum", "maximum")


def shaken(code: str) -> list[str]:
    """Where one of these answers otherwise than the solution, right programs may too."""
    return [_behind(SHAKE.format(shift=shift), _Shaker().visit(ast.parse(code))) for shift in SHIFTS]


def watched(code: str) -> str:
    return _behind(WATCH, _Watcher().visit(ast.parse(code)))


def limits_met(output: str) -> set[tuple[str, int]]:
    """From what the `watched` solution printed: each comparison, and the side on which it fell."""
    return {(place, int(side)) for place, side in re.findall(r"\0([\d.]+) (-?\d)\0", output)}


def _behind(prelude: str, tree: ast.Module) -> str:
    start = sum(isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in tree.body)
    start += bool(ast.get_docstring(tree))
    tree.body[start:start] = ast.parse(prelude).body
    return ast.unparse(tree)


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments), [])


class _Shaker(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return _call("_shaken", node, ast.Constant(isinstance(node.op, ast.Div)))


class _Watcher(ast.NodeTransformer):
    def __init__(self) -> None:
        self._places = 0

    def _watch(self, first: ast.expr, *others: ast.expr) -> list[ast.expr]:
        self._places += 1
        places = [ast.parse(f"{self._places}, {rank}", mode="eval").body for rank in range(len(others))]
        seconds = [_call("_second", place, other) for place, other in zip(places, others, strict=True)]
        return [_call("_first", ast.Constant(self._places), first), *seconds]

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        parts = [node.left, *node.comparators]
        for at in range(len(node.ops)):
            parts[at : at + 2] = self._watch(*parts[at : at + 2])
        node.left, *node.comparators = parts
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        is_plain = len(node.args) > 1 and not any(isinstance(each, ast.Starred) for each in node.args)
        if is_plain and ast.unparse(node.func).rpartition(".")[2] in LIMITERS:
            node.args = self._watch(*node.args)
        return node
