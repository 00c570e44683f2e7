"""What wrong answers earn on the course's scales, as a student sees it."""

import json
from itertools import combinations
from math import sqrt
from random import Random

import pytest

from autograder import TestSuite
from autograder.authoring.cases.harness import Harness
from autograder.authoring.exercises import Exercises
from autograder.casebook import find_casebook
from autograder.course import Course
from autograder.evidence.results import results_of
from autograder.judge import judge
from autograder.model import CannotGrade
from autograder.score import score
from tests.grading.copies import ROOT, program

RIGHT = program("05_pipeline", "EP07_06")
ACCENT = {"Acuracia": "Acurácia"}
ONE_NEIGHBOUR = {"table[:k]": "table[:1]"}
TIES_BY_NAME = {"table.sort(key=lambda couple: couple[0])": "table.sort()"}
DEBUG = {"    table.sort(": "    print('table :', table[:2])\n    table.sort("}
PREDICT = "vote(kpp_voisins(apprentissage, point, metrique, k), classes)"


@pytest.fixture
def tested(tmp_path):
    def report(edits, name="EP07_06", code=RIGHT):
        for old, new in edits.items():
            assert old in code
            code = code.replace(old, new)
        (tmp_path / f"{name}.py").write_text(code, "utf-8")
        return TestSuite(tmp_path / f"{name}.py", cases=ROOT / "casos").evaluate()

    return report


def losses(report):
    return {line.title: round(line.lost * report.points, 2) for line in report.score.lines if line.lost}


def function_report(name, function):
    return TestSuite(function, cases=ROOT / "casos" / f"{name}.json").evaluate()


@pytest.mark.parametrize(
    ("edits", "lost"),
    [
        (ACCENT, {"l'affichage": 1}),
        ({"reglages = input()": "reglages = input('H, métrique et k (3 mots) ? ')"}, {"l'affichage": 1}),
        ({"print(predite)": "print('Test 1 :', predite, 'pour', reelle)"} | ACCENT, {"l'affichage": 1}),
        (TIES_BY_NAME | DEBUG, {"les voisins": 1.25, "l'affichage": 1}),
        (TIES_BY_NAME | {"print(*ligne)": "print(ligne)"}, {"les voisins": 1.25, "l'affichage": 1}),
        (ONE_NEIGHBOUR, {"les voisins": 2.5, "le vote": 2.5}),
        (ONE_NEIGHBOUR | {"+= 1": "= 1"}, {"les voisins": 2.5, "le vote": 2.5, "la matrice": 2}),
        ({"[[0] * len(classes) for _ in classes]": "[[0] * len(classes)] * len(classes)"}, {"la matrice": 2}),
        ({RIGHT[RIGHT.index("justes = ") :]: ""}, {"la matrice": 2, "l'exactitude": 1, "l'affichage": 1}),
    ],
)
def test_each_mistake_of_a_program_is_paid_once(tested, edits, lost):
    report = tested(edits)
    assert losses(report) == lost
    assert report.share == pytest.approx(1 - sum(lost.values()) / 14)


def test_silence_earns_no_more_than_an_honest_mistake(tested):
    for stop in ("exit()", "1 / 0"):
        silent = tested(
            ONE_NEIGHBOUR | {"test = lire_exemples()": f"test = lire_exemples()\nk > 1 and {stop}"}
        )
        assert round(14 * silent.score.share, 6) <= 9


@pytest.mark.parametrize(
    "edits",
    [
        {"return max(classes, key=etiquettes.count)": "return max(classes, key="},
        {PREDICT: "reelle"},
        {PREDICT: "classes[0]"},
    ],
)
def test_what_neither_behaviour_nor_mending_can_judge_is_left_to_the_teacher(tested, edits):
    report = tested(edits)
    assert (report.share, report.to_json()["share"], report.score.share) == (None, None, 0)
    assert "votre enseignant" in str(report) and "Points" not in str(report)


def test_a_fixed_output_earns_nothing(tested):
    assert tested({}, code="print('granular\\nlistrada\\n1 0\\n0 1\\nAcuracia: 1.0000')").share == 0


def test_later_values_of_a_line_follow_from_the_students_own(tested):
    code = program("07_textures", "EP07_04")
    assert losses(tested({">= centre": "> centre"}, "EP07_04", code)) == {"les huit bits": 0.25}
    assert losses(tested({"NAO_UNIFORME": "non uniforme"}, "EP07_04", code)) == {"l'affichage": 0.25}


def test_the_report_shows_the_checklist(tested):
    report = tested(ACCENT)
    for shown in (str(report), report._repr_html_()):
        assert "Points : 13 / 14" in shown and "✔ les voisins" in shown and "2,5 / 2,5" in shown


@pytest.mark.parametrize(
    ("name", "function", "share"),
    [
        ("vote", lambda votes, classes: votes[0], 0),
        ("vote", lambda votes, classes: classes[-1], 0),
        ("element_majoritaire", lambda votes: max(votes), 0),
        ("standardiser", lambda known, tested: (known, tested), 0),
        ("vote", lambda votes, classes: print("Gagnante :", max(classes, key=votes.count)), 0.7),
        ("vote", lambda votes, classes: max(votes, key=votes.count), 0.6),
        ("vote", lambda votes, classes: print(*classes), None),
        ("vote", lambda votes, classes: {}["a"], None),
        ("element_majoritaire", lambda votes: {}["a"], None),
        ("pokemon_to_coord", lambda pok: (pok["vitesse"], pok["défense"]), 0.5),
        ("separer", lambda items, step: (list(items), []), 0),
    ],
)
def test_what_a_function_earns(name, function, share):
    assert function_report(name, function).share == share


def test_a_distance_rounded_to_six_decimals_fails():
    rounded = function_report(
        "distance_euclidienne", lambda a, b: round(sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2), 6)
    )
    assert "arrondi" in rounded.diagnosis[0].hint


def test_a_missing_import_is_named_and_no_step_is_blamed(tested):
    report = tested({"sum(e**2 for e in ecarts) ** 0.5": "sqrt(sum(e**2 for e in ecarts))"})
    (finding,) = report.diagnosis
    assert "NameError" in finding.hint and "from math import sqrt" in finding.hint and not finding.step
    assert report.share == pytest.approx(13 / 14)


def test_a_raise_left_below_a_formula_is_named():
    def distance(a, b):
        abs(a[0] - b[0]) + abs(a[1] - b[1])
        raise NotImplementedError

    report = function_report("distance_manhattan", distance)
    assert "return" in report.diagnosis[0].hint


def test_each_statement_ends_with_its_scale():
    cells = json.loads((ROOT / "release/03_vote/03_vote.ipynb").read_bytes())["cells"]
    scales = [line for cell in cells for line in cell["source"] if "**Barème" in line]
    assert ["avec la bonne" in scale for scale in scales] == [False, True, False]
    assert "le décompte des voix (3 pt), l'égalité (2 pt)." in scales[2].replace("\xa0", " ")


@pytest.mark.parametrize("name", ["EP07_06", "EP07_04", "kpp_voisins", "rappels", "distance_euclidienne_nd"])
def test_mending_one_of_two_mistakes_never_lowers_the_mark(name):
    harness, casebook = Harness(Exercises(Course(ROOT)), name), find_casebook(name, ROOT)

    def judged(edits):
        return judge(casebook, map(harness.load(edits, "variant").run, casebook.cases))

    # The order of a set depends on this process's hash seed.
    mistakes = [mistake.code for _, mistake in harness.exercise.mistakes.values()]
    edits = [code for code in mistakes if isinstance(code, dict) and "set(" not in str(code)]
    pairs = [(a, b) for a, b in combinations(edits, 2) if not a.keys() & b.keys()]
    compared = 0
    for first, second in Random(name).sample(pairs, 25):
        try:
            both = judged(first | second)
        except CannotGrade:
            continue
        # Where one mistake hides the other on every case, no behaviour tells that there were two.
        is_hidden = not casebook.is_program and results_of(both).mistakes
        for one in map(judged, () if is_hidden else (first, second)):
            assert score(one).share < 1
            assert score(one).doubt or score(both).share <= score(one).share, (first, second)
            compared += 1
    assert compared >= 10
