"""Draw from the record the folders that Formgrader reads: `autograded/`, and our part of `submitted/`.

`submitted/` is also where nbgrader collects copies. A folder that we laid there holds a marker file, and any
other folder is a student's: it is never changed.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from autograder.course.assignment import Assignment
from autograder.disk import explain_os_error, write_atomically, write_if_changed
from autograder.gradebook.autograded import is_our_notebook, notebook_of
from autograder.gradebook.final import FinalCopy
from autograder.gradebook.nbgrader_settings import classroom_of, student_folder, student_folders
from autograder.intake.files import SECRET_FILE, TIMESTAMP_FILE, Files
from autograder.messages import Message
from autograder.model import Refusal

# It holds {"version": the digest and timestamp that were drawn, "content": the digest of the folder's files}.
MARKER = ".drawn"


def draw_folders(copies: Sequence[FinalCopy], assignment: Assignment, settings: Any) -> list[Message]:
    """Draw a stage's folders. One that cannot be written holds up no other, and its cause is returned."""
    stage, faults = assignment.stage, list[Message]()
    shown = {final.student.id: final for final in copies if final.is_handed_in}
    for student_id in sorted({*shown, *student_folders(settings, "autograded", stage)}):
        with _noting_faults(faults):
            _draw_autograded(student_id, shown.get(student_id), assignment, settings)
    for student_id in sorted({*shown, *student_folders(settings, "submitted", stage)}):
        with _noting_faults(faults):
            _draw_submitted(student_id, shown.get(student_id), stage, settings)
    return faults


def collected_folders(settings: Any, stage: str) -> dict[str, Path]:
    """A stage's folders of `submitted/` that hold a student's own files rather than our drawing, by id."""
    folders = student_folders(settings, "submitted", stage)
    return {student_id: folder for student_id, folder in folders.items() if not _is_as_drawn(folder)}


def collected_for_other_stages(settings: Any, stage: str, stages: Iterable[str]) -> set[str]:
    """The ids of the students for whom nbgrader has collected some of `stages`, and not this one."""
    folders = [each for other in stages for each in student_folders(settings, "submitted", other).items()]
    collected = {student_id for student_id, folder in folders if not (folder / MARKER).exists()}
    return collected - student_folders(settings, "submitted", stage).keys()


def digest_drawn_in(folder: Path) -> str:
    """The digest of the version that we laid in a folder of `submitted/`, or "" if it is not one of ours."""
    return str(_marker(folder).get("version", [""])[0])


def mark_as_drawn(folder: Path, digest: str, timestamp: str) -> None:
    """Declare a folder of `submitted/` to be our drawing of a version, so that it can be replaced."""
    marker = {"version": [digest, timestamp], "content": Files.in_folder(folder).digest}
    write_atomically(folder / MARKER, json.dumps(marker).encode())


@contextmanager
def _noting_faults(faults: list[Message]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        faults.append(explain_os_error(error))


def _stamps(final: FinalCopy) -> dict[str, bytes]:
    """The exchange's two files. With them, `nbgrader release_feedback` addresses a page to its student."""
    stamps = {TIMESTAMP_FILE: final.timestamp, SECRET_FILE: final.secret}
    return {name: text.encode(errors="replace") for name, text in stamps.items() if text}


def _draw_autograded(student_id: str, final: FinalCopy | None, assignment: Assignment, settings: Any) -> None:
    stage = assignment.stage
    folder = student_folder(settings, "autograded", student_id, stage)
    parts = {f"{part.notebook}.ipynb": part for part in assignment.parts}
    if final is None and not any(is_our_notebook(folder / name) for name in parts):
        return
    wanted = {}
    if final:
        wanted = {name: notebook_of(final, assignment, part) for name, part in parts.items()} | _stamps(final)
    for name, part in parts.items():
        is_as_wanted = (folder / name).is_file() and (folder / name).read_bytes() == wanted.get(name)
        if not is_as_wanted:
            # A page that nbgrader made for another copy must not be released to this student.
            page = student_folder(settings, "feedback", student_id, stage) / f"{part.notebook}.html"
            page.unlink(missing_ok=True)
    for name in (TIMESTAMP_FILE, SECRET_FILE, *parts):
        if name in wanted:
            write_if_changed(folder / name, wanted[name])
        else:
            (folder / name).unlink(missing_ok=True)
    if final is None:
        _remove_if_empty(folder, folder.parent)


def _draw_submitted(student_id: str, final: FinalCopy | None, stage: str, settings: Any) -> None:
    folder = student_folder(settings, "submitted", student_id, stage)
    digest = final.version.digest if final and final.version else ""
    if final and _marker(folder).get("version") == [digest, final.timestamp]:
        return
    if not _is_as_drawn(folder) if folder.exists() else _holds_files(folder.parent):
        return
    # The folder changes by renaming alone: one that is half written could be taken for a student's.
    draft, old = (folder.with_name(f".{folder.name}.{suffix}") for suffix in ("part", "old"))
    for leftover in (draft, old):
        shutil.rmtree(leftover, ignore_errors=True)
    if final and digest:
        # If the zip is lost, the student has no folder here. Grading again will say so.
        with suppress(Refusal):
            _lay(classroom_of(settings).kept_files(digest), _stamps(final), draft)
            mark_as_drawn(draft, digest, final.timestamp)
    if folder.exists():
        folder.rename(old)
    if draft.exists():
        draft.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
    _remove_if_empty(folder.parent)


def _lay(files: Files, stamps: dict[str, bytes], folder: Path) -> None:
    """Write files into a new folder, with their dates."""
    try:
        for entry, data in files.contents.items():
            path = folder.joinpath(*entry.path)
            if not path.is_relative_to(folder) or ".." in path.parts[len(folder.parts) :]:
                raise OSError(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(data)
            os.utime(path, (entry.modified, entry.modified))
    except (OSError, RecursionError):
        # This disk refuses one of the names, or takes two names for one. The files go in a zip instead.
        shutil.rmtree(folder, ignore_errors=True)
        write_atomically(folder / "files.zip", files.zipped())
    for name, content in stamps.items():
        write_atomically(folder / name, content)


def _marker(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / MARKER).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _is_as_drawn(folder: Path) -> bool:
    """Whether we laid this folder, and nobody has put other files in it since."""
    marker = _marker(folder)
    return bool(marker) and Files.in_folder(folder).digest in (marker.get("content"), "")


def _holds_files(folder: Path) -> bool:
    """Whether a folder of `submitted/` holds files directly. It is then a copy that the teacher put there."""
    return any(path.is_file() and not path.name.startswith(".") for path in folder.glob("*"))


def _remove_if_empty(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
