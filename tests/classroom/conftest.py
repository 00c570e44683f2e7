import shutil

import pytest

from tests.classroom.link import Link
from tests.subjects.conftest import built_course  # noqa: F401
from tests.subjects.copies import CLASS_LIST


@pytest.fixture
def closed_link(built_course, tmp_path):  # noqa: F811
    link = Link(shutil.copytree(built_course, tmp_path / "course"), CLASS_LIST)
    yield link
    link.kill()


@pytest.fixture
def link(closed_link):
    """A running link, on which the homework `sommes` is open."""
    closed_link.change("open_stage", "sommes")
    closed_link.start()
    return closed_link
