"""Stage 6: k-NN on NumPy arrays, whose labels are class numbers."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voisins.arrays import columns_of_smallest


def voter(distances: ArrayLike, y_app: ArrayLike, k: int) -> NDArray[np.int64]:
    """La classe prédite pour chaque ligne d'une matrice de distances aux exemples d'apprentissage.

    À distance égale, le premier exemple passe devant. À égalité de voix, la classe de plus petit
    numéro gagne.
    """
    distances, labels = np.asarray(distances), np.asarray(y_app)
    if distances.ndim != 2 or labels.shape != distances.shape[1:]:
        raise ValueError("il faut une étiquette, et une seule, par exemple d'apprentissage")
    if not 1 <= k <= len(labels):
        raise ValueError(f"k vaut {k}, mais il y a {len(labels)} exemple(s) d'apprentissage")
    neighbours = labels[columns_of_smallest(distances, k)]
    classes = np.unique(labels)
    votes = (neighbours[:, :, None] == classes).sum(axis=1)
    winners: NDArray[np.int64] = classes[votes.argmax(axis=1)]
    return winners


def predire(X_app: ArrayLike, y_app: ArrayLike, X_test: ArrayLike, k: int) -> NDArray[np.int64]:
    """La classe prédite pour chaque ligne de `X_test`, par ses k plus proches voisins dans `X_app`.

    La distance est euclidienne, sur les descripteurs tels qu'ils sont donnés.
    """
    known, unknown = np.asarray(X_app, dtype=float), np.asarray(X_test, dtype=float)
    if known.ndim != 2 or unknown.shape[1:] != known.shape[1:]:
        raise ValueError("X_app et X_test doivent être deux tableaux 2D, avec le même nombre de colonnes")
    distances = np.empty((len(unknown), len(known)))
    for row, point in zip(distances, unknown, strict=True):
        gaps = known - point
        row[:] = np.einsum("ij,ij->i", gaps, gaps)  # Squares rank as the distances do.
    return voter(distances, y_app, k)
