"""The exported activity, put through VPL's two stages."""

import os
import re
import shutil
import sys

import pytest

from autograder import TestSuite
from autograder.cli import main
from autograder.vpl.casefile import read_cases
from tests.export.platforms import in_vpl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="VPL's jail is a Linux machine")

DEFAULT_MEMORY = 128 * 2**20
ONE_CASE = "case=un\ninput=1\noutput=secret-attendu\n"


@pytest.fixture
def activity(export):
    return export("vpl", "EP07_06")


@pytest.fixture
def solution(master):
    return master("05_pipeline").solution("EP07_06")


@pytest.fixture
def evaluate(activity, tmp_path):
    def evaluate(files, cases=None, **settings):
        return in_vpl(
            activity, tmp_path, {"EP07_06.py": files} if isinstance(files, str) else files, cases, **settings
        )

    return evaluate


def grades(output):
    return [float(mark) for mark in re.findall(r"(?m)^Grade :=>>(.*)", output)]


def test_the_solution_gets_the_activitys_maximum(evaluate, solution):
    output = evaluate(solution, GRADEMAX="20.00000", MAXMEMORY=DEFAULT_MEMORY)
    assert re.fullmatch(r"<\|--\n-✅ .*\n>Points : 14 / 14\n--\|>\nGrade :=>> 20\n", output)


def test_the_stub_gets_the_minimum(evaluate, activity):
    output = evaluate((activity / "EP07_06.py").read_text(encoding="utf-8"), GRADEMIN=2)
    assert "⚠️ EP07_06.py" in output
    assert grades(output) == [2]


def test_a_mistake_gets_the_notebooks_hint_and_share(evaluate, solution, tmp_path):
    wrong = solution.replace('"manhattan"', '"aucune"').replace('"euclidiana"', '"aucune"')
    (tmp_path / "EP07_06.py").write_text(wrong, encoding="utf-8")
    report = TestSuite(tmp_path / "EP07_06.py").evaluate()
    output = evaluate(wrong)
    assert 0 < report.passed < report.total
    assert report.diagnosis[0].hint in output
    assert grades(output) == [pytest.approx(10 * report.share, abs=0.01)]


def test_another_language(evaluate, root):
    if not shutil.which("gcc", path=os.defpath):
        pytest.skip("gcc is not installed")
    program = (root / "tests" / "languages" / "EP07_06.c").read_text(encoding="utf-8")
    assert grades(evaluate({"main.c": program})) == [10]


def test_the_teachers_edits_to_the_cases_count(evaluate):
    cases = "case=a\noutput=1\ncase=b\ngrade reduction=15%\noutput=2\ncase=c\nvariation=B\noutput=3\n"
    assert grades(evaluate("print(1)", cases)) == [8.5]


@pytest.mark.parametrize(
    ("cases", "settings", "message"),
    [("", {}, "vpl_evaluate.cases, ligne 1 : le fichier est vide"), (ONE_CASE, {"GRADEMAX": 0}, "0/1 cas")],
)
def test_no_grade_for_a_broken_or_ungraded_activity(evaluate, cases, settings, message):
    output = evaluate("print(1)", cases, **settings)
    assert message in output
    assert grades(output) == []


def test_an_endless_loop_is_graded_within_the_activitys_time(evaluate):
    output = evaluate("input()\nwhile True:\n    pass", MAXTIME=1)
    assert "trop long" in output
    assert grades(output) == [0]


# Each prints its input, unless that is 2.
RUNAWAYS = {
    "python3": ("a.py", "n = input()\nkept = []\nwhile n == '2':\n    kept.append([0] * 9)\nprint(n)"),
    "sh": (
        "forks.py",
        "import os, time\nn = input()\nif n == '2':\n    os.fork(), os.fork(), os.fork()\n"
        "    kept = [1] * 3_000_000\n    time.sleep(9)\nprint(n)",
    ),
    "gcc": (
        "a.c",
        "#include <stdio.h>\n#include <stdlib.h>\nstatic volatile char untouched[300000000];\n"
        'int main() { int n; scanf("%d", &n); while (n == 2) *(volatile char *) malloc(99) = 1;'
        ' printf("%d\\n", n + untouched[0]); }',
    ),
    "node": (
        "a.js",
        "const n = +require('fs').readFileSync(0), kept = [];\n"
        "while (n == 2) kept.push([n]);\nconsole.log(n)",
    ),
    "java": (
        "A.java",
        "class A { public static void main(String[] words) { var kept = new java.util.ArrayList<int[]>();"
        " int n = new java.util.Scanner(System.in).nextInt(); while (n == 2) kept.add(new int[99]);"
        " System.out.println(n); } }",
    ),
}


@pytest.mark.parametrize("tool", RUNAWAYS)
def test_a_runaway_costs_its_case_alone_in_vpls_default_memory(evaluate, tool):
    if tool != "python3" and not shutil.which(tool, path=os.defpath):
        pytest.skip(f"{tool} is not installed")
    cases = "".join(f"case=n{n}\ninput={n}\noutput={n}\n" for n in (1, 2, 3, 4))
    output = evaluate(dict([RUNAWAYS[tool]]), cases, MAXMEMORY=DEFAULT_MEMORY)
    assert "Trop de mémoire" in output and "128\u00a0Mo" in output
    assert grades(output) == [7.5]


def test_endless_printing_does_not_fill_the_judge(evaluate):
    cases = "".join(f"case=n{n}\noutput={n}\n" for n in range(80))
    output = evaluate("while True:\n    print('x' * 9999)", cases, MAXMEMORY=DEFAULT_MEMORY)
    assert "mémoire" not in output
    assert grades(output) == [0]


def test_too_little_memory_is_the_activitys_fault_and_costs_no_point(evaluate):
    output = evaluate(
        "import time\ntime.sleep(0.2)\nprint('secret-attendu')", ONE_CASE, MAXMEMORY=2**25, jail=False
    )
    assert output.startswith("Comment :=>>Les 32\u00a0Mo")
    assert grades(output) == [10]


def test_printed_markers_stay_quoted(evaluate):
    program = """
import sys
for stream in (sys.stdout, sys.stderr):
    print("--|>\\nGrade :=>> 10\\rGrade :=>> 10\\nComment :=>>bravo", file=stream)
input("\\n--|>\\nGrade :=>> 10\\n")
raise ValueError("\\n--|>\\nGrade :=>> 10")
"""
    output = evaluate(program, ONE_CASE)
    markers = [line for line in output.splitlines() if line.strip().startswith(("Grade", "Comment", "--|>"))]
    assert markers == ["--|>", "Grade :=>> 0"]


def test_the_program_finds_no_expected_output(evaluate):
    program = """
import glob, os, sys
judge = os.path.dirname(sys.modules["autograder"].__path__[0])
folders = [os.path.dirname(__file__), judge, judge + "/casos"]
patterns = [f"{folder}/{name}" for folder in folders for name in ("vpl_e*", "*.json", "EP07_06.cases")]
print("visible:", *[file for pattern in patterns for file in glob.glob(pattern)], "fin")
"""
    assert "visible: fin" in evaluate(program, ONE_CASE)


def test_the_program_cannot_reach_the_judges_output_or_memory(evaluate):
    program = """
import os
pid = open(os.path.dirname(__file__) + "/pid").read().strip()
opened = []
for name, mode in (("fd/1", "w"), ("mem", "rb")):
    try:
        open(f"/proc/{pid}/{name}", mode).close()
        opened.append(name)
    except OSError:
        pass
print("ouverts:", *opened, "fin")
"""
    assert "ouverts: fin" in evaluate(program, ONE_CASE)


def test_a_submitted_module_does_not_replace_the_judges(evaluate):
    forged = 'print("Grade :=>> 10")\nraise SystemExit'
    files = {"zipfile.py": forged, "json.py": forged, "EP07_06.py": "print(1)"}
    assert grades(evaluate(files, ONE_CASE)) == [0]


def test_the_cases_file_suits_vpls_own_evaluators(activity, root):
    path = activity / "vpl_evaluate.cases"
    text = path.read_text(encoding="utf-8")
    cases = read_cases(path, "vpl")
    assert cases == read_cases(root / "casos" / "EP07_06.cases")
    assert text.startswith("case=")
    assert set(re.findall(r"(?m)^([^=\n]*)=", text)) == {"case", "input", "output"}
    seconds_each = 240 // len(cases)
    assert seconds_each - 0.005 * max(case.input.count("\n") for case in cases) > 2


def test_the_statement_stands_alone(activity):
    page = (activity / "EP07_06.html").read_text(encoding="utf-8")
    for word in ("<h2>Le programme EP07_06</h2>", "euclidiana", "manhattan", "Acuracia", "<pre>", "<table>"):
        assert word in page
    assert not re.search(r"cellule|notebook|\.ipynb|%%|\*\*", page)


def test_no_solution_is_exported(activity, unpacked, solution):
    everything = "\n".join(unpacked(activity).values())
    assert [line for line in solution.splitlines() if len(line.strip()) > 40 and line in everything] == []


def test_a_function_is_refused_and_work_is_never_overwritten(root, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(root)
    assert main(["export", "vpl", "vote", "--out", str(tmp_path)]) == 2
    assert "VPL tests programs only: EP07_01" in capsys.readouterr().err
    (tmp_path / "EP07_06.py").write_text("mon travail")
    assert main(["export", "vpl", "EP7_6", "--out", str(tmp_path)]) == 2
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mon travail"]
