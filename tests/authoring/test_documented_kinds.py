"""The precondition, the tree and the stack of docs/exercises.md, through the real commands."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

from autograder import TestSuite
from autograder.authoring.hidden import hidden_casebook
from autograder.casebook import read_casebook
from autograder.course import Course
from autograder.model import Report
from autograder.run.execute import run_trusted
from autograder.show.wording import details, failures
from tests.authoring.documented_kinds import ANSWERS, MODULES, NODE, build_course, edited, graded
from tests.english_course import answered


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return build_course(tmp_path_factory.mktemp("kinds"))


@pytest.fixture
def report_on(course, monkeypatch):
    monkeypatch.chdir(course)

    def report_on(name, code):
        namespace = {"__name__": "__main__"}
        run_trusted(NODE, "<node>", namespace)
        run_trusted(code, f"<{code}>", namespace)
        return TestSuite(namespace[name]).evaluate()

    return report_on


def first_failure(report):
    stored = Report.from_stored(json.loads(json.dumps(report.to_stored())))
    return [panel.text for panel in details(failures(stored)[0], report.name).panels]


def test_each_module_takes_ten_lines():
    assert max(len(module.splitlines()) for module in MODULES.values()) <= 10


def test_the_release_names_the_errors_and_protects_the_tree(course):
    cells = json.loads((course / "release/algo/algo.ipynb").read_bytes())["cells"]
    mean, height, stack = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    assert "`ValueError`" in mean and "`IndexError`" in stack and "erreur" not in height
    assert "ne doit pas modifier" in height and "ne doit pas modifier" not in stack


def test_a_class_is_graded_and_mended_as_in_the_notebook(course, tmp_path, report_on):
    visible = read_casebook(course / "casos/hauteur.json")
    # Right on as many trees as the visible cases have, and on no other.
    heights = {repr(case.arguments[0]): case.answers[0] for case in visible.cases}
    reciting = (
        "def hauteur(arbre):\n    from autograder.values import encode\n"
        f"    return {heights}.get(repr(encode(arbre)), 0)"
    )
    assert report_on("hauteur", reciting)
    others = {"Reciting": {"hauteur": reciting}, "Colon": {"Pile": edited("Pile", "x):", "x)")}}
    marks = graded(course, tmp_path, answers=ANSWERS | others)
    assert [fault["kind"] for fault in marks["Colon"]["faults"]] == ["syntax"]
    assert (marks["Right"]["score"], marks["Right"]["look"]) == (12, [])
    assert marks["Nothing"]["score"] == 0
    assert not marks["Reciting"]["score"] > 2
    assert [fault["line"] for fault in marks["Slips"]["faults"]] == [4, 4, 12]
    for student, answers in ANSWERS.items():
        for name, code in answers.items():
            share = report_on(name, code).share
            assert marks[student]["questions"][name] == (share and pytest.approx(4 * share))


@pytest.mark.parametrize("name", ["Pile", "hauteur"])
def test_hidden_cases_are_others(course, tmp_path, name):
    visible = read_casebook(course / f"casos/{name}.json")
    hidden = hidden_casebook(Course(course), visible, "seed", tmp_path)
    assert sum(call in visible.calls for call in hidden.calls) <= 2


def test_an_empty_class_is_red_and_its_report_shows_python(report_on):
    report = report_on("Pile", "class Pile: pass")
    assert {case.verdict for case in report.cases} == {"crashed"}
    lines = first_failure(report)[0].split("\n")
    assert lines[:2] == ["p = Pile()", "q = Pile()"] and len(lines) == 3


def test_a_report_stops_at_the_first_wrong_line(report_on):
    lines, expected, obtained = first_failure(report_on("Pile", edited("Pile", "pop()", "pop(0)")))
    namespace = {}
    run_trusted(edited("Pile", "", ""), "<stack>", namespace)
    *before, last = lines.split("\n")
    exec("\n".join(f"try: {line}\nexcept IndexError: pass" for line in before), namespace)
    assert last.endswith(".depiler()") and str(eval(last, namespace)) == expected != obtained


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("Pile", "def __init__(self):\n        self.elements = []", "elements = []"),
        ("Pile", "self.elements.pop()", "self.elements.pop() if self.elements else None"),
        ("Pile", "self.elements.pop()", "self.elements[-1]"),
        ("moyenne", "ValueError", "TypeError"),
        ("moyenne", 'raise ValueError("aucune note")', 'return ValueError("aucune note")'),
        ("moyenne", 'raise ValueError("aucune note")', 'return {"raises": "ValueError"}'),
        ("hauteur", "    return 1 +", "    arbre.valeur = -1\n    return 1 +"),
    ],
)
def test_wrong_answers_fail(report_on, name, old, new):
    assert not report_on(name, edited(name, old, new))


def test_a_missing_error_is_named(report_on):
    report = report_on(
        "moyenne", edited("moyenne", 'raise ValueError("aucune note")', "print('ValueError')\n        return")
    )
    assert [finding.id for finding in report.diagnosis][0] == "missing-error"
    assert first_failure(report) == ["moyenne([])", "une erreur ValueError", "None"]


def test_constants_earn_nothing(report_on):
    constant = """class Pile:
    def empiler(self, x): pass
    def depiler(self): raise IndexError
    def est_vide(self): return True"""
    for name, code in [("Pile", constant), ("moyenne", ANSWERS["Nothing"]["moyenne"])]:
        report = report_on(name, code)
        assert report.passed and report.score.share == 0
        assert "toujours le même résultat" in report.score.lines[0].why


def test_methods_that_are_stubs_are_not_attempted(report_on):
    assert report_on(
        "Pile", "class Pile:\n    def __init__(self): ...\n    def empiler(self, x): ..."
    ).is_blank


def test_the_released_notebook_runs_in_a_kernel(course):
    folder = course / "release/algo"
    answers = {**ANSWERS["Right"], "Pile": "list = 3\n" + ANSWERS["Slips"]["Pile"]}
    copy = nbformat.reads(answered(folder / "algo.ipynb", answers), 4)
    NotebookClient(copy, resources={"metadata": {"path": folder}}).execute()
    shown = [cell.outputs[-1].data for cell in copy.cells if cell.source.startswith("TestSuite(")]
    assert [float(each["text/plain"]) for each in shown] == [4, 4, 2.8]
    # The report holds the class's cell, by which it sees that the code has changed since.
    assert '{"name": "Pile", "cell": "list = 3' in shown[2]["text/html"]


def test_a_list_that_all_the_objects_share_is_named(report_on):
    code = (
        "class Pile:\n    contenu = []\n    def empiler(self, x): self.contenu.append(x)\n"
        "    def depiler(self): return self.contenu.pop()\n    def est_vide(self): return not self.contenu\n"
    )
    assert "contenu" in report_on("Pile", code).diagnosis[0].hint
