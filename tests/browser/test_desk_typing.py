"""The keyboard at the desk: typing never marks, and what is typed in a box is never lost."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.browser.desk import Desk, archive
from tests.grading.copies import moodle, zipped
from tests.grading.courses import NEXT_STAGE, copy

ADA, BOB, CID = STUDENTS = ("Ada Roy", "Bob Sand", "Cid Tell")
CLASS_NUMBERS = itertools.count(1)
SENTENCES = [
    "très rapide, traitez la partie a",
    "c'est correct\npas de preuve : 1 point sur 2\n\n",
    "0,5\n",
    "1,5\n",
    "p2\n",
    " \nR 1 2\tt \n",
]


@pytest.fixture
def desk(page, server):
    """The marking screen of a new class, on Ada's answer."""
    desk = Desk(page, *server)
    desk.start_class(f"Classe {next(CLASS_NUMBERS)}", *STUDENTS)
    desk.tab("Corriger")
    return desk


def test_text_typed_outside_a_box_changes_nothing(desk, page):
    desk.press("Alt+1", total="1 / 4")
    desk.saved()
    for sentence in SENTENCES:
        page.keyboard.type(sentence)
        desk.press("Delete", "Backspace", "ArrowRight")
        expect(page.locator("#stray")).to_contain_text("Alt+C")
        # Only an Enter that comes before any text moves, and it marks nothing.
        expect(page.locator("#who")).to_have_text(BOB if sentence.startswith(" \n") else ADA)
        desk.press("Escape")
        expect(page.locator("#stray")).to_be_hidden()
    page.keyboard.type("t 2\nr", delay=700)
    expect(page.locator("#who")).to_have_text(BOB)
    assert desk.given() == {ADA: (1, "")}


def test_typing_through_a_redraw_or_on_a_control_changes_nothing(desk, page):
    with desk.redrawing():
        page.evaluate("dispatchEvent(new Event('hashchange'))")
        page.keyboard.type("très rare 12\n" * 5, delay=5)
    address = page.url
    for control in ("#question", "#class", "#stage", ".item", ".decision", "#next"):
        desk.press("Escape")
        page.locator(control).first.focus()
        page.keyboard.type("Question Suite Classe 1 \n")
    assert (page.url, desk.given()) == (address, {})


def test_stray_text_can_become_the_comment(desk, page):
    page.keyboard.type("Bien vu.\nIl reste 1 pointt")
    desk.press("Backspace")
    page.get_by_role("button", name="Mettre ce texte en commentaire").click()
    page.keyboard.type(".")
    desk.press("Escape")
    desk.saved()
    assert desk.given() == {ADA: (None, "Bien vu.\nIl reste 1 point.")}


def test_a_shortcut_does_not_drop_a_stray_sentence(desk, page):
    page.keyboard.type("Bien vu.")
    desk.press("Alt+t")
    expect(page.locator("#stray")).to_contain_text("Bien vu.")
    desk.press("Alt+c", "Escape", "Alt+t")
    desk.saved()
    assert desk.given() == {ADA: (4, "Bien vu.")}


def test_a_comment_takes_several_lines(desk, page):
    lines = "Très rare.\nReprenez la partie a, et le critère 2."
    desk.press("Alt+c")
    page.keyboard.type(lines)
    expect(page.locator("#who")).to_have_text(ADA)
    desk.press("Alt+Enter", "Alt+c", "x", "Control+Enter")
    expect(page.locator("#who")).to_have_text(CID)
    desk.saved()
    assert desk.given() == {ADA: (None, lines), BOB: (None, "x")}


@pytest.mark.parametrize("keys", [["c"], ["Alt+c"], ["Tab", "Enter"]], ids=" ".join)
def test_typed_points_stay_when_a_comment_follows(desk, page, keys):
    desk.press("Alt+p", "0", ",", "5", *keys)
    page.keyboard.type("Trop court.")
    desk.press("Tab", "Enter")
    expect(page.locator("#who")).to_have_text(BOB)
    desk.saved()
    assert desk.given() == {ADA: (0.5, "Trop court.")}


def test_mistyped_points_leave_the_mark_as_it_was(desk, page):
    desk.press("Alt+1", "Alt+p", "2", "5", "Enter", total="1 / 4")
    expect(page.locator("#who")).to_have_text(ADA)
    desk.press("Backspace", "Backspace", "Enter", "Alt+p")
    page.keyboard.type("1,5 car il reste 2 erreurs\n")
    expect(page.locator("#stray")).to_contain_text("car il reste 2 erreurs")
    desk.saved()
    assert desk.given() == {ADA: (1, ""), BOB: (1.5, "")}


def test_a_comment_is_kept_however_the_teacher_leaves(desk, page):
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#comment").press_sequentially("Avant un onglet")
    desk.tab("Classe")
    desk.tab("Corriger")
    desk.press("ArrowRight")
    page.locator("#comment").press_sequentially("Avant de recharger")
    page.reload()
    desk.wait()
    desk.press("ArrowRight")
    page.locator("#comment").press_sequentially("Avant de partir")
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator("#comment")).to_have_value("Avant de partir")
    comments = [comment for _, comment in desk.given().values()]
    assert comments == ["Avant un onglet", "Avant de recharger", "Avant de partir"]


def test_a_comment_that_is_refused_stays_on_show_until_it_is_saved(desk, page):
    other = page.context.new_page()
    other.goto(page.url)
    other.locator(".item").first.click()
    expect(other.locator("#saving")).to_have_class("saved")
    with desk.redrawing():
        page.locator("#comment").fill("À ne pas perdre.")
    expect(page.locator("#alert")).to_contain_text("À ne pas perdre.")
    desk.press("Alt+2", total="4 / 4")
    expect(page.locator("#alert")).not_to_contain_text("modification a été faite ailleurs")
    expect(page.locator("#alert")).to_contain_text("À ne pas perdre.")
    page.locator("#comment").fill("À ne pas perdre.")
    expect(page.locator("#alert")).to_be_hidden()
    assert desk.given() == {ADA: (4, "À ne pas perdre.")}


def test_a_held_key_or_a_double_click_marks_one_answer(desk, page):
    page.keyboard.down("Alt")
    for _ in range(5):
        page.keyboard.down("t")
    page.keyboard.up("t")
    page.keyboard.up("Alt")
    page.get_by_role("button", name="Rien").dblclick()
    desk.saved()
    assert desk.given() == {ADA: (4, ""), BOB: (0, "")}


def send_key(page, key, code, **modifiers):
    """Press a key as another keyboard reports it. Playwright only knows the American one."""
    page.locator(":focus, body").last.dispatch_event("keydown", {"key": key, "code": code, **modifiers})


def test_a_french_keyboard(desk, page):
    # AltGr+2 types "~", and Alt with the keypad's 144 types "É" on Windows.
    send_key(page, "~", "Digit2", altKey=True, ctrlKey=True)
    send_key(page, "1", "Numpad1", altKey=True)
    expect(page.locator("#total b")).to_have_text("… / 4")
    send_key(page, "é", "Digit2", altKey=True)
    desk.press("Enter", "Alt+p")
    send_key(page, "é", "Digit2")
    desk.press("Enter")
    desk.saved()
    assert desk.given() == {ADA: (3, ""), BOB: (2, "")}


def test_a_mac_marks_with_control_since_option_types(desk, page):
    page.add_init_script("Object.defineProperty(navigator, 'platform', { value: 'MacIntel' })")
    page.reload()
    expect(page.locator(".decision").first).to_contain_text("Ctrl+T")
    send_key(page, "†", "KeyT", altKey=True)
    send_key(page, "«", "Digit2", altKey=True)
    desk.press("Control+1", total="1 / 4")
    desk.saved()
    assert desk.given() == {ADA: (1, "")}


def test_without_a_scale_a_digit_with_the_modifier_starts_the_points(desk, page):
    desk.choose("stage", NEXT_STAGE)
    desk.drop("suite.zip", archive(*STUDENTS, stage=NEXT_STAGE, first=201), "3 copies corrigées")
    desk.tab("Corriger")
    page.keyboard.type("2\n")
    desk.press("Alt+1", ",", "5", "Enter")
    assert desk.marks() == [f"{ADA} | 2 * | 3,5", f"{BOB} | 2 * | 2 *", f"{CID} | 2 * | 2 *"]


def test_every_name_of_a_group_can_be_clicked(page, server):
    desk, names = Desk(page, *server), [f"Élève {letter * 6}" for letter in "abcdefghijkl"]
    desk.new_class("Groupe")
    desk.drop("a.zip", zipped(moodle(dict.fromkeys(names, copy("Aucune idée.")))), "12 copies corrigées")
    desk.tab("Corriger")
    expect(page.locator("#who a")).to_have_text(names)
    page.get_by_role("link", name=names[-1]).click()
    expect(page.locator("main h2")).to_have_text(names[-1])
