"""What runs inside WebAssembly: the counterpart of `run/child.py`. Each call starts from the same memory."""

import gc
import json
import os
import random
import sys
from importlib import import_module
from pathlib import Path

from autograder.run import child, limits
from autograder.run.execute import FileStreams
from autograder.run.plan import Plan
from autograder.run.runners import lay
from autograder.run.session import Session

SCRATCH = Path("/tmp")
ARGUMENT = SCRATCH / "argument"
# Compiled modules cannot be loaded once the gate is closed.
COMPILED = ("numpy.fft", "numpy.linalg", "numpy.random")
BRIDGES = ("js", "pyodide", "pyodide_js", "_pyodide", "_pyodide_core")
_kept: list[object] = []


def prepare() -> None:
    for name in COMPILED:
        import_module(name)
    # The gate would end a plan that used them. This way, `import js` fails as it does anywhere else.
    sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__name__ != "JsFinder"]
    for name in [name for name in sys.modules if name.partition(".")[0] in BRIDGES]:
        _kept.append(sys.modules.pop(name))
    sys.path.remove("")
    sys.excepthook = sys.__excepthook__
    sys.dont_write_bytecode = True
    limits.rely_on_ticks()
    # What is alive now is never collected: freeing an object of JavaScript's is a call through the gate.
    gc.collect()
    gc.freeze()


def preload() -> None:
    child.preload(ARGUMENT.read_text("utf-8").split())
    gc.freeze()


def perform() -> None:
    job = json.loads(ARGUMENT.read_bytes())
    ARGUMENT.unlink()
    plan = Plan.from_json(job["plan"])
    streams = FileStreams(str(SCRATCH))
    streams.redirect(b"", merge_stderr=False)
    contents = {name: text.encode("latin-1") for name, text in job["files"].items()}
    files, start_in = lay(contents, plan, SCRATCH)
    os.chdir(start_in)
    random.seed()
    sys.modules["numpy.random"].seed()
    events = os.open("/dev/events", os.O_WRONLY)
    Session(str(files), streams, lambda event: os.write(events, event.to_line()), child=False).perform(plan)
