"""What a student must see of a mended answer, in JupyterLab and on the site alike."""

from playwright.sync_api import expect

from tests.mending.weak_answers import LAST_WINS_TIES, MISSING_COLON, TWO_BUGS

# Notes each state that a cell's output goes through, in `window.states`.
WATCH_OUTPUT = """(cell) => {
  window.states = [];
  const output = cell.querySelector(".jp-OutputArea");
  const reports = () => [...output.querySelectorAll(".autograder-report")];
  const note = () => states.push(reports().map((report) => report.textContent));
  new MutationObserver(note).observe(output, { childList: true, subtree: true });
}"""


def section(output):
    return output.locator("details:has(> div > .autograder-where)")


def saved_outputs(lab, cell_id):
    cells = lab.page.evaluate("jupyterapp.shell.currentWidget.context.model.toJSON().cells")
    return next(cell["outputs"] for cell in cells if cell["id"] == cell_id)


def check_the_points_follow_the_verdict(lab):
    """Mend a missing colon in assignment 5, which must be open, and then stop another search."""
    lab.run("preparation")
    lab.run("EP07_06", MISSING_COLON.cell)
    lab.cell("test_EP07_06").evaluate(WATCH_OUTPUT)
    output = lab.run("test_EP07_06")
    expect(output).to_contain_text("Points : 13 / 14")
    states = [state for state in lab.page.evaluate("states") if state]
    assert {len(state) for state in states} == {1}
    [first], [last] = states[0], states[-1]
    assert "Calcul des points" in first and "Attendu" in first and "Points :" not in first
    assert "Calcul des points" not in last
    [saved] = saved_outputs(lab, "test_EP07_06")
    assert (saved["output_type"], saved["data"]["text/plain"]) == ("execute_result", "13.0")

    line = section(output).get_by_text(f"{MISSING_COLON.lines[0]} | for ligne in matrice")
    expect(line).to_be_hidden()
    section(output).locator("summary").click()
    expect(line).to_be_visible()
    expect(output).to_contain_text(f"EP07_06.py, ligne {MISSING_COLON.lines[0]}")

    lab.run("EP07_06", TWO_BUGS.cell)
    lab.cell("test_EP07_06")
    lab.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
    output.locator(".autograder-waiting").wait_for()
    lab.command("notebook:interrupt-kernel")
    expect(output).to_contain_text("Test interrompu")
    expect(output).to_contain_text("KeyboardInterrupt")
    expect(output).not_to_contain_text("Points :")
    expect(output).not_to_contain_text("Traceback")
    expect(lab.run("test_EP07_06")).to_contain_text("Points :")


def check_the_keyboard_asks_where_to_look(lab):
    """Open the section on a listed mistake in assignment 3, which must be open."""
    lab.run("preparation")
    lab.run("vote", LAST_WINS_TIES.cell)
    output = lab.run("test_vote")
    expect(output).to_contain_text("Points : 3 / 5")
    assert "à revoir : une condition" not in str(saved_outputs(lab, "test_vote"))
    cells = lab.page.locator(".jp-Notebook:visible .jp-Cell").count()
    section(output).locator("summary").focus()
    lab.page.keyboard.press("Enter")
    expect(section(output)).to_contain_text(f"Ligne {LAST_WINS_TIES.lines[0]} de votre code")
    expect(section(output).locator("pre")).to_contain_text("if voix >= meilleur:")
    lab.page.keyboard.press("Space")
    expect(section(output).locator("pre")).to_be_hidden()
    assert lab.page.locator(".jp-Notebook:visible .jp-Cell").count() == cells

    # The request took no cell's number, and the test still gives its points.
    output = lab.run("test_vote")
    number = lab.cell("test_vote").locator(".jp-InputPrompt").inner_text()
    expect(output.locator(".jp-OutputPrompt")).to_have_text(number)
    assert saved_outputs(lab, "test_vote")[0]["data"]["text/plain"] == "3.0"
    return output
