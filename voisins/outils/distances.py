"""Stage 1's functions, for those who start at stage 2."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from voisins.plan_pokemons import position


def pokemon_to_coord(pok: Mapping[str, Any]) -> tuple[int, int]:
    """Le couple (vitesse, défense) d'un Pokémon."""
    if not isinstance(pok, Mapping):
        raise TypeError("un Pokémon doit être un dictionnaire, avec les clés vitesse et defense")
    return position(pok)


def distance_euclidienne(coord1: Sequence[float], coord2: Sequence[float]) -> float:
    """La distance euclidienne entre deux points."""
    try:
        return math.dist(coord1, coord2)
    except (TypeError, ValueError):
        raise TypeError("distance_euclidienne attend deux couples de nombres") from None
