"""The Linux sandbox: Landlock restricts a process's files, and seccomp its system calls.

`confine` runs in each child, just before the student's code. `ProcessCounter` runs in the grader, and limits
how many processes and threads the child starts.
"""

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
# Code may not create links, pipes or devices: the grader later reads this folder, and a link could make it
# read another file, or a pipe make it hang.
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
# How many processes a job may start besides its compiler's. They are few, as each gets the full memory limit.
SPARE_PROCESSES = 2
MAX_STACK_BYTES = 256 * 2**20
CAPABILITY_VERSION = 0x20080522
# The one capability that root keeps: to read files whatever their permissions, such as a Python that another
# user installed. Landlock still decides which files.
CAP_DAC_READ_SEARCH = 1 << 2

LIBC = ctypes.CDLL(None, use_errno=True)
CapabilityHeader = ctypes.c_uint32 * 2
CapabilitySets = ctypes.c_uint32 * 6
ABI = landlockpy.abi_version()
AVAILABLE = ABI > 0 and seccompy.supported()
FILTERS = {supervised: build_filter(ABI, supervised) for supervised in (True, False) if AVAILABLE}


def confine(job: str, readable: Sequence[str], counter: str, processes: int) -> None:
    """Confine this process and its children for good: they may only read `readable`, and write in `job/work`.

    In `readable`, a folder's path ends with a slash. `counter` is the address of the grader's ProcessCounter,
    and `processes` is how many processes the language's toolchain needs to start.
    """
    os.environ["HOME"] = os.environ["TMPDIR"] = f"{job}/work"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
        line.connect(counter)
        _restrict_files(job, readable)
        _fix_limits()
        try:
            listener = FILTERS[True].load()
        except OSError as error:
            # A process can have only one seccomp listener, and some containers already use it. Fall back on
            # the filter that forbids new processes, unless the toolchain needs some.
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
            # A path that is missing, or closed to this user anyway, needs no rule.
            with suppress(PermissionError, FileNotFoundError):
                rules.allow_path(path, READ_TREE if path.endswith("/") else READ_FILE)
        # Programs may open /dev/stdin, /dev/stdout and /dev/stderr, which are links to these files of the
        # job.
        for path in (os.devnull, f"{job}/stdin", f"{job}/stdout", f"{job}/stderr"):
            rules.allow_path(path, WRITE_FILE)
        rules.allow_path(f"{job}/work", WRITE_TREE)
        rules.restrict()


def _fix_limits() -> None:
    """Limit the stack's size, and drop root's capabilities, with which code could raise its limits again."""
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
    """A thread of the grader that allows or refuses each process and thread that a confined job starts.

    A job sends its seccomp listener to the socket at `address`, with the number of processes that it needs.
    The usual RLIMIT_NPROC would not do: root is exempt from it, and it counts all of a user's processes, so
    that a mark would depend on what else is running.
    """

    def __init__(self, folder: str) -> None:
        # A socket's path may not exceed 107 bytes. Naming the folder through /proc keeps it short.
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
        """Answer one job's requests to start a process or a thread, until it ends or the next job begins."""
        poller = select.poll()
        poller.register(listener, select.POLLIN)
        poller.register(self._inbox, select.POLLIN)
        while poller.poll() == [(listener.fileno(), select.POLLIN)]:
            # The job can be killed at any moment, and then these calls fail.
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
