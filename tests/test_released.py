"""What earlier releases stored still works: see tests/released/README.md."""

import pytest

from autograder import TestSuite
from autograder.casebook import read_casebook
from tests.grading.copies import grade, new_course, read_results
from tests.grading.courses import nbgrader, query
from tests.grading.kernel import real_kernel
from tests.released.classes import unpacked
from voisins.folder import lay

TEACHERS_WORK = """
    SELECT a.student_id, c.name, t.{0} FROM {1} t JOIN base_cell c ON t.cell_id = c.id
    JOIN submitted_notebook n ON t.notebook_id = n.id JOIN submitted_assignment a ON n.assignment_id = a.id
    WHERE t.{0} IS NOT NULL ORDER BY 1, 2
"""


def teachers_work(course):
    tables = [("manual_score", "grade"), ("manual_comment", "comment")]
    return [query(course, TEACHERS_WORK.format(*table)) for table in tables]


@pytest.fixture
def course(tmp_path):
    return unpacked("teacher.zip", new_course(tmp_path))


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    return unpacked("student.zip", tmp_path_factory.mktemp("travail"))


def test_regrading_keeps_every_manual_mark_and_comment(course):
    before, seed = teachers_work(course), (course / "gradebook.seed").read_text()
    assert list(map(len, before)) == [6, 4]

    for stage, copies in {"03_vote": "rendus/03_vote.zip", "05_pipeline": "rendus/05_pipeline"}.items():
        done = grade(course, stage, copies)
        assert done.returncode == 0, done.stderr

    assert (teachers_work(course), (course / "gradebook.seed").read_text()) == (before, seed)
    votes, pipeline = (read_results(course / "results" / stage) for stage in ("03_vote", "05_pipeline"))
    assert [votes["Élève 01"][key] for key in ("status", "score", "look")] == ["graded", 18, []]
    assert [votes["Élève 02"][key] for key in ("status", "score")] == ["graded", 13]
    assert not votes["Élève 03"]["score"]
    assert [pipeline["Élève 01"][key] for key in ("status", "score", "waiting", "look")] == [
        "graded",
        17,
        3,
        [],
    ]
    page = (course / "results/03_vote/feedback/Élève 02.html").read_text("utf-8")
    assert "Et la partie b" in page and "revoyez les égalités" in page


def test_feedback_is_made_from_the_stored_notebooks_with_no_regrading(course):
    done = nbgrader(course, "generate_feedback", "03_vote")
    assert done.returncode == 0, done.stderr
    page = (course / "feedback/moodle-102/03_vote/03_vote.html").read_text("utf-8")
    assert "13 / 20" in page and "Et la partie b" in page and "Piste" in page


def test_the_cases_of_a_students_folder_still_judge_and_give_their_hints(student, monkeypatch):
    casebooks = [read_casebook(path) for path in student.glob("casos/*.cases")]
    casebooks += [read_casebook(path) for path in student.glob("casos/[a-z]*.json")]
    assert sum(len(casebook.cases) for casebook in casebooks) == 450

    def vote(etiquettes, classes):
        return max(reversed(classes), key=etiquettes.count)

    monkeypatch.chdir(student)
    assert TestSuite("EP07_06.py").evaluate().passed == 38
    assert TestSuite(vote).evaluate().diagnosis[0].step == "tie"


def test_a_students_notebook_still_runs(student, tmp_path):
    with real_kernel(student, tmp_path) as marks:
        shown = marks((student / "03_vote_devoir.ipynb").read_bytes())
    assert (shown["element_majoritaire"], shown["prediction_kpp"]) == (4, 4) and 0 < shown["vote"] < 5


def test_the_cases_of_format_2_still_judge_and_give_their_hints(tmp_path, monkeypatch):
    monkeypatch.chdir(unpacked("cd95c32/student.zip", tmp_path))
    programs = list(tmp_path.glob("casos/*.cases"))
    functions = [path for path in tmp_path.glob("casos/*.json") if path.with_suffix(".cases") not in programs]
    assert sum(len(read_casebook(path).cases) for path in [*programs, *functions]) == 582

    def vote(etiquettes, classes):
        return max(reversed(classes), key=etiquettes.count)

    assert TestSuite("EP07_06.py").evaluate().passed == 39
    assert TestSuite(vote).evaluate().diagnosis[0].step == "tie"


def test_a_notebook_of_cd95c32_keeps_its_points_and_survives_an_update(tmp_path):
    folder, kernel = unpacked("cd95c32/student.zip", tmp_path / "travail"), tmp_path / "kernel"
    answered = (folder / "03_vote_devoir.ipynb").read_bytes()
    with real_kernel(folder, kernel) as marks:
        assert marks(answered) == {"element_majoritaire": 4, "prediction_kpp": 4, "vote": 3, "EP07_01": 0}

    lay(folder)
    assert (folder / "03_vote_devoir.ipynb").read_bytes() == answered
