"""What the bare TestSuite line earns under nbgrader's own executor and scoring."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade

from autograder import Summary

PROGRAMS = {
    "blank": ("# rien", 3, 0),
    "third": ("print(2)", 3, 1),
    "noisy": ("import sys\nprint('\\d', file=sys.stderr)\nprint(2 * int(input()))", 0.3, 0.3),
    "looping": ("while True: pass", 2, 0),
    "nocases": ("print(2)", 2, 0),
}


def graded(source, name, points):
    marks = {"grade": True, "solution": False, "locked": True, "grade_id": name, "points": points}
    return new_code_cell(source, metadata={"nbgrader": {**marks, "schema_version": 3}})


def test_a_report_earns_its_share_and_is_drawn_once(tmp_path):
    (tmp_path / "casos").mkdir()
    cells = [new_code_cell("from autograder import TestSuite")]
    for name, (code, points, _) in PROGRAMS.items():
        if name != "nocases":
            cases = "".join(f"case={n}\ninput={n}\noutput={2 * n}\n" for n in (1, 2, 3))
            (tmp_path / "casos" / f"{name}.cases").write_text(cases)
        cells.append(new_code_cell(f"%%writefile {name}.py\n{code}"))
        cells.append(graded(f'TestSuite("{name}.py", timeout=0.5).run()', name, points))
    cells.append(graded('assert TestSuite("third.py").run()', "asserted", 1))
    cells.append(new_code_cell('TestSuite("blank.py").run()\nreport = TestSuite("noisy.py").run()'))
    notebook = new_notebook(cells=cells, metadata={"kernelspec": {"name": "python3", "display_name": ""}})
    nbformat.write(notebook, tmp_path / "devoir.ipynb")

    Execute(timeout=120).preprocess(notebook, {"metadata": {"path": str(tmp_path)}})

    tests = [cell for cell in notebook.cells if "nbgrader" in cell.metadata]
    assert [determine_grade(cell)[0] for cell in tests] == [*(mark for *_, mark in PROGRAMS.values()), 0]
    drawn = [sum("text/html" in output.get("data", {}) for output in cell.outputs) for cell in tests]
    assert drawn == [1] * len(tests)
    assert ["Bravo" in output.data["text/html"] for output in notebook.cells[-1].outputs] == [False, True]


def test_the_summary_speaks_of_written_questions_only_where_there_are_some(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("autograder.show.history.running_cell", lambda: "Summary()")
    cells = [graded("TestSuite(f).run()", "test_f", 4), new_code_cell("Summary()")]
    nbformat.write(new_notebook(cells=cells), "devoir.ipynb")
    assert "rédigée" not in Summary()._repr_html_() and "Vos points" in Summary()._repr_html_()
    cells.append(new_markdown_cell("Parce que.", metadata=graded("", "why", 2).metadata))
    nbformat.write(new_notebook(cells=cells), "devoir.ipynb")
    assert "Il reste 2 points pour les questions rédigées" in Summary()._repr_html_()
