"""How far each student is with each question, as the grader saw it in its last run of their saved work."""

import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

from autograder.classroom.store import Database
from autograder.course.assignment import Assignment
from autograder.diagnosis.common_slips import CRASH
from autograder.gradebook.final import FinalCopy, FinalMark
from autograder.gradebook.scale import Scale
from autograder.gradebook.tables import Student
from autograder.intake.submission import Sender
from autograder.marking.mark import MarkedCopy
from autograder.messages import concatenated, from_data, identity, say, to_data
from autograder.model import Report
from autograder.results.listing import listings_of
from autograder.results.mistakes import SeenMistake, mistakes_of
from autograder.show.wording import crash_line, error_text

# By question, the fields of each `Listing` of its answer.
Listings = dict[str, list[dict[str, Any]]]


class State(StrEnum):
    BLANK = "blank"
    GREEN = "green"
    FAILING = "failing"
    # There is an answer, which only the teacher can judge.
    ANSWERED = "answered"


@dataclass(frozen=True)
class QuestionProgress:
    """One student on one question. It has been in this `state` `since` that time.

    A failing answer has its `mistake`, a key that classmates with the same one share, or "" if its cause is
    not known. `topic` names it in a few words, and `hint` says more.
    """

    state: State
    since: float = 0
    mistake: str = ""
    topic: str = ""
    hint: str = ""


@dataclass(frozen=True)
class RunResult:
    """What one run of a saved copy showed, by question."""

    questions: Mapping[str, QuestionProgress]
    listings: Listings


def result_of(marked: MarkedCopy, assignment: Assignment) -> RunResult:
    """Read the grader's marks as the class report does, but keep only what the board shows."""
    if not marked.copy.status.gradable:
        cause = concatenated(marked.copy.remarks)
        unread = QuestionProgress(State.FAILING, topic=say("link.board.unreadable"), hint=cause)
        return RunResult({question.id: unread for question in assignment.questions}, {})
    graded = {mark.question: mark for mark in marked.marks}
    marks = {
        question.id: FinalMark(question, Scale(question.id, question.maximum, [], set()), graded[question.id])
        for question in assignment.questions
    }
    mistakes = mistakes_of(FinalCopy(Student("", ""), "", Sender("", ""), marked.copy, marks), assignment)
    questions, listings = {}, {}
    for question, mark in marks.items():
        first_mistake = next((mistake for mistake in mistakes if mistake.question == question), None)
        questions[question] = _progress(mark, first_mistake)
        listings[question] = [asdict(each) for each in listings_of(marked.copy, mark, assignment)]
    return RunResult(questions, listings)


def _progress(mark: FinalMark, mistake: SeenMistake | None) -> QuestionProgress:
    if mark.progress == "full":
        return QuestionProgress(State.GREEN)
    if mark.progress == "blank":
        return QuestionProgress(State.BLANK)
    if mistake:
        key = mistake.key if mistake.is_explained else ""
        topic, hint = _in_few_words(mistake, mark.report)
        return QuestionProgress(State.FAILING, mistake=key, topic=topic, hint=hint)
    seems_right = all(mark.ticked.values()) if mark.question.manual else not mark.has_a_fault
    if mark.points is None and seems_right:
        return QuestionProgress(State.ANSWERED)
    topic = say("link.board.short-answer" if mark.question.manual else "topic.unexplained")
    return QuestionProgress(State.FAILING, topic=topic, hint=concatenated(mark.notes))


def _in_few_words(mistake: SeenMistake, report: Report | None) -> tuple[str, str]:
    """A mistake's topic and hint for the board, where a cell has room for a few telling words."""
    cases = () if report is None else report.cases
    crashes = [case.outcome.crash for case in cases if case.outcome.crash]
    if crashes and (mistake.key.startswith(CRASH) or mistake.key == crashes[0].kind):
        return crashes[0].kind, concatenated(
            filter(None, [error_text(crashes[0]), crash_line(crashes[0])]), " · "
        )
    if mistake.key == "timeout":
        return say("link.board.endless"), mistake.hint
    # The class report puts all the slips that any exercise knows under one topic.
    return mistake.hint if identity(mistake.topic) == identity(
        say("topic.python")
    ) else mistake.topic, mistake.hint


def store_progress(database: Database, student: str, stage: str, work_key: str, result: RunResult) -> None:
    """Keep a run's result. `work_key` tells which work it was made from."""
    before = progress_of_class(database, stage, student).get(student, {})
    questions = {}
    for question, progress in result.questions.items():
        has_same_state = question in before and before[question].state is progress.state
        questions[question] = vars(
            replace(progress, since=before[question].since if has_same_state else time.time())
        )
    database.execute("INSERT OR IGNORE INTO progress VALUES (?, ?, '', 0, '', '', '')", (student, stage))
    database.execute(
        "UPDATE progress SET work_key = ?, questions = ?, listings = ? WHERE student = ? AND stage = ?",
        (work_key, json.dumps(to_data(questions)), json.dumps(result.listings), student, stage),
    )


def progress_of_class(
    database: Database, stage: str, only: str | None = None
) -> dict[str, dict[str, QuestionProgress]]:
    """By student, or for `only` one of them, the progress on each question of a stage."""
    query = (
        "SELECT student, questions FROM progress WHERE stage = :stage AND student = coalesce(:only, student)"
    )
    return {
        student: {
            question: QuestionProgress(**{**fields, "state": State(fields["state"])})
            for question, fields in from_data(json.loads(questions)).items()
        }
        for student, questions in database.execute(query, {"stage": stage, "only": only})
    }


def work_key_of(database: Database, student: str, stage: str) -> str:
    query = "SELECT work_key FROM progress WHERE student = ? AND stage = ?"
    row = database.execute(query, (student, stage)).fetchone()
    return row[0] if row else ""


# Faulty lines take seconds to find, so the link looks for them only when the teacher opens an answer.


def ask_for_faults(database: Database, student: str, stage: str) -> None:
    update = "UPDATE progress SET wants_faults = 1, searched = '' WHERE student = ? AND stage = ?"
    database.execute(update, (student, stage))


def wanting_faults(database: Database) -> list[tuple[str, str]]:
    """The student and the stage of each search that the teacher waits for."""
    return database.execute("SELECT student, stage FROM progress WHERE wants_faults").fetchall()


def store_faults(database: Database, student: str, stage: str, listings: Listings) -> None:
    """Keep a search's result apart from the next runs', which would replace it before the teacher saw it."""
    update = "UPDATE progress SET wants_faults = 0, searched = ? WHERE student = ? AND stage = ?"
    database.execute(update, (json.dumps(listings) if listings else "", student, stage))


def listings_to_show(
    database: Database, student: str, stage: str, with_faults: bool
) -> tuple[Listings, bool]:
    """A student's answers, and whether a search is still running. `with_faults`, those last searched."""
    query = "SELECT listings, searched, wants_faults FROM progress WHERE student = ? AND stage = ?"
    latest, searched, is_due = database.execute(query, (student, stage)).fetchone() or ("{}", "", False)
    return json.loads(searched if with_faults and searched else latest), bool(is_due)
