"""Remember which files the build wrote in release/, so that it never deletes any other."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from autograder.disk import write_atomically

# For each stage, the digest of every file that its last build released, by path within the course.
MANIFEST_FILE = ".released.json"


def record_release(root: Path, stage: str, files: Mapping[Path, bytes]) -> None:
    """Note in the manifest that the build has just released these files for a stage."""
    manifest = _read_manifest(root)
    digests = {path.relative_to(root).as_posix(): _digest(content) for path, content in files.items()}
    if manifest.get(stage) != digests:
        manifest[stage] = digests
        write_atomically(root / MANIFEST_FILE, json.dumps(manifest, indent=1, sort_keys=True).encode())


def files_by_author(root: Path, stage: str) -> tuple[list[Path], list[Path]]:
    """The files of release/STAGE/ that are still as the build wrote them, then all the others.

    The others are the teacher's: added, edited, or of unknown origin because the manifest is missing.
    """
    digests = _read_manifest(root).get(stage, {})
    generated, teachers = [], []
    for path in sorted((root / "release" / stage).rglob("*")):
        if path.is_symlink():
            teachers.append(path)
        elif path.is_file():
            recorded = digests.get(path.relative_to(root).as_posix())
            if recorded and recorded == _digest(path.read_bytes()):
                generated.append(path)
            else:
                teachers.append(path)
    return generated, teachers


def _read_manifest(root: Path) -> dict[str, dict[str, str]]:
    """The manifest's content. A missing or damaged manifest is empty, so nothing gets deleted."""
    try:
        stored = json.loads((root / MANIFEST_FILE).read_bytes())
        return {stage: dict(digests) for stage, digests in stored.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _digest(content: bytes) -> str:
    """A digest that ignores line ends, which Git may change."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
