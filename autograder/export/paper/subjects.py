"""Make the page of one subject or of a whole class's, and the page of their answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from autograder.course.assignment import Assignment
from autograder.export.paper.body import body_of
from autograder.export.paper.pictures import SharedPictures
from autograder.export.paper.rendering import render
from autograder.messages import say
from autograder.model import CannotGrade


@dataclass(frozen=True)
class Sheet:
    """One subject to print: an assignment or one of its variants. With no `student`, it asks for a name."""

    assignment: Assignment
    student: str = ""


def subjects_page(sheets: Sequence[Sheet], *, is_large: bool) -> str:
    """The subjects to fill in by hand, each starting on a new sheet."""
    return _page(sheets, with_answers=False, is_large=is_large)


def answers_page(assignments: Sequence[Assignment], *, is_large: bool) -> str:
    """The answer sheet: each question with its right answer. The teacher's marking scheme is left out."""
    return _page([Sheet(each) for each in assignments], with_answers=True, is_large=is_large)


def _page(sheets: Sequence[Sheet], *, with_answers: bool, is_large: bool) -> str:
    if not sheets:
        raise CannotGrade(say("paper.no-sheets"))
    pictures = SharedPictures()
    bodies: dict[object, Markup] = {}
    subjects = []
    for sheet in sheets:
        assignment = sheet.assignment
        # Two objects may stand for one assignment, whose cells must be run once.
        identity = (assignment.root, assignment.stage, assignment.notebook, assignment.variant)
        if identity not in bodies:
            body = body_of(assignment, with_answers=with_answers, is_large=is_large)
            bodies[identity] = pictures.taken_from(body)
        subjects.append({"sheet": sheet, "body": bodies[identity], "footer": _footer(sheet, with_answers)})
    return render(
        "subjects.html",
        title=sheets[0].assignment.title,
        subjects=subjects,
        pictures=pictures.style,
        with_answers=with_answers,
        is_large=is_large,
    )


def _footer(sheet: Sheet, with_answers: bool) -> str:
    """What stands at the foot of each page of a subject, so that a loose one finds its place."""
    variant = sheet.assignment.variant
    parts = [
        say("paper.answers") if with_answers else sheet.student,
        sheet.assignment.title,
        say("paper.variant", number=variant) if variant else "",
    ]
    return " · ".join(filter(None, parts))
