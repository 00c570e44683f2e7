"""Find the lines that are faulty whatever the student meant. They are named even if no edit mends them."""

import ast

from autograder.evidence.results import FirstPartResults, results_of
from autograder.judge import Judged
from autograder.model import SYNTAX_ERRORS, Casebook, Crash, FaultKind
from autograder.run.inspection import gap_lines, parse

# The errors whose line is at fault, and not some line before it.
TELLING_ERRORS = {
    "NameError": FaultKind.SPELLING,
    "NotImplementedError": FaultKind.UNFINISHED,
    **dict.fromkeys(SYNTAX_ERRORS, FaultKind.SYNTAX),
}


def sure_faults(code: str, judged: Judged) -> list[tuple[int, FaultKind]]:
    """The blanks that are left, or else a line that Python cannot read, or else the end of code cut short."""
    if gaps := blanks_left(code, judged.casebook):
        return [(line, FaultKind.UNFINISHED) for line in gaps]
    for outcome in judged.outcomes:
        crash = outcome.crash
        if crash and crash.kind in TELLING_ERRORS and (line := line_of(crash, code)):
            return [(line, TELLING_ERRORS[crash.kind])]
    statements = _statements(code, judged.casebook)
    if statements and _stops_short(judged):
        return [(statements[-1].end_lineno or statements[-1].lineno, FaultKind.UNFINISHED)]
    return []


def blanks_left(code: str, casebook: Casebook) -> list[int]:
    """The lines of an answer that still have a `...` to fill in."""
    return [line for statement in _statements(code, casebook) for line in gap_lines(statement)]


def line_of(crash: Crash, code: str) -> int:
    """The line of this code on which a crash happened, or 0 if it happened in another cell or file."""
    lines = enumerate(code.split("\n"), 1)
    alike = [number for number, line in lines if crash.source and line.strip()[:200] == crash.source]
    return min(alike, key=lambda number: abs(number - crash.line), default=0)


def _statements(code: str, casebook: Casebook) -> list[ast.stmt]:
    """The statements of a program, or the definition of a function: its cell may hold other answers."""
    tree = parse(code)
    statements = tree.body if tree else []
    if casebook.is_program:
        return statements
    return [each for each in statements if getattr(each, "name", "") == casebook.name]


def _stops_short(judged: Judged) -> bool:
    """Whether an answer always runs to its end, and never gives its result, or the last part of it."""
    if any(judged.passed) or any(outcome.status != "finished" for outcome in judged.outcomes):
        return False
    results = results_of(judged)
    return not any(results.output.own[-1]) if isinstance(results, FirstPartResults) else results.is_empty
