"""A beginner's slips, made in real JupyterLab, and what the student then reads."""

import shutil

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")

COORDINATES = 'def pokemon_to_coord(pok):\n    return pok["vitesse"], pok["defense"]'
MANHATTAN = "def distance_manhattan(a, b):\n    return abs(a[0] - b[0]) + abs(a[1] - b[1])"


def open_copy(lab, stage, name):
    shutil.copy(lab.folder / f"{stage}_devoir.ipynb", lab.folder / name)
    return lab.open(name)


def reads(output, text):
    expect(output).to_contain_text(text, use_inner_text=True)


def never_reads(output, text):
    expect(output).not_to_contain_text(text, use_inner_text=True)


def test_a_report_gives_no_verdict_on_a_function_that_is_no_longer_on_screen(lab):
    open_copy(lab, "01_distances", "retouches.ipynb")
    reads(lab.run("test_pokemon_to_coord"), "TestSuite vient de la première cellule")
    lab.run("preparation")

    lab.run("pokemon_to_coord", COORDINATES.replace("coord", "cord"))
    reads(lab.run("test_pokemon_to_coord"), "définit pokemon_to_cord. Vouliez-vous dire pokemon_to_coord")

    lab.run("pokemon_to_coord", COORDINATES)
    report = lab.run("test_pokemon_to_coord")
    reads(report, "Bravo")

    lab.retype("pokemon_to_coord", COORDINATES.replace("defense", "vitesse"))
    reads(report, "pokemon_to_coord a changé")
    never_reads(report, "Bravo")
    reads(lab.run("test_pokemon_to_coord"), "pokemon_to_coord a changé")
    never_reads(report, "Bravo")
    lab.retype("pokemon_to_coord", COORDINATES)
    reads(report, "Bravo")

    reads(lab.run("pokemon_to_coord", COORDINATES[:-1]), "[ s'ouvre à la ligne 2")
    reads(lab.run("test_pokemon_to_coord"), "s'est arrêtée sur une erreur")
    never_reads(report, "Bravo")

    reads(lab.run("distance_manhattan", "def distance_manhattan(a, b):\n    return a[0]²"), "écrivez ** 2")
    reads(lab.run("test_distance_manhattan"), "sa cellule s'est arrêtée sur une erreur")

    lab.run(
        "distance_manhattan",
        "import warnings\n" + MANHATTAN.replace("return", "warnings.warn('oups'); return"),
    )
    reads(lab.run("test_distance_manhattan"), "oups")


def test_an_interrupted_test_shows_no_traceback_through_the_grader(lab):
    page = open_copy(lab, "01_distances", "interrompu.ipynb")
    lab.run("preparation")
    waits = "import time\ndef pokemon_to_coord(pok):\n    time.sleep(60)"
    lab.run("pokemon_to_coord", waits)
    cell = lab.cell("test_pokemon_to_coord")
    page.keyboard.press("Control+Enter")
    page.wait_for_function("jupyterapp.shell.currentWidget.sessionContext.session.kernel.status === 'busy'")
    page.wait_for_timeout(300)
    lab.command("notebook:interrupt-kernel")
    reads(cell.locator(".jp-OutputArea"), "Vous avez interrompu")
    never_reads(cell.locator(".jp-OutputArea"), ".py")


def test_a_report_gives_no_verdict_on_a_file_that_its_cell_no_longer_writes(lab, master):
    open_copy(lab, "05_pipeline", "programme.ipynb")
    program = "%%writefile EP07_06.py\n" + master("05_pipeline").solution("EP07_06")
    lab.run("preparation")
    lab.run("EP07_06", program)
    report = lab.run("test_EP07_06")
    reads(report, "Bravo")

    lab.retype("EP07_06", program.replace("Acuracia", "Exactitude"))
    reads(lab.run("test_EP07_06"), "EP07_06.py ne contient pas le code affiché")
    never_reads(report, "Bravo")

    reads(lab.run("EP07_06", "# Mon programme\n" + program), "doit être la toute première ligne")
    reads(lab.run("test_EP07_06"), "n'est plus écrit par sa cellule")
    never_reads(report, "Bravo")


def test_a_notebook_that_is_not_trusted_shows_no_old_verdict_as_current(lab):
    open_copy(lab, "01_distances", "maison.ipynb")
    lab.run("preparation")
    lab.run("pokemon_to_coord", COORDINATES)
    report = lab.run("test_pokemon_to_coord")
    reads(report, "Bravo")
    never_reads(report, "Ancien résultat")
    reads(lab.run("bilan"), "Questions de code")
    lab.command("docmanager:save")
    # Any change to the file voids its signature.
    moved = nbformat.read(lab.folder / "maison.ipynb", 4)
    next(cell for cell in moved.cells if cell.id == "pokemon_to_coord").source += " + 1"
    nbformat.write(moved, lab.folder / "lycee.ipynb")

    lab.open("lycee.ipynb")
    for cell_id, verdict in [("test_pokemon_to_coord", "Bravo"), ("bilan", "Questions de code")]:
        output = lab.cell(cell_id).locator(".jp-OutputArea")
        reads(output, "Ancien résultat")
        never_reads(output, verdict)
        output.get_by_text("Ancien résultat").click()
        reads(output, verdict)
        reads(output, "Ancien résultat")


def test_the_summary_withdraws_its_points_when_other_code_is_tested(lab):
    page = open_copy(lab, "01_distances", "plus_tard.ipynb")
    lab.run("preparation")
    lab.run("pokemon_to_coord", COORDINATES)
    lab.run("test_pokemon_to_coord")
    summary = lab.run("bilan")
    reads(lab.run("test_pokemon_to_coord"), "Bravo")
    page.wait_for_timeout(500)
    reads(summary, "Questions de code")

    lab.run("distance_manhattan", MANHATTAN)
    lab.run("test_distance_manhattan")
    reads(summary, "Un test a été exécuté depuis ce bilan")
    never_reads(summary, "Questions de code")
    reads(lab.run("bilan"), "Questions de code : 5 / 14")


def test_the_summary_and_the_contents_page_show_points_and_what_is_left(lab):
    page = lab.open("01_distances_devoir.ipynb")
    lab.retype("pokemon_to_coord", COORDINATES)
    lab.retype("distance_manhattan", MANHATTAN)

    typed = "sqrt(6**2+8**2)\na * b * c\n# fin"
    for cell_id in ("redaction_plus_proche", "redaction_flottants"):
        written = lab.cell(cell_id)
        written.locator(".jp-RenderedMarkdown").dblclick()
        written.get_by_text("Réponse").first.click()
        page.keyboard.press("End")
        page.keyboard.type(f" {typed}")
        page.keyboard.press("Shift+Enter")
        expect(written.locator(".jp-RenderedMarkdown")).to_be_visible()
        assert typed in written.locator(".jp-RenderedMarkdown").inner_text()

    short = "type_eucl = {}\ncheck_form(globals(), type_eucl='Feu|Roche')"
    reads(lab.run("reponses_plus_proche", short.format("Feu")), 'guillemets : "Feu"')
    lab.retype("reponses_descripteurs", "part = 67 %\ncheck_form(globals(), part='0..1', autre=int)")
    lab.retype("reponses_plus_proche", short.format("'Eau'"))
    lab.run_all()
    summary = lab.cell("bilan").locator(".jp-OutputArea")
    reads(summary, "Questions de code : 5 / 14")
    rows = [row.split("\t")[1:] for row in summary.locator("tr").all_inner_texts()[1:]]
    assert [state for state, _ in rows] == [
        *("✅ réussie", "⚠️ à compléter", "⚠️ à faire", "✅ réussie"),
        *("⚠️ à compléter", "⚠️ à faire", "⚠️ à faire", "✍️ remplie"),
    ]
    reads(summary, "01_distances_devoir.ipynb")
    reads(lab.cell("reponses_descripteurs"), "67 % est lu comme 0.67")
    lab.run("reponses_plus_proche", short.format("'Feu'"))
    reads(summary.locator("tr", has_text="Question 5"), "remplie")
    lab.command("docmanager:save")

    lab.retype("distance_manhattan", MANHATTAN + " + 1")
    reads(summary, "distance_manhattan a changé")
    never_reads(summary, "5 / 14")

    lab.open("00_sommaire.ipynb")
    progress = lab.run("progression")
    reads(progress.locator("tr", has_text="Devoir 1"), "2 réussies sur 5")
    reads(progress.locator("tr", has_text="Devoir 1"), "2 remplies sur 3")
    reads(progress.locator("tr", has_text="Devoir 2"), "0 réussie sur 2")
