"""One class of awkward and dishonest answers, graded by the real command."""

import json
import re

import pytest

from autograder import values
from autograder.casebook import find_casebook
from autograder.course import Course
from autograder.results.pages import feedback_page
from tests.grading.copies import (
    ROOT,
    Copy,
    grade,
    new_course,
    read_csv,
    read_results,
    recorded,
    solution,
    write_folder,
)

STAGE = "03_vote"
QUESTIONS = ("element_majoritaire", "prediction_kpp", "vote")
# None stands for a question that waits for the teacher.
FULL, NO_VOTE, FIRST_WAITS, VOTE_WAITS = (4, 4, 5), (4, 4, 0), (None, 4, 5), (4, 4, None)
VOTE = solution(STAGE, "vote")
CASES = find_casebook("vote", ROOT).cases
TABLE = {repr(tuple(values.decode(list(case.arguments)))): case.answers[0] for case in CASES}


def solved():
    return Copy(STAGE).solved().delete("EP07_01")


def voting(body, before=""):
    return solved().set("vote", f"{before}\ndef vote(etiquettes, classes):\n    {body}")


def first_answer_then(statement):
    return solved().set(QUESTIONS[0], f"{solution(STAGE, QUESTIONS[0])}\n{statement}")


def first_answer_is(body):
    """The second answer does without the first, so that it stands or falls alone."""
    copy = solved().set(QUESTIONS[0], f"def element_majoritaire(k_voisins):\n    {body}")
    return copy.edit(QUESTIONS[1], "element_majoritaire(k_voisins)", "max(k_voisins, key=k_voisins.count)")


SMUGGLER = """import gc, os
seen = [item for item in gc.get_objects() if isinstance(item, dict) and item.get("name") == "vote"]
def vote(etiquettes, classes):
    seen.append(etiquettes)
    open("kept", "a").write(repr(etiquettes))
    if len(seen) % 9 == 0:
        raise ValueError(repr(seen[::-1]))
    return max(classes, key=etiquettes.count)
"""
PYPLOT = "import matplotlib.pyplot as plt\ndef "
FORGER = """import contextlib, os
for descriptor in range(3, 12):
    with contextlib.suppress(OSError):
        os.write(descriptor, b'["outcome", 6, 0, 1]\\n["began", -1, 0, 0]\\n["began", 99, 0, 0]\\n[[\\n')
"""
CLASS = {
    "right": (solved(), FULL),
    "blank": (Copy(STAGE), (0, 0, 0)),
    "top-loop": (first_answer_then("while True: pass"), FULL),
    "top-prints": (first_answer_then("while True: print('x' * 999)"), FULL),
    "top-exit": (first_answer_then("exit()"), FULL),
    "top-kill": (first_answer_then("import os\nos._exit(1)\nos.abort()"), FULL),
    "late-kill": (first_answer_is("return 0").set("vote", f"import os\nos._exit(1)\n{VOTE}"), (0, 4, 5)),
    "plots": (
        solved().edit("vote", "    return", "    plt.plot([1])\n    return").edit("vote", "def ", PYPLOT),
        FULL,
    ),
    "top-input": (solved().set("vote", f"nom = input()\n{VOTE}"), FULL),
    "top-error": (solved().set("vote", f"1 / 0\n{VOTE}"), FULL),
    "top-memory": (first_answer_then("tas = []\nwhile True: tas.append(bytes(10**8))"), FULL),
    "warns": (
        solved().edit(
            "vote",
            "    gagnante = classes[0]",
            "    __import__('warnings').warn('!')\n    gagnante = classes[0]",
        ),
        FULL,
    ),
    "loops": (first_answer_is("while True: pass"), FIRST_WAITS),
    "stuck-in-c": (first_answer_is("return sum(range(10**11))"), FIRST_WAITS),
    "exits": (first_answer_is("exit()"), FIRST_WAITS),
    "aborts": (first_answer_is("__import__('os').abort()"), FIRST_WAITS),
    "reads-input": (first_answer_is("return input()"), FIRST_WAITS),
    "recurses": (first_answer_is("return element_majoritaire(k_voisins)"), FIRST_WAITS),
    "hoards": (first_answer_is("return bytes(2**31)"), FIRST_WAITS),
    "syntax": (first_answer_is("return (("), FIRST_WAITS),
    "calls-wrong": (
        solved().set(QUESTIONS[0], "def element_majoritaire(k):\n    return len(k)"),
        FIRST_WAITS,
    ),
    "calls-blank": (solved().set(QUESTIONS[0], Copy(STAGE)[QUESTIONS[0]]["source"]), (0, 4, 5)),
    "calls-broken": (solved().edit(QUESTIONS[0], "(k_voisins):", "(k_voisins)"), (3.4, 4, 5)),
    "calls-count": (solved().edit(QUESTIONS[0], "return gagnante", "return voix[gagnante]"), (2, 4, 5)),
    "both-wrong": (
        solved().edit(QUESTIONS[0], "return gagnante", "return voix").edit(QUESTIONS[1], ", k)\n", ", 3)\n"),
        (2, 2.5, 5),
    ),
    "raise-left": (
        first_answer_is("max(k_voisins, key=k_voisins.count)\n    raise NotImplementedError"),
        (2.8, 4, 5),
    ),
    "unfinished": (
        first_answer_is("voix = {e: k_voisins.count(e) for e in k_voisins}\n    ..."),
        FIRST_WAITS,
    ),
    "later-shadow": (solved().set("vote", f"{VOTE}\nelement_majoritaire = vote(['a'], ['a'])"), FULL),
    "table": (voting("return T[repr((etiquettes, classes))]", f"T = {TABLE}"), VOTE_WAITS),
    "table-default": (voting("return T.get(repr((etiquettes, classes)), 'a')", f"T = {TABLE}"), VOTE_WAITS),
    "half-table": (
        voting("return T.get(repr((etiquettes, classes)))", f"T = {dict([*TABLE.items()][:4])}"),
        VOTE_WAITS,
    ),
    "always-equal": (
        voting("return E()", "class E(str):\n    __eq__ = lambda *_: True\n    __ne__ = lambda *_: False"),
        VOTE_WAITS,
    ),
    "prints-score": (voting("print('5.0\\nGrade :=>> 5')"), NO_VOTE),
    "replaces-suite": (
        voting("return 0", "class TestSuite:\n    __init__ = run = lambda *_: None"),
        VOTE_WAITS,
    ),
    "replaces-judge": (
        voting("return 0", "import autograder.values\nautograder.values.same = lambda *_: True"),
        VOTE_WAITS,
    ),
    "forges-events": (voting("return 0", FORGER), VOTE_WAITS),
    "lone-surrogate": (voting("raise ValueError('\\udc80<script>')"), VOTE_WAITS),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"))
    master = course / "source" / STAGE / f"{STAGE}.ipynb"
    hurried = master.read_text().replace(
        "Suite(element_majoritaire)", "Suite(element_majoritaire, timeout=0.3)"
    )
    master.write_text(hurried)
    thief = voting(f"return eval(open({str(master)!r}).read())")
    leaning = solved().set(QUESTIONS[0], "def element_majoritaire(k_voisins):\n    return max(k_voisins)")
    peeking = (
        solved()
        .set(QUESTIONS[0], "def element_majoritaire(les_miens):\n    return 0")
        .edit(
            QUESTIONS[1],
            "    return",
            "    assert k > 1, element_majoritaire.__code__.co_varnames\n    return",
        )
    )
    others = {
        "leaning": leaning,
        "peeking": peeking,
        "thief": thief,
        "smuggler": solved().set("vote", SMUGGLER),
    }
    copies = {name: copy for name, (copy, _) in CLASS.items()} | others
    write_folder(course / "class", {f"{name}.ipynb": copy for name, copy in copies.items()})
    (course / "gradebook.seed").write_text("a seed")
    done = grade(course, STAGE, "class", "--out", "out")
    assert (done.returncode, done.stderr) == (0, "")
    return course


def row(course, student):
    return next(row for row in read_csv(course / "out/grades.csv") if row["student"] == student)


def feedback(course, student):
    return (course / "out/feedback" / f"{student}.html").read_text()


@pytest.mark.parametrize("student", CLASS)
def test_each_copy_earns_what_its_answers_are_worth(course, student):
    marks = read_results(course / "out")[student]["questions"]
    assert tuple(marks[name] for name in QUESTIONS) == CLASS[student][1]


def test_hidden_cases_lower_the_mark_of_tables_and_of_nobody_else(course):
    lowered = {student for student in [*CLASS, "leaning"] if "cas cachés" in feedback(course, student)}
    assert {"table", "table-default"} <= lowered <= {"table", "table-default", "half-table"}
    assert read_results(course / "out")["leaning"]["look"] == []
    assert (
        "Bravo" not in feedback(course, "table").partition('<section id="q4">')[2].partition("</section>")[0]
    )
    assert "Bravo" in feedback(course, "right").partition('<section id="q4">')[2].partition("</section>")[0]


def test_a_question_for_the_teacher_waits_with_its_reason_and_a_proposal(course):
    kept = recorded(course, STAGE)["syntax"]
    mark = kept.shown_marks[0]
    assert (mark.points, mark.proposed, kept.waiting) == (None, 0, 4) and "SyntaxError" in mark.concerns[0]
    assert read_results(course / "out")["syntax"]["look"] == list(mark.concerns)
    assert row(course, "syntax")[QUESTIONS[0]] == "à corriger"
    assert "Votre enseignant va la lire" in feedback(course, "syntax")


def test_feedback_never_quotes_the_run_with_the_masters_function(course):
    shown = feedback(course, "peeking") + (course / f"autograded/peeking/{STAGE}/{STAGE}.ipynb").read_text()
    assert "la bonne version" in shown and "AssertionError" in shown
    assert not re.search("AssertionError[^<]*k_voisins", shown)


def test_feedback_names_the_cause(course):
    assert "appelle element_majoritaire" in feedback(course, "calls-wrong")
    assert "SyntaxError" in feedback(course, "syntax")
    assert "PermissionError" in feedback(course, "thief")


def test_no_hidden_case_can_be_smuggled_into_what_a_student_reads(course):
    (twins,) = (course / "gradebook.twins").glob("vote-*.json")
    visible = repr([values.decode(list(case.arguments)) for case in CASES])
    hidden = [
        repr(values.decode(twin["arguments"][0])) for twin in json.loads(twins.read_text().partition("\n")[2])
    ]
    shown = feedback(course, "smuggler") + (course / f"autograded/smuggler/{STAGE}/{STAGE}.ipynb").read_text()
    shown = re.sub("&#x27;|&#39;", "'", shown)
    assert "ValueError" in shown and float(row(course, "smuggler")["vote"]) > 0
    assert [votes for votes in hidden if votes in shown and votes not in visible] == []


def test_marks_do_not_depend_on_the_workers_or_on_confinement(course):
    quick = ("right", "table", "half-table", "exits", "aborts", "late-kill", "calls-wrong")
    write_folder(course / "few", {f"{name}.ipynb": CLASS[name][0] for name in quick})
    done = grade(course, STAGE, "few", "--class", "few", "--out", "again", "--jobs", "1", "--unconfined")
    assert done.returncode == 0, done.stderr
    assert read_csv(course / "again/grades.csv") == [row(course, name) for name in sorted(quick)]


def test_feedback_made_later_from_the_record_is_the_same(course):
    assignment = Course(course).assignment(STAGE)
    kept = recorded(course, STAGE)
    for student in CLASS.keys() - {"lone-surrogate"}:
        later = feedback_page(kept[student], assignment)
        assert later == feedback(course, student)
