"""The test `controle_pipeline`: its eight variants are true, equally hard, and of no use to one another.

The keys are worked out again here from the text that students read, and not from the master's own values.
"""

import contextlib
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations, cycle, permutations
from unittest.mock import patch

import nbformat
import pytest

from autograder import TestSuite
from autograder.casebook import read_casebook
from autograder.course import Course
from autograder.evidence.outputs import expected_of
from tests.grading.copies import ROOT

COURSE = Course(ROOT)
MASTER = COURSE.assignment("controle_pipeline")
NAME = "classe_cible"
NUMBERS = range(1, 9)
# Students who sit side by side, and a student's make-up test.
CLOSE_PAIRS = [(a, b) for a, b in combinations(NUMBERS, 2) if b - a in (1, 4, 7)]
HOMEWORK = {
    name: COURSE.assignment(stage).solution(name)
    for stage, names in {
        "03_vote": ["EP07_01"],
        "05_pipeline": ["EP07_06", "palier_lire", "predire_classe", "palier_afficher"],
    }.items()
    for name in names
}


class Variant:
    """One variant: its released text by cell id, its solution, its cases and its closed keys."""

    def __init__(self, number):
        master = MASTER.variants[str(number)]
        cells = nbformat.read(master.release_file, 4).cells
        self.text = {cell.id: cell.source.replace("\u00a0", " ") for cell in cells}
        self.values = master.varying_values
        self.classes = self.values["CLASSES"]
        self.solution = master.solution(NAME)
        self.cases_file = master.cases_home / "casos" / f"{NAME}.cases"
        self.cases = read_casebook(self.cases_file).program_cases
        self.keys = {}
        for cell in master.master.cells:
            if cell.id.startswith("reponses_"):
                exec(cell.source, {"check_form": self._keep_keys})

    def _keep_keys(self, names, **forms):
        self.keys |= {name: names[name] for name in forms}

    def passes(self, code):
        """Whether a program passes each case. It runs in this process, which is quicker than a TestSuite."""
        return [output_of(code, case.input) == expected_of(case).strip() for case in self.cases]


VARIANTS = {number: Variant(number) for number in NUMBERS}
each_variant = pytest.mark.parametrize("variant", VARIANTS.values(), ids=map(str, NUMBERS))


def output_of(code, text):
    with contextlib.redirect_stdout(io.StringIO()) as output, patch("sys.stdin", io.StringIO(text)):
        exec(code, {})
    return output.getvalue().strip()


@pytest.fixture
def report_on(tmp_path):
    def report_on(variant, code):
        (tmp_path / f"{NAME}.py").write_text(code, "utf-8")
        report = TestSuite(tmp_path / f"{NAME}.py", cases=variant.cases_file).evaluate()
        assert not report.error
        return report

    return report_on


# The program


@each_variant
def test_the_solution_earns_its_eleven_points_out_of_twenty(variant, report_on):
    report = report_on(variant, variant.solution)
    assert (report.share, report.points, MASTER.maximum) == (1, 11, 20)


@each_variant
def test_no_program_of_the_homework_passes_a_case(variant):
    for name in HOMEWORK:
        for case in variant.cases:
            with contextlib.suppress(ValueError, IndexError):
                assert output_of(HOMEWORK[name], case.input) != expected_of(case).strip()


# Mending takes seconds, so the variants share the programs out among them.
@pytest.mark.parametrize(("number", "name"), list(zip(NUMBERS, cycle(HOMEWORK))))
def test_pasted_homework_is_not_mended_and_is_proposed_under_half_the_test(number, name, report_on):
    report = report_on(VARIANTS[number], HOMEWORK[name])
    assert report.score.share == 0
    assert report.score.guess * report.points < MASTER.maximum / 2


def test_a_right_program_fails_every_case_of_the_other_variants():
    for own, other in permutations(VARIANTS.values(), 2):
        assert not any(other.passes(own.solution))


def test_it_fails_their_examples_even_with_their_keyword():
    for own, other in permutations(VARIANTS.values(), 2):
        assert not all(other.passes(own.solution.replace(own.values["MOT"], other.values["MOT"]))[:2])


@pytest.mark.parametrize(
    ("edits", "points"),
    [
        ({'print("Bilan", justes, "sur", total)': ""}, 8),
        ({'print("Bilan", justes, "sur", total)': "", "table[:k]": "table[:1]"}, 4),
        ({'justes, "sur", total': "justes / total"}, 8),
        ({"mots = input()": "mots = input('k et la cible ? ')"}, 10),
        ({"max(candidates,": "max(etiquettes,", "reelle == cible": "predite == cible"}, 8),
    ],
)
def test_a_program_that_goes_part_of_the_way_keeps_part_of_the_points(edits, points, report_on):
    code = VARIANTS[1].solution
    for old, new in edits.items():
        assert old in code
        code = code.replace(old, new)
    assert report_on(VARIANTS[1], code).score.share * 11 == pytest.approx(points)


@each_variant
def test_the_statements_examples_are_true_and_are_the_first_cases(variant):
    blocks = re.findall(r"(?s)<pre>\n(.*?)\n</pre>", variant.text["exemples"])
    for text, output, case in zip(blocks[::2], blocks[1::2], variant.cases[:2], strict=True):
        assert output_of(variant.solution, text) == output
        assert (case.input.strip(), expected_of(case).strip()) == (text, output)
    # The sentence under the examples spells these two numbers out.
    assert blocks[1].endswith(" 1 sur 2")


@each_variant
def test_the_statement_gives_the_rules_that_the_solution_follows(variant):
    statement, code = variant.text["enonce"], variant.solution
    assert ("Manhattan" in statement) == ("abs(" in code) != ("euclidienne" in statement)
    assert ("en dernier" in statement) == ("reverse=True" in code) != ("en premier" in statement)
    assert ("rappel" in statement) == ("reelle == cible" in code) != ("précision" in statement)


# The closed items


@each_variant
def test_the_vote_by_hand(variant):
    text, keys = variant.text["enonce-a-la-main"], variant.keys
    (x, y), *points = [(int(a), int(b)) for a, b in re.findall(r"\((\d+), (\d+)\)", text)]
    gaps = [(xe - x, ye - y) for xe, ye in points]
    assert keys["distances"] == [abs(dx) + abs(dy) for dx, dy in gaps]
    # Every variant has the same subtractions, in another order.
    assert sorted(gaps) == [(-5, 5), (-4, -3), (-3, 1), (1, -1), (2, 3), (6, -2)]

    ranked = [name for _, name in sorted(zip(keys["distances"], re.findall(r"`(\w+)`", text), strict=True))]
    a, b, c = keys["classe_k1"], keys["classe_k3"], keys["classe_k5"]
    # Only k = 5 ties, and the nearer of its two leaders loses.
    assert ranked == [a, b, b, c, c, b] and len({a, b, c}) == 3
    assert c == (min if "**premier**" in text else max)(b, c)


@each_variant
def test_the_matrix_to_read(variant):
    text, keys = variant.text["enonce-cent-exemples"], variant.keys
    rows = [list(map(int, row)) for row in re.findall(r"\| (\d+) \| (\d+) \| (\d+) \|", text)]
    [names] = re.findall(r"classe `(\w+)` a-t-il rangés, à tort, dans la classe `(\w+)`", text)
    confused, studied = map(variant.classes.index, names)
    real, predicted = sum(rows[studied]), sum(row[studied] for row in rows)
    assert (sum(map(sum, rows)), real, predicted) == (100, 20, 25)
    assert min(map(min, rows)) > 0
    assert keys["nb_confondus"] == rows[confused][studied] != rows[studied][confused]
    assert keys["exactitude"] == sum(rows[i][i] for i in range(3)) / 100
    assert keys["rappel"] == rows[studied][studied] / real
    assert keys["precision"] == rows[studied][studied] / predicted
    assert len({keys["exactitude"], keys["rappel"], keys["precision"]}) == 3


@each_variant
def test_the_bug(variant):
    listing, data = re.findall(r"(?s)```\w+\n(.*?)```", variant.text["enonce-bug"])
    lines = [line[3:] for line in listing.splitlines()]

    def run(lines):
        names = {}
        exec("\n".join([*lines, data, "matrice = matrice_confusion(reelles, predites, classes)"]), names)
        return names

    faulty = run(lines)
    assert faulty["matrice"] == variant.keys["matrice_obtenue"]
    pairs = Counter(zip(faulty["reelles"], faulty["predites"], strict=True))
    assert (pairs.total(), sum(pairs[name, name] for name in variant.classes)) == (7, 5)
    # Counting the other list gives another answer.
    assert Counter(faulty["reelles"]) != Counter(faulty["predites"])

    lines[variant.keys["ligne_fautive"] - 1] = " " * 8 + variant.values["CORRECTION"]
    assert run(lines)["matrice"] == [[pairs[r, p] for p in variant.classes] for r in variant.classes]


# The variants, side by side


def test_no_two_variants_share_a_key_but_for_the_faulty_line():
    for one, other in combinations(VARIANTS.values(), 2):
        assert {name for name in one.keys if one.keys[name] == other.keys[name]} <= {"ligne_fautive"}


@pytest.mark.parametrize(("a", "b"), CLOSE_PAIRS)
def test_neighbours_and_make_ups_differ_in_two_rules_and_in_their_bug(a, b):
    one, other = VARIANTS[a].values, VARIANTS[b].values
    assert sum(one[rule] != other[rule] for rule in ("METRIQUE", "RANG", "MESURE")) >= 2
    assert one["LIGNE_FAUTIVE"] != other["LIGNE_FAUTIVE"]


def test_every_variant_has_as_long_a_solution_and_cases_of_the_same_sizes():
    def sizes(variant):
        cases = [(case.name, case.input.split()[0], len(case.input.split())) for case in variant.cases]
        return len(variant.solution.splitlines()), tuple(cases)

    assert len(set(map(sizes, VARIANTS.values()))) == 1


@each_variant
def test_the_order_in_which_the_classes_are_listed_settles_no_variants_ties(variant):
    assert sorted(variant.classes) not in (variant.classes, variant.classes[::-1])
    assert len({name[0] for name in variant.classes}) == 3


def test_the_paper_subject_does_not_speak_of_jupyter():
    for variant in replace(MASTER, is_on_paper=True).variants.values():
        for cell in variant.master.cells:
            if cell.kind == "markdown":
                assert not re.search(r"(?i)cellule|exécut|notebook|clique|writefile|\{[{%]", cell.source)
