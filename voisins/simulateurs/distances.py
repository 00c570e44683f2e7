"""Stage 1: two points, and two ways to measure between them."""

from autograder import function_sources
from voisins import style
from voisins.knn import Classifieur, Point
from voisins.simulateurs.picture import ScenePicture
from voisins.simulateurs.scene import Axes, Scene, coordinates
from voisins.simulateurs.simulator import Json, Simulator
from voisins.simulateurs.student import Function, StudentFunction, is_number

_SCENE = Scene(Axes((0, 100), (0, 100), 10, "vitesse", "défense"), classes=[], examples=[])


def simulateur_distances(
    *,
    a: Point = (58, 65),
    b: Point = (80, 58),
    distance_euclidienne: Function | None = None,
    distance_manhattan: Function | None = None,
) -> Simulator:
    """Drag A and B, and see both distances beside those of the student's functions."""
    points = {"a": _SCENE.axes.place("a", a), "b": _SCENE.axes.place("b", b)}
    functions = {
        metric: StudentFunction(f"distance_{metric}", function, "un nombre", is_number)
        for metric, function in [("euclidienne", distance_euclidienne), ("manhattan", distance_manhattan)]
        if function is not None
    }

    def answer(request: Json) -> Json:
        pair = [coordinates(request[name]) for name in "ab"]
        return {"checks": [own.check(pair, _measure(metric, *pair)) for metric, own in functions.items()]}

    picture = _picture(coordinates(points["a"]), coordinates(points["b"]))
    model = _SCENE.model() | {"points": points}
    sources = function_sources(distance_euclidienne, distance_manhattan)
    return Simulator("distances", model, picture, answer if functions else None, points, sources)


def _measure(metric: str, a: Point, b: Point) -> float:
    length = Classifieur([a], ["A"], 1, metric).voisins(b)[0].distance
    return int(length) if metric == "manhattan" else length


def _picture(a: Point, b: Point) -> ScenePicture:
    notes = [
        f"De A ({a[0]}, {a[1]}) à B ({b[0]}, {b[1]}) :",
        f"en ligne droite, {style.nombre(_measure('euclidienne', a, b), 3)} ;",
        f"sur la grille, {_measure('manhattan', a, b)}.",
    ]
    picture = ScenePicture(_SCENE, "Deux façons de mesurer", notes)
    picture.route([a, (b[0], a[1]), b], style.COULEURS[1], 3)
    picture.route([a, b], style.COULEURS[0], 3)
    # The grid's path leaves A sideways and reaches B from A's height: each name goes on the other side.
    picture.star(a, "A", below=b[1] > a[1])
    picture.star(b, "B", below=b[1] < a[1])
    return picture
