"""`may_change`, and the rule that the release prints where a function must leave its arguments alone."""

import contextlib
import json

import pytest

from autograder.authoring.cases.harness import Harness
from autograder.authoring.exercises import Exercises
from autograder.course import Course
from autograder.evidence.fingerprints import behaviour_of
from autograder.judge import judge
from autograder.model import CannotGrade, Casebook, FunctionCase, Outcome
from autograder.trying import try_function
from tests.authoring.courses import report_on, run, write_course
from tests.english_course import answered, succeeding
from tests.grading.courses import cell

KEEPING = "def least(tab):\n    return sorted(tab)[0]"
CHANGING = "def least(tab):\n    tab.sort()\n    return tab[0]"
NUMBERS = "[rng.randint(-20, 99) for _ in range(rng.randint(1, 2 * size))],"
FEW_CASES = "default_cases=False, samples=[Sample('a list', 3)] * 3"
STATEMENT = cell("statement", "Le plus petit.", kind="markdown", locked=True)


def built(folder, solution, options="", draw=NUMBERS):
    write_course(folder, "least", solution, draw, f"{FEW_CASES}, {options}", above=[STATEMENT])
    assert run(folder, "build") == 0
    return folder


def released_statement(folder):
    cells = json.loads((folder / "release/algo/algo.ipynb").read_bytes())["cells"]
    return "".join(cells[2]["source"])


@pytest.mark.parametrize(
    ("solution", "options", "may_change"),
    [(KEEPING, "", False), (KEEPING, "may_change=True", True), (CHANGING, "", True)],
)
def test_the_verdict_and_the_statement_follow_the_rule(
    tmp_path, in_this_process, solution, options, may_change
):
    built(tmp_path, solution, options)
    assert report_on(tmp_path, KEEPING).all_passed
    assert report_on(tmp_path, CHANGING).all_passed == may_change
    assert ("ne doit pas modifier ses arguments" in released_statement(tmp_path)) != may_change
    with contextlib.chdir(tmp_path):
        assert try_function(lambda tab: tab.pop(), [[1]], name="least").changed == ("tab",) * (not may_change)


def test_no_rule_is_printed_for_arguments_that_cannot_change(tmp_path, in_this_process):
    built(tmp_path, KEEPING, draw="(rng.randint(0, 99), rng.randint(0, 99)),")
    assert released_statement(tmp_path) == "Le plus petit."


def test_an_answer_with_no_statement_states_the_rule_itself(tmp_path, in_this_process):
    write_course(tmp_path, "least", KEEPING, NUMBERS, FEW_CASES)
    assert (run(tmp_path, "build"), run(tmp_path, "build", "--check")) == (0, 0)
    assert released_statement(tmp_path).startswith("# Votre fonction ne doit pas modifier ses arguments")


def test_a_class_is_graded_on_results_alone(tmp_path, in_this_process):
    course = built(tmp_path / "course", CHANGING)
    (tmp_path / "copies/Ada").mkdir(parents=True)
    answer = "def least(tab):\n    best = min(tab)\n    tab.clear()\n    return best"
    copy = answered(course / "source/algo/algo.ipynb", {"least": answer})
    (tmp_path / "copies/Ada/algo.ipynb").write_text(copy)
    succeeding(course, "grade", "algo", tmp_path / "copies")
    [ada] = json.loads((course / "results/algo/results.json").read_bytes())["students"]
    assert (ada["score"], ada["look"]) == (4, [])


def test_an_allowed_change_leaves_no_trace_but_given_data_must_stay():
    casebook = Casebook("f", [FunctionCase("", ([1],), (1,))], given={"table": []}, may_change=True)
    changing, keeping = (judge(casebook, [Outcome(value=2, changed=names)]) for names in (("tab",), ()))
    assert behaviour_of(changing) == behaviour_of(keeping) and not changing.outcomes[0].changed
    spoiling = judge(casebook, [Outcome(value=1, changed=("tab", "table"))])
    assert (spoiling.passed, spoiling.outcomes[0].changed) == ([False], ("table",))


@pytest.mark.parametrize(
    ("solution", "options", "fault"),
    [
        (CHANGING, "may_change=False", "set may_change=True"),
        ("def least(tab):\n    tab.sort()", "", 'nothing to judge: add in_place="tab"'),
        ("def least(tab):\n    return TABLE.pop()", "may_change=True, given=['TABLE']", "changes TABLE"),
    ],
)
def test_a_solution_that_breaks_the_rule_is_refused(tmp_path, solution, options, fault):
    given = cell("table", "TABLE = [1, 2]", locked=True)
    write_course(tmp_path, "least", solution, NUMBERS, options, above=[given])
    with pytest.raises(CannotGrade, match=fault):
        Harness(Exercises(Course(tmp_path)), "least").case(([2, 1],))
