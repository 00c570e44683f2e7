"""Sets JupyterLite up for students. Nothing here depends on the course, apart from its language."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from autograder.messages import language

KERNEL_EXTENSION = "@jupyterlite/pyodide-kernel-extension"
LOCALES = {"fr": "fr_FR", "pt": "pt_BR"}
SETTINGS = {
    # web/document.js saves files, in a way that is safe with several tabs.
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
    "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False},
    "@jupyterlab/notebook-extension:tracker": {
        # By default a cell that is out of sight is not drawn, which makes simulators jump as one scrolls.
        "windowingMode": "none",
        # Reports and errors name a line.
        "codeCellConfig": {"lineNumbers": True},
        # Each kernel holds a whole Python in the tab's memory.
        "kernelShutdown": True,
    },
}


def configure(site: Path) -> None:
    """Write our settings into the JupyterLite that was built in `site`."""
    path = site / "jupyter-lite.json"
    config: dict[str, Any] = json.loads(path.read_bytes())
    locale = {"@jupyterlab/translation-extension:plugin": {"locale": LOCALES.get(language(), "en")}}
    config["jupyter-config-data"] |= {
        "defaultKernelName": "python3",
        "disabledExtensions": [
            f"{KERNEL_EXTENSION}:kernel",
            "@jupyterlite/application-extension:service-worker-manager",
            # It erases work that was never downloaded. web/erase.js takes its place.
            "@jupyterlite/application-extension:clear-browser-data",
        ],
        # A report compares the code that it tested with the notebook's cells.
        "exposeAppInBrowser": True,
        "settingsOverrides": SETTINGS | locale,
    }
    for extension in config["jupyter-config-data"]["federated_extensions"]:
        if extension["name"] == "autograder":
            extension["load"] += f"?{_version_scripts(site / 'extensions' / 'autograder')}"
    path.write_text(json.dumps(config, indent=1), "ascii")


def _version_scripts(folder: Path) -> str:
    """Add a digest of our scripts to the addresses by which they load each other, and return it.

    A browser could otherwise mix scripts that it cached from an earlier export with those of this one.
    """
    scripts = {path: path.read_bytes() for path in sorted(folder.glob("*.js"))}
    version = hashlib.sha256(b"".join(scripts.values())).hexdigest()[:16]
    for path, code in scripts.items():
        path.write_bytes(re.sub(rb'"(\./[\w-]+\.js)"', rf'"\1?{version}"'.encode(), code))
    return version
