"""What a solution and a plain `draw` are enough for."""

import ast
import bisect
import contextlib
import json

import pytest

from autograder.authoring.build import generate_cases
from autograder.authoring.builtin_answers import advice
from autograder.authoring.cases import harness
from autograder.authoring.exercises import Exercises
from autograder.casebook import read_casebook
from autograder.course import Course
from autograder.model import CannotGrade, Casebook, Limits
from autograder.run.functions import call_once
from autograder.show.text import render_text
from tests.authoring.courses import report_on, run, write_course
from tests.english_course import answered, succeeding

SORT = """def tri(tab):
    for i in range(1, len(tab)):
        j = i
        while j > 0 and tab[j - 1] > tab[j]:
            tab[j - 1], tab[j] = tab[j], tab[j - 1]
            j -= 1"""
SEARCH = """def cherche(tab, x):
    a, b = 0, len(tab) - 1
    while a <= b:
        m = (a + b) // 2
        if tab[m] == x:
            return m
        a, b = (m + 1, b) if tab[m] < x else (a, m - 1)
    return -1"""
NUMBERS = "[rng.randint(-20, 99) for _ in range(rng.randint(0, 2 * size))]"


def built(folder):
    with contextlib.chdir(folder):
        for path, content in generate_cases(folder, next(folder.glob("exercises/*.py")).stem).items():
            path.write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def sort(tmp_path_factory):
    options = 'in_place="tab", forbidden={"sorted": "Triez.", "list.sort": "Triez."}'
    folder = write_course(tmp_path_factory.mktemp("sort"), "tri", SORT, f"{NUMBERS},", options)
    return built(folder)


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    draw = f"sorted({NUMBERS}), rng.randint(-20, 99)"
    places = "answers=lambda tab, x: [i for i, item in enumerate(tab) if item == x] or [-1]"
    folder = write_course(tmp_path_factory.mktemp("search"), "cherche", SEARCH, draw, places)
    return built(folder)


@pytest.mark.parametrize(
    ("edits", "hint", "share"),
    [
        ({"    for": "    tab[0]\n    for"}, "IndexError", 0.85),
        ({"    for": "    if len(tab) == 2: return\n    for"}, "tab a deux éléments", 0.85),
        ({"    for": "    tab[:] = [x for x in tab if x]\n    for"}, "Il manque des éléments", 0.7),
        ({"j > 0": "j > max(0, i - 9)"}, "pas dans le bon ordre", 0.85),
        ({"] > tab": "] < tab"}, "à l'envers", 0.7),
        ({"    for": "    tab = tab[:]\n    for"}, "restées telles quelles", 0.7),
        ({"    for": "    tab = tab[:]\n    for", "-= 1": "-= 1\n    return tab"}, "ne modifie pas tab", 0.7),
        ({"    for": "    return tab.reverse()\n    for"}, "pas dans le bon ordre", 0.7),
    ],
)
def test_a_wrong_sort_gets_a_hint_and_a_fair_mark(sort, edits, hint, share):
    report = report_on(sort, SORT, edits)
    assert hint in report.diagnosis[0].hint
    assert report.share == pytest.approx(share)


def test_a_sort_in_place_is_judged_on_its_argument(sort):
    assert report_on(sort, SORT) and report_on(sort, SORT + "\n    return tab")
    shown = render_text(report_on(sort, SORT, {"j > 0": "j > 1"}))
    assert "Attendu dans tab, après l'appel" in shown and "a modifié" not in shown
    for shortcut in ("tab.sort()", "tab[:] = sorted(tab)"):
        assert "refusée" in render_text(report_on(sort, f"def tri(tab):\n    {shortcut}"))


def test_a_class_is_graded_in_place_and_recited_answers_earn_nothing(sort, tmp_path):
    table = {
        repr(case.arguments[0]): case.answers[0] for case in read_casebook(sort / "casos/tri.json").cases
    }
    answers = {"Ada": SORT, "Bob": f"def tri(tab):\n    tab[:] = {table}.get(repr(tab), tab)"}
    for name, code in answers.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "algo.ipynb").write_text(answered(sort / "source/algo/algo.ipynb", {"tri": code}))
    succeeding(sort, "grade", "algo", tmp_path)
    ada, bob = json.loads((sort / "results/algo/results.json").read_bytes())["students"]
    assert (ada["score"], ada["look"]) == (4, [])
    assert not bob["score"] and bob["look"]


@pytest.mark.parametrize(
    "edits",
    [
        {"    while": "    if len(tab) < 2: return -1\n    while"},
        {"    while": "    if x > tab[-1]: return -1\n    while"},
        {"    while": "    if tab and x >= tab[-1]: return -1\n    while"},
        {"a <= b": "a < b", "return -1": "return a if tab[a] == x else -1"},
        {"return m": "return m or -1"},
        {"tab[m] < x": "abs(tab[m]) < abs(x)"},
    ],
)
def test_wrong_searches_fail_although_the_draw_seldom_finds_its_target(search, edits):
    assert not report_on(search, SEARCH, edits)


def test_any_place_that_the_exercise_lists_is_right(search):
    assert report_on(search, SEARCH, {"(a + b)": "(a + b + 1)"})
    assert report_on(search, "def cherche(tab, x):\n    return tab.index(x) if x in tab else -1")


def loaded(folder, name, *course):
    return harness.Harness(Exercises(Course(write_course(folder, name, *course))), name)


def test_ties_go_the_solutions_way_unless_the_exercise_lists_its_answers(tmp_path):
    undeclared = loaded(tmp_path, "cherche", SEARCH, f"sorted({NUMBERS}), 1")
    assert undeclared.case(([1, 1, 1], 1)).answers == (1,)


def test_what_a_function_in_place_returns_counts_if_the_solution_returns_it(tmp_path):
    pop = loaded(
        tmp_path, "f", "def f(tab):\n    return tab.pop()", "[1, rng.randint(2, 9)],", 'in_place="tab"'
    )
    case = pop.case(([1, 2],))
    assert case.answers == ({"tuple": [[1], 2]},)
    assert pop.load({"return ": ""}, "no result").fails(case)


def test_an_undeclared_change_says_what_to_declare(tmp_path):
    with pytest.raises(CannotGrade, match='add in_place="tab"'):
        loaded(tmp_path, "tri", SORT, f"{NUMBERS},").case(([2, 1],))


def test_a_solution_whose_result_varies_is_refused_unless_every_result_is_accepted(tmp_path):
    solution = "def mode(words):\n    return max(set(words), key=words.count)"
    draw = "rng.choices('abc', k=size),"
    with pytest.raises(CannotGrade, match="depends on the order of a set"):
        loaded(tmp_path / "vague", "mode", solution, draw).case((["a", "b"],))
    accepted = "answers=lambda words: __import__('statistics').multimode(words)"
    assert loaded(tmp_path / "open", "mode", solution, draw, accepted).case((["a", "b"],)).answers == (
        "a",
        "b",
    )


def test_a_stall_of_the_machine_changes_no_verdict(tmp_path):
    double = loaded(tmp_path, "f", "def f(x):\n    return 2 * x", "rng.randint(0, 9),")
    stalling = "import time\nnaps = [0, 60]\ndef f(x):\n    time.sleep(naps.pop())\n    return x + x"
    assert not double.load(stalling, "slow", Limits(seconds=0.2)).fails(double.case((1,)))


def test_a_draw_that_a_constant_satisfies_is_refused(tmp_path, capsys, in_this_process):
    write_course(tmp_path, "f", "def f(x):\n    return x > 100", "rng.randint(0, 9),")
    assert run(tmp_path, "build") == 2
    assert "a non-answer passes every case (one constant)" in capsys.readouterr().err


def test_a_mutant_that_only_hidden_cases_fail_is_a_defect(tmp_path, capsys, in_this_process, monkeypatch):
    options = "default_cases=False, samples=[Sample('one')] * 2"
    write_course(
        tmp_path, "f", "def f(x):\n    return abs(x) + 1", "rng.randint(LEAST, LEAST + 99),", options
    )
    monkeypatch.setattr("builtins.LEAST", 0, raising=False)
    assert (run(tmp_path, "build"), run(tmp_path, "audit")) == (0, 0)
    # The search for a witness comes back empty, as it may for a rare one.
    monkeypatch.setattr("autograder.authoring.cases.search.CaseSearch.witness", lambda self, shows: None)
    monkeypatch.setattr("builtins.LEAST", -100)
    assert run(tmp_path, "audit") == 1
    assert "(line 3: abs(x) -> x), yet a hidden case fails it" in capsys.readouterr().out


def test_a_hint_names_what_failures_share_with_some_passes(search):
    report = report_on(search, SEARCH, {"a <= b": "a < b"})
    assert report.diagnosis[0].hint.startswith("Dans tous les cas ratés, x figure dans tab. Votre code y")
    first = next(case for case in report.cases if case.verdict != "passed")
    assert "tab n'a qu'un élément" in first.name


def test_the_audit_shows_alike_mutants_and_names_a_built_in(search, capsys, in_this_process):
    assert run(search, "audit") == 0
    shown = capsys.readouterr().out
    assert "  cherche, line 8\n    - a, b = (m + 1, b) if tab[m] < x else" in shown
    assert "`return tab.index(x) if x in tab else -1` passes every case" in shown
    assert 'forbidden={"list.index": True}' in shown
    assert shown.splitlines()[-1].startswith("The audit passes")


@pytest.mark.parametrize(
    ("body", "options", "bans"),
    [
        ("import heapq; tab[:] = heapq.nsmallest(99, tab)", 'in_place="tab"', ["sorted", "list.sort"]),
        ("return [y for y in tab if not [z for z in tab if z > y]][0]", "", ["max"]),
        ("return [y for y in tab if not [z for z in tab if z > y]][0]", 'forbidden={"max": ""}', []),
        ("return [y for y in tab if not [z for z in tab if z > y]][0]", "default_cases=False", []),
        ("return max(tab)", "", []),
    ],
)
def test_a_built_in_is_named_unless_the_teacher_has_decided(tmp_path, body, options, bans):
    each = loaded(tmp_path, "f", f"def f(tab):\n    {body}", "[rng.randint(0, 9), 3, 1],", options)
    cases = [each.case((items,)) for items in ([2, 7, 1], [9, 4, 4, 5])]
    said = advice(each, Casebook("f", cases))
    assert list(ast.literal_eval(said[-1].partition("forbidden=")[2]) if said else []) == bans


def test_a_module_written_in_c_can_be_forbidden():
    def place(tab, x):
        return bisect.bisect_left(tab, x)

    assert call_once(place, [[1, 3], 2], {}, {"bisect": "Non."}, Limits()).status == "refused"
