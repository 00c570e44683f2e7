"""Copies that bear their student's name, in the file's name or at their top, reach that student."""

import json

import pytest

from autograder.course import Course
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.matching import Matcher
from autograder.intake.deposit import open_class
from autograder.intake.handouts import Handouts
from autograder.model import Refusal
from autograder.name_line import NAME_CELL_ID, name_line
from tests.grading.copies import moodle, recorded, write_zip, zipped
from tests.grading.courses import STAGE, copy

JEAN, ZOE, ANNE = "DUPONT Jean", "MARTIN Zoé", "DE LA TOUR Marie Anne"
CLASS_LIST = f"{JEAN}\n{ZOE}\n{ANNE}"


def signed(name, prose="Mon idée."):
    notebook = json.loads(copy(prose))
    cell = {"cell_type": "raw", "id": NAME_CELL_ID, "metadata": {}, "source": name_line(name)}
    return json.dumps(notebook | {"cells": [cell, *notebook["cells"]]})


def answers(teacher):
    """The written answer of each student who has a copy."""
    copies = recorded(teacher.course, STAGE).items()
    return {name: final.copy.answers["pourquoi"] for name, final in copies if final.copy.answers}


def bears_another_name(row):
    return any("celui d'un autre élève" in reason for reason in row["look"])


@pytest.mark.parametrize(
    ("name", "files"),
    [
        (f"{JEAN} - essai_devoir.ipynb", copy("A")),
        (f"{JEAN} - essai (1).ipynb", copy("A")),
        (f"{JEAN} - essai_devoir - Copie.ipynb", copy("A")),
        (f"{JEAN} - travail_202701041300.zip", {"essai_devoir.ipynb": copy("A")}),
        (f"{JEAN} - travail_202701041300 (1).zip", {"Untitled.ipynb": copy("A")}),
        ("copies.zip", {f"rendus/{JEAN} - essai_devoir.ipynb": copy("A")}),
        ("copies.zip", {f"{JEAN} - essai.ipynb": copy("B"), f"{JEAN} - essai (1).ipynb": copy("A")}),
        ("copies.zip", {f"a/{JEAN} - essai.ipynb": copy("B"), f"a/{JEAN} - essai (1).ipynb": copy("A")}),
        ("copies.zip", {f"{JEAN} - travail_{n}/essai.ipynb": copy(text) for n, text in enumerate("BA")}),
        ("essai_devoir (3).ipynb", signed(JEAN, "A")),
        ("travail_202701041300.zip", {"essai_devoir.ipynb": signed(JEAN, "A")}),
        ("copies.zip", {"travail_1.zip": zipped({"essai_devoir.ipynb": signed(JEAN, "A")})}),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_download_is_its_students(teacher, name, files):
    for _ in range(2):
        teacher.grade(files, name=name)
        assert answers(teacher) == {JEAN: "A"} and teacher.names() == [JEAN]


def test_a_folder_of_two_downloads_holds_two_students(teacher):
    teacher.grade({f"python/{JEAN} - essai.ipynb": copy("A"), f"python/{ZOE} - essai.ipynb": copy("B")})
    assert answers(teacher) == {JEAN: "A", ZOE: "B"}


def test_a_lone_file_with_no_name_anywhere_is_refused(teacher):
    with pytest.raises(Refusal, match="--student"):
        teacher.grade(signed(""), name="essai_devoir.ipynb")


def test_namesakes_subjects_reach_each_their_own(teacher):
    teacher.paste_list(f"{JEAN}\n{ZOE}\n{JEAN}")
    first, second = f"{JEAN} (1)", f"{JEAN} (2)"
    files = {f"{second} - essai.ipynb": signed("", "B"), f"{first} - essai (2).ipynb": signed(first, "A")}
    results = teacher.grade(files)
    assert (
        answers(teacher) == {first: "A", second: "B"}
        and results[first]["look"] == results[second]["look"] == []
    )
    teacher.grade(signed(second, "C"), name="essai.ipynb")
    teacher.grade(signed(first, "D"), name=f"{JEAN}.ipynb")
    assert answers(teacher) == {first: "D", second: "C"}
    # With no number, it is neither's, and takes no number that is theirs.
    teacher.grade(signed(JEAN, "E"), name="essai.ipynb")
    assert answers(teacher) == {first: "D", second: "C", f"{JEAN} (3)": "E"}


def test_typed_names_are_matched_to_the_list_before_marking_as_at_filing(teacher):
    teacher.paste_list(CLASS_LIST + "\nPETIT Luc Paul\nPETIT Luc Henri")
    files = {
        "essai.ipynb": signed("jean dupont", "A"),
        "mon essai.ipynb": signed("Zoe Martin Léa", "B"),
        "essai (1).ipynb": signed("Marie de la Tour", "C"),
        "essai (2).ipynb": signed("Luc Petit", "D"),
        "essai (3).ipynb": signed("Paul", "E"),
    }
    course = Course(teacher.course)
    with (
        open_class(write_zip(teacher.desktop / "a.zip", files), STAGE, Handouts.of(course)) as (found, _),
        Gradebook(course, Classroom(teacher.course, "")).reading() as record,
    ):
        matcher = Matcher(record, STAGE, found)
        assert [each and each.name for each in map(matcher.find, found)] == [JEAN, ZOE, ANNE, None, None]
    for _ in range(2):
        results = teacher.grade(files)
        assert answers(teacher) == {JEAN: "A", ZOE: "B", ANNE: "C", "Luc Petit": "D", "Paul": "E"}
    assert [name for name in answers(teacher) if results[name]["look"]] == ["Luc Petit", "Paul"]


def test_a_files_name_does_not_become_its_students(teacher):
    teacher.paste_list(CLASS_LIST)
    teacher.grade(signed(JEAN, "A"), name="mon essai.ipynb")
    teacher.grade(signed(ZOE, "B"), name="mon essai.ipynb")
    assert answers(teacher) == {JEAN: "A", ZOE: "B"}


def test_a_typed_name_never_takes_a_student_whom_another_copy_claims(teacher):
    teacher.paste_list(CLASS_LIST)
    files = {f"{JEAN}.ipynb": copy("A"), "x.ipynb": signed(JEAN, "B")}
    files |= {"y.ipynb": signed(ZOE, "C"), "z.ipynb": signed(ZOE, "D")}
    results = teacher.grade(files)
    assert answers(teacher) == {JEAN: "A", "x": "B", "y": "C", "z": "D"}
    assert [name for name, row in results.items() if bears_another_name(row)] == ["x", "y", "z"]
    teacher.merge("y", ZOE)
    assert not teacher.results()[ZOE]["look"]


def test_versions_that_came_one_by_one_may_come_again_together(teacher):
    files = {"essai.ipynb": signed(JEAN, "A"), "essai (1).ipynb": signed(JEAN, "B")}
    for name, content in files.items():
        teacher.grade(content, name=name)
    teacher.grade(files)
    assert answers(teacher) == {JEAN: "B"}


def test_a_platform_the_teacher_and_a_files_name_count_before_a_typed_name(teacher):
    teacher.paste_list(CLASS_LIST)
    teacher.grade(moodle({"Nouvel Élève": signed(JEAN, "A")}))
    teacher.grade(signed(JEAN, "B"), name="essai.ipynb", student=ZOE)
    results = teacher.grade(signed(JEAN, "C"), name=f"{ANNE}.ipynb")
    assert answers(teacher) == {ZOE: "B", ANNE: "C", "Nouvel Élève": "A"}
    assert {name for name, row in results.items() if bears_another_name(row)} == set(answers(teacher))


def test_a_folder_with_two_peoples_names_is_given_to_neither(teacher):
    teacher.paste_list(CLASS_LIST)
    teacher.grade({"x/essai.ipynb": signed(JEAN), "x/essai (1).ipynb": signed(ZOE), "y.ipynb": b"{"})
    assert list(answers(teacher)) == ["x"]


@pytest.mark.parametrize(
    "files",
    [
        {f"{JEAN} - essai.ipynb": signed(JEAN, "A"), f"{JEAN} - essai (1).ipynb": signed(JEAN, "B")},
        {f"rendus/{JEAN} - essai.ipynb": signed(JEAN)},
        {"essai.ipynb": signed(JEAN), "essai (1).ipynb": signed(ZOE), "x.ipynb": signed(ANNE)},
    ],
)
def test_files_that_were_filed_before_names_were_read_double_nobody(teacher, monkeypatch, files):
    teacher.paste_list(CLASS_LIST)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("autograder.intake.plain_folders.NAME_SEPARATOR", "\0")
        earlier_release.setattr("autograder.intake.name_in_files.typed_name", lambda cells: "")
        teacher.grade(files)
    before = list(answers(teacher))
    teacher.grade(files)
    assert list(answers(teacher)) == before and JEAN not in before
