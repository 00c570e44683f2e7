"""What the desk keeps between requests: the course as it was read, and each class's gradebook."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from autograder.classroom.filing import Filer
from autograder.classroom.status import is_running
from autograder.classroom.store import Store
from autograder.course import Course
from autograder.course.watching import WatchedCourse
from autograder.desk.link_servers import LinkServers
from autograder.gradebook.book import Gradebook
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.stage import StageRecord, begun_stages
from autograder.messages import say
from autograder.model import CannotGrade, Refusal
from autograder.results.publish import Results, publish

# How long after the teacher's last change `results/` is written.
QUIET_SECONDS = 3
FILING_SECONDS = 3


class OpenCourse:
    """The course that the desk serves. Requests use it from several threads."""

    def __init__(self, root: Path, log: logging.Logger) -> None:
        self.root, self.log = root, log
        # The class whose copies are being graded, if any. Its folder must stay where it is meanwhile.
        self.grading: Classroom | None = None
        # It is held while results are written, which would make a renamed class's old folder again.
        self.publishing = threading.RLock()
        self.links = LinkServers()
        self._filers: dict[Classroom, Filer] = {}
        self._watched = WatchedCourse(root)
        self._gradebooks: dict[str, Gradebook] = {}
        self._timers: dict[tuple[str, str], threading.Timer] = {}
        self._lock = threading.Lock()

    @property
    def course(self) -> Course:
        return self._watched.course

    def gradebook(self, class_name: str) -> Gradebook:
        """The gradebook of a class that exists."""
        classroom, course = Classroom.named(self.root, class_name), self.course
        if not classroom.folder.is_dir():
            raise Refusal(say("desk.error.no-class", name=class_name))
        with self._lock:
            known = self._gradebooks.get(classroom.name)
            if known is None or known.course is not course:
                known = self._gradebooks[classroom.name] = Gradebook(course, classroom)
            return known

    @contextmanager
    def reading(self, asked: Mapping[str, str]) -> Iterator[StageRecord]:
        """The record of the request's "class" and "stage", to read."""
        gradebook = self.gradebook(asked["class"])
        with gradebook.reading() as record:
            yield StageRecord(record, gradebook.course.assignment(asked["stage"]))

    @contextmanager
    def writing(self, asked: Mapping[str, str]) -> Iterator[StageRecord]:
        """The record of the request's "class" and "stage", to change. Its results are written soon after."""
        gradebook = self.gradebook(asked["class"])
        with gradebook.writing() as record:
            yield StageRecord(record, gradebook.course.assignment(asked["stage"]))
        self.publish_soon(asked["class"], asked["stage"])

    def publish(self, class_name: str, stage: str) -> Results:
        with self.publishing:
            return publish(self.gradebook(class_name), stage)

    def publish_soon(self, class_name: str, stage: str = "") -> None:
        """Write the results of a stage, or of all stages, once the teacher pauses."""
        timer = threading.Timer(QUIET_SECONDS, self._publish_unasked, (class_name, stage))
        # A server that stops then lets the timer finish.
        timer.daemon = False
        with self._lock:
            if earlier := self._timers.get((class_name, stage)):
                earlier.cancel()
            self._timers[class_name, stage] = timer
            timer.start()

    def keep_filing(self) -> None:
        """Every few seconds, grade and record the waiting hand-ins of each class whose link is stopped."""
        logged: set[str] = set()
        while True:
            for classroom in (Classroom(self.root), *Classroom.all_in(self.root)):
                store = Store(classroom)
                try:
                    if store.file.exists() and not is_running(store):
                        filer = self._filers.setdefault(classroom, Filer(store))
                        filer.catch_up(self.gradebook(classroom.name))
                except Exception as error:  # Whatever is wrong with one class, the others are filed.
                    if str(error) not in logged:
                        self.log.warning("The link's copies were not filed: %s", error)
                    logged.add(str(error))
            time.sleep(FILING_SECONDS)

    def _publish_unasked(self, class_name: str, stage: str) -> None:
        """Write results in the background.

        A failure is only logged: the marks are safe, and a download draws the results again.
        """
        try:
            with self.publishing, (gradebook := self.gradebook(class_name)).reading() as record:
                begun = begun_stages(record)
            for name, assignment in gradebook.course.assignments.items():
                has_results = name in begun or gradebook.classroom.results(name).exists()
                if stage in ("", name) and has_results and not assignment.fault:
                    for fault in self.publish(class_name, name).faults:
                        self.log.warning(fault)
        except (CannotGrade, OSError) as error:
            self.log.warning("The results are not up to date: %s", error)
