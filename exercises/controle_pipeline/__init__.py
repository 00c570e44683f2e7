"""The program of the test `controle_pipeline`: k-NN in the plane, then one class's recall or precision.

The master's `variants` cell chooses the names and three rules: the distance, the tie rule and the measure.
"""

from typing import Any

from autograder.authoring import Exercise, ForEachVariant, Part, Sample, Step
from exercises.controle_pipeline.draws import Draws
from exercises.controle_pipeline.mistakes import rules
from exercises.controle_pipeline.right import right_solutions
from exercises.controle_pipeline.subject import Subject
from exercises.shared import OWN_WORK

NAME = "classe_cible"

STEPS = [
    Step("input", "la lecture",
         "Affichez ce que vous avez lu (k, la classe cible, les exemples) : est-ce bien ce que dit l'entrée ? Chaque nombre a-t-il été converti ?",
         crashes=r"^(EOFError|StopIteration)|could not convert string|invalid literal|values to unpack|'str' and '|' and 'str'|slice indices must be|'str' object cannot be interpreted"),
    Step("distance", "les distances", "Calculez une distance à la main : votre programme trouve-t-il la même ?"),
    Step("neighbours", "les voisins", "Affichez les voisins que vous gardez. Sont-ils exactement k, et les plus proches ?"),
    Step("vote", "le vote", "Affichez les voix de chaque classe. Chaque voisin en a-t-il une ? Qui gagne en cas d'égalité ?"),
    Step("measure", "la mesure", "Recomptez A et B à la main, d'après vos prédictions. Quels exemples de test chacun doit-il compter ?"),
    Step("format", "l'affichage", "Comparez votre affichage à la sortie attendue, signe par signe."),
]  # fmt: skip


def exercise(variant: Any) -> Exercise:
    """The exercise of one variant, from the names that the master's `variants` cell sets."""
    subject = Subject(
        classes=variant.CLASSES,
        is_manhattan=variant.METRIQUE == "manhattan",
        first_wins=variant.RANG == "premier",
        is_recall=variant.MESURE == "rappel",
        keyword=variant.MOT,
    )
    draws = Draws(subject)
    any_class = rf"\b(?:{'|'.join(subject.classes)})\b"
    return Exercise(
        name=NAME,
        default_cases=False,
        draw=draws.any_input,
        fair=subject.is_fair,
        steps=STEPS,
        scale={"input": 2, "distance": 2, "neighbours": 2, "vote": 2, "measure": 2, "format": 1},
        skips={"always-one": ["neighbours", "vote"]},
        no_attempt=["unsorted", "everyone"],
        parts=[
            Part("les prédictions", any_class, ["input", "distance", "neighbours", "vote"]),
            Part("la mesure", r"\b\d+\b", ["measure"]),
        ],
        rules=rules(subject, draws),
        right=right_solutions(subject),
        examples={
            "l'exemple 1 de l'énoncé": f"{variant.ENTREE_1}\n",
            "l'exemple 2 de l'énoncé": f"{variant.ENTREE_2}\n",
        },
        samples=[
            Sample("un seul exemple d'apprentissage", draw=draws.scattered(k=1, examples=1, tests=3)),
            Sample("un seul voisin, parmi neuf exemples", draw=draws.scattered(k=1, examples=9, tests=20)),
            Sample("des votes serrés, avec k = 4", draw=draws.scattered(k=4, examples=9, tests=15)),
            Sample("des votes serrés, avec k = 5", draw=draws.scattered(k=5, examples=12, tests=15)),
            Sample("beaucoup d'exemples, avec k = 10", draw=draws.scattered(k=10, examples=21, tests=12)),
            Sample("des prédictions faciles, et beaucoup d'exemples à compter", draw=draws.plain_predictions),
        ],
        forbidden=OWN_WORK | {"sklearn": "L'énoncé interdit scikit-learn : écrivez le calcul."},
    )


EXERCISE = ForEachVariant(NAME, exercise)
