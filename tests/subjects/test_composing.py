"""An assignment that takes its questions from other masters."""

import json
import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.composing import Choice, draft_of
from autograder.course import Course
from autograder.course.composition import Take
from autograder.course.scales import items_of
from autograder.course.sections import split
from autograder.desk.changes import CHANGES
from autograder.desk.courses import OpenCourse
from autograder.desk.requests import Stale
from autograder.desk.views import VIEWS
from autograder.model import Refusal
from autograder.notebook import read_notebook
from tests.authoring.courses import run
from tests.grading.copies import read_results, write_folder
from tests.grading.courses import nbgrader, text
from tests.subjects.copies import answered
from tests.subjects.courses import GAPS, SUMS, edited, write_master

INTRODUCTION = "# Bilan\n\nSur {{ TOTAL }}, dont {{ CODE_POINTS }} de code. Comptez {{ DURATION }}."
TAKES = ["ecarts/etendue", "sommes/somme, 1 point", "sommes/moyenne", "sommes/redaction_main, 3 points"]


def compose(course, *takes, stage="bilan"):
    lines = "\n".join(f"=== TAKE {take} ===" for take in takes)
    write_master(course, stage, [text("bilan_titre", INTRODUCTION), text("questions", lines)])


def released(course, stage="bilan"):
    return (course / "release" / stage / f"{stage}.ipynb").read_text()


def statement(course, stage="bilan"):
    cells = read_notebook(released(course, stage).encode(), "").cells
    return "\n".join(cell.source for cell in cells).replace("\xa0", " ")


def test_numbers_points_scales_and_time_follow_the_choice(course):
    compose(course, *TAKES)
    assert run(course, "build", "bilan") == 0
    shown = statement(course)
    assert [line for line in shown.split("\n") if line.startswith("## ")] == [
        "## Question 1 · L'étendue (3 points)",
        "## Question 2 · La somme (1 point)",
        "## Question 3 · La moyenne (2 points)",
        "## Question 4 · À la main (3 points)",
    ]
    assert "Sur 9, dont 6 de code. Comptez 1 h 40." in shown
    assert "Servez-vous de la question 2." in shown and "la boucle (0,5 pt), le total (0,5 pt)" in shown
    items = items_of(Course(course).assignment("bilan"), "redaction_main")
    assert [item.points for item in items] == [0.75, 2.25]
    assert "total += note" not in shown and "TAKE" not in shown
    assert (course / "release/bilan/outil.py").is_file()
    assert run(course, "build", "--check") == 0


def test_nbgrader_releases_the_same_notebook(course):
    compose(course, *TAKES)
    assert run(course, "build", "bilan") == 0
    built = released(course)
    assert nbgrader(course, "generate_assignment", "bilan").returncode == 0
    assert released(course) == built


def test_a_question_is_written_once(course):
    compose(course, *TAKES)
    write_master(course, "sommes", edited(SUMS, "Écrivez `somme`.", "Additionnez les notes."))
    assert run(course, "build") == 0
    assert "Additionnez les notes." in statement(course)


def test_a_taken_question_keeps_its_hints_and_is_marked_on_its_new_points(course, tmp_path):
    compose(course, *TAKES)
    assert run(course, "build", "bilan") == 0
    master = Course(course).assignment("bilan")
    wrong = master.solution("somme").replace("in notes", "in notes[1:]")
    homework = answered(released(course, "sommes"), Course(course).assignment("sommes"))
    copies = {
        "Ana.ipynb": answered(released(course), master),
        "Ben.ipynb": answered(released(course), master, somme=wrong),
        "Cléo.ipynb": homework,
    }
    write_folder(tmp_path / "copies", copies)
    assert run(course, "grade", "bilan", tmp_path / "copies") == 0
    results = read_results(course / "results/bilan")
    assert results["Ana"]["questions"] == {"etendue": 3, "somme": 1, "moyenne": 2, "redaction_main": None}
    assert results["Ben"]["questions"] == {"etendue": 3, "somme": 0.5, "moyenne": 2, "redaction_main": None}
    assert "Où commence votre boucle" in (course / "results/bilan/feedback/Ben.html").read_text()
    assert results["Cléo"]["status"] == "wrong-assignment"
    assert run(course, "grade", "sommes", tmp_path / "copies") == 0
    statuses = {name: row["status"] for name, row in read_results(course / "results/sommes").items()}
    assert statuses == {"Ana": "wrong-assignment", "Ben": "wrong-assignment", "Cléo": "graded"}


def test_a_closed_key_may_need_a_function_that_was_not_taken(course):
    compose(course, "sommes/redaction_main")
    assert run(course, "build", "bilan") == 0
    assert "def " not in statement(course) and "question « La moyenne »" in statement(course)


@pytest.mark.parametrize(
    ("takes", "told"),
    [
        (["sommes/moyenne"], "se sert de somme"),
        (["sommes/moyenne", "sommes/somme"], "se sert de somme"),
        (["sommes/somme", "sommes/test_somme"], "Deux questions ont l'identifiant somme"),
        (["sommes/some"], "sommes has no question some. Its questions: somme, moyenne, redaction_main."),
        (["somes/somme"], "no assignment has that name"),
        (["bilan/somme"], "would take questions from itself"),
        (["interro/admis"], "have variants, and cannot be taken"),
        (["sommes somme"], 'as "=== TAKE STAGE/ID, 4 points ==="'),
    ],
)
def test_a_choice_that_cannot_work_is_refused_and_holds_up_no_other_stage(course, capsys, takes, told):
    compose(course, *takes)
    assert run(course, "build") == 2
    assert told in capsys.readouterr().err.replace("\xa0", " ")
    assert run(course, "build", "sommes") == 0


def with_given_code(course, sums, gaps):
    """Compose from the two homeworks, after adding to the code that each gives."""
    write_master(course, "sommes", edited(SUMS, 'print("Prêt.")', sums))
    write_master(course, "ecarts", edited(GAPS, "import TestSuite", f"import TestSuite\n{gaps}"))
    compose(course, "sommes/somme", "ecarts/etendue")
    return run(course, "build", "bilan")


def test_given_code_keeps_its_order_and_says_nothing_twice(course):
    shared = "notes = [4]\nnotes += [8]"
    assert with_given_code(course, f"{shared}\nn = len(notes)", f"{shared}  # les mêmes") == 0
    assert f"{shared}\nn = len(notes)" in statement(course) and statement(course).count("notes = [4]") == 1


def test_given_code_with_a_magic_keeps_a_cell_of_its_own(course):
    assert with_given_code(course, "%matplotlib inline", "BORNE = 20") == 0
    cells = [cell.source for cell in read_notebook(released(course).encode(), "").cells]
    assert [("BORNE" in cell) for cell in cells if "%matplotlib inline" in cell] == [False]


@pytest.mark.parametrize(
    ("sums", "gaps"),
    [
        ("x = 1", "x = 2"),
        ("from math import sqrt as x", "from cmath import sqrt as x"),
        ("import os as x", "x = 1"),
    ],
)
def test_a_name_that_two_masters_give_otherwise_is_refused(course, capsys, sums, gaps):
    assert with_given_code(course, sums, gaps) == 2
    assert " x " in capsys.readouterr().err.replace("\xa0", " ")


class Page:
    """The desk's screen that composes."""

    def __init__(self, course, edited=""):
        self.desk, self.edited = OpenCourse(course, logging.getLogger()), edited
        self.shown = VIEWS["composition"](self.desk, {"edited": edited})

    def send(self, action, title, **points):
        takes = [{"stage": "sommes", "id": name, "points": each} for name, each in points.items()]
        asked = {"edited": self.edited, "seen": self.shown["seen"], "title": title, "takes": takes}
        return CHANGES[action](self.desk, asked)


def test_the_desk_saves_releases_and_edits_an_assignment(course):
    page = Page(course)
    assert [each["stage"] for each in page.shown["assignments"]] == ["ecarts", "sommes"]
    preview = page.send("preview", "", redaction_main="2,5")
    assert preview["totals"] == "Sur 2,5, en 10 minutes" and "La moyenne" in preview["advice"][0]
    assert "On trouve 6" not in json.dumps(preview) and len(list(course.glob("source/*"))) == 3

    assert page.send("compose", "1re G3 : révisions", somme=5) == {"stage": "devoir_1re_g3_revisions"}
    assert "# 1re G3 : révisions" in statement(course, "devoir_1re_g3_revisions")
    with pytest.raises(Refusal, match="s'appelle déjà"):
        page.send("compose", "1re g3 révisions", somme=6)

    first_tab, second_tab = Page(course, "devoir_1re_g3_revisions"), Page(course, "devoir_1re_g3_revisions")
    assert first_tab.shown["takes"] == [{"stage": "sommes", "id": "somme", "points": 5}]
    first_tab.send("compose", "Révisions", somme=5, moyenne=5)
    with pytest.raises(Stale):
        second_tab.send("compose", "Autre", somme=1)
    assert "noté sur 10" in statement(course, "devoir_1re_g3_revisions")


def test_once_it_is_handed_in_only_the_points_of_an_assignment_can_change(course, tmp_path):
    Page(course).send("compose", "Bilan", somme=4, moyenne=2)
    copy = answered(released(course), Course(course).assignment("bilan"))
    write_folder(tmp_path / "copies", {"Ana.ipynb": copy})
    assert run(course, "grade", "bilan", tmp_path / "copies", "--class", "1G") == 0
    page = Page(course, "bilan")
    for other in ({"somme": 4}, {"somme": 4, "moyenne": 2, "redaction_main": 1}):
        with pytest.raises(Refusal, match="ne peuvent plus changer"):
            page.send("compose", "Bilan", **other)
    with pytest.raises(Refusal, match=r"question\s2"):
        page.send("preview", "Bilan", somme=4, moyenne="abc")
    assert "leurs notes suivront" in page.send("preview", "Bilan", somme=5, moyenne=0)["advice"][0]
    page.send("compose", "Bilan", somme=5, moyenne=0)
    assert run(course, "grade", "bilan", "--class", "1G") == 0
    assert read_results(course / "classes/1G/results/bilan")["Ana"]["score"] == 5


@pytest.mark.parametrize("title", ["", " ", "{{ 1 + 1 }}", "<b>", "[a](b)", "x" * 81])
def test_a_title_is_mere_text(course, title):
    with pytest.raises(Refusal, match="Donnez un titre"):
        Page(course).send("compose", title, somme=1)


def course_questions(root):
    assignments = [each for stage, each in Course(root).releasable.items() if stage[0].isdigit()]
    return [(each.stage, section.ids[0]) for each in assignments for section in split(each.master.cells)[1]]


@settings(max_examples=25)
@given(st.data())
def test_any_choice_among_the_courses_questions_adds_up_or_names_what_it_lacks(root, data):
    questions = data.draw(
        st.lists(st.sampled_from(course_questions(root)), min_size=1, max_size=6, unique=True)
    )
    takes = [Take(*question, data.draw(st.integers(1, 2000)) / 100) for question in questions]
    draft = draft_of(Course(root), "", Choice("Au hasard", takes))
    if draft.fault:
        assert "Placez avant elle" in draft.fault
        return
    assert [question.maximum for question in draft.questions] == [take.points for take in takes]
    assert [question.title.split(" · ")[0] for question in draft.questions] == [
        f"Question {rank}" for rank in range(1, len(takes) + 1)
    ]
    for question in draft.questions:
        items = items_of(draft, question.id) if question.manual else []
        assert not items or sum(item.points for item in items) == pytest.approx(question.maximum)
