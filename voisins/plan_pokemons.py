"""The Pokémon in the plane, for figures. Importing `outils` would bring the assignments' answers along."""

from operator import itemgetter

from voisins.donnees.pokemons import table_pokemons
from voisins.knn import Classifieur

position = itemgetter("vitesse", "defense")


def classifieur_pokemons(k: int = 1) -> Classifieur:
    """Le k-NN du cours, sur toute la table des Pokémon."""
    points = [position(pokemon) for pokemon in table_pokemons]
    return Classifieur(points, [pokemon["type"] for pokemon in table_pokemons], k)
