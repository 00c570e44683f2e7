import shutil

import pytest

from autograder.authoring.exercises import Exercises
from tests.authoring.courses import run
from tests.subjects.courses import write_course


def in_this_process(patch):
    """A command starts new interpreters for its exercises, which would take most of a small test's time."""
    patch.setattr(Exercises, "in_parallel", lambda self, work, jobs: [work(self.root, *job) for job in jobs])


@pytest.fixture(scope="session")
def built_course(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"))
    with pytest.MonkeyPatch.context() as patch:
        in_this_process(patch)
        assert run(course, "build") == 0
    return course


@pytest.fixture
def course(built_course, tmp_path, monkeypatch):
    """A built course of this test's own."""
    in_this_process(monkeypatch)
    return shutil.copytree(built_course, tmp_path / "course")
