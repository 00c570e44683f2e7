"""Start JupyterLab as a student does, and drive it."""

import contextlib
import itertools
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urljoin

import nbformat
from playwright.sync_api import Locator, Page, expect

# Generous, since it is only waited for in full when something fails.
PATIENCE_SECONDS = 90


class Lab:
    """One tab of JupyterLab on a student's folder. `command` runs what a menu entry would."""

    patience_ms = PATIENCE_SECONDS * 1000
    # What shows once the page has loaded, and the tabs that can be closed.
    _first_screen = ".jp-Notebook:visible"
    _closable = "[...jupyterapp.shell.widgets('main')].filter(({ title }) => title.closable)"

    def __init__(self, page: Page, folder: Path, address: str) -> None:
        self.page = page
        self.folder = folder
        self._numbers = itertools.count(1)
        page.goto(address)
        self._wait_for_notebook()
        self.first_tab = page.locator(".lm-DockPanel-tabBar .lm-mod-current").inner_text()

    def _wait_for_notebook(self) -> None:
        self.page.wait_for_function("window.jupyterapp")
        self._await("jupyterapp.restored")
        self.page.locator(self._first_screen).wait_for()

    def reload(self) -> None:
        """Save the notebook, then load the page again on it. Its kernel lives on."""
        self.command("docmanager:save")
        name = self.page.evaluate("jupyterapp.shell.currentWidget.context.path")
        self.page.goto(urljoin(self.page.url, f"/lab/tree/{name}?reset"))
        self._wait_for_notebook()

    def command(self, name: str, **arguments: object) -> None:
        self._await(f"jupyterapp.commands.execute({json.dumps(name)}, {json.dumps(arguments)})")

    def _await(self, promise: str) -> None:
        """Playwright alone would wait for ever on a promise that never settles."""
        give_up = f"new Promise((_, fail) => setTimeout(fail, {self.patience_ms}, Error('no answer')))"
        self.page.evaluate(f"async () => {{ await Promise.race([{promise}, {give_up}]); }}")

    def open(self, name: str) -> Page:
        """Close the other notebooks, stop their kernels, and open this one."""
        self.close()
        self.command("docmanager:open", path=name)
        self._await("jupyterapp.shell.currentWidget.sessionContext.ready")
        return self.page

    def close(self) -> None:
        widgets = self._closable
        # Closing a notebook whose kernel is still starting throws in the page.
        self._await(f"Promise.all({widgets}.map((widget) => widget.sessionContext?.ready))")
        self.page.evaluate(f"{widgets}.forEach((widget) => widget.dispose())")
        self._await("jupyterapp.serviceManager.sessions.shutdownAll()")

    def _wait_for_kernel(self) -> None:
        kernel = "jupyterapp.shell.currentWidget.sessionContext.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'")
        self._await(f"{kernel}.info")

    def run_all(self) -> None:
        self._wait_for_kernel()
        self.command("notebook:run-all-cells")

    def cell(self, cell_id: str) -> Locator:
        """Scroll to this cell of the open notebook, and select it."""
        index = self.page.evaluate(
            """async (id) => {
              const notebook = jupyterapp.shell.currentWidget.content;
              notebook.mode = "command";
              notebook.activeCellIndex = notebook.widgets.findIndex(({ model }) => model.id === id);
              await notebook.scrollToItem(notebook.activeCellIndex);
              return notebook.activeCellIndex;
            }""",
            cell_id,
        )
        return self.page.locator(f'.jp-Notebook:visible [data-windowed-list-index="{index}"]')

    def retype(self, cell_id: str, text: str) -> None:
        self.cell(cell_id).locator(".cm-content").click()
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(text)

    def run(self, cell_id: str, text: str | None = None) -> Locator:
        """Run a cell, retyped if a text is given, and return its output once it is done."""
        self._wait_for_kernel()
        if text is not None:
            self.retype(cell_id, text)
        cell = self.cell(cell_id)
        self.command("notebook:run-cell")
        expect(cell.locator(".jp-InputPrompt")).not_to_contain_text("*")
        return cell.locator(".jp-OutputArea")

    def notebook(self, *sources: str) -> Page:
        """Open a new notebook of these code cells, and run it."""
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        name = f"essai_{next(self._numbers)}.ipynb"
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), self.folder / name
        )
        self.open(name)
        self.run_all()
        return self.page


def private_environment(home: Path) -> dict[str, str]:
    """Keep Jupyter away from the user's own settings."""
    folders = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
    }
    return os.environ | {name: str(home / folder) for name, folder in folders.items()}


@contextlib.contextmanager
def student_server(home: Path, *arguments: str, port: int = 0) -> Iterator[str]:
    """Run `voisins` in `home`, by default on the new folder `travail`, and yield its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = port or probe.getsockname()[1]
    token = secrets.token_hex()
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}"]
    options += [f"--IdentityProvider.token={token}", "--ServerApp.port_retries=0"]
    command = [str(Path(sys.executable).with_name("voisins")), *arguments, "--", *options]
    log = home / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, cwd=home, env=private_environment(home), stdout=output, stderr=subprocess.STDOUT
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not list(home.glob("runtime/jpserver-*.json")):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/?token={token}"
    finally:
        server.terminate()
        server.wait()
