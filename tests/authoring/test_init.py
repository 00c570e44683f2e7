import json
import shutil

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
