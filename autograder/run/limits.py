"""Measure the time and memory that code uses, and stop it when it passes a limit, inside this process."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import FrameType
from typing import Any, TypeVar

from autograder.model import Limits, Outcome

T = TypeVar("T")

# Time spent waiting for a core is not counted, but a run still ends after this many times its limit.
MAX_STRETCH = 30
# Where only processor time is counted, a program that sleeps seems to use none. So once a run has lasted
# LONG_SECONDS on the clock, it ends at LONG_STRETCH times its limit.
LONG_SECONDS, LONG_STRETCH = 30, 10
# Whether limits apply to processor time, as they must on Windows and macOS. Linux can instead subtract the
# wait for a core from the time on the clock, and Pyodide has nothing but that clock.
COUNTS_PROCESSOR_TIME = sys.platform not in ("linux", "emscripten")
# How often a timer signal makes running code check its time limit.
TICK_SECONDS = 0.005
# Python can only interrupt code between two bytecode instructions. Code that is still running this long after
# its limit is stuck inside one, such as `10**10**10`, and its process must be killed.
STUCK_SECONDS = 0.5
# When tracing enforces the limit, the clock is read once in this many events: that is slow under Pyodide.
EVENTS_PER_CHECK = 101
# The share of the time limit that each case gets once the code has looped.
AFTER_A_LOOP = 0.1
# The share of the time limit that all cases divide between them once two in a row have looped.
WHILE_LOOPING = 0.15
# Python in WebAssembly has no timer and no name for this signal. Our sandbox and the course's site send it
# every few milliseconds: these are the "ticks".
SIGALRM = 14
_has_ticks = False


class Stopwatch:
    """Measures how long this thread or another `process` runs, however busy the machine is.

    On Linux it counts the time on the clock, less the time spent waiting for a core. Elsewhere it counts
    processor time. For another process, the caller must then supply `processor_seconds` to read that.
    """

    def __init__(
        self, process: int | None = None, processor_seconds: Callable[[], float] | None = None
    ) -> None:
        self._statistics = f"/proc/{process or 'thread-self'}/schedstat"
        own = time.thread_time if COUNTS_PROCESSOR_TIME and not process else None
        self._processor_seconds = processor_seconds or own
        self._started = time.monotonic()
        self._before = (self._processor_seconds or self._waiting)()

    def _waiting(self) -> float:
        return _field_of(self._statistics, 1) / 1e9

    def elapsed(self) -> float:
        """The seconds charged to the code since this stopwatch was made."""
        wall = time.monotonic() - self._started
        # A wait of under a millisecond is not worth a system call.
        if wall < 0.001:
            return wall
        if self._processor_seconds:
            stretch = LONG_STRETCH if wall > LONG_SECONDS else MAX_STRETCH
            return max(min(wall, self._processor_seconds() - self._before), wall / stretch)
        return max(wall - max(0, self._waiting() - self._before), wall / MAX_STRETCH)

    def is_past(self, seconds: float) -> bool:
        return time.monotonic() - self._started > seconds and self.elapsed() > seconds


def usable_cores() -> int:
    """How many cores this process may run on. A container or `taskset` may allow fewer than there are."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def data_in_use() -> int:
    """How many bytes this process already uses, as Linux counts them against RLIMIT_DATA."""
    return _field_of("/proc/self/statm", 5) * os.sysconf("SC_PAGE_SIZE")


def _field_of(statistics: str, index: int) -> int:
    """The number at this position in a file of /proc, or 0 if the file cannot be read."""
    try:
        descriptor = os.open(statistics, os.O_RDONLY)
        try:
            return int(os.read(descriptor, 200).split()[index])
        finally:
            os.close(descriptor)
    except OSError:
        return 0


def has_looped(outcome: Outcome, limits: Limits) -> bool:
    """Whether a run looks like an endless loop: it timed out, or slowly filled its memory or its output."""
    is_slow_to_hit_a_limit = outcome.status == "limit" and outcome.seconds > limits.seconds / 5
    return outcome.status == "timeout" or is_slow_to_hit_a_limit


def paced(
    cases: Sequence[T],
    limits: Limits,
    run: Callable[[T, Limits], Outcome],
    *,
    hurried: bool = False,
    least_seconds: float = 0.0,
) -> Iterator[Outcome]:
    """Call `run` on every case, and shorten the time limit once the code has been caught in an endless loop.

    Without this, a looping answer would use the full limit on each case. No case is skipped, so code that
    loops on a few inputs loses only those. A shortened limit is never under `least_seconds`, nor under three
    times the slowest case that ended. `hurried` shortens it from the start, for a student whose other code
    has already looped.
    """
    has_looped_before, loops_in_a_row, slowest = hurried, int(hurried), 0.0
    for case in cases:
        allowed = limits
        if has_looped_before:
            share = WHILE_LOOPING / len(cases) if loops_in_a_row > 1 else AFTER_A_LOOP
            seconds = max(share * limits.seconds, 3 * slowest, least_seconds)
            allowed = replace(limits, seconds=min(limits.seconds, seconds))
        outcome = run(case, allowed)
        yield outcome
        if has_looped(outcome, allowed):
            has_looped_before = True
            loops_in_a_row += 1
        else:
            loops_in_a_row = 0
            slowest = max(slowest, outcome.seconds)


class TimeUp(BaseException):
    """Raised inside code that ran past its time limit. As a BaseException, it escapes `except Exception`."""

    on_swallowed: Callable[[], None] | None = None

    def __del__(self) -> None:
        # If the code is still running when this exception is freed, a bare `except:` has swallowed it. The
        # callback raises a new one at the next line, which lies outside the `try`.
        if self.on_swallowed:
            self.on_swallowed()


def call_within(seconds: float, action: Callable[[], T], watch: Stopwatch | None = None) -> T:
    """Return `action()`, or raise TimeUp if it takes more than `seconds`.

    A timer signal interrupts the code where there is one, and costs nothing. Elsewhere, as on Windows or in a
    thread, a trace function looks at the clock while the code runs.
    """
    watch = watch or Stopwatch()
    caller = sys._getframe()
    running = True
    events = 0

    def interrupt() -> TimeUp:
        error = TimeUp()
        error.on_swallowed = trace_again
        return error

    def check(frame: FrameType | None, *_: object) -> Any:
        is_ours = frame is None or (frame.f_globals is globals() and frame.f_code is not _busy_sleep.__code__)
        if running and not is_ours and watch.is_past(seconds):
            raise interrupt()
        return check

    def on_tick(_: int, frame: FrameType | None) -> None:
        # The Session sets another timer, which kills a process that is stuck. On a busy machine it can run
        # ahead of the stopwatch. This process is answering signals, so push that timer back.
        is_armed = use_timer and signal.getitimer(signal.ITIMER_PROF)[0] > 0
        if is_armed and not watch.is_past(seconds):
            signal.setitimer(signal.ITIMER_PROF, max(0, seconds - watch.elapsed()) + STUCK_SECONDS)
        check(frame)

    def check_now_and_then(frame: FrameType, event: str, _: object) -> Any:
        nonlocal events
        if event == "call":
            # Python 3.11 sends no line event in `while True: pass`, so trace each instruction there.
            frame.f_trace_opcodes = sys.version_info < (3, 12)
        events += 1
        if events % EVENTS_PER_CHECK == 0:
            check(frame)
        return check_now_and_then

    def trace_again() -> None:
        frame: FrameType | None = sys._getframe()
        while running and frame and frame is not caller:
            frame.f_trace = check
            frame = frame.f_back
        if running:
            sys.settrace(check)

    previous_trace = sys.gettrace()
    use_timer = has_timer()
    use_signal = use_timer or _has_ticks
    if use_signal:
        previous_handler = signal.signal(SIGALRM, on_tick)
    else:
        sys.settrace(check_now_and_then)
    if use_timer:
        previous_timer = signal.setitimer(signal.ITIMER_REAL, seconds, TICK_SECONDS)
    try:
        return action()
    finally:
        running = False
        if sys.gettrace() is not previous_trace:
            sys.settrace(previous_trace)
        if use_timer:
            signal.setitimer(signal.ITIMER_REAL, *previous_timer)
        if use_signal:
            signal.signal(SIGALRM, previous_handler)


def rely_on_ticks() -> None:
    """Declare that the WebAssembly host sends SIGALRM regularly, so that `call_within` need not trace.

    `time.sleep` is replaced with a busy loop, since Pyodide's own cannot be interrupted by a signal.
    """
    global _has_ticks
    _has_ticks = True
    vars(time)["sleep"] = _busy_sleep


def _busy_sleep(seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def has_timer() -> bool:
    """Whether `signal.setitimer` works here: in the main thread, but not on Windows or in WebAssembly."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    return on_main_thread and sys.platform not in ("win32", "emscripten")


@contextlib.contextmanager
def memory_within(megabytes: int) -> Iterator[None]:
    """On Linux, raise MemoryError if the code of the `with` block takes more new memory than this."""
    if sys.platform != "linux":
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    wanted = data_in_use() + megabytes * 2**20
    lowered = wanted if soft == resource.RLIM_INFINITY else min(wanted, soft)
    resource.setrlimit(resource.RLIMIT_DATA, (lowered, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
