"""WebAssembly gives the marks that Linux gives, and hands over what it cannot run."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from autograder.authoring.cases.harness import Harness
from autograder.authoring.exercises import Exercises
from autograder.course import Course
from autograder.marking.runs import CopyRunner, RunRequest
from autograder.marking.scenarios import as_masters_variant
from autograder.report import report_of
from autograder.run import downloads
from autograder.run.sandbox import SANDBOXES, confining
from tests.grading.copies import ROOT, Copy, code, grade, new_course, program, read_results, write_folder

COURSE = Course(ROOT)


@pytest.fixture(scope="module")
def runners():
    linux, wasm = (confining(("autograder", "voisins"), ROOT, kind=kind).open() for kind in SANDBOXES)
    with linux, wasm:
        yield linux, wasm


def shown(runner, assignment, test, code):
    reading = as_masters_variant(assignment, test, code)
    wanted = {test: RunRequest(test.suite.casebook)}
    report = report_of(
        CopyRunner(runner, assignment, assignment.files, reading).run(reading, wanted)[test].judged
    )
    return report.share, [case.verdict for case in report.cases], [finding.id for finding in report.diagnosis]


@pytest.mark.parametrize("stage", COURSE.assignments)
def test_each_listed_answer_gets_the_same_verdicts_hints_and_points(runners, stage):
    assignment = COURSE.assignment(stage)
    exercises = Exercises(COURSE, assignment.variant)
    different = {}
    for test in (test for test in assignment.tests if test.suite and test.suite.is_generated):
        harness = Harness(exercises, test.suite.casebook.name)
        for label, answer in {"solution": harness.solution, **harness.right, **harness.wrong}.items():
            on_linux, in_wasm = (shown(runner, assignment, test, answer.code) for runner in runners)
            if on_linux != in_wasm:
                different[harness.name, label] = [
                    (a, b) for a, b in zip(on_linux, in_wasm, strict=True) if a != b
                ]
    assert different == {}


VOTE, PIPELINE = "03_vote", "05_pipeline"
WRONG_VOTE = "def vote(etiquettes, classes):\n    return max(set(etiquettes), key=etiquettes.count)"
PLOT = code("import matplotlib.pyplot as plt")
SAME = {
    "Juste": Copy(VOTE).solved(),
    "Vierge": Copy(VOTE).at_the_end(PLOT),
    "Ensemble": Copy(VOTE).solved().set("vote", WRONG_VOTE),
    "Dessin": Copy(VOTE).solved().before("vote", PLOT),
    "Coquille": Copy(VOTE).solved().set("vote", WRONG_VOTE).at_the_end(code("import numpi")),
}
LACKING = {
    "Bibliotheque": ("import sklearn", "la bibliothèque sklearn"),
    "Fil": ("import threading; threading.Thread().start()", "fils d'exécution"),
    "Commande": ("import os; os.system('true')", "d'autres processus"),
    "Entiers": ("import numpy; numpy.array([1]) * 2**40", "64"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"))
    copies = dict(SAME)
    for name, (line, _) in LACKING.items():
        copies[name] = Copy(VOTE).solved().edit("vote", "    return", f"    {line}\n    return")
    write_folder(course / "copies", {f"{name}/{VOTE}.ipynb": copy for name, copy in copies.items()})
    for kind in SANDBOXES:
        done = grade(course, VOTE, "copies", "--sandbox", kind, "--out", kind, "--jobs", "1")
        assert done.returncode == 0, done.stderr
    return [read_results(course / kind) for kind in SANDBOXES]


def test_a_class_gets_the_same_results(results):
    on_linux, in_wasm = ({name: each[name] for name in SAME} for each in results)
    assert in_wasm == on_linux
    assert in_wasm["Dessin"]["score"] == in_wasm["Juste"]["score"] > in_wasm["Ensemble"]["score"] > 0


@pytest.mark.parametrize("name", LACKING)
def test_what_webassembly_lacks_goes_to_the_teacher_with_the_cause(results, name):
    on_linux, in_wasm = (each[name] for each in results)
    assert on_linux["score"] == results[0]["Juste"]["score"]
    assert in_wasm["score"] + in_wasm["waiting"] == on_linux["score"] > in_wasm["score"] > 0
    assert any(LACKING[name][1] in reason and "WebAssembly" in reason for reason in in_wasm["look"])


def test_a_program_in_another_language_goes_to_the_teacher(tmp_path):
    course = new_course(tmp_path, brief=True)
    files = {"Ada/EP07_06.js": (ROOT / "tests/languages/EP07_06.js").read_bytes()}
    files["Bob/EP07_06.py"] = program(PIPELINE, "EP07_06")
    grade(course, PIPELINE, write_folder(course / "copies", files), "--sandbox=wasm", "--out=out", "--jobs=1")
    ada, bob = read_results(course / "out").values()
    assert (ada["score"], ada["waiting"], bob["score"]) == (0, 14, 14)
    assert "le langage JavaScript" in ada["look"][0]


def test_numpys_silent_overflow_goes_to_the_teacher(tmp_path):
    files = {
        "square.cases": "case=small\ninput=3\noutput=9\ncase=large\ninput=70000\noutput=4900000000\n",
        "copies/Ada/square.py": "import numpy as np\nprint((np.array([int(input())]) ** 2)[0])",
        "copies/Bob/square.py": "import numpy as np\nprint((np.array([int(input())]) * 2)[0])",
        "copies/Eve/square.py": "print(int(input()) ** 2 % 1000)",
    }
    grade(write_folder(tmp_path, files), "--cases=square.cases", "copies", "--sandbox=wasm", "--jobs=1")
    results = read_results(tmp_path / "results/square").values()
    assert [(each["score"], each["waiting"]) for each in results] == [(0, 10), (0, 0), (5, 0)]


def test_a_deno_that_does_not_start_is_named_and_nothing_is_graded(tmp_path, monkeypatch):
    course, cache = new_course(tmp_path / "course", brief=True), tmp_path / "cache, copied"
    for fetched in (downloads.pyodide(), downloads.wheels(downloads.NUMPY)[0].parent):
        shutil.copytree(fetched, cache / fetched.name)
    deno = (
        write_folder(cache / downloads.deno().parent.name, {"deno": "#!/bin/sh\necho too old >&2"}) / "deno"
    )
    deno.chmod(0o755)
    real = downloads.deno()
    monkeypatch.setenv(downloads.CACHE_VARIABLE, str(cache))
    copies = write_folder(course / "copies", {"Bob/EP07_06.py": program(PIPELINE, "EP07_06")})
    done = grade(course, PIPELINE, copies, "--sandbox=wasm")
    assert done.returncode == 2 and "too old" in done.stderr and "Traceback" not in done.stderr
    assert not (course / "results").exists()
    # A cache that was copied from another machine needs no network.
    shutil.copy(real, deno)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert grade(course, PIPELINE, copies, "--sandbox=wasm").returncode == 0


def test_with_no_network_the_first_run_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv(downloads.CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    course = new_course(tmp_path / "course", brief=True)
    done = grade(course, PIPELINE, write_folder(course / "copies", {"Bob/EP07_06.py": "1"}), "--sandbox=wasm")
    assert (
        done.returncode == 2 and "Could not fetch deno" in done.stderr and "copy this folder" in done.stderr
    )
    assert list((tmp_path / "cache").iterdir()) == []


def test_deno_ends_with_the_grader_even_when_it_is_stuck():
    script = """if True:
        import os, threading
        from autograder.run.sandbox import confining
        from tests.grading.sandboxes import run
        sandbox = confining(("autograder",), kind="wasm").open()
        run(sandbox, "1")
        print(open(f"/proc/self/task/{os.getpid()}/children").read(), flush=True)
        threading.Timer(0.5, os._exit, [0]).start()
        run(sandbox, "sum(range(10**15))", seconds=600)
    """
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    deno = int(subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment).stdout)

    def is_running():
        try:
            return Path(f"/proc/{deno}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 30
    while is_running() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not is_running()
