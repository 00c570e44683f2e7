import shutil

import pytest

from tests.classroom.link import Link
from tests.grading.courses import notebook, text
from tests.subjects.conftest import built_course  # noqa: F401
from tests.subjects.copies import CLASS_LIST
from tests.subjects.courses import tagged


@pytest.fixture
def closed_link(built_course, tmp_path):  # noqa: F811
    link = Link(shutil.copytree(built_course, tmp_path / "course"), CLASS_LIST)
    yield link
    link.kill()


@pytest.fixture
def with_a_lesson(closed_link):
    """Give the homework `sommes` a lesson, which links to it."""
    cells = [
        text("titre", "# Additionner\n\nPassez ensuite [au devoir](../release/sommes/sommes.ipynb)."),
        tagged("print(6 * 7)", "essai"),
    ]
    (closed_link.course / "notebooks").mkdir()
    (closed_link.course / "notebooks/sommes.ipynb").write_text(notebook(cells))


@pytest.fixture
def link(closed_link):
    """A running link, on which the homework `sommes` is open."""
    closed_link.change("open_stage", "sommes")
    closed_link.start()
    return closed_link
