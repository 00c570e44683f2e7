"""The Python code that runs inside WebAssembly, where it plays the part of `run/child.py`.

`worker.mjs` calls `prepare` once, then takes a snapshot of the memory. It restores the snapshot before each
call to `preload` or `perform`, and passes their argument in the file ARGUMENT.
"""

import gc
import json
import os
import sys
from importlib import import_module
from pathlib import Path

from autograder.run import child, limits
from autograder.run.execute import FileStreams
from autograder.run.plan import Plan
from autograder.run.repeatable import sorts
from autograder.run.runners import write_files
from autograder.run.session import Session

SCRATCH = Path("/tmp")
ARGUMENT = SCRATCH / "argument"
# NumPy's compiled modules are imported at the start: loading one takes JavaScript, which `gate.mjs` later
# blocks.
COMPILED = ("numpy.fft", "numpy.linalg", "numpy.random")
# The modules through which Python code can call JavaScript.
BRIDGES = ("js", "pyodide", "pyodide_js", "_pyodide", "_pyodide_core")
_kept: list[object] = []


def prepare() -> None:
    """Make this Python look like an ordinary one, before the first snapshot of its memory is taken."""
    for name in COMPILED:
        import_module(name)
    # This goes through `ctypes`, which takes JavaScript too.
    sorts.install(sys.modules["numpy"])
    # Hide the bridges to JavaScript, so that `import js` raises ImportError as on any other Python. Otherwise
    # `gate.mjs` would kill the plan that used one.
    sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__name__ != "JsFinder"]
    for name in [name for name in sys.modules if name.partition(".")[0] in BRIDGES]:
        _kept.append(sys.modules.pop(name))
    sys.path.remove("")
    sys.excepthook = sys.__excepthook__
    sys.dont_write_bytecode = True
    limits.rely_on_ticks()
    # Never collect the objects that exist now: freeing one of JavaScript's is a call that the gate refuses.
    gc.collect()
    gc.freeze()


def preload() -> None:
    """Import the libraries named in ARGUMENT. The worker then takes a new snapshot, which includes them."""
    child.preload(ARGUMENT.read_text("utf-8").split())
    gc.freeze()


def perform() -> None:
    """Carry out the plan given in ARGUMENT, and write its events to /dev/events."""
    job = json.loads(ARGUMENT.read_bytes())
    ARGUMENT.unlink()
    plan = Plan.from_json(job["plan"])
    streams = FileStreams(str(SCRATCH))
    streams.redirect(b"", merge_stderr=False)
    contents = {name: text.encode("latin-1") for name, text in job["files"].items()}
    files, start_in = write_files(contents, plan, SCRATCH)
    os.chdir(start_in)
    events = os.open("/dev/events", os.O_WRONLY)
    Session(str(files), streams, lambda event: os.write(events, event.to_line()), child=False).perform(plan)
