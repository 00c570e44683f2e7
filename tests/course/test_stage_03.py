import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder import TestSuite as Suite
from voisins.donnees.pokemons import table_pokemons

ANIMALS = ["ours", "phoque", "morse", "renard"]

ballots = st.lists(st.sampled_from(ANIMALS), min_size=1)


@pytest.fixture(scope="module")
def solved(master):
    return master("03_vote").namespace()


@given(ballots)
def test_element_majoritaire_is_a_mode(solved, labels):
    assert solved["element_majoritaire"](labels) in statistics.multimode(labels)


@given(ballots, st.permutations(ANIMALS))
def test_vote_is_the_mode_declared_first(solved, labels, classes):
    assert solved["vote"](labels, classes) == min(statistics.multimode(labels), key=classes.index)


@pytest.mark.parametrize(
    ("k", "expected"),
    [
        (1, ["Roche", "Feu", "Roche"]),
        (3, ["Feu", "Roche", "Roche"]),
        (5, ["Feu", "Roche", "Roche"]),
        (7, ["Feu", "Roche", "Roche"]),
        (19, ["Feu", "Feu", "Feu"]),
    ],
)
def test_the_predictions_of_the_lycee_lesson(solved, k, expected):
    unknown = [{"vitesse": x, "defense": y} for x, y in [(58, 41), (20, 138), (30, 100)]]
    assert [solved["prediction_kpp"](pokemon, k) for pokemon in unknown] == expected


@pytest.mark.parametrize(("k", "right"), [(1, 32), (3, 34), (5, 34), (7, 34), (19, 28)])
def test_leaving_one_out(solved, k, right):
    hits = 0
    for row, pokemon in enumerate(table_pokemons):
        others = solved["table_distance"](pokemon)
        del others[row]
        hits += solved["element_majoritaire"](solved["kpp_voisins"](others, k)) == pokemon["type"]
    assert hits == right


def test_a_vote_carried_over_from_the_lycee_lesson_is_told_so(root):
    def vote(etiquettes, classes):
        seen, best = [], 0
        for label in etiquettes:
            seen.append(label)
            if seen.count(label) > best:
                winner, best = label, seen.count(label)
        return winner

    report = Suite(vote, cases=root / "casos" / "vote.json").run()
    assert report.passed < report.total
    assert "première étiquette qui atteint le meilleur score" in report.diagnosis[0].hint


def test_ep07_01_passes_the_books_cases(master, real_cases, tmp_path):
    program = tmp_path / "EP07_01.py"
    program.write_text(master("03_vote").solution("EP07_01"), encoding="utf-8")
    report = Suite(program, cases=real_cases / "fzampirolli__pdi-vc/all/cap07/casos/EP07_01.cases").run()
    assert (report.passed, report.total) == (5, 5)
