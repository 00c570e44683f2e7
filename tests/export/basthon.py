"""The habits of Capytale's kernel that matter to an export. This runs inside Pyodide."""

import builtins
import json
import linecache
import os
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from pyodide.code import eval_code

# The HTML that the running cell has displayed.
displayed = []


def ask_the_student(prompt=None):
    raise AssertionError("input() opened a dialogue in the browser")


def run_all(jobs):
    """A job is an attached file and notebooks, as lists of code cells. The kernel restarts after each."""
    builtins.input = ask_the_student
    sys.modules["basthon"] = SimpleNamespace(display=lambda shown: displayed.append(shown._repr_html_()))
    results = {}
    for name, job in json.loads(jobs).items():
        modules = Path(tempfile.mkdtemp())
        (modules / "voisins_capytale.py").write_text(job["attached"], encoding="utf-8")
        path = list(sys.path)
        sys.path.insert(2, str(modules))
        results[name] = {title: run_notebook(title, cells) for title, cells in job["notebooks"].items()}
        sys.path[:] = path
        for module in [module for module in sys.modules if module.startswith(("voisins", "autograder"))]:
            del sys.modules[module]
    return json.dumps(results)


def run_notebook(title, cells):
    os.chdir(tempfile.mkdtemp())
    namespace = vars(sys.modules["__main__"])
    namespace.clear()
    namespace["__name__"] = "__main__"
    return [run_cell(code, f"<basthon-input-{title}-{n}>", namespace) for n, code in enumerate(cells)]


def run_cell(code, label, namespace):
    linecache.cache[label] = (len(code), None, code.splitlines(keepends=True), label)
    displayed.clear()
    try:
        value = eval_code(code, namespace, filename=label)
    except Exception as error:
        return {"code": code, "error": repr(error)}
    shown = {"code": code, "text": repr(value), "displayed": list(displayed)}
    if hasattr(value, "_repr_html_"):
        shown["html"] = value._repr_html_()
    if hasattr(value, "to_json"):
        shown["report"] = value.to_json()
    return shown
