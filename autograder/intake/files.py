"""The files of one version of a copy: a zip in `versions/` for ever, and `submitted/` while it counts."""

import hashlib
import io
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.disk import write_atomically
from autograder.intake.archives import Entry, Ungradable, copy_allowance, list_folder
from autograder.intake.platforms import TIMESTAMP

# nbgrader's exchange adds these to a copy, for its lateness and to address its feedback.
STAMPS = ((TIMESTAMP,), ("submission_secret.txt",))
# A zip holds no date before 1980.
OLDEST_DATE = 400_000_000


@dataclass(frozen=True)
class Files:
    contents: list[tuple[Entry, bytes]]

    @classmethod
    def read(cls, entries: Sequence[Entry]) -> "Files":
        """All that can be read within a copy's limits."""
        contents, allowance = [], copy_allowance()
        for entry in entries:
            with suppress(Ungradable):
                if entry.name:
                    allowance.spend(entry.size)
                    contents.append((entry, entry.read()))
        return cls(contents)

    @classmethod
    def in_folder(cls, folder: Path) -> "Files":
        entries = []
        with suppress(Ungradable, FileNotFoundError):
            for entry in list_folder(folder, copy_allowance()):
                entries.append(entry)
        return cls.read(entries)

    @cached_property
    def digest(self) -> str:
        """Of the student's own files. Empty if there is none."""
        parts = [
            hashlib.sha256(entry.name.encode() + b"\0" + data).digest()
            for entry, data in self.contents
            if entry.path not in STAMPS
        ]
        return hashlib.sha256(b"".join(sorted(parts))).hexdigest()[:16] if parts else ""

    @property
    def stamps(self) -> list[tuple[Entry, bytes]]:
        return [(entry, data) for entry, data in self.contents if entry.path in STAMPS]

    def zip_into(self, path: Path) -> None:
        content = io.BytesIO()
        with ZipFile(content, "w") as archive:
            for name, (entry, data) in {"/".join(each[0].path): each for each in self.contents}.items():
                member = ZipInfo(name, time.localtime(max(entry.modified, OLDEST_DATE))[:6])
                archive.writestr(member, data, ZIP_DEFLATED, 1)
        write_atomically(path, content.getvalue())

    def lay_in(self, folder: Path) -> None:
        """In place of what the folder holds. Dates are kept, since they choose between notebooks."""
        draft = folder.with_name(f".{folder.name}.part")
        shutil.rmtree(draft, ignore_errors=True)
        try:
            for entry, data in self.contents:
                path = draft.joinpath(*entry.path)
                if not path.is_relative_to(draft) or ".." in path.parts[len(draft.parts) :]:
                    raise OSError(path)
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    file.write(data)
                os.utime(path, (entry.modified, entry.modified))
        except OSError:
            # This disk refuses one of the names, or takes two for one. The grader reads a zip as well.
            shutil.rmtree(draft, ignore_errors=True)
            self.zip_into(draft / f"{folder.name}.zip")
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
