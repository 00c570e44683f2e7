"""The course's own k-NN, behind its figures and simulators.

>>> modele = Classifieur([(0, 0), (4, 0), (5, 1)], ["ours", "phoque", "phoque"], k=1)
>>> modele.predire((1, 1))
'ours'
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from voisins.calculations import in_rows, norm, share_of_true, tally

Point = Sequence[float]

# Both metrics are Minkowski distances, of these orders.
_ORDERS = {"euclidienne": 2, "manhattan": 1}


class Voisin(NamedTuple):
    """Ordered by distance, then by reading rank, which is the course's rule for equal distances."""

    distance: float
    rang: int
    etiquette: str


@dataclass(frozen=True)
class Bilan:
    """How a classifier did on labelled examples. A ratio with nothing to count is None."""

    classes: Sequence[str]
    reelles: Sequence[str]
    predictions: Sequence[str]

    @property
    def matrice(self) -> list[list[int]]:
        pairs = zip(self.reelles, self.predictions, strict=True)
        return in_rows(tally(pairs, product(self.classes, repeat=2)), len(self.classes))

    @property
    def exactitude(self) -> float | None:
        return self._share_right([True] * len(self.reelles))

    @property
    def rappels(self) -> list[float | None]:
        return [self._share_right([label == name for label in self.reelles]) for name in self.classes]

    @property
    def precisions(self) -> list[float | None]:
        return [self._share_right([label == name for label in self.predictions]) for name in self.classes]

    def _share_right(self, counted: list[bool]) -> float | None:
        hits = [self.reelles[i] == self.predictions[i] for i, kept in enumerate(counted) if kept]
        return share_of_true(hits)


class Classifieur:
    """k-NN with the course's tie rules: the example read first, then the class declared first."""

    def __init__(
        self,
        points: Sequence[Point],
        etiquettes: Sequence[str],
        k: int = 3,
        metrique: str = "euclidienne",
        classes: Sequence[str] | None = None,
    ) -> None:
        if metrique not in _ORDERS:
            raise ValueError(f"métrique inconnue : {metrique!r}. Choisissez 'euclidienne' ou 'manhattan'.")
        if not 1 <= k <= len(points):
            raise ValueError(f"k doit être compris entre 1 et {len(points)}, le nombre d'exemples.")
        self.exemples = list(zip(points, etiquettes, strict=True))
        self.classes = list(classes or dict.fromkeys(etiquettes))
        self.k = k
        self.metrique = metrique

    def classement(self, point: Point) -> list[Voisin]:
        """Every training example, nearest first."""
        order = _ORDERS[self.metrique]
        return sorted(
            Voisin(norm([a - b for a, b in zip(point, example, strict=True)], order), rank, label)
            for rank, (example, label) in enumerate(self.exemples)
        )

    def voisins(self, point: Point) -> list[Voisin]:
        return self.classement(point)[: self.k]

    def en_tete(self, point: Point) -> list[str]:
        """The classes with the most votes, in declared order."""
        votes = tally((neighbour.etiquette for neighbour in self.voisins(point)), self.classes)
        return [name for name, count in zip(self.classes, votes, strict=True) if count == max(votes)]

    def predire(self, point: Point) -> str:
        return self.en_tete(point)[0]

    def evaluer(self, points: Sequence[Point], etiquettes: Sequence[str]) -> Bilan:
        return Bilan(self.classes, etiquettes, [self.predire(point) for point in points])
