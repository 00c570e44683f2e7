"""Sets up Python in each kernel of the site. `web/kernel.js` is the page's side of the same kernel.

Without a service worker, which plain http does not allow, JupyterLite's kernel sees none of the student's
files and cannot ask for `input()`. So files travel with each cell and with its reply.
"""

import base64
import builtins
import contextlib
import itertools
import os
import sys
import time
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from autograder.messages import say
from autograder.run import limits
from autograder.show import history

# A loop that prints would freeze the page and its stop button. So after a cell's first writes its text is
# sent in batches, and past a limit it is dropped.
PROMPT_WRITES = 50
BATCH_SECONDS = 0.2
MOST_CHARACTERS = 100_000


def start() -> None:
    page = import_module("_site_page")
    limits.rely_on_ticks()
    shell = history.kernel()
    # The site has no Jedi: its thousands of files would double the time that a kernel takes to start.
    shell.Completer.use_jedi = False
    # IPython would keep in memory all that an endless loop prints.
    shell._tee = lambda channel: contextlib.nullcontext()
    shell.kernel.run = _Cells(shell, page).run
    import_module("autograder.suite")


class _Cells:
    """Runs each cell with the files that the page sent, and sends back the files that the cell wrote."""

    def __init__(self, shell: Any, page: Any) -> None:
        self._run, self._kernel, self._page = shell.kernel.run, shell.kernel, page
        self._folder = Path.cwd()
        self._cell_id: str | None = None
        self._lifeline = ""
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_execute", lambda: page.watch(""))

    def _before_cell(self, info: Any) -> None:
        info.cell_id = self._cell_id
        self._page.watch(self._lifeline)

    async def run(self, code: str) -> dict[str, Any]:
        request = self._kernel.get_parent()
        sent = request.pop("site")
        self._cell_id, self._lifeline = request["metadata"].get("cellId"), sent["lifeline"]
        os.environ["JPY_SESSION_NAME"] = sent["notebook"]
        self._receive(sent["files"])
        before = self._stamps()
        self._output = _Output(self._kernel.interpreter)
        builtins.input = self._input
        if sent["wantsNumpy"]:
            await self._page.loadNumpy()
        if sent["namesNumpy"]:
            # Inside a test, the import would count against the time limit, and NumPy cannot be imported
            # again once interrupted.
            import_module("numpy")
        reply: dict[str, Any] = await self._run(code)
        # Stop listening for ■ here too, since IPython fires no `post_execute` for a cell that awaits.
        self._page.watch("")
        self._output.flush()
        reply["advice"] = self._output.advice
        written = (path for path, stamp in self._stamps().items() if stamp != before.get(path))
        reply["files"] = {
            path.relative_to(self._folder).as_posix(): base64.b64encode(path.read_bytes()).decode()
            for path in written
        }
        return reply

    def _receive(self, files: dict[str, Any]) -> None:
        for name, content in files.items():
            path = self._folder / name
            with contextlib.suppress(OSError):
                if content:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content["bytes"])
                else:
                    path.unlink()
        invalidate_caches()

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        """The date and size of each file of the folder, to tell which ones a cell writes."""
        states = ((path, path.stat()) for path in self._folder.rglob("*") if path.is_file())
        return {path: (state.st_mtime_ns, state.st_size) for path, state in states}

    def _input(self, prompt: object = "") -> str:
        ffi = import_module("pyodide.ffi")
        if not ffi.can_run_sync():
            raise OSError(say("site.no-input"))
        self._output.flush()
        self._page.watch("")
        line = ffi.run_sync(self._page.ask(str(prompt)))
        if not isinstance(line, str):
            raise KeyboardInterrupt
        self._page.watch(self._lifeline)
        return line


class _Output:
    """Batches, limits and orders one cell's output on its way to the page.

    JupyterLite sets its output callbacks before each cell, so a new _Output takes them over each time.
    """

    def __init__(self, shell: Any) -> None:
        self.advice: list[Any] = []
        self._shell, self._waiting = shell, list[tuple[str, str]]()
        self._writes, self._characters, self._sent_at = 0, 0, 0.0
        streams: Any = sys.modules["pyodide_kernel"]
        self._publish = streams.stdout_stream.publish_stream_callback
        self._display = shell.display_pub.display_data_callback
        self._result = shell.displayhook.publish_execution_result
        streams.stdout_stream.publish_stream_callback = self._write
        streams.stderr_stream.publish_stream_callback = self._write
        shell.display_pub.display_data_callback = self._show
        shell.displayhook.publish_execution_result = self._show_result

    def _write(self, stream: str, text: str) -> None:
        if self._characters > MOST_CHARACTERS:
            return
        self._waiting.append((stream, text[: MOST_CHARACTERS - self._characters]))
        self._writes += 1
        self._characters += len(text)
        if self._characters > MOST_CHARACTERS:
            self._waiting.append(("stderr", f"\n{say('site.too-much-output')}\n"))
        elif self._writes > PROMPT_WRITES and time.monotonic() < self._sent_at + BATCH_SECONDS:
            return
        self.flush()

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        for stream, writes in itertools.groupby(waiting, key=lambda write: write[0]):
            self._publish(stream, "".join(text for _, text in writes))
        self._sent_at = time.monotonic()

    def _show(self, data: Any, *others: Any) -> None:
        self.flush()
        # JupyterLite shows a cell's error after all other output. Our explanation waits, to go under it.
        if self._shell._last_traceback:
            self.advice.append(data)
        else:
            self._display(data, *others)

    def _show_result(self, *result: Any) -> None:
        self.flush()
        self._result(*result)
