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
    """A file without its content. `typed` is a digest of what was typed in it, and is empty once removed."""

    path: str
    revision: int
    typed: str
    size: int

    @property
    def is_removed(self) -> bool:
        return not self.typed

    @property
    def saved_at(self) -> float:
        return self.revision / 1000


class Conflict(Refusal):
    """The file was saved from elsewhere since the revision that this save started from."""


class TooLarge(Refusal):
    """The save would take a student's folder past one of its limits."""


def listing(database: Database, student: str, table: Table = "files") -> dict[str, SavedFile]:
    """A student's files by path, those that they removed included."""
    rows = database.execute(f"SELECT path, revision, typed, size FROM {table} WHERE student = ?", (student,))
    return {row[0]: SavedFile(*row) for row in rows}


def students_with_work(database: Database) -> set[str]:
    return {student for (student,) in database.execute("SELECT DISTINCT student FROM files")}


def content_of(database: Database, student: str, path: str, table: Table = "files") -> bytes | None:
    query = f"SELECT content FROM {table} WHERE student = ? AND path = ? AND typed != ''"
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
    _put(database, "files", student, path, revision, content)
    return revision


def save_late(database: Database, student: str, path: str, content: bytes) -> bool:
    """Keep apart a file whose stage is closed. Returns False if nothing more was typed in it."""
    present = listing(database, student).get(path)
    if present and present.typed == typed_digest(content):
        return False
    _check_limits(database, student, path, content)
    # The one that it replaces may have come from another computer.
    _keep_earlier(database, student, path, "late_files")
    _put(database, "late_files", student, path, _now_in_ms(), content)
    return True


def accept_late(database: Database, student: str, path: str) -> None:
    """Make a late file the current one, if there is one."""
    if (content := content_of(database, student, path, "late_files")) is None:
        return
    present = listing(database, student).get(path)
    _keep_earlier(database, student, path)
    _put(database, "files", student, path, max(_now_in_ms(), present.revision + 1 if present else 0), content)
    database.execute("DELETE FROM late_files WHERE student = ? AND path = ?", (student, path))


def all_late(database: Database) -> dict[tuple[str, str], float]:
    """When each of the class's late files came, by its student and its path."""
    rows = database.execute("SELECT student, path, revision FROM late_files")
    return {(student, path): revision / 1000 for student, path, revision in rows}


def whole_folder(database: Database, student: str) -> Iterator[tuple[str, bytes]]:
    """All that the link holds of a student, by a name for a zip. Late and earlier files are in folders."""
    folders: dict[Table, str] = {
        "files": "",
        "late_files": say("link.folder.late") + "/",
        "earlier_files": say("link.folder.earlier") + "/{time:%Y-%m-%d %H.%M.%S}/",
    }
    for table, folder in folders.items():
        query = f"SELECT path, revision, content FROM {table} WHERE student = ? AND typed != ''"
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
    database: Database, table: Table, student: str, path: str, revision: int, content: bytes | None
) -> None:
    stored = (
        ("", 0, b"") if content is None else (typed_digest(content), len(content), zlib.compress(content, 1))
    )
    database.execute(f"REPLACE INTO {table} VALUES (?, ?, ?, ?, ?, ?)", (student, path, revision, *stored))


def _keep_earlier(database: Database, student: str, path: str, table: Table = "files") -> None:
    """Copy a file to the earlier ones, and drop the oldest of those that pass the limits."""
    database.execute(
        f"REPLACE INTO earlier_files SELECT * FROM {table} WHERE student = ? AND path = ? AND typed != ''",
        (student, path),
    )
    query = "SELECT rowid, size FROM earlier_files WHERE student = ? ORDER BY rowid DESC"
    total = 0
    for rank, (row_id, size) in enumerate(database.execute(query, (student,)).fetchall()):
        total += size
        if rank >= MOST_EARLIER or total > EARLIER_MB * MEGABYTE:
            database.execute("DELETE FROM earlier_files WHERE rowid = ?", (row_id,))


def _now_in_ms() -> int:
    return int(time.time() * 1000)
