"""The labels of the examples within a radius. Whether an example on the edge is kept varies."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from autograder.authoring import Exercise, ForEachVariant, Mistake, Rule, Sample, Step
from exercises.controle.distance import Example
from exercises.shared import OWN_WORK, alike, unshrunk

# The table, the new example and the radius.
Arguments = tuple[list[Example], Example, int]
# How far an example is from the new one, on each descriptor.
Gap = tuple[int, int]

SORT = "sorted(couples, key=clef_tri)"


@dataclass(frozen=True)
class Draws:
    """The draws of one variant. Only `on_the_edge` meets the radius, and only `tied` has equal distances.

    So a wrong rule for either fails only the cases that are about it.
    """

    variant: Any

    def plain(self, rng: Random, size: int) -> Arguments:
        """Two examples or more are kept, and one at least is not."""
        rng = unshrunk(rng)
        gaps = self._gaps(rng, size + 2)
        return self._arguments(rng, gaps, self._length(rng.choice(gaps[1:-1])) + 1)

    def on_the_edge(self, rng: Random, size: int) -> Arguments:
        rng = unshrunk(rng)
        gaps = self._gaps(rng, size + 1)
        return self._arguments(rng, gaps, self._length(rng.choice(gaps[1:])))

    def tied(self, rng: Random, size: int) -> Arguments:
        rng = unshrunk(rng)
        gaps = self._gaps(rng, size)
        opposites = [(-first, -second) for first, second in gaps]
        return self._arguments(rng, gaps + opposites, self._length(gaps[-1]) + 1)

    def everyone(self, rng: Random, size: int) -> Arguments:
        gaps = self._gaps(rng, size + 2)
        return self._arguments(rng, gaps, self._length(gaps[-1]) + 10)

    def nobody(self, rng: Random, size: int) -> Arguments:
        gaps = self._gaps(rng, size + 2)
        return self._arguments(rng, gaps, self._length(gaps[0]) - 1)

    def same_point(self, rng: Random, size: int) -> Arguments:
        return self._arguments(rng, [(0, 0), *self._gaps(rng, size + 1)], 1)

    def _length(self, gap: Gap) -> int:
        return int(self.variant.COEF_1 * abs(gap[0]) + self.variant.COEF_2 * abs(gap[1]))

    def _gaps(self, rng: Random, count: int) -> list[Gap]:
        """Gaps by increasing length. The lengths are 2 apart or more, to leave room for a radius between."""
        reach = 2 + count
        gaps: list[Gap] = []
        while len(gaps) < count:
            gap = rng.randint(-reach, reach), rng.randint(-reach, reach)
            if all(abs(self._length(gap) - self._length(other)) >= 2 for other in [(0, 0), *gaps]):
                gaps.append(gap)
        return sorted(gaps, key=self._length)

    def _arguments(self, rng: Random, gaps: Sequence[Gap], radius: int) -> Arguments:
        """Place an example at each gap from a new one, in any order."""
        key1, key2, label_key = self.variant.CLE_1, self.variant.CLE_2, self.variant.CLE_ETIQUETTE
        x, y = rng.choice([20, 30, 40]), rng.choice([20, 30, 40])
        table: list[Example] = [
            {key1: x + first, key2: y + second, label_key: rng.choice(self.variant.ETIQUETTES)}
            for first, second in gaps
        ]
        rng.shuffle(table)
        return table, {key1: x, key2: y}, radius


def labels_within_radius(variant: Any) -> Exercise:
    draws = Draws(variant)
    # Pieces of the solution, as this variant writes them.
    sign, other_sign = ("<=", "<") if variant.BORD_COMPRIS else ("<", "<=")
    is_near = f"distance {sign} rayon"
    label = f'exemple["{variant.CLE_ETIQUETTE}"]'

    return Exercise(
        name="etiquettes_proches",
        default_cases=False,
        draw=draws.plain,
        steps=[
            Step("keep", "le choix des exemples",
                 "Affichez la distance de chaque exemple pour le premier cas raté. Lesquels faut-il garder ?"),
            Step("sort", "le tri",
                 "Affichez les distances des exemples gardés, dans l'ordre de votre résultat. Est-ce celui de l'énoncé ?"),
            Step("labels", "les étiquettes",
                 "Votre résultat contient-il l'étiquette de chaque exemple gardé, et rien d'autre ?"),
        ],
        scale={"keep": 1.5, "sort": 1.5, "labels": 1},
        rules=[
            Rule("on garde tous les exemples assez proches, et eux seuls", "keep", [
                Mistake("everyone", "Vous gardez toute la table. À quoi sert le rayon ?", {is_near: "True"}),
                Mistake("radius-as-k", "Le rayon est-il un nombre de voisins, ou une distance ?",
                        {is_near: "True", SORT: f"{SORT}[:rayon]"}),
                Mistake("outside", "Vous gardez les exemples lointains. Dans quel sens va votre comparaison ?",
                        {is_near: f"not {is_near}"}),
                Mistake("stops", "Vous vous arrêtez au premier exemple trop lointain. La table est-elle triée par distance ?",
                        {f"if {is_near}:": f"if not {is_near}:\n            break\n        else:"}),
                Mistake("early-return", "Vous ne renvoyez que l'exemple le plus proche. Combien d'étiquettes faut-il réunir avant de conclure ?",
                        {"return etiquettes": "return etiquettes[:1]"}),
            ]),
            Rule("un exemple est à une distance égale au rayon", "keep", [
                Mistake("edge", "Relisez l'énoncé : garde-t-on un exemple dont la distance vaut exactement le rayon ?",
                        {is_near: f"distance {other_sign} rayon"}),
            ], draw=draws.on_the_edge, slip=True),
            Rule("les étiquettes vont du plus proche au plus lointain", "sort", [
                Mistake("unsorted", "Vos étiquettes restent dans l'ordre de la table. Les lisez-vous dans une liste triée ?",
                        {SORT: "couples"}),
                Mistake("farthest-first", "Le plus lointain arrive en tête. Dans quel sens triez-vous ?",
                        {"key=clef_tri": "key=clef_tri, reverse=True"}),
                Mistake("by-label", "Vos étiquettes sont dans l'ordre alphabétique. Sur quoi faut-il trier ?",
                        {"return etiquettes": "return sorted(etiquettes)"}),
            ]),
            Rule("à distance égale, le premier exemple de la table passe devant", "sort", [
                Mistake("whole-couple", "À distance égale, votre tri suit l'ordre alphabétique des étiquettes. "
                        "Que doit-il comparer, et rien d'autre ?", {SORT: "sorted(couples)"}),
                Mistake("dictionary", "Deux exemples à la même distance n'en font plus qu'un. "
                        "La distance vous sert-elle de clé de dictionnaire ?", {SORT: "sorted(dict(couples).items())"}),
            ], draw=draws.tied, slip=True),
            Rule("le résultat contient l'étiquette de chaque exemple gardé", "labels", [
                *alike("Votre liste contient plus que des étiquettes. Que faut-il garder de chaque exemple ?",
                       couples={"append(couple[1])": "append(couple)"}, dictionaries={label: "exemple"}),
                Mistake("distances", "Vous renvoyez les distances. Qu'est-ce que l'énoncé demande ?",
                        {"append(couple[1])": "append(couple[0])"}),
                Mistake("labels-once", "Chaque étiquette n'apparaît qu'une fois. Deux exemples de la même classe comptent-ils pour un, ou pour deux ?",
                        {"return etiquettes": "return list(dict.fromkeys(etiquettes))"}),
            ]),
        ],
        right={
            "sort first": f"""
def etiquettes_proches(table, nouveau, rayon):
    triee = sorted(table, key=lambda exemple: distance_ponderee(nouveau, exemple))
    return [{label} for exemple in triee if distance_ponderee(nouveau, exemple) {sign} rayon]
""",
            "insertion": {
                f"couples.append((distance, {label}))":
                f"couples.insert(sum(d <= distance for d, _ in couples), (distance, {label}))",
                SORT: "couples",
            },
        },
        examples={
            "le premier exemple de l'énoncé": (variant.TABLE, variant.EXEMPLE_A, variant.GRAND_RAYON),
            "le second exemple de l'énoncé": (variant.TABLE, variant.EXEMPLE_A, variant.PETIT_RAYON),
        },
        samples=[
            Sample("aucun exemple n'est assez proche", size=1, draw=draws.nobody, step="keep"),
            Sample("tous les exemples sont assez proches", size=3, draw=draws.everyone),
            Sample("un exemple est à distance 0", size=2, draw=draws.same_point),
            Sample("un exemple juste à la limite, dans une table plus longue", size=5, draw=draws.on_the_edge),
            Sample("plusieurs distances égales", size=4, draw=draws.tied),
            *[Sample("une longue table", size=8)] * 3,
        ],
        forbidden=OWN_WORK,
    )  # fmt: skip


EXERCISE = ForEachVariant("etiquettes_proches", labels_within_radius)
