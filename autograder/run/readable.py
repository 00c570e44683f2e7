"""Decide which files and folders sandboxed code may read."""

import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path

# The system's files that programs need. /etc, /proc and /sys are never granted whole, as they also hold
# passwords and the details of other processes.
SYSTEM = (
    "usr",
    "bin",
    "lib",
    "lib64",
    "nix/store",
    "dev/urandom",
    "etc/ld.so.cache",
    "etc/localtime",
    "proc/cpuinfo",
    "proc/meminfo",
    "sys/devices/system/cpu",
)
TOOL_SETTINGS = ("etc/R", "etc/java*", "etc/ssl/openssl.cnf", "etc/fonts", "etc/matplotlibrc")
LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def readable_paths(packages: Iterable[str], tools: Iterable[str], private: Iterable[Path]) -> list[str]:
    """List what sandboxed code may read: the system, Python's libraries, `packages` and the commands `tools`.

    The `private` folders are left out, and each folder's path ends with a slash. A library inside a private
    folder stays readable: the virtual environment often lies in the course's folder, and an editable install
    leaves the packages there.
    """
    wanted = [found for name in SYSTEM + TOOL_SETTINGS for found in Path("/").glob(name)]
    wanted += [*_python_paths(), *_package_paths(packages), *_tool_paths(tools)]
    secrets = [path.resolve() for path in private]
    granted: set[Path] = set()
    for path in wanted:
        if path.exists():
            granted.update(_without(path.resolve(), secrets))
    outermost = [path for path in granted if granted.isdisjoint(path.parents)]
    return sorted(f"{path}/" if path.is_dir() else str(path) for path in outermost)


def outside_libraries(packages: Iterable[str]) -> list[str]:
    """Select the packages that are not installed in site-packages, as after `pip install -e`."""
    return [name for name, origin in _origins(packages) if LIBRARY_FOLDERS.isdisjoint(origin.parts)]


def library_samples(packages: Iterable[str]) -> list[Path]:
    """One file from each place where libraries are installed, to check that the sandbox can read them."""
    return [origin for _, origin in _origins(["json", "numpy", *packages])]


def portable_files(packages: Iterable[str], private: Iterable[Path]) -> dict[str, Path]:
    """The files to copy into WebAssembly for these packages, by their path under site-packages.

    A package with compiled code cannot run there and is left out, as is everything that is `private`.
    """
    secrets = [path.resolve() for path in private]
    files: dict[str, Path] = {}
    for root in map(Path.resolve, _package_paths(packages)):
        found = [file for part in _without(root, secrets) for file in _files_in(part)]
        if not any(file.name.endswith(tuple(EXTENSION_SUFFIXES)) for file in found):
            files |= {file.relative_to(root.parent).as_posix(): file for file in found}
    return files


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_symlink() or path.name == "__pycache__":
        return
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir()):
        yield from _files_in(child)


def _origins(packages: Iterable[str]) -> Iterator[tuple[str, Path]]:
    for package in packages:
        if (spec := find_spec(package)) and spec.origin:
            yield package, Path(spec.origin)


def _python_paths() -> Iterator[Path]:
    for name in ("stdlib", "platstdlib", "purelib", "platlib"):
        yield Path(sysconfig.get_path(name))
    yield from (path for path in map(Path, sys.path) if path.name in LIBRARY_FOLDERS)
    yield from (Path(sys.executable), Path(sys.prefix, "pyvenv.cfg"), Path(sys.base_prefix, "lib"))


def _package_paths(packages: Iterable[str]) -> Iterator[Path]:
    for package in packages:
        if (spec := find_spec(package)) and spec.origin:
            yield from map(Path, spec.submodule_search_locations or [spec.origin])


def _tool_paths(tools: Iterable[str]) -> Iterator[Path]:
    """The executables of these commands, and the folders beside their `bin`.

    A toolchain installed by nvm, SDKMAN or conda keeps its libraries there, outside the system's folders.
    """
    for tool in filter(None, map(shutil.which, tools)):
        command = Path(tool).resolve()
        yield command
        if command.parent.name == "bin":
            yield from (command.parents[1] / part for part in ("bin", "conf", "include", "lib", "libexec"))


def _without(path: Path, secrets: Sequence[Path]) -> Iterator[Path]:
    """Yield paths that together cover `path`, except for the `secrets` inside it.

    Landlock can allow a whole folder but cannot exclude a part, so such a folder is allowed child by child.
    """
    if path in secrets:
        return
    if not any(path in secret.parents for secret in secrets):
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _without(child, secrets)
