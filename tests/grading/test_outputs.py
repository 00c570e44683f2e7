"""grades.csv, the feedback pages and the class report."""

import re
from dataclasses import replace
from html import unescape
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course import Course
from autograder.gradebook import journal
from autograder.gradebook.scaling import Scaling, set_scaling
from autograder.gradebook.stage import StageRecord
from autograder.intake.status import Status
from autograder.intake.submission import Sender
from autograder.marking.mark import Mark, MarkedCopy
from autograder.messages import say
from autograder.recovery.copy import Copy
from autograder.results.data_files import as_text_cell, csv_bytes
from autograder.results.publish import publish
from tests.grading.copies import ROOT, file_made_up, grade, new_course, read_csv, read_results, solution

STAGE = "05_pipeline"


def words(html):
    html = re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", html)
    return " ".join(unescape(html).split())


def test_the_sample_class(tmp_path):
    course = new_course(tmp_path)
    run = grade(course, STAGE, ROOT / "examples" / "classe")

    assert run.returncode == 0, run.stderr
    out = course / "results" / STAGE
    rows = read_csv(out / "grades.csv")
    assert (
        list(rows[0])[:5] == ["student", "status", "score", "max_score", "remarks"]
        and rows[0]["EP07_06"] == "14"
    )
    assert {row["status"] for row in rows} == set(Status)
    assert [row["student"][-2:] for row in rows if row["score"] == "14"] == ["01", "04", "07", "11", "14"]

    report = (out / "report.html").read_text(encoding="utf-8")
    first_topic = words(report.split('<div class="topic">')[1])
    assert first_topic.startswith("4 sur 14 Le vote Question 1 · Le programme EP07_06 à égalité de voix")
    assert sorted(re.findall(r"Élève (\d+)", first_topic)) == ["02", "06", "09", "13"]
    to_look_at = words(report.partition('<section id="to-look-at">')[2].partition("</section>")[0])
    assert re.findall(r"Élève (\d+)", to_look_at) == ["11", "15", "16", "17"]
    results = read_results(out)
    assert [name[-2:] for name, row in results.items() if row["look"]] == ["11", "15", "16", "17"]
    assert [(row["status"], row["score"], row["max_score"]) for row in results.values()] == [
        (row["status"], float(row["score"]) if row["score"] else None, 20) for row in rows
    ]
    assert all((out / unquote(link)).exists() for link in re.findall(r'href="([^#"]+)"', report))

    pages = {path.stem: path.read_text(encoding="utf-8") for path in (out / "feedback").iterdir()}
    assert len(pages) == 16
    assert "Piste (le vote)" in words(pages["Élève 02"]) and "Attendu" in pages["Élève 02"]
    assert "Ce n'est pas un zéro" in words(pages["Élève 16"])
    secrets = [*solution(STAGE, "EP07_06").split("\n")[1:], *solution(STAGE, "redaction_lecture").split("\n")]
    for page in [report, *pages.values()]:
        assert not re.search(r"<script|<link|@import|url\(|src=\"(?!data:)", page)
        shown = words(page)
        assert not [line for line in secrets if len(line) > 40 and line.strip() in shown]


@pytest.fixture(scope="module")
def assignment():
    return Course(ROOT).assignment(STAGE)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("course"))


def test_a_page_accounts_for_every_point(tmp_path, course, assignment):
    program, first, second = (question.id for question in assignment.questions if question.maximum)
    marks = (
        Mark(program, 7, 14, notes=("Le test a échoué.",), concerns=("Réponses apprises par cœur ?",)),
        Mark(first, None, 3),
        Mark(second, None, 3),
    )
    gradebook = file_made_up(course, STAGE, {Sender("a", "a"): MarkedCopy(Copy(Status.GRADED), marks)})
    with gradebook.writing() as record:
        stage = StageRecord(record, gradebook.course.assignment(STAGE))
        [student] = stage.roster.present
        stage.give(student, first, 1.5, "Et la partie c ?")
        record.put(replace(stage.counting(student), penalty=1))
        set_scaling(record, Scaling(100))
        journal.log(record, say("history.scaling"))
    publish(gradebook, STAGE, tmp_path)

    (row,) = read_csv(tmp_path / "grades.csv")
    assert [*row.values()][2:4] + [*row.values()][-3:] == [
        "37.5",
        "100",
        "35",
        "7.5",
        "à corriger",
    ]
    assert all(part in row["remarks"] for part in ("par cœur", "Retard", "encore 15 points"))
    page = words((tmp_path / "feedback" / "a.html").read_text(encoding="utf-8"))
    for part in (
        "37,5 / 100",
        "7 / 14",
        "Le test a échoué.",
        "1,5 / 3",
        "Et la partie c ?",
        "retard −1",
        "pas encore",
    ):
        assert part in page
    assert "par cœur" not in page
    assert "par cœur" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_another_class_leaves_nothing_of_ours_from_the_earlier_one(tmp_path, course):
    (tmp_path / "feedback").mkdir()
    (tmp_path / "feedback" / "notes.html").write_text("Mine")
    for student in (Sender("a", "a", "1", "a_1_assignsubmission_file_"), Sender("b", "b")):
        publish(file_made_up(course, STAGE, {student: MarkedCopy(Copy(Status.UNREADABLE))}), STAGE, tmp_path)
        assert (tmp_path / "feedback-moodle.zip").exists() == bool(student.moodle_prefix)
        assert {page.stem for page in (tmp_path / "feedback").iterdir()} == {student.name, "notes"}


def test_names_and_remarks_stay_text(tmp_path, course):
    names = ["<img src=x>", "=1+1", "../a", "A", "a", "é" * 300]
    marked = MarkedCopy(Copy(Status.UNREADABLE, ("@<img src=y>",)))
    senders = [Sender(str(rank), name) for rank, name in enumerate(names)]
    publish(file_made_up(course, STAGE, dict.fromkeys(senders, marked)), STAGE, tmp_path)

    pages = list((tmp_path / "feedback").iterdir())
    assert len({page.name.lower() for page in pages}) == len(names)
    assert not any(b"<img" in page.read_bytes() for page in [*pages, tmp_path / "report.html"])
    rows = read_csv(tmp_path / "grades.csv")
    assert "'=1+1" in [row["student"] for row in rows]
    assert {(row["score"], row["remarks"]) for row in rows} == {("", "'@<img src=y>")}


@given(st.text(alphabet='=+-@;,\t "a'))
def test_no_cell_starts_a_formula_with_either_separator(cell):
    line = csv_bytes([["x", as_text_cell(cell)]]).decode().removeprefix("x,")
    pieces = [piece.strip(' \t"\r\n') for piece in re.split("[;\t]", line)]
    assert cell == "-" or not any(piece.startswith(tuple("=+-@")) for piece in pieces)
