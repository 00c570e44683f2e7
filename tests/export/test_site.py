"""What goes on the site, and what its commands refuse. tests/browser/test_site.py builds it and opens it."""

import json
import re
import socket
import subprocess
import sys

import pytest

from autograder.cli import main
from autograder.course import Course
from autograder.export.site.material import Material, as_file, chosen_stages
from autograder.export.site.outline import outline, stage_outline
from tests.export.small_course import small_course


@pytest.fixture(scope="module")
def first_stage(root):
    material = Material(Course(root), ["01_distances"])
    return {page.name: as_file(page).decode() for page in material.pages}, material.library(material.pages)


def test_links_to_stages_left_out_are_plain_text(first_stage):
    pages, _ = first_stage
    assert list(pages) == [
        "00_sommaire.ipynb",
        "01_distances_cours.ipynb",
        "glossaire.ipynb",
        "01_distances_devoir.ipynb",
    ]
    assert set(re.findall(r"\]\(([^)]*\.ipynb)", "".join(pages.values()))) == set(pages)
    assert "| cours 2 | devoir 2 |" in pages["00_sommaire.ipynb"]


def test_the_library_has_nothing_of_later_stages(first_stage, root):
    _, library = first_stage
    cases = {name.split("/")[-1].split(".")[0] for name in library if "/casos/" in name}
    assert cases == set(Course(root).assignment("01_distances").answers)
    later = r"0[2-7]_|banquise|confusion|pipeline|choisir_k|textures|lbp|manchots|chiffres|projet"
    assert [name for name in library if re.search(later, name)] == []
    assert {name.split("/")[1] for name in library if name.startswith("autograder/")}.isdisjoint(
        {"authoring", "course", "grade"}
    )


@pytest.mark.parametrize("count", range(1, 8))
def test_the_ready_made_answers_of_the_last_stage_are_not_on_the_site(root, count):
    course = Course(root)
    material = Material(course, list(course.assignments)[:count])
    library = b"".join(code for name, code in material.library(material.pages).items() if "outils/" in name)
    answers = course.assignment(material.stages[-1]).answers
    assert [name for name in answers if f"def {name}(".encode() in library] == []


def test_what_is_left_of_the_library_runs_its_stage(first_stage, tmp_path):
    pages, library = first_stage
    for name, content in library.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    cells = json.loads(pages["01_distances_cours.ipynb"])["cells"]
    code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
    check = (
        "import os, voisins\nassert voisins.__file__.startswith(os.getcwd())\nsimulateur_distances().html()"
    )
    subprocess.run([sys.executable, "-c", f"{code}\n{check}"], cwd=tmp_path, check=True)


def test_another_course_gets_a_contents_page_and_no_stray_file(tmp_path):
    course = Course(small_course(tmp_path))
    (tmp_path / "source/1_twice/double.py").write_text("secret, written by running the master")
    material = Material(course, ["1_twice"])
    pages = {page.name: as_file(page) for page in material.pages}
    assert list(pages) == ["00_contents.ipynb", "1_twice_lesson.ipynb", "1_twice_assignment.ipynb"]
    assert set(material.other_files()) == {"words.txt", "casos/double.cases"}
    library = material.library(material.pages)
    assert [name for name in library if "casos" in name or "/" not in name] == [
        "tools.py",
        "autograder/casos/double.cases",
    ]
    assert not re.search(rb"secret|thrice", b"".join(pages.values()))


def test_an_assignment_that_needs_a_missing_library_is_named(tmp_path):
    master = small_course(tmp_path) / "source/1_twice/1_twice.ipynb"
    master.write_text(master.read_text().replace("from autograder", "import numpy, tools; from autograder"))
    (tmp_path / "tools.py").write_text("import pandas.io")
    material = Material(Course(tmp_path), ["1_twice", "2_thrice"])
    assert material.lacking(["numpy"]) == {"1_twice": ["pandas"]}


@pytest.mark.parametrize("names", ["1,3", "03_vote, 01_distances", "01;03,", "1 1 3"])
def test_stages_as_people_type_them(root, names):
    assert chosen_stages(Course(root), names) == ["01_distances", "03_vote"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["export", "site", "--stages", "1,9"], "No assignment is named 9"),
        (["export", "site", "--stages", ""], "No assignment is named ''"),
        (["export", "site", "--out", "."], "holds the course's solutions"),
        (["export", "site", "--out", ".."], "holds the course's solutions"),
        (["export", "site", "--out", "tools.py"], "is a file"),
        (["export", "site", "--out", "homepage"], "index.html exists and is not from an export"),
        (["serve"], "is not an exported site"),
        (["serve", "."], "is not an exported site"),
    ],
)
def test_refusals(tmp_path, monkeypatch, capsys, command, cause):
    monkeypatch.chdir(small_course(tmp_path / "course"))
    (tmp_path / "course/homepage").mkdir()
    (tmp_path / "course/homepage/index.html").write_text("mine")
    assert main(command) == 2
    assert cause in capsys.readouterr().err


def test_a_port_that_is_taken(tmp_path, capsys):
    (tmp_path / "course.json").write_text("{}")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", str(tmp_path), "--port", str(taken.getsockname()[1])]) == 2
    assert "cannot serve on 127.0.0.1" in capsys.readouterr().err


def test_the_outline_says_which_stages_are_open_and_lists_no_test(root):
    material = Material(Course(root), ["01_distances", "06_choisir_k"])
    stages = {stage["id"]: stage for stage in outline(material)["stages"]}
    unpublished, opened = stages["02_voisins"], stages["06_choisir_k"]
    assert (unpublished["state"], unpublished["lessons"]) == ("unpublished", [])
    assert opened["title"].startswith("Étape 6") and len(opened["lessons"]) == 2
    assert opened["assignment"]["path"] == "06_choisir_k_devoir.ipynb"
    assert "controle" not in stages
    test = stage_outline(material, "controle")
    assert (test["state"], test["is_test"], test["lessons"]) == ("open", True, [])
