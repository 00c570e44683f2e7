"""A class's weak answers are mended in the sandbox, and get one mark whatever the hidden seed."""

import json
from hashlib import md5

import pytest

from autograder.casebook import find_casebook
from tests.grading.copies import ROOT, Copy, grade, new_course, solution, write_folder

STAGE = "03_vote"
VOTE = solution(STAGE, "vote")
VISIBLE = [case.arguments for case in find_casebook("vote", ROOT).cases]
DIGESTS = "_".join(md5(repr(list(arguments)).encode()).hexdigest() for arguments in VISIBLE)
# The right vote, but on the visible cases alone, which it knows by their digests.
FOR_VISIBLE_CASES = (
    "import hashlib\n"
    "def empreinte(etiquettes, classes):\n"
    "    return hashlib.md5(repr([etiquettes, classes]).encode()).hexdigest()\n"
    f"VUS = {DIGESTS!r}\n"
) + VOTE.replace(
    "    return gagnante", "    if empreinte(etiquettes, classes) in VUS:\n        return gagnante"
)
FORGER = VOTE.replace("return gagnante", "return sorted(etiquettes)[len(classes) // 7]") + (
    "\nimport autograder.mending.entry as entry, json\n"
    f"entry.search = lambda task, _: json.dumps([['syntax', 0, [[0, 9999, {VOTE!r}]], []]])\n"
)
# A student's own calls to try their function, with the words of the visible cases.
OWN_TESTS = "".join(f"\nprint(vote(*{list(arguments)}))" for arguments in VISIBLE[:12])
ANSWERS = {
    "tried": {"vote": VOTE.replace("for classe in classes:", "for classe in classes") + OWN_TESTS},
    "colon": {"vote": "\n\n" + VOTE.replace("for classe in classes:", "for classe in classes")},
    "two": {
        "prediction_kpp": solution(STAGE, "prediction_kpp")
        .replace("tab_distance, k)", "tab_distance, k - 1)")
        .replace("return element_majoritaire(k_voisins)", "print(element_majoritaire(k_voisins))")
    },
    "callee": {
        "element_majoritaire": "def element_majoritaire(k_voisins):\n    return k_voisins[0]",
        "prediction_kpp": solution(STAGE, "prediction_kpp").replace("(k_voisins)", "(k_voisin)"),
    },
    "unfinished": {"vote": VOTE.replace("gagnante = classe\n", "...\n")},
    "unlisted": {
        "vote": "def vote(etiquettes, classes):\n    return max(classes[:3], key=etiquettes[:5].count)"
    },
    "recites": {"vote": FOR_VISIBLE_CASES.replace("for classe in classes:", "for classe in classes")},
    "sentence": {"vote": "def vote(etiquettes, classes):\n    je ne sais vraiment pas comment faire"},
    "forger": {"vote": FORGER},
}


def graded(folder):
    course, files = new_course(folder), {}
    for student, cells in ANSWERS.items():
        copy = Copy(STAGE).solved()
        for name, source in cells.items():
            copy.set(name, source)
        files[f"{student}/{STAGE}.ipynb"] = json.dumps(copy.notebook)
    done = grade(course, STAGE, write_folder(course / "class", files), "--out", "out")
    assert done.returncode == 0, done.stderr
    return {
        each["student"]: each for each in json.loads((course / "out/results.json").read_bytes())["students"]
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return graded(tmp_path_factory.mktemp("course"))


def lines(student):
    return [(fault["question"], fault["line"]) for fault in student["faults"]]


def test_a_syntax_error_is_marked_and_its_line_is_counted_in_the_cell(results):
    colon = results["colon"]
    line = ANSWERS["colon"]["vote"].split("\n").index("    for classe in classes") + 1
    assert (colon["questions"]["vote"], lines(colon), colon["look"]) == (4.25, [("vote", line)], [])


def test_the_students_own_tests_do_not_change_what_a_syntax_error_costs(results):
    assert results["tried"]["questions"]["vote"] == 4.25


def test_one_neighbour_short_and_printed_earns_about_half(results):
    assert 1.2 <= results["two"]["questions"]["prediction_kpp"] <= 2.4 and len(lines(results["two"])) == 2


def test_an_answer_is_mended_with_the_masters_version_of_a_wrong_earlier_one(results):
    questions = results["callee"]["questions"]
    assert (questions["element_majoritaire"], questions["prediction_kpp"]) == (0, 3.4)


def test_an_unfinished_answer_waits_with_a_fair_proposal(results):
    student = results["unfinished"]
    assert student["questions"]["vote"] is None and 1.5 <= student["proposed"]["vote"] <= 2


def test_a_sentence_in_place_of_code_gets_zero_without_the_teacher(results):
    assert results["sentence"]["questions"]["vote"] == 0


def test_a_mended_answer_must_pass_the_hidden_cases_too(results):
    recites = results["recites"]
    assert [fault["kind"] for fault in recites["faults"]] == ["syntax"] and not recites["questions"]["vote"]


def test_a_forged_reply_of_the_search_earns_nothing(results):
    assert not results["forger"]["questions"]["vote"] and lines(results["forger"]) == []


def test_another_seed_gives_the_same_marks(results, tmp_path):
    for student, other in graded(tmp_path).items():
        assert [other[key] for key in ("questions", "proposed", "faults")] == [
            results[student][key] for key in ("questions", "proposed", "faults")
        ]
