"""The book's EP07_01: binary k-NN in the plane, where a tied vote goes to the nearest neighbour."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from random import Random

from autograder.authoring import Draw, Exercise, Mistake, Part, Rule, Sample, Step
from exercises.distances.common import MIXED
from exercises.EP07_06.figure import figure as pipeline_figure
from exercises.EP07_06.problem import Problem
from exercises.shared import ALREADY_TAKEN, FALSE_TIES, OWN_WORK, TRUNCATED, alike, unshrunk


def drawing(
    *, unit: int = 1, signed: bool = False, even: bool = False, reach: int = 0, one_query: bool = False
) -> Draw:
    """Coordinates are multiples of 1 / unit. A small `reach` crowds the points, for equal distances."""

    def draw(rng: Random, size: int) -> str:
        rng = unshrunk(rng) if one_query else rng
        top = unit * (reach or 3 + 3 * size)

        def point() -> str:
            return " ".join(f"{rng.randint(-top if signed else 0, top) / unit:g}" for _ in "xy")

        count = rng.randint(size + 1, 3 * size + 1)
        k = rng.choice(range(2 if even else 1, min(count, size + 3) + 1, 2))
        examples = [f"{point()} {rng.randint(0, 1)}" for _ in range(count)]
        queries = [point() for _ in range(1 if one_query else rng.randint(1 + size // 2, size + 1))]
        return "\n".join([f"{count} {k}", *examples, str(len(queries)), *queries]) + "\n"

    return draw


def survey(k: int, *, reach: int, unit: int = 1) -> Draw:
    """Many points to classify, since each gives one bit. A reach of 1 makes ties everywhere."""

    def draw(rng: Random, size: int) -> str:
        points = [" ".join(f"{rng.randint(-reach, reach) / unit:g}" for _ in "xy") for _ in range(52)]
        examples = [f"{point} {rng.randint(0, 1)}" for point in points[:40]]
        return "\n".join([f"40 {k}", *examples, "12", *points[40:]]) + "\n"

    return draw


def everyone(rng: Random, size: int) -> str:
    """k = N, and the first example loses by one voice: each must vote, and only once."""
    points = [f"{rng.randint(0, 20)} {rng.randint(0, 20)}" for _ in range(13)]
    loser = rng.randrange(2)
    labels = [loser, *rng.sample([loser, 1 - loser, 1 - loser, 1 - loser], 4)]
    examples = [f"{point} {label}" for point, label in zip(points, labels, strict=False)]
    return "\n".join(["5 5", *examples, "8", *points[5:]]) + "\n"


def fair(stdin: str) -> bool:
    """Up to the first example left out, distances are far apart, or equal on points exact in binary."""
    rows = [[Fraction(word) for word in line.split()] for line in stdin.splitlines()]
    count, k = map(int, rows[0])
    exact = all(4 % value.denominator == 0 for row in rows for value in row)
    for x, y in rows[count + 2 :]:
        squares = sorted((a - x) ** 2 + (b - y) ** 2 for a, b, _ in rows[1 : count + 1])
        if not exact and any(far - near < Fraction(1, 10**6) for near, far in pairwise(squares[: k + 1])):
            return False
    return True


def figure(stdin: str) -> str | None:
    """EP07_06's picture, where an order of the classes settles each tied vote as this program must."""
    (count, k), *rows = (line.split() for line in stdin.splitlines())
    classes = ["classe_0", "classe_1"]
    train = [(classes[int(label)], point) for *point, label in rows[: int(count)]]
    queries = [(classes[0], point) for point in rows[int(count) + 1 :]]
    problem = Problem(classes, "euclidienne", int(k), train, queries)
    tie_winners = set()
    for _, point in queries:
        ranking = problem.ranking(point)
        if len(set(problem.votes(ranking).values())) == 1:
            tie_winners.add(train[ranking[0][1]][0])
    if len(tie_winners) > 1:
        return None
    winner_first = sorted(classes, key=lambda name: name not in tie_winners)
    return pipeline_figure(replace(problem, classes=winner_first).text())


DISTANCE = "sqrt((x - xe) ** 2 + (y - ye) ** 2)"
SORT = "table.sort(key=lambda couple: couple[0])"
TIED_VOTE = "return etiquettes[0]"
TOTAL = "total = total + prediction"
EQUAL_DISTANCES = "À distance égale, quel exemple votre tri place-t-il devant ?"
EQUAL_VOTES = "Quelle classe l'énoncé fait-il gagner à égalité de voix ?"

STEPS = [
    Step("input", "la lecture", "Affichez ce que vous avez lu : N, k, les exemples, puis les points à classer.",
         crashes="EOFError|ValueError: (invalid literal|could not convert|too many|not enough)"),
    Step("distance", "la distance", "Comparez une de vos distances avec un calcul à la main."),
    Step("neighbours", "les voisins",
         "Affichez les k voisins d'un point, avec leur distance. À distance égale, sont-ils dans l'ordre de "
         "lecture ?"),
    Step("vote", "le vote", "Comptez à la main les voix des k voisins. Qui gagne en cas d'égalité ?"),
    Step("total", "le total", "Quelles prédictions la dernière ligne doit-elle compter ?"),
    Step("format", "l'affichage", "Comparez votre sortie à l'exemple, caractère par caractère."),
]  # fmt: skip

RULES = [
    Rule("les coordonnées peuvent être décimales", "input",
         [Mistake("integers", "Une coordonnée est-elle toujours un entier ?", {"float(": "int("})], draw=drawing(unit=2)),
    Rule("la distance est euclidienne", "distance", [
        Mistake("manhattan", "Vos voisins sont ceux de la distance de Manhattan. Laquelle l'énoncé demande-t-il ?",
                {DISTANCE: "abs(x - xe) + abs(y - ye)"}),
        Mistake("mixed", MIXED, {"x - xe": "x - y", "y - ye": "xe - ye"}),
        Mistake("x-only", "Votre distance tient-elle compte de y ?", {DISTANCE: "abs(x - xe)"}),
    ]),
    Rule("les distances gardent leurs décimales", "distance", [
        *alike(TRUNCATED, truncated_points={"x - xe": "int(x) - int(xe)", "y - ye": "int(y) - int(ye)"},
               truncated_gaps={"x - xe": "int(x - xe)", "y - ye": "int(y - ye)"}),
        *alike(FALSE_TIES, truncated={DISTANCE: f"int({DISTANCE})"},
               **{f"{n}_decimals": {DISTANCE: f"round({DISTANCE}, {n})"} for n in range(4)}),
    ], draw=survey(3, reach=300, unit=10_000), minor=True),
    Rule("les k plus proches votent", "neighbours", [
        Mistake("one-neighbour", "Seul le plus proche voisin décide. Où utilisez-vous k ?", {"[:k]": "[:1]"}),
        Mistake("one-more", "Un voisin de trop vote. Avec k = 3, quels indices prenez-vous ?", {"[:k]": "[: k + 1]"}),
        Mistake("everyone", "Tous les exemples votent. Où utilisez-vous k ?", {"[:k]": ""}),
        Mistake("unsorted", "Les k premiers exemples lus sont-ils les k plus proches ?", {SORT: "pass"}),
        Mistake("farthest", "Vous gardez les plus lointains. Dans quel sens triez-vous ?",
                {"couple[0])": "couple[0], reverse=True)"}),
        Mistake("stale-table", "Les distances d'un point servent encore au suivant. Quand repartez-vous d'une liste vide ?",
                {"point, k):": "point, k, table=[]):", "    table = []\n": ""}),
    ]),
    Rule("à distance égale, l'exemple lu en premier passe devant", "neighbours", [
        Mistake("sorted-pairs", EQUAL_DISTANCES, {SORT: "table.sort()"}),
        Mistake("last-read", EQUAL_DISTANCES, {"in exemples:": "in exemples[::-1]:"}),
    ], draw=drawing(reach=4, one_query=True)),
    Rule("deux exemples à la même distance restent deux voisins", "neighbours", [
        *alike(ALREADY_TAKEN, distances_once={SORT: "table = sorted(dict(table[::-1]).items())"},
               distances_once_strictly={SORT: "table = sorted(dict(table[::-1]).items()); table[k - 1]"},
               pairs_once={SORT: f"table = list(dict.fromkeys(table)); {SORT}"},
               examples_once={"in exemples:": "in dict.fromkeys(exemples):"}),
        Mistake("index-of", "Quand deux distances sont égales, laquelle retrouvez-vous ? Chercher par valeur donne toujours la première.",
                {SORT: "table = [next(c for c in table if c[0] == d) for d, _ in sorted(table)]"}),
    ], draw=drawing(reach=4, one_query=True), minor=True),
    Rule("à égalité de voix, la classe du plus proche voisin gagne", "vote", [
        Mistake("tie-to-0", f"Vos égalités donnent toujours 0. {EQUAL_VOTES}", {TIED_VOTE: "return 0"}),
        Mistake("tie-to-1", f"Vos égalités donnent toujours 1. {EQUAL_VOTES}", {TIED_VOTE: "return 1"}),
        Mistake("first-to-the-top", EQUAL_VOTES, {TIED_VOTE: "return 1 - etiquettes[-1]"}),
    ], draw=drawing(even=True, one_query=True)),
    Rule("avec un k impair, il n'y a pas d'égalité", "vote",
         [
             Mistake(
                 f"floor-half-{label}",
                 "Quand k est impair, peut-il y avoir égalité ? Que vaut alors k // 2 ?",
                 {"etiquettes.count(0) == etiquettes.count(1)": f"etiquettes.count({label}) == k // 2"},
             )
             for label in (0, 1)
         ], minor=True),
    Rule("le total compte les prédictions égales à 1", "total", [
        Mistake("zeros", "Comptez-vous les 0, ou les 1 ?", {TOTAL: "total = total + 1 - prediction"}),
        Mistake("last-only", "Que devient votre total à chaque nouveau point ?", {TOTAL: "total = prediction"}),
        Mistake("training-labels", "Comptez-vous les étiquettes des exemples, ou vos prédictions ?",
                {TOTAL: "total = sum(exemple[2] for exemple in exemples)"}),
    ]),
    Rule("les classes s'affichent sans virgule", "format", [
        Mistake("float-labels", "Vos classes s'affichent comme des flottants. Comment convertissez-vous l'étiquette lue ?",
                {"print(prediction)": "print(float(prediction))"}),
    ]),
]  # fmt: skip

EXERCISE = Exercise(
    name="EP07_01",
    default_cases=False,
    draw=drawing(),
    fair=fair,
    figure=figure,
    steps=STEPS,
    parts=[
        Part("les prédictions", r"(?m)^\s*(\d)(?:\.0)?\s*$", ["input", "distance", "neighbours", "vote"]),
        Part("le total", r":\s*(\d+)", ["total"]),
    ],
    rules=RULES,
    right={
        "squared distances": {DISTANCE: "(x - xe) ** 2 + (y - ye) ** 2"},
        "exact decimals": {
            "from math import sqrt": "from decimal import Decimal",
            "float(": "Decimal(",
            "sqrt(": "(",
        },
        "all the words at once": """
import math
import sys
mots = iter(sys.stdin.read().split())
n, k = int(next(mots)), int(next(mots))
exemples = [((float(next(mots)), float(next(mots))), next(mots)) for _ in range(n)]
predictions = []
for _ in range(int(next(mots))):
    point = float(next(mots)), float(next(mots))
    voix = [e for _, e in sorted(exemples, key=lambda exemple: math.dist(exemple[0], point))[:k]]
    predictions.append(max(voix, key=voix.count))
print(*predictions, f"Total classe 1: {predictions.count('1')}", sep="\\n")
""",
    },
    examples={"l'exemple de l'énoncé": "4 3\n0 0 0\n1 0 0\n5 5 1\n6 5 1\n2\n1 1\n5.5 4\n"},
    samples=[
        Sample("des coordonnées négatives", size=4, draw=drawing(signed=True)),
        Sample("des coordonnées à deux décimales", size=6, draw=drawing(unit=100, reach=1)),
        Sample("beaucoup d'exemples, avec k pair", draw=drawing(unit=10, signed=True, even=True)),
        *[Sample("k vaut N", draw=everyone)] * 3,
        Sample("des distances très proches", draw=survey(3, reach=300, unit=10_000)),
        *(Sample(f"de grandes coordonnées, avec k = {k}", draw=survey(k, reach=9999)) for k in (2, 4, 14)),
        # An odd k ties no vote, so only the order of the neighbours is at stake.
        *(
            Sample(f"beaucoup de distances égales, avec k = {k}", draw=survey(k, reach=1),
                   step="neighbours" if k % 2 else "")
            for k in (1, 1, 3, 6, 9)
        ),
    ],
    forbidden=OWN_WORK | {"sklearn": "L'énoncé interdit scikit-learn : écrivez le calcul."},
)  # fmt: skip
