"""The histogram of a block: how to draw an image, and how its bins, pixels and shares go wrong."""

from random import Random

from autograder.authoring import Mistake, Rule, Step
from exercises.shared import unshrunk
from exercises.textures import patterns
from exercises.textures.patterns import Grid


def draw_image(rng: Random, height: int, width: int, size: int) -> Grid:
    """A slope or a bowl under more or less noise, so that every bin gets its pixels."""
    rng = unshrunk(rng)
    steepest = 1 if size <= 3 else 2
    down, right = rng.randint(-steepest, steepest), rng.randint(-steepest, steepest)
    bowl, noise = rng.choice([-1, 0, 0, 1]), rng.choice([1, 2, 4, 9])
    grid = [
        [
            down * y + right * x + bowl * (abs(y - height // 2) + abs(x - width // 2)) + rng.randint(0, noise)
            for x in range(width)
        ]
        for y in range(height)
    ]
    darkest, brightest = min(map(min, grid)), max(map(max, grid))
    contrast = 1 if size <= 3 else max(1, 255 // max(1, brightest - darkest))
    return [[(level - darkest) * contrast for level in row] for row in grid]


STEPS = [
    patterns.BITS,
    Step("bin", "la case d'un pixel",
         "Pour un seul pixel, affichez ses huit bits, ses transitions et sa case, puis vérifiez à la main."),
    Step("block", "les pixels du bloc",
         "Affichez les positions des pixels que vous codez : est-ce tout le bloc, moins le bord de l'image ?"),
    Step("shares", "la normalisation",
         "Affichez vos 10 compteurs avant la division : sont-ils justes ? Après elle, leur somme vaut-elle 1 ?"),
]  # fmt: skip

_INSIDE = "0 < ligne < hauteur - 1 and 0 < colonne < largeur - 1"
_PIXEL = "image[ligne + dl][colonne + dc]"
_ROWS = "range(i * cote, (i + 1) * cote)"
_COLUMNS = "range(j * cote, (j + 1) * cote)"
_BORDER = "Les pixels du bord de l'image n'ont pas huit pixels autour d'eux. Les laissez-vous de côté ?"
_DIVISOR = "Vos 10 valeurs ne font pas 1. Combien de pixels de ce bloc ont vraiment reçu un code ?"

RULES = [
    patterns.COMPARISON,
    patterns.EQUAL_LEVELS,
    Rule("les transitions se comptent en faisant le tour du centre", "bin", [patterns.READING_ORDER, patterns.BOTTOM_ROW]),
    Rule("un motif uniforme va dans la case de son nombre de bits à 1", "bin", [
        patterns.FEWER_THAN_TWO,
        Mistake("bin-of-transitions",
                "Pour un motif uniforme, qu'est-ce qui donne le numéro de la case : les transitions ou les bits à 1 ?",
                {"return sum(bits) if": "return transitions if"}),
        Mistake("centre-counted", "Vos cases semblent décalées d'un cran. Le centre compte-t-il parmi vos bits ?",
                {"return sum(bits) if": "return sum(bits) + 1 if"}),
    ]),
    Rule("un motif sans transition est uniforme lui aussi", "bin", [patterns.EXACTLY_TWO]),
    Rule("un motif non uniforme va dans la case 9", "bin", [
        Mistake("no-bin-nine", "Votre case 9 semble rester vide. Où vont les motifs qui ont plus de 2 transitions ?",
                {"transitions <= 2": "True"}),
        patterns.UP_TO_FOUR,
    ]),
    Rule("les pixels du bord de l'image ne sont pas codés", "block", [
        Mistake("negative-index", "Sur la première ligne ou colonne, un indice vaut -1 : quel pixel Python lit-il alors ?",
                {_INSIDE: "ligne < hauteur - 1 and colonne < largeur - 1"}),
        Mistake("past-the-end", "Sur la dernière ligne ou colonne de l'image, où sont les pixels suivants ?",
                {_INSIDE: "0 < ligne and 0 < colonne"}),
        Mistake("repeated-edge", _BORDER,
                {
                    _INSIDE: "True",
                    "ligne + dl]": "min(max(ligne + dl, 0), len(image) - 1)]",
                    "colonne + dc]": "min(max(colonne + dc, 0), len(image[0]) - 1)]",
                }),
        Mistake("zero-padding", _BORDER,
                {
                    _INSIDE: "True",
                    _PIXEL: f"({_PIXEL} if 0 <= ligne + dl < len(image) and 0 <= colonne + dc < len(image[0]) else 0)",
                }),
    ]),
    Rule("un pixel au bord de son bloc est codé, grâce aux blocs d'à côté", "block", [
        Mistake("cut-out", "Découpez-vous le bloc avant de le coder ? Seul le bord de l'image entière reste sans code.",
                {
                    _INSIDE: "0 < ligne % cote < cote - 1 and 0 < colonne % cote < cote - 1",
                    "total = sum(comptes)": "total = sum(comptes) or 1",
                }),
    ]),
    Rule("le bloc (i, j) commence à la ligne i × côté et à la colonne j × côté", "block", [
        Mistake("blocks-transposed", "Vos blocs semblent échangés. De i et de j, lequel choisit les lignes ?",
                {_ROWS: "range(j * cote, cote + j * cote)", _COLUMNS: "range(i * cote, cote + i * cote)"}),
        Mistake("corner-at-i-j", "i et j comptent des blocs, pas des pixels. À quelle ligne commence le bloc i ?",
                {_ROWS: "range(i, i + cote)", _COLUMNS: "range(j, j + cote)"}),
        Mistake("one-too-many",
                "Votre bloc semble déborder sur les suivants. Combien de lignes et de colonnes parcourez-vous ?",
                {"+ 1) * cote)": "+ 1) * cote + 1)"}),
        Mistake("one-too-few", "La dernière ligne et la dernière colonne du bloc semblent manquer. Où s'arrête votre parcours ?",
                {"+ 1) * cote)": "+ 1) * cote - 1)", "total = sum(comptes)": "total = sum(comptes) or 1"}),
    ]),
    Rule("on divise par le nombre de pixels codés du bloc", "shares", [
        Mistake("counts",
                "Votre histogramme semble contenir des nombres de pixels. Que doit valoir la somme de ses cases ?",
                {"total = sum(comptes)": "total = 1"}),
        Mistake("whole-block", _DIVISOR, {"total = sum(comptes)": "total = cote * cote"}),
    ]),
]  # fmt: skip
