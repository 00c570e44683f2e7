"""A course that a server keeps open, while the teacher may edit it."""

import threading
from contextlib import suppress
from pathlib import Path

from autograder.course import Course
from autograder.course.settings import CONFIG_FILE
from autograder.course.variants import VARIANTS
from autograder.model import CannotGrade


class WatchedCourse:
    """Gives the same `Course` for as long as its files have not changed. Any thread may use it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._course = Course(root)
        self._dates = self._course_dates()
        self._lock = threading.Lock()

    @property
    def course(self) -> Course:
        """The course, read again if the teacher has edited it."""
        with self._lock:
            if (dates := self._course_dates()) != self._dates:
                self._course, self._dates = Course(self.root), dates
            return self._course

    def _course_dates(self) -> dict[Path, int]:
        """When each notebook, casebook and file of settings was last changed."""
        paths = [
            *self.root.glob("casos/*"),
            *self.root.glob(f"{VARIANTS}/*/*/**/*.*"),
            *self.root.glob("notebooks/*.ipynb"),
            *self.root.glob(CONFIG_FILE),
        ]
        # A fault in the settings is reported by whatever reads the course next.
        with suppress(CannotGrade):
            for step in ("source", "release"):
                folders = self._course.settings.folders(step).values()
                paths += [path for folder in folders for path in folder.glob("*.ipynb")]
        return {path: path.stat().st_mtime_ns for path in paths}
