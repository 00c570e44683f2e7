import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voisins.donnees.pokemons import table_pokemons
from voisins.outils import distances, voisinage

POINTS = [(pokemon["vitesse"], pokemon["defense"]) for pokemon in table_pokemons]
TYPES = [pokemon["type"] for pokemon in table_pokemons]

pokemons = st.fixed_dictionaries({"vitesse": st.integers(0, 130), "defense": st.integers(0, 220)})
tables = st.lists(st.tuples(st.integers(0, 5), st.sampled_from(["Eau", "Feu", "Roche"])), min_size=1)


@pytest.fixture(scope="module")
def solved(master):
    return master("02_voisins").namespace()


@given(pokemons)
def test_the_solved_and_the_given_table_distance_agree_with_numpy(solved, pokemon):
    expected = np.linalg.norm(np.subtract(POINTS, (pokemon["vitesse"], pokemon["defense"])), axis=1)
    for table_distance in (solved["table_distance"], voisinage.table_distance):
        lengths, labels = zip(*table_distance(pokemon), strict=True)
        assert lengths == pytest.approx(expected)
        assert list(labels) == TYPES


@given(tables, st.data())
def test_the_solved_and_the_given_kpp_voisins_agree_with_a_stable_argsort(solved, table, data):
    k = data.draw(st.integers(1, len(table)))
    order = np.argsort([length for length, _ in table], kind="stable")
    expected = [table[index][1] for index in order[:k]]
    assert solved["kpp_voisins"](table, k) == voisinage.kpp_voisins(table, k) == expected


@pytest.mark.parametrize(
    ("helper", "arguments", "message"),
    [
        (distances.pokemon_to_coord, [(58, 41)], "dictionnaire"),
        (distances.distance_euclidienne, [table_pokemons[0], (58, 41)], "deux couples"),
        (voisinage.kpp_voisins, [table_pokemons, 3], "liste de couples"),
        (voisinage.kpp_voisins, [3, [(1.0, "Feu")]], "liste de couples"),
        (voisinage.kpp_voisins, [[(1.0, "Feu")], 0], "entre 1 et 1"),
        (voisinage.kpp_voisins, [[(1.0, "Feu")], 2], "entre 1 et 1"),
    ],
)
def test_a_misused_helper_says_what_it_expects(helper, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        helper(*arguments)
