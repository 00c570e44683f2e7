"""Run an answer once, as a test would and with no verdict. Simulators show a student's own results so."""

import atexit
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from autograder import values
from autograder.casebook import (
    find_cases,
    read_casebook,
)
from autograder.judge import with_refusal_explained, without_allowed_changes
from autograder.model import CannotGrade, Casebook, Limits, Outcome, ProgramCase
from autograder.run.functions import call_function
from autograder.run.plan import Folder, Runner
from autograder.run.programs import Program
from autograder.run.runners import local_runner


def try_function(
    function: Callable[..., Any],
    arguments: Sequence[object],
    *,
    name: str = "",
    given: Mapping[str, object] | None = None,
    timeout: float = Limits.seconds,
) -> Outcome:
    """Call a function once, on copies of these arguments, as a test would. The outcome's `value` is encoded.

    With the `name` of an exercise, that exercise's bans apply, and `detail` says which one was broken.
    """
    casebook = (
        _casebook_of(path)
        if name and (path := find_cases(name, Path(), suffixes=[".json"]))
        else Casebook(name, ())
    )
    encoded = {key: values.encode(data) for key, data in (given or {}).items()}
    calls = [values.encode(list(arguments))]
    [outcome] = call_function(
        function, calls, encoded, casebook.forbidden, Limits(timeout), in_place=casebook.in_place
    )
    return with_refusal_explained(without_allowed_changes(outcome, casebook), casebook)


def try_program(path: str | os.PathLike[str], stdin: str, *, timeout: float = Limits.seconds) -> Outcome:
    """Run a program once, as a test would. If it cannot be run, it is "refused" and `detail` says why."""
    file = Path(path)
    try:
        cases = find_cases(file.stem, file.parent, suffixes=[".cases"])
        casebook = _casebook_of(cases) if cases else Casebook(file.stem, ())
        program = Program(_lasting_runner(), Folder(file.parent), file.name, casebook.forbidden)
        [outcome] = program.run_each([ProgramCase("", stdin)], Limits(timeout))
    except CannotGrade as error:
        return Outcome("refused", detail=error.message)
    return with_refusal_explained(outcome, casebook)


# A simulator tries the answer at each move of the mouse, so the cases and the interpreter are kept for reuse.
_casebook_of = functools.cache(read_casebook)


@functools.cache
def _lasting_runner() -> Runner:
    runner = local_runner()
    atexit.register(runner.close)
    return runner
