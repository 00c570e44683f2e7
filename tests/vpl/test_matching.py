import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.model import ProgramCase, Reduction
from autograder.score.points import vpl_grade as grade
from autograder.vpl.matching import case_passes, expected_text, output_matches


@pytest.mark.parametrize(
    ("expected", "obtained", "vpl", "strict"),
    [
        ("a b\nc", "\n a \t b \r\nc\n\n", True, True),
        ("a b\nc", "a\nb c\n", True, False),
        ("a\n\nb", "a\nb\n", True, False),
        ("Classe A", "classe a\n", True, False),
        ("x -4", "x 4\n", True, False),
        ("café", "cafe\u0301\n", False, True),
        ("caf\udce9", "caf\udce9\n", True, True),
        ("café", "caf\udce9\n", False, False),
        ("Acc 0.5000", "Acc 0.50001\n", False, False),
        ("0.5000 2", "0.50001 +02\n", True, True),
        ("1 2", "[1, 2]\n", True, False),
        ("0", "-\n", True, False),
        ("- -", "0 0\n", True, False),
        ("0.0", "5e+\n", True, False),
        ("0.0", "-.\n", True, False),
        ("1", "1.2.3 -- ... .e1 1\n", True, False),
        ("1e400", "1e500\n", True, True),
        ("9" * 30, "8" * 30, True, False),
        ("9" * 5000, "9" * 5000, True, True),
        ("1 * 2", "1 2\n", True, False),
        ("* 2", "1 2\n", True, True),
        ("* 1 2", "2\n", False, False),
        ("*\n**\n***", "*\n*\n", True, False),
        ("*\n**\n***", "*\n**\n***\n", True, True),
        ("", "mot\n", True, False),
        ("", "\n", True, True),
        ('* "a"', "b A\n", True, False),
        ('*""', "tout\n", True, False),
        ('"a\nb"', "a\rb\r", True, True),
        ("/a/ i m", "A\n", True, True),
        ("*", "x" * (256 * 1024 + 1), False, False),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_verdicts(expected, obtained, vpl, strict):
    assert output_matches(expected, obtained, "vpl") is vpl
    assert output_matches(expected, obtained, "strict") is strict


WORDS = st.sampled_from(
    [
        "0",
        "1",
        "01",
        "+1",
        "1.0",
        "1.00001",
        "1e0",
        "5e",
        "-",
        "-0",
        ".",
        "*",
        "a",
        "A",
        "é",
        "e\u0301",
        '"',
        "\xa0",
    ]
)
GAPS = st.sampled_from(["", " ", " ", "  ", "\t", "\n", "\r\n", "\r", "\n\n"])


@settings(max_examples=500)
@given(st.lists(st.tuples(WORDS, GAPS, st.none() | WORDS, st.none() | GAPS), max_size=4))
def test_what_strict_passes_vpl_passes(parts):
    expected = "".join(word + gap for word, gap, _, _ in parts).replace("\r", "")
    obtained = "".join((new_word or word) + (new_gap or gap) for word, gap, new_word, new_gap in parts)
    if output_matches(expected, obtained, "strict"):
        assert output_matches(*(unicodedata.normalize("NFC", text) for text in (expected, obtained)), "vpl")


@pytest.mark.parametrize(
    ("outputs", "wanted", "stdout", "code", "vpl", "strict"),
    [
        (("5",), None, "5", 0, True, True),
        (("5",), None, "5", 1, True, False),
        (("5",), None, "5", -11, False, False),
        (("5",), 2, "5", 2, True, True),
        (("5",), 2, "6", 2, True, False),
        (("5",), 2, "5", 0, True, False),
        (("5",), -2, "5", 2, True, True),
        (("5",), -9, "6", -9, False, False),
        ((), 3, "", 3, True, True),
        ((), None, "", 0, False, False),
        (("4", "5"), None, "5", 0, True, True),
    ],
)
def test_exit_codes(outputs, wanted, stdout, code, vpl, strict):
    case = ProgramCase("c", outputs=outputs, exit_code=wanted)
    for compare, passes in (("vpl", vpl), ("strict", strict)):
        assert case_passes(case, stdout=stdout, exit_code=code, compare=compare) is passes


def test_kinds():
    written = [' "a "\n', '*"a"', "/a/i", "* 1 2.5", "1, 2", "//"]
    assert [expected_text(output) for output in written] == [
        ("exact", "a "),
        ("suffix", "a"),
        ("regex", "/a/i"),
        ("numbers", "* 1 2.5"),
        ("text", "1, 2"),
        ("text", "//"),
    ]


@pytest.mark.parametrize(
    ("reductions", "bounds", "mark"),
    [
        ([None, None, None], (0, 10), 0),
        ([Reduction(20, percent=True)], (5, 15), 13),
        ([Reduction(1.5, percent=False), None], (0, 20), 8.5),
        ([Reduction(-1, percent=False)], (0, 10), 11),
        ([Reduction(50, percent=False), Reduction(-1, percent=False)], (0, 10), 1),
    ],
)
def test_grade(reductions, bounds, mark):
    cases = [ProgramCase("c", reduction=reduction) for reduction in reductions]
    assert grade(cases, [False] * len(cases), *bounds) == mark
    assert grade(cases, [True] * len(cases), *bounds) == bounds[1]
