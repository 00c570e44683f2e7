"""EP07_06: the whole pipeline, from reading descriptors to the accuracy."""

from pathlib import Path

from autograder.authoring import Exercise, Part, Sample, Step
from exercises.EP07_06 import draws
from exercises.EP07_06.choosing import NEIGHBOURS, VOTES
from exercises.EP07_06.figure import figure
from exercises.EP07_06.measuring import DISTANCE, INPUT
from exercises.EP07_06.problem import fair
from exercises.EP07_06.reporting import ACCURACIES, FORMATS, MATRICES
from exercises.shared import OWN_WORK

STEPS = [
    Step("input", "la lecture",
         "Affichez ce que vous avez lu (classes, métrique, k, exemples) : est-ce bien ce que dit l'entrée ? Chaque nombre a-t-il été converti ?",
         crashes=r"^(EOFError|StopIteration)|could not convert string|invalid literal|values to unpack|'str' and '|' and 'str'|slice indices must be|'str' object cannot be interpreted"),
    Step("distance", "les distances",
         "Calculez une distance à la main, pour chaque métrique : votre programme trouve-t-il la même ?"),
    Step("neighbours", "les voisins",
         "Affichez les voisins que vous gardez. Sont-ils exactement k, et les plus proches ? "
         "À distance égale, sont-ils dans l'ordre de lecture ?"),
    Step("vote", "le vote",
         "Affichez les voix de chaque classe. Chaque voisin en a-t-il une ? Qui gagne en cas d'égalité ?"),
    Step("matrix", "la matrice",
         "Votre matrice ne correspond pas toujours à vos prédictions. Quelle case chaque exemple de test augmente-t-il ?"),
    Step("accuracy", "l'exactitude",
         "Votre exactitude ne correspond pas toujours à votre matrice. Que comptez-vous, et par quoi divisez-vous ?"),
    Step("format", "l'affichage", "Comparez votre affichage à la sortie attendue, signe par signe."),
]  # fmt: skip

ACCURACY_LINE = r"(?:acc?ura|exact|precis)"
PARTS = [
    Part("les prédictions", rf"\b(?:{'|'.join(draws.NAMES)})\b", ["input", "distance", "neighbours", "vote"]),
    Part("la matrice", rf"{ACCURACY_LINE}.*|(?<![\w.])(\d+(?:\.\d*)?)(?!\w)", ["matrix"], follows="counts"),
    Part("l'exactitude", rf"{ACCURACY_LINE}[^\d\n-]*(-?\d+(?:[.,]\d+)?)", ["accuracy"], follows="diagonal"),
]

EXAMPLE = """\
2 granular listrada
2 euclidiana 1
4
granular 0.9 0.1
granular 0.8 0.2
listrada 0.1 0.9
listrada 0.2 0.8
2
granular 0.85 0.15
listrada 0.15 0.85
"""

EXERCISE = Exercise(
    name="EP07_06",
    default_cases=False,
    draw=draws.any_input,
    fair=fair,
    figure=figure,
    steps=STEPS,
    scale={
        "input": 2,
        "distance": 3,
        "neighbours": 2.5,
        "vote": 2.5,
        "matrix": 2,
        "accuracy": 1,
        "format": 1,
    },
    skips={"always-one": ["neighbours", "vote"]},
    no_attempt=["unsorted", "everyone"],
    parts=PARTS,
    forbidden=OWN_WORK,
    examples={"l'exemple de l'énoncé": EXAMPLE},
    rules=[*INPUT, *DISTANCE, *NEIGHBOURS, *VOTES, *MATRICES, *ACCURACIES, *FORMATS],
    right={path.stem: path for path in sorted(Path(__file__).parent.glob("right/*.py"))},
    samples=[
        Sample("une seule classe, un seul exemple", size=1, draw=draws.smallest),
        Sample("la distance euclidienne en dimension 5", draw=draws.distance_alone("euclidiana"), step="distance"),
        Sample("la distance de Manhattan en dimension 5", draw=draws.distance_alone("manhattan"), step="distance"),
        Sample("beaucoup de distances égales, avec k = 1", draw=draws.equal_distances(1), step="neighbours"),
        Sample("beaucoup de distances égales, avec k = 3", draw=draws.equal_distances(3), step="neighbours"),
        Sample("le cinquième voisin fait pencher le vote", draw=draws.count_alone, step="neighbours"),
        Sample("une majorité nette, malgré le voisin le plus proche", draw=draws.clear_majority, step="vote"),
        Sample("des votes serrés entre quatre classes", draw=draws.vote_alone, step="vote"),
        Sample("près de trois cents exemples de test", draw=draws.many_tests),
        Sample("des histogrammes de dix cases, avec treize classes et k = 12",
               draw=draws.realistic("euclidiana", 12, (13, 10, 60, 14), draws.histogram)),
        Sample("des valeurs négatives en dimension 16", draw=draws.realistic("manhattan", 7, (5, 16, 30, 13), draws.signed)),
        Sample("trois cents exemples sur une grille, avec k = 25",
               draw=draws.realistic("euclidiana", 25, (4, 3, 300, 7), draws.on_a_grid)),
    ],
)  # fmt: skip
