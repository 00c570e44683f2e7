"""Write a file whole or not at all."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Windows takes these for devices, in any folder and with any extension.
DEVICE_NAME = re.compile(r"(con|prn|aux|nul|(com|lpt)\d) *(\..*)?", re.IGNORECASE)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes this file's place once it is written. A run that is killed leaves the old one."""
    draft = path.with_name(f".{path.name}.part")
    yield draft
    draft.replace(path)
