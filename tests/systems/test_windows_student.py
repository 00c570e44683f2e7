"""A student on Windows, who has a folder of wheels and no network."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.grading.copies import Copy, code, write_folder
from tests.systems import student
from tests.systems.wine import PYTHON_VERSION, windows  # noqa: F401 - a fixture

PACKAGES = "outils/Lib/site-packages"
ONE = "case=two\ninput=2\noutput=4\n"

# A kernel takes half a minute under Wine. These have functions, programs and NumPy between them.
STAGES = ("03_vote", "05_pipeline", "07_textures")


@pytest.fixture(scope="module")
def python(windows, root, tmp_path_factory):  # noqa: F811
    """Runs the student's Python in their folder, which is its `folder`."""
    home = tmp_path_factory.mktemp("Élève Zoé")
    gather = [sys.executable, root / "start.py", "wheels", "windows", PYTHON_VERSION]
    subprocess.run(gather, cwd=home, check=True, capture_output=True)
    windows.run(windows.python, "-m", "venv", "--without-pip", "outils", cwd=home)
    # pip takes a minute under Wine. uv installs for Windows from outside, and from that folder alone.
    target = ["--python-platform=windows", f"--python-version={PYTHON_VERSION}", "--target", PACKAGES]
    install = ["install", "--no-cache", "--no-index", "--find-links", "roues", *home.glob("roues/voisins-*")]
    subprocess.run([sys.executable, "-m", "uv", "pip", *install, *target], cwd=home, check=True)
    *_, start = student.offline_commands("bat")
    windows.run("cmd", "/c", *start, cwd=home)

    def run(*arguments, **options):
        return windows.run(home / "outils/Scripts/python.exe", *arguments, cwd=run.folder, **options)

    run.folder = home / "travail"
    return run


@pytest.fixture
def check(python):
    def run(source, *options, code):
        (python.folder / "double.py").write_text(source, "utf-8")
        (python.folder / "casos/double.cases").write_text(ONE)
        printed = python("-m", "autograder", "test", "double.py", "--json", *options, code=code, timeout=120)
        [case] = json.loads(printed)["cases"]
        return case

    return run


@pytest.fixture(scope="module")
def saved(python):
    """The folder, once the solved assignments and a function that loops have each run in a kernel."""
    notebooks = {f"{stage}_devoir.ipynb": Copy(stage).solved() for stage in STAGES}
    notebooks["boucle.ipynb"] = loop = Copy("03_vote")
    loop.notebook["cells"] = [
        code("from autograder import TestSuite\ndef vote(*_):\n    while True: pass", id="answer"),
        code("print({case.verdict for case in TestSuite(vote, timeout=0.3).evaluate().cases})", id="test"),
    ]
    write_folder(python.folder, notebooks)
    python(student.__file__, *notebooks)
    return python.folder


@pytest.mark.parametrize("stage", STAGES)
def test_a_solved_assignment_gets_all_its_points_in_a_kernel(saved, stage):
    student.assert_ran_clean(saved / f"{stage}_devoir.ipynb")


def test_a_function_that_loops_is_stopped_and_the_kernel_goes_on(saved):
    [output] = student.assert_ran_clean(saved / "boucle.ipynb")
    assert output.text.strip() == "{'timeout'}"


def test_the_command_reports_in_a_code_page_with_no_emoji(python):
    (python.folder / "casos/court.cases").write_text("case=égalité\ninput=\noutput=→\n", "utf-8")
    (python.folder / "court.py").write_bytes("print('←')\r\n".encode("utf-8-sig"))
    assert "égalité" in python("-m", "autograder", "test", "court.py", code=1)
    (python.folder / "court.py").write_text("open('/dev/stdin').read()\nprint('→')", "utf-8")
    assert "1/1" in python("-m", "autograder", "test", "court.py")


@pytest.mark.parametrize(
    ("source", "verdict"),
    [("while True: pass", "timeout"), ("9 ** 9 ** 9", "timeout"), ("while True: print('x' * 999)", "limit")],
)
def test_a_program_that_never_ends_is_stopped(check, source, verdict):
    assert check(source, "--timeout", "1", code=1)["verdict"] == verdict


@pytest.mark.parametrize(("ending", "verdict"), [("print(4)", "passed"), ("while True: pass", "timeout")])
def test_what_a_program_started_ends_with_it(check, tmp_path, ending, verdict):
    mark = f"{os.getpid()}-{tmp_path.name}"
    child = f"import time; print(flush=True); time.sleep(300) # {mark}"
    source = f"import subprocess, sys\nsubprocess.Popen([sys.executable, '-c', {child!r}], stdout=-1)"
    case = check(f"{source}.stdout.readline()\n{ending}", "--timeout", "3", code=int(verdict != "passed"))
    assert case["verdict"] == verdict

    def left():
        return [each for each in psutil.process_iter(["cmdline"]) if mark in str(each.info["cmdline"])]

    deadline = time.monotonic() + 20
    while left() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert left() == []


def test_a_loop_is_still_stopped_where_windows_refuses_the_job(python, check):
    check("print(4)", code=0)
    (python.folder / "double.py").write_text("while True: pass")
    refused = "from autograder.run import windows; windows._kernel.AssignProcessToJobObject = lambda *_: 0"
    test = "from autograder.cli import main; main(['test', 'double.py', '--timeout', '1', '--json'])"
    assert json.loads(python("-c", f"{refused}\n{test}", timeout=120))["cases"][0]["verdict"] == "timeout"


def test_time_spent_off_the_processor_does_not_count(check):
    """Windows does not tell it from the wait for a core on a busy machine."""
    assert check("import time\ntime.sleep(3)\nprint(4)", "--timeout", "2", code=0)["verdict"] == "passed"
