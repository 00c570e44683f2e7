from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from autograder import TestSuite
from exercises.choisir_k.validation import EXERCISE as VALIDATION
from voisins.outils.prediction import predire, voter
from voisins.validation import scores_z

STAGE = "06_choisir_k"
tables = arrays(float, st.tuples(st.integers(1, 6), st.just(3)), elements=st.integers(-50, 50))


@pytest.fixture(scope="module")
def solved(master):
    return master(STAGE).namespace()


def scikit_learn_scores(X, y, k, folds):
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(k, algorithm="kd_tree"))
    return cross_val_score(model, X, y, cv=PredefinedSplit(np.arange(len(y)) % folds))


@settings(max_examples=40)
@given(tables, tables)
def test_z_scores_agree_with_scikit_learn_but_for_constant_columns(solved, known, unknown):
    scaler = StandardScaler().fit(known)
    for table, scores in zip([known, unknown], solved["standardiser"](known, unknown), strict=True):
        expected = scaler.transform(table) * (scaler.var_ > 0)
        assert scores == pytest.approx(expected)
        assert scores_z(table, known) == pytest.approx(expected)


@settings(max_examples=40)
@given(tables, tables)
def test_distances_agree_with_scipy(solved, first, second):
    assert solved["matrice_distances"](first, second) == pytest.approx(cdist(first, second))


def test_cross_validation_agrees_with_scikit_learn(solved):
    drawn = [VALIDATION.draw(Random(seed), 1 + seed % 10) for seed in range(16)]
    fair = [arguments for arguments in drawn if VALIDATION.fair(*arguments)]
    assert len(fair) >= 6
    for arguments in fair:
        assert solved["validation_croisee"](*arguments) == pytest.approx(scikit_learn_scores(*arguments))


@pytest.mark.parametrize(
    "body",
    [
        "np.array([np.linalg.norm(B - a, axis=1) for a in A])",
        "np.array(list(map(lambda a: np.linalg.norm(B - a, axis=1), A)))",
        "np.apply_along_axis(lambda a: np.linalg.norm(B - a, axis=1), 1, A)",
        "np.vectorize(lambda a: np.linalg.norm(B - a, axis=1), signature='(d)->(n)')(A)",
    ],
)
def test_a_loop_is_refused_even_in_disguise(body):
    namespace = {"np": np}
    exec(f"def matrice_distances(A, B): return {body}", namespace)
    report = TestSuite(namespace["matrice_distances"]).evaluate()
    assert {case.outcome.status for case in report.cases} == {"refused"}


@pytest.mark.parametrize(
    "squares",
    [
        "(A**2).sum(1)[:, None] + (B**2).sum(1) - 2 * A @ B.T",
        "(A**2).sum(1)[:, None] - 2 * np.einsum('id,jd->ij', A, B) + np.linalg.norm(B, axis=1) ** 2",
    ],
)
@pytest.mark.parametrize(("floor", "steps"), [("-np.inf", ["rounding"]), ("0", [])])
def test_an_expanded_square_must_not_fall_below_zero(squares, floor, steps):
    namespace = {"np": np}
    exec(f"def matrice_distances(A, B): return np.sqrt(np.maximum({squares}, {floor}))", namespace)
    report = TestSuite(namespace["matrice_distances"]).evaluate()
    assert [finding.step for finding in report.diagnosis] == steps
    assert (report.share == 1) == (not steps)


def test_the_program_passes_the_books_cases(master, real_cases, tmp_path):
    program = tmp_path / "EP07_02.py"
    program.write_text(master(STAGE).solution("EP07_02"), encoding="utf-8")
    report = TestSuite(program, cases=next(real_cases.rglob("EP07_02.cases"))).evaluate()
    assert (report.passed, report.total) == (5, 5)


def test_the_given_vote_keeps_the_first_example_then_the_lowest_class():
    assert voter([[1, 1, 1]], [2, 1, 0], 1).tolist() == [2]
    assert voter([[1, 2, 3]], [2, 1, 0], 2).tolist() == [1]


@pytest.mark.parametrize(
    ("labels", "queries", "k", "words"),
    [([0], [[1]], 1, "une étiquette"), ([0, 1], [1], 1, "deux tableaux 2D"), ([0, 1], [[1]], 3, "k vaut 3")],
)
def test_the_given_classifier_names_a_wrong_argument(labels, queries, k, words):
    with pytest.raises(ValueError, match=words):
        predire([[0], [1]], labels, queries, k)
