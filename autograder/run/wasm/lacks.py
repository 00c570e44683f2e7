"""Tells the errors that come from WebAssembly, and not from the student: what the code needs, in words."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path

from autograder.messages import say
from autograder.model import Crash
from autograder.run.programs import HEAVY_LIBRARIES
from autograder.run.readable import LIBRARY_FOLDERS

MISSING_MODULE = re.compile(r"(?:No module named|The module) '(\w+)")
PROCESSES = re.compile(r"can't start new thread|does not support processes|Function not implemented|'fork'")
# Sizes, indices and NumPy's default integers have 32 bits.
NARROW_INTEGERS = re.compile(r"int32|too large to convert to C|index-sized integer")


def lack_of_crash(crash: Crash) -> str:
    """Or "" for an error that any Python would raise."""
    if (missing := MISSING_MODULE.match(crash.message)) and _exists_elsewhere(missing[1]):
        return say("lack.library", name=missing[1])
    if missing and missing[1].startswith("pyodide"):
        # Pyodide's own library went for JavaScript, as `asyncio` does.
        return lack_of_call(missing[1])
    if PROCESSES.search(crash.message):
        return say("lack.processes")
    if crash.kind in ("OverflowError", "TypeError") and NARROW_INTEGERS.search(crash.message):
        return say("lack.integers")
    return ""


def lack_of_call(name: str) -> str:
    """For a call that the gate refused."""
    return say("lack.processes") if name == "_emscripten_system" else say("lack.call", name=name.strip("_"))


def _exists_elsewhere(module: str) -> bool:
    """A misspelt name exists nowhere, and the course's own folders are closed in every sandbox."""
    if module in sys.stdlib_module_names or module in HEAVY_LIBRARIES:
        return True
    try:
        spec = find_spec(module)
    except ValueError:
        return False
    return bool(spec and spec.origin and LIBRARY_FOLDERS & {*Path(spec.origin).parts})
