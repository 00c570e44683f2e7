"""The runners that use this machine's Python: in child processes or, under Pyodide, in this process."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from autograder.messages import say
from autograder.model import OUTPUT, CannotGrade, Outcome, Status
from autograder.run import child
from autograder.run.execute import FileStreams, Streams, printed
from autograder.run.languages import PYTHON, Language, language_of
from autograder.run.limits import COUNTS_PROCESSOR_TIME, Stopwatch
from autograder.run.plan import Event, Files, Folder, Plan, RunCommand, Runner, RunScript
from autograder.run.session import Session

# A fixed hash seed gives a set of strings the same order in the grader and in the student's kernel.
HASH_SEED = {"PYTHONHASHSEED": "0"}
# Environment variables that give a program the same encoding, set order and memory use on every machine.
SETTINGS = {
    **HASH_SEED,
    "PYTHONUTF8": "1",
    "PYTHONIOENCODING": "utf-8:surrogateescape",
    "PYTHONUNBUFFERED": "",
    "PYTHON_COLORS": "0",
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
# How many warm interpreters a runner keeps. Each holds its libraries in memory, and most assignments need two
# or three.
MAX_WARM = 4
# Windows limits a process's whole memory, so this much is added for the interpreter and its libraries.
PYTHON_MB = 512

# How a child confines itself: a module, a function in it, and the arguments to pass after the job's folder.
Confine = tuple[str, str, Sequence[Any]]
# A child's exit code, whether it timed out, and its duration.
Ending = tuple[int, bool, float]


def local_runner() -> Runner:
    """A runner with no sandbox, for people who test their own code on their own machine."""
    return InProcessRunner() if sys.platform == "emscripten" else ProcessRunner()


def can_fork() -> bool:
    """Whether jobs can be forked from a warm interpreter, which needs Linux's `pidfd_open` to watch them."""
    if sys.platform != "linux":
        return False
    try:
        os.close(child.pidfd_open(os.getpid()))
    except (ImportError, OSError):
        return False
    return True


class InProcessRunner(Runner):
    """Runs Python programs inside this process. It serves under Pyodide, which cannot start another."""

    def run(self, files: Files, plan: Plan) -> list[Event]:
        if not all(isinstance(action, RunScript) for action in plan.actions):
            raise CannotGrade(say("program.python-only"))
        events: list[Event] = []
        with tempfile.TemporaryDirectory(prefix="autograder-") as name:
            files_folder, start_in = write_files(files, plan, Path(name))
            with contextlib.chdir(start_in), contextlib.closing(FileStreams(name)) as streams:
                Session(str(files_folder), streams, events.append, child=False).perform(plan)
        return events


class ProcessRunner(Runner):
    """Runs each plan in a new process.

    On Linux, that process is forked from a warm interpreter (see `child.serve`), and never from the caller,
    whose memory holds the expected answers. Elsewhere a new Python is started. A job's standard streams are
    files: a pipe could fill up, or be held open by a process that the job left running.
    """

    def __init__(self, env: Mapping[str, str] | None = None, forks: bool | None = None) -> None:
        self._env = {**(os.environ if env is None else env), **SETTINGS}
        self._forks = can_fork() if forks is None else forks
        self._warm: dict[tuple[str, ...], _WarmInterpreter] = {}
        self._finished_folders: list[tempfile.TemporaryDirectory[str]] = []

    def confinement(self, language: Language) -> Confine | None:
        """How a child must confine itself to run this language. None means no sandbox; subclasses add one."""
        return None

    def to_preload(self, plan: Plan) -> Sequence[str]:
        """The modules to import before the child is confined. A subclass may add to the plan's list."""
        return plan.preload

    def run(self, files: Files, plan: Plan) -> list[Event]:
        scratch = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        try:
            folder = Path(scratch.name).resolve()
            files_folder = self._write_job(files, plan, folder)
            with contextlib.closing(FileStreams(str(folder))) as streams:
                request = [str(folder), plan.limits.seconds, plan.limits.output_kb * 1024]
                ending = (self._fork if self._forks else self._start_fresh)(request, plan)
                lines = (folder / "events").read_bytes().splitlines(keepends=True)
                events = read_events(lines, plan, streams, ending)
            if isinstance(action := plan.actions[0], RunCommand) and action.returns_files:
                events.append(Event("files", 0, files=dict(Folder(files_folder))))
            return events
        finally:
            self._finished_folders.append(scratch)

    def close(self) -> None:
        while self._warm:
            self._warm.popitem()[1].close()
        self._remove_finished_folders()

    def _remove_finished_folders(self) -> None:
        """Delete the folders of earlier jobs. This is called while the next job runs, to save time."""
        while self._finished_folders:
            self._finished_folders.pop().cleanup()

    def _write_job(self, files: Files, plan: Plan, folder: Path) -> Path:
        """Write the plan and its files into the job's folder. Return the folder that holds those files."""
        files_folder, start_in = write_files(files, plan, folder)
        language, executable = PYTHON, ""
        if isinstance(action := plan.actions[0], RunCommand):
            language = language_of(action.language)
            for tool in language.tools:
                if not shutil.which(tool):
                    raise CannotGrade(say("program.missing-tool", tool=tool, language=language.name))
            name = action.command[0]
            executable = str(shutil.which(name) if name in language.tools else files_folder / name)
        job = {
            "plan": Plan(plan.actions, self.to_preload(plan)).to_json(),
            "files": str(files_folder),
            "start_in": str(start_in),
            "executable": executable,
            "times_itself": COUNTS_PROCESSOR_TIME and os.name == "posix" and plan.is_single_run,
            "confine": self.confinement(language),
        }
        (folder / "job.json").write_text(json.dumps(job), "ascii")
        (folder / "events").touch()
        return files_folder

    def _fork(self, request: list[Any], plan: Plan) -> Ending:
        """Run a job in a fork of a warm interpreter, and wait for its end.

        Each list of preloaded modules has its own interpreter, because every loaded module makes forking
        slower.
        """
        preload = tuple(self.to_preload(plan))
        warm = self._warm.pop(preload, None) or _WarmInterpreter(preload, self._env)
        try:
            warm.send(request)
            self._remove_finished_folders()
            ending = warm.receive()
        except (EOFError, BrokenPipeError):
            warm.close()
            return -child.SIGKILL, False, 0.0
        except BaseException:
            warm.close()
            raise
        self._warm[preload] = warm
        if len(self._warm) > MAX_WARM:
            self._warm.pop(next(iter(self._warm))).close()
        return ending

    def _start_fresh(self, request: list[Any], plan: Plan) -> Ending:
        """Run a job in a newly started Python, and wait until it ends or must be killed."""
        with _fresh_python(f"run_job({request[0]!a})", self._env, plan.limits.memory_mb) as (process, clock):
            watchdog = child.Watchdog(clock, *request)
            self._remove_finished_folders()
            while process.poll() is None and not watchdog.must_end():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(child.POLL_SECONDS)
            elapsed = watchdog.elapsed()
        return process.wait(), watchdog.timed_out, elapsed


class _WarmInterpreter:
    """The grader's connection to a process that runs `child.serve`."""

    def __init__(self, preload: Sequence[str], env: Mapping[str, str]) -> None:
        their_requests, self._requests = os.pipe()
        self._replies, their_replies = os.pipe()
        call = f"serve({their_requests}, {their_replies}, {list(preload)!a})"
        self._process = _start_python(call, env, pass_fds=(their_requests, their_replies))
        os.close(their_requests)
        os.close(their_replies)

    def send(self, request: object) -> None:
        os.write(self._requests, json.dumps(request).encode())

    def receive(self) -> Ending:
        if not (reply := os.read(self._replies, 4096)):
            raise EOFError
        code, timed_out, seconds = json.loads(reply)
        return code, timed_out, seconds

    def close(self) -> None:
        # Ask it to stop. Closing the pipe is not enough: a fork of this process may still hold it open.
        with contextlib.suppress(BrokenPipeError):
            self.send(None)
        os.close(self._requests)
        os.close(self._replies)
        self._process.wait()


def _start_python(
    call: str, env: Mapping[str, str], python: str = sys.executable, **options: Any
) -> "subprocess.Popen[bytes]":
    """Start a Python that evaluates `call`, a call to a function of `child.py`."""
    home = str(Path(__file__).parents[2])
    code = (
        f"import sys; sys.path[:] = [{home!a}, *filter(None, sys.path)]; "
        f"from autograder.run import child; del sys.path[0]; child.{call}"
    )
    return subprocess.Popen(
        [python, "-c", code],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=env,
        start_new_session=True,
        **options,
    )


@contextlib.contextmanager
def _fresh_python(
    call: str, env: Mapping[str, str], memory_mb: int
) -> Iterator[tuple["subprocess.Popen[bytes]", Callable[[], Stopwatch]]]:
    """Start a Python for one job, and yield its process with a function that makes a Stopwatch for it.

    At the end of the `with` block, the process is killed with all those that it started.
    """
    if sys.platform == "win32":
        from autograder.run.windows import CREATE_SUSPENDED, JobObject

        # A virtual environment's python.exe is only a launcher that starts the real one as another process.
        # Start the real one directly, as `multiprocessing` does.
        env = {**env, "__PYVENV_LAUNCHER__": sys.executable}
        process = _start_python(call, env, sys._base_executable, creationflags=CREATE_SUSPENDED)
        with contextlib.closing(JobObject(process, memory_mb + PYTHON_MB)) as job:
            yield process, partial(Stopwatch, process.pid, job.processor_seconds)
    else:
        process = _start_python(call, env)
        # macOS gives a child's processor time only after it has ended, so the child enforces its own time
        # limit: see `times_itself` in the job.
        of_children = (lambda: sum(os.times()[2:4])) if COUNTS_PROCESSOR_TIME else None
        try:
            yield process, partial(Stopwatch, process.pid, of_children)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, child.SIGKILL)


def write_files(files: Files, plan: Plan, folder: Path) -> tuple[Path, Path]:
    """Write a plan's files into a job's folder. Return where they are, and the plan's working directory.

    A Python program starts in a folder that is empty but for its data. Cells and commands start among the
    files. A real `Folder` is used where it is, without being copied.
    """
    files_folder, empty = folder / "work" / "files", folder / "work" / "empty"
    files_folder.parent.mkdir()
    if isinstance(files, Folder):
        empty.mkdir()
        return files.path, empty
    files_folder.mkdir()
    for name, content in files.items():
        if "/" in name:
            (files_folder / name).parent.mkdir(parents=True, exist_ok=True)
        (files_folder / name).write_bytes(content)
        if isinstance(plan.actions[0], RunCommand):
            (files_folder / name).chmod(0o700)
    if isinstance(plan.actions[0], RunScript):
        empty.mkdir()
        for name in plan.actions[0].data:
            (empty / name).parent.mkdir(parents=True, exist_ok=True)
            (empty / name).write_bytes(files[name])
        return files_folder, empty
    return files_folder, files_folder


def read_events(lines: list[bytes], plan: Plan, streams: Streams, ending: Ending) -> list[Event]:
    """Parse the lines that a child wrote, and drop any that is malformed or out of order.

    If the child did not finish its plan, add a `stopped` event that says why, from its `ending` and
    `streams`.
    """
    events: list[Event] = []
    for line in lines:
        with contextlib.suppress(ValueError, RecursionError):
            event = Event.from_json(json.loads(line))
            if (events[-1].action if events else 0) <= event.action < len(plan.actions):
                events.append(event)
    if lines[-1:] == [child.DONE]:
        return events
    code, timed_out, seconds = ending
    stdout, stderr, has_overflowed = printed(streams, plan.limits.output_kb * 1024)
    if not events:
        raise CannotGrade(say("program.not-started", cause=(stderr or stdout).strip()))
    status: Status = "finished"
    if has_overflowed:
        status = "limit"
    elif timed_out or -code == getattr(signal, "SIGPROF", None):
        status = "timeout"
    elif code < 0:
        status = "crashed"
    outcome = Outcome(status, stdout, stderr, code, detail=OUTPUT if has_overflowed else "", seconds=seconds)
    return [*events, Event("stopped", events[-1].action, events[-1].line, outcome)]
