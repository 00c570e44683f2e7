"""From a Pokémon to a point."""

from collections.abc import Mapping
from random import Random
from typing import Any

from autograder.authoring import Exercise, Mistake, Rule, Sample, Step
from exercises.shared import OWN_WORK
from voisins.donnees.pokemons import table_pokemons


def unknown(rng: Random, size: int) -> tuple[dict[str, Any]]:
    speed, defence = rng.sample(range(5, 30 + 17 * size), 2)
    return ({"vitesse": speed, "defense": defence},)


def known(rng: Random, size: int) -> tuple[dict[str, Any]]:
    return (dict(rng.choice(table_pokemons)),)


def shuffled(rng: Random, size: int) -> tuple[dict[str, Any]]:
    (pokemon,) = unknown(rng, size)
    return ({"defense": pokemon["defense"], "nom": "Mystère", "vitesse": pokemon["vitesse"]},)


def draw(rng: Random, size: int) -> tuple[dict[str, Any]]:
    return rng.choice([known, unknown, shuffled])(rng, size)


def returning(expression: str) -> Mapping[str, str]:
    return {"return (vitesse, defense)": f"return {expression}"}


WRONG_KEY = "Le dictionnaire n'a pas cette clé. Comment les siennes s'écrivent-elles, à l'accent près ?"
BY_SIZE = "Vos deux valeurs sont triées. Laquelle doit venir en premier, quelle que soit sa taille ?"
BY_POSITION = (
    "Les clés ne sont pas toujours les mêmes, ni dans le même ordre. Lisez-vous les valeurs par leur clé ?"
)

EXERCISE = Exercise(
    name="pokemon_to_coord",
    default_cases=False,
    draw=draw,
    steps=[
        Step("read", "la lecture du dictionnaire",
             "Affichez les deux valeurs que vous lisez. Chacune vient-elle de sa clé, entre crochets et guillemets ?",
             crashes="KeyError|'dict' object|(Name|UnboundLocal)Error.*'defense'"),
        Step("pair", "le couple", "Renvoyez-vous bien deux nombres : la vitesse, puis la défense ?"),
    ],
    scale={"read": 1, "pair": 1},
    rules=[
        Rule("les valeurs sont celles du Pokémon reçu", "read", [
            Mistake("keys", "Vous renvoyez le nom des clés. Comment lit-on la valeur associée à une clé ?",
                    returning('("vitesse", "defense")')),
            Mistake("example", "Vous renvoyez toujours les valeurs de Salamèche. Utilisez-vous le paramètre pok ?",
                    {"pok[": "table_pokemons[0]["}),
            Mistake("accent", WRONG_KEY, {'pok["defense"]': 'pok["défense"]'}),
        ]),
        Rule("un Pokémon inconnu n'a ni nom ni type", "read",
             [Mistake("positions", BY_POSITION, returning("tuple(pok.values())[1:3]"))], draw=unknown),
        Rule("l'ordre des clés ne compte pas", "read", [
            Mistake("numbers", BY_POSITION, returning("tuple(v for v in pok.values() if isinstance(v, int))")),
        ], draw=shuffled),
        Rule("la vitesse d'abord, la défense ensuite", "pair", [
            Mistake("swapped", "Les deux valeurs sont les bonnes. Laquelle doit venir en premier ?",
                    returning("(defense, vitesse)")),
            Mistake("ascending", BY_SIZE, returning("tuple(sorted((vitesse, defense)))")),
            Mistake("descending", BY_SIZE, returning("tuple(sorted((vitesse, defense), reverse=True))")),
            Mistake("speed-twice", "Vous renvoyez deux fois la vitesse. Quelle clé donne la seconde coordonnée ?",
                    returning("(vitesse, vitesse)")),
            Mistake("defence-twice", "Vous renvoyez deux fois la défense. Quelle clé donne la première coordonnée ?",
                    returning("(defense, defense)")),
            Mistake("set", "Des accolades forment un ensemble, qui n'a pas d'ordre. Comment écrit-on un tuple ?",
                    returning("{vitesse, defense}")),
            Mistake("key-as-value",
                    "Votre seconde coordonnée est le nom de la clé. Dans quel dictionnaire faut-il la lire ?",
                    {'pok["defense"]': '["defense"]'}),
            Mistake("speed-only", "Vous ne renvoyez que la vitesse. Combien de coordonnées a un point du plan ?",
                    returning("vitesse")),
        ]),
    ],
    right={
        "one line": 'def pokemon_to_coord(pok):\n    return pok["vitesse"], pok["defense"]',
        "comprehension": returning('tuple(pok.get(cle) for cle in ("vitesse", "defense"))'),
    },
    examples={"Salamèche, l'exemple de l'énoncé": (dict(table_pokemons[0]),)},
    samples=[
        Sample("un autre Pokémon de la table", draw=known),
        Sample("les clés dans un autre ordre", draw=shuffled),
    ],
    forbidden=OWN_WORK,
)  # fmt: skip
