"""Right solutions in other styles than the master's. The audit checks that each passes every case."""

from exercises.controle_pipeline.subject import Subject


def right_solutions(subject: Subject) -> dict[str, str]:
    """The whole code of each solution for one variant, by its title."""
    return {"with loops alone": _with_loops(subject), "with the standard library": _with_library(subject)}


def _with_loops(subject: Subject) -> str:
    """A beginner's program: no sort, no function, the classes written out, and squared distances."""
    gaps = "abs(dx) + abs(dy)" if subject.is_manhattan else "dx * dx + dy * dy"
    return f"""
k, cible = input().split()
exemples = [input().split() for _ in range(int(input()))]
a = b = 0
for _ in range(int(input())):
    reelle, x, y = input().split()
    distances = []
    for exemple in exemples:
        dx, dy = float(x) - float(exemple[1]), float(y) - float(exemple[2])
        distances.append({gaps})
    voix = dict.fromkeys({sorted(subject.classes)}, 0)
    for _ in range(int(k)):
        i = distances.index(min(distances))
        voix[exemples[i][0]] += 1
        distances[i] = float("inf")
    record = 0
    for classe in voix:
        if voix[classe] {">" if subject.first_wins else ">="} record:
            predite, record = classe, voix[classe]
    print(predite)
    if {"reelle" if subject.is_recall else "predite"} == cible:
        b += 1
    if reelle == cible and predite == cible:
        a += 1
print("{subject.keyword} " + str(a) + " sur " + str(b))
"""


def _with_library(subject: Subject) -> str:
    """A program that reads all the words at once, and leaves the work to `math` and `statistics`."""
    distance = "sum(abs(u - v) for u, v in zip(p, q))" if subject.is_manhattan else "math.dist(p, q)"
    return f"""
import math
import statistics
import sys

mots = iter(sys.stdin.read().split())

def lire():
    return [(next(mots), (int(next(mots)), int(next(mots)))) for _ in range(int(next(mots)))]

def distance(p, q):
    return {distance}

k, cible = int(next(mots)), next(mots)
apprentissage, test = lire(), lire()
reelles, predites = [classe for classe, _ in test], []
for _, point in test:
    proches = sorted(apprentissage, key=lambda exemple: distance(exemple[1], point))[:k]
    predites.append({"min" if subject.first_wins else "max"}(statistics.multimode(c for c, _ in proches)))
justes = list(zip(reelles, predites)).count((cible, cible))
print(*predites, sep="\\n")
print("{subject.keyword}", justes, "sur", {"reelles" if subject.is_recall else "predites"}.count(cible))
"""
