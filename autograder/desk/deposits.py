"""Grade what the teacher drops on the desk, in the background, and tell how far it has got."""

import tempfile
import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import Course
from autograder.desk.courses import OpenCourse
from autograder.desk.requests import Stale
from autograder.disk import NOT_IN_FILE_NAMES
from autograder.explaining import explained
from autograder.grade.grading import configured_sandbox, grade_class
from autograder.grade.request import Regrade, Request
from autograder.grade.summary import RunSummary
from autograder.gradebook.matching import Newcomers
from autograder.intake.status import Status
from autograder.messages import listed, say
from autograder.model import CannotGrade, Refusal
from autograder.results.pages import spaced

# A file of one of these kinds is a table, and no student's copy.
WORKSHEET_SUFFIXES = (".csv", ".xlsx", ".xls", ".ods")


@dataclass
class Deposit:
    """The state of one run, as the page polls it. `told` are the sentences that say what came of it.

    If it ends with a `question`, nothing has changed: the page asks it, and may send the deposit again.
    `entry` is its id in the journal, once it has changed something.
    """

    class_name: str
    stage: str
    is_confirmed: bool = False
    done: int = 0
    total: int = 0
    is_over: bool = False
    has_failed: bool = False
    told: list[str] = field(default_factory=list)
    question: str = ""
    entry: int | None = None


class NeedsConfirmation(Exception):
    """A deposit would create many students. The message is the question to ask."""


class Deposits:
    """Runs the deposits one at a time, since one takes every core."""

    def __init__(self, desk: OpenCourse) -> None:
        self._desk = desk
        self.last: Deposit | None = None

    def drop(
        self, class_name: str, stage: str, name: str, content: bytes, student: str, is_confirmed: bool = False
    ) -> None:
        """Take in a file: an archive, a lone copy or Moodle's worksheet."""

        def work(deposit: Deposit) -> None:
            with tempfile.TemporaryDirectory(prefix="desk-") as folder:
                path = Path(folder, NOT_IN_FILE_NAMES.sub("_", name) or "_")
                path.write_bytes(content)
                if path.suffix.lower() in WORKSHEET_SUFFIXES:
                    self._grade(deposit, Request(stage, class_name, worksheet=path))
                else:
                    self._grade(deposit, Request(stage, class_name, path, is_temporary=True, student=student))

        self._start(Deposit(class_name, stage, is_confirmed), work)

    def regrade(self, class_name: str, stage: str, version_id: str, is_confirmed: bool = False) -> None:
        """Grade the collected copies and all that count, or else one version, which then counts."""
        regrade = Regrade(version_id=version_id)
        request = Request(stage, class_name, regrade=regrade, accepts_no_gradable_copy=bool(version_id))
        self._start(Deposit(class_name, stage, is_confirmed), lambda deposit: self._grade(deposit, request))

    def change_variant(self, class_name: str, stage: str, student_id: str, variant: str) -> None:
        """Record that a student had this variant of a test, and grade their copy on it."""
        if variant not in self._desk.course.assignment(stage).variants:
            raise Stale
        regrade = Regrade(lambda each: each == student_id)
        request = Request(stage, class_name, regrade=regrade, variations={student_id: variant})
        self._start(Deposit(class_name, stage), lambda deposit: self._grade(deposit, request))

    def find_faults(self, class_name: str, stage: str, student_ids: Collection[str]) -> None:
        """Find the faulty lines in these students' copies, where marking did not need them."""
        request = Request.for_faults(stage, class_name, lambda student_id: student_id in student_ids)
        self._start(Deposit(class_name, stage), lambda deposit: self._grade(deposit, request))

    def _start(self, deposit: Deposit, work: Callable[[Deposit], None]) -> None:
        if self.last and not self.last.is_over:
            raise Refusal(say("desk.error.one-at-a-time"))
        self.last = deposit
        threading.Thread(target=self._run, args=(deposit, work), daemon=True).start()

    def _run(self, deposit: Deposit, work: Callable[[Deposit], None]) -> None:
        try:
            work(deposit)
        except NeedsConfirmation as question:
            deposit.question = spaced(str(question))
        except Exception as error:  # The page waits for an end, whatever happens.
            if not isinstance(error, CannotGrade | OSError):
                self._desk.log.exception("Grading failed")
            deposit.told, deposit.has_failed = [spaced(explained(error))], True
        self._desk.grading = None
        deposit.is_over = True

    def _grade(self, deposit: Deposit, request: Request) -> None:
        def progress(done: int, total: int) -> None:
            deposit.done, deposit.total = done, total

        def confirm(newcomers: Newcomers) -> None:
            if not deposit.is_confirmed:
                raise NeedsConfirmation(newcomers.question)

        gradebook = self._desk.gradebook(deposit.class_name)
        self._desk.grading = gradebook.classroom
        summary = grade_class(
            Course(self._desk.root),
            request,
            sandbox=configured_sandbox(gradebook.settings.config),
            nbgrader_settings=gradebook.settings,
            confirm=confirm,
            progress=progress,
        )
        deposit.entry, deposit.has_failed = summary.entry_id, bool(summary.not_searched)
        faults = self._desk.publish(deposit.class_name, deposit.stage).faults
        deposit.told = [spaced(sentence) for sentence in (*_told(request, summary), *faults[:3])]


def _told(request: Request, summary: RunSummary) -> Iterator[str]:
    """The sentences that say what a deposit did."""
    if request.only_finds_faults:
        yield from summary.not_searched or [say("desk.told.searched")]
        return
    statuses = list(summary.statuses.values())
    if request.worksheet:
        yield say("desk.told.worksheet", count=len(request.participants))
    else:
        yield say("desk.told.graded", count=sum(status.gradable for status in statuses))
    if failed := sum(status in (Status.UNREADABLE, Status.WRONG_ASSIGNMENT) for status in statuses):
        yield say("desk.told.not-graded", count=failed)
    changed = {change.name for change in summary.changes} - {*summary.replaced}
    notices = {
        "desk.told.new": sorted(summary.new),
        **summary.by_notice,
        "desk.told.changed": sorted(changed),
    }
    for message_id, names in notices.items():
        if names:
            yield say(message_id, count=len(names), names=listed(names))
    if summary.may_be_another_class:
        yield say("desk.told.another-class")
