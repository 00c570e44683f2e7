"""The code of the processes that the grader starts to run a plan.

`run_job` is the child that carries out one plan. On Linux, `serve` is a long-lived parent that forks those
children, which is much faster than starting Python each time.

A job is a temporary folder. The grader writes `job.json` and the plan's files there. The child appends each
event to the file `events` as a line of JSON, so that a crash loses none, and ends with the line DONE.
"""

import contextlib
import gc
import inspect
import json
import linecache
import os
import select
import signal
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NoReturn

from autograder.run.execute import MAX_STDERR_BYTES, FileStreams
from autograder.run.limits import Stopwatch, data_in_use
from autograder.run.plan import Event, Plan, RunCommand
from autograder.run.session import Session

DONE = b'"done"\n'
MAX_FILE_BYTES = 32 * 2**20
# How long a child may take to start and import its libraries, before the plan's own time limit applies.
START_SECONDS = 60
POLL_SECONDS = 0.01
SIGKILL = 9
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
SYS_PIDFD_OPEN = 434


def run_job(folder: str) -> NoReturn:
    """Carry out the job in `folder`: set the limits, confine this process, run the plan, then exit."""
    try:
        with open(f"{folder}/job.json", "rb") as file:
            job = json.loads(file.read())
        plan = Plan.from_json(job["plan"])
        streams = FileStreams(folder)
        streams.redirect(b"", merge_stderr=False)
        events = os.open(f"{folder}/events", os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))
        preload(plan.preload)
        if os.name == "posix":
            _set_limits(plan.limits.memory_mb * 2**20)
        if job["confine"]:
            module, function, arguments = job["confine"]
            getattr(__import__(module, fromlist=[function]), function)(folder, *arguments)
        os.chdir(job["start_in"])
        me = os.getpid()

        def emit(event: Event) -> None:
            # If the student's code forked, the copy must not report the same events a second time.
            if os.getpid() != me:
                os._exit(0)
            os.write(events, event.to_line())

        if job["times_itself"]:
            # SIGPROF has no handler, so the system kills the process when this timer ends, even after `exec`.
            signal.setitimer(signal.ITIMER_PROF, plan.limits.seconds)
        if isinstance(action := plan.actions[0], RunCommand):
            streams.redirect(action.stdin.encode("utf-8", "surrogateescape"), action.merge_stderr)
            emit(Event("began", 0))
            _execute([job["executable"], *action.command[1:]])
        Session(job["files"], streams, emit, child=True).perform(plan)
        os.write(events, DONE)
        os._exit(0)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)


def preload(modules: Iterable[str]) -> None:
    """Import these libraries before the student's code runs, so that it does not pay for their loading."""
    for name in modules:
        # A failure is ignored here: the program's own `import` will raise it, on the student's line.
        with contextlib.suppress(Exception):
            __import__(name)


def _set_limits(memory: int) -> None:
    import resource

    limits = {resource.RLIMIT_FSIZE: MAX_FILE_BYTES, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        # RLIMIT_DATA counts memory in use. RLIMIT_AS would count what Java and Node only reserve.
        limits[resource.RLIMIT_DATA] = memory + data_in_use()
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))


def _execute(command: list[str]) -> NoReturn:
    if os.name == "posix":
        os.execv(command[0], command)
    import subprocess

    os._exit(subprocess.call(command))


class Watchdog:
    """Tells a parent process when to kill a job: it has run out of time, or printed too much.

    The job's time counts from its first event, so that starting Python is not charged to the student.
    """

    def __init__(self, new_clock: Callable[[], Stopwatch], folder: str, seconds: float, output: int) -> None:
        self._new_clock, self._folder, self._seconds, self._output_bytes = new_clock, folder, seconds, output
        self._clock = new_clock()
        self._has_begun = False
        self.timed_out = False

    def must_end(self) -> bool:
        if not self._has_begun and self._size("events"):
            self._has_begun, self._clock = True, self._new_clock()
        self.timed_out = self._clock.is_past(self._seconds if self._has_begun else START_SECONDS)
        has_overflowed = self._size("stdout") > self._output_bytes or self._size("stderr") > MAX_STDERR_BYTES
        return self.timed_out or has_overflowed

    def elapsed(self) -> float:
        return self._clock.elapsed()

    def _size(self, name: str) -> int:
        return os.stat(f"{self._folder}/{name}").st_size


def pidfd_open(pid: int) -> int:
    """Open a descriptor that becomes readable when a process ends. Linux only.

    This asks the kernel itself, because conda's builds of Python have no `os.pidfd_open`.
    """
    import ctypes

    descriptor: int = ctypes.CDLL(None, use_errno=True).syscall(SYS_PIDFD_OPEN, pid, 0)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def serve(requests: int, replies: int, modules: list[str]) -> NoReturn:
    """Be the warm interpreter: a Python with `modules` already imported, which forks a child for each job.

    Linux only. It reads a job's folder and limits from the pipe `requests`, kills the child when a limit is
    passed, and writes how it ended to `replies`. It never reads the code or the input itself, so a child
    inherits nothing from earlier jobs. When the grader goes away, it ends the running job and exits.
    """
    import ctypes

    prctl = ctypes.CDLL(None).prctl
    # Adopt every process that a job leaves behind, even one that detached itself, so that it can be killed.
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    preload(["resource", *modules])
    # Do once here what each child would otherwise repeat: the first `compile` builds the AST classes, and the
    # first `getsource` compiles the tokenizer's patterns. Each takes as long as several cases.
    compile("", "", "exec")
    inspect.getsource(_kill)
    linecache.clearcache()
    # A child's garbage collector then skips these objects, so their memory stays shared with this process.
    gc.freeze()
    request: Any
    while (message := os.read(requests, 65536)) and (request := json.loads(message)):
        pid = os.fork()
        if pid == 0:
            os.close(requests)
            os.close(replies)
            os.setsid()
            prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)
            run_job(request[0])
        watchdog, ended = Watchdog(partial(Stopwatch, pid), *request), pidfd_open(pid)
        with contextlib.suppress(FileNotFoundError):
            while not select.select([ended, requests], [], [], POLL_SECONDS)[0] and not watchdog.must_end():
                pass
        os.close(ended)
        elapsed = watchdog.elapsed()
        code = _end_all(pid)
        try:
            os.write(replies, json.dumps([code, watchdog.timed_out, elapsed]).encode())
        except BrokenPipeError:
            break
    os._exit(0)


def _end_all(pid: int) -> int:
    """Kill the job and all that it started. Return its exit code."""
    _kill(pid)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    while True:
        try:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for orphan in _children():
                    _kill(orphan)
                    os.waitpid(orphan, 0)
        except ChildProcessError:
            return code


def _kill(pid: int) -> None:
    os.kill(pid, SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, SIGKILL)


def _children() -> list[int]:
    found = []
    for entry in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{entry}/stat", "rb") as file:
                parent = int(file.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        if parent == os.getpid():
            found.append(int(entry))
    return found
