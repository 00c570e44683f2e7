"""Keep candidate code from changing the student's files and variables, where no sandbox confines it.

An edit can turn harmless code into code that empties a list or overwrites a file. This guards against such
accidents, and not against hostile code: when a class is graded, the sandbox does that.
"""

import contextlib
import copy
import dis
import os
import sys
import threading
import time
import warnings
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from types import CellType, FunctionType, ModuleType, NoneType
from typing import Any

from autograder.objects import functions_of, is_own_class
from autograder.run.execute import replaced
from autograder.run.inspection import nested_code

# Python's audit events that change something outside this process.
CHANGES = {
    *("os.chdir", "os.chmod", "os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink"),
    *("os.truncate", "os.utime", "os.exec", "os.fork", "os.kill", "os.posix_spawn", "os.spawn", "os.system"),
    *("os.startfile", "socket.connect", "sqlite3.connect", "subprocess.Popen", "webbrowser.open"),
}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
UNCHANGING = (int, float, str, bytes, tuple, frozenset, type, ModuleType, NoneType)

# The changes that were refused to each thread that is running candidates. A notebook's other threads must
# go on saving its history.
_refused: dict[int, list[str]] = {}


@contextlib.contextmanager
def changing_nothing() -> Iterator[list[str]]:
    """Within this block, code can neither write a file nor start a program, and it does not sleep.

    The list that is yielded gathers what the code tried to do.
    """
    _install_hook()
    refused = _refused[threading.get_ident()] = []
    recursion_limit = sys.getrecursionlimit()
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            replaced(vars(time), sleep=lambda seconds: None),
            replaced(vars(sys), dont_write_bytecode=True),
        ):
            yield refused
    finally:
        del _refused[threading.get_ident()]
        sys.setrecursionlimit(recursion_limit)


@cache
def _install_hook() -> None:
    """Add our audit hook, once: Python offers no way to remove it."""
    sys.addaudithook(_refuse_changes)


def _refuse_changes(event: str, arguments: tuple[Any, ...]) -> None:
    is_a_change = event in CHANGES or (event == "open" and arguments[2] & WRITING)
    if is_a_change and threading.get_ident() in _refused:
        _refused[threading.get_ident()].append(event)
        raise PermissionError(event)


def copy_of(namespace: dict[str, Any], words: Iterable[str]) -> dict[str, Any]:
    """A copy of what code with these `words` may reach in a notebook, even once its spelling is mended.

    Variables are copied in depth, and the notebook's functions are made to read the copies.
    """
    # IPython keeps every input and output under names such as `In` and `_3`.
    names = sorted(name for name in namespace if not name.startswith("_") and name not in ("In", "Out"))
    pending = [close for word in sorted(set(words)) for close in get_close_matches(word, names)]
    copied: dict[str, Any] = {"__name__": "__main__", "display": lambda *_, **__: None}
    # IPython puts its own `exit` and `quit` in the notebook's namespace, and they would stop the kernel.
    copied |= {"exit": sys.exit, "quit": sys.exit}
    # The arguments of a case may be objects of a class that the code never names.
    copied |= {name: value for name, value in namespace.items() if _is_a_class_without_data(value, namespace)}
    copies: dict[int, Any] = {}
    for name in pending:
        if name in copied or name not in namespace:
            continue
        value = namespace[name]
        # What cannot be copied is left out: an open file, a class that holds or reaches data, or a list's own
        # method. Code that needs it then stays unmended.
        with contextlib.suppress(Exception):
            if isinstance(value, FunctionType) and value.__globals__ is namespace:
                defaults, by_keyword = copy.deepcopy((value.__defaults__, value.__kwdefaults__), copies)
                closure = tuple(
                    CellType(copy.deepcopy(cell.cell_contents, copies)) for cell in value.__closure__ or ()
                )
                copied[name] = FunctionType(value.__code__, copied, name, defaults, closure)
                copied[name].__kwdefaults__ = by_keyword
                pending += [read for code in nested_code(value.__code__) for read in code.co_names]
            elif isinstance(value, ModuleType) or _can_be_shared(value):
                copied[name] = value
            elif not callable(value):
                copied[name] = copy.deepcopy(value, copies)
    return copied


def _is_a_class_without_data(value: object, namespace: dict[str, Any]) -> bool:
    """Whether a value is a class of the notebook that candidates can share.

    It must hold no collection. Its methods keep the notebook's real variables, so they must change none.
    """
    if not is_own_class(value):
        return False
    members = [member for name, member in vars(value).items() if not name.startswith("_")]
    has_a_collection = any(isinstance(member, list | dict | set) for member in members)
    return not (has_a_collection or _may_change_variables(functions_of(value), namespace))


def _may_change_variables(functions: Iterable[FunctionType], namespace: dict[str, Any]) -> bool:
    """Whether these functions, or the notebook's that they call, set a global or read one that can change."""
    reached = [function for function in functions if function.__globals__ is namespace]
    for function in reached:
        for step in (step for code in nested_code(function.__code__) for step in dis.get_instructions(code)):
            if step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                return True
            value = namespace.get(step.argval) if step.opname == "LOAD_GLOBAL" else None
            if isinstance(value, FunctionType) and value.__globals__ is namespace:
                reached += [] if value in reached else [value]
            elif not (isinstance(value, UNCHANGING) or _can_be_shared(value)):
                return True
    return False


def _can_be_shared(value: object) -> bool:
    """Whether a value is a function or a class that holds none of the student's data."""
    owner = getattr(value, "__self__", None)
    is_bound_to_data = isinstance(owner, list | dict | set) or type(owner).__module__ == "__main__"
    is_of_the_notebook = getattr(value, "__module__", "") == "__main__"
    # A plain function with globals of its own is the master's, put in place of a wrong earlier answer.
    return isinstance(value, FunctionType) or (
        callable(value) and not (is_bound_to_data or is_of_the_notebook)
    )
