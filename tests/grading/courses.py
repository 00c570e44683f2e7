"""A small course whose master a test can rewrite, and a teacher's hand in its gradebook."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.grading.copies import ROOT

STAGE = "essai"
NEXT_STAGE = "suite"
# A red square.
PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="


def cell(name, source, kind="code", points=None, **roles):
    marks = {"grade": points is not None, "solution": False, "locked": False, "task": False, **roles}
    marks |= {"grade_id": name, "schema_version": 3, **({} if points is None else {"points": points})}
    fields = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "id": name, "metadata": {"nbgrader": marks}, "source": source, **fields}


def answer(name, body):
    return cell(
        name, f"def {name}(x):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION", solution=True
    )


def check(name, source, points):
    return cell(name, source, points=points, locked=True)


def written(name, points):
    return cell(name, "Le corrigé secret.", "markdown", points, solution=True)


def notebook(cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(
        {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    )


def write_master(course, cells, stage=STAGE):
    (course / "source" / stage).mkdir(parents=True, exist_ok=True)
    (course / "source" / stage / f"{stage}.ipynb").write_text(notebook(cells))
    (course / "nbgrader_config.py").write_bytes((ROOT / "nbgrader_config.py").read_bytes())


def filled(cells, **answers):
    """The master's cells with these answers in place of its own, and no hidden test."""
    return notebook(
        [
            {**each, "source": answers.get(each["id"], "")}
            if each["metadata"]["nbgrader"]["solution"]
            else {**each, "source": each["source"].partition("### BEGIN HIDDEN")[0]}
            for each in cells
        ]
    )


def text(name, source):
    return cell(name, source, "markdown", locked=True)


SCALE = """Le corrigé secret.

=== BEGIN MARK SCHEME ===
- 1 `idee`: L'idée est juste.
- 3 `preuve`: Elle est prouvée.
=== END MARK SCHEME ==="""
MASTER = [
    text("titre", "# Essai"),
    text("enonce_double", "## Question 1 · Le double (2 points)"),
    answer("double", "return 2 * x"),
    check("test_double", "assert double(2) == 4", 2),
    text("enonce_pourquoi", "## Question 2 · Pourquoi (4 points)\n\nPourquoi ce résultat ?"),
    cell("pourquoi", SCALE, "markdown", 4, solution=True),
]
NEXT_MASTER = [
    text("titre_suite", "# Suite"),
    answer("triple", "return 3 * x"),
    check("test_triple", "assert triple(2) == 6", 2),
    written("ensuite", 4),
]


def term_course(course):
    """Two stages, each with 2 points of code and 4 of prose."""
    write_master(course, MASTER)
    write_master(course, NEXT_MASTER, NEXT_STAGE)
    (course / "release" / STAGE).mkdir(parents=True)
    blank = filled(MASTER, double="def double(x):\n    pass", pourquoi="Votre réponse.")
    (course / "release" / STAGE / f"{STAGE}.ipynb").write_text(blank)
    return course


def copy(prose, stage=STAGE, code="x + x"):
    """A copy of one of `term_course`'s stages."""
    if stage == STAGE:
        return filled(MASTER, double=f"def double(x):\n    return {code}", pourquoi=prose)
    return filled(NEXT_MASTER, triple=f"def triple(x):\n    return x + {code}", ensuite=prose)


def nbgrader(course, *arguments):
    command = [str(Path(sys.executable).with_name("nbgrader")), *arguments]
    return subprocess.run(command, cwd=course, capture_output=True, text=True, timeout=300)


def query(course, statement, *values):
    with closing(sqlite3.connect(course / "gradebook.db")) as book, book:
        return book.execute(statement, values).fetchall()


def mark_by_hand(course, student, question, points=None, comment=None):
    """The rows that Formgrader changes."""
    own = """cell_id IN (SELECT id FROM base_cell WHERE name = ?) AND notebook_id IN (
        SELECT n.id FROM submitted_notebook n JOIN submitted_assignment a ON n.assignment_id = a.id
        WHERE a.student_id = ?)"""
    if points is not None:
        change = "manual_score = ?, needs_manual_grade = 0"
        query(course, f"UPDATE grade SET {change} WHERE {own}", points, question, student)
    if comment:
        query(course, f"UPDATE comment SET manual_comment = ? WHERE {own}", comment, question, student)
