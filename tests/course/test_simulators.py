"""The Python side of the simulators, the course's k-NN and the quizzes. Clicks are in tests/browser."""

import base64
import itertools
import math
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier

import voisins
from voisins import simulateurs
from voisins.donnees.pokemons import table_pokemons
from voisins.knn import Bilan, Classifieur
from voisins.quiz import Quiz, quiz
from voisins.simulateurs import student, textures

BANKS = sorted((Path(voisins.__file__).parent / "questions").glob("*.toml"))
points = st.tuples(*[st.integers(-9, 9)] * 3)
labels = st.sampled_from("abc")


def reply(simulator):
    return simulator.opening["reply"]


@given(st.lists(st.tuples(points, labels), min_size=2, max_size=9), points, st.integers(1, 8), st.booleans())
def test_knn_agrees_with_scikit_learn_unless_the_last_place_is_tied(examples, point, k, manhattan):
    assume(k < len(examples))
    known, names = zip(*examples, strict=True)
    ours = Classifieur(known, names, k, "manhattan" if manhattan else "euclidienne", classes="abc")
    ranking = ours.classement(point)
    assume(ranking[k - 1].distance != ranking[k].distance)
    theirs = KNeighborsClassifier(k, p=1 if manhattan else 2, algorithm="kd_tree").fit(known, names)
    assert ours.predire(point) == theirs.predict([point])[0]


def test_knn_gives_ties_to_the_first_read_then_to_the_first_declared():
    known, names = [(1,), (-1,), (5,)], ["b", "a", "c"]
    assert Classifieur(known, names, 1, classes="abc").predire((0,)) == "b"
    assert Classifieur(known, names, 2, classes="cab").predire((0,)) == "a"


@given(st.lists(st.tuples(labels, labels), min_size=1))
def test_scores_follow_from_scikit_learn_s_matrix(pairs):
    real, predicted = zip(*pairs, strict=True)
    result = Bilan("cab", real, predicted)
    matrix = confusion_matrix(real, predicted, labels=list("cab"))
    assert result.matrice == matrix.tolist()
    assert result.exactitude == matrix.trace() / len(pairs)
    for ours, totals in [(result.rappels, matrix.sum(1)), (result.precisions, matrix.sum(0))]:
        assert ours == [matrix[i, i] / total if total else None for i, total in enumerate(totals)]


@pytest.mark.parametrize("bank", BANKS, ids=lambda path: path.stem)
def test_every_quiz_has_a_right_choice_and_explains_them_all(bank):
    for name, question in tomllib.loads(bank.read_text(encoding="utf-8")).items():
        kinds = [set(choice) - {"texte"} for choice in question["choix"]]
        assert kinds.count({"juste"}) == 1, name
        assert kinds.count({"faux"}) == len(kinds) - 1 >= 1, name
        page = ElementTree.fromstring(quiz(bank.stem, name)._repr_html_())
        assert len(page.findall("details")) == len(kinds)


def test_quiz_text_stays_text():
    page = Quiz([{"question": "<b>a</b> `x ** 2 ** y` **ou** ?", "choix": []}])._repr_html_()
    assert "&lt;b&gt;a&lt;/b&gt; <code>x &#42;&#42; 2 &#42;&#42; y</code> <strong>ou</strong>\u00a0?" in page


def blank(coord1, coord2):
    raise NotImplementedError


def with_gaps(coord1, coord2):
    dx = ...
    return dx**2


def by_hand(a, b):
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2)


def crashing(coord1, coord2):
    return coord1[2]


def endless(coord1, coord2):
    while True:
        pass


def chatty(coord1, coord2):
    while True:
        print("coucou" * 100)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (blank, "reste à compléter"),
        (with_gaps, "reste à compléter"),
        (crashing, "« return coord1[2] » avec l'erreur IndexError"),
        (endless, "boucle sans fin"),
        (chatty, "trop de texte"),
        (lambda a, b: print(1), "return"),
        (lambda a, b: "loin", "renvoie 'loin', au lieu de renvoyer un nombre"),
        (lambda a, b: math.nan, "un nombre"),
        (lambda a, b: object(), "un nombre"),
        (lambda a, b: sys.exit(), "SystemExit"),
        (lambda a: 0, "TypeError"),
        (29, "TypeError"),
        (lambda a, b: math.dist(a, b), "ne sera pas accepté par le test"),
    ],
)
def test_a_broken_function_gets_one_sentence_and_spares_the_other(function, words, capsys):
    simulator = simulateurs.simulateur_distances(distance_euclidienne=by_hand, distance_manhattan=function)
    right, broken = reply(simulator)["checks"]
    assert right["right"]
    assert words in broken["message"]
    assert capsys.readouterr().out == ""


def test_a_long_wrong_table_is_shown_where_it_differs():
    def table_distance(new):
        rows = [((one["vitesse"], one["defense"]), one["type"]) for one in table_pokemons]
        table = [(math.dist(new.values(), place), kind) for place, kind in rows]
        return [*table[:30], (0, "Feu"), *table[31:]]

    [check] = reply(simulateurs.simulateur_voisins(table_distance=table_distance))["checks"]
    assert (check["right"], check["shown"]) == (False, "(0, 'Feu') à l'indice 30")


def test_a_function_that_empties_the_table_is_told_and_does_no_harm():
    [check] = reply(simulateurs.simulateur_voisins(table_distance=lambda _: table_pokemons.clear()))["checks"]
    assert "modifie table_pokemons" in check["message"]
    assert len(table_pokemons) == 37


def test_a_function_that_fails_only_elsewhere_on_the_map_is_told_so():
    simulator = simulateurs.simulateur_prediction(
        prediction_kpp=lambda new, k: ["Feu"][new["defense"] // 200]
    )
    here, elsewhere = reply(simulator)["checks"]
    assert here["right"]
    assert "ailleurs sur la carte" in elsewhere["message"]
    assert "IndexError" in elsewhere["message"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (None, "n'existe pas encore"),
        ("# Écrivez votre code ici\nraise NotImplementedError", "reste à compléter"),
        ("print(", "SyntaxError"),
        ("int(input())", "« int(input()) » avec l'erreur ValueError"),
        ("x = 1", "n'affiche rien"),
        ("while True: pass", "boucle sans fin"),
    ],
)
def test_a_broken_program_gets_one_sentence(code, words, tmp_path):
    path = tmp_path / "EP07_06.py"
    if code:
        path.write_text(code, encoding="utf-8")
    assert words in reply(simulateurs.simulateur_pipeline(programme=path))["message"]


@pytest.mark.parametrize(
    ("stalls", "words"),
    [
        (range(9, 10), None),
        (range(9, 10**6), "sur le bloc (1, 0), met trop"),
        (range(3, 10**6, 3), "Lente ne veut"),
    ],
    ids=["slow", "endless", "too slow"],
)
def test_a_slow_histogram_is_given_more_time_and_never_accused(stalls, words, monkeypatch):
    monkeypatch.setattr(student, "SECONDS", 0.3)
    calls = itertools.count()

    def histogramme_bloc(image, i, j, cote):
        if next(calls) in stalls:
            endless(i, j)
        return [0.1] * 10

    result = reply(textures.simulateur_mosaique(histogramme_bloc=histogramme_bloc))
    if words is None:
        assert len(result["value"]) == 64
    else:
        assert words in result["message"]


@pytest.mark.parametrize(
    ("options", "words"),
    [({"k": 0}, "entre 1 et 37"), ({"nouveau": (500, 3)}, "nouveau doit être un couple")],
)
def test_settings_off_the_map_are_refused(options, words):
    with pytest.raises(ValueError, match=words):
        simulateurs.simulateur_voisins(**options)


@pytest.mark.parametrize("name", simulateurs.__all__)
def test_the_still_picture_is_well_formed(name):
    encoded = re.search(r'svg\+xml;base64,([^"]+)"', getattr(simulateurs, name)().html())[1]
    assert len(ElementTree.fromstring(base64.b64decode(encoded)).findall(".//{*}path")) >= 4


@pytest.mark.parametrize(("b", "heights"), [((80, 58), ["-14", "24"]), ((80, 70), ["24", "-14"])])
def test_the_names_in_the_picture_of_distances_keep_clear_of_the_paths(b, heights):
    encoded = re.search(r'svg\+xml;base64,([^"]+)"', simulateurs.simulateur_distances(b=b).html())[1]
    texts = ElementTree.fromstring(base64.b64decode(encoded)).findall(".//{*}text")
    assert [text.get("y") for text in texts if text.text in ("A", "B")] == heights


def test_stages_1_to_5_need_the_standard_library_alone(root):
    code = (
        "from voisins import quiz, simulateurs\n"
        "for name in simulateurs.__all__: assert '<script>' in getattr(simulateurs, name)()._repr_html_()"
    )
    subprocess.run([sys.executable, "-S", "-c", code], cwd=root, check=True)
