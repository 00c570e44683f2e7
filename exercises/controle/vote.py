"""The vote in which a neighbour may have several votes. Which end of the alphabet wins a tie varies."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from autograder.authoring import Exercise, ForEachVariant, Mistake, Rule, Sample, Step
from exercises.controle.distance import Example
from exercises.shared import OWN_WORK, alike, unshrunk
from exercises.votes.record import EARLY, STALE

Arguments = tuple[list[Example]]

# Pieces of the solution.
ADDITION = 'totaux[classe] + voisin["voix"]'
IS_BETTER = "totaux[classe] > totaux[gagnante]"


@dataclass(frozen=True)
class Draws:
    """The draws of one variant. They choose each class's total first, then share it among neighbours."""

    variant: Any

    def clear(self, rng: Random, size: int) -> Arguments:
        """No two classes have the same total, so that a wrong tie rule fails only the cases about ties."""
        rng = unshrunk(rng)
        count = min(5, size + 1)
        return self._ballot(rng, rng.sample(range(1, count + 4), count))

    def tied(self, rng: Random, size: int) -> Arguments:
        """Two or three classes lead, and others may be behind."""
        rng = unshrunk(rng)
        count, best = min(5, size + 1), rng.randint(2, size + 3)
        leaders = rng.randint(2, min(3, count))
        return self._ballot(rng, [best] * leaders + [rng.randrange(1, best) for _ in range(count - leaders)])

    def alone(self, rng: Random, size: int) -> Arguments:
        return self._ballot(rng, [1])

    def _ballot(self, rng: Random, totals: Sequence[int]) -> Arguments:
        voters: list[Example] = []
        for label, left in zip(rng.sample(self.variant.ETIQUETTES, len(totals)), totals, strict=True):
            while left > 0:
                votes = rng.randint(1, min(5, left))
                voters.append({self.variant.CLE_ETIQUETTE: label, "voix": votes})
                left -= votes
        rng.shuffle(voters)
        return (voters,)


def weighted_vote(variant: Any) -> Exercise:
    draws = Draws(variant)
    # Pieces of the solution, as this variant writes them.
    ordered = "sorted(totaux)" if variant.PREMIERE_GAGNE else "sorted(totaux, reverse=True)"
    label = f'voisin["{variant.CLE_ETIQUETTE}"]'
    pick, beats = ("min", "<") if variant.PREMIERE_GAGNE else ("max", ">")

    return Exercise(
        name="vote_pondere",
        default_cases=False,
        draw=draws.clear,
        steps=[
            Step("totals", "le total des voix",
                 "Affichez le total de chaque classe pour le premier cas raté. Est-ce celui que vous trouvez à la main ?"),
            Step("best", "la classe en tête", "Renvoyez-vous le nom de la classe qui a le plus grand total ?"),
            Step("tie", "l'égalité", "Quand plusieurs classes sont en tête, laquelle l'énoncé fait-il gagner ?"),
        ],
        scale={"totals": 2, "best": 1, "tie": 1},
        rules=[
            Rule("une classe reçoit toutes les voix de tous ses voisins", "totals", [
                Mistake("one-each", "Chez vous, chaque voisin n'a qu'une voix. Où est écrit son nombre de voix ?",
                        {'voisin["voix"]': "1"}),
                Mistake("overwritten", "Seul le dernier voisin de chaque classe compte. Que deviennent les voix déjà comptées ?",
                        {ADDITION: 'voisin["voix"]'}),
                Mistake("first-lost", "Le premier voisin de chaque classe est mal compté. Que vaut le total de sa classe juste après lui ?",
                        {"totaux[classe] = 0": "totaux[classe] = 1\n            continue"}),
                Mistake("strongest", "Vous suivez le voisin qui a le plus de voix. Plusieurs voisins d'une même classe peuvent-ils le battre ?",
                        {ADDITION: 'max(totaux[classe], voisin["voix"])'}),
                Mistake("no-counter", "Une classe que vous rencontrez pour la première fois a-t-elle déjà un compteur ?",
                        {"classe not in totaux": "False"}),
            ]),
            Rule("la classe qui a le plus grand total gagne", "best", [
                Mistake("total", "Vous renvoyez un nombre de voix. Qu'est-ce que l'énoncé demande ?",
                        {"return gagnante": "return totaux[gagnante]"}),
                Mistake("fewest", "Vous renvoyez la classe qui a le moins de voix. Dans quel sens va votre comparaison ?",
                        {"] > totaux": "] < totaux"}),
                Mistake("stale-record", STALE, {"> totaux[gagnante]": "> totaux[classes[0]]"}),
                Mistake("first-to-beat", EARLY, {"gagnante = classe\n": "return classe\n"}),
                *alike("Votre résultat ne dépend que de l'ordre alphabétique. Comparez-vous les noms des classes, ou leurs totaux ?",
                       first_name={"return gagnante": "return min(totaux)"},
                       last_name={"return gagnante": "return max(totaux)"}),
            ]),
            Rule(f"à égalité, la {variant.RANG_GAGNANT} dans l'ordre alphabétique gagne", "tie", [
                Mistake("other-end", "À égalité, vous suivez bien l'ordre alphabétique, mais par quel bout ? Relisez la règle.",
                        {"] > totaux": "] >= totaux"}),
                *alike("À égalité, votre résultat dépend de l'ordre des voisins. Quel ordre doit départager ici ?",
                       first_seen={ordered: "list(totaux)"}, last_seen={ordered: "list(totaux)[::-1]"}),
                Mistake("not-a-leader", "À égalité, vous départagez toutes les classes. Celle que vous renvoyez est-elle en tête ?",
                        {"return gagnante": "return gagnante if list(totaux.values()).count(totaux[gagnante]) == 1 else classes[0]"}),
            ], draw=draws.tied),
        ],
        no_attempt=["first-name", "last-name"],
        right={
            "leaders": {"return gagnante": f"return {pick}(c for c in totaux if totaux[c] == max(totaux.values()))"},
            "one pass": f"""
def vote_pondere(votants):
    totaux, gagnante, record = {{}}, None, 0
    for voisin in votants:
        classe = {label}
        totaux[classe] = totaux.get(classe, 0) + voisin["voix"]
        if totaux[classe] > record or (totaux[classe] == record and classe {beats} gagnante):
            gagnante, record = classe, totaux[classe]
    return gagnante
""",
        },
        examples={
            "le premier exemple de l'énoncé": (variant.VOTE_NET,),
            "le second exemple de l'énoncé": (variant.VOTE_EGAL,),
        },
        samples=[
            Sample("un seul voisin", size=1, draw=draws.alone),
            *[Sample("trois classes", size=2)] * 2,
            *[Sample("beaucoup de voisins", size=4)] * 5,
            *[Sample("beaucoup de voisins, et une égalité", size=4, draw=draws.tied)] * 3,
        ],
        forbidden=OWN_WORK,
    )  # fmt: skip


EXERCISE = ForEachVariant("vote_pondere", weighted_vote)
