"""`grade_class()`: from a class's copies to the gradebook and the teacher's files. It prints nothing."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.authoring.hidden import read_seed
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.scales import items_of
from autograder.grade.archives import Ungradable, copy_allowance, list_folder
from autograder.grade.attempts import course_modules
from autograder.grade.classes import Enrolled, open_class
from autograder.grade.handouts import Handouts
from autograder.grade.results import Results
from autograder.grade.rows import Row
from autograder.grade.students import Submission, unaccented
from autograder.grade.work import read_submission
from autograder.grade.workers import Marker, Workers, usable_cores
from autograder.grade.worksheet import Worksheet
from autograder.gradebook.records import Change, Student
from autograder.model import CannotGrade
from autograder.run.readable import LIBRARY_FOLDERS
from autograder.run.sandbox import confining

# How many copies go into one transaction of the gradebook.
BATCH = 20

# A zip, a folder or one file; or nbgrader's `submitted/STUDENT/STAGE` folders, by student.
Copies = Path | Mapping[str, Path]


@dataclass(frozen=True)
class Graded:
    """`rows` are by name. `ignored` are the files that are nobody's, and `worksheet` notes on filling it in.

    For `changes`, `removed` and `kept`, see `gradebook.book.Recorder`.
    """

    rows: Sequence[Row]
    ignored: Sequence[str]
    changes: Sequence[Change]
    removed: Sequence[str]
    kept: Sequence[Student]
    worksheet: Sequence[str]


def grade_class(
    course: Course,
    stage: str,
    copies: Copies,
    *,
    out: Path | None = None,
    worksheet: Path | None = None,
    out_of: float | None = None,
    jobs: int | None = None,
    confined: bool = True,
    settings: Any = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Graded:
    """Mark the copies, record them in the gradebook and, with `out`, write the results there.

    `settings` is nbgrader's `CourseDirectory`; by default, that of `nbgrader_config.py`.
    `progress` is told how many copies are done, and out of how many.
    """
    assignment, handouts = course.assignment(stage), Handouts.of(course)
    private = [copies] if isinstance(copies, Path) else list(copies.values())
    if out and any(out.resolve().is_relative_to(path.resolve()) for path in private):
        raise CannotGrade(
            f"The results would go among the copies, in {out}. Choose another folder with --out."
        )
    # A faulty test cell or scale is refused before any copy is read.
    _ = assignment.tests, [items_of(assignment, question.id) for question in assignment.questions]
    policy = (
        confining(_own_packages(assignment), course.root, *private, *filter(None, [out]))
        if confined
        else None
    )
    sheet = Worksheet.read(worksheet) if worksheet else None
    with _opened(copies, stage, handouts, sheet.roster if sheet else ()) as (submissions, ignored):
        results = Results(out, assignment, out_of, sheet) if out else None
        marker = Marker(course, assignment, handouts, policy, read_seed(course.root))
        read = (read_submission(submission, assignment, handouts) for submission in submissions)
        rows: list[Row] = []
        progress(0, len(submissions))
        with Workers(marker, read, max(1, min(jobs or usable_cores(), len(submissions)))) as workers:
            # nbgrader takes as long to import as dozens of copies to mark, so it loads meanwhile.
            from autograder.gradebook.book import Recorder, course_directory, open_gradebook

            settings = settings or course_directory(course.root)
            marked = iter(workers)
            with open_gradebook(settings) as book:
                recorder = Recorder(book, settings, assignment)
                while batch := list(islice(marked, BATCH)):
                    for each in recorder.record(batch):
                        rows.append(Row.of(each, assignment, results.add(each) if results else ""))
                    progress(len(rows), len(submissions))
    rows.sort(key=lambda row: (unaccented(row.student.name).casefold(), row.student.id))
    notes = results.finish(rows) if results else []
    return Graded(rows, ignored, recorder.changes, recorder.removed, recorder.kept, notes)


@contextmanager
def _opened(
    copies: Copies, stage: str, handouts: Handouts, roster: Sequence[Enrolled]
) -> Iterator[tuple[list[Submission], list[str]]]:
    if isinstance(copies, Path):
        with open_class(copies, stage, handouts, roster) as opened:
            yield opened
    else:
        yield [_collected(student, folder) for student, folder in copies.items()], []


def _collected(student_id: str, folder: Path) -> Submission:
    student = Student(student_id, student_id)
    try:
        return Submission(student, list(list_folder(folder, copy_allowance())))
    except Ungradable as refusal:
        return Submission(student, refusal=refusal)


def _own_packages(assignment: Assignment) -> tuple[str, ...]:
    """What the master imports from outside Python's own folders, as after an editable install."""
    code = [slot for slot in assignment.slots if slot.master.kind == "code"]
    packages = {"autograder", *(module.partition(".")[0] for module in course_modules(code))}
    specs = [find_spec(name) for name in sorted(packages - sys.stdlib_module_names) if name.isidentifier()]
    return tuple(
        spec.name
        for spec in specs
        if spec and spec.origin and LIBRARY_FOLDERS.isdisjoint(Path(spec.origin).parts)
    )
