"""List the files of a folder or a zip, within limits. Nothing is unpacked on disk."""

import io
import os
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.intake.status import Status
from autograder.messages import say

MEGABYTE = 2**20
LARGEST_FILE = 50 * MEGABYTE
DEEPEST_ZIP = 2
CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini"}
ZIP_ERRORS = (BadZipFile, EOFError, NotImplementedError, OSError, ValueError, zlib.error)
ENCRYPTED, UTF8_NAME = 0x1, 0x800
NOTEBOOK_NAME = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
# Moodle dates every file at the moment of the download, a few seconds apart.
SAME_MOMENT = 60


class Ungradable(Exception):
    """This copy, or this file of it, cannot be graded. The message is the cause."""

    def __init__(self, cause: str, status: Status = Status.UNREADABLE) -> None:
        super().__init__(cause)
        self.status = status


@dataclass
class Allowance:
    """How many files, and how many unpacked megabytes, a class or a copy may hold."""

    files: int
    megabytes: int
    files_seen: int = 0
    bytes_seen: int = 0

    def spend(self, size: int) -> None:
        self.files_seen += 1
        self.bytes_seen += size
        if self.files_seen > self.files:
            raise Ungradable(say("archive.too-many-files", most=self.files))
        if self.bytes_seen > self.megabytes * MEGABYTE:
            raise Ungradable(say("archive.too-large", megabytes=self.megabytes))


class_allowance = partial(Allowance, files=100_000, megabytes=4000)
copy_allowance = partial(Allowance, files=5000, megabytes=200)


@dataclass(frozen=True)
class Entry:
    """A file. A folder is listed too, with "" for its last part, since an empty one may be a student's."""

    path: tuple[str, ...]
    size: int = 0
    modified: float = 0
    load: Callable[[], bytes] = bytes

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def label(self) -> str:
        return say("quoted", text="/".join(self.path))

    def below(self, depth: int) -> "Entry":
        return replace(self, path=self.path[depth:])

    def read(self) -> bytes:
        if self.size > LARGEST_FILE:
            raise Ungradable(
                say("archive.file-too-large", file=self.label, megabytes=LARGEST_FILE // MEGABYTE)
            )
        try:
            return self.load()
        except ZIP_ERRORS as error:
            raise Ungradable(say("archive.file-damaged", file=self.label)) from error


def stem_of(name: str) -> str:
    return NOTEBOOK_NAME.sub("", name) if NOTEBOOK_NAME.search(name) else Path(name).stem


def latest(entries: Sequence[Entry]) -> Entry:
    """The newest file or, among those of the same moment, the last by name: `x`, `x (2)`, `x (10)`."""
    newest = max(entry.modified for entry in entries)
    return max((entry for entry in entries if newest - entry.modified <= SAME_MOMENT), key=_natural_order)


def _natural_order(entry: Entry) -> list[str]:
    return [re.sub(r"\d+", lambda number: number[0].zfill(12), stem_of(part).lower()) for part in entry.path]


def list_folder(folder: Path, allowance: Allowance, above: tuple[str, ...] = ()) -> Iterator[Entry]:
    for child in sorted(os.scandir(folder), key=lambda child: child.name):
        path = (*above, _printable(child.name))
        if _is_clutter(path):
            continue
        if child.is_dir(follow_symlinks=False):
            allowance.spend(0)
            yield Entry((*path, ""))
            yield from list_folder(Path(child), allowance, path)
        elif child.is_file(follow_symlinks=False):
            entry = file_entry(Path(child), above)
            allowance.spend(entry.size)
            yield entry
        else:
            # A link could point at the master, or at another student's copy.
            yield Entry(path, load=partial(_refuse, say("archive.link", file=path[-1])))


def file_entry(file: Path, above: tuple[str, ...] = ()) -> Entry:
    facts = file.stat()
    return Entry((*above, _printable(file.name)), facts.st_size, facts.st_mtime, file.read_bytes)


def open_zip(source: Path | io.BytesIO, label: str) -> ZipFile:
    try:
        return ZipFile(source)
    except ZIP_ERRORS as error:
        raise Ungradable(say("archive.not-a-zip", file=label)) from error


def list_zip(archive: ZipFile, allowance: Allowance) -> Iterator[Entry]:
    for member in archive.infolist():
        name = _member_name(member).replace("\\", "/")
        parts = name.split("/")
        if ".." in parts or re.match(r"/.|[A-Za-z]:/", name):
            raise Ungradable(say("archive.escapes", path=_printable(name)))
        allowance.spend(member.file_size)
        path = tuple(_printable(part) for part in (*filter(None, parts[:-1]), parts[-1]) if part != ".")
        if any(path) and not _is_clutter(path):
            yield Entry(path, member.file_size, _member_date(member), partial(_read_member, archive, member))


def with_zips_opened(entries: Iterable[Entry]) -> tuple[list[Entry], list[Ungradable]]:
    """One copy's files with the student's own zips opened, and why any of those could not be."""
    allowance = copy_allowance()
    files: list[Entry] = []
    failures: list[Ungradable] = []

    def add(entry: Entry, depth: int) -> None:
        if entry.suffix != ".zip":
            files.append(entry)
            return
        if depth == DEEPEST_ZIP:
            raise Ungradable(say("archive.too-deep", file=entry.label, most=DEEPEST_ZIP))
        try:
            archive = open_zip(io.BytesIO(entry.read()), entry.label)
        except Ungradable as failure:
            failures.append(failure)
            return
        for inner in list(list_zip(archive, allowance)):
            add(replace(inner, path=entry.path + inner.path), depth + 1)

    for entry in entries:
        allowance.spend(entry.size)
        add(entry, 0)
    return [file for file in files if file.name], failures


def _read_member(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.flag_bits & ENCRYPTED:
        _refuse(say("archive.password"))
    # Other methods unpack without bound, whatever size the archive declares.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        _refuse(say("archive.compression"))
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _member_name(member: ZipInfo) -> str:
    """Where the zip does not name an encoding, macOS means UTF-8 and French Windows code page 850."""
    # With an extra field, zipfile may already have taken the name from its Unicode form.
    is_known = member.flag_bits & UTF8_NAME or member.filename != member.orig_filename
    if is_known or member.filename.isascii():
        return member.filename
    from charset_normalizer import from_bytes  # Slow to import, and most archives name their encoding.

    return str(
        from_bytes(member.filename.encode("cp437"), cp_isolation=["utf_8", "cp850"], threshold=1).best()
    )


def _member_date(member: ZipInfo) -> float:
    try:
        return datetime(*member.date_time).timestamp()
    except ValueError:
        return 0


def _printable(name: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "\ufffd", unicodedata.normalize("NFC", name))


def _is_clutter(path: tuple[str, ...]) -> bool:
    # Moodle's own folders start with the student's name, which may be a lone dot.
    return any(
        part in CLUTTER
        or part.startswith("._")
        or (part.startswith(".") and "_assignsubmission_" not in part)
        for part in path
    )


def _refuse(cause: str) -> bytes:
    raise Ungradable(cause)
