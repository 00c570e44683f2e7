"""What the four distances share: their points, their bans and the mistakes that fit them all."""

from collections.abc import Mapping
from random import Random

from autograder.authoring import Draw, Mistake, Rule, Step
from exercises.shared import OWN_WORK, TRUNCATED, alike, unshrunk

Point = tuple[float, ...]

NO_READY_MADE_DISTANCE = OWN_WORK | dict.fromkeys(
    ("math.dist", "numpy.linalg", "scipy", "sklearn"),
    "L'énoncé interdit les distances toutes faites : partez des écarts entre les coordonnées.",
)

FORMULA = Step(
    "formula",
    "le calcul",
    "Faites à la main le premier cas raté, puis suivez votre code ligne par ligne. Où cela diffère-t-il ?",
)
INDEX = Step(
    "index",
    "les coordonnées",
    "Combien de coordonnées a le point reçu ? Quels sont leurs indices, et lesquels lisez-vous ?",
    crashes="IndexError|values to unpack",
)
SQUARE = Step(
    "square",
    "les carrés",
    "Une somme de carrés n'est jamais négative. Élevez-vous chaque écart, tout entier, à la puissance 2 ?",
    crashes="math domain error",
)

ADDED = "L'écart entre deux valeurs égales doit être nul. Est-ce le cas avec votre opération ?"
CARET = "En Python, ^ n'est pas la puissance. Quel opérateur élève un nombre au carré ?"
DOUBLED = "Le carré de 3 est 9, son double est 6. Lequel des deux calculez-vous ?"
HALVED = "Python calcule la puissance avant la division. Que vaut donc 25 ** 1 / 2 ?"
MIXED = (
    "Un écart compare la même coordonnée de deux points. Vos soustractions mélangent-elles les x et les y ?"
)
NO_ROOT = "Vous obtenez le carré de la distance. Quelle opération reste-t-il à faire ?"
ROOT_OF_EACH = (
    "Vous obtenez la distance de Manhattan. La racine porte-t-elle sur chaque carré ou sur leur somme ?"
)
ROUNDED = "Votre résultat est arrondi. L'énoncé le demande-t-il ?"
SIGNED = "Un écart peut être négatif, mais pas une longueur de trajet. Que faites-vous du signe ?"
CANCELLED = "Un écart de 3 et un écart de −3 ne doivent pas s'annuler. À quel moment retirez-vous le signe ?"
SQUARED = "La distance de Manhattan additionne des longueurs de trajet. A-t-elle besoin de carrés ?"
UNSIGNED_POINTS = "Sur quoi porte votre valeur absolue : chaque coordonnée, ou l'écart entre les deux ?"
SQUARE_OF_SUM = "Vous élevez au carré la somme des écarts. Le carré vient-il avant l'addition, ou après ?"
ROOTED = "Vous obtenez la racine carrée de la bonne valeur. La distance de Manhattan en a-t-elle besoin ?"


def either_way(name: str, hint: str, edits: Mapping[str, str]) -> list[Mistake]:
    """A mistake whose results depend on the order of the subtractions, which is the student's choice."""
    backwards = {**edits, "(coord1, coord2):": "(coord2, coord1):"}
    return [Mistake(name, hint, edits), Mistake(f"{name}-backwards", hint, backwards)]


def points(dimensions: range, *, signed: bool = False, decimals: int = 0) -> Draw:
    """Draws two points that differ on every axis: along a single axis, most wrong formulas are right."""

    def draw(rng: Random, size: int) -> tuple[Point, Point]:
        unit = 10**decimals
        top = unit * (7 + 2 * size * size)
        ticks = range(-top if signed else 1, top + 1)
        axes = [rng.sample(ticks, 2) for _ in range(rng.choice(dimensions[: size + 1]))]
        first, second = (
            tuple(x / unit if decimals else x for x in point) for point in zip(*axes, strict=True)
        )
        return first, second

    return draw


def precise(dimensions: range) -> Draw:
    """More decimals than anyone rounds to. Shrunk, the coordinates would read like 1e-07."""
    return lambda rng, size: points(dimensions, decimals=7)(unshrunk(rng), size)


def truncations(dimensions: range, *gaps: tuple[str, str]) -> Rule:
    """The habit, taken from CSV files, of making integers. `gaps` are the operands of each subtraction."""
    mistakes = alike(
        TRUNCATED,
        truncated_points={f"{a} - {b}": f"int({a}) - int({b})" for a, b in gaps},
        truncated_gaps={f"{a} - {b}": f"int({a} - {b})" for a, b in gaps},
        rounded_points={f"{a} - {b}": f"round({a}) - round({b})" for a, b in gaps},
        rounded_gaps={f"{a} - {b}": f"round({a} - {b})" for a, b in gaps},
    )
    return Rule(
        "les coordonnées peuvent être décimales",
        "formula",
        mistakes,
        points(dimensions, decimals=1),
        slip=True,
    )


def heading(*signs: int) -> Draw:
    """From the first point to the second, each coordinate rises (1), falls (-1) or stays (0)."""

    def draw(rng: Random, size: int) -> tuple[Point, Point]:
        first = tuple(rng.randint(-99, 99) / 4 for _ in signs)
        return first, tuple(x + sign * rng.randint(1, 199) / 4 for x, sign in zip(first, signs, strict=True))

    return draw


def repeating(rng: Random, size: int) -> tuple[Point, Point]:
    """Few values, so that the points have zeros, repeats and coordinates in common, early on."""
    a, b, c = rng.sample(range(1, 10), 3)
    axes = [*rng.sample([(a, a), (0, b), (a, c)], 3), *rng.sample([(a, 0), (b, 0), (c, -b)], 3)]
    first, second = zip(*axes, strict=True)
    return first, second


def shares(rng: Random, size: int) -> tuple[Point, Point]:
    first, second = (tuple(rng.randint(0, 1000) / 1000 for _ in range(5)) for _ in range(2))
    return first, second


def same_point(dimensions: range) -> Draw:
    def draw(rng: Random, size: int) -> tuple[Point, Point]:
        point, _ = points(dimensions)(rng, size)
        return point, point

    return draw
