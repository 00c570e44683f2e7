"""`autograder audit SOLUTION --cases F`, in a folder with no course."""

import shutil
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import TestSuite
from autograder.authoring.cases.mutants import mutants_of
from autograder.authoring.cases.shapes import input_lines, shapes_of
from autograder.authoring.cases.variations import Variations
from autograder.cli import main
from autograder.model import ProgramCase
from autograder.vpl.casefile import read_cases

SOLUTION = """\
rows = int(input())
columns = int(input())
limit = int(input())
for _ in range(rows):
    row = [*map(int, input().split())]
    print(*[int(row[j] > limit) for j in range(columns)])
"""
# Square tables, and no value on the limit. The file has Windows line ends, and no last one.
CASES = (
    "#### case=a\ninput=2\n2\n100\n10 200\n150 30\noutput=0 1\n1 0\n"
    "#### case=b\ninput=1\n1\n50\n70\noutput=1\n"
    "#### case=c\ninput=2\n2\n128\n255 0\n90 140\noutput=1 0\n0 1"
).replace("\n", "\r\n")
AUDIT = ["audit", "limit.py", "--cases", "limit.cases"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("limit.py").write_text(SOLUTION)
    Path("limit.cases").write_bytes(CASES.encode())


def passes(code):
    Path("pupil.py").write_text(code)
    return bool(TestSuite("pupil.py", "limit.cases").evaluate())


def test_accepted_proposals_stop_the_wrong_programs_that_passed(folder, capsys):
    slips = [
        ("> limit", ">= limit"),
        ("range(columns)", "range(rows)"),
        ("in range(rows)", "in range(rows)[:2]"),
    ]
    wrong = [SOLUTION.replace(*slip) for slip in slips]
    assert all(map(passes, wrong))
    Path("limit.proposed.cases").write_text("my own notes")

    assert main([*AUDIT, "--lang", "pt"]) == 1
    told = capsys.readouterr().out
    assert "linha 6" in told and "+ print(*[int(row[j] >= limit) for j in range(columns)])" in told
    assert Path("limit.proposed.cases").read_text() == "my own notes"
    assert Path("limit.cases").read_bytes() == CASES.encode()
    proposed = read_cases(Path("limit.proposed-2.cases"), "vpl")
    assert 0 < len(proposed) <= 7 and any("linhas" in case.name for case in proposed)
    for case in proposed:
        (rows,), (columns,), _, *table = input_lines(case.input)
        assert [len(row) for row in table] == [int(columns)] * int(rows)
        assert all(0 <= int(value) <= 255 for row in table for value in row)

    assert main([*AUDIT, "--accept", "limit.proposed-2.cases"]) == 0
    assert not Path("limit.proposed-3.cases").exists()
    assert Path("limit.cases").read_bytes().startswith(CASES.encode())
    assert len(read_cases(Path("limit.cases"))) == 3 + len(proposed)
    assert passes(SOLUTION) and not any(map(passes, wrong))


def test_a_solution_that_fails_stops_the_audit_and_accepts_nothing(folder, capsys):
    Path("more.cases").write_text("case=mistyped\ninput=1\n1\n5\n9\noutput=0\n")
    assert main([*AUDIT, "--accept", "more.cases", "--lang", "en"]) == 1
    told = capsys.readouterr().out
    assert "mistyped" in told and "fails 1 case" in told
    assert Path("limit.cases").read_bytes() == CASES.encode()


def test_proposals_keep_the_teachers_form_and_reductions_and_the_solutions_asserts(folder):
    Path("sum.py").write_text(
        "n = int(input())\nassert n != 7\nwhile n > 9:\n    n -= 9\nprint('Rest:', n)\n"
    )
    cases = [f"case=\ngrade reduction=100%\ninput={n}\noutput={rest}\n" for n, rest in ((2, 2), (40, 4))]
    Path("sum.cases").write_text("".join(cases))
    assert main(["audit", "sum.py", "--cases", "sum.cases", "--compare", "vpl"]) == 1
    proposed = read_cases(Path("sum.proposed.cases"))
    assert any(int(case.input) % 9 == 0 for case in proposed)
    for case in proposed:
        assert 2 <= int(case.input) <= 40 and int(case.input) != 7
        assert case.outputs == (str((int(case.input) - 1) % 9 + 1),) and case.reduction.amount == 100


def test_inputs_beyond_the_cases_are_kept_apart_and_prove_no_mutant_wrong(folder):
    Path("size.py").write_text("print(abs(int(input())))\n")
    Path("size.cases").write_text("".join(f"case=\ninput={n}\noutput={n}\n" for n in (0, 3, 8)))
    assert main(["audit", "size.py", "--cases", "size.cases"]) == 0
    assert any(int(case.input) < 0 for case in read_cases(Path("size.beyond.cases")))


def test_no_proposal_rests_on_a_rounding_error(folder):
    Path("sum.py").write_text("a, b = map(float, input().split())\nprint(a + b > 0.3)\n")
    cases = {"0.0 0.0": False, "0.4 0.1": True, "0.1 0.4": True}
    Path("sum.cases").write_text("".join(f"case=\ninput={a}\noutput={b}\n" for a, b in cases.items()))
    main(["audit", "sum.py", "--cases", "sum.cases"])
    for case in read_cases(Path("sum.proposed.cases")):
        assert sum(round(10 * float(x)) for x in case.input.split()) != 3


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_a_solution_in_another_language_is_only_tested(folder, capsys):
    Path("one.c").write_text('#include <stdio.h>\nint main(void) { puts("1"); }\n')
    Path("one.cases").write_text("case=\noutput=1\n")
    assert main(["audit", "one.c", "--cases", "one.cases", "--lang", "en"]) == 0
    assert "mutants of Python only" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.py", "--cases", "limit.cases"], "absent.py"),
        (["limit.py", "--cases", "absent.cases"], "absent.cases"),
        (["limit.py"], "--cases FILE"),
        (["limit.py", "--cases", "limit.cases", "--helper", "absent.py"], "absent.py"),
        (["limit.py", "--cases", "limit.cases", "--helper", "limit.cases"], "not a module"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(folder, capsys, arguments, cause):
    assert main(["audit", *arguments, "--lang", "en"]) == 2
    assert cause in capsys.readouterr().err


def drawn(*inputs):
    cases = [ProgramCase("", text.replace("/", "\n")) for text in inputs]
    model = Variations(shapes_of([input_lines(case.input) for case in cases])[0], cases)
    found = [input_lines(case.input) for case in islice(model.draws(""), 80)]
    assert found
    return found


def test_labels_stay_among_those_declared_and_k_within_the_examples():
    inputs = ["2 a b/2 1/a 0.5/b 1.5", "3 c a d/3 3/d 0.1/c 2.5/a 0.7", "2 d b/4 2/b 0.2/b 0.3/d 1.0/d 2.0"]
    for (count, *labels), (size, k), *rows in drawn(*inputs):
        assert len({*labels}) == int(count) and 1 <= int(k) <= int(size) == len(rows)
        assert {label for label, _ in rows} <= {*labels}


def test_sorted_lists_odd_windows_and_strings_of_bits_stay_so():
    for _, values, (window,) in drawn("4/1 5 9 12/3", "5/2 2 7 30 31/5", "3/4 8 20/1"):
        assert values == sorted(values, key=int) and int(window) % 2
    for _, *words, (limit,) in drawn("2/0110/1010/1", "3/001100/111100/010101/3", "2/1111/0001/2"):
        assert len({len(word) for (word,) in words}) == 1 and {*"".join(sum(words, []))} <= {*"01"}
        assert int(limit) <= 3


def test_numbers_stay_within_those_of_the_cases():
    for _, values in drawn("3/110 40 200", "2/90 150", "4/60 180 70 130"):
        assert all(40 <= int(value) <= 200 for value in values)


def test_an_assert_keeps_a_setting_among_a_few_values_of_a_wide_range(folder):
    Path("turn.py").write_text(
        "angle, x = map(int, input().split())\nassert angle % 90 == 0\nprint(angle // 90 * (x > 20))\n"
    )
    cases = {"90 5": 0, "180 17": 0, "270 40": 3}
    Path("turn.cases").write_text("".join(f"case=\ninput={a}\noutput={b}\n" for a, b in cases.items()))
    assert main(["audit", "turn.py", "--cases", "turn.cases"]) == 1
    proposed = [tuple(map(int, case.input.split())) for case in read_cases(Path("turn.proposed.cases"))]
    assert {angle for angle, _ in proposed} <= {90, 180, 270} and 20 in [x for _, x in proposed]


def test_a_span_stays_within_its_list():
    for (size,), (start, length), _ in drawn("3/1 2/5 9 7", "5/3 1/8 2 4 4 1", "4/0 4/6 1 3 9"):
        assert int(start) + int(length) <= int(size)


WORDS = st.sampled_from(["0", "1", "2", "3", "-4", "2.5", "007", "1e9", "a", "²", "9" * 30])


@settings(max_examples=25)
@given(st.lists(st.lists(st.lists(WORDS, max_size=3), max_size=4), min_size=1, max_size=3))
def test_any_inputs_can_be_varied_into_others(inputs):
    cases = [ProgramCase("", "\n".join(map(" ".join, lines))) for lines in inputs]
    known = [input_lines(case.input) for case in cases]
    for shape in shapes_of(known)[:1]:
        model = Variations(shape, cases)
        for case in (*islice(model.draws(""), 3), *islice(model.draws("", beyond=True), 3)):
            model.features(case)
            assert input_lines(case.input) not in known


@pytest.mark.parametrize(
    ("right", "slip"),
    [
        ("y = t[i][j]", "y = t[j][i]"),
        ("y = min(255, x)", "y = x % 256"),
        ("y = min(x, 23)", "y = x % 24"),
        ("y = int(x + 0.5)", "y = round(x)"),
        ("y = max(v)", "y = max([0, *v])"),
        ("a, b = f()\ny = a", "a, b = f()\ny = b"),
    ],
)
def test_mutants_include_the_slips_that_people_make(right, slip):
    assert slip in [mutant.code for mutant in mutants_of(right, slips=True)]


def test_a_word_drawn_where_a_wrong_shape_expects_a_size_stops_nothing(root):
    cases = read_cases(root / "casos/palier_lire.cases")[:8]
    for shape in shapes_of([input_lines(case.input) for case in cases])[:2]:
        variations = Variations(shape, cases, [0.0, 1.0, 2.0])
        drawn = [*islice(variations.draws("a"), 60), *islice(variations.draws("b", beyond=True), 60)]
        assert set().union(*map(variations.features, drawn))
