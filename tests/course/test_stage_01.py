import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import distance

coordinates = st.integers(-(10**5), 10**5).map(lambda hundredths: hundredths / 100)


def point_pairs(smallest, largest):
    axes = st.lists(st.tuples(coordinates, coordinates), min_size=smallest, max_size=largest)
    return axes.map(lambda pairs: tuple(zip(*pairs, strict=True)))


@pytest.fixture(scope="module")
def solved(master):
    return master("01_distances").namespace()


@given(point_pairs(2, 2))
def test_plane_distances_agree_with_scipy(solved, points):
    assert solved["distance_euclidienne"](*points) == pytest.approx(distance.euclidean(*points))
    assert solved["distance_manhattan"](*points) == pytest.approx(distance.cityblock(*points))


@given(point_pairs(1, 12))
def test_distances_in_any_dimension_agree_with_scipy(solved, points):
    assert solved["distance_euclidienne_nd"](*points) == pytest.approx(distance.euclidean(*points))
    assert solved["distance_manhattan_nd"](*points) == pytest.approx(distance.cityblock(*points))


def test_the_float_traps_spring_and_indiscernables_avoids_them(solved):
    gap = solved["distance_manhattan"]((0.1, 0), (0.4, 0))
    assert gap == 0.30000000000000004
    assert math.sqrt(2) ** 2 != 2
    indiscernables = solved["indiscernables"]
    assert indiscernables(gap, 0.3)
    assert indiscernables(gap - 0.3, 0)
    assert indiscernables(23.087, math.nextafter(23.087, 24))
    assert not indiscernables(2.001, 2)
