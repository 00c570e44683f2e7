"""Hidden cases: for each visible case, a twin of the same kind with other numbers."""

import contextlib
import hashlib
import json
import secrets
from dataclasses import asdict, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from autograder.authoring.bench import Bench, Tally
from autograder.authoring.exercises import Exercises
from autograder.authoring.search import DEFAULT, LADDER, Found, Search
from autograder.casebook import FOLDER
from autograder.course import Course
from autograder.diagnosis.fingerprint import PASSED
from autograder.disk import write_atomically
from autograder.model import CannotGrade, Case, Casebook, CaseNote, FunctionCase, ProgramCase

SEED_FILE = "gradebook.seed"
CACHE_FOLDER = "gradebook.twins"
# A twin exposes the same mistakes of its rule and has another answer, or is the nearest of this many.
TRIES = 20


def read_seed(root: Path) -> str:
    """The course's seed. It is drawn once, so that regrading meets the same cases."""
    path = root / SEED_FILE
    if not (path.is_file() and path.stat().st_size):
        path.touch(0o600)
        path.write_text(secrets.token_hex(16), "ascii")
    return path.read_text("utf-8").strip()


def hidden_casebook(course: Course, visible: Casebook, seed: str, cache_folder: Path) -> Casebook | None:
    """Case i is the twin of visible case i. None for cases that no exercise of the course generated.

    It lists no mistake: few are needed, and whoever marks runs those.
    """
    data_file = course.root / FOLDER / f"{visible.name}.json"
    if not data_file.is_file():
        return None
    # A change to the solution draws them anew, and so checks it against the visible cases.
    solutions = [
        each.solution(visible.name)
        for each in course.readable_assignments.values()
        if visible.name in each.answers
    ]
    state = repr((seed, visible.cases, solutions)).encode(errors="replace") + data_file.read_bytes()
    kept = cache_folder / f"{visible.name}-{hashlib.sha256(state).hexdigest()[:16]}.json"
    drawn = _read_cache(kept)
    if drawn is None:
        exercises = Exercises(course)
        if visible.name not in exercises.by_name:
            raise CannotGrade("\n".join([f"exercises/ does not define {visible.name}", *exercises.faults]))
        found = draw_twins(Bench(exercises, visible.name), visible, seed)
        drawn = _write_cache(kept, [twin and asdict(twin.case) for twin in found])
    twins = [_twin(case, fields) for case, fields in zip(visible.cases, drawn, strict=True)]
    return replace(visible, cases=twins, origin="", guide=replace(visible.guide, mistakes=()))


def _read_cache(path: Path) -> Any:
    """None if it is absent or damaged in any way: its first line is the digest of the rest."""
    with contextlib.suppress(OSError):
        checksum, _, content = path.read_bytes().partition(b"\n")
        if checksum == hashlib.sha256(content).hexdigest().encode():
            return json.loads(content)
    return None


def _write_cache(path: Path, drawn: Any) -> Any:
    content = json.dumps(drawn).encode()
    # A cache that cannot be written costs time and nothing else.
    with contextlib.suppress(OSError):
        write_atomically(path, hashlib.sha256(content).hexdigest().encode() + b"\n" + content)
    return json.loads(content)


def _twin(case: Case, fields: dict[str, Any] | None) -> Case:
    if fields is None:
        return case
    if isinstance(case, FunctionCase):
        return replace(case, arguments=tuple(fields["arguments"]), answers=tuple(fields["answers"]))
    return replace(case, input=fields["input"], outputs=tuple(fields["outputs"]))


def draw_twins(bench: Bench, visible: Casebook, seed: str) -> list[Found | None]:
    if failed := next(filter(bench.solution.fails, visible.cases), None):
        raise bench.fault(f"the solution fails the case “{failed.name}”. Run `autograder build`.")
    search = Search(bench, f"hidden/{seed}")
    search.found = [Found(None, case) for case in visible.cases]
    twins: list[Found | None] = []

    @cache
    def inputs_of(size: int) -> list[tuple[Found, bool, set[str]]]:
        drawn = [*search.draws("", size, TRIES, "twins"), *search.leaning_draws(size)]
        return [(found, search.is_easy(found.case), set(bench.traits(found.case))) for found in drawn]

    for index, case in enumerate(visible.cases):
        # A case that a teacher added by hand is of no known kind, and is its own twin.
        note = visible.guide.note(index)
        failing = {known.id for known in visible.guide.mistakes if known.prints[index] != PASSED}
        if note.rule == DEFAULT and not note.source:
            # The same traits: an answer that passes a case for a good reason then passes its twin.
            is_easy, traits = search.is_easy(case), set(bench.traits(case))
            ranked = sorted(
                inputs_of(note.size), key=lambda each: (each[1] != is_easy, len(each[2] ^ traits))
            )
            twin = next((found for found, *_ in ranked if search.is_usable(found)), None)
        else:
            twin = _find_twin(search, case, note, failing & set(bench.wrong)) if note.id else None
        search.found += [twin] if twin else []
        twins.append(twin)
    return twins


def _find_twin(search: Search, case: Case, note: CaseNote, failing: set[str]) -> Found | None:
    bench = search.bench
    own = [label for label in sorted(failing) if bench.exercise.mistakes[label][0].id == note.source]
    sizes = [(note.size, 600), *(rung for rung in LADDER if rung[0] > note.size)]
    inputs = chain.from_iterable(search.draws(note.source, *rung, note.id) for rung in sizes)
    missed = Tally(bench, dict.fromkeys(own, 1), counts_failures=False)
    ranked, fewest = [], len(own)
    for found in islice(inputs, TRIES):
        flaws = missed.count(found.case, fewest), _answers(found.case) == _answers(case)
        if not any(flaws) and search.is_usable(found):
            return found
        ranked.append((flaws, found))
        fewest = min(fewest, flaws[0])
    ranked.sort(key=lambda pair: pair[0])
    return next(filter(search.is_usable, chain((found for _, found in ranked), inputs)), None)


def _answers(case: Case) -> tuple[Any, ...]:
    return case.outputs if isinstance(case, ProgramCase) else case.answers
