"""Recognise errors that WebAssembly caused, and not the student, and name the missing feature."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path

from autograder.messages import say
from autograder.model import Crash
from autograder.run.lacking import MISSING_MODULE
from autograder.run.programs import HEAVY_LIBRARIES
from autograder.run.readable import LIBRARY_FOLDERS

PROCESSES = re.compile(r"can't start new thread|does not support processes|Function not implemented|'fork'")
# Errors that arise because sizes, indices and NumPy's default integers have only 32 bits in WebAssembly.
NARROW_INTEGERS = re.compile(r"int32|too large to convert to C|index-sized integer")


def feature_behind_crash(crash: Crash) -> str:
    """A message that names the feature for lack of which the code crashed, such as a library or threads.

    Returns "" for an error that any Python would raise.
    """
    if (missing := MISSING_MODULE.match(crash.message)) and _exists_elsewhere(missing[1]):
        return say("lack.library", name=missing[1])
    if missing and missing[1].startswith("pyodide"):
        # A standard module, such as `asyncio`, tried to reach JavaScript through Pyodide.
        return feature_behind_call(missing[1])
    if PROCESSES.search(crash.message):
        return say("lack.processes")
    if crash.kind in ("OverflowError", "TypeError") and NARROW_INTEGERS.search(crash.message):
        return say("lack.integers")
    return ""


def feature_behind_call(name: str) -> str:
    """A message that names what the code needed, from the JavaScript function that `gate.mjs` refused it."""
    return say("lack.processes") if name == "_emscripten_system" else say("lack.call", name=name.strip("_"))


def _exists_elsewhere(module: str) -> bool:
    """Whether this module could have been imported in the Linux sandbox, so that the student is not at fault.

    That is false of a misspelt name, and of a module in the course's private folders.
    """
    if module in sys.stdlib_module_names or module in HEAVY_LIBRARIES:
        return True
    try:
        spec = find_spec(module)
    except ValueError:
        return False
    return bool(spec and spec.origin and LIBRARY_FOLDERS & {*Path(spec.origin).parts})
