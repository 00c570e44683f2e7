"""The book's EP07_02: binary k-NN on raw values, then on z-scores."""

from collections.abc import Sequence
from random import Random

from autograder.authoring import Draw, Exercise, Mistake, Part, Rule, Sample, Step
from exercises.shared import (
    ALREADY_TAKEN,
    EXACT_SUMS,
    FALSE_TIES,
    OWN_WORK,
    TRUNCATED,
    alike,
    unshrunk,
)

Point = tuple[float, float]

SORT_KEY = "math.dist(points[i], objet)"
TIED_VOTE = "return voix[0]"
QUERY_SCORES = "en_scores_z(objets, points)"
CONSTANT = "min(colonne) == max(colonne)"
OWN_SCALE = {QUERY_SCORES: "en_scores_z(objets, objets)"}
EQUAL_DISTANCES = "À distance égale, quel exemple votre tri place-t-il devant ?"
EQUAL_VOTES = "À égalité de voix, quelle classe l'énoncé fait-il gagner ?"
LEAK = "C'est une fuite : les objets à classer entrent dans le calcul de l'échelle. De quelles lignes doit-elle venir ?"


def text(rng: Random, points: Sequence[Point], k: int, queries: Sequence[Point]) -> str:
    labels = [0, 1, *rng.choices([0, 1], k=len(points) - 2)]
    rng.shuffle(labels)
    examples = [f"{x:g} {y:g} {label}" for (x, y), label in zip(points, labels, strict=True)]
    lines = [f"{len(points)} {k}", *examples, str(len(queries)), *(f"{x:g} {y:g}" for x, y in queries)]
    return "\n".join(lines) + "\n"


def shapes(rng: Random, count: int, size: int) -> list[Point]:
    if size > 5:
        return [(rng.randint(100, 9999) / 10, rng.randint(1, 100) / 100) for _ in range(count)]
    return [(rng.randint(1, 4 + 4 * size), rng.randint(1, 4) / 4) for _ in range(count)]


def draw(rng: Random, size: int) -> str:
    rng = unshrunk(rng)
    count = rng.randint(size + 1, 3 * size)
    k = rng.randint(1, min(count, 4) if size < 5 else count // 2)
    return text(rng, shapes(rng, count, size), k, shapes(rng, rng.randint(1 + size // 2, 1 + size), size))


def draw_constant(rng: Random, size: int) -> str:
    points = shapes(rng, size + 2, size)
    area, roundness = points[0]
    flat = rng.choice([[(area, y) for _, y in points], [(x, roundness) for x, _ in points]])
    return text(rng, flat, 1, shapes(rng, size, size))


def draw_inexact_constant(rng: Random, size: int) -> str:
    """The float mean of three of these values is not the value, so their deviation is not 0."""
    rng = unshrunk(rng)
    roundness = rng.choice([0.1, 0.2, 0.4, 0.8])
    return text(rng, [(x, roundness) for x, _ in shapes(rng, 3, size)], 1, shapes(rng, 1, size))


def draw_twins(rng: Random, size: int) -> str:
    """Only copies of one point stay exactly tied in z-scores."""
    points = shapes(rng, size + 1, size)
    return text(rng, [*points, points[0]], 1, shapes(rng, size, size))


def copies(k: int) -> Draw:
    """Forty examples on eight points: an unstable sort shows, whatever order this processor gives it."""
    return lambda rng, size: text(rng, rng.choices(shapes(rng, 8, size), k=40), k, shapes(rng, 12, size))


def skewed(k: int) -> Draw:
    """Two huge areas set the deviation apart from other measures of spread."""

    def draw_skewed(rng: Random, size: int) -> str:
        points = shapes(rng, 24, size) + [(rng.randint(3000, 6000), 0.5) for _ in range(2)]
        return text(rng, points, k, shapes(rng, 20, size))

    return draw_skewed


def draw_close(rng: Random, size: int) -> str:
    """The areas are far from those of the objects, so that raw distances differ in their third decimal."""
    roundnesses = [hundredths / 100 for hundredths in rng.sample(range(1, 100), 12)]
    queries = [(rng.randint(12, 15), rng.randint(1, 100) / 100) for _ in range(6)]
    return text(rng, [(10, roundness) for roundness in roundnesses], 1, queries)


def fair(stdin: str) -> bool:
    """In both spaces, the first and k-th places are clear, or disputed only by copies of one point.

    Counting in hundredths, and multiplying by the other column's variance instead of dividing, keeps it exact.
    """
    first, *lines = stdin.splitlines()
    count, k = map(int, first.split())
    rows = [tuple(round(100 * float(word)) for word in line.split()[:2]) for line in lines]
    points, queries = rows[:count], rows[count + 1 :]
    areas, roundnesses = (
        count * sum(x * x for x in column) - sum(column) ** 2 for column in zip(*points, strict=True)
    )
    scaled = (roundnesses, areas) if areas and roundnesses else (bool(areas), bool(roundnesses))
    for across, up in [(1, 1), scaled]:
        for x, y in queries:
            ranked = sorted((across * (a - x) ** 2 + up * (b - y) ** 2, a, b) for a, b in points)
            for square, _, _ in {ranked[0], ranked[k - 1]}:
                if len({entry for entry in ranked if abs(entry[0] - square) * 10**6 <= square}) > 1:
                    return False
    return True


def once_each(key: str) -> dict[str, str]:
    """Of the examples `i` that share this key, only the first is a neighbour."""
    return {
        "    voix = ": f"    ordre = sorted({{{key}: i for i in ordre[::-1]}}.values(), key=ordre.index)\n    voix = "
    }


EXERCISE = Exercise(
    name="EP07_02",
    default_cases=False,
    draw=draw,
    fair=fair,
    steps=[
        Step("input", "la lecture", "Affichez ce que vous avez lu : N, k, les exemples, puis les objets.",
             crashes="EOFError|ValueError: (invalid literal|could not convert|too many|not enough)"),
        Step("neighbours", "les voisins", "Affichez les k voisins d'un objet, avec leur distance. À distance égale, sont-ils dans l'ordre de "
             "lecture ?"),
        Step("vote", "le vote", "Comptez à la main les voix des k voisins."),
        Step("scaling", "les scores z", "Affichez les scores z des exemples, puis ceux des objets. Leur échelle "
             "vient-elle des N exemples seuls ?",
             crashes="ZeroDivisionError"),
        Step("total", "le décompte", "Quels objets la dernière ligne doit-elle compter ?"),
        Step("format", "l'affichage", "Comparez votre sortie à l'exemple, caractère par caractère."),
    ],
    parts=[
        Part("les classes sur les valeurs brutes", r"SemNorm\s*=\s*(\d)", ["input", "neighbours", "vote"]),
        Part("les classes sur les scores z", r"ComNorm\s*=\s*(\d)", ["scaling"]),
        Part("le nombre de divergences", r"Divergiu\s*:\s*(\d+)", ["total"]),
    ],
    rules=[
        Rule("les descripteurs sont des réels", "input", [
            Mistake("integers", "Une circularité est-elle un entier ?", {"float(circularite)": "int(circularite)"}),
        ]),
        Rule("les k plus proches votent", "neighbours", [
            Mistake("one-neighbour", "Combien de voisins votent dans votre programme ?", {"[:k]": "[:1]"}),
            Mistake("farthest", "Gardez-vous les plus proches, ou les plus lointains ?", {SORT_KEY: f"-{SORT_KEY}"}),
        ]),
        Rule("la distance est euclidienne", "neighbours", [
            Mistake("manhattan", "Quelle distance l'énoncé demande-t-il ?",
                    {SORT_KEY: "sum(abs(a - b) for a, b in zip(points[i], objet))"}),
        ]),
        Rule("les distances gardent leurs décimales", "neighbours", [
            *alike(TRUNCATED, truncated_points={SORT_KEY: "sum((int(a) - int(b)) ** 2 for a, b in zip(points[i], objet))"} | EXACT_SUMS),
            *alike(FALSE_TIES, truncated={SORT_KEY: f"int({SORT_KEY})"} | EXACT_SUMS,
                   **{f"{n}_decimals": {SORT_KEY: f"round({SORT_KEY}, {n})"} | EXACT_SUMS for n in range(3)}),
        ], draw=draw_close, minor=True),
        Rule("à distance égale, l'exemple lu le premier passe devant", "neighbours", [
            Mistake("sorted-pairs", EQUAL_DISTANCES, {SORT_KEY: f"({SORT_KEY}, etiquettes[i])"}),
            Mistake("last-read", EQUAL_DISTANCES, {SORT_KEY: f"({SORT_KEY}, -i)"}),
        ], draw=draw_twins),
        Rule("deux exemples à la même distance restent deux voisins", "neighbours", [
            *alike(ALREADY_TAKEN, points_once=once_each("points[i]"),
                   examples_once=once_each("(points[i], etiquettes[i])")),
            Mistake("index-of", "Quand deux distances sont égales, laquelle retrouvez-vous ? Chercher par valeur donne toujours la première.",
                    {"etiquettes[i] for": "etiquettes[points.index(points[i])] for"}),
        ], draw=copies(3), minor=True),
        Rule("à égalité de voix, la classe du plus proche voisin gagne", "vote", [
            Mistake("tie-to-0", EQUAL_VOTES, {TIED_VOTE: "return 0"}),
            Mistake("tie-to-1", EQUAL_VOTES, {TIED_VOTE: "return 1"}),
            Mistake("first-to-reach", EQUAL_VOTES, {TIED_VOTE: "return 1 - voix[-1]"}),
        ]),
        Rule("avec un k impair, il n'y a pas d'égalité", "vote", [
            Mistake(f"floor-half-{label}", "Quand k est impair, peut-il y avoir égalité ? Que vaut alors k // 2 ?",
                    {"voix.count(0) == voix.count(1)": f"voix.count({label}) == k // 2"})
            for label in (0, 1)
        ], minor=True),
        Rule("les scores z changent les voisins", "scaling", [
            Mistake("never-scaled", "Vos deux réponses sont toujours les mêmes. Affichez les scores z : sont-ils "
                    "justes, et servent-ils à la seconde ?", {"points_z, etiquettes, objet_z": "points, etiquettes, objet"}),
            Mistake("raw-query", "L'objet à classer passe-t-il en scores z, lui aussi ?", {QUERY_SCORES: "objets"}),
        ]),
        Rule("on divise par l'écart type", "scaling", [
            Mistake("variance", "Divisez-vous par la variance, ou par l'écart type ?",
                    {"math.sqrt(variance)": "variance"}),
            Mistake("range", "Divisez-vous par l'étendue, ou par l'écart type ?",
                    {"math.sqrt(variance)": "(max(colonne) - min(colonne))"}),
        ]),
        Rule("l'échelle vient des N exemples seuls", "scaling", [
            *alike(LEAK, pooled={", points)": ", points + objets)"}, own_statistics=OWN_SCALE,
                   own_statistics_unguarded=OWN_SCALE | {CONSTANT: "False"}),
        ]),
        Rule("une colonne constante devient 0", "scaling", [
            Mistake("unguarded", "Par quoi divisez-vous quand une colonne est constante ?", {CONSTANT: "False"}),
        ], draw=draw_constant),
        Rule("une colonne est constante quand son minimum égale son maximum", "scaling", [
            Mistake("float-deviation", "Affichez l'écart type de la colonne constante. Vaut-il exactement 0 ?",
                    {CONSTANT: "all(x == sum(colonne) / len(colonne) for x in colonne)"}),
        ], draw=draw_inexact_constant),
        Rule("Divergiu compte les objets dont la classe change", "total", [
            Mistake("agreements", "Comptez-vous les accords, ou les désaccords ?", {"sans != avec": "sans == avec"}),
            Mistake("flag", "Que devient votre compteur au deuxième désaccord ?", {"+= 1": "= 1"}),
        ]),
        Rule("SemNorm d'abord, ComNorm ensuite", "format", [
            Mistake("swapped", "« Sem » veut dire « sans » : quelle classe vient en premier ?",
                    {"={sans} ComNorm={avec}": "={avec} ComNorm={sans}"}),
        ]),
    ],
    right={
        "numpy": """
import sys
import numpy as np
mots = np.array(sys.stdin.read().split(), dtype=float)
n, k = int(mots[0]), int(mots[1])
exemples, objets = mots[2 : 2 + 3 * n].reshape(n, 3), mots[3 + 3 * n :].reshape(-1, 2)
X, y = exemples[:, :2], exemples[:, 2].astype(int)
def classer(A, B):
    voix = y[np.argsort(((B[:, None] - A) ** 2).sum(axis=2), kind="stable")[:, :k]]
    return np.where(2 * voix.sum(axis=1) == k, voix[:, 0], 2 * voix.sum(axis=1) > k)
m, s = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
sans, avec = classer(X, objets), classer((X - m) / s, (objets - m) / s)
for a, b in zip(sans, avec):
    print(f"SemNorm={a} ComNorm={b}")
print("Divergiu:", (sans != avec).sum())
""",
        "squared-distances": {SORT_KEY: "sum((a - b) ** 2 for a, b in zip(points[i], objet))"},
        "first-of-the-most-frequent": {TIED_VOTE: "return max(voix, key=voix.count)"},
    },
    examples={
        "l'exemple de l'énoncé": "4 1\n100 0.25 0\n200 0.25 0\n400 0.75 1\n500 0.75 1\n2\n250 0.75\n480 0.7\n",
    },
    samples=[
        Sample("des mesures décimales", size=6),
        Sample("des distances très proches", draw=draw_close),
        *(Sample(f"deux aires énormes, avec k = {k}", draw=skewed(k)) for k in (3, 4, 14)),
        # An odd k ties no vote, so only the order of the neighbours is at stake.
        *(Sample(f"beaucoup de distances égales, avec k = {k}", draw=copies(k), step="neighbours" if k % 2 else "")
          for k in (1, 1, 3, 3, 5, 6, 7)),
    ],
    forbidden=OWN_WORK | {"sklearn": "Ce programme se fait sans scikit-learn : c'est à vous d'écrire le calcul."},
)  # fmt: skip
