"""Write a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes this file's place once it is written. A run that is killed leaves the old one."""
    draft = path.with_name(f".{path.name}.part")
    yield draft
    draft.replace(path)
