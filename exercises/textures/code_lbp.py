"""The LBP code of one window."""

from random import Random

from autograder.authoring import Draw, Exercise, Mistake, Rule, Sample
from exercises.shared import alike
from exercises.textures import patterns

BINARY_STRING = """
def code_lbp(fenetre):
    (a, b, c), (h, centre, d), (g, f, e) = fenetre
    return int("".join("1" if pixel >= centre else "0" for pixel in (h, g, f, e, d, c, b, a)), 2)
"""

NUMPY = """
import numpy as np

def code_lbp(fenetre):
    pixels = np.array(fenetre)
    return np.sum((pixels >= pixels[1, 1]) * np.array([[1, 2, 4], [128, 0, 8], [64, 32, 16]]))
"""


def draw(rng: Random, size: int) -> tuple[patterns.Grid]:
    return (patterns.draw_window(rng, size),)


def extreme(centres: range) -> Draw:
    return lambda rng, size: (patterns.draw_extreme(rng, rng.choice(centres)),)


EXERCISE = Exercise(
    name="code_lbp",
    default_cases=False,
    draw=draw,
    steps=[patterns.BITS, patterns.CODE],
    scale={"bits": 1, "code": 1},
    rules=[
        patterns.COMPARISON,
        patterns.EQUAL_LEVELS,
        Rule("le centre est le pixel du milieu", "bits", [
            Mistake("corner", "Les indices commencent à 0 : quels sont ceux du centre ?",
                    {"centre = fenetre[1][1]": "centre = fenetre[2][2]"}),
        ]),
        Rule("les décalages partent du centre", "bits", [
            Mistake("offsets-as-indices",
                    "dl et dc sont des décalages à partir du centre. Quel pixel lisez-vous quand ils valent -1 et -1 ?",
                    {"fenetre[1 + dl][1 + dc]": "fenetre[dl][dc]"}),
            Mistake("offsets-from-level",
                    "Un de vos indices sort de la fenêtre. Affichez ceux que vous calculez : vont-ils de 0 à 2 ?",
                    {"fenetre[1 + dl][1 + dc]": "fenetre[centre + dl][centre + dc]"}),
        ]),
        patterns.RING_ORDER,
        patterns.WEIGHTS,
        Rule("le code additionne les poids de tous les bits à 1", "code", [
            Mistake("overwritten", "Il ne reste que le dernier poids. Que devient la valeur précédente de votre code ?",
                    {"code += ": "code = "}),
            Mistake("early-return", "Votre fonction semble s'arrêter au premier pixel. Son return est-il dans la boucle ?",
                    {"    return code": "        return code"}),
            Mistake("grey-levels",
                    "Votre code peut dépasser 255. Chaque poids multiplie-t-il un bit, ou un niveau de gris ?",
                    {"2**p": "2**p * fenetre[1 + dl][1 + dc]"}),
            *alike("Vous renvoyez les huit bits. Comment en faire un seul entier ?",
                   bit_text={"return code": "return f'{code:08b}'[::-1]"},
                   binary_text={"return code": "return f'{code:08b}'"},
                   bit_list={"return code": "return [code >> p & 1 for p in range(8)]"}),
            Mistake("seven-pixels", "Le poids 128 manque. Combien de pixels votre tour visite-t-il ?",
                    patterns.walking(patterns.RING[:7])),
        ]),
    ],
    right={"binary-string": BINARY_STRING, "numpy": NUMPY},
    examples={"l'exemple de l'énoncé": ([[80, 50, 20], [10, 50, 90], [70, 30, 40]],)},
    samples=[
        *[Sample("des niveaux de gris de 0 à 255")] * 2,
        Sample("un centre noir", draw=extreme(range(1))),
        Sample("un centre blanc", draw=extreme(range(255, 256))),
        Sample("un centre sombre, entre du noir et du blanc", draw=extreme(range(2, 100))),
    ],
    forbidden=patterns.FORBIDDEN,
)  # fmt: skip
