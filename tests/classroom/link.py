"""A class's link as its command starts it, its teacher at the desk, and students who speak HTTP to it."""

import base64
import contextlib
import http.client
import json
import logging
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from urllib.parse import quote, urlencode, urlsplit

from autograder.classroom.openings import GRACE_SECONDS, read_openings, set_opening
from autograder.classroom.store import Store
from autograder.desk.changes import CHANGES
from autograder.desk.courses import OpenCourse
from autograder.desk.handlers import VIEWS
from autograder.gradebook.classroom import Classroom

CLASS = "1G3"
PATIENCE_SECONDS = 120


def eventually(look, seconds=PATIENCE_SECONDS):
    """The first true value that `look` returns."""
    deadline = time.monotonic() + seconds
    while not (value := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


@dataclass
class Answer:
    status: int
    body: bytes
    headers: http.client.HTTPMessage

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        return self.body.decode()


class Visitor:
    """One browser. It keeps its cookies, and the revisions of the files that it has saved."""

    def __init__(self, link):
        self.link, self.cookies, self.key, self.revisions = link, {}, "", {}

    def ask(self, method, path, body=None, **headers):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        headers = {"Cookie": cookies, "X-Student": self.key} | headers
        connection = http.client.HTTPConnection("127.0.0.1", self.link.port, timeout=PATIENCE_SECONDS)
        with contextlib.closing(connection):
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            answer = Answer(response.status, response.read(), response.headers)
        for cookie in answer.headers.get_all("Set-Cookie", []):
            name, value = cookie.partition(";")[0].split("=", 1)
            self.cookies[name] = value
        return answer

    def get(self, path):
        return self.ask("GET", quote(path))

    def sign_in(self, code):
        """Whether the code lets this browser in."""
        answer = self.ask("POST", "/", urlencode({"code": code}))
        self.key = self.cookies.get(f"student-{self.link.port}", "")
        return answer.headers["Location"] == "/lab/index.html"

    def save(self, path, content):
        content = content.encode() if isinstance(content, str) else content
        address = f"/link/work/{quote(path)}?based_on={self.revisions.get(path, 0)}"
        answer = self.ask("DELETE" if content is None else "PUT", address, content)
        if answer.status == 200:
            self.revisions[path] = answer.json["revision"]
        return answer

    def hand_in(self, stage):
        return self.ask("POST", f"/link/hand-in/{stage}", b"")

    @property
    def state(self):
        return self.get("/link/state").json


class Link:
    """A class of these students, whose link is not started yet."""

    def __init__(self, course, class_list):
        self.course, self.desk = course, OpenCourse(course, logging.getLogger(__name__))
        self.store, self.port, self.process = Store(Classroom(course, CLASS)), 0, None
        self.do("new_class", name=CLASS)
        self.do("class_list", content=base64.b64encode(class_list.encode()), name="", is_confirmed=True)

    def start(self):
        """Start the server, on the port that it had before if any."""
        command = [sys.executable, "-m", "autograder", "serve", "--class", CLASS, "--port", str(self.port)]
        self.process = subprocess.Popen(command, cwd=self.course, stdout=subprocess.PIPE, text=True)
        address = next(line for line in self.process.stdout if line.startswith("http"))
        assert address.startswith("http://127.0.0.1:")
        self.port = urlsplit(address.strip()).port

    def kill(self):
        if self.process:
            with self.process:
                self.process.kill()

    def see(self, view, **query):
        return json.loads(json.dumps(VIEWS[view](self.desk, {"class": CLASS, **query})))

    def do(self, change, **asked):
        as_sent = json.loads(json.dumps({"class": CLASS, **asked}, default=bytes.decode))
        return CHANGES[change](self.desk, as_sent)

    def change(self, change, stage, **asked):
        """Change a stage's opening, from a page that is up to date."""
        return self.do(change, stage=stage, before=self.stage(stage)["opening"], **asked)

    def stage(self, stage):
        return next(each for each in self.see("link")["stages"] if each["id"] == stage)

    def let_pass(self, stage, seconds):
        """Make it so many seconds later, as far as a stage's closings are concerned."""
        with self.store.writing() as database:
            opening = read_openings(database)[stage]
            own = {student: closing - seconds for student, closing in opening.own_closings.items()}
            set_opening(
                database, stage, replace(opening, closes_at=opening.closes_at - seconds, own_closings=own)
            )

    def close(self, stage):
        """Close a stage, and wait for the last saves."""
        self.change("close_stage", stage)
        self.let_pass(stage, GRACE_SECONDS)

    def student(self, name):
        return next(each for each in self.see("link")["students"] if name in each["name"])

    def signed_in(self, name):
        visitor = Visitor(self)
        assert visitor.sign_in(self.student(name)["code"])
        return visitor

    def row(self, stage, name):
        return next(each for each in self.see("board", stage=stage)["students"] if name in each["name"])

    def copy(self, stage, name):
        """A student's copy at the desk, once nothing waits to be filed."""
        eventually(lambda: not self.stage(stage)["unfiled"])
        return self.see("copy", stage=stage, student=self.student(name)["id"])
