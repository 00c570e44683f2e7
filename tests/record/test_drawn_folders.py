"""Only `gradebook.db` and `versions/` hold anything: the rest is drawn from them, whatever befalls it."""

import errno
import io
import json
import shutil
from pathlib import Path

import openpyxl
import pytest

from autograder.cli import main
from autograder.model import Refusal
from tests.grading.copies import moodle, read_csv, read_results, write_folder, write_zip
from tests.grading.courses import (
    MASTER,
    NEXT_STAGE,
    STAGE,
    copy,
    filled,
    nbgrader,
    query,
    text,
    write_master,
    written,
)
from tests.grading.teacher import Teacher

DRAWN = ("autograded", "submitted", "results")


@pytest.fixture
def teacher(teacher):
    teacher.drop("rendus.zip", moodle({"Ana": copy("Premier jet."), "Bob": copy("Sans doute.")}))
    teacher.give("Ana", 3, "Bien.")
    teacher.results()
    return teacher


def shown_in_formgrader(teacher, student):
    """The written answer of `autograded/`, and the manual mark of nbgrader's table."""
    cells = json.loads((teacher.course / "autograded" / student / STAGE / f"{STAGE}.ipynb").read_bytes())[
        "cells"
    ]
    statement = """SELECT manual_score FROM grade g JOIN base_cell c ON g.cell_id = c.id
        JOIN submitted_notebook n ON g.notebook_id = n.id
        JOIN submitted_assignment a ON n.assignment_id = a.id
        WHERE a.student_id = ? AND c.name = 'pourquoi'"""
    return cells[-1]["source"].split("\n")[1], query(teacher.course, statement, student)[0][0]


def test_the_drawn_folders_come_back_the_same_and_a_backup_needs_none_of_them(teacher):
    before, entries = teacher.files(*DRAWN), teacher.history()
    for folder in DRAWN:
        shutil.rmtree(teacher.course / folder)
    teacher.restart()
    teacher.regrade()
    assert (teacher.files(*DRAWN), teacher.history()) == (before, entries)


def test_an_older_gradebook_restored_alone_shows_its_own_answers(teacher):
    backup = (teacher.course / "gradebook.db").read_bytes()
    teacher.drop("tard.zip", {"Ana.ipynb": copy("Second jet."), "Eva.ipynb": copy("Oui.")})
    assert shown_in_formgrader(teacher, "Ana") == ("Second jet.", None)
    (teacher.course / "gradebook.db").write_bytes(backup)
    assert list(teacher.regrade()) == ["Ana", "Bob"]
    assert teacher.prose("Ana") == shown_in_formgrader(teacher, "Ana") == ("Premier jet.", 3)
    assert not list(teacher.course.glob("*/Eva"))


def test_a_lost_zip_costs_no_mark_and_dropping_the_original_mends_it(teacher):
    for path in teacher.course.glob("versions/*.zip"):
        path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(Refusal, match="manque ou est abîmé"):
        teacher.regrade()
    assert teacher.prose("Ana") == ("Premier jet.", 3)
    teacher.drop("rendus.zip", moodle({"Ana": copy("Premier jet."), "Bob": copy("Sans doute.")}))
    assert teacher.regrade()["Ana"]["score"] == 5


def test_a_gradebook_of_a_later_release_is_refused_and_left_alone(teacher):
    query(teacher.course, "UPDATE record_format SET number = number + 1")
    before = teacher.files()
    with pytest.raises(Refusal, match="version plus récente"):
        teacher.regrade()
    assert teacher.files() == before


def test_a_collected_copy_is_shown_until_it_is_graded_and_its_folder_is_never_changed(teacher):
    files = {f"zoe/{STAGE}/devoir.ipynb": copy("Collecté."), f"zoe/{STAGE}/.notes": "à moi"}
    write_folder(teacher.course / "submitted", files)
    collected = teacher.files("submitted/zoe")
    assert teacher.view("stage")["collected"] == ["zoe"]
    teacher.regrade()
    assert teacher.view("stage")["collected"] == []

    teacher.drop("devoir.ipynb", copy("Par courriel."), student="zoe")
    teacher.merge("zoe", "Bob")
    teacher.regrade()
    assert teacher.prose("Bob") == ("Par courriel.", None) and teacher.files("submitted/zoe") == collected


def test_a_file_that_the_teacher_mends_in_submitted_is_a_new_version(teacher):
    (teacher.course / "submitted/Bob" / STAGE / "devoir.ipynb").write_text(copy("Réparé."))
    teacher.drop("Eva.ipynb", copy("Oui."))
    teacher.regrade()
    assert teacher.prose("Bob") == ("Réparé.", None) and len(teacher.copy("Bob")["versions"]) == 2


def test_saving_an_old_version_again_in_submitted_does_not_bring_it_back(teacher):
    with (teacher.course / "submitted/Bob" / STAGE / "devoir.ipynb").open("a") as file:
        file.write("\n")
    teacher.drop("Bob.ipynb", copy("Plus tard."))
    teacher.regrade()
    assert teacher.prose("Bob") == ("Plus tard.", None) and len(teacher.copy("Bob")["versions"]) == 3


def test_a_student_whom_nbgrader_removes_can_be_restored_with_their_marks(teacher):
    assert nbgrader(teacher.course, "db", "student", "remove", "Ana", "--force").returncode == 0
    assert teacher.names() == ["Bob"]
    teacher.change("undo")
    assert shown_in_formgrader(teacher, "Ana") == ("Premier jet.", 3)


def test_a_file_that_could_not_be_kept_still_counts_against_its_copy_when_graded_again(teacher):
    deep = "Eva/" + "a/" * 1500 + "x.txt"
    teacher.drop(
        "tard.zip",
        {deep: "", "Eva/devoir.ipynb": copy("Oui."), "Ivo/devoir.ipynb": copy("Oui.")},
        is_confirmed=True,
    )
    before = teacher.results()
    assert before["Eva"]["status"] == "unreadable" and teacher.regrade() == before


def hold_open(monkeypatch, part):
    """As Windows does, refuse to replace, rename or delete whatever has this in its path."""
    for method in (Path.replace, Path.rename, Path.unlink):

        def refusing(path, *arguments, original=method, **options):
            if any(part in Path(each).as_posix() for each in (path, *arguments)):
                raise PermissionError(errno.EACCES, "Access is denied", str(path))
            return original(path, *arguments, **options)

        monkeypatch.setattr(Path, method.__name__, refusing)


def test_a_folder_that_is_held_open_holds_up_nothing_and_is_no_new_version(teacher, monkeypatch):
    with monkeypatch.context() as patch:
        hold_open(patch, f"submitted/Ana/{STAGE}")
        deposit = teacher.drop("rendus.zip", moodle({"Ana": copy("Second jet."), "Bob": copy("Non.")}))
        assert not deposit.has_failed and "ouvert dans un autre programme" in deposit.told[-1]
        teacher.regrade()
    assert [teacher.prose(name)[0] for name in ("Ana", "Bob")] == ["Second jet.", "Non."]


def test_a_spreadsheet_that_is_open_holds_up_no_download(teacher, monkeypatch, capsys):
    hold_open(monkeypatch, "marks.xlsx")
    teacher.give("Bob", 4)
    assert "marks.xlsx est ouvert" in teacher.view("downloads")["notes"][0]
    assert b"6 / 6" in teacher.download("feedback/Bob.html") and teacher.download("report.html")
    assert openpyxl.load_workbook(io.BytesIO(teacher.download("marks.xlsx"))).active["B3"].value == 6

    monkeypatch.chdir(teacher.course)
    assert main(["grade", STAGE]) == 2
    assert "Les notes sont enregistrées" in capsys.readouterr().err


def test_a_formgrader_page_opened_on_an_older_version_cannot_mark_the_new_one(teacher):
    before = {row_id for (row_id,) in query(teacher.course, "SELECT id FROM grade")}
    teacher.drop("Ana.ipynb", copy("Second jet."))
    assert (
        len(before & {row_id for (row_id,) in query(teacher.course, "SELECT id FROM grade")})
        == len(before) / 2
    )


def test_a_reworded_stub_unsettles_no_mark(teacher):
    release = teacher.course / "release" / STAGE / f"{STAGE}.ipynb"
    blank = release.read_text()
    teacher.drop(
        "rendus.zip",
        {"Eva.ipynb": blank.replace("Votre r\\u00e9ponse.", "Oui."), "Bob.ipynb": copy("Sans doute.")},
    )
    teacher.give("Eva", 0.5, question="test_double")
    teacher.drop("Eva.ipynb", blank.replace("Votre r\\u00e9ponse.", "Non."))
    before = teacher.results()["Eva"]
    release.write_text(blank.replace("    pass", "    # À vous.\\n    pass"))
    assert teacher.regrade()["Eva"] == before and before["questions"]["double"] == 0.5


def test_a_mark_never_passes_to_an_answer_that_came_while_its_question_was_cut(teacher):
    write_master(teacher.course, MASTER[:-2])
    teacher.regrade()
    teacher.drop("Ana.ipynb", copy("Second jet."))
    write_master(teacher.course, MASTER)
    assert teacher.answer("Ana")["given"]["points"] is None
    teacher.drop("Ana.ipynb", copy("Premier jet.", code="x * 2"))
    assert teacher.prose("Ana") == ("Premier jet.", 3)


def test_the_answer_to_a_cut_question_does_not_join_the_answer_above_it(teacher):
    longer = [*MASTER, text("enonce_comment", "## Question 3 · Comment"), written("comment", 1)]
    write_master(teacher.course, longer)
    teacher.drop(
        "Eva.ipynb",
        filled(longer, double="double = lambda x: 2 * x", pourquoi="Parce que.", comment="Comme ceci."),
    )
    write_master(teacher.course, MASTER)
    assert teacher.regrade()["Eva"]["remarks"] == [] and teacher.prose("Eva") == ("Parce que.", None)


def test_a_conflict_marker_in_one_master_stops_that_stage_alone(teacher):
    teacher.grade(copy("Oui.", NEXT_STAGE), NEXT_STAGE, "Ana.ipynb")
    master = teacher.course / "source" / NEXT_STAGE / f"{NEXT_STAGE}.ipynb"
    sound = master.read_text()
    master.write_text(f"<<<<<<< HEAD\n{sound}\n=======\n{sound}\n>>>>>>> autre\n")
    teacher.stage = STAGE
    teacher.restart()
    teacher.merge("Ana", "Bob")
    assert [bool(stage["error"]) for stage in teacher.view("start")["stages"]] == [False, True]
    assert len(teacher.view("term")["errors"]) == 1 and list(teacher.regrade()) == ["Bob"]

    master.write_text(sound)
    assert list(teacher.view("term")["students"][0]["stages"]) == [STAGE, NEXT_STAGE]
    assert query(teacher.course, "SELECT DISTINCT student_id FROM submitted_assignment") == [("Bob",)]


@pytest.mark.parametrize("folder", ["cours [2026]", "mon%20cours"])
def test_the_courses_path_may_hold_any_sign(tmp_path, folder):
    teacher = Teacher(tmp_path / folder)
    write_folder(teacher.course / "submitted", {f"zoe/{STAGE}/devoir.ipynb": copy("Oui.")})
    assert teacher.regrade()["zoe"]["score"] == 2
    teacher.grade(copy("Oui."), name="Ana.ipynb", class_name="100% A")
    assert teacher.regrade()["Ana"]["score"] == 2


def test_nbgraders_commands_work_on_a_class_whose_name_has_brackets(teacher, monkeypatch):
    teacher.grade(copy("Oui."), name="Ana.ipynb", class_name="1re A (NSI)")
    assert "1re A (NSI)" in (teacher.out / "report.html").read_text("utf-8")
    monkeypatch.setenv("AUTOGRADER_CLASS", "1re A (NSI)")
    done = nbgrader(teacher.course, "generate_feedback", STAGE)
    page = teacher.course / "classes/1re A (NSI)/feedback/Ana" / STAGE / f"{STAGE}.html"
    assert done.returncode == 0 and page.read_text("utf-8") == teacher.page("Ana")

    # nbgrader would release this page to Ana, though it is now about another copy.
    teacher.drop("Ana.ipynb", copy("Non."))
    assert not page.exists()


def test_students_added_or_renamed_through_nbgrader_are_the_classs(teacher):
    query(
        teacher.course,
        "INSERT INTO student (id, last_name, first_name, email) VALUES ('z', 'ZOLA', 'Anna', 'a@b')",
    )
    query(teacher.course, "UPDATE student SET first_name = 'Léa' WHERE id = 'Ana'")
    teacher.drop("Anna Zola.ipynb", copy("Oui."))
    assert teacher.names() == ["Ana Léa", "Bob", "ZOLA Anna"] and teacher.prose("ZOLA Anna") == ("Oui.", None)
    assert query(teacher.course, "SELECT email FROM student WHERE id = 'z'") == [("a@b",)]


def test_the_maximum_of_a_lone_exercise_is_remembered_for_its_marks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sum.cases").write_text("case=a\ninput=1 2\noutput=3\n")
    write_zip(tmp_path / "c.zip", {"A.py": "print(sum(map(int, input().split())))", "B.py": "print(input())"})
    assert main(["grade", "--cases", "sum.cases", "c.zip", "--out-of", "20"]) == 0
    assert main(["grade", "--cases", "sum.cases", "--mark", "B=8"]) == 0
    rows = read_csv(Path("results/sum/grades.csv"))
    assert [(row["score"], row["max_score"]) for row in rows] == [("20", "20"), ("8", "20")]
    assert main(["grade", "--cases", "sum.cases", "--out-of", "20"]) == 0
    assert read_results(Path("results/sum"))["B"]["score"] == 8
