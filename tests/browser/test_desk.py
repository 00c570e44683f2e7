"""A teacher's term at the desk, from the first archive to the downloads."""

import csv
import io
import json
import re
import zipfile
from urllib.parse import urlsplit

import openpyxl
from playwright.sync_api import expect

from tests.browser.desk import Desk, worksheet
from tests.browser.lab import student_server
from tests.grading.copies import moodle, read_results, zipped
from tests.grading.courses import NEXT_STAGE, PICTURE, STAGE, copy, query, term_course

TYPED = "Car 6**2+8**2\n<img src=x onerror='window.hijacked = true'>"
WORKSHEET = worksheet(*(f"Élève 0{number}" for number in range(1, 8)))


def with_a_picture():
    notebook = json.loads(copy("Dessin : ![image.png](attachment:image.png)"))
    notebook["cells"][-1]["attachments"] = {"image.png": {"image/png": PICTURE}}
    return json.dumps(notebook)


FIRST_ARCHIVE = moodle(
    {
        "Élève 01": copy("Aucune idée."),
        "Élève 02": copy("Aucune  idée.\n"),
        "Élève 03": copy(TYPED),
        "Élève 04": with_a_picture(),
        "Élève 05": {"scan.pdf": "%PDF"},
    }
)


def mark_by_keyboard(desk, page):
    desk.tab("Corriger")
    expect(page.locator(".reference")).to_contain_text(
        re.compile(r"Pourquoi ce résultat.*corrigé secret", re.S)
    )
    expect(page.locator("#who")).to_have_text("2 réponses identiques Élève 01, Élève 02")
    page.get_by_label("Masquer les noms").check()
    expect(page.locator("main")).not_to_contain_text("Élève")
    desk.press("Alt+1", "Alt+2", "Alt+2", "Alt+c", total="1 / 4")
    page.keyboard.type("Il manque la **preuve**.")
    desk.press("Escape", "Enter", total="… / 4")
    assert page.locator(".answer pre").text_content() == TYPED
    desk.press("Alt+p", "2", "5", "Enter", total="… / 4")
    desk.press("Backspace", "Backspace", "0", ",", "5", total="0,5 / 4")
    page.locator(".suggestions button").click()
    desk.press("Enter", total="… / 4")
    expect(page.locator(".answer img")).to_have_js_property("naturalWidth", 1)
    desk.saved()
    assert page.evaluate("window.hijacked") is None

    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(".answer img")).to_be_visible()
    desk.press("Alt+t", total="4 / 4")
    desk.saved()
    other.keyboard.press("Alt+r")
    expect(other.locator("#alert")).to_contain_text("n'a pas été enregistrée")
    expect(other.locator("#total b")).to_have_text("4 / 4")
    other.close()

    page.get_by_role("button", name="Barème").click()
    page.locator("dialog .short").first.fill("1,5")
    page.locator("dialog .short").nth(1).fill("2,5")
    page.keyboard.press("Enter")
    expect(page.locator(".item b").first).to_have_text("1,5")


def settle_and_merge(desk, page):
    desk.tab("À regarder")
    page.get_by_role("link", name="Élève 05").click()
    expect(page.locator(".told")).to_contain_text("scan.pdf")
    page.get_by_text("Fichier rendu", exact=True).click()
    assert desk.download("Dépôt du").read() == b"%PDF"
    page.locator("h2").click()
    desk.press("Alt+1", "Enter", "Alt+2", total="2,5 / 4")
    desk.saved()

    desk.tab("Classe")
    page.locator("tr", has_text="devoir_final").get_by_text("Fusionner").click()
    page.locator("dialog select").select_option(label=f"Élève 07 · {STAGE}")
    desk.submit()
    expect(page.locator("tr", has_text="Élève 07")).to_contain_text("2 *")
    desk.click("Annuler", page.locator("footer"))
    expect(page.locator("tr", has_text="Élève 07")).to_contain_text("non rendue")
    page.locator("tr", has_text="devoir_final").get_by_text("Retirer").click()
    expect(page.locator("#marks")).not_to_contain_text("devoir_final")
    page.locator("tr", has_text="Élève 04").get_by_text("Renommer").click()
    page.locator("#surname").fill("=Élève 04")
    page.locator("#given-name").fill("")
    page.keyboard.press("Enter")
    expect(page.locator("#last-action")).to_contain_text("=Élève 04")


def test_a_term(page, tmp_path):
    course = term_course(tmp_path / "course")
    with student_server(tmp_path, "--teacher", "course") as address:
        base = address.partition("/?")[0]
        for path in ("api/term?class=", f"files/-/{STAGE}/grades.csv"):
            assert page.request.get(f"{base}/desk/{path}", max_redirects=0).status in (302, 403)
        desk = Desk(page, course, address)
        desk.new_class("1re B")
        desk.drop("b.zip", zipped(moodle({"Élève 01": copy("Aucune idée.", code="x")})), "1 copie corrigée")
        desk.new_class("1re A")
        desk.drop("a.zip", zipped(FIRST_ARCHIVE), "4 copies corrigées")
        report = page.frame_locator("iframe")
        report.locator("tr").get_by_role("button", name="Élève 03").click()
        expect(report.locator(":popover-open")).to_contain_text("2 / 6")
        desk.drop("notes.csv", WORKSHEET, "7 élèves")
        mark_by_keyboard(desk, page)

        desk.tab("Copies")
        desk.drop("essai_devoir.ipynb", copy("Aucune idée."), "indiquez l'élève")
        page.locator("#student").fill("Élève 06")
        desk.click("Réessayer")
        expect(page.locator("#outcome span")).to_have_text("1 copie corrigée.")
        desk.drop("devoir_final.ipynb", copy("Enfin."), "Nouvelle fiche : devoir_final")
        desk.choose("stage", NEXT_STAGE)
        expect(page.locator("#summary")).to_have_text("0 copie")
        second = moodle(dict.fromkeys(["Élève 02", "Élève 01"], copy("", NEXT_STAGE)), first=201)
        desk.drop("suite.zip", zipped(second), "2 copies corrigées")
        desk.choose("stage", STAGE)
        expect(page.locator("#summary")).to_contain_text("7 copies")
        settle_and_merge(desk, page)
        desk.tab("Corriger")

    # The last mark reached the results before the server stopped, and this one waits for its return.
    assert read_results(course / "classes/1re A/results" / STAGE)["=Élève 04"]["score"] == 6
    desk.press("Alt+a", total="1,5 / 4")
    expect(page.locator("#alert")).to_contain_text("1 note n'est pas enregistrée")
    with student_server(tmp_path, "--teacher", "course", port=urlsplit(base).port):
        desk.saved()
        expect(page.locator("#alert")).to_be_hidden()
        rows = ["=Élève 04|6|—", "Élève 01|3,5|2", "Élève 02|3,5|2", "Élève 03|2,5 !|—", "Élève 05|3,5|—"]
        rows += ["Élève 06|3,5|—", "Élève 07|non rendue|—"]
        assert desk.marks() == [row.replace("|", " | ") for row in rows]

        desk.tab("Télécharger")
        page.locator("#step").select_option("1")
        page.locator("#out-of").fill("20")
        sheet = openpyxl.load_workbook(desk.download("Tableau des notes")).active
        assert [row[1] for row in sheet.values] == ["Note / 20", 20, 12, 12, 8, 12, 12, None]
        assert (sheet["A2"].value, sheet["A2"].data_type) == ("=Élève 04", "s")
        filled = csv.DictReader(io.StringIO(desk.download("Feuille d'évaluation").read().decode()))
        assert [row["Note"] for row in filled] == ["7,00", "7,00", "5,00", "12,00", "7,00", "7,00", ""]
        with zipfile.ZipFile(desk.download("Archive des retours")) as archive:
            pages = {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}
        assert {number: "<strong>preuve" in text for number, text in pages.items()} == {
            str(number): number <= 103 for number in range(101, 107)
        }
        assert len(zipfile.ZipFile(desk.download("Tous les retours")).namelist()) == 6

        desk.choose("class", "1re B")
        assert desk.marks() == ["Élève 01 | 0 *"]
    given = query(
        course / "classes/1re A", "SELECT manual_score FROM grade WHERE manual_score > 0 ORDER BY 1"
    )
    assert [points for (points,) in given] == [0.5, 1, 1.5, 1.5, 1.5, 2.5, 4]
