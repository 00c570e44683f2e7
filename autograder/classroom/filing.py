"""Grade what was handed in on the link, and enter it in the class's record as any other copy."""

import time
from collections.abc import Sequence
from contextlib import suppress

from filelock import FileLock, Timeout

from autograder.classroom.hand_ins import HandIn, Manner, collect, hand_ins_where, set_filed, to_collect
from autograder.classroom.status import change_status
from autograder.classroom.store import Store
from autograder.explaining import explained
from autograder.grade.grading import configured_sandbox, grade_class
from autograder.grade.request import Request
from autograder.gradebook.book import Gradebook
from autograder.gradebook.stage import CHANGED_SINCE_HANDED_IN, COLLECTED_AT_CLOSING
from autograder.intake.archives import Ungradable
from autograder.intake.submission import Sender, Submission
from autograder.messages import say
from autograder.model import Refusal
from autograder.results.publish import publish

RETRY_SECONDS = 30
# What the record says of a copy that its student did not hand in themselves.
NOTES = {
    Manner.COLLECTED: COLLECTED_AT_CLOSING,
    Manner.CHANGED: CHANGED_SINCE_HANDED_IN,
    Manner.LATE: "copy.link-late",
}


class Filer:
    """Grades a class's hand-ins and records them. The link runs one, and the desk while the link is off."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._retry_at = 0.0

    def catch_up(self, gradebook: Gradebook, jobs: int | None = None) -> None:
        """Collect the work of what has closed, and file all that waits. With nothing to do, it is quick."""
        with self._store.reading() as database:
            closings = to_collect(database)
        for closing in closings:
            with self._store.writing() as database:
                collect(self._store, database, *closing)
        with self._store.reading() as database:
            is_due = hand_ins_where(database, is_filed=False) and time.monotonic() >= self._retry_at
        if is_due:
            # If the lock is taken, the other process is filing these very copies.
            with suppress(Timeout), _filing_lock(self._store):
                self._file_waiting(gradebook, jobs)

    def _file_waiting(self, gradebook: Gradebook, jobs: int | None) -> None:
        """File each stage's copies. Those of a stage that fails go on waiting, and the status says why."""
        with self._store.reading() as database:
            waiting = hand_ins_where(database, is_filed=False)
        fault = ""
        for stage in dict.fromkeys(each.stage for each in waiting):
            try:
                _file_stage(gradebook, self._store, [each for each in waiting if each.stage == stage], jobs)
            except Exception as error:  # Whatever is wrong with one stage, the others are filed.
                fault, self._retry_at = explained(error), time.monotonic() + RETRY_SECONDS
        change_status(self._store, filing_fault=fault)


def is_filing(store: Store) -> bool:
    if not store.folder.is_dir():
        return False
    with suppress(Timeout), _filing_lock(store):
        return False
    return True


def _filing_lock(store: Store) -> FileLock:
    """The lock that a process holds while it files a class's copies. It raises Timeout if another has it."""
    return FileLock(store.folder / "filing.lock", timeout=0)


def _file_stage(gradebook: Gradebook, store: Store, waiting: Sequence[HandIn], jobs: int | None) -> None:
    stage, config = waiting[0].stage, gradebook.settings.config
    while waiting:
        # A run takes one copy of each student, so that their later ones are filed later, and count.
        oldest = list({each.student: each for each in reversed(waiting)}.values())
        handed_in = [_submission(store, each) for each in oldest]
        request = Request(stage, store.classroom.name, handed_in=handed_in, accepts_no_gradable_copy=True)
        grade_class(
            gradebook.course,
            request,
            jobs=jobs,
            sandbox=configured_sandbox(config),
            nbgrader_settings=gradebook.settings,
        )
        # After a crash just here they are filed again, which changes nothing.
        with store.writing() as database:
            set_filed(database, oldest)
        waiting = [each for each in waiting if each not in oldest]
    publish(gradebook, stage)


def _submission(store: Store, hand_in: HandIn) -> Submission:
    sender = Sender(hand_in.student, hand_in.student)
    notes = [say(NOTES[hand_in.manner])] if hand_in.manner in NOTES else []
    try:
        entries = list(store.classroom.kept_files(hand_in.digest).in_memory.values())
    except Refusal as lost:
        return Submission(sender, refusal=Ungradable(lost.sentence), has_key=True)
    return Submission(sender, entries, tuple(notes), has_key=True)
