"""A teacher of `term_course`, who grades and works at the desk within the test's own process."""

import base64
import logging
import time

from autograder.course import Course
from autograder.desk.changes import CHANGES
from autograder.desk.courses import OpenCourse
from autograder.desk.deposits import Deposits
from autograder.desk.files import read_file
from autograder.desk.views import VIEWS
from autograder.grade import grading
from autograder.grade.request import Regrade, Request
from autograder.grade.terminal import notices
from autograder.gradebook.classroom import Classroom
from autograder.marking import marker as marker_module
from tests.grading.copies import read_results, write_folder, write_zip, zipped
from tests.grading.courses import STAGE, mark_by_hand, term_course


class Teacher:
    """`class_name` and `stage` are those of the page that is open."""

    def __init__(self, folder, is_new=True):
        self.course, self.desktop = folder / "course", folder
        self.class_name, self.stage = "", STAGE
        if is_new:
            term_course(self.course)
        self.restart()

    def restart(self):
        self.desk = OpenCourse(self.course, logging.getLogger())
        self.desk.publish_soon = lambda *_: None

    # In a terminal

    def grade(self, files, stage=STAGE, name="copies.zip", class_name="", **options):
        """`files` are an archive's, or the content of the lone file `name`."""
        source = self.desktop / name
        if isinstance(files, dict):
            write_zip(source, files)
        else:
            write_folder(self.desktop, {name: files})
        return self._run(Request(stage, class_name, source, **options))

    def regrade(self, version_id=""):
        return self._run(Request(self.stage, self.class_name, regrade=Regrade(version_id=version_id)))

    def _run(self, request):
        self.told = list(notices(grading.grade_class(Course(self.course), request, jobs=1)))
        self.class_name, self.stage = request.class_name, request.stage
        return self.results()

    @property
    def out(self):
        return Classroom(self.course, self.class_name).results(self.stage)

    def results(self):
        self.faults = self.desk.publish(self.class_name, self.stage).faults
        return read_results(self.out)

    def page(self, name):
        return (self.out / "feedback" / f"{name}.html").read_text("utf-8")

    def files(self, *folders):
        paths = (path for folder in folders or ["."] for path in (self.course / folder).rglob("*"))
        return {path.relative_to(self.course): path.read_bytes() for path in paths if path.is_file()}

    # In Formgrader

    def mark(self, name, *given, question="pourquoi"):
        mark_by_hand(self.course, read_results(self.out)[name]["id"], question, *given)

    # At the desk

    def view(self, name, /, **query):
        return VIEWS[name](self.desk, {"class": self.class_name, "stage": self.stage, **query})

    def change(self, name, /, **asked):
        return CHANGES[name](self.desk, {"class": self.class_name, "stage": self.stage, **asked})

    def download(self, path):
        return read_file(self.desk, self.class_name, self.stage, path)[0]

    def drop(self, name, content, student="", is_confirmed=False):
        """Returns the state in which the deposit ends. `content` may be an archive's files."""
        content = zipped(content) if isinstance(content, dict) else content
        content = content.encode() if isinstance(content, str) else content
        deposits = Deposits(self.desk)
        deposits.drop(self.class_name, self.stage, name, content, student, is_confirmed)
        return _end_of(deposits)

    def find_faults(self, *names):
        """Ask « Où chercher ? » for these students. Returns the state in which the search ends."""
        deposits = Deposits(self.desk)
        deposits.find_faults(self.class_name, self.stage, [self.id_of(name) for name in names])
        return _end_of(deposits)

    def id_of(self, name):
        return next(student["id"] for student in self.view("term")["students"] if student["name"] == name)

    def names(self):
        return [student["name"] for student in self.view("term")["students"]]

    def copy(self, name):
        return self.view("copy", student=self.id_of(name))

    def answer(self, name, question="pourquoi"):
        return next(card["answer"] for card in self.copy(name)["cards"] if card["question"]["id"] == question)

    def prose(self, name):
        """A student's written answer, and the points that the teacher gave it."""
        answer = self.answer(name)
        return "".join(part["text"] for part in answer["texts"]), answer["given"]["points"]

    def give(self, name, points=None, comment="", items=None, question="pourquoi"):
        given = {"points": points, "comment": comment, "items": items}
        seen = self.answer(name, question)["seen"]
        self.change("mark", question=question, students=[self.id_of(name)], seen=seen, **given)

    def merge(self, name, into):
        self.change("student", action="merge", groups=[[self.id_of(into), self.id_of(name)]])

    def version(self, name):
        """The id of the version that counts."""
        return next(version["id"] for version in self.copy(name)["versions"] if version["counts"])

    def paste_list(self, text):
        return self.change(
            "class_list", name="", content=base64.b64encode(text.encode()).decode(), is_confirmed=True
        )

    def history(self):
        """The journal, oldest first."""
        return self.view("history")["entries"][::-1]


def _end_of(deposits):
    while not deposits.last.is_over:
        time.sleep(0.005)
    return deposits.last


def mark_in_this_process(monkeypatch):
    """Spare each run its worker process.

    The marker and its sandbox are the real ones, once for each master.
    """
    markers, marks = {}, {}

    class OneWorker:
        def __init__(self, marker, copies, jobs, when_to_mend):
            self.when_to_mend = when_to_mend
            self.master = repr([(slot.master, slot.released) for slot in marker.assignment.slots])
            self.marker, self.copies = markers.setdefault(self.master, marker), copies

        def __enter__(self):
            return self

        def __exit__(self, *error):
            pass

        def __iter__(self):
            for index, readings in enumerate(self.copies):
                [(copy, work)] = readings
                key = repr(
                    (
                        self.master,
                        self.when_to_mend,
                        copy,
                        work and [item.cell for item in work.placed],
                        work and work.scripts,
                    )
                )
                if key not in marks:
                    marks[key] = self.marker.mark(readings, self.when_to_mend)
                yield index, marks[key]

    policy = marker_module.confining(("autograder",), kind="")
    monkeypatch.setattr(grading, "Workers", OneWorker)
    monkeypatch.setattr(marker_module, "confining", lambda *_, **__: policy)
    try:
        yield
    finally:
        for marker in markers.values():
            marker.sandbox.close()
