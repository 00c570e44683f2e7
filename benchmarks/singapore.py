"""Make a course out of the five questions of a public set of real students' answers.

The set is `data.zip` in the repository githubhuyang/refactory: answers by 361 students of the National
University of Singapore (Hu and others, ASE 2019; LGPL-3.0). None of it is in this project. Each exercise
gets the set's own solution and a plain `draw`, and lists no step and no mistake.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import nbformat

POINTS = 4
BIRTHDAYS = """
    months, days = ["May", "June", "July", "August"], ["14", "15", "16", "17", "18", "19"]
    birthdays = tuple((rng.choice(months), rng.choice(days)) for _ in range(rng.randint(1, 2 * size)))
"""
# The body of each function's `draw(rng, size)`, by the number of its question.
DRAWS = {
    1: {
        "search": """
    items = sorted(rng.randint(-10, 20) for _ in range(rng.randint(0, 2 * size)))
    return rng.randint(-12, 22), rng.choice([list, tuple])(items)
"""
    },
    2: {
        "unique_day": f"{BIRTHDAYS}    return rng.choice(days), birthdays\n",
        "unique_month": f"{BIRTHDAYS}    return rng.choice(months), birthdays\n",
        "contains_unique_day": f"{BIRTHDAYS}    return rng.choice(months), birthdays\n",
    },
    3: {
        "remove_extras": """
    return ([rng.randint(0, 2 * size) for _ in range(rng.randint(0, 3 * size))],)
"""
    },
    4: {
        "sort_age": """
    ages = rng.sample(range(1, 90), rng.randint(0, 2 * size))
    return ([(rng.choice("MF"), age) for age in ages],)
"""
    },
    5: {
        "top_k": """
    items = [rng.randint(0, 20) for _ in range(rng.randint(1, 3 * size))]
    return items, rng.randint(0, len(items))
"""
    },
}


def stage_of(question: int) -> str:
    return f"question_{question}"


def write_course(data: Path, course: Path, questions: Sequence[int]) -> None:
    """Write the masters and the exercises of these questions. `data` is the unpacked set."""
    (course / "exercises").mkdir(parents=True)
    (course / "course.toml").write_text('language = "en"\n')
    for question in questions:
        code = data / stage_of(question) / "code"
        given = "".join(path.read_text("utf-8") for path in code.glob("global.py"))
        cells = [cell("given", given or "pass", locked=True)]
        solutions = cells_of((code / "reference" / "reference.py").read_text("utf-8"), question)
        for name, draw in DRAWS[question].items():
            heading, _, body = solutions[name].strip().partition("\n")
            solution = f"{heading}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
            cells.append(cell(name, solution, solution=True))
            test = f"from autograder import TestSuite\nTestSuite({name}).run()"
            cells.append(cell(f"test_{name}", test, grade=True, locked=True, points=POINTS))
            module = f"from autograder.authoring import Exercise\n\ndef draw(rng, size):{draw}\n"
            (course / "exercises" / f"{name}.py").write_text(
                f"{module}EXERCISE = Exercise(name={name!r}, draw=draw)\n"
            )
        master = course / "source" / stage_of(question) / f"{stage_of(question)}.ipynb"
        master.parent.mkdir(parents=True)
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), master)


def cells_of(file: str, question: int) -> dict[str, str]:
    """Share a student's file among the question's cells, by function name.

    A helper goes with the function below it. Blank lines stand for the other cells, to keep the numbering.
    """
    names = list(DRAWS[question])
    cells: dict[str, str] = {}
    pending, lines_above = "", 0
    for piece in re.split(r"(?m)^(?=def )", file):
        pending += piece
        name = next((name for name in names if re.match(rf"def {name}\b", piece)), "")
        if name and len(names) > 1:
            cells[name] = "\n" * lines_above + pending
            pending, lines_above = "", lines_above + pending.count("\n")
    if pending:
        last = next(reversed(cells), names[0])
        cells[last] = cells.get(last, "") + pending
    return cells


def cell(name: str, source: str, **roles: object) -> nbformat.NotebookNode:
    marks = {"grade": False, "solution": False, "locked": False, "task": False, **roles}
    metadata = {"nbgrader": {**marks, "grade_id": name, "schema_version": 3}}
    made: nbformat.NotebookNode = nbformat.v4.new_code_cell(source, id=name, metadata=metadata)
    return made
