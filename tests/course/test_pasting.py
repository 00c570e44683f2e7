"""Nothing that a student can print from the course's library passes as an answer."""

import ast
import re
from pathlib import Path

import pytest

from autograder.casebook import read_casebook
from autograder.judge import judge
from autograder.model import Limits
from autograder.run.execute import run_trusted
from autograder.run.functions import call_function
from autograder.run.inspection import broken_ban

ROOT = Path(__file__).parents[2]
CASEBOOKS = {
    path.stem: read_casebook(path.with_suffix(".cases") if path.with_suffix(".cases").exists() else path)
    for path in sorted(ROOT.glob("casos/*.json"))
}
# The modules that compute something. The others draw, or read data.
NAMES = ("knn", "plan_pokemons", "validation", "calculations", "arrays")
MODULES = [*sorted(ROOT.glob("voisins/outils/*.py")), *(ROOT / "voisins" / f"{name}.py" for name in NAMES)]


def passes(function, casebook, bans):
    calls = [case.arguments for case in casebook.cases]
    outcomes = call_function(function, calls, casebook.given, bans, Limits())
    return all(judge(casebook, outcomes).passed)


def pasted(module, addition=""):
    """The names of a notebook in which the whole of a module was pasted."""
    namespace = {"__name__": "__main__"}
    run_trusted(f"{module.read_text('utf-8')}\n{addition}", f"<{module.stem}>", namespace)
    return namespace


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("module", MODULES, ids=lambda path: path.stem)
def test_no_pasted_function_passes_any_exercise(module):
    namespace, passing = pasted(module), []
    for node in ast.parse(module.read_bytes()).body:
        for name, casebook in CASEBOOKS.items() if isinstance(node, ast.FunctionDef) else ():
            if not casebook.is_program and len(node.args.args) == len(casebook.cases[0].arguments):
                passing += [(node.name, name)] * passes(namespace[node.name], casebook, casebook.forbidden)
    assert passing == []


@pytest.mark.parametrize(
    ("module", "exercise", "answer"),
    [
        ("outils/distances", "pokemon_to_coord", "pokemon_to_coord"),
        ("outils/distances", "distance_euclidienne", "distance_euclidienne"),
        ("outils/voisinage", "kpp_voisins", "kpp_voisins"),
        ("knn", "matrice_confusion", "lambda r, p, classes: Bilan(classes, r, p).matrice"),
        (
            "knn",
            "distance_manhattan_nd",
            "lambda a, b: Classifieur([a], 'x', 1, 'manhattan').voisins(b)[0][0]",
        ),
        ("validation", "standardiser", "lambda X, Y: (scores_z(X, X), scores_z(Y, X))"),
    ],
)
def test_a_pasted_module_that_would_answer_is_refused(module, exercise, answer):
    function = pasted(ROOT / "voisins" / f"{module}.py", f"answer = {answer}")["answer"]
    casebook = CASEBOOKS[exercise]
    assert passes(function, casebook, {})
    assert not passes(function, casebook, casebook.forbidden)


def test_every_exercise_bans_the_library_but_for_what_its_statement_gives():
    modules = [re.sub(r"\W", ".", str(path.relative_to(ROOT).with_suffix(""))) for path in MODULES]
    allowed = {
        name: [module for module in modules if not broken_ban([module], casebook.forbidden)]
        for name, casebook in CASEBOOKS.items()
    }
    assert {name: found for name, found in allowed.items() if found} == {
        "table_distance": ["voisins.outils.distances"],
        "prediction_kpp": ["voisins.outils.distances", "voisins.outils.voisinage"],
        "validation_croisee": ["voisins.outils.prediction"],
    }
