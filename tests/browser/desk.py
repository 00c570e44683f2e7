"""Start the teacher's desk on a small course, and drive it as a teacher does."""

import contextlib
import io
import re

from playwright.sync_api import expect

from tests.browser.lab import student_server
from tests.grading.copies import moodle, zipped
from tests.grading.courses import STAGE, copy, term_course


@contextlib.contextmanager
def desk_server(home):
    """Serve `term_course` from `home / "course"`. Yield that folder and the desk's address."""
    course = term_course(home / "course")
    with student_server(home, "--teacher", "course") as address:
        yield course, address


def archive(*names, stage=STAGE, first=101):
    """Moodle's archive of these students. Their code is right, and their prose is "Réponse de NAME."."""
    return zipped(moodle({name: copy(f"Réponse de {name}.", stage) for name in names}, first=first))


def worksheet(*names, first=101):
    """Moodle's empty grading worksheet for these students."""
    heading = "Identifiant,Nom complet,Note,Note maximale,Dernière modification (note)\n"
    return heading + "".join(
        f"Participant{number},{name},,12,-\n" for number, name in enumerate(names, first)
    )


class Desk:
    """One browser tab on the desk, in French."""

    def __init__(self, page, course, address):
        self.page, self.course = page, course
        page.set_viewport_size({"width": 1024, "height": 700})
        page.goto(address)
        self.wait()

    def wait(self):
        """Wait until a screen is drawn."""
        expect(self.page.locator("main[class]:not([inert])")).to_be_visible()

    @contextlib.contextmanager
    def redrawing(self):
        """Wait, after the block, until the screen has been replaced."""
        self.page.evaluate("document.querySelector('main').append(document.createElement('old-screen'))")
        yield
        expect(self.page.locator("old-screen")).to_have_count(0)
        self.wait()

    def tab(self, name):
        if self.page.locator(f"nav a[href='{self.page.evaluate('location.hash')}']").all_inner_texts() == [
            name
        ]:
            return
        with self.redrawing():
            self.page.locator("nav").get_by_text(name).click()

    def choose(self, field, value):
        """Choose in the bar's list of classes or of stages."""
        with self.redrawing():
            self.page.locator(f"#{field}").select_option(value)

    def click(self, label, within=None):
        """Click a button that draws the screen again."""
        with self.redrawing():
            (within or self.page).get_by_role("button", name=label).click()

    def submit(self):
        """Send the open dialog, which draws the screen again."""
        with self.redrawing():
            self.page.locator("dialog .main").last.click()
        expect(self.page.locator("dialog")).to_have_count(0)

    def new_class(self, name):
        self.page.get_by_label("Nouvelle classe").click()
        self.page.get_by_label("Nom de la classe").fill(name)
        self.submit()
        expect(self.page.locator("#class")).to_have_value(name)

    def add_student(self, surname, given_name):
        self.tab("Classe")
        self.page.get_by_role("button", name="Ajouter un élève").click()
        self.page.locator("#surname").fill(surname)
        self.page.locator("#given-name").fill(given_name)
        self.submit()

    def choose_file(self, name, content):
        content = content.encode() if isinstance(content, str) else content
        file = {"name": name, "mimeType": "text/plain", "buffer": content}
        self.page.locator("[type=file]").set_input_files(file)

    def drop(self, name, content, told, student=""):
        """Drop a file on the screen of the copies, and wait for the desk to say `told`."""
        self.tab("Copies")
        self.page.locator("#student").fill(student)
        with self.redrawing():
            self.choose_file(name, content)
        expect(self.page.locator("#outcome")).to_contain_text(told)

    def start_class(self, name, *students):
        """Create a class in which these students have handed in the first stage."""
        self.new_class(name)
        self.drop("copies.zip", archive(*students), re.compile(rf"{len(students)}\scopies? corrigée"))

    def press(self, *keys, total=None):
        for key in keys:
            self.page.keyboard.press(key)
        if total:
            expect(self.page.locator("#total b")).to_have_text(total)

    def undo(self, keys="Control+z"):
        with self.redrawing():
            self.page.keyboard.press(keys)

    def saved(self):
        expect(self.page.locator("#saving")).to_have_class("saved")

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=label).click()
        return io.BytesIO(download.value.path().read_bytes())

    def row(self, text):
        return self.page.locator("main tbody tr", has_text=text)

    def marks(self, table="marks"):
        """The class's table, with one text for each student: "Ada Roy | 2 * | —"."""
        self.tab("Classe")
        rows = self.page.locator(f"#{table} tbody tr").all()
        return [" | ".join(row.locator("th, .stage").all_inner_texts()) for row in rows]

    def open_copy(self, name):
        """Open a student's copy of the first stage of the class's table."""
        self.tab("Classe")
        with self.redrawing():
            self.row(name).locator(".stage a").first.click()

    def given(self):
        """The points and the comment that the server holds for each student's prose, where there are any."""
        answers = self.page.evaluate(
            """async () => {
                const { get } = await import(new URL("desk/static/server.js", location.href));
                return (await get("question", { question: "pourquoi" })).answers;
            }"""
        )
        given = {}
        for answer in answers:
            points, comment = answer["given"]["points"], answer["given"]["comment"]
            if points is not None or comment:
                given |= {student["name"]: (points, comment) for student in answer["students"]}
        return given
