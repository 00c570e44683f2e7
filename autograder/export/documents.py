"""The documents that can be printed for a stage, which the command and the desk both offer."""

from enum import StrEnum

from autograder.course import Course
from autograder.export.paper import (
    Sheet,
    answers_page,
    feedback_document,
    lesson_page,
    lessons_of,
    subjects_page,
)
from autograder.export.subjects import assigned_subjects
from autograder.gradebook.book import Gradebook
from autograder.gradebook.scaling import scaling_of
from autograder.gradebook.stage import StageRecord
from autograder.gradebook.tables import Student
from autograder.messages import say
from autograder.results.pages import feedback_page

# How the kind of a lesson's document starts. The lesson's name follows.
LESSON = "lesson-"


class Document(StrEnum):
    """What can be printed, besides lessons. The last three have pages for each student of a class."""

    SUBJECT = "subject"
    ANSWERS = "answers"
    SUBJECTS = "subjects"
    MAKE_UP = "make-up"
    FEEDBACK = "feedback"


def documents_of(course: Course, stage: str) -> list[str]:
    """The kinds of document that any student may get for a stage: its lessons and its subject."""
    return [*(LESSON + name for name in lessons_of(course, stage)), Document.SUBJECT]


def paper_file(
    course: Course, stage: str, kind: str, is_large: bool, gradebook: Gradebook | None
) -> tuple[str, bytes]:
    """The name and the content of a document. Only a class's documents need its `gradebook`."""
    assignment = course.assignment(stage)
    name: str
    if kind.startswith(LESSON) and kind in documents_of(course, stage):
        lesson = kind.removeprefix(LESSON)
        name, page = say("document.lesson", name=lesson), lesson_page(course, lesson, is_large=is_large)
    else:
        name = say(f"document.{Document(kind)}", name=stage)
        if kind == Document.SUBJECT:
            page = subjects_page(list(map(Sheet, assignment.every_variant)), is_large=is_large)
        elif kind == Document.ANSWERS:
            page = answers_page(assignment.every_variant, is_large=is_large)
        else:
            assert gradebook
            name = " ".join(filter(None, [gradebook.classroom.name, name]))
            page = _class_document(gradebook, stage, Document(kind), is_large)
    return f"{name}{say('document.large') if is_large else ''}.html", page.encode(errors="replace")


def feedback_of(stage: StageRecord, student: Student) -> bytes:
    """A student's feedback page, as the record stands."""
    factor = scaling_of(stage.record, stage.stage).factor(stage.assignment)
    return feedback_page(stage.copy(student), stage.assignment, factor).encode(errors="replace")


def _class_document(gradebook: Gradebook, stage: str, kind: Document, is_large: bool) -> str:
    if kind is not Document.FEEDBACK:
        sheets, _ = assigned_subjects(gradebook, stage, kind is Document.MAKE_UP)
        return subjects_page(sheets, is_large=is_large)
    assignment = gradebook.course.assignment(stage)
    with gradebook.reading() as record:
        copies = StageRecord(record, assignment).copies()
        factor = scaling_of(record, stage).factor(assignment)
    return feedback_document(copies, assignment, factor, is_large=is_large)
