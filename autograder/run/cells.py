"""Run a notebook's cells and its teacher's checks in IPython, and say how each one ended.

Importing this module makes the shell, so that a warm interpreter has it ready for every copy.
"""

import ast
import base64
import builtins
import logging
import os
import re
import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from types import FrameType
from typing import Any

from IPython.display import display

import autograder
from autograder import values
from autograder.model import Outcome
from autograder.run.execute import OwnCode, TooMuchOutput, execute
from autograder.run.lacking import LackingLibraries
from autograder.run.limits import TimeUp
from autograder.run.plan import PRINTED, Files, RunCell, RunCheck
from autograder.run.shell import RunStatement, Shell

INLINE_FIGURES = "module://matplotlib_inline.backend_inline"
# What these modules write to standard error is a warning or a progress bar, and no failure.
CHATTY_MODULES = ("warnings", "_py_warnings", "logging", "tqdm")
# The last lines of unittest's report when every test passed. It goes to standard error too.
UNITTEST_OK = re.compile(r"^Ran [1-9]\d* tests? in \S+\n\nOK\b.*\n\Z", re.MULTILINE)
MOST_FIGURES_PER_CELL = 8
MOST_PRINTED = 4000

os.environ["MPLBACKEND"] = INLINE_FIGURES
SHELL: Any = Shell.instance()


class CellRunner:
    """The kernel of one copy, in this process. `folder` holds the copy's files.

    `expected` names the libraries that the copy may count on: see `LackingLibraries`.
    """

    def __init__(self, folder: str, expected: Collection[str]) -> None:
        self.namespace: dict[str, Any] = SHELL.user_ns
        self.lacking = LackingLibraries(self.namespace, expected)
        self._own = OwnCode(self.namespace, folder)
        self._stdout, self._stderr = _LastingStream(), _LastingStream()
        sys.modules["__main__"] = SHELL.user_module
        sys.path.insert(0, "")
        sys.dont_write_bytecode = True
        # A master may look at this, to leave out what only serves a reader.
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        vars(builtins).update(display=display, get_ipython=SHELL.get_ipython, __IPYTHON__=True)
        vars(autograder).update(TestSuite=_SkippedSuite, check_form=lambda *_, **__: None)
        if "autograder" not in expected and any(map(os.path.exists, ("autograder.py", "autograder"))):
            # Another teacher's own module may bear our name.
            del sys.modules["autograder"]

    def run_cell(self, cell: RunCell, begin: Callable[[int], object]) -> tuple[Outcome, int]:
        """Run a cell, and give its outcome with the line of the statement that failed.

        `begin` is told the line of each statement that starts, so that the grader knows which one hangs.
        """
        last_line = 0
        failures: list[tuple[BaseException, int]] = []

        async def run_statements(statements: list[ast.stmt], run: RunStatement) -> bool:
            nonlocal last_line
            for statement in statements:
                if statement.lineno not in cell.failing_lines:
                    begin(last_line := statement.lineno)
                    if not await run(statement):
                        # A magic may show an error and go on, as `%run` does.
                        SHELL.errors.clear()
                        continue
                    error = SHELL.errors[0]
                    SHELL.errors.clear()
                    if isinstance(error, TimeUp | MemoryError | TooMuchOutput):
                        failures[:] = [(error, last_line)]
                        return True
                    failures.append((error, last_line))
                    if self.lacking.excuses(statement, error):
                        continue
                if not cell.keeps_going:
                    return True
            return bool(failures)

        def run() -> None:
            SHELL.run_statements = run_statements
            self._run(cell.code, ["text/plain", "image/png"] if cell.is_shown else [])
            SHELL.run_statements = None
            if errors := [*(error for error, _ in failures), *SHELL.errors]:
                raise errors[0]

        outcome = execute(run, self._own, cell.limits)
        is_stopped = outcome.status in ("timeout", "limit")
        return outcome, failures[0][1] if failures and not is_stopped else last_line

    def shown(self, outcome: Outcome) -> Files:
        """The text and the figures of the cell that has just ended with `outcome`, as files."""
        texts, figures = [outcome.stdout], []
        for shown in SHELL.displays:
            if picture := shown.get("image/png"):
                figures.append(base64.b64decode(picture) if isinstance(picture, str) else picture)
            else:
                texts.append(f"{shown.get('text/plain', '')}\n")
        if outcome.crash:
            texts.append(f"{outcome.crash.kind}: {outcome.crash.message}")
        files = {f"{rank}.png": figure for rank, figure in enumerate(figures[:MOST_FIGURES_PER_CELL])}
        return {PRINTED: "".join(texts)[:MOST_PRINTED].encode(errors="replace"), **files}

    def run_check(self, check: RunCheck) -> Outcome:
        """Run a teacher's test code. `RunCheck` describes the outcome."""
        last_text = ""

        def run() -> object:
            nonlocal last_text
            result = self._run(check.code, ["text/plain"])
            if SHELL.errors:
                raise SHELL.errors[0]
            if result is None:
                return None
            last_text = SHELL.display_formatter.format(result)[0].get("text/plain", "")
            number = values.canonical(values.encode(result))
            return number if type(number) in (int, float) else None

        self._stderr.chatter = ""
        outcome = execute(run, self._own, check.limits)
        complaint, warning = outcome.stderr.strip(), self._stderr.chatter.strip()
        if UNITTEST_OK.search(outcome.stderr) and "\nFAILED (" not in complaint:
            complaint, warning = "", "unittest: OK"
        return replace(outcome, stdout=last_text[:200], stderr=complaint[-500:], warning=warning)

    def _run(self, code: str, media_types: list[str]) -> object:
        """Run code, and give the value of its last line. Only these `media_types` of a value are made."""
        SHELL.errors.clear()
        SHELL.displays.clear()
        SHELL.display_formatter.active_types = media_types
        sys.stdout, sys.stderr = self._stdout.leading_to(sys.stdout), self._stderr.leading_to(sys.stderr)
        self._stderr.holds_back_chatter = True
        result = SHELL.run_cell(code, store_history=True)
        # IPython shows an unknown magic as a line of text, and not as an error.
        if not SHELL.errors and (error := result.error_before_exec or result.error_in_exec):
            SHELL.errors.append(error)
        return result.result


class _LastingStream:
    """`sys.stdout` or `sys.stderr` as one object for all cells, so that a cell can keep it for a later one.

    Each cell has streams of its own, to which this one leads.
    """

    holds_back_chatter = False
    chatter = ""

    def leading_to(self, stream: Any) -> Any:
        self._stream = stream
        # IPython puts its own `write` here for the length of a cell, and leaves it if the cell is stopped.
        vars(self).pop("write", None)
        return self

    def write(self, text: str) -> int:
        if self.holds_back_chatter and _is_chatter(sys._getframe(1)):
            self.chatter = self.chatter or text[:300]
            return len(text)
        return int(self._stream.write(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _is_chatter(writer: FrameType) -> bool:
    """Whether the code that writes is a warning, a log or a progress bar. IPython's `write` may hide it."""
    for frame in filter(None, (writer, writer.f_back)):
        if frame.f_globals.get("__name__", "").partition(".")[0] in CHATTY_MODULES:
            # A test may well report its failure with `logging.error`.
            return getattr(frame.f_locals.get("record"), "levelno", 0) < logging.ERROR
    return False


class _SkippedSuite:
    """Replaces TestSuite while a copy is graded, so that the tests that a student calls do nothing.

    The marks come from the master's tests, which the grader runs itself.
    """

    passed = total = share = 1

    def __init__(self, *arguments: object, **options: object) -> None:
        pass

    def run(self) -> "_SkippedSuite":
        return self

    evaluate = where = run
