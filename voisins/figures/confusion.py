"""The figures of stage 4: training scores, splits, and how to read a confusion matrix."""

from collections import Counter
from random import Random

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from voisins import style
from voisins.donnees.pokemons import Pokemon, table_pokemons

# Students' copies of an earlier lesson call this figure here.
from voisins.figures.essais import apprentissage_et_test as apprentissage_et_test
from voisins.knn import Bilan
from voisins.outils.evaluation import TYPES, apprendre, evaluer, evaluer_un_par_un
from voisins.plan_pokemons import position

_TEST_SIZE = 12
_SPLITS = 500


def _map(axes: Axes, apprentissage: list[Pokemon], k: int, title: str) -> None:
    style.regions(axes, apprendre(apprentissage, k), (0, 120), (20, 210))
    types = [pokemon["type"] for pokemon in apprentissage]
    style.nuage(axes, [position(pokemon) for pokemon in apprentissage], types, TYPES, s=34)
    axes.set(title=title, xlabel="vitesse", ylabel="défense")


@style.dessin("Avec k = 1, chaque Pokémon est dans une région de son type, même si ce type est tiré au sort")
def par_coeur(table: list[Pokemon], tires_au_sort: list[Pokemon]) -> Figure:
    figure = Figure(figsize=(8.4, 4.2))
    left, right = figure.subplots(1, 2, sharey=True)
    _map(left, table, 1, "Les vrais types")
    _map(right, tires_au_sort, 1, "Des types tirés à pile ou face")
    right.set_ylabel("")
    left.legend(loc="upper right")
    return figure


def _right_answers(bilan: Bilan) -> int:
    return sum(row[i] for i, row in enumerate(bilan.matrice))


@style.dessin("Le nombre de bonnes réponses sur 12 varie beaucoup d'un partage à l'autre")
def hasard_du_partage(k: int) -> Figure:
    rng = Random(0)
    decks = (rng.sample(table_pokemons, len(table_pokemons)) for _ in range(_SPLITS))
    tally = Counter(_right_answers(evaluer(deck[_TEST_SIZE:], deck[:_TEST_SIZE], k)) for deck in decks)
    figure = Figure(figsize=(6.2, 3))
    axes = figure.subplots()
    axes.bar_label(axes.bar(list(tally), list(tally.values())), padding=2)
    axes.set(title=f"{_SPLITS} partages au hasard, avec k = {k}", xticks=range(_TEST_SIZE + 1))
    axes.set(xlabel=f"bonnes réponses sur {_TEST_SIZE}", ylabel="nombre de partages", ymargin=0.12)
    return figure


@style.dessin("L'exactitude selon k, comparée à celle du classifieur qui répond toujours Feu")
def face_au_majoritaire() -> Figure:
    ks = range(1, 24, 2)
    size = len(table_pokemons)
    baseline = max(Counter(pokemon["type"] for pokemon in table_pokemons).values()) / size
    figure = Figure(figsize=(6.6, 3.4))
    axes = figure.subplots()
    shares = [_right_answers(evaluer_un_par_un(table_pokemons, k)) / size for k in ks]
    axes.plot(ks, shares, marker="o", label="k-NN, chaque Pokémon mis de côté à son tour")
    axes.axhline(baseline, color=style.GRIS, linestyle="--", label="toujours « Feu »", zorder=1)
    axes.set(xlabel="k", ylabel="exactitude", xticks=ks, ylim=(0.5, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=" %"))
    axes.grid(axis="y")
    axes.legend(loc="lower left")
    return figure


@style.dessin("Matrice de confusion : une ligne par classe réelle, une colonne par classe prédite")
def dessiner_matrice(bilan: Bilan) -> Figure:
    side = 2.4 + 0.26 * len(bilan.classes)
    figure = Figure(figsize=(side + 0.3, side))
    style.matrice(figure.subplots(), bilan.matrice, bilan.classes)
    return figure
