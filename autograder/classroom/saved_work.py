"""The files that students' pages save on the link.

Each file has a revision, which is the time of its last save in milliseconds. A page says which revision it
started from, so that it cannot write over what another computer saved since: it must merge first.
Beside the current `files` are `earlier_files`, which are older states, and `late_files`, which came while
their stage was closed.
"""

import hashlib
import json
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from autograder.classroom.store import Database
from autograder.intake.archives import MEGABYTE
from autograder.messages import say
from autograder.model import Refusal

LARGEST_FILE_MB = 20
LARGEST_FOLDER_MB = 100
MOST_FILES = 300
LONGEST_PATH = 200
# An earlier state of a file is kept once in each such period, as far as these limits for one student allow.
EARLIER_EVERY_MS = 5 * 60 * 1000
MOST_EARLIER, EARLIER_MB = 60, 40
Table = Literal["files", "late_files", "earlier_files"]


@dataclass(frozen=True)
class SavedFile:
    """A file without its content. Its `typed_digest` is empty once it is removed."""

    path: str
    revision: int
    typed_digest: str
    size: int

    @property
    def is_removed(self) -> bool:
        return not self.typed_digest

    @property
    def saved_at(self) -> float:
        return self.revision / 1000


@dataclass(frozen=True)
class LateFile:
    """A file that came while its stage was closed.

    It `is_stale` if it started from an older state than the saved one, whose later work it may then lack.
    """

    student: str
    path: str
    came_at: float
    is_stale: bool

    @property
    def path_beside(self) -> str:
        """A path for it that leaves the saved file in place."""
        own = PurePosixPath(self.path)
        label = f"{say('site.link.other-computer-label')}_{datetime.fromtimestamp(self.came_at):%m%d-%H%M%S}"
        return str(own.with_stem(f"{own.stem}_{label}"))


class Conflict(Refusal):
    """The file was saved from elsewhere since the revision that this save started from."""


class TooLarge(Refusal):
    """The save would take a student's folder past one of its limits."""


def listing(database: Database, student: str, table: Table = "files") -> dict[str, SavedFile]:
    """A student's files by path, those that they removed included."""
    rows = database.execute(
        f"SELECT path, revision, typed_digest, size FROM {table} WHERE student = ?", (student,)
    )
    return {row[0]: SavedFile(*row) for row in rows}


def students_with_work(database: Database) -> set[str]:
    return {student for (student,) in database.execute("SELECT DISTINCT student FROM files")}


def content_of(database: Database, student: str, path: str, table: Table = "files") -> bytes | None:
    query = f"SELECT content FROM {table} WHERE student = ? AND path = ? AND typed_digest != ''"
    row = database.execute(query, (student, path)).fetchone()
    return zlib.decompress(row[0]) if row else None


def save(database: Database, student: str, path: str, content: bytes | None, based_on: int) -> int:
    """Save a file, or remove it if `content` is None, and return its new revision."""
    present = listing(database, student).get(path)
    # A save is sent again if its answer was lost on the way.
    if content == content_of(database, student, path):
        return present.revision if present else 0
    if present and present.revision > based_on:
        raise Conflict(say("link.refusal.conflict"))
    if content is not None:
        _check_limits(database, student, path, content)
    revision = max(_now_in_ms(), based_on + 1)
    is_a_new_period = present and present.revision // EARLIER_EVERY_MS != revision // EARLIER_EVERY_MS
    if content is None or is_a_new_period:
        _keep_earlier(database, student, path)
    _put(database, "files", student, path, revision, based_on, content)
    return revision


def save_late(database: Database, student: str, path: str, content: bytes, based_on: int) -> bool:
    """Keep apart a file whose stage is closed. Returns False if nothing more was typed in it."""
    present = listing(database, student).get(path)
    if present and present.typed_digest == typed_digest(content):
        return False
    _check_limits(database, student, path, content)
    # The one that it replaces may have come from another computer.
    _keep_earlier(database, student, path, "late_files")
    _put(database, "late_files", student, path, _now_in_ms(), based_on, content)
    return True


def accept_late(database: Database, late: LateFile, path: str) -> None:
    """Make a late file the current one at `path`, which is its own or a new one."""
    student = late.student
    if (content := content_of(database, student, late.path, "late_files")) is None:
        return
    based_on = present.revision if (present := listing(database, student).get(path)) else 0
    _keep_earlier(database, student, path)
    _put(database, "files", student, path, max(_now_in_ms(), based_on + 1), based_on, content)
    database.execute("DELETE FROM late_files WHERE student = ? AND path = ?", (student, late.path))


def refuse_late(database: Database, late: LateFile) -> None:
    _keep_earlier(database, late.student, late.path, "late_files")
    database.execute("DELETE FROM late_files WHERE student = ? AND path = ?", (late.student, late.path))


def all_late(database: Database) -> dict[tuple[str, str], LateFile]:
    """The class's late files, by their student and their path."""
    rows = database.execute(
        """SELECT student, path, late.revision, late.based_on < coalesce(files.revision, 0)
        FROM late_files AS late LEFT JOIN files USING (student, path)"""
    )
    return {
        (student, path): LateFile(student, path, revision / 1000, bool(is_stale))
        for student, path, revision, is_stale in rows
    }


def whole_folder(database: Database, student: str) -> Iterator[tuple[str, bytes]]:
    """All that the link holds of a student, by a name for a zip. Late and earlier files are in folders."""
    folders: dict[Table, str] = {
        "files": "",
        "late_files": say("link.folder.late") + "/",
        "earlier_files": say("link.folder.earlier") + "/{time:%Y-%m-%d %H.%M.%S}/",
    }
    for table, folder in folders.items():
        query = f"SELECT path, revision, content FROM {table} WHERE student = ? AND typed_digest != ''"
        for path, revision, content in database.execute(query, (student,)):
            yield folder.format(time=datetime.fromtimestamp(revision / 1000)) + path, zlib.decompress(content)


def typed_digest(content: bytes) -> str:
    """A digest of what was typed in a file. Running a notebook does not change it, nor does an empty cell."""
    try:
        sources = ["".join(cell["source"]) for cell in json.loads(content)["cells"]]
        content = json.dumps([source for source in sources if source]).encode()
    except (ValueError, TypeError, KeyError, RecursionError):
        pass  # It is no notebook, so all of it counts.
    return hashlib.sha256(content).hexdigest()[:32]


def is_valid_path(path: str) -> bool:
    """Whether a path stays within a folder, wherever the teacher unzips it."""
    has_plain_parts = all(part.strip(". ") for part in path.split("/"))
    return has_plain_parts and len(path) <= LONGEST_PATH and "\\" not in path and min(path) >= " "


def _check_limits(database: Database, student: str, path: str, content: bytes) -> None:
    held = [*listing(database, student).values(), *listing(database, student, "late_files").values()]
    others = [file for file in held if file.path != path]
    # A removed file leaves a row, which tells the student's other computers. Those rows are limited too.
    if sum(not file.is_removed for file in others) >= MOST_FILES or len(others) >= 10 * MOST_FILES:
        raise TooLarge(say("link.refusal.too-many-files", most=MOST_FILES))
    if sum(file.size for file in others) + len(content) > LARGEST_FOLDER_MB * MEGABYTE:
        raise TooLarge(say("link.refusal.folder-too-large", megabytes=LARGEST_FOLDER_MB))


def _put(
    database: Database,
    table: Table,
    student: str,
    path: str,
    revision: int,
    based_on: int,
    content: bytes | None,
) -> None:
    stored = (
        ("", 0, b"") if content is None else (typed_digest(content), len(content), zlib.compress(content, 1))
    )
    values = (student, path, revision, based_on, *stored)
    database.execute(f"REPLACE INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?)", values)


def _keep_earlier(database: Database, student: str, path: str, table: Table = "files") -> None:
    """Copy a file to the earlier ones, and drop the oldest of those that pass the limits."""
    current = f"SELECT * FROM {table} WHERE student = ? AND path = ? AND typed_digest != ''"
    database.execute(f"REPLACE INTO earlier_files {current}", (student, path))
    query = "SELECT rowid, size FROM earlier_files WHERE student = ? ORDER BY rowid DESC"
    total = 0
    for rank, (row_id, size) in enumerate(database.execute(query, (student,)).fetchall()):
        total += size
        if rank >= MOST_EARLIER or total > EARLIER_MB * MEGABYTE:
            database.execute("DELETE FROM earlier_files WHERE rowid = ?", (row_id,))


def _now_in_ms() -> int:
    return int(time.time() * 1000)
