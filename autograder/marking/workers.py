"""Mark copies on every core. Each worker keeps its own sandbox warm from one copy to the next."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from multiprocessing.synchronize import Lock
from multiprocessing.util import Finalize
from typing import Self

from autograder.authoring.exercises import Exercises
from autograder.authoring.hidden import CACHE_FOLDER, hidden_casebook
from autograder.authoring.solutions import solution_fault
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.suites import Test
from autograder.intake.handouts import Handouts
from autograder.intake.status import Status
from autograder.marking.hidden_cases import HiddenCases
from autograder.marking.joining import joined_copy
from autograder.marking.mark import MarkedCopy
from autograder.marking.mark_copy import mark_copy
from autograder.marking.other_program import unless_misplaced
from autograder.marking.plain_runs import MasterRun
from autograder.marking.runs import given_cells_fault
from autograder.messages import say
from autograder.model import CannotGrade, Casebook
from autograder.recovery.answers import Answers, Work
from autograder.recovery.copy import Copy
from autograder.recovery.work import Reading
from autograder.run.plan import Runner
from autograder.run.sandbox import Policy

# Enough copies in waiting for the workers not to idle while nbgrader loads.
COPIES_AHEAD = 32


@dataclass(frozen=True)
class _Prepared:
    """What all the copies of one notebook are marked with.

    `fault` says why the master's given cells fail in the sandbox. No copy can be marked while they do.
    """

    hidden_cases: Mapping[str, HiddenCases]
    master: MasterRun
    fault: str


@dataclass
class Marker:
    """Marks the copies of one assignment. Each worker process has one, with its own sandbox."""

    course: Course
    assignment: Assignment
    handouts: Handouts
    policy: Policy
    seed: str
    finds_faults: bool = False
    # What is prepared once for each notebook of the assignment, or for each of its variants.
    _prepared: dict[Assignment, _Prepared] = field(default_factory=dict)

    @cached_property
    def sandbox(self) -> Runner:
        return self.policy.open()

    @property
    def tests(self) -> list[tuple[Assignment, Test]]:
        """Every test of the assignment, with the notebook or the variant that it belongs to."""
        variants = (variant for part in self.assignment.parts for variant in part.every_variant)
        return [(variant, test) for variant in variants for test in variant.tests]

    def _prepared_for(self, part: Assignment) -> _Prepared:
        if part not in self._prepared:
            exercises = Exercises(self.course, part.variant)
            hidden_cases = {
                test.id: HiddenCases(cases, test, part, exercises, self.sandbox)
                for test in part.tests
                if (cases := self._hidden_cases_of(part, test))
            }
            fault = given_cells_fault(self.sandbox, part)
            self._prepared[part] = _Prepared(hidden_cases, MasterRun(part, self.sandbox), fault)
        return self._prepared[part]

    def _hidden_cases_of(self, part: Assignment, test: Test) -> Casebook | None:
        """A test's hidden cases. It has none if no point is at stake, or if a teacher wrote its cases."""
        if not (test.points and test.suite and test.suite.is_generated):
            return None
        cache = self.course.root / CACHE_FOLDER
        return hidden_casebook(self.course, test.suite.casebook, self.seed, cache, part.variant)

    def prepare(self, part: Assignment, test: Test) -> None:
        """Draw a test's hidden cases, and refuse to go on if the master's own solution fails its test."""
        self._hidden_cases_of(part, test)
        if (fault := solution_fault(part, test, self.sandbox)) and not given_cells_fault(self.sandbox, part):
            raise CannotGrade(fault)

    def mark(self, readings: Sequence[Reading]) -> MarkedCopy:
        """Mark a copy, from what was read of it for each part of the assignment."""
        parts = zip(self.assignment.parts, readings, strict=True)
        return joined_copy(self.assignment, [self._mark_part(part, *reading) for part, reading in parts])

    def _mark_part(self, part: Assignment, copy: Copy, work: Work | None) -> MarkedCopy:
        if work is None:
            return MarkedCopy(copy)
        variant = part.in_variant(work.variant)
        prepared = self._prepared_for(variant)
        try:
            if prepared.fault:
                raise CannotGrade(prepared.fault)
            answers = Answers(work, variant, self.handouts)
            marked = mark_copy(
                copy, answers, prepared.hidden_cases, prepared.master, self.sandbox, self.finds_faults
            )
            return unless_misplaced(marked, answers, self.course, self.handouts, self.sandbox)
        except Exception as error:  # Whatever one copy does to the grader, the class goes on and it is no 0.
            cause = error if isinstance(error, CannotGrade) else repr(error)
            remarks = (*copy.remarks, *work.remarks.lines, say("copy.not-run", cause=cause))
            return MarkedCopy(replace(copy, status=Status.UNREADABLE, remarks=remarks))


class Workers:
    """A pool of processes that mark copies. They start at once, by drawing the hidden cases."""

    def __init__(self, marker: Marker, copies: Iterable[Sequence[Reading]], jobs: int) -> None:
        # A process that has threads, such as Jupyter's server, must not fork.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if can_fork else "spawn")
        draw_locks = [context.Lock() for _ in marker.tests]
        self._pool = ProcessPoolExecutor(jobs, context, _start, (marker, draw_locks))
        self._copies, self._ahead = enumerate(copies), COPIES_AHEAD * jobs
        self._drawing = [self._pool.submit(_draw, index) for index in range(len(draw_locks))]
        self._pending: set[Future[tuple[int, MarkedCopy]]] = set()

    def __enter__(self) -> Self:
        self._refill()
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def __iter__(self) -> Iterator[tuple[int, MarkedCopy]]:
        """Each copy's index and its marks, as soon as it is done, so that a slow copy holds up no other."""
        try:
            for drawing in self._drawing:
                drawing.result()
            while self._pending:
                done, self._pending = wait(self._pending, return_when=FIRST_COMPLETED)
                self._refill()
                yield from (future.result() for future in done)
        except BrokenProcessPool:
            raise CannotGrade(
                "A worker was killed. Nothing is lost: grade again, with fewer --jobs."
            ) from None

    def _refill(self) -> None:
        """Hand the workers more copies. Each is read only now, so that few are in memory at once."""
        for index, readings in islice(self._copies, self._ahead - len(self._pending)):
            self._pending.add(self._pool.submit(_mark, index, readings))


# In a worker process: what it marks with, a lock for each test, and the folder of all its scratch folders.
_marker: Marker
_draw_locks: list[Lock]
_scratch: str


def _start(marker: Marker, draw_locks: list[Lock]) -> None:
    global _marker, _draw_locks, _scratch
    _marker, _draw_locks = marker, draw_locks
    _scratch = tempfile.tempdir = tempfile.mkdtemp(prefix="autograder-")
    Finalize(None, shutil.rmtree, (_scratch, True), exitpriority=0)
    Finalize(None, marker.sandbox.close, exitpriority=1)
    threading.Thread(target=_follow_parent, daemon=True).start()
    signal.signal(signal.SIGINT, lambda *_: _abandon())


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _abandon()


def _abandon() -> None:
    """End this worker at once. Its sandbox sees it go, and ends the students' processes."""
    shutil.rmtree(_scratch, ignore_errors=True)
    os._exit(1)


def _draw(index: int) -> None:
    with _draw_locks[index]:
        _marker.prepare(*_marker.tests[index])


def _mark(index: int, readings: Sequence[Reading]) -> tuple[int, MarkedCopy]:
    # Wait for the cases that another worker is still drawing, rather than draw them twice.
    for lock in _draw_locks:
        with lock:
            pass
    return index, _marker.mark(readings)
