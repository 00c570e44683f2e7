"""Write files so that a crash leaves either the old one or the new one, under names that any disk accepts."""

import errno
import io
import os
import re
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from autograder.messages import Message, say

# Windows takes these for devices, in any folder and with any extension.
DEVICE_NAME = re.compile(r"(con|prn|aux|nul|(com|lpt)\d) *(\..*)?", re.IGNORECASE)
NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]+|[. ]+$')


def write_atomically(path: Path, content: bytes, *, durable: bool = False, private: bool = False) -> None:
    """Write a draft beside the file, then put it in the file's place. Missing folders are made.

    A `durable` file also survives a power cut, which costs a few milliseconds.
    A `private` file can be read by its owner alone, from its first byte on.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.part")
    permissions = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, permissions)) as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        # The draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_if_changed(path: Path, content: bytes) -> None:
    """Write a file atomically, unless it already holds these bytes."""
    if not (path.is_file() and path.read_bytes() == content):
        write_atomically(path, content)


def unique_file_names(names: Iterable[str]) -> list[str]:
    """A name for each person's file: their own, as far as any disk accepts it and tells it apart."""
    unique, taken = [], set()
    for own in names:
        name = NOT_IN_FILE_NAMES.sub("_", own).encode()[:150].decode(errors="ignore")
        if DEVICE_NAME.fullmatch(name):
            name = f"_{name}"
        # Some disks ignore letter case.
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        unique.append(name)
    return unique


def explain_os_error(error: OSError) -> Message:
    """Why a file could not be read or written, in the user's words."""
    file = error.filename or ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return say("disk.full", file=file)
    if isinstance(error, PermissionError):
        # Windows gives this error for a file that another program has open.
        return say("disk.in-use", file=file)
    return say("labelled", label=file, text=f"{error.strerror or error}.")


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip archive of these files, by name. It holds no date, so the same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return content.getvalue()
