"""Wrong answers in a pupil's own words, not the catalogue's edits, and the hint that each earns."""

from math import sqrt

import numpy as np
import pytest

from autograder import TestSuite

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def hint(root, tmp_path):
    """The first hint for a function, or for the text of a program."""

    def first_hint(name, answer):
        target, cases = answer, root / "casos" / f"{name}.json"
        if isinstance(answer, str):
            target, cases = tmp_path / f"{name}.py", cases.with_suffix(".cases")
            target.write_text(answer, "utf-8")
        report = TestSuite(target, cases=cases).evaluate()
        assert not report.error
        if report:
            return "passes"
        return report.diagnosis[0].hint if report.diagnosis else "no hint"

    return first_hint


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        (
            "distance_euclidienne",
            lambda a, b: sqrt((int(a[0]) - int(b[0])) ** 2 + (int(a[1]) - int(b[1])) ** 2),
        ),
        ("distance_manhattan", lambda a, b: abs(int(a[0]) - int(b[0])) + abs(int(a[1]) - int(b[1]))),
        ("distance_euclidienne_nd", lambda a, b: sum(int(a[i] - b[i]) ** 2 for i in range(len(a))) ** 0.5),
        ("distance_manhattan_nd", lambda a, b: sum(abs(int(a[i]) - int(b[i])) for i in range(len(a)))),
        ("matrice_distances", lambda a, b: np.linalg.norm(np.trunc(a)[:, None] - np.trunc(b), axis=2)),
    ],
)
def test_truncated_coordinates(hint, name, answer):
    assert "décimales des coordonnées" in hint(name, answer)


@pytest.mark.parametrize("digits", [1, 5])
def test_a_rounded_distance(hint, digits):
    def distance(a, b):
        return round(sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2), digits)

    assert "arrondi" in hint("distance_euclidienne", distance)


@pytest.mark.parametrize("start", [None, (float("inf"), "")])
def test_neighbours_recognised_by_their_value(hint, start):
    def voisins(table, k):
        deja_pris = []
        for _ in range(k):
            meilleur = start
            for couple in table:
                if couple not in deja_pris and (meilleur is None or couple[0] < meilleur[0]):
                    meilleur = couple
            deja_pris.append(meilleur)
        return [couple[1] for couple in deja_pris]

    assert "déjà pris" in hint("kpp_voisins", voisins)


@pytest.mark.parametrize("kind", ["quicksort", "heapsort"])
def test_neighbours_from_an_unstable_sort(hint, kind):
    def voisins(table, k):
        return [table[i][1] for i in np.argsort([d for d, _ in table], kind=kind)[:k]]

    assert "égale" in hint("kpp_voisins", voisins)


def test_a_matrix_of_three_classes(hint):
    def matrice(reelles, predites, classes):
        m = [[0, 0, 0], [0, 0, 0], [0, 0, 0]]
        for r, p in zip(reelles, predites, strict=True):
            m[classes.index(r)][classes.index(p)] += 1
        return m

    assert "toujours trois lignes" in hint("matrice_confusion", matrice)


@pytest.mark.parametrize(
    "names",
    [lambda r, p: list(np.unique(r)), lambda r, p: list(np.unique(r + p)), lambda r, p: sorted(set(p))],
)
def test_a_matrix_with_its_own_classes(hint, names):
    def matrice(reelles, predites, classes):
        noms = names(reelles, predites)
        m = np.zeros((len(noms), len(noms)), dtype=int)
        for r, p in zip(reelles, predites, strict=True):
            m[noms.index(r), noms.index(p)] += 1
        return m

    assert "liste classes" in hint("matrice_confusion", matrice)


@pytest.mark.parametrize(
    "answer",
    [
        lambda m: [m[i][i] / sum(ligne[i] for ligne in m) for i in range(len(m))],
        lambda m: list(np.diag(m) / np.sum(m, axis=0)),
    ],
)
def test_recall_over_the_column_with_no_guard(hint, answer):
    assert "colonne" in hint("rappels", answer)


def with_constants_at_zero(X):
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    Z[:, X.min(axis=0) == X.max(axis=0)] = 0
    return Z


@pytest.mark.parametrize(
    "scores",
    [
        with_constants_at_zero,
        lambda X: (X - np.mean(X, axis=0)) / np.std(X, axis=0),
        lambda X: (X - X.mean(0)) / (X.std(0) + 1e-9),
        lambda X: np.nan_to_num((X - X.mean(0)) / X.std(0)),
    ],
)
def test_a_test_set_scaled_by_itself(hint, scores):
    assert "fuite" in hint("standardiser", lambda X_app, X_test: (scores(X_app), scores(X_test)))


def in_order(distances):
    return sorted(range(len(distances)), key=lambda i: distances[i])


def smallest_leader(voix):
    return max(sorted(voix), key=voix.count)


@pytest.mark.parametrize(
    ("order", "vote", "words"),
    [
        (in_order, smallest_leader, "passes"),
        (lambda d: in_order(-d)[::-1], smallest_leader, "À distance égale"),
        (np.argsort, smallest_leader, "égale"),
        (in_order, lambda voix: max(voix, key=voix.count), "À égalité de voix"),
    ],
)
def test_cross_validation_holds_the_tie_rules(hint, order, vote, words):
    def validation(X, y, k, nb_plis):
        exactitudes = []
        for pli in range(nb_plis):
            val = range(pli, len(X), nb_plis)
            X_app, y_app = np.delete(X, val, axis=0), np.delete(y, val)
            ecarts = np.where(np.ptp(X_app, axis=0) > 0, X_app.std(axis=0), np.inf)
            justes = 0
            for i in val:
                distances = np.linalg.norm((X_app - X[i]) / ecarts, axis=1)
                justes += vote(list(y_app[order(distances)[:k]])) == y[i]
            exactitudes.append(justes / len(val))
        return exactitudes

    assert words in hint("validation_croisee", validation)


# The programs share `plus_proches`, where each slip below is made.
NEIGHBOURS = """
import numpy as np

def plus_proches(points, noms, x, k, p=2):
    d = [sum(abs(a - b) ** p for a, b in zip(point, x)) ** (1 / p) for point in points]
    ordre = sorted(range(len(d)), key=lambda i: d[i])
    deja_pris = []
    for i in ordre:
        if len(deja_pris) < k:
            deja_pris.append((d[i], noms[i]))
    return [nom for _, nom in deja_pris]
"""
BINARY = """
n, k = map(int, input().split())
lignes = [input().split() for _ in range(n)]
points, noms = [[float(l[0]), float(l[1])] for l in lignes], [int(l[2]) for l in lignes]
objets = [[float(mot) for mot in input().split()] for _ in range(int(input()))]

def classer(points, objets):
    return [max(v, key=v.count) for v in (plus_proches(points, noms, x, k) for x in objets)]
"""
TOTAL = """
predites = classer(points, objets)
print(*predites, f"Total classe 1: {sum(predites)}", sep="\\n")
"""
SCALED = """
def z(X, R):
    return (X - np.mean(R, axis=0)) / np.where(np.ptp(R, axis=0) > 0, np.std(R, axis=0), np.inf)

couples = list(zip(classer(points, objets), classer(z(points, points), z(objets, points))))
for sans, avec in couples:
    print(f"SemNorm={sans} ComNorm={avec}")
print("Divergiu:", sum(sans != avec for sans, avec in couples))
"""
READER = """
def lire():
    lignes = [input().split() for _ in range(int(input()))]
    return [l[0] for l in lignes], [[float(mot) for mot in l[1:]] for l in lignes]
"""
DESCRIPTORS = """
classes = input().split()[1:]
_, metrique, k = input().split()
noms, points = lire()
reelles, objets = lire()
"""
MOSAIC = """
L, C = int(input()), int(input())
image = [[int(mot) for mot in input().split()] for _ in range(L)]
G, S = map(int, input().split())
classes = input().split()[1:]
metrique, k = input().split()
noms, points = lire()
reelles = input().split()
comptes = np.zeros((G * G, 10))
for y in range(1, L - 1):
    for x in range(1, C - 1):
        haut, milieu, bas = (ligne[x - 1 : x + 2] for ligne in image[y - 1 : y + 2])
        bits = [gris >= milieu[1] for gris in haut + [milieu[2]] + bas[::-1] + [milieu[0]]]
        transitions = sum(bits[p] != bits[p - 1] for p in range(8))
        comptes[y // S * G + x // S, sum(bits) if transitions <= 2 else 9] += 1
objets = comptes / comptes.sum(axis=1, keepdims=True)
"""
MATRIX = """
m = np.zeros((len(classes), len(classes)), dtype=int)
for reelle, x in zip(reelles, objets):
    voix = plus_proches(points, noms, x, int(k), 1 if metrique == "manhattan" else 2)
    predite = max(classes, key=voix.count)
    print(predite)
    m[classes.index(reelle), classes.index(predite)] += 1
for ligne in m:
    print(*ligne)
print(f"Acuracia: {m.trace() / m.sum():.4f}")
"""
PROGRAMS = {
    "EP07_01": NEIGHBOURS + BINARY + TOTAL,
    "EP07_02": NEIGHBOURS + BINARY + SCALED,
    "EP07_06": NEIGHBOURS + READER + DESCRIPTORS + MATRIX,
    "EP07_07": NEIGHBOURS + READER + MOSAIC + MATRIX,
}


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("", "", "passes"),
        ("a - b", "int(a) - int(b)", "entier"),
        ("< k:", "< k and (d[i], noms[i]) not in deja_pris:", "déjà pris"),
        ("sorted(range(len(d)), key=lambda i: d[i])", "np.argsort(d)", "égale"),
    ],
)
def test_a_program_s_neighbours(hint, name, old, new, words):
    assert words in hint(name, PROGRAMS[name].replace(old, new))


@pytest.mark.parametrize("name", ["EP07_06", "EP07_07"])
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(len(classes), len(classes))", "(3, 3)", "toujours la même taille"),
        ("m = np.zeros", "classes = list(np.unique(noms))\nm = np.zeros", "liste de classes"),
    ],
)
def test_a_program_s_matrix(hint, name, old, new, words):
    assert words in hint(name, PROGRAMS[name].replace(old, new))


def test_a_program_that_scales_the_objects_by_themselves(hint):
    assert "fuite" in hint("EP07_02", PROGRAMS["EP07_02"].replace("z(objets, points)", "z(objets, objets)"))
