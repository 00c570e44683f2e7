"""The French sentence under Python's own message, for errors that beginners really make."""

import pytest

from autograder.show.explain import explanation


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("def f(x)\n    return x", "deux-points"),
        ("def f(x):\nreturn x", "quatre espaces plus à droite"),
        ("x = 1\n  y = 2", "trop à droite"),
        ("print((1, 2)", "( s'ouvre à la ligne 1"),
        ("print(1))", "ne ferme rien"),
        ("x = 3²", "écrivez ** 2"),
        ("x = 3 − 1", "le signe −"),
        ("x = 67 %  # la part", "0.67"),
        ("x = 2x", "2 * x"),
        ("x = |3 - 1|", "abs("),
        ("if x = 1: pass", "=="),
        ("x = 'l'eau'", "guillemets doubles"),
        ("x = 1.5 ^ 2", "n'est pas la puissance"),
        ("pritn(1)", "Vouliez-vous dire print"),
        ("[].apend(1)", "Vouliez-vous dire append"),
        ("(lambda a, b: 0)(1)", "nombre d'arguments"),
        ("[2, 1].sort()[0]", "vaut None"),
        ("int('a')", "converti en nombre"),
        ("a, b = 1, 2, 3", "autant de valeurs"),
        ("['a'].index('4')", "pas dans cette liste"),
        ("import math, numpy\nmath.sqrt(numpy.ones(2))", "np.sqrt"),
        ("import numpy\nnumpy.ones(2) + numpy.ones(3)", ".shape"),
        ("[1].mean()", "np.array("),
        ("range(6) % 3", "np.arange("),
        ("choix = Feu\ncheck_form(globals(), choix='Feu|Roche')", 'guillemets : "Feu"'),
    ],
)
def test_an_error_is_explained_by_its_cause(cell, said):
    assert said in explained(cell)


def test_an_error_of_no_known_cause_is_left_to_its_own_message():
    assert explained("raise ValueError('métrique inconnue')") == ""


def explained(cell):
    with pytest.raises(Exception) as raised:
        exec(cell, {})
    return explanation(raised.value, cell, [], [], []).replace("\xa0", " ")
