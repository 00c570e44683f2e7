"""`autograder build`: regenerate casos/ and release/ from source/ and exercises/."""

import argparse
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograder.authoring import manifest
from autograder.authoring.cases.defaults import DefaultCases
from autograder.authoring.cases.harness import Harness
from autograder.authoring.cases.refusals import check_cases
from autograder.authoring.cases.search import HAND_SIZE, CaseSearch, DrawnCase
from autograder.authoring.exercises import Exercises
from autograder.authoring.generated import generated_files, is_hand_written, obsolete_files
from autograder.authoring.release import release_files, released_cells
from autograder.authoring.solutions import check_solutions
from autograder.authoring.variant_files import check_variants, obsolete_variant_files, variant_releases
from autograder.casebook import FOLDER, JSON_FORMAT, case_files, case_key, digest, read_casebook
from autograder.course import Course
from autograder.course.scales import check_scales
from autograder.course.statements import check_stated_points
from autograder.disk import write_atomically
from autograder.messages import Message, to_data
from autograder.model import CannotGrade, Case, CaseNote, FunctionCase, ProgramCase
from autograder.vpl.casefile import format_cases, read_cases

# The content that each generated file should have. None stands for a file that should no longer exist.
Contents = Mapping[Path, bytes | None]


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="autograder build", description="Regenerate casos/ and release/.")
    parser.add_argument("targets", nargs="*", metavar="STAGE|EXERCISE", help="default: the whole course")
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if a file is stale")
    options = parser.parse_args(argv)
    try:
        was_stale = _build(Course.around(), options.targets, options.check)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CannotGrade(f"{error.filename or 'build'}: {error.strerror or error}.") from None
    if options.check and was_stale:
        print("Run `autograder build` and commit the result.")
        return 1
    print(f"{FOLDER}/ and release/ are up to date.")
    return 0


def _build(course: Course, targets: Sequence[str], only_check: bool) -> bool:
    """Build these stages and exercises, by default the whole course. Return whether a file was stale."""
    exercises = Exercises(course)
    names, masters = exercises.select(targets), exercises.masters(targets)
    variants = [variant for master in masters for variant in master.every_variant]
    for variant in variants:
        check_scales(variant)
        check_stated_points(variant)
    for master in masters:
        check_variants(master)
    was_stale = _update(course.root, _casos_contents(exercises, names, not targets), only_check)
    # The solutions are tried on the files of casos/, which would prove nothing while those are stale.
    if not (was_stale and only_check):
        check_solutions(*variants)
        for variant in variants:
            if not targets or variant.stage in targets:
                # Reading the tests raises an error if one has no cases, so that no student gets such a test.
                _ = variant.tests
    for master in masters:
        if master.declares_variants:
            was_stale |= _update(course.root, variant_releases(master), only_check)
            was_stale |= _remove_release(course.root, master.stage, "it has variants now", only_check)
        else:
            was_stale |= _update_release(course.root, master.stage, only_check)
    if not targets:
        was_stale |= _update(course.root, dict.fromkeys(obsolete_variant_files(course)), only_check)
        for folder in sorted(course.root.glob("release/*")):
            if folder.name not in course.assignments and not folder.name.startswith("."):
                was_stale |= _remove_release(course.root, folder.name, "it has no master", only_check)
    return was_stale


def _update(root: Path, contents: Contents, only_check: bool) -> bool:
    """Write or remove the files that differ from `contents`, and return whether there were any."""
    was_stale = False
    for path, content in contents.items():
        if content == (path.read_bytes() if path.exists() else None):
            continue
        was_stale = True
        name = path.relative_to(root).as_posix()
        if only_check:
            print("stale", name)
        elif content is None:
            path.unlink()
            print("removed", name)
        else:
            write_atomically(path, content)
            print("wrote", name)
    return was_stale


# release/


def _update_release(root: Path, stage: str, only_check: bool) -> bool:
    """Release a stage, and remove the generated files that it no longer has. Return whether any was stale."""
    released = release_files(root, stage)
    generated, teachers = manifest.files_by_author(root, stage)
    for path in teachers:
        name = path.relative_to(root)
        is_jupyters = any(part.startswith(".") or part == "__pycache__" for part in name.parts)
        if path not in released and not is_jupyters:
            print(f"kept {name.as_posix()}: it is not the build's. Students get it with the folder.")
    was_stale = _update(root, {**dict.fromkeys(generated), **released}, only_check)
    if not only_check:
        manifest.record_release(root, stage, released)
    return was_stale


def _remove_release(root: Path, stage: str, cause: str, only_check: bool) -> bool:
    """Remove a release that students must no longer get, if it is untouched. Return whether it was stale."""
    folder, name = root / "release" / stage, f"release/{stage}/"
    if not folder.is_dir():
        return False
    generated, teachers = manifest.files_by_author(root, stage)
    if teachers or not generated or folder.is_symlink():
        print(f"kept {name}: {cause}, but may hold work of yours. If not, delete it.")
        return False
    if only_check:
        print("stale", name)
    else:
        shutil.rmtree(folder)
        print("removed", name)
    return True


# casos/


def _casos_contents(exercises: Exercises, names: Sequence[str], is_whole_course: bool) -> Contents:
    contents: dict[Path, bytes | None] = {}
    if is_whole_course:
        shared = [name for name in names if not exercises.assignment_of(name).declares_variants]
        contents |= dict.fromkeys(obsolete_files(exercises.root / FOLDER, shared))
    for name in names:
        for path in filter(is_hand_written, case_files(exercises.root, name)):
            print(
                f"kept {FOLDER}/{path.name}: it was written or edited by hand. Move it away to have it built."
            )
    for files in exercises.in_parallel(generate_cases, exercises.jobs(names)):
        contents |= files
    return contents


def generate_cases(root: Path, name: str, variant: str = "") -> dict[Path, bytes]:
    """Search for an exercise's cases, and return the content of its files, except those written by hand."""
    exercises = Exercises(Course(root), variant)
    folder = exercises.assignment_of(name).cases_home / FOLDER
    json_path, cases_path = folder / f"{name}.json", folder / f"{name}.cases"
    if is_hand_written(json_path):
        return {}
    if name not in exercises.by_name:
        raise CannotGrade("\n".join(exercises.faults))
    search = CaseSearch(Harness(exercises, name))
    if search.harness.is_program and is_hand_written(cases_path):
        # The cases are the teacher's, but the points, the bans and the hints still come from the module.
        casebook = read_casebook(cases_path)
        notes = [casebook.guide.note(index) for index in range(len(casebook.cases))]
        titles = [case.name for case in read_cases(cases_path)]
        return generated_files(json_path, _exercise_data(search, casebook.cases, notes, titles))
    search.add_declared()
    if search.exercise.default_cases:
        DefaultCases(search).add()
    else:
        search.add_witnesses()
    cases = [drawn.case for drawn in search.chosen]
    check_cases(search, cases)
    notes = [_note(search.harness, drawn) for drawn in search.chosen]
    data = _exercise_data(search, cases, notes, [case.name for case in cases])
    cases_text = format_cases([case for case in cases if isinstance(case, ProgramCase)])
    return generated_files(json_path, data, cases_text)


def _exercise_data(
    search: CaseSearch, cases: Sequence[Case], notes: Sequence[CaseNote], written_titles: Sequence[str]
) -> dict[str, Any]:
    """An exercise's JSON, as docs/cases.md describes it. `written_titles` are those in its `.cases` file."""
    harness, exercise = search.harness, search.exercise
    data = {
        "format": JSON_FORMAT,
        "exercise": exercise.name,
        "points": harness.master.points(exercise.name),
        **({"in_place": harness.in_place} if harness.in_place else {}),
        **({"may_change": True} if harness.may_change else {}),
        "stub": _stub(harness),
        "forbidden": exercise.ban_reasons(),
        "given": harness.given,
        "steps": [asdict(step) for step in exercise.steps],
        "scale": dict(exercise.scale),
        "parts": [asdict(part) for part in exercise.parts],
        "rules": {rule.id: rule.title for rule in exercise.rules},
        "cases": list(map(_case_data, cases, notes, written_titles)),
        "mistakes": [_mistake_data(search, mistake_id, cases) for mistake_id in exercise.mistakes],
    }
    return {field: to_data(value) for field, value in data.items()}


def _stub(harness: Harness) -> str:
    """The text of an exercise's answer cell as students receive it, with no solution."""
    # The printed rules come from the very cases that are being built.
    cells = released_cells(harness.master, with_scales=False)
    return next((cell.source for cell in cells if cell.grade_id == harness.name), "")


def _case_data(case: Case, note: CaseNote, written_title: str) -> dict[str, Any]:
    data: dict[str, Any] = {"name": case.name}
    if isinstance(case, FunctionCase):
        data |= {"arguments": case.arguments, "answers": case.answers}
    elif isinstance(case.name, Message):
        data["name_digest"] = digest(written_title)
    note_data = asdict(note)
    if not note.traits:
        del note_data["traits"]
    return {**data, "key": case_key(case), "note": note_data}


def _mistake_data(search: CaseSearch, mistake_id: str, cases: Sequence[Case]) -> dict[str, Any]:
    exercise = search.exercise
    rule, mistake = exercise.mistakes[mistake_id]
    behaviour = search.behaviour(mistake_id, cases)
    optional = {
        "errors": behaviour.errors,
        "is_slip": rule.slip,
        "skips": list(exercise.skips.get(mistake_id, ())),
        "is_no_attempt": mistake_id in exercise.no_attempt,
        "depends_on": behaviour.depends_on,
    }
    return {
        "id": mistake_id,
        "step": rule.step,
        "rule": rule.id,
        **{key: value for key, value in optional.items() if value},
        "hint": mistake.hint,
        "prints": " ".join(behaviour.prints),
    }


def _note(harness: Harness, drawn: DrawnCase) -> CaseNote:
    figure = None
    if harness.exercise.figure and drawn.size <= HAND_SIZE:
        figure = harness.exercise.figure(*harness.arguments(drawn.drawn))
    return CaseNote(
        id=drawn.id,
        rule=drawn.rule,
        step=drawn.step,
        isolates=drawn.isolates,
        source=drawn.source,
        size=drawn.size,
        figure=figure or "",
        traits=[trait.message() for trait in drawn.traits],
    )
