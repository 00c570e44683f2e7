"""Cut the process, or fill the disk, at each write of an action. It is then done whole, or not at all."""

import errno
import itertools
import json
import os
import shutil
import sqlite3
import sys

import pytest
from sqlalchemy import Engine, event

from autograder.course import Course
from autograder.grade import grading
from autograder.grade.request import Request
from autograder.model import CannotGrade
from autograder.results.publish import publish
from tests.grading.copies import moodle, write_zip
from tests.grading.courses import STAGE, copy, query
from tests.grading.teacher import Teacher

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="each attempt runs in a fork")
DRAWN = ("autograded", "submitted", "results")
FINISHED, INTERRUPTED, FAILED = 0, 9, 1


def deposit(teacher):
    grading.grade_class(Course(teacher.course), Request(STAGE, copies=teacher.desktop.parent / "new.zip"))
    publish(teacher.desk.gradebook(""), STAGE)


def merge(teacher):
    teacher.change("student", action="merge", groups=[["Ana", "Bob"]])


def undo(teacher):
    teacher.change("undo", entry=3)


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """Ana has two versions and Bob one, and each has a mark.

    Entry 3 of the journal is Ana's later version.
    """
    teacher = Teacher(tmp_path_factory.mktemp("term"))
    teacher.drop("rendus.zip", moodle({"Ana": copy("A1.")}))
    teacher.give("Ana", 3)
    teacher.drop("rendus.zip", moodle({"Ana": copy("A1.", code="2 * x")}))
    teacher.drop("Bob.ipynb", copy("B1."))
    teacher.give("Bob", 1)
    teacher.results()
    return teacher.course


def interrupt(action, teacher, rank, is_a_kill):
    """Run the action in a fork whose write number `rank` kills it, or fails as do all those after it."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    writes, has_come = itertools.count(), []

    def write(error):
        if next(writes) >= rank:
            has_come.append(True)
            if is_a_kill:
                os._exit(INTERRUPTED)
            if error:
                raise error

    def on_file(name, arguments):
        is_a_write = name == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (is_a_write or name in ("os.rename", "os.mkdir")) and str(teacher.course) in str(arguments[0]):
            if not (name == "os.mkdir" and os.path.isdir(arguments[0])):  # noqa: PTH112
                write(OSError(errno.ENOSPC, "No space left on device", str(arguments[0])))
        elif name in ("os.remove", "os.rmdir") and is_a_kill:
            write(None)

    def on_statement(_connection, _cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE", "DELETE")):
            on_commit()

    def on_commit(*_):
        error = sqlite3.OperationalError("database or disk is full")
        error.sqlite_errorcode = sqlite3.SQLITE_FULL
        write(error)

    try:
        sys.addaudithook(on_file)
        event.listen(Engine, "before_cursor_execute", on_statement)
        event.listen(Engine, "commit", lambda each: each.connection.total_changes and on_commit())
        action(teacher)
    except (CannotGrade, OSError, sqlite3.OperationalError):
        os._exit(INTERRUPTED if has_come else FAILED)
    except BaseException:
        os._exit(FAILED)
    os._exit(INTERRUPTED if has_come else FINISHED)


def record_of(teacher):
    """What the desk and nbgrader's tables hold, with the files of every version."""
    pages = {name: teacher.copy(name) for name in teacher.names()}
    for version in (version for page in pages.values() for version in page["versions"]):
        version["date"] = teacher.download(f"version/{version['id']}")
    return json.dumps(pages, default=str), query(teacher.course, "SELECT * FROM grade ORDER BY id")


def drawn(teacher):
    """The drawn folders, once they have been graded again. Hidden drafts are left out."""
    teacher.regrade()
    return {
        path: data
        for path, data in teacher.files(*DRAWN).items()
        if not any(each[0] == "." for each in path.parts)
    }


@pytest.mark.parametrize("is_a_kill", [True, False], ids=["killed", "disk full"])
@pytest.mark.parametrize("action", [deposit, merge, undo])
def test_an_action_is_whole_or_absent_wherever_it_is_cut(term, tmp_path, action, is_a_kill):
    write_zip(tmp_path / "new.zip", moodle({"Ana": copy("A2."), "Eva": copy("E1.")}))

    def fresh():
        shutil.rmtree(tmp_path / "attempt", ignore_errors=True)
        shutil.copytree(term, tmp_path / "attempt/course")
        return Teacher(tmp_path / "attempt", is_new=False)

    teacher = fresh()
    before = record_of(teacher), drawn(teacher)
    action(teacher)
    after = record_of(teacher), drawn(teacher)
    assert before[0] != after[0]

    outcomes = []
    for rank in itertools.count():
        ending = interrupt(action, teacher := fresh(), rank, is_a_kill)
        assert ending != FAILED
        # Grading again must not take a half-drawn folder for a new copy.
        state = record_of(teacher), drawn(teacher)
        assert state in (before, after) and record_of(teacher) == state[0], f"cut at write {rank}"
        outcomes.append(state == after)
        if ending == FINISHED:
            break
    assert outcomes == sorted(outcomes) and outcomes.count(False) > 3 and outcomes.count(True) > 3
