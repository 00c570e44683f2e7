"""Stage 6: cross-validation on the penguins, as the scale, k and the held-out fold change."""

import functools
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from autograder import function_sources
from voisins.donnees.manchots import BEC_ET_MASSE, ESPECES, charger_manchots
from voisins.outils.prediction import voter
from voisins.simulateurs.picture import ScenePicture
from voisins.simulateurs.scene import Axes, Scene
from voisins.simulateurs.simulator import Json, Simulator, class_looks
from voisins.simulateurs.student import Function, StudentFunction, is_list_of, is_number
from voisins.validation import NB_PLIS, VALEURS_DE_K, Partage, Table, plis, reciter, scores_z

_OPENING: Json = {"scaled": True, "k": 9, "fold": 0}
# The map has one scale for both axes, so it counts the mass in hundreds of grams.
_GRAMS = 100
_AXES = Axes((25, 65), (30, 62), 5, "masse (× 100 g)", "longueur du bec (mm)")
# Where the student's functions are asked for a prediction.
_PROBES = np.array(
    [[mass, bill] for mass in range(2700, 6400, 400) for bill in range(32, 62, 4)], dtype=float
)


def simulateur_choisir_k(
    *,
    standardiser: Function | None = None,
    matrice_distances: Function | None = None,
    validation_croisee: Function | None = None,
) -> Simulator:
    """Change the scale, k and the fold; see the regions, the five scores and the validation curve."""
    measures, species = charger_manchots()
    open_rows = np.arange(len(species)) % 3 != 2
    X, y = measures[open_rows][:, BEC_ET_MASSE[::-1]], species[open_rows]
    folds = list(plis(X, y))

    # Neither depends on k, and checking their tables is most of a reply's time.
    @functools.cache
    def scale_and_measure(number: int, scaled: bool) -> tuple[list[Json], Table]:
        checks: list[Json] = []
        known = folds[number].X_app
        known, probes = _scale(standardiser, known, checks) if scaled else (known, _PROBES)
        return checks, _measure(matrice_distances, probes, known, checks)

    def answer(request: Json) -> Json:
        fold, k, scaled = folds[request["fold"]], request["k"], request["scaled"]
        first_checks, distances = scale_and_measure(request["fold"], scaled)
        checks = list(first_checks)
        if validation_croisee is not None and scaled:
            own = StudentFunction("validation_croisee", validation_croisee, "une liste de nombres", _is_row)
            checks.append(own.check([X, y, k, NB_PLIS], [one.exactitude(k, True) for one in folds]))
        if not scaled:
            checks.append({"message": "Passez aux scores z pour essayer toutes vos fonctions."})
        differs = voter(distances, fold.y_app, k) != fold.predire(_PROBES, k, scaled)
        crosses = [{"x": mass / _GRAMS, "y": bill} for mass, bill in _PROBES[differs].tolist()]
        return {"checks": checks, "crosses": crosses}

    examples = [
        {"x": mass / _GRAMS, "y": bill, "label": label}
        for (mass, bill), label in zip(X.tolist(), y.tolist(), strict=True)
    ]
    model = {
        "classes": class_looks(ESPECES),
        "axes": asdict(_AXES),
        "examples": examples,
        "ks": VALEURS_DE_K,
        "settings": _OPENING,
        "scales": [
            {
                "folds": [_describe(fold, scaled) for fold in folds],
                "training": [reciter(X, y, k, scaled) for k in VALEURS_DE_K],
            }
            for scaled in (False, True)
        ],
    }
    picture = ScenePicture(Scene(_AXES, ESPECES, examples), f"Les {len(examples)} manchots de travail")
    has_student = any(own is not None for own in (standardiser, matrice_distances, validation_croisee))
    sources = function_sources(standardiser, matrice_distances, validation_croisee)
    return Simulator("choisir_k", model, picture, answer if has_student else None, _OPENING, sources)


def _describe(fold: Partage, scaled: bool) -> Json:
    """What a unit of the map weighs in the distance, on each axis, and the fold's predictions for each k."""
    weights = np.array([_GRAMS, 1]) / (fold.X_app.std(axis=0) if scaled else 1)
    predictions = [fold.predire(fold.X_val, k, scaled).tolist() for k in VALEURS_DE_K]
    return {"weights": weights.tolist(), "predictions": predictions}


def _scale(function: Function | None, known: Table, checks: list[Json]) -> tuple[Table, Table]:
    """The student's z-scores where they can be used, else the course's."""
    expected = scores_z(known, known), scores_z(_PROBES, known)
    if function is None:
        return expected

    def accepts(value: Any) -> bool:
        is_pair = isinstance(value, list) and len(value) == 2
        return is_pair and _is_table(*known.shape)(value[0]) and _is_table(*_PROBES.shape)(value[1])

    wanted = "deux tableaux de nombres, de mêmes formes que ses arguments"
    result = StudentFunction("standardiser", function, wanted, accepts).attempt(known, _PROBES)
    if "message" in result:
        checks.append(result)
        return expected
    own = np.array(result["value"][0]), np.array(result["value"][1])
    verdicts = [
        _compare("standardiser", *one) for one in zip(["Z_app", "Z_test"], own, expected, strict=True)
    ]
    checks.append(min(verdicts, key=lambda verdict: verdict["right"]))
    return own


def _measure(function: Function | None, probes: Table, known: Table, checks: list[Json]) -> Table:
    """The student's distances where they can be used, else the course's."""
    expected = np.array([np.hypot(*(known - probe).T) for probe in probes])
    if function is None:
        return expected
    wanted = f"un tableau de nombres de forme {expected.shape}"
    own = StudentFunction("matrice_distances", function, wanted, _is_table(*expected.shape))
    result = own.attempt(probes, known)
    if "message" in result:
        checks.append(result)
        return expected
    distances = np.array(result["value"])
    checks.append(_compare("matrice_distances", "D", distances, expected))
    return distances


_is_row = is_list_of(is_number)


def _is_table(rows: int, columns: int) -> Callable[[Any], bool]:
    is_grid = is_list_of(lambda row: _is_row(row) and len(row) == columns)
    return lambda value: is_grid(value) and len(value) == rows


def _compare(name: str, table: str, own: Table, expected: Table) -> Json:
    """A verdict that names the first wrong cell, since the tables are too large to show."""
    wrong = np.argwhere(~np.isclose(own, expected, atol=1e-6))
    if len(wrong) == 0:
        return {"name": name, "right": True}
    row, column = wrong[0]
    shown = f"{table}[{row}, {column}] = {own[row, column]:.6g}"
    return {"name": name, "right": False, "shown": shown, "expected": f"{expected[row, column]:.6g}"}
