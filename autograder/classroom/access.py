"""Which paths of a student's folder are closed to them just now."""

from functools import lru_cache

from autograder.classroom.openings import Openings
from autograder.course import Course
from autograder.export.site.material import stage_of_lesson
from autograder.export.site.names import assignment_file, lesson_file


def shown_stages(course: Course, openings: Openings) -> list[str]:
    return [stage for stage in course.buildable if openings[stage].is_shown]


class Withheld:
    """The paths at which a student can neither read nor save: `if path in Withheld(course, openings, id)`.

    `paths` are those of closed assignments and hidden lessons. `with_grace`, an assignment that has only just
    closed is not among them.
    """

    def __init__(self, course: Course, openings: Openings, student: str, with_grace: bool = False) -> None:
        self.paths: set[str] = set()
        closed = []
        for stage, lessons in _lessons_by_stage(course).items():
            opening = openings[stage]
            if not (opening.takes_saves_from(student) if with_grace else opening.is_open_for(student)):
                closed.append(assignment_file(course.root, stage))
            if not opening.is_shown:
                self.paths.update(lessons)
        self.paths.update(closed)
        # A copy that the page set aside, or that JupyterLab made, holds the statement too.
        self._copies = tuple(path.removesuffix(".ipynb") + sign for path in closed for sign in "_-")

    def __contains__(self, path: str) -> bool:
        return path in self.paths or (path.startswith(self._copies) and path.endswith(".ipynb"))


@lru_cache(1)
def _lessons_by_stage(course: Course) -> dict[str, list[str]]:
    """The paths of each stage's lessons in a student's folder."""
    lessons: dict[str, list[str]] = {stage: [] for stage in course.buildable}
    for name in course.lessons:
        if stage := stage_of_lesson(name, course.releasable):
            lessons[stage].append(lesson_file(course.root, name))
    return lessons
