"""What goes wrong around the class link: networks that drop, two computers at once, a browser left open."""

import json
import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.link import LinkSite, stored_text
from tests.classroom.conftest import closed_link, link, with_a_lesson  # noqa: F401
from tests.classroom.link import eventually
from tests.classroom.work import HOMEWORK, LESSON, TEST
from tests.subjects.conftest import built_course  # noqa: F401

pytestmark = pytest.mark.xdist_group("link-mishaps")


@pytest.fixture
def served(link):  # noqa: F811
    return link


@pytest.fixture
def at_work(served, machine):
    """A function that signs a student in, on a new computer or this `page`, and opens their homework."""

    def at_work(name, page=None):
        site = LinkSite(page or machine(), served.port, served.student(name)["code"])
        site.begin("sommes", HOMEWORK)
        return site

    return at_work


def wait_for_text(site, cell_id, text):
    eventually(lambda: site.page.wait_for_timeout(50) or site.text(cell_id) == text)


def wait_on_server(site, visitor, text, path=HOMEWORK):
    eventually(lambda: site.page.wait_for_timeout(50) or text in visitor.get(f"/link/work/{path}").text)


def test_two_computers_join_their_work_and_keep_both_sides_of_a_conflict(served, at_work):
    here, there, zoe = at_work("Zoé"), at_work("Zoé"), served.signed_in("Zoé")
    here.retype("somme", "# here")
    there.retype("moyenne", "# there")
    wait_for_text(here, "moyenne", "# there")
    wait_for_text(there, "somme", "# here")

    here.page.context.set_offline(True)
    expect(here.state).to_contain_text("ne répond pas")
    here.retype("somme", "# earlier, with no network")
    here.retype("moyenne", "# finished with no network")
    here.page.wait_for_timeout(2000)
    there.retype("somme", "# later")
    wait_on_server(there, zoe, "# later")
    here.page.context.set_offline(False)
    expect(here.status).to_contain_text("deux ordinateurs")
    wait_for_text(here, "somme", "# later")
    wait_for_text(there, "moyenne", "# finished with no network")
    wait_on_server(here, zoe, "# earlier, with no network", "sommes_devoir_autre_ordinateur.ipynb")

    # The two pages come to rest, and do not send the file back and forth.
    here.page.wait_for_timeout(5000)
    files = zoe.state["files"]
    here.page.wait_for_timeout(7000)
    assert zoe.state["files"] == files and len(files) == 2


def test_a_python_that_is_asked_for_with_no_network_starts_once_it_returns(served, machine):
    site = LinkSite(machine(), served.port, served.student("Zoé")["code"])
    site.page.route(re.compile(r"/(link|pyodide|python)/"), lambda route: route.abort())
    expect(site.state).to_contain_text("ne répond pas")
    site.begin("sommes", HOMEWORK)
    output = site.start("somme", "print(6 * 7)")
    site.page.wait_for_timeout(2000)
    site.page.unroute_all()
    expect(output).to_contain_text("42")


def test_a_lost_answer_is_no_conflict_and_files_follow_the_student(served, at_work, tmp_path):
    site, zoe = at_work("Zoé"), served.signed_in("Zoé")

    def lose_the_answer(route):
        zoe.save(HOMEWORK, route.request.post_data_buffer)
        route.abort()

    site.page.route("**/link/work/**", lose_the_answer, times=1)
    site.retype("somme", "# first")
    wait_on_server(site, zoe, "# first")
    site.retype("somme", "# second")
    wait_on_server(site, zoe, "# second")

    table = "Région;Été\nCorse;31\n".encode("cp1252")
    (tmp_path / "météo 100%.csv").write_bytes(table)
    site.show_files()
    site.take_back(tmp_path / "météo 100%.csv")
    eventually(lambda: site.page.wait_for_timeout(50) or zoe.get("/link/work/météo 100%.csv").body == table)
    assert set(zoe.state["files"]) == {HOMEWORK, "météo 100%.csv"}
    other = at_work("Zoé")
    expect(other.go_home()).to_contain_text("météo 100%.csv")

    site.close()
    for path in ("météo 100%25.csv", HOMEWORK):
        site.page.evaluate("(path) => jupyterapp.serviceManager.contents.delete(path)", path)
    expect(other.home).not_to_contain_text("météo")
    eventually(lambda: "# second" in stored_text(site.page))


def test_an_assignment_keeps_its_name_and_its_duplicate_can_take_its_place(served, at_work):
    site, zoe = at_work("Zoé"), served.signed_in("Zoé")
    site.retype("somme", "# before")
    wait_on_server(site, zoe, "# before")
    renaming = "jupyterapp.shell.currentWidget.context.rename('ARNAUD.ipynb').catch(String)"
    assert "garde son nom" in site.page.evaluate(renaming)
    duplicate = site.page.evaluate("(path) => jupyterapp.serviceManager.contents.copy(path, '')", HOMEWORK)
    site.command("docmanager:open", path=duplicate["path"])
    site.wait_for(duplicate["path"])
    expect(site.status).to_contain_text("ni rendu ni ramassé")
    site.retype("somme", "# after")
    site.page.locator("#site-link-adopt").click()
    site.wait_for(HOMEWORK)
    wait_on_server(site, zoe, "# after")


def test_a_lesson_that_was_run_follows_the_student_at_768_px_by_keyboard(with_a_lesson, served, machine):  # noqa: F811
    def press(site, selector):
        for _ in range(60):
            if site.page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return site.page.keyboard.press("Enter")
            site.page.keyboard.press("Shift+Tab")
        pytest.fail(f"Tab never reaches {selector}")

    def sign_in():
        page = machine()
        page.set_viewport_size({"width": 768, "height": 1024})
        return LinkSite(page, served.port, served.student("Zoé")["code"])

    served.change("open_stage", "sommes", closes_at=time.time() + 3600)
    site = sign_in()
    press(site, "#site-go")
    site.wait_for(LESSON)
    expect(site.run("essai")).to_contain_text("42")
    site.begin("sommes", HOMEWORK)
    site.retype("somme", "# by keyboard")
    site.page.keyboard.press("Escape")
    press(site, "#site-link-hand-in")
    expect(site.status).to_contain_text("Votre reçu")
    for part in site.page.locator("#site-link :is(button, span, b):visible").all():
        box = part.bounding_box()
        assert 0 <= box["x"] <= box["x"] + box["width"] <= 768
    assert site.page.locator("#site-link").bounding_box()["height"] < 60
    press(site, "#site-link-leave")
    expect(site.page.locator("#code")).to_be_focused()

    served.close("sommes")
    site = sign_in()
    expect(site.home.locator("#site-stage-sommes .site-step")).to_contain_text("✓")
    site.begin("sommes", LESSON)
    site.page.get_by_role("link", name="au devoir").click()
    expect(site.status).to_contain_text("pas ouverte")
    served.change("hide_stage", "sommes")
    expect(site.home.locator("#site-stage-sommes")).to_contain_text("Pas encore ouvert")
    eventually(lambda: "6 * 7" not in stored_text(site.page))


def test_the_next_student_at_a_browser_that_was_left_open(served, at_work):
    left_open, zoe = at_work("Zoé"), served.signed_in("Zoé")
    left_open.page.route("**/link/work/**", lambda route: route.abort())
    left_open.retype("somme", "# never sent")
    yann = at_work("Yann", left_open.page.context.new_page())
    expect(left_open.page.locator("#notice")).to_contain_text("a pris fin")
    assert "never sent" not in yann.text("somme")
    yann.retype("somme", "# his own")
    wait_on_server(yann, served.signed_in("Yann"), "# his own")
    yann.page.wait_for_timeout(2000)
    yann.page.close()

    back = at_work("Zoé", left_open.page.context.new_page())
    assert back.text("somme") == "# never sent"
    wait_on_server(back, zoe, "# never sent")
    eventually(lambda: "his own" not in stored_text(back.page))


def test_leaving_with_no_network_loses_nothing(served, at_work, tmp_path):
    site = at_work("Zoé")
    site.page.route(re.compile(r"/link/(state|work|leave)"), lambda route: route.abort())
    site.retype("somme", "# not sent")
    site.page.locator("#site-link-leave").click()
    site.page.get_by_role("button", name="Rester").click()
    assert site.text("somme") == "# not sent"
    site.page.locator("#site-link-leave").click()
    with site.page.expect_download() as download:
        site.page.get_by_role("button", name="Télécharger, puis quitter").click()
    download.value.save_as(tmp_path / "travail.zip")
    expect(site.page.locator("#site-link-left")).to_be_visible()
    site.page.locator("#site-link-left a").click()
    expect(site.page.locator("#code")).to_be_visible()
    assert "not sent" not in stored_text(site.page) and "Zoé" not in site.page.content()

    again = at_work("Zoé")
    again.show_files()
    again.take_back(tmp_path / "travail.zip")
    wait_on_server(again, served.signed_in("Zoé"), "# not sent")


def test_a_test_opens_on_the_page_and_closes_while_the_network_is_down(served, machine):
    site = LinkSite(machine(), served.port, served.student("Zoé")["code"])
    now = served.signed_in("Zoé").state["now"]
    served.change("open_stage", "interro", closes_at=now + 280)
    expect(site.home.locator("#site-next")).to_contain_text("Interrogation")
    site.page.locator("#site-go").click()
    site.wait_for(TEST)
    expect(site.page.locator("#site-link-closing")).to_contain_text(re.compile(r"Encore [45] min"))
    expect(site.status).to_contain_text("moins de cinq minutes")
    site.cell("titre").click()
    site.page.keyboard.press("ArrowDown")
    assert site.page.evaluate("jupyterapp.shell.currentWidget.content.activeCell.model.id") == "preparation"
    assert site.cell("preparation").bounding_box()["height"] < 80
    label = site.cell("preparation").locator(".jp-PlaceholderText").first
    assert "en premier" in label.evaluate("(text) => getComputedStyle(text, '::before').content")
    site.run("preparation")
    site.run("admis", "def admis(notes):\n    return 0  # in time")
    expect(site.run("test_admis")).to_contain_text("exemple")
    wait_on_server(site, served.signed_in("Zoé"), "# in time", TEST)

    site.page.context.set_offline(True)
    site.retype("admis", "# too late")
    served.close("interro")
    site.page.context.set_offline(False)
    expect(site.status).to_contain_text("gardé à part")
    assert "Les admis" not in stored_text(site.page)
    eventually(lambda: served.stage("interro")["handed_in"])
    assert "# in time" in json.dumps(served.copy("interro", "Zoé")) and served.row("interro", "Zoé")["late"]

    served.change("reopen_stage", "interro", minutes={served.student("Zoé")["id"]: 10})
    site.begin("interro", TEST)
    wait_for_text(site, "admis", "# too late")
