"""The part of the site that is the same for any course: JupyterLite, our extension, Python and its packages.

It is built once, and kept in the cache of downloads.
"""

import hashlib
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from importlib.metadata import distribution, version
from pathlib import Path

from autograder.disk import zipped
from autograder.export.site.configuration import KERNEL_EXTENSION, LOCALES, configure
from autograder.messages import LOCALES as CATALOGUES
from autograder.messages import language
from autograder.model import CannotGrade
from autograder.run import downloads, wasm

WEB = Path(__file__).with_name("web")
PACKAGES = "python/packages.zip"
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


def engine_folder() -> Path:
    """The folder that holds the engine. It is built first if any of its ingredients has changed."""
    return downloads.cached_folder(f"site-{_ingredients_digest()}", lambda folder, _: _build(folder))


def numpy_file() -> str:
    """The path of NumPy's wheel in the site."""
    return f"python/{downloads.wheels(downloads.NUMPY)[0].name}"


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _ingredients_digest() -> str:
    sources = [
        *WEB.parent.glob("*.py"),
        *WEB.glob("*.*"),
        *CATALOGUES.glob("*/*/site.mo"),
        Path(wasm.__file__).with_name("hash.mjs"),
    ]
    versions = [version("jupyterlite-core"), version("jupyterlite-pyodide-kernel")]
    choices = " ".join([*versions, downloads.PYODIDE, downloads.NUMPY, language()])
    return short_hash(b"".join(path.read_bytes() for path in sorted(sources)) + choices.encode())


def _build(folder: Path) -> None:
    build_jupyterlite(folder, [WEB, *downloads.wheels(*WIDGETS)])
    configure(folder)
    [numpy] = downloads.wheels(downloads.NUMPY)
    packages = {PACKAGES: zipped(_packages()), numpy_file(): numpy.read_bytes()}
    for name, content in (packages | python_files() | _translations()).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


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


def _unzipped(archive: Path) -> list[tuple[str, bytes]]:
    with zipfile.ZipFile(archive) as opened:
        return [(name, opened.read(name)) for name in opened.namelist() if not name.endswith("/")]
