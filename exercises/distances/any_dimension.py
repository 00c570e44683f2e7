"""The two distances with any number of descriptors."""

from autograder.authoring import Exercise, Mistake, Rule, Sample, Step
from exercises.distances import common
from exercises.distances.common import (
    FORMULA,
    INDEX,
    NO_READY_MADE_DISTANCE,
    SQUARE,
    either_way,
    points,
    precise,
    repeating,
    same_point,
    shares,
    truncations,
)
from exercises.shared import roundings

DIMENSIONS = range(3, 13)
LOOP = Step(
    "loop",
    "la boucle",
    "Chaque coordonnée doit compter une fois. Si vous utilisez range, quel nombre entier lui donnez-vous ?",
    crashes="cannot be interpreted as an integer",
)
EXAMPLES = {"trois descripteurs, l'exemple de l'énoncé": ((1, 5, 2), (3, 2, 8))}
SAMPLES = [
    Sample("un seul descripteur", size=2, draw=points(range(1, 2))),
    Sample("deux descripteurs", size=2, draw=points(range(2, 3))),
    Sample("un point est à distance 0 de lui-même", size=3, draw=same_point(DIMENSIONS)),
    Sample("des coordonnées négatives et décimales", size=3, draw=points(DIMENSIONS, signed=True, decimals=2)),
    Sample("des valeurs entre 0 et 1", draw=shares),
    *[Sample("des zéros et des valeurs répétées", draw=repeating)] * 3,
    Sample("douze descripteurs, et beaucoup de décimales", draw=points(range(12, 13), signed=True, decimals=5)),
]  # fmt: skip

INDICES = "range(len(coord1))"
GAP = "coord2[i] - coord1[i]"
FIXED_LENGTH = "Votre fonction suppose un nombre fixe de coordonnées. Comment connaître celui du point reçu ?"

LOOP_RULES = [
    Rule("toutes les coordonnées comptent, de la première à la dernière", "loop", [
        Mistake("skips-first", "La première coordonnée est oubliée. Quel est son indice ?",
                {INDICES: "range(1, len(coord1))"}),
        Mistake("skips-last", "La dernière coordonnée est oubliée. Où s'arrête votre parcours ?",
                {INDICES: "range(len(coord1) - 1)"}),
        Mistake("early-return", "Seule la première coordonnée compte. Votre return est-il dans la boucle ou après elle ?",
                {"    return ": "        return "}),
        Mistake("overwritten", "Seule la dernière coordonnée compte. Que devient votre somme à chaque tour de boucle ?",
                {"somme = somme + ": "somme = "}),
        Mistake("added-twice",
                "Votre somme grandit trop vite. Combien de fois sa valeur précédente compte-t-elle à chaque tour ?",
                {"somme = somme + ": "somme += somme + "}),
        Mistake("all-pairs", "Vous comparez chaque coordonnée à toutes celles de l'autre point. "
                "Combien de boucles faut-il ?",
                {
                    f"i in {INDICES}": f"i, j in [(i, j) for i in {INDICES} for j in {INDICES}]",
                    "coord2[i]": "coord2[j]",
                }),
        Mistake("values-as-indices", "Votre boucle parcourt-elle les indices du point, ou ses valeurs ?",
                {INDICES: "coord1"}),
    ]),
    Rule("le nombre de descripteurs est quelconque", "loop", [
        Mistake("always-two", FIXED_LENGTH, {INDICES: "range(2)"}),
        Mistake("always-three", FIXED_LENGTH, {INDICES: "range(3)"}),
    ]),
    Rule("deux coordonnées peuvent avoir la même valeur", "loop", [
        Mistake("index-of", "Quand une valeur figure deux fois dans un point, laquelle retrouvez-vous ? Chercher par valeur donne toujours la première.",
                {INDICES: "map(coord1.index, coord1)"}),
    ], draw=repeating, minor=True, slip=True),
    Rule("la somme part de zéro", "loop", [
        Mistake("starts-at-one", "Votre somme compte 1 de trop. Que doit-elle valoir avant le premier tour de boucle ?",
                {"somme = 0": "somme = 1"}),
    ], minor=True, slip=True),
]  # fmt: skip
ADDED = Mistake("added", common.ADDED, {GAP: "coord2[i] + coord1[i]"})
WHOLE_NUMBERS = truncations(DIMENSIONS, ("coord2[i]", "coord1[i]"))

EXERCISES = [
    Exercise(
        name="distance_euclidienne_nd",
        default_cases=False,
        draw=points(DIMENSIONS),
        steps=[LOOP, INDEX, SQUARE, FORMULA],
        scale={"loop": 1, "square": 1, "formula": 1},
        rules=[
            *LOOP_RULES,
            Rule("on additionne les carrés des écarts", "square", [
                ADDED,
                Mistake("square-of-sum", common.SQUARE_OF_SUM, {" ** 2": "", "sqrt(somme)": "abs(somme)"}),
                *either_way("doubled", common.DOUBLED, {"** 2": "* 2"}),
                *either_way("caret", common.CARET, {"** 2": "^ 2"}),
                *either_way("not-squared",
                            "Vous additionnez les écarts eux-mêmes. Qu'additionne le théorème de Pythagore ?",
                            {" ** 2": ""}),
            ]),
            Rule("une seule racine carrée, à la fin", "formula", [
                Mistake("no-root", common.NO_ROOT, {"sqrt(somme)": "somme"}),
                Mistake("root-in-loop", "Vous prenez une racine à chaque tour de boucle. "
                        "Combien la formule en contient-elle ?",
                        {f"somme + ({GAP}) ** 2": f"sqrt(somme + ({GAP}) ** 2)", "sqrt(somme)": "somme"}),
                Mistake("halved", common.HALVED, {"sqrt(somme)": "somme ** 1 / 2"}),
                Mistake("root-of-each", common.ROOT_OF_EACH, {f"({GAP}) ** 2": f"abs({GAP})", "sqrt(somme)": "somme"}),
            ]),
            Rule("la distance n'est pas arrondie", "formula", [
                Mistake("truncated", common.ROUNDED, {"sqrt(somme)": "int(sqrt(somme))"}),
                *roundings(common.ROUNDED, "sqrt(somme)"),
            ], slip=True),
            WHOLE_NUMBERS,
        ],
        right={
            "zip": "def distance_euclidienne_nd(a, b):\n"
            "    return sum((u - v) ** 2 for u, v in zip(a, b)) ** 0.5",
            "Pythagoras, an axis at a time": {
                f"somme + ({GAP}) ** 2": f"sqrt(somme**2 + ({GAP}) ** 2)",
                "sqrt(somme)": "somme",
            },
        },
        examples=EXAMPLES,
        samples=SAMPLES,
        forbidden=NO_READY_MADE_DISTANCE,
    ),
    Exercise(
        name="distance_manhattan_nd",
        default_cases=False,
        draw=points(DIMENSIONS),
        steps=[LOOP, INDEX, FORMULA],
        scale={"loop": 1.5, "formula": 1.5},
        rules=[
            *LOOP_RULES,
            Rule("chaque écart compte sans son signe", "formula", [
                *either_way("signed", common.SIGNED, {"abs(": "("}),
                *either_way("running-total",
                            "Votre valeur absolue porte sur la somme en cours. Qu'est-ce qui doit perdre son signe ?",
                            {"somme + abs(": "abs(somme + "}),
                Mistake("cancelled", common.CANCELLED, {"abs(": "(", "return somme": "return abs(somme)"}),
            ]),
            Rule("un trajet peut traverser un axe", "formula", [
                Mistake("unsigned-points", common.UNSIGNED_POINTS, {GAP: "abs(coord2[i]) - abs(coord1[i])"}),
            ], draw=points(DIMENSIONS, signed=True), slip=True),
            Rule("on additionne les écarts, sans carré ni racine", "formula", [
                ADDED,
                Mistake("squared", common.SQUARED, {f"abs({GAP})": f"({GAP}) ** 2"}),
                Mistake("euclidean", common.SQUARED, {f"abs({GAP})": f"({GAP}) ** 2", "return somme": "return sqrt(somme)"}),
                Mistake("rooted", common.ROOTED, {"return somme": "return sqrt(somme)"}),
            ]),
            Rule("la distance n'est pas arrondie", "formula", [
                Mistake("truncated", common.ROUNDED, {"return somme": "return int(somme)"}),
                *roundings(common.ROUNDED, "somme", before="return "),
            ], draw=precise(DIMENSIONS), slip=True),
            WHOLE_NUMBERS,
        ],
        right={
            "zip": "def distance_manhattan_nd(a, b):\n    return sum(abs(u - v) for u, v in zip(a, b))",
            "max and min": {f"abs({GAP})": "max(coord1[i], coord2[i]) - min(coord1[i], coord2[i])"},
        },
        examples=EXAMPLES,
        samples=SAMPLES,
        forbidden=NO_READY_MADE_DISTANCE,
    ),
]  # fmt: skip
