"""Set up `.venv` if needed, then start the course.

python start.py [ARGS]          runs `voisins ARGS`
python start.py test [ARGS]     adds the developers' tools, and runs the tests
python start.py wheels [ARGS]   gathers what students need to install the course with no network
"""

import argparse
import ast
import errno
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed.sha256"
# uv and its cache. They outlive an install that was cut short, so that the next one goes on from there.
DOWNLOADS = VENV / "downloads"
# Outside .venv, which an install may clear.
INSTALL_LOCK = ROOT / ".install.lock"
OLDEST_PYTHON = (3, 11)
PINS = ["--constraint", "requirements.txt"]
# uv reads none of pip's settings, and pip is what a school has set up.
UV_NAMES = {
    "index-url": ["UV_DEFAULT_INDEX"],
    "extra-index-url": ["UV_EXTRA_INDEX_URL"],
    "find-links": ["UV_FIND_LINKS"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
}
# Students' machines, as uv names them and as wheels do.
SYSTEMS = {
    "windows": ("x86_64-pc-windows-msvc", ["win_amd64"]),
    "macos": ("aarch64-apple-darwin", ["macosx_14_0_arm64"]),
    "macos-intel": ("x86_64-apple-darwin", ["macosx_14_0_x86_64"]),
    "linux": ("x86_64-manylinux_2_28", [f"manylinux_2_{glibc}_x86_64" for glibc in range(5, 29)]),
}
FAILED = """
L'installation a échoué : la cause est écrite ci-dessus. Corrigez-la, puis relancez.
- Vérifiez la connexion à Internet. Sous Debian ou Ubuntu, il faut aussi le paquet python3-venv.
- Si votre réseau impose un proxy, un certificat ou un miroir, donnez-le à pip : voyez docs/systems.md."""
# What uv and pip print when a package has no wheel for this machine, or fails to compile in its place.
NO_WHEEL_SIGNS = re.compile(
    r"no (usable )?wheels|only has wheels|Failed (to build|building wheel)|metadata-generation-failed"
)
NO_WHEEL = """
L'installation a échoué : un paquet nommé ci-dessus n'existe pas tout prêt pour cette machine
({platform}, Python {version}). Installez un Python 64 bits, de 3.12 à 3.14, supprimez le dossier .venv,
puis relancez. Les systèmes prévus sont dans docs/systems.md."""
# All that the installers have printed about their errors.
complaints: "list[str]" = []


def run_installer(command: "list[str]", env: "dict[str, str] | None" = None) -> None:
    """Run pip or uv. What it says is shown, and kept to explain a failure."""
    with subprocess.Popen(command, cwd=ROOT, env=env, stderr=subprocess.PIPE, errors="replace") as process:
        for line in process.stderr or ():
            complaints.append(line)
            print(line, end="", file=sys.stderr, flush=True)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)


def why_it_failed() -> str:
    """Advice after a failed install. The network is not blamed for a package that this machine lacks."""
    said = " ".join(" ".join(complaints).split())
    # A package also fails to build when the tools that build it cannot be fetched.
    if NO_WHEEL_SIGNS.search(said) and not re.search(r"Failed to (fetch|download)|Retrying", said):
        return NO_WHEEL.format(platform=sysconfig.get_platform(), version=sys.version.split()[0])
    return FAILED


def pip(*arguments: str) -> None:
    command = [str(PYTHON), "-m", "pip", *arguments, "--quiet", "--disable-pip-version-check"]
    run_installer(command)


def pip_settings() -> "dict[str, str]":
    """Those that `pip install` would follow, from its files and from the environment."""
    listed = subprocess.check_output([str(PYTHON), "-X", "utf8", "-m", "pip", "config", "list"], cwd=ROOT)
    entries = [line.partition("=") for line in listed.decode().splitlines()]
    return {
        key[len(section) :]: ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")
        for key, _, value in entries
        if key.startswith(section)
    }


def uv(home: Path, *arguments: str) -> None:
    """Fetch uv into `home` and run `uv pip`, with pip's indexes, proxy and certificates."""
    program = home / "bin" / ("uv.exe" if os.name == "nt" else "uv")
    if not program.exists():
        pip("install", "uv", *PINS, "--only-binary", "uv", "--upgrade", "--target", str(home))
    settings = pip_settings()
    if "find-links" in settings:
        settings["find-links"] = ",".join(settings["find-links"].split())
    env = {"UV_SYSTEM_CERTS": "1", "UV_INDEX_STRATEGY": "unsafe-best-match", **os.environ}
    for setting, names in UV_NAMES.items():
        if settings.get(setting):
            env.update(dict.fromkeys(names, settings[setting].strip().replace("\n", " ")))
    options = ["--quiet", "--python", str(PYTHON), "--cache-dir", str(home / "cache")]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    run_installer([str(program), "pip", *arguments, *PINS, *options], env)


def is_locked_elsewhere(descriptor: int) -> bool:
    """Try to lock a file. The system frees it when it is closed, also by a kill."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Any other error comes from a disk that has no locks, which must not prevent the install.
        return error.errno in (errno.EACCES, errno.EAGAIN)
    return False


@contextmanager
def only_installer() -> "Iterator[None]":
    """Wait for an install in another window: a second double click would clear .venv under it."""
    with INSTALL_LOCK.open("a") as lock:
        if is_locked_elsewhere(lock.fileno()):
            print("L'installation est en cours dans une autre fenêtre. Patientez…", flush=True)
            while is_locked_elsewhere(lock.fileno()):
                time.sleep(0.5)
        yield


def wanted_state() -> "list[str]":
    """Digests of where the course is, and of what it requires."""
    requirements = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    return [hashlib.sha256(content).hexdigest() for content in (os.fsencode(ROOT), requirements)]


def stamped() -> "list[str]":
    """The state of the last install that went through, then its extras."""
    return STAMP.read_text().split() if STAMP.exists() else []


def is_installed(extras: "list[str]") -> bool:
    installed = stamped()
    return PYTHON.exists() and installed[:2] == wanted_state() and set(extras) <= set(installed)


def set_up(extras: "list[str]") -> None:
    """Install once for each state of the requirements, so that a second start needs no network."""
    if is_installed(extras):
        return
    with only_installer():
        if not is_installed(extras):
            install(extras)


def install(extras: "list[str]") -> None:
    state = wanted_state()
    print("Installation dans .venv, la première fois seulement…", flush=True)
    # An environment cannot be moved: its scripts keep the old path.
    has_moved = stamped()[:1] not in ([], state[:1])
    if has_moved or not PYTHON.exists() or not list(PYTHON.parent.glob("pip*")):
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    project = ["--editable", f".[{','.join(extras)}]"]
    try:
        uv(DOWNLOADS, "install", *project)
    except (OSError, subprocess.CalledProcessError):
        print("Nouvel essai avec pip, qui est plus lent : comptez quelques minutes.", flush=True)
        pip("install", *project, *PINS, "--no-compile")
    shutil.rmtree(DOWNLOADS, ignore_errors=True)
    STAMP.write_text(" ".join([*state, *extras]))


def gather_wheels(arguments: "list[str]") -> None:
    parser = argparse.ArgumentParser(
        prog="python start.py wheels",
        description="Gather the course, without its solutions, and all that it needs on students' machines.",
    )
    parser.add_argument("system", choices=SYSTEMS, help="their system")
    parser.add_argument("python", help="their version of Python, such as 3.12")
    parser.add_argument("--out", type=Path, default=Path("roues"), metavar="DIR", help="default: roues/")
    options = parser.parse_args(arguments)
    minor = options.python.split(".")[1] if options.python.startswith("3.") else ""
    if not minor.isdigit() or (3, int(minor)) < OLDEST_PYTHON:
        parser.error("the version of Python must be 3.11 or later")
    set_up(["teacher"])
    folder, version = str(options.out.resolve()), ["--python-version", options.python]
    machine, tags = SYSTEMS[options.system]
    with tempfile.TemporaryDirectory(dir=VENV, ignore_cleanup_errors=True) as scratch:
        # `pip download` alone would follow this system's dependencies, whatever its `--platform`.
        needed = str(Path(scratch, "needed.txt"))
        uv(Path(scratch), "compile", "pyproject.toml", "--python-platform", machine, *version, "-o", needed)
        platforms = [f"--platform={tag}" for tag in tags]
        pip("download", "--no-deps", "--only-binary=:all:", "-r", needed, *platforms, *version, "-d", folder)
    pip("wheel", "--no-deps", ".", "--wheel-dir", folder)
    print(f"{folder} installs the course on {options.system}, with Python {options.python} and no network.")


def main(arguments: "list[str]") -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Il faut Python 3.11 ou plus récent ; celui-ci est " + sys.version.split()[0] + ".")
    is_testing = arguments[:1] == ["test"]
    try:
        if arguments[:1] == ["wheels"]:
            gather_wheels(arguments[1:])
            return 0
        set_up(["teacher", "dev"] if is_testing else ["teacher"])
    except subprocess.CalledProcessError:
        sys.exit(why_it_failed())
    except OSError as error:
        sys.exit(f"{error}{FAILED}")
    except KeyboardInterrupt:
        sys.exit("Installation interrompue. Relancez pour la reprendre.")
    if is_testing:
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "-n", "auto", "--dist", "loadgroup", *arguments[1:]]
    else:
        command = [str(PYTHON), "-m", "voisins", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    with subprocess.Popen(command) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:  # The command got it too, and decides.
                continue


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
