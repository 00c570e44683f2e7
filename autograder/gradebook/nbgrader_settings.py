"""nbgrader's settings for a class: the address of its gradebook, and the places of its folders."""

import glob
import re
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory
from sqlalchemy import URL
from traitlets.config.loader import Config, PyFileConfigLoader

from autograder.gradebook.classroom import CLASSES, Classroom
from autograder.model import CannotGrade

# nbgrader's names for the folders that hold one class's work.
STEPS = ("submitted", "autograded", "feedback")


def configure_class(c: Config, classroom: Classroom) -> None:
    """Point nbgrader at a class. The masters and the release stay the course's."""
    if classroom.name or "db_url" not in c.CourseDirectory:
        # nbgrader would put the path in the address as it is, where `%20` stands for a space.
        path = classroom.gradebook_file.absolute()
        c.CourseDirectory.db_url = URL.create("sqlite", database=str(path)).render_as_string()
    if classroom.name:
        for step in STEPS:
            c.CourseDirectory[f"{step}_directory"] = str(Path(CLASSES, classroom.name, step))


def settings_of(classroom: Classroom) -> Any:
    """nbgrader's `CourseDirectory` for a class, from the course's `nbgrader_config.py` if it has one."""
    config, root = Config(), classroom.root
    if (root / "nbgrader_config.py").is_file():
        try:
            config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
        except Exception as error:
            raise CannotGrade(f"{root / 'nbgrader_config.py'}: {error!r}") from None
    config.CourseDirectory.root = str(root)
    if classroom_of(CourseDirectory(config=config)).name:
        # The environment chose a class for nbgrader's own commands, and it may not be this one.
        for option in ("db_url", *(f"{step}_directory" for step in STEPS)):
            del config.CourseDirectory[option]
    configure_class(config, classroom)
    return CourseDirectory(config=config)


def classroom_of(settings: Any) -> Classroom:
    """The class that nbgrader's `CourseDirectory` points at."""
    match Path(settings.autograded_directory).parts:
        case (folder, name, _) if folder == CLASSES:
            return Classroom(Path(settings.root), name)
    return Classroom(Path(settings.root))


def student_folder(settings: Any, step: str, student_id: str, stage: str) -> Path:
    """A student's folder for a stage, in one of `STEPS`."""
    return Path(settings.format_path(getattr(settings, f"{step}_directory"), student_id, stage))


def student_folders(settings: Any, step: str, stage: str) -> dict[str, Path]:
    """The folders that exist for a stage in one of `STEPS`, by student id."""
    # No path can hold this character, so it shows where the student's id goes.
    before, _, after = str(student_folder(settings, step, "\0", stage)).partition("\0")
    paths = sorted(glob.glob(f"{glob.escape(before)}*{glob.escape(after)}"))  # noqa: PTH207
    return {
        path.removeprefix(before).removesuffix(after): Path(path) for path in paths if Path(path).is_dir()
    }


_format_path = CourseDirectory.format_path


def _format_path_escaping_the_step(
    settings: Any, nbgrader_step: str, student_id: str, assignment_id: str, escape: bool = False
) -> Any:
    step = re.escape(nbgrader_step) if escape else nbgrader_step
    return _format_path(settings, step, student_id, assignment_id, escape)


# nbgrader makes regular expressions of its folders' names without escaping them, so it would find no copy in
# `classes/1re A (NSI)/submitted`. No setting chooses the class that does this.
CourseDirectory.format_path = _format_path_escaping_the_step
