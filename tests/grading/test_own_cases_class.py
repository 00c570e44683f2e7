"""`autograder grade --cases F COPIES`, in a folder with no course."""

import json
import zipfile
from pathlib import Path

import pytest

from autograder.cli import main
from tests.grading.copies import write_folder

RIGHT = "a, b = map(int, input().split())\nprint(abs(a - b))\n"
CASES = (
    "case=down\ninput=950 212\noutput=738\n"
    "case=up\ngrade reduction=40%\ninput=120 745\noutput=625\n"
    "case=far\ninput=4000 35\noutput=3965\n"
)
PROGRAMS = {
    "Ana": {"gap.py": RIGHT},
    "Bia": {"gap.py": RIGHT.replace("abs", "")},
    "Caio": {"main.py": "x, y = input().split()\nprint(int(x) - int(y))\n"},
    "Davi": {"gap.py": "print({'950 212': 738, '120 745': 625, '4000 35': 3965}[input()])\n"},
    "Eva": {"a.py": "import tools\nprint(tools.gap())\n", "tools.py": "def gap():\n    return input()\n"},
    "Ivo": {"gap.py": RIGHT.replace("input()", "input('a b? ')")},
    "Rui": {"gap.py": f"# 950 212 gives 738, 120 745 gives 625\n{RIGHT}"},
}


@pytest.fixture
def grade(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gap.cases").write_text(CASES)
    Path("tools.py").write_text("def gap():\n    a, b = map(int, input().split())\n    return abs(a - b)\n")

    def run(*arguments, cases="gap.cases", name="gap"):
        assert main(["grade", "--cases", cases, "--lang", "en", "--jobs", "1", *arguments]) == 0
        students = json.loads(Path("results", name, "results.json").read_bytes())["students"]
        return {student["student"]: student for student in students}

    return run


def archive(name, programs):
    with zipfile.ZipFile(name, "w") as packed:
        for number, (student, files) in enumerate(programs.items()):
            for file, code in files.items():
                packed.writestr(f"{student} {number} login/2025-03-10-09-30-00/{file}", code)
    return name


def scores(students):
    return {name: student["score"] for name, student in students.items()}


def test_a_vpl_archive_then_a_late_copy_on_edited_cases(grade, capsys):
    students = grade(archive("vpl.zip", PROGRAMS), "--helper", "tools.py")
    assert scores(students) == {"Ana": 10, "Bia": 6, "Caio": 6, "Davi": 0, "Eva": 10, "Ivo": 0, "Rui": 10}
    assert [name for name, student in students.items() if student["look"]] == ["Davi", "Ivo"]
    assert "recite" in students["Davi"]["look"][0] and students["Davi"]["waiting"] == 10
    assert students["Bia"]["mistakes"] == students["Caio"]["mistakes"] != students["Ivo"]["mistakes"]
    report = Path("results/gap/report.html").read_text("utf-8")
    assert "cases: no. 2" in report and "int(x) - int(y)" in report and "“-625” instead of “625”" in report

    Path("gap.cases").write_text(CASES.replace("40%", "5"))
    Path("gap.py").write_text(RIGHT)
    students = grade("gap.py", "--student", "Zé", "--mark", "davi=1,5")
    expected = {"Ana": 10, "Bia": 5, "Caio": 5, "Davi": 1.5, "Eva": 10, "Ivo": 0, "Rui": 10, "Zé": 10}
    assert scores(students) == expected
    assert "the whole class was graded again" in capsys.readouterr().out

    others = archive("other.zip", {name: {"main.py": "print(input() * 2)"} for name in ("Ana", "Bia", "Eva")})
    assert main(["grade", "--cases", "gap.cases", others]) == 2
    assert "nothing was changed" in capsys.readouterr().err


def test_another_exercise_never_takes_the_first_ones_marks(grade, capsys):
    archive("one.zip", {"Ana": {"ex1.py": RIGHT}, "Bia": {"ex2.py": RIGHT}})
    Path("ex1.cases").write_text(CASES)
    students = grade("one.zip", cases="ex1.cases", name="ex1")
    assert scores(students) == {"Ana": 10, "Bia": None}
    before = Path("results/ex1/grades.csv").read_bytes()

    Path("ex1.cases").write_text("case=\ninput=1 3\noutput=4\n")
    assert main(["grade", "--cases", "ex1.cases", "one.zip"]) == 2
    assert "--name" in capsys.readouterr().err
    assert scores(grade("one.zip", "--name", "sum", cases="ex1.cases", name="sum")) == {"Ana": 0, "Bia": 0}
    assert Path("results/ex1/grades.csv").read_bytes() == before


def test_honest_programs_with_few_answers_are_not_taken_to_recite(grade):
    days = {1: 31, 2: 28, 4: 30, 12: 31}
    Path("gap.cases").write_text("".join(f"case=\ninput={a}\noutput={b}\n" for a, b in days.items()))
    programs = {
        "Ana": "print([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][int(input()) - 1])",
        "Bia": "n = int(input())\nfor a, b in ((1, 31), (2, 28), (4, 30), (12, 31)):\n  if n == a: print(b)",
        "Caio": "print(31)",
        "Davi": "print(open('" + str(Path("gap.cases").absolute()) + "').read().split('=')[3][:2])",
    }
    Path("copies").mkdir()
    for name, code in programs.items():
        Path("copies", f"{name}.py").write_text(code)
    students = grade("copies")
    assert (students["Ana"]["score"], students["Ana"]["look"]) == (10, [])
    assert "recite" in students["Bia"]["look"][0]
    assert students["Caio"]["score"] == 5 and "whatever the input" in students["Caio"]["look"][0]
    assert students["Davi"]["score"] == 0


def test_a_file_named_after_the_exercise_does_not_hide_its_class(grade):
    write_folder(Path("class"), {"Ana.py": RIGHT, "Bia.py": RIGHT.replace("abs", ""), "gap.py": RIGHT})
    assert scores(grade("class")) == {"Ana": 10, "Bia": 6, "gap": 10}
    own = {"gap.py": "import first", "first.py": "import second", "second.py": RIGHT, "draft.py": "0"}
    assert scores(grade(str(write_folder(Path("Caio"), own))))["Caio"] == 10
