"""`autograder serve`: serves an exported site to this machine or to a classroom."""

import argparse
import contextlib
import functools
import os
import socket
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from autograder.course import Course
from autograder.model import CannotGrade

MANIFEST = "course.json"
DEFAULT_FOLDER = Path("export", "site")
LOOPBACK = "127.0.0.1"
# Browsers keep work by address, so the port is never chosen at random.
PORT = 8000


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # On Windows, Python reads file types from the registry, which often calls a script plain text.
    extensions_map = {".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm"}

    def send_head(self) -> Any:
        """Answer a request, but never with a hidden file: the folder may be a clone, with its `.git`."""
        path = Path(self.translate_path(self.path)).relative_to(self.directory)
        if "\0" in str(path) or any(part.startswith(".") for part in path.parts):
            return self.send_error(HTTPStatus.NOT_FOUND)
        return super().send_head()

    def list_directory(self, path: object) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    # A whole class opens the link at once.
    request_queue_size = 256
    # On Windows, this would let two servers take the same port.
    allow_reuse_address = os.name != "nt"


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="autograder serve", description="See docs/site.md.")
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="default: export/site")
    parser.add_argument(
        "--host", default=LOOPBACK, help="0.0.0.0 for the classroom; default: this machine alone"
    )
    parser.add_argument("--port", type=int, default=PORT, help=f"default: {PORT}")
    options = parser.parse_args(argv)
    folder = options.folder or Course.around().root / DEFAULT_FOLDER
    if not (folder / MANIFEST).is_file() or (folder / "source").is_dir():
        raise CannotGrade(f"{folder} is not an exported site: run `autograder export site` first")
    try:
        server = _Server(
            (options.host, options.port), functools.partial(_Handler, directory=folder.resolve())
        )
    except (OSError, OverflowError, TypeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CannotGrade(f"cannot serve on {options.host}, port {options.port}: {cause}") from None
    with server:
        for host in _names(str(server.server_address[0])):
            print(f"http://{host}:{server.server_address[1]}/")
        if options.host == LOOPBACK:
            print("Only this machine can open it. For a classroom, add --host 0.0.0.0.")
        print("Ctrl+C stops the server.", flush=True)
        server.serve_forever()
    return 0


def _names(host: str) -> list[str]:
    """The host names and addresses that students can type to reach this machine."""
    if host != "0.0.0.0":
        return [host]
    addresses: list[str] = []
    with contextlib.suppress(OSError):
        addresses = socket.gethostbyname_ex(socket.gethostname())[2]
    return [socket.gethostname(), *(address for address in addresses if not address.startswith("127."))]
