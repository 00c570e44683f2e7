"""The three descriptors that the texture lesson compares, each for all the blocks of an image at once.

Students can read this file, so it takes another road than their assignment: a bank of the course's filters,
which the assignment forbids, and a table of arcs where they count transitions.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from voisins.donnees.textures import Image
from voisins.filters import correlate

Descriptors = NDArray[np.float64]

WEIGHTS = np.array([[1, 2, 4], [128, 0, 8], [64, 32, 16]])
LBP_BINS = 10
GREY_BINS = 16
NON_UNIFORM = 9

# An arc of n ones, slid round the ring: multiplying by 2 modulo 255 turns a byte by one bit.
_ARCS = {(2**n - 1) * 2**turn % 255: n for n in range(8) for turn in range(8)} | {255: 8}
BIN_OF_CODE = np.array([_ARCS.get(code, NON_UNIFORM) for code in range(256)])


def carte_des_codes(image: Image) -> Image:
    """Les codes LBP de toute une image. Son bord n'en a pas : la carte perd deux lignes et deux colonnes."""
    weights = WEIGHTS[WEIGHTS > 0]
    filters = [1.0 * (weight == WEIGHTS) - (WEIGHTS == 0) for weight in weights]
    return np.asarray((correlate(image, filters) >= 0) @ weights)


def carte_des_cases(image: Image) -> Image:
    """La case de l'histogramme où tombe chaque pixel, ou -1 sur le bord de l'image."""
    return np.pad(BIN_OF_CODE[carte_des_codes(image)], 1, constant_values=-1)


def decouper(image: Image, cote: int) -> Image:
    """Les blocs de `cote` × `cote` pixels, ligne par ligne."""
    height, width = np.shape(image)
    if cote < 2 or height % cote or width % cote:
        raise ValueError(f"Le côté d'un bloc doit valoir au moins 2 et diviser {height} et {width}.")
    return sliding_window_view(image, (cote, cote))[::cote, ::cote].copy().reshape(-1, cote, cote)


def _shares(blocks: Image, bins: int) -> Descriptors:
    counts = (blocks[..., None] == np.arange(bins)).sum(axis=(1, 2))
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def pixels_bruts(image: Image, cote: int) -> Descriptors:
    """Une ligne par bloc : tous ses niveaux de gris, mis bout à bout."""
    return decouper(image, cote).reshape(-1, cote * cote).astype(float)


def histogrammes_de_gris(image: Image, cote: int) -> Descriptors:
    """Une ligne par bloc : la part de ses pixels dans chacun des 16 intervalles de gris."""
    return _shares(decouper(image, cote) * GREY_BINS // 256, GREY_BINS)


def histogrammes_lbp(image: Image, cote: int) -> Descriptors:
    """Une ligne par bloc : la part de ses pixels codés dans chacune des 10 cases LBP."""
    return _shares(decouper(carte_des_cases(image), cote), LBP_BINS)
