import inspect
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage.feature import multiblock_lbp
from skimage.transform import integral_image

from autograder import TestSuite
from voisins.donnees import textures as data
from voisins.donnees.textures import (
    PHOTOS,
    eclairer,
    photo,
    zone_apprentissage,
    zone_test,
    zone_validation,
)
from voisins.outils import textures as library
from voisins.outils.textures import carte_des_codes, histogrammes_lbp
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


@settings(max_examples=20)
@given(st.permutations(range(0, 252, 7)))
def test_model_answers_on_the_negative_and_the_quarter_turn(distinct_levels):
    image = np.reshape(distinct_levels, (6, 6))
    [shares] = histogrammes_lbp(image, 6).tolist()
    assert (carte_des_codes(255 - image) == 255 - carte_des_codes(image)).all()
    assert histogrammes_lbp(255 - image, 6).tolist() == [shares[8::-1] + shares[9:]]
    assert histogrammes_lbp(np.rot90(image), 6).tolist() == [shares]


def test_the_mosaic_is_cut_from_the_validation_zones_and_no_two_zones_meet():
    image, labels = data.mosaique()
    for name in PHOTOS:
        assert (np.hstack([zone_apprentissage(name), zone_validation(name)]) == photo(name)[:256]).all()
        assert (zone_test(name) == photo(name)[256:, :256]).all()
        assert (image == zone_validation(name)[:128, :128])[labels == name].all()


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
