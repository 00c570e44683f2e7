"""The figures of stage 6 on scaling and validation."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from voisins import style
from voisins.donnees.manchots import BEC_ET_MASSE, DESCRIPTEURS, ESPECES
from voisins.outils.prediction import predire
from voisins.validation import (
    NB_PLIS,
    NOMBRES_D_EXEMPLES,
    VALEURS_DE_K,
    Labels,
    Table,
    apprendre_sur,
    exactitudes_des_plis,
    reciter,
    scores_z,
)

_BILL, _MASS = BEC_ET_MASSE
_MASSES, _BILLS = np.linspace(2500, 6500, 130), np.linspace(30, 62, 110)


def _scatter(axes: Axes, X: Table, y: Labels, across: int, up: int) -> None:
    names = [ESPECES[label] for label in y]
    style.nuage(axes, X[:, [across, up]].tolist(), names, ESPECES, s=24, linewidths=0.4)
    axes.set(xlabel=DESCRIPTEURS[across], ylabel=DESCRIPTEURS[up])


def accuracy_axis(axes: Axes, lowest: float) -> None:
    axes.set(ylabel="exactitude", ylim=(lowest, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=" %"))
    axes.grid(axis="y")


@style.dessin("Les trois espèces de manchots forment trois groupes, selon leurs quatre mesures")
def carte_manchots(X: Table, y: Labels) -> Figure:
    figure = Figure(figsize=(8.8, 3.9))
    left, right = figure.subplots(1, 2)
    _scatter(left, X, y, _MASS, _BILL)
    _scatter(right, X, y, 2, 1)
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=3, markerscale=1.6)
    return figure


@style.dessin(
    "En valeurs brutes, les régions sont des bandes de masse ; en scores z, elles suivent les espèces"
)
def avec_et_sans_echelle(X: Table, y: Labels, k: int) -> Figure:
    known = X[:, [_MASS, _BILL]]
    grid = np.stack(np.meshgrid(_MASSES, _BILLS), axis=-1).reshape(-1, 2)
    spaces = {"Valeurs brutes": (known, grid), "Scores z": (scores_z(known, known), scores_z(grid, known))}
    figure = Figure(figsize=(8.8, 3.9))
    for axes, (title, (learnt, asked)) in zip(figure.subplots(1, 2), spaces.items(), strict=True):
        predicted = predire(learnt, y, asked, k).reshape(len(_BILLS), len(_MASSES))
        for label, look in enumerate(style.apparences(ESPECES).values()):
            axes.contourf(_MASSES, _BILLS, predicted == label, [0.5, 1.5], colors=[look.couleur], alpha=0.2)
        _scatter(axes, X, y, _MASS, _BILL)
        axes.set_title(f"{title}, k = {k}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, markerscale=1.6)
    return figure


@style.dessin("Cinq tours : chaque pli sert une fois à la validation, et le test reste sous clé")
def schema_des_plis() -> Figure:
    learnt = {"facecolor": "#dfe0fb", "edgecolor": "white"}
    held = {"facecolor": style.COULEURS[1], "edgecolor": "white", "hatch": "//"}
    figure = Figure(figsize=(7.6, 2.9))
    axes = figure.subplots()
    for turn in range(NB_PLIS):
        for fold in range(NB_PLIS):
            axes.bar(fold, 0.84, 0.97, turn - 0.42, **(held if fold == turn else learnt))  # type: ignore[arg-type]
    axes.bar(NB_PLIS + 1, NB_PLIS - 0.16, 2.5, -0.42, color="#e8eaf0")
    axes.text(NB_PLIS + 1, (NB_PLIS - 1) / 2, "test\nsous clé jusqu'à la fin", ha="center", va="center")
    axes.set_xticks(range(NB_PLIS), [f"pli {fold}" for fold in range(NB_PLIS)])
    axes.set_yticks(range(NB_PLIS), [f"tour {turn + 1}" for turn in range(NB_PLIS)])
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.invert_yaxis()
    keys = [Patch(label="apprentissage", **learnt), Patch(label="validation", **held)]  # type: ignore[arg-type]
    figure.legend(handles=keys, loc="outside lower center", ncols=2, frameon=False)
    return figure


@style.dessin("L'exactitude de validation monte avec k, puis chute ; celle d'apprentissage part de 100 %")
def courbe_de_validation(X: Table, y: Labels) -> Figure:
    figure = Figure(figsize=(7, 3.8))
    axes = figure.subplots()
    recited = [reciter(X, y, k) for k in VALEURS_DE_K]
    axes.plot(VALEURS_DE_K, recited, "s--", color=style.GRIS, markersize=4, label="apprentissage")
    folds = np.array([exactitudes_des_plis(X, y, k) for k in VALEURS_DE_K])
    axes.plot(VALEURS_DE_K, folds.mean(axis=1), "o-", label="validation : moyenne des plis")
    worst, best = folds.min(axis=1), folds.max(axis=1)
    axes.fill_between(VALEURS_DE_K, worst, best, alpha=0.15, linewidth=0, label="du pire pli au meilleur")
    axes.set(xscale="log", xlabel="k (échelle logarithmique)")
    axes.set_xticks(VALEURS_DE_K, [str(k) for k in VALEURS_DE_K])
    axes.minorticks_off()
    accuracy_axis(axes, 0.65)
    axes.text(0.02, 0.04, "← surapprentissage", transform=axes.transAxes, color=style.GRIS)
    axes.text(0.98, 0.04, "sous-apprentissage →", transform=axes.transAxes, color=style.GRIS, ha="right")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 0.12))
    return figure


@style.dessin("L'exactitude de validation monte vite avec le nombre d'exemples, puis plafonne")
def courbe_d_apprentissage(X: Table, y: Labels, k: int) -> Figure:
    recited, validated = np.transpose([apprendre_sur(count, X, y, k) for count in NOMBRES_D_EXEMPLES])
    figure = Figure(figsize=(7, 3.4))
    axes = figure.subplots()
    axes.plot(NOMBRES_D_EXEMPLES, recited, "s--", color=style.GRIS, markersize=4, label="apprentissage")
    axes.plot(NOMBRES_D_EXEMPLES, validated, "o-", label="validation")
    axes.set(xlabel=f"nombre d'exemples d'apprentissage (k = {k})", xticks=NOMBRES_D_EXEMPLES)
    accuracy_axis(axes, 0.4)
    axes.legend(loc="lower right")
    return figure
