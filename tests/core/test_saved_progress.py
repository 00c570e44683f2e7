"""The points that the contents page reads from a saved notebook are those of the code that it holds."""

import copy
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import Execute

from autograder import saved_progress
from tests.core.test_notebook_points import graded
from voisins.progression import progression

PROGRAM = "print(2 * int(input()))"
FUNCTION = 'def pokemon_to_coord(pok):\n    return pok[FIRST], pok["defense"]'
NAME = "01_essai_devoir.ipynb"
TYPED = {
    "constant": 'FIRST = "vitesse"',
    "function": FUNCTION,
    "program": f"%%writefile double.py\n{PROGRAM}",
    "unused": "%%writefile edited.py\n# Votre programme\nraise NotImplementedError",
}


@pytest.fixture(scope="module")
def executed(root, tmp_path_factory):
    """A notebook whose three tests pass: a function, a program in a cell, and a program in an editor."""
    folder = tmp_path_factory.mktemp("devoir")
    (folder / "casos").mkdir()
    for name in ("double", "edited"):
        (folder / f"casos/{name}.cases").write_text("case=1\ninput=1\noutput=2\n")
    (folder / "casos/pokemon_to_coord.json").write_bytes((root / "casos/pokemon_to_coord.json").read_bytes())
    (folder / "edited.py").write_text(PROGRAM)
    cells = [new_code_cell("from autograder import TestSuite")]
    cells += [new_code_cell(TYPED[name], id=name) for name in ("constant", "function", "program")]
    for number, target in enumerate(["pokemon_to_coord", '"double"', '"edited.py"']):
        cells.append(graded(f"TestSuite({target}).run()", f"test_{number}", 2))
    notebook = new_notebook(cells=cells, metadata={"kernelspec": {"name": "python3", "display_name": ""}})
    nbformat.write(notebook, folder / NAME)
    Execute(timeout=120).preprocess(notebook, {"metadata": {"path": str(folder)}})
    notebook.cells.append(new_code_cell(TYPED["unused"], id="unused"))
    return notebook


def save(executed, folder, edits, in_editor=PROGRAM):
    notebook = copy.deepcopy(executed)
    for cell in notebook.cells:
        cell.source = edits.get(cell.id, cell.source)
    nbformat.write(notebook, folder / NAME)
    (folder / "edited.py").write_text(in_editor)
    return folder / NAME


@pytest.mark.parametrize(
    ("edits", "in_editor", "points"),
    [
        ({}, PROGRAM, [2, 2, 2]),
        ({"function": FUNCTION + "\n\n", "program": TYPED["program"] + "\n\n"}, PROGRAM + "\n", [2, 2, 2]),
        ({"function": FUNCTION + " + 1"}, PROGRAM, [None, 2, 2]),
        ({"function": ""}, PROGRAM, [None, 2, 2]),
        ({"constant": 'FIRST = "defense"'}, PROGRAM, [None, 2, 2]),
        ({"program": TYPED["program"] + "\nprint()"}, PROGRAM, [2, None, 2]),
        ({"program": PROGRAM}, PROGRAM, [2, None, 2]),
        ({}, "print(3)", [2, 2, None]),
        ({"unused": "%%writefile edited.py\nprint(3)"}, PROGRAM, [2, 2, None]),
    ],
)
def test_saved_points_count_only_for_the_code_that_was_tested(executed, tmp_path, edits, in_editor, points):
    statuses = saved_progress(save(executed, tmp_path, edits, in_editor))
    assert [status.points for status in statuses] == points
    assert [status.state for status in statuses] == ["right" if each else "changed" for each in points]


def test_the_contents_page_says_what_to_test_again(executed, tmp_path, monkeypatch):
    save(executed, tmp_path, {"function": ""})
    monkeypatch.chdir(tmp_path)
    page = progression()._repr_html_()
    assert "4 / 6" in page and "1 à tester de nouveau" in page


def test_a_notebook_saved_by_an_earlier_release_is_checked_too(root, tmp_path):
    with zipfile.ZipFile(root / "tests/released/cd95c32/student.zip") as archive:
        notebook = nbformat.reads(archive.read("03_vote_devoir.ipynb").decode(), 4)
    states = []
    for addition in ("", "\n    print()"):
        next(cell for cell in notebook.cells if cell.id == "element_majoritaire").source += addition
        nbformat.write(notebook, tmp_path / NAME)
        states.append(saved_progress(tmp_path / NAME)[0].state)
    assert states == ["right", "changed"]
