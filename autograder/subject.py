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

# That line with the comment above it, even if an editor or a stray key has spread it over several lines.
SUBJECT_LINE = re.compile(
    r'^(?:#.*\n)?(?:import autograder\n+|.*; ?)?autograder\.use_subject\((?P<arguments>[\s\w",+/=]*)\)?.*',
    re.MULTILINE,
)
# The argument by which that line tells a make-up from a first subject that has the same variant.
MAKE_UP = "is_make_up=True"


class Shows(StrEnum):
    """What a test's report shows during the test. The cases that it does not show are not in the subject."""

    ALL = "all"
    EXAMPLES = "examples"
    NOTHING = "nothing"


@dataclass(frozen=True)
class OpenSubject:
    """The subject that this kernel runs. Its cases lie in `folder`."""

    shows: Shows
    folder: Path

    def cases_file(self, name: str) -> Path | None:
        path = self.folder / name
        return path if path.is_file() else None


class DamagedSubject(CannotGrade):
    """The packed cases cannot be read. IPython shows the sentence, and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


_current: OpenSubject | None = None


def current_subject() -> OpenSubject | None:
    return _current


def set_current_subject(subject: OpenSubject) -> None:
    global _current
    _current = subject


def subject_line(shows: Shows, cases: Mapping[str, bytes], is_make_up: bool) -> str:
    """The text to add to a subject's first code cell. `cases` are the files of casos/ that it carries."""
    packed = base64.b64encode(zipped(cases)).decode()
    arguments = f'"{shows}", "{packed}"' + (f", {MAKE_UP}" if is_make_up else "")
    return f"\n\n# {say('subject.keep-line')}\nimport autograder; autograder.use_subject({arguments})"


def use_subject(shows: str, packed: str, *, is_make_up: bool = False) -> None:
    """From now on, test answers on these packed cases, and on no others. Only grading reads `is_make_up`."""
    folder = tempfile.mkdtemp(prefix="subject-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    try:
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
            archive.extractall(folder)
        set_current_subject(OpenSubject(Shows(shows), Path(folder)))
    except (ValueError, zipfile.BadZipFile, zlib.error, EOFError, OSError):
        raise DamagedSubject(say("subject.damaged")) from None
