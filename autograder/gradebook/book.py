"""Opens a class's gradebook, with nbgrader's own settings and classes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbgrader import api, dbutil
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import NullPool, create_engine, inspect
from sqlalchemy.exc import SQLAlchemyError
from traitlets.config.loader import Config, PyFileConfigLoader

from autograder.gradebook.classroom import CLASSES, Classroom
from autograder.gradebook.tables import Setting, Table
from autograder.model import CannotGrade

# The folders of nbgrader's that hold one class's work.
STEPS = ("submitted", "autograded", "feedback")


def configure_class(c: Config, classroom: Classroom) -> None:
    """Point nbgrader at a named class. The masters and the release stay the course's."""
    c.CourseDirectory.db_url = f"sqlite:///{(classroom.folder / 'gradebook.db').absolute()}"
    for step in STEPS:
        c.CourseDirectory[f"{step}_directory"] = str(Path(CLASSES, classroom.name, step))


def course_directory(classroom: Classroom) -> Any:
    """nbgrader's settings, read as it reads them, for the places of the gradebook and of `autograded/`."""
    config, root = Config(), classroom.root
    if (root / "nbgrader_config.py").is_file():
        try:
            config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
        except Exception as error:
            raise CannotGrade(f"{root / 'nbgrader_config.py'}: {error!r}") from None
    config.CourseDirectory.root = str(root)
    if classroom.name:
        configure_class(config, classroom)
    elif classroom_of(CourseDirectory(config=config)).name:
        # The environment chose a class for nbgrader's own commands.
        for option in ("db_url", *(f"{step}_directory" for step in STEPS)):
            del config.CourseDirectory[option]
    return CourseDirectory(config=config)


def classroom_of(settings: Any) -> Classroom:
    """The class that nbgrader's `CourseDirectory` points at."""
    match Path(settings.autograded_directory).parts:
        case (folder, name, _) if folder == CLASSES:
            return Classroom(Path(settings.root), name)
    return Classroom(Path(settings.root))


def student_folders(settings: Any, directory: str, students: str, stage: str) -> dict[str, Path]:
    """By student id, in one of nbgrader's directories. `students` is an id or a pattern."""
    pattern = Path(settings.format_path(directory, students, stage))
    names = settings.format_path(directory, "(?P<student>.*)", stage, escape=True)
    folders = sorted(Path(pattern.anchor).glob(str(pattern.relative_to(pattern.anchor))))
    return {found["student"]: folder for folder in folders if (found := re.fullmatch(names, str(folder)))}


class Book:
    """A class's gradebook. Use it within `with book.session():`, from any thread."""

    def __init__(self, settings: Any) -> None:
        self.settings, self.classroom = settings, classroom_of(settings)
        self.classroom.folder.mkdir(parents=True, exist_ok=True)
        with self._reporting():
            _stamp_if_new(settings.db_url)
            self.nbgrader = api.Gradebook(settings.db_url, settings.course_id)
            Table.metadata.create_all(self.nbgrader.engine)
        self.nbgrader.close()
        self.db = self.nbgrader.db
        # Reading a row back after each commit would cost a query each.
        self.db.configure(expire_on_commit=False)

    @contextmanager
    def session(self) -> Iterator["Book"]:
        """What was not committed is dropped at the end, and the file is closed."""
        with self._reporting(), self.nbgrader:
            yield self

    def place(self, step: str, student_id: str, stage: str) -> Path:
        """A student's folder in one of `STEPS`."""
        return Path(self.settings.format_path(getattr(self.settings, f"{step}_directory"), student_id, stage))

    def submitted(self, stage: str) -> dict[str, Path]:
        """The stage's folders in `submitted/`, by student id."""
        return student_folders(self.settings, self.settings.submitted_directory, "*", stage)

    def stages(self) -> set[str]:
        """Those that have a copy."""
        names = self.db.query(api.Assignment.name).filter(api.Assignment.submissions.any())
        return {name for (name,) in names}

    def setting(self, key: str, default: Any = None) -> Any:
        row = self.db.get(Setting, key)
        return default if row is None else row.value

    def change_setting(self, key: str, value: Any) -> None:
        self.db.merge(Setting(key=key, value=value))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except SQLAlchemyError as error:
            raise CannotGrade(
                f"Cannot use the gradebook {self.settings.db_url}: {getattr(error, 'orig', error)}."
            ) from None


def _stamp_if_new(url: str) -> None:
    """nbgrader starts another Python, for three seconds, to learn the version of a new gradebook."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            from alembic.migration import MigrationContext
            from alembic.script import ScriptDirectory

            MigrationContext.configure(connection).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")
