"""JupyterLab, set up for a student or for a teacher."""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograder import prepare_kernels
from voisins.folder import CONTENTS_PAGE

NBGRADER_SERVERS = ("formgrader", "validate_assignment", "assignment_list", "course_list")
SETTINGS = {
    "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False},
    "@jupyterlab/translation-extension:plugin": {"locale": "fr_FR"},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {
        # A cell that is out of sight is not drawn otherwise, and simulators then jump as one scrolls.
        "windowingMode": "none",
        # Reports and errors name a line.
        "codeCellConfig": {"lineNumbers": True},
    },
}


def open_lab(folder: Path, options: Sequence[str], *, teacher: bool) -> None:
    """Serve the folder until the user stops the server. Nothing is written to their Jupyter settings."""
    folder = folder.resolve()
    os.chdir(folder)
    prepare_kernels()
    # Kernels, terminals and Formgrader's commands then find this environment without its being activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    with tempfile.TemporaryDirectory(prefix="voisins-") as scratch:
        _write(Path(scratch, "settings", "overrides.json"), SETTINGS)
        if teacher:
            # Without it, Formgrader shows an error in place of its Release button.
            (folder / "exchange").mkdir(exist_ok=True)
        else:
            _hide_nbgrader(Path(scratch))
        earlier = os.environ.get("JUPYTER_CONFIG_PATH")
        os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join([scratch, *filter(None, [earlier])])
        from jupyterlab.labapp import LabApp

        defaults = {
            "LabApp.app_settings_dir": str(Path(scratch, "settings")),
            "LabApp.default_url": "/lab" if teacher else f"/lab/tree/{CONTENTS_PAGE}",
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


def _hide_nbgrader(config: Path) -> None:
    servers = {f"nbgrader.server_extensions.{name}": False for name in NBGRADER_SERVERS}
    _write(config / "jupyter_server_config.json", {"ServerApp": {"jpserver_extensions": servers}})
    _write(config / "labconfig" / "page_config.json", {"disabledExtensions": {"@jupyter/nbgrader": True}})


def _write(path: Path, content: Any) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content), "utf-8")
