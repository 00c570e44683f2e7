"""What the student's guide says to type, and a student who runs a whole notebook.

As a program, `student.py NOTEBOOK…` runs each notebook in a new kernel of this Python, and saves it.
"""

import re
import sys
import textwrap
from pathlib import Path

import nbformat
from nbclient import NotebookClient

GUIDE = Path(__file__).parents[2] / "docs/eleve.md"


def guides_block(heading, language):
    section = GUIDE.read_text("utf-8").partition(f"### {heading}\n")[2]
    return textwrap.dedent(re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]).strip()


def offline_commands(language):
    """The three lines for a computer with no network. The last does not open JupyterLab."""
    create, _, start = guides_block("Sur votre ordinateur", language).split("\n")
    return [line.split() for line in (create, guides_block("Sans Internet", language), f"{start} --no-lab")]


def assert_ran_clean(path):
    """No error, no warning, and every test gives its full points. Returns the notebook's outputs."""
    from nbgrader.utils import determine_grade, is_grade, is_solution

    cells = nbformat.read(path, 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    assert [each for each in outputs if each.output_type == "error" or each.get("name") == "stderr"] == []
    tests = [cell for cell in cells if is_grade(cell) and not is_solution(cell)]
    assert tests or "devoir" not in path.name
    for cell in tests:
        assert "Bravo" in cell.outputs[-1].data["text/html"]
        assert determine_grade(cell)[0] == cell.metadata.nbgrader.points
    return outputs


if __name__ == "__main__":
    for name in sys.argv[1:]:
        notebook = nbformat.read(name, 4)
        NotebookClient(notebook, timeout=900, startup_timeout=300, allow_errors=True).execute()
        nbformat.write(notebook, name)
