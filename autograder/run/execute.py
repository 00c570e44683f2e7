"""Call student code inside this process, and get an Outcome back whatever the code does.

`execute()` is the entry point. It captures the standard streams, applies the limits and describes any crash.
"""

import builtins
import contextlib
import io
import linecache
import math
import os
import sys
from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from types import FrameType
from typing import Any

from autograder.model import MEMORY, OUTPUT, Crash, Limits, Outcome, Status, as_crash_source
from autograder.run.limits import Stopwatch, TimeUp, call_within, memory_within

MAX_PROMPTS = 20
# Standard error is not judged, so a program may write much more of it than is kept.
MAX_STDERR_BYTES = 16 * 2**20
KEPT_STDERR_BYTES = 8000
STREAM_NAMES = ("stdin", "stdout", "stderr")


class TooMuchOutput(BaseException):
    """Raised inside code that printed past its limit."""


class Streams:
    """Standard streams kept in memory. They capture `print`, but not what is written to a file descriptor."""

    has_descriptors = False

    @contextlib.contextmanager
    def attached(self, stdin: bytes, limit: int, merge_stderr: bool) -> Iterator[list[Any]]:
        """Set up the streams for one run, and yield them as binary stdin, stdout and stderr."""
        self._outputs = [_LimitedBytes(limit), _LimitedBytes(limit)]
        yield [io.BytesIO(stdin), self._outputs[0], self._outputs[0 if merge_stderr else 1]]

    def written(self, limit: int) -> tuple[bytes, bytes, bool]:
        """What the last run wrote to stdout and to stderr, and whether either passed its limit."""
        stdout, stderr = self._outputs
        return stdout.getvalue(), stderr.getvalue(), stdout.overflowed or stderr.overflowed


class _LimitedBytes(io.BytesIO):
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.overflowed = False

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._limit:
            self.overflowed = True
            raise TooMuchOutput
        return super().write(data)

    def close(self) -> None:
        """Do nothing, so that the output can still be read if the student's code closes `sys.stdout`."""


class FileStreams(Streams):
    """Standard streams backed by three files in a folder, and set as file descriptors 0, 1 and 2.

    Unlike `Streams`, they also capture what `os.write`, C code or a subprocess prints.
    """

    has_descriptors = True

    def __init__(self, folder: str) -> None:
        flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
        self._files = [os.open(f"{folder}/{name}", flags, 0o600) for name in STREAM_NAMES]

    def redirect(self, stdin: bytes, merge_stderr: bool) -> None:
        """Empty the three files, put `stdin` in the first, and make them this process's standard streams."""
        source, output, errors = self._files
        for file in self._files:
            if os.lseek(file, 0, os.SEEK_END):
                os.ftruncate(file, 0)
        os.write(source, stdin)
        os.lseek(source, 0, os.SEEK_SET)
        for number, file in enumerate([source, output, output if merge_stderr else errors]):
            os.dup2(file, number)

    @contextlib.contextmanager
    def attached(self, stdin: bytes, limit: int, merge_stderr: bool) -> Iterator[list[Any]]:
        originals = [os.dup(number) for number in range(3)]
        self.redirect(stdin, merge_stderr)
        # Buffered as Python's own are, so that `print` and `os.system` come out in the same order.
        outputs = [io.BufferedWriter(_LimitedFile(1, limit)), _LimitedFile(2, MAX_STDERR_BYTES)]
        try:
            yield [io.BufferedReader(io.FileIO(0, closefd=False)), *outputs]
        finally:
            for output in outputs:
                with contextlib.suppress(OSError, ValueError, TooMuchOutput):
                    output.close()
            for number, original in enumerate(originals):
                os.dup2(original, number)
                os.close(original)

    def is_overflowing(self, limit: int) -> bool:
        _, output, errors = self._files
        return os.fstat(output).st_size > limit or os.fstat(errors).st_size > MAX_STDERR_BYTES

    def written(self, limit: int) -> tuple[bytes, bytes, bool]:
        _, output, errors = self._files
        return _start_of(output, limit), _start_of(errors, KEPT_STDERR_BYTES), self.is_overflowing(limit)

    def close(self) -> None:
        for file in self._files:
            os.close(file)


def _start_of(file: int, most: int) -> bytes:
    size = min(most, os.lseek(file, 0, os.SEEK_END))
    os.lseek(file, 0, os.SEEK_SET)
    return os.read(file, size)


class _LimitedFile(io.FileIO):
    def __init__(self, descriptor: int, limit: int) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._limit = limit

    def write(self, data: Any) -> int:
        written = super().write(data)
        if self.tell() > self._limit:
            raise TooMuchOutput
        return written


@dataclass(frozen=True)
class OwnCode:
    """Tells the student's code from a library's: theirs runs in `namespace`, or is a module in `folder`."""

    namespace: dict[str, Any]
    folder: str

    def has_file(self, file: str) -> bool:
        """Whether this file lies directly in the student's folder."""
        return file.rpartition(os.sep)[0] == self.folder

    def has(self, frame: FrameType) -> bool:
        """Whether this stack frame is running the student's code."""
        return frame.f_globals is self.namespace or self.has_file(frame.f_code.co_filename)


def execute(
    action: Callable[[], Any],
    own: OwnCode,
    limits: Limits,
    streams: Streams | None = None,
    *,
    stdin: str = "",
    merge_stderr: bool = False,
) -> Outcome:
    """Call `action` within `limits`, capture what it prints, and describe how it ended.

    What `action` returns becomes the outcome's `value`. `own` serves to find the student's line behind a
    crash. Pass an infinite time limit when a parent process enforces the real one.
    """
    streams = streams or Streams()
    output_limit = limits.output_kb * 1024
    status: Status = "finished"
    value, crash, detail = None, None, ""
    watch = Stopwatch()
    with (
        streams.attached(stdin.encode("utf-8", "surrogateescape"), output_limit, merge_stderr) as binary,
        _standard_streams(binary) as prompts,
    ):
        try:
            with memory_within(limits.memory_mb):
                value = action() if limits.seconds == math.inf else call_within(limits.seconds, action, watch)
        except TimeUp:
            status = "timeout"
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            status, crash = "crashed", _crash(error, own)
            if isinstance(error, NotImplementedError):
                status = "not-attempted"
            elif isinstance(error, MemoryError):
                status, detail = "limit", MEMORY
    stdout, stderr, has_overflowed = printed(streams, output_limit)
    if has_overflowed:
        status, detail, crash, value = "limit", OUTPUT, None, None
    return Outcome(status, stdout, stderr, 0, crash, tuple(prompts), value, (), detail, watch.elapsed())


def printed(streams: Streams, limit: int) -> tuple[str, str, bool]:
    """What the last run wrote to stdout and to stderr, as text, and whether either passed its limit."""
    stdout, stderr, has_overflowed = streams.written(limit)
    errors = stderr[:KEPT_STDERR_BYTES].decode("utf-8", "replace")
    return stdout.decode("utf-8", "surrogateescape"), errors, has_overflowed


def _crash(error: BaseException, own: OwnCode) -> Crash:
    """Describe an exception, with the last line of the student's own code in its traceback."""
    kind, message, place, line, source = type(error).__name__, str(error), "", 0, ""
    trace = error.__traceback__
    while trace:
        if own.has(trace.tb_frame):
            code, line = trace.tb_frame.f_code, trace.tb_lineno or 0
            place = code.co_qualname.partition(".")[0].removeprefix("<module>")
            if own.has_file(code.co_filename):
                place = code.co_filename.rpartition(os.sep)[2]
                linecache.cache.pop(code.co_filename, None)
            source = linecache.getline(code.co_filename, line)
        trace = trace.tb_next
    # Code with a syntax error never ran, so it is not in the traceback: the error itself gives the line.
    if isinstance(error, SyntaxError) and (own.has_file(file := error.filename or "") or not line):
        place = file.rpartition(os.sep)[2] if own.has_file(file) else ""
        message, line, source = error.msg, error.lineno or 0, error.text or ""
    bases = " ".join(base.__name__ for base in type(error).__mro__[1:-1])
    return Crash(kind, str(message)[:500], place, line, as_crash_source(source), bases)


@contextlib.contextmanager
def _standard_streams(binary: list[Any]) -> Iterator[list[str]]:
    """Replace the standard streams, `input` and `exit` with those that a plain script would have.

    In a notebook, `input` would open a text box. The list that is yielded gathers the prompts given to
    `input`.
    """
    prompts: list[str] = []

    def read_line(prompt: object = "") -> str:
        if text := str(prompt):
            sys.stdout.write(text)
            if text[:200] not in prompts and len(prompts) < MAX_PROMPTS:
                prompts.append(text[:200])
        sys.stdout.flush()
        line = sys.stdin.readline()
        if not line:
            raise EOFError("EOF when reading a line")
        return line.removesuffix("\n")

    stdin = io.TextIOWrapper(binary[0], "utf-8", "surrogateescape")
    stdout = io.TextIOWrapper(binary[1], "utf-8", "surrogateescape", newline="\n", write_through=True)
    stderr = io.TextIOWrapper(binary[2], "utf-8", "backslashreplace", newline="\n", write_through=True)
    originals = {"__stdin__": stdin, "__stdout__": stdout, "__stderr__": stderr}
    with (
        replaced(vars(sys), stdin=stdin, stdout=stdout, stderr=stderr, **originals),
        replaced(vars(builtins), input=read_line, exit=sys.exit, quit=sys.exit),
    ):
        yield prompts


@contextlib.contextmanager
def replaced(namespace: MutableMapping[str, Any], /, **values: Any) -> Iterator[None]:
    """Set these entries of a dictionary for the length of a `with` block, then restore what was there."""
    before = {name: namespace[name] for name in values if name in namespace}
    namespace.update(values)
    try:
        yield
    finally:
        for name in values.keys() - before.keys():
            namespace.pop(name, None)
        namespace.update(before)


def remember_source(label: str, code: str) -> None:
    """Register a cell's text under the file name `label`, so that tracebacks and `inspect` can show it."""
    linecache.cache[label] = (len(code), None, [line + "\n" for line in code.split("\n")], label)


def run_trusted(code: str, label: str, namespace: dict[str, Any]) -> None:
    """Run code that the teacher wrote, with no limit and with its output hidden. Its errors are raised."""
    remember_source(label, code)
    with contextlib.redirect_stdout(io.StringIO()):
        exec(compile(code, label, "exec", dont_inherit=True), namespace)
