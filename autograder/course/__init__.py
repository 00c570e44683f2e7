"""Read a course from the teacher's folder. Build, grade and export all see it through `Course`."""

from functools import cached_property
from pathlib import Path

from autograder.course.assignment import Assignment, read_course_notebook
from autograder.course.settings import CONFIG_FILE, Settings
from autograder.course.several import SeveralNotebooks
from autograder.messages import language, language_for, use_language
from autograder.model import CannotGrade
from autograder.notebook import Notebook


class Course:
    """A course's folder, with its assignments in `source/` and its lessons in `notebooks/`.

    A stage is the name of one assignment, such as `03_vote`. Its master is the teacher's solved notebook,
    `source/03_vote/03_vote.ipynb`. A course that was written for nbgrader may have other names and folders.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        # The paths that the sandbox must hide from students' code, since they hold the solutions.
        self.private: tuple[Path, ...] = (root,)

    @classmethod
    def around(cls, start: Path = Path()) -> "Course":
        """Find the course that `start` is in: the nearest folder, there or above, that has masters."""
        for folder in (start.absolute(), *start.absolute().parents):
            is_configured = (folder / CONFIG_FILE).is_file()
            if (folder / "source").is_dir() or (is_configured and Settings.of(folder).stages()):
                return cls(folder)
        raise CannotGrade("no source/ folder here or above: run this command in a clone of the course")

    def set_language(self) -> None:
        """Switch messages to the course's language, unless the user has asked for another.

        nbgrader and Jupyter need this call: they may start outside the course's folder, and miss its
        `course.toml`.
        """
        if (code := language_for(self.root)) != language():
            use_language(code)

    @cached_property
    def settings(self) -> Settings:
        return Settings.of(self.root)

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        """All the assignments, by stage, in order.

        A master is only read when something in it is first needed.
        """
        return {stage: self._assignment_of(stage) for stage in self.settings.stages()}

    def _assignment_of(self, stage: str) -> Assignment:
        settings = self.settings
        parts = [Assignment(settings, stage, name) for name in settings.graded_notebooks(stage)]
        return parts[0] if len(parts) == 1 else SeveralNotebooks(settings, stage, stage, parts)

    @cached_property
    def buildable(self) -> dict[str, Assignment]:
        """What `build` and `export` work on: the notebooks that bear their folder's name, by stage."""
        parts = (part for assignment in self.assignments.values() for part in assignment.parts)
        return {part.stage: part for part in parts if part.notebook == part.stage}

    @property
    def releasable(self) -> dict[str, Assignment]:
        """The buildable assignments that every student may get: all but the tests that have variants."""
        return {stage: each for stage, each in self.buildable.items() if not each.declares_variants}

    @property
    def readable_assignments(self) -> dict[str, Assignment]:
        """The buildable assignments whose master can be read, by stage.

        Use these to search the whole course, so that one damaged master does not stop the other stages.
        """
        return {stage: assignment for stage, assignment in self.buildable.items() if not assignment.fault}

    def assignments_with(self, answer: str) -> list[Assignment]:
        """The assignments in whose master an answer cell of this name is written, and not just taken.

        If none has, the cell may be in a master that cannot be read: CannotGrade then names that fault.
        """
        masters = self.readable_assignments.values()
        found = [each for each in masters if answer in each.answers and answer not in each.taken_ids]
        if not found:
            for assignment in self.buildable.values():
                if assignment.fault:
                    raise CannotGrade(assignment.fault)
        return found

    def assignment(self, stage: str) -> Assignment:
        """The assignment of this stage. An unknown name raises CannotGrade, with the list of known ones."""
        if stage not in self.assignments:
            raise CannotGrade(f"No assignment is named {stage}. Assignments: {', '.join(self.assignments)}.")
        return self.assignments[stage]

    def check_releasable(self, stage: str) -> None:
        """Refuse to give every student a test that has variants."""
        if self.assignment(stage).declares_variants:
            raise CannotGrade(f"{stage} has variants. Hand it out with: autograder export subjects {stage}")

    @property
    def lessons(self) -> list[str]:
        """The names of the notebooks in `notebooks/`, in order and without their extension."""
        return [path.stem for path in sorted(self.root.glob("notebooks/*.ipynb"))]

    def lesson(self, name: str) -> Notebook:
        return read_course_notebook(self.root / "notebooks" / f"{name}.ipynb")
