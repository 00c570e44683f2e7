"""`autograder grade`: read the options, run `grade_class()`, write the results, and say what was done."""

import argparse
import gc
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.course import Course
from autograder.disk import explain_os_error
from autograder.grade.grading import grade_class
from autograder.grade.options import parse_options
from autograder.grade.request import Regrade, Request
from autograder.grade.variations import read_variations
from autograder.gradebook.classroom import Classroom
from autograder.messages import listed, say
from autograder.model import CannotGrade

# What needs nbgrader is imported late, for the reason that grading.py gives.
if TYPE_CHECKING:
    from autograder.grade.summary import RunSummary
    from autograder.gradebook.matching import Newcomers


def main(argv: list[str]) -> int:
    options = parse_options(argv)
    # Most of what a run allocates is modules and cases, which live to its end.
    gc.set_threshold(50_000)
    # jsonschema does without this optional checker of addresses, whose grammar takes two seconds to build.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        for line in _lone_exercise(options) if options.cases else _in_a_course(options):
            print(line)
    except OSError as error:
        raise CannotGrade(explain_os_error(error)) from None
    # On its way out, Python would spend a quarter of a second collecting nbgrader's modules.
    gc.freeze()
    return 0


def _in_a_course(options: argparse.Namespace) -> Iterator[str]:
    course = Course.around()
    stage = course.assignment(Path(options.stage).name).stage
    classroom = Classroom.named(course.root, options.class_name)
    submitted = classroom.folder / "submitted" if classroom.name else course.settings.directory("submitted")
    request = _request(options, classroom, stage, submitted, options.out or classroom.results(stage))
    if options.variations:
        if not (variants := course.assignment(stage).variants):
            raise CannotGrade(f"--variations is of no use: {stage} has no variants.")
        request = replace(request, variations=read_variations(options.variations, variants))
    others, is_new = Classroom.all_in(course.root), not classroom.folder.exists()
    summary = _grade(course, request, options)
    if is_new and others:
        yield say("terminal.new-class", name=classroom.name, names=listed(each.name for each in others))
    desk = "python start.py --teacher" if Path("start.py").is_file() else "voisins --teacher"
    yield from _publish(course, request, summary, say("terminal.mark-at-desk", command=desk))


def _lone_exercise(options: argparse.Namespace) -> Iterator[str]:
    from autograder.grade.lone_exercise import EXERCISE_SETTING, LoneExercise

    exercise = LoneExercise(options)
    submitted = exercise.classroom.folder / "submitted"
    request = _request(options, exercise.classroom, exercise.name, submitted, options.out or exercise.results)
    regrade = Regrade() if exercise.has_new_rules else request.regrade
    request = replace(
        request,
        regrade=regrade,
        settings={EXERCISE_SETTING: exercise.to_remember},
        variations=exercise.variations,
    )
    summary = _grade(exercise.course, request, options)
    if options.mark:
        exercise.give_marks(options.mark)
    for option in exercise.remembered_options:
        yield say("terminal.as-last-time", option=option)
    if exercise.has_new_rules:
        yield say("terminal.graded-again")
    how_to_mark = say("terminal.mark-in-exam" if exercise.has_several_programs else "terminal.mark-by-option")
    yield from _publish(exercise.course, request, summary, how_to_mark)


def _request(
    options: argparse.Namespace, classroom: Classroom, stage: str, submitted: Path, out: Path
) -> Request:
    copies = options.copies
    if options.student and not copies:
        raise CannotGrade(f"Name the student's file: {_usage(options)} FILE --student NAME")
    if out.resolve().is_relative_to((copies or submitted).resolve()):
        raise CannotGrade(
            f"The results would go among the copies, in {out}. Choose another folder with --out."
        )
    if copies and not options.student and copies.resolve() == submitted.resolve():
        copies = None
    has_copies = copies or submitted.exists() or classroom.gradebook_file.exists()
    if not (has_copies or options.roster):
        raise CannotGrade(f"This class has no copy yet. Name them: {_usage(options)} copies.zip")
    scaling: dict[str, Any] = {"out_of": options.out_of} if options.out_of else {}
    if options.round or options.round_up:
        scaling |= {"step": options.round or options.round_up, "rounds_up": bool(options.round_up)}
    return Request(
        stage,
        classroom.name,
        copies,
        student=options.student,
        regrade=None if copies else Regrade(),
        worksheet=options.worksheet,
        scaling=scaling,
        out=out,
    )


def _usage(options: argparse.Namespace) -> str:
    cases = " ".join(f"--cases {file}" for file in options.cases or ())
    return f"autograder grade {cases or options.stage}"


def _grade(course: Course, request: Request, options: argparse.Namespace) -> "RunSummary":
    if options.roster:
        from autograder.gradebook.book import Gradebook
        from autograder.gradebook.class_list import give_class_list

        give_class_list(Gradebook(course, Classroom(course.root, request.class_name)), options.roster)
    grade = partial(grade_class, course, jobs=options.jobs, sandbox=options.sandbox, progress=_show_progress)
    summary = grade(request, confirm=partial(_confirm, is_confirmed=options.add_students))
    if options.find_faults:
        search = Request.for_faults(request.stage, request.class_name)
        search = replace(search, also_private=request.private, variations=request.variations)
        summary.not_searched = grade(search).not_searched
    return summary


def _confirm(newcomers: "Newcomers", is_confirmed: bool) -> None:
    """Ask before many students are created.

    A script cannot answer: it may add them unless there is a list.
    """
    can_ask = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if is_confirmed or not (can_ask or newcomers.has_list):
        return
    if not can_ask:
        raise CannotGrade(f"{newcomers.question} {say('terminal.not-added')}")
    print(newcomers.question, say("terminal.yes-or-no"), end=" ", file=sys.stderr, flush=True)
    # "oui", "yes" and "sim".
    if not sys.stdin.readline().strip().lower().startswith(("o", "y", "s")):
        raise CannotGrade(say("terminal.not-added"))


def _publish(course: Course, request: Request, summary: "RunSummary", how_to_mark: str) -> Iterator[str]:
    """Write the results, and give the lines to print. It fails after them if a file could not be written."""
    from autograder.grade import terminal
    from autograder.gradebook.book import Gradebook
    from autograder.gradebook.scaling import scaling_of
    from autograder.results.publish import publish

    assert request.out
    gradebook = Gradebook(course, Classroom(course.root, request.class_name))
    results = publish(gradebook, request.stage, request.out)
    with gradebook.as_stored() as record:
        yield from terminal.remembered_scaling(scaling_of(record, request.stage), request.scaling)
    yield from terminal.notices(summary)
    yield from summary.not_searched
    if course.assignment(request.stage).is_alone:
        yield from terminal.concerns(results)
    yield from terminal.overview(summary, results, request.out, how_to_mark)
    if results.faults:
        raise CannotGrade(say("terminal.not-written", causes=listed(results.faults)))


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{done}/{total}", end="\n" if done == total else "", file=sys.stderr, flush=True)
