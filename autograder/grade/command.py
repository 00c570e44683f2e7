"""`autograder grade`: the options of `grade_class()`, and what it did, in a terminal."""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from autograder.course import Course
from autograder.grade.grading import Graded, grade_class
from autograder.grade.results import MOODLE_ARCHIVE
from autograder.gradebook.records import REMOVED_FILE, Status
from autograder.model import CannotGrade


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    course = Course.around()
    stage = course.assignment(Path(options.stage).name).stage
    copies = options.copies or course.root / "submitted"
    out = options.out or course.root / "results" / stage
    if not (options.copies or copies.exists()):
        raise CannotGrade(f"There is no {copies}. Name the copies: autograder grade {stage} copies.zip")
    # jsonschema does without this optional checker of addresses, whose grammar takes two seconds to build.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        graded = grade_class(
            course,
            stage,
            copies,
            out=out,
            worksheet=options.worksheet,
            out_of=options.out_of,
            jobs=options.jobs,
            confined=not options.unconfined,
            progress=_show_progress,
        )
    except OSError as error:
        raise CannotGrade(f"{error.filename or 'grade'}: {error.strerror or error}.") from None
    print(*notices(graded), *_summary(graded, out), sep="\n")
    return 0


def notices(graded: Graded) -> Iterator[str]:
    """What the teacher should know that no file of the results says."""
    for file in graded.ignored:
        yield f"Ignored, as it is nobody's copy: {file}"
    for change in sorted(graded.changes, key=lambda change: (change.student.name, change.question)):
        before, after = (
            "no mark" if points is None else f"{points:g}" for points in (change.before, change.after)
        )
        yield f"Changed: {change.student.name}, {change.question}: {before} -> {after}"
    if graded.removed:
        names = ", ".join(graded.removed)
        yield f"No longer in the master: {names}. Your marks and comments are in {REMOVED_FILE}."
    for student in graded.kept:
        yield f"{student.name}: not graded this time. The gradebook keeps the earlier marks."


def _summary(graded: Graded, out: Path) -> Iterator[str]:
    statuses = Counter(row.status for row in graded.rows)
    yield ", ".join(f"{statuses[status]} {status}" for status in Status if statuses[status]) + "."
    if to_look_at := sum(bool(row.look) and row.status.gradable for row in graded.rows):
        yield f"Marks to check: {to_look_at}. The class report says why."
    if waiting := sum(bool(row.waiting) for row in graded.rows):
        yield f"Provisional marks: {waiting}. Mark their written answers in Formgrader, then grade again."
    yield f"Class report: {out / 'report.html'}"
    yield f"Marks:        {out / 'grades.csv'}"
    yield f"Feedback:     {out / 'feedback'}"
    if (out / MOODLE_ARCHIVE).exists():
        yield f"For Moodle:   {out / MOODLE_ARCHIVE}"
    if graded.worksheet:
        yield f"Worksheet:    {out / 'worksheet.csv'}"
        yield from graded.worksheet
    elif (out / "worksheet.csv").exists():
        yield f"{out / 'worksheet.csv'} is from an earlier run. Pass --worksheet to fill it in again."


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{done}/{total} copies", end="\n" if done == total else "", file=sys.stderr, flush=True)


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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autograder grade",
        description="Grade a class: write grades.csv, report.html, feedback/ and nbgrader's gradebook.",
    )
    add = parser.add_argument
    add("stage", metavar="STAGE", help="the assignment, such as 05_pipeline")
    add(
        "copies",
        metavar="COPIES",
        type=Path,
        nargs="?",
        help="a zip, a folder or a file; default: submitted/",
    )
    add("--out", metavar="DIR", type=Path, help="default: results/STAGE")
    add("--jobs", metavar="N", type=_count, help="default: one for each core")
    add("--worksheet", metavar="CSV", type=Path, help="Moodle's grading worksheet, to fill a copy of")
    add("--out-of", metavar="N", type=_scale, help="rescale the marks, for instance to 20")
    add("--unconfined", action="store_true", help="run students' code with all of your own rights")
    return parser
