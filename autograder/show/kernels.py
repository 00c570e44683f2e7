"""What a Jupyter server must give its kernels. It is also a server extension, for a school's own hub."""

import os

from autograder.run.runners import HASH_SEED


def prepare_kernels() -> None:
    """Kernels started from here on order their sets as the grader does."""
    os.environ.update(HASH_SEED)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: object) -> None:
    prepare_kernels()
