"""A teacher on Windows, from `python start.py` in a new clone."""

import json
import shutil
import socket
import subprocess
import time
from urllib.error import URLError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from autograder.gradebook.classroom import Classroom
from tests.grading.copies import Copy, grade, moodle, read_results, write_zip, zipped
from tests.systems.wine import windows  # noqa: F401 - a fixture

STAGE = "03_vote"
PYTHON = ".venv/Scripts/python.exe"


def copies():
    loops = "def vote(etiquettes, classes):\n    while True: pass"
    return moodle(
        {
            "Zoé Łącka": Copy(STAGE).solved("Voilà ≤ 3."),
            "Con": Copy(STAGE)
            .solved()
            .set("vote", "def vote(etiquettes, classes):\n    return etiquettes[0]"),
            "Ana ? D'Ávila": Copy(STAGE).solved().set("vote", loops),
            "Noé": Copy(STAGE),
        }
    )


@pytest.fixture(scope="module")
def clone(windows, root, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("Cours d'été")
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=root, text=True
    )
    for name in filter(None, listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, folder / name)
    printed = windows.run(windows.python, "start.py", "--no-lab", cwd=folder)
    assert "avec pip" not in printed
    return folder


@pytest.fixture(scope="module")
def autograder(windows, clone):  # noqa: F811
    return lambda *arguments: windows.run(PYTHON, "-m", "autograder", *arguments, cwd=clone)


def marks(clone, class_name, stage=STAGE):
    results = read_results(Classroom(clone, class_name).results(stage))
    return {name: (row["status"], row["score"], row["look"]) for name, row in results.items()}


@pytest.fixture(scope="module")
def on_linux(clone):
    write_zip(clone / "copies.zip", copies())
    assert grade(clone, STAGE, "copies.zip", "--class", "linux").returncode == 0
    assert len({score for _, score, _ in marks(clone, "linux").values()}) >= 3
    return marks(clone, "linux")


def test_unconfined_marks_are_those_of_linux(clone, autograder, on_linux):
    autograder("grade", STAGE, "copies.zip", "--class", "1re é", "--unconfined")
    assert marks(clone, "1re é") == on_linux


def test_by_default_a_copy_cannot_reach_the_teachers_files(clone, autograder):
    spy = f"try:\n    open({str(clone / 'trace')!r}, 'w').close()\nexcept OSError:\n    pass\n"
    copy = Copy("05_pipeline").solved().edit("EP07_06", "EP07_06.py\n", f"EP07_06.py\n{spy}")
    (clone / "copie.ipynb").write_bytes(bytes(copy))
    autograder("grade", "05_pipeline", "copie.ipynb", "--student", "Zoé", "--class", "Łódź")
    assert marks(clone, "Łódź", "05_pipeline")["Zoé"][:2] == ("graded", 14)
    assert not (clone / "trace").exists()


def test_the_desk_grades_in_webassembly_with_the_marks_of_linux(windows, clone, on_linux):  # noqa: F811
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--no-browser", f"--port={port}", "--ip=127.0.0.1", "--IdentityProvider.token=t"]

    def ask(path, body=None):
        request = Request(f"http://127.0.0.1:{port}/{path}", body, {"Authorization": "token t"})
        with build_opener(ProxyHandler({})).open(request, timeout=120) as reply:
            return reply.read()

    def until(condition):
        for _ in range(2000):
            try:
                if condition():
                    return
            except URLError:
                assert server.poll() is None
            time.sleep(0.5)
        pytest.fail("the desk did not answer")

    server = windows.start(windows.python, "start.py", "--teacher", "--", *options, cwd=clone)
    until(lambda: b"<html" in ask("desk"))
    ask(f"desk/api/deposit?class=&stage={STAGE}&name=copies.zip", zipped(copies()))
    until(lambda: json.loads(ask("desk/api/deposit"))["is_over"])
    assert not json.loads(ask("desk/api/deposit"))["has_failed"]
    assert ask(f"desk/files/-/{STAGE}/marks.xlsx").startswith(b"PK")
    assert marks(clone, "") == on_linux
    ask("api/shutdown", b"")
    assert server.wait(120) == 0
