"""Watch the memory of a student's program, to stop it before VPL's jail kills the judge along with it.

The jail adds up the peak resident memory of all the processes of an evaluation, so this measures the same. A
limit set on each process would not do: it also counts memory that Java, Node or NumPy reserve and never use.
"""

import os
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

# The time between two checks, in which a program can fill about two megabytes.
POLL_SECONDS = 0.001


class ProcessTree:
    """This process and its descendants, as /proc shows them. This one has depth 0, its children depth 1."""

    def __init__(self) -> None:
        # The depth of each known process, by pid. It is None for one that does not descend from this one.
        self._depths: dict[int, int | None] = {0: None, os.getpid(): 0}

    def members(self, least_depth: int = 0) -> list[int]:
        """The pids of the tree's running processes that are at this depth or deeper."""
        running = [0, *map(int, filter(str.isdigit, os.listdir("/proc")))]  # noqa: PTH208 - faster
        self._depths = {pid: self._depth(pid) for pid in running}
        return [pid for pid, depth in self._depths.items() if depth is not None and depth >= least_depth]

    def peak_bytes(self, least_depth: int = 0) -> int:
        """The sum of the peak resident memory of the processes at this depth or deeper."""
        return 1024 * sum(_status(pid, b"VmHWM") for pid in self.members(least_depth))

    def kill(self, least_depth: int) -> None:
        for pid in self.members(least_depth):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def _depth(self, pid: int) -> int | None:
        if pid not in self._depths:
            above = self._depth(_status(pid, b"PPid"))
            self._depths[pid] = None if above is None else above + 1
        return self._depths[pid]


def _status(pid: int, field: bytes) -> int:
    """A number from a process's /proc status file, such as `PPid`. It is 0 if the process has ended."""
    with suppress(OSError), open(f"/proc/{pid}/status", "rb", buffering=0) as file:  # noqa: PTH123
        if found := re.search(rb"\n%b:\s*(\d+)" % field, file.read(8192)):
            return int(found[1])
    return 0


@contextmanager
def polling(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` again and again, in a thread, until the block ends."""
    is_over = threading.Event()

    def poll() -> None:
        while not is_over.is_set():
            check()
            time.sleep(POLL_SECONDS)

    thread = threading.Thread(target=poll)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
