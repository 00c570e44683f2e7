"""A teacher composes an assignment, gives the course's test to 24 students, and marks it at the desk."""

import io
import json
import re
import shutil
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from autograder.course import Course
from tests.browser.desk import Desk
from tests.browser.lab import student_server
from tests.grading.copies import zipped
from tests.subjects.copies import answered

CLASS_LIST = """
    ARNAUD Zoé, BLANC Yann, COSTA Xavier, DIAZ Wanda, ÉLIE Vic, FAURE Ugo, GARNIER Tom, HAMEL Sara,
    IMBERT Rémi, JOLY Quitterie, KLEIN Paul, LOPEZ Ophélie, MARTIN Noé, NOËL Maya, OLIVIER Léa, PETIT Karim,
    QUENTIN Jade, ROUX Inès, SIMON Hugo, TRAN Gaël, URBAIN Fanny, VIDAL Enzo, WEBER Dalia, XU Chloé
"""
NAMES = [name.strip() for name in CLASS_LIST.split(",")]
ABSENT, SWAPPING, NEIGHBOUR, COPYING = NAMES[2], NAMES[5], NAMES[6], NAMES[9]


@pytest.fixture(scope="module")
def served(root, tmp_path_factory):
    """The real course, with no class yet."""
    home = tmp_path_factory.mktemp("teacher")
    for folder in ("source", "exercises", "casos", "release", "variants", "notebooks"):
        shutil.copytree(root / folder, home / "course" / folder)
    shutil.copy(root / "nbgrader_config.py", home / "course")
    with student_server(home, "--teacher", "course") as address:
        yield home / "course", address


def downloaded(page, button):
    with page.expect_download() as download:
        page.locator(button).click()
    return download.value.path().read_bytes()


def subjects_in(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        return {name.split(" - ")[0]: (name, files.read(name)) for name in files.namelist()}


def test_a_teacher_composes_an_assignment_with_no_terminal(page, served):
    desk = Desk(page, *served)
    desk.tab("Sujets")
    with desk.redrawing():
        page.locator("#new-assignment").click()
    page.locator("[data-question='03_vote/prediction_kpp']").check()
    expect(page.locator("#compose-notes")).to_contain_text("se sert de element_majoritaire")
    for question in ("03_vote/element_majoritaire", "01_distances/distance_manhattan"):
        page.locator(f"[data-question='{question}']").check()
    page.get_by_label("Descendre (La distance de Manhattan)").click()
    page.get_by_label("Points (La distance de Manhattan)").fill("2,5")
    page.locator("#compose-title").fill("Révisions du vote")
    page.reload()
    desk.wait()
    expect(page.locator("#totals")).to_have_text("Sur 10,5, en 30 minutes")
    expect(page.locator("#student-version h2").nth(1)).to_have_text(
        "Question 2 · La distance de Manhattan (2,5 points)"
    )
    expect(page.locator("#student-version")).not_to_contain_text("abs(")
    with desk.redrawing():
        page.locator("#save-assignment").dblclick()
    expect(page.locator("#stage")).to_have_value("revisions_du_vote")
    assert "Question 3 · L'algorithme complet" in (
        desk.course / "release/revisions_du_vote/revisions_du_vote.ipynb"
    ).read_text("utf-8")
    assert "La distance de Manhattan" in downloaded(page, "#paper-subject").decode()


def test_a_class_sits_a_test_with_a_make_up_and_a_swapped_subject(page, served):
    desk = Desk(page, *served)
    variants = Course(desk.course).assignment("controle").variants
    desk.new_class("1G3")
    desk.tab("Classe")
    page.locator("#pasted-list").fill("\n".join(name.replace(" ", "\t") for name in NAMES))
    page.get_by_role("button", name="Lire la liste").click()
    desk.submit()
    desk.choose("stage", "controle")
    desk.tab("Sujets")
    subjects = subjects_in(downloaded(page, "#notebooks-subjects"))
    make_ups = subjects_in(downloaded(page, "#notebooks-make-up"))
    rows = [row.split("\t") for row in page.locator("#given tbody tr").all_inner_texts()]
    first, second = ({row[0]: row[column] for row in rows} for column in (1, 2))
    assert sorted(subjects) == sorted(NAMES) and sorted(first.values()) == sorted([*variants] * 3)
    printed = downloaded(page, "#paper-subjects").decode()
    assert all(name in printed for name in NAMES)

    copies = {file: answered(content, variants[first[name]]) for name, (file, content) in subjects.items()}
    del copies[subjects[ABSENT][0]]
    copies[make_ups[ABSENT][0]] = answered(make_ups[ABSENT][1], variants[second[ABSENT]])
    copies[subjects[SWAPPING][0]] = answered(subjects[NEIGHBOUR][1], variants[first[NEIGHBOUR]])
    copies[subjects[COPYING][0]] = answered(subjects[COPYING][1], variants[first[NAMES[10]]])
    desk.drop("controle.zip", zipped(copies), re.compile(r"24\scopies corrigées"))

    desk.tab("À regarder")
    expect(page.locator("#looks tbody th")).to_have_text([SWAPPING, COPYING])
    expect(desk.row(COPYING)).to_contain_text(f"juste pour le sujet {first[NAMES[10]]}")
    with desk.redrawing():
        desk.row(SWAPPING).get_by_role("link").first.click()
    expect(page.locator(".told")).to_contain_text(f"l'énoncé du sujet {first[NEIGHBOUR]}")
    expect(page.locator("#variant")).to_have_value(first[SWAPPING])
    page.locator("#variant").select_option(first[NEIGHBOUR])
    page.get_by_role("button", name="Noter sur ce sujet").click()
    expect(page.locator("#outcome")).to_contain_text(re.compile(r"1\scopie corrigée"))

    desk.tab("Corriger")
    for _ in range(2):
        variant = variants[page.locator("#who .tag").first.inner_text().split()[-1]]
        [statement] = [slot.master.source for slot in variant.slots if "## Question 1" in slot.master.source]
        expect(page.locator(".reference")).to_contain_text(re.search(r"\| 1 \| (\(.*?\))", statement)[1])
        page.get_by_label("Réponse suivante").click()

    desk.tab("Télécharger")
    feedback = downloaded(page, "#paper-feedback").decode()
    assert all(name in feedback for name in NAMES)
    assert openpyxl.load_workbook(desk.download("Tableau des notes")).active.max_row > len(NAMES)
    results = json.loads((desk.course / "classes/1G3/results/controle/results.json").read_bytes())["students"]
    code_points = {row["student"]: row["questions"]["vote_pondere"] for row in results}
    assert [name for name in NAMES if code_points[name] != 4] == [COPYING]
    marked_on = {row["student"]: row["variant"] for row in results}
    assert marked_on == first | {ABSENT: second[ABSENT], SWAPPING: first[NEIGHBOUR]}
