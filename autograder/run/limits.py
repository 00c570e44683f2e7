"""Time and memory: how they are measured, and how code is stopped inside this process."""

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

# However busy the machine, a run ends after this many times its limit.
MAX_STRETCH = 30
# Where sleeping cannot be told from waiting for a core, a run that has lasted long ends sooner than that.
LONG_SECONDS, LONG_STRETCH = 30, 10
# Windows and macOS do not tell how long a process waited for a core. Pyodide has no clock but the wall's.
COUNTS_PROCESSOR_TIME = sys.platform not in ("linux", "emscripten")
TICK_SECONDS = 0.005
# Python notices a time-out between two of its own steps. Past this margin it is stuck inside one.
STUCK_SECONDS = 0.5
# Under Pyodide, reading the clock is a call into JavaScript, too slow to make at every line.
EVENTS_PER_CHECK = 101
# Shares of the time limit: for a case once the code has looped; for all the rest once it loops twice running.
AFTER_A_LOOP = 0.1
WHILE_LOOPING = 0.15
# WebAssembly has no timer, but its sandbox and the site send this signal every few milliseconds.
SIGALRM = 14
_has_ticks = False


class Stopwatch:
    """The time that this thread or a `process` took, without what it spent waiting for a core.

    On Linux that is wall time less the wait. Elsewhere it is processor time, which `processor_seconds`
    must give for another process.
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
    """Bytes of this Linux process that already count against RLIMIT_DATA."""
    return _field_of("/proc/self/statm", 5) * os.sysconf("SC_PAGE_SIZE")


def _field_of(statistics: str, index: int) -> int:
    try:
        descriptor = os.open(statistics, os.O_RDONLY)
        try:
            return int(os.read(descriptor, 200).split()[index])
        finally:
            os.close(descriptor)
    except OSError:
        return 0


def has_looped(outcome: Outcome, limits: Limits) -> bool:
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
    """Run every case, with less time once the code has been caught looping.

    Each case is still tried, so that a loop on a few inputs costs those alone, and always gets three times
    what the slowest so far took. `hurried` says that other code of the same copy has already looped.
    """
    is_suspect, loops_in_a_row, slowest = hurried, int(hurried), 0.0
    for case in cases:
        allowed = limits
        if is_suspect:
            share = WHILE_LOOPING / len(cases) if loops_in_a_row > 1 else AFTER_A_LOOP
            seconds = max(share * limits.seconds, 3 * slowest, least_seconds)
            allowed = replace(limits, seconds=min(limits.seconds, seconds))
        outcome = run(case, allowed)
        yield outcome
        if has_looped(outcome, allowed):
            is_suspect = True
            loops_in_a_row += 1
        else:
            loops_in_a_row = 0
            slowest = max(slowest, outcome.seconds)


class TimeUp(BaseException):
    """Raised inside code that ran past its limit. `except Exception` does not catch it."""

    on_swallowed: Callable[[], None] | None = None

    def __del__(self) -> None:
        # A bare `except:` in a loop has dropped it: raise it again at the next line, outside the `try`.
        if self.on_swallowed:
            self.on_swallowed()


def call_within(seconds: float, action: Callable[[], T], watch: Stopwatch | None = None) -> T:
    """Return `action()`, or raise TimeUp. A timer signal does it for free; without one, tracing does."""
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
        # Under load, the timer that ends a stuck process runs ahead of the watch. This one is not stuck.
        is_armed = use_timer and signal.getitimer(signal.ITIMER_PROF)[0] > 0
        if is_armed and not watch.is_past(seconds):
            signal.setitimer(signal.ITIMER_PROF, max(0, seconds - watch.elapsed()) + STUCK_SECONDS)
        check(frame)

    def check_now_and_then(frame: FrameType, event: str, _: object) -> Any:
        nonlocal events
        if event == "call":
            # Python 3.11 reports no line in `while True: pass`.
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
    """For WebAssembly whose host sends SIGALRM. Pyodide's own `sleep` would not answer it."""
    global _has_ticks
    _has_ticks = True
    vars(time)["sleep"] = _busy_sleep


def _busy_sleep(seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def has_timer() -> bool:
    on_main_thread = threading.current_thread() is threading.main_thread()
    return on_main_thread and sys.platform not in ("win32", "emscripten")


@contextlib.contextmanager
def memory_within(megabytes: int) -> Iterator[None]:
    """On Linux, turn an allocation of more than this into a MemoryError."""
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
