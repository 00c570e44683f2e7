import codecs
import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from autograder import TestSuite
from autograder.run.languages import language_of
from autograder.vpl.casefile import format_cases, read_cases

PROGRAMS = Path(__file__).with_name("languages")
SUFFIXES = [".c", ".cpp", ".java", ".js", ".r"]
# Each reads a word, and prints it between an accent of its own and a decimal.
GREETINGS = {
    ".py": 'print("été", input(), 0.5)',
    ".c": '#include <stdio.h>\nint main() { char w[20]; scanf("%s", w); printf("été %s %.1f", w, 0.5); }',
    ".java": "package tp.un;\npublic class Main { public static void main(String[] a) {\n"
    'System.out.printf("été %s %.1f", new java.util.Scanner(System.in).next(), 0.5); } }',
    ".js": 'console.log("été", require("fs").readFileSync(0, "utf8").trim(), 0.5)',
    ".R": 'cat("ét\\u00e9", readLines(file("stdin")), 0.5)',
}


def need_tools(path):
    for tool in language_of(path.name).tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")


def write(path, text, cases="case=a\ninput=où\noutput=été où 0.5\n"):
    need_tools(path)
    (path.parent / "casos").mkdir(parents=True, exist_ok=True)
    (path.parent / "casos" / f"{path.stem}.cases").write_text(cases, encoding="utf-8")
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_real_program_passes_the_courses_cases(suffix, root, tmp_path):
    program = PROGRAMS / f"EP07_06{suffix}"
    need_tools(program)
    before = sorted(PROGRAMS.iterdir())
    # Java and R take long to start, so one case in six.
    cases = format_cases(read_cases(root / "casos" / "EP07_06.cases")[::6])
    (tmp_path / "some.cases").write_text(cases, encoding="utf-8")
    report = TestSuite(program, tmp_path / "some.cases").evaluate()
    assert report, str(report)
    assert f"Test de {language_of(program.name).name} : {program.name}" in str(report)
    assert sorted(PROGRAMS.iterdir()) == before


@pytest.mark.parametrize(
    "locale",
    [
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        {"PYTHONIOENCODING": "cp1252", "JAVA_TOOL_OPTIONS": "-Dfile.encoding=cp1252 -Duser.language=fr"},
    ],
    ids=["C", "cp1252"],
)
def test_accents_in_any_locale_and_folder(locale, tmp_path):
    folder = tmp_path / "Élève 01" / "mes devoirs d'été"
    for suffix, text in GREETINGS.items():
        write(folder / f"salut{suffix}", codecs.BOM_UTF8.decode() + text.replace("\n", "\r\n"))
    command = [sys.executable, "-m", "autograder", "test", folder / "salut", "--json"]
    ended = subprocess.run(command, env=os.environ | locale, capture_output=True, check=False)
    assert [case["verdict"] for case in json.loads(ended.stdout)["cases"]] == ["passed"] * len(GREETINGS)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("mon essai.c", "int main() {\n    return absent;\n}", "absent"),
        ("essai.cpp", "int main() {\n    return absent;\n}", "absent"),
        ("essai.java", "public class Main {\n    int n = absent;\n}", "cannot find symbol"),
        ("essai.js", "let n;\nlet n = absent;", "already been declared"),
    ],
)
def test_a_compiler_error_shows_the_students_line(name, text, cause, tmp_path):
    report = TestSuite(write(tmp_path / name, text)).evaluate()
    assert [case.verdict for case in report.cases] == ["crashed"]
    assert cause in report.cases[0].outcome.crash.message
    assert f"{name}, ligne 2 : {text.splitlines()[1].strip()}" in str(report)
    assert "autograder-" not in str(report)


def test_one_compilation_serves_all_cases(tmp_path, monkeypatch):
    program = write(tmp_path / "a.c", '#include "b.h"\nint main() { puts(MOT); }', "case=a\noutput=oui\n" * 3)
    (tmp_path / "b.h").write_text('#include <stdio.h>\n#define MOT "oui"\n')
    (tmp_path / "gcc").write_text(f'#!/bin/sh\necho >>"{tmp_path}/calls"\nexec "{shutil.which("gcc")}" "$@"')
    (tmp_path / "gcc").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert TestSuite(program).evaluate().passed == 3
    assert (tmp_path / "calls").read_text() == "\n"


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    report = TestSuite(PROGRAMS / "EP07_06.java").evaluate()
    assert "« javac »" in report.error
    assert not report


@pytest.mark.parametrize(
    ("name", "text", "verdict"),
    [
        ("a.c", "// À faire\n/* plus\ntard */\n", "not-attempted"),
        ("a.r", "# À faire\n", "not-attempted"),
        ("a.c", "int main() { for (;;); }", "timeout"),
        ("a.c", "int main() { return *(volatile int *)0; }", "crashed"),
        ("a.r", "stop('non')", "crashed"),
    ],
)
def test_verdicts(name, text, verdict, tmp_path):
    report = TestSuite(write(tmp_path / name, text), timeout=0.2 if verdict == "timeout" else 5).evaluate()
    assert [case.verdict for case in report.cases] == [verdict]


def test_every_language_is_graded_under_confinement(root, master, tmp_path):
    for name in ("source", "release"):
        shutil.copytree(root / name / "05_pipeline", tmp_path / name / "05_pipeline")
    shutil.copy(root / "nbgrader_config.py", tmp_path)
    (tmp_path / "casos").mkdir()
    (tmp_path / "casos" / "EP07_06.cases").write_text(
        format_cases(read_cases(root / "casos" / "EP07_06.cases")[:2]), encoding="utf-8"
    )
    for suffix in SUFFIXES:
        need_tools(PROGRAMS / f"EP07_06{suffix}")
        (tmp_path / "copies" / f"eleve_{suffix[1:]}").mkdir(parents=True)
        shutil.copy(PROGRAMS / f"EP07_06{suffix}", tmp_path / "copies" / f"eleve_{suffix[1:]}")
    command = [sys.executable, "-m", "autograder", "grade", "05_pipeline", "copies", "--out", "out"]
    subprocess.run(command, cwd=tmp_path, check=True)
    with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        marks = [float(row["EP07_06"]) for row in csv.DictReader(file)]
    assert marks == [master("05_pipeline").points("EP07_06")] * len(SUFFIXES)
