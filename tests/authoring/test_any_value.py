"""Exercises on dates, bytes, large integers and objects, and those that a build must refuse."""

import json

import pytest

from autograder import TestSuite
from autograder.authoring.build import generate_cases
from autograder.model import CannotGrade
from autograder.run.execute import run_trusted
from tests.authoring.courses import write_course
from tests.grading.courses import cell

GIVEN = """\
from collections import deque, namedtuple
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum

@dataclass(frozen=True)
class Point:
    x: int
    y: int

class Link:
    def __init__(self, value, after=None):
        self.value, self.after, self.before = value, after, None
        if after:
            after.before = self

Pair = namedtuple("Pair", "low high")
Sign = Enum("Sign", "PLUS MINUS")
"""
N = "rng.randint(1, 20 * size)"
FEW_CASES = "default_cases=False, samples=[Sample('some', 3)] * 4"


def build(folder, solution, draw, options=""):
    write_course(folder, "f", solution, draw, f"{FEW_CASES}, {options}", [cell("given", GIVEN, locked=True)])
    for path, content in generate_cases(folder, "f").items():
        path.write_bytes(content)


def report_on(folder, code):
    namespace = {"__name__": "__main__"}
    run_trusted(f"{GIVEN}\n{code}", f"<{code}>", namespace)
    return TestSuite(namespace["f"], folder / "casos/f.json").evaluate()


@pytest.mark.parametrize(
    ("draw", "right", "wrong"),
    [
        ("__import__('datetime').date(2024, 2, rng.randint(1, 29)),", "x + timedelta(1)", "x + timedelta(2)"),
        ("rng.randbytes(3),", "x.upper()[::-1]", "b'abc'"),
        (f"{N},", "7 ** (6000 + x)", "7**6001"),
        (f"{N},", "3 ** (40 + x % 9) // 2", "3 ** (40 + x % 9) / 2"),
        (f"New('Point', {N}, y={N}),", "Point(x.y, x.x)", "Point(x.y, x.y)"),
        (f"{{New('Point', {N}, 0), New('Point', 0, {N})}},", "x - {Point(0, 1)} | {Point(0, 0)}", "x"),
        (f"New('Link', {N}, New('Link', {N})),", "Link(x.after.before.value, Link(0))", "Link(x.value)"),
        (f"New('Pair', {N}, {N}),", "Sign.PLUS if x.low < x.high else Sign.MINUS", "Sign.PLUS"),
    ],
)
def test_values_are_judged_by_what_they_hold(tmp_path, draw, right, wrong):
    build(tmp_path, f"def f(x):\n    return {right}", draw)
    assert report_on(tmp_path, f"def f(x):\n    return {right}")
    report = report_on(tmp_path, f"def f(x):\n    return {wrong}")
    assert report.passed < report.total and "Obtenu" in str(report)


def test_an_object_may_be_changed_in_place_or_refused(tmp_path):
    solution = "def f(x):\n    assert x.value > 3\n    x.value -= 3"
    build(tmp_path, solution, f"New('Link', {N}),", "in_place='x', raises=AssertionError")
    assert report_on(tmp_path, solution)
    assert "une erreur AssertionError" in str(report_on(tmp_path, "def f(x):\n    x.value -= 3"))


ACCOUNT = """class f:
    def __init__(self, amount):
        if amount < 3:
            raise ValueError
        self.amount = amount
    def add(self, more):
        self.amount += more
    def __len__(self):
        return self.amount"""
OPEN = f"f'a = f({{{N}}})'"
USES = f"[{OPEN}, f'a.add({{{N}}})', 'len(a)', 'a.amount = 4', 'a.amount']"


def test_lines_may_use_operators_and_attributes_and_end_where_no_object_is_made(tmp_path):
    build(tmp_path, ACCOUNT, USES, "raises=Exception")
    assert report_on(tmp_path, ACCOUNT.replace("ValueError", "TypeError") + "\nlen = 3")
    assert not report_on(tmp_path, ACCOUNT.replace("< 3", "< 0"))


@pytest.mark.parametrize(
    ("solution", "draw", "options", "cause"),
    [
        ("def f(x):\n    yield x", f"{N},", "", "type generator, which cannot be compared"),
        ("def f(x):\n    return eval('[' * 70 + ']' * 70)", f"{N},", "", "too large"),
        ("def f(x):\n    return x(1)", "abs,", "", "an input holds a value of type builtin_function"),
        ("def f(x):\n    return x.y", "New('Nowhere'),", "", "the class Nowhere"),
        ("def f(x):\n    return x.y", "New('Point'),", "", r"Point\(…\) raises TypeError"),
        ("def f(x):\n    return len(x)", "[New('Link', 1)] * 2,", "", "same Link in two places"),
        ("def f(x):\n    return x > 0", f"{N},", "", r"a non-answer passes every case \(one constant"),
        ("def f(x):\n    return abs(x)", f"{N},", "", "argument 1 unchanged"),
        ("def f(x):\n    return 1 / (x % 2)", f"{N},", "", 'add raises="ZeroDivisionError"'),
        ("def f(x):\n    return 1 / x", f"{N},", "raises=KeyError", "no case expects the KeyError"),
        ("def f(x):\n    return 1 / x", f"{N},", "raises=True", "raises takes"),
        (
            "def f(x):\n    return Box(x)\nclass Box:\n    def __init__(s, v): s.v = v",
            f"{N},",
            "",
            "not told of",
        ),
        (ACCOUNT, f"{N},", "", "a list of lines of Python"),
        (ACCOUNT, "['a = f(']", "", "a list of lines of Python"),
        (ACCOUNT, "['a = f(5)', 'a.add(1)']", "", "no case looks at a result|no input drawn"),
        (ACCOUNT, f"[{OPEN}, 'len(a)']", "raises=ValueError", "no case calls add"),
        (ACCOUNT, f"[f'a = f(5)', f'a.add({{{N}}})', 'len(a) > 0']", "", "one constant for each method"),
    ],
    ids=range(17),
)
def test_what_cannot_be_judged_is_refused_with_its_cause(tmp_path, solution, draw, options, cause):
    with pytest.raises(CannotGrade, match=cause):
        build(tmp_path, solution, draw, options)


def test_a_class_that_remembers_its_earlier_cases_is_refused(tmp_path):
    counting = """class f:
    made = 0
    def __init__(self, x):
        f.made += 1
        self.rank = f.made + x"""
    with pytest.raises(CannotGrade, match="other results each time"):
        build(tmp_path, counting, f"[{OPEN}, 'a.rank']")


def test_earlier_cases_that_hold_only_a_type_are_refused(tmp_path):
    build(tmp_path, "def f(x):\n    return x + 1", f"{N},")
    data = json.loads((tmp_path / "casos/f.json").read_bytes())
    for case in data["cases"]:
        case["answers"] = [{"object": "date"}]
    (tmp_path / "casos/f.json").write_text(json.dumps({**data, "format": 2}))
    assert "autograder build" in report_on(tmp_path, "def f(x):\n    return date(2000, 1, 1)").error
