"""The desk's addresses. Each asks for Jupyter's token, and a change for its XSRF token too."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Template
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import FileFindHandler, JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web

from autograder.desk.cards import Data
from autograder.desk.changes import CHANGES, Stale
from autograder.desk.courses import OpenCourse, explained
from autograder.desk.deposits import Deposits
from autograder.desk.files import read_file
from autograder.desk.views import VIEWS
from autograder.messages import say, wordings
from autograder.model import CannotGrade
from autograder.results.pages import spaced

STATIC = Path(__file__).with_name("static")
# In an address, it stands for the class that has no name.
NO_NAME = "-"


def routes(base_url: str, desk: OpenCourse) -> list[tuple[Any, ...]]:
    shared = {"desk": desk, "deposits": Deposits(desk)}
    base = url_path_join(base_url, "desk")
    return [
        (f"{base}/?", PageHandler, shared),
        (f"{base}/static/(.+)", FileFindHandler, {"path": str(STATIC), "no_cache_paths": ["/"]}),
        (f"{base}/api/deposit", DepositHandler, shared),
        (f"{base}/api/({'|'.join({*VIEWS, *CHANGES})})", DataHandler, shared),
        (f"{base}/files/([^/]+)/([^/]+)/(.+)", FileHandler, shared),
    ]


class DeskHandler(JupyterHandler):
    auth_resource = "contents"

    def initialize(self, desk: OpenCourse, deposits: Deposits) -> None:
        self.desk, self.deposits = desk, deposits

    @property
    def content_security_policy(self) -> str:
        own = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:"
        return f"{super().content_security_policy}; {own}"

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.set_header("Cache-Control", "no-store")

    @property
    def query(self) -> dict[str, str]:
        return {name: self.get_query_argument(name) for name in self.request.query_arguments}

    async def answer(self, work: Callable[[], Data]) -> None:
        """The gradebook is slow enough to hold up the kernels, so it is used from another thread."""
        try:
            result = await asyncio.to_thread(work)
        except (CannotGrade, OSError) as error:
            self.refuse(error)
        else:
            self.finish(result)

    def refuse(self, error: Exception) -> None:
        self.set_status(409 if isinstance(error, Stale) else 400)
        self.finish({"sentence": spaced(explained(error))})


class PageHandler(DeskHandler):
    @web.authenticated
    @authorized
    def get(self) -> None:
        scripts = "".join(path.read_text("utf-8") for path in STATIC.glob("*.js"))
        sentences = {key: [*map(spaced, wordings(key))] for key in re.findall(r'"(desk\.[\w.-]+)"', scripts)}
        setup = {"base": self.base_url, "xsrf": self.xsrf_token.decode(), "sentences": sentences}
        page = Template(Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True)
        self.finish(page.render(setup=setup, say=say))


class DataHandler(DeskHandler):
    @web.authenticated
    @authorized
    async def get(self, name: str) -> None:
        if name not in VIEWS:
            raise web.HTTPError(405)
        query = self.query
        await self.answer(lambda: VIEWS[name](self.desk, query))

    @web.authenticated
    @authorized
    async def post(self, name: str) -> None:
        if name not in CHANGES:
            raise web.HTTPError(405)
        asked = self.get_json_body() or {}
        await self.answer(lambda: CHANGES[name](self.desk, asked))


class DepositHandler(DeskHandler):
    @web.authenticated
    @authorized
    def get(self) -> None:
        self.finish(asdict(self.deposits.last) if self.deposits.last else {})

    @web.authenticated
    @authorized
    def post(self) -> None:
        """The body is the file `name`. With no name, what the class already has is graded again."""
        query = self.query
        try:
            if "name" in query:
                file = query["name"], self.request.body, query.get("student", "")
                self.deposits.drop(query["class"], query["stage"], *file)
            else:
                self.deposits.regrade(query["class"], query["stage"], query.get("version", ""))
        except CannotGrade as error:
            self.refuse(error)
        else:
            self.finish({})


class FileHandler(DeskHandler):
    @web.authenticated
    @authorized
    async def get(self, class_name: str, stage: str, path: str) -> None:
        class_name = "" if class_name == NO_NAME else class_name
        try:
            content, saved_as = await asyncio.to_thread(read_file, self.desk, class_name, stage, path)
        except (CannotGrade, OSError) as error:
            self.set_status(404 if isinstance(error, FileNotFoundError) else 400)
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.finish(explained(error))
            return
        if saved_as:
            self.set_header("Content-Disposition", f"attachment; filename*=utf-8''{quote(saved_as, safe='')}")
            self.set_header("Content-Type", "application/octet-stream")
        self.finish(content)
