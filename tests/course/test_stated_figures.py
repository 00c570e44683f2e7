"""Each figure of a lesson, a quiz, a statement or a key, computed again and looked for in the text."""

import doctest
import math
import re
import subprocess
import sys
from collections import Counter
from itertools import combinations
from random import Random

import nbformat
import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from tests.course.stages import STAGES
from voisins.donnees import textures, vignettes
from voisins.donnees.chiffres import charger_chiffres
from voisins.donnees.manchots import BEC_ET_MASSE, charger_manchots
from voisins.donnees.pokemons import table_pokemons
from voisins.figures.pipeline import exactitudes
from voisins.knn import Bilan, Classifieur
from voisins.outils import textures as describe
from voisins.outils.evaluation import TYPES, evaluer, evaluer_un_par_un, position
from voisins.outils.prediction import predire
from voisins.simulateurs import simulateur_banquise, simulateur_confusion, simulateur_pipeline
from voisins.style import nombre
from voisins.validation import (
    NOMBRES_D_EXEMPLES,
    VALEURS_DE_K,
    apprendre_sur,
    exactitudes_des_plis,
    plis,
    reciter,
    valider,
)

POINTS = [position(pokemon) for pokemon in table_pokemons]
LABELS = [pokemon["type"] for pokemon in table_pokemons]
NAMES = [pokemon["nom"] for pokemon in table_pokemons]
FIRE, ROCK = map(LABELS.count, TYPES)


def percent(share):
    return f"{100 * share:.0f} %"


def thousands(count):
    return f"{count:,}".replace(",", " ")


def manhattan(a, b):
    return sum(abs(x - y) for x, y in zip(a, b, strict=True))


def neighbours(point, k, metric="euclidienne"):
    return [NAMES[one.rang] for one in Classifieur(POINTS, LABELS, k, metric).voisins(point)]


def types_near(point, k):
    return [LABELS[NAMES.index(name)] for name in neighbours(point, k)]


def from_matrix(matrix):
    pairs = [(row, column) for (row, column), count in np.ndenumerate(matrix) for _ in range(count)]
    return Bilan(range(len(matrix)), *zip(*pairs, strict=True))


def output_of(code, text):
    return subprocess.run(
        [sys.executable, "-c", code], input=text, capture_output=True, text=True, check=True
    ).stdout


def blocks(page, cell):
    return re.findall(r"(?s)(?:```text|<pre>)\n(.*?)(?:```|</pre>)", page.cells[cell])


# Every assignment


@pytest.mark.parametrize("stage", STAGES)
def test_the_calls_shown_in_statements_and_docstrings(stage, assignment, master):
    namespace, runner = master(stage).namespace(), doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for cell, text in assignment(stage).cells.items():
        text = re.sub(r'```|"""', "\n", text).replace("…", "...")
        examples = doctest.DocTestParser().get_doctest(
            re.sub(r"(?m)(?<=\])  # .*", "", text), namespace, cell, cell, 0
        )
        assert runner.run(examples).failed == 0


@pytest.mark.parametrize(
    ("stage", "cell", "name"),
    [
        ("03_vote", "enonce-programme", "EP07_01"),
        ("04_confusion", "enonce_EP07_03", "EP07_03"),
        ("05_pipeline", "exemple", "EP07_06"),
        ("05_pipeline", "enonce-palier-afficher", "palier_afficher"),
        ("06_choisir_k", "enonce_EP07_02", "EP07_02"),
        ("07_textures", "enonce-EP07-04", "EP07_04"),
        ("07_textures", "enonce-EP07-07", "EP07_07"),
    ],
)
def test_the_runs_shown_in_statements(stage, cell, name, assignment, master):
    shown = blocks(assignment(stage), cell)
    if len(shown) == 1:
        heading, *lines = shown[0].splitlines()
        cut = heading.index("Sortie")
        shown = ["\n".join(line[side].strip() for line in lines) for side in (slice(cut), slice(cut, None))]
    assert output_of(master(stage).solution(name), shown[0]).strip() == shown[1].strip()


@pytest.mark.parametrize("stage", STAGES)
def test_the_points_announced_are_those_of_the_cells(stage, root, assignment):
    announced, earned, totals = {}, Counter(), Counter()
    for cell in nbformat.read(root / "source" / stage / f"{stage}.ipynb", 4).cells:
        if heading := re.search(r"## Question (\d).*\((\d+)\spoints?\)", cell.source):
            announced[heading[1]] = int(heading[2])
        if points := cell.metadata.get("nbgrader", {}).get("points"):
            earned[max(announced)] += points
            totals[cell.cell_type] += points
    assert earned == announced
    assignment(stage).says("titre", f"{totals['code']} points de code", f"{totals['markdown']} points de ré")
    [row] = [
        line
        for line in (root / "docs/teacher.md").read_text("utf-8").splitlines()
        if line.startswith(f"| `{stage}`")
    ]
    assert f"| {totals['code']} + {totals['markdown']} |" in row


# Stage 1


def test_lesson_1(lesson):
    page, a, b = lesson("01_distances"), (58, 65), (80, 58)
    speed, defence = POINTS[0]
    page.says("vocabulaire", f"sa vitesse, {speed}, et sa défense, {defence}", f"trouver {POINTS[-1][1]}")
    page.says("euclidienne", f"{b[0] - a[0]} en vitesse et {a[1] - b[1]} en défense")
    page.says("manhattan", f"vaut {manhattan(a, b)}, contre environ {nombre(math.dist(a, b), 3)}")
    assert page.run("calcul-euclidienne").endswith(f"{math.dist(a, b)}\n")
    page.says("reponses-simulateur", f"10 et 10, elle vaut environ {nombre(math.hypot(10, 10))}")
    page.says(
        "dimensions", f"{nombre(math.hypot(3, 3))} de O pour l'oiseau, mais à {manhattan((0, 0), (3, 3))}"
    )
    page.says(
        "recette",
        f"4^2}} = {math.hypot(4, 2, 4):g}",
        f"4 = {manhattan((0, 0, 0), (4, 2, 4))}",
        f"dimension {8 * 8}",
    )
    page.says("quiz:flottants", f"`{math.sqrt(2) ** 2 == 2}` ✓")
    for quiz, distance, first, second in [
        ("euclidienne", math.dist, (2, 1), (8, 9)),
        ("manhattan", manhattan, (1, 7), (5, 4)),
        ("dimensions", math.dist, (50, 60, 70, 80), (51, 59, 71, 79)),
    ]:
        page.says(f"quiz:{quiz}", f"{first} et {second}", f"{distance(first, second):g} ✓")
    assert (set(types_near((30, 100), 5)), set(types_near((90, 66), 5))) == ({"Roche"}, {"Feu"})
    assert (42, 72) not in POINTS


def test_assignment_1(assignment):
    page, m, f, r = assignment("01_distances"), (50, 40), (56, 48), (62, 40)
    page.says("enonce-plus-proche", f"M {m}", f"F {f}", f"R {r}")
    page.says(
        "redaction_plus_proche",
        f"8²) = {math.dist(m, f):g} et MR = {math.dist(m, r):g}",
        f"+ 8 = {manhattan(m, f)} et MR = {manhattan(m, r)}",
    )
    page.says("redaction_flottants", str(manhattan((0.1, 0), (0.4, 0))))


# Stage 2


def test_lesson_2(lesson):
    page = lesson("02_voisins")
    page.says("algorithme", f"{len(POINTS)} Pokémon")
    page.says("quiz:combien", f"{len(POINTS)} ✓")
    for name, point in zip(NAMES[:3], POINTS, strict=False):
        page.says(
            "table-des-distances", f"{name} | {point}", f"({int(100 * math.dist(point, (58, 41))) / 100:.2f}…"
        )
    straight, by_streets = neighbours((60, 42), 4), neighbours((60, 42), 4, "manhattan")
    page.says(
        "reponses-simulateur",
        f"Kranidos est {straight.index('Kranidos') + 1}ᵉ",
        f"au {by_streets.index('Kranidos') + 1}ᵉ rang",
        f"{straight[3]} entre",
        f"Chartor, un Feu, est en {POINTS[NAMES.index('Chartor')]}",
    )
    assert types_near((30, 100), 5) == ["Roche"] * 5
    first, second = neighbours((59, 40), 2)
    [distance] = {math.dist(POINTS[NAMES.index(name)], (59, 40)) for name in (first, second)}
    page.says("distances-egales", f"{first} (Feu) et {second} (Roche) sont tous deux à distance {distance:g}")
    page.says("quiz:tranche", f"`{list('abcd')[:2]}` ✓")


def test_assignment_2(assignment):
    page = assignment("02_voisins")
    rows = re.findall(r"\((\d+), (\d+)\) \| (\w+)", page.text("enonce-a-la-main"))
    points = [(int(x), int(y)) for x, y, _ in rows]
    *first, last = (str(manhattan(point, (50, 50))) for point in points)
    nearest = Classifieur(points, [label for *_, label in rows], 3, "manhattan").voisins((50, 50))
    ranked = ", ".join(f"{one.etiquette} (ligne {one.rang + 1})" for one in nearest)
    page.says("redaction_a_la_main", f"{', '.join(first)} et {last}", ranked)
    page.says("redaction_cout", f"= {thousands(50 * 1000)}", f"({thousands(50 * 2000)})")
    # Question 4 rests on the table being in the alphabetical order of its types.
    assert sorted(LABELS) == LABELS


# Stage 3


def test_lesson_3_on_the_pokemon(lesson):
    page = lesson("03_vote")
    page.says("quiz:tous_votent", f"{FIRE} Feu et {ROCK} Roche", f"k = {len(POINTS)}")
    first, second, third = neighbours((58, 41), 3)
    page.says("reponses-pokemons", f"{first} décide seul : Roche", f"{second} et {third} le battent")
    assert types_near((58, 41), 3) == ["Roche", "Feu", "Feu"]
    assert re.findall(r": (.*)", page.run("essai-probabilites")) == ["1.0", "0.6", "0.2"]


def test_lesson_3_on_the_ice(lesson):
    model = simulateur_banquise(morses=True).model
    bears, seals, walruses = (
        [(one["x"], one["y"]) for one in model["examples"] if one["label"] == i] for i in range(3)
    )
    places = [(x, y) for x in range(0, 101, 5) for y in range(0, 76, 5)]

    def ice(k, *herds):
        return Classifieur(sum(herds, []), [i for i, herd in enumerate(herds) for _ in herd], k)

    assert [ice(k, bears, seals).predire((55, 65)) for k in (1, 5)] == [0, 1]
    assert [ice(k, bears, [*seals, (24, 56)]).predire((24, 56)) for k in (1, 3)] == [1, 0]
    has_region = {
        left: {any(map(ice(5, bears, list(kept)).predire, places)) for kept in combinations(seals, left)}
        for left in (2, 3)
    }
    assert has_region == {2: {False}, 3: {True}}
    lesson("03_vote").says("reponses-banquise", "(55, 65)", "Il en reste 2")
    has_tie = [
        any(len(ice(k, bears, seals, walruses).en_tete(place)) > 1 for place in places) for k in (1, 3, 5, 7)
    ]
    assert has_tie == [False, True, True, True]


def test_lesson_3_on_regression(lesson):
    page = lesson("03_vote")
    lengths, masses = (
        list(map(int, re.findall(r"\d+", row)))
        for row in re.findall(r"\((?:cm|kg)\) \|.*", page.text("regression"))
    )
    near, large, giant = KNeighborsRegressor(3).fit(np.c_[lengths], masses).predict([[148], [200], [300]])
    page.says("regression", f"105) / 3 = {near:g} kg", f"80) / 3 = {large:g} kg")
    assert giant == large


def test_assignment_3(assignment):
    page = assignment("03_vote")
    page.says("titre", f"{len(POINTS)} Pokémon connus : {FIRE} Feu et {ROCK} Roche")
    assert types_near((55, 62), 5) == ["Roche"] + ["Feu"] * 4
    page.says(
        "redaction_choix_de_k",
        f"est {neighbours((55, 62), 1)[0]}",
        f"au plus {ROCK} Roche et au moins {19 - ROCK} Feu",
    )


# Stage 4


def test_lesson_4_on_flattering_scores(lesson):
    page = lesson("04_confusion")
    page.run("imports", "sabotage")
    tossed = page.namespace["tires_au_sort"]
    recital = evaluer(tossed, tossed, 1)
    [missed] = [one for one, label in zip(tossed, recital.predictions, strict=True) if label != one["type"]]
    assert evaluer(table_pokemons, table_pokemons, 1).exactitude == 1
    assert POINTS.count(position(missed)) == 2
    page.says("reciter", f"Encore {percent(recital.exactitude)}")
    decks = [Random(seed).sample(tossed, 37) for seed in range(50)]
    assert np.mean([evaluer(deck[:25], deck[25:], 1).exactitude for deck in decks]) == pytest.approx(
        0.5, abs=0.1
    )
    one, three, many = (evaluer_un_par_un(table_pokemons, k) for k in (1, 3, 19))
    assert 0 < three.exactitude - one.exactitude < 0.06
    assert set(many.predictions) == {"Feu"}
    page.says(
        "majoritaire",
        f"on obtient {percent(many.exactitude)}",
        f"{FIRE} des 37",
        f"aussi {percent(FIRE / 37)}",
    )
    page.says("quiz:majoritaire", f"soit {percent(990 / 1000)}", f"ses {1000 - 980} erreurs")


def test_lesson_4_on_the_matrix(lesson):
    page, result = lesson("04_confusion"), evaluer_un_par_un(table_pokemons, 3)
    (_, false_alarms), (missed, found) = result.matrice
    page.says("quiz:case", f"compte le {missed}", f"il y en a {false_alarms} + {missed}")
    wrong = [name for name, a, b in zip(NAMES, LABELS, result.predictions, strict=True) if a != b]
    page.says("mesures", f"{wrong[0]} est une tortue", f"{' et '.join(wrong[1:])} sont")
    f1 = f1_score(LABELS, result.predictions, pos_label="Roche")
    timid = f1_score(LABELS, ["Feu"] * 36 + ["Roche"], pos_label="Roche")
    page.says(
        "f1",
        f"P = {found}/{found + false_alarms} et R = {found}/{ROCK} donnent F1 ≈ {nombre(f1)}",
        f"moyenne, {nombre((1 + 1 / ROCK) / 2)}",
        f"que de {nombre(timid)}",
    )


def test_lesson_4_on_its_simulator(lesson):
    rows = simulateur_confusion().model["splits"][0]
    test = [table_pokemons[row] for row in rows]
    training = [pokemon for pokemon in table_pokemons if pokemon not in test]
    model = Classifieur(list(map(position, training)), [one["type"] for one in training], 1)
    nearest = {one["nom"]: training[model.voisins(position(one))[0].rang] for one in test}
    wrong = {
        one["nom"]: nearest[one["nom"]]["nom"] for one in test if nearest[one["nom"]]["type"] != one["type"]
    }
    assert set(wrong) == {"Feunnec", "Charkos", "Regirock"}
    fire = sum(one["type"] == "Feu" for one in test)
    lost = [k for k in range(1, 16) if evaluer(training, test, k).rappels[1] == 0]
    assert lost == list(range(lost[0], 16))
    lesson("04_confusion").says(
        "reponses-simulateur",
        f"Feunnec est tout près de {wrong['Feunnec']}",
        f"a {wrong['Regirock']} pour voisin",
        f"{percent(fire / len(test))} ({fire} sur {len(test)})",
        f"dès k = {lost[0]}",
        f"{ROCK - len(test) + fire} Roche, contre {FIRE - fire} Feu",
    )


def test_assignment_4(assignment, master):
    page = assignment("04_confusion")
    split = master("04_confusion").namespace()["separer"](table_pokemons, 3)
    one, three, many = (evaluer(*split, k) for k in (1, 3, 15))
    gain = round(100 * (three.exactitude - one.exactitude))
    page.says(
        "enonce_meme_score",
        f"est `{one.matrice}`",
        f"3, `{three.matrice}`",
        f"15, `{many.matrice}`",
        f"{gain} points",
    )
    page.says(
        "redaction_meme_score",
        f"{np.trace(many.matrice)} bonnes réponses sur {len(split[1])}",
        f"(rappel {nombre(one.rappels[1])})",
    )
    page.says("redaction_partage", f"`{evaluer(table_pokemons[:FIRE], table_pokemons[FIRE:], 5).matrice}`")
    counts = re.findall(r"\| (\d+) \| (\d+) \|", page.text("enonce_champignons"))
    for matrix in np.array(counts, int).reshape(2, 2, 2):
        result, found = from_matrix(matrix), matrix[1, 1]
        page.says(
            "redaction_champignons",
            f"exactitude {matrix.trace()}/{matrix.sum()} = {nombre(result.exactitude)} ; "
            f"rappel {found}/{matrix[1].sum()} = {nombre(result.rappels[1])} ; "
            f"précision {found}/{matrix[:, 1].sum()} ≈ {nombre(result.precisions[1])}",
            f"laisse passer {matrix[1, 0]}",
        )


# Stage 5

BOOK_CLASSES = ["granular", "listrada", "manchada"]


@pytest.fixture(scope="module")
def scene():
    """The simulator's training and test examples, in hundredths."""
    model = simulateur_pipeline().model
    return [
        [(BOOK_CLASSES[one["label"]], one["x"], one["y"]) for one in model[part]]
        for part in ("examples", "tests")
    ]


@pytest.fixture(scope="module")
def model_program(master):
    def predictions(training, tests, metric, k, *, unit=1, classes=BOOK_CLASSES):
        lines = [f"3 {' '.join(classes)}", f"2 {metric} {k}"]
        for examples in (training, tests):
            lines += [str(len(examples)), *(f"{name} {x / unit} {y / unit}" for name, x, y in examples)]
        return output_of(master("05_pipeline").solution("EP07_06"), "\n".join(lines)).split()[: len(tests)]

    return predictions


@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize(
    ("metric", "k", "predicted"),
    [
        ("euclidiana", 1, "granular listrada manchada"),
        ("euclidiana", 3, "granular listrada manchada"),
        ("euclidiana", 5, "listrada listrada granular"),
        ("manhattan", 1, "listrada listrada manchada"),
        ("manhattan", 3, "granular listrada manchada"),
        ("manhattan", 5, "listrada listrada listrada"),
    ],
)
def test_the_books_table_holds_in_hundredths_and_in_decimals(
    scene, model_program, metric, k, predicted, unit
):
    assert model_program(*scene, metric, k, unit=unit) == predicted.split()


def test_assignment_5_on_ties(assignment, scene, model_program):
    page, (training, tests) = assignment("05_pipeline"), scene
    page.says(
        "enonce-egalites",
        " | ".join(f"`{name}`" for name, *_ in training),
        " | ".join(str((x, y)) for _, x, y in training),
        f"T1 {tests[0][1:]}",
    )

    def t1(examples, **options):
        return [model_program(examples, tests, "euclidiana", k, **options)[0] for k in (1, 3)]

    b, c = t1(training, classes=BOOK_CLASSES[::-1]), t1(training[::-1])
    page.says(
        "redaction_egalites",
        f"b. Avec k = 1, toujours `{b[0]}`",
        f"Avec k = 3, `{b[1]}`",
        f"c. Avec k = 1, `{c[0]}`",
        f"Avec k = 3, toujours `{c[1]}`",
        f"un programme juste répond `{t1(training[::-1], unit=100)[0]}`",
    )


def test_assignment_5_on_reading(assignment, master):
    page = assignment("05_pipeline")
    read = output_of(master("05_pipeline").solution("palier_lire"), blocks(page, "exemple")[0])
    assert [read] == blocks(page, "enonce-palier-lire")
    page.says("exemple", f"environ {nombre(math.dist((0.85, 0.15), (0.9, 0.1)))}")
    assert math.dist((0.85, 0.15), (0.2, 0.8)) > 0.9
    matrix = np.array([line.split() for line in blocks(page, "enonce-lecture")[0].splitlines()[:3]], int)
    accuracy = from_matrix(matrix).exactitude
    page.says("enonce-lecture", f"Acuracia: {accuracy:.4f}")
    page.says(
        "redaction_lecture",
        f"{matrix.trace()} / {matrix.sum()} = {nombre(accuracy)}",
        f"{matrix[2, 2]} exemples reconnus sur {matrix[2].sum()}. Les {matrix[2, 0]} autres",
    )


def test_lesson_5_on_its_simulator(lesson, scene):
    page, (training, tests) = lesson("05_pipeline"), scene
    points, labels, t1 = [one[1:] for one in training], [one[0] for one in training], tests[0][1:]
    first, second, third = (one.rang + 1 for one in Classifieur(points, labels, 3).voisins(t1))
    page.says(
        "reponses-simulateur",
        f"avec A{first}, A{second} et A{third}",
        f"de {nombre(math.dist(points[0], t1) / 100)} à {nombre(manhattan(points[0], t1) / 100)}",
        f"reste à {nombre(manhattan(points[2], t1) / 100)}",
        "(0,60 ; 0,60)",
    )
    assert all(len(Classifieur(points, labels, 5).en_tete(one[1:])) > 1 for one in tests)
    moved = Classifieur([(60, 60), *points[1:]], labels, 1, "manhattan")
    assert all(moved.predire(one[1:]) == one[0] for one in tests)
    to_a1, to_a5 = map(float, re.findall(r": (.*)", page.run("flottants")))
    assert to_a1 < to_a5


def test_lesson_5_on_thumbnails(lesson):
    page = lesson("05_pipeline")
    ours = page.run("preparation", "galerie", "chaine")
    assert page.run("sklearn-chaine").endswith(ours)
    found = page.namespace
    assert list(found["predictions"]) == found["bilan"].predictions
    training, test = (found["images"], found["etiquettes"]), (found["images_test"], found["etiquettes_test"])
    side = len(training[0][0])
    page.says(
        "decrire",
        f"{side} × {side} pixels",
        f"{len(training[0])} exemples d'apprentissage, et {len(test[0])}",
    )
    page.says("reglages-essai", f"{np.trace(found['bilan'].matrice)} vignettes sur {len(test[0])}")
    page.says("quiz:dimension", f"{manhattan((0.5, 0.5, 0, 0), (0, 0, 0.5, 0.5)):g} ✓")
    metrics = ["euclidienne", "manhattan"]
    assert all(
        max(exactitudes(training, test, vignettes.histogramme_couleurs, m).values()) < 0.5 for m in metrics
    )
    straight, by_streets = (exactitudes(training, test, vignettes.histogramme_plages, m) for m in metrics)
    assert max(round(60 * abs(straight[k] - by_streets[k])) for k in [1, 3, 5, 9, 15]) == 1
    assert straight[45] == by_streets[45] == pytest.approx(1 / 3)


def test_lesson_5_on_scikit_learns_tied_vote():
    points, labels = [[0], [3]], ["tachetée", "granulaire"]
    assert Classifieur(points, labels, 2).predire([1]) == labels[0]
    assert KNeighborsClassifier(2).fit(points, labels).predict([[1]]) == min(labels)


def test_lesson_5_on_histograms():
    assert vignettes.histogramme_plages([[0, 0, 1, 0, 0, 0]]) == [1 / 3, 1 / 3, 1 / 3, 0, 0]
    assert vignettes.histogramme_plages([[1] * 9]) == [0, 0, 0, 0, 1]
    images, labels = vignettes.vignettes(15, 1)
    assert labels[:4] == [*vignettes.CLASSES, "granulaire"]
    granular, striped, spotted, other_granular = map(vignettes.histogramme_plages, images[:4])
    assert (np.argmax(granular), np.argmax(striped)) == (0, 1)
    assert spotted[4] > 4 * max(granular[4], striped[4])
    assert math.dist(granular, other_granular) < math.dist(granular, striped) / 4
    assert all(abs(vignettes.histogramme_couleurs(image)[0] - 0.5) < 0.1 for image in images)


# NumPy and stage 6


def test_the_numpy_lesson(lesson):
    page = lesson("06_bases_numpy")
    page.run("creer", "avec-deux-boucles", "avec-une-boucle", "avec-aucune-boucle", "chronometre")
    found = page.namespace
    new, known, A, B = (found[name] for name in ("nouveaux", "connus", "A", "B"))
    expected = [[manhattan(a, b) for b in known] for a in new]
    for name in ("deux_boucles", "une_boucle", "aucune_boucle"):
        assert found[name](new, known).tolist() == expected
    assert all(
        LABELS[POINTS.index(tuple(point))] == label
        for point, label in zip(known, found["types"], strict=True)
    )
    page.says("reponse-axe", "{}, {}, {} et {}".format(*expected[0]))
    for expression, shape in re.findall(r"\| `(.*)` \| `(.*)` \|", page.cells["les-formes"]):
        assert str(eval(expression, found).shape) == shape
    page.says(
        "bilan-course",
        f"{thousands(len(A) * len(B))} tours, contre {len(A)}",
        f"= {thousands(len(A) * B.size)}",
    )
    page.says("quiz:axe", f"`{np.ones((228, 4)).max(axis=1).shape}` ✓")
    page.says("quiz:diffusion", f"`{np.broadcast_shapes((5, 1, 3), (7, 1))}` ✓")


@pytest.fixture(scope="module")
def penguins():
    X, y = charger_manchots()
    locked = np.arange(len(y)) % 3 == 2
    return X[~locked], y[~locked], X[locked], y[locked]


def test_lesson_6_on_scale(lesson, penguins):
    page, (X, y, _, y_test) = lesson("06_choisir_k"), penguins
    page.says("manchots", f"{len(y) + len(y_test)} manchots")
    page.says("validation", f"{len(y)} manchots")
    bill, mass = X.std(axis=0)[BEC_ET_MASSE]
    page.says("score-z", f"{mass:.0f} g ; le bec, de {nombre(bill, 1)} mm")
    page.says(
        "quiz:unites",
        f"vaut {math.dist((50, 3700), (35, 3700)):g}, contre {math.dist((50, 3700), (50, 3750)):g}",
    )
    assert X[y == 0, 3].mean() == pytest.approx(X[y == 1, 3].mean(), rel=0.03)
    raw, scaled = (valider(X[:, BEC_ET_MASSE], y, 9, standardiser) for standardiser in (False, True))
    assert (raw, scaled - raw) == pytest.approx((0.75, 0.2), abs=0.01)


def test_lesson_6_on_choosing_k(lesson, penguins):
    page, X, y = lesson("06_choisir_k"), penguins[0][:, BEC_ET_MASSE], penguins[1]
    folds = {k: exactitudes_des_plis(X, y, k) for k in VALEURS_DE_K}
    curve = {k: scores.mean() for k, scores in folds.items()}
    best = max(curve, key=curve.get)
    page.says("lire-la-courbe", f"sommet est à k = {best}")
    assert reciter(X, y, 1) == 1
    assert all(1 not in fold.predire(X, 151, True) for fold in plis(X, y))
    page.says(
        "reponses-simulateur",
        f"{(y == 1).sum()} sur {len(y)}",
        f"De {percent(folds[9].min())} à {percent(folds[9].max())}",
        f"atteint {percent(max(valider(X, y, k, False) for k in VALEURS_DE_K))}",
        f"loin des {percent(curve[best])}",
    )
    page.says(
        "lire-la-dispersion",
        f"soit {len(y) * (curve[9] - curve[5]):.0f} manchots",
        f"de {100 * folds[5].std():.0f} à {100 * folds[9].std():.0f} points",
        f"perd {100 * (curve[9] - curve[101]):.0f} points",
    )
    assert curve[9] - curve[5] < 0.01
    assert all(curve[9] - curve[k] < folds[9].std() for k in (3, 5, 15, 25))
    assert (folds[101] < folds[9]).all()
    assert page.run("imports", "charger", "sous-cle", "valider", "pipeline").endswith(
        f": {best}}} validation : {100 * curve[best]:.1f} %\n"
    )


def test_lesson_6_on_the_learning_curve(penguins):
    X, y = penguins[0][:, BEC_ET_MASSE], penguins[1]
    fewest, half, most = (apprendre_sur(count, X, y, 9) for count in (NOMBRES_D_EXEMPLES[0], 90, 180))
    assert fewest[1] < 0.6
    assert 0 < most[1] - half[1] < 0.02
    assert most[0] == pytest.approx(most[1], abs=0.01)


def test_lesson_6_on_leaks_and_dimensions(lesson, penguins):
    page = lesson("06_choisir_k")
    flattered, honest = map(int, re.findall(r"(\d+) %", page.run("imports", "miracle", "nouveaux-patients")))
    assert flattered > 80
    assert abs(honest - 50) < 5
    patients, columns = page.namespace["patients"].shape
    page.says(
        "fuites",
        f"{patients} patients imaginaires : {thousands(columns)} mesures",
        f"{len(page.namespace['colonnes'])} mesures",
    )
    call = re.search(r"`(valider.*?)`", page.cells["reponse-doublons"])[1]
    page.says("reponse-doublons", f"donne {percent(eval(call, page.namespace))}")
    X, y = penguins[:2]
    assert (
        valider(np.c_[X, np.random.default_rng(0).normal(size=(len(y), 256))], y, 5) < valider(X, y, 5) - 0.2
    )
    accuracy = re.search(r"([\d.]+) %", page.run("lire-les-chiffres"))[1]
    images = page.namespace["images"]
    page.says("chiffres", f"{thousands(len(images))} chiffres", f"dimension {images.shape[1]}")
    page.says("vitesse", f"Plus de {int(float(accuracy))} %")


def test_assignment_6(assignment, master, penguins):
    page, solved, (X, y, X_test, y_test) = (
        assignment("06_choisir_k"),
        master("06_choisir_k").namespace(),
        penguins,
    )
    curve = {k: np.mean(solved["validation_croisee"](X, y, k, 5)) for k in VALEURS_DE_K}
    best = max(curve, key=curve.get)
    known, unknown = solved["standardiser"](X, X_test)
    page.says("enonce_choix", f"{len(y)} oiseaux", f"{len(y_test)} oiseaux")
    page.says(
        "redaction_choix",
        f"k = {best}, avec {nombre(curve[best], 3)} en moyenne contre {nombre(curve[1], 3)}",
        f"{(predire(known, y, unknown, best) == y_test).sum()} sur {len(y_test)}",
    )
    assert [round(len(y) * (1 - curve[k])) for k in (best, 1)] == [1, 2]
    assert np.std([0.1, 0.1, 0.1]) != 0

    images, digits = charger_chiffres()
    raw = images[:1200], images[1200:]
    before, after = (
        (predire(a, digits[:1200], b, 1) != digits[1200:]).sum()
        for a, b in (raw, solved["standardiser"](*raw))
    )
    spreads = raw[0].std(axis=0)
    edge, centre = spreads[spreads > 0].min().round(2), spreads.reshape(8, 8)[3, 3].round()
    page.says("enonce_pixels", f"de 0 à {images.max():g}", f"vaut {nombre(edge)}", f"vaut {centre:g}")
    page.says(
        "redaction_pixels",
        f"= {3 / edge:g} sur le bord",
        f"{centre / edge:g} fois",
        f"de {before} à {after} sur {len(raw[1])}",
    )


# Stage 7


def test_lesson_7_on_accuracies(lesson):
    page = lesson("07_textures")
    page.run("imports", "evaluer")
    evaluate, lbp = page.namespace["evaluer"], describe.histogrammes_lbp
    count, pixels = describe.pixels_bruts(textures.zone_test("brique"), 32).shape
    page.says("protocole", f"{count} blocs")
    page.says("pixels", f"{thousands(pixels)} pixels", percent(1 / len(textures.PHOTOS)))
    assert 1 / 3 < evaluate(describe.pixels_bruts) < 0.45
    assert evaluate(describe.histogrammes_de_gris) > 0.7
    assert evaluate(describe.histogrammes_de_gris, 0.5) < 0.36
    assert min(evaluate(lbp, gain) for gain in (0.25, 0.5, 0.75, 1)) > 0.95
    assert max(evaluate(lbp, gain) for gain in (0.1, 2)) < 0.7
    page.says("verdict", f"Avec {describe.LBP_BINS} nombres", "dépasse 95 %")
    assert round(3 * count * (1 - evaluate(lbp, zone=textures.zone_test))) == 1
    page.says("modestie", f"Une seule erreur sur {3 * count} blocs")


def test_lesson_7_on_patterns(lesson):
    page, lbp = lesson("07_textures"), describe.histogrammes_lbp
    page.says("lbp-essais", f"{(describe.BIN_OF_CODE < 9).sum()} seulement sont uniformes", "plus de 70 %")
    assert max(lbp(textures.photo(name), 512)[0, 9] for name in textures.PHOTOS) < 0.3
    assert describe.carte_des_codes(np.array([[9, 0, 9], [0, 9, 0], [0, 0, 0]])).item() == 5
    page.says("quiz:plat", f"{describe.carte_des_codes(np.full((3, 3), 120)).item()} ✓")
    page.says(
        "quiz:transitions", f"La case {describe.BIN_OF_CODE[0b10000011]} ✓", f"{0b10000011} est son code"
    )
    grain, stripes, spots, board = (
        np.argsort(-lbp(textures.synthetique(name), 64)[0]) for name in textures.SYNTHETIQUES
    )
    page.says(
        "signatures",
        f"remplit la case {grain[0]}",
        f"droits (case {stripes[0]})",
        "cases {} et {}".format(*sorted(spots[:2])),
    )
    page.says("signatures", f"plates (case {board[0]})")
    page.says("quiz:bruit", "de {} et de {}".format(*np.unique(textures.synthetique("damier"))))
    shares = np.vstack([lbp(textures.zone_apprentissage(name), 256) for name in textures.PHOTOS])
    assert shares[:, [8, 4, 9]].argmax(axis=0).tolist() == [0, 1, 2]
    a, b = textures.synthetique("striée")[:16, :16], textures.synthetique("striée")[:16, 4:20]
    assert np.linalg.norm(a - b) == 2 * np.linalg.norm(a - 120)
    assert (describe.histogrammes_de_gris(a, 16) == describe.histogrammes_de_gris(b, 16)).all()


def test_lesson_7_on_light():
    gravel, board = textures.zone_apprentissage("gravier")[:128, :128], textures.synthetique("damier")
    normal, dim, bright = (
        describe.histogrammes_lbp(textures.eclairer(gravel, gain), 128)[0] for gain in (1, 0.5, 2)
    )
    assert manhattan(normal, dim) < 0.1 < 0.5 < manhattan(normal, bright)
    dazzled = textures.eclairer(gravel, 2)
    assert np.mean(dazzled[describe.carte_des_cases(dazzled) == 8] == 255) > 0.9
    noisy = board + np.random.default_rng(0).integers(-1, 2, board.shape)
    change = describe.histogrammes_lbp(noisy, 64)[0] - describe.histogrammes_lbp(board, 64)[0]
    assert (change.argmin(), change.argmax()) == (8, 9)


def test_lesson_7_on_the_mosaic(lesson):
    image, labels = textures.mosaique()

    def result(descriptor, side, k, gain=1):
        known = np.vstack(
            [descriptor(textures.zone_apprentissage(name)[:128, :128], side) for name in textures.PHOTOS]
        )
        predicted = predire(
            known,
            np.repeat(textures.PHOTOS, len(known) // 3),
            descriptor(textures.eclairer(image, gain), side),
            k,
        )
        return Bilan(textures.PHOTOS, labels[::side, ::side].ravel().tolist(), predicted.tolist())

    grey, lbp = describe.histogrammes_de_gris, describe.histogrammes_lbp
    assert max(result(grey, side, k, 0.5).exactitude for side in (8, 16, 32) for k in range(1, 10)) < 0.55
    few, many = result(grey, 32, 3), result(grey, 32, 9)
    lesson("07_textures").says(
        "mosaique-essais",
        "aucun k ne dépasse 55 %",
        f"de {percent(few.exactitude)} (k = 3) à {percent(many.exactitude)} (k = 9)",
        f"que {len(few.reelles)} blocs",
        f"tient à {np.trace(many.matrice) - np.trace(few.matrice)}",
    )
    matrix = np.array(result(lbp, 16, 5).matrice)
    assert np.triu(matrix + matrix.T, 1).argmax() == np.ravel_multi_index((1, 2), (3, 3))
    assert result(lbp, 8, 5).exactitude < result(lbp, 32, 5).exactitude


def test_assignment_7(assignment, master):
    page, solved = assignment("07_textures"), master("07_textures").namespace()
    page.says("enonce-code-lbp", f"64 = {solved['code_lbp']([[80, 50, 20], [10, 50, 90], [70, 30, 40]])}")
    image = [[1, 1, 1, 9, 9, 9], *[[1, 5, 5, 9, 9, 9]] * 2, *[[1] * 6] * 3]
    (a, b), (c, d) = describe.carte_des_cases(np.array(image))[1:3, 1:3]
    shares = ", ".join(f"{share:g}" for share in solved["histogramme_bloc"](image, 0, 0, 3))
    page.says("enonce-histogramme", f"· {a} {b}", f"· {c} {d}", f"[{shares}]")
    block = solved["histogramme_bloc"]([[5, 5, 9, 1]] * 2 + [[5] * 4] * 2, 0, 1, 2)
    smooth, striped = [0] * 8 + [1, 0], [0, 0.5, 0, 0, 0, 0.5, 0, 0, 0, 0]
    page.says(
        "enonce-EP07-07",
        f"la case {block.index(1)}",
        f"distance {manhattan(block, smooth):g} de `lisa` et {manhattan(block, striped):g} de",
    )
