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
DEEPEST_FOLDER = 50
# The name of the entry that stands for the contents of a folder that could not be listed.
UNLISTED = "…"
# What systems and tools leave in folders, and nobody means to hand in.
CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini"}
ZIP_ERRORS = (BadZipFile, EOFError, NotImplementedError, OSError, ValueError, zlib.error)
# Two bits of a zip member's flags.
ENCRYPTED, UTF8_NAME = 0x1, 0x800
NOTEBOOK_NAME = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
# Files this many seconds apart count as equally recent: Moodle dates each at the moment of the download.
SAME_MOMENT = 60


class Ungradable(Exception):
    """A copy, or one of its files, cannot be graded. `cause` is the message that says why."""

    def __init__(self, cause: str, status: Status = Status.UNREADABLE) -> None:
        super().__init__(cause)
        self.cause = cause
        self.status = status


@dataclass
class Allowance:
    """How many files, and how many unpacked megabytes, a class or a copy may hold."""

    files: int
    megabytes: int
    files_seen: int = 0
    bytes_seen: int = 0

    def spend(self, size: int) -> None:
        """Count one more file, and raise Ungradable if that passes a limit."""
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
    """A file of a folder or of a zip. Its content is loaded only when `read` is called.

    A folder is an entry too, with "" as the last part of its path, since an empty one may be a student's.
    An entry that `is_too_deep` stands for the files past the limit of nested folders.
    """

    path: tuple[str, ...]
    size: int = 0
    modified: float = 0
    load: Callable[[], bytes] = bytes
    is_too_deep: bool = False

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def label(self) -> str:
        """The path in quotation marks, as remarks show it."""
        return _quoted(self.path)

    def below(self, depth: int) -> "Entry":
        """This entry with the first `depth` folders taken off its path."""
        return replace(self, path=self.path[depth:])

    def read(self) -> bytes:
        """The file's content. Raises Ungradable, whatever the reason why it cannot be read."""
        if self.size > LARGEST_FILE:
            raise Ungradable(
                say("archive.file-too-large", file=self.label, megabytes=LARGEST_FILE // MEGABYTE)
            )
        try:
            return self.load()
        except ZIP_ERRORS as error:
            raise Ungradable(why_unreadable(self.label, error)) from error


def why_unreadable(label: str, error: Exception) -> str:
    """The message for a file or a folder that could not be opened."""
    if isinstance(error, FileNotFoundError):
        return say("archive.not-found", file=label)
    # Windows raises the same error for a file that another program holds open.
    if isinstance(error, PermissionError):
        return say("archive.file-locked", file=label)
    return say("archive.file-damaged", file=label)


def stem_of(name: str) -> str:
    """A file's name without its suffix, which for a notebook may be double, as in `x.ipynb.json`."""
    return NOTEBOOK_NAME.sub("", name) if NOTEBOOK_NAME.search(name) else Path(name).stem


def latest(entries: Sequence[Entry]) -> Entry:
    """The newest file or, among those of the same moment, the last by name: `x`, `x (2)`, `x (10)`."""
    newest = max(entry.modified for entry in entries)
    recent = [entry for entry in entries if newest - entry.modified <= SAME_MOMENT]
    return max(recent, key=_natural_order)


def _natural_order(entry: Entry) -> list[str]:
    """A sort key in which numbers are padded with zeros, so that 2 comes before 10."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(12), stem_of(part).lower()) for part in entry.path]


# Folders


def list_folder(folder: Path, allowance: Allowance, above: tuple[str, ...] = ()) -> Iterator[Entry]:
    """The files and folders under `folder`, by name. Their paths start with `above`.

    What cannot be listed becomes an entry that cannot be read, so that only the copy that holds it suffers.
    """
    if len(above) > DEEPEST_FOLDER:
        yield _too_deep(above)
        return
    try:
        children = sorted(os.scandir(folder), key=lambda child: child.name)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not above:
            raise
        yield unreadable_entry((*above, UNLISTED), why_unreadable(_quoted([_printable(folder.name)]), error))
        return
    for child in children:
        path = (*above, _printable(child.name))
        if _is_clutter(path):
            continue
        entry = _child_entry(child, path)
        allowance.spend(entry.size)
        yield entry
        if not entry.name:
            yield from list_folder(Path(child), allowance, path)


def _child_entry(child: os.DirEntry[str], path: tuple[str, ...]) -> Entry:
    try:
        if child.is_dir(follow_symlinks=False):
            return Entry((*path, ""))
        if child.is_file(follow_symlinks=False):
            return file_entry(Path(child), path[:-1])
    except OSError as error:
        return unreadable_entry(path, why_unreadable(_quoted(path[-1:]), error))
    # A link is never followed: it could point at the master, or at another student's copy.
    return unreadable_entry(path, say("archive.link", file=path[-1]))


def file_entry(file: Path, above: tuple[str, ...] = ()) -> Entry:
    """The entry of a file on disk. Its path is `above`, then the file's name."""
    facts = file.stat()
    return Entry((*above, _printable(file.name)), facts.st_size, facts.st_mtime, file.read_bytes)


# Zips


def open_zip(source: Path | io.BytesIO, label: str) -> ZipFile:
    """Open a zip, or raise Ungradable with a message in which `label` names it."""
    try:
        return ZipFile(source)
    except PermissionError as error:
        raise Ungradable(why_unreadable(label, error)) from error
    except ZIP_ERRORS as error:
        raise Ungradable(say("archive.not-a-zip", file=label)) from error


def list_zip(archive: ZipFile, allowance: Allowance) -> Iterator[Entry]:
    """The files and folders of a zip, in its own order. Zips inside it stay closed."""
    for member in archive.infolist():
        name = _member_name(member).replace("\\", "/")
        *folders, file_name = name.split("/")
        is_absolute = re.match(r"/.|[A-Za-z]:/", name)
        if is_absolute or ".." in (*folders, file_name):
            raise Ungradable(say("archive.escapes", path=_printable(name)))
        allowance.spend(member.file_size)
        parts = [*filter(None, folders), file_name]
        path = tuple(_printable(part) for part in parts if part != ".")
        if not any(path) or _is_clutter(path):
            continue
        if len(path) - 1 > DEEPEST_FOLDER:
            yield _too_deep(path)
        else:
            yield Entry(path, member.file_size, _member_date(member), partial(_read_member, archive, member))


def with_zips_opened(entries: Iterable[Entry]) -> tuple[list[Entry], list[Ungradable]]:
    """One copy's files with the student's own zips opened, and why any of those zips could not be.

    Raises Ungradable where the copy as a whole is past a limit.
    """
    allowance = copy_allowance()
    files: list[Entry] = []
    failures: list[Ungradable] = []

    def add(entry: Entry, zips_around: int) -> None:
        if entry.is_too_deep:
            raise Ungradable(say("archive.path-too-deep", most=DEEPEST_FOLDER))
        if entry.suffix != ".zip":
            files.append(entry)
            return
        if zips_around == DEEPEST_ZIP:
            raise Ungradable(say("archive.too-deep", file=entry.label, most=DEEPEST_ZIP))
        try:
            archive = open_zip(io.BytesIO(entry.read()), entry.label)
        except Ungradable as failure:
            failures.append(failure)
            return
        for inner in list(list_zip(archive, allowance)):
            add(replace(inner, path=entry.path + inner.path), zips_around + 1)

    for entry in entries:
        allowance.spend(entry.size)
        add(entry, 0)
    return [file for file in files if file.name], failures


def _read_member(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.flag_bits & ENCRYPTED:
        raise Ungradable(say("archive.password"))
    # With other methods, zipfile unpacks without bound, whatever size the archive declares.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Ungradable(say("archive.compression"))
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _member_name(member: ZipInfo) -> str:
    """A member's path, decoded. Where a zip names no encoding, macOS means UTF-8 and French Windows cp850."""
    # With an extra field, zipfile may already have taken the name from its Unicode form.
    is_decoded = member.flag_bits & UTF8_NAME or member.filename != member.orig_filename
    if is_decoded or member.filename.isascii():
        return member.filename
    from charset_normalizer import from_bytes  # Slow to import, and most archives name their encoding.

    raw_name = member.filename.encode("cp437")
    return str(from_bytes(raw_name, cp_isolation=["utf_8", "cp850"], threshold=1).best())


def _member_date(member: ZipInfo) -> float:
    try:
        return datetime(*member.date_time).timestamp()
    except ValueError:
        return 0


# Paths


def _printable(name: str) -> str:
    """A name with composed accents, and without the characters that no page or database can hold."""
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "\ufffd", unicodedata.normalize("NFC", name))


def _quoted(path: Sequence[str]) -> str:
    return say("quoted", text="/".join(path))


def _is_clutter(path: tuple[str, ...]) -> bool:
    """Whether a path is, or lies in, something hidden or left by a tool."""
    for part in path:
        # Moodle's own folders start with the student's name, which may be a lone dot.
        is_hidden = part.startswith(".") and "_assignsubmission_" not in part
        if is_hidden or part in CLUTTER or part.startswith("._"):
            return True
    return False


def unreadable_entry(path: tuple[str, ...], cause: str) -> Entry:
    """An entry whose `read` raises Ungradable with this cause."""
    return Entry(path, load=partial(_refuse, cause))


def _too_deep(path: tuple[str, ...]) -> Entry:
    """The entry for a path past the limit. The path is cut short, so that nothing else has to walk it."""
    cause = say("archive.path-too-deep", most=DEEPEST_FOLDER)
    return replace(unreadable_entry((*path[:DEEPEST_FOLDER], UNLISTED), cause), is_too_deep=True)


def _refuse(cause: str) -> bytes:
    raise Ungradable(cause)
