"""Routes `nbgrader autograde`, `nbgrader generate_feedback` and Formgrader's buttons through this grader."""

import os
import re
import sysconfig
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from traitlets import Bool
from traitlets.config import Config

from autograder.course import Course
from autograder.grade.command import notices
from autograder.grade.grading import grade_class
from autograder.grade.pages import feedback_page
from autograder.gradebook.autograded import read_kept, restored_marks
from autograder.gradebook.book import open_gradebook, read_entries
from autograder.gradebook.cells import register
from autograder.gradebook.records import REMOVED_FILE
from autograder.model import CannotGrade


def configure_grading(c: Config) -> None:
    """Call it after `configure_release`."""
    c.Autograde.exporter_class = GradeCopies
    c.GenerateFeedback.exporter_class = WriteFeedback
    c.GenerateFeedback.preprocessors = []
    c.GenerateAssignment.preprocessors = [
        RegisterCells if step is SaveCells else step for step in c.GenerateAssignment.preprocessors
    ]
    _find_alembic()


def _find_alembic() -> None:
    """nbgrader runs `alembic` by name to make a gradebook, and the environment may not be activated."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = path + os.pathsep + scripts


class RegisterCells(SaveCells):  # type: ignore[misc]
    """Like its parent, but a question may be added or removed after copies were graded."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, keys = self.parent.parent.coursedir, resources["nbgrader"]
        kernelspec = nb.metadata.get("kernelspec", {})
        with open_gradebook(course) as book:
            removed = register(
                book, Path(course.root), keys["assignment"], keys["notebook"], nb.cells, kernelspec
            )
        if removed:
            self.log.warning(f"No longer in the master: {', '.join(removed)}. See {REMOVED_FILE}.")
        return nb, resources


class GradeCopies(Exporter):
    """Takes the copies out of the hands of nbgrader's `Autograde`, and grades them.

    The exporter is the one part that configuration can put between the search for copies and the loop
    over them. That loop skips a renamed notebook, and deletes the earlier result of a copy that fails.
    """

    unconfined = Bool(False, help="Run students' code with all of the teacher's rights.").tag(config=True)

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        self._converter, self._course = parent, parent.coursedir
        parent.assignments = {}
        try:
            self._grade(self._course.assignment_id)
        except CannotGrade as error:
            parent.log.error(str(error))
            raise NbGraderException(str(error)) from None

    def _grade(self, stage: str) -> None:
        log, course = self._converter.log, Course(Path(self._course.root))
        folders = {
            student: folder for student, folder in self._submitted(stage) if self._is_due(student, stage)
        }
        if not self._converter.create_student:
            with open_gradebook(self._course) as book:
                if unknown := sorted(folders.keys() - {student.id for student in book.students}):
                    raise CannotGrade(f"Not in the gradebook: {', '.join(unknown)}.")
        settings = CourseDirectory(config=self.config, root=self._course.root)
        graded = grade_class(course, stage, folders, confined=not self.unconfined, settings=settings)
        for row in graded.rows:
            score = (
                "no mark" if row.score is None else f"{row.score:g} / {course.assignment(stage).maximum:g}"
            )
            waiting = f", {row.waiting:g} left to mark" if row.waiting else ""
            log.info(" ".join([f"{row.student.id}: {row.status}, {score}{waiting}.", *row.remarks]))
        for notice in notices(graded):
            log.warning(notice)
        if ungraded := [row.student.id for row in graded.rows if row.score is None]:
            raise CannotGrade(f"Not graded: {', '.join(ungraded)}.")

    def _submitted(self, stage: str) -> list[tuple[str, Path]]:
        course = self._course
        pattern = Path(course.format_path(course.submitted_directory, course.student_id, stage))
        names = course.format_path(course.submitted_directory, "(?P<student>.*)", stage, escape=True)
        folders = sorted(Path(pattern.anchor).glob(str(pattern.relative_to(pattern.anchor))))
        return [
            (found["student"], folder) for folder in folders if (found := re.fullmatch(names, str(folder)))
        ]

    def _is_due(self, student: str, stage: str) -> bool:
        """nbgrader's rule: with no --force, only a new copy is graded."""
        course = self._course
        if student in course.student_id_exclude.split(","):
            return False
        done = course.format_path(course.autograded_directory, student, stage)
        if self._converter.force or not Path(done, f"{stage}.ipynb").exists():
            return True
        handed_in = course.get_existing_timestamp(
            course.format_path(course.submitted_directory, student, stage)
        )
        if handed_in != course.get_existing_timestamp(done):
            return True
        self._converter.log.info(f"{student}: already graded. Add --force to grade again.")
        return False


class WriteFeedback(Exporter):
    """The page that `autograder grade` writes, with the marks and comments now in the gradebook."""

    file_extension = ".html"

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> Any:
        course = self.parent.coursedir  # type: ignore[union-attr]
        stage, student = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        kept = read_kept(Path(filename))
        assignment = Course(Path(course.root)).assignment(stage)
        with open_gradebook(course) as book:
            entry = read_entries(book, stage, [student]).get(student)
            if not (kept and entry):
                raise CannotGrade(f"{filename} has no marks: grade this copy again.")
            marked = entry.with_teachers_marks(restored_marks(kept), assignment)
        return feedback_page(marked, assignment), {**resources, "output_extension": self.file_extension}
