"""A teacher's slips at the desk, and how each is refused, or mended afterwards."""

import csv
import io
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser.desk import Desk, archive, worksheet
from tests.grading.copies import moodle, zipped
from tests.grading.courses import NEXT_STAGE, STAGE, copy

ADA, BOB, CID = STUDENTS = ("Ada Roy", "Bob Sand", "Cid Tell")


@pytest.fixture
def desk(page, server):
    return Desk(page, *server)


def moodle_rows(desk):
    """The rows of the filled worksheet, by name."""
    desk.tab("Télécharger")
    rows = csv.DictReader(io.StringIO(desk.download("Feuille d'évaluation").read().decode("utf-8-sig")))
    return {row["Nom complet"]: row for row in rows}


def spreadsheet(desk):
    desk.tab("Télécharger")
    return list(openpyxl.load_workbook(desk.download("Tableau des notes")).active.values)


def mark_all(desk, *keys):
    desk.tab("Corriger")
    desk.press(*keys)
    desk.saved()


def versions(desk, name):
    desk.open_copy(name)
    desk.page.locator("#versions summary").click()
    return desk.page.locator("#versions")


# Undo


def test_control_z_undoes_one_action_and_shows_its_answer(desk, page):
    desk.start_class("Annuler", *STUDENTS)
    desk.tab("Corriger")
    desk.press("Alt+t", "Alt+1", "Alt+2", "Enter")
    desk.undo()
    expect(page.locator("#who")).to_have_text(BOB)
    expect(page.locator("#last-action.undone")).to_contain_text(BOB)
    assert desk.given() == {ADA: (4, ""), BOB: (1, "")}

    page.keyboard.down("Control")
    with desk.redrawing():
        page.keyboard.down("z")
    for _ in range(5):
        page.keyboard.down("z")
    page.keyboard.up("z")
    page.keyboard.up("Control")
    desk.undo("Control+Shift+Z")
    assert desk.given() == {ADA: (4, ""), BOB: (1, "")}
    desk.undo("Control+y")
    assert desk.given() == {ADA: (4, ""), BOB: (4, "")}

    desk.tab("Classe")
    desk.click("Annuler", page.locator("footer"))
    expect(page.locator("#total b")).to_have_text("1 / 4")
    desk.click("Rétablir", page.locator("footer"))
    expect(page.locator("#total b")).to_have_text("4 / 4")
    page.get_by_label("Masquer les noms").check()
    expect(page.locator("footer")).not_to_contain_text(BOB)


def test_control_z_does_not_undo_what_another_tab_did_unseen(desk, page):
    desk.start_class("Deux onglets", *STUDENTS)
    desk.tab("Corriger")
    desk.press("Alt+t")
    expect(page.locator("#last-action")).to_contain_text(ADA)
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#who")).to_have_text(BOB)
    other.locator(".item").first.click()
    expect(other.locator("#saving")).to_have_class("saved")
    desk.press("Control+z")
    expect(page.locator("#alert")).to_contain_text("Rien n'a été annulé")
    expect(page.locator("#last-action")).to_contain_text(BOB)
    assert desk.given() == {ADA: (4, ""), BOB: (1, "")}


def test_control_z_in_the_comment_only_undoes_typing(desk, page):
    desk.start_class("Frappe", *STUDENTS)
    desk.tab("Corriger")
    desk.press("Alt+1", "Alt+c", "x", "Control+z", "Escape")
    desk.saved()
    assert desk.given() == {ADA: (1, "")}


def test_a_comment_typed_with_pauses_is_one_action(desk, page):
    desk.start_class("Pauses", *STUDENTS)
    desk.tab("Corriger")
    desk.press("Alt+1", "Alt+c")
    for words in ("Bien, ", "mais ", "trop court."):
        page.keyboard.type(words)
        desk.saved()
    assert desk.given() == {ADA: (1, "Bien, mais trop court.")}
    desk.press("Escape")
    desk.undo()
    assert desk.given() == {ADA: (1, "")}
    desk.undo("Control+y")
    assert desk.given() == {ADA: (1, "Bien, mais trop court.")}


def test_the_history_undoes_an_earlier_action_or_names_what_is_in_the_way(desk, page):
    desk.start_class("Historique", *STUDENTS)
    mark_all(desk, "Alt+t", "Alt+r")
    desk.tab("Historique")
    entries = page.locator("#history tr")
    expect(entries).to_have_count(3)
    entries.last.get_by_role("button", name="Annuler").click()
    expect(page.locator("#alert")).to_contain_text(entries.first.locator(".text").inner_text())
    desk.click("Annuler", entries.nth(1))
    expect(page.locator("#alert")).to_be_hidden()
    assert desk.given() == {BOB: (0, "")}
    desk.click("Rétablir", entries.nth(1))
    assert desk.given() == {ADA: (4, ""), BOB: (0, "")}


# Deposits


def test_another_stages_worksheet_changes_nothing(desk, page):
    desk.start_class("Feuille", *STUDENTS)
    desk.drop("bonne.csv", worksheet(*STUDENTS, "Dan Uhl"), "4 élèves")
    desk.drop("devoir.ipynb", copy("En retard."), "1 copie corrigée", student="Dan Uhl")
    mark_all(desk, *["Alt+t"] * 4)
    before = desk.marks()
    desk.drop("autre.csv", worksheet(*STUDENTS, "Dan Uhl", first=201), "autre.csv")
    expect(page.locator("#outcome .done")).to_have_count(0)
    assert desk.marks() == before
    filled = [(row["Identifiant"], row["Note"]) for row in moodle_rows(desk).values()]
    assert filled == [(f"Participant{number}", "12,00") for number in range(101, 105)]


def test_a_deposit_of_many_strangers_asks_first_and_can_be_undone(desk, page):
    desk.start_class("Étrangers", *STUDENTS)
    before = desk.marks()
    strangers = archive("Eve Vial", "Flo Wolf", "Gus Xin", "Hal York", "Ivy Zay", "Jo Abel", first=301)
    desk.drop("autre.zip", strangers, "Ne pas déposer")
    page.keyboard.type("\n ")
    assert desk.marks() == before
    desk.tab("Copies")
    desk.click("Ne pas déposer")
    assert desk.marks() == before
    desk.drop("autre.zip", strangers, "Ne pas déposer")
    desk.click("Déposer quand même")
    expect(page.locator("#summary")).to_contain_text("9 copies")
    desk.click("Annuler", page.locator("#outcome"))
    assert desk.marks() == before


def test_a_file_dropped_under_the_wrong_student_is_withdrawn_or_moved(desk, page):
    desk.start_class("Mauvais élève", ADA)
    mark_all(desk, "Alt+t")
    desk.add_student("Sand", "Bob")
    desk.drop("devoir.ipynb", copy("Réponse de Bob."), "1 copie corrigée", student=ADA)
    desk.click("Retirer", versions(desk, ADA).locator(".row", has_text="version notée"))
    assert desk.given() == {ADA: (4, "")}
    desk.click("Remettre", versions(desk, ADA))
    assert desk.given() == {}
    versions(desk, ADA).locator(".row", has_text="version notée").get_by_text("Déplacer").click()
    page.locator("#to-student").select_option(index=1)
    desk.submit()
    expect(page.locator("main h2")).to_contain_text("Bob")
    expect(page.locator(".answer pre")).to_have_text("Réponse de Bob.")
    assert desk.given() == {ADA: (4, "")}


def test_an_earlier_version_can_count_again_with_its_mark(desk):
    desk.start_class("Versions", ADA)
    mark_all(desk, "Alt+t")
    desk.drop("devoir.ipynb", copy("Moins bien."), "1 copie corrigée", student=ADA)
    desk.click("Noter cette version", versions(desk, ADA))
    assert desk.given() == {ADA: (4, "")}


def test_an_archive_dropped_in_the_wrong_class_is_moved(desk, page):
    desk.new_class("Bonne classe")
    desk.start_class("Mauvaise classe", *STUDENTS)
    mark_all(desk, "Alt+t")
    desk.tab("Historique")
    page.get_by_role("button", name="Déplacer ces copies").click()
    page.locator("#to-class").select_option("Bonne classe")
    desk.submit()
    assert desk.marks() == []
    desk.choose("class", "Bonne classe")
    assert desk.marks() == [f"{ADA} | 6", f"{BOB} | 2 *", f"{CID} | 2 *"]


def test_a_collected_copy_is_shown_until_it_is_graded(desk, page):
    desk.new_class("Ramassée")
    folder = desk.course / "classes/Ramassée/submitted/ada" / STAGE
    folder.mkdir(parents=True)
    (folder / f"{STAGE}.ipynb").write_text(copy("Ramassée."))
    desk.tab("Copies")
    expect(page.locator("#collected")).to_contain_text("ada")
    desk.click("Corriger maintenant")
    expect(page.locator("#collected")).to_have_count(0)
    assert desk.marks() == ["ada | 2 *"]


# Students and classes


def test_a_student_who_handed_in_on_paper_is_added_and_marked(desk):
    desk.start_class("Papier", ADA)
    desk.add_student("Papier", "Zoé")
    desk.open_copy("Zoé")
    desk.press("Alt+p", "2", "Enter", "Alt+t")
    assert [row.rpartition(" | ")[2] for row in desk.marks() if "Zoé" in row] == ["6"]


def test_a_stage_with_no_file_at_all_is_marked_from_the_names(desk, page):
    desk.new_class("Tout sur papier")
    desk.add_student("Papier", "Zoé")
    with desk.redrawing():
        page.get_by_role("link", name="Zoé").click()
    desk.press("Alt+t", "Alt+t")
    assert [row.rpartition(" | ")[2] for row in desk.marks()] == ["6"]


def test_a_slow_double_click_removes_one_student(desk, page):
    desk.start_class("Double clic", *STUDENTS)
    desk.tab("Classe")
    with desk.redrawing():
        desk.row(ADA).get_by_text("Retirer").click()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    # A second removal would have been sent by now.
    page.wait_for_timeout(1000)
    page.reload()
    assert desk.marks() == [f"{BOB} | 2 *", f"{CID} | 2 *"]


def test_a_renamed_student_with_a_late_copy_keeps_their_place_in_moodle(desk, page):
    desk.start_class("Retard", ADA)
    desk.drop("feuille.csv", worksheet(ADA, BOB), "2 élèves")
    desk.drop("devoir.ipynb", copy("En retard."), "1 copie corrigée", student=BOB)
    mark_all(desk, "Alt+t", "Alt+t")
    desk.tab("Classe")
    desk.row(BOB).get_by_text("Renommer").click()
    page.locator("#surname").fill("Autre")
    page.locator("#given-name").fill("Robert")
    desk.submit()
    assert moodle_rows(desk)[BOB]["Note"] == "12,00"
    pages = zipfile.ZipFile(desk.download("Archive des retours")).namelist()
    assert sorted(name.split("_")[1] for name in pages) == ["101", "102"]


def test_the_spreadsheet_follows_the_class_list(desk, page):
    desk.new_class("Liste")
    page.locator("#pasted-list").fill("Nom\tPrénom\nTELL\tCid\nABSENT\tZoé\nROY\tAda\n")
    page.get_by_role("button", name="Lire la liste collée").click()
    expect(page.locator("dialog td")).to_have_text(["TELL", "Cid", "ABSENT", "Zoé", "ROY", "Ada"])
    desk.submit()
    desk.drop("copies.zip", archive(ADA, CID), "2 copies corrigées")
    mark_all(desk, "Alt+t", "Alt+r")
    rows = [row[:3] for row in spreadsheet(desk)[1:]]
    assert rows == [("TELL", "Cid", 2), ("ABSENT", "Zoé", None), ("ROY", "Ada", 6)]


def test_a_dropped_list_sets_apart_the_students_that_it_lacks(desk, page):
    desk.start_class("Hors liste", ADA, "Bobby")
    before = desk.marks()
    page.get_by_role("button", name="Donner la liste").click()
    desk.choose_file("vide.csv", "")
    expect(page.locator("#class-list .error")).to_be_visible()
    saved_by_excel = "Nom;Prénom;Né le\r\nSAND;Bob;01/02/2010\r\nROY;Ada;03/04/2010\r\n".encode("cp1252")
    desk.choose_file("liste.csv", saved_by_excel)
    expect(page.locator("dialog .note")).to_contain_text("Bobby")
    desk.press("Escape")
    page.reload()
    assert desk.marks() == before
    desk.choose_file("liste.csv", saved_by_excel)
    desk.submit()
    assert desk.marks("unlisted") == ["Bobby | 2 *"]
    desk.row("Bobby").get_by_text("Fusionner avec").click()
    page.locator("dialog select").select_option(index=1)
    desk.submit()
    assert desk.marks("unlisted") == []
    assert [row.rpartition(" | ")[2] for row in desk.marks()] == ["2 *", "2 *"]


def test_a_class_is_renamed_deleted_and_restored(desk, page):
    desk.start_class("1re A (NSI)", ADA)
    expect(page.frame_locator("iframe").locator("header")).to_contain_text("1re A (NSI)")
    desk.tab("Classe")
    page.get_by_role("button", name="Renommer la classe").click()
    page.get_by_label("Nom de la classe").fill("1re Z")
    desk.submit()
    assert (page.locator("#class").input_value(), desk.marks()) == ("1re Z", [f"{ADA} | 2 *"])
    desk.undo()
    expect(page.locator("#class")).to_have_value("1re A (NSI)")

    for restore_by_key in (True, False):
        page.get_by_role("button", name="Supprimer la classe").click()
        desk.submit()
        expect(page.locator("#class")).not_to_contain_text("1re A (NSI)")
        if restore_by_key:
            desk.undo()
        else:
            page.reload()
            page.locator("#deleted summary").click()
            desk.click("Rétablir la classe")
        assert (page.locator("#class").input_value(), desk.marks()) == ("1re A (NSI)", [f"{ADA} | 2 *"])


# The scale, and what leaves the desk


def test_a_scale_that_does_not_add_up_is_refused_or_questioned(desk, page):
    desk.start_class("Barème", *STUDENTS)
    mark_all(desk, "Alt+1")
    page.get_by_role("button", name="Barème", exact=True).click()
    first_item, total = page.locator("dialog .short").first, page.locator("#scale-total")
    expect(total).to_have_text("Total des critères : 4 sur 4.")
    first_item.fill("0,5")
    expect(total).to_contain_text("3,5 sur 4")
    desk.press("Enter")
    expect(page.locator("dialog .error")).to_be_visible()
    first_item.fill("1,25")
    expect(page.locator("dialog .error")).to_be_hidden()
    expect(total).to_contain_text("4,25 sur 4")
    desk.press("Enter")
    expect(page.locator("dialog")).to_have_count(2)
    desk.press("Enter")
    expect(page.locator("dialog")).to_have_count(1)
    assert desk.given() == {ADA: (1, "")}
    page.locator("dialog .main").click()
    desk.submit()
    assert desk.given() == {ADA: (1.25, "")}
    desk.undo()
    assert desk.given() == {ADA: (1, "")}


def test_a_red_band_goes_once_its_cause_is_mended(desk, page):
    desk.start_class("Bandeau", ADA)
    desk.tab("Télécharger")
    page.locator("#out-of").fill("vingt")
    desk.press("Enter")
    expect(page.locator("#alert")).to_contain_text("Écrivez un nombre")
    page.locator("#out-of").fill("20")
    desk.press("Enter")
    expect(page.locator("#alert")).to_be_hidden()

    desk.drop("vide.zip", zipped({}), "vide.zip")
    expect(page.locator("#outcome .error")).to_be_visible()
    desk.tab("Classe")
    desk.tab("Copies")
    expect(page.locator("#outcome")).to_be_empty()


def test_comments_reach_the_student_and_moodle_as_they_were_typed(desk, page):
    desk.start_class("Commentaires", ADA)
    sheet = worksheet(ADA).replace("(note)", "(note),Feedback par commentaires").replace("-\n", "-,- bien\n")
    desk.drop("feuille.csv", sheet, "1 élève")
    desk.tab("Corriger")
    # Half of an emoji, as a careless cut leaves it. Playwright itself could not send one.
    page.locator("#comment").evaluate(
        r"""(box) => {
            box.value = "On attend 2*3*4.\nPuis la preuve. \ud83d";
            box.dispatchEvent(new Event("input"));
        }"""
    )
    desk.press("Alt+t")
    desk.saved()
    comment = moodle_rows(desk)[ADA]["Feedback par commentaires"]
    assert comment.startswith("- bien") and "Correction automatique" not in comment
    with zipfile.ZipFile(desk.download("Tous les retours")) as pages:
        page.set_content(pages.read(pages.namelist()[0]).decode())
    assert "On attend 2*3*4.\nPuis la preuve." in page.locator("body").inner_text()


def test_no_cell_id_is_shown_to_the_teacher(desk, page):
    prose = (
        "Je double le nombre parce que la somme de deux termes égaux vaut toujours deux fois ce terme. "
        "Avec trois, sept ou même un négatif, le programme renvoie bien ce qu'annonce mon calcul. "
        "Seule une chaîne de caractères donnerait autre chose, puisque Python la recopierait bout à bout."
    )
    copies = {name: copy(f"{name} répond.") for name in ("Eve Vial", "Flo Wolf", "Gus Xin", CID)}
    desk.new_class("Titres")
    desk.drop("a.zip", zipped(moodle({ADA: copy(prose), BOB: copy(prose), **copies})), "6 copies corrigées")
    desk.tab("À regarder")
    expect(page.locator("#alike .soft", has_text=ADA)).to_contain_text("Question 2")
    assert [title for title in spreadsheet(desk)[0] if "pourquoi" in title or "test_double" in title] == []


def test_a_broken_master_stops_its_own_stage_alone(desk, page):
    desk.start_class("Sujet cassé", ADA)
    master = desk.course / "source" / NEXT_STAGE / f"{NEXT_STAGE}.ipynb"
    intact = master.read_text()
    master.write_text(f"<<<<<<< HEAD\n{intact}\n=======\n>>>>>>> autre\n")
    try:
        assert desk.marks() == [f"{ADA} | 2 *"]
        page.locator("#stage").select_option(NEXT_STAGE)
        expect(page.locator("main > section > .error")).to_contain_text(NEXT_STAGE)
    finally:
        master.write_text(intact)
    desk.click("Réessayer")
    expect(page.locator("#summary")).to_contain_text("0 copie")
