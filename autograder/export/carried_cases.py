"""Choose the files of cases that a subject carries. What its reports do not show is left out of them."""

import json
from pathlib import Path

from autograder.casebook import canonical_name, case_files, read_casebook
from autograder.course.assignment import Assignment
from autograder.model import EXAMPLE
from autograder.subject import Shows
from autograder.vpl.casefile import format_cases

# What an exercise's JSON holds for hints and points, once it is emptied.
WITHOUT_HINTS: dict[str, object] = {
    "mistakes": [],
    "steps": [],
    "parts": [],
    "rules": {},
    "scale": {},
    "points": None,
    "digests": {},
}


def carried_cases(assignment: Assignment, shows: Shows) -> dict[str, bytes]:
    """The content of the files that the assignment's tests read, by the name that they look for."""
    if shows is Shows.NOTHING:
        return {}
    # A checkpoint has cases, and no graded test.
    paths = {name: case_files(assignment.cases_home_of(name), name)[:1] for name in assignment.answers}
    for suite in (test.suite for test in assignment.tests if test.suite):
        paths[canonical_name(Path(suite.target).stem)] = [Path(suite.casebook.origin)]
    files: dict[str, bytes] = {}
    for name, found in paths.items():
        for path in found:
            contents = _whole(path) if shows is Shows.ALL else _examples_alone(path)
            files |= {name + suffix: content for suffix, content in contents.items()}
    return files


def _whole(path: Path) -> dict[str, bytes]:
    """A file of cases, and the JSON that goes with a program's, by suffix."""
    return {file.suffix: file.read_bytes() for file in (path, path.with_suffix(".json")) if file.is_file()}


def _examples_alone(path: Path) -> dict[str, bytes]:
    """The same files with only the statement's examples. An exercise that has no example gets none."""
    casebook = read_casebook(path)
    places = [at for at in range(len(casebook.cases)) if casebook.guide.note(at).id.startswith(EXAMPLE)]
    if not places:
        return {}
    data = json.loads(path.with_suffix(".json").read_bytes())
    examples = [case for case in data["cases"] if case["note"].get("id", "").startswith(EXAMPLE)]
    files = {".json": json.dumps(data | WITHOUT_HINTS | {"cases": examples}).encode()}
    if casebook.is_program:
        files[".cases"] = format_cases([casebook.program_cases[at] for at in places]).encode()
    return files
