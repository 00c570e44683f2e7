"""The example of docs/exercises.md, in a course of its own, through the real commands."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from autograder import TestSuite
from autograder.authoring.hidden import hidden_casebook
from autograder.casebook import read_casebook
from autograder.course import Course


def autograder(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "autograder", *arguments], cwd=folder, capture_output=True, text=True
    )


def cell(name, source, **marks):
    flags = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    metadata = {"nbgrader": {**flags, "grade_id": name, **marks}}
    return {
        "id": name,
        "cell_type": "code",
        "source": source,
        "metadata": metadata,
        "outputs": [],
        "execution_count": None,
    }


@pytest.fixture(scope="module")
def built(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    solution, _, module, *_ = re.findall(
        r"```python\n(.*?)```", (root / "docs/exercises.md").read_text("utf-8"), re.S
    )
    cells = [
        cell("preparation", "from autograder import TestSuite", locked=True),
        cell("mediane", solution.replace("    triees =", "    #> triees = ...\n    triees ="), solution=True),
        cell("test_mediane", "TestSuite(mediane).run()", grade=True, locked=True, points=2),
    ]
    (folder / "source/notes").mkdir(parents=True)
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (folder / "source/notes/notes.ipynb").write_text(json.dumps(notebook))
    (folder / "exercises").mkdir()
    (folder / "exercises/mediane.py").write_text(module, "utf-8")
    done = autograder(folder, "build")
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def course(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course", ignore=shutil.ignore_patterns("__pycache__"))


def test_the_audit_finds_no_defect(built):
    done = autograder(built, "audit", "mediane")
    assert done.returncode == 0
    assert done.stdout.splitlines()[1].split()[2:5] == ["2/2", "3/3", "3/3"]


def test_a_mistake_in_other_words_gets_its_hint_and_a_tiny_case(built, monkeypatch):
    def mediane(notes):
        return sorted(notes)[len(notes) // 2]

    monkeypatch.chdir(built)
    report = TestSuite(mediane).evaluate()
    assert report.diagnosis[0].hint == "Combien de notes sont au milieu de quatre ?"
    assert len(next(case for case in report.cases if case.verdict == "wrong").case.arguments[0]) == 2


def test_students_get_blanks_and_no_code(built):
    answer = json.loads((built / "release/notes/notes.ipynb").read_bytes())["cells"][2]
    rule, code = "".join(answer["source"]).strip().split("\n", 1)
    assert rule.startswith("# Votre fonction ne doit pas modifier ses arguments")
    assert code == "def mediane(notes):\n    triees = ..."
    assert "sorted(" not in (built / "casos/mediane.json").read_text("utf-8")


def test_check_names_what_is_stale_and_nothing_else(course):
    release = course / "release/notes/notes.ipynb"
    release.write_text("{}")
    done = autograder(course, "build", "--check")
    assert done.returncode == 1
    assert [line for line in done.stdout.splitlines() if "stale" in line] == [
        "stale release/notes/notes.ipynb"
    ]
    assert release.read_text() == "{}"


def test_weak_cases_are_defects(course):
    data = json.loads((course / "casos/mediane.json").read_bytes())
    (course / "weak.json").write_text(json.dumps({**data, "cases": data["cases"][:1], "mistakes": []}))
    done = autograder(course, "audit", "mediane", "--cases", "weak.json")
    assert done.returncode == 1
    assert "mistake upper passes" in done.stdout
    assert "mutant passes" in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"sorted("', '"trier("', "unsorted edits 'trier(', which the solution does not contain"),
        ('désordre", "sort"', 'désordre", "tri"', "the step 'tri' is not among its steps"),
        ("import Exercise", "import Exercice", "mediane.py: ImportError"),
    ],
)
def test_a_faulty_definition_is_explained(course, old, new, message):
    module = course / "exercises/mediane.py"
    module.write_text(module.read_text("utf-8").replace(old, new), "utf-8")
    done = autograder(course, "audit")
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_hidden_cases_are_twins_with_other_numbers(built, tmp_path):
    visible = read_casebook(built / "casos/mediane.json")
    hidden = hidden_casebook(Course(built), visible, "1", tmp_path)
    assert [case.name for case in hidden.cases] == [case.name for case in visible.cases]
    assert not any(call in visible.calls for call in hidden.calls)
    assert hidden.cases == hidden_casebook(Course(built), visible, "1", tmp_path / "anew").cases
    assert hidden.cases != hidden_casebook(Course(built), visible, "2", tmp_path).cases


@pytest.mark.parametrize("damage", [b"", b"[]", b"{", b"\xff\0", b"0\n[null]"])
def test_a_damaged_cache_of_hidden_cases_is_drawn_again(built, tmp_path, damage):
    visible = read_casebook(built / "casos/mediane.json")
    hidden = hidden_casebook(Course(built), visible, "1", tmp_path)
    (cache,) = tmp_path.iterdir()
    cache.write_bytes(damage)
    assert hidden_casebook(Course(built), visible, "1", tmp_path).cases == hidden.cases


def test_rewording_titles_changes_no_case(built, course):
    module = course / "exercises/mediane.py"
    reworded = module.read_text("utf-8").replace('Rule("', 'Rule("ici, ')
    module.write_text(reworded, "utf-8")
    assert autograder(course, "build").returncode == 0
    before, after = (read_casebook(folder / "casos/mediane.json") for folder in (built, course))
    assert after.calls == before.calls and after.cases != before.cases
    assert [note.id for note in after.guide.notes] == [note.id for note in before.guide.notes]
