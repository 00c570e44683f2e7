import json
from collections import deque, namedtuple
from dataclasses import asdict, dataclass
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.messages import to_data
from autograder.model import FunctionCase, Outcome
from autograder.values import MAX_DEPTH, TEXT_KINDS, decode, encode, is_encoded, same, show


@dataclass
class Node:
    left: object = None
    right: object = None


@dataclass(frozen=True, slots=True)
class Frozen:
    value: object


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4)
plain = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.sets(scalars) | st.dictionaries(scalars, inner)
    ),
    max_leaves=8,
)
rare = st.one_of(
    *(st.dates(), st.datetimes(), st.times(), st.timedeltas(), st.binary(), st.fractions()),
    *(
        st.decimals(allow_nan=False),
        st.complex_numbers(allow_nan=False),
        st.integers().map(lambda n: n << 20_000),
    ),
    st.sets(st.frozensets(st.integers())),
    st.lists(st.integers()).map(deque),
)
trees = st.recursive(
    rare, lambda inner: st.builds(Node, inner, inner) | st.builds(Frozen, inner), max_leaves=4
)
tags = st.sampled_from(
    ["tuple", "set", "dict", "array", "object", "shape", "class", "attributes", "holder", "member", "raises"]
    + ["complex", "deque", "lines", *TEXT_KINDS]
)
any_json = st.recursive(
    scalars | st.sampled_from(["1/0", "sNaN", "1e999999", "0001-01-01T00:00+05:00"]),
    lambda inner: st.lists(inner) | st.dictionaries(tags, inner),
    max_leaves=8,
)


class AlwaysEqual(float):
    def __eq__(self, other):
        return True


@given(plain)
def test_values_survive_json(value):
    data = json.loads(json.dumps(encode(value)))
    assert is_encoded(data)
    assert decode(data) == value


@given(trees)
def test_rare_values_and_objects_survive_json(value):
    data = json.loads(json.dumps(encode(value)))
    assert is_encoded(data) and show(data)
    copy = decode(data, globals())
    assert type(copy) is type(value) and copy == value
    assert same(data, encode(copy))


def test_the_deepest_value_can_be_stored_and_shown():
    tree = 0
    for _ in range(MAX_DEPTH):
        tree = Node(tree)
    case = FunctionCase("", (encode(tree),), ())
    [data] = json.loads(json.dumps(to_data(asdict(case))))["arguments"]
    assert is_encoded([data]) and same(data, encode(decode(data))) and show(data).count("Node") == MAX_DEPTH
    assert not same(encode(Node(tree)), encode(Node(tree)))


@pytest.mark.parametrize("value", [iter([]), abs, Path(), object(), [range(10**9)], Node(Node)], ids=type)
def test_what_cannot_be_compared_is_not_even_equal_to_itself(value):
    assert not same(encode(value), encode(value))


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
        ({(1, 2)}, {namedtuple("Point", "x y")(1, 2)}, True),
        ({0.5}, {Fraction(1, 2)}, True),
        ({10.0, 2.0}, {9.999999999999998, 2.0}, True),
        ({(1, 2)}, {(2, 1)}, False),
        (b"ab", bytearray(b"ab"), True),
        (1.1, Decimal("1.10"), True),
        (Node(0.3, [1]), Node(0.1 + 0.2, (1,)), True),
        (datetime.fromisoformat("2024-01-01T12:00Z"), datetime.fromisoformat("2024-01-01T13:00+01"), True),
        (date(2024, 1, 1), date(2024, 1, 2), False),
        (date(2024, 1, 1), "2024-01-01", False),
        (b"ab", b"ba", False),
        (2**5000, 2**5000 + 1, False),
        (10**12 + 1, 1e12, False),
        (Node(1, None), Node(None, 1), False),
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
