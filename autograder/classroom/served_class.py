"""One class as the link's server holds it, and the tasks that keep that up to date with the desk."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from autograder.classroom import accounts, progress, saved_work
from autograder.classroom.access import Withheld, shown_stages
from autograder.classroom.accounts import Account
from autograder.classroom.filing import Filer
from autograder.classroom.live_grader import LiveGrader
from autograder.classroom.openings import Openings, read_openings
from autograder.classroom.publication import Publication, publish, subject_settings
from autograder.classroom.status import change_status, read_status
from autograder.classroom.store import Store
from autograder.classroom.throttle import Allowance
from autograder.course import Course
from autograder.course.watching import WatchedCourse
from autograder.explaining import explained
from autograder.export.site.names import assignment_file
from autograder.grade.grading import configured_sandbox
from autograder.gradebook.book import Gradebook
from autograder.gradebook.tables import Setting
from autograder.model import CannotGrade

DESK_SECONDS, RECORD_SECONDS, FILING_SECONDS, RETRY_SECONDS = 0.25, 1, 2, 10
# A page that opens makes about forty requests. One that is open makes one a second.
REQUESTS_AT_ONCE, REQUESTS_PER_SECOND = 400, 10
# After this many wrong codes, every try from an address is slowed. A whole school may share one address.
WRONG_CODES_AT_ONCE, WRONG_CODES_PER_SECOND = 20, 0.2
log = logging.getLogger(__name__)


class ServedClass:
    """What the handlers share. It belongs to the event loop's thread, and slow work goes to others."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._watched = WatchedCourse(store.classroom.root)
        self.gradebook = Gradebook(self._watched.course, store.classroom)
        self.accounts: dict[str, Account] = {}
        self.publication: Publication | None = None
        self.requests = Allowance(REQUESTS_AT_ONCE, REQUESTS_PER_SECOND)
        self.wrong_codes = Allowance(WRONG_CODES_AT_ONCE, WRONG_CODES_PER_SECOND)
        # The students whose page has called since that was last written down.
        self.callers: set[str] = set()
        self.must_stop = False
        sandbox = configured_sandbox(self.gradebook.settings.config)
        self.live_grader = LiveGrader(store, self.course, sandbox, self._variants_of)
        self.filer = Filer(store)
        self._record_date: int | None = None
        self._subject_settings: list[Setting] = []
        self._published_for: object = None
        self._retry_publishing_at = 0.0
        self._openings = Openings()

    @property
    def course(self) -> Course:
        return self.gradebook.course

    def queue_for_the_board(self, openings: Openings, student: str, path: str) -> None:
        """Have the live grader look at the stages that this file may be part of."""
        for stage in shown_stages(self.course, openings):
            is_its_notebook = path == assignment_file(self.course.root, stage)
            if is_its_notebook or (not path.endswith(".ipynb") and openings[stage].is_open_for(student)):
                self.live_grader.queue(student, stage)

    async def keep_up(self) -> None:
        """Run the background tasks until cancelled."""
        await asyncio.gather(
            _repeat(self._follow_desk, DESK_SECONDS),
            _repeat(self.follow_record, RECORD_SECONDS),
            _repeat(self.follow_openings, DESK_SECONDS),
            # One core is left to the board.
            _repeat(lambda: asyncio.to_thread(self.filer.catch_up, self.gradebook, jobs=1), FILING_SECONDS),
            self.live_grader.run(),
        )

    async def _follow_desk(self) -> None:
        """Take in what the teacher has asked for at the desk."""
        with self.store.reading() as database:
            status, openings = read_status(database), read_openings(database)
            self.live_grader.searches = progress.wanting_faults(database)
            late = saved_work.all_late(database)
        self.must_stop = status.must_stop
        for file in late.values():
            if file.path not in Withheld(self.course, openings, file.student):
                # Its stage is open again, so the student gets it back: in its place, or beside later work.
                path = file.path_beside if file.is_stale else file.path
                with self.store.writing() as database:
                    saved_work.accept_late(database, file, path)
                self.queue_for_the_board(openings, file.student, path)

    async def follow_record(self) -> None:
        """Take in the teacher's changes to the course and to the class's students, and note who is here."""
        callers, self.callers = self.callers, set()
        if callers:
            with self.store.writing() as database:
                accounts.set_present(database, callers)
        course = await asyncio.to_thread(lambda: self._watched.course)
        if course is not self.course:
            self.gradebook, self.live_grader.course = Gradebook(course, self.store.classroom), course
        date = None
        with suppress(FileNotFoundError):
            date = self.store.classroom.gradebook_file.stat().st_mtime_ns
        if date is None or date != self._record_date:
            found = await asyncio.to_thread(accounts.accounts_of, self.gradebook, self.store)
            self._subject_settings = await asyncio.to_thread(subject_settings, self.gradebook)
            self.accounts, self._record_date = {account.id: account for account in found}, date

    async def follow_openings(self) -> None:
        """Make the course's files again if the stages that are shown have changed, or the students have."""
        with self.store.reading() as database:
            openings = read_openings(database)
        shown, students = shown_stages(self.course, openings), list(self.accounts.values())
        wanted = (self.course, shown, list(self.accounts), self._subject_settings)
        if wanted != self._published_for or 0 < self._retry_publishing_at < time.monotonic():
            self._published_for, self._retry_publishing_at = wanted, 0
            change_status(self.store, is_preparing=True)
            try:
                self.publication = await asyncio.to_thread(publish, self.gradebook, openings, students)
            except Exception as error:  # Whatever is wrong with the course, the link must go on saving.
                self._retry_publishing_at = time.monotonic() + RETRY_SECONDS
                change_status(self.store, is_preparing=False, publishing_fault=explained(error))
                return
            change_status(self.store, is_preparing=False, publishing_fault="")
            self._openings = Openings()
        if openings != self._openings:
            self._openings = openings
            self._grade_again(openings)

    def _grade_again(self, openings: Openings) -> None:
        """Have the live grader look at all the work that is shown. It skips what it has already seen."""
        shown = shown_stages(self.course, openings)
        open_stages = [
            stage for stage, each in openings.items() if stage in shown and each.is_open_for_anyone
        ]
        self.live_grader.expected_stage = open_stages[-1] if open_stages else ""
        for stage in shown:
            for student in self.accounts:
                self.live_grader.queue(student, stage)

    def _variants_of(self, stage: str, student: str) -> list[str]:
        return self.publication.variants_of(stage, student) if self.publication else []


async def _repeat(step: Callable[[], Awaitable[object]], seconds: float) -> None:
    """Take a step again and again. A failure, such as a database that is busy, does not stop the next."""
    last_failure = ""
    while True:
        try:
            await step()
        except Exception as error:
            if str(error) != last_failure:
                log.warning("%s", error, exc_info=not isinstance(error, CannotGrade | OSError))
            last_failure = str(error)
        await asyncio.sleep(seconds)
