"""Subjects, answers, lessons and feedback as pages to print."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import pytest

from autograder.authoring.init import _files
from autograder.authoring.release import released_notebook
from autograder.course import Course
from autograder.course.scales import items_of, model_answer
from autograder.course.slots import Role, code_lines
from autograder.export.paper import (
    Sheet,
    answers_page,
    feedback_document,
    lesson_page,
    lessons_of,
    outputs,
    subjects_page,
)
from autograder.messages import LANGUAGES, speaking
from autograder.model import CannotGrade
from tests.export.papers import GRADED_STAGE, ODD_NAME, graded_class, outside_addresses, read, text_of
from tests.grading.copies import ROOT, write_folder
from tests.grading.courses import PICTURE, cell, check, notebook, text
from tests.subjects.courses import SUMS, solved, tagged, write_course, write_master

COURSE = Course(ROOT)
JUPYTER = re.compile(
    r"cellule|Maj \+|cliqu|noyau|notebook|jupyter|exécut|simulateur|le bilan|bilan,|writefile"
    r"|NotImplemented|TestSuite|autograder|check_form|\.ipynb|est prêt|les tests"
    r"|le test (accepte|attend|vérifie)|\{%|\bcell\b|célula",
    re.IGNORECASE,
)
every_stage = pytest.mark.parametrize("stage", COURSE.assignments)


@cache
def subject(stage):
    return subjects_page([Sheet(COURSE.assignment(stage))], is_large=False)


@cache
def answers(stage):
    return answers_page([COURSE.assignment(stage)], is_large=False)


def lines_in(page):
    return {line.strip() for line in text_of(page).split("\n")}


def squeezed(words):
    """A text without what Markdown and the layout change."""
    return re.sub(r"[\W\d_]", "", words)


def keys_in(page):
    return {row.code.text.strip(" ="): row.strong.text for row in read(page).select(".blank") if row.strong}


@pytest.fixture
def small(tmp_path):
    return Course(write_course(tmp_path))


def assignment_of(tmp_path, *cells):
    write_master(write_course(tmp_path), "essai", [*SUMS[:5], *cells])
    return Course(tmp_path).assignment("essai")


@every_stage
def test_a_subject_holds_no_solution_and_no_key(stage):
    assignment, page = COURSE.assignment(stage), subject(stage)
    released = {line.strip() for slot in assignment.slots for line in slot.released.split("\n")}
    for slot in assignment.having(Role.CODE, Role.PROGRAM, Role.CLOSED):
        assert (code_lines(slot.solution) - released) & lines_in(page) == set()
    for slot in assignment.having(Role.WRITTEN):
        for paragraph in model_answer(assignment, slot.name).split("\n\n"):
            # A paragraph of numbers alone leaves only its letter, as in "b. 12".
            assert len(squeezed(paragraph)) < 2 or squeezed(paragraph) not in squeezed(text_of(page))
    assert keys_in(page) == {}


@every_stage
def test_a_subject_has_room_for_every_answer(stage):
    assignment, soup = COURSE.assignment(stage), read(subject(stage))
    stubs = soup.select(".stub")
    assert len(stubs) == len(assignment.answers) and all(stub.select(".rule, .gap") for stub in stubs)
    assert len(soup.select(".ruled")) == len(assignment.having(Role.WRITTEN))
    closed = [each.id for slot in assignment.having(Role.WRITTEN) for each in items_of(assignment, slot.name)]
    labels = [row.code.text.strip(" =") for row in soup.select(".blank")]
    assert set(labels) <= set(closed) and labels == list(keys_in(answers(stage)))


@every_stage
def test_paper_says_nothing_of_jupyter_and_loads_nothing(stage):
    for page in (subject(stage), answers(stage)):
        assert [found[0] for found in JUPYTER.finditer(text_of(page))] == []
        assert outside_addresses(page) == [] and "<script" not in page


@every_stage
def test_the_answers_have_the_solutions_but_no_scheme_and_no_checker(stage):
    assignment, page = COURSE.assignment(stage), answers(stage)
    shown = squeezed(text_of(page))
    for slot in assignment.answers.values():
        assert code_lines(slot.solution) <= lines_in(page)
    for slot in assignment.having(Role.WRITTEN):
        assert squeezed(model_answer(assignment, slot.name)) in shown
        items = items_of(assignment, slot.name)
        assert [each.id for each in items if f"<code>{each.id}</code>\N{NO-BREAK SPACE}:" in page] == []
    solutions = {line for each in assignment.answers.values() for line in code_lines(each.solution)}
    keys = {f"{name} = {key}" for name, key in keys_in(page).items()} | {"]"}
    for slot in assignment.having(Role.CLOSED):
        assert (code_lines(slot.solution) - solutions - keys) & lines_in(page) == set()
    assert re.findall(r"accept_|MARK SCHEME|SOLUTION|\d pt\)", text_of(page)) == []


def test_keys_are_values():
    assert keys_in(answers("04_confusion")).items() >= {
        ("rappel_k1", "0.6667"),
        ("matrice_obtenue", "[[0, 0], [9, 0]]"),
        ("moins_dangereuse", "B"),
    }


def test_the_data_of_a_question_are_printed_without_its_key():
    assert re.search(r"Charkos +Roche +3\.6", text_of(subject("03_vote")))
    assert read(subject("03_vote")).select(".output img")
    shown = text_of(subject("06_choisir_k"))
    assert re.search(r"3 +0\.996", shown) and "scores z : 43 erreurs" in shown and "k = 3" not in shown
    assert "rappel Roche" not in text_of(subject("04_confusion"))


def test_only_the_illustrations_that_need_no_answer_are_printed(tmp_path):
    assignment = assignment_of(
        tmp_path,
        cell("donnees", "%matplotlib inline\nNOTES = [3, 4]\ndef total():\n    return somme(NOTES)"),
        cell("liste", "AUTRES = [11, 12]"),
        tagged("print('Somme', total())", "illustration") | {"id": "a"},
        tagged("print('Notes', AUTRES)", "illustration") | {"id": "b"},
        text("voulu", "{% paper %}\n```python run\nprint('Voulu', somme(AUTRES))\n```\n{% end %}"),
    )
    shown = text_of(subjects_page([Sheet(assignment)], is_large=False))
    assert "Notes [11, 12]" in shown and "Voulu 23" in shown and "NOTES = [3, 4]" in shown
    assert re.findall(r"Somme \d|print|%matplotlib|Prêt", shown) == []


def test_a_figure_that_fails_is_reported_with_its_cell(tmp_path):
    assignment = assignment_of(tmp_path, text("figure", "```python run\n1 / 0\n```"))
    with pytest.raises(CannotGrade, match=r"source/essai, cell .* raises ZeroDivisionError"):
        subjects_page([Sheet(assignment)], is_large=False)


def test_nbgraders_own_regions_stay_secret(tmp_path):
    scheme = "\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="
    reply = f"Pourquoi ?\n\n=== BEGIN SOLUTION ===\nParce que.{scheme}\n=== END SOLUTION ==="
    cells = [
        solved("double", "def double(x):", "return 2 * x"),
        check("test", "### BEGIN HIDDEN TESTS\nassert double(1), 'SECRET'\n### END HIDDEN TESTS", 1),
        cell("raison", reply, "markdown", 1, solution=True),
        cell("dessin", "Dessinez." + scheme, "markdown", task=True, locked=True),
    ]
    cells[-1]["metadata"]["nbgrader"]["points"] = 1
    write_master(tmp_path, "essai", cells)
    assignment = Course(tmp_path).assignment("essai")
    asked = subjects_page([Sheet(assignment)], is_large=False)
    assert text_of(asked).split()[-5:] == ["def", "double(x):", "Pourquoi", "?", "Dessinez."]
    assert len(read(asked).select(".ruled")) == 2
    given = text_of(answers_page([assignment], is_large=False))
    assert "Parce que." in given and "return 2 * x" in given and "SECRET" not in given


def test_each_student_gets_their_name_and_their_variant(small):
    variants = small.assignment("interro").variants
    sheets = [Sheet(variants["2"], ODD_NAME), Sheet(variants["1"]), Sheet(small.assignment("ecarts"), "Ana")]
    page = subjects_page(sheets, is_large=True)
    first, second, third = (each.get_text(" ") for each in read(page).select("article"))
    assert ODD_NAME in first and "Sujet 2" in first and "au-dessus de 11" in first
    assert "Nom et prénom" in second and "Sujet 1" in second and "Sujet" not in third
    assert page.count("</style>") == 1 and not read(page).select("b")


def test_a_question_that_is_taken_keeps_its_wording_and_its_data(tmp_path):
    shutil.copytree(ROOT / "source/03_vote", tmp_path / "source/03_vote")
    names = ("element_majoritaire", "prediction_kpp", "redaction_choix_de_k")
    takes = "\n".join(f"=== TAKE 03_vote/{name} ===" for name in names)
    write_master(tmp_path, "essai", [text("titre", "# Essai"), text("questions", takes)])
    shown = text_of(subjects_page([Sheet(Course(tmp_path).assignment("essai"))], is_large=False))
    assert "Charkos" in shown and not JUPYTER.search(shown)


def test_each_variant_has_its_own_keys(small):
    variants = small.assignment("interro").every_variant[:2]
    # In a course that is built, a child process need not import nbgrader, which takes seconds.
    write_folder(small.root, {each.release_file: released_notebook(each) for each in variants})
    articles = read(answers_page(variants, is_large=False)).select("article")
    assert [keys_in(str(each))["total"] for each in articles] == ["48", "50"]


def test_a_class_costs_one_run_and_holds_a_picture_once(tmp_path, monkeypatch):
    figure = text("figure", "![carré](attachment:a.png)") | {"attachments": {"a.png": {"image/png": PICTURE}}}
    assignment_of(tmp_path, figure, tagged("print(6 * 7)", "illustration"))
    runs, run_lesson = [], outputs.run_lesson
    monkeypatch.setattr(outputs, "run_lesson", lambda *job: runs.append(job) or run_lesson(*job))
    sheets = [Sheet(Course(tmp_path).assignment("essai"), f"Élève {rank}") for rank in range(35)]
    with ThreadPoolExecutor() as desk:
        page = desk.submit(subjects_page, sheets, is_large=False).result()
    assert len(runs) == 1 and page.count(PICTURE) == 1 and text_of(page).count("42") == 35


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_sample_master_is_ready_for_paper(tmp_path, code):
    with speaking(code):
        (assignment,) = Course(write_folder(tmp_path, _files(tmp_path))).assignments.values()
        assert not JUPYTER.search(text_of(subjects_page([Sheet(assignment)], is_large=False)))


def test_a_stage_has_its_lessons_in_reading_order():
    assert lessons_of(COURSE, "06_choisir_k") == ["06_bases_numpy", "06_choisir_k"]
    with pytest.raises(CannotGrade, match="No assignment is named"):
        lessons_of(COURSE, "08")


def test_a_lesson_has_its_results_formulas_and_pictures(tmp_path):
    prose = r"$\sqrt{x_1}$, $\inconnu$, de $5 à $10, [suite](b.ipynb) ![a](a.svg) `$a$`"
    cells = [
        text("titre", f"# Leçon\n\n{prose}"),
        cell("lire", "open('n.txt').read()"),
        cell("faux", "1 / 0"),
    ]
    write_folder(tmp_path / "notebooks", {"a.ipynb": notebook(cells), "a.svg": "<svg/>", "n.txt": "<lu>"})
    page = lesson_page(Course(tmp_path), "a", is_large=False)
    assert len(read(page).select("svg.formula")) == 1 and outside_addresses(page) == []
    for shown in (r"\inconnu", "de $5 à $10, suite", "$a$", "'<lu>'", "ZeroDivisionError"):
        assert shown in text_of(page)


def test_what_cannot_be_printed_is_refused(tmp_path):
    write_folder(tmp_path / "notebooks", {"a.ipynb": notebook([text("titre", "![a](perdue.png)")])})
    with pytest.raises(CannotGrade, match="perdue.png is missing"):
        lesson_page(Course(tmp_path), "a", is_large=False)
    with pytest.raises(CannotGrade, match="b.ipynb"):
        lesson_page(Course(tmp_path), "b", is_large=False)
    with pytest.raises(CannotGrade, match="aucun sujet"):
        subjects_page([], is_large=False)
    with pytest.raises(CannotGrade, match="Aucune copie"):
        feedback_document([], COURSE.assignment(GRADED_STAGE), 1, is_large=False)


def test_a_class_has_its_feedback_in_one_document(tmp_path):
    right, wrong = graded_class(tmp_path)
    assignment = Course(tmp_path).assignment(GRADED_STAGE)
    page = feedback_document([replace(right, name=ODD_NAME), wrong], assignment, 1, is_large=False)
    soup = read(page)
    assert [each.header.strong.text for each in soup.select("article")] == [ODD_NAME, "Léo Faux"]
    assert page.count("</style>") == 1 and outside_addresses(page) == []
    for article in soup.select("article"):
        assert all(article.select(link["href"]) == soup.select(link["href"]) for link in article.select("a"))
    assert soup.select("section > details") and not soup.select("section > details:not([open])")


@pytest.mark.parametrize("stage", Course(ROOT).assignments)
def test_what_is_folded_on_screen_is_plain_text_on_paper(stage):
    on_screen = Course(ROOT).assignment(stage)
    assert "<details>" in "".join(cell.source for cell in on_screen.master.cells)
    assert "details>" not in "".join(
        cell.source for cell in replace(on_screen, is_on_paper=True).master.cells
    )


def test_the_given_names_of_a_composed_assignment_are_not_folded_on_paper(tmp_path):
    shutil.copytree(ROOT / "source/02_voisins", tmp_path / "source/02_voisins")
    write_master(
        tmp_path,
        "essai",
        [text("titre", "# Essai"), text("questions", "=== TAKE 02_voisins/kpp_voisins ===")],
    )
    page = subjects_page([Sheet(Course(tmp_path).assignment("essai"))], is_large=False)
    assert "le premier élément d'un couple" in read(page).table.text and not read(page).details
