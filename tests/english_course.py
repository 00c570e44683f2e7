"""A small course with no French in it, its class's copies, and a way to spot another language's sentences."""

import html
import json
import re
import subprocess
import sys
from functools import cache
from string import Formatter

from babel.messages.pofile import read_po

from autograder.messages import LANGUAGES, LOCALES
from tests.grading.copies import moodle, zipped
from tests.grading.courses import cell, check, text, write_master

STAGE = "sums"
HALF = "def half(numbers):\n    ### BEGIN SOLUTION\n    return sum(numbers) / 2\n    ### END SOLUTION"
TWICE = "%%writefile twice.py\n### BEGIN SOLUTION\nprint(2 * int(input()))\n### END SOLUTION"
MASTER = [
    text("title", "# Sums"),
    cell("start", "from autograder import TestSuite", locked=True),
    text("about_half", "## Q1 · half (1.5 points)\n\nHalve a total."),
    cell("half", HALF, solution=True),
    check("test_half", "TestSuite(half).run()", 1.5),
    text("about_twice", "## Q2 · twice (2 points)\n\nDouble a value."),
    cell("twice", TWICE, solution=True),
    check("test_twice", 'TestSuite("twice.py").run()', 2),
    text("about_why", "## Q3 · why (1 point)\n\nWhy so?"),
    cell("why", "Because.", "markdown", 1, solution=True),
]
EXERCISES = """\
from autograder.authoring import Exercise, Mistake, Rule, Step

EXERCISES = [
    Exercise(
        name="half",
        draw=lambda rng, size: ([rng.randint(1, 20) for _ in range(size + 1)],),
        steps=[Step("divide", "dividing", "Which division?")],
        rules=[Rule("odd totals", "divide", [Mistake("floor", "Keep halves.", {"/ 2": "// 2"})])],
        right={},
    ),
    Exercise(
        name="twice",
        draw=lambda rng, size: f"{rng.randint(3, 30 * size)}\\n",
        steps=[Step("double", "doubling", "Times what?")],
        rules=[Rule("doubles", "double", [Mistake("plus", "Multiply.", {"2 * ": "2 + "})])],
        right={},
    ),
]
"""
RIGHT = {
    "half": "def half(numbers):\n    return sum(numbers) / 2",
    "twice": "%%writefile twice.py\nprint(2 * int(input()))",
}
ANSWERS = {
    "Ada": {**RIGHT, "why": "It halves."},
    "Bob": {"half": RIGHT["half"].replace("/", "//"), "twice": RIGHT["twice"].replace("()", "('n?')")},
    "Cy": {"half": RIGHT["half"].replace("sum", "summ"), "twice": "%%writefile twice.py\nprint(2 *"},
    "Di": {"half": RIGHT["half"].replace("half", "Half"), "twice": "print(2 * int(input()))"},
    "Ed": {
        "half": "def half(numbers):\n    numbers.pop()\n    print(1.5)",
        "twice": "%%writefile twice.py\n1",
    },
    "Flo": {},
}


def autograder(folder, *arguments):
    command = [sys.executable, "-m", "autograder", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=300)


def succeeding(folder, *arguments):
    done = autograder(folder, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_course(folder, language):
    write_master(folder, MASTER, STAGE)
    (folder / "course.toml").write_text(f'language = "{language}"\n')
    (folder / "exercises").mkdir()
    (folder / "exercises/sums.py").write_text(EXERCISES)
    succeeding(folder, "build")
    return folder


def answered(notebook, answers):
    content = json.loads(notebook.read_bytes())
    for each in content["cells"]:
        each["source"] = answers.get(each["metadata"].get("nbgrader", {}).get("grade_id"), each["source"])
    return json.dumps(content)


def class_archive(course, **others):
    released = course / "release" / STAGE / f"{STAGE}.ipynb"
    copies = {name: {"sums.ipynb": answered(released, answers)} for name, answers in ANSWERS.items()}
    return zipped(moodle({**copies, "Gus": {"scan.pdf": "%PDF"}, **others}))


@cache
def pieces(code):
    templates = []
    for path in LOCALES.glob(f"{code}/LC_MESSAGES/*.po"):
        with path.open("rb") as file:
            for message in filter(lambda message: message.id, read_po(file)):
                templates += message.string if message.pluralizable else [message.string]
    return {piece.strip() for template in templates for piece, *_ in Formatter().parse(template)}


def foreign(page, language):
    """What this page says in another language than its own, or with French punctuation."""
    shown = html.unescape(re.sub(r"(?s)<(style|script).*?</\1>|<[^<>]*>", "\n", page))
    own = " ".join(pieces(language))
    others = {piece for code in LANGUAGES for piece in pieces(code) if len(piece) > 5 and piece in shown}
    found = [
        piece
        for piece in others
        if piece not in own and re.search(rf"(?<!\w){re.escape(piece)}(?!\w)", shown)
    ]
    return sorted(found) + re.findall(r"[«»èù]|[^\W\d][ \xa0][:;?!](?=\s)", shown)
