"""The marks that copies show in a real Jupyter kernel, after *Restart and Run All*."""

import json
import os
import re
import shutil
from contextlib import contextmanager

from jupyter_client.manager import start_new_kernel

from autograder.run.runners import HASH_SEED


@contextmanager
def started_kernel(course, folder):
    """Gives a function that runs a cell, and returns the plain text of its value."""
    shutil.copytree(course / "casos", folder / "casos")
    manager, client = start_new_kernel(cwd=str(folder), env={**os.environ, **HASH_SEED})

    def run(code):
        values = []

        def keep(message):
            if message["msg_type"] == "execute_result":
                values.append(message["content"]["data"]["text/plain"])

        client.execute_interactive(
            code, allow_stdin=False, stop_on_error=False, output_hook=keep, timeout=200
        )
        return "".join(values)

    try:
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@contextmanager
def real_kernel(course, folder):
    """Gives a function from a copy to its marks, by question. The kernel is cleared between copies."""

    def marks(copy):
        here = folder / f"copy-{len(list(folder.iterdir()))}"
        here.mkdir()
        run(f"import os, sys\nos.chdir({str(here)!r})\nsys.modules.pop('aide', None)\n%reset -f")
        found = {}
        for cell in json.loads(bytes(copy))["cells"]:
            if cell["cell_type"] == "code" and "illustration" not in cell["metadata"].get("tags", ()):
                shown = run("".join(cell["source"]))
                if (graded := cell["metadata"].get("nbgrader", {})).get("grade"):
                    points = float(shown) if re.fullmatch(r"[\d.]+", shown) else 0.0
                    found[graded["grade_id"].removeprefix("test_")] = points
        return found

    with started_kernel(course, folder) as run:
        yield marks
