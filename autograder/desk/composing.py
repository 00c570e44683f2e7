"""The screen on which the teacher composes an assignment: the questions on offer, a preview, and saving."""

import subprocess
import sys
import threading

from autograder.authoring.composing import Choice, Draft, choice_of, draft_of
from autograder.authoring.release import released_cells
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.composition import Take
from autograder.course.sections import split
from autograder.course.slots import Role, role_of
from autograder.desk.cards import Data
from autograder.desk.courses import OpenCourse
from autograder.desk.requests import Query, Stale, typed_number
from autograder.export.paper.prose import prose
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.stage import begun_stages
from autograder.gradebook.tables import short_digest
from autograder.messages import listed, say
from autograder.model import Refusal
from autograder.notebook import Cell
from autograder.results.pages import spaced

MOST_POINTS = 1000
# Two tabs must not both find a name free, or a master unchanged.
_saving = threading.Lock()


def composition(desk: OpenCourse, query: Query) -> Data:
    """The questions that can be taken, by assignment, and what is chosen so far for the `edited` one."""
    course, edited = desk.course, query.get("edited", "")
    offered = [
        {"stage": stage, "title": spaced(assignment.title), "questions": _own_questions(assignment)}
        for stage, assignment in course.readable_assignments.items()
        if stage != edited and not assignment.declares_variants
    ]
    choice = _choice_of(course, edited) if edited else Choice("", [])
    return {
        "assignments": [each for each in offered if each["questions"]],
        "title": choice.title,
        "takes": [vars(take) for take in choice.takes],
        "seen": _seen(course, edited),
    }


def preview(desk: OpenCourse, asked: Data) -> Data:
    """The students' version of what is chosen, with its totals and some advice. Nothing is saved."""
    draft = _draft(desk, {**asked, "title": asked["title"].strip() or say("compose.untitled")})
    totals = draft.expanded.totals
    chosen = {(taken.origin, taken.section.ids[0]) for taken in draft.expanded.taken}
    advice = []
    if _has_copies(desk, draft.stage):
        advice.append(spaced(say("compose.marks-follow")))
    for taken in draft.expanded.taken:
        if absent := [each.label for each in taken.relies_on if (taken.origin, each.ids[0]) not in chosen]:
            others = listed(say("quoted", text=label) for label in absent)
            advice.append(spaced(say("compose.relies-on", question=taken.section.label, others=others)))
    return {
        "totals": spaced(say("compose.totals", total=totals["TOTAL"], duration=totals["DURATION"])),
        "advice": advice,
        "cells": [_shown(cell, draft) for cell in released_cells(draft)],
    }


def _shown(cell: Cell, draft: Draft) -> Data:
    if cell.kind == "markdown":
        return {"html": prose(cell, draft.folder, is_large=False)}
    return {"code": cell.source}


def compose(desk: OpenCourse, asked: Data) -> Data:
    """Save what is chosen as a master, and release it."""
    with _saving:
        if asked["seen"] != _seen(desk.course, asked["edited"]):
            raise Stale
        draft = _draft(desk, asked)
        draft.save()
        # nbgrader changes the current folder while it releases, which a server cannot allow.
        command = [sys.executable, "-P", "-m", "autograder", "build", draft.stage]
        built = subprocess.run(command, cwd=desk.root, input=b"", capture_output=True)
    if built.returncode:
        cause = built.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Refusal(say("compose.not-released", name=draft.stage, cause=cause))
    return {"stage": draft.stage}


def _own_questions(assignment: Assignment) -> list[Data]:
    _, sections = split(assignment.master.cells)
    return [
        {
            "id": section.ids[0],
            "ids": section.ids,
            "label": spaced(section.label),
            "points": section.points,
            "is_code": any(role_of(cell) is Role.TEST for cell in section.cells),
        }
        for section in sections
        if section.graded[0].grade_id not in assignment.taken_ids
    ]


def _choice_of(course: Course, stage: str) -> Choice:
    if not (choice := choice_of(course.assignment(stage))):
        raise Refusal(say("compose.not-editable", name=stage))
    return choice


def _seen(course: Course, stage: str) -> str:
    """A digest of an assignment's saved title and questions.

    The page sends it back when it saves. If it no longer matches, another tab has saved in the meantime.
    """
    return short_digest(repr(_choice_of(course, stage))) if stage else ""


def _draft(desk: OpenCourse, asked: Data) -> Draft:
    takes = []
    for rank, each in enumerate(asked["takes"], 1):
        try:
            takes.append(Take(each["stage"], each["id"], typed_number(each["points"], 0, MOST_POINTS)))
        except Refusal as refusal:
            raise Refusal(say("compose.bad-points", rank=rank, cause=refusal.sentence)) from None
    course, edited = desk.course, asked["edited"]
    draft = draft_of(course, edited, Choice(asked["title"], takes))
    draft.check()
    # Students would be marked on a question that they never had, or lose one that they answered.
    changes_questions = edited and _question_ids(draft) != _question_ids(course.assignment(edited))
    if changes_questions and _has_copies(desk, edited):
        raise Refusal(say("compose.has-copies"))
    return draft


def _question_ids(assignment: Assignment) -> set[str]:
    return {section.ids[0] for section in split(assignment.master.cells)[1]}


def _has_copies(desk: OpenCourse, stage: str) -> bool:
    """Whether any class has handed in this assignment."""
    for classroom in Classroom.all_with_unnamed(desk.root):
        if (gradebook := desk.gradebook(classroom.name)).exists:
            with gradebook.reading() as record:
                if stage in begun_stages(record):
                    return True
    return False
