"""A student's JupyterLab: the simulators as widgets, and assignment 5 from blank to green."""

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")

G, L, M = "granular", "listrada", "manchada"
BOOK_TABLE = [
    ("euclidienne", 1, [G, L, M], "1.0000"),
    ("euclidienne", 3, [G, L, M], "1.0000"),
    ("euclidienne", 5, [L, L, G], "0.3333"),
    ("Manhattan", 1, [L, L, M], "0.6667"),
    ("Manhattan", 3, [G, L, M], "1.0000"),
    ("Manhattan", 5, [L, L, L], "0.3333"),
]

STUDENT_FUNCTIONS = """
from voisins.simulateurs import *

def sans_valeur_absolue(coord1, coord2):
    return coord2[0] - coord1[0] + coord2[1] - coord1[1]

def sans_fin_au_dela_de_trois(tab_distance, k):
    while k > 3:
        pass
    return [nom for _, nom in sorted(tab_distance, key=lambda couple: couple[0])[:k]]

def premier_voisin(etiquettes, classes):
    return etiquettes[0]

def premiere_case(matrice):
    return matrice[0][0] / sum(map(sum, matrice))
"""


def panel(simulator, name):
    return simulator.locator(f'[data-panel="{name}"]')


def test_the_lab_opens_on_the_contents_in_french_with_no_instructor_menu(lab):
    assert lab.first_tab == "00_sommaire.ipynb"
    page = lab.open("00_sommaire.ipynb")
    menus = page.locator("#jp-MainMenu .lm-MenuBar-item").all_inner_texts()
    assert "Fichier" in menus
    assert "Nbgrader" not in menus
    assert [name for name in page.evaluate("jupyterapp.commands.listCommands()") if "nbgrader" in name] == []
    expect(page.get_by_role("button", name="Validate")).to_have_count(0)

    lab.run_all()
    explanation = page.locator(".voisins-quiz").get_by_text("✓ Oui.")
    expect(explanation).to_be_hidden()
    page.get_by_text("Python utilise encore").click()
    expect(explanation).to_be_visible()
    cells = page.locator(".jp-Cell").count()
    second = page.locator(".voisins-quiz details").nth(1)
    was_open = second.evaluate("(choice) => choice.open")
    page.keyboard.press("b")
    expect(second).to_have_js_property("open", not was_open)
    expect(page.locator(".jp-Cell")).to_have_count(cells)
    expect(page.locator(".jp-Dialog")).to_have_count(0)


def test_the_widgets_of_stages_1_to_4_run_the_student_s_functions(lab):
    page = lab.notebook(
        STUDENT_FUNCTIONS,
        "simulateur_distances(distance_manhattan=sans_valeur_absolue)",
        "simulateur_voisins(kpp_voisins=sans_fin_au_dela_de_trois)",
        "simulateur_banquise(vote=premier_voisin, morses=True)",
        "simulateur_prediction(prediction_kpp=lambda nouveau_pok, k: 'Feu')",
        "simulateur_confusion(exactitude=premiere_case)",
    )
    expect(page.locator(".vs")).to_have_count(5)
    expect(page.locator(".vs-picture:visible")).to_have_count(0)
    distances, neighbours, ice, prediction, confusion = page.locator(".vs").all()

    expect(panel(distances, "student")).to_contain_text("donne 15 ; attendu : 29")
    distances.locator('[data-point="b"]').click()
    for _ in range(7):
        page.keyboard.press("ArrowUp")
    expect(panel(distances, "student")).to_contain_text("✓distance_manhattan donne 22")

    neighbours.get_by_role("slider").press("ArrowRight")
    expect(panel(neighbours, "student")).to_contain_text("boucle sans fin")
    neighbours.get_by_role("slider").press("ArrowLeft")
    expect(panel(neighbours, "student")).to_contain_text("✓kpp_voisins donne ['Roche', 'Feu', 'Feu']")
    neighbours.locator(".vs-ground").first.click(position={"x": 60, "y": 100})
    before = panel(neighbours, "result").inner_text()
    page.keyboard.press("ArrowDown")
    expect(panel(neighbours, "result")).not_to_have_text(before, use_inner_text=True)

    expect(ice.locator(".vs-crosses")).to_have_count(1)
    ice.get_by_role("slider").press("Home")
    expect(panel(ice, "student")).to_contain_text("Votre carte est juste")
    expect(ice.locator(".vs-crosses")).to_have_count(0)

    expect(panel(prediction, "student")).to_contain_text("Votre carte est fausse")
    prediction.get_by_role("slider").fill("19")
    expect(panel(prediction, "student")).to_contain_text("Votre carte est juste")

    expect(panel(confusion, "student")).to_contain_text("✗exactitude donne 0.666667 ; attendu : 0.75")
    confusion.get_by_role("radio", name="toujours Feu").check()
    expect(panel(confusion, "student")).to_contain_text("✓exactitude donne 0.75")


def test_assignment_5_goes_from_blank_to_green_and_its_simulator_gives_the_book_s_table(lab, master):
    page = lab.open("05_pipeline_devoir.ipynb")
    lab.run_all()
    report, simulator = lab.cell("test_EP07_06").locator(".autograder-report"), page.locator(".vs-pipeline")
    expect(report).to_contain_text("fichier vide")
    expect(panel(simulator, "student")).to_contain_text("reste à compléter")

    lab.retype("EP07_06", "%%writefile EP07_06.py\n" + master("05_pipeline").solution("EP07_06"))
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")
    expect(report).to_contain_text("✅")
    expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)

    for metric, k, predictions, accuracy in reversed(BOOK_TABLE):
        simulator.get_by_role("radio", name=metric).check()
        simulator.get_by_role("radio", name=str(k), exact=True).check()
        expected = panel(simulator, "output").locator("pre span")
        lines = [line.strip() for line in expected.all_text_contents()]
        assert (lines[:3], lines[-1]) == (predictions, f"Acuracia: {accuracy}")
        expect(panel(simulator, "own-output").locator("pre span")).to_have_text(lines)
    expect(panel(simulator, "student")).to_contain_text("Votre carte est juste")


def test_a_reopened_notebook_shows_a_picture_whether_trusted_or_not(lab):
    page = lab.notebook(
        "from voisins.quiz import quiz\nquiz('00_sommaire')",
        "from voisins.simulateurs import *\nsimulateur_pipeline()",
    )
    expect(page.locator(".vs")).to_be_visible()
    name = page.evaluate("jupyterapp.shell.currentWidget.context.path")
    lab.command("docmanager:save")
    # Any change to the file voids its signature.
    foreign = nbformat.read(lab.folder / name, 4)
    foreign.cells[0].source += "\n"
    nbformat.write(foreign, lab.folder / "recu.ipynb")

    for copy, trusted in [(name, True), ("recu.ipynb", False)]:
        lab.open(copy)
        picture = page.get_by_role("img", name="Classer des textures")
        expect(picture).to_be_visible()
        assert page.evaluate("jupyterapp.shell.currentWidget.model.cells.get(1).trusted") is trusted
        assert picture.evaluate("async (image) => { await image.decode(); return image.naturalWidth; }") > 0
        expect(page.locator(".jp-OutputArea").get_by_text("widget").filter(visible=True)).to_have_count(0)
        page.get_by_text("Python utilise encore").click()
        expect(page.get_by_text("✓ Oui.")).to_be_visible()
