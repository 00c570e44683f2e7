"""The simulators of stages 1 to 5 as self-contained HTML, worked by pointer and keyboard."""

import contextlib
import io
import re
import sys
from random import Random

import pytest
from playwright.sync_api import expect

from voisins import simulateurs
from voisins.donnees.pokemons import table_pokemons
from voisins.knn import Classifieur

pytestmark = pytest.mark.xdist_group("browser")


def panel(page, name):
    return page.locator(f'[data-panel="{name}"]')


def point(page, key):
    return page.locator(f'[data-point="{key}"]')


def pick(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


def on_screen(page, simulator, x, y):
    (left, right), (bottom, top) = (simulator.model["axes"][axis] for axis in "xy")
    box = page.locator(".vs-ground").first.bounding_box()
    return (
        box["x"] + box["width"] * (x - left) / (right - left),
        box["y"] + box["height"] * (top - y) / (top - bottom),
    )


def drag(page, simulator, start, end):
    page.mouse.move(*on_screen(page, simulator, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, simulator, *end), steps=2)
    page.mouse.up()


def shade_at(page, simulator, x, y):
    """The class whose colour the map has at this place."""
    (left, right), (bottom, top) = (simulator.model["axes"][axis] for axis in "xy")
    pixel = page.locator("canvas").first.evaluate(
        "(c, [x, y]) => [...c.getContext('2d').getImageData(x * c.width, y * c.height, 1, 1).data]",
        [(x - left) / (right - left), (top - y) / (top - bottom)],
    )

    def gap(look):
        return sum(abs(a - b) for a, b in zip(bytes.fromhex(look["colour"][1:]), pixel[:3], strict=True))

    return min(simulator.model["classes"], key=gap)["name"] if pixel[3] else None


def test_distances_follow_the_pointer_and_the_keyboard(show):
    simulator = simulateurs.simulateur_distances()
    page = show(simulator)
    expect(panel(page, "euclidienne")).to_contain_text("√533 ≈ 23,087")
    expect(panel(page, "manhattan")).to_contain_text("22 + 7 = 29")
    drag(page, simulator, (80, 58), (28, 25))
    expect(panel(page, "euclidienne")).to_contain_text("√2500 = 50")
    point(page, "b").press("Shift+ArrowUp")
    expect(panel(page, "manhattan")).to_contain_text("30 + 35 = 65")
    page.get_by_label("Cercle euclidien").uncheck()
    expect(page.locator("[data-ball]")).to_have_attribute("data-ball", "manhattan")
    drag(page, simulator, (28, 30), (-8, 30))
    expect(panel(page, "gaps")).to_contain_text("B = (0, 30)")


@pytest.mark.parametrize(("metric", "label"), [("euclidienne", "euclidienne"), ("manhattan", "Manhattan")])
def test_the_sorted_table_is_the_one_that_python_gives(show, metric, label):
    simulator = simulateurs.simulateur_voisins()
    page = show(simulator)
    pick(page, label)
    places = [(one["vitesse"], one["defense"]) for one in table_pokemons]
    reference = Classifieur(places, [one["nom"] for one in table_pokemons], metrique=metric)
    for place in [(20, 70), (75, 50), (40, 120)]:
        page.mouse.click(*on_screen(page, simulator, *place))
        names = panel(page, "ranking").locator("td:nth-child(3)")
        expect(names).to_have_text([row.etiquette for row in reference.classement(place)])


def test_a_tie_for_the_last_place_is_told(show):
    page = show(simulateurs.simulateur_voisins(nouveau=(66, 43), k=1))
    expect(panel(page, "ties")).to_contain_text("Salamèche et Héricendre sont à 1,000, pour 1 place restante")
    expect(panel(page, "ties")).to_contain_text("On garde Salamèche, lu en premier.")


def test_predictions_and_regions_are_the_lesson_s(show):
    simulator = simulateurs.simulateur_prediction(nouveau=(20, 138))
    page = show(simulator)
    for k, expected in [(1, "Feu"), (3, "Roche"), (7, "Roche"), (19, "Feu")]:
        page.get_by_role("slider").fill(str(k))
        expect(page.locator(".vs-prediction")).to_contain_text(expected)
        assert shade_at(page, simulator, 20, 138) == expected


def test_animals_are_placed_and_removed_until_none_is_left(show):
    simulator = simulateurs.simulateur_banquise(k=1)
    page = show(simulator)
    assert shade_at(page, simulator, 18, 55) == "ours"
    pick(page, "phoque")
    page.mouse.click(*on_screen(page, simulator, 18, 54))
    assert shade_at(page, simulator, 18, 55) == "phoque"
    page.keyboard.press("Delete")
    assert shade_at(page, simulator, 18, 55) == "ours"
    expect(page.locator(".vs-prediction")).to_contain_text("phoque")
    pick(page, "gomme")
    page.mouse.click(*on_screen(page, simulator, 59, 45))
    expect(page.locator(".vs-prediction")).to_contain_text("ours")
    for animal, key in [(1, "Enter"), (2, " ")]:
        point(page, animal).press(key)
        expect(point(page, animal)).to_have_count(0)
        expect(point(page, animal + 1)).to_be_focused()
    page.get_by_role("button", name="Tout retirer").click()
    expect(panel(page, "result")).to_contain_text("aucun exemple")
    assert shade_at(page, simulator, 18, 55) is None
    page.get_by_role("button", name="+ phoque").press("Enter")
    expect(page.locator(".vs-prediction")).to_contain_text("phoque")


def test_three_classes_tie_at_an_odd_k_and_a_wrong_vote_is_crossed_on_the_map(show):
    def first_to_lead(labels, classes=None):
        return max(labels, key=labels.count)

    simulator = simulateurs.simulateur_banquise(morses=True, vote=first_to_lead)
    page = show(simulator)
    expect(page.locator(".vs-flag")).to_have_count(3)
    expect(panel(page, "student")).to_contain_text("vote donne 'phoque' ; attendu : 'ours'")
    expect(page.locator(".vs-crosses")).to_have_count(1)
    assert shade_at(page, simulator, 49, 40) == "phoque"
    point(page, "unknown").press("ArrowLeft")
    expect(panel(page, "student")).to_contain_text("réglages de départ")
    assert shade_at(page, simulator, 49, 40) == "ours"

    page = show(simulateurs.simulateur_banquise(morses=True, element_majoritaire=first_to_lead))
    expect(panel(page, "student")).to_contain_text("Votre carte est juste")


def test_a_cell_of_the_matrix_lists_its_pokemon(show):
    page = show(simulateurs.simulateur_confusion())
    cells = panel(page, "matrix").get_by_role("button")
    expect(cells).to_have_text(["8", "1", "2", "1"])
    expect(panel(page, "measures").locator("td")).to_have_text(
        ["8/9 ≈ 89 %", "8/10 = 80 %", "1/3 ≈ 33 %", "1/2 = 50 %"]
    )
    cells.nth(2).press("Enter")
    expect(panel(page, "cell")).to_contain_text("Regirock et Charkos")
    expect(cells.nth(2)).to_be_focused()
    pick(page, "d'apprentissage")
    expect(panel(page, "measures")).to_contain_text("25/25")
    pick(page, "toujours Feu")
    expect(cells).to_have_text(["19", "0", "6", "0"])
    expect(panel(page, "measures")).to_contain_text("indéfinie")


def test_the_pipeline_tells_both_ties_and_follows_a_dragged_point(show):
    simulator = simulateurs.simulateur_pipeline()
    page = show(simulator)
    expect(panel(page, "ties")).to_contain_text("A1 et A5 sont à 0,2828, pour 1 place restante. On garde A1")
    expect(panel(page, "input")).to_contain_text("granular 70 70")
    expect(panel(page, "input")).to_contain_text("0.7 - 0.5 < 0.5 - 0.3")
    pick(page, "3")
    expect(panel(page, "ties")).to_contain_text("« granulaire » est déclarée en premier")
    expect(page.locator(".vs-ring")).to_have_count(3)
    panel(page, "settings").locator('[data-key="manhattan-1"]').click()
    expect(page.get_by_role("radio", name="Manhattan")).to_be_checked()
    expect(point(page, "T1")).to_contain_text("mal classé")
    drag(page, simulator, (70, 70), (55, 60))
    expect(panel(page, "input")).to_contain_text("granular 55 60")
    expect(panel(page, "output")).to_contain_text("Acuracia: 1.0000")


def test_a_right_program_turns_the_input_shown_into_the_output_shown(show, master, monkeypatch):
    """Dragging makes decimal ties, which floats would break another way."""
    program = compile(master("05_pipeline").solution("EP07_06"), "EP07_06.py", "exec")
    page = show(simulateurs.simulateur_pipeline())
    page.get_by_label("Régions").uncheck()
    chance = Random(5)
    keys = ["A1", "A2", "A3", "A4", "A5", "A6", "T1", "T2", "T3"]
    arrows = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]
    moves = [(chance.choice(keys), chance.choice(arrows), chance.randrange(10)) for _ in range(150)]
    shown = page.evaluate(
        """moves => moves.map(([name, key, setting]) => {
            const marker = document.querySelector(`[data-point="${name}"]`);
            marker.dispatchEvent(new KeyboardEvent("keydown", {key}));
            document.querySelectorAll('[data-panel="settings"] button')[setting].click();
            return [...document.querySelectorAll("pre")].map((listing) => listing.textContent);
        })""",
        moves,
    )
    assert {bool(re.search(r"\d\.\d", given)) for given, _ in shown} == {True, False}

    def run(given):
        monkeypatch.setattr(sys, "stdin", io.StringIO(given))
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(program, {"__name__": "__main__"})
        return output.getvalue()

    def backwards(given):
        lines = given.splitlines()
        return "\n".join([*lines[:3], *reversed(lines[3:9]), *lines[9:]])

    for given, expected in shown:
        assert run(given) == expected, given
        hundredths = re.sub(r"(\d)\.(\d\d)", r"\1\2", given)
        assert run(backwards(given)) == run(backwards(hundredths)), given


def test_with_no_widget_an_edited_cell_takes_the_ticks_back(page):
    simulator = simulateurs.simulateur_distances(distance_manhattan=lambda a, b: 29)
    simulator.sources = [{"name": "ecart", "cell": "def ecart(a, b): ..."}]
    cell = '<div class="jp-CodeCell"><div class="cm-content">def ecart(a, b): pass</div></div>'
    notebook = f'<meta charset="utf-8"><div class="jp-Notebook">{cell}{simulator.html()}</div>'
    page.set_content(notebook)
    expect(panel(page, "student")).to_contain_text("✓")
    page.locator(".jp-CodeCell").evaluate("(cell) => cell.classList.add('jp-mod-dirty')")
    expect(panel(page, "student")).to_contain_text("ecart a changé")
    page.reload()
    page.set_content(notebook)
    expect(panel(page, "student")).to_contain_text("exécutez les cellules depuis le haut")


def test_a_student_s_text_stays_text(show):
    markup = "</script><img src=x onerror=oops()>"
    page = show(simulateurs.simulateur_distances(distance_manhattan=lambda a, b: markup))
    expect(panel(page, "student")).to_contain_text(markup)
