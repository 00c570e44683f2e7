"""Stage 7: the code of one window, histograms under a changing light, and a mosaic classified by blocks."""

import base64
from itertools import product

import numpy as np

from autograder import Outcome, function_sources
from voisins.donnees.textures import PHOTOS, SYNTHETIQUES, Image, mosaique, synthetique, zone_apprentissage
from voisins.outils.textures import BIN_OF_CODE, LBP_BINS, carte_des_codes
from voisins.simulateurs.picture import GreyPicture
from voisins.simulateurs.simulator import Json, Simulator, class_looks
from voisins.simulateurs.student import Function, StudentFunction, failure, is_list_of, is_number

_WINDOW = [[80, 50, 20], [10, 50, 90], [70, 30, 40]]
_IMAGE_SIDE = 128
_BLOCK_SIDE = 16
_K = 5
# How many times the student's function is given its time limit, to get through the mosaic.
_ROUNDS = 5


def simulateur_lbp(*, code_lbp: Function | None = None) -> Simulator:
    """Edit a 3 × 3 window, and see its bits, code and bin beside the student's code."""

    def answer(window: list[list[int]]) -> Json:
        assert code_lbp is not None
        own = StudentFunction("code_lbp", code_lbp, "un entier", is_number)
        return {"checks": [own.check([window], carte_des_codes(np.array(window)).item())]}

    code = carte_des_codes(np.array(_WINDOW)).item()
    picture = GreyPicture({f"code {code}, case {BIN_OF_CODE[code]}": _WINDOW})
    model = {"view": "lbp", "window": _WINDOW}
    sources = function_sources(code_lbp)
    return Simulator("textures", model, picture, None if code_lbp is None else answer, _WINDOW, sources)


def simulateur_lumiere() -> Simulator:
    """Change the light, noise or orientation of a texture, and see what its two histograms do."""
    images = {name: _training_image(name) for name in PHOTOS}
    images |= {name: synthetique(name) for name in SYNTHETIQUES}
    textures = {name: _packed(image) for name, image in images.items()}
    model = {"view": "lumiere", "textures": textures, "first": "gravier"}
    gravel = images["gravier"]
    picture = GreyPicture({"lumière à 100 %": gravel.tolist(), "lumière à 50 %": (gravel // 2).tolist()})
    return Simulator("textures", model, picture)


def simulateur_mosaique(*, histogramme_bloc: Function | None = None) -> Simulator:
    """Classify each block of a mosaic and inspect the errors, with the student's histograms if given."""
    image, labels = mosaique()
    training = [_training_image(name) for name in PHOTOS]
    model = {
        "view": "mosaique",
        "classes": class_looks(PHOTOS),
        "mosaic": _packed(image),
        "truth": _packed(np.argmax([labels == name for name in PHOTOS], axis=0)),
        "training": [_packed(each) for each in training],
        "side": _BLOCK_SIDE,
        "k": _K,
    }
    picture = GreyPicture({"la mosaïque à classer": image.tolist()})
    if histogramme_bloc is None:
        return Simulator("textures", model, picture)

    def answer(_request: None) -> Json:
        return _student_histograms(histogramme_bloc, image)

    return Simulator("textures", model, picture, answer, None, function_sources(histogramme_bloc))


def _training_image(name: str) -> Image:
    return zone_apprentissage(name)[:_IMAGE_SIDE, :_IMAGE_SIDE]


def _packed(image: Image) -> str:
    """A square image as `unpacked` in web/images.js reads it."""
    return base64.b64encode(image.astype(np.uint8).tobytes()).decode()


def _is_histogram(value: object) -> bool:
    return isinstance(value, list) and len(value) == LBP_BINS and all(map(is_number, value))


def _student_histograms(function: Function, image: Image) -> Json:
    """The student's histogram of every block, or a message."""
    name, wanted, rows = "histogramme_bloc", f"une liste de {LBP_BINS} nombres", image.tolist()
    first = StudentFunction(name, function, wanted, _is_histogram).attempt(rows, 0, 0, _BLOCK_SIDE)
    if "message" in first:
        return first

    places = list(product(range(len(rows) // _BLOCK_SIDE), repeat=2))
    histograms: list[object] = []

    # One guarded call for many blocks: copying the image for each would take longer than describing it.
    def remaining_blocks(image: list[list[int]]) -> list[object]:
        for i, j in places[len(histograms) :]:
            histograms.append(function(image, i, j, _BLOCK_SIDE))
        return histograms

    own = StudentFunction(name, remaining_blocks, f"{wanted} par bloc", is_list_of(_is_histogram))
    for _ in range(_ROUNDS):
        done = len(histograms)
        result = own.attempt(rows)
        if result.get("message") != failure(Outcome("timeout")):
            return result
        if len(histograms) == done:
            return result | {"message": f"sur le bloc {places[done]}, {result['message']}"}
    slow = f"n'a décrit que {len(histograms)} blocs sur {len(places)} dans le temps du simulateur."
    return {"name": name, "message": f"{slow} Lente ne veut pas dire fausse : fiez-vous à son test."}
