"""Serve an exported site as a plain static server does, and drive it."""

import contextlib
import functools
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Locator, Page

from tests.browser.lab import Lab

# To Chromium this is another machine, on plain http: its pages get no service worker. No other name resolves.
HOST = "classe.test"
ONLY_THE_CLASSROOM = f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
COMMAND = [sys.executable, "-m", "autograder"]


def export(course: Path, out: Path, *options: str) -> None:
    subprocess.run([*COMMAND, "export", "site", "--out", out, *options], cwd=course, check=True)


def classroom_chromium(browser: Browser) -> Browser:
    """Start another Chromium, which can reach the classroom's server and nothing else."""
    return browser.browser_type.launch(executable_path=shutil.which("chromium"), args=[ONLY_THE_CLASSROOM])


@contextlib.contextmanager
def machines(chromium: Browser) -> Iterator[Callable[[], Page]]:
    """A function that gives a page in a browser that has stored nothing. No page may ask for another host."""
    outside = []

    def note(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname not in (HOST, "127.0.0.1"):
            outside.append(request.url)

    with contextlib.ExitStack() as stack:

        def machine():
            context = stack.enter_context(chromium.new_context(viewport={"width": 1280, "height": 900}))
            context.set_default_timeout(Site.patience_ms)
            context.on("request", note)
            return context.new_page()

        yield machine
    assert outside == []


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
    _first_screen = ".jp-Notebook:visible, #site-home:visible"

    def __init__(self, page: Page, address: str) -> None:
        page.on("dialog", lambda dialog: dialog.accept())
        super().__init__(page, Path(), address)
        self.status = page.locator("#site-bar [role=status]")
        self.home = page.locator("#site-home")

    def go_home(self) -> Locator:
        self.page.locator(".site-home-tab").click()
        return self.home

    def show_files(self) -> None:
        """Bring JupyterLab's menus and list of files back. The bar's sentences then use file names."""
        self.page.locator("#site-files").click()
        self.page.locator(".jp-DirListing").wait_for()

    def reload(self) -> None:
        """Reload the page, without saving first."""
        self.page.reload()
        self._wait_for_notebook()

    def reload_and_return(self) -> None:
        """Reload, and wait until the notebook that was in front is back."""
        name = self.page.evaluate("jupyterapp.shell.currentWidget.context.path")
        self.reload()
        self.wait_for(name)

    def close(self) -> None:
        """Wait until the page has saved by itself, then close every notebook."""
        self.page.wait_for_function(f"!{self._closable}.some(({{ context }}) => context?.model.dirty)")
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

    def type_in(self, cell_id: str, text: str) -> None:
        """Type at the end of a code cell, key by key."""
        self.cell(cell_id).locator(".cm-content").click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.type(text)

    def download(self, folder: Path, button: str = "#site-download") -> Path:
        """Download all the work or, with the button "#site-hand-in", the assignment in front."""
        with self.page.expect_download() as started:
            self.page.locator(button).click()
        started.value.save_as(folder / started.value.suggested_filename)
        return folder / started.value.suggested_filename

    def take_back(self, *files: Path) -> None:
        with self.page.expect_file_chooser() as chooser:
            self.page.locator("#site-take-back").click()
        chooser.value.set_files(files)
