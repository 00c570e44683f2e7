"""`autograder export vpl --cases F`, in a folder with no course."""

import sys
from pathlib import Path

import pytest

from autograder.cli import main
from tests.export.platforms import in_vpl

CASES = "#### case=um\ninput=2\noutput=4\n#### case=dois\ngrade reduction=30%\ninput=5\noutput=10\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dobro.cases").write_text(CASES)
    Path("morph.py").write_text("def ler():\n    return int(input())\n")


@pytest.mark.skipif(sys.platform != "linux", reason="VPL's jail is Linux")
def test_the_judge_speaks_portuguese_and_holds_the_teachers_helper(tmp_path, capsys):
    assert main(["export", "vpl", "--cases", "dobro.cases", "--helper", "morph.py", "--lang", "pt"]) == 0
    assert "Na sua atividade VPL" in capsys.readouterr().out
    activity = tmp_path / "export/vpl/dobro"
    assert (activity / "vpl_evaluate.cases").read_text() == CASES
    files = {"morph.py": "def ler():\n    return 2\n", "a.py": "import morph\nprint(morph.ler() * 2)\n"}
    assert in_vpl(activity, tmp_path, files).endswith("Grade :=>> 10\n")
    told = in_vpl(activity, tmp_path, {"a.py": "import morph\nprint(morph.ler() ** 2)\n"})
    assert told.endswith("Grade :=>> 7\n") and "casos" in told


def test_an_activitys_own_script_is_never_replaced():
    Path("vpl_evaluate.sh").write_text("mine")
    assert main(["export", "vpl", "--cases", "dobro.cases", "--out", "."]) == 2
    assert Path("vpl_evaluate.sh").read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="VPL's jail is Linux")
def test_the_judge_holds_the_data_and_the_tolerance(tmp_path):
    Path("dados").mkdir()
    Path("dados/f.txt").write_text("2.001")
    assert main(["export", "vpl", "--cases", "dobro.cases", "--data", "dados", "--tolerance", "0.003"]) == 0
    files = {"a.py": "print(float(open('dados/f.txt').read()) * int(input()))\n"}
    assert in_vpl(tmp_path / "export/vpl/dobro", tmp_path, files).endswith("Grade :=>> 7\n")
