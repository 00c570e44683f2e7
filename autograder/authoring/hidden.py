"""Give a course its hidden cases: keep the secret seed from which they are drawn, and a cache of them."""

import contextlib
import hashlib
import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from autograder.authoring.cases.harness import Harness
from autograder.authoring.cases.twins import draw_twins
from autograder.authoring.exercises import Exercises
from autograder.casebook import FOLDER
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.disk import write_atomically
from autograder.messages import say
from autograder.model import CannotGrade, Case, Casebook, FunctionCase

SEED_FILE = "gradebook.seed"
CACHE_FOLDER = "gradebook.twins"


def read_seed(root: Path) -> str:
    """The course's secret seed. It is drawn once, on first use, so that a regrade meets the same cases."""
    path = root / SEED_FILE
    try:
        if not _has_content(path):
            # Two runs may start together. The one that gets the lock second finds the other's seed.
            with FileLock(path.with_name(f"{SEED_FILE}.lock")):
                if not _has_content(path):
                    write_atomically(path, secrets.token_hex(16).encode(), durable=True, private=True)
        return path.read_text("utf-8", "replace").strip()
    except OSError as error:
        raise CannotGrade(say("seed.unavailable", path=path, cause=error.strerror or error)) from None


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def hidden_casebook(
    course: Course, visible: Casebook, seed: str, cache_folder: Path, variant: str = ""
) -> Casebook | None:
    """The hidden cases of an exercise, in the order of their visible twins. None if the course built none.

    The casebook has no listed mistake: marking runs the few that it needs on these cases itself.
    """
    masters = [each.in_variant(variant) for each in course.assignments_with(visible.name)]
    data_file = (masters[0].cases_home if masters else course.root) / FOLDER / f"{visible.name}.json"
    if not data_file.is_file():
        return None
    cache_file = cache_folder / f"{visible.name}-{_cache_key(masters, visible, seed, data_file)}.json"
    stored_twins = _read_cache(cache_file)
    if stored_twins is None:
        exercises = Exercises(course, variant)
        if visible.name not in exercises.by_name:
            raise CannotGrade("\n".join([f"exercises/ does not define {visible.name}", *exercises.faults]))
        drawn = draw_twins(Harness(exercises, visible.name), visible, seed)
        stored_twins = _write_cache(cache_file, [twin and asdict(twin.case) for twin in drawn])
    twins = [_hidden_case(case, twin) for case, twin in zip(visible.cases, stored_twins, strict=True)]
    return replace(visible, cases=twins, origin="", guide=replace(visible.guide, mistakes=()))


def _cache_key(masters: Sequence[Assignment], visible: Casebook, seed: str, data_file: Path) -> str:
    """A digest of what the twins depend on. Titles are left out, since they change with the language."""
    untitled = [replace(case, name="") for case in visible.cases]
    # After a change to the solution the twins are drawn again, which checks it against the visible cases.
    solutions = [master.solution(visible.name) for master in masters]
    state = repr((seed, untitled, solutions)).encode(errors="replace") + data_file.read_bytes()
    return hashlib.sha256(state).hexdigest()[:16]


def _read_cache(path: Path) -> Any:
    """The twins in a cache file, or None if it is absent or does not match the digest on its first line."""
    with contextlib.suppress(OSError):
        checksum, _, content = path.read_bytes().partition(b"\n")
        if checksum == hashlib.sha256(content).hexdigest().encode():
            return json.loads(content)
    return None


def _write_cache(path: Path, twins: Any) -> Any:
    """Store the twins, and return them as `_read_cache` will."""
    content = json.dumps(twins).encode()
    checksum = hashlib.sha256(content).hexdigest().encode()
    # A cache that cannot be written costs time and nothing else.
    with contextlib.suppress(OSError):
        write_atomically(path, checksum + b"\n" + content, private=True)
    return json.loads(content)


def _hidden_case(visible: Case, twin: dict[str, Any] | None) -> Case:
    """The visible case with its stored twin's input and answers. A case with no twin is used as it is."""
    if twin is None:
        return visible
    if isinstance(visible, FunctionCase):
        return replace(visible, arguments=tuple(twin["arguments"]), answers=tuple(twin["answers"]))
    return replace(visible, input=twin["input"], outputs=tuple(twin["outputs"]))
