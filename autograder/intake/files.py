"""The content of the files that one student handed in, read into memory."""

import hashlib
import io
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.intake.archives import Entry, Ungradable, copy_allowance, list_folder, unreadable_entry
from autograder.notebook import as_text

# nbgrader's exchange adds these two files to a copy: one dates it, and one addresses its feedback.
TIMESTAMP_FILE, SECRET_FILE = "timestamp.txt", "submission_secret.txt"
STAMP_PATHS = ((TIMESTAMP_FILE,), (SECRET_FILE,))
LONGEST_STAMP = 200
# A zip holds no date before 1980.
OLDEST_DATE = 400_000_000
MOST_UNREAD = 20


@dataclass(frozen=True)
class UnreadFile:
    """A file that could not be read, and so cannot be kept. Its `cause` still matters when grading again."""

    path: Sequence[str]
    cause: str
    is_too_deep: bool

    @property
    def entry(self) -> Entry:
        return replace(unreadable_entry(tuple(self.path), self.cause), is_too_deep=self.is_too_deep)


@dataclass(frozen=True)
class Files:
    """A student's own files, each with its bytes, and the text of the two files that the exchange adds."""

    contents: Mapping[Entry, bytes]
    timestamp: str = ""
    secret: str = ""
    unread: Sequence[UnreadFile] = ()

    @classmethod
    def read(cls, entries: Iterable[Entry]) -> "Files":
        """Read the files that can be read, as far as the limits of one copy allow."""
        contents: dict[Entry, bytes] = {}
        stamps: dict[tuple[str, ...], str] = dict.fromkeys(STAMP_PATHS, "")
        allowance, unread = copy_allowance(), []
        for entry in entries:
            try:
                if entry.path in stamps:
                    stamps[entry.path] = as_text(entry.read()).strip()[:LONGEST_STAMP]
                elif entry.name:
                    allowance.spend(entry.size)
                    contents[entry] = entry.read()
            except Ungradable as failure:
                unread.append(UnreadFile(entry.path, failure.cause, entry.is_too_deep))
        return cls(contents, stamps[TIMESTAMP_FILE,], stamps[SECRET_FILE,], unread[:MOST_UNREAD])

    @classmethod
    def in_folder(cls, folder: Path) -> "Files":
        entries = []
        with suppress(Ungradable, FileNotFoundError):
            for entry in list_folder(folder, copy_allowance()):
                entries.append(entry)
        return cls.read(entries)

    @cached_property
    def digest(self) -> str:
        """A name for these files, made from their paths and their bytes. It is empty if there is no file."""
        parts = [
            hashlib.sha256("/".join(entry.path).encode() + b"\0" + data).digest()
            for entry, data in self.contents.items()
        ]
        return hashlib.sha256(b"".join(sorted(parts))).hexdigest()[:32] if parts else ""

    @property
    def in_memory(self) -> dict[Entry, Entry]:
        """For each file, an entry that can still be read once its zip is closed."""
        return {entry: replace(entry, load=partial(bytes, data)) for entry, data in self.contents.items()}

    def zipped(self) -> bytes:
        """The student's own files as a zip. Their dates are kept, since they choose between notebooks."""
        by_name = {"/".join(entry.path): entry for entry in self.contents}
        content = io.BytesIO()
        with ZipFile(content, "w") as archive:
            for name, entry in by_name.items():
                member = ZipInfo(name, time.localtime(max(entry.modified, OLDEST_DATE))[:6])
                archive.writestr(member, self.contents[entry], ZIP_DEFLATED, 1)
        return content.getvalue()
