"""Confinement on Linux: `confine` runs in each child, and `ProcessCounter` in the grader."""

import ctypes
import errno
import os
import resource
import select
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import landlockpy
import seccompy
from landlockpy import AccessFS, Ruleset, Scope
from seccompy.notify import Listener, Notification, RespFlag
from seccompy.syscalls import syscall_nr

from autograder.run.syscalls import CLONE_THREAD, build_filter

READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
READ_TREE = READ_FILE | AccessFS.READ_DIR
WRITE_FILE = READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
# No links, pipes or devices: the grader reads and removes the scratch folder, and must not be led astray.
WRITE_TREE = (
    READ_TREE
    | WRITE_FILE
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
    | AccessFS.REFER
)

MAX_THREADS = 64
# What a job may start besides its toolchain. Each process has the whole memory limit.
SPARE_PROCESSES = 2
MAX_STACK_BYTES = 256 * 2**20
CAPABILITY_VERSION = 0x20080522
# Root may still pass over the modes of the files that Landlock grants, such as another user's Python.
CAP_DAC_READ_SEARCH = 1 << 2

LIBC = ctypes.CDLL(None, use_errno=True)
CapabilityHeader = ctypes.c_uint32 * 2
CapabilitySets = ctypes.c_uint32 * 6
ABI = landlockpy.abi_version()
AVAILABLE = ABI > 0 and seccompy.supported()
FILTERS = {supervised: build_filter(ABI, supervised) for supervised in (True, False) if AVAILABLE}


def confine(job: str, readable: Sequence[str], counter: str, processes: int) -> None:
    """From here on, this process and its children read `readable` and write in the job's `work` folder.

    A folder's path ends with a slash. `processes` is how many the language's toolchain starts.
    """
    os.environ["HOME"] = os.environ["TMPDIR"] = f"{job}/work"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
        line.connect(counter)
        _restrict_files(job, readable)
        _fix_limits()
        try:
            listener = FILTERS[True].load()
        except OSError as error:
            # A process has one listener at most, and some containers have taken it. No child can start there.
            if error.errno != errno.EBUSY or processes:
                raise
            FILTERS[False].load()
            return
        assert listener is not None
        with listener:
            socket.send_fds(line, [b"%d" % processes], [listener.fileno()])


def _restrict_files(job: str, readable: Sequence[str]) -> None:
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in (*readable, "/proc/self/"):
            # What this user cannot reach needs no rule.
            with suppress(PermissionError, FileNotFoundError):
                rules.allow_path(path, READ_TREE if path.endswith("/") else READ_FILE)
        # `/dev/stdin` and its like lead to the job's own streams.
        for path in (os.devnull, f"{job}/stdin", f"{job}/stdout", f"{job}/stderr"):
            rules.allow_path(path, WRITE_FILE)
        rules.allow_path(f"{job}/work", WRITE_TREE)
        rules.restrict()


def _fix_limits() -> None:
    """Bound the stack, and take from root the right to raise its limits again, with its other powers."""
    soft, hard = (
        MAX_STACK_BYTES if limit == resource.RLIM_INFINITY else min(limit, MAX_STACK_BYTES)
        for limit in resource.getrlimit(resource.RLIMIT_STACK)
    )
    resource.setrlimit(resource.RLIMIT_STACK, (soft, hard))
    header, held = CapabilityHeader(CAPABILITY_VERSION, 0), CapabilitySets()
    LIBC.capget(header, held)
    kept = CapabilitySets(*(bits & CAP_DAC_READ_SEARCH for bits in held[:3]))
    if LIBC.capset(header, kept):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


class ProcessCounter:
    """Counts the processes and threads of one job at a time, which sends `address` its listener and needs.

    RLIMIT_NPROC cannot: root is exempt from it, and it counts all of a user's processes, so that a mark
    would depend on what else is running.
    """

    def __init__(self, folder: str) -> None:
        # A socket's path has 107 bytes at most, and this way to the folder is always short.
        self._folder = os.open(folder, os.O_PATH)
        self.address = f"/proc/{os.getpid()}/fd/{self._folder}/counter"
        self._inbox = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._inbox.bind(self.address)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._inbox.shutdown(socket.SHUT_RD)
        self._thread.join()
        self._inbox.close()
        os.close(self._folder)

    def _serve(self) -> None:
        while True:
            needed, descriptors, _, _ = socket.recv_fds(self._inbox, 16, 1)
            if not needed:
                return
            for descriptor in descriptors:
                with Listener(descriptor) as listener:
                    self._watch(listener, int(needed) + SPARE_PROCESSES)

    def _watch(self, listener: Listener, processes: int) -> None:
        """Answers until the job is over or the next one begins."""
        poller = select.poll()
        poller.register(listener, select.POLLIN)
        poller.register(self._inbox, select.POLLIN)
        while poller.poll() == [(listener.fileno(), select.POLLIN)]:
            # The caller can be killed at any point of this exchange.
            with suppress(OSError):
                request = listener.recv()
                if _is_thread(request):
                    allowed = len([*Path(f"/proc/{request.pid}/task").iterdir()]) < MAX_THREADS
                else:
                    allowed = processes > 0
                    processes -= 1
                if allowed:
                    listener.respond(request.id, flags=RespFlag.CONTINUE)
                else:
                    listener.respond(request.id, error=errno.EAGAIN)


def _is_thread(request: Notification) -> bool:
    return request.nr == syscall_nr("clone") and bool(request.args[0] & CLONE_THREAD)
