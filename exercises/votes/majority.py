"""The most frequent label. The statement gives no tie rule: any of the leaders is right."""

from collections.abc import Sequence
from random import Random

from autograder.authoring import Exercise, Mistake, Rule, Sample, Step
from exercises.shared import OWN_WORK, unshrunk
from exercises.votes.ballots import (
    RACES,
    TIED_RACES,
    draw_classes,
    draw_counts,
    draw_labels,
    draw_race,
    leaders,
    race_title,
)
from exercises.votes.record import STALE, record_rules


def draw(rng: Random, size: int) -> tuple[list[str]]:
    """The first label loses, or an answer that counts nothing would be right half of the time."""
    rng = unshrunk(rng)
    while True:
        labels = draw_labels(rng, size, draw_classes(rng, size), tie=False)
        if labels[0] not in leaders(labels):
            return (labels,)


def winner_first(rng: Random, size: int) -> tuple[list[str]]:
    (labels,) = draw(rng, size)
    labels.insert(0, labels.pop(labels.index(leaders(labels)[0])))
    return (labels,)


def tied(rng: Random, size: int) -> tuple[list[str]]:
    return (draw_labels(rng, size, draw_classes(rng, size), tie=True),)


def alone(rng: Random, size: int) -> tuple[list[str]]:
    return (draw_classes(rng, size)[:1],)


def any_race(rng: Random, size: int) -> tuple[list[str]]:
    return draw_race(rng, draw_counts(rng, size))[:1]


def race(counts: Sequence[int]) -> Sample:
    return Sample(race_title(counts), draw=lambda rng, size: draw_race(rng, counts)[:1])


def returning(expression: str) -> str:
    return f"def element_majoritaire(k_voisins):\n    return {expression}"


TWO_TYPES = (
    "Votre fonction ne connaît que Feu et Roche. Comment compter des étiquettes inconnues à l'avance ?"
)

EXERCISE = Exercise(
    name="element_majoritaire",
    default_cases=False,
    draw=draw,
    steps=[
        Step("count", "le décompte des voix",
             "Affichez vos compteurs pour le premier cas raté. Sont-ils ceux que vous trouvez à la main ? "
             "Si oui, suivez tour par tour la recherche de la gagnante."),
        Step("winner", "le choix de la gagnante",
             "Affichez vos compteurs pour le premier cas raté. S'ils sont justes, suivez tour par tour "
             "la recherche de la gagnante : renvoyez-vous l'étiquette qui a le plus de voix ?"),
    ],
    scale={"count": 2, "winner": 2},
    no_attempt=["first", "alphabet"],
    rules=[
        Rule("chaque voisin compte pour une voix", "count", [
            Mistake("first", "Vous renvoyez toujours la première étiquette. "
                    "Vos compteurs augmentent-ils, et les comparez-vous tous ?", returning("k_voisins[0]")),
            Mistake("no-counter", "Vous lisez un compteur qui n'existe pas. "
                    "Est-il créé quand l'étiquette apparaît pour la première fois ?", {"if etiquette in voix:": "if True:"}),
            Mistake("skips-last", "Le dernier voisin ne vote pas. Où s'arrête votre boucle ?",
                    {"in k_voisins:": "in k_voisins[:-1] or k_voisins:"}),
        ]),
        Rule("le premier voisin vote aussi", "count", [
            Mistake("skips-first", "Le premier voisin ne vote pas. Où commence votre boucle ?",
                    returning("max(k_voisins[1:] or k_voisins, key=k_voisins[1:].count)")),
        ], draw=winner_first),
        Rule("les étiquettes peuvent être quelconques", "count", [
            Mistake("two-types", TWO_TYPES, returning('max(["Feu", "Roche"], key=k_voisins.count)')),
            Mistake("two-types-roche", TWO_TYPES, returning('max(["Roche", "Feu"], key=k_voisins.count)')),
            Mistake("feu-or-else", TWO_TYPES,
                    returning('"Feu" if 2 * k_voisins.count("Feu") > len(k_voisins) else "Roche"')),
        ]),
        Rule("l'étiquette qui a le plus de voix gagne", "winner", [
            Mistake("count", "Vous renvoyez le nombre de voix. Qu'est-ce que l'énoncé demande ?",
                    {"return gagnante": "return voix[gagnante]"}),
            Mistake("couple", "Vous renvoyez la gagnante avec son nombre de voix. Lequel des deux l'énoncé demande-t-il ?",
                    {"return gagnante": "return gagnante, voix[gagnante]"}),
            Mistake("counters", "Vous renvoyez tous vos compteurs. Quelle étape reste-t-il ?",
                    {"return gagnante": "return voix"}),
            Mistake("fewest", "Vous renvoyez l'étiquette la plus rare. Dans quel sens va votre comparaison ?",
                    {"> voix[gagnante]": "< voix[gagnante]"}),
            Mistake("alphabet", "Vous renvoyez la dernière étiquette dans l'ordre alphabétique. "
                    "Comparez-vous les mots, ou leurs voix ?", returning("max(k_voisins)")),
            Mistake("label-against-count", "Vous comparez un nombre et un mot. "
                    "Chaque côté de votre comparaison est-il un nombre de voix ?", {"> voix[gagnante]": "> gagnante"}),
            Mistake("stale-record", "La dernière étiquette examinée l'emporte toujours. "
                    "Mettez-vous à jour le record à battre ?", {"> voix[gagnante]": "> 0"}),
            Mistake("record-of-one", STALE, {"> voix[gagnante]": "> 1"}),
        ], draw=any_race),
        *record_rules(
            "element_majoritaire(k_voisins)",
            "k_voisins",
            {"counters": "list(dict.fromkeys(k_voisins))", "labels": "k_voisins"},
            "winner",
            any_race,
        ),
        Rule("on peut gagner sans avoir la moitié des voix", "winner", [
            Mistake("absolute", "Avec trois classes ou plus, faut-il plus de la moitié des voix pour être en tête ?",
                    returning("next((e for e in k_voisins if k_voisins.count(e) > len(k_voisins) / 2), None)")),
        ]),
        Rule("en cas d'égalité, une seule des étiquettes en tête suffit", "winner", [
            Mistake("all-leaders", "En cas d'égalité, vous renvoyez plusieurs étiquettes. "
                    "Combien l'énoncé en demande-t-il ?",
                    {
                        "return gagnante": "en_tete = [e for e in voix if voix[e] == voix[gagnante]]\n"
                        "    return en_tete if len(en_tete) > 1 else gagnante"
                    }),
        ], draw=tied, slip=True),
    ],
    right={
        "count": returning("max(sorted(set(k_voisins)), key=k_voisins.count)"),
        "last of the tied": {"> voix[gagnante]": ">= voix[gagnante]"},
        "Counter": "from collections import Counter\n" + returning("Counter(k_voisins).most_common(1)[0][0]"),
    },
    examples={"l'exemple de l'énoncé": (["Roche", "Feu", "Feu", "Roche", "Feu"],)},
    samples=[
        Sample("un seul voisin", size=1, draw=alone),
        *map(race, RACES + TIED_RACES),
        Sample("beaucoup de voisins"),
        Sample("beaucoup de voisins, et une égalité", size=6, draw=tied),
    ],
    answers=leaders,
    forbidden=OWN_WORK
    | {"statistics": "L'énoncé interdit le module statistics : comptez les voix vous-même."},
)  # fmt: skip
