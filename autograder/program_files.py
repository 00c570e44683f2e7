"""Find the program that a `TestSuite` names: files on disk, or code that was given as text."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.casebook import canonical_name
from autograder.messages import say
from autograder.model import CannotGrade
from autograder.run.languages import CODE_SUFFIXES, PROGRAM_SUFFIXES, PYTHON
from autograder.run.plan import Files, Folder


@dataclass(frozen=True)
class ProgramFile:
    """A program at `path`, and the `files` of its folder, among which it has the name of that path."""

    path: Path
    files: Files


def programs_named(target: Path, files: Iterable[str]) -> list[str]:
    """Select the file names that the target of a `TestSuite` stands for.

    A target with no extension stands for that program in every language, and `EP7_6` also finds `EP07_06`.
    """
    suffixes = [target.suffix.lower()] if target.suffix else PROGRAM_SUFFIXES
    namesakes = [file for file in files if canonical_name(Path(file).stem) == canonical_name(target.stem)]
    return [file for suffix in suffixes for file in namesakes if Path(file).suffix.lower() == suffix]


def programs_on_disk(target: Path) -> list[ProgramFile]:
    """The program files that a target stands for. Raises CannotGrade if there is none."""
    try:
        if target.suffix and target.is_file():
            names = [target.name]
        else:
            names = programs_named(target, [file.name for file in sorted(target.parent.glob("*.*"))])
    except (OSError, ValueError):
        names = []
    if not names:
        raise CannotGrade(say("suite.no-file", path=target))
    return [ProgramFile(target.parent / name, Folder(target.parent)) for name in names]


def program_from_text(target: Path, code: str) -> ProgramFile:
    """A program with this code, as if it were the file `target`. Nothing is written, so no work is replaced.

    It is in Python unless the target has another extension, and it finds the modules of the target's folder.
    """
    if not target.name:
        raise CannotGrade(say("suite.bad-target"))
    path = target if target.suffix else target.with_suffix(PYTHON.suffix)
    folder = Folder(path.parent)
    modules = {name: folder[name] for name in folder if name.lower().endswith(CODE_SUFFIXES)}
    return ProgramFile(path, {**modules, path.name: code.encode(errors="replace")})
