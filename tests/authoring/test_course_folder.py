"""A course keeps working in a folder of any name, and around a master that is damaged."""

import json
import shutil

import pytest

from autograder.messages import say
from autograder.notebook import NotANotebook, read_notebook
from tests.english_course import RIGHT, STAGE, answered, autograder, build_course, succeeding
from tests.grading.copies import moodle, read_results, write_zip
from tests.grading.courses import text, write_master

pytestmark = pytest.mark.xdist_group("course_folder")
CONFLICT = '<<<<<<< HEAD\n "a": 1,\n=======\n "a": 2,\n>>>>>>> theirs\n'


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """The stage `other` has a git conflict on the second line of its master."""
    folder = tmp_path_factory.mktemp("courses") / "NSI [2026] a%20b"
    folder.mkdir()
    write_master(folder, [text("title", "# Other")], "other")
    build_course(folder, "en")
    master = folder / "source/other/other.ipynb"
    master.write_text("{\n" + CONFLICT + master.read_text()[1:])
    return folder


@pytest.mark.parametrize(
    ("content", "line"),
    [(CONFLICT + "{}", 1), ("{\r\n\r\n=======\r\n}", 3), ('{"cells": []\n>>>>>>> theirs\n}', 2)],
)
def test_a_git_conflict_is_named_with_its_line(content, line):
    with pytest.raises(NotANotebook) as refusal:
        read_notebook(content.encode(), "a.ipynb")
    assert refusal.value.args == (say("notebook.conflict", file="a.ipynb", line=line),)


def test_a_cell_may_talk_about_conflicts():
    content = json.dumps({"cells": [{"source": CONFLICT}]}, indent=1)
    assert read_notebook(content.encode(), "a.ipynb").cells[0].source == CONFLICT


@pytest.mark.parametrize("command", ["build", "build other", "export capytale other", "export vpl unknown"])
def test_what_needs_the_damaged_master_names_its_file_and_line(course, command):
    done = autograder(course, *command.split())
    assert done.returncode == 2
    assert "other.ipynb has an unresolved git conflict at line 2" in done.stderr


def test_another_stage_is_built_and_exported(course):
    shutil.rmtree(course / "release" / STAGE)
    succeeding(course, "build", STAGE)
    succeeding(course, "export", "vpl", "twice")
    succeeding(course, "export", "capytale", STAGE)
    for name in ("release/sums/sums.ipynb", "export/vpl/twice/twice.py", "export/capytale/sums"):
        assert (course / name).exists()


def test_another_stage_is_graded(course, tmp_path):
    copy = answered(course / "release/sums/sums.ipynb", RIGHT)
    succeeding(course, "grade", STAGE, write_zip(tmp_path / "class.zip", moodle({"Ada": {"a.ipynb": copy}})))
    assert read_results(course / "results" / STAGE)["Ada"]["score"] == 3.5
