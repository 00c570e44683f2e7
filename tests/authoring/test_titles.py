"""Default cases are titled, and hints worded, only by traits that mean something in the exercise."""

import pytest

from autograder.authoring.cases.harness import Harness
from autograder.authoring.cases.idle_traits import idle_traits
from autograder.authoring.cases.search import CaseSearch
from autograder.authoring.exercises import Exercises
from autograder.casebook import find_casebook
from autograder.course import Course
from tests.authoring.courses import write_course
from tests.authoring.test_defaults import built

LIST = "[rng.randint(0, 9) for _ in range(rng.randint(1, 2 * size))]"
AS_TEXT = f"str(rng.randint(0, 9)) + '\\n' + ' '.join(map(str, {LIST}))"
READ = "k = int(input())\nlst = list(map(int, input().split()))\n"
PEOPLE = "[(rng.choice('MF'), rng.randint(1, 90)) for _ in range(rng.randint(1, 2 * size))],"
GRID = "[[rng.randint(0, 9)] * rng.randint(1, 4)] * rng.randint(1, 4),"


@pytest.mark.parametrize(
    ("solution", "draw", "kind", "is_idle"),
    [
        ("def f(lst, k):\n    return sorted(lst)[:k]", f"{LIST}, rng.randint(0, 9)", "last", True),
        ("def f(lst, k):\n    return sum(lst[:k])", f"{LIST}, rng.randint(0, 9)", "last", True),
        ("def f(lst, k):\n    return lst.count(k)", f"{LIST}, rng.randint(0, 9)", "last", False),
        ("def f(lst, k):\n    return [x for x in lst if x > k]", f"{LIST}, rng.randint(0, 9)", "last", False),
        (READ + "print(*lst[:k], 'fin')", AS_TEXT, "last", True),
        (READ + "print(k in lst)", AS_TEXT, "last", False),
        ("def f(lst):\n    return max(age for _, age in lst)", PEOPLE, "tall", True),
        ("def f(lst):\n    return sum(map(sum, lst))", GRID, "tall", False),
    ],
)
def test_a_trait_is_idle_for_a_count_and_for_records(tmp_path, solution, draw, kind, is_idle):
    harness = Harness(Exercises(Course(write_course(tmp_path, "f", solution, draw))), "f")
    cases = [drawn.case for drawn in CaseSearch(harness).pool]
    traits = {trait for case in cases for trait in harness.traits(case, [kind])}
    assert traits and (traits <= idle_traits(harness, cases)) == is_idle


def test_no_title_and_no_note_mentions_an_idle_trait(tmp_path):
    solution = "def f(lst, k):\n    return sorted(lst, reverse=True)[:k]"
    casebook = find_casebook("f", built(write_course(tmp_path, "f", solution, f"{LIST}, rng.randint(0, 9)")))
    said = [case.name for case in casebook.cases]
    said += [trait for note in casebook.guide.notes for trait in note.traits]
    assert "k vaut 0" in said
    assert not [text for text in said if any(words in text for words in ("fin de", "début de", "figure"))]
