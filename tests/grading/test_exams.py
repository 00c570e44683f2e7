"""`autograder grade --cases` on an exam: several programs, data, a tolerance and VPL's variations."""

import json
from pathlib import Path

import pytest

from autograder.cli import main
from tests.grading.copies import write_folder
from tests.grading.courses import STAGE, cell, check, filled, write_master

THIRD = "print(int(input()) / int(open('d.txt').read()))\n"
SQUARE = "print(int(input()) ** 2)\n"


@pytest.fixture
def grade(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VPL_VARIATION", raising=False)
    Path("d.txt").write_text("3")
    Path("Q1.cases").write_text("case=a\ninput=1\noutput=0.33\ncase=b\ninput=5\noutput=1.67\n")
    Path("Q2.cases").write_text("case=a\ninput=2\noutput=4\ncase=b\ninput=7\noutput=49\n")

    def run(*arguments, code=0):
        assert main(["grade", "--lang", "en", "--jobs", "1", "--out", "out", *arguments]) == code
        students = json.loads(Path("out/results.json").read_bytes())["students"] if code == 0 else []
        return {student["student"]: student for student in students}

    return run


def scores(students):
    return {name: student["score"] for name, student in students.items()}


def test_an_exam_has_one_total_and_remembers_its_options(grade, tmp_path, capsys):
    files = {
        "Ana/Q1.py": THIRD,
        "Ana/q2_final.py": SQUARE,
        "Bia/Q2.py": SQUARE.replace("**", "*"),
        "Caio/Q1.py": THIRD,
        "Caio/main.py": SQUARE,
    }
    write_folder(tmp_path / "copies", files)
    exam = ["--cases", "Q1.cases", "--cases", "Q2.cases", "--name", "prova"]
    students = grade(*exam, "copies", "--data", "d.txt", "--tolerance", "0,011")
    assert scores(students) == {"Ana": 20, "Bia": 5, "Caio": 10}
    assert "main.py" in str(students["Caio"]["look"]) and not students["Ana"]["look"]

    write_folder(tmp_path / "late", {"Q1.py": THIRD, "Q2.py": SQUARE})
    students = grade(*exam, "late", "--student", "Davi", "--mark", "Caio:Q2=8")
    assert scores(students) == {"Ana": 20, "Bia": 5, "Caio": 18, "Davi": 20}
    assert "--tolerance 0.011" in capsys.readouterr().out

    grade(*exam[2:], "late", "--student", "Eva", code=2)
    assert "also has Q1" in capsys.readouterr().err
    grade(*exam, "--mark", "Caio=8", code=2)
    assert "STUDENT:PROGRAM=N" in capsys.readouterr().err
    assert scores(grade(*exam, "--tolerance", "0.0001"))["Ana"] == 10


def test_loose_programs_go_by_student_and_may_import_each_other(grade, tmp_path):
    with_function = f"def square(n):\n    return n * n\nif __name__ == '__main__':\n    {THIRD}"
    files = {
        "Ana_Q1.py": THIRD,
        "Q2-Ana.py": SQUARE,
        "Bia/Q1.py": with_function,
        "Bia/Q2.py": "from Q1 import square\nprint(square(int(input())))\n",
    }
    write_folder(tmp_path / "copies", files)
    students = grade("--cases=Q1.cases", "--cases=Q2.cases", "copies", "--data=d.txt", "--tolerance=0.01")
    assert scores(students) == {"Ana": 20, "Bia": 20}


def test_two_cases_files_of_one_name_are_refused(grade, capsys):
    grade("--cases", "Q1.cases", "--cases", "other/Q1.cases", "copies", code=2)
    assert "Two cases files" in capsys.readouterr().err


def test_each_student_is_graded_on_their_own_variation(grade, tmp_path, capsys):
    Path("Q2.cases").write_text(
        "case=both\ninput=1\noutput=1\n"
        "case=a\ngrade reduction=50%\nvariation=A\ninput=7\noutput=49\n"
        "case=b\ngrade reduction=50%\nvariation=B\ninput=7\noutput=343\n"
    )
    files = {"Ana Sá/Q2.py": SQUARE, "Bia/Q2.py": SQUARE.replace("2", "3"), "Caio/Q2.py": SQUARE}
    command = ["--cases", "Q2.cases", str(write_folder(tmp_path / "copies", files))]
    grade(*command, code=2)
    assert "--variations" in capsys.readouterr().err
    for rows, cause in [("Ana Sá;A\nBia;B\n", "lacks Caio"), ("Ana Sá;A\nBia;B\nCaio;C\n", "line 3")]:
        Path("v.csv").write_text(rows, "utf-8")
        grade(*command, "--variations", "v.csv", code=2)
        assert cause in capsys.readouterr().err
    Path("v.csv").write_text("Aluno;Variação\nSA Ana;A\nBia;b\nCaio;B\n", "utf-8")
    assert scores(grade(*command, "--variations", "v.csv")) == {"Ana Sá": 10, "Bia": 10, "Caio": 5}
    Path("v.csv").write_text("Ana Sá,A\nBia,B\nCaio,A\n", "utf-8")
    assert scores(grade(*command[:2])) == {"Ana Sá": 10, "Bia": 10, "Caio": 10}


def test_a_masters_test_cell_may_have_data_and_a_tolerance(grade, tmp_path, capsys):
    call = 'TestSuite("Q1.py", "Q1.cases", data=["d.txt"], tolerance=0.011).run()'
    cells = [
        cell("Q1", f"%%writefile Q1.py\n### BEGIN SOLUTION\n{THIRD}### END SOLUTION", solution=True),
        check("test_Q1", f"from autograder import TestSuite\n{call}", 4),
    ]
    write_master(tmp_path, cells)
    for name in ("Q1.cases", "d.txt"):
        Path(name).rename(f"source/{STAGE}/{name}")
    write_folder(tmp_path / "copies", {"Ana/essai.ipynb": filled(cells, Q1=f"%%writefile Q1.py\n{THIRD}")})
    assert scores(grade(STAGE, "copies")) == {"Ana": 4}
    write_master(tmp_path, [cell("first", "use_cases('elsewhere')"), *cells])
    grade(STAGE, code=2)
    assert "use_cases" in capsys.readouterr().err
