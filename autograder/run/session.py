"""Carry out a plan inside this process, and emit an event for each thing that happens.

When a class is graded, this process is confined and holds no expected value. The student's code shares the
process and could forge any event, so the reader of the events must validate them.
"""

import contextlib
import math
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.model import MEMORY, Crash, Limits, Outcome
from autograder.run.execute import FileStreams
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

if TYPE_CHECKING:
    from autograder.run.cells import CellRunner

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

    def perform(self, plan: Plan) -> None:
        """Run the plan's actions in order. Stop early after code that leaves this process unfit for more."""
        self._is_single_run, self._preloaded = plan.is_single_run, plan.preload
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
        outcome, line = self._notebook.run_cell(cell, partial(self._begin, cell.limits))
        if cell.is_shown:
            self._emit(Event("files", self._index, files=self._notebook.shown(outcome)))
        if outcome.status != "finished":
            self._report_from_notebook(replace(outcome, stdout="", stderr=""), cell.limits, line)
        if needs_new_process(outcome):
            raise _NeedsNewProcess

    def _run_check(self, check: RunCheck) -> None:
        outcome = self._notebook.run_check(check)
        self._report_from_notebook(outcome, check.limits)
        if needs_new_process(outcome):
            raise _NeedsNewProcess

    def _call(self, action: CallFunction) -> None:
        function = self._notebook.namespace.get(action.name)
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
        with warnings.catch_warnings(action="ignore"):
            for outcome in outcomes:
                self._report_from_notebook(outcome, action.limits)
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
    def _notebook(self) -> "CellRunner":
        # It needs IPython, which a student's own machine may not have.
        from autograder.run.cells import CellRunner

        return CellRunner(self._folder, self._preloaded)

    def _report_from_notebook(self, outcome: Outcome, limits: Limits, line: int = 0) -> None:
        self._report(self._notebook.lacking.explained(outcome), limits, line)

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
