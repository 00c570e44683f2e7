"""A mended answer in JupyterLab as `voisins` starts it."""

import pytest
from playwright.sync_api import expect

from tests.browser import where

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture
def open_a_copy(lab, root):
    """Open a copy of a stage's assignment, since other tests need theirs blank."""

    def open_a_copy(stage):
        released = root / "release" / stage / f"{stage}.ipynb"
        (lab.folder / f"copie_{stage}.ipynb").write_bytes(released.read_bytes())
        lab.open(f"copie_{stage}.ipynb")

    return open_a_copy


def test_the_points_follow_the_verdict(lab, open_a_copy):
    open_a_copy("05_pipeline")
    where.check_the_points_follow_the_verdict(lab)


def test_the_keyboard_asks_where_to_look_and_a_new_kernel_asks_for_a_new_test(lab, open_a_copy):
    open_a_copy("03_vote")
    output = where.check_the_keyboard_asks_where_to_look(lab)
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    where.section(output).locator("summary").click()
    expect(where.section(output)).to_contain_text("Ce rapport est ancien")
