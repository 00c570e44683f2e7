"""A master that declares what varies: building and auditing its variants."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course import Course
from autograder.course.variants import code_for_variant
from autograder.notebook import Cell
from tests.authoring.courses import run
from tests.grading.courses import nbgrader
from tests.subjects.courses import TEST, edited, write_master


def test_each_variant_has_its_own_statement_solution_and_hint(course):
    variants = Course(course).assignment("interro").variants
    assert list(variants) == ["1", "2", "3", "4"]
    assert (
        variants["1"].solution("admis") == "def admis(notes):\n    return sum(note >= 9 for note in notes)\n"
    )
    assert (
        variants["2"].solution("admis") == "def admis(notes):\n    return sum(note > 11 for note in notes)\n"
    )
    released = (course / "variants/interro/2/interro.ipynb").read_text()
    assert "au-dessus de 11 points" in released and "notée sur 10." in released
    assert [
        word for word in ("STRICT", "which_variant", "SOLUTION", "Le total vaut") if word in released
    ] == []
    assert "d'un 11" in (course / "variants/interro/2/casos/admis.json").read_text()


def test_nothing_of_a_test_goes_where_students_get_it(course, capsys):
    assert not (course / "release/interro").exists() and not list(course.glob("casos/admis*"))
    assert "export subjects" in nbgrader(course, "generate_assignment", "interro").stderr
    assert not list(course.glob("release/interro/*"))
    for export in (["site", "--stages", "interro"], ["capytale", "interro"]):
        assert run(course, "export", *export) == 2
        assert "autograder export subjects interro" in capsys.readouterr().err


def test_the_build_is_repeatable_and_the_audit_proves_each_variant(course, capsys):
    assert run(course, "build", "--check") == 0
    assert run(course, "audit", "interro") == 0
    assert re.findall(r"(?m)^admis/(\d) ", capsys.readouterr().out) == ["1", "2", "3", "4"]
    cases = course / "variants/interro/3/casos/admis.json"
    cases.write_bytes((course / "variants/interro/1/casos/admis.json").read_bytes())
    assert run(course, "audit", "admis") == 1
    assert "admis/3: right solution" in capsys.readouterr().out


def test_fewer_variants_leave_no_file_behind(course):
    write_master(course, "interro", edited(TEST, "which_variant(4)", "which_variant(2)"))
    assert run(course, "build") == 0
    assert {path.parts[-2] for path in course.glob("variants/interro/*/*.*")} == {"1", "2"}
    assert not list(course.glob("variants/interro/[34]/casos/*"))


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("{{ SEUIL }}", "{{ SEUL }}", "cell enonce_admis: {{ SEUL }} raises NameError"),
        (
            "7 + 2 * numero",
            "9 // (3 - numero)",
            "ZeroDivisionError('integer division or modulo by zero') for variant 3",
        ),
        ("STRICT = ", "import random\nTIRAGE = random.random()\nSTRICT = ", "TIRAGE changes each time"),
        ("import TestSuite, check_form", "import TestSuite, check_form\n%time SEUIL", "with no magic"),
        ("if STRICT:", "if not notes:\n        return 0\n    elif STRICT:", "into an `if` under an `else:`"),
        ("which_variant(4)", "1", "must call which_variant(N)"),
        ("which_variant(4)", "which_variant(4) % 2", "variants 1 and 3 have the same statement"),
        ("La méthode.", "On trouve {{ SEUIL }}.", "another title or scale in variant 2"),
        ("petite = min(NOTES)", "petite = 1 // (SEUIL - 13)", "variant 3, cell reponses_liste raises"),
        ("petite = min(NOTES)", "petite = SEUIL = 1", "SEUIL varies, so no other cell may set it"),
        ("petite = min(NOTES)", 'petite = int(f"{SEUIL}")', "use that one in the f-string"),
    ],
)
def test_a_fault_in_any_variant_stops_the_build(course, capsys, old, new, told):
    write_master(course, "interro", edited(TEST, old, new))
    assert run(course, "build", "interro") == 2
    assert told in capsys.readouterr().err


def test_a_declaration_that_lost_its_tag_is_never_released(course, capsys):
    write_master(course, "interro", [{**TEST[0], "metadata": {}}, *TEST[1:]])
    assert run(course, "build") == 2
    assert "give the tag variants" in capsys.readouterr().err
    assert not (course / "release/interro").exists()


BRANCHING = """\
def f(x):
    if RULE == "a":
        # é
        y = x - K**2
    elif RULE == "b":
        y = (x if FLAG else -x) * K
        if FLAG:
            y += 1
    else:
        if x > K:
            if not FLAG:
                return "é" + WORD, TABLE
        y = [K, WORD] if RULE != "c" else {WORD: (K,)}
    return y
"""


@given(
    st.fixed_dictionaries(
        {
            "RULE": st.sampled_from("abcd"),
            "FLAG": st.booleans(),
            "K": st.integers(-3, 3),
            "WORD": st.text(max_size=5),
            "TABLE": st.lists(st.tuples(st.text(max_size=20), st.floats(-9, 9)), max_size=8),
        }
    ),
    st.integers(-5, 5),
)
def test_a_variants_code_does_what_the_master_does_with_its_values(values, x):
    master, variant = dict(values), {}
    exec(BRANCHING, master)
    exec(code_for_variant(Cell("code", BRANCHING), values), variant)
    assert variant["f"](x) == master["f"](x)
