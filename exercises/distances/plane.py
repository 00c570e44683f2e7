"""The two distances in the plane."""

from collections.abc import Mapping

from autograder.authoring import Exercise, Mistake, Rule, Sample
from exercises.distances import common
from exercises.distances.common import (
    FORMULA,
    INDEX,
    NO_READY_MADE_DISTANCE,
    SQUARE,
    either_way,
    heading,
    points,
    precise,
    same_point,
    truncations,
)
from exercises.shared import roundings

PLANE = range(2, 3)
EXAMPLES = {"de (58, 65) à (80, 58), l'exemple du cours": ((58, 65), (80, 58))}
SAMPLES = [
    Sample("un point est à distance 0 de lui-même", size=3, draw=same_point(PLANE)),
    Sample("deux points sur une même verticale", draw=heading(0, 1)),
    Sample("deux points sur une même horizontale", draw=heading(-1, 0)),
    Sample("des coordonnées négatives", size=3, draw=points(PLANE, signed=True)),
    Sample("vers la gauche et vers le haut", draw=heading(-1, 1)),
    Sample("vers la droite et vers le bas", draw=heading(1, -1)),
    Sample("vers la gauche et vers le bas", draw=heading(-1, -1)),
    *[Sample("beaucoup de décimales", size=3, draw=points(PLANE, signed=True, decimals=5))] * 2,
    Sample("deux points éloignés"),
]

ONE_AXIS = "Votre résultat ne dépend que d'un seul des deux écarts. Où est passé l'autre ?"
PARENTHESES = "C'est l'écart tout entier qu'on élève au carré. Où sont vos parenthèses ?"
MULTIPLIED = "Vous multipliez ce que donnent les deux axes. Quelle opération la formule met-elle entre eux ?"
WHOLE_NUMBERS = truncations(PLANE, ("x2", "x1"), ("y2", "y1"))

EUCLIDEAN = "sqrt((x2 - x1) ** 2 + (y2 - y1) ** 2)"
MANHATTAN = "abs(x2 - x1) + abs(y2 - y1)"


def euclidean(formula: str) -> Mapping[str, str]:
    return {EUCLIDEAN: formula}


def manhattan(formula: str) -> Mapping[str, str]:
    return {MANHATTAN: formula}


EXERCISES = [
    Exercise(
        name="distance_euclidienne",
        default_cases=False,
        draw=points(PLANE),
        steps=[INDEX, SQUARE, FORMULA],
        scale={"index": 1, "square": 1, "formula": 1},
        rules=[
            Rule("un écart pour les x, un écart pour les y", "index", [
                Mistake("mixed", common.MIXED, {"x2 - x1": "y1 - x1", "y2 - y1": "y2 - x2"}),
                Mistake("added", common.ADDED, {"x2 - x1": "x2 + x1", "y2 - y1": "y2 + y1"}),
                Mistake("x-twice", ONE_AXIS, {"y2 - y1": "x2 - x1"}),
                Mistake("same-point", "Vous trouvez toujours 0. D'où viennent les coordonnées du second point ?",
                        {"x2, y2 = coord2": "x2, y2 = coord1"}),
            ]),
            Rule("on additionne les carrés des écarts", "square", [
                *either_way("doubled", common.DOUBLED, {"** 2": "* 2"}),
                *either_way("caret", common.CARET, {"** 2": "^ 2"}),
                *either_way("caret-in-parentheses", common.CARET, euclidean("sqrt((x2 - x1 ^ 2) + (y2 - y1 ^ 2))")),
                *either_way("bare-square", PARENTHESES, euclidean("sqrt(x2 - x1**2 + y2 - y1**2)")),
                *either_way("squares-first", PARENTHESES, euclidean("sqrt(x2**2 - x1**2 + y2**2 - y1**2)")),
                Mistake("square-of-sum", common.SQUARE_OF_SUM, euclidean("abs(x2 - x1 + y2 - y1)")),
                Mistake("multiplied", MULTIPLIED, {"** 2 + ": "** 2 * "}),
                *either_way("one-square", "Un seul de vos deux écarts est au carré. Que manque-t-il à l'autre ?",
                            {"(y2 - y1) ** 2": "(y2 - y1)"}),
                Mistake("subtracted", "Dans le théorème de Pythagore, que fait-on des deux carrés pour obtenir "
                        "l'hypoténuse ?", {"** 2 + ": "** 2 - "}),
            ]),
            Rule("la racine carrée porte sur toute la somme", "formula", [
                Mistake("no-root", common.NO_ROOT, {"sqrt(": "("}),
                Mistake("halved", common.HALVED, euclidean("((x2 - x1) ** 2 + (y2 - y1) ** 2) ** 1 / 2")),
                Mistake("root-of-each", common.ROOT_OF_EACH, euclidean(MANHATTAN)),
                Mistake("root-of-first", "Votre racine ne couvre que le premier carré. Où se ferme sa parenthèse ?",
                        euclidean("sqrt((x2 - x1) ** 2) + (y2 - y1) ** 2")),
            ]),
            Rule("la distance n'est pas arrondie", "formula", [
                Mistake("truncated", common.ROUNDED, euclidean(f"int({EUCLIDEAN})")),
                *roundings(common.ROUNDED, EUCLIDEAN),
            ], slip=True),
            WHOLE_NUMBERS,
        ],
        right={
            "indices": euclidean("((coord1[0] - coord2[0]) ** 2 + (coord1[1] - coord2[1]) ** 2) ** 0.5"),
            "hypot": "import math\ndef distance_euclidienne(a, b):\n"
            "    return math.hypot(a[0] - b[0], a[1] - b[1])",
        },
        examples={"le triangle 3, 4, 5": ((1, 2), (4, 6))} | EXAMPLES,
        samples=SAMPLES,
        forbidden=NO_READY_MADE_DISTANCE,
    ),
    Exercise(
        name="distance_manhattan",
        default_cases=False,
        draw=points(PLANE),
        steps=[INDEX, FORMULA],
        scale={"index": 1.5, "formula": 1.5},
        rules=[
            Rule("un écart pour les x, un écart pour les y", "index", [
                Mistake("mixed", common.MIXED, manhattan("abs(y1 - x1) + abs(y2 - x2)")),
                Mistake("added", common.ADDED, manhattan("abs(x2 + x1) + abs(y2 + y1)")),
                Mistake("x-twice", ONE_AXIS, {"y2 - y1": "x2 - x1"}),
                Mistake("x-only", ONE_AXIS, manhattan("abs(x2 - x1)")),
            ]),
            Rule("chaque écart compte sans son signe", "formula", [
                *either_way("signed", common.SIGNED, {"abs(": "("}),
                *either_way("half-signed", common.SIGNED, {"abs(y2 - y1)": "y2 - y1"}),
                *either_way("x-signed", common.SIGNED, {"abs(x2 - x1)": "x2 - x1"}),
                *either_way("signed-gaps", common.UNSIGNED_POINTS, manhattan("abs(x2) - abs(x1) + abs(y2) - abs(y1)")),
                Mistake("cancelled", common.CANCELLED, manhattan("abs(x2 - x1 + y2 - y1)")),
            ]),
            Rule("un trajet peut traverser un axe", "formula", [
                Mistake("unsigned-points", common.UNSIGNED_POINTS,
                        manhattan("abs(abs(x2) - abs(x1)) + abs(abs(y2) - abs(y1))")),
            ], draw=points(PLANE, signed=True), slip=True),
            Rule("on additionne les écarts, sans carré ni racine", "formula", [
                Mistake("euclidean", common.SQUARED, manhattan(EUCLIDEAN)),
                Mistake("squared", common.SQUARED, manhattan("(x2 - x1) ** 2 + (y2 - y1) ** 2")),
                Mistake("pair", "Vous renvoyez les deux écarts. Comment en faire une seule longueur de trajet ?",
                        {") + abs(": "), abs("}),
                Mistake("subtracted", "Le taxi parcourt un écart, puis l'autre. "
                        "Quelle opération donne la longueur totale ?", {") + abs(": ") - abs("}),
                Mistake("multiplied", MULTIPLIED, {") + abs(": ") * abs("}),
                Mistake("largest",
                        "Vous ne gardez que le plus grand des deux écarts. Le taxi peut-il se dispenser de l'autre ?",
                        manhattan("max(abs(x2 - x1), abs(y2 - y1))")),
                Mistake("rooted", common.ROOTED, manhattan(f"sqrt({MANHATTAN})")),
            ]),
            Rule("la distance n'est pas arrondie", "formula", [
                Mistake("truncated", common.ROUNDED, manhattan(f"int({MANHATTAN})")),
                *roundings(common.ROUNDED, MANHATTAN),
            ], draw=precise(PLANE), slip=True),
            WHOLE_NUMBERS,
        ],
        right={
            "max and min": manhattan("max(x1, x2) - min(x1, x2) + max(y1, y2) - min(y1, y2)"),
            "zip": "def distance_manhattan(a, b):\n    return sum(abs(u - v) for u, v in zip(a, b))",
        },
        examples=EXAMPLES,
        samples=SAMPLES,
        forbidden=NO_READY_MADE_DISTANCE,
    ),
]  # fmt: skip
