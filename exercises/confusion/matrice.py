"""Count (true, predicted) pairs in a confusion matrix."""

from random import Random

from autograder.authoring import Exercise, Mistake, Rule, Sample, Step
from exercises.confusion.shared import BY_HAND
from exercises.shared import alike

TYPES = ["Feu", "Roche", "Eau", "Plante", "Vol", "Acier", "Glace", "Sol"]
ZEROS = "matrice = [[0] * len(classes) for _ in classes]"
COUNT = "matrice[ligne][colonne] += 1"
ORDER = "Dans quel ordre l'énoncé range-t-il les lignes et les colonnes ?"
ABSENT = "D'où tirez-vous la liste des classes ? Toutes ont leur ligne et leur colonne, même sans exemple."
OWN_LIST = (
    "Vos lignes et vos colonnes suivent-elles la liste classes, entière et dans son ordre ? "
    "Si vous refaites cette liste, elle peut perdre cet ordre, ou une classe sans exemple."
)


def draw(rng: Random, size: int) -> tuple[list[str], list[str], list[str]]:
    classes = rng.sample(TYPES, rng.randint(2 + size // 5, 3 + size // 3))
    truths = rng.choices(classes, k=rng.randint(size + 1, 3 * size + 1))
    return truths, [truth if rng.random() < 0.3 else rng.choice(classes) for truth in truths], classes


def draw_nested_names(rng: Random, size: int) -> tuple[list[str], list[str], list[str]]:
    classes = rng.sample(["chat", "chaton", "lion", "lionceau"], 4)
    return rng.choices(classes, k=12), rng.choices(classes, k=12), classes


def draw_crowded_cell(rng: Random, size: int) -> tuple[list[str], list[str], list[str]]:
    """One count does not fit in a byte."""
    common, rare = classes = rng.sample(TYPES[:3], 2)
    truths = [rare] + [common] * rng.randint(260, 270)
    return truths, [common] * len(truths), classes


def draw_no_error(rng: Random, size: int) -> tuple[list[str], list[str], list[str]]:
    """Each class has its own count, on the diagonal, so that any other order of the classes shows."""
    classes = rng.sample(TYPES, 6)
    truths = [name for count, name in enumerate(rng.sample(classes, 6)) for _ in range(count)]
    return truths, truths.copy(), classes


def with_classes(expression: str) -> dict[str, str]:
    return {ZEROS: f"classes = {expression}; {ZEROS}"}


EXERCISE = Exercise(
    name="matrice_confusion",
    default_cases=False,
    draw=draw,
    steps=[
        Step("zeros", "la matrice de zéros", "Affichez votre matrice avant de compter : combien a-t-elle de "
             "lignes, et de colonnes ?", crashes="IndexError"),
        Step("cell", "le choix de la case", "Pour un seul exemple, quels numéros de ligne et de colonne visez-vous ?",
             crashes="TypeError: list indices"),
        Step("count", "le comptage", "La somme de vos cases est-elle égale au nombre d'exemples ?"),
        # The order of a set of words changes each time Python starts, so only this hint can name it.
        Step("classes", "la liste des classes", OWN_LIST, crashes="is not in list"),
    ],
    scale={"zeros": 1.5, "cell": 1, "count": 1.5, "classes": 1},
    rules=[
        Rule("chaque ligne a ses propres cases", "zeros", [
            Mistake("shared-rows", "Toutes vos lignes sont identiques. Avez-vous créé plusieurs listes, ou "
                    "répété la même ?", {ZEROS: "matrice = [[0] * len(classes)] * len(classes)"}),
        ]),
        Rule("autant de lignes et de colonnes que de classes", "zeros", [
            Mistake("two-classes", "Votre matrice a-t-elle la bonne taille avec trois classes ?",
                    {ZEROS: "matrice = [[0, 0], [0, 0]]"}),
            Mistake("three-classes", "Votre matrice a toujours trois lignes et trois colonnes. De quoi sa taille "
                    "doit-elle dépendre ?", {ZEROS: "matrice = [[0] * 3 for _ in range(3)]"}),
            Mistake("sized-by-examples", "La taille de la matrice dépend-elle des exemples, ou des classes ?",
                    {ZEROS: "matrice = [[0] * len(reelles) for _ in reelles]"}),
        ]),
        Rule("une classe sans exemple garde sa ligne et sa colonne", "classes", [
            Mistake("seen-only", ABSENT, with_classes("[c for c in classes if c in reelles + predites]")),
            Mistake("true-only", ABSENT, with_classes("[c for c in classes if c in reelles]")),
            *alike(OWN_LIST, unique_labels=with_classes("sorted(set(reelles + predites))"),
                   unique_truths=with_classes("sorted(set(reelles))"),
                   unique_predictions=with_classes("sorted(set(predites))"),
                   truths_as_met=with_classes("list(dict.fromkeys(reelles))"),
                   labels_as_met=with_classes("list(dict.fromkeys(reelles + predites))"),
                   unique_truths_counted=with_classes("sorted(set(reelles))")
                   | {"        ligne =": "        if predites[i] not in classes: continue\n        ligne ="}),
        ]),
        Rule("ligne = classe réelle, colonne = classe prédite", "cell", [
            Mistake("transposed", "Vos lignes et vos colonnes sont échangées. Que désigne une ligne ?",
                    {"[ligne][colonne]": "[colonne][ligne]"}),
            Mistake("truth-twice", "Tout tombe sur votre diagonale. Quelle liste choisit la colonne ?",
                    {"predites[i]": "reelles[i]"}),
            Mistake("prediction-twice", "Tout tombe sur votre diagonale. Quelle liste choisit la ligne ?",
                    {"reelles[i]": "predites[i]"}),
        ]),
        Rule("l'ordre est celui de la liste des classes", "classes", [
            Mistake("alphabetical", ORDER, with_classes("sorted(classes)")),
            Mistake("fire-and-rock", "Les classes ne sont pas toujours Feu et Roche. Votre fonction lit-elle la "
                    "liste classes ?", {ZEROS: "matrice = [[0, 0], [0, 0]]", "classes.index(": "int('Feu' != "}),
            Mistake("backwards", ORDER, with_classes("classes[::-1]")),
            Mistake("first-seen", ORDER, with_classes("list(dict.fromkeys(reelles + predites + classes))")),
        ]),
        Rule("chaque exemple compte une fois", "count", [
            Mistake("set-to-one", "Que devient une case quand un deuxième exemple y tombe ?", {"+= 1": "= 1"}),
            Mistake("hits-only", "Où comptez-vous les exemples mal classés ?", {"+= 1": "+= ligne == colonne"}),
            Mistake("early-return", "À quel tour de boucle votre return s'exécute-t-il ?",
                    {"return matrice": "    return matrice"}),
            Mistake("last-lost", "Le dernier exemple est-il compté ?", {"len(reelles)": "len(reelles) - 1"}),
            Mistake("loop-on-classes", "Votre boucle fait-elle un tour par classe, ou un tour par exemple ?",
                    {"len(reelles)": "len(classes)"}),
            Mistake("index-of", "Quand une étiquette figure deux fois, laquelle retrouvez-vous ? Chercher par valeur donne toujours la première.",
                    {"predites[i]": "predites[reelles.index(reelles[i])]"}),
            Mistake("all-pairs", "Avec combien de prédictions associez-vous chaque étiquette réelle ?",
                    {COUNT: "for p in predites: matrice[ligne][classes.index(p)] += 1"}),
        ]),
        Rule("une case peut compter des centaines d'exemples", "count", [
            Mistake("one-byte", "Jusqu'où peut compter une case du type (dtype) que vous avez choisi ?",
                    {"+= 1": "= (matrice[ligne][colonne] + 1) % 256"}),
        ], draw=draw_crowded_cell, slip=True),
    ],
    right={
        "count": """
def matrice_confusion(reelles, predites, classes):
    couples = list(zip(reelles, predites))
    return [[couples.count((r, p)) for p in classes] for r in classes]
""",
        "dictionaries": """
def matrice_confusion(reelles, predites, classes):
    cases = {r: dict.fromkeys(classes, 0) for r in classes}
    for r, p in zip(reelles, predites):
        cases[r][p] += 1
    return [list(ligne.values()) for ligne in cases.values()]
""",
        "numpy": {ZEROS: "import numpy; matrice = numpy.zeros((len(classes), len(classes)), dtype=int)"},
    },
    examples={
        "l'exemple de l'énoncé": (
            ["Feu", "Feu", "Roche", "Feu", "Feu"], ["Feu", "Roche", "Roche", "Feu", "Roche"], ["Feu", "Roche"]
        ),
    },
    samples=[
        Sample("une dizaine d'exemples", size=5),
        Sample("des noms de classes qui se ressemblent", draw=draw_nested_names),
        Sample("beaucoup de classes et d'exemples"),
        Sample("six classes, à garder dans leur ordre", draw=draw_no_error, step="classes"),
    ],
    forbidden=BY_HAND,
)  # fmt: skip
