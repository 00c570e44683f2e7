"""Keep to one desk for each course, however many times its launcher is double-clicked."""

import hashlib
import os
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.messages import language_for, say, use_language
from autograder.model import CannotGrade

# How long a desk that another window is starting may take to come up.
PATIENCE_SECONDS = 120
POLL_SECONDS = 0.3


def start_desk(folder: Path, serve: Callable[[], None], *, may_reuse: bool) -> None:
    """Call `serve`, which runs the desk of the course in `folder` until it is stopped.

    With `may_reuse`, a desk that already runs for this course is shown in the browser instead.
    """
    from filelock import FileLock, Timeout
    from jupyter_core.paths import jupyter_runtime_dir

    use_language(language_for(folder))
    runtime = Path(jupyter_runtime_dir())
    runtime.mkdir(mode=0o700, parents=True, exist_ok=True)
    name = "desk-" + hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    # The system frees the lock of a desk that was killed, so nothing is left to clean up after a crash.
    lock, pid_file = FileLock(runtime / f"{name}.lock"), runtime / f"{name}.pid"
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        with suppress(Timeout):
            lock.acquire(blocking=False)
            pid_file.write_text(str(os.getpid()))
        if lock.is_locked or not may_reuse:
            break
        if server := _running_server(pid_file):
            _show_in_browser(server, runtime)
            return
        if time.monotonic() > deadline:
            raise CannotGrade(say("desk.start.stuck"))
        time.sleep(POLL_SECONDS)
    print(say("desk.start.opening"), flush=True)
    try:
        serve()
    finally:
        lock.release()


def _running_server(pid_file: Path) -> dict[str, Any] | None:
    """Jupyter's description of the server whose process `pid_file` names, once that server is up."""
    from jupyter_server.serverapp import list_running_servers

    # The other process may not have written its files yet, or be in the middle of one.
    with suppress(OSError, ValueError):
        pid = int(pid_file.read_text())
        return next((server for server in list_running_servers() if server["pid"] == pid), None)
    return None


def _show_in_browser(server: dict[str, Any], runtime: Path) -> None:
    address = f"{server['url']}desk" + (f"?token={server['token']}" if server["token"] else "")
    print(say("desk.start.running", address=address), flush=True)
    # Jupyter's own page leads to the desk, and keeps the token out of the list of processes.
    page = runtime / f"jpserver-{server['pid']}-open.html"
    webbrowser.open(page.absolute().as_uri() if page.exists() else f"{server['url']}desk")
