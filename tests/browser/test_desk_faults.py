"""Faulty lines and edits in the browser, at the desk and on the student's page."""

from playwright.sync_api import expect

from tests.browser.desk import Desk
from tests.browser.lab import student_server
from tests.grading.copies import new_course
from tests.grading.faulty_votes import MARKUP, STAGE, VOTE, faulty_class
from tests.grading.teacher import Teacher


def margins(lines):
    """What the style sheet draws before each line."""
    return lines.evaluate_all(
        "all => all.map((line) => getComputedStyle(line, '::before').content.slice(1, -1))"
    )


def show_vote_of(desk, name):
    with desk.redrawing():
        address = f"class=&stage={STAGE}&view=question&question={VOTE}&student={name}"
        desk.page.evaluate("(address) => location.hash = address", address)


def test_a_teacher_reads_the_faults_asks_for_more_and_overrules(page, tmp_path):
    course = new_course(tmp_path / "course")
    Teacher(tmp_path, is_new=False).grade(faulty_class("Bob", "Cleo", "Eve"), STAGE)
    with student_server(tmp_path, "--teacher", "course") as address:
        desk = Desk(page, course, address)
        show_vote_of(desk, "Eve")
        expect(page.locator(".marks")).to_contain_text("n'est qu'une estimation")
        expect(page.locator("#faults")).to_have_count(0)

        show_vote_of(desk, "Cleo")
        assert margins(page.locator(".answer .line"))[4:7] == ["5", "▶ 6", "7"]
        expect(page.locator(".answer .faulty")).to_contain_text(MARKUP)
        expect(page.locator(".answer .kind")).to_have_text("Ligne 6, à revoir : une erreur de syntaxe")
        assert margins(page.locator("#faults .line")) == ["6 −", "+"]
        expect(page.locator("#faults ins")).to_have_text(":")
        expect(page.locator("#faults")).to_contain_text("peut être maladroite")
        desk.press("Alt+p", "2", "Escape", total="2 / 5")
        desk.saved()

        # What the teacher types during a search stays, and so does the cursor.
        show_vote_of(desk, "Bob")
        expect(page.locator(".answer .faulty")).to_have_count(0)
        page.get_by_role("button", name="Où chercher").click()
        desk.press("Alt+c")
        page.keyboard.type("Voyez")
        expect(page.locator("#faults del")).to_have_text("=")
        assert margins(page.locator(".answer .faulty")) == ["▶ 8"]
        page.keyboard.type(" la ligne 8.")
        expect(page.locator("#comment")).to_have_value("Voyez la ligne 8.")
        desk.press("Escape")
        desk.saved()
        expect(page.locator("#last-action")).to_contain_text("Bob")
        desk.undo()
        expect(page.locator("#comment")).to_have_value("")
        expect(page.locator(".answer .faulty")).to_have_count(1)
        desk.undo()
        expect(page.locator("#who")).to_have_text("Cleo")
        expect(page.locator("#total")).to_contain_text("automatique")

        page.goto(page.url.partition("#")[0].rstrip("/") + f"/files/-/{STAGE}/student/Cleo")
        assert margins(page.locator(".faulty")) == ["▶ 6"]
        expect(page.locator(".kind")).to_be_visible()
        expect(page.locator(".typed")).to_contain_text(MARKUP)
        assert page.evaluate("window.hijacked") is None
