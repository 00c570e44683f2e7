"""Grades what the teacher drops on the desk, in the background, and tells how far it has got."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import Course
from autograder.desk.courses import OpenCourse, explained, scaling_of
from autograder.disk import NOT_IN_FILE_NAMES
from autograder.grade.grading import Copies, Graded, configured_sandbox, grade_class, keep_worksheet
from autograder.gradebook.filing import Filing
from autograder.gradebook.tables import Version
from autograder.intake.participants import absent
from autograder.intake.status import Status
from autograder.intake.worksheet import Worksheet
from autograder.marking.mark import MarkedCopy
from autograder.messages import listed, say
from autograder.model import CannotGrade, Refusal
from autograder.recovery.copy import Copy
from autograder.results.pages import spaced


@dataclass
class Deposit:
    """`told` are the sentences that say what came of it."""

    class_name: str
    stage: str
    done: int = 0
    total: int = 0
    is_over: bool = False
    has_failed: bool = False
    told: list[str] = field(default_factory=list)


class Deposits:
    """One at a time, since one takes every core."""

    def __init__(self, desk: OpenCourse) -> None:
        self._desk = desk
        self.last: Deposit | None = None

    def drop(self, class_name: str, stage: str, name: str, content: bytes, student: str) -> None:
        """An archive, a lone copy or Moodle's worksheet."""

        def work(deposit: Deposit) -> list[str]:
            with tempfile.TemporaryDirectory(prefix="desk-") as folder:
                path = Path(folder, NOT_IN_FILE_NAMES.sub("_", name) or "_")
                path.write_bytes(content)
                if path.suffix.lower() == ".csv":
                    return self._take_worksheet(deposit, path)
                return self._grade(deposit, path, student)

        self._start(Deposit(class_name, stage), work)

    def regrade(self, class_name: str, stage: str, version_id: str) -> None:
        """Every copy that counts, or else one version, which then counts."""

        def work(deposit: Deposit) -> list[str]:
            with self._desk.book(class_name) as book:
                copies = book.submitted(stage)
                if version_id:
                    version = book.db.query(Version).filter_by(id=version_id, stage=stage).one()
                    copies = {version.student_id: book.classroom.folder / version.file}
            return self._grade(deposit, copies)

        self._start(Deposit(class_name, stage), work)

    def _start(self, deposit: Deposit, work: Callable[[Deposit], list[str]]) -> None:
        if self.last and not self.last.is_over:
            raise Refusal(say("desk.error.one-at-a-time"))
        self.last = deposit
        threading.Thread(target=self._run, args=(deposit, work), daemon=True).start()

    def _run(self, deposit: Deposit, work: Callable[[Deposit], list[str]]) -> None:
        try:
            told = work(deposit)
        except Exception as error:  # The page waits for an end, whatever happens.
            if not isinstance(error, CannotGrade | OSError):
                self._desk.log.exception("Grading failed")
            told, deposit.has_failed = [explained(error)], True
        deposit.told = [spaced(sentence) for sentence in told]
        deposit.is_over = True

    def _grade(self, deposit: Deposit, copies: Copies, student: str = "") -> list[str]:
        def progress(done: int, total: int) -> None:
            deposit.done, deposit.total = done, total

        with self._desk.book(deposit.class_name) as book:
            scaling = scaling_of(book)
        graded = grade_class(
            Course(self._desk.root),
            deposit.stage,
            copies,
            class_name=deposit.class_name,
            student=student,
            out=book.classroom.results(deposit.stage),
            scaling=scaling,
            sandbox=configured_sandbox(book.settings.config),
            settings=book.settings,
            progress=progress,
        )
        return list(_told(graded))

    def _take_worksheet(self, deposit: Deposit, path: Path) -> list[str]:
        try:
            roster = Worksheet.read(path.read_bytes(), path.name).participants
        except CannotGrade as error:
            cause = str(error).replace(str(path), path.name)
            raise Refusal(say("desk.error.worksheet", cause=cause)) from None
        with self._desk.book(deposit.class_name, to_write=True) as book:
            ledger = self._desk.ledger(book, deposit.stage)
            missing = absent(roster, [marked.copy.student for marked in ledger.copies()])
            copies = (Copy(each.sender, Status.MISSING, (say("copy.no-file"),)) for each in missing)
            Filing(ledger, missing, None).file(map(MarkedCopy, copies))
            keep_worksheet(path, book.classroom, deposit.stage)
        self._desk.publish_soon(deposit.class_name, deposit.stage)
        return [say("desk.told.worksheet", count=len(roster))]


def _told(graded: Graded) -> Iterator[str]:
    statuses = list(graded.statuses.values())
    yield say("desk.told.graded", count=sum(status.gradable for status in statuses))
    if failed := sum(status in (Status.UNREADABLE, Status.WRONG_ASSIGNMENT) for status in statuses):
        yield say("desk.told.not-graded", count=failed)
    changed = {change.student.name for change in graded.changes} - {*graded.replaced}
    notices = {"desk.told.new": sorted(graded.new), **graded.by_notice, "desk.told.changed": sorted(changed)}
    for message_id, names in notices.items():
        if names:
            yield say(message_id, count=len(names), names=listed(names))
    if graded.may_be_another_class:
        yield say("desk.told.another-class")
