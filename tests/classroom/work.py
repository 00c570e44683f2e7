"""What students type in the small course's homework, `sommes`."""

from autograder.course import Course
from tests.subjects.copies import answered

LESSON, HOMEWORK, TEST = "sommes_cours.ipynb", "sommes_devoir.ipynb", "interro_devoir.ipynb"
SKIPS_THE_FIRST = """\
def somme(notes):
    total = 0
    for note in notes[1:]:
        total += note
    return total"""
ENDLESS = "def somme(notes):\n    while True:\n        pass"


def homework(visitor, **own):
    """The homework with every answer right, but for the `own` texts, by cell."""
    blank = visitor.get(f"/files/{HOMEWORK}").body
    return answered(blank, Course(visitor.link.course).assignment("sommes"), **own)


def stub_of(course, name):
    return next(slot.released for slot in Course(course).assignment("sommes").slots if slot.name == name)
