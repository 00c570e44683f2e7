"""The figures of stage 07."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from voisins import style
from voisins.donnees.textures import PHOTOS, ZONE, Image, photo
from voisins.outils.textures import BIN_OF_CODE, LBP_BINS, NON_UNIFORM, WEIGHTS, Descriptors

# One code for each bin, and what it looks like.
_MOTIFS = {
    0: "point clair",
    2: "bout de\ntrait clair",
    6: "pointe claire",
    14: "coin clair",
    15: "bord oblique",
    143: "bord droit",
    159: "pointe sombre",
    223: "bout de\ntrait sombre",
    255: "zone plate ou\npoint sombre",
    165: "tout le reste",
}


def _draw_image(axes: Axes, image: Image, title: str) -> None:
    axes.imshow(image, cmap="gray", vmin=0, vmax=255)
    axes.set_title(title)
    axes.set_axis_off()


def _draw_pattern(axes: Axes, code: int, title: str) -> None:
    for (row, column), weight in np.ndenumerate(WEIGHTS):
        bit = bool(code & weight)
        fill, ink = ("#f4f1e4", style.ENCRE) if bit else (style.ENCRE, "white")
        square = Rectangle((column, row), 1, 1, facecolor=fill if weight else "#98a2b3", edgecolor="#c5cad6")
        axes.add_patch(square)
        axes.text(column + 0.5, row + 0.52, f"{bit:d}" if weight else "", ha="center", va="center", color=ink)
    axes.set(xlim=(-0.2, 3.2), ylim=(3.05, -0.05), aspect=1, xticks=[], yticks=[], title=title)
    axes.spines[:].set_visible(False)


@style.dessin("Des images en niveaux de gris, côte à côte")
def montrer(images: Mapping[str, Image]) -> Figure:
    """Des images côte à côte, chacune sous son titre."""
    figure = Figure(figsize=(2 * len(images), 2.2))
    for axes, (title, image) in zip(
        figure.subplots(1, len(images), squeeze=False)[0], images.items(), strict=True
    ):
        _draw_image(axes, image, title)
    return figure


@style.dessin("Brique, gravier et herbe : les zones d'apprentissage et de validation en haut, de test en bas")
def photographies() -> Figure:
    """Les trois photographies, et leurs trois zones."""
    figure = Figure(figsize=(8.4, 3.1))
    for axes, name in zip(figure.subplots(1, 3), PHOTOS, strict=True):
        _draw_image(axes, photo(name), name)
        for left, top, label, colour in (
            (0, 0, "apprentissage", style.COULEURS[4]),
            (ZONE, 0, "validation", style.COULEURS[1]),
            (0, ZONE, "test", "white"),
        ):
            axes.add_patch(
                Rectangle((left + 2, top + 2), ZONE - 5, ZONE - 5, fill=False, color=colour, linewidth=2.5)
            )
            tag = {"facecolor": colour, "edgecolor": "none", "pad": 2}
            axes.text(left + ZONE / 2, top + ZONE - 10, label, ha="center", va="bottom", size=9, bbox=tag)
    return figure


@style.dessin("Des textures et, sous chacune, son histogramme")
def histogrammes(images: Mapping[str, Image], decrire: Callable[[Image, int], Descriptors]) -> Figure:
    """Des images carrées et, sous chacune, l'histogramme qu'en donne `decrire`."""
    figure = Figure(figsize=(0.6 + 2.05 * len(images), 4))
    above, below = figure.subplots(2, len(images), squeeze=False, height_ratios=[5, 4])
    shares = [decrire(image, len(image))[0] for image in images.values()]
    for column, (title, image) in enumerate(images.items()):
        _draw_image(above[column], image, title)
        axes, heights = below[column], shares[column]
        if len(heights) == LBP_BINS:
            axes.bar(range(LBP_BINS), heights, color=[style.COULEURS[0]] * NON_UNIFORM + [style.GRIS])
            axes.set(xticks=range(LBP_BINS), xlabel="case")
        else:
            width = 256 / len(heights)
            axes.bar((np.arange(len(heights)) + 0.5) * width, heights, 0.85 * width, color=style.COULEURS[1])
            axes.set(xticks=[0, 128, 255], xlabel="niveau de gris")
        axes.set_ylim(0, 1.08 * np.max(shares))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=" %"))
        axes.locator_params(axis="y", nbins=4, steps=[1, 2, 5])
        axes.tick_params(labelleft=column == 0)
        axes.grid(axis="y")
    below[0].set_ylabel("part des pixels")
    return figure


@style.dessin("Un motif par case : de 0 à 8 bits à 1 qui se suivent, puis un motif non uniforme")
def dix_cases() -> Figure:
    """Un exemple de motif pour chaque case de l'histogramme LBP."""
    figure = Figure(figsize=(7.6, 4))
    for axes, (code, name) in zip(figure.subplots(2, 5).flat, _MOTIFS.items(), strict=True):
        _draw_pattern(axes, code, f"case {BIN_OF_CODE[code]}")
        axes.set_xlabel(name)
    return figure


@style.dessin("L'exactitude de chaque descripteur selon la lumière")
def courbes_de_lumiere(gains: Sequence[float], exactitudes: Mapping[str, Sequence[float]]) -> Figure:
    """Une courbe par descripteur : l'exactitude sur les blocs de validation, pour chaque gain."""
    figure = Figure(figsize=(8, 3.7))
    axes = figure.subplots()
    for (name, values), look in zip(
        exactitudes.items(), style.apparences(list(exactitudes)).values(), strict=True
    ):
        axes.plot(gains, values, color=look.couleur, marker=look.marqueur, label=name, clip_on=False)
    axes.axhline(1 / len(PHOTOS), color=style.GRIS, linestyle="--", label="toujours la même classe")
    axes.axvline(1, color=style.GRIS, linewidth=0.8, zorder=0)
    axes.set(ylim=(0, 1), xlabel="gain (1 : la lumière de l'apprentissage)", ylabel="exactitude")
    axes.yaxis.set_major_formatter(PercentFormatter(1, symbol=" %"))
    axes.grid(axis="y")
    figure.legend(loc="outside right center")
    return figure
