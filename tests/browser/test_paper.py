"""The pages to print, opened from a file with no network."""

import re

import pytest
from playwright.sync_api import expect

from autograder.course import Course
from autograder.export.paper import Sheet, feedback_document, lesson_page, subjects_page
from tests.export.papers import GRADED_STAGE, graded_class
from tests.grading.courses import text
from tests.subjects.courses import write_master

# The width of an A4 sheet less its margins, in pixels.
PRINTED_WIDTH = 680
OVERFLOWING = """() => [...document.querySelectorAll("body *")]
    .filter((each) => each.getBoundingClientRect().right > document.documentElement.clientWidth + 1
        || (each.clientWidth && each.scrollWidth > each.clientWidth + 1))
    .map((each) => each.outerHTML.slice(0, 120))"""


@pytest.fixture
def opened(page, tmp_path):
    def opened(html):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.context.set_offline(True)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return opened


def as_printed(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": PRINTED_WIDTH, "height": 1000})
    return page


def sheets_of(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True)))


def test_a_lesson_works_with_no_kernel_and_prints_pictures(root, opened):
    page = opened(lesson_page(Course(root), "02_voisins", is_large=True))
    choice = page.locator(".voisins-quiz details").first
    expect(choice.locator("div").first).to_be_hidden()
    choice.locator("summary").click()
    expect(choice.locator("div").first).to_be_visible()

    simulator, picture = page.locator(".vs").first, page.locator(".vs-picture").first
    before = simulator.inner_text()
    simulator.locator("input[type=range]").first.press("ArrowRight")
    expect(simulator).not_to_have_text(before, use_inner_text=True)
    expect(picture).to_be_hidden()

    as_printed(page)
    expect(simulator).to_be_hidden()
    expect(picture).to_be_visible()
    expect(page.locator("article > details > :not(summary)").first).to_be_visible()
    assert page.evaluate(OVERFLOWING) == []


@pytest.mark.parametrize("is_large", [False, True])
def test_nothing_of_a_subject_is_cut_off(root, opened, is_large):
    course = Course(root)
    sheets = [Sheet(course.assignment(stage)) for stage in ("04_confusion", "05_pipeline", "07_textures")]
    page = as_printed(opened(subjects_page(sheets, is_large=is_large)))
    assert page.evaluate(OVERFLOWING) == []
    italic = "(all) => all.some((each) => getComputedStyle(each).fontStyle === 'italic')"
    assert page.locator("em").evaluate_all(italic) is not is_large


def test_each_subject_starts_on_a_new_sheet(opened, tmp_path):
    write_master(tmp_path, "essai", [text("titre", "# Un sujet court")])
    sheets = [Sheet(Course(tmp_path).assignment("essai"), name) for name in ("Ana", "Léo", "Zoé")]
    # A browser that can start each on a right-hand page adds two empty ones.
    assert sheets_of(opened(subjects_page(sheets, is_large=False))) in (3, 5)


def test_each_feedback_starts_on_a_new_sheet_and_fits(opened, tmp_path):
    copies = graded_class(tmp_path / "course")
    assignment = Course(tmp_path / "course").assignment(GRADED_STAGE)
    for is_large in (False, True):
        page = as_printed(opened(feedback_document(copies, assignment, 1, is_large=is_large)))
        assert page.evaluate(OVERFLOWING) == []
        expect(page.locator("article").last).to_have_css("break-before", "right")
