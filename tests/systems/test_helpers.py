"""A teacher's helper module reaches programs, and a student's own copy never takes its place."""

import json
from pathlib import Path

import pytest

from autograder.cli import main
from tests.export.platforms import in_vpl

HELPER = "def read():\n    return [int(word) for word in input().split()]\n"
FAKE = "def read():\n    return [0]\n"
PROGRAM = "import tools\nvalues = tools.read()\nprint(max(values) - min(values))\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("copies/Ana").mkdir(parents=True)
    Path("copies/Ana/spread.py").write_text(PROGRAM)
    Path("copies/Ana/tools.py").write_text(FAKE)


def test_in_a_test_and_in_an_audit(capsys):
    Path("tools.py").write_text(HELPER)
    Path("spread.cases").write_text("case=\ninput=4 -1 7 2 5\noutput=8\n")
    command = ["test", "copies/Ana/spread.py", "--cases", "spread.cases"]
    assert main(command) == 1
    assert main([*command, "--helper", "tools.py"]) == 0
    assert main(["audit", *command[1:], "--helper", "tools.py", "--lang", "en"]) == 1
    assert "wrong, and yet pass" in capsys.readouterr().out


def test_in_a_course(tmp_path, monkeypatch):
    assert main(["init", "course"]) == 0
    monkeypatch.chdir("course")
    [master] = Path("source").glob("*/*.ipynb")
    notebook = json.loads(master.read_bytes())
    [cell] = [cell for cell in notebook["cells"] if "%%writefile" in "".join(cell["source"])]
    name = cell["metadata"]["nbgrader"]["grade_id"]
    cell["source"] = f"%%writefile {name}.py\n### BEGIN SOLUTION\n{PROGRAM}### END SOLUTION"
    master.write_text(json.dumps(notebook))
    master.with_name("tools.py").write_text(HELPER)
    (tmp_path / "copies/Ana/spread.py").rename(tmp_path / f"copies/Ana/{name}.py")

    assert main(["build", name]) == 0 and main(["audit", name]) == 0
    assert Path("release", master.stem, "tools.py").read_text() == HELPER
    assert main(["grade", master.stem, "../copies", "--jobs", "1"]) == 0
    [student] = json.loads(Path("results", master.stem, "results.json").read_bytes())["students"]
    assert student["questions"][name] == 4
    assert main(["export", "vpl", name]) == 0
    files = {f"{name}.py": PROGRAM, "tools.py": FAKE}
    assert in_vpl(Path("export/vpl", name).absolute(), tmp_path, files).endswith("Grade :=>> 10\n")
