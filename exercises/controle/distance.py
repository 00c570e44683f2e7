"""The weighted distance between two examples. Its keys and its two coefficients vary."""

from random import Random
from typing import Any

from autograder.authoring import Exercise, ForEachVariant, Mistake, Rule, Sample, Step
from exercises.distances.common import ADDED, CANCELLED, SIGNED
from exercises.shared import OWN_WORK, alike

Example = dict[str, int | str]

ONE_GAP = "Votre résultat ne dépend que d'un seul descripteur. Où est passé l'autre ?"


def weighted_distance(variant: Any) -> Exercise:
    key1, key2, coef1, coef2 = variant.CLE_1, variant.CLE_2, variant.COEF_1, variant.COEF_2
    # Pieces of the solution, as this variant writes them.
    a1, b1, a2, b2 = f'a["{key1}"]', f'b["{key1}"]', f'a["{key2}"]', f'b["{key2}"]'
    total = f"{coef1} * ecart1 + {coef2} * ecart2"

    def draw(rng: Random, size: int) -> tuple[Example, Example]:
        """Two examples that differ on both descriptors. Each may have a label."""
        values = range(1, 8 + 9 * size)
        a: Example = {}
        b: Example = {}
        a[key1], b[key1] = rng.sample(values, 2)
        a[key2], b[key2] = rng.sample(values, 2)
        for example in (a, b):
            if rng.random() > 0.5:
                example[variant.CLE_ETIQUETTE] = rng.choice(variant.ETIQUETTES)
        return a, b

    def heading(title: str, sign1: int, sign2: int) -> Sample:
        """A case in which each descriptor rises (1), falls (-1) or stays the same (0) from `a` to `b`."""

        def draw_heading(rng: Random, size: int) -> tuple[Example, Example]:
            first, second = rng.randint(30, 60), rng.randint(30, 60)
            gap1, gap2 = rng.sample(range(2, 25), 2)
            return {key1: first, key2: second}, {key1: first + sign1 * gap1, key2: second + sign2 * gap2}

        return Sample(title, draw=draw_heading)

    def keys_reversed(rng: Random, size: int) -> tuple[Example, Example]:
        a, b = draw(rng, size)
        return a, dict(reversed(b.items()))

    return Exercise(
        name="distance_ponderee",
        default_cases=False,
        draw=draw,
        steps=[
            Step("gaps", "les écarts",
                 "Avec quelles clés lisez-vous les deux dictionnaires ? Vos écarts sont-ils ceux que vous trouvez à la main ?",
                 crashes="KeyError"),
            Step("sum", "la somme pondérée", "Relisez la formule. Par quel nombre chaque écart est-il multiplié ?"),
        ],
        scale={"gaps": 1.5, "sum": 1.5},
        rules=[
            Rule("un écart compare le même descripteur de deux dictionnaires", "gaps", [
                # Reading a[0] is not listed: a listed crash earns half, and the homework's answer makes this one.
                Mistake("mixed", "Vos soustractions mélangent les deux descripteurs. Quelles valeurs un écart compare-t-il ?",
                        {f"{a1} - {b1}": f"{a1} - {a2}", f"{a2} - {b2}": f"{b1} - {b2}"}),
                Mistake("added", ADDED, {"] - b[": "] + b["}),
                *alike(ONE_GAP, first_twice={key2: key1}, first_only={total: f"{coef1} * ecart1"}),
            ]),
            Rule("chaque écart compte sans son signe", "gaps", [
                *alike(SIGNED, signed={"abs(": "("}, signed_backwards={"abs(": "-("}),
                Mistake("cancelled", CANCELLED, {"abs(": "(", total: f"abs({total})"}),
            ]),
            Rule("chaque écart est multiplié par son coefficient", "sum", [
                Mistake("manhattan", f"Vous obtenez la distance de Manhattan. Que deviennent le {coef1} et le {coef2} de la formule ?",
                        {total: "ecart1 + ecart2"}),
                Mistake("swapped", f"Vos deux coefficients sont échangés. Quel écart le {coef1} multiplie-t-il ?",
                        {total: f"{coef2} * ecart1 + {coef1} * ecart2"}),
                Mistake("powers", "Vos coefficients servent d'exposants. Quelle opération la formule demande-t-elle ?",
                        {total: f"ecart1**{coef1} + ecart2**{coef2}"}),
                Mistake("one-value", "Le coefficient multiplie-t-il une seule des deux valeurs, ou leur écart tout entier ?",
                        {total: f"abs({coef1} * {a1} - {b1}) + abs({coef2} * {a2} - {b2})"}),
                Mistake("euclidean", "Vous élevez les écarts au carré. La formule de l'énoncé a-t-elle des carrés, ou une racine ?",
                        {total: f"({coef1} * ecart1**2 + {coef2} * ecart2**2) ** 0.5"}),
            ]),
        ],
        right={
            "max and min": {total: f"{coef1} * (max({a1}, {b1}) - min({a1}, {b1})) + {coef2} * ecart2"},
            "loop": f"""
def distance_ponderee(a, b):
    somme = 0
    for cle, coefficient in [("{key1}", {coef1}), ("{key2}", {coef2})]:
        somme += abs(coefficient * b[cle] - coefficient * a[cle])
    return somme
""",
        },
        examples={"l'exemple de l'énoncé": (variant.EXEMPLE_A, variant.EXEMPLE_B)},
        samples=[
            heading("deux exemples identiques", 0, 0),
            heading("seul le premier descripteur change", -1, 0),
            heading("seul le second descripteur change", 0, 1),
            heading("les deux descripteurs augmentent", 1, 1),
            heading("les deux descripteurs diminuent", -1, -1),
            heading("le premier descripteur diminue, le second augmente", -1, 1),
            Sample("les clés sont dans un autre ordre", size=3, draw=keys_reversed),
            *[Sample("deux exemples quelconques")] * 2,
        ],
        forbidden=OWN_WORK,
    )  # fmt: skip


EXERCISE = ForEachVariant("distance_ponderee", weighted_distance)
