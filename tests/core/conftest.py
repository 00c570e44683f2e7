import textwrap

import pytest

from autograder import TestSuite, suite
from autograder.run.runners import InProcessRunner, ProcessRunner

RUNNERS = {"fork": ProcessRunner, "fresh": lambda: ProcessRunner(forks=False), "in-process": InProcessRunner}
DOUBLE = "case=two\ninput=2\noutput=4\n\ncase=five\ninput=5\noutput=10\n"


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Test some code, by default against two cases that ask for the double of a number."""
    monkeypatch.chdir(tmp_path)

    def run(code, cases=DOUBLE, **options):
        (tmp_path / "casos").mkdir(exist_ok=True)
        (tmp_path / "casos" / "double.cases").write_text(cases, "utf-8")
        source = code if isinstance(code, bytes) else textwrap.dedent(code).encode()
        (tmp_path / "double.py").write_bytes(source)
        return TestSuite("double.py", **options).evaluate()

    return run


@pytest.fixture(params=RUNNERS)
def every_runner(request, monkeypatch):
    monkeypatch.setattr(suite, "local_runner", RUNNERS[request.param])


@pytest.fixture(params=["fork", "fresh"])
def process_runner(request, monkeypatch):
    monkeypatch.setattr(suite, "local_runner", RUNNERS[request.param])
