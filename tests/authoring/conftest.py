import pytest

from autograder.authoring.exercises import Exercises


@pytest.fixture
def in_this_process(monkeypatch):
    """A command starts new interpreters for its exercises, which would take most of a small test's time."""
    monkeypatch.setattr(
        Exercises, "in_parallel", lambda self, work, jobs: [work(self.root, *job) for job in jobs]
    )
