"""The runners of this machine: child processes where there can be any, this very process under Pyodide."""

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

# The order of a set of strings, here and in the student's kernel.
HASH_SEED = {"PYTHONHASHSEED": "0"}
# The same text encoding, set order and memory use on every machine.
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
# Each warm interpreter holds its libraries in memory, and an assignment needs two or three.
MAX_WARM = 4
# Windows counts a process's whole memory: this much is for the interpreter and its libraries.
PYTHON_MB = 512

# A function that confines a child: its module, its name, and its arguments after the job's folder.
Confine = tuple[str, str, Sequence[Any]]
# A child's exit code, whether it timed out, and its duration.
Ending = tuple[int, bool, float]


def local_runner() -> Runner:
    """For a student's own code on their own machine."""
    return InProcessRunner() if sys.platform == "emscripten" else ProcessRunner()


def can_fork() -> bool:
    try:
        os.close(os.pidfd_open(os.getpid()))
    except (AttributeError, OSError):
        return False
    return True


class InProcessRunner(Runner):
    """For Python programs, where no other process can be started."""

    def run(self, files: Files, plan: Plan) -> list[Event]:
        if not all(isinstance(action, RunScript) for action in plan.actions):
            raise CannotGrade(say("program.python-only"))
        events: list[Event] = []
        with tempfile.TemporaryDirectory(prefix="autograder-") as name:
            laid, start_in = lay(files, plan, Path(name))
            with contextlib.chdir(start_in), contextlib.closing(FileStreams(name)) as streams:
                Session(str(laid), streams, events.append, child=False).perform(plan)
        return events


class ProcessRunner(Runner):
    """A new process for each plan: on Linux, a fork of a warm interpreter that is never the caller's own.

    A job's streams are files, so that no pipe can fill up or be held open by a stray process.
    """

    def __init__(self, env: Mapping[str, str] | None = None, forks: bool | None = None) -> None:
        self._env = {**(os.environ if env is None else env), **SETTINGS}
        self._forks = can_fork() if forks is None else forks
        self._warm: dict[tuple[str, ...], _WarmInterpreter] = {}
        self._spent: list[tempfile.TemporaryDirectory[str]] = []

    def confinement(self, language: Language) -> Confine | None:
        return None

    def to_preload(self, plan: Plan) -> Sequence[str]:
        return plan.preload

    def run(self, files: Files, plan: Plan) -> list[Event]:
        scratch = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        try:
            folder = Path(scratch.name).resolve()
            laid = self._write_job(files, plan, folder)
            with contextlib.closing(FileStreams(str(folder))) as streams:
                request = [str(folder), plan.limits.seconds, plan.limits.output_kb * 1024]
                ending = (self._fork if self._forks else self._start_fresh)(request, plan)
                lines = (folder / "events").read_bytes().splitlines(keepends=True)
                events = read_events(lines, plan, streams, ending)
            if isinstance(action := plan.actions[0], RunCommand) and action.returns_files:
                events.append(Event("files", 0, files=dict(Folder(laid))))
            return events
        finally:
            self._spent.append(scratch)

    def close(self) -> None:
        while self._warm:
            self._warm.popitem()[1].close()
        self._remove_spent_folders()

    def _remove_spent_folders(self) -> None:
        """Called while the next job runs, when it costs no time."""
        while self._spent:
            self._spent.pop().cleanup()

    def _write_job(self, files: Files, plan: Plan, folder: Path) -> Path:
        """Returns where the plan's files are."""
        laid, start_in = lay(files, plan, folder)
        language, executable = PYTHON, ""
        if isinstance(action := plan.actions[0], RunCommand):
            language = language_of(action.language)
            for tool in language.tools:
                if not shutil.which(tool):
                    raise CannotGrade(say("program.missing-tool", tool=tool, language=language.name))
            name = action.command[0]
            executable = str(shutil.which(name) if name in language.tools else laid / name)
        job = {
            "plan": Plan(plan.actions, self.to_preload(plan)).to_json(),
            "files": str(laid),
            "start_in": str(start_in),
            "executable": executable,
            "times_itself": COUNTS_PROCESSOR_TIME and os.name == "posix" and plan.is_single_run,
            "confine": self.confinement(language),
        }
        (folder / "job.json").write_text(json.dumps(job), "ascii")
        (folder / "events").touch()
        return laid

    def _fork(self, request: list[Any], plan: Plan) -> Ending:
        """Each set of modules has its own interpreter, since all that is loaded makes every fork slower."""
        preload = tuple(self.to_preload(plan))
        warm = self._warm.pop(preload, None) or _WarmInterpreter(preload, self._env)
        try:
            warm.send(request)
            self._remove_spent_folders()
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
        with _fresh_python(f"become({request[0]!a})", self._env, plan.limits.memory_mb) as (process, clock):
            watch = child.Watch(clock, *request)
            self._remove_spent_folders()
            while process.poll() is None and not watch.must_end():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(child.POLL_SECONDS)
            elapsed = watch.elapsed()
        return process.wait(), watch.timed_out, elapsed


class _WarmInterpreter:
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
        # A message, since a fork of this process may hold the pipe open and so withhold its end.
        with contextlib.suppress(BrokenPipeError):
            self.send(None)
        os.close(self._requests)
        os.close(self._replies)
        self._process.wait()


def _start_python(
    call: str, env: Mapping[str, str], python: str = sys.executable, **options: Any
) -> "subprocess.Popen[bytes]":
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
    """A new interpreter, and what makes its clock. Then it is ended, with all that it started."""
    if sys.platform == "win32":
        from autograder.run.windows import CREATE_SUSPENDED, Job

        # As `multiprocessing` does: a virtual environment's python.exe would only start this other one.
        env = {**env, "__PYVENV_LAUNCHER__": sys.executable}
        process = _start_python(call, env, sys._base_executable, creationflags=CREATE_SUSPENDED)
        with contextlib.closing(Job(process, memory_mb + PYTHON_MB)) as job:
            yield process, partial(Stopwatch, process.pid, job.processor_seconds)
    else:
        process = _start_python(call, env)
        # macOS tells a child's processor time once it has ended. Until then the child times itself.
        of_children = (lambda: sum(os.times()[2:4])) if COUNTS_PROCESSOR_TIME else None
        try:
            yield process, partial(Stopwatch, process.pid, of_children)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, child.SIGKILL)


def lay(files: Files, plan: Plan, folder: Path) -> tuple[Path, Path]:
    """Where the plan's files are, and where it starts: a program gets an empty folder, cells their own."""
    laid, empty = folder / "work" / "files", folder / "work" / "empty"
    laid.parent.mkdir()
    if isinstance(files, Folder):
        empty.mkdir()
        return files.path, empty
    laid.mkdir()
    for name, content in files.items():
        if "/" in name:
            (laid / name).parent.mkdir(parents=True, exist_ok=True)
        (laid / name).write_bytes(content)
        if isinstance(plan.actions[0], RunCommand):
            (laid / name).chmod(0o700)
    if isinstance(plan.actions[0], RunScript):
        empty.mkdir()
        return laid, empty
    return laid, laid


def read_events(lines: list[bytes], plan: Plan, streams: Streams, ending: Ending) -> list[Event]:
    """The events that are well formed and in order, then `stopped` if the child did not get to the end."""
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
