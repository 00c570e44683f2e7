"""A term of hand-ins, in which nothing is lost or mixed."""

import json
import zipfile

import openpyxl
import pytest
from nbgrader.validator import Validator

from autograder.authoring.release import release_files
from autograder.model import CannotGrade, Refusal
from tests.grading.copies import Copy, grade, moodle, write_folder
from tests.grading.courses import (
    MASTER,
    NEXT_STAGE,
    PICTURE,
    STAGE,
    check,
    copy,
    query,
    term_course,
    write_master,
    written,
)
from tests.grading.teacher import Teacher


@pytest.fixture
def teacher(tmp_path):
    return Teacher(tmp_path)


def scores(results):
    return {name: (row["score"], row["waiting"]) for name, row in results.items()}


def test_a_mark_follows_its_answer_through_every_version(teacher):
    first, second = copy("Première idée."), copy("Seconde idée.")
    archive = moodle({"Élève 01": first, "Élève 02": first})
    teacher.grade(archive)
    teacher.mark("Élève 01", 3, "Un **mot** pour vous. <b>")
    teacher.mark("Élève 02", 1)

    results = teacher.grade(first, name="Élève 03.ipynb")
    assert scores(results) == {"Élève 01": (5, 0), "Élève 02": (3, 0), "Élève 03": (2, 4)}
    assert teacher.told == [] and "Un <strong>mot</strong> pour vous. &lt;b&gt;" in teacher.page("Élève 01")

    results = teacher.grade(second, name="01_eleve.ipynb")
    assert scores(results)["Élève 01"] == (2, 4) and "(3)" in results["Élève 01"]["look"][0]
    assert "pour vous" not in teacher.page("Élève 01") and "de côté" not in teacher.page("Élève 01")

    assert scores(teacher.grade(archive))["Élève 01"] == (2, 4)
    assert teacher.told == ["Une version plus récente reste celle qui compte : Élève 01."]

    results = teacher.grade(first, name="essai.ipynb", student="Élève 01")
    assert scores(results)["Élève 01"] == (5, 0) and "pour vous" in teacher.page("Élève 01")
    kept = teacher.course.glob("versions/*.zip")
    contents = {next(zipfile.Path(path).iterdir()).read_text() for path in kept}
    assert contents == {first, second}
    with zipfile.ZipFile(teacher.out / "feedback-moodle.zip") as feedback:
        assert [name.split("_")[1] for name in feedback.namelist()] == ["101", "102"]


def test_no_wrong_file_takes_the_place_of_a_graded_copy(teacher):
    names = ["Élève 01", "Élève 02", "Élève 03"]
    teacher.grade(moodle(dict.fromkeys(names, copy("Oui."))))
    before = teacher.files()
    for files, name, message in [
        (
            moodle(dict.fromkeys(names, copy("Oui.", NEXT_STAGE)), first=201),
            "suite.zip",
            "rien n'a été modifié",
        ),
        (copy("Non."), "essai_devoir (1).ipynb", "--student"),
    ]:
        with pytest.raises(CannotGrade, match=message):
            teacher.grade(files, name=name)
        assert teacher.files() == before

    untouched = (teacher.course / "release" / STAGE / f"{STAGE}.ipynb").read_text()
    wrong = ["{", copy("Oui.", NEXT_STAGE), untouched, untouched]
    results = teacher.grade(moodle(dict(zip([*names, "Élève 04"], wrong, strict=True))))
    assert scores(results) == {**dict.fromkeys(names, (2, 4)), "Élève 04": (0, 0)}
    assert all(row["look"] for row in results.values())
    assert [len(teacher.view("copy", student=row["id"])["versions"]) for row in results.values()] == [
        2,
        2,
        2,
        1,
    ]


def test_a_student_is_one_person_and_namesakes_are_never_guessed(teacher):
    def archive(stage, first):
        pair = moodle({"Élève 02": copy("Autre.", stage)}, first=first + 2)
        return moodle(dict.fromkeys(["Élève 01", "Élève 02"], copy("Oui.", stage)), first=first) | pair

    first = teacher.grade(archive(STAGE, 101))
    assert list(first) == ["Élève 01", "Élève 02 (102)", "Élève 02 (103)"]
    with pytest.raises(CannotGrade, match="Several students are named Élève 02"):
        teacher.grade(copy("Non."), name="Élève 02.ipynb")

    second = teacher.grade(archive(NEXT_STAGE, 201), NEXT_STAGE)
    shared = {row["id"] for row in first.values()} & {row["id"] for row in second.values()}
    assert shared == {first["Élève 01"]["id"]}
    assert [bool(row["look"]) for row in second.values()] == [False, True, True]

    other = teacher.grade(moodle({"Élève 01": copy("Non.")}, first=301))
    assert list(other) == ["Élève 01", "Élève 01 (301)", "Élève 02 (102)", "Élève 02 (103)"]
    apart = teacher.grade(moodle({"Élève 01": copy("Non.")}), class_name="1re B")
    assert list(apart) == ["Élève 01"] and teacher.out == teacher.course / "classes/1re B/results" / STAGE
    assert query(teacher.course, "SELECT count(*) FROM student WHERE first_name IS NULL") == [(0,)]


def test_the_spreadsheet_and_a_lowered_question(teacher):
    pasted = json.loads(copy("![image.png](attachment:image.png)"))
    pasted["cells"][-1]["attachments"] = {"image.png": {"image/png": PICTURE}}
    results = teacher.grade({"élève 2.ipynb": copy("Oui."), "=1+1.ipynb": json.dumps(pasted)})
    assert PICTURE in next(teacher.course.glob(f"autograded/{results['=1+1']['id']}/*/*.ipynb")).read_text()
    teacher.mark("élève 2", 4)

    write_master(teacher.course, [*MASTER[:-1], written("pourquoi", 3.1)])
    teacher.grade(copy(""), name="Eleve 1.ipynb", scaling={"out_of": 20, "step": 0.5, "rounds_up": True})
    assert "20 / 20" in teacher.page("élève 2") and "3,1 / 3,1" in teacher.page("élève 2")
    sheet = openpyxl.load_workbook(teacher.out / "marks.xlsx").active
    assert [row[:4] for row in sheet.values][1:] == [
        ("=1+1", None, "à corriger", 7.84),
        ("Eleve 1", 8, None, 7.84),
        ("élève 2", 20, "à vérifier", 20),
    ]
    assert sheet["A2"].data_type == "s"


def test_a_title_states_the_points_that_its_question_now_has(teacher):
    write_master(teacher.course, [*MASTER[:3], check("test_double", "0", 1.5), *MASTER[4:]])
    (content,) = release_files(teacher.course, STAGE).values()
    assert "Le double (1,5 point)" in content.decode() and "Pourquoi (4 points)" in content.decode()


def test_validate_shows_the_report_of_a_blank_answer(tmp_path):
    blank = Copy("03_vote")
    del blank.cells[blank.index("test_element_majoritaire") + 1 :]
    write_folder(tmp_path, {"03_vote.ipynb": blank})
    (failure,) = Validator().validate(str(tmp_path / "03_vote.ipynb"))["failed"]
    assert "element_majoritaire" in failure["raw_error"] and "Partial credit" not in failure["raw_error"]


def test_two_records_with_a_copy_each_merge_and_part_whole(teacher):
    teacher.grade({"Élève 01.ipynb": copy("Avant."), "Élève 02.ipynb": copy("Oui.")})
    teacher.mark("Élève 01", 3)
    teacher.mark("Élève 01", 1, question="test_double")
    before = teacher.grade(copy("Avant.", code="x"), name="Titi.ipynb")
    ids = {"student": before["Titi"]["id"], "into": before["Élève 01"]["id"]}

    teacher.change("student", action="merge", groups=[[ids["into"], ids["student"]]])
    merged = teacher.regrade()
    assert (
        scores(merged) == {"Élève 01": (3, 0), "Élève 02": (2, 4)} and "(1)" in merged["Élève 01"]["look"][0]
    )
    teacher.change("undo")
    assert teacher.regrade() == before


def test_a_file_called_make_up_names_no_student(teacher):
    with pytest.raises(Refusal, match="does not say whose copy"):
        teacher.grade(copy("Avant."), name="rattrapage.ipynb")


def test_an_accented_name_is_graded_under_an_ascii_locale(tmp_path, monkeypatch):
    course = term_course(tmp_path / "course")
    copies = write_folder(tmp_path / "copies", {"Élève 01.ipynb": copy("Voilà.")})
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    assert grade(course, STAGE, copies).returncode == 0
    assert "Élève 01" in (course / "results" / STAGE / "feedback" / "Élève 01.html").read_text("utf-8")
