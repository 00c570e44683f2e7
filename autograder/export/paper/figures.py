"""Compute the figures and the results that a subject prints.

A given cell or an illustration is run without the solutions, so what it shows cannot give one away. If it
needs an answer of the student's, it is not run, and shows nothing.

When a question rests on such a result, the author chooses what to show, in the wording for paper:

    {% paper %}
    ```python run
    print(mean(marks))
    ```
    {% end %}

That block is run after the given code and the solutions above it. Its result is printed, and never its code.
"""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.slots import Role, Slot
from autograder.export.paper.outputs import Output, outputs_of
from autograder.export.paper.prose import code_to_run
from autograder.model import CannotGrade
from autograder.notebook import Cell, as_python, statements_in
from autograder.run.inspection import global_names, imported_modules, names_bound, parse

GRADER = "autograder"
MAGIC = re.compile(r"^[%!].*\n?", re.MULTILINE)
SCRIPT = re.compile(r"<script\b.*?</script>", re.DOTALL | re.IGNORECASE)


def given_code(assignment: Assignment, code: str) -> str:
    """Given code, less what is for the screen: magics, the grader, and the message that all is ready."""
    if code.lstrip().startswith("%%"):
        return code
    code = code if parse(code) else MAGIC.sub("", code)
    graders, is_preparation = _graders_names(assignment), _imports_the_grader(code)
    kept = []
    for statement in statements_in(code):
        is_message = is_preparation and statement.lstrip().startswith("print(")
        if not (is_message or _imports_the_grader(statement) or _variables_read(statement) & graders):
            kept.append(statement)
    return "\n".join(kept).strip("\n")


def results_of_cells(assignment: Assignment, released: Sequence[Cell]) -> dict[Slot, Markup]:
    """What each given cell and illustration shows, if it needs none of the student's answers."""
    runs = _cells_that_need_no_answer(assignment, released)
    # A process takes a second or two, so none is started for cells that only prepare.
    while runs and not _may_show(*runs[-1]):
        runs.pop()
    results = {}
    for (slot, _), output in zip(runs, _run(assignment, runs), strict=True):
        # A missing name comes from a cell that was not run, such as an answer or a test.
        if not (output.error.startswith("NameError") or slot.master.written_file):
            results[slot] = _checked(assignment, slot, output)
    return results


def _cells_that_need_no_answer(assignment: Assignment, released: Sequence[Cell]) -> list[tuple[Slot, str]]:
    """The given cells and the illustrations, each with the part of its code that can run with no answer."""
    from_answers: set[str] = set()
    programs: set[str] = set()
    runs = []
    for slot, cell in zip(assignment.slots, released, strict=True):
        if slot.role is Role.PROGRAM:
            programs.add(Path(cell.written_file).stem)
        elif slot.role in (Role.CODE, Role.CLOSED):
            from_answers |= _variables_set(slot.solution)
        elif slot.role in (Role.GIVEN, Role.ILLUSTRATION):
            code = given_code(assignment, cell.source)
            if programs.intersection(re.findall(r"[\w-]+", code)):
                from_answers |= global_names(as_python(code))
            elif (_variables_read(code) - names_bound(as_python(code))) & from_answers:
                from_answers |= _variables_set(code)
                # The cells below may rely on its imports.
                runs.append((slot, _imports_in(code)))
            else:
                runs.append((slot, code))
    return runs


def results_of_blocks(assignment: Assignment) -> dict[Slot, dict[str, Markup]]:
    """What each block to run shows, by its text cell and then by its code."""
    runs = []
    for slot in assignment.slots:
        if slot.role in (Role.GIVEN, Role.CODE, Role.PROGRAM):
            runs.append((slot, slot.master.source))
        elif slot.role is Role.TEXT:
            runs += [(slot, code) for code in code_to_run(slot.master)]
    while runs and runs[-1][0].role is not Role.TEXT:
        runs.pop()
    results: dict[Slot, dict[str, Markup]] = {}
    for (slot, code), output in zip(runs, _run(assignment, runs), strict=True):
        if slot.role is Role.TEXT:
            results.setdefault(slot, {})[code] = _checked(assignment, slot, output)
    return results


def _run(assignment: Assignment, runs: Sequence[tuple[Slot, str]]) -> list[Output]:
    if not runs:
        return []
    cells = [code for _, code in runs]
    return outputs_of(Course(assignment.root), assignment.stage, cells, assignment.masters_files)


def _checked(assignment: Assignment, slot: Slot, output: Output) -> Markup:
    """An output as it is printed, with no script. An error is refused: the subject would lack a figure."""
    if output.error:
        raise CannotGrade(f"{assignment.place(slot)} raises {output.error}")
    return Markup(SCRIPT.sub("", str(output.html)))


def _may_show(slot: Slot, code: str) -> bool:
    """Whether a cell does more than write a file, import, define and assign."""
    if slot.master.written_file:
        return False
    tree = parse(as_python(code))
    silent = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef | ast.Assign
    return tree is not None and not all(isinstance(each, silent) for each in tree.body)


def _graders_names(assignment: Assignment) -> set[str]:
    """The names that a master imports from the grader, such as `TestSuite`."""
    code = (as_python(cell.source) for cell in assignment.master.cells if cell.kind == "code")
    imports = (statement for cell in code for statement in statements_in(_imports_in(cell)))
    return {GRADER, *(name for each in imports if _imports_the_grader(each) for name in global_names(each))}


def _imports_the_grader(code: str) -> bool:
    return any(name.partition(".")[0] == GRADER for name in imported_modules(as_python(code)))


def _imports_in(code: str) -> str:
    """The top-level imports of some code, alone."""
    tree = parse(as_python(code))
    statements = tree.body if tree else []
    return "\n".join(
        ast.unparse(each) for each in statements if isinstance(each, ast.Import | ast.ImportFrom)
    )


def _variables_set(code: str) -> set[str]:
    """The global names that some code assigns or defines, without those that it imports."""
    return global_names(as_python(code)) - global_names(_imports_in(code))


def _variables_read(code: str) -> set[str]:
    """The variables that some code reads. An attribute of the same name, as in `table.sort`, is not one."""
    nodes = ast.walk(parse(as_python(code)) or ast.Pass())
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
