"""nbgrader's whole round in the teacher's JupyterLab, with this grader behind its buttons."""

import getpass
import json
import re

from playwright.sync_api import expect

from tests.browser.lab import PATIENCE_SECONDS, student_server
from tests.grading.copies import Copy, grade, new_course, program, read_csv, solution, write_folder

STAGE = "03_vote"
ESSAY = "Un k **impair**. <img src=x onerror='window.hijacked = true'>"


def press(page, row, action):
    """Click one of Formgrader's icons, and return what its dialog says."""
    page.locator("#main-table tr", has_text=row).locator(f".{action} a").click()
    dialog = page.locator("#success-modal, #error-modal")
    expect(dialog).to_be_visible()
    said = dialog.inner_text()
    assert dialog.get_attribute("id") == "success-modal", said
    page.reload()
    return said


def fetch_and_submit(lab, home, exchange):
    with student_server(home, "--exchange", str(exchange)) as address:
        lab.goto(address)
        lab.wait_for_function("window.jupyterapp?.commands.hasCommand('nbgrader:open-assignment-list')")
        lab.evaluate("async () => { await jupyterapp.restored; }")
        lab.locator(".jp-Notebook").wait_for()
        assert not lab.evaluate("jupyterapp.commands.hasCommand('nbgrader:open-formgrader')")
        lab.evaluate("() => { jupyterapp.commands.execute('nbgrader:open-assignment-list'); }")
        lab.locator("#released_assignments_list button").click()
        submit = lab.locator("#fetched_assignments_list .item_status button").first
        expect(submit).to_be_visible()
        fetched = home / "travail" / STAGE / f"{STAGE}.ipynb"
        text = fetched.read_text()
        links = re.findall(r"\]\(([^)]+\.ipynb)\)", text)
        assert "BEGIN SOLUTION" not in text and {(fetched.parent / link).exists() for link in links} == {True}
        fetched.unlink()
        copy = Copy(STAGE)
        copy.notebook = json.loads(text)
        copy.cells = copy.notebook["cells"]
        for name in ("element_majoritaire", "vote"):
            copy.set(name, solution(STAGE, name))
        copy.set("redaction_choix_de_k", ESSAY).paste("vote").set("prediction_kpp", "exit()")
        fetched.with_name("mon devoir (1).ipynb").write_bytes(bytes(copy))
        fetched.with_name("EP07_01.py").write_text(program(STAGE, "EP07_01"))
        submit.click()
        expect(lab.locator("#submitted_assignments_list")).to_contain_text(STAGE)
        lab.close()


def test_from_release_to_a_manual_mark(browser, tmp_path):
    course = new_course(tmp_path / "course")
    student = getpass.getuser()
    (tmp_path / "student").mkdir()
    with (
        student_server(tmp_path, "--teacher", "course") as address,
        browser.new_context(locale="en-US") as context,
    ):
        base = address.partition("/?")[0]
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        # Formgrader's own pages ask the network for MathJax.
        context.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        page = context.new_page()
        page.goto(address)

        page.goto(f"{base}/formgrader/manage_assignments")
        press(page, STAGE, "release")
        fetch_and_submit(context.new_page(), tmp_path / "student", course / "exchange")

        press(page, STAGE, "collect")
        assert (course / "submitted" / student / STAGE / "EP07_01.py").exists()
        page.goto(f"{base}/formgrader/manage_submissions/{STAGE}")
        assert "repaired, 9 / 20, 3 left to mark" in press(page, student, "autograde")
        expect(page.locator("#main-table .status")).to_have_text("needs manual grading")

        page.goto(f"{base}/formgrader/gradebook/{STAGE}/{STAGE}")
        page.goto(base + page.get_by_text("Submission #1").get_attribute("href"))
        expect(page.locator("#test_vote")).to_have_attribute("placeholder", "5")
        expect(page.locator("pre", has_text="Un k **impair**.")).to_be_visible()
        assert page.evaluate("window.hijacked") is None
        for field, text in (
            ("redaction_choix_de_k", "2,5"),
            ("redaction_choix_de_k-comment", "Et si k = 1 ?"),
        ):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(f"#{field}").press_sequentially(text)
                page.locator(f"#{field}").blur()

        # A copy that came by mail has no address in the exchange.
        by_mail = write_folder(tmp_path / "mail", {"Élève 02.ipynb": Copy(STAGE).solved()})
        assert grade(course, STAGE, by_mail).returncode == 0
        page.goto(f"{base}/formgrader/manage_submissions/{STAGE}")
        expect(page.locator("#main-table tr", has_text=student).locator(".score")).to_have_text("11.5 / 20")
        expect(page.locator("#main-table tr", has_text="Élève 02").locator(".student-name")).to_have_text(
            "Élève 02,"
        )
        page.goto(f"{base}/formgrader/manage_assignments")
        expect(page.locator("#main-table tr", has_text=STAGE).locator(".num-submissions")).to_have_text("2")
        press(page, STAGE, "generate-feedback")
        assert "Eleve-02" in press(page, STAGE, "release-feedback")

    (released,) = course.glob("exchange/*/feedback/*.html")
    assert "Et si k = 1" in released.read_text()
    (row,) = (
        each for each in read_csv(course / "results" / STAGE / "grades.csv") if each["student"] == student
    )
    assert (row["score"], row["redaction_choix_de_k"]) == ("11.5", "2.5")
