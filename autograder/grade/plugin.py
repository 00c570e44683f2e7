"""Routes `nbgrader autograde`, `nbgrader generate_feedback` and Formgrader's buttons through this grader."""

import os
import sysconfig
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter, NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from traitlets import Bool, Enum
from traitlets.config import Config

from autograder.course import Course
from autograder.grade.exchange import configure_exchange
from autograder.grade.export_plugin import ExportFinalMarks
from autograder.grade.grading import configured_sandbox, grade_class
from autograder.grade.request import Regrade, Request
from autograder.grade.terminal import notices
from autograder.gradebook import mirror
from autograder.gradebook.book import Gradebook
from autograder.gradebook.cells import register_cells
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.nbgrader_settings import classroom_of, configure_class, student_folders
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.students import Roster
from autograder.intake.status import Status
from autograder.model import CannotGrade
from autograder.results.pages import feedback_page
from autograder.run.sandbox import SANDBOXES

# nbgrader's commands and Formgrader work on the class that this variable names.
CLASS_VARIABLE = "AUTOGRADER_CLASS"
NOT_GRADED = (Status.UNREADABLE, Status.WRONG_ASSIGNMENT)


def configure_grading(c: Config) -> None:
    """Send nbgrader's grading, feedback and export through this grader. Call it after `configure_release`."""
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
    c.ExportApp.plugin_class = ExportFinalMarks
    classroom = Classroom.named(Path(c.CourseDirectory.root), os.environ.get(CLASS_VARIABLE, ""))
    classroom.folder.mkdir(parents=True, exist_ok=True)
    configure_class(c, classroom)
    _find_alembic()


def _find_alembic() -> None:
    """Put `alembic` on the PATH. nbgrader runs it by name, and the environment may not be activated."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = path + os.pathsep + scripts


class RegisterCells(SaveCells):  # type: ignore[misc]
    """nbgrader's `SaveCells`, except that a question may be added or removed after copies were graded."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        settings, keys = self.parent.parent.coursedir, resources["nbgrader"]
        stage, kernelspec = keys["assignment"], nb.metadata.get("kernelspec", {})
        with _gradebook_of(settings).writing() as record:
            register_cells(record, settings.course_id, stage, keys["notebook"], nb.cells, kernelspec)
            mirror.forget_master(record, stage)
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
        log, gradebook = (
            self._converter.log,
            _gradebook_of(CourseDirectory(config=self.config, root=self._course.root)),
        )
        if not self._converter.create_student:
            self._refuse_unknown_students(gradebook, stage)
        # nbgrader's rule: with no --force, only a new copy is graded.
        regrade = Regrade(self._is_wanted, only_collected=not self._converter.force)
        request = Request(stage, gradebook.classroom.name, regrade=regrade, accepts_no_gradable_copy=True)
        sandbox = configured_sandbox(self.config)
        summary = grade_class(
            gradebook.course, request, sandbox=sandbox, nbgrader_settings=gradebook.settings
        )
        maximum = gradebook.course.assignment(stage).maximum
        for student_id, final in summary.copies.items():
            score = "no mark" if final.score is None else f"{final.score:g} / {maximum:g}"
            waiting = f", {final.waiting:g} left to mark" if final.waiting else ""
            log.info(" ".join([f"{student_id}: {final.copy.status}, {score}{waiting}.", *final.remarks]))
        if regrade.only_collected:
            log.info("Copies that were already graded are left as they are. Add --force to grade them again.")
        for notice in (*notices(summary), *gradebook.draw([stage])):
            log.warning(notice)
        if ungraded := sorted(each for each, status in summary.statuses.items() if status in NOT_GRADED):
            raise CannotGrade(f"Not graded: {', '.join(ungraded)}.")

    def _is_wanted(self, student_id: str) -> bool:
        """Whether nbgrader's `--student` and its list of exclusions select this student."""
        is_excluded = student_id in self._course.student_id_exclude.split(",")
        return fnmatchcase(student_id, self._course.student_id) and not is_excluded

    def _refuse_unknown_students(self, gradebook: Gradebook, stage: str) -> None:
        with gradebook.reading() as record:
            known = Roster(record).rows
        submitted = filter(self._is_wanted, student_folders(self._course, "submitted", stage))
        if unknown := sorted(set(submitted) - known.keys()):
            raise CannotGrade(f"Not in the gradebook: {', '.join(unknown)}.")


class WriteFeedback(Exporter):
    """Gives `nbgrader generate_feedback` the page that `autograder grade` writes, with today's marks."""

    file_extension = ".html"

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> Any:
        stage, student_id = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        gradebook = _gradebook_of(self.parent.coursedir)  # type: ignore[union-attr]
        assignment = gradebook.course.assignment(stage)
        with gradebook.reading() as record:
            view = StageRecord(record, assignment)
            student = view.roster.students.get(student_id)
            if student is None or not (final := view.copy(student)).is_handed_in:
                raise CannotGrade(f"{filename} has no marks: grade this copy again.")
        return feedback_page(final, assignment), {**resources, "output_extension": self.file_extension}


def _gradebook_of(settings: Any) -> Gradebook:
    """The gradebook that nbgrader's `CourseDirectory` points at."""
    return Gradebook(Course(Path(settings.root)), classroom_of(settings), settings)
