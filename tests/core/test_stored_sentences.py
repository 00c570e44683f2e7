"""Sentences about a run or a file that were stored in one language are read back in another."""

import json

import pytest

from autograder.course.assignment import read_course_notebook
from autograder.forms import described
from autograder.messages import from_data, speaking, to_data
from autograder.model import COMPILATION_ERROR, CannotGrade, Crash, Outcome
from autograder.run.wasm.unsupported import feature_behind_crash
from autograder.show.wording import crash_line, error_text, what_stopped
from autograder.vpl.casefile import read_cases


def refusal(read, path, text):
    path.write_text(text)
    with pytest.raises(CannotGrade) as raised:
        read(path)
    return raised.value.args[0]


SENTENCES = {
    "a line with a tab": lambda _: crash_line(Crash("KeyError", "3", line=2, source="a\t= b[3]")),
    "a compilation": lambda _: error_text(Crash(COMPILATION_ERROR, "expected ';'")),
    "a crash": lambda _: what_stopped(Outcome("crashed", crash=Crash("ZeroDivisionError", "by zero"))),
    "a time-out": lambda _: what_stopped(Outcome("timeout")),
    "a library": lambda _: feature_behind_crash(Crash("ModuleNotFoundError", "No module named 'pandas'")),
    "a form": lambda _: described([int, "yes|no"]),
    "a cases file": lambda folder: refusal(read_cases, folder / "a.cases", "case=a\noutput=/(/\n"),
    "a notebook": lambda folder: refusal(read_course_notebook, folder / "a.ipynb", "<html>"),
}


@pytest.mark.parametrize("sentence", SENTENCES.values(), ids=SENTENCES)
def test_a_stored_sentence_follows_the_language(sentence, tmp_path):
    with speaking("fr"):
        french = sentence(tmp_path)
        stored = json.dumps(to_data(french))
    with speaking("en"):
        assert from_data(json.loads(stored)) == sentence(tmp_path) != french
