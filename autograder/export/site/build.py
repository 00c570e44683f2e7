"""Puts the site together: JupyterLite, Python and its packages, our extension, and the course."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

from autograder.course import Course
from autograder.disk import zipped
from autograder.export.computed import with_computed_cells
from autograder.export.site.configuration import KERNEL_EXTENSION, LOCALES, configure
from autograder.export.site.library import leading_to
from autograder.export.site.material import Material, Page, as_file
from autograder.export.site.outline import outline
from autograder.export.site.serve import MANIFEST
from autograder.messages import language, wordings
from autograder.model import CannotGrade
from autograder.run import downloads, wasm
from autograder.run.limits import usable_cores

WEB = Path(__file__).with_name("web")
# These wheels hold the JavaScript of widgets, which must have the same version as their Python side.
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
LANGUAGE_PACK = "jupyterlab-language-pack-{}==4.5.post3"


def export_site(course: Course, stages: Sequence[str], out: Path) -> None:
    """Build the site of these stages in `out`.

    What an earlier export wrote there is replaced. Other files, such as `.git`, stay.
    """
    _check_destination(course, out)
    with tempfile.TemporaryDirectory(prefix="autograder-") as scratch:
        site = Path(scratch, "site")
        material = Material(course, stages)
        for stage, libraries in material.lacking(AVAILABLE).items():
            print(f"Warning: {stage} imports {', '.join(libraries)}, which the site lacks.", file=sys.stderr)
        print("Running the lessons and building the site. It can take a minute or two.", flush=True)
        files = _course_files(material)
        build_jupyterlite(site, [WEB, *downloads.wheels(*WIDGETS)])
        configure(site)
        for name, content in (files | python_files() | _translations() | {".nojekyll": b""}).items():
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            (site / name).write_bytes(content)
        _move(site, out)


def _check_destination(course: Course, out: Path) -> None:
    if course.root.resolve().is_relative_to(out.resolve()) or (out / "source").is_dir():
        raise CannotGrade(f"{out} holds the course's solutions, and would publish them: choose another --out")
    if out.exists() and not out.is_dir():
        raise CannotGrade(f"{out} is a file: choose another --out")
    # Files that are not from an export would be overwritten, or published with the site.
    others = [path for path in out.glob("[!.]*") if path.stem.upper() not in ("CNAME", "LICENSE", "README")]
    if others and not ((out / MANIFEST).is_file() and (out / "jupyter-lite.json").is_file()):
        raise CannotGrade(f"{others[0]} exists and is not from an export: choose another --out")


def _move(site: Path, out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        # The JSON files mark the folder as an export. They go first, so that an interrupted one can be rerun.
        for entry in sorted(site.iterdir(), key=lambda entry: entry.suffix != ".json"):
            if (out / entry.name).is_dir():
                shutil.rmtree(out / entry.name)
            shutil.move(entry, out / entry.name)
    except OSError as error:
        raise CannotGrade(f"cannot write in {out}: {error.strerror or error}") from None


def _course_files(material: Material) -> dict[str, bytes]:
    """The course's part of the site, by path: students' files, the kernel's archives and the manifest."""
    with ThreadPoolExecutor(usable_cores()) as pool:
        pages = list(pool.map(partial(_computed, material.course), material.pages))
    folder = material.other_files() | {page.name: as_file(page) for page in pages}
    library = material.library(pages)
    [numpy] = downloads.wheels(downloads.NUMPY)
    archives = {"python/packages.zip": zipped(_packages()), "python/course.zip": zipped(library)}
    manifest = {
        "contents": pages[0].name,
        "outline": outline(material),
        "files": {name: {"edition": _digest(folder[name])} for name in folder},
        # The digest changes an archive's address with its content, so browsers never use a cached older one.
        "archives": [f"{name}?{_digest(content)}" for name, content in archives.items()],
        "numpy": f"python/{numpy.name}",
        "numpyWords": leading_to("numpy", library),
        "libraryData": _data_checksums(library),
        "language": language(),
        "sentences": {name: wordings(name)[0] for name in _sentence_ids()},
    }
    files = {f"files/{name}": content for name, content in folder.items()} | archives
    return files | {f"python/{numpy.name}": numpy.read_bytes(), MANIFEST: json.dumps(manifest).encode()}


def _sentence_ids() -> list[str]:
    """The ids of the sentences that the site's scripts say."""
    scripts = "\n".join(path.read_text("utf-8") for path in WEB.glob("*.js"))
    return sorted(set(re.findall(r'"((?:site|name)\.[\w-]+)"', scripts)))


def _data_checksums(library: dict[str, bytes]) -> dict[str, int]:
    """The CRC-32 of each data file of the course's modules, by its bare name.

    A cell may copy such a file to the student's folder, where the page must not take it for their work.
    """
    checksums = {}
    for path, content in library.items():
        if not path.endswith(".py") and not path.startswith("autograder/"):
            checksums[path.rpartition("/")[2]] = zlib.crc32(content)
    return checksums


def _computed(course: Course, page: Page) -> Page:
    return replace(page, notebook=with_computed_cells(course, page.notebook, AVAILABLE))


def kernel_extension() -> Path:
    files = distribution("jupyterlite-pyodide-kernel").files or ()
    entry = next(file for file in files if file.match(f"labextensions/{KERNEL_EXTENSION}/package.json"))
    return Path(entry.locate()).resolve().parent


def _packages() -> dict[str, bytes]:
    """The files of the kernel's site-packages, by path. NumPy is left out, and fetched only when needed."""
    own = kernel_extension() / "static" / "pypi"
    wheels = [next(own.glob(f"{name}-*.whl")) for name in ("ipykernel", "piplite", "pyodide_kernel")]
    files = {name: data for wheel in [*downloads.wheels(*WHEELS), *wheels] for name, data in _unzipped(wheel)}
    return {name: data for name, data in files.items() if ".data/" not in name and "/tests/" not in name}


def python_files() -> dict[str, bytes]:
    pyodide = downloads.pyodide()
    names = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
    # Many servers send `.mjs` files with a type that browsers refuse to run.
    files = {f"pyodide/{name.replace('.mjs', '.js')}": (pyodide / name).read_bytes() for name in names}
    files["pyodide/hash.js"] = Path(wasm.__file__).with_name("hash.mjs").read_bytes()
    # Pyodide's lock file lists packages on another host, which the site must never ask for.
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes()) | {"packages": {}}
    return files | {"pyodide/pyodide-lock.json": json.dumps(lock).encode()}


def _translations() -> dict[str, bytes]:
    """The files that translate JupyterLab's menus into the course's language, by path in the site."""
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
    """Build JupyterLite in `site`, with Pyodide's kernel and these extensions, but no installed one."""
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


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _unzipped(archive: Path) -> list[tuple[str, bytes]]:
    with zipfile.ZipFile(archive) as opened:
        return [(name, opened.read(name)) for name in opened.namelist() if not name.endswith("/")]
