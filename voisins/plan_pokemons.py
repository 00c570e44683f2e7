"""The Pokémon in the plane, for figures."""

from collections.abc import Mapping
from typing import Any

from voisins.calculations import fields
from voisins.donnees.pokemons import table_pokemons
from voisins.knn import Classifieur


def position(pokemon: Mapping[str, Any]) -> tuple[int, int]:
    """Where a Pokémon stands in the plane of the course's figures."""
    return fields(pokemon, ["vitesse", "defense"])


def classifieur_pokemons(k: int = 1) -> Classifieur:
    """Le k-NN du cours, sur toute la table des Pokémon."""
    points = [position(pokemon) for pokemon in table_pokemons]
    return Classifieur(points, [pokemon["type"] for pokemon in table_pokemons], k)
