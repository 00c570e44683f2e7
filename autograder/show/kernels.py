"""What a Jupyter server must give its kernels. It is also a server extension, for a school's own hub."""

import os
from pathlib import Path

from autograder.run.runners import HASH_SEED


def prepare_kernels() -> None:
    """Kernels started from here on order their sets as the grader does, and explain errors from the start."""
    os.environ.update(HASH_SEED)
    os.environ.setdefault("PYTHONSTARTUP", str(Path(__file__).with_name("startup.py")))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: object) -> None:
    prepare_kernels()
