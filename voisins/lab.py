"""JupyterLab, set up for a student or for a teacher."""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from autograder import language, prepare_kernels, write_lab_extension
from voisins.folder import CONTENTS_PAGE

TEACHERS_TOOLS = ("formgrader", "course_list")
STUDENTS_TOOLS = ("validate_assignment", "assignment_list")
NBGRADER_CONFIG = "nbgrader_config.py"
DEFAULT_EXCHANGE = Path("/usr/local/share/nbgrader/exchange")
# The one language pack that is installed with the course.
IN_FRENCH = {"@jupyterlab/translation-extension:plugin": {"locale": "fr_FR"}}
SETTINGS = {
    # JupyterLab would open an uploaded CSV file, and show an error unless Excel saved it in UTF-8.
    "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False, "autoOpenUploads": False},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {
        # A cell that is out of sight is not drawn otherwise, and simulators then jump as one scrolls.
        "windowingMode": "none",
        # Reports and errors name a line.
        "codeCellConfig": {"lineNumbers": True},
    },
}


def open_lab(
    folder: Path, options: Sequence[str], *, teacher: bool, exchange: Path | None = None, class_name: str = ""
) -> None:
    """Serve the folder until the user stops the server. Nothing is written to their Jupyter settings.

    `exchange` is where a student fetches and submits, and `class_name` the class that Formgrader shows.
    """
    exchange = exchange and exchange.resolve()
    folder = folder.resolve()
    os.chdir(folder)
    prepare_kernels()
    # Kernels, terminals and Formgrader's commands then find this environment without its being activated.
    _search_first("PATH", str(Path(sys.executable).parent))
    with tempfile.TemporaryDirectory(prefix="voisins-") as scratch:
        _write(
            Path(scratch, "settings", "overrides.json"),
            {**SETTINGS, **(IN_FRENCH if language() == "fr" else {})},
        )
        if teacher:
            # Without it, Formgrader shows an error in place of its Release button.
            (folder / "exchange").mkdir(exist_ok=True)
            _set_servers(Path(scratch), {"autograder.desk": True})
            if class_name:
                os.environ["AUTOGRADER_CLASS"] = class_name
        elif find_spec("nbgrader") and (exchange or _has_an_exchange(folder)):
            _offer_assignment_list(Path(scratch), exchange)
        else:
            _hide_nbgrader(Path(scratch), [*TEACHERS_TOOLS, *STUDENTS_TOOLS], ["@jupyter/nbgrader"])
        if not teacher:
            write_lab_extension(Path(scratch))
            _search_first("JUPYTER_PATH", scratch)
        _search_first("JUPYTER_CONFIG_PATH", scratch)
        from jupyterlab.labapp import LabApp

        defaults = {
            "LabApp.app_settings_dir": str(Path(scratch, "settings")),
            "LabApp.default_url": "/desk" if teacher else f"/lab/tree/{CONTENTS_PAGE}",
            # A report compares the code that it tested with the notebook's cells.
            "LabApp.expose_app_in_browser": "True",
            "LabApp.extension_manager": "readonly",
            "ServerApp.root_dir": str(folder),
            # Jupyter refuses to start as root, which is the only user of many containers.
            "ServerApp.allow_root": "True",
        }
        given = {option.lstrip("-").partition("=")[0] for option in options}
        given |= {"ServerApp.allow_root"} if "allow-root" in given else set()
        given |= {"LabApp.expose_app_in_browser"} if "expose-app-in-browser" in given else set()
        ours = [f"--{name}={value}" for name, value in defaults.items() if name not in given]
        LabApp.launch_instance([*ours, *options])  # type: ignore[no-untyped-call]


def _search_first(variable: str, folder: str) -> None:
    """Put a folder at the head of a search path of the environment, and keep the user's own after it."""
    earlier = os.environ.get(variable)
    os.environ[variable] = os.pathsep.join([folder, earlier]) if earlier else folder


def _has_an_exchange(folder: Path) -> bool:
    """Whether the school has set nbgrader up. If not, its menu would only lead to errors."""
    from jupyter_core.paths import jupyter_config_path

    places = [folder, *map(Path, jupyter_config_path())]
    return DEFAULT_EXCHANGE.is_dir() or any((place / NBGRADER_CONFIG).is_file() for place in places)


def _offer_assignment_list(config: Path, exchange: Path | None) -> None:
    plugins = [f"@jupyter/nbgrader:{name}" for name in ("formgrader", "course-list", "create-assignment")]
    _hide_nbgrader(config, TEACHERS_TOOLS, plugins)
    if exchange:
        settings = f"get_config().Exchange.root = {str(exchange)!a}\n"
        (config / NBGRADER_CONFIG).write_text(settings, "ascii")


def _hide_nbgrader(config: Path, servers: Sequence[str], plugins: Sequence[str]) -> None:
    _set_servers(config, {f"nbgrader.server_extensions.{name}": False for name in servers})
    _write(config / "labconfig" / "page_config.json", {"disabledExtensions": dict.fromkeys(plugins, True)})


def _set_servers(config: Path, servers: dict[str, bool]) -> None:
    _write(config / "jupyter_server_config.json", {"ServerApp": {"jpserver_extensions": servers}})


def _write(path: Path, content: Any) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content), "utf-8")
