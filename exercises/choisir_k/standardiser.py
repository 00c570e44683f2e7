"""Z-scores whose means and deviations come from the training rows alone."""

from random import Random

import numpy as np

from autograder.authoring import Exercise, Mistake, Rule, Sample, Step
from exercises.choisir_k.shared import NUMPY_ONLY, table
from exercises.shared import alike, unshrunk
from voisins.validation import Table

MEANS = "moyennes = X_app.mean(axis=0)"
DEVIATIONS = "ecarts = X_app.std(axis=0)"
CONSTANT = "X_app.min(axis=0) == X_app.max(axis=0)"
TEST_SCORES = "(X_test - moyennes) / ecarts"
RETURN = "return np.where(constantes, 0, Z_app), np.where(constantes, 0, Z_test)"
GUARD = "np.where(constantes, 1, ecarts)"
# A first draft has no care for constant columns, so its other mistakes come with this one.
UNGUARDED = {GUARD: "ecarts", RETURN: "return Z_app, Z_test"}
NO_AXIS = {"mean(axis=0)": "mean()", "std(axis=0)": "std()"}
BOTH = "np.vstack([X_app, X_test])"
PER_COLUMN = "Combien de moyennes et d'écarts types vous faut-il ? Affichez la forme des vôtres."
LEAK = (
    "C'est une fuite : votre test est mis à l'échelle avec sa propre moyenne ou son propre écart type. "
    "De quelles lignes doivent-ils venir ?"
)
OWN_SCORES = "(X_test - X_test.mean(axis=0)) / X_test.std(axis=0)"
POOLED = {"X_app.mean": f"{BOTH}.mean", "X_app.std": f"{BOTH}.std"}
NO_TOLERANCE = (
    "Une colonne peut varier très peu à cause de l'unité choisie. "
    "Comment l'énoncé reconnaît-il une colonne constante ?"
)


def draw(rng: Random, size: int) -> tuple[Table, Table]:
    """No column is constant. Two rows give whole or half means and deviations, to be checked by hand."""
    rows, columns = rng.randint(max(2, size), size + 1), rng.randint(1 + size // 4, 2 + size // 3)
    both = table(rng, rows + rng.randint(1, 2 + size // 3), columns, size)
    return both[:rows], both[rows:]


def draw_constant(rng: Random, size: int) -> tuple[Table, Table]:
    rng = unshrunk(rng)
    both = table(rng, size + 2, 2 + size // 3, size)
    both[:-1, rng.randrange(both.shape[1])] = rng.randint(1, 9)
    return both[:-1], both[-1:]


def draw_inexact_constant(rng: Random, size: int) -> tuple[Table, Table]:
    """The float mean of three of these values is not the value, so their deviation is not 0."""
    rng = unshrunk(rng)
    known = table(rng, 3, 2, size)
    known[:, rng.randrange(2)] = rng.choice([0.1, 0.2, 0.4, 0.7, 0.8])
    return known, table(rng, 1, 2, size)


def draw_mixed_units(rng: Random, size: int) -> tuple[Table, Table]:
    units = np.array([1000, 1, 1 / 64])
    return table(rng, size, 3, size) * units, table(rng, 2, 3, size) * units


def draw_three_rows(rng: Random, size: int) -> tuple[Table, Table]:
    """On two rows, the median is the mean, and the mean gap is the deviation."""
    both = table(unshrunk(rng), 4, 1, size)
    return both[:3], both[3:]


def draw_tiny(rng: Random, size: int) -> tuple[Table, Table]:
    both = table(unshrunk(rng), 3, 2, size) / np.array([1, 10_000])
    return both[:2], both[2:]


def draw_minute(rng: Random, size: int) -> tuple[Table, Table]:
    """Gaps below the usual tolerances, as between the masses of cells in kilograms."""
    both = table(unshrunk(rng), 3, 2, size) / np.array([1, 10**13])
    return both[:2], both[2:]


def draw_repeats(rng: Random, size: int) -> tuple[Table, Table]:
    """Columns that look constant from their ends, their mean or the test, and two that are."""
    a, b, c, d = rng.sample(range(1, 20), 4)
    columns = [[a] * 4, [b, b, c, b], [c, c - d, c + d, c], [0] * 4, [a, a, a, d]]
    test = table(rng, 5, 5, size)
    test[:, 1] = d
    return np.column_stack(columns).astype(float), test


def draw_one_row(rng: Random, size: int) -> tuple[Table, Table]:
    both = table(rng, 3, 2, size)
    return both[:1], both[1:]


def each_apart(divisor: str, finish: str = "") -> str:
    """One formula for both tables, each with its own statistics."""
    scores = f"{finish}((X - X.mean(axis=0)) / ({divisor}))"
    return f"def standardiser(X_app, X_test):\n    return [{scores} for X in (X_app, X_test)]"


EXERCISE = Exercise(
    name="standardiser",
    default_cases=False,
    draw=draw,
    steps=[
        Step("statistics", "les moyennes et les écarts types", PER_COLUMN, crashes="could not be broadcast"),
        Step("scores", "le score z", "Calculez à la main le score z de la première valeur, puis comparez."),
        Step("test", "le tableau de test", "Sur quelles lignes calculez-vous la moyenne et l'écart type qui "
             "servent au test ? Si celles de X_test y entrent, c'est une fuite."),
        Step("constant", "les colonnes constantes", "Comment repérez-vous les colonnes constantes dans X_app, et "
             "que deviennent-elles dans chacun des deux tableaux ?", crashes="truth value of an array"),
    ],
    scale={"statistics": 1, "scores": 1, "test": 1, "constant": 1},
    rules=[
        Rule("chaque colonne a sa moyenne et son écart type", "statistics", [
            Mistake("no-axis", PER_COLUMN, NO_AXIS),
            Mistake("no-axis-unguarded", PER_COLUMN, NO_AXIS | UNGUARDED),
            Mistake("one-deviation", PER_COLUMN, {"std(axis=0)": "std()"}),
            Mistake("by-row", "Une moyenne par descripteur : quel axe doit disparaître ?",
                    {"mean(axis=0)": "mean(axis=1)", "std(axis=0)": "std(axis=1)"}),
        ]),
        Rule("l'écart type est la racine de la variance, avec le diviseur N", "statistics", [
            Mistake("variance", "Divisez-vous par la variance, ou par l'écart type ?", {".std(": ".var("}),
            Mistake("sample-deviation", "Votre écart type divise-t-il par N, ou par N − 1 ?",
                    {"std(axis=0)": "std(axis=0, ddof=1)"}),
            Mistake("min-max", "Vous ramenez les valeurs entre 0 et 1. Est-ce la définition du score z ?",
                    {MEANS: "moyennes = X_app.min(axis=0)", DEVIATIONS: "ecarts = np.ptp(X_app, axis=0)"}),
        ]),
        Rule("la moyenne et l'écart type se calculent sur toutes les lignes", "statistics", [
            Mistake("median", "Retranchez-vous la moyenne, ou la médiane ?",
                    {MEANS: "moyennes = np.median(X_app, axis=0)"}),
            Mistake("mean-gap", "L'écart type fait-il la moyenne des écarts, ou celle de leurs carrés ?",
                    {DEVIATIONS: "ecarts = np.abs(X_app - moyennes).mean(axis=0)"}),
        ], draw=draw_three_rows),
        Rule("on retranche la moyenne, puis on divise", "scores", [
            Mistake("not-centred", "Quelle doit être la moyenne d'une colonne de Z_app ?", {" - moyennes": ""}),
            Mistake("not-scaled", "Quel doit être l'écart type d'une colonne de Z_app ?", {" / ecarts": ""}),
            Mistake("precedence", "Qui passe en premier, la soustraction ou la division ?",
                    {" - moyennes) / ecarts": " - moyennes / ecarts)"}),
        ]),
        Rule("le test est mis à l'échelle de l'apprentissage", "test", [
            *alike(
                LEAK,
                own_statistics={TEST_SCORES: "(X_test - X_test.mean(0)) / np.where(X_test.std(0), X_test.std(0), 1)"},
                own_statistics_masked={TEST_SCORES: OWN_SCORES},
                own_statistics_unguarded=UNGUARDED | {TEST_SCORES: OWN_SCORES},
                own_mean={TEST_SCORES: "(X_test - X_test.mean(axis=0)) / ecarts"},
                own_deviation={TEST_SCORES: "(X_test - moyennes) / X_test.std(axis=0)"},
                apart=each_apart("np.where(np.ptp(X, axis=0), X.std(axis=0), np.inf)"),
                apart_by_deviation=each_apart("np.where(X.std(axis=0), X.std(axis=0), 1)"),
                apart_with_epsilon=each_apart("X.std(axis=0) + 1e-8"),
                apart_without_nan=each_apart("X.std(axis=0)", finish="np.nan_to_num"),
                **{f"apart_with_epsilon_{n}": each_apart(f"X.std(axis=0) + 1e-{n}") for n in (6, 9, 10, 12)},
            ),
            *alike("C'est une fuite : les lignes de X_test entrent-elles dans vos moyennes ?", pooled=POOLED,
                   pooled_unguarded=POOLED | UNGUARDED,
                   pooled_constants=POOLED | {CONSTANT: f"np.ptp({BOTH}, axis=0) == 0"}),
            Mistake("raw-test", "X_test est-il transformé, lui aussi ?", {TEST_SCORES: "X_test"}),
            Mistake("swapped", "Dans quel ordre renvoyez-vous les deux tableaux ?",
                    {RETURN: "return np.where(constantes, 0, Z_test), np.where(constantes, 0, Z_app)"}),
        ]),
        Rule("une colonne constante devient 0, dans les deux tableaux", "constant", [
            Mistake("unguarded", "nan et inf viennent d'une division par zéro. Quelle colonne la provoque ?", UNGUARDED),
            Mistake("epsilon", "Un petit nombre ajouté à l'écart type évite la division par zéro. Mais que "
                    "devient cette colonne dans le test ?", UNGUARDED | {GUARD: "ecarts + 1e-8"}),
            Mistake("test-kept", "La colonne constante dans X_app devient-elle 0 dans le test aussi ?",
                    {"np.where(constantes, 0, Z_test)": "Z_test"}),
            Mistake("dropped", "Vos résultats ont-ils encore autant de colonnes que les tableaux reçus ?",
                    {RETURN: "return Z_app[:, ~constantes], Z_test[:, ~constantes]"}),
        ], draw=draw_constant),
        Rule("une colonne est constante quand son minimum égale son maximum", "constant", [
            Mistake("float-deviation", "Affichez l'écart type de la colonne constante. Vaut-il exactement 0 ?",
                    {CONSTANT: "ecarts == 0"}),
        ], draw=draw_inexact_constant, slip=True),
        Rule("une colonne qui varie très peu n'est pas constante", "constant", [
            Mistake("threshold", NO_TOLERANCE, {CONSTANT: "ecarts < 1e-3"}),
            Mistake("epsilon-everywhere", "Ajoutez-vous un petit nombre à l'écart type ? Que pèse-t-il quand "
                    "l'écart type est lui-même minuscule ?", {GUARD: "ecarts + 1e-8"}),
        ], draw=draw_tiny, slip=True),
        Rule("« presque égal » ne suffit pas à rendre une colonne constante", "constant", [
            Mistake("close-deviation", NO_TOLERANCE, {CONSTANT: "np.isclose(ecarts, 0)"}),
            Mistake("close-ends", NO_TOLERANCE, {CONSTANT: "np.isclose(X_app.min(axis=0), X_app.max(axis=0))"}),
            Mistake("fine-threshold", NO_TOLERANCE, {CONSTANT: "ecarts < 1e-12"}),
        ], draw=draw_minute, slip=True),
    ],
    right={
        "by-column": """
def standardiser(X_app, X_test):
    Z_app, Z_test = np.zeros(X_app.shape), np.zeros(X_test.shape)
    for j, colonne in enumerate(X_app.T):
        if len(set(colonne)) > 1:
            m = sum(colonne) / len(colonne)
            s = (sum((x - m) ** 2 for x in colonne) / len(colonne)) ** 0.5
            Z_app[:, j], Z_test[:, j] = (colonne - m) / s, (X_test[:, j] - m) / s
    return Z_app, Z_test
""",
        "infinite-deviation": {GUARD: "np.where(constantes, np.inf, ecarts)", RETURN: "return Z_app, Z_test"},
    },
    examples={"l'exemple de l'énoncé": (np.array([[10.0, 7.0], [30.0, 7.0]]), np.array([[50.0, 9.0]]))},
    samples=[
        Sample("des valeurs négatives et décimales", size=6),
        Sample("des unités très différentes", size=5, draw=draw_mixed_units),
        Sample("avec une seule ligne d'apprentissage, tout est constant", size=2, draw=draw_one_row),
        *[Sample("des valeurs répétées, et deux colonnes constantes", size=3, draw=draw_repeats)] * 3,
        Sample("un grand tableau"),
    ],
    forbidden=NUMPY_ONLY,
)  # fmt: skip
