"""Time the site from its link to a first test report, beside a bare JupyterLite with the same kernel.

    python -m benchmarks.site               # 3 rounds

On the site, a student opens the link, clicks the first assignment, and runs it down to its first test.
The bare JupyterLite opens straight on a notebook of one cell, which prints a word. Cold is a new browser
profile, and warm the same profile started again. Both come from one plain static server, on this machine.

Mending is then timed on the site, from the verdict to the points, beside the same tests in a CPython kernel.

    python -m benchmarks.site --mending     # that part alone
"""

import argparse
import hashlib
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from jupyter_client.manager import start_new_kernel
from playwright.sync_api import Page, Playwright, sync_playwright

from autograder.course import Course
from autograder.export.site.build import export_site
from autograder.export.site.engine import WHEELS, build_jupyterlite, python_files
from autograder.run import downloads
from autograder.run.runners import HASH_SEED

ROOT = Path(__file__).parents[1]
STAGE = "01_distances"
ASSIGNMENT = f"{STAGE}_devoir.ipynb"
TARGET = 1.5
# What JupyterLite's own kernel loads as it starts, beyond ours; and ours that it does not.
BARE_WHEELS = ("jedi==0.20.2", "parso==0.8.8", "matplotlib-inline==0.2.2")
WIDGET_WHEELS = ("anywidget", "charset-normalizer", "ipywidgets", "psygnal")
PANEL = "window.jupyterapp?.shell.currentWidget"
RUN_DOWN_TO = f"""([sources, last]) => {{
    const notebook = {PANEL}.content;
    for (const {{ model }} of notebook.widgets) {{
        if (model.type === "code") model.sharedModel.clearOutputs();
        if (model.id in sources) model.sharedModel.setSource(sources[model.id]);
    }}
    notebook.activeCellIndex = notebook.widgets.findIndex(({{ model }}) => model.id === last) + 1;
    jupyterapp.commands.execute("notebook:run-all-above");
}}"""

MENDING_STAGES = ["03_vote", "05_pipeline"]
MENDING_ASSIGNMENT = "05_pipeline_devoir.ipynb"
# `window.pointsDelay` resolves to the seconds for which this cell next says that it is counting the points.
TIME_THE_POINTS = """(cell) => {
    window.pointsDelay = new Promise((resolve) => {
        let started = null;
        new MutationObserver(() => {
            if (cell.querySelector(".autograder-waiting")) started ??= performance.now();
            else if (started) resolve((performance.now() - started) / 1000);
        }).observe(cell, { childList: true, subtree: true });
    });
}"""


def build_bare(site: Path) -> None:
    """As JupyterLite's manual has it for a site with no network: Pyodide and its packages lie beside it."""
    build_jupyterlite(site, [])
    files = python_files()
    lock = json.loads(files["pyodide/pyodide-lock.json"])
    wanted = [pin for pin in (*WHEELS, *BARE_WHEELS) if not pin.startswith(WIDGET_WHEELS)]
    names = [pin.partition("==")[0] for pin in wanted]
    for pin, name, wheel in zip(wanted, names, downloads.wheels(*wanted), strict=True):
        files[f"pyodide/{wheel.name}"] = wheel.read_bytes()
        lock["packages"][name] = {
            "name": name,
            "version": pin.partition("==")[2],
            "file_name": wheel.name,
            "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
            "install_dir": "site",
            "package_type": "package",
            "imports": [],
            "depends": [other for other in names if other != name] if name == "ipython" else [],
        }
    config = json.loads((site / "jupyter-lite.json").read_bytes())
    kernel = {"pyodideUrl": "./pyodide/pyodide.js", "disablePyPIFallback": True}
    config["jupyter-config-data"] |= {
        "contentsAllJsonFile": "all.json",
        "exposeAppInBrowser": True,
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    blank: dict[str, Any] = {
        "cell_type": "code",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
        "source": "",
    }
    notebook = {
        "cells": [blank | {"id": "first"}, blank | {"id": "second"}],
        "metadata": {"kernelspec": {"name": "python", "display_name": "Python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    listed = {"name": "bare.ipynb", "path": "bare.ipynb", "type": "notebook", "writable": True}
    documents = {
        "pyodide/pyodide-lock.json": lock,
        "jupyter-lite.json": config,
        "files/bare.ipynb": notebook,
        "api/contents/all.json": {"content": [listed | {"last_modified": "2020-01-01T00:00:00Z"}]},
    }
    files |= {name: json.dumps(content).encode() for name, content in documents.items()}
    files["pyodide/pyodide.asm.mjs"] = files["pyodide/pyodide.asm.js"]
    for name, content in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(content)


def wait_for(page: Page, notebook: str) -> None:
    is_ready = f"{PANEL}.context.isReady && {PANEL}.sessionContext.session?.kernel"
    page.wait_for_function(f"{PANEL}?.context?.path === {json.dumps(notebook)} && Boolean({is_ready})")


def on_the_site(page: Page, address: str) -> None:
    test = Course(ROOT).assignment(STAGE).tests[0]
    assert test.answer
    page.goto(f"{address}/site/")
    page.get_by_role("link", name="Devoir 1").click()
    wait_for(page, ASSIGNMENT)
    page.evaluate(RUN_DOWN_TO, [{test.answer.master.id: test.answer.solution}, test.slot.master.id])
    page.locator(".autograder-report", has_text="✅").wait_for()


def on_the_bare_one(page: Page, address: str) -> None:
    page.goto(f"{address}/bare/lab/index.html?path=bare.ipynb")
    wait_for(page, "bare.ipynb")
    page.evaluate(RUN_DOWN_TO, [{"first": "print('ready')"}, "first"])
    page.locator(".jp-OutputArea", has_text="ready").wait_for()


def timed(playwright: Playwright, profile: Path, visit: Callable[[Page, str], None], port: int) -> float:
    driver: Any = import_module("tests.browser.site")
    with playwright.chromium.launch_persistent_context(
        profile, executable_path=shutil.which("chromium"), args=[driver.ONLY_THE_CLASSROOM]
    ) as browser:
        browser.set_default_timeout(300_000)
        page = browser.new_page()
        started = time.perf_counter()
        visit(page, f"http://{driver.HOST}:{port}")
        seconds = time.perf_counter() - started
        # JupyterLab notes its open tabs a moment later.
        page.wait_for_timeout(2000)
        return seconds


def mending_on_the_site(playwright: Playwright, port: int, answers: Sequence[Any]) -> list[float]:
    """For each of these answers, the seconds between its verdict and its points in the site's page."""
    driver: Any = import_module("tests.browser.site")
    seconds = []
    with playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
        page = browser.new_page()
        page.set_default_timeout(300_000)
        site = driver.Site(page, f"http://127.0.0.1:{port}/site/lab/index.html?path={MENDING_ASSIGNMENT}")
        site.wait_for(MENDING_ASSIGNMENT)
        site.run("preparation")
        for answer in answers:
            site.run("EP07_06", answer.cell)
            site.cell("test_EP07_06").evaluate(TIME_THE_POINTS)
            site.fill({"test_EP07_06": answer.test})
            site.run("test_EP07_06")
            seconds.append(page.evaluate("window.pointsDelay"))
    return seconds


def mending_in_cpython(folder: Path, answers: Sequence[Any]) -> list[float]:
    """For each of these answers, the seconds between its verdict and its points in a Jupyter kernel."""
    shutil.copytree(ROOT / "casos", folder / "casos")
    manager, client = start_new_kernel(cwd=str(folder), env={**os.environ, **HASH_SEED})
    arrivals: dict[str, float] = {}

    def note_arrival(message: dict[str, Any]) -> None:
        arrivals[message["msg_type"]] = time.perf_counter()

    seconds = []
    try:
        for answer in answers:
            for code in ("from autograder import TestSuite", answer.cell, answer.test):
                client.execute_interactive(code, output_hook=note_arrival, timeout=300)
            seconds.append(arrivals["execute_result"] - arrivals["display_data"])
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    return seconds


def time_mending(rounds: int) -> None:
    """Time the mending of a function and of EP07_06 in both places. The first search also loads its code."""
    weak: Any = import_module("tests.mending.weak_answers")
    named = {
        "vote, two faults": weak.MISSPELT_VOTE,
        "EP07_06, a missing colon": weak.MISSING_COLON,
        "EP07_06, two bugs": weak.TWO_BUGS,
    }
    answers = list(named.values()) * rounds
    driver: Any = import_module("tests.browser.site")
    with tempfile.TemporaryDirectory() as scratch:
        served = Path(scratch, "served")
        export_site(Course(ROOT), MENDING_STAGES, served / "site")
        with driver.static_server(served) as port, sync_playwright() as playwright:
            on_site = mending_on_the_site(playwright, port, answers)
        in_cpython = mending_in_cpython(Path(scratch), answers)
    print(f"Mending, from the verdict to the points. Medians of {rounds}.")
    for index, name in enumerate(named):
        ours, native = (statistics.median(times[index :: len(named)]) for times in (on_site, in_cpython))
        print(f"{name}: {ours:.2f} s, against {native:.2f} s in CPython: {ours / native:.1f} times")
    print(f"The first search of a kernel: {on_site[0]:.2f} s, against {in_cpython[0]:.2f} s in CPython")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--first-stage", action="store_true", help="export it alone, and time no mending")
    parser.add_argument("--mending", action="store_true", help="time mending alone")
    options = parser.parse_args()
    driver: Any = import_module("tests.browser.site")
    if not options.first_stage:
        time_mending(options.rounds)
    if options.mending:
        return 0
    visits = {"site": on_the_site, "bare": on_the_bare_one}
    times: dict[tuple[str, str], list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        served, course = Path(scratch, "served"), Course(ROOT)
        export_site(course, [STAGE] if options.first_stage else list(course.releasable), served / "site")
        build_bare(served / "bare")
        megabytes = sum(path.stat().st_size for path in (served / "site").rglob("*")) / 1e6
        with driver.static_server(served) as port, sync_playwright() as playwright:
            for number in range(options.rounds):
                for start in ("cold", "warm"):
                    for name, visit in visits.items():
                        seconds = timed(playwright, Path(scratch, f"{name}-{number}"), visit, port)
                        times.setdefault((start, name), []).append(seconds)
    print(f"The site takes {megabytes:.1f} MB. Medians of {options.rounds}; the target is {TARGET} times.")
    ratios = []
    for start in ("cold", "warm"):
        ours, bare = (statistics.median(times[start, name]) for name in visits)
        ratios.append(ours / bare)
        print(
            f"{start}: {ours:.1f} s, against {bare:.1f} s for the bare JupyterLite: {ours / bare:.2f} times"
        )
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
