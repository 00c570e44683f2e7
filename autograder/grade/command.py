"""`autograder grade`: the options of `grade_class()`, and what it did, in a terminal."""

import argparse
import gc
import math
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.course import Course
from autograder.grade import alone
from autograder.grade.grading import Copies, Graded, grade_class
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.records import REMOVED_FILE
from autograder.intake.status import Status
from autograder.messages import listed, number, say
from autograder.model import CannotGrade
from autograder.results.publish import MOODLE_ARCHIVE
from autograder.results.spreadsheet import Scaling
from autograder.run.sandbox import SANDBOXES, UNCONFINED


def main(argv: list[str]) -> int:
    options = _options(argv)
    # Most of what a run allocates is modules and cases, which live to its end.
    gc.set_threshold(50_000)
    # jsonschema does without this optional checker of addresses, whose grammar takes two seconds to build.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        print(*(_alone(options) if options.cases else _in_a_course(options)), sep="\n")
    except OSError as error:
        raise CannotGrade(f"{error.filename or 'grade'}: {error.strerror or error}.") from None
    # On its way out, Python would spend a quarter of a second collecting nbgrader's modules.
    gc.freeze()
    return 0


def _in_a_course(options: argparse.Namespace) -> Iterator[str]:
    alone.refuse_options(options)
    course = Course.around()
    stage = course.assignment(Path(options.stage).name).stage
    classroom = Classroom.named(course.root, options.class_name)
    out = options.out or classroom.results(stage)
    graded = _grade(course, stage, _copies(options, classroom, stage), out, options)
    yield from notices(graded)
    desk = "python start.py --teacher" if Path("start.py").is_file() else "voisins --teacher"
    yield from _summary(graded, out, say("terminal.mark-at-desk", command=desk))


def _alone(options: argparse.Namespace) -> Iterator[str]:
    exercise = alone.Exercise(options)
    copies = _copies(options, exercise.classroom, f"--cases {options.cases}")
    out, is_stale = options.out or exercise.results, exercise.start()
    graded = _grade(exercise.course, exercise.name, copies, out, options)
    if options.mark:
        exercise.give(options.mark, options.out_of)
    if options.mark or (is_stale and options.copies):
        again = _grade(exercise.course, exercise.name, exercise.submitted(), out, options)
        changes = [*graded.changes, *again.changes]
        graded = replace(graded, rows=again.rows, published=again.published, changes=changes)
    exercise.finish()
    for name, value in exercise.remembered.items():
        given = ", ".join(value) if isinstance(value, list) else value
        yield say("terminal.as-last-time", option=f"--{name} {given}")
    if is_stale:
        yield say("terminal.graded-again")
    yield from notices(graded)
    for row in (row for row in graded.rows if row.look):
        yield say("terminal.look", name=row.student.name, reasons=" ".join(row.look))
    yield from _summary(graded, out, say("terminal.mark-by-option"))


def _copies(options: argparse.Namespace, classroom: Classroom, exercise: str) -> Path:
    copies: Path = options.copies or classroom.submitted
    if not (options.copies or copies.exists()):
        raise CannotGrade(f"There is no {copies}. Name the copies: autograder grade {exercise} copies.zip")
    if options.student and not options.copies:
        raise CannotGrade(f"Name the student's file: autograder grade {exercise} FILE --student NAME")
    return copies


def _grade(course: Course, stage: str, copies: Copies, out: Path, options: argparse.Namespace) -> Graded:
    return grade_class(
        course,
        stage,
        copies,
        class_name=options.class_name,
        student=options.student,
        out=out,
        worksheet=options.worksheet,
        scaling=Scaling(options.out_of, options.round_up or options.round, bool(options.round_up)),
        jobs=options.jobs,
        sandbox=options.sandbox,
        progress=_show_progress,
    )


def notices(graded: Graded) -> Iterator[str]:
    """What the teacher should know that no file of the results says."""
    if graded.policy.fault:
        yield say("terminal.in-webassembly", cause=graded.policy.fault)
    for change in sorted(graded.changes, key=lambda change: (change.student.name, change.question)):
        before, after = (
            say("terminal.no-mark") if points is None else number(points)
            for points in (change.before, change.after)
        )
        name = f"{change.student.name}, {change.question}"
        yield say("terminal.changed", name=name, before=before, after=after)
    if graded.removed:
        yield say("terminal.removed", names=", ".join(graded.removed), file=REMOVED_FILE)
    for message_id, concerned in graded.by_notice.items():
        yield say(message_id, count=len(concerned), names=", ".join(concerned))
    if graded.may_be_another_class:
        yield say("terminal.another-class")


def _summary(graded: Graded, out: Path, how_to_mark: str) -> Iterator[str]:
    statuses = Counter(graded.statuses.values())
    counts = (
        say("terminal.status." + status, count=statuses[status]) for status in Status if statuses[status]
    )
    yield ", ".join(counts) + "."
    if len(graded.rows) != len(graded.statuses):
        yield say("terminal.students", count=len(graded.rows))
    if to_look_at := sum(bool(row.look) and row.status.gradable for row in graded.rows):
        yield say("terminal.to-check", count=to_look_at)
    if waiting := sum(bool(row.waiting) for row in graded.rows):
        yield f"{say('terminal.provisional', count=waiting)} {how_to_mark}"
    yield say(
        "terminal.files", report=out / "report.html", marks=out / "marks.xlsx", feedback=out / "feedback"
    )
    if (out / MOODLE_ARCHIVE).exists():
        yield say("terminal.for-moodle", file=out / MOODLE_ARCHIVE)
    assert graded.published
    if teams := graded.published.teams:
        yield say("desk.files.teams-left-out", names=listed(teams))
        yield "  " + say("terminal.teams-need-sheet")
    elif (out / MOODLE_ARCHIVE).exists() and not graded.published.worksheet:
        yield "  " + say("terminal.if-teams")
    if filled := graded.published.worksheet:
        yield say("terminal.worksheet", file=out / "worksheet.csv")
        yield "  " + say("desk.sheet-filled", count=filled.done, total=filled.total)
        for reason, names in filled.notes.items():
            yield "  " + say("desk.sheet." + reason, names=listed(names))
    elif (out / "worksheet.csv").exists():
        yield say("terminal.old-worksheet", file=out / "worksheet.csv")


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{done}/{total}", end="\n" if done == total else "", file=sys.stderr, flush=True)


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def _scale(text: str) -> float:
    try:
        if 0 < (scale := float(text.replace(",", "."))) < math.inf:
            return scale
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text} is not a number above 0")


def _step(text: str) -> float:
    if (step := _scale(text)) < 0.01:
        raise argparse.ArgumentTypeError(f"{text} is under 0.01")
    return step


def _options(argv: list[str]) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_intermixed_args(argv)
    if options.cases and options.copies:
        parser.error("--cases takes the place of STAGE: autograder grade --cases FILE COPIES")
    elif options.cases:
        options.copies = options.stage and Path(options.stage)
    elif not options.stage:
        parser.error("name a STAGE, or give --cases FILE")
    return options


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autograder grade",
        description="Add copies to a class's gradebook, and write its marks, report and feedback.",
    )
    add = parser.add_argument
    add("stage", metavar="STAGE", nargs="?", help="the assignment, such as 05_pipeline; none with --cases")
    add(
        "copies",
        metavar="COPIES",
        type=Path,
        nargs="?",
        help="a zip, a folder or a file; default: submitted/",
    )
    add(
        "--class",
        dest="class_name",
        metavar="NAME",
        default="",
        help="keep this class apart, in classes/NAME/",
    )
    add("--student", metavar="NAME", type=str.strip, default="", help="whose a lone file is")
    add("--out", metavar="DIR", type=Path, help="default: results/STAGE, in the class's folder")
    add("--jobs", metavar="N", type=_count, help="default: one for each core")
    add("--worksheet", metavar="CSV", type=Path, help="Moodle's grading worksheet, to fill a copy of")
    add("--out-of", metavar="N", type=_scale, help="rescale the marks, for instance to 20")
    rounding = parser.add_mutually_exclusive_group().add_argument
    rounding("--round", metavar="STEP", type=_step, default=0.01, help="in marks.xlsx, for instance to 0.5")
    rounding("--round-up", metavar="STEP", type=_step, help="the same, upwards")
    confinement = parser.add_mutually_exclusive_group().add_argument
    confinement(
        "--sandbox", choices=SANDBOXES, default="", help="default: linux where it passes a check, else wasm"
    )
    confinement(
        "--unconfined",
        dest="sandbox",
        action="store_const",
        const=UNCONFINED,
        help="run students' code with all of your own rights",
    )
    alone.add_options(parser)
    return parser
