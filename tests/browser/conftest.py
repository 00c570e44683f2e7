"""Chromium, a classroom's machines, a teacher's desk, and one JupyterLab started as a student starts it."""

import contextlib
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.desk import desk_server
from tests.browser.lab import PATIENCE_SECONDS, Lab, student_server
from tests.browser.site import classroom_chromium, machines

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextlib.contextmanager
def watched_page(browser, problems, height=1000):
    """A page that notes its JavaScript errors, and its requests for anything beyond this machine."""

    def note_outside_request(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname not in ("localhost", "127.0.0.1"):
            problems.append(f"request for {request.url}")

    with browser.new_context(viewport={"width": 1400, "height": height}) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.on("request", note_outside_request)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(f"JavaScript error: {error.stack or error}"))
        yield page


@pytest.fixture
def page(browser):
    problems = []
    with watched_page(browser, problems) as page:
        yield page
    assert problems == []


@pytest.fixture(scope="module")
def chromium(browser):
    with classroom_chromium(browser) as started:
        yield started


@pytest.fixture
def machine(chromium):
    with machines(chromium) as machine:
        yield machine


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with desk_server(tmp_path_factory.mktemp("teacher")) as served:
        yield served


@pytest.fixture
def show(page):
    """Put a simulator's self-contained HTML in the page."""

    def show(simulator):
        page.set_content(f"<!doctype html><meta charset='utf-8'>{simulator.html()}")
        assert page.locator(".vs").is_visible()
        return page

    return show


@pytest.fixture(scope="session")
def running_lab(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("student")
    problems = []
    with student_server(home) as address, watched_page(browser, problems, height=1400) as page:
        yield Lab(page, home / "travail", address), problems


@pytest.fixture
def lab(running_lab):
    lab, problems = running_lab
    yield lab
    noted = problems.copy()
    problems.clear()
    assert noted == []
