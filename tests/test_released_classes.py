"""Classes that earlier releases stored open whole. tests/released/README.md tells each student's story."""

import errno
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from autograder.course import Course
from autograder.grade.grading import grade_class
from autograder.grade.request import Regrade, Request
from tests.grading.copies import ROOT, grade, read_results
from tests.grading.courses import NEXT_STAGE, PICTURE, STAGE, copy, filled, nbgrader, query
from tests.released.classes import differences, expected_states, shown, teacher_of, unpacked

TERM, AFTER_MERGES = "cd95c32/term.zip", "cd95c32/after-merges.zip"
# Where today's release shows more than cd95c32 did, on purpose.
SHOWN_ANEW = {
    # The mark of the copy that gave way in a merge is shown as set aside, even if the other copy has its own.
    (TERM, "1re B"): {(STAGE, "Élève 22", "pourquoi", "asides")},
    (AFTER_MERGES, ""): {(STAGE, "Élève 01", "pourquoi", "asides")},
    # The files that nbgrader graded become a version.
    ("cd95c32/nbgrader.zip", ""): {(STAGE, "Élève 01", "versions"), (STAGE, "Élève 02", "versions")},
}


@pytest.fixture
def teacher(tmp_path):
    return teacher_of(TERM, tmp_path)


def teachers_marks(state, *other_fields):
    """The part of a state that the teacher gave, and the scores that follow from it."""
    fields = ("given", "score", "penalty", *other_fields)
    return {key: value for key, value in state.items() if key[-1] in fields}


def go_back_to(teacher, name, rank):
    version = teacher.copy(name)["versions"][rank]
    request = Request(teacher.stage, regrade=Regrade(version_id=version["id"]))
    grade_class(Course(teacher.course), request, jobs=1)


def put_the_cut_question_back(teacher):
    master = (teacher.course / "rendus/essai-with-bonus.ipynb").read_text()
    stubs = {"double": "def double(x):\n    pass", "pourquoi": "Votre réponse.", "bonus": "Votre réponse."}
    (teacher.course / "source/essai/essai.ipynb").write_text(master)
    (teacher.course / "release/essai/essai.ipynb").write_text(filled(json.loads(master)["cells"], **stubs))


def collected(teacher):
    return {stage: teacher.view("stage", stage=stage)["collected"] for stage in (STAGE, NEXT_STAGE)}


@pytest.mark.parametrize(
    ("name", "class_name"),
    [
        (TERM, ""),
        (TERM, "1re B"),
        (AFTER_MERGES, ""),
        ("cd95c32/vote.zip", ""),
        ("cd95c32/upgraded.zip", ""),
        ("cd95c32/nbgrader.zip", ""),
        ("teacher.zip", ""),
    ],
)
def test_a_class_shows_what_cd95c32_showed_also_after_each_undo(name, class_name, tmp_path):
    teacher = teacher_of(name, tmp_path, class_name)
    first, *after_undos = expected_states(name, class_name)
    opened = shown(teacher)
    assert differences(opened, first).keys() == SHOWN_ANEW.get((name, class_name), set())

    for expected in after_undos:
        teacher.change("undo")
        assert differences(shown(teacher), expected) == {}
    for _ in after_undos:
        teacher.change("redo")
    assert differences(shown(teacher), opened) == {}


def test_the_upgrade_starts_no_process_and_keeps_the_old_sentences(teacher, monkeypatch):
    monkeypatch.delattr(subprocess.Popen, "_execute_child")
    monkeypatch.setenv("AUTOGRADER_LANG", "en")
    results = teacher.results()
    assert "est tronqué ou abîmé" in results["Élève 04"]["look"][0]
    assert "set aside" in results["Élève 03"]["look"][0] and results["Élève 10"]["look"] == []


# Grading again


@pytest.mark.parametrize("class_name", ["", "1re B"])
def test_grading_again_changes_no_mark_and_reopens_no_look(class_name, tmp_path):
    teacher = teacher_of(TERM, tmp_path, class_name)
    shutil.rmtree(teacher.course / "submitted/nouveau")
    put_the_cut_question_back(teacher)
    before = teachers_marks(shown(teacher), "looks", "asides", "versions", "texts")
    archives = [(STAGE, "vpl.zip")] if class_name else [(STAGE, "essai.zip"), (STAGE, "essai-2.zip")]
    for stage, archive in [*archives, (STAGE, None), (NEXT_STAGE, None)]:
        if archive:
            teacher.grade((teacher.course / "rendus" / archive).read_bytes(), stage, archive, class_name)
        else:
            teacher.stage = stage
            teacher.regrade()
    assert differences(teachers_marks(shown(teacher), "looks", "asides", "versions", "texts"), before) == {}

    last_merge = next(entry for entry in reversed(teacher.history()) if "fusionnée" in entry["text"])
    teacher.change("undo", entry=last_merge["id"])
    assert ("courriel" if class_name else "rattrapage") in teacher.names()


@pytest.mark.parametrize("name", ["cd95c32/vote.zip", "cd95c32/upgraded.zip"])
def test_grading_the_real_course_again_keeps_its_ticks_and_marks(name, tmp_path):
    teacher = teacher_of(name, tmp_path)
    done = grade(teacher.course, "03_vote")
    assert done.returncode == 0, done.stderr
    given = {key: value for key, value in expected_states(name)[0].items() if key[-1] in ("given", "asides")}
    assert given.items() <= shown(teacher).items()


def test_a_mark_set_aside_returns_with_its_answer(teacher):
    put_the_cut_question_back(teacher)
    go_back_to(teacher, "Élève 03", 0)
    # The scale has changed since, and ticks follow it.
    assert teacher.prose("Élève 03") == ("Réponse 3.", 3.5)
    assert teacher.answer("Élève 03")["given"]["items"] == {"idee": True, "preuve": True}

    go_back_to(teacher, "Élève 05", 0)
    answer = teacher.answer("Élève 05")
    assert PICTURE in answer["pictures"][0] and answer["given"]["comment"] == "Dessin rouge."
    assert [aside["comment"] for aside in answer["asides"]] == ["Dessin bleu."]

    teacher.grade(copy("Réponse  16, refaite."), name="Élève 16.ipynb")
    assert teacher.answer("Élève 16")["given"]["points"] == 2
    teacher.give("Élève 16", 2.5)
    go_back_to(teacher, "Élève 16", 0)
    assert [aside["points"] for aside in teacher.answer("Élève 16")["asides"]] == [2.5]


def test_ticks_set_aside_return_with_their_closed_answers(tmp_path):
    teacher = teacher_of("cd95c32/vote.zip", tmp_path)
    teacher.stage = "03_vote"
    go_back_to(teacher, "Élève 02", 0)
    given = teacher.answer("Élève 02", "redaction_paresseux")["given"]
    assert (given["points"], given["items"]) == (1.5, {"inconvenient": True})


def test_a_mark_that_was_cut_down_rises_with_its_question(teacher):
    master = teacher.course / "source/suite/suite.ipynb"
    master.write_text(master.read_text().replace('"points": 3', '"points": 4'))
    teacher.stage = NEXT_STAGE
    assert teacher.answer("Élève 01", "ensuite")["given"]["points"] == 4


def test_the_marks_of_a_cut_question_return_with_it(teacher):
    teacher.regrade()
    teacher.view("term", **{"class": "1re B"})
    put_the_cut_question_back(teacher)

    def bonus(name):
        answer = teacher.answer(name, "bonus")
        given = answer["given"]
        return answer["texts"][0]["text"], given["points"], given["extra_credit"], given["comment"]

    assert bonus("Élève 01") == ("Bonus 1.", 1.5, None, "Joli bonus.")
    assert bonus("Élève 02") == ("Bonus 2.", 1, 0.25, "")
    teacher.class_name = "1re B"
    assert bonus("Élève 21") == ("Bonus 21.", 2, None, "Bonus de la 1re B.")


def test_only_a_copy_that_was_never_graded_waits_in_submitted(teacher):
    assert collected(teacher) == {STAGE: [], NEXT_STAGE: ["nouveau"]}
    for _ in teacher.history():
        teacher.change("undo")
        assert collected(teacher) == {STAGE: [], NEXT_STAGE: ["nouveau"]}
    laid = {name: teacher.course / "submitted" / teacher.id_of(name) for name in ("rattrapage", "Élève 13")}
    assert [path.name for path in laid["rattrapage"].glob("essai/*.ipynb")] == ["rattrapage.ipynb"]
    assert [path.name for path in laid["Élève 13"].glob("essai/*.ipynb")] == ["devoir.ipynb"]

    teacher.stage = NEXT_STAGE
    results = teacher.regrade()
    assert [results[name]["score"] for name in ("nouveau", "ponctuel", "tardif")] == [2, 2, 4]
    secret = teacher.course / "autograded/tardif/suite/submission_secret.txt"
    assert secret.read_text() == "secret-de-tardif"


def test_an_undo_gives_each_their_own_copy_though_one_came_after_the_merge(tmp_path):
    teacher = teacher_of(AFTER_MERGES, tmp_path)
    teacher.change("undo")
    teacher.change("undo")
    assert teacher.view("stage")["collected"] == []
    teacher.regrade()
    assert {name: teacher.prose(name) for name in teacher.names()} == {
        "Élève 01": ("Seconde copie de 01.", 4),
        "Élève 02": ("Copie de 02.", 2),
        "Élève 03": ("Copie de 03.", 3),
        "brouillon": ("Copie de 02.", None),
    }


def test_namesakes_are_still_told_apart_by_their_numbers(teacher):
    before = teacher.names()
    teacher.grade({"Élève 08_117_assignsubmission_file/devoir.ipynb": copy("Encore.")})
    assert teacher.names() == before and teacher.prose("Élève 08 (117)") == ("Encore.", None)
    assert teacher.prose("Élève 08 (108)") == ("Réponse 8.", 1)


def test_format_1_keeps_its_marks_though_it_kept_no_picture(tmp_path):
    teacher = teacher_of("teacher.zip", tmp_path)
    with zipfile.ZipFile(teacher.course / "rendus/03_vote.zip") as archive:
        name = next(name for name in archive.namelist() if "_101_" in name)
        notebook = json.loads(archive.read(name))
    cells = {cell["metadata"].get("nbgrader", {}).get("grade_id"): cell for cell in notebook["cells"]}
    cells["redaction_egalite"]["source"] = (
        "".join(cells["redaction_egalite"]["source"]) + "\n![](attachment:a)"
    )
    cells["redaction_egalite"]["attachments"] = {"a": {"image/png": PICTURE}}
    cells["redaction_paresseux"]["source"] = "Une autre réponse."

    marks = teacher.grade({name: json.dumps(notebook)}, "03_vote")["Élève 01"]["questions"]
    assert (marks["redaction_egalite"], marks["redaction_paresseux"]) == (2, None)


def test_what_nbgrader_alone_marked_survives_its_commands(tmp_path):
    teacher = teacher_of("cd95c32/nbgrader.zip", tmp_path)
    assert teacher.view("stage")["collected"] == []
    done = nbgrader(teacher.course, "autograde", STAGE, "--force")
    assert done.returncode == 0, done.stderr
    assert teachers_marks(shown(teacher)) == teachers_marks(expected_states("cd95c32/nbgrader.zip")[0])
    assert query(teacher.course, "SELECT count(email) FROM student") == [(3,)]


@pytest.mark.parametrize(("class_name", "options"), [("", ["--out-of", "20"]), ("1re B", [])])
def test_a_lone_exercise_keeps_its_marks_and_its_options(class_name, options, tmp_path):
    folder = unpacked("cd95c32/alone.zip", tmp_path)
    expected = json.loads((folder / "expected.json").read_bytes())[class_name]
    for path in folder.glob("gradebooks/**/exercise.json"):
        path.write_text(path.read_text().replace("/home/prof/tp", folder.as_posix()))
    command = ["--cases", "somme.cases", "--class", class_name, "--out", "notes", *options]

    done = grade(folder, *command)
    assert done.returncode == 0 and "lecture.py" in done.stdout, done.stderr
    results = read_results(folder / "notes")
    assert [(name, row["score"], len(row["look"])) for name, row in results.items()] == [
        (row["student"], row["score"], len(row["look"])) for row in expected
    ]
    if not class_name:
        assert grade(folder, "copies/Élève 03.py", *command).returncode == 0
        assert read_results(folder / "notes")["Élève 03"]["score"] == 4


# What is lost, and what goes wrong


@pytest.mark.parametrize(
    "lost", [["autograded"], ["versions/*/*"], ["submitted"], ["autograded", "submitted"]]
)
def test_a_class_that_lost_a_folder_keeps_its_marks(lost, teacher):
    for pattern in lost:
        for folder in teacher.course.glob(pattern):
            shutil.rmtree(folder)
    expected = expected_states(TERM)[0]
    assert differences(teachers_marks(shown(teacher)), teachers_marks(expected)) == {}

    put_the_cut_question_back(teacher)
    teacher.regrade()
    given = {key: value for key, value in expected.items() if key[-1] == "given"}
    assert given.items() <= shown(teacher).items()
    for name in ("Élève 01", "Élève 13", "Élève 14"):
        assert [teacher.prose(name)[0]] == expected[STAGE, name, "pourquoi", "texts"]


def test_two_folders_that_a_killed_merge_exchanged_go_back_to_their_students(teacher, tmp_path):
    for step in ("autograded", "submitted"):
        first, second = (teacher.course / step / each / STAGE for each in ("Eleve-15-f69152", "inconnu"))
        for source, target in [(first, tmp_path / step), (second, first), (tmp_path / step, second)]:
            source.rename(target)
    put_the_cut_question_back(teacher)
    teacher.regrade()
    assert teacher.prose("Élève 15") == ("Réponse 15.", 1.5)
    assert teacher.prose("inconnu") == ("Réponse d'un inconnu.", 0.5)


def test_format_1_with_no_notebook_left_keeps_its_marks_and_asks_for_a_look(tmp_path):
    teacher = teacher_of("teacher.zip", tmp_path)
    shutil.rmtree(teacher.course / "autograded")
    assert grade(teacher.course, "03_vote", "rendus/03_vote.zip").returncode == 0
    row = read_results(teacher.course / "results/03_vote")["Élève 01"]
    assert row["score"] == 18 and len(row["look"]) == 3


def test_a_stage_whose_master_is_gone_returns_with_it(teacher, tmp_path):
    shutil.move(teacher.course / "source" / STAGE, tmp_path / STAGE)
    assert [stage["id"] for stage in teacher.view("term")["stages"]] == [NEXT_STAGE]
    shutil.move(tmp_path / STAGE, teacher.course / "source" / STAGE)
    assert differences(shown(teacher), expected_states(TERM)[0]) == {}


def test_the_backup_opens_as_the_class_did(teacher, tmp_path):
    before = teacher.files("autograded", "versions")
    teacher.give("Élève 01", 0)
    assert before.keys() & teacher.files("versions").keys() == {
        each for each in before if "versions" in each.parts
    }

    [backup] = teacher.course.glob("gradebook.before-upgrade-*.zip")
    with zipfile.ZipFile(backup) as archive:
        archive.extractall(teacher.course)
    with closing(sqlite3.connect(teacher.course / "gradebook.db")) as book:
        assert book.execute("SELECT name FROM sqlite_master WHERE name LIKE 'record%'").fetchall() == []
    assert differences(shown(teacher), expected_states(TERM)[0]) == {}


def test_a_disk_that_is_full_at_any_write_changes_nothing(tmp_path, monkeypatch):
    expected = shown(teacher_of(AFTER_MERGES, tmp_path / "with-room"))
    replace, room = os.replace, [0]

    def replace_if_there_is_room(source, target):
        room[0] -= 1
        if room[0] < 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_if_there_is_room)
    for writes in range(100):
        teacher, room[0] = teacher_of(AFTER_MERGES, tmp_path / str(writes)), writes
        before = teacher.files()
        try:
            teacher.view("term")
        except OSError:
            assert before.items() <= teacher.files().items()
        has_failed, room[0] = room[0] < 0, 10**6
        assert differences(shown(teacher), expected) == {}
        assert teacher.view("stage")["collected"] == []
        assert len(list(teacher.course.glob("gradebook.before-upgrade-*"))) == 1
        if not has_failed:
            break
    assert 10 < writes < 99


KILLED_UPGRADE = """
import os, sys
from pathlib import Path
from sqlalchemy import Engine, event
from tests.grading.teacher import Teacher

statements = iter(range(int(sys.argv[2])))
event.listen(Engine, "after_cursor_execute", lambda *_: next(statements, None) is None and os._exit(9))
Teacher(Path(sys.argv[1]), is_new=False).view("term")
"""


def test_an_upgrade_that_is_killed_starts_again(teacher, tmp_path):
    for statements in (60, 400, 800):
        command = [sys.executable, "-c", KILLED_UPGRADE, tmp_path, str(statements)]
        assert subprocess.run(command, cwd=ROOT, timeout=120).returncode == 9
        assert query(teacher.course, "SELECT name FROM sqlite_master WHERE name LIKE 'record%'") == []
    assert differences(shown(teacher), expected_states(TERM)[0]) == {}
