"""Time the desk on a large class, and count the keys and clicks that marking a small one takes.

    python -m benchmarks.desk               # 30 students marked by keyboard, then 300 timed

The written answers of 03_vote are drawn at random, all different, and each says which items it deserves.
The desk is driven in Chromium. Formgrader's count is its shortest way, from its own shortcuts: the points,
then Ctrl+. to the same field of the next copy, which counts as one key, as Alt+T does at the desk.
"""

import argparse
import json
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

from playwright.sync_api import Page, sync_playwright

from autograder.course import Course
from autograder.course.scales import closed_cell, items_of, keys_of
from benchmarks.grading import lay_course, timed

STAGE = "03_vote"
TARGET_MS = 100
# The chances that an item is right, and that a faulty answer gets one of these comments.
RIGHT, COMMENTED = 0.7, 0.5
COMMENTS = ["Justifiez à partir des voix des voisins.", "Relisez la règle d'égalité du cours."]
# From the score, past the extra credit, to the comment, and back.
TABS_TO_COMMENT = 4
NEXT_ANSWER = """async () => {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "t", altKey: true, bubbles: true }));
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    const shown = performance.now() - start;
    while (!document.querySelector("#saving.saved")) await new Promise((on) => setTimeout(on, 2));
    return [shown, performance.now() - start];
}"""


def write_answers(course: Path) -> None:
    """Give each copy written answers of its own, which name the items that they deserve."""
    assignment = Course(course).assignment(STAGE)
    for number, path in enumerate(sorted(course.glob(f"submitted/*/{STAGE}/*.ipynb"))):
        rng, notebook = Random(number), json.loads(path.read_bytes())
        cells = {cell["metadata"].get("nbgrader", {}).get("grade_id"): cell for cell in notebook["cells"]}
        for question in (each for each in assignment.questions if each.manual):
            items = items_of(assignment, question.id)
            count = sum(not item.is_closed for item in items)
            right = [place for place in range(1, count + 1) if rng.random() < RIGHT]
            cells[question.id]["source"] = f"Réponse de la copie {number}. Critères : {right}"
            if closed := closed_cell(assignment, question.id):
                keys = keys_of(assignment)[closed].items()
                cells[closed.name]["source"] = "\n".join(f"{name} = {key.value!r}" for name, key in keys)
        path.write_text(json.dumps(notebook), "utf-8")


@contextmanager
def desk(home: Path, count: int) -> Iterator[Page]:
    """Grade a class of `count` students, and open its marking screen."""
    write_answers(lay_course(home / "course", STAGE, count))
    timed(home / "course", "autograder", "grade", STAGE)
    server: Any = import_module("tests.browser.lab").student_server
    with server(home, "--teacher", "course") as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        page.locator("nav").wait_for()
        start = time.perf_counter()
        page.evaluate(f"location.hash = 'class=&stage={STAGE}&view=question'")
        page.locator(".answer pre").first.wait_for()
        print(f"{count} students: the first question opens in {time.perf_counter() - start:.1f} s")
        yield page


def keys_that_mark(right: list[int], open_items: int) -> list[str]:
    """The fewest keys that tick the items numbered `right`, of those left to the teacher, and go on."""
    if len(right) == open_items:
        return ["Alt+t"]
    if not right:
        return ["Alt+r"]
    return [*(f"Alt+{number}" for number in right), "Enter"]


def count_keys(page: Page) -> None:
    """Mark the whole class, and print the keys and clicks that it took, here and in Formgrader."""
    rng, ours, theirs = Random(0), Counter[str](), Counter[str]()
    while not page.locator("#finished").count():
        # Code that was handed to the teacher is left to them.
        found = re.search(r"Critères : (\[.*\])", page.locator(".answer").inner_text())
        right = json.loads(found[1]) if found else []
        question, rank = page.locator("#question").input_value(), page.locator("#rank").inner_text()
        open_items = page.locator(".item:not(:has(small))").count()
        if len(right) < open_items and rng.random() < COMMENTED:
            comment = rng.choice(COMMENTS)
            theirs["comments"] += TABS_TO_COMMENT + len(comment)
            if (given := page.locator(".suggestions button", has_text=comment)).count():
                given.click()
                ours["comments"] += 1
            else:
                page.keyboard.press("Alt+c")
                page.keyboard.type(comment)
                page.keyboard.press("Escape")
                ours["comments"] += len(comment) + 2
        keys = keys_that_mark(right, open_items)
        worth = [float(text.replace(",", ".")) for text in page.locator(".item b").all_inner_texts()]
        ticked = page.locator(".item[aria-pressed=true] b").all_inner_texts()
        points = sum(worth[place - 1] for place in right) + sum(
            float(each.replace(",", ".")) for each in ticked
        )
        ours["marks"] += len(keys)
        theirs["marks"] += len(f"{points:g}") + 1
        for key in keys:
            page.keyboard.press(key)
        page.wait_for_function(
            """([question, rank]) => document.querySelector("#finished")
            || (!document.querySelector("[inert]") && (document.querySelector("#question").value !== question
            || document.querySelector("#rank").textContent !== rank))""",
            arg=[question, rank],
        )
    print(f"Keys and clicks for the marks: {ours['marks']} at the desk, {theirs['marks']} in Formgrader")
    print(f"With the comments: {ours.total()} at the desk, {theirs.total()} in Formgrader")


def time_marks(page: Page, course: Path) -> bool:
    """Print how long marks and results take. Return whether the next answer always showed in time."""
    shown, saved = zip(*(page.evaluate(NEXT_ANSWER) for _ in range(50)), strict=True)
    print(f"The next answer shows in {statistics.median(shown):.0f} ms, {max(shown):.0f} ms at worst")
    print(f"A mark is saved in {statistics.median(saved):.0f} ms, {max(saved):.0f} ms at worst")
    for name in ("The first time", "After one more mark"):
        page.evaluate(NEXT_ANSWER)
        start = time.perf_counter()
        page.request.get(page.url.partition("#")[0] + f"/files/-/{STAGE}/marks.xlsx", timeout=0)
        print(f"{name}, all the results are written in {time.perf_counter() - start:.1f} s")
    students = json.loads((course / "results" / STAGE / "results.json").read_bytes())["students"]
    question = page.locator("#question").input_value()
    assert sum(student["questions"][question] is not None for student in students) == 52
    return bool(max(shown) < TARGET_MS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", type=int, default=300)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, desk(Path(scratch), 30) as page:
        count_keys(page)
    with tempfile.TemporaryDirectory() as scratch, desk(Path(scratch), options.students) as page:
        return 0 if time_marks(page, Path(scratch, "course")) else 1


if __name__ == "__main__":
    sys.exit(main())
