"""The normalised 10-bin LBP histogram of one block of an image."""

from random import Random

from autograder.authoring import Exercise, Mistake, Rule, Sample
from exercises.shared import roundings
from exercises.textures import blocks, patterns

Call = tuple[patterns.Grid, int, int, int]

FROM_CODES = """
def histogramme_bloc(image, i, j, cote):
    cases = []
    for y in range(max(1, i * cote), min(len(image) - 1, i * cote + cote)):
        for x in range(max(1, j * cote), min(len(image[0]) - 1, j * cote + cote)):
            mot = format(code_lbp([ligne[x - 1 : x + 2] for ligne in image[y - 1 : y + 2]]), "08b")
            cases.append(mot.count("1") if (mot + mot[0]).count("01") <= 1 else 9)
    return [cases.count(case) / len(cases) for case in range(10)]
"""

NUMPY = """
import numpy as np

def histogramme_bloc(image, i, j, cote):
    a = np.array(image)
    haut, milieu, bas = a[:-2], a[1:-1], a[2:]
    tour = [haut[:, :-2], haut[:, 1:-1], haut[:, 2:], milieu[:, 2:],
            bas[:, 2:], bas[:, 1:-1], bas[:, :-2], milieu[:, :-2]]
    bits = np.array(tour) >= milieu[:, 1:-1]
    cases = np.full(a.shape, -1)
    cases[1:-1, 1:-1] = np.where((bits != np.roll(bits, 1, axis=0)).sum(0) > 2, 9, bits.sum(0))
    bloc = cases[i * cote : (i + 1) * cote, j * cote : (j + 1) * cote]
    return np.bincount(bloc[bloc >= 0], minlength=10) / (bloc >= 0).sum()
"""


def _call(rng: Random, size: int, rows: int, columns: int, side: int) -> Call:
    image = blocks.draw_image(rng, rows * side, columns * side, size)
    return image, rng.randrange(rows), rng.randrange(columns), side


def draw(rng: Random, size: int) -> Call:
    if size <= 2:
        return _call(rng, size, *rng.choice([(1, 1, 3), (2, 2, 2), (1, 2, 3), (2, 1, 3)]))
    return _call(rng, size, *rng.choice([(1, 2, 4), (2, 2, 3), (3, 2, 2), (2, 3, 2), (3, 3, 2)]))


def draw_ninths(rng: Random, size: int) -> Call:
    return _call(rng, size, 1, 1, 5)


def draw_large(rng: Random, size: int) -> Call:
    return _call(rng, size, 2, 2, 8)


def draw_wide(rng: Random, size: int) -> Call:
    return blocks.draw_image(rng, 6, 12, size), rng.randrange(2), 3, 3


def draw_tall(rng: Random, size: int) -> Call:
    return blocks.draw_image(rng, 12, 6, size), 3, rng.randrange(2), 3


def draw_inner(rng: Random, size: int) -> Call:
    return blocks.draw_image(rng, 12, 12, size), 1, 1, 4


def draw_checkerboard(rng: Random, size: int) -> Call:
    """Pure black and white, with rings of eight transitions, and a few flaws."""
    image = [[255 * ((x + y + (rng.random() < 0.1)) % 2) for x in range(10)] for y in range(10)]
    return image, rng.randrange(2), rng.randrange(2), 5


EXERCISE = Exercise(
    name="histogramme_bloc",
    default_cases=False,
    draw=draw,
    steps=blocks.STEPS,
    scale={"bits": 1, "bin": 1, "block": 1, "shares": 1},
    rules=[
        *blocks.RULES,
        Rule("l'image n'est pas toujours carrée", "block", [
            Mistake("square", "Cette image n'est pas carrée. Comment obtenez-vous son nombre de colonnes ?",
                    {"len(image), len(image[0])": "len(image), len(image)"}),
        ], slip=True),
        Rule("les proportions ne sont pas arrondies", "shares", [
            *roundings("Vos valeurs sont arrondies. L'énoncé le demande-t-il ?", "compte / total"),
            Mistake("floor", "Quelle division garde les décimales ?", {"compte / total": "compte // total"}),
        ], draw_ninths, minor=True, slip=True),
    ],
    right={"from-codes": FROM_CODES, "numpy": NUMPY},
    examples={
        "l'exemple de l'énoncé": (
            [
                [1, 1, 1, 9, 9, 9],
                [1, 5, 5, 9, 9, 9],
                [1, 5, 5, 9, 9, 9],
                [1, 1, 1, 1, 1, 1],
                [1] * 6,
                [1] * 6,
            ],
            0,
            0,
            3,
        )
    },
    samples=[
        Sample("un bloc qui ne touche pas le bord", draw=draw_inner),
        Sample("une image plus large que haute", draw=draw_wide),
        Sample("une image plus haute que large", draw=draw_tall),
        *[Sample("un grand bloc", draw=draw_large)] * 2,
        *[Sample("un damier noir et blanc", draw=draw_checkerboard)] * 2,
    ],
    forbidden=patterns.FORBIDDEN,
)  # fmt: skip
