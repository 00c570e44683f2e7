"""Every assignment reaches its first exercise within one screen, and its folded text can be read."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from autograder.authoring.composing import Choice, draft_of
from autograder.authoring.release import released_notebook
from autograder.course import Course
from autograder.course.composition import Take

pytestmark = pytest.mark.xdist_group("browser")

COURSE = Course(Path(__file__).parents[2])
SCREENS = [(1280, 720), (768, 1024)]
# What the site's bar and the notebook's toolbar take of a screen's height, in pixels.
BARS = 100
# Questions from three masters, so that the given code and its table are as long as they get.
COMPOSED = Choice(
    "Révisions",
    [
        Take("02_voisins", "kpp_voisins"),
        Take("01_distances", "distance_euclidienne"),
        Take("03_vote", "vote"),
    ],
)
# How far from the top of the notebook the first two lines of the first exercise end, in pixels.
FIRST_EXERCISE = """() => {
  const notebook = jupyterapp.shell.currentWidget.content;
  const answer = notebook.widgets.findIndex(({ model }) => model.getMetadata("nbgrader")?.solution);
  const above = notebook.widgets.slice(0, answer);
  const unfolded = ".jp-RenderedMarkdown > :is(h2, h3)";
  const titles = above.flatMap(({ node }) => [...node.querySelectorAll(unfolded)]);
  const title = titles.findLast(({ textContent }) => /^(Question|Palier) 1/.test(textContent));
  const statement = title.nextElementSibling;
  const { top, bottom } = statement.getBoundingClientRect();
  const end = Math.min(bottom, top + 2 * parseFloat(getComputedStyle(statement).lineHeight));
  return Math.round(end - notebook.node.getBoundingClientRect().top + notebook.outerNode.scrollTop);
}"""


def open_as_released(lab, assignment):
    name = f"premier_ecran_{assignment.stage}.ipynb"
    (lab.folder / name).write_bytes(released_notebook(assignment))
    page = lab.open(name)
    expect(page.get_by_role("heading", name=re.compile("^Question 2"))).to_be_attached()
    return page


@pytest.fixture
def whole_width(lab):
    """Give the notebook the window's width, as the site does."""
    size = lab.page.viewport_size
    lab.page.evaluate("jupyterapp.shell.collapseLeft()")
    yield
    lab.page.evaluate("jupyterapp.shell.expandLeft()")
    lab.page.set_viewport_size(size)


@pytest.mark.parametrize("stage", [*COURSE.assignments, "composed"])
def test_the_first_exercise_starts_on_the_first_screen(lab, whole_width, stage):
    assignment = draft_of(COURSE, "", COMPOSED) if stage == "composed" else COURSE.assignment(stage)
    page = open_as_released(lab, assignment)
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(
            "(width) => Math.abs(jupyterapp.shell.currentWidget.node.offsetWidth - width) < 100", arg=width
        )
        assert page.evaluate(FIRST_EXERCISE) <= height - BARS


def test_folded_text_opens_with_the_mouse_or_the_keyboard(lab):
    page = open_as_released(lab, COURSE.assignment("05_pipeline"))
    rule = page.locator("strong", has_text="k peut être pair.")
    how_to = page.locator("strong", has_text="réponses courtes")
    expect(rule).to_be_hidden()
    expect(how_to).to_be_hidden()
    page.locator("summary", has_text="énoncé complet").click()
    expect(rule).to_be_visible()
    expect(page.get_by_role("cell", name="C, le nombre de classes")).to_be_visible()
    page.locator("summary", has_text="Comment travailler").press("Space")
    expect(how_to).to_be_visible()


def test_folded_given_code_opens_on_a_click_and_runs(lab):
    page = open_as_released(lab, COURSE.assignment("01_distances"))
    preparation = lab.cell("preparation")
    preparation.locator(".jp-InputPlaceholder .jp-Placeholder-content").click()
    expect(preparation.locator(".cm-content")).to_contain_text("def indiscernables")
    page.keyboard.press("Shift+Enter")
    expect(preparation.locator(".jp-OutputArea")).to_contain_text("Tout est prêt")
