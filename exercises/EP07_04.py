"""EP07_04: the LBP code, transitions and uniformity of 3 × 3 windows."""

from random import Random

from autograder.authoring import Exercise, Mistake, Part, Rule, Sample, Step
from exercises.shared import unshrunk
from exercises.textures import patterns

WORDS = """
import sys

nombres = [int(mot) for mot in sys.stdin.read().split()]
for debut in range(1, 1 + 9 * nombres[0], 9):
    v = nombres[debut : debut + 9]
    mot = "".join("01"[v[n] >= v[4]] for n in (3, 6, 7, 8, 5, 2, 1, 0))
    t = 2 * (mot + mot[0]).count("01")
    print("LBP=%d transicoes=%d %sUNIFORME" % (int(mot, 2), t, "NAO_" * (t > 2)))
"""

NUMPY = """
import numpy as np

for _ in range(int(input())):
    f = np.array([input().split() for _ in range(3)], dtype=int)
    bits = f.ravel()[[0, 1, 2, 5, 8, 7, 6, 3]] >= f[1, 1]
    t = np.count_nonzero(bits != np.roll(bits, 1))
    print(f"LBP={bits @ 2 ** np.arange(8)}", f"transicoes={t}", "NAO_UNIFORME" if t > 2 else "UNIFORME")
"""

# What follows from each code, and from each number of transitions.
TRANSITIONS = {str(code): str((code ^ (code >> 1 | code % 2 << 7)).bit_count()) for code in range(256)}
VERDICTS = {str(count): "u" if count <= 2 else "n" for count in range(9)}


def _text(windows: list[patterns.Grid]) -> str:
    return f"{len(windows)}\n" + "".join(map(patterns.as_text, windows))


def draw(rng: Random, size: int) -> str:
    count = rng.randint(1, size) if size < 10 else rng.randint(10, 14)
    windows = unshrunk(rng) if count > 1 else rng
    return _text([patterns.draw_window(windows, size) for _ in range(count)])


def draw_extremes(rng: Random, size: int) -> str:
    return _text([patterns.draw_extreme(rng, centre) for centre in rng.sample([0, 1, 254, 255], 4)])


def draw_alternating(rng: Random, size: int) -> str:
    return _text([patterns.draw_alternating(rng), patterns.draw_window(rng, size)])


EXERCISE = Exercise(
    name="EP07_04",
    default_cases=False,
    draw=draw,
    steps=[
        Step("input", "la lecture",
             "Affichez ce que vous lisez : obtenez-vous T fenêtres de trois lignes de trois entiers ?",
             crashes="EOFError|ValueError: invalid literal"),
        patterns.BITS,
        patterns.CODE,
        Step("transitions", "les transitions", "Écrivez les huit bits en cercle : combien de fois changent-ils ?"),
        Step("uniform", "le dernier mot", "Jusqu'à combien de transitions un motif est-il uniforme ?"),
        Step("format", "l'affichage", "Comparez votre ligne à celle de l'énoncé, caractère par caractère."),
    ],
    scale={"input": 0.5, "bits": 0.5, "code": 0.5, "transitions": 0.75, "uniform": 0.5, "format": 0.25},
    rules=[
        Rule("les niveaux de gris sont des nombres, séparés par une ou plusieurs espaces", "input", [
            Mistake("text", patterns.TEXT_HINT, {"int(mot)": "mot"}),
            patterns.ONE_SPACE,
        ]),
        Rule("il y a T fenêtres à traiter", "input", [
            Mistake("one-window",
                    "Il n'y a qu'une ligne de résultat. Combien de fenêtres la première ligne annonce-t-elle ?",
                    {"range(nombre)": "range(1)"}),
        ]),
        patterns.COMPARISON,
        patterns.EQUAL_LEVELS,
        patterns.RING_ORDER,
        patterns.WEIGHTS,
        Rule("chaque fenêtre a son propre code", "code", [
            Mistake("carried-over", "Chaque fenêtre subit l'effet des précédentes. Votre code repart-il de zéro ?",
                    {"nombre = ": "code = 0\nnombre = ", "    code = sum(": "    code += sum("}),
            Mistake("first-window-kept",
                    "Vous répétez le résultat de la première fenêtre. Vos listes repartent-elles de zéro ?",
                    {"nombre = ": "fenetre = []\nnombre = ", "    fenetre = [[": "    fenetre += [["}),
        ]),
        Rule("le passage du bit 7 au bit 0 compte aussi", "transitions", [
            patterns.OPEN_RING,
            Mistake("bit-eight", "Un indice sort d'une liste. Si c'est celle des bits : lequel vient après le bit 7 ?",
                    {"(p + 1) % 8": "p + 1"}),
        ]),
        Rule("une transition va de 0 à 1 ou de 1 à 0", "transitions", [
            Mistake("one-way", "Vous trouvez la moitié des transitions. Comptez-vous les changements dans les deux sens ?",
                    {"bits[p] != ": "bits[p] < "}),
            Mistake("equal-bits", "Comptez-vous les bits qui changent, ou ceux qui restent pareils ?",
                    {"bits[p] != ": "bits[p] == "}),
        ]),
        Rule("un motif sans transition est uniforme", "uniform", [patterns.EXACTLY_TWO]),
        Rule("un motif à 2 transitions est uniforme", "uniform", [patterns.FEWER_THAN_TWO]),
        Rule("un motif à 4 transitions n'est pas uniforme", "uniform", [patterns.UP_TO_FOUR]),
        Rule("les mots affichés sont ceux de l'énoncé", "format", [
            Mistake("french-verdict", "Les mots affichés sont portugais : relisez celui d'un motif non uniforme.",
                    {"NAO_": "NON_"}),
            Mistake("french-label", "Les mots affichés sont portugais : relisez celui qui annonce les transitions.",
                    {"transicoes=": "transitions="}),
            Mistake("spaces", "Regardez autour de vos signes = : print ajoute une espace entre ses arguments.",
                    {"={": "= {"}),
        ]),
    ],
    right={"words": WORDS, "numpy": NUMPY},
    examples={"l'exemple de l'énoncé": "2\n80 50 20\n10 50 90\n70 30 40\n90 90 90\n10 50 10\n10 10 10\n"},
    samples=[
        Sample("du noir et du blanc purs", draw=draw_extremes),
        Sample("un motif à 8 transitions", draw=draw_alternating),
        *[Sample("une dizaine de fenêtres")] * 3,
    ],
    parts=[
        Part("le code", r"(?:LBP|code)\W*(\d+)", ["input", "bits", "code"]),
        Part("les transitions", r"trans\w*\W*(\d+)", ["transitions"], "lookup", TRANSITIONS),
        # The first letter tells the verdict, however the rest is spelt.
        Part("le dernier mot", r"\b(n(?=[ao]+n?[ _-]*unif)|u(?=nif))\w*[ -]?(?:unif\w*)?", ["uniform"], "lookup", VERDICTS),
    ],
    forbidden=patterns.FORBIDDEN,
)  # fmt: skip
