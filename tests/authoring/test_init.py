import json
import shutil
import subprocess

import pytest

from autograder import TestSuite
from tests.authoring.courses import run
from tests.english_course import foreign, succeeding


def test_a_new_course_is_built_audited_handed_out_and_graded(tmp_path, monkeypatch):
    course = tmp_path / "meu curso"
    succeeding(tmp_path, "init", course.name, "--lang", "pt")
    succeeding(course, "audit", "contar")
    succeeding(course, "grade", "tarefa1", "source/tarefa1/tarefa1.ipynb", "--student", "Ana")
    (ana,) = json.loads((course / "results/tarefa1/results.json").read_bytes())["students"]
    assert (ana["score"], ana["max_score"]) == (8, 10)
    assert foreign((course / "results/tarefa1/feedback/Ana.html").read_text("utf-8"), "pt") == []

    monkeypatch.chdir(shutil.copytree(course / "release/tarefa1", tmp_path / "elsewhere"))
    assert "total" not in (tmp_path / "elsewhere/tarefa1.ipynb").read_text("utf-8")

    def contar(valores, alvo):
        return valores.count(alvo)

    assert TestSuite(contar).evaluate()


@pytest.mark.parametrize("name", ["nbgrader_config.py", "source", "casos", "release"])
def test_init_overwrites_nothing(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert run(tmp_path, "init", ".") == 2
    assert f"{name} exists" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_a_course_with_an_odd_path_is_built_and_audited_and_releases_no_solution(tmp_path, in_this_process):
    course = tmp_path / "NSI [2026] a%20b"
    assert run(tmp_path, "init", course.name, "--lang", "en") == 0
    for name in ("spread.py", "old [1].py"):
        (course / "source/assignment1" / name).write_text("### BEGIN SOLUTION\nprint(1)\n### END SOLUTION")
    assert (run(course, "build", "--check"), run(course, "audit", "spread")) == (0, 0)
    assert sorted(path.name for path in (course / "release/assignment1").iterdir()) == [
        "assignment1.ipynb",
        "casos",
    ]


@pytest.mark.skipif(not shutil.which("git"), reason="needs Git")
@pytest.mark.parametrize("existing", ["", "*.log"])
def test_git_ignores_what_grading_leaves(tmp_path, monkeypatch, existing):
    monkeypatch.setattr("autograder.authoring.build.main", lambda arguments: 0)
    if existing:
        (tmp_path / ".gitignore").write_text(existing)
    assert run(tmp_path, "init", ".") == 0
    left = ["gradebooks/a/gradebook.db", "classes/1A/gradebook.db", "gradebook.seed", "results/a/marks.xlsx"]
    left += ["gradebook.twins/a.json", "submitted/Ana/a/a.ipynb", *(["mine.log"] if existing else [])]
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    command = ["git", "check-ignore", *left, "casos/a.json", "release/a/a.ipynb"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.split() == left
