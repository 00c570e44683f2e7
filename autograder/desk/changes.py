"""What the teacher changes at the desk. Each change is one transaction of the gradebook."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace
from uuid import uuid4

from autograder.course.scales import Item
from autograder.desk.cards import Data, seen
from autograder.desk.courses import SCALING, OpenCourse
from autograder.desk.views import member_of
from autograder.gradebook import people
from autograder.gradebook.book import Book
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.entries import Given
from autograder.gradebook.filing import worth
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.merging import carry_marks, take_back
from autograder.gradebook.recorder import Recorder
from autograder.gradebook.scale import Scale, change_scale
from autograder.messages import number, say
from autograder.model import Refusal
from autograder.results.rows import Row
from autograder.results.spreadsheet import Scaling

LARGEST_MAXIMUM = 10_000


class Stale(Refusal):
    """The page that asks for a change no longer shows what the gradebook holds."""

    def __init__(self) -> None:
        super().__init__("The gradebook has changed since this page was drawn.", say("desk.error.stale"))


def new_class(desk: OpenCourse, asked: Data) -> Data:
    classroom = Classroom.named(desk.root, asked["name"])
    classroom.folder.mkdir(parents=True, exist_ok=True)
    return {"name": classroom.name}


def mark(desk: OpenCourse, asked: Data) -> Data:
    """Give the same `items`, or `points`, and `comment` to each of `students`."""
    with desk.book(asked["class"], to_write=True) as book:
        ledger = desk.ledger(book, asked["stage"])
        scale, assignment = _scale_of(ledger, asked["question"]), ledger.assignment
        entries = ledger.entries(asked["students"])
        if not set(asked["students"]) <= set(ledger.members):
            raise Stale
        copies = {each: ledger.copy(ledger.members[each], entries.get(each)) for each in asked["students"]}
        for student_id, marked in copies.items():
            given = entries[student_id].given(scale.question) if student_id in entries else Given()
            if seen(marked.copy, given, assignment, scale) != asked["seen"]:
                raise Stale
        points = None if asked["points"] is None else _number(asked["points"], 0, scale.maximum)
        items = None if asked["items"] is None else {each: bool(on) for each, on in asked["items"].items()}
        # A copy on paper has no entry yet.
        if on_paper := [marked for each, marked in copies.items() if each not in entries]:
            Recorder(ledger).record(on_paper, {})
            entries = ledger.entries(asked["students"])
        for student_id, marked in copies.items():
            if items is not None:
                ticked = next((each.ticked for each in marked.marks if each.question == scale.question), {})
                points = scale.total({**ticked, **items})
            extra_credit = entries[student_id].given(scale.question).extra_credit
            given = Given(points, extra_credit, asked["comment"].strip(), items)
            entries[student_id].give(scale.question, given)
        book.db.commit()
    desk.publish_soon(asked["class"], asked["stage"])
    return {"seen": seen(marked.copy, given, assignment, scale)}


def scale(desk: OpenCourse, asked: Data) -> Data:
    """`items` replace those of `before`. One with no id is new."""
    with desk.book(asked["class"], to_write=True) as book:
        ledger = desk.ledger(book, asked["stage"])
        current = _scale_of(ledger, asked["question"])
        if {item.id: item.points for item in current.items} != asked["before"]:
            raise Stale
        items = [
            Item(
                item.get("id") or f"added-{uuid4().hex[:8]}",
                item["text"].strip(),
                _number(item["points"], -current.maximum, current.maximum),
                is_closed=False,
            )
            for item in asked["items"]
            if item["text"].strip()
        ]
        change_scale(ledger, current.question, items)
    desk.publish_soon(asked["class"], asked["stage"])
    return {}


def settle(desk: OpenCourse, asked: Data) -> Data:
    with desk.book(asked["class"], to_write=True) as book:
        ledger = desk.ledger(book, asked["stage"])
        member = member_of(ledger, asked["student"])
        entry = ledger.entries([member.id]).get(member.id)
        reasons = Row.of(replace(ledger.copy(member, entry), settled=()), ledger.assignment).look
        ledger.hand_in(member.id).settled = list(reasons) if asked["is_settled"] else []
        if entry:
            entry.notebook.flagged = bool(reasons) and not asked["is_settled"]
        book.db.commit()
    desk.publish_soon(asked["class"], asked["stage"])
    return {}


def scaling(desk: OpenCourse, asked: Data) -> Data:
    out_of = _number(asked["out_of"], 1, LARGEST_MAXIMUM) if asked["out_of"] else None
    chosen = Scaling(out_of, _number(asked["step"], 0.01, 1), bool(asked["rounds_up"]))
    with desk.book(asked["class"], to_write=True) as book:
        book.change_setting(SCALING, asdict(chosen))
        book.db.commit()
    return {}


def student(desk: OpenCourse, asked: Data) -> Data:
    """`action` is rename, merge, remove, restore or undo."""
    with desk.book(asked["class"], to_write=True) as book:
        members, ledgers = people.members(book), desk.ledgers(book)
        if not {asked[key] for key in ("student", "into") if key in asked} <= set(members):
            raise Stale
        match asked["action"]:
            case "rename":
                people.rename(book, members[asked["student"]], asked["name"])
            case "merge" if asked["student"] != asked["into"]:
                _merge(book, ledgers, members[asked["student"]], members[asked["into"]])
            case "remove":
                people.remove(book, members[asked["student"]])
            case "restore":
                people.restore(book, members[asked["student"]])
            case "undo" if (change := people.last_change(book)) and change["rank"] == asked["changes"]:
                for ledger in ledgers if change["action"] == "merge" else ():
                    take_back(ledger, change["into"], change["carried"])
                people.undo(book)
            case _:
                raise Stale
    for ledger in ledgers:
        desk.publish_soon(asked["class"], ledger.stage)
    return {}


CHANGES: dict[str, Callable[[OpenCourse, Data], Data]] = {
    change.__name__: change for change in (new_class, mark, scale, settle, scaling, student)
}


def _merge(book: Book, ledgers: list[Ledger], member: people.Member, into: people.Member) -> None:
    stages, carried = [], []
    for ledger in ledgers:
        if _rank(ledger, member) > _rank(ledger, into):
            stages.append(ledger.stage)
            carried += carry_marks(ledger, into.id, member.id)
        else:
            carried += carry_marks(ledger, member.id, into.id)
    people.merge(book, member, into, stages, carried)


def _rank(ledger: Ledger, member: people.Member) -> tuple[int, int]:
    """Of two records' copies, the one that is worth more counts and, among equals, the later one."""
    entry = ledger.entries([member.id]).get(member.id)
    if entry is None and member.id not in ledger.hand_ins:
        return -1, 0
    marked = ledger.copy(member, entry)
    counting = (each.id for each in ledger.versions(member.ids) if each.digest == marked.copy.version)
    return worth(marked), max(counting, default=0)


def _scale_of(ledger: Ledger, question_id: str) -> Scale:
    if question_id not in (question.id for question in ledger.assignment.questions):
        raise Stale
    return Scale.of(ledger, question_id)


def _number(typed: object, lowest: float, highest: float) -> float:
    """With a point or a comma."""
    try:
        value = float(str(typed).replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not lowest <= value <= highest:
        raise Refusal(say("desk.error.number", lowest=number(lowest), highest=number(highest)))
    return round(value, 2)
