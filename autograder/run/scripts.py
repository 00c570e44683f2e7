"""Run a Python program inside this process as `python SCRIPT` would, then undo its effects on Python."""

import ast
import atexit
import builtins
import contextlib
import functools
import gc
import io
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from types import CodeType, ModuleType
from typing import Any

from autograder.model import Limits, Outcome
from autograder.run.bans import ImportWatch
from autograder.run.execute import OwnCode, Streams, execute, replaced
from autograder.run.repeatable.reruns import RERUN_SECONDS, run_in_trials
from autograder.run.repeatable.sets import builds_sets, with_ordered_sets

DEVICES = ("/dev/stdin", "/dev/stdout", "/dev/stderr")


class PythonScript:
    """A Python program that can be run many times in this process.

    `source` is its code, `path` the file that it seems to come from, and `own_modules` the names of the
    student's modules beside that file. `forbidden` and `helpers` are as in `RunScript`.
    """

    def __init__(
        self,
        source: bytes,
        path: str,
        own_modules: Sequence[str] = (),
        forbidden: Mapping[str, str] | None = None,
        helpers: Sequence[str] = (),
    ) -> None:
        self._forbidden, self._helpers = forbidden or {}, helpers
        self._source, self._path, self._own_modules = source, path, own_modules
        self._folder = path.rpartition(os.sep)[0]

    @functools.cached_property
    def _code(self) -> CodeType:
        with warnings.catch_warnings(action="ignore"):
            code = compile(self._source, self._path, "exec", dont_inherit=True)
            if builds_sets(code):
                tree = with_ordered_sets(ast.parse(self._source))
                code = compile(tree, self._path, "exec", dont_inherit=True)
        return code

    def run(
        self,
        stdin: str,
        arguments: Sequence[str],
        limits: Limits,
        streams: Streams,
        merge_stderr: bool = False,
        before_each: Callable[[], object] = lambda: None,
        rerun_seconds: float = RERUN_SECONDS,
    ) -> Outcome:
        """Run the program as `__main__`, with this standard input and these command-line arguments.

        The program is run again if its result may depend on something arbitrary, for `rerun_seconds` at
        most: see `run_in_trials`. `before_each` is called just before each run.
        """

        def run() -> Outcome:
            before_each()
            return self._run_once(stdin, arguments, limits, streams, merge_stderr)

        return run_in_trials(run, seconds=rerun_seconds)

    def _run_once(
        self, stdin: str, arguments: Sequence[str], limits: Limits, streams: Streams, merge_stderr: bool
    ) -> Outcome:
        main = ModuleType("__main__")
        vars(main).update(__file__=self._path, __cached__=None, __builtins__=builtins)
        settings = {"argv": [self._path, *arguments], "path": [self._folder, *sys.path]}
        recursion_limit = sys.getrecursionlimit()
        with (
            replaced(vars(sys), dont_write_bytecode=True, **settings),
            replaced(sys.modules, __main__=main),
            self._own_modules_anew(),
        ):
            own = OwnCode(vars(main), self._folder)
            watch = ImportWatch(self._forbidden, own, self._own_modules, self._helpers)
            action = functools.partial(self._run_to_the_end, main, streams, merge_stderr, watch)
            outcome = execute(action, own, limits, streams, stdin=stdin, merge_stderr=merge_stderr)
        sys.setrecursionlimit(recursion_limit)
        if ban := watch.broken_ban():
            return Outcome("refused", detail=ban)
        return replace(outcome, value=None, exit_code=1 if outcome.crash else outcome.value or 0)

    def _run_to_the_end(
        self, main: ModuleType, streams: Streams, shows_traceback: bool, watch: ImportWatch
    ) -> int:
        """Run the program, then do what Python does on exit, and return the exit code.

        On exit, Python waits for threads, calls the `atexit` functions, and flushes and closes files.
        """
        at_exit: list[Callable[[], object]] = []
        other_threads = set(threading.enumerate())

        def register(function: Callable[..., object], *args: Any, **kwargs: Any) -> Callable[..., object]:
            at_exit.append(functools.partial(function, *args, **kwargs))
            return function

        code = 0
        with replaced(vars(atexit), register=register), _streams_by_name(streams), watch.watching():
            # Through `sys.modules`, a program can take a library that is already loaded, with no import.
            if b"modules" in self._source:
                watch.watch_calls_too()
            try:
                exec(self._code, vars(main))
            except SystemExit as request:
                code = _exit_code(request)
            except Exception as error:
                # When stderr is merged into the output, as VPL does, the traceback must appear there too.
                if shows_traceback:
                    trace = error.__traceback__ and error.__traceback__.tb_next
                    sys.__excepthook__(type(error), error.with_traceback(trace), trace)
                _flush()
                raise
            for thread in set(threading.enumerate()) - other_threads:
                # Do not wait for a thread pool's workers: they stay idle for ever.
                if not (thread.daemon or thread.name.startswith("ThreadPoolExecutor")):
                    thread.join()
            for action in reversed(at_exit):
                action()
            _flush()
            # Freeing the program's variables closes, and so flushes, the files that it left open.
            vars(main).clear()
            gc.collect(0)
            _flush()
        return code

    @contextlib.contextmanager
    def _own_modules_anew(self) -> Iterator[None]:
        """Make each run import the student's own modules afresh.

        A loaded library with the same name as one of them, such as `random`, is set aside during the run.
        """

        def take_out() -> dict[str, ModuleType]:
            if not self._own_modules:
                return {}
            names = [name for name in sys.modules if name.partition(".")[0] in self._own_modules]
            sys.path_importer_cache.pop(self._folder, None)
            return {name: sys.modules.pop(name) for name in names}

        libraries = take_out()
        try:
            yield
        finally:
            take_out()
            sys.modules.update(libraries)


def _streams_by_name(streams: Streams) -> contextlib.AbstractContextManager[None]:
    """Make `open(0)` and `open("/dev/stdin")` reach the captured streams, where the system does not do so."""
    if streams.has_descriptors and sys.platform not in ("emscripten", "win32"):
        return contextlib.nullcontext()
    named: dict[object, Any] = dict(
        zip((0, 1, 2, *DEVICES), [sys.stdin, sys.stdout, sys.stderr] * 2, strict=True)
    )

    def open_stream(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if file in named:
            return named[file].buffer if "b" in mode else named[file]
        return io.open(file, mode, *args, **kwargs)  # noqa: UP020 - `open` would call itself

    return replaced(vars(builtins), open=open_stream)


def _exit_code(request: SystemExit) -> int:
    if request.code is None or isinstance(request.code, int):
        return (request.code or 0) & 0xFF
    print(request.code, file=sys.stderr)
    return 1


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]
