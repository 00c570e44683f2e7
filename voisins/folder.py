"""Lay the course in a student's folder."""

from collections.abc import Iterator
from pathlib import Path

from autograder import installed_cases

CONTENTS_PAGE = "00_sommaire.ipynb"


def material() -> Path:
    """Where `notebooks/` and `release/` are: inside the package once installed, beside it in a clone."""
    package = Path(__file__).parent
    return package / "course" if (package / "course").is_dir() else package.parent


def course_files() -> Iterator[tuple[Path, Path]]:
    """Each file and its place in the folder. Sorted by name, a lesson comes just before its assignment."""
    for lesson in sorted(material().glob("notebooks/*.ipynb")):
        yield lesson, Path(lesson.name if lesson.name == CONTENTS_PAGE else f"{lesson.stem}_cours.ipynb")
    for file in sorted(material().glob("release/*/*")):
        if file.suffix == ".ipynb":
            yield file, Path(f"{file.stem}_devoir.ipynb")
        # A program here was written by running a notebook, and may be someone's answer.
        elif file.is_file() and file.suffix != ".py":
            yield file, Path(file.name)
    for file in sorted(installed_cases().glob("*.*")):
        yield file, Path(file.parent.name, file.name)


def lay(folder: Path) -> list[Path]:
    """Add what is missing, and return it. A file that is there is never touched."""
    added = []
    for source, place in course_files():
        target = folder / place
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            file = target.open("xb")
        except FileExistsError:
            continue
        try:
            with file:
                file.write(source.read_bytes())
        except BaseException:
            # Half a file would pass for the student's own next time, and never be mended.
            target.unlink()
            raise
        added.append(target)
    return added
