"""Stage 2's functions, for those who start at stage 3."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from voisins.calculations import places_of_smallest
from voisins.outils.distances import pokemon_to_coord
from voisins.plan_pokemons import classifieur_pokemons


def table_distance(nouveau_pok: Mapping[str, Any]) -> list[tuple[float, str]]:
    """Un couple (distance, type) par Pokémon de la table, dans l'ordre de la table."""
    ranking = classifieur_pokemons().classement(pokemon_to_coord(nouveau_pok))
    return [(known.distance, known.etiquette) for known in sorted(ranking, key=attrgetter("rang"))]


def kpp_voisins(tab_distance: Sequence[tuple[float, str]], k: int) -> list[str]:
    """Les types des k plus proches voisins, du plus proche au plus lointain."""
    if not isinstance(tab_distance, Sequence) or not all(
        isinstance(row, tuple | list) for row in tab_distance
    ):
        raise TypeError("kpp_voisins attend une liste de couples (distance, type), puis k")
    if not 1 <= k <= len(tab_distance):
        raise ValueError(f"k doit être compris entre 1 et {len(tab_distance)}")
    places = places_of_smallest([row[0] for row in tab_distance], k)
    return [tab_distance[place][1] for place in places]
