"""What reading makes of awkward folders, of copies from an earlier release, and of a change of language."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from nbformat import from_dict
from nbgrader.utils import compute_checksum

from autograder.casebook import read_casebook
from autograder.course import Course
from autograder.course.alone import LoneCourse
from autograder.intake.deposit import open_class
from autograder.intake.handouts import Handouts
from autograder.messages import Message, from_data, speaking, to_data
from autograder.model import Limits, Refusal
from autograder.recovery.answers import Answers
from autograder.recovery.work import read_submission
from tests.grading.copies import (
    ROOT,
    WRITTEN,
    Copy,
    code,
    grade,
    moodle,
    new_course,
    program,
    read_csv,
    read_results,
    text,
    write_folder,
    write_zip,
    zipped,
)
from tests.grading.test_damaged_copies import function_kinds, program_kinds
from voisins.folder import lay

STAGE = "05_pipeline"
COURSE = Course(ROOT)
HANDOUTS = Handouts.of(COURSE)
SOLVED = bytes(Copy(STAGE).solved())
SUM = "a, b = map(int, input().split())\nprint(a + b)\n"


def read(source, assignment=None, handouts=HANDOUTS):
    """By student: the copy, with all the remarks of its reading, and its answers."""
    assignment = assignment or COURSE.assignment(STAGE)
    found = {}
    with open_class(source, assignment.stage, handouts) as (submissions, _):
        for submission in submissions:
            [(copy, work)] = read_submission(submission, assignment, handouts)
            if work:
                copy = replace(
                    copy, remarks=(*copy.remarks, *work.remarks.lines), concerns=work.remarks.concerns
                )
            found[submission.sender.name] = copy, work and Answers(work, assignment, handouts)
    return found


def outcomes(source):
    return {
        name: (copy.status, [each.id for each in copy.remarks]) for name, (copy, _) in read(source).items()
    }


@pytest.fixture
def read_sums(tmp_path):
    """Read a folder `Caio` for the lone exercise `sum`, and give the copies by student."""
    (tmp_path / "sum.cases").write_text("case=\ninput=1 2\noutput=3\n")
    course = LoneCourse(tmp_path / "book", "sum", {"": [read_casebook(tmp_path / "sum.cases")]}, Limits())

    def read_sums(files, as_zip=False):
        if as_zip:
            source = write_zip(tmp_path / "rendu.zip", {f"Caio/{name}": files[name] for name in files})
        else:
            source = write_folder(tmp_path / "Caio", files)
        found = read(source, course.assignment("sum"), Handouts.of(course))
        return {name: copy for name, (copy, _) in found.items()}

    return read_sums


# One copy's trouble


DEEP = "d/" * 1500 + "x.py"
ONLY_A_IS_TOO_DEEP = {"a": ("unreadable", ["archive.path-too-deep"]), "b": ("graded", [])}


@pytest.mark.parametrize(
    "files",
    [
        {f"a/{DEEP}": "", "b.ipynb": SOLVED},
        {f"classe/a/{DEEP}": "", "classe/b.ipynb": SOLVED},
        {f"a/{DEEP}": "", "a/x.ipynb": SOLVED, "b/x.ipynb": SOLVED},
        {"a.zip": zipped({DEEP: ""}), "b.ipynb": SOLVED},
        moodle({"a": {DEEP: ""}, "b": SOLVED}),
    ],
)
def test_a_path_too_deep_in_a_zip_costs_that_copy_alone(tmp_path, files):
    assert outcomes(write_zip(tmp_path / "c.zip", files)) == ONLY_A_IS_TOO_DEEP


@pytest.fixture
def deep_class(tmp_path):
    """Python's own functions recurse, so the folders are made and removed one by one."""
    folders = [write_folder(tmp_path / "copies", {"a/x.ipynb": SOLVED, "b/x.ipynb": SOLVED}) / "a"]
    for _ in range(1500):
        (folders[-1] / "d").mkdir()
        folders.append(folders[-1] / "d")
    yield tmp_path / "copies"
    for folder in reversed(folders[1:]):
        folder.rmdir()


def test_a_path_too_deep_in_a_folder_costs_that_copy_alone(tmp_path, deep_class):
    assert outcomes(deep_class) == ONLY_A_IS_TOO_DEEP
    run = grade(new_course(tmp_path / "course", brief=True), STAGE, deep_class, "--out", tmp_path / "out")
    assert run.returncode == 0, run.stderr
    rows = read_csv(tmp_path / "out" / "grades.csv")
    assert [(row["status"], row["score"]) for row in rows] == [("unreadable", ""), ("graded", "14")]


def deny(monkeypatch, owner, function, name):
    """Make a function fail on the files of this name, as it does without permission or on a locked file."""
    original = getattr(owner, function)

    def denying(path, *arguments, **options):
        if not isinstance(path, int) and Path(path).name == name:
            raise PermissionError(13, "Permission denied", str(path))
        return original(path, *arguments, **options)

    monkeypatch.setattr(owner, function, denying)


@pytest.mark.parametrize(
    ("owner", "function", "name"),
    [(Path, "read_bytes", "y.ipynb"), (Path, "stat", "y.ipynb"), (os, "scandir", "in")],
)
def test_what_cannot_be_opened_concerns_its_copy_alone(tmp_path, monkeypatch, owner, function, name):
    files = {"a/in/y.ipynb": SOLVED, "b/x.ipynb": SOLVED, "c/x.ipynb": SOLVED, "c/in/y.ipynb": SOLVED}
    write_folder(tmp_path, files)
    deny(monkeypatch, owner, function, name)
    assert outcomes(tmp_path) == {
        "a": ("unreadable", ["archive.file-locked"]),
        "b": ("graded", []),
        "c": ("graded", ["copy.partly-read"]),
    }


def test_a_deposit_that_is_missing_or_locked_is_refused_with_the_cause(tmp_path, monkeypatch):
    with pytest.raises(Refusal, match="introuvable"):
        read(tmp_path / "absent.zip")
    deny(monkeypatch, Path, "iterdir", tmp_path.name)
    with pytest.raises(Refusal, match="les droits manquent"):
        read(tmp_path)


# One student or several


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(
    ("paths", "students"),
    [
        ("sum.py B.py", "B sum"),
        ("sum.py a.py b.py", "a b sum"),
        ("sum.py Ana/main.py", "Ana sum"),
        ("main.py ana/x.py", "ana main"),
        ("sum.py ana/sum.py", "ana sum"),
        ("code/Ana.py code/Bia.py", "Ana Bia"),
        ("Ana.py Bia.py code/x.py", "Ana Bia code"),
        ("sum.py Brouillon.py", "Caio"),
        ("sum.py Caio.py", "Caio"),
        ("sum.py Sum_2.py", "Caio"),
        ("code/x.py", "Caio"),
        ("code/x.py code/y.py", "Caio"),
        ("src/main.py src/tools.py", "Caio"),
        ("sum.py code/x.py", "Caio"),
        ("sum.py code/x.py code/y.py code/z.py lib/t.py", "Caio"),
        ("prog.py code/x.py", "Caio"),
        ("sum.py jeudi/x.py", "Caio"),
    ],
)
def test_whose_programs_a_folder_holds(read_sums, paths, students, as_zip):
    copies = read_sums(dict.fromkeys(paths.split(), SUM), as_zip)
    assert {name: copy.status for name, copy in copies.items()} == dict.fromkeys(students.split(), "graded")


@pytest.mark.parametrize("other", ["b.py", "code/x.py", "autre.c"])
def test_a_program_that_is_not_graded_is_named_for_a_look(read_sums, other):
    (copy,) = read_sums({"sum.py": SUM, other: SUM}).values()
    assert [(each.id, each.values["files"]) for each in copy.concerns] == [
        ("copy.unused-files", f"« {other} »")
    ]


def test_the_modules_of_a_program_get_no_remark(read_sums):
    files = {
        "sum.py": "import Calcul",
        "Calcul.py": "from geo.plan import f",
        "geo/plan.py": "f = 1",
        "vide.py": "",
    }
    files |= {"geo/__init__.py": "X = 1"}
    copies = read_sums({f"Ana/{name}": content for name, content in files.items()} | {"Bia/sum.py": SUM})
    assert {name: copy.remarks for name, copy in copies.items()} == {"Ana": (), "Bia": ()}


def test_a_notebook_and_its_folder_of_code_are_one_copy(tmp_path):
    files = {"mon_devoir.ipynb": SOLVED, "code/x.py": "x = 1", "code/y.py": "y = 1"}
    assert outcomes(write_folder(tmp_path / "Ana", files)) == {"Ana": ("graded", ["copy.unused-files"])}


def test_a_notebook_that_answers_nothing_is_named(tmp_path):
    files = {"a/x.ipynb": SOLVED, "a/essais.ipynb": json.dumps({"cells": [code("print(1)")]})}
    copy, _ = read(write_folder(tmp_path, files | {"b/x.ipynb": SOLVED}))["a"]
    assert [each.values["files"] for each in copy.remarks] == ["« essais.ipynb »"]


def test_a_students_whole_folder_gets_no_remark(tmp_path):
    folder = tmp_path / "Ana"
    lay(folder)
    (notebook,) = folder.rglob(f"{STAGE}_devoir.ipynb")
    notebook.write_bytes(SOLVED)
    write_folder(notebook.parent, {"EP07_06.py": program(STAGE, "EP07_06"), "EP07_01.py": "print(input())"})
    write_folder(tmp_path, {"Bia/x.ipynb": SOLVED})
    assert outcomes(tmp_path) == {"Ana": ("graded", []), "Bia": ("graded", [])}


# Copies of an earlier release


def earlier(stage):
    """A blank copy from a release in which the comments, the docstrings and the statements were others."""
    copy = Copy(stage)
    # It did not ask for the student's name.
    del copy.cells[0]
    for cell in copy.cells:
        first, *others = cell["source"].split("\n")
        if cell["cell_type"] == "code":
            lines = [line + " Autrefois." if "# " in line else line for line in [first, *others]]
            cell["source"] = "\n".join(lines).replace('"""Renvoie', '"""Donne')
        elif cell["metadata"]["nbgrader"]["solution"]:
            cell["source"] = cell["source"].replace("Double-cliquez ici", "Cliquez deux fois")
        else:
            cell["source"] = "\n".join([first + " (ancien)", *others])
        stamp(cell)
    return copy


def stamp(cell):
    if "checksum" in cell["metadata"].get("nbgrader", {}):
        cell["metadata"]["nbgrader"]["checksum"] = compute_checksum(from_dict(cell))
    return cell


@pytest.mark.parametrize("stage", COURSE.releasable)
def test_a_blank_copy_of_an_earlier_release_is_untouched(tmp_path, stage):
    spaced = earlier(stage)
    for cell in spaced.cells:
        cell["source"] += "\n"
    files = {"blank.ipynb": earlier(stage), "spaced.ipynb": spaced, "bare.ipynb": earlier(stage)}
    for cell in files["bare.ipynb"].cells:
        if cell["cell_type"] == "code" and "check_form(" not in cell["source"]:
            cell["metadata"] = {}
    for name, (copy, answers) in read(write_folder(tmp_path, files), COURSE.assignment(stage)).items():
        assert (name, copy.is_untouched, answers.attempted, answers.work.written) == (name, True, set(), {})
        assert name != "blank" or [each.id for each in copy.remarks] == ["look.untouched"]


def test_a_stub_or_a_statement_that_the_teacher_changed_or_cut_is_not_the_students(tmp_path):
    copy = Copy("03_vote").edit("element_majoritaire", "voix = {}", "voix = dict()")
    stamp(copy["element_majoritaire"])
    cut = {"nbgrader": {"grade_id": "ancien", "locked": True, "checksum": ""}}
    copy.after("redaction_egalite", stamp(text("Une question retirée depuis.") | {"metadata": cut}))
    ((found, answers),) = read(
        write_folder(tmp_path, {"a.ipynb": copy}), COURSE.assignment("03_vote")
    ).values()
    assert (found.is_untouched, answers.attempted, answers.work.written) == (True, set(), {})


def test_a_comment_of_the_students_own_is_no_rewording(tmp_path):
    copy = Copy("03_vote").edit("vote", "# Écrivez votre code ici", "# Je ne sais pas.")
    ((found, answers),) = read(
        write_folder(tmp_path, {"a.ipynb": copy}), COURSE.assignment("03_vote")
    ).values()
    assert not found.is_untouched and any("Je ne sais pas" in block.source for block in answers.blocks)


def test_copies_of_an_earlier_release_are_graded_as_todays(tmp_path):
    def closed_only(copy):
        return copy.edit("reponses_choix_de_k", "k1 = ...", 'k1 = "Feu"').edit(
            "reponses_choix_de_k", "sur_5 = ...", "sur_5 = 3"
        )

    def with_a_comment(copy):
        return closed_only(copy).edit("reponses_choix_de_k", "type_k1 = ", "# Je crois.\ntype_k1 = ")

    def written(copy):
        copy.edit("redaction_egalite", "Réponse :", f"Réponse : {WRITTEN}")
        return copy.set("enonce_paresseux", copy["enonce_paresseux"]["source"] + "\nOui.")

    files = {}
    for number, fill in enumerate([lambda copy: copy, closed_only, with_a_comment, written]):
        files |= {
            f"old {number}.ipynb": fill(earlier("03_vote")),
            f"new {number}.ipynb": fill(Copy("03_vote")),
        }
    copies = write_folder(tmp_path / "copies", files)
    found = read(copies, COURSE.assignment("03_vote"))
    run = grade(new_course(tmp_path / "course"), "03_vote", copies, "--out", tmp_path / "out")

    assert run.returncode == 0, run.stderr
    rows = {row.pop("student"): row for row in read_csv(tmp_path / "out" / "grades.csv")}
    for number in range(4):
        assert rows[f"old {number}"] == rows[f"new {number}"]
        old, new = (found[f"{age} {number}"][1].work for age in ("old", "new"))
        assert old.written == new.written
    assert found["old 3"][1].work.written["redaction_paresseux"] == "Oui."
    assert [read_results(tmp_path / "out")[f"old {number}"]["waiting"] for number in range(4)] == [0, 0, 3, 4]


# Languages


@pytest.mark.parametrize(("stage", "make_kinds"), [("03_vote", function_kinds), (STAGE, program_kinds)])
def test_remarks_stored_in_french_read_as_if_graded_in_english(tmp_path, stage, make_kinds):
    files = {f"deep/{DEEP}": "", "escapes.zip": zipped({"../x": ""}), "half/a.ipynb": Copy(stage).solved()}
    files |= {"half/b.ipynb": "{", "half/c.py": "c = 1"}
    files |= {f"Zoé 7 z/2025-03-{day}-09-30-00/x.ipynb": "{" for day in (10, 11)}
    for name, kind in make_kinds().items():
        for file, content in (
            kind.files if isinstance(kind.files, dict) else {"d.ipynb": kind.files}
        ).items():
            files[f"{name}/{file}"] = content
    archive = write_zip(tmp_path / "c.zip", files)

    def messages():
        said = []
        for copy, answers in read(archive, COURSE.assignment(stage)).values():
            said += copy.remarks
            for block in answers.blocks if answers else ():
                said += [block.where, *block.repairs]
        return said

    with speaking("fr"):
        french = messages()
        stored = json.dumps(to_data(french))
    with speaking("en"):
        assert from_data(json.loads(stored)) == messages() != french
    assert all(isinstance(each, Message) for each in french)
    assert len({each.id for each in french}) >= 20
