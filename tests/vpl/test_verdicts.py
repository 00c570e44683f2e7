"""120 model-written cases, with the verdict and the grade that VPL 4.4.2 gave to each."""

import json
import unicodedata
from pathlib import Path

import pytest

from autograder.casebook import read_casebook
from autograder.judge import judge
from autograder.model import CannotGrade, Limits
from autograder.run.plan import Folder
from autograder.run.programs import Program
from autograder.run.runners import InProcessRunner
from autograder.score.points import vpl_grade as grade

VERDICTS = json.loads(Path(__file__).with_name("verdicts.json").read_bytes())


def result(verdict, compare, folder):
    """Whether a program that prints the verdict's output passes, and its grade."""
    (folder / "a.cases").write_bytes(verdict["cases"].encode())
    output, code = verdict["stdout"].encode(), verdict["exit_code"]
    (folder / "a.py").write_text(f"import sys\nsys.stdout.buffer.write({output!r})\nsys.exit({code})\n")
    try:
        casebook = read_casebook(folder / "a.cases", compare)
    except CannotGrade:
        return False, 0
    outcomes = Program(InProcessRunner(), Folder(folder), "a.py").run_each(casebook.program_cases, Limits())
    passed = all(judge(casebook, outcomes).passed)
    return passed, grade(casebook.program_cases, [passed])


@pytest.mark.parametrize("verdict", VERDICTS, ids=lambda verdict: verdict["id"])
def test_same_verdict_as_vpl_and_strict_is_never_more_lenient(verdict, tmp_path):
    assert result(verdict, "vpl", tmp_path) == (verdict["vpl_pass"], verdict["vpl_grade"])
    if not verdict["vpl_pass"] and unicodedata.is_normalized("NFC", verdict["stdout"]):
        assert not result(verdict, "strict", tmp_path)[0]
