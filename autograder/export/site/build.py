"""Puts the site together: JupyterLite, Python and its packages, our extension, and the course."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from autograder.course import Course
from autograder.disk import zipped
from autograder.export.computed import with_computed_cells
from autograder.export.site.library import leading_to
from autograder.export.site.material import Material, Page, as_file
from autograder.export.site.serve import MANIFEST
from autograder.messages import language, wordings
from autograder.model import CannotGrade
from autograder.run import downloads
from autograder.run.limits import usable_cores

WEB = Path(__file__).with_name("web")
KERNEL_EXTENSION = "@jupyterlite/pyodide-kernel-extension"
# These hold the page's side of widgets, which must be of the same version as Python's.
WIDGETS = ("anywidget==0.11.0", "jupyterlab-widgets==3.0.17")
WHEELS = (
    WIDGETS[0],
    "asttokens==3.0.2",
    "charset-normalizer==3.5.3",
    "comm==0.2.3",
    "executing==2.3.0",
    "ipython==9.19.1",
    "ipython-pygments-lexers==1.2.0",
    "ipywidgets==8.1.9",
    "micropip==0.11.1",
    "prompt-toolkit==3.0.53",
    "psygnal==0.17.0",
    "pure-eval==0.2.4",
    "pygments==2.21.1",
    "stack-data==0.6.3",
    "traitlets==5.16.1",
    "typing-extensions==4.16.0",
    "wcwidth==0.9.6",
)
AVAILABLE = ("IPython", "anywidget", "charset_normalizer", "ipywidgets", "numpy", "traitlets")
LOCALES = {"fr": "fr_FR", "pt": "pt_BR"}
LANGUAGE_PACK = "jupyterlab-language-pack-{}==4.5.post3"
SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 2},
    "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False},
    "@jupyterlab/notebook-extension:tracker": {
        # A cell that is out of sight is not drawn otherwise, and simulators then jump as one scrolls.
        "windowingMode": "none",
        # Reports and errors name a line.
        "codeCellConfig": {"lineNumbers": True},
        # Each kernel holds a whole Python in the tab's memory.
        "kernelShutdown": True,
    },
}
SENTENCES = (
    "site.dismiss",
    "site.download",
    "site.failed",
    "site.kept",
    "site.kept-label",
    "site.latest-label",
    "site.no-python",
    "site.not-a-notebook",
    "site.not-downloaded",
    "site.not-loaded",
    "site.nothing-waits",
    "site.older",
    "site.python-stopped",
    "site.restarted",
    "site.show-latest",
    "site.take-back",
)


def export_site(course: Course, stages: Sequence[str], out: Path) -> None:
    """What an earlier export wrote in `out` is replaced. Other files there, such as `.git`, stay."""
    _check_destination(course, out)
    with tempfile.TemporaryDirectory(prefix="autograder-") as scratch:
        site = Path(scratch, "site")
        material = Material(course, stages)
        for stage, libraries in material.lacking(AVAILABLE).items():
            print(f"Warning: {stage} imports {', '.join(libraries)}, which the site lacks.", file=sys.stderr)
        print("Running the lessons and building the site. It can take a minute or two.", flush=True)
        files = _course_files(material)
        build_jupyterlite(site, [WEB, *downloads.wheels(*WIDGETS)])
        _configure(site)
        for name, content in (files | python_files() | _translations() | {".nojekyll": b""}).items():
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            (site / name).write_bytes(content)
        _move(site, out)


def _check_destination(course: Course, out: Path) -> None:
    if course.root.resolve().is_relative_to(out.resolve()) or (out / "source").is_dir():
        raise CannotGrade(f"{out} holds the course's solutions, and would publish them: choose another --out")
    if out.exists() and not out.is_dir():
        raise CannotGrade(f"{out} is a file: choose another --out")
    # Whatever lies there would be replaced, or served with the site.
    others = [path for path in out.glob("[!.]*") if path.stem.upper() not in ("CNAME", "LICENSE", "README")]
    if others and not ((out / MANIFEST).is_file() and (out / "jupyter-lite.json").is_file()):
        raise CannotGrade(f"{others[0]} exists and is not from an export: choose another --out")


def _move(site: Path, out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        # Its two marks go first, so that an export which is cut short can be run again.
        for entry in sorted(site.iterdir(), key=lambda entry: entry.suffix != ".json"):
            if (out / entry.name).is_dir():
                shutil.rmtree(out / entry.name)
            shutil.move(entry, out / entry.name)
    except OSError as error:
        raise CannotGrade(f"cannot write in {out}: {error.strerror or error}") from None


def _course_files(material: Material) -> dict[str, bytes]:
    """The student's files, the kernel's archives, and the manifest that the page reads first."""
    with ThreadPoolExecutor(usable_cores()) as pool:
        pages = list(pool.map(partial(_computed, material.course), material.pages))
    folder = material.other_files() | {page.name: as_file(page) for page in pages}
    lessons = {page.name for page in pages if page.is_lesson}
    library = material.library(pages)
    [numpy] = downloads.wheels(downloads.NUMPY)
    archives = {"python/packages.zip": zipped(_packages()), "python/course.zip": zipped(library)}
    manifest = {
        "contents": pages[0].name,
        "files": {name: {"edition": _digest(folder[name]), "isLesson": name in lessons} for name in folder},
        # A new address for new content, which no cache can hold.
        "archives": [f"{name}?{_digest(content)}" for name, content in archives.items()],
        "numpy": f"python/{numpy.name}",
        "numpyWords": leading_to("numpy", library),
        "language": language(),
        "sentences": {name: wordings(name)[0] for name in SENTENCES},
    }
    files = {f"files/{name}": content for name, content in folder.items()} | archives
    return files | {f"python/{numpy.name}": numpy.read_bytes(), MANIFEST: json.dumps(manifest).encode()}


def _computed(course: Course, page: Page) -> Page:
    return replace(page, notebook=with_computed_cells(course, page.notebook, AVAILABLE))


def kernel_extension() -> Path:
    files = distribution("jupyterlite-pyodide-kernel").files or ()
    entry = next(file for file in files if file.match(f"labextensions/{KERNEL_EXTENSION}/package.json"))
    return Path(entry.locate()).resolve().parent


def _packages() -> dict[str, bytes]:
    """Site-packages, less NumPy, as one download."""
    own = kernel_extension() / "static" / "pypi"
    wheels = [next(own.glob(f"{name}-*.whl")) for name in ("ipykernel", "piplite", "pyodide_kernel")]
    files = {name: data for wheel in [*downloads.wheels(*WHEELS), *wheels] for name, data in _unzipped(wheel)}
    return {name: data for name, data in files.items() if ".data/" not in name and "/tests/" not in name}


def python_files() -> dict[str, bytes]:
    pyodide = downloads.pyodide()
    names = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
    # Many servers do not know `.mjs` for a script.
    files = {f"pyodide/{name.replace('.mjs', '.js')}": (pyodide / name).read_bytes() for name in names}
    # Its own list names packages that are on another host.
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes()) | {"packages": {}}
    return files | {"pyodide/pyodide-lock.json": json.dumps(lock).encode()}


def _translations() -> dict[str, bytes]:
    """JupyterLab's own menus, in the course's language."""
    if not (locale := LOCALES.get(language())):
        return {}
    [pack] = downloads.wheels(LANGUAGE_PACK.format(locale.replace("_", "-")))
    data = {Path(name).stem: json.loads(text) for name, text in _unzipped(pack) if name.endswith(".json")}
    listing = {code: {"displayName": code, "nativeName": code} for code in ("en", locale)}
    return {
        f"api/translations/{name}.json": json.dumps({"data": content, "message": ""}).encode()
        for name, content in (("all", listing), (locale, data))
    }


def build_jupyterlite(site: Path, extensions: Sequence[Path]) -> None:
    """JupyterLab and Pyodide's kernel, with these extensions and none of those installed here."""
    options = {
        "apps": ["lab"],
        "federated_extensions": [str(each) for each in (kernel_extension(), *extensions)],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "output_dir": str(site.absolute()),
    }
    with tempfile.TemporaryDirectory(prefix="autograder-") as scratch:
        Path(scratch, "jupyter_lite_config.json").write_text(
            json.dumps({"LiteBuildConfig": options}), "ascii"
        )
        command = [sys.executable, "-m", "jupyterlite_core", "build"]
        built = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace")
    if built.returncode:
        raise CannotGrade(f"JupyterLite could not be built:\n{built.stderr[-2000:]}")


def _configure(site: Path) -> None:
    path = site / "jupyter-lite.json"
    config: dict[str, Any] = json.loads(path.read_bytes())
    locale = {"@jupyterlab/translation-extension:plugin": {"locale": LOCALES.get(language(), "en")}}
    config["jupyter-config-data"] |= {
        "defaultKernelName": "python3",
        "disabledExtensions": [
            f"{KERNEL_EXTENSION}:kernel",
            "@jupyterlite/application-extension:service-worker-manager",
        ],
        # A report compares the code that it tested with the notebook's cells.
        "exposeAppInBrowser": True,
        "settingsOverrides": SETTINGS | locale,
    }
    path.write_text(json.dumps(config, indent=1), "ascii")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _unzipped(archive: Path) -> list[tuple[str, bytes]]:
    with zipfile.ZipFile(archive) as opened:
        return [(name, opened.read(name)) for name in opened.namelist() if not name.endswith("/")]
