"""Sets JupyterLite up for students. Nothing here depends on the course, apart from its language."""

import hashlib
import json
import re
from html import escape
from pathlib import Path
from typing import Any

from autograder.messages import language, say

KERNEL_EXTENSION = "@jupyterlite/pyodide-kernel-extension"
LOCALES = {"fr": "fr_FR", "pt": "pt_BR"}
SETTINGS = {
    # web/document.js saves files, in a way that is safe with several tabs.
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
    "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False},
    "@jupyterlab/notebook-extension:tracker": {
        # By default a cell that is out of sight is not drawn, which makes simulators jump as one scrolls.
        "windowingMode": "none",
        # Reports and errors name a line. On a narrow screen, a comment that gives a task must not be cut off.
        "codeCellConfig": {"lineNumbers": True, "lineWrap": True},
        # Each kernel holds a whole Python in the tab's memory.
        "kernelShutdown": True,
        # A double click on a statement would otherwise show its Markdown.
        "showEditorForReadOnlyMarkdown": False,
    },
}
# The buttons of a notebook's toolbar that students use, by JupyterLab's name: the id of each one's label.
TOOLBAR_LABELS = {
    "run": "site.toolbar-run",
    "interrupt": "site.toolbar-stop",
    "restart": "site.toolbar-restart",
    "restart-and-run": "site.toolbar-run-all",
    "insert": "site.toolbar-add",
}


def configure(site: Path) -> None:
    """Write our settings into the JupyterLite that was built in `site`."""
    _reword_pages(site)
    path = site / "jupyter-lite.json"
    config: dict[str, Any] = json.loads(path.read_bytes())
    locale = {"@jupyterlab/translation-extension:plugin": {"locale": LOCALES.get(language(), "en")}}
    config["jupyter-config-data"] |= {
        "appName": say("site.course"),
        "defaultKernelName": "python3",
        "disabledExtensions": [
            f"{KERNEL_EXTENSION}:kernel",
            "@jupyterlite/application-extension:service-worker-manager",
            # It erases work that was never downloaded. web/erase.js takes its place.
            "@jupyterlite/application-extension:clear-browser-data",
        ],
        # A report compares the code that it tested with the notebook's cells.
        "exposeAppInBrowser": True,
        "settingsOverrides": SETTINGS | locale | _toolbar(),
    }
    for extension in config["jupyter-config-data"]["federated_extensions"]:
        if extension["name"] == "autograder":
            extension["load"] += f"?{_version_scripts(site / 'extensions' / 'autograder')}"
    path.write_text(json.dumps(config, indent=1), "ascii")


def _toolbar() -> dict[str, Any]:
    """The setting that puts words beside the toolbar's icons, and the most used one first."""
    buttons = [
        {"name": name, "label": say(label), "rank": rank}
        for rank, (name, label) in enumerate(TOOLBAR_LABELS.items())
    ]
    return {"@jupyterlab/notebook-extension:panel": {"toolbar": buttons}}


def _reword_pages(site: Path) -> None:
    """Put what JupyterLite's pages show while they load in the course's language."""
    changes = {
        "<html>": f'<html lang="{language()}">',
        "<title>JupyterLite</title>": f"<title>{escape(say('site.course'))}</title>",
        "Loading JupyterLite...": escape(say("site.loading")),
        "JupyterLite requires JavaScript to be enabled in your browser.": escape(say("site.no-javascript")),
    }
    for path in (site / "index.html", site / "lab" / "index.html"):
        page = path.read_text("utf-8")
        for stock, ours in changes.items():
            page = page.replace(stock, ours)
        path.write_text(page, "utf-8")


def _version_scripts(folder: Path) -> str:
    """Add a digest of our scripts and styles to the addresses by which they load each other, and return it.

    A browser could otherwise mix scripts that it cached from an earlier export with those of this one.
    """
    scripts = {path: path.read_bytes() for path in sorted([*folder.glob("*.js"), *folder.glob("*.css")])}
    version = hashlib.sha256(b"".join(scripts.values())).hexdigest()[:16]
    for path, code in scripts.items():
        path.write_bytes(re.sub(rb'"(\./[\w-]+\.(?:js|css))"', rf'"\1?{version}"'.encode(), code))
    return version
