"""What the course's pages say, and what their cells print."""

import contextlib
import functools
import io
import re
import tomllib

import nbformat
import pytest


class Page:
    """A notebook, by cell id. A lesson's quizzes are under `quiz:NAME`."""

    def __init__(self, path, quizzes=None):
        self.cells = {cell.id: cell.source for cell in nbformat.read(path, 4).cells}
        for name, quiz in (quizzes or {}).items():
            choices = (
                f"{one['texte']} ✓ {one['juste']}" if "juste" in one else f"{one['texte']} ✗ {one['faux']}"
                for one in quiz["choix"]
            )
            self.cells[f"quiz:{name}"] = "\n".join([quiz["question"], *choices])
        self.namespace = {}

    def text(self, cell):
        return self.cells[cell].replace("\u00a0", " ").replace("**", "")

    def says(self, cell, *phrases):
        """Each phrase is built from computed values, and its numbers must stand whole in the cell."""
        for phrase in phrases:
            assert re.search(rf"(?<!\d){re.escape(phrase)}(?!,?\d)", self.text(cell)), (
                f"{cell} does not say: {phrase}"
            )

    def run(self, *cells):
        """What these cells print. Their figures are not drawn."""
        with contextlib.redirect_stdout(io.StringIO()) as output:
            for cell in cells:
                exec(re.sub(r"(?m)^(figures|dimension)\..*", "", self.cells[cell]), self.namespace)
        return output.getvalue()


@pytest.fixture(scope="session")
def lesson(root):
    @functools.cache
    def read(name):
        bank = root / "voisins" / "questions" / f"{name}.toml"
        quizzes = tomllib.loads(bank.read_text("utf-8")) if bank.is_file() else None
        return Page(root / "notebooks" / f"{name}.ipynb", quizzes)

    return read


@pytest.fixture(scope="session")
def assignment(root):
    return functools.cache(lambda stage: Page(root / "source" / stage / f"{stage}.ipynb"))
