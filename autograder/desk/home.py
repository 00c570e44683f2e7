"""What the desk's first screen reads: how far a class has got, from its list to its last mark."""

from autograder.classroom.openings import Openings, read_openings
from autograder.classroom.store import Store
from autograder.desk.cards import Data
from autograder.desk.courses import OpenCourse
from autograder.desk.progress import work_left
from autograder.desk.requests import Query
from autograder.grade.sources import collected
from autograder.gradebook.book import Gradebook
from autograder.gradebook.folders import collected_folders
from autograder.gradebook.students import Roster
from autograder.intake.handouts import Handouts
from autograder.model import CannotGrade


def home(desk: OpenCourse, query: Query) -> Data:
    """A class's students, and the work that is left at each stage that is open or has copies."""
    gradebook = desk.gradebook(query["class"])
    with gradebook.reading() as record:
        roster = Roster(record)
        copies_by_stage = {each.stage: each.copies() for each in gradebook.stages(record)}
    openings = _openings_of(gradebook)
    stages = []
    for name, assignment in gradebook.course.assignments.items():
        copies = copies_by_stage.get(name, [])
        handed_in = sum(final.is_handed_in for final in copies)
        ungraded = [] if assignment.fault else ungraded_senders(gradebook, name)
        opening = openings[name]
        if handed_in or ungraded or opening.is_open_for_anyone:
            stages.append(
                {
                    "id": name,
                    "copies": handed_in,
                    "collected": len(ungraded),
                    "is_open": opening.is_open_for_anyone,
                    "is_released": opening.is_released,
                    **work_left(copies),
                }
            )
    return {
        "students": len(roster.present),
        "has_list": roster.has_list,
        "uses_link": any(opening.is_shown for opening in openings.values()),
        "stages": stages,
    }


def _openings_of(gradebook: Gradebook) -> Openings:
    """What the class has opened on its link. Reading would create the database of a class that has none."""
    store = Store(gradebook.classroom)
    if not store.file.exists():
        return Openings()
    with store.reading() as database:
        return read_openings(database)


def ungraded_senders(gradebook: Gradebook, stage: str) -> list[str]:
    """The names of the students whose copy nbgrader has collected, and nobody has graded yet."""
    sources = collected(gradebook, stage, Handouts(set(gradebook.course.assignments)))
    return [source.submission.sender.name for source in sources if source.submission.entries]


def uses_unnamed_class(desk: OpenCourse) -> bool:
    """Whether the class with no name has students or copies. Its gradebook exists from the first start."""
    try:
        gradebook = desk.gradebook("")
        if gradebook.exists:
            with gradebook.as_stored() as record:
                if Roster(record).students:
                    return True
        return any(collected_folders(gradebook.settings, stage) for stage in gradebook.course.assignments)
    except (CannotGrade, OSError):
        # An unreadable gradebook may hold marks, so count the class as in use. Opening it shows the error.
        return True
