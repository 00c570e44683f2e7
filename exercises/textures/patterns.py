"""One 3 × 3 window: how to draw it, and how its bits, code and transitions go wrong.

The stage's four solutions spell these steps alike, so that the same edits apply to each.
"""

from collections.abc import Sequence
from random import Random

from autograder.authoring import Mistake, Rule, Step
from exercises.shared import OWN_WORK, unshrunk

Grid = list[list[int]]

RING = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]

FORBIDDEN = OWN_WORK | {
    "skimage": "L'énoncé interdit scikit-image, dont le LBP suit d'ailleurs d'autres règles.",
    "sklearn": "L'énoncé interdit scikit-learn : ici, c'est à vous d'écrire le calcul.",
}


def draw_window(rng: Random, size: int) -> Grid:
    """Draws the bits first: among plain random windows, uniform patterns and equal levels are rare."""
    if rng.randrange(2):
        code = rng.randrange(256)
    else:
        arc = (2 ** rng.randint(0, 8) - 1) << rng.randrange(8)
        code = arc | arc >> 8
    centre = rng.randint(3, 6) if size == 1 else rng.randint(3, 12) if size <= 3 else rng.randint(1, 254)
    reach = 3 if size <= 3 else 255
    equal_share = rng.choice([0, 0, 0.4])
    levels = unshrunk(rng)
    window = [[centre] * 3 for _ in range(3)]
    for p, (down, right) in enumerate(RING):
        if not code >> p & 1:
            window[1 + down][1 + right] = levels.randint(max(0, centre - reach), centre - 1)
        elif levels.random() >= equal_share:
            window[1 + down][1 + right] = levels.randint(centre + 1, min(255, centre + reach))
    return window


def around(centre: int, levels: Sequence[int]) -> Grid:
    """The window whose ring has these levels, from pixel 0 to pixel 7."""
    window = [[centre] * 3 for _ in range(3)]
    for (down, right), level in zip(RING, levels, strict=True):
        window[1 + down][1 + right] = level
    return window


def draw_extreme(rng: Random, centre: int) -> Grid:
    """Black and white side by side, where a difference of bytes overflows."""
    return around(centre, rng.sample([0, 0, 1, 254, 255, 255, centre, rng.randint(2, 253)], 8))


def draw_alternating(rng: Random) -> Grid:
    """Eight transitions, which chance gives once in 128."""
    centre, first = rng.randint(50, 200), rng.randrange(2)
    return around(centre, [centre + (-1) ** (first + p) * rng.randint(1, 50) for p in range(8)])


def as_text(grid: Grid) -> str:
    """In aligned columns, as in the book: easier to read, and it shows who splits on a single space."""
    width = len(str(max(map(max, grid))))
    return "".join(" ".join(f"{level:{width}}" for level in row) + "\n" for row in grid)


def walking(ring: list[tuple[int, int]]) -> dict[str, str]:
    """The edit that visits the eight pixels in another order."""
    return {str(RING): str(ring)}


BITS = Step(
    "bits",
    "les huit bits",
    "Comparez à la main chaque pixel de la couronne au centre : quels bits valent 1 ?",
)
CODE = Step(
    "code", "le code", "Écrivez les huit bits sous leurs poids, de 1 à 128 : retrouvez-vous votre somme ?"
)

TEXT_HINT = 'Comparez-vous des nombres ou du texte ? Essayez "9" >= "10" dans une cellule.'
ONE_SPACE = Mistake(
    "splits-on-one-space",
    "Deux nombres peuvent être séparés par plusieurs espaces. Que donne alors votre découpage ?",
    {"input().split()": 'input().split(" ")'},
)

COMPARISON = Rule(
    "un pixel plus clair que le centre donne 1, un pixel plus sombre 0",
    "bits",
    [
        Mistake("darker", "Vos bits semblent inversés. Qui doit être le plus grand pour donner 1 : le pixel ou le centre ?",
                {">= centre": "<= centre"}),
        Mistake("strictly-darker",
                "Vos bits semblent inversés. Qui doit être le plus grand pour donner 1 : le pixel ou le centre ?",
                {">= centre": "< centre"}),
        Mistake("all-ones", "Tous vos bits semblent valoir 1. Affichez les deux niveaux de gris que vous comparez.",
                {">= centre": ">= 0"}),
    ],
)  # fmt: skip
EQUAL_LEVELS = Rule(
    "un pixel égal au centre donne 1",
    "bits",
    [Mistake("strict", "Quel bit donnez-vous à un pixel égal au centre ?", {">= centre": "> centre"})],
    slip=True,
)

READING_ORDER = Mistake(
    "reading-order",
    "Suivez du doigt l'ordre de vos huit pixels : font-ils le tour du centre, ou lisez-vous ligne par ligne ?",
    walking(sorted(RING)),
)
BOTTOM_ROW = Mistake(
    "bottom-row-forwards",
    "Quand on fait le tour du centre, dans quel sens parcourt-on la ligne du bas ?",
    walking([*RING[:4], *RING[6:3:-1], RING[7]]),
)
_START = "De quel pixel part votre tour ? Sur le schéma, cherchez le numéro 0."
RING_ORDER = Rule(
    "le tour part d'en haut à gauche, dans le sens des aiguilles d'une montre",
    "code",
    [
        READING_ORDER,
        BOTTOM_ROW,
        Mistake("anticlockwise", "Votre tour semble aller à l'envers. Dans vos deux indices, lequel est la ligne ?",
                walking([(right, down) for down, right in RING])),
        Mistake("from-top", _START, walking(RING[1:] + RING[:1])),
        Mistake("from-right", _START, walking(RING[3:] + RING[:3])),
    ],
)  # fmt: skip
WEIGHTS = Rule(
    "le bit numéro p pèse 2 puissance p",
    "code",
    [
        Mistake("heaviest-first",
                "Combien pèse chez vous le pixel numéro 0 ? Dans une écriture binaire, il serait tout à droite.",
                {"2**p": "2 ** (7 - p)"}),
        Mistake("from-one", "Votre code est deux fois trop grand. Combien pèse le pixel 0 ?", {"2**p": "2 * 2**p"}),
        Mistake("caret", "En Python, que vaut 2 ^ 3 ? Essayez dans une cellule.", {"2**p": "(2 ^ p)"}),
        Mistake("times", "Affichez vos huit poids : doublent-ils à chaque pixel ?", {"2**p": "2 * p"}),
        Mistake("squared", "Affichez vos huit poids : doublent-ils à chaque pixel ?", {"2**p": "p**2"}),
        Mistake("unweighted", "Vous comptez les bits à 1. Ont-ils tous le même poids ?", {"2**p": "1"}),
    ],
)  # fmt: skip

OPEN_RING = Mistake(
    "open-ring",
    "La couronne est fermée : comparez-vous aussi le bit 7 au bit 0 ?",
    {"bits[(p + 1) % 8] for p in range(8)": "bits[p + 1] for p in range(7)"},
)
FEWER_THAN_TWO = Mistake(
    "fewer-than-two",
    "« Au plus 2 transitions » : que faites-vous d'un motif qui en a exactement 2 ?",
    {"transitions <= 2": "transitions < 2"},
)
EXACTLY_TWO = Mistake(
    "exactly-two",
    "« Au plus 2 transitions » : que faites-vous d'un motif qui n'en a aucune ?",
    {"transitions <= 2": "transitions == 2"},
)
UP_TO_FOUR = Mistake(
    "up-to-four",
    "Un motif à 4 transitions est-il uniforme ? Les passages de 0 à 1 comptent, ceux de 1 à 0 aussi.",
    {"transitions <= 2": "transitions <= 4"},
)
