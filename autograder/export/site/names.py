"""The names of a course's notebooks in a student's folder."""

from functools import cache
from pathlib import Path

from autograder.messages import LANGUAGES, course_language, in_every_language


def assignment_file(root: Path, stage: str) -> str:
    return _file_name(root, "site.assignment-file", stage)


def lesson_file(root: Path, lesson: str) -> str:
    return _file_name(root, "site.lesson-file", lesson)


def contents_file(root: Path) -> str:
    """The name of the contents page that is made for a course with none."""
    return _file_name(root, "site.contents-file")


@cache
def _file_name(root: Path, message_id: str, name: str = "") -> str:
    """A file's name in the language of the course at `root`, whose notebooks link to it by that name."""
    return in_every_language(message_id)[LANGUAGES.index(course_language(root))].format(name=name)
