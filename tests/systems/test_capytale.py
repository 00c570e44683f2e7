"""The exported stages, under real Pyodide with the standard library alone."""

import contextlib
import csv
import json
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from autograder.cli import main
from autograder.export.in_browser import write_file
from autograder.run.execute import run_trusted
from tests.export.platforms import in_pyodide

STAGES = ["01_distances", "02_voisins", "03_vote", "04_confusion", "05_pipeline"]
LOOPS = [
    "from voisins_capytale import ecrire_fichier\nfrom autograder import TestSuite",
    "def vote(etiquettes, classes):\n    while len(classes) > 0:\n        pass\n    return classes[0]",
    "TestSuite(vote, timeout=0.1).run()",
    'ecrire_fichier("EP07_01.py", "n = input()\\nwhile True:\\n    pass")',
    'TestSuite("EP07_01.py", timeout=0.1).run()',
]


def read(folder, stage, kind):
    notebook = json.loads((folder / f"{stage}_{kind}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def code_of(notebook):
    return [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]


def filled(notebook, answers):
    """Types each answer in its cell; for a program, between the two lines that are given."""
    for cell in notebook["cells"]:
        if answer := answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id")):
            first, *_, last = cell["source"].split("\n")
            cell["source"] = f"{first}\n{answer}{last}" if first.startswith("ecrire_fichier(") else answer
    return notebook


def solutions(master):
    return {name: master.solution(name) for name in master.answers}


def slips(master):
    """Wrong answers, so that hints are compared too."""
    edits = {"** 2": "* 2", "+= 1": "= 1", ".4f": ".2f"}
    pattern = "|".join(map(re.escape, edits))
    return {
        name: re.sub(pattern, lambda old: edits[old[0]], code) for name, code in solutions(master).items()
    }


ANSWERS = {"blank": lambda master: {}, "solved": solutions, "wrong": slips}
RUNS = [(stage, state) for stage in STAGES for state in ("blank", "solved")]
RUNS += [("01_distances", "wrong"), ("04_confusion", "wrong")]


@pytest.fixture(scope="module")
def pyodide(export, master, tmp_path_factory):
    jobs = {}
    for stage in STAGES:
        folder = export("capytale", stage)
        attached = (folder / "voisins_capytale.py").read_text(encoding="utf-8")
        jobs[stage] = {"attached": attached, "notebooks": {"lesson": code_of(read(folder, stage, "cours"))}}
    for stage, state in RUNS:
        notebook = filled(read(export("capytale", stage), stage, "devoir"), ANSWERS[state](master(stage)))
        jobs[stage]["notebooks"][state] = code_of(notebook)
    jobs["03_vote"]["notebooks"]["loops"] = LOOPS
    return in_pyodide(jobs, tmp_path_factory.mktemp("pyodide"))


def reports_in_jupyter(root, stage, answers, folder, monkeypatch):
    """What the released notebook's test cells give here, with processes and signals."""
    main_module = type(sys)("__main__")
    monkeypatch.setitem(sys.modules, "__main__", main_module)
    reports = []
    with contextlib.chdir(folder):
        for number, cell in enumerate(nbformat.read(root / "release" / stage / f"{stage}.ipynb", 4).cells):
            marks = cell.metadata.get("nbgrader", {})
            is_test = cell.source.startswith("TestSuite(")
            if cell.cell_type != "code" or ("illustration" in cell.metadata.get("tags", ()) and not is_test):
                continue
            if cell.source.startswith("%%writefile"):
                first, _, stub = cell.source.partition("\n")
                write_file(first.split()[1], "\n" + answers.get(marks["grade_id"], stub))
            elif is_test:
                reports.append(eval(cell.source, vars(main_module)).to_json())
            else:
                run_trusted(
                    answers.get(marks.get("grade_id"), cell.source), f"<cell {number}>", vars(main_module)
                )
    return reports


@pytest.mark.parametrize(("stage", "state"), RUNS)
def test_same_verdicts_and_hints_as_in_jupyter(pyodide, root, master, stage, state, tmp_path, monkeypatch):
    cells = pyodide[stage][state]
    assert [cell for cell in cells if "error" in cell] == []
    reports = [cell["report"] for cell in cells if "report" in cell]
    assert reports == reports_in_jupyter(root, stage, ANSWERS[state](master(stage)), tmp_path, monkeypatch)
    verdicts = {case["verdict"] for report in reports for case in report["cases"]}
    if state == "wrong":
        assert "wrong" in verdicts
        assert any(report["diagnosis"] for report in reports)
    else:
        assert verdicts == {"passed" if state == "solved" else "not-attempted"}


@pytest.mark.parametrize("stage", STAGES)
def test_a_lesson_shows_its_figures_and_simulators(pyodide, export, stage):
    cells = pyodide[stage]["lesson"]
    # Capytale has scikit-learn, and the npm package does not.
    assert [cell for cell in cells if "error" in cell and "KNeighborsClassifier" not in cell["code"]] == []
    pages = [cell.get("html", "") for cell in cells]
    assert any("<script>" in page for page in pages)
    assert not any(re.search(r'(src|href)="http', page) for page in pages)
    lesson = read(export("capytale", stage), stage, "cours")
    assert any('<img src="data:image/png' in cell["source"] for cell in lesson["cells"])
    assert any("KNeighborsClassifier" in code for code in code_of(lesson)) == (stage == "05_pipeline")


def test_endless_loops_are_stopped(pyodide):
    reports = [cell["report"] for cell in pyodide["03_vote"]["loops"] if "report" in cell]
    assert [{case["verdict"] for case in report["cases"]} for report in reports] == [{"timeout"}] * 2


@pytest.mark.parametrize("stage", STAGES)
def test_files(export, unpacked, master, stage):
    folder = export("capytale", stage)
    names = [f"{stage}_cours.ipynb", f"{stage}_devoir.ipynb", "voisins_capytale.py"]
    assert sorted(file.name for file in folder.iterdir()) == names
    texts = unpacked(folder)
    for name in names[:2]:
        nbformat.validate(nbformat.reads(texts[name], nbformat.NO_CONVERT))
        assert not re.search(r"%%writefile|\.ipynb\)", texts[name])
    sources = [cell["source"] for kind in ("cours", "devoir") for cell in read(folder, stage, kind)["cells"]]
    everything = re.sub(r"\s", "", "".join([*texts.values(), *sources]))
    for cell in (cell for each in STAGES for cell in master(each).master.cells):
        if cell.nbgrader.get("solution"):
            for region in re.findall(r"(?s)BEGIN SOLUTION(.*?)#+ END", cell.source) or [cell.source]:
                assert re.sub(r"\s", "", re.sub(r"(?m)^ *# ?>.*", "", region)) not in everything
    assert not any(name.startswith(("exercises", "autograder/authoring")) for name in texts)
    assert "voisins/donnees/textures.npz" not in texts


@pytest.mark.parametrize("stage", ["03_vote", "05_pipeline"])
def test_capytales_archive_grades_rightly(export, master, root, stage, tmp_path):
    folder = export("capytale", stage)
    # As a plain cases file, EP07_06 has no hidden cases, which take long to draw.
    plain = shutil.ignore_patterns("EP07_06", "EP07_06.json")
    for name in ("source", "release", "notebooks", "casos", "exercises"):
        shutil.copytree(root / name, tmp_path / name, ignore=plain)
    shutil.copy(root / "nbgrader_config.py", tmp_path)
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.write(folder / "voisins_capytale.py", "voisins_capytale.py")
        archive.writestr("rapport.txt", "")
        for state in ("blank", "solved"):
            notebook = filled(read(folder, stage, "devoir"), ANSWERS[state](master(stage)))
            archive.writestr(f"intact_{state}.ipynb", json.dumps(notebook))
            notebook["cells"] = [cell | {"metadata": {}} for cell in notebook["cells"]]
            archive.writestr(f"eleve_{state}.ipynb", json.dumps(notebook))
    command = [sys.executable, "-m", "autograder", "grade", stage, "export.zip", "--out", "out"]
    subprocess.run(command, cwd=tmp_path, check=True)
    with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["status"], float(row["score"])) for row in csv.DictReader(file)]
    automatic = sum(test.points for test in master(stage).tests)
    assert rows == [("repaired", 0), ("repaired", automatic), ("graded", 0), ("graded", automatic)]


@pytest.mark.parametrize(
    ("stage", "message"),
    [("03", "no stage is named 03. Stages: 01_distances"), ("07_textures", "needs numpy")],
)
def test_refusals(root, stage, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(root)
    assert main(["export", "capytale", stage, "--out", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err
    assert not any(tmp_path.iterdir())
