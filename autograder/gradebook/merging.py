"""When two records are merged and both have a copy, the teacher's marks follow their answers."""

from collections.abc import Sequence
from typing import Any

from autograder.gradebook.entries import Given, answer_key, aside_of
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.tables import Aside


def carry_marks(ledger: Ledger, loser: str, winner: str) -> list[dict[str, Any]]:
    """From the copy that gives way to the one that counts. Returns what `take_back` needs to undo it."""
    entries, assignment = ledger.entries([loser, winner]), ledger.assignment
    if len(entries) < 2:
        return []
    before, after = (ledger.as_graded(each).copy for each in (loser, winner))
    carried: list[dict[str, Any]] = []
    for question in (each.id for each in assignment.questions):
        given = entries[loser].given(question)
        if given.is_empty or not entries[winner].given(question).is_empty:
            continue
        if answer_key(before, question, assignment) == answer_key(after, question, assignment):
            entries[winner].give(question, given)
            carried.append({"stage": ledger.stage, "question": question, "given": vars(given)})
        else:
            aside = aside_of(given, before, question, entries[winner])
            ledger.book.db.add(aside)
            ledger.book.db.flush()
            carried.append({"stage": ledger.stage, "aside": aside.id, "grade": aside.grade_id})
    return carried


def take_back(ledger: Ledger, winner: str, carried: Sequence[dict[str, Any]]) -> None:
    """A mark that the teacher has changed since was given for this copy, and stays."""
    entry = ledger.entries([winner]).get(winner)
    for each in (each for each in carried if each["stage"] == ledger.stage):
        if "aside" in each:
            ledger.book.db.query(Aside).filter_by(id=each["aside"], grade_id=each["grade"]).delete()
        elif (
            entry
            and each["question"] in entry.grades
            and entry.given(each["question"]) == Given(**each["given"])
        ):
            entry.give(each["question"], Given())
