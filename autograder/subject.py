"""The cases that a student's subject carries in its own text, and how much its tests may show.

A subject is one notebook. Its first code cell ends on a line that calls `use_subject`, with the cases packed.
"""

import atexit
import base64
import io
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from autograder.disk import zipped
from autograder.messages import say
from autograder.model import CannotGrade

# That line, with the comment above it and the blank line before them.
SUBJECT_LINE = re.compile(r"(?:\n?\n#[^\n]*)?\n?[^\n]*\bautograder\.use_subject\([^\n]*")


class Shows(StrEnum):
    """What a test's report shows during the test. The cases that it does not show are not in the subject."""

    ALL = "all"
    EXAMPLES = "examples"
    NOTHING = "nothing"


@dataclass(frozen=True)
class Subject:
    """The subject that this kernel runs. Its cases lie in `folder`."""

    shows: Shows
    folder: Path

    def cases_file(self, name: str) -> Path | None:
        path = self.folder / name
        return path if path.is_file() else None


_current: Subject | None = None


def current_subject() -> Subject | None:
    return _current


def set_current_subject(subject: Subject) -> None:
    global _current
    _current = subject


def subject_line(shows: Shows, cases: Mapping[str, bytes]) -> str:
    """The text to add to a subject's first code cell. `cases` are the files of casos/ that it carries."""
    packed = base64.b64encode(zipped(cases)).decode()
    return (
        f'\n\n# {say("subject.keep-line")}\nimport autograder; autograder.use_subject("{shows}", "{packed}")'
    )


def use_subject(shows: str, packed: str) -> None:
    """From now on, test answers on these packed cases, and on no others."""
    folder = tempfile.mkdtemp(prefix="subject-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    try:
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
            archive.extractall(folder)
        set_current_subject(Subject(Shows(shows), Path(folder)))
    except (ValueError, zipfile.BadZipFile, zlib.error, EOFError, OSError):
        raise CannotGrade(say("subject.damaged")) from None
