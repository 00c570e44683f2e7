"""The screen from which the teacher hands an assignment out, as notebooks or on paper."""

from autograder.authoring.composing import choice_of
from autograder.desk.cards import Data
from autograder.desk.courses import OpenCourse
from autograder.desk.requests import Query
from autograder.export import subjects as export
from autograder.export.paper import lessons_of
from autograder.subject import Shows


def subjects(desk: OpenCourse, query: Query) -> Data:
    """What can be handed out for a stage, and which variants each student has been given so far."""
    with desk.reading(query) as stage:
        assignment, roster = stage.assignment, stage.roster
        students = [
            {
                "name": roster.shown_name(student),
                "sat": stage.subjects.sat(student),
                **vars(stage.subjects.given(student)),
            }
            for student in roster.present
        ]
        shows = stage.subjects.shows
    return {
        "students": students,
        "variants": len(assignment.variants),
        "shows": shows,
        "lessons": lessons_of(desk.course, assignment.stage),
        "is_editable": choice_of(assignment) is not None,
    }


def hand_out(desk: OpenCourse, asked: Data) -> Data:
    """Record who gets which variant, and what the reports show. The page then downloads the subjects."""
    shows = Shows(asked["shows"]) if asked.get("shows") else None
    export.assign_variants(desk.gradebook(asked["class"]), asked["stage"], bool(asked["is_make_up"]), shows)
    return {}
