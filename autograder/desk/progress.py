"""How far the marking of a stage has got, as a whole and question by question."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from autograder.course.assignment import Assignment, Question
from autograder.desk.cards import Data
from autograder.gradebook.final import FinalCopy
from autograder.results.pages import spaced


def work_left(copies: Sequence[FinalCopy]) -> Data:
    """How many answers wait for a mark, and how many copies for a look."""
    waiting = sum(mark.points is None for final in copies for mark in final.shown_marks if mark.maximum)
    return {"waiting": waiting, "looks": sum(final.needs_a_look for final in copies)}


def progress_by_question(copies: Sequence[FinalCopy], assignment: Assignment) -> list[Data]:
    """For each question that has points: how many answers are marked, and how the class did on those."""
    return [_progress(copies, question) for question in assignment.questions if question.maximum]


def _progress(copies: Sequence[FinalCopy], question: Question) -> Data:
    marks = [final.marks[question.id] for final in copies if final.is_marked]
    counts = Counter(mark.progress for mark in marks)
    points = [mark.points for mark in marks if mark.points is not None]
    return {
        "id": question.id,
        "title": spaced(question.title),
        "maximum": question.maximum,
        "full": counts["full"],
        "partial": counts["partial"],
        "zero": counts["failed"] + counts["blank"],
        "waiting": counts["waiting"],
        "mean": fmean(points) if points else None,
    }
