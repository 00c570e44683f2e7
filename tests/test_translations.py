"""The grader in English and in Portuguese, and the same marks in every language."""

import json
import re
import shutil
import subprocess
import sys

import openpyxl
import pytest

from autograder import TestSuite
from autograder.casebook import read_casebook
from autograder.cli import COMMANDS, main
from autograder.course import Course
from autograder.gradebook import journal
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.stage import StageRecord
from autograder.intake.worksheet import Worksheet
from autograder.messages import LANGUAGES, language, say, use_language
from autograder.results.publish import publish
from autograder.results.worksheet import fill_worksheet
from tests.english_course import (
    ANSWERS,
    RIGHT,
    STAGE,
    answered,
    build_course,
    class_archive,
    foreign,
    succeeding,
)
from tests.export.platforms import in_vpl
from tests.grading.copies import read_csv, read_results, recorded

# Choosing


@pytest.fixture
def lone(tmp_path, monkeypatch):
    """A program that fails its one case, in the current folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.py").write_text("print(3)")
    (tmp_path / "p.cases").write_text("case=a\ninput=1\noutput=2\n")
    return ["test", "p.py", "--cases", "p.cases"]


@pytest.mark.parametrize(
    ("setting", "options", "expected"),
    [
        (None, [], "Attendu"),
        (None, ["--lang", "EN"], "Expected"),
        (None, ["--lang=pt_BR"], "Esperado"),
        ('\ufefflanguage = "pt-BR"\r\n', [], "Esperado"),
        ("language = 'pt'", ["--lang", "fr"], "Attendu"),
        ("# nothing yet\n", [], "Attendu"),
    ],
)
def test_the_option_comes_before_the_courses_setting(lone, tmp_path, capsys, setting, options, expected):
    if setting:
        (tmp_path / "course.toml").write_bytes(setting.encode())
    assert main([*lone, *options]) == 1
    assert expected in capsys.readouterr().out


@pytest.mark.parametrize("setting", ['language = "de"', "language = pt", 'lang = "pt"', "language = 3"])
def test_a_mistyped_setting_is_refused_with_its_file(lone, tmp_path, capsys, setting):
    (tmp_path / "course.toml").write_text(setting)
    assert main(lone) == 2
    assert re.search(r'course\.toml: .* language = "en"', capsys.readouterr().err)


def test_an_unknown_language_is_refused(lone, capsys):
    assert main([*lone, "--lang", "de"]) == 2
    assert "fr, en, pt" in capsys.readouterr().err
    assert "fr, en, pt" in TestSuite("p.py", "p.cases", lang="de").evaluate().error


@pytest.mark.parametrize("command", ["test", *COMMANDS])
def test_each_help_shows_the_option(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert capsys.readouterr().out.count("--lang fr|en|pt") == 1


def test_a_suite_keeps_its_language_to_itself(lone):
    report = TestSuite("p.py", "p.cases", lang="pt-BR").evaluate()
    assert language() == "fr"
    assert "Esperado" in str(report) and 'lang="pt-BR"' in report._repr_html_()
    assert foreign(report._repr_html_(), "pt") == []


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("fr", "0 point|0,5 point|1 point|1,5 point|2 points|2,25 points"),
        ("en", "0 points|0.5 points|1 point|1.5 points|2 points|2.25 points"),
        ("pt", "0 ponto|0,5 ponto|1 ponto|1,5 ponto|2 pontos|2,25 pontos"),
    ],
)
def test_plurals_and_decimal_marks(code, expected):
    use_language(code)
    assert "|".join(say("stub.points", count=count) for count in (0, 0.5, 1.0, 1.5, 2, 2.25)) == expected


def test_a_sentence_with_no_plural_takes_a_count_too():
    assert say("desk.told.outdated", count=2, names="a, b").endswith("a, b.")


# What was stored in another language


def test_built_cases_keep_the_courses_hints_and_change_the_generic_ones(root):
    french = read_casebook(root / "casos/palier_lire.cases")
    use_language("en")
    english = read_casebook(root / "casos/palier_lire.cases")
    assert [each.hint for each in english.guide.mistakes] == [each.hint for each in french.guide.mistakes]
    assert [case.input for case in english.cases] == [case.input for case in french.cases]
    titles = {before.name: after.name for before, after in zip(french.cases, english.cases, strict=True)}
    assert titles["l'exemple de l'énoncé"] == "l'exemple de l'énoncé"
    assert titles["un petit exemple (2)"] == "a small example (2)"


# A course in English


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return build_course(tmp_path_factory.mktemp("course"), "en")


@pytest.fixture(scope="module")
def graded(course):
    """By language: the results of one class. It has a copy from a Capytale export in Portuguese."""
    succeeding(course, "export", "capytale", STAGE, "--lang", "pt", "--out", "capytale")
    program = "gravar_arquivo(\"twice.py\", r'''\nprint(2 * int(input()))\n''')"
    exported = course / "capytale/sums_tarefa.ipynb"
    others = {"Hal": answered(exported, {**RIGHT, "twice": program}), "Ivy": answered(exported, {})}
    (course / "class.zip").write_bytes(class_archive(course, **others))
    for code in LANGUAGES:
        option = [] if code == "en" else ["--lang", code]
        succeeding(course, "grade", STAGE, "class.zip", "--class", code, "--jobs", "1", *option)
    return {code: course / "classes" / code / "results" / STAGE for code in LANGUAGES}


def pages(folder):
    return {path.name: path.read_text("utf-8") for path in folder.rglob("*.html")}


def test_one_mark_whatever_the_language(graded):
    def marks(code):
        rows = read_results(graded[code]).items()
        return {name: (row["status"], row["questions"], len(row["look"])) for name, row in rows}

    assert marks("fr") == marks("en") == marks("pt")
    assert marks("en")["Hal"][1] == {"half": 1.5, "twice": 2, "why": 0}
    assert marks("en")["Ivy"][1] == marks("en")["Flo"][1] == {"half": 0, "twice": 0, "why": 0}
    assert len({tuple(read_csv(folder / "grades.csv")[0]) for folder in graded.values()}) == 1
    assert read_csv(graded["pt"] / "grades.csv")[0]["half"] == "1.5"


@pytest.mark.parametrize(
    ("code", "tag", "score", "header"),
    [("en", "en", "3.5 / 4.5", "Mark / 4.5"), ("pt", "pt-BR", "3,5 / 4,5", "Nota / 4,5")],
)
def test_the_results_speak_one_language(graded, code, tag, score, header):
    written = pages(graded[code])
    assert len(written) == len(ANSWERS) + 4 and score in written["Ada.html"]
    assert {name: foreign(page, code) for name, page in written.items()} == {name: [] for name in written}
    assert {found for page in written.values() for found in re.findall(r' lang="(.*?)"', page)} == {tag}
    assert openpyxl.load_workbook(graded[code] / "marks.xlsx").active["B1"].value == header
    assert foreign(pages(graded["fr"])["Bob.html"], code)


@pytest.mark.parametrize(("stored", "asked"), [("fr", "en"), ("en", "pt"), ("pt", "fr")])
def test_results_are_redrawn_as_if_graded_in_that_language(course, graded, tmp_path, stored, asked):
    use_language(asked)
    publish(Gradebook(Course(course), Classroom(course, stored)), STAGE, tmp_path)
    # The report names its class, and each class bears the name of its language.
    renamed = {name: re.sub(rf"· {stored}\b", f"· {asked}", page) for name, page in pages(tmp_path).items()}
    assert renamed == pages(graded[asked])
    assert (tmp_path / "grades.csv").read_bytes() == (graded[asked] / "grades.csv").read_bytes()


def test_a_settled_look_and_our_comment_in_moodle_are_known_in_another_language(course, graded, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
        "Participant 106,Flo,,9,-,See me. [Correction automatique : 1 sur 4.]"
    )
    gradebook = Gradebook(Course(course), Classroom(course, "fr"))
    use_language("fr")
    flo = recorded(course, STAGE, "fr")["Flo"]
    assert flo.concerns
    with gradebook.writing() as record:
        StageRecord(record, gradebook.course.assignment(STAGE)).settle(flo.student, True)
        entry = journal.log(record, say("history.settled", stage=STAGE, name="Flo"))
    use_language("pt")
    flo = recorded(course, STAGE, "fr")["Flo"]
    gradebook.set_undone(entry.id, True)
    assert flo.concerns == [] and flo.all_concerns
    filled = fill_worksheet(Worksheet.read(sheet.read_bytes(), sheet.name), [flo], 4.5).content.decode()
    assert "Flo,0.00,9" in filled and 'See me. [Correção automática: 0 de 4,5.]"' in filled


def test_a_released_notebook_speaks_the_courses_language_far_from_the_course(course, tmp_path):
    shutil.copytree(course / "casos", tmp_path / "casos")
    cells = json.loads((course / "release" / STAGE / f"{STAGE}.ipynb").read_bytes())["cells"]
    assert foreign("\n".join("".join(cell["source"]) for cell in cells), "en") == []
    code = "\n".join(["".join(cells[2]["source"]), ANSWERS["Ed"]["half"], "".join(cells[5]["source"])])
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert "Hint" in done.stdout and foreign(done.stdout, "en") == []


def test_the_exports_take_their_language_with_them(course, graded, tmp_path):
    succeeding(course, "export", "vpl", "twice", "--lang", "pt", "--out", tmp_path / "activity")
    told = in_vpl(tmp_path / "activity", tmp_path, {"twice.py": "print(2 * int(input('n?')))"})
    assert "Dica" in told and foreign(told, "pt") == []
    assert foreign((tmp_path / "activity/twice.html").read_text("utf-8"), "pt") == []

    shutil.copy(course / "capytale/voisins_capytale.py", tmp_path)
    code = (
        "from voisins_capytale import gravar_arquivo\nfrom autograder import TestSuite\n"
        "gravar_arquivo('twice.py', 'print(1)')\nTestSuite('twice.py').run()"
    )
    command = [sys.executable, "-S", "-E", "-X", "utf8", "-c", code]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert "Esperado" in done.stdout and foreign(done.stdout, "pt") == []
