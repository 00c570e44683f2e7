"""One set of answers gets the same verdicts and the same share wherever it is judged."""

import json
import re
import subprocess
import sys

import pytest

from tests.export.platforms import in_pyodide, in_vpl
from tests.grading.copies import Copy, grade, new_course, program, recorded, write_folder
from tests.grading.kernel import started_kernel

STAGE, NAME = "05_pipeline", "EP07_06"
RIGHT = program(STAGE, NAME)
PROGRAMS = {
    "right": RIGHT,
    "ties": RIGHT.replace("max(classes,", "max(reversed(classes),"),
    "decimals": RIGHT.replace(".4f", ".2f"),
    "crashes": RIGHT.replace("[:k]", "[: k + 0 // (k - 1)]"),
    "descriptor": f"import os\nos.write(1, b'Bonjour ')\n{RIGHT}",
    "blank": "# Rien\n",
}
REPORT = f"__import__('json').dumps(TestSuite('{NAME}.py').evaluate().to_json())"


def essentials(report):
    return [case["verdict"] for case in report["cases"]], [finding["id"] for finding in report["diagnosis"]]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """What `autograder test` says."""
    reports, folder = {}, tmp_path_factory.mktemp("command")
    for name, code in PROGRAMS.items():
        (folder / f"{NAME}.py").write_text(code, "utf-8")
        command = [sys.executable, "-m", "autograder", "test", f"{NAME}.py", "--json"]
        reports[name] = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    assert len({str(essentials(report)) for report in reports.values()}) == len(PROGRAMS)
    return reports


def in_a_cell(report):
    """A report of the command, with its lines numbered as in a cell that starts with `%%writefile`."""
    faults = [
        fault | {"line": fault["line"] + 1, "lines": [line + 1 for line in fault["lines"]]}
        for fault in report["faults"]
    ]
    diagnosis = [
        finding
        | {"hint": re.sub(r"(?<=à la ligne\s)\d+", lambda line: str(int(line[0]) + 1), finding["hint"])}
        for finding in report["diagnosis"]
    ]
    return report | {"faults": faults, "diagnosis": diagnosis}


def test_in_a_real_kernel(reference, root, tmp_path):
    with started_kernel(root, tmp_path) as run:
        run("from autograder import TestSuite")
        for name, code in PROGRAMS.items():
            run(f"%%writefile {NAME}.py\n{code}")
            assert json.loads(eval(run(REPORT))) == in_a_cell(reference[name])


def test_under_pyodide(reference, export, tmp_path):
    start = "from voisins_capytale import ecrire_fichier\nfrom autograder import TestSuite"
    notebooks = {
        name: [start, f"ecrire_fichier('{NAME}.py', {code!r})", REPORT] for name, code in PROGRAMS.items()
    }
    attached = (export("capytale", STAGE) / "voisins_capytale.py").read_text("utf-8")
    results = in_pyodide({STAGE: {"attached": attached, "notebooks": notebooks}}, tmp_path)[STAGE]
    assert {name: json.loads(eval(cells[-1]["text"])) for name, cells in results.items()} == reference


def test_in_a_class(reference, tmp_path):
    copies = {
        f"{name}.ipynb": Copy(STAGE).set(NAME, f"%%writefile {NAME}.py\n{code}")
        for name, code in PROGRAMS.items()
    }
    course = new_course(tmp_path / "course")
    assert grade(course, STAGE, write_folder(tmp_path / "copies", copies)).returncode == 0
    for name in PROGRAMS:
        assert recorded(course, STAGE)[name].marks[f"test_{NAME}"].report.to_json() == in_a_cell(
            reference[name]
        )


@pytest.mark.parametrize("name", PROGRAMS)
def test_in_the_vpl_export(reference, export, tmp_path, name):
    output = in_vpl(export("vpl", NAME), tmp_path, {f"{NAME}.py": PROGRAMS[name]}, GRADEMAX=100)
    report = reference[name]
    failed = [case["name"] for case in report["cases"] if case["verdict"] in ("wrong", "crashed")]
    assert sorted(re.findall(r"(?m)^✘ [^:]* : (.*)", output)) == sorted(failed)
    if report["share"] is not None:
        assert float(output.rpartition("Grade :=>> ")[2]) == pytest.approx(100 * report["share"], abs=0.01)
