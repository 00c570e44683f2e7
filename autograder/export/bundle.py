"""Gathers the modules that some code imports, for a machine where nothing is installed."""

import ast
import base64
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from autograder.disk import zipped

_AUTOGRADER_HOME = Path(__file__).parents[2]
# Solutions and wrong variants live there.
PRIVATE = ("exercises", "source", "tests")


def imported_by(statements: Iterable[ast.AST]) -> Iterator[str]:
    """What these statements may load: `from a import b` gives `a` and `a.b`."""
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            yield statement.module
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)


def closure(root: Path, modules: Iterable[str], *, lazy: bool) -> dict[str, Path | None]:
    """These modules and all that they import, with the file of those that are ours or the course's.

    Imports inside functions count only if `lazy`.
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
    """The files behind `modules`, with their packages' data, by their path in an archive.

    Data named after a module, as `a.csv` beside `a.py`, comes only with that module.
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
    """A zip archive as lines of base 64."""
    return base64.encodebytes(zipped(files)).decode()


def _home(root: Path, module: str) -> Path:
    return _AUTOGRADER_HOME if module.partition(".")[0] == "autograder" else root


def _file_of(root: Path, module: str) -> Path | None:
    parts = module.split(".")
    if parts[0] in PRIVATE:
        return None
    path = _home(root, module).joinpath(*parts)
    # `from a import B` may name a class, which a file system blind to letter case would take for `b.py`.
    if not module.islower():
        return None
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


def _data_of(package: Path) -> Iterator[Path]:
    for path in package.iterdir():
        if path.name.startswith((".", "__")) or path.suffix in (".py", ".po") or path.name == "casos":
            continue
        if path.is_file():
            yield path
        elif not (path / "__init__.py").exists():
            yield from _data_of(path)
