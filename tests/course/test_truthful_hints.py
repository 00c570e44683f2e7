"""A hint claims only what the runs prove, and the case shown under it is the one that it speaks of."""

import json

import pytest

from autograder import TestSuite
from autograder.judge import judge
from autograder.model import Casebook, Crash, FunctionCase, Outcome
from autograder.report import report_of
from autograder.run.execute import run_trusted
from autograder.show import wording
from autograder.show.html import render_html
from autograder.show.text import render_text
from tests.course.test_hints import PROGRAMS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def defined():
    def define(code, name):
        namespace = {}
        run_trusted(f"import numpy as np\n{code}", f"<{code}>", namespace)
        return namespace[name]

    return define


@pytest.fixture
def report_on(root, defined):
    return lambda name, code: TestSuite(defined(code, name), root / f"casos/{name}.json").evaluate()


def hints(report):
    return " ".join(finding.hint for finding in report.diagnosis)


COUNT = """
    for e in etiquettes:
        voix[e] = voix.get(e, 0) + 1
    return max(classes, key=lambda c: voix.get(c, 0))
"""
KEEPING = {
    "a global": ("voix = {}\ndef vote(etiquettes, classes):" + COUNT, "voix"),
    "a default argument": ("def vote(etiquettes, classes, voix={}):" + COUNT, "voix"),
    "a number": (
        "record = 0\ndef vote(etiquettes, classes):\n    global record\n    gagnante = classes[0]\n"
        "    for c in classes:\n        if etiquettes.count(c) > record:\n"
        "            gagnante, record = c, etiquettes.count(c)\n    return gagnante",
        "record",
    ),
    "a helper's list": (
        "def tous(nouveaux, vus=[]):\n    vus += nouveaux\n    return vus\n"
        "def vote(etiquettes, classes):\n    return max(classes, key=tous(etiquettes).count)",
        "vus",
    ),
}


@pytest.mark.parametrize("kind", KEEPING)
def test_kept_state_is_named_however_often_the_test_is_run(root, defined, kind):
    code, variable = KEEPING[kind]
    vote = defined(code, "vote")
    for _ in range(3):
        report = TestSuite(vote, root / "casos/vote.json").evaluate()
        assert [finding.id for finding in report.diagnosis] == ["kept-state"]
        assert f"{variable} garde sa valeur" in hints(report)


@pytest.mark.parametrize(
    "code",
    [
        "voix = {}\ndef vote(etiquettes, classes):\n    voix.clear()" + COUNT,
        "voix = {}\ndef vote(etiquettes, classes):\n    global voix\n    voix = {}" + COUNT,
        "appels = []\ndef vote(etiquettes, classes):\n    appels.append(1)\n    voix = {}" + COUNT,
    ],
)
def test_a_global_that_changes_no_result_is_not_blamed(report_on, code):
    assert report_on("vote", code).all_passed
    assert [finding.id for finding in report_on("vote", code.replace("max(", "min(")).diagnosis] == ["fewest"]


def test_looking_for_kept_state_leaves_the_variable_as_the_cases_left_it(root, defined):
    vote = defined(KEEPING["a global"][0], "vote")
    voix = vote.__globals__["voix"]
    TestSuite(vote, root / "casos/vote.json").evaluate()
    cases = json.loads((root / "casos/vote.json").read_bytes())["cases"]
    assert vote.__globals__["voix"] is voix
    assert sum(voix.values()) == sum(len(case["arguments"][0]) for case in cases)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("validation_croisee(X, y, k, nb_plis)", "return [0.5] * nb_plis"),
        ("kpp_voisins(table, k)", "return [t for d, t in table if d < k]"),
        ("matrice_distances(A, B)", "return np.sqrt(((B[:, None] - A) ** 2).sum(axis=0))"),
        ("matrice_distances(A, B)", "return np.zeros((len(A), len(B)))"),
        ("matrice_confusion(r, p, classes)", "return [[1] * len(r)] * len(r)"),
    ],
)
def test_code_that_is_wrong_throughout_is_not_blamed_for_a_detail(report_on, name, body):
    report = report_on(name.partition("(")[0], f"def {name}:\n    {body}")
    assert not report.all_passed
    assert not {finding.step for finding in report.diagnosis} & {"ties", "rounding", "classes"}


def test_a_rounding_error_alone_is_still_traced(report_on):
    squares = "(A**2).sum(1)[:, None] + (B**2).sum(1) - 2 * A @ B.T"
    report = report_on("matrice_distances", f"def matrice_distances(A, B):\n    return np.sqrt({squares})")
    assert [finding.step for finding in report.diagnosis] == ["rounding"]


NO_VOTE = {"max(classes, key=voix.count)": "voix[0]"}
DIAGONAL = {"classes.index(predite)]": "classes.index(reelle)]"}
BY_EXAMPLES = {"m.sum():": "len(noms):"}
TITLED = {"Acuracia: ": "Acuracia = "}
CELL_OF_TWO = {"] += 1\nfor": "] += 2 - (reelle == predite)\nfor"}


@pytest.mark.parametrize(
    "edits",
    [
        NO_VOTE | DIAGONAL,
        NO_VOTE | CELL_OF_TWO,
        CELL_OF_TWO | BY_EXAMPLES,
        NO_VOTE | TITLED,
        DIAGONAL | TITLED,
    ],
)
def test_no_hint_calls_right_what_another_calls_wrong(root, tmp_path, edits):
    code = PROGRAMS["EP07_06"]
    for old, new in edits.items():
        assert old in code
        code = code.replace(old, new)
    (tmp_path / "EP07_06.py").write_text(code, "utf-8")
    report = TestSuite(tmp_path / "EP07_06.py", root / "casos/EP07_06.cases").evaluate()
    assert len(report.diagnosis) >= 2
    assert "juste" not in hints(report)


def report_from(*outcomes):
    cases = [FunctionCase(f"case {rank}", (rank,), (rank,)) for rank in range(len(outcomes))]
    return report_of(judge(Casebook("f", cases), outcomes))


def crashed(kind, line):
    return Outcome("crashed", crash=Crash(kind, f"at {line}", "f", line, "x"))


def test_the_error_shown_is_the_one_that_the_hint_names():
    report = report_from(crashed("KeyError", 2), crashed("IndexError", 3), *[crashed("IndexError", 4)] * 2)
    assert "(IndexError) à la ligne 4. Cela arrive dans 2 cas" in hints(report)
    assert wording.failures(report)[0].outcome.crash.line == 4


def test_the_commonest_kind_of_failure_comes_first():
    looping = report_from(crashed("IndexError", 3), *[Outcome("timeout")] * 5)
    assert [finding.id for finding in looping.diagnosis] == ["endless", "crash:IndexError"]
    assert wording.failures(looping)[0].verdict == "timeout" and "Commencez" not in hints(looping)
    crashing = report_from(Outcome("timeout"), *[crashed("IndexError", 3)] * 5)
    assert [finding.id for finding in crashing.diagnosis] == ["crash:IndexError", "endless"]
    printing = report_from(crashed("IndexError", 3), *[Outcome(stdout="7\n")] * 5)
    assert [finding.id for finding in printing.diagnosis] == ["missing-return", "crash:IndexError"]
    assert wording.failures(printing)[0].verdict == "wrong"


@pytest.mark.parametrize("body", ["return", "return None", "voix = {}", "assert etiquettes\n    pass"])
def test_a_function_that_never_returns_is_not_asked_about_its_paths(report_on, body):
    hint = hints(report_on("vote", f"def vote(etiquettes, classes):\n    {body}"))
    assert "jamais de résultat" in hint and "chemin" not in hint


def test_a_function_that_returns_on_some_paths_is_asked_about_the_others(report_on):
    code = "def vote(e, classes):\n    if len(set(e)) == 1:\n        return e[0]"
    assert "Chaque chemin" in hints(report_on("vote", code))


@pytest.mark.parametrize("body", ["pass", "...", '"Le vote."', "raise NotImplementedError"])
def test_a_blank_function_is_told_to_remove_only_a_line_that_it_has(report_on, body):
    text = str(report_on("vote", f"def vote(etiquettes, classes):\n    {body}"))
    assert "à faire" in text and ("NotImplementedError" in text) == ("raise" in body)


@pytest.mark.parametrize("condition", ["True", "p['vitesse'] > 60"])
def test_a_none_that_comes_from_append_is_not_put_down_to_a_missing_return_alone(report_on, condition):
    code = (
        "def pokemon_to_coord(p):\n    x = [p['vitesse']]\n"
        f"    x = x.append(p['defense']) if {condition} else (*x, p['defense'])\n    return x"
    )
    assert "append" in hints(report_on("pokemon_to_coord", code))


def test_a_misspelt_built_in_is_not_looked_for_in_other_cells(root, tmp_path):
    (tmp_path / "EP07_06.py").write_text("pirnt(1)")
    report = TestSuite(tmp_path / "EP07_06.py", root / "casos/EP07_06.cases").evaluate()
    assert "Vouliez-vous dire print" in hints(report)


def test_a_no_break_space_is_a_space_in_a_sentence_and_a_sign_in_code():
    crash = Crash("SyntaxError", "invalid character '²' (U+00B2)", "f", 1, "x\xa0= 3²")
    case = FunctionCase("«\xa0vide\u202f»", (), (1,))
    report = report_of(judge(Casebook("f", [case]), [Outcome("crashed", crash=crash)]))
    for page in (render_text(report), render_html(report)):
        assert page.count("⍽") == 1 and "x⍽= 3²" in page and "«\xa0vide\u202f»" in page
