"""Set nbgrader up to turn a master into the students' notebook, with no trace of the solutions."""

import contextlib
import glob
import logging
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor
from traitlets.config.loader import Config, PyFileConfigLoader
from traitlets.utils.importstring import import_item

from autograder import values
from autograder.authoring import Exercise
from autograder.authoring.exercises import Exercises
from autograder.authoring.name_cell import AddNameCell
from autograder.casebook import canonical_name, case_files, find_cases, read_casebook
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.slots import BLANK_LINE, Role
from autograder.messages import LANGUAGES, joined, language, number, say
from autograder.model import CannotGrade, Casebook, FunctionCase, Guide
from autograder.notebook import Cell, as_python, cell_to_json, read_notebook
from autograder.run.inspection import names_read
from autograder.score.checklist import checklist
from autograder.score.points import rounded_to_sum
from autograder.show.kernels import prepare_kernels

REGION = re.compile(r"^([ \t]*)#.*BEGIN SOLUTION.*\n((?:.*\n)*?).*END SOLUTION.*$", re.MULTILINE)
STATED_POINTS = re.compile(
    r"^##+ .*\((?P<stated>(?P<points>\d+([.,]\d+)?)\s(points?|pontos?))\) *$", re.MULTILINE
)
GRADER_IMPORT = re.compile(r"^(?=(from|import) autograder\b)", re.MULTILINE)
TESTED = re.compile(r"""TestSuite\(\s*["']?([\w-]+)""")
# The key under which the steps of a release find the `Assignment`, among nbconvert's resources.
ASSIGNMENT = "autograder"


class ExpandMaster(NbGraderPreprocessor):  # type: ignore[misc]
    """Choose the screen's wording, and put in the questions that a master takes, with their files."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, names = Course(Path(self.config.CourseDirectory.root)), resources["nbgrader"]
        if ASSIGNMENT in resources or names["assignment"] not in course.assignments:
            return nb, resources
        try:
            course.check_releasable(names["assignment"])
            assignment = resources[ASSIGNMENT] = course.assignment(names["assignment"])
            part = Assignment(course.settings, assignment.stage, names["notebook"])
            if part.expanded.cells != part.written.cells:
                nb.cells = as_nbformat_cells(part.expanded.cells)
        except CannotGrade as error:
            raise NbGraderException(error.message) from None
        for origin in part.origins:
            resources["outputs"] = {**origin.masters_files, **resources.get("outputs", {})}
        return nb, resources


def as_nbformat_cells(cells: Sequence[Cell]) -> list[Any]:
    """Copies of these cells as nbformat holds them, which the steps of a release may change."""
    return [nbformat.from_dict(cell_to_json(cell, rank)) for rank, cell in enumerate(cells)]


class ClearToBlanks(ClearSolutions):  # type: ignore[misc]
    """Replace a solution region by its `#>` lines if it has any, and by the usual stub if not."""

    def _replace_solution_region(self, cell: Any, language: str) -> bool:
        def blanks(region: re.Match[str]) -> str:
            lines = [BLANK_LINE.sub(r"\1", line) for line in region[2].split("\n") if BLANK_LINE.match(line)]
            return "\n".join(line.rstrip() for line in lines) if lines else region[0]

        before = cell.source
        if cell.cell_type == "code":
            cell.source = REGION.sub(blanks, before)
        return bool(super()._replace_solution_region(cell, language) or cell.source != before)


class ClearTraces(NbGraderPreprocessor):  # type: ignore[misc]
    """Drop the metadata that running a master leaves: widget state can hold answers, and the rest varies."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        nb.metadata.pop("widgets", None)
        nb.metadata.language_info = {"name": "python"}
        for cell in nb.cells:
            for key in ("execution", "trusted"):
                cell.metadata.pop(key, None)
        return nb, resources


class StatePoints(NbGraderPreprocessor):  # type: ignore[misc]
    """Correct the points in a title such as "## Sorting (4 points)" to the total of the cells below it."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        below = 0.0
        for cell in reversed(nb.cells):
            below += float(cell.metadata.get("nbgrader", {}).get("points", 0))
            if cell.cell_type == "markdown" and (title := STATED_POINTS.search(cell.source)):
                if below and float(title["points"].replace(",", ".")) != round(below, 2):
                    start, end = title.span("stated")
                    cell.source = cell.source[:start] + say("stub.points", count=below) + cell.source[end:]
                below = 0
        return nb, resources


class PrintScales(NbGraderPreprocessor):  # type: ignore[misc]
    """End the text above each answer with its exercise's scale and its rules on arguments and errors.

    They come from the exercise itself, so that the statement and the marks can never differ.
    """

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        assignment = resources.get(ASSIGNMENT)
        exercises = Exercises(Course(assignment.root), assignment.variant).by_name if assignment else {}
        statement = None
        for cell in nb.cells:
            marks = cell.metadata.get("nbgrader", {})
            if cell.cell_type == "markdown" and not marks.get("solution"):
                statement = cell
            exercise = exercises.get(marks.get("grade_id"))
            if assignment and statement and exercise:
                sentences = [_scale_text(exercise, assignment), *_function_rules(exercise, assignment)]
                if text := " ".join(filter(None, sentences)):
                    statement.source = f"{statement.source.rstrip()}\n\n{text}"
            elif assignment and exercise:
                # With no text above it, the answer's own cell states the rules on which it can fail.
                comments = [f"# {rule}" for rule in _function_rules(exercise, assignment) if rule]
                cell.source = "\n".join([*comments, cell.source])
        return nb, resources


class StateLanguage(NbGraderPreprocessor):  # type: ignore[misc]
    """Set the course's language where the notebook imports the grader: students have no course.toml."""

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        is_students = cell.metadata.get("nbgrader", {}).get("solution")
        if language() != LANGUAGES[0] and cell.cell_type == "code" and not is_students:
            lines = f'import autograder\nautograder.use_language("{language()}")\n'
            cell.source = GRADER_IMPORT.sub(lines, cell.source, count=1)
        return cell, resources


def _scale_text(exercise: Exercise, assignment: Assignment) -> str:
    """The sentence that gives an exercise's steps and their points. Empty if it lists no step."""
    maximum, slot = assignment.points(exercise.name), assignment.answers.get(exercise.name)
    if not (maximum and slot and exercise.steps):
        return ""
    lines = checklist(Guide(exercise.steps, scale=exercise.scale))
    worths = rounded_to_sum([maximum * line.worth for line in lines], maximum)
    items = [
        say("scale.item", title=line.title, points=number(worth))
        for line, worth in zip(lines, worths, strict=True)
    ]
    text: str = say("scale.statement", items=", ".join(items))
    earlier = [each for each in assignment.having(Role.CODE) if each.index < slot.index]
    called = names_read(as_python(slot.solution))
    if slot.role is Role.CODE and any(called.intersection(each.functions) for each in earlier):
        text += f" {_worded(assignment, 'scale.earlier')}"
    return text


def _function_rules(exercise: Exercise, assignment: Assignment) -> list[str]:
    """The sentences on what a function's cases ask for besides results. Some may be empty."""
    slot = assignment.answers.get(exercise.name)
    path = find_cases(exercise.name, assignment.cases_home_of(exercise.name), suffixes=[".json"])
    if not (slot and slot.role is Role.CODE and path):
        return []
    try:
        casebook = read_casebook(path)
    except CannotGrade:
        # The build is about to write this file again, or to report it.
        return []
    return [_arguments_rule(casebook, assignment), _errors_rule(casebook, assignment)]


def _arguments_rule(casebook: Casebook, assignment: Assignment) -> str:
    """The sentence that forbids a function to change its arguments. Empty if no case could fail for that."""
    protected = []
    for arguments in casebook.calls:
        protected += [each for at, each in enumerate(arguments) if at not in casebook.in_place]
    if casebook.may_change or not any(map(values.is_mutable, protected)):
        return ""
    return _worded(assignment, "scale.keep-other-arguments" if casebook.in_place else "scale.keep-arguments")


def _errors_rule(casebook: Casebook, assignment: Assignment) -> str:
    """The sentence that names the errors which some cases expect. Empty if none does."""
    answers = [list(case.answers) for case in casebook.cases if isinstance(case, FunctionCase)]
    names = sorted(set(map(values.raised, values.tagged(answers, "raises"))))
    return _worded(assignment, "scale.raises", names=joined(f"`{name}`" for name in names)) if names else ""


def _worded(assignment: Assignment, message_id: str, **values: object) -> str:
    """A sentence that the release adds to a statement. Its wording for paper does not speak of tests."""
    return say("paper." + message_id if assignment.is_on_paper else message_id, **values)


class AttachCases(NbGraderPreprocessor):  # type: ignore[misc]
    """Copy the cases that a notebook tests into its released folder, so that the folder works alone."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        root = Path(self.config.CourseDirectory.root)
        tested = (name for cell in nb.cells for name in TESTED.findall(cell.source))
        files = [file for name in tested for file in case_files(root, canonical_name(name))]
        cases = {str(file.relative_to(root)): file.read_bytes() for file in files}
        resources["outputs"] = {**resources.get("outputs", {}), **cases}
        return nb, resources


def configure_release(c: Config, root: Path, *, with_cases: bool = True) -> None:
    """Add our release steps to nbgrader's settings. A course's nbgrader_config.py calls this.

    Pass `with_cases=False` if the course's cases are installed with the grader, as those of Voisins are.
    """
    Course(root).set_language()
    # nbgrader starts kernels of its own, as for *Validate*, and they need the same settings as ours.
    prepare_kernels()
    c.CourseDirectory.root = str(root)
    c.CourseDirectory.ignore = [*CourseDirectory.ignore.default(), *map(glob.escape, solved_files(root))]
    c.ClearSolutions.code_stub = {"python": f"# {say('stub.code')}\nraise NotImplementedError"}
    c.ClearSolutions.text_stub = say("stub.text")
    stock = GenerateAssignment.preprocessors.default()
    c.GenerateAssignment.preprocessors = [
        ExpandMaster,
        ClearTraces,
        StatePoints,
        PrintScales,
        StateLanguage,
        *([AttachCases] if with_cases else []),
        *(ClearToBlanks if step is ClearSolutions else step for step in stock),
        AddNameCell,
    ]
    # release/ is committed, so it always exists, and nbgrader would otherwise skip the assignment.
    c.GenerateAssignment.force = True


def solved_files(root: Path) -> list[str]:
    """The names of the files beside the masters that hold a solution.

    Running a master writes its solved programs beside it, and nbgrader would release them with the rest.
    """
    masters = [assignment.master for assignment in Course(root).readable_assignments.values()]
    named = {Path(cell.written_file).name for master in masters for cell in master.cells}
    beside = (path for path in root.glob("source/*/*") if path.is_file() and path.suffix != ".ipynb")
    marked = {path.name for path in beside if b"BEGIN SOLUTION" in path.read_bytes()}
    return sorted((named | marked) - {""})


class RelativeCourseDirectory(CourseDirectory):  # type: ignore[misc]
    """Gives nbgrader paths that are relative to the course's root, which must be the current folder.

    nbgrader uses paths as glob patterns. Under a root such as `NSI [2026]`, it would find no notebook,
    and would not recognise the files that it must not release.
    """

    def format_path(
        self, nbgrader_step: str, student_id: str, assignment_id: str, escape: bool = False
    ) -> str:
        path: str = super().format_path(nbgrader_step, student_id, assignment_id, escape)
        root = self.root + os.sep
        return path.removeprefix(re.escape(root) if escape else root)


def release_files(root: Path, stage: str) -> dict[Path, bytes]:
    """What `nbgrader generate_assignment STAGE` would write, without touching release/ or the gradebook."""
    config = _course_config(root)
    with tempfile.TemporaryDirectory() as scratch:
        config.CourseDirectory.assignment_id = stage
        config.CourseDirectory.release_directory = scratch
        config.GenerateAssignment.no_database = True
        log = logging.getLogger(__name__)
        log.setLevel(logging.ERROR)
        try:
            directory = RelativeCourseDirectory(config=config)
            with contextlib.chdir(directory.root):
                GenerateAssignment(coursedir=directory, config=config, log=log).start()
        except NbGraderException as error:
            raise CannotGrade(f"nbgrader cannot release {stage}: {error}") from None
        files = (path for path in Path(scratch).rglob("*") if path.is_file())
        return {root / "release" / path.relative_to(scratch): path.read_bytes() for path in files}


def released_notebook(assignment: Assignment, *, with_scales: bool = True) -> bytes:
    """The students' notebook alone, made in memory by the steps of `generate_assignment`.

    Unlike that command, this serves one variant of a master, and a master that is not saved yet.
    """
    config = _course_config(assignment.root)
    config.PrintScales.enabled = with_scales
    # The master already has the course's header and footer.
    config.IncludeHeaderFooter.enabled = False
    master = assignment.master
    # nbgrader takes a master that names no language for Python.
    kernel = {
        "display_name": "Python 3 (ipykernel)",
        "language": master.language or "python",
        "name": master.kernel,
    }
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": kernel})
    notebook.cells = as_nbformat_cells(master.cells)
    resources = {
        ASSIGNMENT: assignment,
        "nbgrader": {"assignment": assignment.stage, "notebook": assignment.notebook},
        "metadata": {"path": str(assignment.folder)},
    }
    for step in config.GenerateAssignment.get("preprocessors", GenerateAssignment.preprocessors.default()):
        try:
            preprocessor = import_item(step) if isinstance(step, str) else step
            notebook, resources = preprocessor(config=config)(notebook, resources)
        except (RuntimeError, ValueError, nbformat.ValidationError) as error:
            raise CannotGrade(f"nbgrader cannot release {assignment.stage}: {error}") from None
    return f"{nbformat.writes(notebook)}\n".encode()


def released_cells(assignment: Assignment, *, with_scales: bool = True) -> list[Cell]:
    """The cells of the students' notebook, made from the master: the one in release/ may be stale."""
    return read_notebook(released_notebook(assignment, with_scales=with_scales), assignment.stage).cells


def _course_config(root: Path) -> Config:
    """The course's settings for nbgrader, less the step that writes in a gradebook."""
    if (root / "nbgrader_config.py").is_file():
        config: Config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
    else:
        config = Config()
        configure_release(config, root)
    config.SaveCells.enabled = False
    return config
