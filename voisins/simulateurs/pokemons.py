"""Stages 2 and 3: a new Pokémon among those of the table."""

import copy
import functools
from collections.abc import Callable
from typing import Any

from autograder import function_sources
from voisins.donnees.pokemons import table_pokemons
from voisins.knn import Point
from voisins.simulateurs.picture import ScenePicture
from voisins.simulateurs.scene import Axes, Scene, coordinates
from voisins.simulateurs.simulator import Json, Simulator
from voisins.simulateurs.student import Function, StudentFunction, is_list_of, is_number

_TYPES = ["Feu", "Roche"]
_GIVEN = {"table_pokemons": copy.deepcopy(table_pokemons)}
_MAP_STEP = 8

POKEMONS = Scene(
    Axes((0, 160), (20, 212), 20, "vitesse", "défense"),
    _TYPES,
    [
        {"name": row["nom"], "x": row["vitesse"], "y": row["defense"], "label": _TYPES.index(row["type"])}
        for row in table_pokemons
    ],
)


def simulateur_voisins(
    *,
    nouveau: Point = (58, 41),
    k: int = 3,
    table_distance: Function | None = None,
    kpp_voisins: Function | None = None,
) -> Simulator:
    """Move a new Pokémon, and watch the sorted table and its first k rows."""

    def answer(request: Json) -> Json:
        point, k = coordinates(request["point"]), request["k"]
        ranking = POKEMONS.classifier(k).classement(point)
        table = [(row.distance, row.etiquette) for row in sorted(ranking, key=lambda row: row.rang)]
        checks = []
        if table_distance is not None:
            wanted = "une liste de couples (distance, type)"
            own = StudentFunction("table_distance", table_distance, wanted, is_list_of(_is_pair), _GIVEN)
            checks.append(own.check([_pokemon(point)], table))
        if kpp_voisins is not None:
            own = StudentFunction("kpp_voisins", kpp_voisins, "une liste de types", is_list_of(_is_type))
            checks.append(own.check([table, k], [row.etiquette for row in ranking[:k]]))
        return {"checks": checks}

    has_student = table_distance is not None or kpp_voisins is not None
    sources = function_sources(table_distance, kpp_voisins)
    return _simulator(nouveau, k, answer if has_student else None, sources, with_vote=False)


def simulateur_prediction(
    *, nouveau: Point = (58, 41), k: int = 3, prediction_kpp: Function | None = None
) -> Simulator:
    """The same map with the vote, shaded by the course's predictions or by the student's."""
    if prediction_kpp is None:
        return _simulator(nouveau, k, None, [], with_vote=True)
    own = StudentFunction("prediction_kpp", prediction_kpp, "'Feu' ou 'Roche'", _is_type, _GIVEN)

    @functools.cache
    def whole_map(k: int) -> Json:
        return own.attempt_all([(_pokemon(point), k) for point in POKEMONS.axes.lattice(_MAP_STEP)])

    def answer(request: Json) -> Json:
        point, k = coordinates(request["point"]), request["k"]
        check = own.check([_pokemon(point), k], *POKEMONS.classifier(k).en_tete(point))
        if "message" in check:
            return {"checks": [check]}
        return POKEMONS.reply_with_map(check, whole_map(k), _MAP_STEP)

    return _simulator(nouveau, k, answer, function_sources(prediction_kpp), with_vote=True)


def _simulator(
    nouveau: Point, k: int, answer: Callable[[Json], Json] | None, sources: list[Json], *, with_vote: bool
) -> Simulator:
    opening: Json = {"point": POKEMONS.axes.place("nouveau", nouveau), "k": k}
    point = coordinates(opening["point"])
    names = [POKEMONS.examples[row.rang]["name"] for row in POKEMONS.classifier(k).voisins(point)]
    notes = [f"Les voisins de ({point[0]}, {point[1]}), pour k = {k} :", *names[:7], "…" * (k > 7)]
    picture = ScenePicture(POKEMONS, "Feu ou Roche ?" if with_vote else "Qui sont ses voisins ?", notes)
    if with_vote:
        picture.regions(k)
    picture.neighbourhood(point, k)
    model = POKEMONS.model() | opening | {"withVote": with_vote}
    return Simulator("pokemons", model, picture, answer, opening, sources)


def _pokemon(point: Point) -> Json:
    return {"vitesse": point[0], "defense": point[1]}


def _is_type(value: object) -> bool:
    return value in _TYPES


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and is_number(value[0]) and _is_type(value[1])
