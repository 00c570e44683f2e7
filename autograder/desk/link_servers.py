"""The link servers that the desk starts. Each is a process of its own, which ends with the desk."""

import os
import subprocess
import sys
import threading

from autograder.classroom.status import Status, change_status, is_running
from autograder.classroom.store import Store
from autograder.export.site.serve import EVERY_NETWORK, LOOPBACK
from autograder.gradebook.classroom import Classroom
from autograder.messages import language, say

LOG = "server.log"


class LinkServers:
    """Starts and stops the classes' links. One that was started in a terminal is stopped in the same way."""

    def __init__(self) -> None:
        self._processes: dict[Classroom, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()

    def start(self, store: Store, is_local: bool) -> None:
        """Start a class's link, unless it runs already. It takes some seconds to answer."""
        classroom = store.classroom
        with self._lock:
            if self.is_alive(classroom) or is_running(store):
                return
            change_status(store, addresses=[], must_stop=False, start_fault="")
            options = {"class": classroom.name, "host": LOOPBACK if is_local else EVERY_NETWORK}
            options |= {"lang": language(), "parent": str(os.getpid())}
            command = [sys.executable, "-m", "autograder", "serve"]
            with (store.folder / LOG).open("wb") as log:
                self._processes[classroom] = subprocess.Popen(
                    [*command, *(f"--{name}={value}" for name, value in options.items())],
                    cwd=classroom.root,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    # Keep the terminal's Ctrl+C from the link: the teacher may still answer no to Jupyter.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )

    def stop(self, store: Store) -> None:
        with self._lock:
            # A server that is still starting would not read `must_stop`, and has no student yet.
            if self.is_alive(store.classroom) and not is_running(store):
                process = self._processes.pop(store.classroom)
                process.terminate()
                process.wait()
            change_status(store, must_stop=True)

    def is_alive(self, classroom: Classroom) -> bool:
        """Whether a process that the desk started for this class has yet to end."""
        return classroom in self._processes and self._processes[classroom].poll() is None

    def fault_of(self, store: Store, status: Status) -> str:
        """Why the last process of a class has ended, if the teacher did not ask for that. Else ""."""
        process = self._processes.get(store.classroom)
        if process is None or process.poll() is None or status.must_stop:
            return ""
        return status.start_fault or say("desk.link.error.ended", file=store.folder / LOG)
