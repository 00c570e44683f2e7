"""EP07_06: the reference against independent oracles, the fairness of its cases, and its diagnosis."""

from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, confusion_matrix
from sklearn.neighbors import KNeighborsClassifier

from autograder import TestSuite
from autograder.authoring.cases.harness import Harness
from autograder.authoring.exercises import Exercises
from autograder.authoring.hidden import hidden_casebook
from autograder.casebook import read_casebook
from autograder.course import Course
from exercises.EP07_06 import edits
from exercises.EP07_06.problem import Problem, fair

BOOK = "fzampirolli__pdi-vc/all/cap07/casos/EP07_06.cases"


@pytest.fixture(scope="module")
def harness(root):
    return Harness(Exercises(Course(root)), "EP07_06")


@pytest.fixture
def check(harness, tmp_path):
    def run(changes, **options):
        (tmp_path / "EP07_06.py").write_text(harness.load(changes, "variant").code, "utf-8")
        return TestSuite(tmp_path / "EP07_06.py", **options).evaluate()

    return run


@st.composite
def problems(draw, reach):
    classes = draw(st.permutations(["a", "b", "c", "d"]))[: draw(st.integers(1, 4))]
    dimension = draw(st.integers(1, 4))
    point = st.lists(st.integers(-reach, reach).map(lambda n: n / 4), min_size=dimension, max_size=dimension)
    examples = st.lists(st.tuples(st.sampled_from(classes), point), min_size=1, max_size=9)
    train, metric = draw(examples), draw(st.sampled_from(["euclidiana", "manhattan"]))
    return Problem(classes, metric, draw(st.integers(1, len(train))), train, draw(examples)[:3])


def exact_distances(problem, point):
    power = 1 if problem.metric == "manhattan" else 2
    pairs = (zip(point, other, strict=True) for _, other in problem.train)
    return [sum(abs(Fraction(a) - Fraction(b)) ** power for a, b in pair) for pair in pairs]


def exact_votes(problem, point):
    """No sort: an example is a neighbour if fewer than k others come before it."""
    ranks = [(distance, position) for position, distance in enumerate(exact_distances(problem, point))]
    near = [problem.train[rank[1]][0] for rank in ranks if sum(other < rank for other in ranks) < problem.k]
    return [near.count(name) for name in problem.classes]


def printed(predictions, matrix, accuracy):
    return "\n".join(
        [*predictions, *(" ".join(map(str, row)) for row in matrix), f"Acuracia: {accuracy:.4f}"]
    )


def oracle(problem):
    ballots = [exact_votes(problem, point) for _, point in problem.tests]
    predictions = [problem.classes[votes.index(max(votes))] for votes in ballots]
    pairs = [(truth, guess) for (truth, _), guess in zip(problem.tests, predictions, strict=True)]
    matrix = [[pairs.count((row, column)) for column in problem.classes] for row in problem.classes]
    return printed(predictions, matrix, sum(a == b for a, b in pairs) / len(pairs))


@given(problems(reach=4))
def test_the_reference_agrees_with_exact_fractions(harness, problem):
    assert harness.case(problem.text()).outputs == (oracle(problem),)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(problems(reach=400))
def test_the_reference_agrees_with_scikit_learn_where_nothing_ties(harness, problem):
    for _, point in problem.tests:
        distances, votes = sorted(exact_distances(problem, point)), exact_votes(problem, point)
        assume(
            len(set(distances[problem.k - 1 : problem.k + 1]))
            == len(distances[problem.k - 1 : problem.k + 1])
        )
        assume(votes.count(max(votes)) == 1)
    (labels, points), (truths, queries) = zip(*problem.train, strict=True), zip(*problem.tests, strict=True)
    model = KNeighborsClassifier(problem.k, p=1 if problem.metric == "manhattan" else 2, algorithm="kd_tree")
    predictions = model.fit(points, labels).predict(queries)
    matrix = confusion_matrix(truths, predictions, labels=problem.classes)
    assert harness.case(problem.text()).outputs == (
        printed(predictions, matrix, accuracy_score(truths, predictions)),
    )


def test_visible_and_hidden_cases_are_valid_and_far_from_rounding(root, tmp_path):
    casebook = read_casebook(root / "casos/EP07_06.cases")
    visible, hidden = casebook.cases, hidden_casebook(Course(root), casebook, "7", tmp_path).cases
    assert len(visible) == len(hidden) <= 45
    assert not {case.input for case in visible} & {case.input for case in hidden}
    for case in [*visible, *hidden]:
        problem = Problem.read(case.input)
        assert 1 <= problem.k <= len(problem.train)
        assert {name for name, _ in [*problem.train, *problem.tests]} <= set(problem.classes)
        for _, point in problem.tests[:8]:
            nearest = sorted(exact_distances(problem, point))[: problem.k + 1]
            assert all(near == far or far - near > far / 10**5 for near, far in pairwise(nearest))


@pytest.mark.parametrize(
    ("train", "tests", "is_fair"),
    [
        ([("a", [0.5]), ("b", [0.1])], [("a", [0.3])], False),
        ([("a", [0.5]), ("b", [0.0])], [("a", [0.25])], True),
        ([("a", [1.0000001]), ("b", [1])], [("a", [0])], False),
        ([("a", [0])], [("a", [0])] + [("b", [0])] * 31, False),
    ],
)
def test_unfair_inputs_are_refused(train, tests, is_fair):
    assert fair(Problem(["a", "b"], "euclidiana", 1, train, tests).text()) is is_fair


def test_the_books_cases(check, real_cases):
    assert check({}, cases=real_cases / BOOK).passed == 5
    assert check({edits.PREDICTION: "print('banana')"}, cases=real_cases / BOOK).passed == 0


COUNTER = {edits.VOTE: "return __import__('collections').Counter(etiquettes).most_common(1)[0][0]"}
UNSTABLE = {edits.SORT: f"table = table[1::2] + table[::2]; {edits.SORT}"}


@pytest.mark.parametrize(
    ("changes", "steps"),
    [
        pytest.param(COUNTER, ["vote"], id="a known mistake in other words"),
        pytest.param({**COUNTER, **edits.shown_as("matrice[j][i]")}, ["vote", "matrix"], id="two mistakes"),
        pytest.param({**COUNTER, ":.4f": ":.1f"}, ["vote", "format"], id="and a format"),
        pytest.param({edits.EUCLIDEAN: "sum(e**4 for e in ecarts)"}, ["distance"], id="an unlisted distance"),
        pytest.param(UNSTABLE, ["neighbours"], id="an unlisted order"),
        pytest.param(edits.shown_as("2 * matrice[i][j]"), ["matrix"], id="an unlisted matrix"),
        pytest.param({edits.ACCURACY: "justes / 7"}, ["accuracy"], id="an unlisted accuracy"),
        pytest.param(edits.after_reading("print('Résultats', k)"), ["format"], id="a title"),
        pytest.param({edits.NUMBER: "float(mot + ',')"}, ["input"], id="a crash in reading"),
        pytest.param({edits.VOTE: "return gagnante"}, [""], id="a crash blames no step"),
    ],
)
def test_the_diagnosis_leads_with_the_first_step_that_goes_wrong(check, changes, steps):
    report = check(changes)
    assert not report
    assert [finding.step for finding in report.diagnosis][: len(steps) or None] == steps


def test_the_report_opens_on_a_drawn_case_of_the_mistaken_step(check):
    opened = check(COUNTER)._repr_html_().partition("<details open")[2].partition("</details>")[0]
    assert "voix" in opened.partition("</summary>")[0]
    assert "data:image/svg+xml" in opened


def test_the_courses_own_classifier_is_refused(check):
    report = check(edits.after_reading("from voisins.knn import Classifieur"))
    assert report.passed == 0
    assert "Réponse refusée" in str(report)


def test_the_checkpoints_put_together_as_the_assignment_says_make_a_right_program(master, tmp_path):
    solution = master("05_pipeline").solution
    pieces = [
        solution("predire_classe"),
        solution("palier_afficher").partition("\nclasses =")[0],
        solution("palier_lire").partition("print(")[0],
        "predites = [predire_classe(apprentissage, point, metrique, k, classes) for _, point in test]",
        "afficher([reelle for reelle, _ in test], predites, classes)",
    ]
    (tmp_path / "EP07_06.py").write_text("\n".join(pieces), "utf-8")
    report = TestSuite(tmp_path / "EP07_06.py").evaluate()
    assert report.passed == report.total > 0
