"""Routes `nbgrader autograde`, `nbgrader generate_feedback` and Formgrader's buttons through this grader."""

import os
import sysconfig
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter, NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from traitlets import Bool, Enum
from traitlets.config import Config

from autograder.course import Course
from autograder.grade.command import notices
from autograder.grade.exchange import configure_exchange
from autograder.grade.grading import configured_sandbox, grade_class
from autograder.gradebook.book import Book, classroom_of, configure_class, student_folders
from autograder.gradebook.cells import register
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.people import Member
from autograder.gradebook.records import REMOVED_FILE
from autograder.gradebook.scale import follow_scales
from autograder.model import CannotGrade
from autograder.results.pages import feedback_page
from autograder.run.sandbox import SANDBOXES

# nbgrader's commands and Formgrader work on the class that this variable names.
CLASS_VARIABLE = "AUTOGRADER_CLASS"


def configure_grading(c: Config) -> None:
    """Call it after `configure_release`."""
    c.Autograde.exporter_class = GradeCopies
    c.GenerateFeedback.exporter_class = WriteFeedback
    c.GenerateFeedback.preprocessors = []
    c.GenerateAssignment.preprocessors = [
        RegisterCells if step is SaveCells else step for step in c.GenerateAssignment.preprocessors
    ]
    c.GenerateAssignment.exporter_class = ReleaseMaster
    # Formgrader's page for a copy. nbgrader chooses the folder of templates, and leaves the file to us.
    c.HTMLExporter.extra_template_paths = [str(Path(__file__).with_name("templates"))]
    c.HTMLExporter.template_file = "formgrader.html.j2"
    configure_exchange(c)
    if name := os.environ.get(CLASS_VARIABLE):
        classroom = Classroom.named(Path(c.CourseDirectory.root), name)
        classroom.folder.mkdir(parents=True, exist_ok=True)
        configure_class(c, classroom)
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
        with Book(course).session() as book:
            removed = register(
                book.nbgrader,
                book.classroom.folder,
                keys["assignment"],
                keys["notebook"],
                nb.cells,
                kernelspec,
            )
        if removed:
            self.log.warning(f"No longer in the master: {', '.join(removed)}. See {REMOVED_FILE}.")
        return nb, resources


class ReleaseMaster(NotebookExporter):
    """Releases the master alone. A draft beside it would be handed out, or fail and cost the release."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        for folder, notebooks in parent.assignments.items():
            masters = [path for path in notebooks if Path(path).stem == Path(folder).name]
            if masters:
                for path in sorted({*notebooks} - {*masters}):
                    parent.log.warning(f"Not released, as an assignment is one notebook: {path}")
                parent.assignments[folder] = masters


class GradeCopies(Exporter):
    """Takes the copies out of the hands of nbgrader's `Autograde`, and grades them.

    The exporter is the one part that configuration can put between the search for copies and the loop
    over them. That loop skips a renamed notebook, and deletes the earlier result of a copy that fails.
    """

    sandbox = Enum(["", *SANDBOXES], "", help="By default, Linux's where it works.").tag(config=True)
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
        submitted = student_folders(
            self._course, self._course.submitted_directory, self._course.student_id, stage
        )
        folders = {student: folder for student, folder in submitted.items() if self._is_due(student, stage)}
        if not self._converter.create_student:
            with Book(self._course).session() as book:
                if unknown := sorted(folders.keys() - {student.id for student in book.nbgrader.students}):
                    raise CannotGrade(f"Not in the gradebook: {', '.join(unknown)}.")
        settings = CourseDirectory(config=self.config, root=self._course.root)
        name, sandbox = classroom_of(settings).name, configured_sandbox(self.config)
        graded = grade_class(course, stage, folders, class_name=name, sandbox=sandbox, settings=settings)
        for row in (row for row in graded.rows if row.student.id in graded.statuses):
            score = (
                "no mark" if row.score is None else f"{row.score:g} / {course.assignment(stage).maximum:g}"
            )
            waiting = f", {row.waiting:g} left to mark" if row.waiting else ""
            log.info(" ".join([f"{row.student.id}: {row.status}, {score}{waiting}.", *row.remarks]))
        for notice in notices(graded):
            log.warning(notice)
        if ungraded := sorted(each for each, status in graded.statuses.items() if not status.gradable):
            raise CannotGrade(f"Not graded: {', '.join(ungraded)}.")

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
        settings = self.parent.coursedir  # type: ignore[union-attr]
        stage, student = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        assignment = Course(Path(settings.root)).assignment(stage)
        with Book(settings).session() as book:
            ledger = Ledger(book, assignment)
            ledger.follow_master()
            follow_scales(ledger)
            if not (entry := ledger.entries([student]).get(student)):
                raise CannotGrade(f"{filename} has no marks: grade this copy again.")
            marked = ledger.copy(ledger.members.get(student) or Member(student, student), entry)
        return feedback_page(marked, assignment), {**resources, "output_extension": self.file_extension}
