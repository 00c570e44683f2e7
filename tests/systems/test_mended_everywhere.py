"""A mended answer gets the same points and lines in a notebook, in a graded class, in VPL and on Capytale."""

import json
import re

import pytest

from tests.export.platforms import in_pyodide, in_vpl
from tests.grading.copies import Copy, grade, new_course, recorded, write_folder
from tests.grading.kernel import started_kernel
from tests.mending.weak_answers import MENDED, PROGRAM, WeakAnswer

STAGES = {"vote": "03_vote", PROGRAM: "05_pipeline"}
DEFAULT_VPL_MEMORY = 128 * 2**20
# Real work that no small edit mends, so the teacher marks it.
UNFINISHED_VOTE = WeakAnswer(
    "vote",
    "def vote(etiquettes, classes):\n    voix = {}\n    for nom in etiquettes:\n"
    "        voix[nom] = voix.get(nom, 0) + 1\n    gagnante = ...\n    return gagnante\n",
    ("...",),
)
ANSWERS = {**MENDED, "unfinished": UNFINISHED_VOTE}


@pytest.fixture(scope="module")
def in_a_notebook(root, tmp_path_factory):
    """What a real kernel says of each answer: its report as JSON, with its `text` and its `points`."""
    reports = {}
    with started_kernel(root, tmp_path_factory.mktemp("kernel")) as run:
        run("import json\nfrom autograder import TestSuite")
        for name, answer in ANSWERS.items():
            run(answer.cell)
            points = float(run(answer.test))
            report, text = json.loads(eval(run("json.dumps([_.to_json(), str(_)])")))
            reports[name] = {**report, "text": text, "points": points}
    return reports


def lines_of(report):
    return [line for fault in report["faults"] for line in fault["lines"]]


def test_a_notebook_names_the_faulty_lines(in_a_notebook):
    assert {name: lines_of(report) for name, report in in_a_notebook.items()} == {
        name: answer.lines for name, answer in ANSWERS.items()
    }
    assert in_a_notebook["colon"]["points"] == 13
    assert (in_a_notebook["unfinished"]["share"], in_a_notebook["unfinished"]["points"]) == (None, 0)


@pytest.mark.parametrize("question", STAGES)
def test_a_graded_class_agrees_and_waits_where_the_notebook_says_so(in_a_notebook, question, tmp_path):
    stage, course = STAGES[question], new_course(tmp_path)
    answers = {name: answer for name, answer in ANSWERS.items() if answer.question == question}
    copies = {f"{name}.ipynb": Copy(stage).set(question, answer.cell) for name, answer in answers.items()}
    done = grade(course, stage, write_folder(course / "copies", copies), "--jobs=1")
    assert done.returncode == 0, done.stderr
    graded = recorded(course, stage)
    for name in answers:
        mark, shown = graded[name].marks[f"test_{question}"], in_a_notebook[name]
        assert mark.report.to_json()["faults"] == shown["faults"]
        assert mark.points == (None if "enseignant qui la notera" in shown["text"] else shown["points"])


@pytest.mark.parametrize("name", ["colon", "bugs"])
def test_vpl_agrees_within_its_default_memory(in_a_notebook, export, name, tmp_path):
    files = {f"{PROGRAM}.py": ANSWERS[name].code}
    output = in_vpl(export("vpl", PROGRAM), tmp_path, files, GRADEMAX=14, MAXMEMORY=DEFAULT_VPL_MEMORY)
    assert float(output.rpartition("Grade :=>> ")[2]) == in_a_notebook[name]["points"], output
    # A file has no `%%writefile` line.
    in_the_cell = [int(line) + 1 for line in re.findall(r"(?m)^> +Ligne (\d+) de votre code", output)]
    assert in_the_cell == ANSWERS[name].lines and "mémoire" not in output


def test_capytale_agrees_and_its_final_report_hides_the_verdict(in_a_notebook, export, tmp_path):
    jobs = {}
    for name, answer in MENDED.items():
        module = export("capytale", STAGES[answer.question]) / "voisins_capytale.py"
        written = f"ecrire_fichier(\"{PROGRAM}.py\", r'''\n{answer.code}''')"
        cells = [
            "from voisins_capytale import ecrire_fichier\nfrom autograder import TestSuite",
            written if answer.question == PROGRAM else answer.cell,
            answer.test,
        ]
        jobs[name] = {"attached": module.read_text("utf-8"), "notebooks": {"devoir": cells}}
    for name, notebooks in in_pyodide(jobs, tmp_path).items():
        cell = notebooks["devoir"][-1]
        assert cell["report"] == {key: in_a_notebook[name][key] for key in cell["report"]}
        [verdict], value = cell["displayed"], cell["html"]
        assert "Attendu" in verdict and "Calcul des points" in verdict and "Points :" not in verdict
        assert "Attendu" in value and "Points :" in value and "Où chercher" in value
        hidden = re.match(r"<style>#([\w-]+) \{display:none", value)[1]
        assert verdict.startswith(f'<div id="{hidden}">')
