import io
import os
import re
import zipfile
from base64 import b64decode
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from autograder.cli import main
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
    from autograder.course import Course

    return lambda stage: Course(ROOT).assignment(stage)


@pytest.fixture(scope="session")
def export(root, tmp_path_factory):
    """Runs `autograder export` in the checkout, once for each set of arguments, and gives its folder."""
    folders = {}

    def export(*arguments):
        if arguments not in folders:
            folders[arguments] = tmp_path_factory.mktemp("export")
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(root)
                assert main(["export", *arguments, "--out", str(folders[arguments])]) == 0
        return folders[arguments]

    return export


@pytest.fixture(scope="session")
def unpacked():
    """The text of every file of an export, those inside its archive included."""

    def unpacked(folder):
        texts = {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()}
        (packed,) = re.findall(r"(?m)^UEsD[\w+/=\n]+?(?=ARCHIVE$|\"\"\")", "\n".join(texts.values()))
        with zipfile.ZipFile(io.BytesIO(b64decode(packed))) as archive:
            return texts | {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}

    return unpacked
