"""What the desk keeps between requests: the course as it was read, and each class's gradebook."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.gradebook.book import Book, course_directory
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.scale import follow_scales
from autograder.messages import say
from autograder.model import CannotGrade, Refusal
from autograder.results.publish import Published, publish
from autograder.results.spreadsheet import Scaling

# How long a change waits for another writer, and how long after the last change `results/` is written.
PATIENCE_SECONDS = 5
QUIET_SECONDS = 3
SCALING = "scaling"


@dataclass
class _OpenBook:
    """`file` tells a gradebook that was deleted or restored. `followed` are the masters that it has met."""

    book: Book
    file: int | None
    followed: set[Assignment] = field(default_factory=set)


class OpenCourse:
    def __init__(self, root: Path, log: logging.Logger) -> None:
        self.root, self.log = root, log
        self._course, self._dates = Course(root), self._course_dates()
        self._books: dict[str, _OpenBook] = {}
        self._timers: dict[tuple[str, str], threading.Timer] = {}
        self._lock = threading.Lock()

    @property
    def course(self) -> Course:
        """Read again if the teacher has edited it."""
        with self._lock:
            if (dates := self._course_dates()) != self._dates:
                self._course, self._dates = Course(self.root), dates
            return self._course

    def classroom(self, name: str) -> Classroom:
        classroom = Classroom.named(self.root, name)
        if not classroom.folder.is_dir():
            raise Refusal(say("desk.error.no-class", name=name))
        return classroom

    @contextmanager
    def book(self, class_name: str, *, to_write: bool = False) -> Iterator[Book]:
        classroom = self.classroom(class_name)
        with self._lock:
            known = self._books.get(classroom.name)
            if known is None or known.file != _file_of(classroom):
                book = Book(course_directory(classroom))
                known = self._books[classroom.name] = _OpenBook(book, _file_of(classroom))
        with ExitStack() as stack:
            if to_write:
                stack.enter_context(classroom.locked(patience=PATIENCE_SECONDS))
            yield stack.enter_context(known.book.session())

    def ledger(self, book: Book, stage: str) -> Ledger:
        ledger = Ledger(book, self.course.assignment(stage))
        with self._lock:
            followed = self._books[book.classroom.name].followed
            if ledger.assignment not in followed:
                ledger.follow_master()
                follow_scales(ledger)
                followed.add(ledger.assignment)
        return ledger

    def ledgers(self, book: Book) -> list[Ledger]:
        """Of the stages at which this class has a copy."""
        begun = book.stages()
        return [self.ledger(book, stage) for stage in self.course.assignments if stage in begun]

    def publish(self, class_name: str, stage: str) -> Published:
        with self.book(class_name) as book:
            return publish(self.ledger(book, stage), book.classroom.results(stage), scaling_of(book))

    def publish_soon(self, class_name: str, stage: str) -> None:
        """Once the teacher pauses. The timer is no daemon, so a server that stops lets it finish."""
        timer = threading.Timer(QUIET_SECONDS, self._publish_unasked, (class_name, stage))
        timer.daemon = False
        with self._lock:
            if earlier := self._timers.get((class_name, stage)):
                earlier.cancel()
            self._timers[class_name, stage] = timer
            timer.start()

    def _publish_unasked(self, class_name: str, stage: str) -> None:
        try:
            self.publish(class_name, stage)
        except (CannotGrade, OSError) as error:
            # The marks are safe, and a download will write the results again, or say why it cannot.
            self.log.warning("The results of %s are not up to date: %s", stage, error)

    def _course_dates(self) -> dict[Path, int]:
        patterns = ("source/*/*.ipynb", "release/*/*.ipynb", "casos/*")
        return {path: path.stat().st_mtime_ns for pattern in patterns for path in self.root.glob(pattern)}


def scaling_of(book: Book) -> Scaling:
    return Scaling(**book.setting(SCALING, {}))


def explained(error: Exception) -> str:
    """A sentence for the teacher. A rare cause keeps the terminal's words."""
    return error.sentence if isinstance(error, Refusal) else say("desk.error.other", cause=error)


def _file_of(classroom: Classroom) -> int | None:
    path = classroom.folder / "gradebook.db"
    return path.stat().st_ino if path.exists() and path.stat().st_size else None
