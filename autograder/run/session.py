"""Carry out a plan inside this process, and tell what happens as it happens.

When a class is graded, the process is confined, and holds no expected value. The student's code could
write any event: whoever reads them trusts none.
"""

import __future__

import ast
import builtins
import contextlib
import importlib
import math
import os
import random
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
from autograder.run.scripts import Script

MAX_COLLECTED_BYTES = 2**20 + 1


class _Spoilt(Exception):
    """A runaway loop may leave the memory full, so the rest of the plan needs a new process."""


class Session:
    """`folder` holds the plan's files. In a `child` process, code that cannot be stopped ends the process."""

    def __init__(
        self, folder: str, streams: FileStreams, tell: Callable[[Event], object], child: bool
    ) -> None:
        self._folder, self._streams, self._tell, self._is_child = folder, streams, tell, child
        self._future_flags = 0

    def perform(self, plan: Plan) -> None:
        self._is_watched = self._is_child and plan.is_single_run
        with contextlib.suppress(_Spoilt):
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
        beside = [name for name in os.listdir(folder) if name != action.file]  # noqa: PTH208 - once a case
        modules = [name.removesuffix(".py") for name in beside if _is_module(folder, name)]
        script = Script((folder / action.file).read_bytes(), str(folder / action.file), modules)
        limits = replace(action.limits, seconds=math.inf) if self._is_watched else action.limits
        for stdin, arguments in action.inputs:
            outcome = script.run(stdin, arguments, limits, self._streams, action.merge_stderr)
            # A confined process may start few others, and the next inputs would find none left.
            if len(action.inputs) > 1 and _has_started_a_process():
                raise _Spoilt
            self._report(outcome, action.limits)
            if outcome.status in ("timeout", "limit"):
                raise _Spoilt

    def _run_cell(self, cell: RunCell) -> None:
        """Statement by statement, as IPython does, so that the one that hangs is known."""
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
                if spoils_the_process(outcome):
                    raise _Spoilt
            if not cell.keeps_going:
                return

    def _run_check(self, check: RunCheck) -> None:
        label = f"<check {self._index}>"
        remember_source(label, check.code)
        statements = ast.parse(check.code).body

        def run() -> object:
            for statement in statements:
                value = values.encode(self._run_statement(statement, label, statement is statements[-1]))
            return value if type(value) in (int, float) else None

        outcome = self._execute(run, check.limits)
        self._report(outcome, check.limits)
        if spoils_the_process(outcome):
            raise _Spoilt

    def _call(self, action: CallFunction) -> None:
        function = self._namespace.get(action.name)
        outcomes: Iterator[Outcome]
        if callable(function):
            self._tell(Event("uses", self._index, names=[used.__name__ for used in functions_used(function)]))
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
        is_spoilt = False
        for outcome in outcomes:
            self._report(outcome, action.limits)
            is_spoilt = is_spoilt or spoils_the_process(outcome)
        if is_spoilt:
            raise _Spoilt

    def _collect(self, action: CollectFiles) -> None:
        files = {}
        with contextlib.suppress(OSError):
            for path in sorted(Path().iterdir()):
                if path.suffix.lower() in action.suffixes and path.is_file():
                    with path.open("rb") as file:
                        files[path.name] = file.read(MAX_COLLECTED_BYTES)
        self._tell(Event("files", self._index, files=files))

    @cached_property
    def _namespace(self) -> dict[str, Any]:
        """The notebook's, with stand-ins for what a Jupyter kernel provides."""
        main = sys.modules["__main__"] = ModuleType("__main__")
        sys.path.insert(0, "")
        sys.dont_write_bytecode = True
        warnings.simplefilter("ignore")
        random.seed(0)
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed(0)
        shell = Shell(vars(main))
        vars(builtins).update(display=lambda *_, **__: None, get_ipython=lambda: shell)
        vars(autograder).update(TestSuite=_SkippedSuite, check_form=lambda *_, **__: None)
        return vars(main)

    def _execute(self, action: Callable[[], object], limits: Limits) -> Outcome:
        outcome = execute(action, OwnCode(self._namespace, self._folder), limits)
        return replace(outcome, stdout="", stderr="")

    def _run_statement(self, statement: ast.stmt, label: str, is_last: bool) -> object:
        """Returns the value of a cell's last line, which a notebook also keeps as `_`."""
        if is_last and isinstance(statement, ast.Expr):
            value = eval(compile(ast.Expression(statement.value), label, "eval"), self._namespace)
            if value is not None:
                self._namespace["_"] = value
            return value
        code = compile(ast.Module([statement], []), label, "exec", self._future_flags, dont_inherit=True)
        # As in a notebook, this import holds for all that runs after it.
        self._future_flags |= code.co_flags & __future__.annotations.compiler_flag
        exec(code, self._namespace)
        return None

    def _begin(self, limits: Limits, line: int = 0) -> None:
        self._tell(Event("began", self._index, line))
        self._die_if_stuck(limits)

    def _report(self, outcome: Outcome, limits: Limits, line: int = 0) -> None:
        self._tell(Event("outcome", self._index, line, outcome))
        self._die_if_stuck(limits)

    def _die_if_stuck(self, limits: Limits) -> None:
        """Nothing handles this timer's signal, so the system ends the process. It counts processor time."""
        if self._is_child and not self._is_watched and sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, limits.seconds + STUCK_SECONDS)


def spoils_the_process(outcome: Outcome) -> bool:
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
    """A student's own `TestSuite(...).run()` does nothing here: the master's tests give the marks."""

    passed = total = share = 1

    def __init__(self, *arguments: object, **options: object) -> None:
        pass

    def run(self) -> "_SkippedSuite":
        return self

    evaluate = run


class Shell:
    """What IPython's transformer turns magics into. Those that change no name do nothing."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def run_line_magic(self, name: str, line: str) -> object:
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
        # A missing file or a script's exit is no error of the cell.
        with contextlib.suppress(FileNotFoundError, SystemExit):
            exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), namespace)
        self._namespace.update({key: value for key, value in namespace.items() if not key.startswith("__")})

    def system(self, command: str) -> None:
        """Shell lines are skipped."""

    def getoutput(self, command: str) -> list[str]:
        return []
