"""Serves an exported site, to this machine or to a classroom. The class link listens in the same way."""

import asyncio
import ipaddress
import socket
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil
from tornado import httpserver, netutil, web

from autograder.messages import say
from autograder.model import CannotGrade, Refusal

MANIFEST = "course.json"
DEFAULT_FOLDER = Path("export", "site")
LOOPBACK, EVERY_NETWORK = "127.0.0.1", "0.0.0.0"
# Browsers keep work by address, so the port is never chosen at random.
PORT = 8000
# A whole class opens the link at once.
BACKLOG, OPEN_FILES = 1024, 4096
# On Windows, Python reads file types from the registry, which often calls a script plain text.
TYPES = {".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm"}


class SiteFiles(web.StaticFileHandler):
    """Serves a site's files, but never a hidden one: the folder may be a clone, with its `.git`."""

    def parse_url_path(self, url_path: str) -> str:
        if "\0" in url_path or any(part.startswith(".") for part in url_path.replace("\\", "/").split("/")):
            raise web.HTTPError(404)
        return super().parse_url_path(url_path)

    def get_content_type(self) -> str:
        return TYPES.get(PurePosixPath(self.path).suffix) or super().get_content_type()

    def compute_etag(self) -> None:
        """Let browsers compare dates. Tornado computes a digest once, and would miss a new export."""

    def log_exception(self, *_: object) -> None:
        """A wrong address, or a page that closes as it loads, is nothing to tell the teacher."""


def files_route(folder: Path) -> tuple[str, type[SiteFiles], dict[str, str]]:
    return "/(.*)", SiteFiles, {"path": str(folder.resolve()), "default_filename": "index.html"}


def listen(host: str, port: int) -> list[socket.socket]:
    """Take a port, and make room for a class's connections. Port 0 stands for any that is free."""
    if sys.platform != "win32":
        import resource

        # macOS starts a program with room for 256 open files, and each browser opens six connections.
        usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, OPEN_FILES), most))
    try:
        if not 0 <= port <= 0xFFFF:
            raise OSError(0, "no such port")
        return netutil.bind_sockets(port, host, socket.AF_INET, BACKLOG)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        sentence = say("link.error.port", port=port, cause=cause)
        raise Refusal(f"cannot serve on {host}, port {port}: {cause}", sentence) from None


def addresses_of(listening: socket.socket) -> list[str]:
    """The addresses that students can type to reach this socket, the likeliest first."""
    host, port = listening.getsockname()
    hosts = (_network_addresses() or [LOOPBACK]) if host == EVERY_NETWORK else [host]
    return [f"http://{each}:{port}/" for each in hosts]


def is_local(address: str) -> bool:
    """Whether only this machine can open one of `addresses_of`."""
    return address.startswith("http://127.")


def _network_addresses() -> list[str]:
    """This machine's addresses on its networks. The busiest is the school's, and no virtual machine's."""
    states, traffic = psutil.net_if_stats(), psutil.net_io_counters(pernic=True)
    received = {}
    for card, addresses in psutil.net_if_addrs().items():
        for address in (each.address for each in addresses if each.family == socket.AF_INET):
            parsed = ipaddress.ip_address(address)
            if card in states and states[card].isup and not (parsed.is_loopback or parsed.is_link_local):
                received[address] = traffic[card].bytes_recv if card in traffic else 0
    return sorted(received, key=lambda address: -received[address])


def announce(addresses: list[str]) -> None:
    print(*addresses, sep="\n")
    if is_local(addresses[0]):
        print("Only this machine can open it. For a classroom, add --host 0.0.0.0.")
    print("Ctrl+C stops the server.", flush=True)


def serve_site(folder: Path, host: str, port: int) -> None:
    """Serve an exported site until the user interrupts it."""
    if not (folder / MANIFEST).is_file() or (folder / "source").is_dir():
        raise CannotGrade(f"{folder} is not an exported site: run `autograder export site` first")
    sockets = listen(host, port)

    async def serve() -> None:
        application = web.Application([files_route(folder)], log_function=lambda handler: None)
        httpserver.HTTPServer(application, max_body_size=1).add_sockets(sockets)
        announce(addresses_of(sockets[0]))
        await asyncio.Event().wait()

    asyncio.run(serve())
