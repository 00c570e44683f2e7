"""Windows CPython under Wine, all inside one folder: `python tests/systems/wine.py DIR` lays it there.

It takes Debian on x86-64 and micromamba. Deno does not start under Debian 12's Wine 8, so Debian 13's
Wine 10 is unpacked with its own C library. Nothing is installed in the system.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

SUITE = "trixie"
PACKAGES = "wine wine64 libwine libc6 libgcc-s1 liblzma5 libunwind8 libz-mingw-w64 patchelf"
PYTHON_VERSION = "3.12"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    """A new Windows machine, whose drive C: is kept in `prefix`. Linux's files are its drive Z:."""

    def __init__(self, folder, prefix):
        self.folder, self._prefix = Path(folder).resolve(), prefix
        self.python = self.folder / "python/python.exe"
        self._programs = self.folder / "wine/usr/lib/wine"
        # Linux's own settings would mislead Windows programs. Those of the network stay.
        ours = ("PYTHON", "JUPYTER", "PYTEST", "XDG_", "TMP", "VIRTUAL_ENV", "HOME")
        self._env = {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b",
            "WINEPATH": ";".join(
                windows_path(self.folder / name) for name in ("python", "python/Library/bin")
            ),
            # Wine then reads accented file names, and Python writes to pipes in cp1252, as in France.
            "LC_ALL": "C.UTF-8",
        }

    def __enter__(self):
        """Keep Wine's services up, or each command would start them again."""
        self._server("--persistent")
        self.run("wineboot")
        return self

    def __exit__(self, *exception):
        """Ends the processes of this machine, and no other."""
        self._server("--kill")
        shutil.rmtree(self._prefix, ignore_errors=True)

    def _server(self, option):
        subprocess.run([self._programs / "wineserver", option], env=self._env, check=False)

    def start(self, *command, cwd=None, env=None, output=subprocess.DEVNULL):
        return subprocess.Popen(
            [self._programs / "wine64", *command],
            cwd=cwd,
            env=self._env | (env or {}),
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
        )

    def run(self, *command, code=0, timeout=1800, **options):
        """What it printed. It goes to a file, since Wine's services would hold a pipe open."""
        with tempfile.TemporaryFile() as output, self.start(*command, output=output, **options) as process:
            try:
                process.wait(timeout)
            finally:
                process.kill()
            output.seek(0)
            printed = output.read()
        try:
            text = printed.decode()
        except UnicodeDecodeError:
            text = printed.decode("cp1252", "replace")
        assert process.returncode == code, text
        return text.replace("\r\n", "\n")


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    if not (folder := os.environ.get("VOISINS_WINE")):
        pytest.skip("VOISINS_WINE does not name a folder laid by tests/systems/wine.py")
    with Wine(folder, tmp_path_factory.mktemp("windows")) as machine:
        yield machine


def unpack_wine(root):
    with tempfile.TemporaryDirectory() as scratch:
        listed = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
        mirror = next(
            uri for uri in subprocess.check_output(listed, text=True).split() if uri.endswith("/debian/")
        )
        Path(scratch, "sources.list").write_text(f"deb {mirror} {SUITE} main\n")
        Path(scratch, "lists/partial").mkdir(parents=True)
        settings = {
            "Dir::Etc::sourcelist": f"{scratch}/sources.list",
            "Dir::Etc::sourceparts": "-",
            "Dir::State::lists": f"{scratch}/lists",
            "Dir::State::status": os.devnull,
            "Dir::Cache": scratch,
        }
        apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
        Path(scratch).chmod(0o777)
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "download", *PACKAGES.split()], cwd=scratch, check=True)
        for package in Path(scratch).glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
    libraries, programs = root / "usr/lib/x86_64-linux-gnu", root / "usr/lib/wine"
    loader = libraries / "ld-linux-x86-64.so.2"
    (programs / "wineserver64").replace(programs / "wineserver")
    patch = [loader, "--library-path", libraries, root / "usr/bin/patchelf", "--set-interpreter", loader]
    for name in ("wine64", "wineserver"):
        subprocess.run([*patch, "--force-rpath", "--set-rpath", libraries, programs / name], check=True)
    # Where Wine looks for its code pages, and for a zlib that is signed as its own.
    (root / "usr/share/wine/wine").symlink_to(".")
    zlib = bytearray((root / "usr/x86_64-w64-mingw32/lib/zlib1.dll").read_bytes())
    zlib[64:96] = b"Wine builtin DLL".ljust(32, b"\0")
    (libraries / "wine/x86_64-windows/zlib1.dll").write_bytes(zlib)


def unpack_python(root):
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", root, "--platform", "win-64"]
    subprocess.run([*create, "--channel", "conda-forge", f"python={PYTHON_VERSION}"], check=True)
    # Linux's layout, which would hide `Lib`; and a module that hangs under Wine.
    for name in ("lib", "bin"):
        shutil.rmtree(root / name, ignore_errors=True)
    (root / "DLLs/_wmi.pyd").unlink()


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True)
    unpack_wine(folder / "wine")
    unpack_python(folder / "python")
