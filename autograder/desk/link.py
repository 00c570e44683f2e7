"""The desk's side of the class link: what its two screens read, and what the teacher changes on them.

None of these changes is in the journal. To undo one would not take back what students have already seen.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace

from autograder.classroom import accounts, progress, saved_work
from autograder.classroom.accounts import Account, accounts_of
from autograder.classroom.board import board_of
from autograder.classroom.hand_ins import Manner, copy_of, hand_in, hand_ins_where, to_collect
from autograder.classroom.openings import Opening, read_openings, set_opening
from autograder.classroom.pages import qr_code
from autograder.classroom.status import PORTS, is_running, read_status
from autograder.classroom.store import Database, Store
from autograder.course.assignment import Assignment
from autograder.desk.cards import Data
from autograder.desk.courses import OpenCourse
from autograder.desk.progress import work_left
from autograder.desk.requests import Query, Stale, typed_number
from autograder.export.site.names import assignment_file
from autograder.messages import say
from autograder.model import Refusal
from autograder.notebook import read_notebook
from autograder.results.pages import spaced

MOST_MINUTES = 60 * 24 * 60
LATEST_CLOSING_SECONDS = 366 * 24 * 3600


def class_link(desk: OpenCourse, class_name: str) -> tuple[Store, list[Account]]:
    """A class's link database, and its students' accounts."""
    gradebook = desk.gradebook(class_name)
    store = Store(gradebook.classroom)
    return store, accounts_of(gradebook, store)


# Views


def link(desk: OpenCourse, query: Query) -> Data:
    """The link's state, what is open on it, and the students' codes."""
    store, students = class_link(desk, query["class"])
    with store.reading() as database:
        stages = [
            {
                "id": stage,
                "title": stage if assignment.fault else spaced(assignment.title),
                "is_test": not assignment.fault and assignment.declares_variants,
                **_stage_state(database, assignment),
            }
            for stage, assignment in desk.course.buildable.items()
        ]
    return {
        **_server_state(desk, store),
        "stages": stages,
        "students": [
            {"id": each.id, "name": each.name, "code": each.printed_code, "is_present": each.is_present}
            | {"seen_at": each.seen_at}
            for each in students
        ],
    }


def board(desk: OpenCourse, query: Query) -> Data:
    store, students = class_link(desk, query["class"])
    assignment = desk.course.assignment(query["stage"])
    with store.reading() as database:
        shown = board_of(database, assignment, students) | _stage_state(database, assignment)
        open_stages = [
            stage for stage, opening in read_openings(database).items() if opening.is_open_for_anyone
        ]
    return (
        shown
        | _server_state(desk, store)
        | {"is_test": assignment.declares_variants, "open_stages": open_stages}
    )


def backlog(desk: OpenCourse, query: Query) -> Data:
    """How many of a stage's copies from the link are in the record, and whether more are on their way."""
    store, stage = Store(desk.gradebook(query["class"]).classroom), query["stage"]
    if not store.file.exists():
        return {"uses_link": False}
    with store.reading() as database:
        openings, hand_ins = read_openings(database), hand_ins_where(database, stage=stage)
        is_due = any(closed == stage for _, closed, _ in to_collect(database))
    filed = sum(each.is_filed for each in hand_ins)
    counts = {"filed": filed, "unfiled": len(hand_ins) - filed}
    return {"uses_link": stage in openings, "is_collecting": is_due or openings[stage].is_closing, **counts}


def late_work(desk: OpenCourse, query: Query) -> Data:
    """The text of each cell that a `student`'s late work changes: as it was collected, and as it came."""
    notebook = assignment_file(desk.root, query["stage"])
    with Store(desk.gradebook(query["class"]).classroom).reading() as database:
        saved = saved_work.content_of(database, query["student"], notebook)
        late = saved_work.content_of(database, query["student"], notebook, "late_files")
    if late is None:
        raise Stale
    before, after = (
        {cell.id: cell.source for cell in read_notebook(each, notebook).cells} if each else {}
        for each in (saved, late)
    )
    pairs = ([before.get(cell, ""), after.get(cell, "")] for cell in before | after)
    return {"changes": [pair for pair in pairs if pair[0] != pair[1]]}


def live_answer(desk: OpenCourse, query: Query) -> Data:
    """A `student`'s saved answer to a `question`: the latest or, `with_faults`, the last one searched."""
    with Store(desk.gradebook(query["class"]).classroom).reading() as database:
        listings, is_searching = progress.listings_to_show(
            database, query["student"], query["stage"], with_faults="with_faults" in query
        )
    return {"listings": listings.get(query["question"], []), "is_searching": is_searching}


def before_release(desk: OpenCourse, query: Query) -> Data:
    """What the teacher should know before a stage's feedback and model answers go out."""
    store, students = class_link(desk, query["class"])
    # A student whose work is about to be collected, or filed, is not absent.
    with store.reading() as database:
        late = _stage_state(database, desk.course.assignment(query["stage"]))["late"]
        at_work = {each.id for each in students if copy_of(store, database, each.id, query["stage"]).contents}
    with desk.reading(query) as view:
        copies = view.copies()
    with_a_copy = {final.student.id for final in copies if final.is_handed_in}
    unfiled = {view.roster.owner(student).id for student in at_work} - with_a_copy
    absent = [each.name for each in students if view.roster.owner(each.id).id not in with_a_copy | unfiled]
    counts = {"copies": len(with_a_copy | unfiled), "unfiled": len(unfiled), "late": late}
    return {**counts, "absent": absent, **work_left(copies)}


def _server_state(desk: OpenCourse, store: Store) -> Data:
    with store.reading() as database:
        status = read_status(database)
    is_alive = desk.links.is_alive(store.classroom) or is_running(store)
    is_open = is_alive and bool(status.addresses) and not status.must_stop
    faults = [status.publishing_fault, status.grading_fault] if is_open else []
    if is_open and not status.addresses[0].endswith(f":{status.port}/"):
        faults.append(say("desk.link.error.other-port", port=status.port))
    faults += [status.filing_fault, desk.links.fault_of(store, status)]
    return {
        "is_open": is_open,
        "is_starting": is_alive and not (is_open or status.must_stop),
        "is_stopping": is_alive and status.must_stop,
        "is_preparing": is_open and status.is_preparing,
        "is_local": status.is_local,
        "port": status.port or PORTS[0],
        "addresses": status.addresses if is_open else [],
        "qr": qr_code(status.addresses[0]) if is_open else "",
        "faults": [spaced(fault) for fault in faults if fault],
    }


def _stage_state(database: Database, assignment: Assignment) -> Data:
    """A stage's opening, as it is stored and as it stands now, and how many copies it has had."""
    opening, notebook = (
        read_openings(database)[assignment.stage],
        assignment_file(assignment.root, assignment.stage),
    )
    hand_ins = hand_ins_where(database, stage=assignment.stage)
    return {
        "opening": asdict(opening),
        "is_open_for_all": opening.is_open_for_all,
        "still_open_for": [student for student in opening.own_closings if opening.is_open_for(student)],
        "is_collecting": opening.is_closing,
        "handed_in": len({each.student for each in hand_ins}),
        "unfiled": sum(not each.is_filed for each in hand_ins),
        "late": sum(path == notebook for _, path in saved_work.all_late(database)),
    }


VIEWS: dict[str, Callable[[OpenCourse, Query], Data]] = {
    view.__name__: view for view in (link, board, backlog, late_work, live_answer, before_release)
}


# Changes


def start_link(desk: OpenCourse, asked: Data) -> Data:
    """Serve the class to the room or, if it `is_local`, to this machine alone."""
    store, students = class_link(desk, asked["class"])
    if not students:
        raise Refusal(say("subject.no-student"))
    desk.links.start(store, bool(asked["is_local"]))
    return {}


def stop_link(desk: OpenCourse, asked: Data) -> Data:
    desk.links.stop(Store(desk.gradebook(asked["class"]).classroom))
    return {}


def renew_code(desk: OpenCourse, asked: Data) -> Data:
    with Store(desk.gradebook(asked["class"]).classroom).writing() as database:
        accounts.renew_code(database, asked["student"])
    return {}


def open_stage(desk: OpenCourse, asked: Data) -> Data:
    """Open a stage to the whole class until `closes_at`, if that is given, and for some `minutes` longer."""
    closes_at = asked.get("closes_at")
    if closes_at is not None and not 0 < closes_at - time.time() < LATEST_CLOSING_SECONDS:
        raise Refusal(say("desk.link.error.past"))
    minutes = _minutes_by_student(asked)
    if minutes and closes_at is None:
        raise Refusal(say("desk.link.error.extra-without-closing"))
    return _change_opening(desk, asked, lambda opening: opening.opened(closes_at, minutes))


def reopen_stage(desk: OpenCourse, asked: Data) -> Data:
    """Open a stage for some students alone, each for their `minutes`."""
    if not (minutes := _minutes_by_student(asked)):
        raise Refusal(say("desk.link.error.nobody"))
    return _change_opening(desk, asked, lambda opening: opening.reopened(minutes))


def close_stage(desk: OpenCourse, asked: Data) -> Data:
    return _change_opening(desk, asked, Opening.closed)


def show_stage(desk: OpenCourse, asked: Data) -> Data:
    """Give a hidden stage's lessons, and its feedback if that was released. Its assignment stays closed."""
    return _change_opening(desk, asked, lambda opening: replace(opening, is_shown=True))


def hide_stage(desk: OpenCourse, asked: Data) -> Data:
    return _change_opening(desk, asked, Opening.hidden)


def release_stage(desk: OpenCourse, asked: Data) -> Data:
    """Let students read their feedback and the model answers or, unless it `is_released`, stop that."""

    def release(opening: Opening) -> Opening:
        if asked["is_released"] and opening.takes_saves_from_anyone:
            raise Refusal(say("desk.link.error.still-open"))
        return replace(opening, is_shown=True, is_released=bool(asked["is_released"]))

    return _change_opening(desk, asked, release)


def _change_opening(desk: OpenCourse, asked: Data, change: Callable[[Opening], Opening]) -> Data:
    """Change a stage's opening, provided that it is still the one that the page shows, its `before`."""
    with _stage_database(desk, asked) as (_, database):
        before = read_openings(database)[asked["stage"]]
        if asdict(before) != asked["before"]:
            raise Stale
        after = change(before)
        if after.is_open_for_anyone and (fault := desk.course.assignment(asked["stage"]).fault):
            raise Refusal(fault)
        set_opening(database, asked["stage"], after)
    return {}


def _minutes_by_student(asked: Data) -> dict[str, float]:
    minutes = {}
    for student, typed in asked.get("minutes", {}).items():
        try:
            minutes[student] = typed_number(
                re.sub(r"\s*mi?n\w*\s*$", "", str(typed)).strip() or 0, 0, MOST_MINUTES
            )
        except Refusal:
            raise Refusal(say("desk.link.error.minutes", text=typed)) from None
    return {student: own for student, own in minutes.items() if own}


def judge_late(desk: OpenCourse, asked: Data) -> Data:
    """Hand in the late work of a `student` if it `is_accepted`. Otherwise it joins their earlier files."""
    with _stage_database(desk, asked) as (store, database):
        late = saved_work.all_late(database).get(
            (asked["student"], assignment_file(desk.root, asked["stage"]))
        )
        if late is None or late.came_at != asked["came_at"]:
            raise Stale
        if asked["is_accepted"]:
            saved_work.accept_late(database, late, late.path)
            hand_in(store, database, late.student, asked["stage"], Manner.LATE)
        else:
            saved_work.refuse_late(database, late)
    return {}


def find_live_faults(desk: OpenCourse, asked: Data) -> Data:
    """Ask the link for the faulty lines of a `student`'s saved work. It must be running to look for them."""
    with _stage_database(desk, asked) as (store, database):
        if is_searching := is_running(store):
            progress.ask_for_faults(database, asked["student"], asked["stage"])
    return {"is_searching": is_searching}


@contextmanager
def _stage_database(desk: OpenCourse, asked: Data) -> Iterator[tuple[Store, Database]]:
    """The link's database of the request's "class", to change something about its "stage"."""
    if asked["stage"] not in desk.course.buildable:
        raise Stale
    store = Store(desk.gradebook(asked["class"]).classroom)
    with store.writing() as database:
        yield store, database


CHANGES = (
    start_link,
    stop_link,
    renew_code,
    open_stage,
    reopen_stage,
    close_stage,
    show_stage,
    hide_stage,
    release_stage,
    judge_late,
    find_live_faults,
)
