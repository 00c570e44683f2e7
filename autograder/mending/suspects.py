"""Rank the lines of some code by how directly they lead to a crash or to a wrong result."""

import ast
from collections import defaultdict
from collections.abc import Sequence

from autograder.mending.edit import Edit
from autograder.mending.parsed import ParsedCode
from autograder.mending.trials import Trace
from autograder.model import FaultKind

# What is added to an edit's rarity when its line is 0, 1, 2, 3 or more dependencies away from the failure.
BY_DISTANCE = (-1.5, -0.5, 0.0, 0.3, 0.6)
# What is added on a line that cannot affect the failure, that leads to a right output, or that no probe runs.
UNRELATED, CLEARED, NEVER_RUN = 2.0, 3.0, 1.0
# How much sooner a line is tried if every probe runs it, and no passing case does.
ONLY_IN_FAILURES = 2.0
# The kinds of fault that most often raise an error, and how much sooner their edits are tried.
USUAL_CAUSES = {
    "TypeError": (FaultKind.TYPE, FaultKind.CALL, FaultKind.RETURN, FaultKind.POSITION, FaultKind.SYNTAX),
    "IndexError": (
        FaultKind.POSITION,
        FaultKind.MISSING_CASE,
        FaultKind.CONDITION,
        FaultKind.PLACE,
        FaultKind.VALUE,
    ),
    "KeyError": (
        FaultKind.MISSING_CASE,
        FaultKind.SPELLING,
        FaultKind.NAME,
        FaultKind.CONDITION,
        FaultKind.VALUE,
    ),
}
FITS_THE_ERROR = 0.75


class Suspects:
    """The suspect lines of some code, given the `traces` of a few failing cases. The first counts most.

    `passes` are the traces of a few cases that the code passes.
    """

    def __init__(self, code: ParsedCode, traces: Sequence[Trace], passes: Sequence[Trace]) -> None:
        self._code = code
        self._lines_run = set[int]().union(*(trace.lines for trace in traces))
        self._run_only_in_failures: set[int] = set()
        if traces and passes:
            self._run_only_in_failures = set.intersection(*(trace.lines for trace in traces))
            self._run_only_in_failures.difference_update(*(trace.lines for trace in passes))
        self._error = traces[0].error if traces else ""
        self.has_crashed = bool(self._error)
        # A crash is mended by itself. Wrong results may show in another part of the output on each probe.
        followed, sources = traces[:1] if self.has_crashed else traces, _sources(code)
        self._distances = _distances_to({trace.symptom for trace in followed}, sources)
        # The lines behind the part of the output that is always right are less suspect than the others.
        right_writers = set.intersection(*(trace.right_writers for trace in followed)) if traces else set()
        self._cleared = _distances_to(right_writers, sources)

    @property
    def nearest(self) -> set[int]:
        """The line where the failure shows, and those on which it depends directly."""
        return {line for line, distance in self._distances.items() if distance <= 1}

    @property
    def share_never_run(self) -> float:
        """The share of the statements that no probe runs."""
        lines = {node.lineno for node in self._code.parents if isinstance(node, ast.stmt)}
        return len(lines - self._lines_run) / len(lines)

    def added_rarity(self, edit: Edit) -> float:
        """What to add to the rarity of an edit for its line. It is negative on the most suspect lines."""
        line = self._code.line_at(edit.at)
        distance = self._distances.get(line)
        added = UNRELATED if distance is None else BY_DISTANCE[min(distance, len(BY_DISTANCE) - 1)]
        if line in self._cleared:
            added += CLEARED
        if line in self._run_only_in_failures:
            added -= ONLY_IN_FAILURES
        if self._error in USUAL_CAUSES:
            added += -FITS_THE_ERROR if edit.kind in USUAL_CAUSES[self._error] else FITS_THE_ERROR
        # A wrong result says less about its cause than a crash does.
        return (added if self.has_crashed else added / 2) + (0 if line in self._lines_run else NEVER_RUN)


def _distances_to(lines: set[int], sources: dict[int, set[int]]) -> dict[int, int]:
    """For each line that can affect one of these `lines`, through how many other lines it does so.

    A line depends on those that set a name that it reads, and on the loops and conditions around it.
    """
    pending = sorted(lines)
    distances = dict.fromkeys(pending, 0)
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
        elif isinstance(node, ast.expr) and isinstance(parent, ast.expr | ast.stmt):
            # A statement may span several lines.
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
