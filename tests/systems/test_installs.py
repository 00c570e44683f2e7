"""The student's guide, followed to the letter on Colab's libraries and with no network."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.grading.copies import Copy, code
from tests.systems import student

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Colab is a Linux machine")

# From `pip-freeze.txt` in googlecolab/backend-info, October 2026.
COLAB = """ipython==7.34.0 ipykernel==6.17.1 ipywidgets==7.7.1 anywidget==0.9.21 traitlets==5.7.1
jupyter_client==7.4.9 nbclient==0.10.4 numpy==2.1.3 matplotlib==3.10.0 scikit-learn==1.6.1 pip"""
DRIVE = "/content/drive"
NO_BYTECODE = {"PIP_COMPILE": "0"}


def run(*command, cwd, code=0, **env):
    bare = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "JUPYTER"))}
    done = subprocess.run(command, cwd=cwd, env=bare | env, capture_output=True, text=True, timeout=600)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_on_colab_one_cell_brings_the_course_and_replaces_nothing(root, tmp_path):
    drive, python = tmp_path / "drive/MyDrive", tmp_path / "colab/bin/python"
    uv = [sys.executable, "-m", "uv", "--quiet", "--system-certs"]
    run(*uv, "venv", "--python", sys.executable, "colab", cwd=tmp_path)
    run(*uv, "pip", "install", "--python", python, *COLAB.split(), cwd=tmp_path)
    [packages] = tmp_path.glob("colab/lib/*/site-packages")
    # All that stands in for Colab itself: its Drive is a folder that is already there.
    (packages / "google/colab").mkdir(parents=True)
    (packages / "google/colab/drive.py").write_text("def mount(place): pass")
    (packages / "google/colab/output.py").write_text("def enable_custom_widget_manager(): pass")
    before = set(packages.glob("*.dist-info"))
    drive.mkdir(parents=True)
    list(WheelBuilder(str(root)).build(directory=str(drive), versions=["standard"]))
    cell = student.guides_block("Sur Colab", "ipython")

    def open_in_colab(path, notebook):
        first = code(cell.replace(DRIVE, str(drive.parent)), id="colab")
        path.write_text(json.dumps(notebook | {"cells": [first, *notebook["cells"]]}))
        settings = {"PATH": f"{python.parent}:{os.environ['PATH']}", "PIP_NO_INDEX": "1"}
        run(python, student.__file__, path, cwd=tmp_path, **settings)
        return json.dumps(student.assert_ran_clean(path), ensure_ascii=False)

    open_in_colab(tmp_path / "Untitled0.ipynb", Copy("03_vote").notebook | {"cells": []})
    assert [each.name.partition("-")[0] for each in set(packages.glob("*.dist-info")) - before] == ["voisins"]
    course = drive / "cours_voisins"
    lesson = course / "05_pipeline_cours.ipynb"
    assert "widget-view" in open_in_colab(lesson, json.loads(lesson.read_bytes()))
    for stage in ("03_vote", "05_pipeline"):
        shown = open_in_colab(course / f"{stage}_devoir.ipynb", Copy(stage).solved().notebook)
        assert f"{stage}_devoir.ipynb" in shown, "the summary has found its notebook"

    # The guide says that the cell may stay in the copy.
    for name in ("source", "casos", "exercises", "release"):
        shutil.copytree(root / name, tmp_path / "teacher" / name)
    grade = ["grade", "05_pipeline", course / "05_pipeline_devoir.ipynb", "--student", "Zoé", "--out", "out"]
    run(sys.executable, "-m", "autograder", *grade, cwd=tmp_path / "teacher", PYTHONPATH=str(root))
    [result] = json.loads((tmp_path / "teacher/out/results.json").read_bytes())["students"]
    assert (result["status"], result["score"], result["look"]) == ("graded", 14, [])


def test_a_folder_of_wheels_installs_with_no_network_and_can_become_a_teachers(root, tmp_path):
    if not (root / ".venv").is_dir():
        pytest.skip("`python start.py` has not set this clone up")
    version = "{}.{}".format(*sys.version_info)
    run(sys.executable, "start.py", "wheels", "linux", version, "--out", tmp_path / "roues", cwd=root)
    # With `--no-index`, such settings are the only way for pip to find a package elsewhere.
    cut_off = {"PIP_CONFIG_FILE": os.devnull, "PIP_FIND_LINKS": "", **NO_BYTECODE}
    (_, *create), install, start = student.offline_commands("sh")
    for command in ([sys.executable, *create], install, start):
        run(*command, cwd=tmp_path, **cut_off)
    python, copy = tmp_path / install[0], tmp_path / "travail/03_vote_devoir.ipynb"
    copy.write_bytes(bytes(Copy("03_vote").solved()))
    run(python, student.__file__, copy.name, cwd=copy.parent)
    student.assert_ran_clean(copy)
    assert "jupyterlab-manager" in run(python, "-m", "jupyterlab.labextensions", "list", cwd=tmp_path)

    advice = run(python, "-m", "autograder", "grade", "--help", cwd=tmp_path, code=2)
    run(*shlex.split(advice.partition("run: ")[2]), cwd=tmp_path, **NO_BYTECODE)
    assert "--class" in run(python, "-m", "autograder", "grade", "--help", cwd=tmp_path)
