"""Set up the environment that a Jupyter server passes to its kernels.

The `voisins` command calls `prepare_kernels`. A school's JupyterHub can load this module as a server
extension.
"""

import os
from pathlib import Path

from autograder.run.runners import HASH_SEED


def prepare_kernels() -> None:
    """Make the kernels started from now on order their sets as the grader does, and run `startup.py`."""
    os.environ.update(HASH_SEED)
    os.environ.setdefault("PYTHONSTARTUP", str(Path(__file__).with_name("startup.py")))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: object) -> None:
    prepare_kernels()
