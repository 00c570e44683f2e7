"""The teacher's board: students by questions, and what is worth explaining to the whole class now."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from autograder.classroom import saved_work
from autograder.classroom.accounts import Account
from autograder.classroom.hand_ins import hand_ins_where
from autograder.classroom.progress import QuestionProgress, State, progress_of_class
from autograder.classroom.store import Database
from autograder.course.assignment import Assignment
from autograder.export.site.names import assignment_file
from autograder.results.pages import spaced

# An answer that has failed for less than this is taken for one that is still being typed.
STUCK_AFTER_SECONDS = 120
MOST_TO_EXPLAIN = 3
Data = dict[str, Any]
ClassProgress = Mapping[str, Mapping[str, QuestionProgress]]


def board_of(database: Database, assignment: Assignment, accounts: Sequence[Account]) -> Data:
    assignment = assignment.with_checkpoints
    stage, progress = assignment.stage, progress_of_class(database, assignment.stage)
    notebook, late = assignment_file(assignment.root, stage), saved_work.all_late(database)
    last_hand_ins = {each.student: each for each in hand_ins_where(database, stage=stage)}
    students = []
    for account in accounts:
        row = {
            "id": account.id,
            "name": account.name,
            "is_present": account.is_present,
            "seen_at": account.seen_at,
            "cells": {name: _cell(each, account) for name, each in progress.get(account.id, {}).items()},
            "late": (own := late.get((account.id, notebook)))
            and {"time": own.came_at, "is_stale": own.is_stale},
        }
        if hand_in := last_hand_ins.get(account.id):
            row["hand_in"] = hand_in.described(saved_work.listing(database, account.id))
        students.append(row)
    return {
        "questions": [{"id": each.id, "title": spaced(each.label)} for each in assignment.questions],
        "students": students,
        "to_explain": _to_explain(assignment, accounts, progress),
    }


def _cell(progress: QuestionProgress, account: Account) -> Data:
    if progress.state is not State.FAILING:
        return {"state": progress.state}
    # Only the student's last sitting counts: nobody has been stuck since last week.
    until = time.time() if account.is_present else account.seen_at
    seconds = max(0, until - max(progress.since, account.arrived_at))
    return {
        "state": "stuck" if seconds >= STUCK_AFTER_SECONDS else progress.state,
        "minutes": int(seconds // 60),
        "topic": _as_title(progress.topic),
        "hint": spaced(progress.hint),
    }


def _to_explain(assignment: Assignment, accounts: Sequence[Account], progress: ClassProgress) -> list[Data]:
    """The mistakes that several students share, commonest first. If anyone is present, only they count."""
    sharers: dict[tuple[str, str], list[Account]] = defaultdict(list)
    for account in [each for each in accounts if each.is_present] or accounts:
        for question, own in progress.get(account.id, {}).items():
            if own.mistake:
                sharers[question, own.mistake].append(account)
    titles = {question.id: question.label for question in assignment.questions}
    shared = [
        {
            "question": spaced(titles[question]),
            "topic": _as_title(progress[students[0].id][question].topic),
            "hint": spaced(progress[students[0].id][question].hint),
            "names": [student.name for student in students],
        }
        for (question, _), students in sharers.items()
        if len(students) > 1 and question in titles
    ]
    return sorted(shared, key=lambda each: -len(each["names"]))[:MOST_TO_EXPLAIN]


def _as_title(topic: str) -> str:
    return spaced(topic[:1].upper() + topic[1:])
