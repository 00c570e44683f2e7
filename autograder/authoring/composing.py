"""Write the master of an assignment that is composed at the desk, from a title and some questions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import nbformat

from autograder.authoring.release import as_nbformat_cells
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.composition import Take, locked_cell, takes_in
from autograder.course.media import folded
from autograder.course.scales import check_scales
from autograder.course.statements import check_stated_points
from autograder.disk import DEVICE_NAME, write_atomically
from autograder.messages import say, unaccented
from autograder.model import CannotGrade, Refusal
from autograder.notebook import Cell, Notebook

TITLE = re.compile(r"\A# +(.*)")
LONGEST_TITLE = 80
# What would turn a title into a placeholder, HTML or a link.
NOT_IN_TITLES = re.compile(r"[{}<>\\]|\]\(")
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


@dataclass(frozen=True)
class Choice:
    """The title and the questions that the teacher picked for an assignment, on the desk's screen."""

    title: str
    takes: Sequence[Take]


@dataclass(frozen=True, eq=False)
class Draft(Assignment):
    """An assignment whose master has these `cells`, and is not saved yet."""

    cells: Sequence[Cell]

    @cached_property
    def written(self) -> Notebook:
        return Notebook(list(self.cells), KERNEL["name"], False, KERNEL["language"])

    def check(self) -> None:
        """Raise CannotGrade for whatever would stop the build."""
        check_scales(self)
        check_stated_points(self)
        _ = self.tests

    def save(self) -> None:
        notebook = nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL})
        notebook.cells = as_nbformat_cells(self.cells)
        path = self.folder / f"{self.notebook}.ipynb"
        write_atomically(path, f"{nbformat.writes(notebook)}\n".encode(), durable=True)


def choice_of(assignment: Assignment) -> Choice | None:
    """Read back an assignment's title and picked questions. None if the desk cannot edit that master."""
    try:
        cells = assignment.written.cells
        lists = [takes for cell in cells if (takes := takes_in(cell))]
    except CannotGrade:
        return None
    title = TITLE.match(cells[0].source) if cells else None
    return (
        Choice(title[1], lists[0]) if title and len(lists) == 1 and not assignment.declares_variants else None
    )


def draft_of(course: Course, stage: str, choice: Choice) -> Draft:
    """The assignment `stage` with this choice. What the teacher wrote around the questions stays.

    With no `stage`, it is a new assignment, named after its title.
    """
    title = " ".join(choice.title.split())
    if not title or len(title) > LONGEST_TITLE or NOT_IN_TITLES.search(title):
        raise Refusal(say("compose.bad-title", most=LONGEST_TITLE))
    if not choice.takes:
        raise Refusal(say("compose.no-question"))
    takes = "\n".join(map(str, choice.takes))
    if not stage:
        stage = _new_name(course, title)
        return Draft(course.settings, stage, stage, _new_cells(title, takes))
    first, *others = course.assignment(stage).written.cells
    cells = [replace(first, source=TITLE.sub(lambda _: f"# {title}", first.source))]
    cells += [replace(cell, source=takes) if takes_in(cell) else cell for cell in others]
    return Draft(course.settings, stage, stage, cells)


def _new_name(course: Course, title: str) -> str:
    """The name of the folder of an assignment that has this title."""
    name = re.sub(r"[^a-z0-9]+", "_", unaccented(title).lower()).strip("_")[:40]
    # A name that starts with a number would pass for one of the course's numbered stages.
    if not name[:1].isalpha() or DEVICE_NAME.fullmatch(name):
        name = f"{say('compose.name')}_{name}".rstrip("_")
    taken = {each.casefold() for step in ("source", "release") for each in course.settings.folders(step)}
    if name in taken or name in course.lessons:
        raise Refusal(say("compose.name-taken", name=name))
    return name


def _new_cells(title: str, takes: str) -> list[Cell]:
    placeholders = {name.lower(): f"{{{{ {name} }}}}" for name in ("DURATION", "TOTAL")}
    on_screen = "{{% screen %}}{}{{% end %}}".format
    introduction = f"# {title}\n\n{say('compose.introduction', **placeholders)}"
    how_to = folded(say("compose.how-to-title"), say("compose.how-to"))
    return [
        locked_cell("markdown", f"{introduction}\n\n{on_screen(how_to)}", "title"),
        Cell("raw", takes, "questions"),
        locked_cell("markdown", on_screen(say("compose.closing")), "closing"),
        Cell("code", "from autograder import Summary\n\nSummary()", "summary", {"tags": ["illustration"]}),
    ]
