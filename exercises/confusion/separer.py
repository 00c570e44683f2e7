"""Hold out one example in `pas`."""

from random import Random
from string import ascii_uppercase
from typing import Any

from autograder.authoring import Exercise, Mistake, Rule, Sample, Step
from exercises.confusion.shared import BY_HAND
from exercises.shared import alike
from voisins.donnees.pokemons import table_pokemons

CHOSEN = "(i + 1) % pas == 0"
RETURN = "return apprentissage, test"


def draw(rng: Random, size: int) -> tuple[list[str], int]:
    step = rng.randint(2, 3 + size // 2)
    return rng.sample(ascii_uppercase, step + rng.randint(size - 1, size + 3)), step


def draw_twins(rng: Random, size: int) -> tuple[list[str], int]:
    letters, step = draw(rng, size)
    return rng.choices(letters[:3], k=len(letters) + 1), step


def draw_repeats(rng: Random, size: int) -> tuple[list[str], int]:
    return rng.choices(rng.sample(ascii_uppercase, 3), k=rng.randint(13, 19)), rng.randint(2, 4)


def draw_short(rng: Random, size: int) -> tuple[list[str], int]:
    letters, _ = draw(rng, size)
    return letters, len(letters) + rng.randint(1, 3)


def draw_pokemons(rng: Random, size: int) -> tuple[list[Any], int]:
    return rng.sample(table_pokemons, size + 2), rng.randint(2, 4)


EXERCISE = Exercise(
    name="separer",
    default_cases=False,
    draw=draw,
    steps=[
        Step("choice", "le choix du test", "Avec un pas de 3, quels indices partent dans le test ? Et avec 4 ?"),
        Step("lists", "les deux listes", "Chaque exemple arrive-t-il dans une liste, et une seule ?"),
    ],
    scale={"choice": 1.5, "lists": 1.5},
    no_attempt=["precedence"],
    rules=[
        Rule("le premier exemple de test est celui de rang pas", "choice", [
            Mistake("from-zero", "Les indices commencent à 0 : quel est celui du 3ᵉ exemple ?",
                    {CHOSEN: "i % pas == 0"}),
            Mistake("one-late", "Votre test commence un exemple trop tard : quel est l'indice du 3ᵉ exemple ?",
                    {CHOSEN: "i > 0 and i % pas == 0"}),
            Mistake("precedence", "Votre test reste vide. Qui passe en premier, l'addition ou le reste % ?",
                    {CHOSEN: "i + 1 % pas == 0"}),
            Mistake("quotient", "Quel opérateur donne le reste d'une division, et lequel son quotient ?",
                    {"% pas": "// pas"}),
            Mistake("operands", "Dans a % b, lequel des deux nombres divise l'autre ?", {CHOSEN: "pas % (i + 1) == 0"}),
        ]),
        Rule("le test prend un exemple sur pas, jusqu'au bout", "choice", [
            Mistake("once", "Un seul exemple part dans votre test. Comment reconnaître aussi les suivants ?",
                    {CHOSEN: "i + 1 == pas"}),
            *alike("Vous coupez la liste en deux morceaux. Le test n'est-il pas prélevé tout au long ?",
                   cut_after={CHOSEN: "i >= pas"}, cut_before={CHOSEN: "i < pas"}),
            Mistake("tail", "Le test est-il la fin de la liste, ou prélevé tout au long ?",
                    {CHOSEN: "i >= len(exemples) - len(exemples) // pas"}),
        ]),
        Rule("le pas ne vaut pas toujours 3", "choice", [
            Mistake("always-three", "Que change le paramètre pas dans votre fonction ?", {"% pas": "% 3"}),
            Mistake("remainder-one", "Le reste que vous cherchez convient-il à un autre pas que 2 ?",
                    {CHOSEN: "i % pas == 1"}),
            Mistake("remainder-two", "Le reste que vous cherchez convient-il à un autre pas que 3 ?",
                    {CHOSEN: "i % pas == 2"}),
        ]),
        Rule("l'apprentissage d'abord, le test ensuite", "lists", [
            Mistake("swapped", "Vos deux listes sont échangées. Laquelle doit venir en premier ?",
                    {RETURN: "return test, apprentissage"}),
            Mistake("indices", "Rangez-vous les exemples, ou leurs indices ?", {"(exemples[i])": "(i)"}),
        ]),
        Rule("chaque exemple va dans une liste, et une seule", "lists", [
            Mistake("leak", "Un exemple de test peut-il rester aussi dans l'apprentissage ?",
                    {RETURN: "return list(exemples), test"}),
            Mistake("early-return", "À quel tour de boucle votre return s'exécute-t-il ?",
                    {RETURN: f"    {RETURN}"}),
            Mistake("last-lost", "Où est passé le dernier exemple ?",
                    {"range(len(exemples))": "range(len(exemples) - 1)"}),
        ]),
        Rule("deux exemples identiques restent deux exemples", "lists", [
            Mistake("by-value", "Écartez-vous un exemple d'après sa valeur, ou d'après sa position ?",
                    {RETURN: "return [e for e in exemples if e not in test], test"}),
            Mistake("removed", "Quand une valeur figure deux fois, laquelle des deux retirez-vous ?",
                    {RETURN: "reste = list(exemples)\n    for e in test: reste.remove(e)\n    return reste, test"}),
            Mistake("index-of", "Quand une valeur figure deux fois, laquelle retrouvez-vous ? Chercher par valeur donne toujours la première.",
                    {"(i + 1)": "(exemples.index(exemples[i]) + 1)"}),
        ], draw=draw_twins, slip=True),
    ],
    right={
        "slices": """
def separer(exemples, pas):
    reste = list(exemples)
    del reste[pas - 1 :: pas]
    return reste, exemples[pas - 1 :: pas]
""",
        "enumerate": """
def separer(exemples, pas):
    listes = [[], []]
    for rang, exemple in enumerate(exemples, start=1):
        listes[rang % pas == 0].append(exemple)
    return listes
""",
        "remainder": {CHOSEN: "i % pas == pas - 1"},
    },
    examples={"l'exemple de l'énoncé": (list("ABCDEFG"), 3)},
    samples=[
        Sample("avec moins de pas exemples, le test est vide", size=1, draw=draw_short),
        Sample("une longue liste"),
        *[Sample("beaucoup d'exemples identiques", draw=draw_repeats)] * 3,
        Sample("les exemples sont des Pokémon", size=5, draw=draw_pokemons),
    ],
    forbidden=BY_HAND,
)  # fmt: skip
