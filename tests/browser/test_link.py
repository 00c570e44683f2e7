"""A lesson on the class link, from the class list to the feedback, with no terminal after the start."""

import io
import re
import shutil
import zipfile
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.desk import Desk
from tests.browser.lab import student_server
from tests.browser.link import LinkSite, stored_text
from tests.classroom.conftest import closed_link  # noqa: F401
from tests.classroom.work import HOMEWORK, SKIPS_THE_FIRST, homework
from tests.subjects.conftest import built_course  # noqa: F401

pytestmark = pytest.mark.xdist_group("link")

RIGHT = "def somme(notes):\n    return sum(notes)  # de Zoé"
MEAN = "def moyenne(notes):\n    return somme(notes) / len(notes)"


@pytest.fixture
def desk(built_course, tmp_path, page):  # noqa: F811
    course = shutil.copytree(built_course, tmp_path / "course")
    with student_server(tmp_path, "--teacher", "course") as address:
        yield Desk(page, course, address)


def open_to_the_class(desk):
    """Click the button, and return the port that the desk then shows."""
    desk.tab("Lien")
    desk.page.get_by_role("button", name="Ouvrir à la classe").click()
    return urlsplit(desk.page.locator("#address").inner_text()).port


def confirm(page):
    page.locator("dialog .main").click()
    expect(page.locator("dialog")).to_have_count(0)


def test_a_lesson(desk, machine):
    page = desk.page
    desk.new_class("1G3")
    page.locator("#pasted-list").fill("ARNAUD Zoé\nBLANC Yann\nCOSTA <b>Xavier</b>")
    page.locator("#class-list .main").click()
    desk.submit()
    port = open_to_the_class(desk)
    page.locator("#opening-sommes [data-role=open]").click()
    confirm(page)
    with page.context.expect_page() as opened:
        page.locator("#slips").click()
    expect(opened.value.locator(".slip")).to_have_count(3)
    expect(opened.value.locator(".slip").last).to_contain_text("<b>Xavier</b>")
    zoes_code, yanns_code, _ = opened.value.locator(".code").all_inner_texts()
    opened.value.close()

    # Two students work at once, and make the same mistake.
    zoe, yann = LinkSite(machine(), port, zoes_code), LinkSite(machine(), port, yanns_code.lower())
    expect(zoe.home.locator("#site-stage-ecarts a")).to_have_count(0)
    for student in (zoe, yann):
        student.begin("sommes", HOMEWORK)
        student.retype("somme", SKIPS_THE_FIRST)
    assert "BLANC Yann" in yann.text("student-name")
    desk.tab("En direct")
    expect(page.locator("#stage")).to_have_value("sommes")
    expect(page.locator("#to-explain")).to_contain_text(re.compile("2.élèves.*Où commence votre boucle"))
    page.locator("#board tr", has_text="Yann").locator(".failing button").click()
    expect(page.locator("dialog .faulty")).to_contain_text("notes[1:]")
    page.keyboard.press("Escape")
    page.locator("#projected").check()
    expect(page.locator("#board .nameless .failing")).to_have_count(2)
    assert not re.search("Zoé|Yann|arnaud|blanc", page.locator("main").inner_html())
    page.keyboard.press("Control+z")
    expect(page.locator("footer")).not_to_contain_text("Liste de la classe")
    page.locator("#projected").uncheck()

    # Zoé mends it, leaves at once, and goes on at another computer.
    zoe.retype("somme", RIGHT)
    assert "de Zoé" in stored_text(zoe.page)
    zoe.leave()
    assert not re.search("Zoé|student-", stored_text(zoe.page))
    zoe.page.close()
    zoe = LinkSite(machine(), port, zoes_code)
    zoe.begin("sommes", HOMEWORK)
    assert zoe.text("somme") == RIGHT
    zoe.run("preparation")
    zoe.run("somme")
    expect(zoe.run("test_somme")).to_contain_text("✅")
    expect(page.locator("#board tr", has_text="Zoé").locator(".green")).to_have_count(1)

    # The link drops. They go on working, and it catches up.
    desk.tab("Lien")
    page.locator("#stop-link").click()
    confirm(page)
    for student in (zoe, yann):
        expect(student.state).to_contain_text("ne répond pas")
    yann.retype("moyenne", MEAN)
    zoe.run("moyenne", MEAN)
    expect(zoe.run("test_moyenne")).to_contain_text("✅")
    zoe.command("notebook:restart-run-all")
    expect(zoe.run("test_moyenne")).to_contain_text("✅")
    zoe.fill({"redaction_main": "J'ajoute, puis je divise par deux."})
    yann.page.locator("#site-link-hand-in").click()
    expect(yann.status).to_contain_text("n'est pas rendu")
    assert open_to_the_class(desk) == port
    desk.tab("En direct")
    expect(page.locator("#board .green")).to_have_count(3)

    receipts = [student.hand_in() for student in (zoe, yann)]
    for receipt in receipts:
        expect(page.locator("#board")).to_contain_text(receipt)
    page.locator("[data-role=close]").click()
    confirm(page)
    expect(zoe.status).to_contain_text("vient de fermer")
    expect(zoe.home.locator("#site-stage-sommes")).to_contain_text(receipts[0])
    expect(zoe.home.locator("#site-stage-sommes a")).to_have_count(0)
    expect(page.locator("#board-top")).not_to_contain_text("attend")

    desk.tab("Corriger")
    expect(page.locator(".answer")).to_contain_text("je divise")
    desk.press("Alt+c")
    page.keyboard.type("Bien expliqué.")
    desk.press("Escape", "Alt+t")
    desk.saved()
    desk.tab("Lien")
    page.locator("#opening-sommes [data-role=release]").click()
    expect(page.locator("dialog")).to_contain_text("Xavier")
    confirm(page)

    for student, link, text in [
        (zoe, "Votre copie corrigée", "Bien expliqué."),
        (yann, "Votre copie corrigée", "Où commence votre boucle"),
        (yann, "Le corrigé", "On trouve 6."),
    ]:
        with student.page.context.expect_page() as opened:
            student.home.locator("#site-link-greeting").get_by_role("link", name=link).click()
        expect(opened.value.locator("body")).to_contain_text(text)
        opened.value.close()


def test_the_desk_gives_the_site_and_capytales_files(desk):
    desk.new_class("1G3")
    desk.tab("Lien")
    desk.page.locator("#fallback summary").click()
    desk.page.locator("#download-site").click()
    expect(desk.page.locator("#alert")).to_contain_text("Cochez")
    desk.page.locator("#fallback [value=sommes]").check()
    expect(desk.page.locator("#fallback [value=interro]")).to_have_count(0)
    for button, wanted in [
        ("#download-site", f"files/{HOMEWORK}"),
        ("#download-capytale", f"sommes/{HOMEWORK}"),
    ]:
        with desk.page.expect_download() as download:
            desk.page.locator(button).click()
        with zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())) as archive:
            assert [name for name in archive.namelist() if "devoir" in name] == [wanted]
            assert b"total += note" not in archive.read(wanted)


def test_the_desk_collects_with_the_link_closed_and_shows_late_work(closed_link, tmp_path, page):  # noqa: F811
    link = closed_link
    link.change("open_stage", "sommes")
    link.start()
    zoe, yann = link.signed_in("Zoé"), link.signed_in("Yann")
    right, wrong = homework(zoe), homework(zoe, somme=SKIPS_THE_FIRST)
    for student in (zoe, yann):
        student.save(HOMEWORK, wrong)
    link.kill()
    with student_server(tmp_path, "--teacher", "course") as address:
        desk = Desk(page, link.course, address)
        desk.choose("stage", "sommes")
        link.change("close_stage", "sommes")
        desk.tab("Corriger")
        expect(page.locator("#backlog")).to_contain_text("ne les montre pas encore")
        desk.click("Les afficher")
        expect(page.locator("#who")).to_contain_text("Zoé")

        link.start()
        assert zoe.save(HOMEWORK, right).status == yann.save(HOMEWORK, right).status == 423
        desk.tab("En direct")
        for name, button in [("Zoé", "Accepter"), ("Yann", "Refuser")]:
            desk.row(name).get_by_role("button", name="En retard").click()
            expect(page.locator("dialog pre")).to_contain_text(["notes[1:]", "in notes:"])
            page.locator("dialog").get_by_role("button", name=button).click()
            expect(desk.row(name)).not_to_contain_text("En retard")
        assert link.copy("sommes", "Zoé")["score"] == 6 > link.copy("sommes", "Yann")["score"]
