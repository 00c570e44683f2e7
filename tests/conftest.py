import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from autograder.messages import LANGUAGE_VARIABLE

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests go to one worker, so that its fixtures are made once."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("VOISINS_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def own_language():
    """A test that chooses a language leaves none for the next."""
    yield
    os.environ.pop(LANGUAGE_VARIABLE, None)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def real_cases():
    folder = os.environ.get("VOISINS_REAL_CASES")
    if not folder:
        pytest.skip("VOISINS_REAL_CASES does not name a folder of teachers' .cases files")
    return Path(folder)


@pytest.fixture(scope="session")
def master():
    from autograder.course.assignment import Assignment

    return lambda stage: Assignment(ROOT, stage)
