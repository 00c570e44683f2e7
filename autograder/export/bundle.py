"""Gather the modules that some code imports into an archive, for a machine where nothing is installed."""

import ast
import base64
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from autograder.disk import zipped

_AUTOGRADER_HOME = Path(__file__).parents[2]
# The course's folders that hold solutions or wrong variants of them. They are never exported.
PRIVATE = ("exercises", "source", "tests")
# The student's side names these, but never needs them in an export: they run a class's copies and the desk,
# and extend an installed JupyterLab.
TEACHERS_ONLY = ("autograder.run.cells", "autograder.desk", "autograder.lab_extension")


def imported_by(statements: Iterable[ast.AST]) -> Iterator[str]:
    """The modules that these statements may import. `from a import b` gives `a` and also `a.b`."""
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            yield statement.module
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)


def closure(root: Path, modules: Iterable[str], *, lazy: bool) -> dict[str, Path | None]:
    """Find all that these modules import, directly or not, including themselves.

    The result maps each module's name to its file, or to None unless it belongs to the grader or to the
    course at `root`. Imports inside functions are followed only if `lazy` is true.
    """
    found: dict[str, Path | None] = {}
    pending = list(modules)
    while pending:
        name = pending.pop()
        if not name or name in found:
            continue
        found[name] = file = _file_of(root, name)
        pending.append(name.rpartition(".")[0])
        if file:
            tree = ast.parse(file.read_bytes())
            pending += imported_by(ast.walk(tree) if lazy else tree.body)
    return found


def library(root: Path, modules: Iterable[str]) -> dict[str, bytes]:
    """The files that `modules` need from the grader and the course, by their path in an archive.

    Their packages' data files are included. One that is named after a module, such as `a.csv` beside `a.py`,
    is included only if that module is.
    """
    files = {}
    found = {name: file for name, file in closure(root, modules, lazy=True).items() if file}
    for name, file in found.items():
        data = _data_of(file.parent) if file.stem == "__init__" else ()
        for path in (file, *data):
            reader = path.with_suffix(".py")
            if reader in found.values() or not reader.exists():
                files[path.relative_to(_home(root, name)).as_posix()] = path.read_bytes()
    return files


def packed(files: Mapping[str, bytes]) -> str:
    """Zip these files and encode the archive as lines of base 64, to be embedded in a script."""
    return base64.encodebytes(zipped(files)).decode()


def _home(root: Path, module: str) -> Path:
    return _AUTOGRADER_HOME if module.partition(".")[0] == "autograder" else root


def _file_of(root: Path, module: str) -> Path | None:
    """The file of a module of the grader or of the course.

    None for any other module, and for a private one.
    """
    parts = module.split(".")
    if parts[0] in PRIVATE or module.startswith(TEACHERS_ONLY):
        return None
    path = _home(root, module).joinpath(*parts)
    # In `from a import B`, B is a class. On Windows and macOS, looking for `B.py` would find `b.py`.
    if not module.islower():
        return None
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


def _data_of(package: Path) -> Iterator[Path]:
    """The data files of a package, in its folder and in the subfolders that are not packages themselves."""
    for path in package.iterdir():
        if path.name.startswith((".", "__")) or path.suffix in (".py", ".po") or path.name == "casos":
            continue
        if path.is_file():
            yield path
        elif not (path / "__init__.py").exists():
            yield from _data_of(path)
