"""Join a class's feedback pages into one document, to print and hand back."""

from collections.abc import Sequence

from autograder.course.assignment import Assignment
from autograder.export.paper.rendering import render
from autograder.gradebook.final import FinalCopy
from autograder.messages import say
from autograder.model import Refusal
from autograder.results.pages import feedback_parts


def feedback_document(
    copies: Sequence[FinalCopy], assignment: Assignment, factor: float, *, is_large: bool
) -> str:
    """The feedback of each student who handed in a copy, each starting on a new sheet."""
    handed_in = [(final, feedback_parts(final, assignment)) for final in copies if final.is_handed_in]
    if not handed_in:
        raise Refusal(say("paper.no-copies"))
    return render(
        "class_feedback.html",
        copies=handed_in,
        assignment=assignment,
        scale=factor,
        is_printed=True,
        is_large=is_large,
    )
