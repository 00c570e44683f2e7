"""The desk's HTTP handlers. All but the static files need Jupyter's login, and a change its XSRF token."""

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

from autograder.desk import link, views
from autograder.desk.cards import Data
from autograder.desk.changes import CHANGES
from autograder.desk.courses import OpenCourse
from autograder.desk.deposits import Deposits
from autograder.desk.files import read_file
from autograder.desk.requests import Stale
from autograder.explaining import explained
from autograder.messages import say, wordings
from autograder.model import CannotGrade
from autograder.results.pages import spaced

VIEWS = views.VIEWS | link.VIEWS
STATIC = Path(__file__).with_name("static")
# What a file's address has in place of a name, for the class that has none.
NO_NAME = "-"


def routes(base_url: str, desk: OpenCourse) -> list[tuple[Any, ...]]:
    """The desk's addresses and their handlers, as Tornado takes them."""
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
    """What the desk's handlers share: the open course, strict headers, and one way to refuse."""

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
        """Answer with the JSON that `work` returns. It runs in a thread, or it would hold up the kernels."""
        try:
            result = await asyncio.to_thread(work)
        except (CannotGrade, OSError) as error:
            self.refuse(error)
        else:
            self.finish(result)

    def refuse(self, error: Exception) -> None:
        """Answer with a sentence for the teacher. The status 409 tells the page that it is out of date."""
        self.set_status(409 if isinstance(error, Stale) else 400)
        self.finish({"sentence": spaced(explained(error))})


class PageHandler(DeskHandler):
    """Serves the desk's one page, with every sentence that its scripts name."""

    @web.authenticated
    @authorized
    def get(self) -> None:
        scripts = "".join(path.read_text("utf-8") for path in STATIC.glob("*.js"))
        sentences = {}
        for message_id in re.findall(r'"(desk\.[\w.-]+)"', scripts):
            sentences[message_id] = [spaced(wording) for wording in wordings(message_id)]
        setup = {"base": self.base_url, "xsrf": self.xsrf_token.decode(), "sentences": sentences}
        page = Template(Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True)
        self.finish(page.render(setup=setup, say=say))


class DataHandler(DeskHandler):
    """Serves the JSON interface: a GET reads one of `VIEWS`, and a POST makes one of `CHANGES`."""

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
    """A POST starts grading in the background, and a GET tells how far the last deposit has got."""

    @web.authenticated
    @authorized
    def get(self) -> None:
        self.finish(asdict(self.deposits.last) if self.deposits.last else {})

    @web.authenticated
    @authorized
    def post(self) -> None:
        """Grade the request's body as the file `name`. With no name, grade what the class already has.

        With `finds_faults`, the body lists the ids of the students whose faulty lines to find, one a line.
        With a `variant`, grade the copy of one `student` on that one.
        """
        query = self.query
        class_name, stage, is_confirmed = query["class"], query["stage"], query.get("confirmed") == "1"
        try:
            if "name" in query:
                student = query.get("student", "")
                self.deposits.drop(class_name, stage, query["name"], self.request.body, student, is_confirmed)
            elif "finds_faults" in query:
                student_ids = self.request.body.decode(errors="replace").split("\n")
                self.deposits.find_faults(class_name, stage, student_ids)
            elif "variant" in query:
                self.deposits.change_variant(class_name, stage, query["student"], query["variant"])
            else:
                self.deposits.regrade(class_name, stage, query.get("version", ""), is_confirmed)
        except CannotGrade as error:
            self.refuse(error)
        else:
            self.finish({})


class FileHandler(DeskHandler):
    """Serves a class's results and handed-in files. A refusal is plain text, as it may open in a tab."""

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
