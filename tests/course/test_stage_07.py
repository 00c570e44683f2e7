import inspect
from collections import Counter
from itertools import product

import nbformat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage.feature import multiblock_lbp
from skimage.transform import integral_image

from autograder import TestSuite
from voisins.donnees import textures as data
from voisins.donnees.textures import PHOTOS, eclairer, photo, synthetique, zone_apprentissage, zone_test
from voisins.outils import textures as library
from voisins.outils.textures import BIN_OF_CODE, carte_des_codes, histogrammes_lbp
from voisins.simulateurs.textures import simulateur_mosaique

STAGE = "07_textures"
levels = st.sampled_from([0, 1, 2, 127, 254, 255])


@st.composite
def tiled_images(draw):
    side, rows, columns = draw(st.integers(2, 4)), draw(st.integers(2, 3)), draw(st.integers(2, 3))
    return draw(arrays(int, (rows * side, columns * side), elements=levels, fill=st.nothing())), side


@pytest.fixture(scope="module")
def solved(master):
    return master(STAGE).namespace()


@pytest.fixture(scope="module")
def lesson(root):
    """The lesson's own `evaluer`, and what it imports."""
    cells = {cell.id: cell.source for cell in nbformat.read(root / f"notebooks/{STAGE}.ipynb", 4).cells}
    namespace = {}
    exec(cells["imports"] + "\n" + cells["evaluer"], namespace)
    return namespace


def scikit_image_code(window):
    """Its multi-block LBP with blocks of one pixel is the book's, but with the heaviest bit first."""
    code = multiblock_lbp(integral_image(np.pad(window, (1, 0))), 1, 1, 1, 1)
    return int(f"{code:08b}"[::-1], 2)


def oracle_bin(window):
    word = f"{scikit_image_code(window):08b}"
    is_arc = "1" * word.count("1") in word + word
    return word.count("1") if is_arc else 9


@given(arrays(int, (3, 3), elements=levels, fill=st.nothing()))
def test_codes_agree_with_scikit_image(solved, window):
    assert solved["code_lbp"](window.tolist()) == carte_des_codes(window).item() == scikit_image_code(window)


@settings(max_examples=20)
@given(tiled_images())
def test_histograms_agree_with_scikit_image_pixel_by_pixel(solved, tiled):
    image, side = tiled
    height, width = image.shape
    blocks = {place: Counter() for place in np.ndindex(height // side, width // side)}
    for y, x in product(range(1, height - 1), range(1, width - 1)):
        blocks[y // side, x // side][oracle_bin(image[y - 1 : y + 2, x - 1 : x + 2])] += 1
    for ((i, j), counts), ours in zip(blocks.items(), histogrammes_lbp(image, side), strict=True):
        expected = pytest.approx([counts[place] / counts.total() for place in range(10)])
        assert solved["histogramme_bloc"](image.tolist(), i, j, side) == expected
        assert ours == expected


@pytest.mark.parametrize(("name", "folder", "count"), [("EP07_04", "_cap07", 5), ("EP07_07", "cap07", 2)])
def test_programs_pass_the_books_cases(master, real_cases, tmp_path, name, folder, count):
    program = tmp_path / f"{name}.py"
    program.write_text(master(STAGE).solution(name), encoding="utf-8")
    cases = real_cases / "fzampirolli__pdi-vc/all" / folder / f"casos/{name}.cases"
    report = TestSuite(program, cases=cases).evaluate()
    assert (report.passed, report.total) == (count, count)


@pytest.mark.parametrize(
    "preamble", [f"from {library.__name__} import *", inspect.getsource(library)], ids=["called", "pasted"]
)
def test_the_librarys_lbp_is_refused_as_an_answer(root, preamble):
    namespace = {"__name__": "__main__"}
    exec(f"{preamble}\ndef code_lbp(fenetre):\n    return carte_des_codes(fenetre).item()", namespace)
    assert namespace["code_lbp"]([[1] * 3] * 3) == 255
    report = TestSuite(namespace["code_lbp"], cases=root / "casos/code_lbp.json").evaluate()
    assert {case.outcome.status for case in report.cases} == {"refused"}


def test_worked_examples_of_the_statement(solved):
    assert solved["code_lbp"]([[80, 50, 20], [10, 50, 90], [70, 30, 40]]) == 75
    image = [[1, 1, 1, 9, 9, 9], *[[1, 5, 5, 9, 9, 9]] * 2, *[[1] * 6] * 3]
    assert library.carte_des_cases(np.array(image))[1:3, 1:3].tolist() == [[3, 6], [3, 5]]
    assert solved["histogramme_bloc"](image, 0, 0, 3) == [0, 0, 0, 0.5, 0, 0.25, 0.25, 0, 0, 0]


@settings(max_examples=20)
@given(st.permutations(range(0, 252, 7)))
def test_model_answers_on_the_negative_and_the_quarter_turn(distinct_levels):
    image = np.reshape(distinct_levels, (6, 6))
    [shares] = histogrammes_lbp(image, 6).tolist()
    assert (carte_des_codes(255 - image) == 255 - carte_des_codes(image)).all()
    assert histogrammes_lbp(255 - image, 6).tolist() == [shares[8::-1] + shares[9:]]
    assert histogrammes_lbp(np.rot90(image), 6).tolist() == [shares]


def test_accuracies_that_the_lesson_states(lesson):
    evaluate = lesson["evaluer"]
    assert 1 / 3 < evaluate(library.pixels_bruts) < 0.45
    assert evaluate(library.histogrammes_de_gris) > 0.7
    assert evaluate(library.histogrammes_de_gris, 0.5) < 0.36
    assert min(evaluate(histogrammes_lbp, gain) for gain in (0.25, 0.5, 0.75, 1)) > 0.95
    assert max(evaluate(histogrammes_lbp, gain) for gain in (0.1, 2)) < 0.7


def test_what_the_lesson_says_of_patterns_and_textures():
    assert (BIN_OF_CODE < 9).sum() == 58
    assert BIN_OF_CODE[131] == 3
    assert max(histogrammes_lbp(photo(name), 512)[0, 9] for name in PHOTOS) < 0.3
    fullest = {name: np.argsort(-histogrammes_lbp(synthetique(name), 64)[0]) for name in data.SYNTHETIQUES}
    assert [fullest[name][0] for name in ("granulaire", "striée", "damier")] == [9, 5, 8]
    assert set(fullest["tachetée"][:2]) == {4, 5}
    assert np.unique(synthetique("damier")).tolist() == [60, 180]
    a, b = synthetique("striée")[:16, :16], synthetique("striée")[:16, 4:20]
    assert np.linalg.norm(a - b) == 2 * np.linalg.norm(a - 120)
    assert (library.histogrammes_de_gris(a, 16) == library.histogrammes_de_gris(b, 16)).all()


def test_the_mosaic_is_cut_from_the_test_zones_which_training_never_sees():
    image, labels = data.mosaique()
    for name in PHOTOS:
        assert (np.hstack([zone_apprentissage(name), zone_test(name)]) == photo(name)[:256]).all()
        assert (image == zone_test(name)[:128, :128])[labels == name].all()


def test_the_sensor_rounds_and_saturates():
    assert eclairer(np.array([[1, 3, 200]], dtype=np.uint8), 1.5).tolist() == [[2, 5, 255]]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise NotImplementedError", "reste à compléter"),
        ("pass", "manque-t-il un return"),
        ("return [0.1] * 9", "une liste de 10 nombres"),
        ("return [image[i * cote + cote][0]] * 10", "IndexError"),
        ("while j: pass\n    return [0.1] * 10", "met trop de temps"),
    ],
)
def test_a_broken_function_gets_one_sentence_from_the_mosaic(body, message):
    namespace = {}
    exec(f"def histogramme_bloc(image, i, j, cote):\n    {body}", namespace)
    simulator = simulateur_mosaique(histogramme_bloc=namespace["histogramme_bloc"])
    assert message in simulator.opening["reply"]["message"]
