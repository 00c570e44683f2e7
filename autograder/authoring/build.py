"""`autograder build`: regenerate casos/ and release/ from source/ and exercises/."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograder.authoring.bench import Bench
from autograder.authoring.exercises import Exercises
from autograder.authoring.search import HAND_SIZE, Found, Search
from autograder.casebook import FOLDER, FORMAT, case_key
from autograder.course import Course
from autograder.course.scales import check_scales
from autograder.messages import LANGUAGES, language
from autograder.model import Case, CaseNote, FunctionCase, ProgramCase
from autograder.vpl.casefile import format_cases


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="autograder build", description="Regenerate casos/ and release/.")
    parser.add_argument("targets", nargs="*", metavar="STAGE|EXERCISE", help="default: the whole course")
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if a file is stale")
    options = parser.parse_args(argv)
    course = Course.around()
    wanted = _wanted_files(course, options.targets)
    stale = [
        path for path, content in wanted.items() if content != (path.read_bytes() if path.exists() else None)
    ]
    for path in stale:
        content = wanted[path]
        name = path.relative_to(course.root).as_posix()
        if options.check:
            print("stale", name)
        elif content is None:
            print("removed", name)
            path.unlink()
        else:
            print("wrote", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    if options.check and stale:
        print("Run `autograder build` and commit the result.")
        return 1
    print(f"{FOLDER}/ and release/ are up to date.")
    return 0


def _wanted_files(course: Course, targets: list[str]) -> dict[Path, bytes | None]:
    """The content of each generated file; None for one that should not be there."""
    from autograder.authoring.release import release_files

    exercises = Exercises(course)
    names = exercises.select(targets)
    wanted: dict[Path, bytes | None] = {}
    for path in () if targets else (course.root / FOLDER).glob("*.json"):
        # Our data file marks a generated pair. A cases file without one is a teacher's own, and stays.
        if path.read_bytes().startswith(b'{\n "format"') and path.stem not in names:
            wanted |= {path: None, path.with_suffix(".cases"): None}
    for files in exercises.each(built_cases, names):
        wanted |= files
    for stage, master in course.assignments.items():
        if not targets or stage in targets or set(names) & set(master.answers):
            check_scales(master)
            released = (course.root / "release" / stage).glob("*")
            wanted |= {path: None for path in released if path.is_file()}
            wanted |= release_files(course.root, stage)
    return wanted


def built_cases(root: Path, name: str) -> dict[Path, bytes]:
    bench = Bench(Exercises(Course(root)), name)
    search = Search(bench)
    found = search.run()
    if not found:
        raise bench.fault("it has no example, rule or sample, and so no case")
    files = {root / FOLDER / f"{name}.json": _to_text(_data(search)).encode()}
    programs = [each.case for each in found if isinstance(each.case, ProgramCase)]
    if programs:
        files[root / FOLDER / f"{name}.cases"] = format_cases(programs).encode()
    return files


def _data(search: Search) -> dict[str, Any]:
    bench, found = search.bench, search.found
    exercise, cases = bench.exercise, [each.case for each in found]
    return {
        "format": FORMAT,
        **({} if language() == LANGUAGES[0] else {"language": language()}),
        "points": bench.master.points(exercise.name),
        "forbidden": dict(exercise.forbidden),
        "given": bench.given,
        "steps": [asdict(step) for step in exercise.steps],
        "scale": dict(exercise.scale),
        "parts": [asdict(part) for part in exercise.parts],
        "rules": {rule.id: rule.title for rule in exercise.rules},
        "cases": [_case_data(bench, each) for each in found],
        "mistakes": [_mistake_data(search, label, cases) for label in exercise.mistakes],
    }


def _mistake_data(search: Search, label: str, cases: list[Case]) -> dict[str, Any]:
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


def _case_data(bench: Bench, found: Found) -> dict[str, Any]:
    case, draw_figure = found.case, bench.exercise.figure
    figure = draw_figure(*bench.arguments(found.drawn)) if draw_figure and found.size <= HAND_SIZE else None
    call = {"arguments": case.arguments, "answers": case.answers} if isinstance(case, FunctionCase) else {}
    return {
        "name": case.name,
        **call,
        "key": case_key(case),
        "note": asdict(
            CaseNote(found.id, found.rule, found.step, found.isolates, found.source, found.size, figure or "")
        ),
    }


def _to_text(data: dict[str, Any]) -> str:
    """JSON with a line for each case and mistake, so that a change reads well in a diff."""

    def written(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"  {json.dumps(item, ensure_ascii=False)}" for item in value) + "\n ]"
        return json.dumps(value, ensure_ascii=False)

    return "{\n" + ",\n".join(f' "{key}": {written(value)}' for key, value in data.items()) + "\n}\n"
