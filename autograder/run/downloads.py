"""Download and cache what the WebAssembly sandbox needs: Deno, Pyodide and wheels built for Pyodide.

pip and Deno do the downloading. Deno is handed pip's proxy and certificate, which is what a school sets up.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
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
    """The folder that keeps the downloads: AUTOGRADER_CACHE if it is set, else one in the user's cache."""
    from platformdirs import user_cache_path

    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("voisins", appauthor=False)).absolute()


def deno() -> Path:
    """The path of Deno's executable, downloaded on first use."""

    def fetch(into: Path, scratch: Path) -> None:
        # Deno has no wheel for Windows on ARM, which runs programs made for x86-64.
        platform = ["--platform", "win_amd64"] if sysconfig.get_platform() == "win-arm64" else []
        _pip("install", *platform, "--target", str(scratch), DENO)
        name = "deno.exe" if os.name == "nt" else "deno"
        shutil.move(next(path for path in scratch.rglob(name) if path.is_file()), into)

    return next(cached_folder(f"{DENO}-{sys.platform}", fetch).glob("deno*"))


def pyodide() -> Path:
    """The folder that holds Pyodide's npm package, downloaded on first use."""

    def fetch(into: Path, scratch: Path) -> None:
        command = [str(deno()), "cache", "--no-config", "--node-modules-dir=none", f"npm:{PYODIDE}"]
        _run(command, **_deno_network(), DENO_DIR=str(scratch), DENO_NO_UPDATE_CHECK="1", NO_COLOR="1")
        shutil.copytree(next(scratch.rglob("pyodide.asm.wasm")).parent, into, dirs_exist_ok=True)

    return cached_folder(PYODIDE, fetch)


def wheels(*requirements: str) -> list[Path]:
    """The wheel built for Pyodide of each `name==version`, downloaded on first use, without dependencies."""

    def wheel(requirement: str) -> Path:
        folder = cached_folder(
            requirement, lambda into, _: _pip("download", *WHEEL_TAGS, "-d", str(into), requirement)
        )
        return next(folder.glob("*.whl"))

    return [wheel(requirement) for requirement in requirements]


def cached_folder(name: str, make: Callable[[Path, Path], object]) -> Path:
    """The cache's folder of that name. If it is missing, `make(folder, scratch)` is called to fill it.

    The folder is filled under a temporary name and then renamed, so an interrupted download leaves nothing.
    Paths are resolved: the Microsoft Store's Python sees AppData where other programs, such as Deno, do not.
    """
    folder = cache_folder() / re.sub(r"[^\w.]+", "-", name)
    if folder.is_dir():
        return folder.resolve()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as draft:
            made, scratch = Path(draft).resolve() / "made", Path(draft).resolve() / "scratch"
            made.mkdir()
            make(made, scratch)
            made.rename(folder)
    except (OSError, subprocess.CalledProcessError) as error:
        # The rename also fails if another command has just cached the same thing, which is no error.
        if not folder.is_dir():
            cause = (getattr(error, "stderr", "") or str(error)).strip().splitlines()[-1]
            raise CannotGrade(
                f"Could not fetch {name} on {sysconfig.get_platform()}: {cause}\n"
                "If that is the network: it is needed once, with pip's proxy and certificate "
                "(docs/systems.md). With none, copy this folder from a machine of the same system "
                f"where the command has run: {folder.parent.resolve()}"
            ) from None
    return folder.resolve()


def _deno_network() -> dict[str, str]:
    """The variables that take Deno through a school's network as pip goes. Any that the user set is kept."""
    settings = _pip_settings()
    # By default Deno trusts its own list of authorities alone, and not the system's.
    variables = {"DENO_TLS_CA_STORE": "system,mozilla"}
    certificates = [settings.get("cert"), *map(os.environ.get, ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"))]
    for certificate in (Path(each).expanduser() for each in certificates if each):
        if certificate.is_file():
            variables.setdefault("DENO_CERT", str(certificate))
    if proxy := settings.get("proxy"):
        variables |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy}
    return {name: value for name, value in variables.items() if name not in os.environ}


def _pip_settings() -> dict[str, str]:
    """The settings that `pip install` would follow. `start.py` reads them too, before we are installed."""
    command = [sys.executable, "-X", "utf8", "-m", "pip", "config", "list"]
    listed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    settings = {}
    for section in ("global.", "install.", ":env:."):
        for line in listed.decode(errors="replace").splitlines():
            key, _, value = line.partition("=")
            if key.startswith(section):
                settings[key.removeprefix(section)] = ast.literal_eval(value)
    return settings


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
