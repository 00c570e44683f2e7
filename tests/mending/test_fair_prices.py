"""Marks, lines and hints that a teacher who read the code would agree with."""

import pytest

from tests.mending.conftest import RIGHT_PROGRAM


def lines_of(report):
    return [line for fault in report.faults for line in fault.lines]


def test_a_second_fault_of_one_step_is_paid_and_no_step_is_ticked(function_in):
    code = """
        def element_majoritaire(k_voisins):
            voix = {}
            for e in k_voisins:
                if e in voix:
                    voix[e] = voix[e] + 1
                else:
                    voix[e] = 1
            gagnante = k_voisins[0]
            for e in voix:
                if voix[e] < voix[gagnante]:
                    gagnante = e
            return gagnante
        """
    one, two = (function_in("element_majoritaire", each) for each in (code, code.replace(" + 1", "")))
    assert lines_of(two) == [5, 10]
    assert two.share < one.share == 0.5
    assert not any(line.steps and not line.lost for line in two.score.lines)


def test_a_listed_crash_that_is_mended_costs_as_any_misspelling(function_in):
    code = 'def pokemon_to_coord(pok):\n    x = pok["vitesse"]\n    y = pok["défense"]\n    return (x, y)'
    report = function_in("pokemon_to_coord", code)
    assert (report.share, report.diagnosis[0].id) == (0.85, "accent")


def test_of_two_equal_lines_the_second_is_named(function_in):
    code = """
        def distance_manhattan(coord1, coord2):
            x1, y1 = coord1
            x2, y2 = coord1
            return abs(x2 - x1) + abs(y2 - y1)
        """
    assert lines_of(function_in("distance_manhattan", code)) == [3]


@pytest.mark.parametrize(
    ("result", "share"), [("max(etiquettes, key=classes.count)", None), ("etiquettes[0]", 0)]
)
def test_only_a_plain_guess_gets_zero_unread(function_in, result, share):
    assert function_in("vote", f"def vote(etiquettes, classes):\n    return {result}").share == share


def test_a_long_program_that_reads_nothing_is_proposed_less_than_a_beginning(program_with):
    nonsense = "".join(
        f"p{n} = len(str({n})) * abs({n})\nif p{n}:\n    p{n} = str(p{n})\n" for n in range(20)
    )
    beginning = RIGHT_PROGRAM[: RIGHT_PROGRAM.index("print(")].rpartition("\ndef ")[0]
    junk, begun = (program_with({}, code).score.guess for code in (nonsense + "print(p3)", beginning))
    assert junk <= 0.1 < begun


def test_the_error_that_stops_every_case_is_the_first_hint(program_with):
    report = program_with({":.4f": ":.2f", "):\n": ")\n"})
    assert [finding.id for finding in report.diagnosis] == ["crash:SyntaxError", "shows-2-decimals"]


def test_an_apology_is_an_unfinished_answer_and_its_def_is_not_blamed(program_with):
    report = program_with({}, "def main():\n    je sais pas faire madame\n    désolé pour ça vraiment\n")
    assert 1 not in lines_of(report) and not report.share


def test_a_method_that_changes_a_variable_is_not_run_by_the_search(function_in):
    code = """
        journal = []
        class Urne:
            def voix(self, etiquettes, c):
                journal.append(c)
                return etiquettes.count(c)
        def vote(etiquettes, classes):
            gagnante = classes[0]
            for c in classes:
                if Urne().voix(etiquettes, c) > Urne().voix(etiquettes, gagnante):
                    gagnante = c
            return FINAL
        """
    calls = []
    for final in ("gagnante", "classes.index(gagnante) + len(classes)"):
        function_in("vote", code.replace("FINAL", final), namespace := {})
        calls.append(len(namespace["journal"]))
    # A failing case is run a few times more, to see whether its result varies. A search runs thousands.
    assert calls[1] <= 4 * calls[0]


@pytest.mark.parametrize("line", ["{}", "gagnante = {}", "print({})"])
def test_a_right_result_above_the_stubs_raise_is_one_fault(function_in, line):
    body = line.format("max(k_voisins, key=k_voisins.count)")
    code = f"def element_majoritaire(k_voisins):\n    {body}\n    raise NotImplementedError"
    assert function_in("element_majoritaire", code).share == 0.7
