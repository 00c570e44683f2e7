"""A teacher's term at the desk, from the first archive to the downloads."""

import csv
import io
import json
import re
import zipfile
from urllib.parse import urlsplit

import openpyxl
from playwright.sync_api import expect

from tests.browser.lab import student_server
from tests.grading.copies import moodle, read_results, zipped
from tests.grading.courses import NEXT_STAGE, PICTURE, STAGE, copy, query, term_course

TYPED = "Car 6**2+8**2\n<img src=x onerror='window.hijacked = true'>"
WORKSHEET = "Identifiant,Nom complet,Note,Note maximale,Dernière modification (note)\n" + "".join(
    f"Participant{100 + number},Élève 0{number},,12,-\n" for number in range(1, 8)
)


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


def tab(page, name):
    page.locator("nav").get_by_text(name).click()
    expect(page.locator("nav [aria-current]")).to_have_text(name)
    expect(page.locator("main:not([inert])")).to_be_visible()


def new_class(page, name):
    page.get_by_label("Nouvelle classe").click()
    page.get_by_label("Nom de la classe").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#class")).to_have_value(name)
    expect(page.locator("main.stage:not([inert])")).to_be_visible()


def drop(page, name, content, told):
    content = content.encode() if isinstance(content, str) else content
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    expect(page.locator("#outcome")).to_contain_text(told)


def press(page, *keys, total):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#total b")).to_have_text(total)


def saved(page):
    expect(page.locator("#saving")).to_have_class("saved")


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("link", name=label).click()
    return io.BytesIO(download.value.path().read_bytes())


def marks(page):
    return page.locator("#marks tbody :is(th, .stage)")


def mark_by_keyboard(page):
    tab(page, "Corriger")
    expect(page.locator(".reference")).to_contain_text(
        re.compile(r"Pourquoi ce résultat.*corrigé secret", re.S)
    )
    expect(page.locator("#who")).to_have_text("2 réponses identiques Élève 01, Élève 02")
    page.get_by_label("Masquer les noms").check()
    expect(page.locator("main")).not_to_contain_text("Élève")
    press(page, "1", "2", "2", "c", total="1 / 4")
    page.keyboard.type("Il manque la **preuve**.")
    press(page, "Enter", "Enter", total="… / 4")
    assert page.locator(".answer pre").text_content() == TYPED
    press(page, "p", "2", "5", "Enter", total="… / 4")
    press(page, "Backspace", "Backspace", "0", ",", "5", total="0,5 / 4")
    page.locator(".suggestions button").click()
    press(page, "Enter", total="… / 4")
    expect(page.locator(".answer img")).to_have_js_property("naturalWidth", 1)
    saved(page)
    assert page.evaluate("window.hijacked") is None

    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(".answer img")).to_be_visible()
    press(page, "t", total="4 / 4")
    saved(page)
    other.keyboard.press("r")
    expect(other.locator("#alert")).to_contain_text("n'a pas été enregistrée")
    expect(other.locator("#total b")).to_have_text("4 / 4")
    other.close()

    page.get_by_role("button", name="Barème").click()
    page.locator("dialog .short").first.fill("1,5")
    page.keyboard.press("Enter")
    expect(page.locator(".item b").first).to_have_text("1,5")


def settle_and_merge(page):
    tab(page, "À regarder")
    page.get_by_role("link", name="Élève 05").click()
    expect(page.locator(".told")).to_contain_text("scan.pdf")
    page.get_by_text("Fichier rendu", exact=True).click()
    assert downloaded(page, "Dépôt du").read() == b"%PDF"
    page.locator("h2").click()
    press(page, "1", "Enter", "2", total="3 / 4")
    saved(page)

    tab(page, "Classe")
    page.locator("tr", has_text="devoir_final").get_by_text("Fusionner").click()
    page.locator("dialog select").select_option(label=f"Élève 07 · {STAGE}")
    page.locator("dialog .main").click()
    expect(page.locator("tr", has_text="Élève 07")).to_contain_text("2 *")
    page.locator("#change button").click()
    expect(page.locator("tr", has_text="Élève 07")).to_contain_text("non rendue")
    page.locator("tr", has_text="devoir_final").get_by_text("Retirer").click()
    expect(page.locator("#marks")).not_to_contain_text("devoir_final")
    page.locator("tr", has_text="Élève 04").get_by_text("Renommer").click()
    page.locator("dialog input").fill("=Élève 04")
    page.keyboard.press("Enter")
    expect(page.locator("#change")).to_contain_text("=Élève 04")


def test_a_term(page, tmp_path):
    course = term_course(tmp_path / "course")
    page.set_viewport_size({"width": 1024, "height": 700})
    with student_server(tmp_path, "--teacher", "course") as address:
        base = address.partition("/?")[0]
        for path in ("api/term?class=", f"files/-/{STAGE}/grades.csv"):
            assert page.request.get(f"{base}/desk/{path}", max_redirects=0).status in (302, 403)
        page.goto(address)
        new_class(page, "1re B")
        drop(page, "b.zip", zipped(moodle({"Élève 01": copy("Aucune idée.", code="x")})), "1 copie corrigée")
        new_class(page, "1re A")
        drop(page, "a.zip", zipped(FIRST_ARCHIVE), "4 copies corrigées")
        report = page.frame_locator("iframe")
        report.locator("tr").get_by_role("button", name="Élève 03").click()
        expect(report.locator(":popover-open")).to_contain_text("2 / 6")
        drop(page, "notes.csv", WORKSHEET, "7 élèves")
        mark_by_keyboard(page)

        tab(page, "Copies")
        drop(page, "essai_devoir.ipynb", copy("Aucune idée."), "indiquez l'élève")
        page.locator("#student").fill("Élève 06")
        page.get_by_role("button", name="Réessayer").click()
        expect(page.locator("#outcome")).to_have_text("1 copie corrigée.")
        drop(page, "devoir_final.ipynb", copy("Enfin."), "Nouvelle fiche : devoir_final")
        page.locator("#stage").select_option(NEXT_STAGE)
        expect(page.locator("#summary")).to_have_text("0 copie")
        second = moodle(dict.fromkeys(["Élève 02", "Élève 01"], copy("", NEXT_STAGE)), first=201)
        drop(page, "suite.zip", zipped(second), "2 copies corrigées")
        page.locator("#stage").select_option(STAGE)
        expect(page.locator("#summary")).to_contain_text("7 copies")
        settle_and_merge(page)
        tab(page, "Corriger")

    # The last mark reached the results before the server stopped, and this one waits for its return.
    assert read_results(course / "classes/1re A/results" / STAGE)["=Élève 04"]["score"] == 6
    press(page, "a", total="1,5 / 4")
    expect(page.locator("#alert")).to_contain_text("1 note n'est pas enregistrée")
    with student_server(tmp_path, "--teacher", "course", port=urlsplit(base).port):
        saved(page)
        expect(page.locator("#alert")).to_be_hidden()
        tab(page, "Classe")
        rows = ["=Élève 04|6|—", "Élève 01|3,5|2", "Élève 02|3,5|2", "Élève 03|2,5 !|—", "Élève 05|4|—"]
        expect(marks(page)).to_have_text(
            "|".join([*rows, "Élève 06|3,5|—", "Élève 07|non rendue|—"]).split("|")
        )

        tab(page, "Télécharger")
        page.locator("#step").select_option("1")
        page.locator("#out-of").fill("20")
        sheet = openpyxl.load_workbook(downloaded(page, "Tableau des notes")).active
        assert [row[1] for row in sheet.values] == ["Note / 20", 20, 12, 12, 8, 13, 12, None]
        assert (sheet["A2"].value, sheet["A2"].data_type) == ("=Élève 04", "s")
        worksheet = csv.DictReader(io.StringIO(downloaded(page, "Feuille d'évaluation").read().decode()))
        assert [row["Note"] for row in worksheet] == ["7,00", "7,00", "5,00", "12,00", "8,00", "7,00", ""]
        with zipfile.ZipFile(downloaded(page, "Archive des retours")) as archive:
            pages = {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}
        assert {number: "<strong>preuve" in text for number, text in pages.items()} == {
            str(number): number <= 103 for number in range(101, 107)
        }
        assert len(zipfile.ZipFile(downloaded(page, "Tous les retours")).namelist()) == 6

        page.locator("#class").select_option("1re B")
        tab(page, "Classe")
        expect(marks(page)).to_have_text(["Élève 01", "0 *"])
    given = query(
        course / "classes/1re A", "SELECT manual_score FROM grade WHERE manual_score > 0 ORDER BY 1"
    )
    assert [points for (points,) in given] == [0.5, 1, 1.5, 1.5, 1.5, 3, 4]
