"""Carry out a plan inside this process, and emit an event for each thing that happens.

When a class is graded, this process is confined and holds no expected value. The student's code shares the
process and could forge any event, so the reader of the events must validate them.
"""

import __future__

import ast
import builtins
import contextlib
import importlib
import math
import os
import shlex
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import autograder
from autograder import values
from autograder.model import MEMORY, Crash, Limits, Outcome
from autograder.run.execute import FileStreams, OwnCode, execute, remember_source
from autograder.run.functions import call_function, functions_used
from autograder.run.limits import STUCK_SECONDS
from autograder.run.plan import (
    CallFunction,
    CollectFiles,
    Event,
    Plan,
    RunCell,
    RunCheck,
    RunScript,
)
from autograder.run.repeatable import repeatable
from autograder.run.repeatable.reruns import RERUN_SECONDS
from autograder.run.scripts import PythonScript

MAX_COLLECTED_BYTES = 2**20 + 1


class _NeedsNewProcess(Exception):
    """Abandons the rest of a plan because this process is unfit: a loop may have filled its memory."""


class Session:
    """Carries out the actions of one plan in this process, and passes each event to `emit`.

    `folder` holds the plan's files. Set `child` if the process exists for this plan alone: it is then killed
    when code is stuck and cannot be interrupted.
    """

    def __init__(
        self, folder: str, streams: FileStreams, emit: Callable[[Event], object], child: bool
    ) -> None:
        self._folder, self._streams, self._emit, self._is_child = folder, streams, emit, child
        self._future_flags = 0

    def perform(self, plan: Plan) -> None:
        """Run the plan's actions in order. Stop early after code that leaves this process unfit for more."""
        self._is_single_run = plan.is_single_run
        self._is_watched = self._is_child and plan.is_single_run
        # Cells and checks share one trial, since a cell may seed a generator for the next. Each case of a
        # program or of a function has trials of its own.
        has_cells = not isinstance(plan.actions[0], RunScript)
        with contextlib.suppress(_NeedsNewProcess), repeatable() if has_cells else contextlib.nullcontext():
            for self._index, action in enumerate(plan.actions):
                self._begin(action.limits)
                match action:
                    case RunScript():
                        self._run_script(action)
                    case RunCell():
                        self._run_cell(action)
                    case RunCheck():
                        self._run_check(action)
                    case CallFunction():
                        self._call(action)
                    case CollectFiles():
                        self._collect(action)

    def _run_script(self, action: RunScript) -> None:
        folder = Path(self._folder)
        beside = [name for name in os.listdir(folder) if name != action.file]  # noqa: PTH208 - faster
        modules = [name.removesuffix(".py") for name in beside if _is_module(folder, name)]
        path = folder / action.file
        script = PythonScript(path.read_bytes(), str(path), modules, action.forbidden, action.helpers)
        limits = replace(action.limits, seconds=math.inf) if self._is_watched else action.limits
        # The process of a single run is killed at the limit of one case, so its reruns must fit in that too.
        rerun_seconds = (
            min(RERUN_SECONDS, action.limits.seconds / 4) if self._is_single_run else RERUN_SECONDS
        )
        restart_timer = partial(self._die_if_stuck, action.limits)
        for stdin, arguments in action.inputs:
            outcome = script.run(
                stdin, arguments, limits, self._streams, action.merge_stderr, restart_timer, rerun_seconds
            )
            # The sandbox lets a job start only a few processes, so the next input needs a new job.
            if len(action.inputs) > 1 and _has_started_a_process():
                raise _NeedsNewProcess
            self._report(outcome, action.limits)
            if outcome.status in ("timeout", "limit"):
                raise _NeedsNewProcess

    def _run_cell(self, cell: RunCell) -> None:
        """Run a cell one statement at a time, as IPython does, so that the grader knows which one hangs."""
        label = f"<cell {self._index}>"
        remember_source(label, cell.code)
        statements: list[ast.stmt] = []
        reading = self._execute(lambda: statements.extend(ast.parse(cell.code, label).body), cell.limits)
        if reading.status != "finished":
            self._report(reading, cell.limits)
        for statement in statements:
            if statement.lineno not in cell.failing_lines:
                self._begin(cell.limits, statement.lineno)
                run = partial(self._run_statement, statement, label, statement is statements[-1])
                outcome = self._execute(run, cell.limits)
                if outcome.status == "finished":
                    continue
                self._report(outcome, cell.limits, statement.lineno)
                if needs_new_process(outcome):
                    raise _NeedsNewProcess
            if not cell.keeps_going:
                return

    def _run_check(self, check: RunCheck) -> None:
        label = f"<check {self._index}>"
        remember_source(label, check.code)
        statements = ast.parse(check.code).body

        def run() -> object:
            for statement in statements:
                value = values.encode(self._run_statement(statement, label, statement is statements[-1]))
            number = values.canonical(value)
            return number if type(number) in (int, float) else None

        outcome = self._execute(run, check.limits)
        self._report(outcome, check.limits)
        if needs_new_process(outcome):
            raise _NeedsNewProcess

    def _call(self, action: CallFunction) -> None:
        function = self._namespace.get(action.name)
        outcomes: Iterator[Outcome]
        if callable(function):
            self._emit(Event("uses", self._index, names=[used.__name__ for used in functions_used(function)]))
            outcomes = call_function(
                function,
                action.calls,
                action.given,
                action.forbidden,
                action.limits,
                action.hurried,
                self._die_if_stuck,
                action.in_place,
            )
        else:
            missing = Outcome("crashed", crash=Crash("NameError", f"name {action.name!r} is not defined"))
            outcomes = iter([missing] * len(action.calls))
        is_process_unfit = False
        for outcome in outcomes:
            self._report(outcome, action.limits)
            is_process_unfit = is_process_unfit or needs_new_process(outcome)
        if is_process_unfit:
            raise _NeedsNewProcess

    def _collect(self, action: CollectFiles) -> None:
        files = {}
        with contextlib.suppress(OSError):
            for path in sorted(Path().iterdir()):
                if path.suffix.lower() in action.suffixes and path.is_file():
                    with path.open("rb") as file:
                        files[path.name] = file.read(MAX_COLLECTED_BYTES)
        self._emit(Event("files", self._index, files=files))

    @cached_property
    def _namespace(self) -> dict[str, Any]:
        """The notebook's global variables.

        The first use also sets up stand-ins for `display` and the like.
        """
        main = sys.modules["__main__"] = ModuleType("__main__")
        sys.path.insert(0, "")
        sys.dont_write_bytecode = True
        warnings.simplefilter("ignore")
        shell = Shell(vars(main))
        vars(builtins).update(display=lambda *_, **__: None, get_ipython=lambda: shell)
        vars(autograder).update(TestSuite=_SkippedSuite, check_form=lambda *_, **__: None)
        return vars(main)

    def _execute(self, action: Callable[[], object], limits: Limits) -> Outcome:
        outcome = execute(action, OwnCode(self._namespace, self._folder), limits)
        return replace(outcome, stdout="", stderr="")

    def _run_statement(self, statement: ast.stmt, label: str, is_last: bool) -> object:
        """Run one statement.

        If it is the cell's last and an expression, return its value and keep it as `_`.
        """
        if is_last and isinstance(statement, ast.Expr):
            value = eval(compile(ast.Expression(statement.value), label, "eval"), self._namespace)
            if value is not None:
                self._namespace["_"] = value
            return value
        code = compile(ast.Module([statement], []), label, "exec", self._future_flags, dont_inherit=True)
        # As in a notebook, `from __future__ import annotations` applies to all later statements.
        self._future_flags |= code.co_flags & __future__.annotations.compiler_flag
        exec(code, self._namespace)
        return None

    def _begin(self, limits: Limits, line: int = 0) -> None:
        self._emit(Event("began", self._index, line))
        self._die_if_stuck(limits)

    def _report(self, outcome: Outcome, limits: Limits, line: int = 0) -> None:
        self._emit(Event("outcome", self._index, line, outcome))
        self._die_if_stuck(limits)

    def _die_if_stuck(self, limits: Limits) -> None:
        """Restart the timer that kills this process if the next run far exceeds its limit in processor time.

        The timer's signal has no handler, so the system ends the process even while Python cannot be
        interrupted.
        """
        if self._is_child and not self._is_watched and sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, limits.seconds + STUCK_SECONDS)


def needs_new_process(outcome: Outcome) -> bool:
    """Whether code ran out of time or memory, after which its process cannot be trusted to run more."""
    return outcome.status == "timeout" or outcome.detail == MEMORY


def _has_started_a_process() -> bool:
    if sys.platform != "linux":
        return False
    import resource

    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt > 0
    return True


def _is_module(folder: Path, name: str) -> bool:
    return name.endswith(".py") or (name.isidentifier() and (folder / name / "__init__.py").is_file())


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


class Shell:
    """A small stand-in for the IPython shell, which `get_ipython()` returns in a cell run without Jupyter.

    IPython turns `%magic` and `!command` lines into calls to these methods. Only the magics that affect
    variables or files are imitated. The others do nothing.
    """

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def run_line_magic(self, name: str, line: str) -> object:
        """Imitate `%time`, `%run`, `%reset` and `%xdel`, and ignore other line magics."""
        words = [word.strip("\"'") for word in line.split() if not word.startswith("-")]
        if name.startswith("%"):
            raise RuntimeError(f"%{name} must be the first line of its cell")
        if name == "time":
            scopes = self._namespace, sys._getframe(1).f_locals
            if isinstance(ast.parse(line).body[-1], ast.Expr) and ";" not in line:
                return eval(line, *scopes)
            exec(line, *scopes)
        elif name == "run":
            self._run_file(words[0], shares_namespace="-i" in line.split())
        elif name == "reset" and not words:
            self._namespace.clear()
            self._namespace["__name__"] = "__main__"
        elif name == "xdel":
            del self._namespace[words[0]]
        return None

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        """Imitate `%%writefile` and the magics that run their cell, such as `%%time`. Ignore the others."""
        if name in ("time", "capture", "prun"):
            exec(body, self._namespace)
        elif name in ("writefile", "file"):
            words = shlex.split(line)
            (file,) = (word for word in words if word not in ("-a", "--append"))
            with Path(file).open("ab" if len(words) > 1 else "wb") as stream:
                stream.write(body.encode())
            importlib.invalidate_caches()

    def _run_file(self, name: str, shares_namespace: bool) -> None:
        path = Path(name if name.endswith(".py") else f"{name}.py").absolute()
        namespace = self._namespace if shares_namespace else {"__name__": "__main__", "__file__": str(path)}
        # In Jupyter, the cell goes on if the file is missing or if the script calls `exit`.
        with contextlib.suppress(FileNotFoundError, SystemExit):
            exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), namespace)
        self._namespace.update({key: value for key, value in namespace.items() if not key.startswith("__")})

    def system(self, command: str) -> None:
        """Ignore a `!command` line."""

    def getoutput(self, command: str) -> list[str]:
        """Ignore the command of `lines = !command`, and give no lines."""
        return []
