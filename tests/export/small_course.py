"""A course in English on another subject, with no package, no contents page and hand-written cases."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ANSWER = "%%writefile double.py\nprint(2 * int(input()))"


def _graded(name, source, **marks):
    marks = {
        "grade": False,
        "solution": False,
        "locked": False,
        "schema_version": 3,
        "grade_id": name,
    } | marks
    return new_code_cell(source, id=name, metadata={"nbgrader": marks})


def _write(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=list(cells), metadata={"kernelspec": kernel}), path)


def small_course(root, remark="First edition."):
    for stage, name, factor in (("1_twice", "double", 2), ("2_thrice", "triple", 3)):
        solution = f"### BEGIN SOLUTION\nprint({factor} * int(input()))  # secret\n### END SOLUTION"
        _write(
            root / "source" / stage / f"{stage}.ipynb",
            new_markdown_cell(f"# Write {name}\n\n{remark}", id="title"),
            new_code_cell("from autograder import TestSuite", id="start"),
            _graded(name, f"%%writefile {name}.py\n{solution}", solution=True),
            _graded(f"test_{name}", f"TestSuite('{name}.py').run()", grade=True, locked=True, points=2),
        )
        (root / "casos").mkdir(exist_ok=True)
        (root / "casos" / f"{name}.cases").write_text(f"case=seven\ninput=7\noutput={7 * factor}\n")
    _write(
        root / "notebooks" / "1_twice.ipynb",
        new_markdown_cell(
            f"# Doubling\n\n{remark} See [the task](../release/1_twice/1_twice.ipynb), "
            "then [tripling](../release/2_thrice/2_thrice.ipynb).",
            id="title",
        ),
        new_code_cell("from tools import shout\nshout(open('words.txt').read())", id="try"),
    )
    (root / "notebooks" / "words.txt").write_text("twice")
    (root / "notebooks" / "marks.csv").write_text("secret")
    (root / "tools.py").write_text("def shout(text):\n    return text.upper()\n")
    (root / "course.toml").write_text('language = "en"\n')
    return root
