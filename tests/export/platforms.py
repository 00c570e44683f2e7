"""Run an export as its platform does."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

EXECUTION_FILES = ["vpl_evaluate.sh", "vpl_evaluate.cases"]


def in_vpl(activity, folder, files, cases=None, jail=True, **settings):
    """All that VPL's second stage prints. The jail's Python has none of the project's packages."""
    home, tools = folder / "home", folder / "bin"
    if not home.exists():
        home.mkdir()
        tools.mkdir()
        (tools / "python3").symlink_to(Path(sys.executable).resolve())
    run = {"cwd": home, "env": {"PATH": f"{tools}:{os.defpath}", "LC_ALL": "C"}, "check": True}
    for name, text in files.items():
        (home / name).write_text(text, encoding="utf-8")
    for name in EXECUTION_FILES:
        shutil.copy(activity / name, home)
    if cases is not None:
        (home / "vpl_evaluate.cases").write_text(cases, encoding="utf-8")
    variables = {"GRADEMIN": 0, "GRADEMAX": 10, "MAXTIME": 240, "VARIATION": "-", **settings}
    variables |= {f"SUBFILE{index}": name for index, name in enumerate(files)}
    exports = "".join(f"export VPL_{name}='{value}'\n" for name, value in variables.items())
    (home / "vpl_environment.sh").write_text(f"#!/bin/bash\n{exports}")
    subprocess.run(["bash", "vpl_evaluate.sh"], **run)
    for name in [*EXECUTION_FILES, "vpl_environment.sh"]:
        (home / name).unlink(missing_ok=True)
    # The judge replaces this shell, so a program can be told which process to try.
    command = ["bash", "-c", "echo $$ >pid; exec ./vpl_execution"]
    with (folder / "output").open("wb") as output:
        judge = subprocess.Popen(command, stdout=output, stderr=output, cwd=home, env=run["env"])
    if jail and "MAXMEMORY" in settings and fills_the_jail(judge, settings["MAXMEMORY"]):
        judge.kill()
        judge.wait()
        return (folder / "output").read_text("utf-8") + "Jail: out of memory"
    assert judge.wait() == 0
    return (folder / "output").read_text("utf-8")


def fills_the_jail(judge, most_bytes):
    """As the jail does, add up the peaks of all processes. Twice running, since this machine may be busy."""
    times_over = 0
    while judge.poll() is None and times_over < 2:
        total = 0
        for process in [psutil.Process(judge.pid), *psutil.Process(judge.pid).children(recursive=True)]:
            with contextlib.suppress(OSError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                total += sum(1024 * int(size) for size in re.findall(r"VmHWM:\s*(\d+)", status))
        times_over = times_over + 1 if total > most_bytes else 0
        time.sleep(0.05)
    return times_over == 2


def in_pyodide(jobs, folder):
    """The cells' results, for the jobs that basthon.py describes."""
    package = os.environ.get("VOISINS_PYODIDE")
    if not (package and shutil.which("node")):
        pytest.skip("needs node, and VOISINS_PYODIDE set to the folder of the npm package pyodide 0.26")
    (folder / "jobs.json").write_text(json.dumps(jobs))
    driver = Path(__file__).with_name("basthon.mjs")
    subprocess.run(
        ["node", driver, package, "jobs.json", "results.json"], cwd=folder, check=True, timeout=600
    )
    return json.loads((folder / "results.json").read_bytes())
