"""Accuracy and per-class recall, read from a confusion matrix."""

from collections.abc import Callable
from random import Random

from autograder.authoring import Draw, Exercise, Mistake, Rule, Sample, Step
from exercises.confusion.shared import BY_HAND
from exercises.shared import alike, roundings

Matrix = list[list[int]]

EXAMPLE = {"l'exemple de l'énoncé": ([[2, 2], [0, 1]],)}
EVERY_CLASS = "range(len(matrice))"
SHARE = "justes / total"
RECALL = "matrice[i][i] / effectif"
ROW_SUM = "effectif = sum(matrice[i])"
COLUMN_SUM = "sum(ligne[i] for ligne in matrice)"
BY_COLUMN = {ROW_SUM: f"effectif = {COLUMN_SUM}"}
UNGUARDED = {"effectif == 0": "False"}
WITH_NUMPY = {"append(None)": "append(float('nan'))"}
UPSIDE_DOWN = "Votre quotient est à l'envers. Une part peut-elle dépasser 1 ?"
TWO_CLASSES = "Votre fonction lit-elle toute la matrice quand il y a trois classes ?"
THREE_CLASSES = "Votre fonction suppose trois classes. Comment connaître leur nombre ?"
ROUNDED = "L'énoncé demande-t-il d'arrondir ?"
PERCENT = "Une part s'écrit ici entre 0 et 1, pas en pourcentage."
ROW_INDEX = "Quand deux lignes sont identiques, laquelle retrouvez-vous ? Chercher par valeur donne toujours la première."
TWIN_ROWS = "deux lignes peuvent être identiques"
FLOOR = "Quelle division garde les décimales ?"


def draw(rng: Random, size: int) -> tuple[Matrix]:
    """No share is 0 or 1, which a wrong formula often gives too."""
    places = range(rng.randint(2 + size // 5, 3 + size // 3))
    return ([[rng.randint(1, 2 + 3 * size) for _ in places] for _ in places],)


def draw_sparse(rng: Random, size: int) -> tuple[Matrix]:
    (matrix,) = draw(rng, size)
    return ([[rng.choice([0, count]) for count in row] for row in matrix],)


def draw_absent(rng: Random, size: int) -> tuple[Matrix]:
    (matrix,) = draw(rng, size)
    matrix[rng.randrange(len(matrix))] = [0] * len(matrix)
    return (matrix,)


def draw_twin_rows(rng: Random, size: int) -> tuple[Matrix]:
    (matrix,) = draw(rng, size)
    row = rng.sample(range(1, 5 + 3 * size), len(matrix))
    matrix[0], matrix[-1] = row, row.copy()
    return (matrix,)


def keeping(is_kept: Callable[[int, int], bool]) -> Draw:
    """Empties the other cells, by row and column."""

    def draw_kept(rng: Random, size: int) -> tuple[Matrix]:
        (matrix,) = draw(rng, size)
        return ([[count * is_kept(i, j) for j, count in enumerate(row)] for i, row in enumerate(matrix)],)

    return draw_kept


def counts_something(matrix: Matrix) -> bool:
    return any(map(any, matrix))


SAMPLES = [
    Sample("aucune erreur", size=5, draw=keeping(lambda row, column: row == column)),
    Sample("aucune bonne réponse", size=5, draw=keeping(lambda row, column: row != column)),
    Sample("une classe jamais prédite", size=5, draw=keeping(lambda row, column: column != 1)),
    Sample("une classe sans exemple, parmi d'autres", size=5, draw=keeping(lambda row, column: row != 1)),
    Sample("des cases vides", size=5, draw=draw_sparse),
    Sample("une grande matrice"),
    Sample("une grande matrice, dont deux lignes sont identiques", draw=draw_twin_rows),
]

ACCURACY = Exercise(
    name="exactitude",
    default_cases=False,
    draw=draw,
    fair=counts_something,
    steps=[
        Step("hits", "les bonnes réponses", "Dans quelles cases la classe prédite est-elle la classe réelle ?"),
        Step("total", "le nombre d'exemples", "Combien d'exemples cette matrice compte-t-elle en tout ? Ses "
             "éléments sont des lignes, pas des nombres.", crashes="TypeError: unsupported operand.*'list'"),
        Step("share", "le quotient", "Calculez à la main : que divisez-vous, et par quoi ?"),
    ],
    scale={"hits": 1, "total": 1, "share": 1},
    rules=[
        Rule("les bonnes réponses sont sur la diagonale", "hits", [
            Mistake("first-column", "Sur la deuxième ligne, quelle case compte les bonnes réponses ?",
                    {"[i][i]": "[i][0]"}),
            Mistake("largest", "La plus grande case d'une ligne est-elle toujours celle des bonnes réponses ?",
                    {"matrice[i][i]": "max(matrice[i])"}),
            Mistake("last-hit", "Vos bonnes réponses s'additionnent-elles d'une classe à l'autre ?",
                    {"justes +=": "justes ="}),
            Mistake("errors", "Comptez-vous les réussites, ou les erreurs ?", {SHARE: f"1 - {SHARE}"}),
        ]),
        Rule(TWIN_ROWS, "hits", [
            Mistake("row-index", ROW_INDEX, {"[i][i]": "[i][matrice.index(matrice[i])]"}),
        ], draw=draw_twin_rows),
        Rule("toutes les classes comptent", "hits", [
            Mistake("two-classes", TWO_CLASSES, {EVERY_CLASS: "range(2)"}),
            Mistake("two-hits", TWO_CLASSES, {SHARE: "(matrice[0][0] + matrice[1][1]) / total"}),
            Mistake("three-hits", THREE_CLASSES, {EVERY_CLASS: "range(3)"}),
            Mistake("three-cells", THREE_CLASSES, {SHARE: "(matrice[0][0] + matrice[1][1] + matrice[2][2]) / total"}),
            Mistake("early-return", "À quel tour de boucle votre return s'exécute-t-il ?",
                    {"return justes": "    return justes"}),
        ]),
        Rule("on divise par le nombre d'exemples", "total", [
            Mistake("by-classes", "Divisez-vous par le nombre de classes, ou d'exemples ?",
                    {SHARE: "justes / len(matrice)"}),
            Mistake("by-cells", "Divisez-vous par le nombre de cases, ou d'exemples ?",
                    {SHARE: "justes / len(matrice) ** 2"}),
            Mistake("by-errors", "Les exemples bien classés font-ils partie de votre total ?",
                    {SHARE: "justes / (total - justes)"}),
            Mistake("first-row", "Votre total ne compte que la première ligne. Où sont les autres exemples ?",
                    {SHARE: "justes / sum(matrice[0])"}),
            Mistake("last-row", "Votre total s'additionne-t-il d'une ligne à l'autre ?", {"total +=": "total ="}),
        ]),
        Rule("chaque exemple pèse autant, quelle que soit sa classe", "total", [
            Mistake("mean-recall", "Vous faites la moyenne des classes. Ont-elles toutes autant d'exemples ?",
                    {SHARE: "sum(l[i] / sum(l) for i, l in enumerate(matrice)) / len(matrice)"}),
        ]),
        Rule("l'exactitude est une part, sans arrondi", "share", [
            Mistake("count", "Renvoyez-vous un nombre d'exemples, ou une part ?", {SHARE: "justes"}),
            Mistake("percent", PERCENT, {SHARE: f"100 * {SHARE}"}),
            Mistake("floor", FLOOR, {SHARE: "justes // total"}),
            Mistake("upside-down", UPSIDE_DOWN, {SHARE: "total / justes"}),
            *roundings(ROUNDED, SHARE),
        ]),
    ],
    right={
        "sums": """
def exactitude(matrice):
    return sum(ligne[i] for i, ligne in enumerate(matrice)) / sum(map(sum, matrice))
""",
        "numpy": """
import numpy
def exactitude(matrice):
    return numpy.trace(matrice) / numpy.sum(matrice)
""",
    },
    examples=EXAMPLE,
    samples=SAMPLES,
    forbidden=BY_HAND,
)  # fmt: skip

RECALLS = Exercise(
    name="rappels",
    default_cases=False,
    draw=draw,
    fair=counts_something,
    steps=[
        Step("share", "le rappel d'une classe", "Combien d'exemples sont réellement de cette classe, et combien "
             "d'entre eux sont retrouvés ?"),
        Step("list", "la liste des rappels", "Votre liste a-t-elle une valeur par classe, dans l'ordre ?"),
        Step("absent", "la classe sans exemple", "Que vaut le rappel d'une classe sans exemple réel ?",
             crashes="ZeroDivisionError"),
    ],
    scale={"share": 1, "list": 1, "absent": 1},
    rules=[
        Rule("le rappel se lit sur la ligne de la classe", "share", [
            *alike("Vous calculez la précision. Les exemples réels d'une classe sont-ils sur sa ligne, ou dans "
                   "sa colonne ?", precision=BY_COLUMN, precision_unguarded=BY_COLUMN | UNGUARDED,
                   precision_row_guarded={"/ effectif": f"/ {COLUMN_SUM}"},
                   precision_or_zero=BY_COLUMN | {"append(None)": "append(0)"},
                   precision_or_nan=BY_COLUMN | WITH_NUMPY),
            *alike("Divisez-vous par tous les exemples, ou par ceux de la classe ?",
                   by_total={RECALL: "matrice[i][i] / sum(map(sum, matrice))"},
                   by_total_unguarded={ROW_SUM: "effectif = sum(map(sum, matrice))"}),
            Mistake("by-length", "Divisez-vous par le nombre de cases de la ligne, ou d'exemples ?",
                    {RECALL: "matrice[i][i] / len(matrice[i])"}),
            Mistake("running-total", "Votre effectif repart-il de zéro à chaque classe ?",
                    {ROW_SUM: "effectif = sum(map(sum, matrice[: i + 1]))"}),
        ]),
        Rule("les exemples retrouvés sont sur la diagonale", "share", [
            Mistake("first-column", "Sur la deuxième ligne, quelle case compte les exemples retrouvés ?",
                    {"[i][i]": "[i][0]"}),
            Mistake("last-column", "Sur la première ligne, quelle case compte les exemples retrouvés ?",
                    {"[i][i]": "[i][-1]"}),
            Mistake("largest", "La plus grande case d'une ligne est-elle toujours celle des bonnes réponses ?",
                    {"matrice[i][i]": "max(matrice[i])"}),
        ]),
        Rule(TWIN_ROWS, "share", [
            Mistake("row-index", ROW_INDEX, {"[i][i]": "[i][matrice.index(matrice[i])]"}),
        ], draw=draw_twin_rows),
        Rule("un rappel est une part, sans arrondi", "share", [
            Mistake("percent", PERCENT, {RECALL: f"100 * {RECALL}"}),
            Mistake("floor", FLOOR, {"/ effectif": "// effectif"}),
            Mistake("upside-down", UPSIDE_DOWN, {RECALL: "effectif / matrice[i][i]"}),
            *roundings(ROUNDED, RECALL),
        ]),
        Rule("un rappel par classe", "list", [
            Mistake("two-classes", TWO_CLASSES, {EVERY_CLASS: "range(2)"}),
            Mistake("three-classes", THREE_CLASSES, {EVERY_CLASS: "range(3)"}),
            Mistake("early-return", "À quel tour de boucle votre return s'exécute-t-il ?",
                    {"return resultat": "    return resultat"}),
        ]),
        Rule("une classe sans exemple a pour rappel None", "absent", [
            Mistake("unguarded", "Par quoi divisez-vous quand une classe n'a aucun exemple ?", UNGUARDED),
            Mistake("nan", "Avec NumPy, 0 / 0 donne nan. Que demande l'énoncé pour une classe sans exemple ?",
                    WITH_NUMPY),
            Mistake("zero", "« Rien à retrouver » et « rien retrouvé » sont deux cas différents. Que demande "
                    "l'énoncé pour le premier ?", {"append(None)": "append(0)"}),
            Mistake("skipped", "Une classe sans exemple garde-t-elle sa place dans votre liste ?",
                    {"resultat.append(None)": "pass"}),
            Mistake("gives-up", "Une classe sans exemple doit-elle arrêter toute la fonction ?",
                    {"resultat.append(None)": "return None"}),
            Mistake("text", "None est une valeur de Python, pas un texte.", {"append(None)": "append('None')"}),
        ], draw=draw_absent),
        Rule("une classe jamais retrouvée a pour rappel 0", "absent", [
            Mistake("none-for-zero", "Cette classe a des exemples, même si aucun n'est retrouvé. Son rappel "
                    "est-il vraiment indéfini ?", {"effectif == 0": "matrice[i][i] == 0"}),
        ], draw=draw_sparse, slip=True),
    ],
    right={
        "comprehension": """
def rappels(matrice):
    return [ligne[i] / sum(ligne) if any(ligne) else None for i, ligne in enumerate(matrice)]
""",
        "exception": """
def rappels(matrice):
    parts = [None] * len(matrice)
    for i, ligne in enumerate(matrice):
        try:
            parts[i] = ligne[i] / sum(ligne)
        except ZeroDivisionError:
            pass
    return tuple(parts)
""",
    },
    examples=EXAMPLE,
    samples=SAMPLES,
    forbidden=BY_HAND,
)  # fmt: skip

EXERCISES = [ACCURACY, RECALLS]
