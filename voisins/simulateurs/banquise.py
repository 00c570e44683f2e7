"""Stage 3: « Ours ou phoque ? », a vote among animals that the student places on the ice."""

import functools
from dataclasses import replace

from autograder import function_sources
from voisins.simulateurs.picture import ScenePicture
from voisins.simulateurs.scene import Axes, Scene, coordinates
from voisins.simulateurs.simulator import Json, Simulator
from voisins.simulateurs.student import Function, StudentFunction

_AXES = Axes((0, 100), (0, 76), 10, "position vers l'est", "position vers le nord")
_HERDS = {
    "ours": [(12, 60), (26, 67), (22, 48), (36, 61), (9, 36), (37, 47), (55, 68)],
    "phoque": [(59, 45), (76, 52), (86, 65), (73, 38), (92, 44), (84, 27), (65, 59)],
    "morse": [(47, 25), (29, 19), (48, 9), (14, 10), (67, 14)],
}
_UNKNOWN = {"x": 49, "y": 40}
_MAP_STEP = 4


def simulateur_banquise(
    *,
    morses: bool = False,
    k: int = 3,
    element_majoritaire: Function | None = None,
    vote: Function | None = None,
) -> Simulator:
    """Place animals, move the unknown one and vary k. The student's vote, if given, shades the map."""
    if element_majoritaire is not None and vote is not None:
        raise ValueError("Donnez element_majoritaire ou vote, pas les deux : il n'y a qu'une carte.")
    classes = list(_HERDS)[: 3 if morses else 2]
    examples = [{"x": x, "y": y, "label": i} for i, name in enumerate(classes) for x, y in _HERDS[name]]
    scene = Scene(_AXES, classes, examples)
    title = "Ours, phoque ou morse ?" if morses else "Ours ou phoque ?"
    winner = scene.classifier(k).predire(coordinates(_UNKNOWN))
    picture = ScenePicture(scene, title, [f"Pour k = {k}, l'inconnu est classé « {winner} »."])
    picture.regions(k)
    picture.neighbourhood(coordinates(_UNKNOWN), k)

    any_leader = vote is None
    name, function = ("element_majoritaire", element_majoritaire) if any_leader else ("vote", vote)
    opening = {"examples": examples, "point": _UNKNOWN, "k": k}
    model = scene.model() | opening | {"anyLeader": any_leader}
    if function is None:
        return Simulator("banquise", model, picture)
    own = StudentFunction(name, function, "le nom d'un animal", lambda value: value in classes)
    answer = _Voter(scene, own, any_leader).answer
    return Simulator("banquise", model, picture, answer, opening, function_sources(function))


class _Voter:
    """Puts the labels of the right neighbours to the student's vote."""

    def __init__(self, scene: Scene, own: StudentFunction, any_leader: bool) -> None:
        self._scene = scene
        self._own = own
        self._any_leader = any_leader
        self._whole_map = functools.lru_cache(maxsize=32)(self._vote_everywhere)

    def answer(self, request: Json | None) -> Json:
        if request is None:
            return {"message": "Il n'y a aucun voisin à faire voter."}
        point, k = coordinates(request["point"]), request["k"]
        classifier = replace(self._scene, examples=request["examples"]).classifier(k)
        labels = [neighbour.etiquette for neighbour in classifier.voisins(point)]
        leaders = classifier.en_tete(point)
        check = self._own.check(self._arguments(labels), *(leaders if self._any_leader else leaders[:1]))
        if "message" in check:
            return {"checks": [check]}
        animals = tuple((*coordinates(example), example["label"]) for example in request["examples"])
        return self._scene.reply_with_map(check, self._whole_map(animals, k), _MAP_STEP)

    def _arguments(self, labels: list[str]) -> list[object]:
        return [labels] if self._any_leader else [labels, self._scene.classes]

    def _vote_everywhere(self, animals: tuple[tuple[int, int, int], ...], k: int) -> Json:
        examples = [{"x": x, "y": y, "label": label} for x, y, label in animals]
        classifier = replace(self._scene, examples=examples).classifier(k)
        neighbourhoods = map(classifier.voisins, _AXES.lattice(_MAP_STEP))
        return self._own.attempt_all(
            [self._arguments([one.etiquette for one in own]) for own in neighbourhoods]
        )
