"""Moodle's grading worksheet, as Moodle writes it and as spreadsheets save it again."""

import csv
import io
import zipfile
from datetime import UTC, datetime

import pytest

from autograder.course import Course
from autograder.gradebook import journal
from autograder.gradebook.worksheets import keep_worksheet
from autograder.intake.deposit import open_class
from autograder.intake.handouts import Handouts
from autograder.intake.worksheet import Worksheet
from autograder.marking.mark import Mark, MarkedCopy
from autograder.messages import say
from autograder.model import CannotGrade
from autograder.recovery.work import read_submission
from autograder.results.publish import publish
from tests.grading.copies import (
    ROOT,
    WRITTEN,
    Copy,
    file_made_up,
    grade,
    moodle,
    new_course,
    read_csv,
    write_zip,
)

STAGE = "05_pipeline"
LANGUAGES = {
    "en": (
        "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments",
        "Participant ",
        ".",
    ),
    "fr": (
        "Identifiant,Nom complet,Groupe,Note,Note maximale,"
        "Dernière modification (note),Feedback par commentaires",
        "Participant",
        ",",
    ),
    "pt": (
        "Identificador,Nome completo,Grupo,Nota,Nota máxima,"
        "Última modificação (nota),Comentários de feedback",
        "Participante",
        ",",
    ),
}
MARK, DATE, COMMENT = 3, 5, 6


def table(names, language="fr", group=""):
    header, participant, point = LANGUAGES[language]
    rows = [
        [f"{participant}{n}", name, group, "", f"100{point}00", "-", ""] for n, name in enumerate(names, 101)
    ]
    return [header.split(","), *rows]


def saved(rows, encoding="utf-8-sig", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def cells(data):
    return list(csv.reader(io.StringIO(data.decode(), newline="")))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("course"))


@pytest.fixture
def fill(tmp_path, course):
    """Fill a sheet for a class in which every copy has a third of the points."""
    assignment, handouts = Course(ROOT).assignment(STAGE), Handouts.of(Course(ROOT))
    marks = tuple(Mark(each.id, each.maximum / 3, each.maximum) for each in assignment.questions)

    def fill(data, files=None):
        start = datetime.now(UTC).replace(microsecond=0)
        sheet = Worksheet.read(data, "sheet.csv")
        archive = write_zip(tmp_path / "c.zip", files or moodle({"01 Élève": Copy(STAGE)}))
        with open_class(archive, STAGE, handouts, sheet.participants) as (submissions, _):
            copies = {each.sender: read_submission(each, assignment, handouts)[0][0] for each in submissions}
        marked = {
            each: MarkedCopy(copy, marks if copy.status.gradable else ()) for each, copy in copies.items()
        }
        gradebook = file_made_up(course, STAGE, marked)
        with gradebook.writing() as record:
            keep_worksheet(record, gradebook.classroom, STAGE, data)
            journal.log(record, say("history.worksheet", stage=STAGE, file="sheet.csv"))
        fill.notes = publish(gradebook, STAGE, tmp_path / "out").worksheet.notes
        filled = cells((tmp_path / "out" / "worksheet.csv").read_bytes())
        for row in filled[1:]:
            if row[DATE] != "-":
                assert start <= datetime.fromisoformat(row[DATE]) <= datetime.now(UTC)
                row[DATE] = "now"
        return filled

    return fill


def test_only_final_marks_are_filled_in_and_the_rest_is_explained(tmp_path):
    students = {
        "Élève 01": Copy(STAGE).solved(),
        "Élève 02": Copy(STAGE).solved(WRITTEN),
        "Élève 03": b"{",
        "Élève 04": Copy(STAGE),
    }
    sheet = tmp_path / "sheet.csv"
    sheet.write_bytes(original := saved(table([*students, "Élève 05"])))
    archive, out = write_zip(tmp_path / "c.zip", moodle(students)), tmp_path / "out"

    run = grade(
        new_course(tmp_path / "course", brief=True),
        STAGE,
        archive,
        "--out",
        out,
        "--worksheet",
        sheet,
        "--out-of",
        10,
    )

    assert run.returncode == 0, run.stderr
    assert sheet.read_bytes() == original
    grades, filled = read_csv(out / "grades.csv"), read_csv(out / "worksheet.csv")
    automatic = sum(q.maximum for q in Course(ROOT).assignment(STAGE).questions if not q.manual)
    assert (float(grades[0]["score"]), grades[0]["max_score"]) == (automatic / 2, "10")
    assert (grades[4]["student"], grades[4]["status"], grades[4]["score"]) == ("Élève 05", "missing", "")
    assert [row["Note"] for row in filled] == [f"{automatic * 5:.0f},00", "", "", "0,00", ""]
    assert "en attente" in filled[1]["Feedback par commentaires"]
    assert "tronqué" in filled[2]["Feedback par commentaires"]
    assert "des réponses restent à corriger : Élève 02" in run.stdout


@pytest.mark.parametrize(("language", "mark"), [("en", "33.33"), ("fr", "33,33"), ("pt", "33,33")])
def test_nothing_changes_but_the_mark_its_date_and_the_comment(fill, language, mark):
    rows = table(["Élève 01", "Élève 02"], language)
    filled = fill(saved(rows))
    rows[1][MARK], rows[1][DATE], rows[1][COMMENT] = mark, "now", "[Correction automatique : 6,67 sur 20.]"
    assert filled == rows


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "resave",
    [
        lambda rows: saved(rows, "cp1252", delimiter=";"),
        lambda rows: saved(rows, "utf-16", delimiter="\t"),
        lambda rows: saved(rows, "utf-8", quoting=csv.QUOTE_ALL, lineterminator="\r"),
        lambda rows: saved([["Notes du devoir"], [], *rows, [""] * 7, ["Moyenne", "", "", "12"]]),
        lambda rows: b"sep=;\n" + saved([["", *row, ""] for row in rows], "utf-8", delimiter=";"),
        lambda rows: saved([[f" {header.upper()} " for header in rows[0]], *rows[1:]]),
        lambda rows: saved([[line] for line in saved(rows, "utf-8").decode().splitlines()], delimiter=";"),
    ],
)
def test_a_sheet_saved_again_gives_the_same_result(fill, language, resave):
    rows = table(["Élève 01", "Élève à l’œuvre"], language)
    assert fill(resave(rows)) == fill(saved(rows))


def test_the_teachers_comment_is_kept_and_ours_is_replaced(fill):
    rows = table(["Élève 01", "Élève 02"])
    rows[1][MARK], rows[1][COMMENT] = "10,00", "Bien.\nContinuez [vite]. [Correction automatique : 2 sur 20.]"
    rows[2][MARK] = "50,00"
    filled = fill(saved(rows))
    assert filled[1][COMMENT] == "Bien.\nContinuez [vite]. [Correction automatique : 6,67 sur 20.]"
    assert [row[MARK] for row in filled[1:]] == ["33,33", "50,00"]
    assert fill.notes["replaced"] == ["Élève 01"]


def test_the_teachers_own_comment_goes_back_as_it_was_written(fill):
    rows = table(["Élève 01", "Élève 02"])
    rows[1][COMMENT] = rows[2][COMMENT] = "- bien"
    assert [row[COMMENT][:8] for row in fill(saved(rows))[1:]] == ["- bien [", "- bien"]


def test_team_work_goes_to_the_group_whatever_its_number(fill, tmp_path):
    rows = table(["Élève 01", "Élève 02", "Élève 03"], group="Groupe B")
    rows[1][2] = "Groupe A"
    filled = fill(saved(rows), moodle({"Groupe B": Copy(STAGE)}, first=101))
    assert [row[MARK] for row in filled[1:]] == ["", "33,33", "33,33"]
    # Moodle would read the group's 101 as the number of Élève 01, who is not in it.
    with zipfile.ZipFile(tmp_path / "out" / "feedback-moodle.zip") as archive:
        assert [name.split("_")[1] for name in archive.namelist()] == ["102", "103"]


def test_other_archives_are_matched_by_name_but_never_between_namesakes(fill):
    files = dict.fromkeys(
        ["01_eleve.ipynb", "02_eleve.ipynb", "03_eleve.ipynb", "03_eleve(1).ipynb", "x.ipynb"], Copy(STAGE)
    )
    filled = fill(saved(table(["Élève 01", "Élève 02", "Élève 02", "Élève 03"])), files)
    assert [row[MARK] for row in filled[1:]] == ["33,33", "", "", ""]
    assert (len(fill.notes["namesakes"]), fill.notes["no-row"]) == (3, ["x"])


def test_no_cell_becomes_a_formula_or_html(fill):
    filled = fill(saved(table(["=1+1", "a;@b"])), moodle({"a": {"<b>;=1.pdf": ""}}))
    assert [row[1] for row in filled[1:]] == ["'=1+1", "a;'@b"]
    assert "&lt;b&gt;;'=1.pdf" in filled[1][COMMENT]


def without(column):
    return saved([row[:column] + row[column + 1 :] for row in table(["Élève 01"])])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "pas une feuille d'évaluation de Moodle"),
        (b"PK\x03\x04", "pas un classeur"),
        (without(5), "Dernière modification"),
        (without(4), "barème"),
        (saved(table([])), "aucun participant"),
        (saved(table(["Élève 01"])).replace(b'"100,00"', b"cent"), "ligne 2.*Note maximale.*cent"),
        (saved(table(["Élève 01"])).replace(b"Participant101", b"101"), "ligne 2.*101"),
        (saved(table(["Élève 01"])).replace(b"101", b"901"), "le même devoir"),
    ],
)
def test_a_sheet_that_cannot_serve_is_refused_with_the_cause(fill, data, cause):
    with pytest.raises(CannotGrade, match=cause):
        fill(data)
