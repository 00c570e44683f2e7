"""What the link's server and the desk tell each other: whether it runs, where, and what has gone wrong."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

from filelock import FileLock, Timeout

from autograder.classroom.store import Database, Store
from autograder.messages import say
from autograder.model import Refusal

# The static site has port 8000. A school that lets one port through serves all classes, one at a time.
PORTS = range(8100, 8110)


@dataclass(frozen=True)
class Status:
    """The state of a class's link. It outlives the server, so ask `is_running` too.

    `addresses` is empty until the server answers, and `port` is its usual one. While it
    `is_preparing` the course's files, students wait for what has just been opened. Each fault is a sentence
    for the teacher: why the server ended, or why it cannot publish, run the saved work or file the copies.
    """

    addresses: Sequence[str] = ()
    port: int = 0
    is_local: bool = True
    is_preparing: bool = False
    must_stop: bool = False
    start_fault: str = ""
    publishing_fault: str = ""
    grading_fault: str = ""
    filing_fault: str = ""


def read_status(database: Database) -> Status:
    row = database.execute("SELECT fields FROM status").fetchone()
    return Status(**json.loads(row[0])) if row else Status()


def change_status(store: Store, **fields: Any) -> None:
    with store.writing() as database:
        before = read_status(database)
        if (after := replace(before, **fields)) != before:
            database.execute("DELETE FROM status")
            database.execute("INSERT INTO status VALUES (?)", (json.dumps(asdict(after)),))


@contextmanager
def running(store: Store) -> Iterator[None]:
    """Hold the lock that one server of a class holds for its whole life. The system frees it after a kill."""
    store.folder.mkdir(mode=0o700, exist_ok=True)
    try:
        # The desk takes the lock for an instant whenever it calls `is_running`.
        held = _server_lock(store).acquire(timeout=2)
    except Timeout:
        raise Refusal(say("link.error.already-open")) from None
    with held:
        yield


def is_running(store: Store) -> bool:
    if not store.folder.is_dir():
        return False
    try:
        # Another request of the desk may be holding it for the same instant.
        with _server_lock(store).acquire(timeout=0.03, poll_interval=0.01):
            return False
    except Timeout:
        return True


def _server_lock(store: Store) -> FileLock:
    return FileLock(store.folder / "server.lock")
