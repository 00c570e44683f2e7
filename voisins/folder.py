"""Lay the course in a student's folder, and keep it up to date without touching their work."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder import installed_cases, write_atomically

CONTENTS_PAGE = "00_sommaire.ipynb"
OLD_VERSIONS = "anciennes_versions"
# For each place in the folder, the fingerprint of every version that was laid there.
RECORD = ".voisins.json"
# The first release kept no record: this is the one that it would have left.
FIRST_RECORD = Path(__file__).with_name("first_release.json")


@dataclass
class Changes:
    """Places in the folder. `kept` holds the student's work, of which the course has a newer blank."""

    added: list[Path] = field(default_factory=list)
    refreshed: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    archived: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)


def material() -> Path:
    """Where `notebooks/` and `release/` are: inside the package once installed, beside it in a clone."""
    package = Path(__file__).parent
    return package / "course" if (package / "course").is_dir() else package.parent


def course_files() -> Iterator[tuple[Path, Path]]:
    """Each file and its place in the folder. Sorted by name, a lesson comes just before its assignment."""
    for page in sorted(material().glob("notebooks/*.ipynb")):
        # Lessons are numbered. The glossary and the project are not, and so come after them.
        is_lesson = page.name[0].isdigit() and page.name != CONTENTS_PAGE
        yield page, Path(f"{page.stem}_cours.ipynb" if is_lesson else page.name)
    for file in sorted(material().glob("release/*/*")):
        if file.suffix == ".ipynb":
            yield file, Path(f"{file.stem}_devoir.ipynb")
        # A program here was written by running a notebook, and may be someone's answer.
        elif file.is_file() and file.suffix != ".py":
            yield file, Path(file.name)
    for file in sorted(installed_cases().glob("*.*")):
        yield file, Path(file.parent.name, file.name)


def lay(folder: Path) -> Changes:
    """Add what is missing. Replace or remove a file only if it is still a version that the course laid."""
    folder.mkdir(parents=True, exist_ok=True)
    recorded = _read_record(folder / RECORD)
    laid = _read_record(FIRST_RECORD) | recorded
    course = {place: source.read_bytes() for source, place in course_files()}
    changes = Changes()

    for place, content in course.items():
        target, known, latest = folder / place, laid.get(place, []), fingerprint(place, content)
        found = _fingerprint_on_disk(target)
        if not os.path.lexists(target):
            write_atomically(target, content)
            changes.added.append(place)
        elif found != latest and found in known:
            _archive_if_run(folder, place, changes)
            write_atomically(target, content)
            changes.refreshed.append(place)
        elif found != latest:
            if known[-1:] != [latest]:
                changes.kept.append(place)
            continue
        laid[place] = [*(older for older in known if older != latest), latest]

    for place in sorted(laid.keys() - course.keys()):
        if _fingerprint_on_disk(folder / place) in laid[place]:
            _archive_if_run(folder, place, changes)
            (folder / place).unlink()
            changes.removed.append(place)

    if laid != recorded:
        record = {place.as_posix(): versions for place, versions in laid.items()}
        write_atomically(folder / RECORD, json.dumps(record, indent=1, sort_keys=True).encode())
    return changes


def fingerprint(place: Path, content: bytes) -> str:
    """A digest of what a student can type in a file. Running or saving a notebook does not change it."""
    if place.suffix == ".ipynb":
        try:
            typed = [_typed_in(cell) for cell in json.loads(content)["cells"]]
        except (ValueError, LookupError, TypeError, AttributeError):
            pass  # A damaged notebook is told by its bytes, and so is never taken for one of ours.
        else:
            # Shift+Enter on the last cell adds an empty one.
            content = json.dumps([cell for cell in typed if any(cell[1:])]).encode()
    # Git changes line endings on Windows.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:20]


def _typed_in(cell: dict[str, Any]) -> list[object]:
    tags = sorted(cell.get("metadata", {}).get("tags", []))
    return [cell["cell_type"], "".join(cell["source"]), cell.get("attachments") or None, tags]


def _fingerprint_on_disk(path: Path) -> str | None:
    """None for what the course cannot have laid, such as a link."""
    if path.is_symlink() or not path.is_file():
        return None
    try:
        return fingerprint(path, path.read_bytes())
    except PermissionError:
        return None


def _archive_if_run(folder: Path, place: Path, changes: Changes) -> None:
    """Outputs may hold what the student typed at an `input()`, or the results of code that is gone."""
    if place.suffix != ".ipynb":
        return
    content = (folder / place).read_bytes()
    if any(cell.get("outputs") for cell in json.loads(content)["cells"]):
        copy, number = Path(OLD_VERSIONS, place.name), 1
        while os.path.lexists(folder / copy):
            number += 1
            copy = copy.with_name(f"{place.stem}_{number}.ipynb")
        write_atomically(folder / copy, content)
        changes.archived.append(copy)


def _read_record(path: Path) -> dict[Path, list[str]]:
    """A record that is lost or damaged only makes more files count as the student's."""
    try:
        entries = json.loads(path.read_bytes()).items()
        record = {Path(name): [str(version) for version in versions] for name, versions in entries}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
    return {place: known for place, known in record.items() if not place.anchor and ".." not in place.parts}
