"""The teacher's class list: copies are matched to it, and the spreadsheet follows it."""

import io

import openpyxl
import pytest

from autograder.cli import main
from tests.grading.copies import moodle, read_results, write_zip
from tests.grading.courses import STAGE, copy

LIST = "Nom;Prénom\nZOLA;Anna\nDE LA TOUR;Éric\nMARTIN;Léa\n"


def sheet(teacher):
    return list(openpyxl.load_workbook(io.BytesIO(teacher.download("marks.xlsx"))).active.values)


def class_of(*names):
    return {f"{name}.ipynb": copy(f"{name}.") for name in names}


@pytest.mark.parametrize("list_comes_first", [True, False])
def test_the_spreadsheet_follows_the_list_with_a_row_for_each_absent_student(teacher, list_comes_first):
    steps = [
        lambda: teacher.paste_list(LIST),
        lambda: teacher.drop(
            "rendus.zip", moodle({"Léa Martin": copy(""), "Anna Zola": copy(""), "Ivo": copy("")})
        ),
    ]
    for step in steps if list_comes_first else reversed(steps):
        step()
    header, *rows = sheet(teacher)
    assert header[:3] == ("Nom", "Prénom", "Note / 6") and "Question 2 · Pourquoi / 4" in header
    assert [row[:3] for row in rows] == [
        ("ZOLA", "Anna", 2),
        ("DE LA TOUR", "Éric", None),
        ("MARTIN", "Léa", 2),
        ("Ivo", None, 2),
    ]
    assert rows[1][3] == "non rendue" and rows[3][-1] == "hors de la liste de la classe"


def test_with_no_list_the_spreadsheet_says_how_it_is_sorted(teacher):
    teacher.drop("rendus.zip", class_of("Léa Martin", "Anna Zola"))
    header, *rows = sheet(teacher)
    assert "triées par le nom tel qu'il est écrit" in header[-1]
    assert [row[0] for row in rows] == ["Anna Zola", "Léa Martin"]


def test_a_student_who_handed_in_on_paper_is_added_at_the_end_and_marked(teacher):
    teacher.paste_list("ABEL Zoé\nZOLA Anna")
    teacher.change("student", action="add", surname="MARTIN", given_name="Léa")
    teacher.give("MARTIN Léa", 1.5, question="test_double")
    teacher.give("MARTIN Léa", 4)
    assert [row[:3] for row in sheet(teacher)[1:]] == [
        ("ABEL", "Zoé", None),
        ("ZOLA", "Anna", None),
        ("MARTIN", "Léa", 5.5),
    ]


def test_a_given_name_may_be_a_number_as_in_the_sample_class(teacher):
    teacher.paste_list("Nom\tPrénom\nÉlève\t02\nÉlève\t01\n")
    teacher.drop("Élève 01.ipynb", copy("Oui."))
    assert teacher.names() == ["Élève 02", "Élève 01"]


def test_a_misspelt_name_is_asked_about_then_merged_and_recognised_from_then_on(teacher):
    teacher.paste_list(LIST)
    teacher.drop("Lea Marten.ipynb", copy("Un."))
    assert teacher.results()["Lea Marten"]["look"]
    teacher.merge("MARTIN Léa", "Lea Marten")
    teacher.drop("Lea Marten.ipynb", copy("Deux."))
    assert teacher.names() == ["ZOLA Anna", "DE LA TOUR Éric", "MARTIN Léa"]
    assert teacher.prose("MARTIN Léa") == ("Deux.", None) and teacher.results()["MARTIN Léa"]["look"] == []


def test_namesakes_of_the_list_are_never_guessed_and_keep_their_rows_when_it_is_pasted_again(teacher):
    twice = "Nom;Prénom\nMARTIN;Léa\nMARTIN;Léa\n"
    teacher.paste_list(twice)
    teacher.drop("rendus.zip", moodle({"Léa Martin": copy("Un.")}))
    assert teacher.names() == ["MARTIN Léa (1)", "MARTIN Léa (2)", "Léa Martin"]
    teacher.merge("Léa Martin", "MARTIN Léa (2)")
    teacher.paste_list(twice + "ZOLA;Anna\n")
    assert [teacher.prose(name)[0] for name in teacher.names()] == ["", "Un.", ""]


def test_a_deposit_that_would_create_many_students_asks_first(teacher):
    teacher.drop("a.zip", class_of("Ana", "Bob", "Eva"))
    other = class_of("Ana", "Ivo", "Léo", "Zoé") | {"Ana.ipynb": copy("Une autre Ana.")}
    before = teacher.files()
    asked = teacher.drop("b.zip", other)
    assert "3 élèves inconnus" in asked.question and teacher.files() == before

    # Even so, a namesake of the other class does not replace this one's copy.
    teacher.drop("b.zip", other, is_confirmed=True)
    assert [teacher.prose(name)[0] for name in ("Ana", "Ana (2)")] == ["Ana.", "Une autre Ana."]


def test_an_archive_that_was_moved_away_asks_again_when_it_is_dropped_again(teacher):
    teacher.paste_list(LIST)
    other = moodle(dict.fromkeys(["Ivo", "Léo", "Zoé"], copy("Oui.")))
    teacher.drop("b.zip", other, is_confirmed=True)
    to_class = teacher.change("new_class", name="B")["name"]
    teacher.change("move", versions=teacher.history()[-1]["versions"], to_class=to_class, to_student="")
    assert "3 élèves inconnus" in teacher.drop("b.zip", other).question


def test_the_command_keeps_the_list_and_adds_no_crowd_unasked(teacher, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(teacher.course)
    (tmp_path / "liste.csv").write_text(LIST, "cp1252")
    own = write_zip(tmp_path / "a.zip", class_of("martin_lea", "zola_anna"))
    other = write_zip(tmp_path / "b.zip", class_of("Ivo", "Léo", "Zoé"))
    assert main(["grade", STAGE, str(own), "--roster", str(tmp_path / "liste.csv")]) == 0
    assert main(["grade", STAGE, str(other)]) == 2
    assert "--add-students" in capsys.readouterr().err
    statuses = {name: row["status"] for name, row in read_results(teacher.out).items()}
    assert list(statuses.items()) == [
        ("ZOLA Anna", "graded"),
        ("DE LA TOUR Éric", "missing"),
        ("MARTIN Léa", "graded"),
    ]

    for name in ("1re A (NSI)", "1re A"):
        assert main(["grade", STAGE, str(own), "--class", name]) == 0
    assert "« 1re A » vient d'être créée. Les autres : 1re A (NSI)." in capsys.readouterr().out

    assert main(["grade", STAGE, str(other), "--add-students"]) == 0
    assert "Hors de la liste de la classe : Ivo, Léo, Zoé." in capsys.readouterr().out
