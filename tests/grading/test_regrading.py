"""An instructor's own assert cells, the gradebook across runs, and nbgrader's commands."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.grading.copies import grade, read_csv, write_folder
from tests.grading.courses import (
    STAGE,
    answer,
    cell,
    check,
    filled,
    mark_by_hand,
    nbgrader,
    query,
    write_master,
    written,
)

HIDDEN = "assert double(2) == 4\n### BEGIN HIDDEN TESTS\nassert double(4321) == 8642\n### END HIDDEN TESTS"
MASTER = [
    cell("preparation", "FACTEUR = 2", locked=True),
    answer("double", "return FACTEUR * x + 0 * 777"),
    check("test_double", HIDDEN, 2),
    answer("carre", "return x * x"),
    check("test_carre", "(carre(2) == 4) + (carre(3) == 9) * 2", 3),
    written("pourquoi", 4),
    written("comment", 1),
]
RIGHT = {"double": "def double(x):\n    return x + x", "carre": "def carre(x):\n    return x**2"}
ESSAY = "Car <img src=x onerror=alert(1)> [ici](javascript:alert(1))"
COPIES = {
    "ana": filled(MASTER, **RIGHT, pourquoi=ESSAY),
    "bob": filled(
        MASTER,
        double="def double(x):\n    assert x == 2, x\n    return 4",
        carre="def carre(x):\n    return 2 * x",
        pourquoi="Parce que.",
    ),
    "eve": filled(MASTER, double="def double(x):\n    return x"),
}


def submit(course, copies, name=f"{STAGE}.ipynb"):
    write_folder(
        course / "submitted", {f"{student}/{STAGE}/{name}": copy for student, copy in copies.items()}
    )


def graded(course, *options):
    done = grade(course, STAGE, *options)
    assert done.returncode == 0, done.stderr
    return done.stdout, {row["student"]: row for row in read_csv(course / "results" / STAGE / "grades.csv")}


def page(course, student):
    return (course / "results" / STAGE / "feedback" / f"{student}.html").read_text()


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    write_master(course, MASTER)
    submit(course, COPIES)
    return course, graded(course)[1]


@pytest.fixture
def course(first_run, tmp_path):
    return shutil.copytree(first_run[0], tmp_path / "course")


def test_assert_cells_hidden_tests_and_partial_scores(first_run):
    course, rows = first_run
    marks = {
        name: [row[key] for key in ("score", "double", "carre", "pourquoi")] for name, row in rows.items()
    }
    assert marks == {
        "ana": ["5", "2", "3", "à corriger"],
        "bob": ["1", "0", "1", "à corriger"],
        "eve": ["0", "0", "0", "0"],
    }
    assert "test caché" in page(course, "bob") and "assert double(2) == 4" in page(course, "eve")


def test_a_new_gradebook_has_the_version_that_nbgrader_would_give_it(first_run):
    from nbgrader.dbutil import ALEMBIC_DIR

    ((version,),) = query(first_run[0], "SELECT * FROM alembic_version")
    migrations = [path.read_text() for path in Path(ALEMBIC_DIR).glob("versions/*.py")]
    assert sum(f"revision = '{version}'" in text for text in migrations) == 1


def test_what_is_written_holds_no_secret_and_no_live_markup(first_run):
    import nbformat
    from nbconvert.filters import markdown2html

    course, _ = first_run
    for path in [*course.glob("results/**/*.html"), *course.glob("autograded/*/*/*.ipynb")]:
        assert not any(secret in path.read_text() for secret in ("double(4321)", ": 4321", "* 777", "secret"))
    notebook = nbformat.read(course / f"autograded/ana/{STAGE}/{STAGE}.ipynb", 4)
    nbformat.validate(notebook)
    shown = markdown2html(next(each.source for each in notebook.cells if each.id == "pourquoi"))
    assert "onerror" in shown and "<img" not in shown and "<a " not in shown


def test_regrading_a_mended_master_keeps_the_teachers_work_and_lists_changes(course):
    mark_by_hand(course, "ana", "pourquoi", 3.5, "Bien vu.")
    mark_by_hand(course, "ana", "comment", 1, "À garder.")
    mark_by_hand(course, "ana", "double", comment="Élégant.")
    mark_by_hand(course, "bob", "pourquoi", 2)
    mark_by_hand(course, "eve", "test_double", 0.5)
    mended = [*MASTER[:4], check("test_carre", "assert carre(2) == 4", 3), MASTER[5]]
    write_master(course, [*mended, check("test_zero", "assert carre(0) == 0", 1), written("autre", 2)])
    submit(course, {"bob": COPIES["bob"].replace("Parce que.", "Une autre réponse.")})
    told, rows = graded(course)
    assert {name: row["score"] for name, row in rows.items()} == {"ana": "9.5", "bob": "4", "eve": "0.5"}
    assert [line for line in told.splitlines() if line.startswith("Note modifiée : bob")] == [
        "Note modifiée : bob, carre : 1 -> 3",
        "Note modifiée : bob, zero : pas de note -> 1",
    ]
    assert "Bien vu." in page(course, "ana") and "Élégant." in page(course, "ana")
    assert ["mise de côté" in row["remarks"] for row in rows.values()] == [False, True, False]
    assert query(course, "SELECT count(*) FROM grade") == [(3 * 5,)]
    assert "Ne figure plus dans le devoir : comment." in told and "À garder." not in page(course, "ana")

    write_master(course, MASTER)
    assert graded(course)[1]["ana"]["comment"] == "1" and "À garder." in page(course, "ana")


def test_nbgraders_own_commands_take_the_same_path(course):
    mark_by_hand(course, "ana", "pourquoi", 3.5, "Bien vu.")
    write_master(course, [*MASTER, written("autre", 2)])
    submit(course, {"zoe": COPIES["ana"]}, "devoir (1).ipynb")
    submit(course, {"cut": COPIES["ana"][:200]})
    late = {f"zoe/{STAGE}/timestamp.txt": "2030-01-01 01:30:00 UTC"}
    write_folder(course / "submitted", late)
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    draft = course / "source" / STAGE / "brouillon.ipynb"
    draft.write_text("{")
    assert nbgrader(course, "generate_assignment", STAGE).returncode == 0
    assert [path.name for path in (course / "release" / STAGE).iterdir()] == [f"{STAGE}.ipynb"]
    query(course, "UPDATE assignment SET duedate = '2030-01-01 00:00:00.000000'")

    done = nbgrader(course, "autograde", STAGE, "--force")
    assert done.returncode == 1 and "Not graded: cut." in done.stderr
    assert "ana: " in done.stderr and "8.5 / 12" in done.stderr
    assert query(course, "SELECT id FROM student ORDER BY id") == [
        (name,) for name in ("ana", "bob", "cut", "eve", "zoe")
    ]
    assert query(course, "SELECT sum(late_submission_penalty) FROM submitted_notebook") == [(5,)]

    assert nbgrader(course, "export").returncode == 0
    exported = {row["student_id"]: row["score"] for row in read_csv(course / "grades.csv")}
    assert exported == {"ana": "8.5", "bob": "1.0", "cut": "", "eve": "0.0", "zoe": "0.0"}

    assert nbgrader(course, "generate_feedback", STAGE).returncode == 0
    told, rows = graded(course)
    assert "modifiée" not in told and (rows["zoe"]["score"], rows["cut"]["score"]) == ("0", "")
    assert "- « devoir (1).ipynb » a été renommé" in " ".join(
        (course / f"autograded/zoe/{STAGE}/{STAGE}.ipynb").read_text().split()
    )
    for student in ("ana", "bob", "zoe"):
        assert (course / f"feedback/{student}/{STAGE}/{STAGE}.html").read_text() == page(course, student)


def test_a_fault_of_the_grader_is_nobodys_zero_and_erases_nothing(course):
    write_master(course, [cell("preparation", "import absent\ncheck_form()", locked=True), *MASTER[1:]])
    before = query(course, "SELECT * FROM grade")
    done = grade(course, STAGE)
    assert done.returncode == 2 and "absent" in done.stderr
    assert query(course, "SELECT * FROM grade") == before


def test_a_run_killed_half_way_leaves_nothing_behind_and_can_be_run_again(course, tmp_path, monkeypatch):
    mark_by_hand(course, "ana", "pourquoi", 4)
    submit(course, {f"s{number}": COPIES["ana"] for number in range(3)})
    # This copy stays in its worker for as long as the file exists, within its time limit.
    gate = tmp_path / "gate"
    gate.touch()
    waiting = "import os, time\nopen('waiting', 'w')\n"
    waiting += f"while os.path.exists({str(gate)!r}): time.sleep(0.05)\n{RIGHT['double']}"
    submit(course, {"zed": filled(MASTER, double=waiting)})
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with subprocess.Popen([sys.executable, "-m", "autograder", "grade", STAGE], cwd=course) as run:
        while run.poll() is None and not any("waiting" in files for _, _, files in os.walk(scratch)):
            time.sleep(0.01)
        run.kill()
    deadline = time.monotonic() + 60
    while list(scratch.glob("autograder-*")) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert list(scratch.glob("autograder-*")) == []
    gate.unlink()
    _, rows = graded(course)
    assert [row["score"] for row in rows.values()] == ["9", "1", "0", *["5"] * 3, "2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], f"Assignments: {STAGE}"),
        ([STAGE, "absent.zip"], "absent.zip"),
        ([STAGE, "--jobs", "0"], "above 0"),
        ([STAGE, "--out-of", "nan"], "above 0"),
        ([STAGE, "--class", "../a"], "ne peut pas nommer une classe"),
        ([STAGE, "--student", "ana"], "Name the student's file"),
        ([STAGE, "submitted", "--student", "ana"], "there are several"),
        ([STAGE, "--out", "submitted/marks"], "among the copies"),
    ],
)
def test_a_wrong_command_is_refused_in_one_message(first_run, arguments, message):
    done = grade(first_run[0], *arguments)
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr


def test_a_damaged_gradebook_is_named_and_left_alone(course):
    (course / "gradebook.db").write_text("This is no database. " * 100)
    done = grade(course, STAGE)
    assert done.returncode == 2 and "gradebook.db" in done.stderr and "Traceback" not in done.stderr
    assert (course / "gradebook.db").read_text().startswith("This is no database.")
