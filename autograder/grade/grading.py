"""`grade_class()`: from a class's copies to the gradebook and the teacher's files. It prints nothing."""

import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from autograder.authoring.hidden import read_seed
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.scales import items_of
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.records import Change
from autograder.intake.archives import (
    Ungradable,
    copy_allowance,
    list_folder,
    list_zip,
    open_zip,
)
from autograder.intake.deposit import open_class
from autograder.intake.handouts import Handouts
from autograder.intake.participants import Participant
from autograder.intake.status import Status
from autograder.intake.submission import Sender, Submission
from autograder.marking.concerns import is_plain_zero
from autograder.marking.mark import MarkedCopy
from autograder.marking.runs import course_modules
from autograder.marking.workers import Marker, Workers, usable_cores
from autograder.messages import say
from autograder.model import CannotGrade, Refusal
from autograder.recovery.answers import Work
from autograder.recovery.copy import Copy
from autograder.recovery.work import read_submission
from autograder.results.publish import Published, publish, rows_of
from autograder.results.rows import Row
from autograder.results.spreadsheet import Scaling
from autograder.results.worksheet import Worksheet
from autograder.run.sandbox import UNCONFINED, Policy, confining

# How many copies go into one transaction of the gradebook.
BATCH = 20

# A zip, a folder or one file; or, by student id, a folder of `submitted/` or a zip of `versions/`.
Copies = Path | Mapping[str, Path]
T = TypeVar("T")


@dataclass(frozen=True)
class Graded:
    """`rows` are the whole stage's, by name, and `statuses` this run's, by student id.

    `ignored` are the files that are nobody's, and `removed` the marked questions that left the master.
    For the rest, see `Recorder` and `Filing`.
    """

    rows: Sequence[Row]
    statuses: Mapping[str, Status]
    published: Published | None
    ignored: Sequence[str]
    removed: Sequence[str]
    changes: Sequence[Change]
    set_aside: Mapping[str, Sequence[str]]
    new: Sequence[str]
    replaced: Sequence[str]
    kept: Sequence[str]
    outdated: Sequence[str]
    hidden: Sequence[str]
    policy: Policy

    @property
    def by_notice(self) -> dict[str, list[str]]:
        """The students and files that the teacher is told about, by the id of the sentence."""
        concerned = {
            "desk.told.replaced": self.replaced,
            "desk.told.set-aside": self.set_aside,
            "desk.told.kept": self.kept,
            "desk.told.outdated": self.outdated,
            "desk.told.hidden": self.hidden,
            "desk.told.ignored": self.ignored,
        }
        return {message_id: sorted(names) for message_id, names in concerned.items() if names}

    @property
    def may_be_another_class(self) -> bool:
        """Most of these students are new, and yet some took the place of a copy."""
        return 0 < len(self.replaced) < len(self.new)


def grade_class(
    course: Course,
    stage: str,
    copies: Copies,
    *,
    class_name: str = "",
    student: str = "",
    out: Path | None = None,
    worksheet: Path | None = None,
    scaling: Scaling | None = None,
    jobs: int | None = None,
    sandbox: str = "",
    settings: Any = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Graded:
    """Mark the copies, add them to the class's gradebook and, with `out`, write its results there.

    `student` says whose a lone copy is. `settings` is nbgrader's `CourseDirectory`; by default, the class's.
    `sandbox` is a kind of `confining()`. `progress` is told how many copies are done, and out of how many.
    """
    assignment, handouts = course.assignment(stage), Handouts.of(course)
    classroom = Classroom.named(course.root, class_name)
    private = [copies] if isinstance(copies, Path) else list(copies.values())
    if out and any(out.resolve().is_relative_to(path.resolve()) for path in private):
        raise CannotGrade(
            f"The results would go among the copies, in {out}. Choose another folder with --out."
        )
    # A faulty test cell or scale is refused before any copy is read.
    _ = assignment.tests, [items_of(assignment, question.id) for question in assignment.questions]
    policy = confining(_packages(assignment), *course.private, *private, *filter(None, [out]), kind=sandbox)
    roster = Worksheet.read(worksheet).roster if worksheet else ()
    with _opened(copies, stage, handouts, roster, student) as (submissions, ignored):
        read: Iterator[tuple[Copy, Work | None]]
        read = (read_submission(submission, assignment, handouts) for submission in submissions)
        if isinstance(copies, Path):
            read = _unless_hopeless(read, lambda each: each[0])
        marker = Marker(course, assignment, handouts, policy, read_seed(course.root))
        progress(0, len(submissions))
        with ExitStack() as stack:
            count = max(1, min(jobs or usable_cores(), len(submissions)))
            marked = iter(stack.enter_context(Workers(marker, read, count)))
            # nbgrader takes as long to import as dozens of copies to mark, so it loads meanwhile.
            from autograder.gradebook.book import Book, course_directory
            from autograder.gradebook.filing import Filing
            from autograder.gradebook.ledger import Ledger
            from autograder.gradebook.scale import follow_scales

            settings = settings or course_directory(classroom)
            if isinstance(copies, Path):
                marked = _unless_hopeless(marked, lambda each: each.copy)
                if assignment.is_alone and len(submissions) > 2 and classroom.submitted.is_dir():
                    marked = _unless_all_fail(marked)
            stack.enter_context(classroom.locked())
            ledger = Ledger(stack.enter_context(Book(settings).session()), assignment)
            removed = ledger.follow_master()
            follow_scales(ledger)
            filing = Filing(ledger, submissions, copies.resolve() if isinstance(copies, Path) else None)
            marked = _counted(marked, lambda done: progress(done, len(submissions)))
            while batch := list(islice(marked, BATCH)):
                filing.file(batch)
            if worksheet:
                keep_worksheet(worksheet, classroom, stage)
            published = publish(ledger, out, scaling or Scaling()) if out else None
            rows = published.rows if published else rows_of(ledger)
    return Graded(
        rows,
        filing.filed,
        published,
        [*ignored, *filing.strays],
        removed,
        filing.recorder.changes,
        filing.recorder.set_aside,
        filing.new,
        filing.replaced,
        filing.kept,
        filing.outdated,
        filing.hidden,
        policy,
    )


def configured_sandbox(config: Any) -> str:
    """The one that `c.GradeCopies` names in nbgrader's configuration, or ""."""
    return UNCONFINED if config.GradeCopies.get("unconfined") else str(config.GradeCopies.get("sandbox", ""))


def keep_worksheet(worksheet: Path, classroom: Classroom, stage: str) -> None:
    """It is filled in anew whenever the results are written."""
    kept = classroom.worksheet(stage)
    kept.parent.mkdir(parents=True, exist_ok=True)
    if worksheet.resolve() != kept.resolve():
        shutil.copyfile(worksheet, kept)


def _counted(items: Iterator[T], tell: Callable[[int], object]) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        tell(done)
        yield item


def _unless_hopeless(items: Iterator[T], copy_of: Callable[[T], Copy]) -> Iterator[T]:
    """The same items, once one of them is known to be gradable. Until then, nothing has been written."""
    ahead = []
    for item in items:
        ahead.append(item)
        if copy_of(item).status.gradable:
            return chain(ahead, items)
    copies = sorted(map(copy_of, ahead), key=lambda copy: copy.status is Status.MISSING)
    causes = "\n".join(f"{copy.student.name}: {' '.join(copy.remarks)}" for copy in copies[:3])
    raise Refusal(
        say("refusal.nothing-graded", cause=f"\n{causes}"),
        say("refusal.nothing-graded", cause=" ".join(copies[0].remarks)),
    )


def _unless_all_fail(items: Iterator[MarkedCopy]) -> Iterator[MarkedCopy]:
    """Only its cases tell a lone exercise's programs from another's, which must not replace the class's."""
    ahead = []
    for item in items:
        ahead.append(item)
        if not all(map(is_plain_zero, item.marks)):
            return chain(ahead, items)
    raise CannotGrade(
        "No copy passes a single case, so nothing was changed. Are they another exercise's, or is a "
        "--helper missing? If not, grade them one by one."
    )


@contextmanager
def _opened(
    copies: Copies, stage: str, handouts: Handouts, roster: Sequence[Participant], student: str
) -> Iterator[tuple[list[Submission], list[str]]]:
    with ExitStack() as stack:
        if not isinstance(copies, Path):
            yield [_collected(student_id, path, stack) for student_id, path in copies.items()], []
            return
        submissions, ignored = stack.enter_context(open_class(copies, stage, handouts, roster, student))
        handed_in = [submission for submission in submissions if submission.entries]
        if len(handed_in) == 1 and handed_in[0].is_nameless:
            raise Refusal(
                f"The name of {copies.name} does not say whose copy it is. Add --student NAME.",
                say("refusal.whose-file"),
            )
        yield submissions, ignored


def _collected(student_id: str, path: Path, stack: ExitStack) -> Submission:
    student = Sender(student_id, student_id)
    try:
        if path.is_dir():
            entries = list_folder(path, copy_allowance())
        else:
            entries = list_zip(stack.enter_context(open_zip(path, path.name)), copy_allowance())
        return Submission(student, list(entries), has_key=True)
    except Ungradable as refusal:
        return Submission(student, refusal=refusal, has_key=True)


def _packages(assignment: Assignment) -> tuple[str, ...]:
    """What the master imports from outside Python's own library."""
    code = [slot for slot in assignment.slots if slot.master.kind == "code"]
    packages = {"autograder", *(module.partition(".")[0] for module in course_modules(code))}
    return tuple(sorted(filter(str.isidentifier, packages - sys.stdlib_module_names)))
