"""The site as a student first meets it: the home page, the plain screen, the keyboard, and typing."""

import json
import re

import pytest
from playwright.sync_api import expect

from autograder import saved_progress
from tests.browser.site import HOST, Site, export, static_server
from tests.browser.test_site import solved
from tests.export.small_course import ANSWER, small_course
from tests.grading.copies import ROOT

pytestmark = pytest.mark.xdist_group("site-home")

TITLE = "Voisins · Apprendre à une machine à reconnaître"
VOTE, WRITTEN = "03_vote_devoir.ipynb", "redaction_egalite"
NOTEBOOK = "jupyterapp.shell.currentWidget.context.model.toJSON()"
PROGRESS_IN_THE_PAGE = """async (content) => {
  const { savedProgress } = await import("../extensions/autograder/progress.js");
  const questions = savedProgress("copy.ipynb", new Map([["copy.ipynb", { content }]]));
  return questions.map(({ state, points, maximum }) => [state, points, maximum]);
}"""
DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  document.querySelector("#site-home").dispatchEvent(drop);
}"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    export(ROOT, folder / "voisins", "--stages", "1,3")
    export(small_course(tmp_path_factory.mktemp("course")), folder / "small")
    with static_server(folder) as port:
        yield f"http://{HOST}:{port}"


@pytest.fixture
def site(served, machine):
    page, errors = machine(), []
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield Site(page, f"{served}/voisins/")
    assert errors == []


def open_the_vote(site):
    site.home.get_by_role("link", name="Devoir 3").click()
    site.wait_for(VOTE)


def cells(site):
    return [(cell["id"], cell["cell_type"], cell["source"]) for cell in site.page.evaluate(NOTEBOOK)["cells"]]


def test_a_student_lands_on_the_course_and_sees_no_file_or_menu(site):
    page = site.page
    expect(page).to_have_title(TITLE)
    expect(page.get_by_role("heading", level=1)).to_have_text(TITLE)
    expect(page.locator("html")).to_have_attribute("lang", re.compile("^fr"))
    expect(page.get_by_role("region", name="À faire maintenant")).to_contain_text("Étape 1")
    closed = page.locator("#site-stage-02_voisins")
    expect(closed).to_contain_text("Pas encore ouvert")
    expect(closed.get_by_role("link")).to_have_count(0)
    assert "Contrôle" not in site.home.inner_text()
    other_pages = page.get_by_role("navigation", name="Autres pages").get_by_role("link")
    expect(other_pages).to_have_text(["Mode d'emploi", "Glossaire"])

    open_the_vote(site)
    site.type_in("vote", " # à moi")
    expect(site.status).to_contain_text("Pas encore téléchargé\xa0: «\xa0Devoir 3")
    expect(page).to_have_title(re.compile(f"^Devoir 3 .* {TITLE}$"))
    expect(page.get_by_role("tab")).to_have_text(["Accueil", re.compile("^Devoir 3")])
    tools = page.get_by_role("toolbar", name="Barre d'outils").get_by_role("button")
    names = [tool.get_attribute("aria-label") for tool in tools.all()]
    assert names == ["Exécuter", "Arrêter", "Redémarrer", "Tout exécuter", "Ajouter une cellule"]
    heard = page.locator("body").aria_snapshot()
    assert not re.search(r"\.ipynb|menubar|Jupyter|main area|Skip to|Cell |textbox$", heard, re.MULTILINE)


def test_all_of_jupyterlab_comes_back_on_request_and_home_stays(site):
    page = site.page
    site.show_files()
    page.locator(".jp-DirListing-item", has_text=VOTE).dblclick()
    site.wait_for(VOTE)
    site.reload_and_return()
    expect(page.get_by_role("tab", name=VOTE)).to_be_visible()
    page.get_by_role("menuitem", name="Fichier").click()
    page.get_by_role("menuitem", name="Fermer tous les onglets").click()
    expect(site.home).to_be_visible()
    page.get_by_role("button", name="Fichiers", exact=True).click()
    expect(page.get_by_role("menubar")).to_have_count(0)
    expect(page.locator(".jp-DirListing")).to_be_hidden()


def test_a_tab_that_is_closed_just_after_a_keystroke_asks_nothing_and_keeps_it(site):
    open_the_vote(site)
    site.type_in("vote", " # à moi")
    site.page.get_by_title("Fermer Devoir 3").click()
    site.home.get_by_role("link", name="Continuer").click()
    site.wait_for(VOTE)
    assert site.text("vote").endswith(" # à moi")


def test_a_narrow_screen_goes_to_the_lesson_and_shows_the_whole_warning(site):
    page = site.page
    page.set_viewport_size({"width": 768, "height": 1024})
    page.wait_for_function("document.querySelector('#site-home').offsetWidth <= 768")
    assert site.home.evaluate("(home) => home.scrollWidth <= home.clientWidth")
    open_the_vote(site)
    site.type_in("vote", " # à moi")
    expect(site.status).to_contain_text("avant de partir")
    assert page.locator(".jp-Notebook").bounding_box()["width"] > 750
    for part in (site.status, page.get_by_role("button", name="Ajouter une cellule", exact=True)):
        expect(part).to_be_in_viewport(ratio=0.99)


def test_the_keyboard_alone_goes_from_home_to_a_lesson_and_back(site):
    page = site.page
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Commencer")).to_be_focused()
    # A file that arrives draws the page again.
    site.page.evaluate(DROP, ["notes.txt", [65]])
    expect(site.home.get_by_role("link", name="notes.txt")).to_be_attached()
    page.keyboard.press("Enter")
    site.wait_for("01_distances_cours.ipynb")
    expect(page.locator(".jp-Cell").first).to_be_focused()
    for _ in range(12):
        page.keyboard.press("Shift+Tab")
        if page.evaluate("document.activeElement.role") == "tab":
            break
    page.keyboard.press("Home")
    page.keyboard.press("Enter")
    expect(site.home).to_be_visible()


def test_the_home_page_counts_as_python_does(site, tmp_path):
    def states_on_both_sides():
        notebook = site.page.evaluate(NOTEBOOK)
        (tmp_path / "copy.ipynb").write_text(json.dumps(notebook), "utf-8")
        in_python = [
            [each.state, each.points, each.maximum] for each in saved_progress(tmp_path / "copy.ipynb")
        ]
        assert site.page.evaluate(PROGRESS_IN_THE_PAGE, notebook) == in_python
        return {state for state, _, _ in in_python}

    open_the_vote(site)
    assert states_on_both_sides() == {"untested", "unwritten"}
    site.fill(solved("03_vote") | {"reponses_egalite": "sept_voix = [3, 3, 1]", WRITTEN: "Parce que."})
    site.run_all()
    assert states_on_both_sides() == {"right", "written", "unwritten"}
    card = site.go_home().locator("#site-stage-03_vote")
    expect(card).to_contain_text("3 sur 3 (points\xa0: 13 / 13)")
    expect(card).to_contain_text("Réponses rédigées\xa0: 1 sur 3")

    site.home.get_by_role("link", name="Continuer").click()
    site.wait_for(VOTE)
    site.fill({"vote": "def vote(etiquettes, classes):\n    return max(etiquettes, key=etiquettes.count)"})
    assert "changed" in states_on_both_sides()
    expect(site.go_home()).to_contain_text("À tester de nouveau")
    site.home.get_by_role("link", name="Continuer").click()
    site.wait_for(VOTE)
    site.run("vote")
    site.run("test_vote")
    assert "wrong" in states_on_both_sides()


def test_the_next_thing_follows_a_student_through_another_course(served, machine, tmp_path):
    site = Site(machine(), f"{served}/small/")
    next_thing = site.page.get_by_role("region", name="To do next")

    def follow(title, action, path):
        site.go_home()
        expect(next_thing).to_contain_text(title)
        next_thing.get_by_role("link", name=action).click()
        site.wait_for(path)

    follow("Lesson: Doubling", "Start", "1_twice_lesson.ipynb")
    site.run_all()
    follow("Assignment: Write double", "Start", "1_twice_assignment.ipynb")
    site.retype("double", ANSWER)
    follow("passed: 0 of 1", "Continue", "1_twice_assignment.ipynb")
    site.run_all()
    site.retype("double", f"{ANSWER} + 1")
    follow("To test again: 1", "Continue", "1_twice_assignment.ipynb")
    site.retype("double", ANSWER)
    follow("Write double", "hand it in", "1_twice_assignment.ipynb")
    site.download(tmp_path, "#site-hand-in")
    follow("Write triple", "Start", "2_thrice_assignment.ipynb")

    # A reload stays on the page, and the link leads home.
    site.reload_and_return()
    site.page.goto(f"{served}/small/")
    expect(site.home).to_contain_text("passed: 1 of 1 (points: 2 / 2)")
    expect(site.home).to_be_visible()


@pytest.mark.parametrize("way_in", ["double click", "click", "Enter"])
def test_what_is_typed_on_a_written_answer_lands_in_it(site, way_in):
    open_the_vote(site)
    before, blank = cells(site), site.text(WRITTEN)
    site.cell(WRITTEN).locator(".jp-MarkdownOutput pre").click(
        click_count=2 if way_in == "double click" else 1
    )
    if way_in == "Enter":
        site.page.keyboard.press("Enter")
    # Each of these letters is one of JupyterLab's commands.
    site.page.keyboard.type("Il y a 3 voix, 3 voix, 1 voix.")
    answer = blank.removesuffix("\n```") + "Il y a 3 voix, 3 voix, 1 voix.\n```"
    assert cells(site) == [(name, kind, answer if name == WRITTEN else text) for name, kind, text in before]


def test_a_name_typed_as_an_assignment_opens_follows_its_label(site):
    open_the_vote(site)
    expect(site.page.locator(".jp-RawCell")).to_be_focused()
    label = site.text("student-name")
    site.page.keyboard.type("Dupont Inez")
    assert site.text("student-name") == f"{label}Dupont Inez"


def test_typing_on_a_statement_changes_nothing(site):
    open_the_vote(site)
    before = cells(site)
    statement = site.cell("enonce-egalite").locator("h2")
    statement.dblclick()
    site.page.keyboard.type("Il y a 3 voix, abdd")
    expect(statement).to_be_visible()
    site.page.locator(".jp-MarkdownOutput summary").first.click()
    site.page.keyboard.type("abdd")
    assert cells(site) == before


def test_a_table_from_french_excel_is_taken_and_shown_with_its_accents(site):
    site.page.evaluate(DROP, ["météo.csv", list("durée;saison\r\n1,5;été\r\n".encode("cp1252"))])
    expect(site.status).to_contain_text("Repris\xa0: météo.csv. Votre code peut maintenant lire")
    site.home.get_by_role("link", name="météo.csv").click()
    expect(site.page.locator(".jp-CSVDelimiter select")).to_have_value(";")
    shown = "jupyterapp.shell.currentWidget.content._grid.dataModel?.data"
    site.page.wait_for_function(
        f"{shown}('column-header', 0, 0) === 'durée' && {shown}('body', 0, 1) === 'été'"
    )
    expect(site.page.locator(".jp-Dialog")).to_have_count(0)
