import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.model import Outcome
from autograder.values import decode, encode, is_encoded, same, show

scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4)
plain = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.sets(scalars) | st.dictionaries(scalars, inner)
    ),
    max_leaves=8,
)
tags = st.sampled_from(["tuple", "set", "dict", "array", "object", "shape"])
any_json = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(tags, inner), max_leaves=8)


class AlwaysEqual(float):
    def __eq__(self, other):
        return True


@given(plain)
def test_values_survive_json(value):
    data = json.loads(json.dumps(encode(value)))
    assert is_encoded(data)
    assert decode(data) == value


@given(any_json)
def test_whatever_is_accepted_from_a_student_can_be_judged_and_shown(data):
    try:
        outcome = Outcome.from_json({**Outcome().to_json(), "value": data})
    except ValueError:
        return
    assert not same(["something else"], outcome.value)
    assert show(outcome.value)


@pytest.mark.parametrize(
    ("expected", "obtained", "verdict"),
    [
        (0.3, 0.1 + 0.2, True),
        (5.0, np.int64(5), True),
        (0.5, Fraction(1, 2), True),
        ([(1.0, "Feu")], ((1, np.str_("Feu")),), True),
        ([[1, 0]], np.array([[1, 0]]), True),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}, True),
        (23.0868, 23.087, False),
        (5, "5", False),
        ([1, 2], {1, 2}, False),
        ([1], [[1]], False),
        (1.0, float("nan"), False),
        (1.0, AlwaysEqual(2), False),
        (1, 10**5000, False),
        ([1], range(10**12), False),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_are_compared_not_their_forms(expected, obtained, verdict):
    assert same(encode(expected), encode(obtained)) is verdict
