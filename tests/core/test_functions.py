"""Functions as targets, on the course's own cases."""

import sys

import pytest

from autograder import TestSuite
from autograder.run import limits
from autograder.run.execute import run_trusted
from voisins.donnees.pokemons import table_pokemons

DISTANCE = "def distance_euclidienne(a, b):\n    "
RIGHT = "((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2) ** 0.5"
TABLE = """
def table_distance(nouveau_pok):
    point = nouveau_pok["vitesse"], nouveau_pok["defense"]
    table = [(distance_euclidienne(point, (p["vitesse"], p["defense"])), p["type"]) for p in table_pokemons]
"""


@pytest.fixture
def answer(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(code, name="distance_euclidienne", namespace=None, **options):
        namespace = {"__name__": "__main__"} if namespace is None else namespace
        run_trusted(code, f"<{request.node.name}>", namespace)
        return TestSuite(namespace[name], **options).evaluate()

    return run


def verdicts(report):
    return {case.verdict for case in report.cases}


@pytest.mark.parametrize(
    "body", [f"return {RIGHT}", f"import numpy\n    print('trace')\n    return numpy.float64({RIGHT})"]
)
def test_right_functions_pass(answer, body, capsys):
    assert answer(DISTANCE + body)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("body", ["raise NotImplementedError", "...", "pass", '"""Doc."""'])
def test_a_stub_is_not_attempted(answer, body):
    report = answer(DISTANCE + body)
    assert (verdicts(report), report.share, report.diagnosis) == ({"not-attempted"}, 0, [])
    assert "⚠️" in str(report)


def test_a_begun_answer_is_announced_as_the_teachers_to_mark(answer):
    report = answer(DISTANCE + "x = ...\n    return x ** 0.5")
    assert (verdicts(report), report.share) == ({"not-attempted"}, None)
    assert "votre enseignant" in str(report)


@pytest.mark.parametrize(
    ("body", "finding", "share"),
    [
        (f"print({RIGHT})", "missing-return", 0.7),
        (f"return [{RIGHT}]", "format", 0.7),
        ("return 5.0", "constant", 0),
    ],
)
def test_common_slips_are_named(answer, body, finding, share):
    report = answer(DISTANCE + body)
    assert finding in [each.id for each in report.diagnosis]
    assert report.share == share


@pytest.mark.parametrize("has_timer", [True, False])
@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True:\n        try:\n            while True: pass\n        except:\n            pass",
    ],
)
def test_an_endless_loop_is_stopped(answer, monkeypatch, has_timer, body):
    if not has_timer:
        monkeypatch.setattr(limits, "has_timer", lambda: False)
    tracer = sys.gettrace()
    assert verdicts(answer(DISTANCE + body, timeout=0.1)) == {"timeout"}
    assert sys.gettrace() is tracer


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("exit()", "crashed"),
        ("return input()", "crashed"),
        ("return distance_euclidienne(a, b)", "crashed"),
        ("while True: print('x' * 1000)", "limit"),
        ("return bytearray(10**11)", "limit"),
    ],
)
def test_the_caller_survives(answer, body, verdict):
    assert verdicts(answer(DISTANCE + body)) == {verdict}


@pytest.mark.parametrize(
    "code",
    [
        f"from math import dist as d\n{DISTANCE}return d(a, b)",
        f"{DISTANCE}import numpy\n    return numpy.linalg.norm(numpy.subtract(a, b))",
        f"from voisins.knn import Classifieur\n{DISTANCE}return Classifieur([a], ['x'], k=1).classement(b)[0][0]",
    ],
)
def test_a_forbidden_call_is_refused_with_the_reason(answer, code):
    report = answer(code)
    assert report.share == 0
    assert "n'est pas permis ici" in str(report)


def test_a_forbidden_call_through_an_own_module_is_refused(answer, tmp_path, monkeypatch):
    (tmp_path / "aide_dist.py").write_text("import math\ndef d(a, b):\n    return math.dist(a, b)")
    monkeypatch.syspath_prepend(tmp_path)
    report = answer(f"import aide_dist\n{DISTANCE}return aide_dist.d(a, b)")
    assert report.share == 0 and "n'est pas permis ici" in str(report)


def test_changing_an_argument_fails(answer):
    code = "def kpp_voisins(t, k):\n    t.sort(key=lambda c: c[0])\n    return [c[1] for c in t[:k]]"
    report = answer(code, "kpp_voisins")
    assert not report
    assert "L'appel a modifié t." in str(report)


def test_given_data_is_watched_and_put_back(answer):
    namespace = {"__name__": "__main__", "table_pokemons": [dict(row) for row in table_pokemons]}
    code = f"{DISTANCE}return {RIGHT}\n{TABLE}    table_pokemons.pop()\n    return table"
    report = answer(code, "table_distance", namespace)
    assert (report.passed, report.cases[0].outcome.changed) == (0, ("table_pokemons",))
    assert namespace["table_pokemons"] == table_pokemons


def test_a_test_leaves_the_rows_that_the_student_added(answer):
    own_table = [*table_pokemons, {**table_pokemons[0], "nom": "Le mien"}]
    namespace = {"__name__": "__main__", "table_pokemons": own_table}
    assert answer(f"{DISTANCE}return {RIGHT}\n{TABLE}    return table", "table_distance", namespace)
    assert namespace["table_pokemons"] is own_table and own_table[-1]["nom"] == "Le mien"


def test_a_wrong_earlier_function_is_blamed(answer):
    report = answer(f"{DISTANCE}return abs(a[0] - b[0])\n{TABLE}    return table", "table_distance")
    assert [finding.id for finding in report.diagnosis] == ["earlier:distance_euclidienne"]


@pytest.mark.parametrize("pick", ["labels", "labels[::-1]"])
def test_any_of_several_answers_is_accepted(answer, pick):
    assert answer(
        f"def element_majoritaire(labels):\n    return max({pick}, key=labels.count)", "element_majoritaire"
    )


@pytest.mark.parametrize(
    "code",
    [
        f"distance_euclidienne = lambda a, b: {RIGHT}",
        f"def distance_euclidienne_nd(a, b):\n    return {RIGHT}\ndistance_euclidienne = distance_euclidienne_nd",
        f"import functools\ndistance_euclidienne = functools.partial(lambda _, a, b: {RIGHT}, 0)",
    ],
)
def test_a_function_is_tested_under_the_name_that_the_cell_uses(code):
    namespace = {"__name__": "__main__", "TestSuite": TestSuite}
    run_trusted(code, "<answer>", namespace)
    report = eval("TestSuite(distance_euclidienne).evaluate()", namespace)
    assert report
    assert report.name == "distance_euclidienne"
