"""A class's folder: where its gradebook, its handed-in files and its results are."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.disk import DEVICE_NAME, NOT_IN_FILE_NAMES, write_atomically
from autograder.intake.archives import Ungradable, copy_allowance, list_zip, open_zip
from autograder.intake.files import Files
from autograder.messages import say
from autograder.model import Refusal

CLASSES = "classes"
# A deleted class waits in this folder of classes/, from where it can be restored.
DELETED = ".deleted"
LONGEST_NAME = 60


@dataclass(frozen=True)
class Classroom:
    """`root` is the course's folder. The class with no name lives there, the others in `classes/NAME/`."""

    root: Path
    name: str = ""

    @classmethod
    def named(cls, root: Path, name: str) -> "Classroom":
        """The class of this name, whether or not it exists yet. Letter case is ignored, as some disks do."""
        name = checked_name(name)
        known = (each for each in cls.all_in(root) if each.name.casefold() == name.casefold())
        return next(known, cls(root, name))

    @classmethod
    def all_in(cls, root: Path) -> list["Classroom"]:
        """The course's classes, but for the one with no name."""
        return [cls(root, name) for name in class_names_in(root / CLASSES)]

    @classmethod
    def all_with_unnamed(cls, root: Path) -> list["Classroom"]:
        """The course's classes, with the one that has no name if it has a gradebook."""
        return cls.all_in(root) + ([cls(root)] if cls(root).gradebook_file.exists() else [])

    @property
    def folder(self) -> Path:
        return self.root / CLASSES / self.name if self.name else self.root

    @property
    def gradebook_file(self) -> Path:
        return self.folder / "gradebook.db"

    def results(self, stage: str) -> Path:
        return self.folder / "results" / stage

    def zip_of(self, digest: str) -> Path:
        """Where the handed-in files that have this digest are kept."""
        return self.folder / "versions" / f"{digest}.zip"

    def keep(self, files: Files) -> None:
        """Store handed-in files for good. Do it before the record refers to them: a spare zip is harmless."""
        if not files.digest:
            return
        with suppress(Refusal):
            if self.kept_files(files.digest).digest == files.digest:
                return
        write_atomically(self.zip_of(files.digest), files.zipped(), durable=True)

    def kept_files(self, digest: str) -> Files:
        """Read back what `keep` stored. It raises a `Refusal` if the zip is lost or damaged."""
        path = self.zip_of(digest)
        with suppress(Ungradable), open_zip(path, path.name) as archive:
            if (files := Files.read(list_zip(archive, copy_allowance()))).contents:
                return files
        raise Refusal(say("refusal.version-lost", file=path))

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Wait until no other process is drawing this class's folders, lest an older state be drawn last."""
        from filelock import FileLock

        with FileLock(self.folder / "gradebook.results.lock"):
            yield


def checked_name(name: str) -> str:
    """A class's name as its folder bears it. A name that some disks refuse is refused here."""
    name = unicodedata.normalize("NFC", name.strip())
    if name and not _can_name_a_class(name):
        raise Refusal(say("refusal.class-name", name=name, most=LONGEST_NAME))
    return name


def class_names_in(folder: Path) -> list[str]:
    names = (unicodedata.normalize("NFC", path.name) for path in folder.glob("*") if path.is_dir())
    return sorted(filter(_can_name_a_class, names))


def _can_name_a_class(name: str) -> bool:
    # nbgrader looks for copies with glob patterns, in which square brackets have a meaning.
    has_bad_sign = NOT_IN_FILE_NAMES.search(name) or "[" in name or "]" in name or not name.isprintable()
    # The desk's addresses write "-" for the class with no name.
    return not (has_bad_sign or DEVICE_NAME.fullmatch(name) or name == "-") and len(name) <= LONGEST_NAME
