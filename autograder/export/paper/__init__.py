"""Pages to read and to print, made from a course's notebooks. Each is one HTML text that loads nothing."""

from autograder.export.paper.feedback import feedback_document
from autograder.export.paper.lessons import lesson_page, lessons_of
from autograder.export.paper.subjects import Sheet, answers_page, subjects_page

__all__ = ["Sheet", "answers_page", "feedback_document", "lesson_page", "lessons_of", "subjects_page"]
