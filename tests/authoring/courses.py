"""Courses of one exercise, as a newcomer writes them."""

import contextlib

from autograder import TestSuite
from autograder.cli import main
from autograder.run.execute import run_trusted
from tests.grading.courses import cell, check, notebook


def write_course(folder, name, solution, draw="", options="", above=()):
    """`draw` is an expression of `rng` and `size`. With none, the exercise has no module."""
    is_program = not solution.startswith(("def ", "class "))
    head, body = (f"%%writefile {name}.py", solution) if is_program else solution.split("\n", 1)
    cells = [
        cell("setup", "from autograder import TestSuite", locked=True),
        *above,
        cell(name, f"{head}\n### BEGIN SOLUTION\n{body}\n### END SOLUTION", solution=True),
        check(
            f"test_{name}", f'TestSuite("{name}.py").run()' if is_program else f"TestSuite({name}).run()", 4
        ),
    ]
    for each in ("source/algo", "exercises", "casos"):
        (folder / each).mkdir(parents=True, exist_ok=True)
    (folder / "source/algo/algo.ipynb").write_text(notebook(cells))
    if draw:
        module = f"EXERCISE = Exercise(name={name!r}, draw=lambda rng, size: ({draw}), {options})"
        (folder / f"exercises/{name}.py").write_text(f"from autograder.authoring import *\n{module}\n")
    return folder


def run(folder, *arguments):
    with contextlib.chdir(folder):
        return main(list(map(str, arguments)))


def report_on(folder, code, edits=()):
    """The report of a student who has written this function."""
    for old, new in dict(edits).items():
        assert old in code
        code = code.replace(old, new)
    namespace = {}
    run_trusted(code, f"<{code}>", namespace)
    with contextlib.chdir(folder):
        return TestSuite(namespace[code[4 : code.index("(")]]).evaluate()
