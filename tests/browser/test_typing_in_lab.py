"""The keyboard in the JupyterLab that `voisins` starts: text on a written answer, commands elsewhere."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")

ASSIGNMENT = "03_vote_devoir.ipynb"
# Several of these characters are JupyterLab's commands, which add, cut and convert cells.
ANSWER = "Il y a 3 voix, 3 voix, 1 voix."


def cells(lab):
    notebook = lab.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON()")
    return [(cell["id"], cell["cell_type"], cell["source"]) for cell in notebook["cells"]]


@pytest.mark.parametrize(
    ("notebook", "answer_id", "clicks"),
    [
        (ASSIGNMENT, "redaction_egalite", 2),
        (ASSIGNMENT, "redaction_paresseux", 1),
        ("projet.ipynb", "redaction-question", 2),
    ],
)
def test_what_is_typed_on_a_written_answer_lands_in_it(lab, notebook, answer_id, clicks):
    page = lab.open(notebook)
    expected = [
        (name, kind, text.removesuffix("\n```") + f"{ANSWER}\n```" if name == answer_id else text)
        for name, kind, text in cells(lab)
    ]
    answer = lab.cell(answer_id).locator(".jp-MarkdownOutput pre")
    answer.click(click_count=clicks)
    page.keyboard.type(ANSWER)
    page.keyboard.press("Shift+Enter")
    assert cells(lab) == expected
    expect(answer).to_contain_text(ANSWER)


@pytest.mark.parametrize(
    ("notebook", "cell_id"), [(ASSIGNMENT, "vote"), (ASSIGNMENT, "enonce-vote"), ("projet.ipynb", "partager")]
)
def test_letters_stay_commands_on_code_and_on_statements(lab, notebook, cell_id):
    page = lab.open(notebook)
    before = cells(lab)
    lab.cell(cell_id).locator(".jp-InputPrompt").click(position={"x": 5, "y": 5})
    page.keyboard.press("b")
    expect(page.locator(".jp-Cell")).to_have_count(len(before) + 1)
    page.keyboard.type("dd")
    expect(page.locator(".jp-Cell")).to_have_count(len(before))
    assert cells(lab) == before
