"""The course's own scaling and cross-validation, behind the lesson, figures and simulator of stage 6."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from voisins.arrays import ratios_or_zero, spreads
from voisins.outils.prediction import predire

Table = NDArray[np.float64]
Labels = NDArray[np.int64]

NB_PLIS = 5
VALEURS_DE_K = [1, 3, 5, 9, 15, 25, 41, 65, 101, 151]
NOMBRES_D_EXEMPLES = [10, 20, 30, 45, 65, 90, 135, 180]
# A score learnt from a handful of examples depends much on which ones they are.
_DRAWS_PER_FOLD = 6


def scores_z(X: Table, reference: Table) -> Table:
    """`X` en scores z, avec les moyennes et les écarts types des colonnes de `reference`."""
    return ratios_or_zero(X - np.average(reference, axis=0), spreads(reference))


@dataclass(frozen=True)
class Partage:
    """Examples to learn from, and examples held out."""

    X_app: Table
    y_app: Labels
    X_val: Table
    y_val: Labels

    def predire(self, X: Table, k: int, standardiser: bool) -> Labels:
        if standardiser:
            return predire(scores_z(self.X_app, self.X_app), self.y_app, scores_z(X, self.X_app), k)
        return predire(self.X_app, self.y_app, X, k)

    def exactitude(self, k: int, standardiser: bool) -> float:
        return float(np.mean(self.predire(self.X_val, k, standardiser) == self.y_val))

    def recitation(self, k: int, standardiser: bool) -> float:
        return float(np.mean(self.predire(self.X_app, k, standardiser) == self.y_app))


def plis(X: Table, y: Labels) -> Iterator[Partage]:
    """Les cinq partages d'une validation croisée. Les exemples sont distribués comme des cartes."""
    for first in range(NB_PLIS):
        held = slice(first, None, NB_PLIS)
        yield Partage(np.delete(X, held, axis=0), np.delete(y, held), X[held], y[held])


def exactitudes_des_plis(X: Table, y: Labels, k: int, standardiser: bool = True) -> Table:
    """L'exactitude de k-NN sur chacun des cinq plis."""
    return np.array([fold.exactitude(k, standardiser) for fold in plis(X, y)])


def valider(X: Table, y: Labels, k: int, standardiser: bool = True) -> float:
    """L'exactitude moyenne de k-NN, par validation croisée à cinq plis."""
    return float(exactitudes_des_plis(X, y, k, standardiser).mean())


def reciter(X: Table, y: Labels, k: int, standardiser: bool = True) -> float:
    """L'exactitude moyenne des cinq mêmes modèles, chacun sur ses propres exemples d'apprentissage."""
    return float(np.mean([fold.recitation(k, standardiser) for fold in plis(X, y)]))


def apprendre_sur(nombre: int, X: Table, y: Labels, k: int) -> tuple[float, float]:
    """Les exactitudes d'apprentissage et de validation, quand on n'apprend que sur `nombre` exemples."""
    rng = np.random.default_rng(0)
    scores = []
    for fold in plis(X, y):
        for _ in range(_DRAWS_PER_FOLD):
            kept = rng.permutation(len(fold.y_app))[:nombre]
            smaller = replace(fold, X_app=fold.X_app[kept], y_app=fold.y_app[kept])
            scores.append((smaller.recitation(k, True), smaller.exactitude(k, True)))
    training, validation = np.mean(scores, axis=0)
    return float(training), float(validation)


def meilleurs_descripteurs(X: Table, y: Labels, nombre: int) -> Sequence[int]:
    """Les numéros des colonnes dont la moyenne diffère le plus entre les classes 0 et 1."""
    gaps = np.abs(X[y == 0].mean(axis=0) - X[y == 1].mean(axis=0))
    return [int(column) for column in np.argsort(-gaps)[:nombre]]
