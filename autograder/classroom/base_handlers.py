"""What the link's routes share: who is asking, the limits on a request, and one way to refuse it.

Handlers call the database from the event loop. A transaction takes a few milliseconds, and SQLite would run
them one at a time anyway.
"""

import asyncio
import logging
from types import TracebackType
from typing import Any

from tornado import web

from autograder.classroom import accounts
from autograder.classroom.accounts import Account
from autograder.classroom.openings import read_openings
from autograder.classroom.pages import render
from autograder.classroom.publication import Publication
from autograder.classroom.saved_work import LARGEST_FILE_MB, Conflict, TooLarge
from autograder.classroom.served_class import ServedClass
from autograder.classroom.store import StoreFailure
from autograder.intake.archives import MEGABYTE
from autograder.messages import say
from autograder.model import Refusal
from autograder.results.pages import spaced

# The header in which a page names the student whose work it holds. Another site cannot send it.
KEY_HEADER = "X-Student"
LARGEST_FORM = 1000
PUBLICATION_PATIENCE_SECONDS = 120
log = logging.getLogger(__name__)


class Refused(web.HTTPError):
    """A refusal, with its sentence for the student."""

    def __init__(self, status: int, sentence: str) -> None:
        super().__init__(status)
        self.sentence = sentence


@web.stream_request_body
class LinkHandler(web.RequestHandler):
    """A route of the link. A request is checked before its `body` is read.

    A route that `is_a_page` opens in a tab, so its refusals are pages too. The others' are JSON.
    """

    is_a_page = False
    largest_body = LARGEST_FORM

    def initialize(self, served: ServedClass) -> None:
        self.served, self.store = served, served.store
        self.body = bytearray()

    def set_default_headers(self) -> None:
        # The next student on this computer must find nothing in its cache.
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Content-Type-Options", "nosniff")
        policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
        self.set_header("Content-Security-Policy", policy)

    def compute_etag(self) -> None:
        """Nothing is cached, so no answer needs a digest."""

    def prepare(self) -> None:
        length = self.request.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.request.headers or not length.isdecimal():
            raise Refused(411, say("link.refusal.bad-request"))
        if int(length) > self.largest_body:
            raise Refused(413, say("link.refusal.file-too-large", megabytes=LARGEST_FILE_MB))

    def data_received(self, chunk: bytes) -> None:
        self.body += chunk

    # Browsers share cookies between the ports of a host, where another class's link may run.
    @property
    def session_cookie(self) -> str:
        return f"session-{self.settings['port']}"

    @property
    def key_cookie(self) -> str:
        """The cookie that a session also needs. A page can erase this one, and so leave with no network."""
        return f"student-{self.settings['port']}"

    def signed_in(self) -> Account | None:
        """The student whose session this browser has, if it has one."""
        account = self.served.accounts.get(self.student_in_session() or "")
        return account if account and account.key == self.get_cookie(self.key_cookie) else None

    def student_in_session(self) -> str | None:
        with self.store.reading() as database:
            return accounts.student_in_session(database, self.get_cookie(self.session_cookie) or "")

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details["exc_info"][1] if "exc_info" in details else None
        status, sentence = _explained(error, status_code)
        self.set_status(status)
        if self.is_a_page:
            self.finish(render("notice.html", sentence=spaced(sentence)))
        else:
            self.finish({"sentence": spaced(sentence)})

    def log_exception(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if isinstance(error, StoreFailure | OSError):
            log.warning("%s", error)
        elif not isinstance(error, web.HTTPError | Refusal):
            super().log_exception(kind, error, trace)


def _explained(error: BaseException | None, status: int) -> tuple[int, str]:
    """An error's status and its sentence, which names nothing of the teacher's machine."""
    if isinstance(error, Refused):
        return error.status_code, error.sentence
    if isinstance(error, Refusal) and not isinstance(error, StoreFailure):
        return {Conflict: 409, TooLarge: 413}.get(type(error), 400), error.sentence
    return status, say("link.refusal.server" if status >= 500 else "link.refusal.bad-request")


class StudentHandler(LinkHandler):
    """A route that needs a session. Whatever it reads or writes is that `student`'s: no address names one."""

    # Whether the request must name its student. A tab that was left open then cannot act for the next one.
    needs_the_key = False

    def prepare(self) -> None:
        account = self.signed_in()
        if account is None and self.student_in_session() not in (None, *self.served.accounts):
            # The teacher may have removed them by mistake. Their page then goes on, as if the link were down.
            raise Refused(503, say("link.refusal.not-in-class"))
        if account is None or (self.needs_the_key and self.request.headers.get(KEY_HEADER) != account.key):
            raise Refused(401, say("link.refusal.signed-out"))
        if not self.served.requests.spend(account.id):
            raise Refused(429, say("link.refusal.too-fast"))
        super().prepare()
        self.student = account

    async def publication(self) -> Publication:
        """The course's files for today's openings. They may take some seconds after a change."""
        for _ in range(PUBLICATION_PATIENCE_SECONDS * 4):
            with self.store.reading() as database:
                self.openings = read_openings(database)
            publication = self.served.publication
            if publication and publication.serves(self.openings, self.student.id):
                return publication
            await asyncio.sleep(0.25)
        raise Refused(503, say("link.refusal.not-ready"))


class ApiHandler(StudentHandler):
    needs_the_key = True
    largest_body = LARGEST_FILE_MB * MEGABYTE
