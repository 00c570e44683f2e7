"""Python for WebAssembly, and Deno to run it: their makers' packages, fetched once by name.

pip and Deno do the fetching, so a school's mirror, proxy and certificates apply as they are set for them.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from autograder.model import CannotGrade

DENO = "deno==2.9.9"
PYODIDE = "pyodide@314.0.8"
NUMPY = "numpy==2.6.0"
WHEEL_TAGS = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")
CACHE_VARIABLE = "AUTOGRADER_CACHE"


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("voisins", appauthor=False)).absolute()


def deno() -> Path:
    """The executable."""

    def fetch(into: Path, scratch: Path) -> None:
        _pip("install", "--target", str(scratch), DENO)
        name = "deno.exe" if os.name == "nt" else "deno"
        shutil.move(next(path for path in scratch.rglob(name) if path.is_file()), into)

    return next(kept(f"{DENO}-{sys.platform}", fetch).glob("deno*"))


def pyodide() -> Path:
    """The folder of its npm package."""

    def fetch(into: Path, scratch: Path) -> None:
        command = [str(deno()), "cache", "--no-config", "--node-modules-dir=none", f"npm:{PYODIDE}"]
        _run(command, DENO_DIR=str(scratch), DENO_NO_UPDATE_CHECK="1", NO_COLOR="1")
        shutil.copytree(next(scratch.rglob("pyodide.asm.wasm")).parent, into, dirs_exist_ok=True)

    return kept(PYODIDE, fetch)


def wheels(*requirements: str) -> list[Path]:
    """For each `name==version`, its wheel for Pyodide, without those that it depends on."""

    def wheel(requirement: str) -> Path:
        folder = kept(
            requirement, lambda into, _: _pip("download", *WHEEL_TAGS, "-d", str(into), requirement)
        )
        return next(folder.glob("*.whl"))

    return [wheel(requirement) for requirement in requirements]


def kept(name: str, make: Callable[[Path, Path], object]) -> Path:
    """The cache's folder of that name. At first, `make(folder, scratch)` fills it, wholly or not at all."""
    folder = cache_folder() / re.sub(r"[^\w.]+", "-", name)
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as draft:
            made, scratch = Path(draft, "made"), Path(draft, "scratch")
            made.mkdir()
            make(made, scratch)
            made.rename(folder)
    except (OSError, subprocess.CalledProcessError) as error:
        # Another command may have got there first.
        if not folder.is_dir():
            cause = (getattr(error, "stderr", "") or str(error)).strip().splitlines()[-1]
            raise CannotGrade(
                f"Could not fetch {name}: {cause}\nIt takes the network once. With none, copy this folder "
                f"from a machine of the same system where the command has run: {folder.parent}"
            ) from None
    return folder


def _pip(command: str, *arguments: str) -> None:
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"]
    _run([sys.executable, "-m", "pip", command, *options, *arguments])


def _run(command: list[str], **variables: str) -> None:
    subprocess.run(
        command,
        env={**os.environ, **variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=True,
    )
