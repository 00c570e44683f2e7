"""Keep a student's program away from the judge, which VPL runs as the same user.

VPL's server has only Python's standard library, so this uses Landlock through raw system calls, where
`run/linux.py` uses a library.
"""

import ctypes
import os
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_PR_SET_DUMPABLE, _PR_SET_NO_NEW_PRIVS = 4, 38
# Landlock's calls have these numbers on every processor that VPL runs on.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_SCOPE_SIGNAL = 2
_FIRST_VERSION_WITH_SIGNALS = 6


def hide_this_process() -> None:
    """Stop the user's other processes from opening the judge's memory or its output through /proc."""
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


def confine(job: str, readable: Sequence[str]) -> None:
    """Confine this process: it may read `readable`, write in `job/work`, and signal its own children.

    On a kernel without Landlock, nothing is restricted.
    """
    os.environ["HOME"] = os.environ["TMPDIR"] = f"{job}/work"
    try:
        version = _call(_CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return
    # The mask of all rights on files: Landlock's version 1 has 13, and versions 2 and 3 each added one.
    everything = (1 << (12 + min(version, 3))) - 1
    scope = _SCOPE_SIGNAL if version >= _FIRST_VERSION_WITH_SIGNALS else 0
    attributes = struct.pack("QQQ", everything, 0, scope)
    ruleset = _call(_CREATE_RULESET, attributes, len(attributes), 0)
    rights = {
        path: _EXECUTE | _READ_FILE | (_READ_DIR if Path(path).is_dir() else 0)
        for path in (*readable, "/proc/self")
    }
    for path in (os.devnull, f"{job}/stdin", f"{job}/stdout", f"{job}/stderr"):
        rights[path] = everything & (_READ_FILE | _WRITE_FILE | _TRUNCATE)
    for path, allowed in (rights | {f"{job}/work": everything}).items():
        with suppress(FileNotFoundError, PermissionError):
            descriptor = os.open(path, os.O_PATH)
            _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", allowed, descriptor), 0)
            os.close(descriptor)
    ctypes.CDLL(None).prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _call(*arguments: int | bytes | None) -> int:
    """Make a raw system call, whose number is the first argument. Raise OSError if it fails."""
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), "Landlock refused a call")
    return result
