import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from autograder import TestSuite
from voisins.donnees.pokemons import table_pokemons
from voisins.outils.essai import essai
from voisins.outils.evaluation import evaluer_un_par_un, position

STAGE = "04_confusion"
CLASSES = ["Vol", "Eau", "Roche", "Feu"]


@pytest.fixture(scope="module")
def solved(master):
    return master(STAGE).namespace()


@given(st.lists(st.integers(0, 3)), st.integers(2, 6))
def test_the_split_agrees_with_slicing(solved, examples, step):
    held = slice(step - 1, None, step)
    assert solved["separer"](examples, step) == (np.delete(examples, held).tolist(), examples[held])


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(CLASSES), st.sampled_from(CLASSES)), min_size=1))
def test_the_matrix_and_its_measures_agree_with_scikit_learn(solved, pairs):
    truths, predictions = zip(*pairs, strict=True)
    matrix = solved["matrice_confusion"](truths, predictions, CLASSES)
    recalls = metrics.recall_score(truths, predictions, labels=CLASSES, average=None, zero_division=np.nan)
    assert matrix == metrics.confusion_matrix(truths, predictions, labels=CLASSES).tolist()
    assert solved["exactitude"](matrix) == pytest.approx(metrics.accuracy_score(truths, predictions))
    assert solved["rappels"](matrix) == [None if np.isnan(one) else pytest.approx(one) for one in recalls]


def test_the_program_passes_the_books_cases(master, real_cases, tmp_path):
    program = tmp_path / "EP07_03.py"
    program.write_text(master(STAGE).solution("EP07_03"), encoding="utf-8")
    report = TestSuite(program, cases=next(real_cases.rglob("EP07_03.cases"))).evaluate()
    assert (report.passed, report.total) == (5, 5)


def test_the_program_rounds_a_half_up(master):
    command = [sys.executable, "-c", master(STAGE).solution("EP07_03")]
    run = subprocess.run(command, input="32\n1 1\n" + "0 1\n" * 31, capture_output=True, text=True)
    assert run.stdout.splitlines()[1:] == ["Acuracia: 0.0313", "Precisao: 0.0313", "Revocacao: 1.0000"]


@pytest.mark.parametrize(("k", "right"), [(1, 32), (3, 34), (5, 34), (7, 34), (19, 28)])
def test_leaving_one_out(k, right):
    assert evaluer_un_par_un(table_pokemons, k).exactitude == right / 37


def test_the_lessons_matrix_and_its_three_errors():
    result = evaluer_un_par_un(table_pokemons, 3)
    points = [position(pokemon) for pokemon in table_pokemons]
    oracle = cross_val_predict(KNeighborsClassifier(3), points, result.reelles, cv=LeaveOneOut())
    missed = [one["nom"] for one, label in zip(table_pokemons, oracle, strict=True) if label != one["type"]]
    assert result.predictions == oracle.tolist()
    assert result.matrice == [[27, 1], [2, 7]]
    assert missed == ["Chartor", "Kranidos", "Charkos"]


def test_the_assignment_needs_only_the_standard_library(root):
    cells = json.loads((root / "source" / STAGE / f"{STAGE}.ipynb").read_text(encoding="utf-8"))["cells"]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    script = "\n".join(source for source in sources if not source.startswith(("%%", "TestSuite")))
    # -S leaves out site-packages.
    run = subprocess.run([sys.executable, "-BS", "-c", script], cwd=root, capture_output=True, text=True)
    assert run.stderr == ""
    assert "k =  3 | [[8, 1], [1, 2]] | exactitude 0.83" in run.stdout


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (NotImplementedError(), "terminez-les"),
        (TypeError("'ellipsis' object is not iterable"), "terminez-les"),
        (IndexError("trop loin"), "IndexError : trop loin"),
    ],
)
def test_a_trial_cell_explains_instead_of_stopping(capsys, error, words):
    with essai():
        raise error
    assert words in capsys.readouterr().out
