"""Grey-level textures: three photographs, four synthetic patterns and a mosaic.

`textures.npz` holds the photographs as scikit-image cut them (512 × 512, all CC0), unchanged:
brick is "Bricks25" and gravel "Gravel04", from CC0Textures; grass is "Grass 01", by linolafett on DeviantArt.
"""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.int64]

PHOTOS = ("brique", "gravier", "herbe")
SYNTHETIQUES = ("granulaire", "striée", "tachetée", "damier")

ZONE = 256
_TILE = 32
# The photograph behind each tile of the mosaic, as its position in PHOTOS.
_PLAN = ((0, 0, 2, 2), (0, 1, 1, 2), (2, 1, 0, 0), (2, 2, 1, 1))


@cache
def _read(name: str) -> Image:
    if name not in PHOTOS:
        raise ValueError(f"Photographie inconnue : {name!r}. Choisissez parmi {', '.join(PHOTOS)}.")
    with (files("voisins.donnees") / "textures.npz").open("rb") as file, np.load(file) as arrays:
        return np.asarray(arrays[name], dtype=np.int64)


def photo(nom: str) -> Image:
    """La photographie « brique », « gravier » ou « herbe » : 512 × 512 niveaux de gris, de 0 à 255."""
    return _read(nom).copy()


def zone_apprentissage(nom: str) -> Image:
    """Les 256 × 256 pixels en haut à gauche d'une photographie."""
    return photo(nom)[:ZONE, :ZONE]


def zone_validation(nom: str) -> Image:
    """Les 256 × 256 pixels en haut à droite d'une photographie, qui servent à comparer des réglages."""
    return photo(nom)[:ZONE, ZONE:]


def zone_test(nom: str) -> Image:
    """Les 256 × 256 pixels en bas à gauche d'une photographie, gardés pour le score final."""
    return photo(nom)[ZONE:, :ZONE]


def synthetique(nom: str, cote: int = 64) -> Image:
    """La texture « granulaire », « striée », « tachetée » ou « damier », la même à chaque appel."""
    rng = np.random.default_rng(7)
    rows, columns = np.indices((cote, cote))
    if nom == "granulaire":
        shade = rng.random((cote, cote))
    elif nom == "striée":
        shade = np.abs(columns % 8 - 4) / 4
    elif nom == "tachetée":
        spots = rng.uniform(0, cote, (2, max(1, cote * cote // 100), 1, 1))
        shade = np.minimum(np.hypot(rows - spots[0], columns - spots[1]).min(axis=0) / 7, 1)
    elif nom == "damier":
        shade = (rows // 8 + columns // 8) % 2
    else:
        raise ValueError(f"Texture inconnue : {nom!r}. Choisissez parmi {', '.join(SYNTHETIQUES)}.")
    return np.asarray(np.rint(60 + 120 * shade), dtype=np.int64)


def eclairer(image: Image, gain: float) -> Image:
    """L'image sous `gain` fois plus de lumière. Comme un capteur, la fonction arrondit et sature à 255."""
    return np.asarray(np.clip(np.floor(gain * np.asarray(image, dtype=float) + 0.5), 0, 255), dtype=np.int64)


def mosaique() -> tuple[Image, NDArray[np.str_]]:
    """Une image de 128 × 128 pixels découpée dans les zones de validation, et la classe de chaque pixel."""
    plan = np.kron(_PLAN, np.ones((_TILE, _TILE), dtype=np.int64))
    side = len(plan)
    return np.choose(plan, [zone_validation(name)[:side, :side] for name in PHOTOS]), np.array(PHOTOS)[plan]
