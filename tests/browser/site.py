"""Serve an exported site as a plain static server does, and drive it."""

import contextlib
import functools
import threading
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Locator, Page

from tests.browser.lab import Lab

# To Chromium this is another machine, on plain http: its pages get no service worker. No other name resolves.
HOST = "classe.test"
ONLY_THE_CLASSROOM = f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """A page that is closed drops its connections."""


@contextlib.contextmanager
def static_server(folder: Path) -> Iterator[int]:
    with _Server(("127.0.0.1", 0), functools.partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


class Site(Lab):
    """One tab on the site."""

    # Starting Python in WebAssembly takes seconds of processor time, and so minutes on a busy machine.
    patience_ms = 400_000

    def __init__(self, page: Page, address: str) -> None:
        page.on("dialog", lambda dialog: dialog.accept())
        super().__init__(page, Path(), address)
        self.status = page.locator("#site-bar [role=status]")

    def reload(self) -> None:
        """With no saving first."""
        self.page.reload()
        self._wait_for_notebook()

    def close(self) -> None:
        """Once the page has saved by itself. Before that, JupyterLab would ask a student who closes a tab."""
        widgets = "[...jupyterapp.shell.widgets('main')]"
        self.page.wait_for_function(f"!{widgets}.some(({{ context }}) => context?.model.dirty)")
        super().close()

    def text(self, cell_id: str) -> str:
        cells = "[...jupyterapp.shell.currentWidget.context.model.cells]"
        return self.page.evaluate(
            f"(id) => {cells}.find((cell) => cell.id === id).sharedModel.getSource()", cell_id
        )

    def wait_for(self, name: str) -> None:
        panel = "jupyterapp.shell.currentWidget"
        is_ready = f"{panel}.context.isReady && {panel}.isRevealed && {panel}.sessionContext.isReady"
        self.page.wait_for_function(f"(name) => {panel}?.context?.path === name && {is_ready}", arg=name)

    def start(self, cell_id: str, text: str) -> Locator:
        """Retype a cell and run it, without waiting for its end."""
        self._wait_for_kernel()
        self.retype(cell_id, text)
        self.page.keyboard.press("Control+Enter")
        return self.cell(cell_id).locator(".jp-OutputArea")

    def stop(self) -> None:
        self.page.locator('[data-command="notebook:interrupt-kernel"]:visible').click()

    def fill(self, sources: dict[str, str]) -> None:
        """Put these texts in the open notebook's cells, by id."""
        self.page.evaluate(
            """(sources) => {
              for (const { id, sharedModel } of jupyterapp.shell.currentWidget.context.model.cells)
                if (id in sources) sharedModel.setSource(sources[id]);
            }""",
            sources,
        )

    def errors(self) -> list[str]:
        cells = self.page.evaluate("jupyterapp.shell.currentWidget.context.model.toJSON().cells")
        outputs = [output for cell in cells for output in cell.get("outputs", ())]
        return [f"{each['ename']}: {each['evalue']}" for each in outputs if each["output_type"] == "error"]

    def download(self, folder: Path) -> Path:
        with self.page.expect_download() as started:
            self.page.locator("#site-download").click()
        started.value.save_as(folder / started.value.suggested_filename)
        return folder / started.value.suggested_filename

    def take_back(self, file: Path) -> None:
        with self.page.expect_file_chooser() as chooser:
            self.page.locator("#site-take-back").click()
        chooser.value.set_files(file)
