"""Start a class's link, and run it until the desk or the user stops it."""

import asyncio
import socket
from contextlib import suppress

import psutil
from tornado import httpserver, web

from autograder.classroom.handlers import routes
from autograder.classroom.served_class import ServedClass
from autograder.classroom.status import PORTS, change_status, read_status, running
from autograder.classroom.store import Store
from autograder.explaining import explained
from autograder.export.site.engine import engine_folder
from autograder.export.site.serve import addresses_of, announce, is_local, listen
from autograder.model import CannotGrade

IDLE_CONNECTION_SECONDS = 60
# Enough for the largest file on a crowded wireless network.
BODY_SECONDS = 180


def serve_class(store: Store, host: str, port: int | None, parent: int | None = None) -> None:
    """Serve a class until the process `parent` ends. With no `port`, take the one that it had last time."""
    with running(store):
        change_status(store, addresses=[], must_stop=False, start_fault="", grading_fault="")
        try:
            sockets = listen(host, port) if port is not None else _listen_as_before(store, host)
            if port is not None:
                change_status(store, port=sockets[0].getsockname()[1])
            asyncio.run(_serve(store, sockets, parent))
        except (CannotGrade, OSError) as error:
            change_status(store, start_fault=explained(error))
            raise
        finally:
            change_status(store, addresses=[], is_preparing=False)


def _listen_as_before(store: Store, host: str) -> list[socket.socket]:
    """Take the port that is on the students' slips. If it is busy, take another for this time alone."""
    with store.reading() as database:
        usual = read_status(database).port or PORTS[0]
    change_status(store, port=usual)
    for port in (usual, *PORTS):
        with suppress(CannotGrade):
            return listen(host, port)
    return listen(host, usual)


async def _serve(store: Store, sockets: list[socket.socket], parent: int | None) -> None:
    print("Preparing the site. The first time, this needs the network.", flush=True)
    served, port = ServedClass(store), sockets[0].getsockname()[1]
    engine = engine_folder()
    await served.follow_record()
    application = web.Application(routes(served, engine), port=port, log_function=lambda handler: None)
    server = httpserver.HTTPServer(
        application, idle_connection_timeout=IDLE_CONNECTION_SECONDS, body_timeout=BODY_SECONDS
    )
    server.add_sockets(sockets)
    addresses = addresses_of(sockets[0])
    change_status(store, addresses=addresses, is_local=is_local(addresses[0]), is_preparing=True)
    announce(addresses)
    background = asyncio.create_task(served.keep_up())
    while not (served.must_stop or background.done() or (parent and not psutil.pid_exists(parent))):
        await asyncio.sleep(0.2)
    server.stop()
    await server.close_all_connections()
    background.cancel()
    with suppress(asyncio.CancelledError):
        await background
