"""Know a release folder again once its master is gone, to tell whether it is still as the build left it."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from autograder.course import Course

# By assignment, the digest of each file that the last build released.
RECORD = ".released.json"


def record(root: Path, stage: str, files: Mapping[Path, bytes | None]) -> None:
    known = _recorded(root)
    digests = {_name(root, path): _digest(content) for path, content in files.items() if content is not None}
    if known.get(stage) != digests:
        (root / RECORD).write_text(json.dumps({**known, stage: digests}, indent=1, sort_keys=True), "utf-8")


def without_master(course: Course) -> Iterator[tuple[Path, bool]]:
    """Each such folder of release/, and whether all that it holds is as a build wrote it."""
    known = _recorded(course.root)
    for folder in sorted(course.root.glob("release/*")):
        if folder.is_dir() and folder.name not in course.assignments and not folder.name.startswith("."):
            digests = known.get(folder.name)
            paths = [folder, *folder.rglob("*")]
            yield folder, isinstance(digests, dict) and _are_as_built(course.root, paths, digests)


def _are_as_built(root: Path, paths: Iterable[Path], digests: Mapping[str, str]) -> bool:
    return not any(
        path.is_symlink() or (path.is_file() and digests.get(_name(root, path)) != _digest(path.read_bytes()))
        for path in paths
    )


def _recorded(root: Path) -> dict[str, object]:
    try:
        return dict(json.loads((root / RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _name(root: Path, path: Path) -> str:
    return path.relative_to(root).as_posix()


def _digest(content: bytes) -> str:
    """Git may have changed the line ends."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
