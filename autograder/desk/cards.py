"""What the marking screen shows: a question with its scale, and an answer with its mark.

Only fields whose name ends in `html` are markup. A student's text never is.
"""

import hashlib
import json
from collections import defaultdict
from typing import Any

from autograder.course.assignment import Assignment, Role
from autograder.course.scales import model_answer
from autograder.gradebook.entries import Entry, Given, answer_cells, answer_key, answer_of
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.scale import Scale
from autograder.intake.names import alphabetical
from autograder.marking.mark import Mark, MarkedCopy
from autograder.recovery.copy import Copy
from autograder.results.pages import markdown, spaced
from autograder.show.html import render_html

Data = dict[str, Any]


def question_card(assignment: Assignment, scale: Scale) -> Data:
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
            # The first digits go to the items that need a reader.
            for item in sorted(scale.items, key=lambda item: item.is_closed)
        ],
    }


def answer_card(marked: MarkedCopy, entry: Entry | None, assignment: Assignment, scale: Scale) -> Data:
    copy, question = marked.copy, scale.question
    mark = next((each for each in marked.marks if each.question == question), Mark(question, None, 0))
    given = entry.given(question) if entry else Given()
    return {
        "students": [{"id": copy.student.id, "name": copy.student.name}],
        "key": answer_key(copy, question, assignment),
        "seen": seen(copy, given, assignment, scale),
        "is_readable": copy.status.gradable,
        "texts": [
            {"text": text, "is_code": slot.role is not Role.WRITTEN}
            for slot, text in answer_of(copy, question, assignment)
        ],
        "pictures": copy.pictures.get(question, []),
        "report_html": render_html(mark.report) if mark.report is not None and mark.report.cases else "",
        "notes": [spaced(note) for note in mark.notes],
        "flag": spaced(" ".join(mark.concerns)),
        "automatic": entry.grades[question].auto_score if entry else None,
        "proposed": mark.proposed,
        "ticked": mark.ticked,
        "given": vars(given),
        "asides": [
            {"answer": aside.answer, "points": aside.points, "comment": aside.comment}
            for aside in (entry.asides.get(question, ()) if entry else ())
        ],
    }


def equal_answers(ledger: Ledger, scale: Scale) -> list[Data]:
    """A card for each answer. Students share one only if their answers and their marks are all the same."""
    entries, assignment, question = ledger.entries(), ledger.assignment, scale.question
    groups: dict[str, list[MarkedCopy]] = defaultdict(list)
    for marked in sorted(ledger.copies(entries), key=lambda each: alphabetical(each.copy.student.name)):
        if mark := next((each for each in marked.marks if each.question == question), None):
            given = entries[marked.copy.student.id].given(question)
            state = seen(marked.copy, given, assignment, scale), mark.points, mark.ticked, mark.concerns
            groups[json.dumps(state)].append(marked)
    cards = [
        answer_card(group[0], entries[group[0].copy.student.id], assignment, scale)
        | {"students": [{"id": each.copy.student.id, "name": each.copy.student.name} for each in group]}
        for group in groups.values()
    ]
    return sorted(cards, key=_place)


def seen(copy: Copy, given: Given, assignment: Assignment, scale: Scale) -> str:
    """A digest of what a page showed. It is sent back with a change, so that no page undoes another's."""
    marks = [None if each is None else float(each) for each in (given.points, given.extra_credit)]
    worth = [(item.id, item.points) for item in scale.items]
    state = answer_key(copy, scale.question, assignment), marks, given.comment, given.items, worth
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()[:24]


def _place(card: Data) -> tuple[object, ...]:
    """What needs a reader comes first, and like next to like. Neither names nor manual marks move a card."""
    words = " ".join(part["text"] for part in card["texts"]).casefold().split()
    return card["automatic"] is not None, card["automatic"] or 0, words, card["students"][0]["id"]


def _statement(assignment: Assignment, question_id: str) -> str:
    """The text under the question's title, without that title."""
    own = next(slot for slot in assignment.slots if slot.name == question_id)
    above = [slot for slot in assignment.having(Role.TEXT) if slot.index <= own.index]
    lines = "\n\n".join(slot.master.source for slot in above if slot.heading == own.heading).split("\n")
    titles = [place for place, line in enumerate(lines) if line.startswith("#") and own.heading in line]
    return "\n".join(lines[titles[0] + 1 :] if titles else lines)
