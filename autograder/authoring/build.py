"""`autograder build`: regenerate casos/ and release/ from source/ and exercises/."""

import argparse
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograder.authoring import manifest
from autograder.authoring.cases.defaults import Defaults
from autograder.authoring.cases.harness import Bench
from autograder.authoring.cases.search import HAND_SIZE, Found, Search
from autograder.authoring.exercises import Exercises
from autograder.authoring.generated import is_hand_written, signed_files
from autograder.authoring.solutions import check_solutions
from autograder.casebook import FOLDER, FORMAT, case_files, case_key, read_casebook
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.scales import check_scales
from autograder.course.statements import check_stated_points
from autograder.messages import LANGUAGES, language
from autograder.model import CannotGrade, Case, CaseNote, FunctionCase, ProgramCase
from autograder.vpl.casefile import format_cases

# The content of each generated file; None for one that should not be there.
Wanted = Mapping[Path, bytes | None]


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="autograder build", description="Regenerate casos/ and release/.")
    parser.add_argument("targets", nargs="*", metavar="STAGE|EXERCISE", help="default: the whole course")
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if a file is stale")
    options = parser.parse_args(argv)
    course = Course.around()
    exercises = Exercises(course)
    names, masters = exercises.select(options.targets), exercises.masters(options.targets)
    for master in masters:
        check_scales(master)
        check_stated_points(master)
    is_stale = _update(course.root, _wanted_cases(exercises, names, not options.targets), options.check)
    if not (is_stale and options.check):
        for master in masters:
            check_solutions(master)
            if not options.targets or master.stage in options.targets:
                # No student must get a test that has no cases.
                _ = master.tests
    for master in masters:
        wanted = _wanted_release(master)
        is_stale |= _update(course.root, wanted, options.check)
        if not options.check:
            manifest.record(course.root, master.stage, wanted)
    if not options.targets:
        is_stale |= _remove_old_releases(course, options.check)
    if options.check and is_stale:
        print("Run `autograder build` and commit the result.")
        return 1
    print(f"{FOLDER}/ and release/ are up to date.")
    return 0


def _update(root: Path, wanted: Wanted, only_check: bool) -> bool:
    """Returns whether a file was stale."""
    stale = [
        path for path, content in wanted.items() if content != (path.read_bytes() if path.exists() else None)
    ]
    for path in stale:
        content = wanted[path]
        name = path.relative_to(root).as_posix()
        if only_check:
            print("stale", name)
        elif content is None:
            print("removed", name)
            path.unlink()
        else:
            print("wrote", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return bool(stale)


def _remove_old_releases(course: Course, only_check: bool) -> bool:
    """Returns whether there was one to remove."""
    folders = dict(manifest.without_master(course))
    for folder, is_as_built in folders.items():
        name = f"release/{folder.name}/"
        if not is_as_built:
            print(f"kept {name}: it has no master, but may hold work of yours. If not, delete it.")
        elif only_check:
            print("stale", name)
        else:
            print("removed", name)
            shutil.rmtree(folder)
    return any(folders.values())


def _wanted_cases(exercises: Exercises, names: Sequence[str], is_whole_course: bool) -> Wanted:
    root = exercises.root
    wanted: dict[Path, bytes | None] = {}
    if is_whole_course:
        wanted |= _left_over(root / FOLDER, names)
    for path in (path for name in names for path in case_files(root, name) if is_hand_written(path)):
        print(f"kept {FOLDER}/{path.name}: it was written or edited by hand. Move it away to have it built.")
    for files in exercises.each(built_cases, names):
        wanted |= files
    return wanted


def _left_over(folder: Path, names: Sequence[str] = ()) -> dict[Path, None]:
    """What was built for exercises that are gone, unless a teacher has taken it over."""
    others = (path for path in sorted(folder.glob("*.json")) if path.stem not in names)
    pairs = ([path, path.with_suffix(".cases")] for path in others)
    return {path: None for pair in pairs if not any(map(is_hand_written, pair)) for path in pair}


def _wanted_release(master: Assignment) -> Wanted:
    from autograder.authoring.release import release_files

    folder = master.root / "release" / master.stage
    strays = {path: None for path in folder.glob("*") if path.is_file() and path.suffix != ".cases"}
    return {**strays, **_left_over(folder / FOLDER), **release_files(master.root, master.stage)}


def built_cases(root: Path, name: str) -> dict[Path, bytes]:
    path = root / FOLDER / f"{name}.json"
    if is_hand_written(path):
        return {}
    search = Search(Bench(Exercises(Course(root)), name))
    if search.bench.is_program and is_hand_written(path.with_suffix(".cases")):
        # The points, the bans and the hints still come from the module.
        own = read_casebook(path.with_suffix(".cases"))
        notes = [own.guide.note(index) for index in range(len(own.cases))]
        return signed_files(path, _data(search, own.cases, notes))
    search.add_declared()
    if search.exercise.default_cases:
        Defaults(search).add()
    else:
        search.add_witnesses()
    cases = [found.case for found in search.found]
    if not cases:
        raise CannotGrade(f"{name}: it has no example, rule or sample, and so no case")
    data = _data(search, cases, [_note(search.bench, found) for found in search.found])
    return signed_files(path, data, format_cases([case for case in cases if isinstance(case, ProgramCase)]))


def _data(search: Search, cases: Sequence[Case], notes: Sequence[CaseNote]) -> dict[str, Any]:
    bench, exercise = search.bench, search.exercise
    return {
        "format": FORMAT,
        **({} if language() == LANGUAGES[0] else {"language": language()}),
        "points": bench.master.points(exercise.name),
        **({"in_place": bench.in_place} if bench.in_place else {}),
        "forbidden": dict(exercise.forbidden),
        "given": bench.given,
        "steps": [asdict(step) for step in exercise.steps],
        "scale": dict(exercise.scale),
        "parts": [asdict(part) for part in exercise.parts],
        "rules": {rule.id: rule.title for rule in exercise.rules},
        "cases": list(map(_case_data, cases, notes)),
        "mistakes": [_mistake_data(search, label, cases) for label in exercise.mistakes],
    }


def _mistake_data(search: Search, label: str, cases: Sequence[Case]) -> dict[str, Any]:
    exercise = search.exercise
    rule, mistake = exercise.mistakes[label]
    evidence = search.evidence(label, cases)
    optional = {
        "errors": evidence.errors,
        "is_slip": rule.slip,
        "skips": list(exercise.skips.get(label, ())),
        "is_no_attempt": label in exercise.no_attempt,
    }
    return {
        "id": label,
        "step": rule.step,
        "rule": rule.id,
        **{key: value for key, value in optional.items() if value},
        "hint": mistake.hint,
        "prints": " ".join(evidence.prints),
    }


def _note(bench: Bench, found: Found) -> CaseNote:
    draw_figure = bench.exercise.figure
    figure = draw_figure(*bench.arguments(found.drawn)) if draw_figure and found.size <= HAND_SIZE else None
    place = found.id, found.rule, found.step, found.isolates, found.source, found.size
    return CaseNote(*place, figure or "", found.traits)


def _case_data(case: Case, note: CaseNote) -> dict[str, Any]:
    call = {"arguments": case.arguments, "answers": case.answers} if isinstance(case, FunctionCase) else {}
    fields = {key: value for key, value in asdict(note).items() if value or key != "traits"}
    return {"name": case.name, **call, "key": case_key(case), "note": fields}
