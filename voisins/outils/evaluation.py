"""Stage 4: the course's k-NN on lists of Pokémon. Standard library only."""

from collections.abc import Sequence

from voisins.donnees.pokemons import Pokemon
from voisins.knn import Bilan, Classifieur
from voisins.plan_pokemons import position

TYPES = ["Feu", "Roche"]


def apprendre(apprentissage: Sequence[Pokemon], k: int) -> Classifieur:
    types = [pokemon["type"] for pokemon in apprentissage]
    return Classifieur([position(pokemon) for pokemon in apprentissage], types, k, classes=TYPES)


def predire_types(apprentissage: Sequence[Pokemon], test: Sequence[Pokemon], k: int) -> list[str]:
    """Le type prédit pour chaque Pokémon de `test`, par ses k plus proches voisins dans `apprentissage`."""
    model = apprendre(apprentissage, k)
    return [model.predire(position(pokemon)) for pokemon in test]


def evaluer(apprentissage: Sequence[Pokemon], test: Sequence[Pokemon], k: int) -> Bilan:
    """Compare les types prédits pour `test` à ses types réels."""
    return Bilan(TYPES, [pokemon["type"] for pokemon in test], predire_types(apprentissage, test, k))


def evaluer_un_par_un(table: list[Pokemon], k: int) -> Bilan:
    """Met chaque Pokémon de côté à son tour, et prédit son type à partir de tous les autres."""
    predicted = [predire_types(table[:i] + table[i + 1 :], [one], k)[0] for i, one in enumerate(table)]
    return Bilan(TYPES, [pokemon["type"] for pokemon in table], predicted)
