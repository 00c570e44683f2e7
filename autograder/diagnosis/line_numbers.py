"""Number the line of a crash as the student sees it in a notebook.

Python counts from the start of the code that it ran. That code lacks the cell's `%%writefile` line, and the
blank lines that Jupyter drops from the top of a cell.
"""

import re
from dataclasses import replace

from autograder.judge import Judged
from autograder.mending.answer import Answer
from autograder.model import SYNTAX_ERRORS, Crash, as_crash_source

# A syntax error may name a second line, as in "expected an indented block after 'if' statement on line 3".
LINE_IN_MESSAGE = re.compile(r"(?<=\bon line )\d+|(?<=\bat line )\d+")


def numbered_in_cell(judged: Judged, answer: Answer) -> Judged:
    """The same outcomes, with each crash in this answer's own code numbered as in its cell."""
    outcomes = []
    for outcome in judged.outcomes:
        outcomes.append(replace(outcome, crash=_in_cell(outcome.crash, answer)) if outcome.crash else outcome)
    return judged if outcomes == list(judged.outcomes) else replace(judged, outcomes=outcomes)


def _in_cell(crash: Crash, answer: Answer) -> Crash:
    """The crash, renumbered. It is left as it is if its line is not in this cell."""
    lines = answer.cell.split("\n")
    # The code that ran may have kept some of the lines above the answer, so the shift may be smaller.
    shifts = range(answer.lines_above, 0, -1) if crash.line else ()
    for shift in shifts:
        if (
            crash.line + shift <= len(lines)
            and as_crash_source(lines[crash.line + shift - 1]) == crash.source
        ):
            return _shifted(crash, shift)
    return crash


def _shifted(crash: Crash, shift: int) -> Crash:
    message = crash.message
    if crash.kind in SYNTAX_ERRORS:
        message = LINE_IN_MESSAGE.sub(lambda number: str(int(number[0]) + shift), message)
    return replace(crash, line=crash.line + shift, message=message)
