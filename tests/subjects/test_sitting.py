"""A class sits a test: its subjects, what they show, and how its copies are marked."""

import base64
import io
import json
import re
import subprocess
import sys
import zipfile
from collections import Counter
from itertools import pairwise

import pytest

from autograder.course import Course
from autograder.notebook import read_notebook
from tests.authoring.courses import run
from tests.grading.copies import moodle, read_results, write_folder, write_zip
from tests.grading.teacher import Teacher
from tests.subjects.copies import CLASS_LIST, answered
from tests.subjects.courses import TEST, edited, write_master

NAMES = ["ARNAUD Zoé", "BLANC Yann", "COSTA Xavier", "DIAZ Wanda", "ÉLIE Vic", "FAURE Ugo"]
NO_NAME = {"student-name": ""}


class Sitting:
    """The class 1G, whose teacher hands out `interro` from a terminal and opens the desk."""

    def __init__(self, course):
        self.course, self.home = course, course.parent
        self.variants = Course(course).assignment("interro").variants
        self.teacher = Teacher(self.home, is_new=False)
        self.teacher.class_name, self.teacher.stage = "1G", "interro"
        (self.home / "liste.csv").write_text(CLASS_LIST)

    def export(self, *options, stage="interro", out="sujets"):
        """The subjects, by student."""
        arguments = ["--class", "1G", "--roster", self.home / "liste.csv", "--out", self.home / out]
        assert run(self.course, "export", "subjects", stage, *arguments, *options) == 0
        return {path.name.split(" - ")[0]: path.read_text() for path in (self.home / out).glob("*.ipynb")}

    def given(self, sitting="first"):
        return {each["name"]: each[sitting] for each in self.teacher.view("subjects")["students"]}

    def right(self, subject, **own):
        """A subject, answered as its own statement asks."""
        [variant] = [each for each in self.variants.values() if f"{each.varying_values['NOTES']}" in subject]
        return answered(subject, variant, **own)

    def grade(self, copies, *options, folder="copies"):
        write_folder(self.home / folder, copies)
        assert run(self.course, "grade", "interro", self.home / folder, "--class", "1G", *options) == 0
        return read_results(self.course / "classes/1G/results/interro")

    def correct(self, rows):
        """Say which variant some students really had."""
        (table := self.home / "sujets.csv").write_text(rows + "\n")
        return run(self.course, "grade", "interro", "--class", "1G", "--variations", table)


@pytest.fixture
def sitting(course):
    return Sitting(course)


def carried(subject):
    [packed] = re.findall(r'use_subject\(\\"\w+\\", \\"([^"]*)\\"', subject)
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def printed_by(subject, folder):
    """What a subject's code cells print, in a Python that has no course around it."""
    cells = read_notebook(subject.encode(), "").cells
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout


def test_neighbours_and_make_ups_differ_and_nothing_changes_on_a_second_export(sitting):
    subjects = sitting.export()
    first = sitting.given()
    assert sorted(subjects) == sorted(NAMES) and all(name in subjects[name] for name in NAMES)
    assert all(one != other for one, other in pairwise(first.values()))
    assert sorted(Counter(first.values()).values()) == [1, 1, 2, 2]
    make_ups = sitting.export("--make-up", out="rattrapage")
    assert all(
        sitting.given("make_up")[name] != first[name] and make_ups[name] != subjects[name] for name in NAMES
    )

    (sitting.home / "liste.csv").write_text(CLASS_LIST.replace("COSTA", "CARON;Tom\nCOSTA"))
    again = sitting.export(out="encore")
    assert {name: again[name] for name in NAMES} == subjects
    assert sitting.given()["CARON Tom"] not in (first["BLANC Yann"], first["COSTA Xavier"])


def test_exporting_again_never_writes_over_a_students_work(sitting, capsys):
    subjects = sitting.export()
    work = sitting.right(subjects["BLANC Yann"])
    (sitting.home / "sujets/BLANC Yann - interro.ipynb").write_text(work)
    again = sitting.export("--report", "all")
    assert again["BLANC Yann"] == work and again["DIAZ Wanda"] != subjects["DIAZ Wanda"]
    assert "may hold a student's work: BLANC Yann - interro.ipynb" in capsys.readouterr().out


def test_what_a_report_does_not_show_is_not_in_the_subject(sitting, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("student")
    variant = sitting.variants["1"]
    wrong = variant.solution("admis").replace(">=", ">")
    shown, files = {}, {}
    for level in ("", "all", "nothing"):
        subjects = sitting.export(*(["--report", level] if level else []), out=f"sujets-{level}")
        subject = subjects[next(name for name, given in sitting.given().items() if given == "1")]
        shown[level], files[level] = (
            printed_by(answered(subject, variant, admis=wrong), elsewhere),
            carried(subject),
        )
    assert "Que faites-vous d'un 9" in shown["all"] and "/ 6" in shown["all"]
    assert "Seuls les exemples" in shown[""] and "1/1" in shown[""] and "/ 6" not in shown[""]
    assert [case["name"] for case in json.loads(files[""]["admis.json"])["cases"]] == ["l'exemple"]
    assert "Que faites-vous" not in files[""]["admis.json"] and "borne" not in files[""]["admis.json"]
    assert files["nothing"] == {} and "ne montre rien" in shown["nothing"] and "cas" not in shown["nothing"]


def test_one_deposit_grades_every_variant_and_the_make_up_into_one_column(sitting):
    subjects, make_ups = sitting.export(), sitting.export("--make-up", out="rattrapage")
    copies = {f"{name} - interro.ipynb": sitting.right(subjects[name]) for name in NAMES[:-1]}
    copies["FAURE Ugo - interro - rattrapage.ipynb"] = sitting.right(make_ups["FAURE Ugo"])
    results = sitting.grade(copies)
    assert {
        name: (row["questions"]["admis"], row["look"], row["status"]) for name, row in results.items()
    } == {name: (6, [], "graded") for name in NAMES}
    expected = sitting.given() | {"FAURE Ugo": sitting.given("make_up")["FAURE Ugo"]}
    assert {name: row["variant"] for name, row in results.items()} == expected
    screen = sitting.teacher.view("question", question="redaction_liste")
    assert {card["variant"] for card in screen["answers"]} == set(expected.values())
    assert all(card["ticked"] == {"total": True, "petite": True} for card in screen["answers"])
    assert "Le total vaut 52" in screen["in_variant"]["3"]["model_html"]


def test_untouched_subjects_are_blank_and_alike_to_none(sitting):
    results = sitting.grade({f"{name}.ipynb": subject for name, subject in sitting.export().items()})
    assert {
        (row["score"], row["waiting"], len(row["similar"]), len(row["look"])) for row in results.values()
    } == {(0, 0, 0, 1)}


def test_a_neighbours_answers_are_listed_and_a_plain_mistake_is_not(sitting):
    subjects, given = sitting.export(), sitting.given()
    neighbour = sitting.variants[given["BLANC Yann"]]
    copies = {
        "ARNAUD Zoé.ipynb": answered(subjects["ARNAUD Zoé"], neighbour),
        "COSTA Xavier.ipynb": sitting.right(
            subjects["COSTA Xavier"], admis="def admis(notes):\n    return 1"
        ),
    }
    results = sitting.grade(copies)
    listed = [
        each for each in results["ARNAUD Zoé"]["look"] if f"juste pour le sujet {neighbour.variant}." in each
    ]
    assert [each.split(" · ")[0] for each in listed] == ["Question 1", "Question 2"]
    assert not any("sujet" in each for each in results["COSTA Xavier"]["look"])


def test_a_swapped_subject_is_marked_on_the_given_one_until_the_teacher_says_otherwise(sitting):
    subjects, given = sitting.export(), sitting.given()
    theirs = json.loads(sitting.right(subjects["BLANC Yann"]))
    theirs["metadata"]["variant"] = given["BLANC Yann"]
    write_zip(sitting.home / "moodle.zip", moodle({"Zoé Arnaud": json.dumps(theirs)}))
    assert run(sitting.course, "grade", "interro", sitting.home / "moodle.zip", "--class", "1G") == 0
    row = sitting.teacher.results()["ARNAUD Zoé"]
    assert row["variant"] == given["ARNAUD Zoé"] and row["questions"]["admis"] != 6
    assert any(f"a l'énoncé du sujet {given['BLANC Yann']}" in each for each in row["look"])

    assert sitting.correct(f"zoe arnaud;{given['BLANC Yann']}") == 0
    row = sitting.teacher.results()["ARNAUD Zoé"]
    assert row["questions"]["admis"] == 6 and not any("sujet" in each for each in row["look"])
    assert sitting.teacher.regrade()["ARNAUD Zoé"]["questions"]["admis"] == 6
    while sitting.given("sat")["ARNAUD Zoé"]:
        sitting.teacher.change("undo")
    assert sitting.teacher.results()["ARNAUD Zoé"]["variant"] == given["ARNAUD Zoé"]


def test_a_classmates_subject_does_not_pass_for_a_make_up_of_the_same_variant(sitting):
    subjects = sitting.export()
    sitting.export("--make-up", out="rattrapage")
    given, make_up = sitting.given(), sitting.given("make_up")["ARNAUD Zoé"]
    classmate = next(name for name in NAMES if given[name] == make_up)
    row = sitting.grade({"ARNAUD Zoé.ipynb": sitting.right(subjects[classmate], **NO_NAME)})["ARNAUD Zoé"]
    assert row["variant"] == given["ARNAUD Zoé"]
    assert any(f"a l'énoncé du sujet {make_up}" in each for each in row["look"])
    assert sitting.correct(f"ARNAUD Zoé;{make_up}") == 0
    row = sitting.teacher.results()["ARNAUD Zoé"]
    assert (row["variant"], row["questions"]["admis"]) == (make_up, 6)


def test_a_copy_is_listed_where_the_test_and_its_make_up_compete(sitting):
    subjects, make_ups = sitting.export(), sitting.export("--make-up", out="rattrapage")
    names = sorted(path.name for path in (sitting.home / "rattrapage").glob("*.ipynb"))
    assert names[1] == "BLANC Yann - interro - rattrapage.ipynb"
    sitting.grade({names[1]: sitting.right(make_ups["BLANC Yann"], **NO_NAME)}, folder="tard")
    copies = {
        "BLANC Yann - interro.ipynb": sitting.right(
            subjects["BLANC Yann"], admis="def admis(n):\n    return 1"
        ),
        "DIAZ Wanda.py": sitting.variants[sitting.given()["DIAZ Wanda"]].solution("admis"),
    }
    looks = {name: " ".join(row["look"]) for name, row in sitting.grade(copies).items()}
    assert "a rendu le contrôle et son rattrapage" in looks["BLANC Yann"]
    assert (
        "le contrôle ou son rattrapage" in looks["DIAZ Wanda"] and "sans le notebook" in looks["DIAZ Wanda"]
    )


def test_undoing_never_deals_the_subjects_anew(sitting):
    subjects = sitting.export()
    while any(not entry["is_undone"] for entry in sitting.teacher.history()):
        sitting.teacher.change("undo")
    (sitting.home / "liste.csv").write_text(CLASS_LIST.replace("ARNAUD", "ABEL;Nina\nARNAUD"))
    again = sitting.export(out="encore")
    assert {name: again[name] for name in NAMES} == subjects


def test_a_teachers_mark_holds_for_the_variant_on_which_it_was_given(sitting):
    subjects, given, teacher = sitting.export(), sitting.given(), sitting.teacher
    sitting.grade({"ARNAUD Zoé.ipynb": sitting.right(subjects["BLANC Yann"], **NO_NAME)})
    teacher.give("ARNAUD Zoé", 1, question="redaction_liste")
    assert teacher.results()["ARNAUD Zoé"]["questions"]["redaction_liste"] == 1
    assert sitting.correct(f"ARNAUD Zoé;{given['BLANC Yann']}") == 0
    assert teacher.results()["ARNAUD Zoé"]["questions"]["redaction_liste"] is None
    assert sitting.correct(f"ARNAUD Zoé;{given['ARNAUD Zoé']}") == 0
    assert teacher.results()["ARNAUD Zoé"]["questions"]["redaction_liste"] == 1


@pytest.mark.parametrize("name", ["ARNOT Zoé", "Personne"])
def test_a_correction_that_names_nobody_changes_nothing(sitting, capsys, name):
    subjects = sitting.export()
    sitting.grade({"BLANC Yann.ipynb": sitting.right(subjects["BLANC Yann"])})
    assert sitting.correct(f"BLANC Yann;1\n{name};2") == 2
    assert name in capsys.readouterr().err and not any(sitting.given("sat").values())


def test_a_subject_whose_line_was_spread_out_is_graded_as_any_other(sitting):
    subject = sitting.right(sitting.export()["BLANC Yann"])
    spread = subject.replace('use_subject(\\"examples\\", ', 'use_subject(\\n  \\"examples\\",\\n  ')
    assert spread != subject
    row = sitting.grade({"BLANC Yann.ipynb": spread})["BLANC Yann"]
    assert (row["questions"]["admis"], row["look"]) == (6, [])


def test_files_named_after_the_class_go_to_the_students_who_signed_them(sitting):
    subjects = sitting.export()
    copies = {
        "Groupe bleu - interro.ipynb": sitting.right(subjects["BLANC Yann"]),
        "Groupe bleu - interro (1).ipynb": sitting.right(subjects["DIAZ Wanda"]),
    }
    results = sitting.grade(copies)
    assert [results[name]["questions"]["admis"] for name in ("BLANC Yann", "DIAZ Wanda")] == [6, 6]


def test_a_test_hands_out_the_files_that_it_names_and_no_other(sitting):
    write_master(sitting.course, "interro", edited(TEST, "Elle est notée", "Lisez notes.csv. Elle est notée"))
    for name in ("notes.csv", "corrige.txt", "essai.py"):
        (sitting.course / "source/interro" / name).write_text("1\n")
    assert run(sitting.course, "build", "interro") == 0
    sitting.export()
    beside = [path.name for path in (sitting.home / "sujets").glob("[!.]*") if path.suffix != ".ipynb"]
    assert beside == ["notes.csv"]


def test_a_bare_answer_goes_by_the_record_and_with_no_record_it_is_no_zero(sitting):
    subjects, given = sitting.export(), sitting.given()
    code = sitting.variants[given["DIAZ Wanda"]].solution("admis")
    copies = {
        "DIAZ Wanda.py": code,
        "Visiteur.py": code,
        "Invitée.ipynb": sitting.right(subjects["ÉLIE Vic"], **NO_NAME),
    }
    results = sitting.grade(copies, "--add-students")
    assert results["DIAZ Wanda"]["questions"]["admis"] == results["Invitée"]["questions"]["admis"] == 6
    assert results["Visiteur"]["score"] is None and "quel sujet" in results["Visiteur"]["remarks"][0]


def test_a_copy_that_moves_to_another_student_is_listed(sitting):
    subjects = sitting.export()
    sitting.grade({"BLANC Yann.ipynb": sitting.right(subjects["BLANC Yann"])})
    teacher = sitting.teacher
    teacher.change(
        "move",
        versions=[teacher.version("BLANC Yann")],
        to_class="1G",
        to_student=teacher.id_of("ARNAUD Zoé"),
    )
    assert any("avait reçu le sujet" in each for each in teacher.results()["ARNAUD Zoé"]["look"])


def test_a_homework_can_be_handed_out_by_name_with_the_files_beside_it(sitting, capsys):
    subjects = sitting.export(stage="ecarts")
    assert sorted(carried(subjects["DIAZ Wanda"])) == ["etendue.cases", "etendue.json"]
    assert (sitting.home / "sujets/outil.py").is_file()
    assert run(sitting.course, "export", "subjects", "ecarts", "--class", "1G", "--make-up") == 2
    assert "pas de variantes" in capsys.readouterr().err


def test_a_mistyped_class_or_a_stale_build_gives_no_subject(sitting, capsys):
    sitting.export()
    assert run(sitting.course, "export", "subjects", "interro", "--class", "1F") == 2
    assert "Classes: 1G." in capsys.readouterr().err and not (sitting.course / "classes/1F").exists()
    write_master(sitting.course, "interro", edited(TEST, "7 + 2 * numero", "6 + 2 * numero"))
    assert run(sitting.course, "export", "subjects", "interro", "--class", "1G") == 2
    assert "Run `autograder build`" in capsys.readouterr().err
