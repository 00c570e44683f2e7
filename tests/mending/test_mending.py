"""What a student's wrong answer earns once it is mended, and which of its lines are named."""

import ast
import json
from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.casebook import find_casebook
from autograder.mending import entry
from autograder.mending.answer import recites_cases
from autograder.mending.candidates import candidate_edits
from autograder.mending.candidates.vocabulary import Vocabulary
from autograder.mending.claims import checked_edits
from autograder.mending.counting import Runaway, Turns, compile_counted
from autograder.mending.edit import Edit, Splice
from autograder.mending.parsed import ParsedCode
from autograder.mending.revisions import Revisions
from autograder.mending.task import Task
from autograder.model import FaultKind
from autograder.run.inspection import compiles
from autograder.run.repeatable import repeatable
from tests.grading.copies import ROOT, program

RIGHT = program("05_pipeline", "EP07_06")
NO_COLON = {"def vote(etiquettes, classes):": "def vote(etiquettes, classes)"}
TIES_BY_NAME = {"table.sort(key=lambda couple: couple[0])": "table.sort()"}
IN_STEPS = RIGHT[: RIGHT.index("matrice = ")] + (
    "def afficher(reelles, predites, classes):\n"
    "    for predite in predites:\n"
    "        print(predite)\n"
    "    matrice = [[0] * len(classes) for _ in classes]\n"
    "    for i in range(len(reelles)):\n"
    "        matrice[classes.index(reelles[i])][classes.index(predites[i])] += 1\n"
    "    for ligne in matrice:\n"
    "        print(*ligne)\n"
    "    justes = sum(matrice[i][i] for i in range(len(classes)))\n"
    '    print(f"Acuracia: {justes / len(reelles):.4f}")\n'
    "reelles = []\n"
    "predites = []\n"
    "for reelle, point in test:\n"
    "    reelles.append(reelle)\n"
    "    predite = vote(kpp_voisins(apprentissage, point, metrique, k), classes)\n"
    "    predites.append(predite)\n"
    "afficher(reelles, predites, classes)\n"
)
VOTE = """
def vote(etiquettes, classes):
    gagnante = classes[0]
    for classe in classes:
        if etiquettes.count(classe) > etiquettes.count(gagnante):
            gagnante = classe
    return gagnante
"""


def faulty_lines(report):
    lines = report.code.split("\n")
    return [(fault.kind, lines[line - 1].strip()) for fault in report.faults for line in fault.lines]


def ticked(report):
    return [step for line in report.score.lines if not line.lost for step in line.steps]


def blamed(report):
    return [step for line in report.score.lines if line.lost for step in line.steps]


# Programs


def test_a_missing_colon_costs_one_point_and_no_step_is_ticked_that_never_ran(program_with):
    report = program_with(NO_COLON)
    assert report.share == pytest.approx(13 / 14) and not report
    assert faulty_lines(report) == [("syntax", "def vote(etiquettes, classes)")]
    assert ticked(report) == blamed(report) == []


def test_the_same_slip_made_twice_is_one_fault(program_with):
    report = program_with(NO_COLON | {"def lire_exemples():": "def lire_exemples()"})
    assert report.share == pytest.approx(13 / 14)
    assert [len(fault.lines) for fault in report.faults] == [2]


def test_each_of_three_faults_pays_its_own_price_and_gets_its_own_hint(program_with):
    report = program_with(TIES_BY_NAME | {"sum(abs(e) for": "sum(e for", "print(*ligne)": "print(ligne)"})
    assert [fault.mistake for fault in report.faults] == ["signed-gaps", "ties-by-name", "rows-as-lists"]
    assert [finding.id for finding in report.diagnosis] == ["signed-gaps", "ties-by-name", "rows-as-lists"]
    assert blamed(report) == ["distance", "neighbours", "format"]
    assert report.share == pytest.approx(1 - sum(line.lost for line in report.score.lines))
    assert 10.25 <= 14 * report.share <= 10.75


def test_a_line_left_below_its_loop_is_named_and_the_format_is_not_blamed(program_with):
    report = program_with({"    predites.append(predite)": "predites.append(predite)"}, IN_STEPS)
    assert faulty_lines(report) == [("place", "predites.append(predite)")]
    assert report.share == pytest.approx(12 / 14) and ticked(report) == blamed(report) == []


def test_unmended_it_is_not_ticked_for_a_matrix_that_it_never_prints(program_with):
    # Code that plots is not searched.
    report = program_with({"    predites.append(predite)": "predites.append(predite)\nturtle = 0"}, IN_STEPS)
    assert list(report.faults) == [] and "matrix" not in ticked(report) and report.score.share <= 10 / 14


def test_printing_inside_the_loop_costs_the_format_alone(program_with):
    report = program_with({"\nafficher(reelles": "\n    afficher(reelles"}, IN_STEPS)
    assert (report.share, blamed(report)) == (pytest.approx(13 / 14), ["format"])


def test_a_fault_of_reading_blames_no_later_step(program_with):
    report = program_with({"classes = input().split()[1:]": "classes = input().split()"})
    assert {"matrix", "format"}.isdisjoint(blamed(report)) and "input" not in ticked(report)
    assert blamed(report) == ["input"] and report.share == pytest.approx(12 / 14)


def test_a_slip_is_paid_for_even_if_the_rest_cannot_be_mended(program_with):
    cut_short = {RIGHT[RIGHT.index("justes = ") :]: ""}
    alone, both = program_with(cut_short), program_with(cut_short | NO_COLON)
    assert alone.share == pytest.approx(10 / 14) and both.share == pytest.approx(9.25 / 14)
    assert ("syntax", "def vote(etiquettes, classes)") in faulty_lines(both)


def test_pasted_outputs_with_a_slip_earn_nothing(program_with):
    table = {case.input: case.outputs[0] for case in find_casebook("EP07_06", ROOT).cases}
    report = program_with(
        {}, f"import sys\ntexte = sys.stdin.read()\nsorties = {table}\nprint(sortie[texte])\n"
    )
    assert report.score.share == 0


def test_a_program_is_mended_with_the_modules_that_its_own_module_imports(program_with, tmp_path):
    (tmp_path / "outils.py").write_text("from calculs import ecart")
    (tmp_path / "calculs.py").write_text("ecart = abs")
    report = program_with(
        NO_COLON | {"sum(abs(e) for": "sum(ecart(e) for"}, "from outils import ecart\n" + RIGHT
    )
    assert report.share == pytest.approx(13 / 14)


def test_no_candidate_writes_a_file(program_with, tmp_path):
    kept = tmp_path / "notes.txt"
    kept.write_text("mes notes")
    # Nothing runs as long as the colon is missing, so only a candidate could empty the file.
    program_with(NO_COLON | {"classes = input()": f"open({str(kept)!r}, 'w')\nclasses = input()"})
    assert kept.read_text() == "mes notes"


# Functions


def test_a_listed_mistake_pays_its_price_with_no_search(function_in, monkeypatch):
    monkeypatch.setattr(entry, "search", lambda *_: pytest.fail("searched"))
    report = function_in("vote", VOTE.replace(" > ", " >= "))
    assert (report.share, list(report.faults), report.may_find_faults) == (pytest.approx(0.6), [], True)


def test_two_faults_of_a_function_leave_about_half(function_in):
    cell = """
        def rappels(matrice):
            resultat = []
            for i in range(len(matrice)):
                effectif = sum(matrice[i])
                if effectif == 0:
                    resultat.append(None)
                else:
                    resultat.append(matrice[i][i] / efectif)
            print(resultat)
    """
    report = function_in("rappels", cell)
    assert [(fault.kind, fault.lines) for fault in report.faults] == [("spelling", [8]), ("return", [9])]
    assert 0.4 <= report.share <= 0.65


def test_an_endless_loop_is_mended_by_a_count_and_not_by_a_clock(function_in):
    cell = """
        def distance_manhattan_nd(coord1, coord2):
            somme = 0
            i = 0
            while i < len(coord1):
                somme = somme + abs(coord1[i] - coord2[i])
            return somme
    """
    report = function_in("distance_manhattan_nd", cell)
    assert report.share == pytest.approx(0.7) and [fault.lines for fault in report.faults] == [[4]]


def test_huge_powers_and_lists_do_not_stop_the_search():
    body = (
        "    while True:\n        x = (x - 1) ** 2\n        x **= x\n        items += items\n    return x\n"
    )
    code = f"def vote(etiquettes, classes):\n    x, items = 9, classes\n{body}"
    assert entry.search(Task.of(code, find_casebook("vote", ROOT)).to_json(), {}) == "[]"


def test_no_candidate_changes_a_variable_of_the_notebook(function_in):
    cell = VOTE.replace(
        "return gagnante", "resultat = gagnant\n    journal.append(noter())\n    return resultat"
    )
    namespace = {"journal": [], "appels": []}
    exec("def noter():\n    appels.append(1)", namespace)
    report = function_in("vote", cell, namespace)
    assert [fault.kind for fault in report.faults] == ["spelling"]
    assert namespace["journal"] == namespace["appels"] == []


def test_no_candidate_changes_a_variable_through_its_bound_method(function_in):
    journal = []
    cell = VOTE.replace("return gagnante", "resultat = gagnant\n    noter(1)\n    return resultat")
    function_in("vote", cell, {"journal": journal, "noter": journal.append})
    assert journal == []


def test_a_key_that_lacks_its_quotes_is_found_even_if_it_names_a_built_in(function_in):
    cell = """
        def table_distance(nouveau):
            table = []
            for pok in table_pokemons:
                dx, dy = pok["vitesse"] - nouveau["vitesse"], pok["defense"] - nouveau["defense"]
                table.append(((dx**2 + dy**2) ** 0.5, pok[type]))
            return table
    """
    report = function_in("table_distance", cell)
    assert [fault.lines for fault in report.faults] == [[5]] and report.share >= 0.7


def test_ties_broken_by_a_draw_get_one_mark_and_a_mere_draw_gets_none(function_in):
    cell = """
        import random
        def vote(etiquettes, classes):
            record = max(etiquettes.count(classe) for classe in classes)
            en_tete = [classe for classe in classes if etiquettes.count(classe) == record]
            return random.choice(en_tete)
    """
    [share] = {function_in("vote", cell).share for _ in range(2)}
    assert 0.4 <= share <= 0.7
    guess = "import random\ndef vote(etiquettes, classes):\n    return random.choice(classes)"
    assert function_in("vote", guess).score.share == 0


def test_the_students_own_trials_are_not_run_again(function_in):
    cell = VOTE.replace("return gagnante", "return gagnant") + "essais.append(1)\nassert essais == [1]\n"
    assert function_in("vote", cell, {"essais": []}).share == pytest.approx(0.85)


@pytest.mark.parametrize(
    "body",
    [
        "return classes",
        "resultat = classes\n    return resultat",
        "return",
        "x = 0",
        "if len(etiquettes) == 1:\n        return 'ours'\n    else:\n        return 'phoque'",
        "elue = ...\n    for classe in classes:\n        if ...:\n            elue = classe\n    return elu",
    ],
)
def test_junk_and_stubs_earn_nothing(function_in, body):
    assert function_in("vote", f"def vote(etiquettes, classes):\n    {body}\n").score.share == 0


def test_work_that_cannot_be_mended_waits_with_a_guess_and_names_its_blank(function_in):
    report = function_in("vote", VOTE.replace("gagnante = classe\n", "...\n"))
    assert (report.share, report.score.share) == (None, 0) and 0.3 <= report.score.guess <= 0.4
    assert faulty_lines(report) == [("unfinished", "...")]


def test_a_line_or_two_of_nothing_gets_zero_without_the_teacher(function_in):
    assert function_in("vote", "def vote(etiquettes, classes):\n    return\n").share == 0


@pytest.mark.parametrize(
    "around",
    [
        "{}\nA = [[3, 4], [5, 6]]\nB = ['ours', 'phoque', 'morse', 3, 4, 5, 6, 7, 3, 4, 5, 6, 7]\n",
        "import matplotlib.pyplot as plt\n{}",
        "N: int = 0\nM = N\nM += 0\n{}",
    ],
)
def test_the_rest_of_its_cell_does_not_change_what_a_slip_costs(function_in, around):
    slip = VOTE.replace("return gagnante", "return gagnant")
    cell = around.format(slip.replace("classes[0]", "classes[M]") if "M =" in around else slip)
    assert function_in("vote", cell).share == pytest.approx(0.85)


@pytest.mark.parametrize("filling", ["R = {}\nR[0] = 0", "R = []\nfor n in range(3):\n    R.append(n)"])
def test_a_table_that_is_filled_above_the_function_is_kept(function_in, filling):
    slip = VOTE.replace("return gagnante", "return gagnant").replace("classes[0]", "classes[R[0]]")
    report = function_in("vote", filling + slip)
    assert faulty_lines(report) == [("spelling", "return gagnant")] and report.share == pytest.approx(0.85)


def test_cases_copied_as_own_tests_are_no_recital_unless_the_function_reads_them():
    casebook = find_casebook("vote", ROOT)
    table = f"ESSAIS = {[case.arguments for case in casebook.cases]}\n"
    assert not recites_cases(VOTE + table + "for essai in ESSAIS:\n    print(vote(*essai))\n", casebook)
    assert recites_cases(table + VOTE.replace("classes[0]", "ESSAIS[0][1][0]"), casebook)


def test_a_misspelling_is_a_slip_even_at_the_only_use_of_its_variable(function_in):
    report = function_in("vote", VOTE.replace("return gagnante", "resultat = gagnante\n    return resultt"))
    assert faulty_lines(report) == [("spelling", "return resultt")] and report.share == pytest.approx(0.85)


def test_placeholders_are_no_misspelt_names(function_in):
    cell = "def vote(etiquettes, classes):\n    return max(TODO, key=XXX.count)\n"
    assert function_in("vote", cell).score.share == 0


def test_a_loop_within_a_match_is_counted():
    body = "    match classes:\n        case _:\n            while classes:\n                pass\n"
    task = Task.of(f"def vote(etiquettes, classes):\n{body}", find_casebook("vote", ROOT))
    assert json.loads(entry.search(task.to_json(), {})) == []


def run_counted(code):
    """The variables that some code leaves, when it runs as a candidate with 100 turns."""
    turns = Turns()
    turns.left, variables = 100, turns.helpers
    exec(compile_counted(ast.parse(code).body, code), variables)
    return variables


@pytest.mark.parametrize(
    "line",
    [
        "[items.append(x + 1) for x in items if x < 1000]",
        "items.extend(x + 1 for x in items if x < 1000)",
        "for _ in 'a': items.extend(x + 1 for x in items if x < 1000)",
    ],
)
def test_a_comprehension_that_lengthens_its_own_list_is_counted(line):
    assert run_counted(f"items = [998]\n{line}")["items"] == [998, 999, 1000]
    with pytest.raises(Runaway):
        run_counted(f"items = [0]\n{line}")


@pytest.mark.parametrize(
    "code",
    [
        "order = [letter for letter in {each for each in 'abcdefgh'}]",
        "order = list({each[:1] for each in 'abcdefgh'})",
        "def letters():\n    return {*'abcdefgh'}\norder = list(letters())",
    ],
)
def test_a_candidates_sets_do_not_follow_the_hash_seed(code):
    with repeatable():
        assert run_counted(code)["order"] == list("abcdefgh")


# What the search claims


def claim(*edits):
    return json.dumps([astuple(edit) for edit in edits])


def test_only_edits_that_we_would_offer_are_believed():
    code = VOTE.lstrip().replace(" > ", " < ")
    task, at = Task.of(code, find_casebook("vote", ROOT)), code.index("<")
    honest = checked_edits(entry.search(task.to_json(), {}), task)
    assert [edit.apply(code) for edit in honest] == [VOTE.lstrip()]
    forged = Edit(FaultKind.SYNTAX, at, (Splice(0, len(code), VOTE),))
    relabelled = Edit(FaultKind.SPELLING, honest[0].at, honest[0].splices)
    for reply in (claim(forged), claim(relabelled), claim(*honest * 9), "None", "[[1]]", "[" * 100_000, "7"):
        assert checked_edits(reply, task) == []


CANDIDATES = candidate_edits(ParsedCode(RIGHT), Vocabulary(Task.of(RIGHT, find_casebook("EP07_06", ROOT))))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.sampled_from(CANDIDATES), st.data())
def test_any_edit_can_be_checked_and_left_out_again(first, data):
    task = Task.of(RIGHT, find_casebook("EP07_06", ROOT))
    edited = first.edit.apply(RIGHT)
    assert checked_edits(claim(first.edit), task) == ([first.edit] if compiles(edited) else [])
    start = data.draw(st.integers(0, len(edited) - 1))
    second = Edit(FaultKind.VALUE, start, (Splice(start, start + 1, "?"),))
    revisions = Revisions(RIGHT)
    revisions.add(first.edit)
    revisions.add(second)
    assert revisions.text() == second.apply(edited)
    assert (revisions.text(without={1}), revisions.text(without={0, 1})) == (edited, RIGHT)


# One example for each family of edits that the tests above do not reach


@pytest.mark.parametrize(
    ("edits", "kind"),
    [
        ({"    predite = vote(": "    vote = predite = vote("}, "name"),
        ({"classes = input().split()[1:]": "C, classes = input().split()"}, "position"),
        ({"print(*ligne)": "print(' '.join(ligne))"}, "type"),
        ({"table.sort(key": "table = table.sort(key"}, "call"),
        ({"mots = input().split()": "mots = input().split"}, "call"),
        ({"sum(e**2 for e in ecarts) ** 0.5": "math.sqrt(sum(e**2 for e in ecarts))"}, "spelling"),
        (
            {"append((mots[0], [": "append(mots[0], [", "mots[1:]]))": "mots[1:]])"},
            "call",
        ),
    ],
)
def test_a_slip_that_stops_a_program_is_found_on_its_line(program_with, edits, kind):
    report = program_with(edits)
    [(found, line)] = faulty_lines(report)
    assert found == kind and next(iter(edits.values())).strip() in line
    assert 11 <= 14 * report.share <= 13.01
