"""Maps of the Pokémon. Both axes have the same scale, so that what looks nearest is nearest."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voisins import style
from voisins.donnees.pokemons import table_pokemons
from voisins.knn import Point
from voisins.plan_pokemons import classifieur_pokemons, position

SPEEDS = (0, 120)
DEFENCES = (25, 210)


def _map(axes: Axes, size: int = 60) -> None:
    points = [position(pokemon) for pokemon in table_pokemons]
    style.nuage(axes, points, [pokemon["type"] for pokemon in table_pokemons], s=size)
    axes.set(xlabel="vitesse", ylabel="défense", xlim=SPEEDS, ylim=DEFENCES, aspect="equal")


@style.dessin(
    "Les Pokémon selon leur vitesse et leur défense. Les Feu sont plutôt rapides et fragiles, "
    "les Roche plutôt lents et solides. Une étoile marque chaque Pokémon mystère."
)
def carte_pokemons(**mysteres: Point) -> Figure:
    """La carte des Pokémon, avec une étoile par Pokémon mystère : `carte_pokemons(X=(30, 100))`."""
    figure = Figure(figsize=(4.6, 6.2))
    axes = figure.subplots()
    _map(axes)
    for number, (name, (x, y)) in enumerate(mysteres.items()):
        style.inconnu(axes, (x, y), None if number else "mystère")
        axes.annotate(name, (x, y), xytext=(9, 4), textcoords="offset points", weight="bold", size=13)
    axes.grid()
    axes.legend(loc="upper right")
    return figure


@style.dessin("La carte des Pokémon pour plusieurs valeurs de k. Le fond a la couleur du type prédit.")
def regions_selon_k(*valeurs_de_k: int) -> Figure:
    """Une carte par valeur de k : `regions_selon_k(1, 5, 25)`."""
    figure = Figure(figsize=(2.8 * len(valeurs_de_k), 4.8))
    panels = figure.subplots(1, len(valeurs_de_k), sharey=True, squeeze=False)[0]
    for axes, k in zip(panels, valeurs_de_k, strict=True):
        style.regions(axes, classifieur_pokemons(k), SPEEDS, DEFENCES)
        _map(axes, size=32)
        axes.set_title(f"k = {k}")
        axes.label_outer()
    panels[-1].legend(loc="upper right")
    return figure
