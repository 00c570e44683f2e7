"""Every Euclidean distance between two sets of points, with no Python loop."""

from random import Random

import numpy as np

from autograder.authoring import LOOPS, Exercise, Mistake, Rule, Sample, Step
from exercises.choisir_k.shared import NUMPY_ONLY, table
from exercises.distances.common import DOUBLED
from exercises.shared import DECIMALS, TRUNCATED, alike
from voisins.validation import Table

PAIRS = "A[:, None, :] - B[None, :, :]"
SQUARES = "(differences**2).sum(axis=2)"
DISTANCES = f"np.sqrt({SQUARES})"
WHICH_AXIS = (
    "Quel axe de votre tableau de différences porte les coordonnées ? C'est lui qui doit disparaître."
)
LOOP = "Cette question se fait sans boucle Python, même déguisée : laissez la diffusion former les couples."


def draw(rng: Random, size: int) -> tuple[Table, Table]:
    dimension = rng.randint(2 + size // 3, 3 + size // 2)
    first, second = rng.randint(1 + size // 3, 2 + size // 2), rng.randint(2, 3 + size // 2)
    both = table(rng, first + second, dimension, size)
    return both[:first], both[first:]


def draw_equal_counts(rng: Random, size: int) -> tuple[Table, Table]:
    both = table(rng, 2 * size + 2, 2, size)
    return both[: size + 1], both[size + 1 :]


def draw_line(rng: Random, size: int) -> tuple[Table, Table]:
    return table(rng, 2, 1, size), table(rng, 3, 1, size)


def draw_single(rng: Random, size: int) -> tuple[Table, Table]:
    first, second = draw(rng, size)
    return first[:1], second


def draw_single_target(rng: Random, size: int) -> tuple[Table, Table]:
    first, second = draw(rng, size)
    return first, second[:1]


def draw_same(rng: Random, size: int) -> tuple[Table, Table]:
    points = table(rng, 3, 3, size)
    return points, points.copy()


def draw_same_tenths(rng: Random, size: int) -> tuple[Table, Table]:
    """Expanded as a² + b² − 2ab, some of these zeros fall below 0, whatever the order of the sums."""
    points = np.array([[rng.randint(1, 19) / 10 for _ in range(6)] for _ in range(2 * size)])
    return points, points.copy()


EXERCISE = Exercise(
    name="matrice_distances",
    default_cases=False,
    draw=draw,
    steps=[
        Step("pairs", "les couples de points", "Affichez la forme de chaque tableau intermédiaire. Y a-t-il une "
             "place pour chaque couple (i, j) ?", crashes="could not be broadcast|mismatch|not aligned"),
        Step("distance", "la distance", "Calculez à la main la case [0, 0], puis comparez.", crashes="AxisError"),
        Step("rounding", "les erreurs d'arrondi", "Pour deux points confondus, la distance doit valoir 0. Affichez le "
             "nombre dont vous prenez la racine : un arrondi peut-il le rendre négatif ?"),
    ],
    scale={"pairs": 2, "distance": 2},
    rules=[
        Rule("chaque point de A rencontre chaque point de B", "pairs", [
            Mistake("row-by-row", "A − B associe la ligne i à la ligne i. Comment obtenir tous les couples ?",
                    {PAIRS: "A - B", "axis=2": "axis=1"}),
        ], draw=draw_equal_counts),
        Rule("une ligne par point de A, une colonne par point de B", "pairs", [
            Mistake("transposed", "Vos lignes et vos colonnes sont échangées. Que désigne l'indice i ?",
                    {PAIRS: "A[None, :, :] - B[:, None, :]"}),
        ]),
        Rule("on additionne sur les coordonnées", "distance", [
            Mistake("axis-0", WHICH_AXIS, {"axis=2": "axis=0"}),
            Mistake("axis-1", WHICH_AXIS, {"axis=2": "axis=1"}),
            Mistake("no-axis", "Vous obtenez un seul nombre. Sur quel axe faut-il additionner ?", {"axis=2": ""}),
            Mistake("no-sum", WHICH_AXIS, {SQUARES: "differences**2"}),
            Mistake("mean", "La distance euclidienne fait-elle la moyenne des carrés ?", {".sum(": ".mean("}),
        ]),
        Rule("la distance est la racine de la somme des carrés", "distance", [
            Mistake("no-root", "Comparez vos valeurs au carré des valeurs attendues.", {DISTANCES: SQUARES}),
            Mistake("manhattan", "Vous obtenez la distance de Manhattan. La racine vient-elle avant la somme, "
                    "ou après ?", {DISTANCES: "np.abs(differences).sum(axis=2)"}),
            Mistake("square-of-sum", "Élevez-vous au carré avant d'additionner, ou après ?",
                    {SQUARES: "differences.sum(axis=2) ** 2"}),
            Mistake("doubled", DOUBLED, {"differences**2": "differences * 2"}),
            Mistake("cross-term", "Développez (a − b)² : quel est le coefficient du produit ?",
                    {SQUARES: "(A**2).sum(1)[:, None] + (B**2).sum(1) - A @ B.T"}),
        ]),
        Rule("les distances ne sont pas arrondies", "distance", [
            Mistake(f"{digits}-decimals", "L'énoncé demande-t-il d'arrondir ?", {DISTANCES: f"{DISTANCES}.round({digits})"})
            for digits in DECIMALS
        ], minor=True, slip=True),
        Rule("les coordonnées peuvent être décimales", "distance", [
            *alike(TRUNCATED, truncated_points={PAIRS: "A.astype(int)[:, None] - B.astype(int)"},
                   truncated_gaps={PAIRS: f"({PAIRS}).astype(int)"}),
            Mistake("truncated", "Vos distances ont perdu leurs décimales. Quel est le type (dtype) du résultat ?",
                    {DISTANCES: f"{DISTANCES}.astype(int)"}),
        ], draw=draw_same_tenths, minor=True, slip=True),
        Rule("toutes les coordonnées comptent", "distance", [
            Mistake("plane", "Que devient la troisième coordonnée ?", {"differences**2": "differences[..., :2]**2"}),
        ]),
    ],
    right={
        "norm": {DISTANCES: "np.linalg.norm(differences, axis=-1)"},
        "expansion": """
def matrice_distances(A, B):
    carres = np.sum(A * A, axis=1, keepdims=True) - 2 * A.dot(B.T) + np.sum(B * B, axis=1)
    return np.sqrt(np.maximum(carres, 0))
""",
        "repeat-and-tile": """
def matrice_distances(A, B):
    ecarts = np.repeat(A, len(B), axis=0) - np.tile(B, (len(A), 1))
    return np.einsum("ij,ij->i", ecarts, ecarts).reshape(len(A), len(B)) ** 0.5
""",
    },
    examples={
        "l'exemple de l'énoncé": (
            np.array([[0.0, 0.0], [3.0, 0.0]]), np.array([[3.0, 4.0], [0.0, 0.0], [-1.0, 0.0]])
        ),
    },
    samples=[
        Sample("avec un seul point dans A, le résultat garde ses deux axes", size=3, draw=draw_single),
        Sample("avec un seul point dans B, le résultat garde ses deux axes", size=6, draw=draw_single_target),
        Sample("des points de dimension 1", size=3, draw=draw_line),
        Sample("un point est à distance 0 de lui-même", size=3, draw=draw_same),
        Sample("des coordonnées négatives et décimales", size=6),
        Sample("beaucoup de dimensions"),
        Sample("des points confondus, aux coordonnées décimales", draw=draw_same_tenths, step="rounding"),
    ],
    forbidden=NUMPY_ONLY | {LOOPS: LOOP},
)  # fmt: skip
