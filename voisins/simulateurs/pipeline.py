"""Stage 5: the whole pipeline, on the points of the PDI+VC book's simulator for EP07_06."""

import os
from pathlib import Path

from autograder import program_sources
from voisins.simulateurs.picture import ScenePicture
from voisins.simulateurs.scene import Axes, Scene, coordinates
from voisins.simulateurs.simulator import Json, Simulator
from voisins.simulateurs.student import shortened
from voisins.simulateurs.student_program import run_student_program

# Each class in French prose, and in the book's inputs.
_WORDS = {"granulaire": "granular", "striée": "listrada", "tachetée": "manchada"}
_MAP_STEP = 4
_SHOWN_LINES = 13


def _named(letter: str, points: list[tuple[int, int, int]]) -> list[Json]:
    return [
        {"name": f"{letter}{i}", "x": x, "y": y, "label": label} for i, (label, x, y) in enumerate(points, 1)
    ]


# Coordinates are whole hundredths, so that equal distances are exactly equal.
_SCENE = Scene(
    Axes((0, 100), (0, 100), 20, "descripteur 1", "descripteur 2"),
    list(_WORDS),
    _named("A", [(0, 70, 70), (0, 25, 85), (1, 85, 50), (1, 60, 15), (2, 30, 30), (2, 15, 55)]),
)
_TESTS = _named("T", [(0, 50, 50), (1, 70, 20), (2, 20, 40)])
_OPENING: Json = {
    "examples": _SCENE.examples,
    "tests": _TESTS,
    "k": 1,
    "metric": "euclidienne",
    "decimals": False,
}


def simulateur_pipeline(*, programme: str | os.PathLike[str] | None = None) -> Simulator:
    """Follow three test examples through the pipeline. A student's EP07_06 runs on the input shown."""
    model = _SCENE.model() | {"tests": _TESTS}
    for look in model["classes"]:
        look["word"] = _WORDS[look["name"]]
    if programme is None:
        return Simulator("pipeline", model, _picture())
    path = Path(programme).absolute()

    def answer(request: Json) -> Json:
        # The file is read again at each request, so each reply says which text it is about.
        return {"sources": program_sources(path)} | _answer(path, request)

    return Simulator("pipeline", model, _picture(), answer, _OPENING, program_sources(path))


def _answer(path: Path, request: Json) -> Json:
    run = run_student_program(path, _program_input(request))
    if "message" in run:
        return run
    reply: Json = {"lines": [shortened(line) for line in run["lines"][:_SHOWN_LINES]]}
    probes = [{"x": x, "y": y, "label": 0} for x, y in _SCENE.axes.lattice(_MAP_STEP)]
    everywhere = run_student_program(path, _program_input(request | {"tests": probes, "decimals": False}))
    predictions = [line.strip() for line in everywhere.get("lines", [])[: len(probes)]]
    words = list(_WORDS.values())
    if len(predictions) == len(probes) and set(predictions) <= set(words):
        reply["map"] = _SCENE.axes.map_of(_MAP_STEP, [words.index(word) for word in predictions])
    return reply


def _program_input(request: Json) -> str:
    """The text that `web/program.js` shows."""
    words = list(_WORDS.values())
    keyword = "manhattan" if request["metric"] == "manhattan" else "euclidiana"
    lines = [f"{len(words)} {' '.join(words)}", f"2 {keyword} {request['k']}"]
    for points in (request["examples"], request["tests"]):
        lines.append(str(len(points)))
        for point in points:
            numbers = (f"{value / 100:.2f}" if request["decimals"] else value for value in coordinates(point))
            lines.append(" ".join([words[point["label"]], *map(str, numbers)]))
    return "\n".join(lines) + "\n"


def _picture() -> ScenePicture:
    classifier = _SCENE.classifier(_OPENING["k"])
    notes = [f"{test['name']} est classé « {classifier.predire(coordinates(test))} »." for test in _TESTS]
    picture = ScenePicture(_SCENE, "Classer des textures", ["Distance euclidienne, k = 1 :", *notes])
    picture.regions(_OPENING["k"])
    picture.neighbourhood(coordinates(_TESTS[0]), _OPENING["k"], _TESTS[0]["name"])
    for test in _TESTS[1:]:
        picture.star(coordinates(test), test["name"])
    return picture
