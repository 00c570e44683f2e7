"""Run students' work as they save it, and keep what the grader sees in it for the board.

A class saves faster than its work can be run, so only a student's latest state is. Each worker is a lane
that takes the next copy as soon as it is free.
"""

import asyncio
import multiprocessing
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from autograder.classroom import live_worker, progress, saved_work
from autograder.classroom.hand_ins import copy_of
from autograder.classroom.status import change_status
from autograder.classroom.store import Store
from autograder.course import Course
from autograder.explaining import explained
from autograder.gradebook.stage import tests_digest
from autograder.gradebook.tables import short_digest
from autograder.marking.further_runs import WhenToMend
from autograder.run.limits import usable_cores

MOST_CORES = 4
# A copy whose last run took this long probably loops. Such copies share one lane, and hold up no other.
SLOW_SECONDS = 3
IDLE_SECONDS = 0.05
PAUSE_AFTER_A_FAULT_SECONDS = 5
# A student's id, and a stage.
Job = tuple[str, str]


class LiveGrader:
    """Runs each student's latest saved copy in worker processes.

    `variants_of(stage, student)` gives a student's variants, and `sandbox` is a kind of `confining()`.
    """

    def __init__(
        self, store: Store, course: Course, sandbox: str, variants_of: Callable[[str, str], Sequence[str]]
    ) -> None:
        self._store, self._sandbox, self._variants_of = store, sandbox, variants_of
        self.course = course
        # The stage that was opened last, for which idle workers get ready.
        self.expected_stage = ""
        # The jobs whose faulty lines the teacher waits for.
        self.searches: list[Job] = []
        # The queue of (student, stage) pairs to run, oldest first. A dict holds each pair only once.
        self._changed: dict[Job, None] = {}
        self._running: set[Job] = set()
        self._slow: set[Job] = set()
        self._fault = ""

    def queue(self, student: str, stage: str) -> None:
        self._changed[student, stage] = None

    async def run(self) -> None:
        """Work until cancelled. One lane more than there are cores keeps them busy while a copy loops."""
        lanes = min(usable_cores(), MOST_CORES) + 1
        await asyncio.gather(*(self._keep_lane() for _ in range(lanes)))

    async def _keep_lane(self) -> None:
        """Keep a worker at work, and replace it if it fails."""
        context, arguments = multiprocessing.get_context("spawn"), (self.course.root, self._sandbox)
        while True:
            worker = ProcessPoolExecutor(1, context, live_worker.start, arguments)
            try:
                await self._work(worker)
            except BrokenProcessPool as error:
                self._report_fault(explained(error))
            finally:
                worker.shutdown(wait=False, cancel_futures=True)
            await asyncio.sleep(PAUSE_AFTER_A_FAULT_SECONDS)

    async def _work(self, worker: ProcessPoolExecutor) -> None:
        ready_for = ("", self.course)
        while True:
            try:
                if self.expected_stage and ready_for != (self.expected_stage, self.course):
                    ready_for = (self.expected_stage, self.course)
                    await asyncio.wrap_future(worker.submit(live_worker.warm_up, self.expected_stage))
                elif job := self._next_job():
                    await self._run_job(worker, job)
                    self._report_fault("")
                else:
                    await asyncio.sleep(IDLE_SECONDS)
            except BrokenProcessPool:
                raise
            except Exception as error:  # Whatever goes wrong with the board, the link must go on saving.
                self._report_fault(explained(error))
                await asyncio.sleep(IDLE_SECONDS)

    def _next_job(self) -> Job | None:
        is_slow_lane_taken = not self._slow.isdisjoint(self._running)
        changed = (job for job in self._changed if not (is_slow_lane_taken and job in self._slow))
        return next((job for job in (*self.searches, *changed) if job not in self._running), None)

    async def _run_job(self, worker: ProcessPoolExecutor, job: Job) -> None:
        self._running.add(job)
        try:
            await (self._search(worker, job) if job in self.searches else self._follow(worker, job))
        finally:
            self._running.discard(job)

    async def _follow(self, worker: ProcessPoolExecutor, job: Job) -> None:
        """Run a student's saved copy, unless nothing was typed in it since its last run."""
        del self._changed[job]
        student, stage = job
        with self._store.reading() as database:
            files, last_key = copy_of(self._store, database, *job), progress.work_key_of(database, *job)
            saved = saved_work.listing(database, student)
        typed = [saved["/".join(entry.path)].typed_digest for entry in files.contents]
        work_key = short_digest(tests_digest(self.course.assignment(stage)), *typed)
        if not typed or work_key == last_key:
            return
        started = time.monotonic()
        result = await self._run_in(worker, job, WhenToMend.NEVER)
        self._slow = self._slow | {job} if time.monotonic() - started > SLOW_SECONDS else self._slow - {job}
        with self._store.writing() as database:
            progress.store_progress(database, student, stage, work_key, result)

    async def _search(self, worker: ProcessPoolExecutor, job: Job) -> None:
        listings: progress.Listings = {}
        try:
            listings = (await self._run_in(worker, job, WhenToMend.ALWAYS)).listings
        finally:
            self.searches = [each for each in self.searches if each != job]
            with self._store.writing() as database:
                progress.store_faults(database, *job, listings)

    def _run_in(
        self, worker: ProcessPoolExecutor, job: Job, when: WhenToMend
    ) -> "asyncio.Future[progress.RunResult]":
        student, stage = job
        with self._store.reading() as database:
            entries = list(copy_of(self._store, database, student, stage).contents)
        variants = self._variants_of(stage, student)
        return asyncio.wrap_future(worker.submit(live_worker.run_copy, stage, entries, variants, when))

    def _report_fault(self, fault: str) -> None:
        if fault != self._fault:
            self._fault = fault
            change_status(self._store, grading_fault=fault)
