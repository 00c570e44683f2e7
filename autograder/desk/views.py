"""What each screen of the desk reads. None changes a mark."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace

from autograder.desk.cards import Data, answer_card, equal_answers, question_card
from autograder.desk.courses import OpenCourse, scaling_of
from autograder.gradebook import people
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.entries import answer_of
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.scale import Scale
from autograder.intake.names import COPY_NUMBER, alphabetical, name_words
from autograder.intake.status import Status
from autograder.messages import listed, say
from autograder.model import Refusal
from autograder.results.pages import spaced
from autograder.results.publish import MOODLE_ARCHIVE, alike, rows_of
from autograder.results.rows import Row

Query = Mapping[str, str]
MOST_TOPICS = 12


def start(desk: OpenCourse, query: Query) -> Data:
    stages = [{"id": stage, "title": spaced(each.title)} for stage, each in desk.course.assignments.items()]
    return {"classes": [classroom.name for classroom in Classroom.all_in(desk.root)], "stages": stages}


def term(desk: OpenCourse, query: Query) -> Data:
    with desk.book(query["class"]) as book:
        members = sorted(people.members(book).values(), key=lambda member: alphabetical(member.name))
        stages = {ledger.assignment: rows_of(ledger) for ledger in desk.ledgers(book)}
        change = people.last_change(book)
    cells: dict[str, dict[str, Data]] = defaultdict(dict)
    for assignment, rows in stages.items():
        for row in rows:
            cells[row.student.id][assignment.stage] = _summary(row)
    present = [member for member in members if not member.is_removed]
    return {
        "stages": [
            {"id": assignment.stage, "maximum": assignment.maximum, **_work_left(rows)}
            for assignment, rows in stages.items()
        ],
        "students": [{"id": each.id, "name": each.name, "stages": cells[each.id]} for each in present],
        "removed": [{"id": each.id, "name": each.name} for each in members if each.is_removed],
        "doubles": _doubles(present, stages.values()),
        "topics": _topics({assignment.stage: rows for assignment, rows in stages.items()}),
        "change": change and say("desk.done." + change["action"], name=change["name"], other=change["other"]),
        "changes": change and change["rank"],
    }


def stage(desk: OpenCourse, query: Query) -> Data:
    with desk.book(query["class"]) as book:
        ledger = desk.ledger(book, query["stage"])
        rows = rows_of(ledger)
        members = [member for member in ledger.members.values() if not member.is_removed]
        can_regrade = bool(book.submitted(ledger.stage))
    names = Counter(member.name for member in members)
    return {
        "copies": sum(row.status is not Status.MISSING or row.score is not None for row in rows),
        "students": sorted(
            (each.name if names[each.name] == 1 else each.id for each in members), key=alphabetical
        ),
        "can_regrade": can_regrade,
        **_work_left(rows),
    }


def question(desk: OpenCourse, query: Query) -> Data:
    """By default, the first question that waits."""
    with desk.book(query["class"]) as book:
        ledger = desk.ledger(book, query["stage"])
        questions = [each for each in ledger.assignment.questions if each.maximum]
        marks = (mark for marked in ledger.copies() for mark in marked.marks)
        waiting = Counter(mark.question for mark in marks if mark.points is None)
        if not questions:
            return {"questions": [], "answers": []}
        first = min(questions, key=lambda each: (not waiting[each.id], not each.manual))
        scale = Scale.of(
            ledger, next((each for each in questions if each.id == query.get("question")), first).id
        )
        return {
            "questions": [
                {"id": each.id, "title": spaced(each.title), "waiting": waiting[each.id]}
                for each in questions
            ],
            "question": question_card(ledger.assignment, scale),
            "answers": equal_answers(ledger, scale),
        }


def looks(desk: OpenCourse, query: Query) -> Data:
    with desk.book(query["class"]) as book:
        ledger = desk.ledger(book, query["stage"])
        rows = rows_of(ledger)
    by_id = {row.student.id: row for row in rows}
    return {
        "copies": [
            {"id": row.student.id, "name": row.student.name, **_summary(row)}
            for row in rows
            if _needs_a_look(row)
        ],
        "pairs": [
            {
                "names": [by_id[each].student.name for each in pair.students],
                "cells": [
                    {"id": cell, "texts": [by_id[each].answers.get(cell, "") for each in pair.students]}
                    for cell in pair.questions
                ],
            }
            for pair in alike(rows, ledger.assignment)
        ],
    }


def copy(desk: OpenCourse, query: Query) -> Data:
    with desk.book(query["class"]) as book:
        ledger = desk.ledger(book, query["stage"])
        member, assignment = member_of(ledger, query["student"]), ledger.assignment
        entry = ledger.entries([member.id]).get(member.id)
        marked = ledger.copy(member, entry)
        shown = [
            each
            for each in assignment.questions
            if each.maximum or answer_of(marked.copy, each.id, assignment)
        ]
        scales = [Scale.of(ledger, each.id) for each in shown or assignment.questions]
        row = Row.of(marked, assignment)
        return {
            "name": member.name,
            "maximum": assignment.maximum,
            "penalty": marked.penalty,
            "remarks": [spaced(each) for each in marked.copy.remarks if each not in row.look],
            "is_settled": row.look != Row.of(replace(marked, settled=()), assignment).look,
            "cards": [
                {
                    "question": question_card(assignment, scale),
                    "answer": answer_card(marked, entry, assignment, scale),
                }
                for scale in scales
            ],
            "versions": [
                {"id": each.id, "date": each.date.isoformat(), "counts": each.digest == marked.copy.version}
                for each in ledger.versions(member.ids)
            ],
            **_summary(row),
        }


def downloads(desk: OpenCourse, query: Query) -> Data:
    published = desk.publish(query["class"], query["stage"])
    with desk.book(query["class"]) as book:
        scaling, folder = scaling_of(book), book.classroom.results(query["stage"])
    worksheet = None
    if filled := published.worksheet:
        worksheet = [say("desk.sheet-filled", count=filled.done, total=filled.total)]
        worksheet += [say("desk.sheet." + why, names=listed(names)) for why, names in filled.notes.items()]
    return {
        "copies": sum(bool(row.page) for row in published.rows),
        "scaling": asdict(scaling),
        "maximum": desk.course.assignment(query["stage"]).maximum,
        "has_archive": (folder / MOODLE_ARCHIVE).exists(),
        "teams": listed(published.teams),
        "worksheet": worksheet and [spaced(line) for line in worksheet],
        **_work_left(published.rows),
    }


VIEWS: dict[str, Callable[[OpenCourse, Query], Data]] = {
    view.__name__: view for view in (start, term, stage, question, looks, copy, downloads)
}


def member_of(ledger: Ledger, student_id: str) -> people.Member:
    if student_id not in ledger.members:
        raise Refusal(say("desk.error.no-student"))
    return ledger.members[student_id]


def _summary(row: Row) -> Data:
    return {
        "status": say(f"status.{row.status}"),
        "score": row.score,
        "waiting": row.waiting,
        "look": [spaced(reason) for reason in row.look],
        "needs_a_look": _needs_a_look(row),
    }


def _needs_a_look(row: Row) -> bool:
    return bool(row.look) and row.status is not Status.MISSING


def _work_left(rows: Sequence[Row]) -> Data:
    waiting = sum(mark.points is None for row in rows for mark in row.marks.values() if mark.maximum)
    return {"waiting": waiting, "looks": sum(map(_needs_a_look, rows))}


def _doubles(members: Sequence[people.Member], stages: Iterable[Sequence[Row]]) -> list[list[str]]:
    """Records of one name that share no stage. They are likely one person, and only the teacher knows."""
    families = defaultdict(list)
    for member in members:
        families[name_words(COPY_NUMBER.sub("", member.name))].append(member.id)
    seen = [
        {row.student.id for row in rows if row.status is not Status.MISSING or row.student.participant}
        for rows in stages
    ]
    return [
        ids for ids in families.values() if len(ids) > 1 and all(len(each & {*ids}) <= 1 for each in seen)
    ]


def _topics(stages: Mapping[str, Sequence[Row]]) -> list[Data]:
    """The steps that students miss, those that the same students miss at several stages first."""
    missed: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name, rows in stages.items():
        for row in rows:
            for slip in row.slips:
                if slip.is_explained:
                    missed[slip.topic][name].add(row.student.id)
    topics: list[Data] = []
    for title, by_stage in missed.items():
        times = Counter(student for students in by_stage.values() for student in students)
        topics.append(
            {
                "title": spaced(title[:1].upper() + title[1:]),
                "stages": {name: len(students) for name, students in by_stage.items()},
                "again": sorted(student for student, count in times.items() if count > 1),
            }
        )
    topics.sort(key=lambda topic: (-len(topic["again"]), -sum(topic["stages"].values())))
    return topics[:MOST_TOPICS]
