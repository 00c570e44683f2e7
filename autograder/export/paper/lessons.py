"""Make a lesson's page: its text, its code and the results, among which quizzes and simulators still work."""

import ast
import re

from markupsafe import Markup

from autograder.course import Course
from autograder.export.paper.listings import listing
from autograder.export.paper.outputs import Output, outputs_of
from autograder.export.paper.prose import prose
from autograder.export.paper.rendering import render
from autograder.export.site.material import files_beside_lessons, stage_of_lesson
from autograder.model import CannotGrade
from autograder.notebook import Cell, headings
from autograder.run.inspection import parse

# An error is shown as in Jupyter, since a lesson may fail on purpose. These are never meant.
MISSING = re.compile(r"(ModuleNotFound|Import)Error\b")


def lessons_of(course: Course, stage: str) -> list[str]:
    """The names of the lessons that go with a stage. The one that bears the stage's name comes last."""
    course.assignment(stage)
    names = [name for name in course.lessons if stage_of_lesson(name, course.assignments) == stage]
    return sorted(names, key=lambda name: name == stage)


def lesson_page(course: Course, name: str, *, is_large: bool) -> str:
    """The page of `notebooks/NAME.ipynb`."""
    notebook, place = course.lesson(name), f"notebooks/{name}.ipynb"
    code = [cell.source for cell in notebook.cells if cell.kind == "code"]
    outputs = iter(outputs_of(course, place, code, files_beside_lessons(course.root, [notebook])))
    blocks, quizzes = [], []
    for rank, cell in enumerate(notebook.cells, 1):
        if cell.kind == "markdown":
            blocks.append(prose(cell, course.root / "notebooks", is_large=is_large))
        elif cell.kind == "code":
            output = next(outputs)
            if MISSING.match(output.error):
                raise CannotGrade(f"{place}, cell {cell.id or rank} raises {output.error}")
            # The call that draws a figure teaches nothing.
            if cell.source.strip() and not _only_displays(cell, output):
                blocks.append(listing(cell.source, "python"))
            blocks.append(output.html)
            quizzes += _unfolded_quizzes(output)
    title = next(filter(None, headings(notebook.cells)), name)
    return render(
        "lesson.html", title=title, blocks=blocks, quizzes=quizzes, has_code=bool(code), is_large=is_large
    )


def _only_displays(cell: Cell, output: Output) -> bool:
    """Whether a cell is a single call that shows a figure, a quiz or a simulator, and nothing else."""
    tree = parse(cell.source)
    if tree is None or output.text or output.error or not output.items:
        return False
    statements = [each for each in tree.body if not isinstance(each, ast.Import | ast.ImportFrom)]
    return len(statements) == 1 and isinstance(statements[0], ast.Expr)


def _unfolded_quizzes(output: Output) -> list[Markup]:
    """The parts of an output that fold their answers away, with these in sight: paper cannot be clicked."""
    parts = (item.get("html", "") for item in output.items)
    folded = [part for part in parts if "<details" in part and "<script" not in part]
    return [Markup(part.replace("<details", "<details open")) for part in folded]
