"""The desk's first screen, and the progress of each question."""

import re

from playwright.sync_api import expect

from autograder.classroom.openings import Opening, set_opening
from autograder.classroom.store import Store
from autograder.gradebook.classroom import Classroom
from tests.browser.desk import Desk, archive, desk_server
from tests.grading.copies import moodle, zipped
from tests.grading.courses import NEXT_STAGE, STAGE, copy

ADA, BOB, CID = "Ada Roy", "Bob Sand", "Cid Tell"
# Whatever leaves the window at its right, or has words that do not fit.
CUT_OFF = """() => [...document.querySelectorAll("header :is(a, select, button), main, main :is(a, button)")]
  .filter((each) => each.getBoundingClientRect().right > innerWidth
    || each.scrollWidth > each.clientWidth + 1)
  .map((each) => each.textContent.slice(0, 40))"""


def follow(desk, link):
    with desk.redrawing():
        link.click()


def expect_steps_done(desk, count):
    """The first `count` steps are ticked, and the next one alone has a main button."""
    desk.tab("Accueil")
    expect(desk.page.locator("#steps .badge")).to_have_text(["✔"] * count + list("12345"[count:]))
    expect(desk.page.locator("#steps .main:visible")).to_have_count(1 if count < 5 else 0)
    assert desk.page.evaluate(CUT_OFF) == []


def test_the_first_screen_leads_from_no_class_to_the_feedback(page, tmp_path):
    with desk_server(tmp_path) as served:
        desk = Desk(page, *served)
        next_step = page.locator("#steps [aria-current] > .row .main")
        expect(page.locator("#class option:checked")).to_have_text("Aucune classe")
        expect_steps_done(desk, 0)

        next_step.click()
        page.get_by_label("Nom de la classe").fill("1re A")
        desk.submit()
        expect_steps_done(desk, 1)

        next_step.click()
        page.keyboard.insert_text("ROY Ada\nSAND Bob")
        page.get_by_role("button", name="Lire la liste collée").click()
        desk.submit()
        expect_steps_done(desk, 2)
        expect(next_step).to_have_attribute("href", re.compile("view=link"))

        follow(desk, page.get_by_role("link", name="Déposer des copies"))
        desk.drop("copies.zip", archive(ADA, BOB), "2 copies corrigées")
        expect_steps_done(desk, 3)
        expect(page.locator("#left")).to_contain_text("2 réponses à corriger")

        follow(desk, next_step)
        desk.press("Alt+t", "Alt+t")
        expect_steps_done(desk, 4)

        follow(desk, next_step)
        desk.download("Tous les retours")
        expect_steps_done(desk, 5)
        expect(page.locator("#left")).to_contain_text("retours rendus")
        expect(page.locator("#steps")).to_be_hidden()

        # In mid-term, what waits in another class is one click away.
        desk.new_class("1re B")
        desk.choose("stage", NEXT_STAGE)
        desk.drop("suite.zip", archive(CID, stage=NEXT_STAGE), "1 copie corrigée")
        desk.choose("class", "1re A")
        desk.tab("Accueil")
        follow(desk, page.locator("#other-classes").get_by_role("link", name="1 réponse à corriger"))
        expect(page.locator("#class")).to_have_value("1re B")
        expect(page.locator("#who")).to_have_text(CID)


def test_the_class_with_no_name_can_be_chosen_and_is_then_the_default(page, tmp_path):
    with desk_server(tmp_path) as (course, address):
        desk = Desk(page, course, address)
        desk.choose("class", "")
        expect(page.locator("main")).to_contain_text("Classe sans nom")
        desk.drop("copies.zip", archive(ADA), "1 copie corrigée")
        desk.new_class("1re A")
        page.evaluate("localStorage.clear()")
        Desk(page, course, address)
        expect(page.locator("#class option:checked")).to_have_text("Classe sans nom")
        expect(page.locator("#left")).to_contain_text("1 réponse à corriger")


def test_the_steps_follow_what_is_done_through_the_link(page, server):
    desk = Desk(page, *server)
    desk.new_class("1re L")
    desk.add_student("Roy", "Ada")
    store = Store(Classroom(desk.course, "1re L"))
    with store.writing() as database:
        set_opening(database, STAGE, Opening(is_shown=True, closes_at=None))
    expect_steps_done(desk, 3)
    expect(page.get_by_role("link", name="suivre en direct")).to_have_attribute(
        "href", re.compile("view=board")
    )

    desk.drop("copies.zip", archive(ADA), "1 copie corrigée")
    desk.tab("Corriger")
    desk.press("Alt+t", total="4 / 4")
    with store.writing() as database:
        set_opening(database, STAGE, Opening(is_shown=True, is_released=True))
    expect_steps_done(desk, 5)


def test_each_question_shows_its_progress_and_leads_to_its_answers(page, server):
    desk = Desk(page, *server)
    desk.new_class("1re A")
    copies = {ADA: copy("Même idée."), BOB: copy("Même idée."), CID: copy("Autre idée.", code="x")}
    desk.drop("copies.zip", zipped(moodle(copies)), "3 copies corrigées")
    cards, chips = page.locator("#progress a"), page.locator(".question-chips a")
    expect(cards).to_contain_text([re.compile(r"3 corrigées sur 3\s*moyenne 1,33 / 2"), "0 corrigée sur 3"])
    assert page.evaluate(CUT_OFF) == []

    follow(desk, cards.last)
    expect(page.locator("#question")).to_have_value("pourquoi")
    expect(chips.locator(".count")).to_have_text(["3/3", "0/3"])
    assert page.locator(".marker").bounding_box()["height"] >= 550
    if page.locator("#who").inner_text() == CID:
        desk.press("ArrowRight")
    desk.press("Alt+t")
    expect(chips.locator(".count")).to_have_text(["3/3", "2/3"])
    desk.press("Alt+1", total="1 / 4")
    expect(chips.last).to_contain_text(re.compile(r"75\s%3/3"))
    as_marked = chips.last.get_attribute("title")
    assert re.search(r"tous les points\s: 2\nune partie\s: 1\naucun point\s: 0", as_marked)
    assert page.evaluate(CUT_OFF) == []

    # The page's own count agrees with the server's.
    follow(desk, chips.first)
    expect(page.locator("#question")).to_have_value("test_double")
    expect(chips.last).to_have_attribute("title", as_marked)
