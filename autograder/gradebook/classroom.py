"""Where a class keeps its gradebook, its copies and its results."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.disk import DEVICE_NAME
from autograder.messages import say
from autograder.model import Refusal

CLASSES = "classes"
# nbgrader puts its folders' names in patterns, unescaped.
CLASS_NAME = re.compile(r"\w([\w .°-]{0,58}\w)?")


@dataclass(frozen=True)
class Classroom:
    """`root` is the course's folder. The class with no name lives there, the others in `classes/NAME/`."""

    root: Path
    name: str = ""

    @classmethod
    def named(cls, root: Path, name: str) -> "Classroom":
        """Letter case makes no other class, as some disks ignore it."""
        name = unicodedata.normalize("NFC", name.strip())
        if name and (DEVICE_NAME.fullmatch(name) or not CLASS_NAME.fullmatch(name)):
            raise Refusal(
                f"{name!r} cannot name a class: use letters, digits, spaces and hyphens, 60 at most.",
                say("refusal.class-name"),
            )
        known = (each for each in cls.all_in(root) if each.name.casefold() == name.casefold())
        return next(known, cls(root, name))

    @classmethod
    def all_in(cls, root: Path) -> list["Classroom"]:
        """Those that have a name."""
        names = (
            unicodedata.normalize("NFC", path.name) for path in root.glob(f"{CLASSES}/*") if path.is_dir()
        )
        return [cls(root, name) for name in sorted(names) if CLASS_NAME.fullmatch(name)]

    @property
    def folder(self) -> Path:
        return self.root / CLASSES / self.name if self.name else self.root

    @property
    def submitted(self) -> Path:
        return self.folder / "submitted"

    def results(self, stage: str) -> Path:
        return self.folder / "results" / stage

    def worksheet(self, stage: str) -> Path:
        """The last of Moodle's worksheets that the teacher gave, as it was given."""
        return self.folder / "versions" / f"{stage}.worksheet.csv"

    @contextmanager
    def locked(self, part: str = "marks", patience: float = -1) -> Iterator[None]:
        """One writer at a time, across processes. By default it waits for its turn."""
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / f"gradebook.{part}.lock", timeout=patience):
                yield
        except Timeout:
            raise Refusal(say("refusal.busy")) from None
