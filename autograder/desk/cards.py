"""What the marking screen shows: a question with its scale, and an answer with its mark.

Only fields whose name ends in `html` are markup. A student's text never is.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.scales import model_answer
from autograder.course.slots import Role
from autograder.desk.edits import edits_between
from autograder.gradebook.answers import answer_cells
from autograder.gradebook.final import FinalCopy, FinalMark, SetAside, report_html
from autograder.gradebook.scale import Scale
from autograder.gradebook.tables import short_digest
from autograder.messages import identity, to_data
from autograder.results.listing import listings_of
from autograder.results.pages import markdown, spaced

Data = dict[str, Any]


def question_card(assignment: Assignment, scale: Scale) -> Data:
    """A question as the marking screen shows it: its statement, its model answer and its scale."""
    question = assignment.question(scale.question)
    cells = answer_cells(assignment)[question.id]
    is_written = any(slot.role is Role.WRITTEN for slot in cells)
    if is_written:
        model = model_answer(assignment, question.id)
    else:
        model = "\n".join(f"````\n{slot.solution}````" for slot in cells)
    return {
        "id": question.id,
        "title": spaced(question.title),
        "maximum": question.maximum,
        "is_code": not question.manual,
        "statement_html": markdown(spaced(_statement(assignment, question.id))),
        "model_html": markdown(spaced(model) if is_written else model),
        "items": [
            {**vars(item), "html": markdown(spaced(item.text)), "is_added": item.id in scale.added}
            for item in scale.in_marking_order
        ],
    }


def answer_card(final: FinalCopy, mark: FinalMark, assignment: Assignment) -> Data:
    """One student's answer to a question, with what the grader and the teacher have given it."""
    copy, question = final.copy, mark.question.id
    set_aside = list(mark.set_aside)
    if mark.manual and mark.needs_a_new_look and mark.manual.points != mark.manual_points:
        # The teacher's points were cut down to the question's new maximum.
        set_aside.append(SetAside("", mark.manual.points, ""))
    return {
        "students": [_named(final)],
        "key": mark.answer_key or final.student.id,
        "variant": copy.variant,
        "seen": seen(final, mark),
        "is_readable": copy.status.gradable,
        "texts": [dict(vars(listing)) for listing in listings_of(copy, mark, assignment)],
        "edits": _edits(mark),
        "may_find_faults": mark.report is not None and mark.report.may_find_faults,
        "pictures": copy.pictures.get(question, []),
        "output": copy.outputs.get(question, ""),
        "figures": copy.figures.get(question, []),
        "report_html": report_html(mark.report) if mark.report is not None and mark.report.cases else "",
        "notes": [spaced(note) for note in mark.notes],
        "flag": spaced(" ".join(mark.concerns)),
        "automatic": mark.automatic_points,
        "proposed": mark.proposed,
        "ticked": mark.ticked,
        "given": _given(mark),
        "asides": [vars(each) for each in set_aside],
    }


def equal_answers(copies: Sequence[FinalCopy], question: str, assignment: Assignment) -> list[Data]:
    """A card for each answer. Students share one only if their answers and their marks are all the same."""
    groups: dict[str, list[FinalCopy]] = defaultdict(list)
    for final in copies:
        if final.is_marked:
            mark = final.marks[question]
            shown = final.copy.outputs.get(question), final.copy.figures.get(question)
            state = (
                seen(final, mark),
                mark.points,
                mark.ticked,
                to_data(mark.concerns),
                shown,
                final.copy.variant,
            )
            groups[json.dumps(state)].append(final)
    cards = [
        answer_card(group[0], group[0].marks[question], assignment) | {"students": list(map(_named, group))}
        for group in groups.values()
    ]
    return sorted(cards, key=_reading_order)


def seen(final: FinalCopy, mark: FinalMark) -> str:
    """A digest of what a page showed. It is sent back with a change, so that no page undoes another's."""
    worth = [(item.id, float(item.points)) for item in mark.scale.items]
    state = mark.answer_key or final.student.id, _given(mark), worth
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()[:24]


def seen_concerns(final: FinalCopy) -> str:
    """A digest of the concerns that a page showed, so that it cannot settle others that have come since."""
    return short_digest(final.version.id if final.version else "", *map(identity, final.all_concerns))


def _edits(mark: FinalMark) -> list[Data]:
    if mark.report is None or not (mark.graded and mark.graded.mended):
        return []
    return [asdict(edit) for edit in edits_between(mark.report.code, mark.graded.mended)]


def _named(final: FinalCopy) -> Data:
    return {"id": final.student.id, "name": final.name}


def _given(mark: FinalMark) -> Data:
    points = None if mark.manual_points is None else float(mark.manual_points)
    return {"points": points, "extra_credit": mark.extra_credit, "comment": mark.comment, "items": mark.items}


def _reading_order(card: Data) -> tuple[object, ...]:
    """Answers that need a reader come first, by variant, like ones together. No mark moves a card."""
    words = " ".join(part["text"] for part in card["texts"]).casefold().split()
    automatic, variant = card["automatic"], card["variant"].zfill(2)
    return automatic is not None, automatic or 0, variant, words, card["students"][0]["id"]


def _statement(assignment: Assignment, question_id: str) -> str:
    """The text under the question's title, without that title."""
    own = next(slot for slot in assignment.slots if slot.name == question_id)
    above = [slot for slot in assignment.having(Role.TEXT) if slot.index <= own.index]
    lines = "\n\n".join(slot.master.source for slot in above if slot.heading == own.heading).split("\n")
    titles = [place for place, line in enumerate(lines) if line.startswith("#") and own.heading in line]
    return "\n".join(lines[titles[0] + 1 :] if titles else lines)
