"""The whole course in a real kernel where NumPy is the only scientific library, as in a browser."""

import os
import re
from itertools import pairwise

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.utils import determine_grade, is_grade, is_solution

from autograder.course import Course
from autograder.export.computed import with_computed_cells
from tests.course.stages import STAGES
from voisins.folder import lay

ABSENT = ["matplotlib", "PIL", "scipy", "sklearn", "skimage", "pandas", "charset_normalizer"]
INVITATION = re.compile(r"\b([cC]hangez|[rR]emplacez|[mM]odifiez|en remplaçant|en changeant)\b")


def invitations_to_change_a_computed_cell(lesson, exported):
    """The texts that ask students to change the cell above them, though the export froze some of it."""
    return [
        below.id
        for above, below in pairwise(lesson.cells)
        if above not in exported and is_about_code(below) and INVITATION.search(below.source)
    ]


def is_about_code(cell):
    """Whether a cell has an « À vous » before any title. Other invitations are about the next simulator."""
    return "**À vous" in cell.source.partition("\n#")[0]


@pytest.fixture
def run(root, tmp_path, monkeypatch):
    """As "Run All" does. The students' programs, which are other processes, lack the libraries too."""
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({ABSENT}))")
    lay(tmp_path / "student")

    def run(cells):
        notebook = nbformat.v4.new_notebook(cells=cells)
        check = nbformat.v4.new_code_cell("import sys\nassert sys.modules['matplotlib'] is None")
        notebook.cells.append(check)
        with monkeypatch.context() as patch:
            patch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{root}")
            NotebookClient(notebook, timeout=300).execute(cwd=str(tmp_path / "student"))
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
        assert [output.text for output in outputs if output.get("name") == "stderr"] == []
        return notebook.cells

    return run


@pytest.mark.parametrize("name", ["00_sommaire", *STAGES, "06_bases_numpy", "projet"])
def test_a_lesson_runs_with_its_computed_cells(run, root, name):
    course = Course(root)
    lesson = course.lesson(name)
    cells = with_computed_cells(course, lesson, {"numpy"}).cells
    run([nbformat.v4.new_code_cell(cell.source) for cell in cells if cell.kind == "code"])
    computed = [cell for cell in cells if cell.kind == "markdown" and cell not in lesson.cells]
    assert bool(computed) == (name not in ("00_sommaire", "projet"))
    # What students are asked to change or to play with stays live.
    for word in ("quiz(", "simulateur_", "cercle_des_voisins(", "trois_lectures(", "ecarts(", "evaluer("):
        assert [cell.id for cell in computed if word in cell.source] == []
    assert invitations_to_change_a_computed_cell(lesson, cells) == []
    assert sum(len(cell.source) for cell in computed) < 2**20


@pytest.mark.parametrize("stage", STAGES)
def test_a_solved_assignment_earns_its_points(run, root, stage):
    cells = run(nbformat.read(root / "source" / stage / f"{stage}.ipynb", 4).cells)
    tests = [cell for cell in cells if is_grade(cell) and not is_solution(cell)]
    assert tests
    assert [determine_grade(cell)[0] for cell in tests] == [cell.metadata.nbgrader.points for cell in tests]
