"""1,797 handwritten digits of 8 × 8 pixels.

They are the test set of Ethem Alpaydin and Cenk Kaynak's "Optical Recognition of Handwritten Digits"
(1998), in the UCI Machine Learning Repository, under CC BY 4.0. `chiffres.npz` holds the values of
scikit-learn's copy, unchanged.
"""

from importlib.resources import files

import numpy as np
from numpy.typing import NDArray


def charger_chiffres() -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Une image par ligne : ses 64 pixels, de 0 (blanc) à 16 (noir), puis le chiffre écrit."""
    with (files("voisins.donnees") / "chiffres.npz").open("rb") as file, np.load(file) as arrays:
        return arrays["pixels"].astype(float), arrays["chiffres"].astype(int)
