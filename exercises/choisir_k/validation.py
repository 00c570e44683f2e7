"""Cross-validation with dealt folds, standardised within each fold."""

from random import Random

import numpy as np

from autograder.authoring import Draw, Exercise, Mistake, Rule, Sample, Step
from exercises.choisir_k.shared import NUMPY_ONLY, table
from exercises.shared import alike, only_given, roundings, unshrunk
from voisins.outils.prediction import voter
from voisins.validation import Labels, Table

Arguments = tuple[Table, Labels, int, int]

DEALT = "np.arange(len(X)) % nb_plis"
SCALING = "standardiser(X[~val], X[val])"
PREDICTION = "predire(Z_app, y[~val], Z_val, k)"
ACCURACY = "np.mean(predites == y[val])"
HITS = "np.sum(predites == y[val])"
BLOCKS = "Vos plis sont des blocs de lignes consécutives. Dans quel pli l'énoncé met-il la ligne 1 ?"


def draw(rng: Random, size: int, columns: int = 0) -> Arguments:
    """Small inputs have one descriptor, so that the neighbours can be found by eye."""
    rng = unshrunk(rng)
    folds = rng.randint(2, 3 + size // 3)
    rows = rng.randint(4 + size * size // 4, 5 + 2 * size + size * size // 8)
    X = table(rng, rows, columns or 1 + size // 3, size)
    X[:, 1:] *= 10
    y = np.array(rng.choices(range(2 + size // 5), k=rows))
    learnt = rows - len(range(0, rows, folds))
    return X, y, rng.choice(range(1, min(learnt, 3 + size) + 1, 2)), folds


def draw_two_units(rng: Random, size: int) -> Arguments:
    return draw(rng, size, columns=2)


def draw_outlier(rng: Random, size: int) -> Arguments:
    """A leak matters most when the held-out fold has an extreme value."""
    X, y, _, _ = draw_two_units(rng, size)
    X[rng.randrange(len(X)), 0] = 9999
    return X, y, 1, 2


def draw_one_out(rng: Random, size: int) -> Arguments:
    X, y, k, _ = draw(rng, size)
    return X, y, k, len(X)


def draw_even_k(rng: Random, size: int) -> Arguments:
    X, y, _, folds = draw(rng, size)
    return X, y, rng.choice([2, 4]), folds


def draw_tied_votes(rng: Random, size: int) -> Arguments:
    X, y, _, folds = draw(rng, size)
    return X, y, 2, folds


def draw_duplicates(rng: Random, size: int) -> Arguments:
    """Each row and its copy fall in two folds, so that they never tie as neighbours."""
    X, y, _, _ = draw(rng, size)
    X[1:8:2], y[1:8:2] = X[0:8:2], y[0:8:2]
    return X, y, 1, 2


def draw_rare_descriptor(rng: Random, size: int) -> Arguments:
    """The second descriptor is 0 outside fold 0, so it is constant while that fold is held out."""
    X, y, _, _ = draw_two_units(rng, size)
    X[1::2, 1] = 0
    return X, y, 1, 2


def copies(k: int, points: int, rows: int) -> Draw:
    """Copies of a few points, which stay exactly tied in z-scores. With two classes, an odd k ties no vote."""

    def draw_copies(rng: Random, size: int) -> Arguments:
        rng = unshrunk(rng)
        X = table(rng, points, 1, size)[rng.choices(range(points), k=rows)]
        return X, np.array(rng.choices(range(2), k=rows)), k, 2

    return draw_copies


def own_vote(
    order: str = "np.argsort(d, kind='stable')", winner: str = "np.bincount(v).argmax()"
) -> dict[str, str]:
    """Predicts without `predire`: `order` ranks the distances `d`, and `winner` elects one of the labels `v`."""
    ballots = f"(list(y[~val][{order}[:k]]) for d in matrice_distances(Z_val, Z_app))"
    return {PREDICTION: f"np.array([{winner} for v in {ballots}])"}


def fair(X: Table, y: Labels, k: int, nb_plis: int) -> bool:
    """No near tie for the k-th place, and scores that differ, so that no constant answer passes.

    The gap asked for is a billion times the rounding error, so floats can judge it. Copies of one row
    may tie, but only with two folds: with more, joining the folds puts the training rows in another order.
    """
    scores = set()
    for fold in range(nb_plis):
        held = np.arange(len(X)) % nb_plis == fold
        varying = X[:, np.ptp(X[~held], axis=0) > 0]
        squares = ((varying[held, None] - varying[~held]) ** 2 / varying[~held].var(axis=0)).sum(axis=2)
        ranked = np.sort(squares)
        if k < ranked.shape[1]:
            margins = 1e-6 * (1 + ranked[:, k])
            for row in np.flatnonzero(ranked[:, k] - ranked[:, k - 1] < margins):
                rivals = X[~held][np.abs(squares[row] - ranked[row, k]) < margins[row]]
                if nb_plis > 2 or (rivals != rivals[0]).any():
                    return False
        scores.add((voter(squares, y[~held], k) == y[held]).mean())
    return len(scores) > 1


EXERCISE = Exercise(
    name="validation_croisee",
    default_cases=False,
    draw=draw,
    fair=fair,
    steps=[
        Step("folds", "les plis", "À chaque tour, affichez les indices de validation et ceux d'apprentissage.",
             crashes="IndexError"),
        Step("scaling", "la mise à l'échelle", "Quelles lignes mettez-vous à l'échelle, d'après lesquelles, et à quel moment ?"),
        Step("prediction", "la prédiction", "Relisez l'ordre des arguments de predire. Les étiquettes sont-elles "
             "celles des lignes d'apprentissage ?", crashes="il faut une étiquette|X_app et X_test doivent"),
        Step("scores", "les exactitudes", "Avez-vous une exactitude par pli ? À quelles étiquettes comparez-vous "
             "ses prédictions ?", crashes="could not be broadcast"),
        Step("ties", "les égalités", "Départagez-vous les égalités comme predire ? À distance égale, la première "
             "ligne passe devant."),
    ],
    scale={"folds": 1.25, "scaling": 1.25, "prediction": 0.75, "scores": 1.25, "ties": 0.5},
    no_attempt=["recital"],
    rules=[
        Rule("la ligne i va dans le pli i % nb_plis", "folds", [
            Mistake("blocks", BLOCKS, {DEALT: f"np.sort({DEALT})"}),
            Mistake("equal-blocks", BLOCKS, {DEALT: "np.arange(len(X)) // (len(X) // nb_plis)"}),
            Mistake("from-one", "Vos plis sont décalés. Dans quel pli va la ligne d'indice 0 ?",
                    {DEALT: "np.arange(1, len(X) + 1) % nb_plis"}),
        ]),
        Rule("il y a nb_plis plis", "folds", [
            Mistake("five-folds", "Que change le paramètre nb_plis dans votre fonction ?",
                    {"% nb_plis": "% 5", "range(nb_plis)": "range(5)"}),
            Mistake("k-folds", "k compte les voisins. Quel paramètre compte les plis ?",
                    {"% nb_plis": "% k", "range(nb_plis)": "range(k)"}),
        ]),
        Rule("on apprend sur tous les autres plis, et sur eux seuls", "folds", [
            Mistake("swapped", "Le pli mis de côté sert-il à apprendre, ou à valider ?", {"== pli": "!= pli"}),
            Mistake("learns-all", "C'est une fuite : une ligne de validation peut-elle être sa propre voisine ?",
                    {"X[~val]": "X", "y[~val]": "y"}),
        ]),
        Rule("les voisins se cherchent en scores z", "scaling", [
            Mistake("raw", "predire ne standardise rien. Quels tableaux lui donnez-vous ?",
                    {SCALING: "X[~val], X[val]"}),
            Mistake("raw-validation", "Les deux tableaux que reçoit predire sont-ils à la même échelle ?",
                    {"Z_val, k": "X[val], k"}),
        ], draw=draw_two_units),
        Rule("l'échelle vient de l'apprentissage seul, à chaque pli", "scaling", [
            Mistake("scaled-first", "C'est une fuite : vos moyennes et vos écarts types ont-ils vu les lignes "
                    "de validation ?", {SCALING: "standardiser(X, X[~val])[1], standardiser(X, X[val])[1]"}),
        ], draw=draw_two_units),
        Rule("la validation est mise à l'échelle de l'apprentissage", "scaling", [
            Mistake("scaled-by-validation", "Lequel de ses deux arguments donne son échelle à standardiser ?",
                    {SCALING: "standardiser(X[val], X[~val])[::-1]"}),
            Mistake("scaled-apart", "La validation a-t-elle sa propre échelle, ou celle de l'apprentissage ?",
                    {SCALING: "standardiser(X[~val], X[~val])[0], standardiser(X[val], X[val])[0]"}),
        ], draw=draw_two_units),
        Rule("chaque pli repart des données d'origine", "scaling", [
            Mistake("overwritten", "Une colonne mise à 0 pour un pli peut servir au suivant. Chaque tour repart-il "
                    "des valeurs d'origine ?", {SCALING: f"{SCALING}; X = standardiser(X[~val], X)[1]"}),
        ], draw=draw_rare_descriptor),
        Rule("k voisins votent", "prediction", [
            Mistake("folds-as-k", "nb_plis compte les plis. Quel paramètre compte les voisins ?",
                    {"Z_val, k": "Z_val, nb_plis"}),
            Mistake("one-neighbour", "Que devient le paramètre k dans votre fonction ?", {"Z_val, k": "Z_val, 1"}),
            Mistake("recital", "Mesurez-vous l'exactitude sur l'apprentissage, ou sur la validation ?",
                    {"Z_val, k": "Z_app, k", "== y[val]": "== y[~val]"}),
        ]),
        Rule("à distance égale, la première ligne passe devant", "ties", alike(
            "À distance égale, quelle ligne d'apprentissage gardez-vous ? Laquelle predire garde-t-elle ?",
            last_row_first=own_vote(order="np.lexsort((-np.arange(len(d)), d))"),
            sorted_pairs=own_vote(order="np.lexsort((y[~val], d))"),
        ), draw=copies(1, points=3, rows=6)),
        Rule("à égalité de voix, la classe de plus petit numéro gagne", "ties", alike(
            "À égalité de voix, quelle classe faites-vous gagner ? Laquelle predire choisit-elle ?",
            tie_to_nearest=own_vote(winner="max(v, key=v.count)"),
            tie_to_largest=own_vote(winner="max(sorted(v, reverse=True), key=v.count)"),
        ), draw=draw_tied_votes),
        Rule("une exactitude par pli", "scores", [
            Mistake("mean", "L'énoncé demande-t-il la moyenne, ou le détail des plis ?",
                    {"return exactitudes": "return np.mean(exactitudes)"}),
            Mistake("early-return", "À quel tour de boucle votre return s'exécute-t-il ?",
                    {"return exactitudes": "    return exactitudes"}),
            Mistake("skips-first", "Il manque le premier pli. Quel est son numéro ?",
                    {"range(nb_plis)": "range(1, nb_plis)"}),
            Mistake("hits-kept", "Chaque pli subit l'effet des précédents. Votre compte de bonnes réponses repart-il de zéro ?",
                    {"exactitudes = []": "exactitudes, justes = [], 0",
                     ACCURACY: f"(justes := justes + {HITS}) / val.sum()"}),
            Mistake("count", "Notez-vous un nombre de bonnes réponses, ou leur part ?", {ACCURACY: HITS}),
            Mistake("errors", "Comptez-vous les réussites, ou les erreurs ?", {"== y[val]": "!= y[val]"}),
            Mistake("percent", "Une exactitude s'écrit ici entre 0 et 1.", {ACCURACY: f"100 * {ACCURACY}"}),
        ]),
        Rule("les exactitudes ne sont pas arrondies", "scores", roundings("L'énoncé demande-t-il d'arrondir ?", ACCURACY),
             minor=True, slip=True),
        Rule("chaque ligne a son pli", "folds", [
            Mistake("last-lost", "Dans quel pli va la dernière ligne ?", {"plis = np": "X, y = X[:-1], y[:-1]; plis = np"}),
        ], minor=True, slip=True),
        Rule("les plis n'ont pas tous la même taille", "scores", [
            Mistake("by-all", "Divisez-vous par la taille du pli, ou de tout le tableau ?",
                    {ACCURACY: f"{HITS} / len(X)"}),
            Mistake("by-usual-size", "Combien de lignes a chacun de ces plis ?",
                    {ACCURACY: f"{HITS} / (len(X) // nb_plis)"}),
        ], slip=True),
    ],
    right={
        "lists-of-indices": """
def validation_croisee(X, y, k, nb_plis):
    plis = [list(range(p, len(X), nb_plis)) for p in range(nb_plis)]
    scores = []
    for val in plis:
        app = [i for autre in plis if autre is not val for i in autre]
        Z_app, Z_val = standardiser(X[app], X[val])
        predites = predire(Z_app, y[app], Z_val, k)
        scores.append(sum(p == y[i] for p, i in zip(predites, val)) / len(val))
    return np.array(scores)
""",
        "own-neighbours": own_vote(),
    },
    examples={
        "l'exemple de l'énoncé": (
            np.array([[1.0], [2.0], [4.0], [8.0], [9.0], [11.0]]), np.array([0, 0, 1, 1, 1, 1]), 1, 3
        ),
    },
    samples=[
        Sample("autant de plis que d'exemples", size=3, draw=draw_one_out),
        Sample("une valeur extrême dans un pli de validation", size=8, draw=draw_outlier),
        Sample("trois classes et trois descripteurs", size=6),
        *[Sample("k est pair", size=7, draw=draw_even_k)] * 2,
        Sample("deux lignes identiques restent deux exemples", size=6, draw=draw_duplicates),
        Sample("un grand tableau"),
        *(Sample(f"beaucoup de distances égales, avec k = {k}", draw=copies(k, points=5, rows=80), step="ties")
          for k in (1, 3, 5)),
    ],
    forbidden=NUMPY_ONLY | only_given("prediction"),
)  # fmt: skip
