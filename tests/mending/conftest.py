import linecache
import textwrap

import pytest

from autograder import TestSuite
from tests.grading.copies import ROOT, program

RIGHT_PROGRAM = program("05_pipeline", "EP07_06")


@pytest.fixture
def program_with(tmp_path):
    """Test the master's EP07_06 after some edits. The report's `code` is what was tested."""

    def report(edits, code=RIGHT_PROGRAM):
        for old, new in edits.items():
            assert old in code
            code = code.replace(old, new)
        (tmp_path / "EP07_06.py").write_text(code, "utf-8")
        return TestSuite(tmp_path / "EP07_06.py", cases=ROOT / "casos").evaluate()

    return report


@pytest.fixture
def function_in(tmp_path):
    """Run a cell among some variables, as a kernel does, and test the function of that name."""

    def report(name, cell, namespace=None):
        cell, label = textwrap.dedent(cell).lstrip("\n"), f"<{tmp_path.name}-{len(linecache.cache)}>"
        linecache.cache[label] = (len(cell), None, cell.splitlines(keepends=True), label)
        namespace = {} if namespace is None else namespace
        exec(compile(cell, label, "exec"), namespace)
        return TestSuite(namespace[name], cases=ROOT / "casos" / f"{name}.json").evaluate()

    return report
