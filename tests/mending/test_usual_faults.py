"""Beginners' usual faults, model-written: each answer is mended, and its lines marked `#!` are named."""

import ast
import math

import pytest

from autograder.casebook import find_casebook
from autograder.course import Course
from autograder.mending.candidates import candidate_edits
from autograder.mending.candidates.editor import Rarity
from autograder.mending.candidates.vocabulary import Vocabulary
from autograder.mending.parsed import ParsedCode
from autograder.mending.task import Task
from autograder.notebook import WRITEFILE, as_python
from tests.grading.copies import ROOT
from tests.mending.conftest import RIGHT_PROGRAM

MENDED = {
    "coordinates that are never unpacked": """
        def distance_manhattan(coord1, coord2):
            ecart = abs(x2 - x1) + abs(y2 - y1)  #!
            return ecart
    """,
    "squares that are subtracted, in a loop that returns at once": """
        def distance_euclidienne_nd(coord1, coord2):
            somme = 0
            for i in range(len(coord1)):
                somme = somme + coord2[i] ** 2 - coord1[i] ** 2  #!
                return sqrt(somme)  #!
    """,
    "nested loops for a zip, and no absolute value": """
        def distance_manhattan_nd(coord1, coord2):
            total = 0
            for a in coord1:
                for b in coord2:  #!
                    total = total + (b - a)  #!
            return total
    """,
    "two dimensions only": """
        def distance_manhattan_nd(coord1, coord2):
            return abs(coord1[0] - coord2[0]) + abs(coord1[1] - coord2[1])  #!
    """,
    "the example's numbers, and positions for items": """
        def separer(exemples, pas):
            apprentissage, test = [], []
            for i in range(len(exemples)):
                if i % 3 == 2:  #!
                    test.append(i)  #!
                else:
                    apprentissage.append(i)  #!
            return apprentissage, test
    """,
    "a table of the example's size, whose counts never grow": """
        def matrice_confusion(reelles, predites, classes):
            matrice = [[0, 0], [0, 0]]  #!
            for reelle, predite in zip(reelles, predites):
                matrice[classes.index(reelle)][classes.index(predite)] = 1  #!
            return matrice
    """,
    "an empty table, indexed by labels": """
        def matrice_confusion(reelles, predites, classes):
            matrice = []  #!
            for reelle, predite in zip(reelles, predites):
                matrice[reelle][predite] += 1  #!
            return matrice
    """,
    "a total that is overwritten, and a ratio upside down": """
        def exactitude(matrice):
            tout = 0
            for i in range(len(matrice)):
                justes = matrice[i][i]  #!
                tout = tout + sum(matrice[i])
            return tout / justes  #!
    """,
    "the first column for the diagonal, and a return for one row": """
        def rappels(matrice):
            resultat = []
            for ligne in matrice:
                if sum(ligne) == 0:
                    return None  #!
                resultat.append(ligne[0] / sum(ligne))  #!
            return resultat
    """,
    "the best score for the best class": """
        def vote(etiquettes, classes):
            scores = []
            for classe in classes:
                scores.append(etiquettes.count(classe))
            return max(scores)  #!
    """,
    "a crash that is a listed mistake, and hides a second fault": """
        def element_majoritaire(k_voisins):
            voix = {}
            for etiquette in k_voisins:
                voix[etiquette] += 1  #!
            gagnante = k_voisins[0]
            for etiquette in voix:
                if voix[etiquette] < voix[gagnante]:  #!
                    gagnante = etiquette
            return gagnante
    """,
}
# Each of these lacks a step that no edit supplies.
NOT_MENDED = {
    "a sum that is thrown away": """
        def element_majoritaire(k_voisins):
            feu = 0
            for etiquette in k_voisins:
                if etiquette == "Feu":
                    feu + 1  #!
            return "Feu" if 2 * feu > len(k_voisins) else "Roche"
    """,
    "a parameter that a loop overwrites": """
        def separer(exemples, pas):
            moitie = len(exemples) // 2
            for pas in range(moitie):  #!
                moitie = moitie - pas % 2
            return exemples[:moitie], exemples[moitie:]
    """,
}


def report_on(function_in, cell):
    name = cell.split()[1].partition("(")[0]
    report = function_in(name, cell, {"sqrt": math.sqrt})
    # The lines of a listed mistake are found on request.
    return report.find_faults() if report.may_find_faults else report


def named_and_marked(report):
    named = sorted(line for fault in report.faults for line in fault.lines)
    return named, [number for number, line in enumerate(report.code.split("\n"), 1) if line.endswith("#!")]


@pytest.mark.parametrize("cell", MENDED.values(), ids=MENDED)
def test_a_function_is_mended_at_its_faulty_lines(function_in, cell):
    report = report_on(function_in, cell)
    named, marked = named_and_marked(report)
    assert named == marked and report.share is not None and 0.2 <= report.share <= 0.85


@pytest.mark.parametrize("cell", NOT_MENDED.values(), ids=NOT_MENDED)
def test_an_obvious_slip_is_named_even_if_the_rest_cannot_be_mended(function_in, cell):
    report = report_on(function_in, cell)
    named, marked = named_and_marked(report)
    assert named == marked and report.score.share < 0.3


def test_prompts_titles_and_a_percentage_cost_the_format_alone(program_with):
    last_line = RIGHT_PROGRAM.rstrip().rpartition("\n")[2]
    report = program_with(
        {
            "classes = input()": 'classes = input("Classes ? ")',
            "for ligne in matrice:": 'print("Matrice :")\nfor ligne in matrice:',
            last_line: 'print("Exactitude :", 100 * justes / len(test), "%")',
            "table.sort(key=lambda couple: couple[0])": "sorted(table, key=lambda couple: couple[0])",
        }
    )
    assert sorted(fault.kind for fault in report.faults) == ["no-effect", "output", "output"]
    assert [line.lost * 14 for line in report.score.lines if "format" in line.steps] == [pytest.approx(1)]


def test_values_of_one_line_that_are_read_on_several_are_one_fault(program_with):
    report = program_with(
        {"classes = input().split()[1:]": "nombre_de_classes = int(input())\nclasses = input().split()"}
    )
    assert [fault.kind for fault in report.faults] == ["reading"] and report.share == pytest.approx(12 / 14)


def masters_answers():
    for stage in sorted(folder.name for folder in (ROOT / "source").iterdir()):
        for test in Course(ROOT).assignment(stage).tests:
            if test.suite and test.answer:
                yield test.suite.casebook, as_python(WRITEFILE.sub("", test.answer.solution, count=1))


def test_no_line_of_a_right_answer_is_an_obvious_slip():
    for casebook, code in masters_answers():
        # A program has only its own names. A function may use any of the notebook's.
        names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
        task = Task.of(code, casebook, () if casebook.is_program else names)
        candidates = candidate_edits(ParsedCode(code, task.function), Vocabulary(task))
        assert candidates and [edit for rarity, edit in candidates if rarity == Rarity.OBVIOUS] == []


def test_the_number_of_edits_grows_no_faster_than_the_code():
    def edits_of(lines):
        code = "".join(f"v{line + 1} = v{line} + int(input())\nprint(v{line})\n" for line in range(lines))
        task = Task.of(code, find_casebook("EP07_06", ROOT))
        return len(candidate_edits(ParsedCode(code), Vocabulary(task)))

    assert edits_of(120) < 2.2 * edits_of(60)
