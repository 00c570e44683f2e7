"""The figures of stage 5."""

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voisins import style
from voisins.donnees.vignettes import CLASSES, Vignette, histogramme_couleurs, histogramme_plages

# Students' copies of an earlier lesson call this figure here.
from voisins.figures.essais import erreurs as erreurs
from voisins.knn import Classifieur

Examples = tuple[Sequence[Vignette], Sequence[str]]

_LOOKS = style.apparences(CLASSES)
_RUN_LENGTHS = ["1", "2", "3", "4", "5+"]
_K_VALUES = [1, 3, 5, 9, 15, 25, 35, 45]
_STEPS = [
    ("Décrire", "une image devient\nH nombres", "étapes 1 et 5"),
    ("Mesurer", "la distance à\nchaque exemple", "étape 1"),
    ("Sélectionner", "les k plus\nproches voisins", "étape 2"),
    ("Voter", "la classe\nprédite", "étape 3"),
    ("Évaluer", "une matrice,\nune exactitude", "étape 4"),
]


@style.dessin("Le pipeline : décrire, mesurer, sélectionner, voter, évaluer")
def chaine() -> Figure:
    figure = Figure(figsize=(9, 1.9))
    axes = figure.subplots()
    axes.set(xlim=(-0.5, len(_STEPS) - 0.5), ylim=(0, 1))
    axes.set_axis_off()
    accent = style.COULEURS[0]
    for place, (verb, result, stage) in enumerate(_STEPS):
        axes.bar(place, 0.72, 0.86, bottom=0.04, color=accent, alpha=0.11)
        axes.text(place, 0.62, verb, ha="center", va="center", weight="bold", size=12)
        axes.text(place, 0.38, result, ha="center", va="center", size=9.5)
        axes.text(place, 0.13, stage, ha="center", va="center", size=9, color=style.GRIS)
        if place > 0:
            axes.plot(place - 0.5, 0.4, marker=">", color=accent, markersize=8)
    axes.plot([0.57, 0.57, 3.43, 3.43], [0.8, 0.85, 0.85, 0.8], color=style.GRIS, linewidth=1)
    axes.text(2, 0.89, "k-NN, pour chaque exemple de test", ha="center", size=9.5, color=style.GRIS)
    return figure


def _thumbnail(axes: Axes, image: Vignette) -> None:
    axes.imshow(image, cmap="gray", vmin=-0.15, vmax=1.08)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)


@style.dessin("Six vignettes de chaque texture : granulaire, striée et tachetée")
def galerie(images: Sequence[Vignette], etiquettes: Sequence[str]) -> Figure:
    figure = Figure(figsize=(7.4, 3.3))
    for name, row in zip(CLASSES, figure.subplots(3, 6), strict=True):
        own = [image for image, label in zip(images, etiquettes, strict=True) if label == name]
        for axes, image in zip(row, own, strict=False):
            _thumbnail(axes, image)
        row[0].set_ylabel(name, rotation=0, ha="right", va="center", weight="bold")
    return figure


@style.dessin("Une vignette de chaque texture, son histogramme des couleurs et son histogramme des plages")
def histogrammes(images: Sequence[Vignette], etiquettes: Sequence[str]) -> Figure:
    figure = Figure(figsize=(7.4, 4.4))
    rows = figure.subplots(3, 3, width_ratios=[1, 1.2, 2.4])
    for name, (picture, colours, runs) in zip(CLASSES, rows, strict=True):
        image = images[etiquettes.index(name)]
        _thumbnail(picture, image)
        picture.set_ylabel(name, weight="bold")
        for axes, bins, shares in [
            (colours, ["noir", "blanc"], histogramme_couleurs(image)),
            (runs, _RUN_LENGTHS, histogramme_plages(image)),
        ]:
            bars = axes.bar(bins, shares, color=_LOOKS[name].couleur)
            axes.bar_label(bars, [style.nombre(share) for share in shares], size=9)
            axes.set(ylim=(0, 1), yticks=[])
            axes.spines["left"].set_visible(False)
    rows[0][1].set_title("Couleurs (H = 2)")
    rows[0][2].set_title("Plages (H = 5)")
    rows[2][2].set_xlabel("longueur de la plage, en pixels")
    return figure


def exactitudes(
    apprentissage: Examples, test: Examples, decrire: Callable[[Vignette], list[float]], metrique: str
) -> dict[int, float | None]:
    """The accuracy on the test examples, for each k of the figure."""
    known, unknown = ([decrire(image) for image in images] for images, _ in (apprentissage, test))
    return {
        k: Classifieur(known, apprentissage[1], k, metrique, CLASSES).evaluer(unknown, test[1]).exactitude
        for k in _K_VALUES
        if k <= len(known)
    }


@style.dessin("L'exactitude selon k, pour chaque histogramme et chaque distance")
def reglages(apprentissage: Examples, test: Examples) -> Figure:
    figure = Figure(figsize=(8, 3.3))
    pair = figure.subplots(1, 2, sharey=True)
    descriptors = {
        "Histogramme des couleurs": histogramme_couleurs,
        "Histogramme des plages": histogramme_plages,
    }
    for axes, (title, describe) in zip(pair, descriptors.items(), strict=True):
        for metric, name, line in [("euclidienne", "euclidienne", "o-"), ("manhattan", "Manhattan", "^--")]:
            scores = exactitudes(apprentissage, test, describe, metric)
            axes.plot(list(scores), list(scores.values()), line, label=name, markersize=5)
        axes.axhline(1 / len(CLASSES), color=style.GRIS, linestyle=":", label="au hasard")
        axes.set(title=title, xlabel="k", ylim=(0, 1.03), xticks=list(scores))
        axes.grid(axis="y")
    pair[0].set_ylabel("exactitude sur le test")
    pair[0].legend(loc="upper right")
    return figure
