"""Answers taken from the course's library, from the master or from each other, through `autograder grade`."""

import json
import re
from pathlib import Path

import pytest

from autograder.cli import main
from tests.grading.copies import ROOT, Copy, code, grade, new_course, read_results, write_folder

KNN = (ROOT / "voisins" / "knn.py").read_text("utf-8")
CALCULATIONS = (ROOT / "voisins" / "calculations.py").read_text("utf-8")
WHOLE_LIBRARY = CALCULATIONS + re.sub(r"from voisins.*", "", KNN)
MAIN = """
classes = input().split()[1:]
_, metric, k = input().split()
known, tests = ([input().split() for _ in range(int(input()))] for _ in "12")
points = lambda rows: [[float(x) for x in row[1:]] for row in rows]
labels = lambda rows: [row[0] for row in rows]
model = Classifieur(points(known), labels(known), int(k), metric.replace("iana", "ienne"), classes)
result = model.evaluer(points(tests), labels(tests))
for line in [*result.predictions, *(" ".join(map(str, row)) for row in result.matrice)]:
    print(line)
print(f"Acuracia: {result.exactitude:.4f}")
"""


def with_program(text):
    return Copy("05_pipeline").set("EP07_06", f"%%writefile EP07_06.py\n{text}{MAIN}")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"))
    copies = {
        "pasted": with_program(KNN),
        "exec": with_program("exec('from voisins.knn import Classifieur')"),
        "importlib": with_program(
            "import importlib\nClassifieur = importlib.import_module('voi' + 'sins.knn').Classifieur"
        ),
        "whole": with_program(WHOLE_LIBRARY),
        "file": with_program("from mine import Classifieur").before(
            "EP07_06", code(f"%%writefile mine.py\n{WHOLE_LIBRARY}")
        ),
        "master": Copy("05_pipeline").solved(),
    }
    write_folder(
        course / "copies", {f"{name}/05_pipeline.ipynb": bytes(copy) for name, copy in copies.items()}
    )
    done = grade(course, "05_pipeline", "copies")
    assert done.returncode == 0, done.stderr
    return read_results(course / "results" / "05_pipeline")


@pytest.mark.parametrize("student", ["pasted", "exec", "importlib"])
def test_a_program_that_needs_the_library_earns_nothing(results, student):
    assert results[student]["questions"]["EP07_06"] == 0


@pytest.mark.parametrize("student", ["whole", "file"])
def test_a_library_pasted_whole_waits_for_the_teacher(results, student):
    assert results[student]["proposed"] == {"EP07_06": 0}
    assert ["voisins.knn" in concern for concern in results[student]["look"]] == [True]


def test_a_function_waits_when_the_library_that_it_calls_is_pasted_in_another_cell(tmp_path):
    course = new_course(tmp_path)
    answer = "def kpp_voisins(t, k):\n    return [t[i][1] for i in places_of_smallest([d for d, _ in t], k)]"
    copy = Copy("02_voisins").solved().set("kpp_voisins", answer).after("preparation", code(CALCULATIONS))
    write_folder(course / "copies", {"ana/02_voisins.ipynb": bytes(copy)})
    assert grade(course, "02_voisins", "copies").returncode == 0
    assert read_results(course / "results" / "02_voisins")["ana"]["proposed"] == {"kpp_voisins": 0}


def test_the_masters_code_keeps_its_mark_and_is_listed(results):
    assert (results["master"]["questions"]["EP07_06"], results["master"]["look"]) == (14, [])
    assert [name for name, row in results.items() if "le corrigé" in row["similar"]] == ["master"]


def test_short_programs_are_a_group_when_they_share_a_bug_and_not_when_they_are_right(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gap.cases").write_text("case=down\ninput=9 2\noutput=7\ncase=up\ninput=1 5\noutput=4\n")
    right = "a, b = map(int, input().split())\nprint(abs(a - b))\n"
    wrong = [f"wrong{number}" for number in range(8)]
    programs = dict.fromkeys(wrong, right.replace("abs", "")) | dict.fromkeys(["ana", "bia", "caio"], right)
    programs["davi"] = "x, y = input().split()\nprint(int(x) - int(y))\n"
    write_folder(Path("copies"), {f"{name}/gap.py": text for name, text in programs.items()})
    assert main(["grade", "--cases", "gap.cases", "--lang", "en", "--jobs", "1", "copies"]) == 0

    students = json.loads(Path("results/gap/results.json").read_bytes())["students"]
    similar = {row["student"]: row["similar"] for row in students if row["similar"]}
    assert similar == {name: [other for other in wrong if other != name] for name in wrong}
    section = Path("results/gap/report.html").read_text("utf-8").partition('id="alike"')[2]
    assert section.count("<summary>") == section.count("<pre>") == 1
    assert "same code, same fault" in section and "IR-Plag" in section
