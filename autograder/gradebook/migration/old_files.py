"""Read the handed-in files that format 2 kept, and save what the upgrade is about to replace."""

import hashlib
import io
import sqlite3
import tempfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from autograder.disk import write_atomically, zipped
from autograder.gradebook.folders import MARKER
from autograder.intake.archives import Ungradable, copy_allowance, list_zip, open_zip
from autograder.intake.files import Files


def old_digest(files: Files) -> str:
    """The name that format 2 gave to these files. Unlike today's digest, it ignores their folders."""
    parts = [
        hashlib.sha256(entry.name.encode() + b"\0" + data).digest() for entry, data in files.contents.items()
    ]
    return hashlib.sha256(b"".join(sorted(parts))).hexdigest()[:16] if parts else ""


def files_in_old_zip(path: Path) -> Files:
    """The files of a version's zip, or no file if the zip is lost or damaged."""
    if not path.is_file():
        return Files({})
    try:
        with open_zip(io.BytesIO(path.read_bytes()), path.name) as archive:
            return Files.read(list_zip(archive, copy_allowance()))
    except Ungradable:
        return Files({})


def holds_nothing_else(folder: Path, files: Files) -> bool:
    """Whether a folder holds no file but these, not even a hidden one or a stamp of nbgrader's exchange."""
    present = [path for path in folder.rglob("*") if not path.is_dir() and path != folder / MARKER]
    return len(present) == len(files.contents)


def back_up(folder: Path, database: Path | None, notebooks: Iterable[Path]) -> None:
    """Zip the old gradebook with its notebooks of `autograded/`, which are about to be drawn anew.

    The zip's name comes from its content. So an upgrade that is tried again makes no second zip, and one that
    follows a restored gradebook overwrites no earlier zip.
    """
    files = {database.name: _snapshot(database)} if database else {}
    for path in notebooks:
        if path.is_file():
            place = path.relative_to(folder if path.is_relative_to(folder) else path.anchor)
            files[place.as_posix()] = path.read_bytes()
    content = zipped(files)
    name = f"gradebook.before-upgrade-{hashlib.sha256(content).hexdigest()[:8]}.zip"
    write_atomically(folder / name, content, durable=True)


def _snapshot(database: Path) -> bytes:
    """The database as it was last committed.

    SQLite must do the copying: on POSIX systems, to open and close the file here would release the lock that
    the upgrade's transaction holds on it.
    """
    with tempfile.TemporaryDirectory() as folder:
        snapshot = Path(folder, database.name)
        with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(snapshot)) as target:
            source.backup(target)
        return snapshot.read_bytes()
