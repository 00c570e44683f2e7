"""Answers that lean on other cells: an earlier answer, a helper, or a program with the same function."""

import pytest

from autograder import saved_progress
from tests.grading.copies import Copy, code, grade, new_course, program, recorded, solution, write_folder
from tests.grading.kernel import started_kernel

STAGE, PREDICTION = "03_vote", "prediction_kpp"
FIRST_NEIGHBOUR = "def element_majoritaire(k_voisins):\n    return k_voisins[0]"
COUNT = (
    "\n# Je compte.\ndef compter(liste, x):\n    n = 0\n    for e in liste:\n"
    "        if e == x:\n            n = n + 1\n    return n\n\ncompter(['a'], 'a')"
)
VOTE = "def vote(etiquettes, classes):\n    return max(classes, key=lambda c: compter(etiquettes, c))"
NONSENSE = "def choisir(e, c):\n    t = {x: len(c) * 2 for x in e}\n    return sorted(t)[-1] + str(len(t))"
BEGUN = COUNT + "\n\ndef vote(etiquettes, classes):\n    raise NotImplementedError"


def solved():
    return Copy(STAGE).solved()


COPIES = {
    "wrong callee": solved().set("element_majoritaire", FIRST_NEIGHBOUR),
    "missing callee": solved().set("element_majoritaire", FIRST_NEIGHBOUR.replace(":", "")),
    "both wrong": solved()
    .set("element_majoritaire", FIRST_NEIGHBOUR)
    .edit(PREDICTION, "(tab_distance, k)", "(tab_distance, k + 1)"),
    "helper": solved().set("vote", VOTE).before("vote", code(COUNT.replace("e == x", "e == y"))),
    "far helper": solved()
    .set("vote", "def vote(etiquettes, classes):\n    return choisir(etiquettes, classes)")
    .after("preparation", code(NONSENSE)),
    "begun": solved().set("vote", BEGUN),
    "begun, and in the program": solved()
    .set("vote", BEGUN)
    .set("EP07_01", solution(STAGE, "vote") + "\n" + program(STAGE, "EP07_01")),
}


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"))
    files = {f"{name}.ipynb": copy for name, copy in COPIES.items()}
    done = grade(course, STAGE, write_folder(course / "copies", files), "--jobs=1")
    assert done.returncode == 0, done.stderr
    return course, {name: final.marks for name, final in recorded(course, STAGE).items()}


@pytest.fixture(scope="module")
def in_a_notebook(root, tmp_path_factory):
    """Gives what a kernel shows for one test of a copy, and the summary that follows."""
    folder = tmp_path_factory.mktemp("kernel")
    with started_kernel(root, folder) as run:

        def shown(copy, question):
            (folder / "devoir.ipynb").write_bytes(bytes(copy))
            run("%reset -f")
            for cell in copy.cells[: copy.index(f"test_{question}")]:
                if cell["cell_type"] == "code" and not cell["metadata"].get("tags"):
                    run(cell["source"])
            points = float(run(copy[f"test_{question}"]["source"]))
            text, page, tested = eval(run("[str(_), _._repr_html_(), _.code]"))
            where = eval(run(f"str(TestSuite({question}).where())"))
            run("from autograder import Summary\n\nSummary()")
            summary = eval(run("_._repr_html_()"))
            return {
                "text": text,
                "page": page,
                "code": tested,
                "points": points,
                "where": where,
                "summary": summary,
            }

        yield shown


@pytest.mark.parametrize("name", ["wrong callee", "missing callee"])
def test_no_screen_states_points_that_depend_on_an_earlier_function(marks, in_a_notebook, name, tmp_path):
    assert marks[1][name][f"test_{PREDICTION}"].points == 4
    shown = in_a_notebook(COPIES[name], PREDICTION)
    assert "dépendent de element_majoritaire" in shown["text"] and "Points :" not in shown["text"]
    assert "dépend d&#x27;une fonction précédente" in shown["summary"] and "… / 4" in shown["summary"]

    data = {"text/html": shown["page"], "text/plain": str(shown["points"])}
    output = {"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": 1}
    saved = solved().set("element_majoritaire", COPIES[name]["element_majoritaire"]["source"])
    (tmp_path / "devoir.ipynb").write_bytes(bytes(saved.set(f"test_{PREDICTION}", outputs=[output])))
    status = saved_progress(tmp_path / "devoir.ipynb")[1]
    assert (status.state, status.points) == ("pending", None)


def test_a_bug_behind_a_wrong_callee_gets_its_own_hint_and_its_line_on_request(marks):
    course, before = marks
    report = before["both wrong"][f"test_{PREDICTION}"].report
    earlier, own = report.diagnosis
    assert earlier.id == "earlier:element_majoritaire" and report.may_find_faults
    assert [line.steps for line in report.score.lines if line.lost] == [(own.step,)]
    assert not before["wrong callee"][f"test_{PREDICTION}"].report.may_find_faults

    assert grade(course, STAGE, "--find-faults", "--jobs=1").returncode == 0
    report = recorded(course, STAGE)["both wrong"].marks[f"test_{PREDICTION}"].report
    assert ["k + 1" in report.code.split("\n")[fault.lines[0] - 1] for fault in report.faults] == [True]


def test_a_fault_is_found_in_a_helper_and_numbered_as_in_its_cell(marks, in_a_notebook):
    mark, shown = marks[1]["helper"]["test_vote"], in_a_notebook(COPIES["helper"], "vote")
    [fault] = mark.report.faults
    assert mark.report.code.split("\n")[fault.lines[0] - 1].strip() == "if e == y:"
    assert "compter · Ligne 6" in shown["where"] and "6 |         if e == y:" in shown["where"]
    assert 0 < mark.points == shown["points"]


def test_a_given_function_is_no_helper(in_a_notebook):
    copy = Copy("02_voisins").set("kpp_voisins", "def kpp_voisins(tab, k):\n    return clef_tri(k)")
    # Its `couple[0]` is where the code stops, and its words would pass for the student's.
    assert "couple[0]" not in in_a_notebook(copy, "kpp_voisins")["code"]


@pytest.mark.parametrize("name", ["far helper", "begun"])
def test_work_in_a_helper_waits_for_the_teacher_and_the_notebook_says_so(marks, in_a_notebook, name):
    mark = marks[1][name]["test_vote"]
    assert mark.points is None and mark.proposed >= 1
    assert "enseignant qui la notera" in in_a_notebook(COPIES[name], "vote")["text"]


def test_a_begun_answer_is_marked_and_not_its_namesake_in_a_program(marks):
    alone, beside = (marks[1][name]["test_vote"] for name in ("begun", "begun, and in the program"))
    assert (beside.points, beside.proposed) == (None, alone.proposed)
