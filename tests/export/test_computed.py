"""Lessons on a Python that lacks libraries."""

import contextlib
import io

import mistune
import pytest
from bs4 import BeautifulSoup

from autograder.course import Course
from autograder.export.computed import with_computed_cells
from autograder.model import CannotGrade
from autograder.notebook import Cell, Notebook

LESSON = {
    "imports": "import math\nimport numpy as np\nfrom tools import twice",
    "plain": "k = 3\nsizes = []\nprint(math.floor(2.5))",
    "mixed": "print('live', k)  # kept\n\n# A comment goes with its statement.\nnp.arange(k).sum().item()",
    "course": "twice(21)",
    "rebound": "k = np.int64(4)",
    "stale": "print('k is', k)",
    "in-place": "sizes.append(int(np.sqrt(81)))",
    "filled": "sizes",
    "fresh": "k = 5; print('k is', k)",
    "blank": "print(math.sqrt(...))",
    "plot": "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.title('```');",
    "magic": "%matplotlib inline",
}


def notebook(**sources):
    return Notebook([Cell("code", source, name) for name, source in sources.items()])


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    (root / "tools.py").write_text("def twice(n):\n    import numpy\n    return int(numpy.add(n, n))")
    (root / "exercises").mkdir()
    (root / "exercises/answer.py").write_text("open(__file__ + '.ran', 'w')")
    return Course(root)


@pytest.fixture(scope="module")
def cells(course):
    return {cell.id: cell for cell in with_computed_cells(course, notebook(**LESSON), ()).cells}


def test_what_needs_no_library_is_untouched(cells):
    for name in ("plain", "fresh", "blank"):
        assert cells[name] == Cell("code", LESSON[name], name)


def test_a_cell_keeps_its_other_statements(cells):
    assert cells["mixed"] == Cell("code", "print('live', k)  # kept", "mixed")
    assert list(cells)[2:4] == ["mixed", "mixed-computed"]
    code, _, notice, result, _ = cells["mixed-computed"].source.split("\n\n")
    assert code == "```python\n# A comment goes with its statement.\nnp.arange(k).sum().item()\n```"
    assert "calculé à l'avance" in notice and "numpy" in notice
    assert result == "```text\n3\n```"


@pytest.mark.parametrize(("name", "result"), [("course", "42"), ("stale", "k is 4"), ("filled", "[9]")])
def test_a_library_may_be_needed_through_the_course_or_an_earlier_cell(cells, name, result):
    assert cells[name].kind == "markdown"
    assert cells[name].source.endswith(f"```text\n{result}\n```\n\n</details>")


def test_no_result_is_in_sight_until_the_student_asks_for_it(cells):
    computed = [cell for cell in cells.values() if cell.kind == "markdown"]
    assert len(computed) == 5
    for cell in computed:
        page = BeautifulSoup(mistune.html(cell.source), "html.parser")
        [fold] = page.select("details:not([open])")
        assert "Afficher le résultat" in fold.summary.text
        assert fold.select("img, code.language-text")
        fold.decompose()
        assert page.select("code.language-python") and not page.select("img, code.language-text")


def test_a_plot_is_shown_once_under_all_its_code(cells):
    assert cells["plot"].source.startswith(f"````python\n{LESSON['plot']}\n````")
    assert cells["plot"].source.count("<img") == 1


def test_what_is_left_runs_without_the_libraries(cells):
    namespace = {}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for name, cell in cells.items():
            if cell.kind == "code" and name != "blank":
                exec(cell.source.replace("from tools import twice", ""), namespace)
    assert printed.getvalue() == "2\nlive 3\nk is 5\n"
    assert "np" not in namespace
    assert "# import numpy as np" in cells["imports"].source


def test_an_assignment_is_not_run(course, tmp_path):
    answer = Cell("code", f"open({str(tmp_path / 'ran')!r}, 'w')", metadata={"nbgrader": {"solution": True}})
    master = Notebook([answer, Cell("code", "import numpy\nprint(numpy.pi)")])
    assert with_computed_cells(course, master, ()) == master
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("code", "message"),
    [("import exercises.answer", "holds solutions"), ("import not_installed", "raises ModuleNotFoundError")],
)
def test_refusals(course, code, message):
    with pytest.raises(CannotGrade, match=message):
        with_computed_cells(course, notebook(only=code), ())
    assert not (course.root / "exercises/answer.py.ran").exists()
