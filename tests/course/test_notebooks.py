"""Every notebook of the course, run in a real kernel from a student's folder."""

import re
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.utils import determine_grade, is_grade, is_solution

from autograder.authoring.exercises import Exercises
from autograder.course import Course
from tests.course.stages import STAGES
from voisins.folder import course_files, lay

ROOT = Path(__file__).parents[2]


def read(path):
    return nbformat.read(path, 4)


def run(notebook, folder):
    """As "Run All" does: an error stops it, and fails the test."""
    lay(folder)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(folder)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    return notebook


def automatic(notebook):
    return [cell for cell in notebook.cells if is_grade(cell) and not is_solution(cell)]


@pytest.mark.parametrize("stage", [*STAGES, "06_bases_numpy"])
def test_the_lesson_runs_clean(stage, tmp_path):
    lesson = run(read(ROOT / "notebooks" / f"{stage}.ipynb"), tmp_path)
    assert "À retenir" in "".join(cell.source for cell in lesson.cells[-3:])


def test_the_blank_project_runs_clean_and_leaves_its_test_set_shut(tmp_path):
    project = run(read(ROOT / "notebooks/projet.ipynb"), tmp_path)
    [checks] = [cell.outputs[-1].data["text/plain"] for cell in project.cells if cell.id == "verifier"]
    assert "Ouvrez le test" in checks
    assert "✅" not in checks


@pytest.mark.parametrize("stage", STAGES)
def test_the_master_earns_all_its_automatic_points(stage, tmp_path):
    master = run(read(ROOT / "source" / stage / f"{stage}.ipynb"), tmp_path)
    for cell in automatic(master):
        assert determine_grade(cell)[0] == cell.metadata.nbgrader.points
        assert "Bravo" in cell.outputs[-1].data["text/html"]
    assert sum(cell.metadata.nbgrader.points for cell in master.cells if is_grade(cell)) == 20


@pytest.mark.parametrize("stage", STAGES)
def test_the_blank_release_earns_nothing_and_says_what_is_left(stage, tmp_path):
    release = run(read(ROOT / "release" / stage / f"{stage}.ipynb"), tmp_path)
    assert automatic(release)
    for cell in automatic(release):
        assert determine_grade(cell)[0] == 0
        assert "⚠️" in cell.outputs[-1].data["text/html"]


def test_notebooks_are_stored_without_outputs_and_link_to_files_that_students_have():
    places = {place.name for _, place in course_files()}
    for path in [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("source/*/*.ipynb")]:
        for cell in read(path).cells:
            assert not cell.get("outputs"), path
            assert set(re.findall(r"\]\(([^)#]+\.ipynb)", cell.source)) <= places, path


def test_the_contents_page_gives_every_stage_its_title_and_links_to_every_notebook(lesson):
    contents = lesson("00_sommaire").cells["titre"]
    for number, stage in enumerate(STAGES, 1):
        title = lesson(stage).cells["titre"].splitlines()[0].partition("·")[2].strip()
        [row] = [line for line in contents.splitlines() if f"**{number}. {title}**" in line]
        assert f"({stage}_cours.ipynb)" in row
    places = {place.name for _, place in course_files() if place.suffix == ".ipynb"}
    assert set(re.findall(r"\((\w+\.ipynb)\)", contents)) == places - {"00_sommaire.ipynb"}


def test_the_contents_page_and_every_assignment_say_how_to_hand_in_on_the_site_too(lesson):
    catalogues = ROOT.glob("autograder/locale/fr/LC_MESSAGES/*.po")
    buttons = set(re.findall(r'msgstr "\W*(.+)"', "".join(path.read_text("utf-8") for path in catalogues)))
    handing_in = {"Rendre", "Télécharger ce devoir"}
    keeping = {"Télécharger tout mon travail", "Reprendre un fichier", "Accueil", "Fichiers"}
    assert handing_in | keeping <= buttons

    def in_bold(sources):
        return set(re.findall(r"\*\*(.+?)\*\*", "\n".join(sources)))

    assert handing_in | keeping <= in_bold(lesson("00_sommaire").cells.values())
    for stage, assignment in Course(ROOT).assignments.items():
        assert handing_in <= in_bold(cell.source for cell in assignment.master.cells[-3:]), stage


def test_each_word_of_the_glossary_is_in_the_lesson_that_it_links_to(lesson):
    rows = re.findall(r"\| \*\*([^*(]+).*\((\w+)_cours", lesson("glossaire").cells["glossaire"])
    assert len(rows) > 50
    for word, stage in rows:
        text = " ".join(map(lesson(stage).text, lesson(stage).cells)).lower()
        assert word.strip().lower().removeprefix("apprentissage ").removesuffix("r") in text, word


@pytest.mark.parametrize("stage", STAGES)
def test_every_simulator_of_a_lesson_is_followed_by_folded_answers(stage):
    cells = read(ROOT / "notebooks" / f"{stage}.ipynb").cells
    followers = [after for cell, after in pairwise(cells) if re.search(r"(?m)^simulateur_\w+\(", cell.source)]
    assert followers
    assert [cell.id for cell in followers if "<details>" not in cell.source] == []


@pytest.mark.parametrize("stage", ["00_sommaire", *STAGES, "06_bases_numpy"])
def test_a_lesson_asks_each_quiz_of_its_bank_once(stage, lesson):
    cells = lesson(stage).cells
    calls = re.findall(rf'quiz\("{stage}", (.*)\)', "\n".join(cells.values()))
    asked = [f"quiz:{name}" for name in re.findall(r"\w+", " ".join(calls))]
    assert sorted(asked) == sorted(name for name in cells if name.startswith("quiz:"))


def test_every_code_question_is_an_exercise_whose_solution_students_never_get():
    course = Course(ROOT)
    handed_out = [source for source, _ in course_files()] + list(ROOT.glob("voisins/**/*.py"))
    texts = {
        path: "".join(cell.source for cell in read(path).cells)
        if path.suffix == ".ipynb"
        else path.read_text("utf-8")
        for path in handed_out
    }
    for master in course.assignments.values():
        for name in master.answers:
            assert name in Exercises(course).by_name
            ending = "".join(master.solution(name).split())[-120:]
            assert [path for path, text in texts.items() if ending in "".join(text.split())] == []
        for cell in master.master.cells:
            if cell.kind == "markdown" and cell.nbgrader.get("solution"):
                lines = [line for line in cell.source.splitlines() if len(line) > 60]
                assert [path for path, text in texts.items() if any(line in text for line in lines)] == []
    assert [path for path, text in texts.items() if "BEGIN SOLUTION" in text] == []
