import pytest

from tests.grading.teacher import Teacher, mark_in_this_process


@pytest.fixture(scope="module", autouse=True)
def quick_marking():
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield from mark_in_this_process(monkeypatch)


@pytest.fixture
def teacher(tmp_path):
    return Teacher(tmp_path)
