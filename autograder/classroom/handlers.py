"""The link's routes. `routes` lists them all: the server answers at no other address."""

import asyncio
import json
import time
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from autograder.classroom import accounts, saved_work
from autograder.classroom.access import Withheld, shown_stages
from autograder.classroom.accounts import Account
from autograder.classroom.base_handlers import ApiHandler, LinkHandler, Refused, StudentHandler
from autograder.classroom.hand_ins import Manner, hand_in, hand_ins_where
from autograder.classroom.openings import Openings, read_openings
from autograder.classroom.pages import render
from autograder.classroom.served_class import ServedClass
from autograder.classroom.store import Database
from autograder.course.assignment import Assignment
from autograder.export.documents import feedback_of
from autograder.export.paper import answers_page
from autograder.export.site.course_part import LIBRARY
from autograder.export.site.serve import MANIFEST, files_route
from autograder.gradebook.stage import StageRecord
from autograder.messages import say

COURSE_PAGE = "/lab/index.html"
CONFIGURATION = "jupyter-lite.json"
SLOWED_SECONDS = 2
# What the page that asks for a code says first, by the word in its address.
NOTICES = {"ended": "link.sign-in.ended", "wrong": "link.sign-in.wrong"}
ANSWERS_IN_MEMORY = 32


def routes(served: ServedClass, engine: Path) -> list[Any]:
    shared = {"served": served}
    with_engine = {**shared, "engine": engine}
    return [
        ("/", SignInHandler, shared),
        ("/lab(?:/|/index.html)?", CoursePageHandler, with_engine),
        (f"/{CONFIGURATION}", ConfigurationHandler, with_engine),
        (f"/{MANIFEST}", ManifestHandler, shared),
        (f"/{LIBRARY}", LibraryHandler, shared),
        ("/files/(.+)", CourseFileHandler, shared),
        ("/link/state", StateHandler, shared),
        ("/link/work/(.+)", WorkHandler, shared),
        ("/link/hand-in/([^/]+)", HandInHandler, shared),
        ("/link/leave", LeaveHandler, shared),
        ("/link/(feedback|answers)/([^/]+)", ReleasedHandler, shared),
        # JupyterLite and Python, which hold nothing of the course or of the class.
        files_route(engine),
    ]


# Coming and going


class SignInHandler(LinkHandler):
    """The sign-in page. It names whoever is still signed in, who may be this computer's previous user."""

    is_a_page = True

    def get(self) -> None:
        notices = [
            say(message_id) for name, message_id in NOTICES.items() if name in self.request.query_arguments
        ]
        values = {"notice": "".join(notices), "account": self.signed_in()}
        self.finish(render("sign_in.html", class_name=self.store.classroom.name, **values))

    async def post(self) -> None:
        origin, caller = self.request.headers.get("Origin"), self.request.remote_ip or ""
        if origin and urlsplit(origin).netloc != self.request.host:
            raise Refused(403, say("link.refusal.bad-request"))
        form = parse_qs(self.body.decode(errors="replace"))
        if "is_same_student" in form and (account := self.signed_in()):
            self._enter(account)
            return
        # A right code waits too, or the wait would tell it from a wrong one at once. It is never refused.
        if self.served.wrong_codes.is_spent(caller):
            await asyncio.sleep(SLOWED_SECONDS)
        typed = form.get("code", [""])[0]
        with self.store.reading() as database:
            account = self.served.accounts.get(accounts.student_with_code(database, typed) or "")
        if account is None:
            self.served.wrong_codes.spend(caller)
            # The answer to a POST would stay in the browser's history, where Back could not show it again.
            self.redirect("/?wrong", status=303)
            return
        self._enter(account)

    def _enter(self, account: Account) -> None:
        if not self.served.requests.spend(account.id):
            raise Refused(429, say("link.refusal.too-fast"))
        with self.store.writing() as database:
            accounts.end_session(database, self.get_cookie(self.session_cookie) or "")
            token = accounts.start_session(database, account.id)
            accounts.set_present(database, [account.id])
        self.set_cookie(self.session_cookie, token, httponly=True, samesite="Lax")
        self.set_cookie(self.key_cookie, account.key, samesite="Lax")
        self.redirect(COURSE_PAGE, status=303)


class LeaveHandler(ApiHandler):
    def post(self) -> None:
        with self.store.writing() as database:
            accounts.end_session(database, self.get_cookie(self.session_cookie) or "")
            accounts.set_gone(database, self.student.id)
        self.served.callers.discard(self.student.id)
        self.clear_cookie(self.session_cookie)
        self.clear_cookie(self.key_cookie)
        self.finish({})


# The course


class CoursePageHandler(LinkHandler):
    """JupyterLite's page. A visitor with no session is asked for their code first.

    A session outlives its tab. So after a pause the visitor is asked who they are, too.
    """

    is_a_page = True

    def initialize(self, served: ServedClass, engine: Path) -> None:  # type: ignore[override]
        super().initialize(served)
        self.engine = engine

    def get(self) -> None:
        account = self.signed_in()
        with self.store.reading() as database:
            is_at_work = account and accounts.is_at_work(database, account.id)
        if not is_at_work:
            self.redirect("/")
        elif self.request.path != COURSE_PAGE:
            self.redirect(COURSE_PAGE)
        else:
            self.clear_header("Content-Security-Policy")
            self.finish((self.engine / COURSE_PAGE.lstrip("/")).read_bytes())


class ConfigurationHandler(StudentHandler):
    """JupyterLite's settings, which give each student a storage of their own in a browser that they share."""

    def initialize(self, served: ServedClass, engine: Path) -> None:  # type: ignore[override]
        super().initialize(served)
        self.engine = engine

    def get(self) -> None:
        configuration = json.loads((self.engine / CONFIGURATION).read_bytes())
        # `web/link-leaving.js` deletes the database of this name.
        storage = f"link {self.student.key}"
        names = {f"{kind}StorageName": storage for kind in ("contents", "settings", "workspaces")}
        configuration["jupyter-config-data"] |= {**names, "studentKey": self.student.key}
        self.finish(configuration)


class ManifestHandler(StudentHandler):
    async def get(self) -> None:
        publication, student = await self.publication(), self.student
        link = {
            "key": student.key,
            "name": student.name,
            "cookie": self.key_cookie,
            "edition": publication.edition_for(self.openings, student.id),
            "largestFileMb": saved_work.LARGEST_FILE_MB,
        }
        self.finish(publication.for_student(self.openings, student.id).manifest | {"link": link})


class LibraryHandler(StudentHandler):
    async def get(self) -> None:
        self.set_header("Content-Type", "application/zip")
        self.finish((await self.publication()).part.library)


class CourseFileHandler(StudentHandler):
    async def get(self, path: str) -> None:
        publication = await self.publication()
        if (content := publication.file_for(self.openings, self.student, path)) is None:
            raise Refused(404, say("link.refusal.closed"))
        self.set_header("Content-Type", "application/octet-stream")
        self.finish(content)


# A student's work


class StateHandler(ApiHandler):
    """The news that an open page asks for. `edition` is null while the course's files are being made."""

    def get(self) -> None:
        student, publication = self.student.id, self.served.publication
        self.served.callers.add(student)
        with self.store.reading() as database:
            openings, saved = read_openings(database), saved_work.listing(database, student)
            late = saved_work.listing(database, student, "late_files")
            last_hand_ins = {each.stage: each for each in hand_ins_where(database, student=student)}
        withheld = Withheld(self.served.course, openings, student)
        stages = {
            stage: {
                "is_open": openings[stage].is_open_for(student),
                "closes_at": openings[stage].closing_for(student),
                "is_released": openings[stage].is_released,
                "rank": list(openings).index(stage),
                "hand_in": last_hand_ins[stage].described(saved) if stage in last_hand_ins else None,
            }
            for stage in shown_stages(self.served.course, openings)
        }
        files = {
            path: {"revision": file.revision, "is_removed": file.is_removed, "size": file.size}
            for path, file in saved.items()
            if path not in withheld
        }
        edition = None
        if publication and publication.serves(openings, student):
            edition = publication.edition_for(openings, student)
        state = {"now": time.time(), "edition": edition, "stages": stages, "files": files}
        copies = {path for path in (*saved, *late) if path in withheld}
        self.finish(state | {"withheld": sorted(withheld.paths | copies)})


class WorkHandler(ApiHandler):
    """One saved file. A PUT or a DELETE says which `revision` it is `based_on`, and gets the new one."""

    def get(self, path: str) -> None:
        with self.store.reading() as database:
            if self._is_withheld(read_openings(database), path):
                raise Refused(423, say("link.refusal.closed"))
            file = saved_work.listing(database, self.student.id).get(path)
            content = saved_work.content_of(database, self.student.id, path)
        if file is None or content is None:
            raise Refused(404, say("link.refusal.no-file"))
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("X-Revision", file.revision)
        self.finish(content)

    def put(self, path: str) -> None:
        self._change(path, bytes(self.body))

    def delete(self, path: str) -> None:
        self._change(path, None)

    def _change(self, path: str, content: bytes | None) -> None:
        based_on, student = self.get_query_argument("based_on", "0"), self.student.id
        if not saved_work.is_valid_path(path):
            raise Refused(400, say("link.refusal.file-name", most=saved_work.LONGEST_PATH))
        if not (based_on.isdecimal() and len(based_on) <= len(str(int(time.time() * 1000)))):
            raise Refused(400, say("link.refusal.bad-request"))
        with self.store.writing() as database:
            openings = read_openings(database)
            if self._is_withheld(openings, path):
                status, answer = 423, self._keep_apart(database, path, content, int(based_on))
            else:
                status, answer = (
                    200,
                    {"revision": saved_work.save(database, student, path, content, int(based_on))},
                )
                self.served.queue_for_the_board(openings, student, path)
        # The answer leaves only now that the save is on the disk.
        self.served.callers.add(student)
        self.set_status(status)
        self.finish(answer)

    def _keep_apart(
        self, database: Database, path: str, content: bytes | None, based_on: int
    ) -> dict[str, Any]:
        """Refuse a save to what is closed, and lose none of it: the teacher decides whether it counts."""
        is_kept = content is not None and saved_work.save_late(
            database, self.student.id, path, content, based_on
        )
        return {"sentence": say("link.refusal.closed"), "is_kept_apart": is_kept}

    def _is_withheld(self, openings: Openings, path: str) -> bool:
        return path in Withheld(self.served.course, openings, self.student.id, with_grace=True)


class HandInHandler(ApiHandler):
    def post(self, stage: str) -> None:
        student = self.student.id
        with self.store.writing() as database:
            if not read_openings(database)[stage].takes_saves_from(student):
                raise Refused(423, say("link.refusal.closed"))
            handed_in = hand_in(self.store, database, student, stage, Manner.BY_STUDENT)
            receipt = handed_in.described(saved_work.listing(database, student))
        self.finish(receipt)


class ReleasedHandler(StudentHandler):
    """A student's feedback, or the model answers of their variant, once the teacher has released them."""

    is_a_page = True

    async def get(self, kind: str, stage: str) -> None:
        with self.store.reading() as database:
            opening = read_openings(database)[stage]
        if not (opening.is_shown and opening.is_released) or stage not in self.served.course.assignments:
            raise Refused(404, say("link.refusal.not-released"))
        self.finish(await asyncio.to_thread(self._page, kind, stage))

    def _page(self, kind: str, stage: str) -> bytes:
        gradebook = self.served.gradebook
        with gradebook.reading() as record:
            view = StageRecord(record, gradebook.course.assignment(stage))
            student = view.roster.owner(self.student.id)
            final = view.copy(student)
            # A student who was absent may still have to sit it.
            if not final.is_handed_in:
                raise Refused(404, say("link.refusal.no-copy"))
            if kind == "feedback":
                return feedback_of(view, student)
            variant = final.copy.variant or next(iter(view.subjects.variants_of(student)), "")
        return _answers(view.assignment.in_variant(variant))


@lru_cache(ANSWERS_IN_MEMORY)
def _answers(assignment: Assignment) -> bytes:
    return answers_page([assignment], is_large=False).encode(errors="replace")
