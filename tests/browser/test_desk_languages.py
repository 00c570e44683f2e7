"""Every screen of the desk, in English and in Portuguese."""

import pytest
from playwright.sync_api import expect

from autograder.messages import say, use_language
from tests.browser.lab import student_server
from tests.english_course import build_course, class_archive, foreign

# A control whose words do not fit, or a page wider than its window.
OVERFLOWING = """() => [...document.querySelectorAll("html, button, .button, nav a, .tag, main a")]
  .filter((each) => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
  .map((each) => each.textContent.slice(0, 40))"""


@pytest.mark.parametrize(("code", "tag", "half"), [("en", "en", "0.5"), ("pt", "pt-BR", "0,5")])
def test_the_desk_speaks_the_courses_language(page, tmp_path, code, tag, half):
    # English comes from the course's setting, and Portuguese from the option.
    course = build_course(tmp_path / "course", "en")
    options = [] if code == "en" else ["--lang", code]
    page.set_viewport_size({"width": 1024, "height": 700})

    def check(screen):
        expect(page.locator("main:not([inert])")).to_be_visible()
        page.screenshot(path=tmp_path / f"{screen}.png", full_page=True)
        assert foreign(page.content(), code) == []
        assert page.evaluate(OVERFLOWING) == []

    def visit(view):
        page.locator(f"nav a[href*='view={view}']").click()
        expect(page.locator(f"nav [aria-current][href*='view={view}']")).to_be_visible()
        check(view)

    with student_server(tmp_path, "--teacher", "course", *options) as address:
        # Only now, since the server would inherit it.
        use_language(code)
        page.goto(address)
        expect(page.locator("html")).to_have_attribute("lang", tag)
        check("welcome")
        page.get_by_label(say("desk.class.new")).click()
        page.get_by_label(say("desk.class.name")).fill("2B")
        page.keyboard.press("Enter")
        expect(page.locator("#class")).to_have_value("2B")
        expect(page.locator("#class-list h2")).to_be_visible()
        visit("stage")
        expect(page.locator("main.stage:not([inert])")).to_be_visible()
        archive = {"name": "class.zip", "mimeType": "text/plain", "buffer": class_archive(course)}
        page.locator("[type=file]").set_input_files(archive)
        expect(page.locator("#outcome")).to_contain_text(say("desk.told.graded", count=6))
        expect(page.frame_locator("iframe").locator("header")).to_contain_text(say("class.title"))
        check("stage")
        for view in ("home", "subjects", "looks", "downloads", "term", "history", "question"):
            visit(view)
        page.keyboard.press("Alt+p")
        page.keyboard.type("0,5 x")
        expect(page.locator("#stray")).to_be_visible()
        expect(page.locator("#total b")).to_contain_text(half)
        check("marking")
