"""Fetch a cases file from a web address, once. Its copy serves from then on, with no network."""

import hashlib
import re
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from autograder.disk import write_atomically
from autograder.messages import say
from autograder.model import CannotGrade
from autograder.vpl.casefile import MAX_FILE_MB, has_a_case

# Copies go under this folder of the current one. Each address has a subfolder, so that one author's
# EP07_06.cases never takes the place of another's.
COPIES = Path("casos", "fetched")
SUFFIXES = (".cases", ".json")
WAIT_SECONDS = 20


def is_address(place: object) -> bool:
    """Whether a place that a user named is a web address, and not a path."""
    return isinstance(place, str) and place.lower().startswith(("http://", "https://"))


def address_of_file(address: str, file: str) -> str:
    """The address itself if it names a cases file, and else that of `file` in the folder that it names."""
    path, separator, query = address.partition("#")[0].partition("?")
    if path.endswith(SUFFIXES):
        return address
    return f"{path.rstrip('/')}/{quote(file)}{separator}{query}"


def fetched(address: str) -> Path:
    """The copy of the file at this address. It is downloaded if there is none yet."""
    try:
        copy = _copy_path(address)
    except ValueError as error:
        raise CannotGrade(say("cases.not-fetched", address=address, cause=error)) from None
    if not copy.is_file():
        content = _download(address)
        # A school's login page, kept for good, would hide the real cases.
        is_cases = content.lstrip().startswith(b"{") if copy.suffix == ".json" else has_a_case(content)
        if not is_cases:
            raise CannotGrade(say("cases.fetched-no-case", address=address))
        try:
            write_atomically(copy, content)
        except OSError as error:
            raise CannotGrade(say("cases.not-kept", path=copy, cause=error.strerror)) from None
    return copy


def _copy_path(address: str) -> Path:
    """Where an address's file is kept. Its last folder is kept too: `vpl_evaluate.cases` is named by it."""
    path = PurePosixPath(unquote(urlsplit(address).path))
    folder, file = (re.sub(r"[^\w.-]+", "_", name).strip(".") for name in (path.parent.name, path.name))
    digest = hashlib.sha256(address.encode(errors="replace")).hexdigest()[:10]
    return COPIES / digest / folder / (file or "exercise.cases")


def _download(address: str) -> bytes:
    # Imported late: these take longer to load than a test takes to run.
    from http.client import HTTPException, IncompleteRead
    from urllib.request import urlopen

    most_bytes = MAX_FILE_MB * 2**20
    try:
        # Spaces and accents may have been typed as they are, or already be written with `%`.
        with urlopen(quote(address, safe="%/:=&?~#+!$,;'@()*[]"), timeout=WAIT_SECONDS) as response:
            content: bytes = response.read(most_bytes + 1)
            if len(content) > most_bytes:
                raise CannotGrade(say("cases.too-large", path=address, megabytes=MAX_FILE_MB))
            # `length` counts the bytes that were announced and never came. Half a file has too few cases.
            if response.length:
                raise IncompleteRead(content, response.length)
    except (OSError, HTTPException, ValueError) as error:
        raise CannotGrade(say("cases.not-fetched", address=address, cause=str(error))) from None
    return content
