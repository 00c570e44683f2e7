"""The distances from a new Pokémon to all the known ones."""

from collections.abc import Mapping
from random import Random
from typing import Any

from autograder.authoring import Exercise, Mistake, Rule, Sample, Step
from exercises.shared import alike, only_given, roundings
from voisins.donnees.pokemons import table_pokemons


def draw(rng: Random, size: int) -> tuple[dict[str, Any]]:
    return ({"vitesse": rng.randint(5, 120), "defense": rng.randint(20, 210)},)


def twin(rng: Random, size: int) -> tuple[dict[str, Any]]:
    pokemon = rng.choice(table_pokemons)
    return ({"vitesse": pokemon["vitesse"], "defense": pokemon["defense"]},)


def labelled(rng: Random, size: int) -> tuple[dict[str, Any]]:
    return (dict(rng.choice(table_pokemons)),)


def reordered(rng: Random, size: int) -> tuple[dict[str, Any]]:
    (pokemon,) = draw(rng, size)
    return (dict(reversed(pokemon.items())),)


COUPLE = '(distance, pok["type"])'
APPEND = f"tab_distance.append({COUPLE})"
DISTANCE = "distance_euclidienne(coord_nouveau, pokemon_to_coord(pok))"
ROUNDED = "Vos distances sont arrondies, ce qui créerait de fausses égalités. L'énoncé le demande-t-il ?"
GAPS = "zip(coord_nouveau, pokemon_to_coord(pok))"
READ_THE_TYPE = "Le type d'un Pokémon est une valeur de son dictionnaire. Comment la lit-on ?"


def appending(item: str) -> Mapping[str, str]:
    return {APPEND: f"tab_distance.append({item})"}


EXERCISE = Exercise(
    name="table_distance",
    default_cases=False,
    draw=draw,
    steps=[
        Step("loop", "le parcours de la table",
             "Votre liste a-t-elle un couple par ligne de table_pokemons, dans l'ordre de la table ?"),
        Step("distance", "la distance", "Entre quels deux points calculez-vous chaque distance ?"),
        Step("couple", "le couple", "Chaque élément de votre liste est-il un couple (distance, type) ?"),
    ],
    scale={"loop": 2, "distance": 2, "couple": 2},
    # Any Pokémon shows most of these mistakes, so a case for each rule would teach nothing more.
    rules=[
        Rule("un couple par Pokémon de la table", "loop", [
            Mistake("early-return",
                    "Seul le premier Pokémon est traité. Votre return est-il dans la boucle ou après elle ?",
                    {"    return tab_distance": "        return tab_distance"}),
            Mistake("last-only", "Seul le dernier Pokémon reste. "
                    "Quelles lignes doivent être dans la boucle, et lesquelles non ?",
                    {f"        {APPEND}": f"    {APPEND}"}),
            Mistake("append-returns-none", "append modifie la liste et renvoie None. "
                    "Faut-il ranger son résultat dans une variable ?", {APPEND: f"tab_distance = {APPEND}"}),
            Mistake("skips-first", "Il manque le premier Pokémon. Quel est son indice ?",
                    {"in table_pokemons:": "in table_pokemons[1:]:"}),
            Mistake("skips-last", "Il manque le dernier Pokémon. Où s'arrête votre parcours ?",
                    {"in table_pokemons:": "in table_pokemons[:-1]:"}),
        ], minor=True),
        Rule("les couples restent dans l'ordre de la table", "loop", [
            Mistake("sorted", "Votre liste est déjà triée. Dans quel ordre l'énoncé demande-t-il les couples ?",
                    {"return tab_distance": "return sorted(tab_distance, key=clef_tri)"}),
        ], minor=True, slip=True),
        Rule("un Pokémon à distance 0 garde sa ligne", "loop", [
            Mistake("drops-zero", "Un Pokémon qui a les mêmes descripteurs est le meilleur des voisins. "
                    "Pourquoi l'écarter ?",
                    {"return tab_distance": "return [couple for couple in tab_distance if couple[0] > 0]"}),
        ], draw=twin, minor=True, slip=True),
        Rule("chaque distance va du nouveau Pokémon à celui de la ligne", "distance", [
            Mistake("to-itself", "Toutes vos distances sont nulles. "
                    "Vos deux points viennent-ils de deux Pokémon différents ?", {"pokemon_to_coord(pok)": "coord_nouveau"}),
            Mistake("dictionaries",
                    "distance_euclidienne attend deux couples de nombres. Lui donnez-vous un dictionnaire ?",
                    {"pokemon_to_coord(pok)": "pok"}),
            Mistake("not-a-pokemon", "pokemon_to_coord reçoit autre chose qu'un Pokémon. "
                    "Que parcourt votre boucle, et que lui passez-vous ?", {"in table_pokemons:": "in nouveau_pok:"}),
            *roundings(ROUNDED, DISTANCE),
            Mistake("truncated", ROUNDED, {DISTANCE: f"int({DISTANCE})"}),
            *alike("Vos distances ne sont pas euclidiennes. Quelle fonction fournie les calcule déjà ?",
                   manhattan={DISTANCE: f"sum(abs(a - b) for a, b in {GAPS})"},
                   no_root={DISTANCE: f"sum((a - b) ** 2 for a, b in {GAPS})"}),
            Mistake("crossed-axes",
                    "Vous comparez une vitesse à une défense. Vos deux points ont-ils leurs coordonnées dans le même ordre ?",
                    {"pokemon_to_coord(pok)": "pokemon_to_coord(pok)[::-1]"}),
        ], minor=True),
        Rule("chaque couple donne la distance, puis le type", "couple", [
            Mistake("swapped", "Les valeurs sont les bonnes. Dans un couple, laquelle doit venir en premier ?",
                    appending('(pok["type"], distance)')),
            Mistake("name", "Vous gardez le nom de chaque Pokémon. Quelle est l'étiquette à prédire ?",
                    appending('(distance, pok["nom"])')),
            Mistake("key", READ_THE_TYPE, appending('(distance, "type")')),
            Mistake("builtin", READ_THE_TYPE, appending("(distance, type)")),
            Mistake("builtin-called", READ_THE_TYPE, appending("(distance, type(pok))")),
            Mistake("whole-row", "Vous gardez tout le dictionnaire du Pokémon. De laquelle de ses valeurs a-t-on besoin ?",
                    appending("(distance, pok)")),
            Mistake("distance-only",
                    "Que faut-il garder avec chaque distance pour pouvoir voter ensuite ?",
                    appending("distance")),
            Mistake("flat", "Distances et types se suivent sans former de couples. Qu'ajoutez-vous à chaque tour ?",
                    {APPEND: f"tab_distance += {COUPLE}"}),
            Mistake("two-arguments",
                    "append n'ajoute qu'un élément à la fois. Votre couple a-t-il ses propres parenthèses ?",
                    appending('distance, pok["type"]')),
            Mistake("own-type", "Le type du nouveau Pokémon est justement l'inconnue. "
                    "De quel Pokémon lisez-vous le type ?", appending('(distance, nouveau_pok["type"])')),
        ], minor=True),
    ],
    right={
        "comprehension": """
def table_distance(nouveau_pok):
    x, y = nouveau_pok["vitesse"], nouveau_pok["defense"]
    return [(((p["vitesse"] - x) ** 2 + (p["defense"] - y) ** 2) ** 0.5, p["type"]) for p in table_pokemons]
""",
        "concatenation": {APPEND: f"tab_distance = tab_distance + [{COUPLE}]"},
    },
    examples={"l'exemple de l'énoncé": ({"vitesse": 62, "defense": 39},)},
    samples=[
        Sample("un autre Pokémon inconnu"),
        Sample("un Pokémon à distance 0 garde sa ligne", draw=twin),
        *[Sample("le Pokémon reçu peut figurer dans la table", draw=labelled)] * 2,
        *[Sample("l'ordre des clés ne compte pas", draw=reordered)] * 2,
    ],
    given=["table_pokemons"],
    forbidden=only_given("distances"),
)  # fmt: skip
