"""Stage 4: the confusion matrix of a train/test split of the Pokémon."""

from dataclasses import replace
from random import Random

from autograder import function_sources
from voisins.knn import Bilan
from voisins.simulateurs.picture import ScenePicture
from voisins.simulateurs.pokemons import POKEMONS
from voisins.simulateurs.scene import Scene, coordinates
from voisins.simulateurs.simulator import Json, Simulator
from voisins.simulateurs.student import Function, StudentFunction, is_list_of, is_number

# Of each type, so that every split has the table's proportions and no recall is undefined.
_TESTED = {"Feu": 9, "Roche": 3}
_SEEDS = range(30)
_OPENING: Json = {"split": 0, "k": 1, "onTraining": False, "constant": False}


def simulateur_confusion(
    *,
    matrice_confusion: Function | None = None,
    exactitude: Function | None = None,
    rappels: Function | None = None,
) -> Simulator:
    """Score k-NN or the majority baseline, and click a cell of the matrix to see its Pokémon."""
    splits = [_test_rows(Random(seed)) for seed in _SEEDS]

    def answer(request: Json) -> Json:
        result = _evaluate(splits[request["split"]], request)
        checks = []
        if matrice_confusion is not None:
            accepts = is_list_of(is_list_of(is_number))
            own = StudentFunction("matrice_confusion", matrice_confusion, "une liste de lignes", accepts)
            checks.append(own.check([result.reelles, result.predictions, result.classes], result.matrice))
        if exactitude is not None:
            own = StudentFunction("exactitude", exactitude, "un nombre", is_number)
            checks.append(own.check([result.matrice], result.exactitude))
        if rappels is not None:
            own = StudentFunction("rappels", rappels, "une liste de nombres", is_list_of(is_number))
            checks.append(own.check([result.matrice], result.rappels))
        return {"checks": checks}

    has_student = any(function is not None for function in (matrice_confusion, exactitude, rappels))
    model = POKEMONS.model() | {"splits": splits, "settings": _OPENING}
    picture, sources = _picture(splits[0]), function_sources(matrice_confusion, exactitude, rappels)
    return Simulator("confusion", model, picture, answer if has_student else None, _OPENING, sources)


def _test_rows(chance: Random) -> list[int]:
    labels = POKEMONS.labels(POKEMONS.examples)
    rows = sorted(range(len(labels)), key=lambda _: chance.random())
    by_type = ([row for row in rows if labels[row] == name][:count] for name, count in _TESTED.items())
    return sorted(row for own in by_type for row in own)


def _training(tested: list[int]) -> Scene:
    return replace(POKEMONS, examples=[one for row, one in enumerate(POKEMONS.examples) if row not in tested])


def _evaluate(tested: list[int], settings: Json) -> Bilan:
    training = _training(tested)
    samples = training.examples if settings["onTraining"] else [POKEMONS.examples[row] for row in tested]
    labels = POKEMONS.labels(samples)
    if settings["constant"]:
        return Bilan(POKEMONS.classes, labels, ["Feu"] * len(samples))
    return training.classifier(settings["k"]).evaluer([coordinates(sample) for sample in samples], labels)


def _picture(tested: list[int]) -> ScenePicture:
    matrix = _evaluate(tested, _OPENING).matrice
    notes = [f"Les {len(tested)} exemples de test (étoiles) :"] + [
        f"classe réelle {real}, prédite {predicted} : {count}"
        for real, row in zip(POKEMONS.classes, matrix, strict=True)
        for predicted, count in zip(POKEMONS.classes, row, strict=True)
    ]
    picture = ScenePicture(_training(tested), "Où le modèle se trompe-t-il ?", notes)
    picture.regions(_OPENING["k"])
    for row in tested:
        picture.star(coordinates(POKEMONS.examples[row]))
    return picture
