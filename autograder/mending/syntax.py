"""Find the few small edits after which code that does not compile compiles.

Each statement is parsed and mended on its own (typos.py), and then the blocks are set right (reindent.py).
Python is only asked whether a text is valid: its messages, lines and columns vary with its version.
"""

import ast
import builtins
import functools
import itertools
import re
import warnings
from collections.abc import Iterable
from typing import NamedTuple

from autograder.mending.answer import MOST_CHARACTERS
from autograder.mending.edit import Edit, Splice, after_edits
from autograder.mending.reindent import Layout, Line, Outline, layouts
from autograder.mending.tokens import (
    Kind,
    Statement,
    Token,
    depth_change,
    parsed,
    scan,
    statements_of,
    suspect_places,
    tokens_of,
)
from autograder.mending.typos import Guess, guesses
from autograder.model import FaultKind
from autograder.run.inspection import NOT_PYTHON

# How many repairs are listed, and how many different slips one repair may mend.
MOST_REPAIRS, MOST_SLIPS = 30, 4
# A repair that costs this much more than the likeliest one is no real alternative.
COST_MARGIN = 3.0

# Code that is larger than this, or than MOST_CHARACTERS, is no beginner's answer and is not searched.
MOST_LINES = 600
MOST_NESTED_BRACKETS = 30
MOST_STATEMENT_CHARACTERS = 2_000
MOST_SUSPECT_PLACES = 50

# The budget. A guess at a long statement counts as one trial for each 80 characters.
MOST_TRIALS = 5_000
MOST_TRIALS_PER_STEP = 500
LEAST_TRIALS_PER_STATEMENT = 5
MOST_OUTLINES = 4
# How many guesses that mend only part of a statement are taken further.
BEAM_WIDTH = 4

# Python's own functions, without those that IPython or Pyodide add.
# `input`, `open` and `print` are named, since a notebook may have put its own in their place.
_BUILT_IN_NAMES = frozenset(
    name
    for name, value in vars(builtins).items()
    if name.islower() and name[0] != "_" and getattr(value, "__module__", "") == "builtins"
) | {"input", "open", "print"}
# The target of an assignment or of a loop, or a function with its parameters.
_DEFINED_NAMES = re.compile(r"^\w+(?= *=)|^for [\w, ]+ in\b|^def \w+ *\(.*")
_ODD_SPACES = "\xa0\u2002\u2003\u2009\u202f\u3000"
_INVISIBLE_CHARACTERS = "\u200b\ufeff"


class _Version(NamedTuple):
    """A statement's text after some guesses."""

    cost: float
    text: str
    guesses: tuple[Guess, ...] = ()


def syntax_repairs(code: str) -> list[tuple[Edit, ...]]:
    """The sequences of edits after which some code compiles, likeliest first. The code is never run.

    >>> [edit.apply("if x > 0\\n    y = 1") for (edit,) in syntax_repairs("if x > 0\\n    y = 1")]
    ['if x > 0:\\n    y = 1']

    The list is empty if the code already compiles, is too large, or has no repair.
    """
    if _is_too_large(code):
        return []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return [] if _compiles(code) else _repairs(code)
        except RecursionError:
            # A chain of hundreds of operators gives a tree that is too deep to compare.
            return []


def _is_too_large(code: str) -> bool:
    if len(code) > MOST_CHARACTERS or code.count("\n") > MOST_LINES:
        return True
    depth = 0
    for token in scan(code):
        depth = max(0, depth + depth_change([token]))
        if depth > MOST_NESTED_BRACKETS:
            return True
    return False


def _compiles(code: str) -> bool:
    """Like `inspection.compiles`, without its cache, which these throw-away texts would only fill."""
    try:
        compile(code, "<answer>", "exec", dont_inherit=True)
    except NOT_PYTHON:
        return False
    return True


def _repairs(code: str) -> list[tuple[Edit, ...]]:
    """Combine the versions of each statement with the ways to indent them, and keep what compiles."""
    space_edits = _edits_by_line(FaultKind.SYNTAX, code, _plain_spaces(code))
    code = after_edits(code, space_edits)
    statements = statements_of(code)

    candidates: list[tuple[float, tuple[_Version, ...], Layout]] = []
    layouts_of: dict[Outline, list[Layout]] = {}
    for cost, versions in _likeliest_programs(statements):
        outline = _outline(statements, versions)
        if outline not in layouts_of:
            layouts_of[outline] = layouts(outline) if len(layouts_of) < MOST_OUTLINES else []
        slips = {guess.slip for version in versions for guess in version.guesses}
        for layout in layouts_of[outline]:
            if len(slips) + bool(space_edits) + bool(layout.steps) <= MOST_SLIPS:
                candidates.append((cost + layout.cost, versions, layout))
    candidates.sort(key=lambda candidate: candidate[0])

    repairs: dict[str, tuple[Edit, ...]] = {}
    highest_cost = float("inf")
    for cost, versions, layout in candidates[: 2 * MOST_REPAIRS]:
        if cost > highest_cost or len(repairs) == MOST_REPAIRS:
            break
        edits = _statement_edits(statements, versions)
        edits += _layout_edits(after_edits(code, edits), statements, versions, layout)
        mended = after_edits(code, edits)
        if mended not in repairs and _compiles(mended):
            repairs[mended] = (*space_edits, *edits)
            highest_cost = min(highest_cost, cost + COST_MARGIN)
    return list(repairs.values())


def _plain_spaces(code: str) -> list[Splice]:
    """Replace the no-break and invisible spaces that lie outside strings and comments."""
    splices = []
    for token in scan(code):
        if token.kind is Kind.FOREIGN and token.text in _ODD_SPACES + _INVISIBLE_CHARACTERS:
            splices.append(Splice(token.start, token.end, " " if token.text in _ODD_SPACES else ""))
    return splices


def _likeliest_programs(statements: list[Statement]) -> list[tuple[float, tuple[_Version, ...]]]:
    """The cheapest choices of a valid version for every statement, with the cost of each."""
    is_valid = [parsed(statement.text) is not None for statement in statements]
    search = _StatementSearch(_known_names(statements, is_valid))
    programs: list[tuple[float, tuple[_Version, ...]]] = [(0, ())]
    for index, statement in enumerate(statements):
        versions = [_Version(0, statement.text)]
        if not is_valid[index]:
            following = statements[min(index + 1, len(statements) - 1)]
            has_block = len(following.indent.expandtabs(4)) > len(statement.indent.expandtabs(4))
            versions = search.versions(statement.text, has_block)
        if not versions:
            return []
        longer = [(cost + new.cost, (*chosen, new)) for cost, chosen in programs for new in versions]
        programs = sorted(longer, key=lambda program: program[0])[: 2 * MOST_REPAIRS]
    return programs


def _known_names(statements: list[Statement], is_valid: list[bool]) -> frozenset[str]:
    """The built-in names, those of the valid statements, and those that broken ones seem to define."""
    names = set(_BUILT_IN_NAMES)
    for statement, valid in zip(statements, is_valid, strict=True):
        if valid:
            names.update(token.text for token in tokens_of(statement.text) if token.kind is Kind.NAME)
        else:
            names.update(re.findall(r"\w+", " ".join(_DEFINED_NAMES.findall(statement.text))))
    return frozenset(names)


class _StatementSearch:
    """Mends the broken statements of one program, within one budget."""

    def __init__(self, names: frozenset[str]) -> None:
        self.names = names
        self.trials_left = MOST_TRIALS

    def versions(self, text: str, has_block: bool) -> list[_Version]:
        """The valid versions of a statement, cheapest first. `has_block` tells if deeper lines follow it."""
        if (
            len(text) > MOST_STATEMENT_CHARACTERS
            or len(suspect_places(tokens_of(text))) > MOST_SUSPECT_PLACES
        ):
            return []
        best: dict[str, _Version] = {}
        seen = {text}
        beam = [_Version(0, text)]
        for _ in range(MOST_SLIPS):
            unfinished = []
            for version in beam:
                places = len(suspect_places(tokens_of(version.text)))
                for changed in self._next_versions(version, seen):
                    tokens = tokens_of(changed.text)
                    places_left = len(suspect_places(tokens))
                    tree = parsed(changed.text, tokens) if places_left <= places else None
                    if tree is not None:
                        if not _loses_work(changed, tree, has_block):
                            oddness = _oddness(tree, tokens, has_block, self.names)
                            best.setdefault(ast.dump(tree), changed._replace(cost=changed.cost + oddness))
                    elif places_left < places or (places_left == places and changed.guesses[-1].cost <= 1):
                        unfinished.append((changed.cost + 1.5 * max(places_left, 1), changed))
            # One more guess is worth trying only if it may beat the best version so far.
            lowest_cost = min((version.cost for version in best.values()), default=float("inf"))
            unfinished.sort(key=lambda state: state[0])
            beam = [version for estimate, version in unfinished[:BEAM_WIDTH] if estimate <= lowest_cost]
        return sorted(best.values(), key=lambda version: version.cost)[:MOST_REPAIRS]

    def _next_versions(self, version: _Version, seen: set[str]) -> list[_Version]:
        """The new texts that one more guess gives, as far as the budget allows."""
        weight = 1 + len(version.text) // 80
        count = min(MOST_TRIALS_PER_STEP, self.trials_left) // weight
        # Once the budget is spent, a slip that is repeated on every line still gets its likeliest guesses.
        count = max(count, 0 if version.guesses else LEAST_TRIALS_PER_STATEMENT)
        if count == 0:
            return []
        found = []
        for guess in guesses(version.text, self.names)[:count]:
            self.trials_left -= weight
            text = Edit(FaultKind.SYNTAX, 0, guess.splices).apply(version.text)
            if text not in seen:
                seen.add(text)
                found.append(_Version(version.cost + guess.cost, text, (*version.guesses, guess)))
        return found


def _has_no_effect(node: ast.AST) -> bool:
    """Whether a node is a statement that only names or computes a value. A docstring does not count."""
    match node:
        case ast.Expr(value=ast.Call() | ast.Yield() | ast.Await() | ast.Constant(value=str())):
            return False
        case ast.Expr() | ast.AnnAssign(value=None):
            return True
    return False


def _loses_work(version: _Version, tree: ast.Module, has_block: bool) -> bool:
    """Whether a version parses only because it no longer does anything, as `total =` turned into `total`."""
    if not tree.body:
        is_header = has_block and version.text.rstrip().endswith(":")
        return is_header and version.text.startswith("# ")
    # A cell may end on a value to show, and that value may lack a bracket.
    if all(guess.slip.startswith(("bracket", "quote", "habit")) for guess in version.guesses):
        return False
    return any(_has_no_effect(node) for node in ast.walk(tree))


def _oddness(tree: ast.Module, tokens: list[Token], has_block: bool, names: frozenset[str]) -> float:
    """How unlikely a mended statement is, though valid."""
    if not tokens:
        return 0
    oddness = 2.0 * ((tokens[-1].text == ":") != has_block)
    oddness += 0.7 * len(
        {token.text for token in tokens if token.kind is Kind.NAME and token.is_value} - names
    )
    literals = (ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set, ast.ListComp, ast.BinOp, ast.Compare)
    nodes: list[ast.AST] = [tree]
    for node in nodes:
        # The trees of f-strings vary with Python's version.
        if not isinstance(node, ast.JoinedStr):
            nodes.extend(ast.iter_child_nodes(node))
        oddness += 2 * _has_no_effect(node)
        match node:
            case ast.Call(func=called) if isinstance(called, literals):
                oddness += 3
            case ast.AnnAssign() | ast.Subscript(value=ast.Constant()) | ast.Subscript(slice=ast.Compare()):
                oddness += 2
            case ast.If(test=ast.Tuple()) | ast.While(test=ast.Tuple()):
                oddness += 2
            case ast.Tuple(elts=[_]) | ast.Assign(targets=[_, _]):
                oddness += 1
            case ast.Call(func=ast.Name(id="len" | "abs" | "float"), args=arguments) if len(arguments) != 1:
                oddness += 2
            case ast.Call(func=ast.Name(id="len"), args=[ast.BinOp() | ast.Compare() | ast.BoolOp()]):
                oddness += 1
    return oddness


def _outline(statements: list[Statement], versions: tuple[_Version, ...]) -> Outline:
    """The outline of a program, without the statements that became comments."""
    lines = []
    for statement, version in zip(statements, versions, strict=True):
        if ends := _first_and_last_token(version.text):
            lines.append(Line(statement.indent, ends[0].text, ends[1].text == ":"))
    return tuple(lines)


@functools.lru_cache(maxsize=2 * MOST_LINES)
def _first_and_last_token(text: str) -> tuple[Token, Token] | None:
    tokens = tokens_of(text)
    return (tokens[0], tokens[-1]) if tokens else None


def _statement_edits(statements: list[Statement], versions: tuple[_Version, ...]) -> list[Edit]:
    """The edits that turn each statement into its version, from the top of the code down."""
    edits = []
    growth = 0
    for statement, version in zip(statements, versions, strict=True):
        start = statement.start + growth
        text = statement.text
        for guess in version.guesses:
            for edit in _edits_by_line(FaultKind.SYNTAX, text, guess.splices):
                text = edit.apply(text)
                moved = tuple(Splice(start + old.start, start + old.end, old.text) for old in edit.splices)
                edits.append(Edit(edit.kind, start + edit.at, moved))
        growth += len(version.text) - len(statement.text)
    return edits


def _edits_by_line(kind: FaultKind, text: str, splices: Iterable[Splice]) -> list[Edit]:
    """One edit for each line that the splices touch, to be applied in order."""
    edits = []
    growth = 0
    for line_start, group in itertools.groupby(splices, lambda splice: text.rfind("\n", 0, splice.start) + 1):
        moved = tuple(Splice(splice.start + growth, splice.end + growth, splice.text) for splice in group)
        edits.append(Edit(kind, line_start + growth, moved))
        growth += sum(len(splice.text) - (splice.end - splice.start) for splice in moved)
    return edits


def _layout_edits(
    code: str, statements: list[Statement], versions: tuple[_Version, ...], layout: Layout
) -> list[Edit]:
    """The edits that give a layout to some code, whose statements are already turned into their versions."""
    # Where each line of the outline starts, and how long its statement is without a final comment.
    starts, lengths = [], []
    growth = 0
    for statement, version in zip(statements, versions, strict=True):
        if ends := _first_and_last_token(version.text):
            starts.append(statement.start - len(statement.indent) + growth)
            lengths.append(ends[1].end)
        growth += len(version.text) - len(statement.text)

    edits = []
    for outline, shifted in itertools.pairwise((_outline(statements, versions), *layout.steps)):
        splices = []
        only_expands_tabs = True
        growth = 0
        for index, (old, new) in enumerate(zip(outline, shifted, strict=True)):
            start = starts[index]
            starts[index] += growth
            if new.indent != old.indent:
                splices.append(Splice(start, start + len(old.indent), new.indent))
                growth += len(new.indent) - len(old.indent)
                only_expands_tabs &= "\t" in old.indent and "\t" not in new.indent
            elif new.filled != old.filled:
                colon_end = start + len(old.indent) + lengths[index]
                splices.append(Splice(colon_end, colon_end, " pass"))
                growth += len(" pass")
        if only_expands_tabs:
            step = _edits_by_line(FaultKind.INDENTATION, code, splices)
        else:
            step = [Edit(FaultKind.INDENTATION, splices[0].start, tuple(splices))]
        code = after_edits(code, step)
        edits += step
    return edits
