"""Mark copies on every core. Each worker keeps its own sandbox warm from one copy to the next."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from multiprocessing.synchronize import Lock
from multiprocessing.util import Finalize
from typing import Self

from autograder.marking.further_runs import WhenToMend
from autograder.marking.mark import MarkedCopy
from autograder.marking.marker import Marker
from autograder.model import CannotGrade
from autograder.recovery.work import Reading

# Enough copies in waiting for the workers not to idle while nbgrader loads.
COPIES_AHEAD = 32


class Workers:
    """A pool of processes that mark copies. They start at once, by drawing the hidden cases."""

    def __init__(
        self, marker: Marker, copies: Iterable[Sequence[Reading]], jobs: int, when_to_mend: WhenToMend
    ) -> None:
        # A process that has threads, such as Jupyter's server, must not fork.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if can_fork else "spawn")
        draw_locks = [context.Lock() for _ in marker.tests]
        self._pool = ProcessPoolExecutor(jobs, context, _start, (marker, draw_locks))
        self._copies, self._ahead = enumerate(copies), COPIES_AHEAD * jobs
        self._when_to_mend = when_to_mend
        self._drawing = [self._pool.submit(_draw, index) for index in range(len(draw_locks))]
        self._pending: set[Future[tuple[int, MarkedCopy]]] = set()

    def __enter__(self) -> Self:
        self._refill()
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def __iter__(self) -> Iterator[tuple[int, MarkedCopy]]:
        """Each copy's index and its marks, as soon as it is done, so that a slow copy holds up no other."""
        try:
            for drawing in self._drawing:
                drawing.result()
            while self._pending:
                done, self._pending = wait(self._pending, return_when=FIRST_COMPLETED)
                self._refill()
                yield from (future.result() for future in done)
        except BrokenProcessPool:
            raise CannotGrade(
                "A worker was killed. Nothing is lost: grade again, with fewer --jobs."
            ) from None

    def _refill(self) -> None:
        """Hand the workers more copies. Each is read only now, so that few are in memory at once."""
        for index, readings in islice(self._copies, self._ahead - len(self._pending)):
            self._pending.add(self._pool.submit(_mark, index, readings, self._when_to_mend))


# In a worker process: what it marks with, a lock for each test, and the folder of all its scratch folders.
_marker: Marker
_draw_locks: list[Lock]
_scratch: str


def _start(marker: Marker, draw_locks: list[Lock]) -> None:
    global _marker, _draw_locks
    _marker, _draw_locks = marker, draw_locks
    become_a_worker()
    close_at_exit(marker)


def close_at_exit(marker: Marker) -> Callable[[], object]:
    """Have a worker close this marker's sandbox as it ends. Returns a function that closes it earlier."""
    return Finalize(None, marker.sandbox.close, exitpriority=1)


def become_a_worker() -> None:
    """Make this process leave no file behind, and end with its parent or at Ctrl+C."""
    global _scratch
    _scratch = tempfile.tempdir = tempfile.mkdtemp(prefix="autograder-")
    Finalize(None, shutil.rmtree, (_scratch, True), exitpriority=0)
    threading.Thread(target=_follow_parent, daemon=True).start()
    signal.signal(signal.SIGINT, lambda *_: _abandon())


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _abandon()


def _abandon() -> None:
    """End this worker at once. Its sandbox sees it go, and ends the students' processes."""
    shutil.rmtree(_scratch, ignore_errors=True)
    os._exit(1)


def _draw(index: int) -> None:
    with _draw_locks[index]:
        _marker.prepare(*_marker.tests[index])


def _mark(index: int, readings: Sequence[Reading], when_to_mend: WhenToMend) -> tuple[int, MarkedCopy]:
    # Wait for the cases that another worker is still drawing, rather than draw them twice.
    for lock in _draw_locks:
        with lock:
            pass
    return index, _marker.mark(readings, when_to_mend)
