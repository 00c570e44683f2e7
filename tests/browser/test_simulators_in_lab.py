"""In JupyterLab, simulators fit a small screen, and speak only of the code that is on it."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")

IMPORTS = """
from voisins.simulateurs import *
from voisins.simulateurs.choisir_k import *
from voisins.simulateurs.textures import *
f = lambda *arguments: "?"
"""
# Each simulator at its tallest, with a remark on every function, and the panels of its main result.
RESULTS = {
    "distances(distance_euclidienne=f, distance_manhattan=f)": "student euclidienne manhattan",
    "voisins(table_distance=f, kpp_voisins=f)": "student ranking result",
    "prediction(prediction_kpp=f)": "student ranking result",
    "banquise(vote=f, morses=True)": "student result by-k",
    "confusion(matrice_confusion=f, exactitude=f, rappels=f)": "student matrix measures",
    "pipeline(programme='absent.py')": "student ranking result matrix",
    "choisir_k(standardiser=f, matrice_distances=f, validation_croisee=f)": "student folds curve",
    "lbp(code_lbp=f)": "student levels bits code bin",
    "lumiere()": "grey lbp",
    "mosaique(histogramme_bloc=f)": "student results",
}
OVERFLOW = """(simulator, selector) => {
  const parts = [...simulator.querySelectorAll(selector)];
  const sides = (side) => parts.map((part) => part.getBoundingClientRect()[side]);
  const view = simulator.closest(".jp-WindowedPanel-outer");
  return Math.max(
    Math.max(...sides("bottom")) - Math.min(...sides("top")) - view.clientHeight,
    Math.max(...sides("right")) - simulator.getBoundingClientRect().right,
    ...parts.filter((part) => part.dataset.panel).map((part) => part.scrollWidth - part.clientWidth),
  );
}"""

HELPER = "def premier(liste):\n    return liste[0]"
VOTE = "def vote(etiquettes, classes):\n    return premier(etiquettes)"


def type_in(page, number, text):
    page.locator(".jp-CodeCell .cm-content").nth(number).click()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(text)


def test_controls_map_and_result_fit_a_small_window_beside_the_file_browser(lab):
    size = lab.page.viewport_size
    lab.page.set_viewport_size({"width": 1024, "height": 700})
    try:
        page = lab.notebook(IMPORTS, *(f"simulateur_{call}" for call in RESULTS))
        expect(page.locator(".vs")).to_have_count(len(RESULTS))
        expect(page.locator(".vs-verdict", has_text="renvoie")).to_have_count(14)
        expect(page.locator("#filebrowser")).to_be_visible()
        overflows = {}
        for (call, names), simulator in zip(RESULTS.items(), page.locator(".vs").all(), strict=True):
            panels = [f'[data-panel="{name}"]' for name in names.split()]
            expect(simulator.locator(", ".join(panels))).to_have_count(len(panels))
            parts = ", ".join([".vs-controls", ".vs-plane", ".vs-view", *panels])
            overflows[call] = simulator.evaluate(OVERFLOW, parts)
        assert {call: pixels for call, pixels in overflows.items() if pixels > 0} == {}
    finally:
        lab.page.set_viewport_size(size)


def test_ticks_go_with_an_edit_a_reload_or_a_restart(lab, master):
    program = "%%writefile essai.py\n" + master("05_pipeline").solution("EP07_06")
    page = lab.notebook(
        HELPER,
        VOTE,
        "from voisins.simulateurs import *\nsimulateur_banquise(vote=vote, k=1)",
        program,
        "simulateur_pipeline(programme='essai.py')",
    )
    ice, pipeline = (page.locator(f'.vs-{name} [data-panel="student"]') for name in ("banquise", "pipeline"))
    expect(ice).to_contain_text("Votre carte est juste")
    expect(pipeline).to_contain_text("Votre carte est juste")

    type_in(page, 0, HELPER.replace("0", "-1"))
    expect(ice).to_contain_text("premier a changé depuis cet essai. Exécutez sa cellule")
    expect(ice).not_to_contain_text("✓")
    expect(pipeline).to_contain_text("✓")
    type_in(page, 0, HELPER)
    expect(ice).to_contain_text("Votre carte est juste")
    type_in(page, 1, VOTE + "(")
    page.keyboard.press("Control+Enter")
    expect(ice).to_contain_text("vote vient d'une cellule qui s'est arrêtée sur une erreur")
    type_in(page, 1, VOTE)

    type_in(page, 3, "# Mon programme\n" + program)
    expect(pipeline).to_contain_text("en toute première ligne")
    type_in(page, 3, "%%writefile essai.py\nprint('granular')")
    expect(pipeline).to_contain_text("essai.py ne contient pas le code affiché")
    page.keyboard.press("Control+Enter")
    expect(pipeline).to_contain_text("s'arrête trop tôt")

    # A reload clears JupyterLab's own mark on an edited cell.
    type_in(page, 0, HELPER + " * 2")
    lab.reload()
    expect(pipeline).to_contain_text("s'arrête trop tôt")
    expect(ice).to_contain_text("premier a changé")
    type_in(page, 0, HELPER)
    expect(ice).to_contain_text("✓")

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(ice).to_contain_text("Le noyau a redémarré")
    regions = page.locator(".vs-banquise canvas")
    before = regions.evaluate("(canvas) => canvas.toDataURL()")
    page.locator(".vs-banquise").get_by_role("slider").fill("7")
    assert regions.evaluate("(canvas) => canvas.toDataURL()") != before
    expect(page.locator(".vs-verdict.vs-right")).to_have_count(0)


# anywidget imports a widget's script from a blob. Here that takes as long as on an overloaded machine.
SLOW_SCRIPTS = """() => {
  const create = URL.createObjectURL;
  URL.createObjectURL = (blob) => {
    const delay = "await new Promise((resume) => setTimeout(resume, 2500));";
    return create(blob.type === "text/javascript" ? new Blob([delay, blob], { type: blob.type }) : blob);
  };
  return () => (URL.createObjectURL = create);
}"""
RIGHT_VOTE = "def vote(etiquettes, classes):\n    return etiquettes[0]"
ICE = "from voisins.simulateurs import *\nsimulateur_banquise(vote=vote, k=1)"
LOSE_THE_FIRST_REPLY = """
import ipywidgets
send, lost = ipywidgets.Widget.send, []
ipywidgets.Widget.send = lambda widget, content: send(widget, content) if lost else lost.append(content)
"""


def test_a_simulator_that_was_slow_to_load_still_gets_its_replies(running_lab, lab):
    _, problems = running_lab
    restore = lab.page.evaluate_handle(SLOW_SCRIPTS)
    try:
        page = lab.notebook(RIGHT_VOTE, ICE)
        verdict = page.locator('.vs-banquise [data-panel="student"]')
        expect(verdict).to_contain_text("Votre carte est juste", timeout=30_000)
    finally:
        restore.evaluate("(restore) => restore()")
    [gave_up] = problems
    assert "[anywidget] Failed to initialize model" in gave_up
    problems.clear()


def test_a_simulator_whose_reply_is_lost_says_what_to_do_then_asks_again(lab):
    page = lab.notebook(LOSE_THE_FIRST_REPLY, RIGHT_VOTE, ICE)
    verdict = page.locator('.vs-banquise [data-panel="student"]')
    expect(verdict).to_contain_text("exécutez de nouveau la cellule du simulateur")
    expect(verdict).to_contain_text("Votre carte est juste")
