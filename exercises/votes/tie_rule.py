"""The vote whose ties go to the tied class that comes first in the list of classes."""

from collections.abc import Sequence
from random import Random

from autograder.authoring import Draw, Exercise, Mistake, Rule, Sample, Step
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
from exercises.votes.record import record_rules

Ballot = tuple[list[str], list[str]]


def ballots(*, tie: bool) -> Draw:
    def draw(rng: Random, size: int) -> Ballot:
        classes = draw_classes(rng, size)
        return draw_labels(rng, size, classes, tie=tie), classes

    return draw


def any_ballot(rng: Random, size: int) -> Ballot:
    classes = draw_classes(rng, size)
    return draw_labels(rng, size, classes, tie=rng.random() < 0.5), classes


def contested(rng: Random, size: int) -> Ballot:
    """A tie that the order of the neighbours would settle otherwise."""
    while True:
        labels, classes = ballots(tie=True)(rng, size)
        if leaders(labels)[0] != min(leaders(labels), key=classes.index):
            return labels, classes


def first_class_behind(rng: Random, size: int) -> Ballot:
    rng = unshrunk(rng)
    while True:
        labels, classes = ballots(tie=True)(rng, size)
        if classes[0] not in leaders(labels):
            return labels, classes


def alone(rng: Random, size: int) -> Ballot:
    classes = draw_classes(rng, size)
    return classes[-1:], classes


def mixed_race(rng: Random, counts: Sequence[int]) -> Ballot:
    """The winner holds both ends of the list, where a loop loses a vote."""
    labels, classes = draw_race(rng, counts)
    winner = classes[counts.index(max(counts))]
    labels.remove(winner)
    labels.remove(winner)
    return [winner, *reversed(labels), winner], classes


def any_race(rng: Random, size: int) -> Ballot:
    return mixed_race(rng, draw_counts(rng, size))


def race(counts: Sequence[int]) -> Sample:
    return Sample(race_title(counts), draw=lambda rng, size: mixed_race(rng, counts), step="count")


def tied_race(counts: Sequence[int]) -> Sample:
    def draw(rng: Random, size: int) -> Ballot:
        labels, classes = draw_race(rng, counts)
        return sorted(labels, key=classes.index, reverse=True), classes

    return Sample(race_title(counts), draw=draw)


def returning(expression: str) -> str:
    return f"def vote(etiquettes, classes):\n    return {expression}"


FIRST_TO_THE_TOP = """
def vote(etiquettes, classes):
    voix = {}
    record = 0
    for etiquette in etiquettes:
        voix[etiquette] = voix.get(etiquette, 0) + 1
        if voix[etiquette] > record:
            gagnante, record = etiquette, voix[etiquette]
    return gagnante
"""
CARRIED_OVER = (
    "C'était permis dans element_majoritaire, mais la règle a changé : quelle liste départage ici ?"
)

EXERCISE = Exercise(
    name="vote",
    default_cases=False,
    draw=any_ballot,
    steps=[
        Step("count", "le décompte des voix",
             "Affichez les voix de chaque classe pour le premier cas raté. "
             "Renvoyez-vous celle qui en a le plus ?"),
        Step("tie", "l'égalité",
             "Quand plusieurs classes sont en tête, laquelle gardez-vous ? "
             "Seul l'ordre de la liste classes doit en décider."),
    ],
    scale={"count": 3, "tie": 2},
    no_attempt=["first-class", "largest-name"],
    rules=[
        Rule("sans égalité, la classe qui a le plus de voix gagne", "count", [
            Mistake("first-class", "La première classe gagne toujours. "
                    "Dans quelle liste comptez-vous les voix, et les comparez-vous toutes ?", returning("classes[0]")),
            Mistake("count", "Vous renvoyez le nombre de voix. Qu'est-ce que l'énoncé demande ?",
                    {"return gagnante": "return etiquettes.count(gagnante)"}),
            Mistake("list", "Vous renvoyez une liste. Combien de classes l'énoncé demande-t-il ?",
                    {
                        "return gagnante": "return [c for c in classes if etiquettes.count(c) == etiquettes.count(gagnante)]"
                    }),
            Mistake("largest-name",
                    "Vous renvoyez la dernière classe dans l'ordre alphabétique. Comparez-vous les noms, ou leurs voix ?",
                    returning("max(classes)")),
            Mistake("fewest", "Vous renvoyez la classe qui a le moins de voix. Dans quel sens va votre comparaison ?",
                    returning("min(classes, key=etiquettes.count)")),
            Mistake("other-list",
                    "Vous trouvez la position de la gagnante dans classes. Dans quelle liste lisez-vous ensuite son nom ?",
                    {"return gagnante": "return etiquettes[classes.index(gagnante)]"}),
            Mistake("index", "Vous renvoyez la position de la gagnante dans classes. Qu'est-ce que l'énoncé demande ?",
                    {"return gagnante": "return classes.index(gagnante)"}),
            Mistake("stale-record", "La dernière classe qui a une voix l'emporte toujours. Mettez-vous à jour le record "
                    "à battre, et votre compteur repart-il de zéro pour chaque classe ?",
                    {"> etiquettes.count(gagnante)": "> 0"}),
            Mistake("first-with-a-vote",
                    "La première classe qui a une voix l'emporte toujours. Vos compteurs dépassent-ils 1, "
                    "et examinez-vous toutes les classes avant de conclure ?",
                    returning("next(c for c in classes if c in etiquettes)")),
        ], draw=ballots(tie=False)),
        *record_rules("vote(etiquettes, classes)", "etiquettes", {"classes": "classes"}, "count", any_race),
        Rule("on peut gagner sans avoir la moitié des voix", "count", [
            Mistake("absolute", "Avec trois classes ou plus, faut-il plus de la moitié des voix pour être en tête ?",
                    {"> etiquettes.count(gagnante)": "> len(etiquettes) / 2"}),
        ], minor=True),
        Rule("une classe peut n'avoir aucune voix", "count", [
            Mistake("no-counter", "Une classe sans aucune voix a-t-elle un compteur dans votre dictionnaire ?",
                    returning("max(classes, key={e: etiquettes.count(e) for e in etiquettes}.__getitem__)")),
        ], draw=ballots(tie=False)),
        Rule("à égalité, l'ordre des voisins ne compte pas", "tie", [
            Mistake("first-to-the-top", "À égalité, vous gardez la première étiquette qui atteint le meilleur score. "
                    f"{CARRIED_OVER}", FIRST_TO_THE_TOP),
            Mistake("first-seen", f"À égalité, vous gardez celle qui apparaît la première dans etiquettes. {CARRIED_OVER}",
                    returning("max(etiquettes, key=etiquettes.count)")),
            Mistake("last-seen", f"À égalité, vous gardez celle qui apparaît le plus tard dans etiquettes. {CARRIED_OVER}",
                    returning("max(reversed(dict.fromkeys(etiquettes)), key=etiquettes.count)")),
        ], draw=ballots(tie=True)),
        Rule("à égalité, la première dans la liste des classes gagne", "tie", [
            Mistake("last-class", "À égalité, vous gardez la dernière de la liste classes. "
                    "Égaler le record suffit-il pour prendre la tête ?",
                    {"> etiquettes.count(gagnante)": ">= etiquettes.count(gagnante)"}),
            Mistake("alphabet", "À égalité, vous suivez l'ordre alphabétique. "
                    "La liste classes est-elle forcément dans cet ordre ?",
                    returning("max(sorted(classes), key=etiquettes.count)")),
            Mistake("alphabet-backwards", "À égalité, vous gardez la dernière dans l'ordre alphabétique. "
                    "Comparez-vous des couples (voix, nom) ?",
                    returning("max((etiquettes.count(classe), classe) for classe in classes)[1]")),
        ], draw=contested),
        Rule("seules les classes en tête sont départagées", "tie", [
            Mistake("undecided", "À égalité, vous renvoyez None. Quelle règle l'énoncé donne-t-il pour départager ?",
                    {
                        "return gagnante": "voix = [etiquettes.count(classe) for classe in classes]\n    return gagnante if voix.count(max(voix)) == 1 else None"
                    }),
            Mistake("first-of-all", "À égalité, vous renvoyez la toute première classe. "
                    "Fait-elle partie de celles qui sont en tête ?",
                    {
                        "return gagnante": "voix = [etiquettes.count(classe) for classe in classes]\n"
                        "    return gagnante if voix.count(max(voix)) == 1 else classes[0]"
                    }),
        ], draw=first_class_behind),
    ],
    right={
        "max": returning("max(classes, key=etiquettes.count)"),
        "counters": """
def vote(etiquettes, classes):
    voix = [0] * len(classes)
    for etiquette in etiquettes:
        voix[classes.index(etiquette)] += 1
    return classes[voix.index(max(voix))]
""",
    },
    examples={
        "l'exemple de l'énoncé": (["morse", "phoque", "ours", "morse", "phoque"], ["ours", "phoque", "morse"])
    },
    samples=[
        Sample("un seul voisin", size=1, draw=alone, step="count"),
        Sample("beaucoup de voisins", draw=ballots(tie=False), step="count"),
        Sample("une égalité entre quelques voisins", size=3, draw=contested),
        *map(race, [(1, 4), *RACES]),
        *map(tied_race, [(2, 2), (3, 3), *TIED_RACES]),
        *[Sample("beaucoup de voisins, et une égalité", draw=contested)] * 2,
    ],
    forbidden=OWN_WORK,
)  # fmt: skip
