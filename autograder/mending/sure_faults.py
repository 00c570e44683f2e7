"""Find the lines that are faulty whatever the student meant. They are named even if no edit mends them."""

import ast
import contextlib

from autograder.evidence.results import FirstPartResults, results_of
from autograder.judge import Judged
from autograder.mending.answer import MOST_CHARACTERS
from autograder.mending.parsed import ParsedCode
from autograder.mending.task import Task
from autograder.model import SYNTAX_ERRORS, Casebook, Crash, FaultKind, as_crash_source
from autograder.run.inspection import compiles, gap_lines, parse

# The errors whose line is at fault, and not some line before it.
TELLING_ERRORS = {
    "NameError": FaultKind.SPELLING,
    "NotImplementedError": FaultKind.UNFINISHED,
    **dict.fromkeys(SYNTAX_ERRORS, FaultKind.SYNTAX),
}
# The same for errors that only their words tell apart from others of their kind.
TELLING_WORDS = {
    "positional argument": FaultKind.CALL,
    "values to unpack": FaultKind.POSITION,
    "indices must be integers": FaultKind.POSITION,
}


def sure_faults(task: Task, judged: Judged) -> list[tuple[int, FaultKind]]:
    """The lines of a task's code that are surely wrong, given how that code did, each with its kind of fault.

    They are the blanks that are left, if any. Otherwise they are the obvious slips and a line that Python
    cannot carry out, or failing those, the end of code that is cut short.
    """
    code = task.code
    if all(judged.passed):
        return []
    if gaps := blanks_left(code, judged.casebook):
        return [(line, FaultKind.UNFINISHED) for line in gaps]
    faults = _obvious_slips(task) | _telling_crash(code, judged)
    statements = _statements(code, judged.casebook)
    if not faults and statements and _stops_short(judged):
        return [(statements[-1].end_lineno or statements[-1].lineno, FaultKind.UNFINISHED)]
    return sorted(faults.items())


def _obvious_slips(task: Task) -> dict[int, FaultKind]:
    """The lines that are wrong by their text alone, such as `count + 1` alone on its line."""
    # A right answer never needs the candidates, which are slow to import.
    from autograder.mending.candidates import candidate_edits
    from autograder.mending.candidates.editor import Rarity
    from autograder.mending.candidates.vocabulary import Vocabulary

    if len(task.code) > MOST_CHARACTERS or not compiles(task.code):
        return {}
    code, slips = ParsedCode(task.code, task.function), dict[int, FaultKind]()
    # A formula of a thousand terms compiles, and is too deep to be read.
    with contextlib.suppress(RecursionError):
        for rarity, edit in candidate_edits(code, Vocabulary(task)):
            if rarity == Rarity.OBVIOUS:
                slips.setdefault(code.line_at(edit.at), edit.kind)
    return slips


def _telling_crash(code: str, judged: Judged) -> dict[int, FaultKind]:
    """The line of the first error that is of that very line's making, if there is one."""
    for crash in (outcome.crash for outcome in judged.outcomes if outcome.crash):
        kind = TELLING_ERRORS.get(crash.kind)
        kind = kind or next((kind for words, kind in TELLING_WORDS.items() if words in crash.message), None)
        if kind and (line := line_of(crash, code)):
            return {line: kind}
    return {}


def blanks_left(code: str, casebook: Casebook) -> list[int]:
    """The lines of an answer that still have a `...` to fill in."""
    return [line for statement in _statements(code, casebook) for line in gap_lines(statement)]


def line_of(crash: Crash, code: str) -> int:
    """The line of this code on which a crash happened, or 0 if it happened in another cell or file."""
    lines = enumerate(code.split("\n"), 1)
    alike = [number for number, line in lines if crash.source and as_crash_source(line) == crash.source]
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
